/* Functions: regions become constructs, and block arguments become phis.
 *
 * A region's first block goes on in the block that holds its op, and its merge block takes the ops that follow. So a
 * module that came from SPIR-V gets its own blocks back.
 *
 * A construct that fits no region is flat: its merge instruction is an op, whose results stand for its merge block and
 * its continue target. A spirv.Label op starts each of these. Where MLIR has erased one that never runs, it is made
 * again. */
#include "mlir/serialize/function.h"

#include <assert.h>

static void write_block(FunctionWriter *w, const MlirBlock *block, const MlirOp *selection);

/* --- Regions --- */

static void reach_successors(Serializer *s, const MlirBlock *block, BlockList *ready)
{
    for (uint32_t i = 0; i < block->last->control->successor_count; i++) {
        const MlirBlock *target = block->last->control->successors[i].block;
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
    serialize_start_block(w, block);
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
    const MlirBlock *first = op->control->regions[0].first, *merge = op->control->regions[0].last;
    if (!first && op->result_count)
        SERIALIZE_FAIL(s, "%s", "an empty region gives no results");
    if (!first)
        return;
    if (first->argument_count)
        SERIALIZE_FAIL(s, "%s", "nothing gives values to the arguments of its first block");
    if (w->open_loop)
        serialize_go_on_in(w, build_id(s->b));
    write_block(w, first, op->code == MLIR_mlir_selection ? op : NULL);
    write_later_blocks(w, first, merge);

    serialize_enter(s, merge->last);
    serialize_start_block(w, merge);
    for (uint32_t i = 0; i < op->result_count; i++)
        serialize_alias(s, &op->results[i], serialize_value(s, mlir_operands(merge->last)[i]));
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
    for (uint32_t i = 0; i < branch->control->successor_count; i++) {
        const MlirBlock *target = branch->control->successors[i].block;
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
        serialize_go_on_in(w, build_id(s->b));
    serialize_name(s, w->label, op->location);
    if (!is_branch(op)) {
        serialize_op(s, op);
        return;
    }
    serialize_line(s, op->location);
    serialize_close_loop_header(w);
    if (selection && op->code != MLIR_Branch)
        serialize_merge_of(w, selection);
    else if (!s->may_lack_structure)
        s->may_lack_structure = !is_accounted_for(s, op);
    serialize_branch(w, op);
}

/* Its instruction waits for the end of the header. A loop's header starts here. */
static void open_flat_construct(FunctionWriter *w, const MlirOp *op, Opcode opcode)
{
    Serializer *s = w->s;
    if (opcode == OpLoopMerge && (w->open_loop || s->is_in_entry_block))
        serialize_go_on_in(w, build_id(s->b));
    *(opcode == OpLoopMerge ? &w->open_loop : &w->open_selection) = op;
    vec_push(s->arena, &w->flat_constructs, (FlatConstruct){op, w->label, w->started});
    s->may_lack_structure = true;
}

static void write_escape(FunctionWriter *w, const MlirOp *op)
{
    Opcode opcode = serialize_escaped_opcode(w->s, op);
    if (opcode_is_merge(opcode) && op->result_count) {
        open_flat_construct(w, op, opcode);
    } else if (opcode == OpLabel) {
        Id label = serialize_label_in(w->s, op);
        if (label != w->label)
            serialize_go_on_in(w, label);
    } else {
        serialize_op(w->s, op);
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

/* --- Functions --- */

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
    serialize_start_label(&w, build_id(s->b));
    s->variables_end = s->b->cursor;
    s->is_in_entry_block = true;
    write_block(&w, entry, NULL);
    write_later_blocks(&w, entry, NULL);
    VEC_EACH(FlatConstruct, construct, &w.flat_constructs)
        serialize_erased_blocks(&w, construct);
    VEC_EACH(const MlirBlock *, block, &w.with_arguments)
        serialize_phis(&w, *block);
    assert(!w.open_loop && !w.open_selection);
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
