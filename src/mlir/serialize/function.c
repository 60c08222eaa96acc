/* Functions: regions become constructs, and block arguments become phis.
 *
 * A region's first block goes on in the block that holds its op, and its merge block takes the ops that follow. So a
 * module that came from SPIR-V gets its own blocks back. Phis are written last, when all edges are known.
 *
 * A construct that fits no region is flat: its merge instruction is an op, whose results stand for its merge block and
 * its continue target. A spirv.Label op starts each of these. Where MLIR has erased one that never runs, it is made
 * again. */
#include "mlir/serialize/serializer.h"

typedef struct PhiEdge {
    struct PhiEdge *next;
    const MlirSuccessor *successor; /* NULL for an edge that never runs. */
    Id source;
} PhiEdge;

typedef struct BlockWriter {
    Id label;
    bool is_reached, is_waiting, is_written;
    PhiEdge *first_edge, *last_edge; /* Those that pass values to it. */
} BlockWriter;

typedef VEC(const MlirBlock *) BlockList;

/* A block of its own for an edge, where one terminator passes a block two different lists of values. */
typedef struct Detour {
    const MlirSuccessor *successor;
    Id label;
} Detour;

typedef struct FlatConstruct {
    const MlirOp *op;
    Id header;
    const MlirBlock *header_block; /* The one whose arguments are the header's phis, or NULL. */
} FlatConstruct;

typedef struct FunctionWriter {
    Serializer *s;
    Id label;                     /* Of the block being filled. */
    const MlirBlock *started;     /* The block of MLIR's that starts with that label, or NULL. */
    const MlirOp *open_loop;      /* The region or flat loop that it heads, until its OpLoopMerge is written. */
    const MlirOp *open_selection; /* The flat selection that it heads. */
    VEC(FlatConstruct) flat_constructs;
    BlockList with_arguments;
    VEC(Detour) detours;
} FunctionWriter;

static void write_block(FunctionWriter *w, const MlirBlock *block, const MlirOp *selection);

void serialize_prepare_blocks(Serializer *s)
{
    s->blocks = NEW_ARRAY(s->arena, BlockWriter, s->tree->block_count);
}

/* The core instruction that an op which MLIR does not know stands for, or OpNop. */
static Opcode escaped_opcode(Serializer *s, const MlirOp *op)
{
    const Entry *entry = op && op->code >= MLIR_CODE_COUNT ? serialize_escaped_instruction(s, op) : NULL;
    return entry && entry->kind == KindOp ? entry->value : OpNop;
}

static Id label_in(Serializer *s, const MlirOp *op)
{
    if (!op->operand_count)
        return serialize_label(s, mlir_get(op, OPERAND_LABEL));
    if (op->operand_count > 1 || !opcode_is_merge(escaped_opcode(s, mlir_defining_op(op->operands[0]))))
        fail(s->job, mlir_place(s->tree, op), "spirv.Label: its operand must be a result of a merge instruction");
    return serialize_value(s, op->operands[0]);
}

static Id label_of(Serializer *s, const MlirBlock *block)
{
    Id *label = &s->blocks[block->id].label;
    if (!*label)
        *label = escaped_opcode(s, block->first) == OpLabel ? label_in(s, block->first) : build_id(s->b);
    return *label;
}

static void start_label(FunctionWriter *w, Id label)
{
    build_block(w->s->b, label);
    w->label = label;
    w->started = NULL;
    w->s->line = NULL;
    w->s->is_in_entry_block = false;
}

static void start_block(FunctionWriter *w, const MlirBlock *block)
{
    start_label(w, label_of(w->s, block));
    w->started = block;
    if (block->argument_count)
        vec_push(w->s->arena, &w->with_arguments, block);
}

/* `op` is a selection's or a loop's region, or a flat construct's merge op. */
static void write_merge(FunctionWriter *w, const MlirOp *op)
{
    Serializer *s = w->s;
    const MlirOp *current = s->op;
    serialize_enter(s, op);
    if (!op->region_count) {
        serialize_merge(s, op, w->label);
    } else if (op->code == MLIR_mlir_selection) {
        BUILD(s->b, OpSelectionMerge, 0, label_of(s, op->regions[0].last),
              (uint32_t)mlir_get(op, "selection_control")->bits);
    } else {
        Id merge = label_of(s, op->regions[0].last);
        BUILD(s->b, OpLoopMerge, 0, merge, label_of(s, op->regions[0].last->previous),
              (uint32_t)mlir_get(op, "loop_control")->bits);
    }
    serialize_enter(s, current);
}

static void close_loop_header(FunctionWriter *w)
{
    if (w->open_loop)
        write_merge(w, w->open_loop);
    w->open_loop = NULL;
}

/* Ends the block with a branch to a new one. A loop's header does so before all that it cannot hold. */
static void go_on_in(FunctionWriter *w, Id label)
{
    close_loop_header(w);
    BUILD(w->s->b, OpBranch, 0, label);
    start_label(w, label);
}

/* --- Branches and phis --- */

static void add_edge(FunctionWriter *w, const MlirBlock *block, const MlirSuccessor *successor, Id source)
{
    BlockWriter *target = &w->s->blocks[block->id];
    PhiEdge *edge = NEW(w->s->arena, PhiEdge);
    *edge = (PhiEdge){.successor = successor, .source = source};
    *(target->last_edge ? &target->last_edge->next : &target->first_edge) = edge;
    target->last_edge = edge;
}

static Id target_of(FunctionWriter *w, const MlirSuccessor *successor)
{
    Serializer *s = w->s;
    const PhiEdge *last = s->blocks[successor->block->id].last_edge;
    size_t size = successor->argument_count * sizeof *successor->arguments;
    if (size && (!last || last->source != w->label)) {
        add_edge(w, successor->block, successor, w->label);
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
        add_edge(w, detour->successor->block, detour->successor, detour->label);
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
        for (const PhiEdge *edge = s->blocks[block->id].first_edge; edge; edge = edge->next) {
            push_word(s, edge->successor ? serialize_value(s, edge->successor->arguments[i])
                                         : build_op(s->b, OpUndef, serialize_type(s, argument->type), NULL, 0));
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

/* Whether a branch with no merge instruction is one that its region allows for: a jump ahead, or a choice between
 * going on and leaving. */
static bool is_accounted_for(const Serializer *s, const MlirOp *branch)
{
    const MlirRegion *region = branch->block->region;
    bool is_loop = region->op->code == MLIR_mlir_loop, is_choice = branch->code != MLIR_Branch;
    bool has_merge = is_loop || (region->op->code == MLIR_mlir_selection && region->first->last->code != MLIR_Branch);
    bool leaves = false;
    for (uint32_t i = 0; i < branch->successor_count; i++) {
        const MlirBlock *target = branch->successors[i].block;
        bool is_exit = has_merge && (!target->next || (is_loop && !target->next->next));
        if (s->blocks[target->id].is_written && !is_exit && !(is_loop && target == region->first->next))
            return false;
        leaves |= is_exit;
    }
    return !is_choice || (leaves && branch->code != MLIR_Switch);
}

static void write_terminator(FunctionWriter *w, const MlirOp *op, const MlirOp *selection)
{
    Serializer *s = w->s;
    selection = selection ? selection : w->open_selection;
    w->open_selection = NULL;
    if (w->open_loop && (selection || (op->code != MLIR_Branch && op->code != MLIR_BranchConditional)))
        go_on_in(w, build_id(s->b));
    serialize_name(s, w->label, op->location);
    if (!is_branch(op)) {
        serialize_op(s, op);
        return;
    }
    serialize_line(s, op->location);
    close_loop_header(w);
    if (selection && op->code != MLIR_Branch)
        write_merge(w, selection);
    else if (!s->may_lack_structure)
        s->may_lack_structure = !is_accounted_for(s, op);
    write_branch(w, op);
}

/* Its instruction waits for the end of the header. A loop's header starts here. */
static void open_flat_construct(FunctionWriter *w, const MlirOp *op, Opcode opcode)
{
    Serializer *s = w->s;
    if (opcode == OpLoopMerge && (w->open_loop || s->is_in_entry_block))
        go_on_in(w, build_id(s->b));
    *(opcode == OpLoopMerge ? &w->open_loop : &w->open_selection) = op;
    vec_push(s->arena, &w->flat_constructs, (FlatConstruct){op, w->label, w->started});
    s->may_lack_structure = true;
}

static void write_escape(FunctionWriter *w, const MlirOp *op)
{
    Opcode opcode = escaped_opcode(w->s, op);
    if (opcode_is_merge(opcode) && op->result_count) {
        open_flat_construct(w, op, opcode);
    } else if (opcode == OpLabel) {
        Id label = label_in(w->s, op);
        if (label != w->label)
            go_on_in(w, label);
    } else {
        serialize_op(w->s, op);
    }
}

/* A merge block that never runs ends at once, and a continue target goes back to its header. */
static void restore_erased_blocks(FunctionWriter *w, const FlatConstruct *construct)
{
    enum { MERGE, CONTINUE };
    Serializer *s = w->s;
    for (uint32_t i = 0; i < construct->op->result_count; i++) {
        Id label = serialize_value(s, &construct->op->results[i]);
        if (built_node(s->b, label))
            continue;
        start_label(w, label);
        if (i == MERGE) {
            build_op(s->b, OpUnreachable, 0, NULL, 0);
            continue;
        }
        BUILD(s->b, OpBranch, 0, construct->header);
        if (construct->header_block)
            add_edge(w, construct->header_block, NULL, label);
    }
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
        } else if (op->code >= MLIR_CODE_COUNT) {
            write_escape(w, op);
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
    s->is_in_entry_block = true;
    write_block(&w, entry, NULL);
    write_later_blocks(&w, entry, NULL);
    VEC_EACH(FlatConstruct, construct, &w.flat_constructs)
        restore_erased_blocks(&w, construct);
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
