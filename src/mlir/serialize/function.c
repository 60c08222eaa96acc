/* Functions: regions become constructs, and block arguments become phis.
 *
 * A region's first block goes on in the block that holds its op, and its merge block takes the ops that follow. So a
 * module that came from SPIR-V gets its own blocks back. Phis are written last, when all edges are known. */
#include "mlir/serialize/serializer.h"

typedef struct Edge {
    struct Edge *next;
    const MlirSuccessor *successor;
    Id source;
} Edge;

typedef struct BlockWriter {
    Id label;
    bool is_reached, is_waiting, is_written;
    Edge *first_edge, *last_edge; /* Those that pass values to it. */
} BlockWriter;

typedef VEC(const MlirBlock *) BlockList;

/* A block of its own for an edge, where one terminator passes a block two different lists of values. */
typedef struct Detour {
    const MlirSuccessor *successor;
    Id label;
} Detour;

typedef struct FunctionWriter {
    Serializer *s;
    Id label;                /* Of the block being filled. */
    const MlirOp *open_loop; /* The loop whose header that is, until its OpLoopMerge is written. */
    BlockList with_arguments;
    VEC(Detour) detours;
} FunctionWriter;

static void write_block(FunctionWriter *w, const MlirBlock *block, const MlirOp *selection);

void serialize_prepare_blocks(Serializer *s)
{
    s->blocks = NEW_ARRAY(s->arena, BlockWriter, s->tree->block_count);
}

static bool is_label_op(Serializer *s, const MlirOp *op)
{
    return op && op->code >= MLIR_CODE_COUNT && serialize_escaped_instruction(s, op) == opcode_entry(OpLabel);
}

static Id label_of(Serializer *s, const MlirBlock *block)
{
    Id *label = &s->blocks[block->id].label;
    if (!*label)
        *label =
            is_label_op(s, block->first) ? serialize_label(s, mlir_get(block->first, OPERAND_LABEL)) : build_id(s->b);
    return *label;
}

static void start_label(FunctionWriter *w, Id label)
{
    build_block(w->s->b, label);
    w->label = label;
    w->s->line = NULL;
}

static void start_block(FunctionWriter *w, const MlirBlock *block)
{
    start_label(w, label_of(w->s, block));
    if (block->argument_count)
        vec_push(w->s->arena, &w->with_arguments, block);
}

static void write_loop_merge(FunctionWriter *w)
{
    Serializer *s = w->s;
    const MlirBlock *merge = w->open_loop->regions[0].last;
    uint32_t origin = s->b->origin;
    Id merge_label = label_of(s, merge);
    build_set_origin(s->b, w->open_loop->offset);
    BUILD(s->b, OpLoopMerge, 0, merge_label, label_of(s, merge->previous),
          (uint32_t)mlir_get(w->open_loop, "loop_control")->bits);
    s->b->origin = origin;
    w->open_loop = NULL;
}

/* Ends the block with a branch to a new one. A loop's header does so before all that it cannot hold. */
static void go_on_in(FunctionWriter *w, Id label)
{
    if (w->open_loop)
        write_loop_merge(w);
    BUILD(w->s->b, OpBranch, 0, label);
    start_label(w, label);
}

/* --- Branches and phis --- */

static void add_edge(FunctionWriter *w, const MlirSuccessor *successor, Id source)
{
    BlockWriter *target = &w->s->blocks[successor->block->id];
    Edge *edge = NEW(w->s->arena, Edge);
    *edge = (Edge){.successor = successor, .source = source};
    *(target->last_edge ? &target->last_edge->next : &target->first_edge) = edge;
    target->last_edge = edge;
}

static Id target_of(FunctionWriter *w, const MlirSuccessor *successor)
{
    Serializer *s = w->s;
    const Edge *last = s->blocks[successor->block->id].last_edge;
    size_t size = successor->argument_count * sizeof *successor->arguments;
    if (size && (!last || last->source != w->label)) {
        add_edge(w, successor, w->label);
    } else if (size &&
               memcmp((const void *)last->successor->arguments, (const void *)successor->arguments, size) != 0) {
        vec_push(s->arena, &w->detours, (Detour){successor, build_id(s->b)});
        return vec_last(&w->detours).label;
    }
    return label_of(s, successor->block);
}

static void push_cases(FunctionWriter *w, const MlirOp *op)
{
    const MlirType *type = op->operands[0]->type;
    const MlirAttr *literals = mlir_get(op, "literals");
    for (uint32_t i = 1; i < op->successor_count; i++) {
        uint64_t bits = mlir_dense_element(literals, i - 1);
        bits = type->signedness == MLIR_SIGNED ? (uint64_t)sign_extend(bits, type->width) : bits;
        push_word(w->s, (uint32_t)bits);
        if (type->width > 32)
            push_word(w->s, (uint32_t)(bits >> 32));
        push_word(w->s, target_of(w, &op->successors[i]));
    }
}

static void write_branch(FunctionWriter *w, const MlirOp *op)
{
    Serializer *s = w->s;
    uint32_t base = s->words.count;
    if (op->operand_count)
        push_word(s, serialize_value(s, op->operands[0]));
    push_word(s, target_of(w, &op->successors[0]));
    if (op->code == MLIR_Switch) {
        push_cases(w, op);
    } else if (op->code == MLIR_BranchConditional) {
        const MlirAttr *weights = mlir_get(op, "branch_weights");
        push_word(s, target_of(w, &op->successors[1]));
        for (uint32_t i = 0; weights && i < weights->count; i++)
            push_word(s, (uint32_t)weights->items[i]->bits);
    }
    build_inst(s->b, mlir_info(op->code)->opcode, 0, 0, s->words.items + base, s->words.count - base);
    s->words.count = base;

    VEC_EACH(Detour, detour, &w->detours) {
        start_label(w, detour->label);
        add_edge(w, detour->successor, detour->label);
        BUILD(s->b, OpBranch, 0, label_of(s, detour->successor->block));
    }
    w->detours.count = 0;
}

static void write_phis(FunctionWriter *w, const MlirBlock *block)
{
    Serializer *s = w->s;
    BuildNode *last = built_node(s->b, label_of(s, block));
    for (uint32_t i = 0; i < block->argument_count; i++) {
        const MlirValue *argument = block->arguments[i];
        uint32_t base = s->words.count;
        serialize_enter(s, block->first);
        if (argument->offset)
            build_set_origin(s->b, argument->offset);
        for (const Edge *edge = s->blocks[block->id].first_edge; edge; edge = edge->next) {
            push_word(s, serialize_value(s, edge->successor->arguments[i]));
            push_word(s, edge->source);
        }
        Id id = serialize_value(s, argument), type = serialize_type(s, argument->type);
        last = build_inst_after(s->b, last, OpPhi, type, id, s->words.items + base, s->words.count - base);
        s->words.count = base;
        serialize_name(s, id, block->argument_locations ? block->argument_locations[i] : NULL);
    }
}

/* --- Regions --- */

static void reach_successors(Serializer *s, const MlirBlock *block, BlockList *ready)
{
    for (uint32_t i = 0; i < block->last->successor_count; i++) {
        const MlirBlock *target = block->last->successors[i].block;
        BlockWriter *writer = &s->blocks[target->id];
        if (writer->is_waiting && !writer->is_reached)
            vec_push(s->arena, ready, target);
        writer->is_reached = true;
    }
}

static void write_whole_block(FunctionWriter *w, const MlirBlock *block, BlockList *ready)
{
    const MlirOp *owner = block->region->op;
    w->s->blocks[block->id].is_written = true;
    start_block(w, block);
    if (owner->code == MLIR_mlir_loop && block == block->region->first->next)
        w->open_loop = owner;
    write_block(w, block, NULL);
    reach_successors(w->s, block, ready);
}

/* SPIR-V wants a block after those that dominate it, and MLIR does not. It is enough that each follow one of its
 * predecessors: blocks keep their order, but one that nothing has led to yet waits until something does. */
static void write_later_blocks(FunctionWriter *w, const MlirBlock *first, const MlirBlock *end)
{
    Serializer *s = w->s;
    BlockList ready = {0};
    reach_successors(s, first, &ready);
    for (const MlirBlock *block = first->next; block != end; block = block->next) {
        s->blocks[block->id].is_waiting = !s->blocks[block->id].is_reached;
        if (s->blocks[block->id].is_reached)
            write_whole_block(w, block, &ready);
        while (ready.count)
            write_whole_block(w, vec_pop(&ready), &ready);
    }
    for (const MlirBlock *block = first->next; block != end; block = block->next)
        if (!s->blocks[block->id].is_written)
            write_whole_block(w, block, &ready);
}

static void write_region(FunctionWriter *w, const MlirOp *op)
{
    Serializer *s = w->s;
    const MlirBlock *first = op->regions[0].first, *merge = op->regions[0].last;
    if (!first && op->result_count)
        SERIALIZE_FAIL(s, "%s", "an empty region gives no results");
    if (!first)
        return;
    if (first->argument_count)
        SERIALIZE_FAIL(s, "%s", "nothing gives values to the arguments of its first block");
    if (w->open_loop)
        go_on_in(w, build_id(s->b));
    write_block(w, first, op->code == MLIR_mlir_selection ? op : NULL);
    write_later_blocks(w, first, merge);

    serialize_enter(s, merge->last);
    start_block(w, merge);
    for (uint32_t i = 0; i < op->result_count; i++)
        serialize_alias(s, &op->results[i], serialize_value(s, merge->last->operands[i]));
}

static bool is_branch(const MlirOp *op)
{
    return op->code == MLIR_Branch || op->code == MLIR_BranchConditional || op->code == MLIR_Switch;
}

static void write_terminator(FunctionWriter *w, const MlirOp *op, const MlirOp *selection)
{
    Serializer *s = w->s;
    if (w->open_loop && op->code != MLIR_Branch && op->code != MLIR_BranchConditional)
        go_on_in(w, build_id(s->b));
    serialize_name(s, w->label, op->location);
    if (!is_branch(op)) {
        serialize_op(s, op);
        return;
    }
    serialize_line(s, op->location);
    if (w->open_loop)
        write_loop_merge(w);
    if (selection && op->code != MLIR_Branch)
        BUILD(s->b, OpSelectionMerge, 0, label_of(s, selection->regions[0].last),
              (uint32_t)mlir_get(selection, "selection_control")->bits);
    write_branch(w, op);
}

/* `selection` is the op whose header the block is, or NULL. */
static void write_block(FunctionWriter *w, const MlirBlock *block, const MlirOp *selection)
{
    Serializer *s = w->s;
    if (!block->last)
        SERIALIZE_FAIL(s, "%s", "a block has no terminator");
    MLIR_EACH_OP(op, block) {
        serialize_enter(s, op);
        if (op == block->last) {
            write_terminator(w, op, selection);
        } else if (op->code == MLIR_mlir_selection || op->code == MLIR_mlir_loop) {
            write_region(w, op);
        } else if (is_label_op(s, op)) {
            Id label = serialize_label(s, mlir_get(op, OPERAND_LABEL));
            if (label != w->label)
                go_on_in(w, label);
        } else {
            serialize_op(s, op);
        }
    }
}

/* --- Functions and graphs --- */

static void write_parameters(Serializer *s, const MlirOp *op, const MlirType *type)
{
    const MlirBlock *entry = mlir_body(op);
    const MlirAttr *attrs = mlir_get(op, "arg_attrs");
    for (uint32_t i = 0; i < type->count; i++) {
        Id id = build_op(s->b, OpFunctionParameter, serialize_type(s, type->members[i].type), NULL, 0);
        if (entry) {
            s->value_ids[entry->arguments[i]->id] = id;
            serialize_name(s, id, entry->argument_locations ? entry->argument_locations[i] : NULL);
        }
        if (mlir_attr_is(attrs, MLIR_ATTR_ARRAY) && i < attrs->count)
            serialize_parameter_attrs(s, attrs->items[i], id);
    }
}

static void write_definition(Serializer *s, const MlirBlock *entry)
{
    FunctionWriter w = {.s = s};
    s->labels = (Map){0};
    start_label(&w, build_id(s->b));
    s->variables_end = s->b->cursor;
    write_block(&w, entry, NULL);
    write_later_blocks(&w, entry, NULL);
    VEC_EACH(const MlirBlock *, block, &w.with_arguments)
        write_phis(&w, *block);
    s->variables_end = NULL;
}

void serialize_function(Serializer *s, const MlirOp *op, Id id)
{
    const MlirType *type = mlir_get(op, "function_type")->type;
    const MlirAttr *control = mlir_get(op, ESCAPE_CONTROL);
    uint32_t mask = serialize_enum_item(s, KindFunctionControl, control ? control : mlir_get(op, "function_control"));
    Id signature = serialize_type(s, type);
    Id result = built_def(s->b, signature)[TypeFunction_ReturnType];
    BuildNode *function = build_inst(s->b, OpFunction, result, id, WORDS(mask, signature));
    const MlirLocation *at = op->location;
    if (at && at->file.data)
        build_inst_after(s->b, function->previous, OpLine, 0, 0,
                         WORDS(build_string(s->b, at->file), at->line, at->column));
    serialize_annotations(s, op, id);
    write_parameters(s, op, type);
    if (mlir_body(op))
        write_definition(s, mlir_body(op));
    s->b->cursor = NULL;
    s->line = NULL;
    s->has_functions = true;
}

void serialize_graph(Serializer *s, const MlirOp *op, Id id)
{
    const MlirBlock *body = mlir_body(op);
    if (!body || body->next)
        SERIALIZE_FAIL(s, "%s", "a graph must have one block");
    build_inst(s->b, OpGraphARM, serialize_graph_type(s, mlir_get(op, "function_type")->type), id, NULL, 0);
    serialize_annotations(s, op, id);
    for (uint32_t i = 0; i < body->argument_count; i++) {
        Id index = build_u32(s->b, i);
        Id input = BUILD(s->b, OpGraphInputARM, serialize_type(s, body->arguments[i]->type), index);
        s->value_ids[body->arguments[i]->id] = input;
        serialize_name(s, input, body->argument_locations ? body->argument_locations[i] : NULL);
    }
    MLIR_EACH_OP(inner, body) {
        serialize_enter(s, inner);
        if (inner->code != MLIR_ARM_GraphOutputs) {
            serialize_op(s, inner);
            continue;
        }
        for (uint32_t i = 0; i < inner->operand_count; i++) {
            Id index = build_u32(s->b, i);
            BUILD(s->b, OpGraphSetOutputARM, 0, serialize_value(s, inner->operands[i]), index);
        }
    }
    build_op(s->b, OpGraphEndARM, 0, NULL, 0);
}
