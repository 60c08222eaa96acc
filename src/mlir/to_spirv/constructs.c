/* Builds spirv.mlir.selection and spirv.mlir.loop.
 *
 * A loop's results are values that dominate its merge block, and not that block's arguments, for which MLIR's own
 * serializer writes no phis. */
#include "mlir/to_spirv/converter.h"

MlirValues spirv_list_of(SpirvConverter *c, MlirValue *const *values, uint32_t count)
{
    return (MlirValues){arena_copy(c->tree->arena, (const void *)values, count * sizeof(MlirValue *)), count, count};
}

MlirValues spirv_list(SpirvConverter *c, MlirValue *value)
{
    return spirv_list_of(c, &value, 1);
}

MlirSuccessor spirv_edge(SpirvConverter *c, JoinBlock *target, MlirValues arguments)
{
    MlirBlock *block = target->block;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const MlirType *type = spirv_use(c, arguments.items[i])->type;
        if (!target->is_reached)
            mlir_block_add_argument(c->tree, block, type, NULL);
        else if (block->arguments[i]->type != type)
            spirv_refuse(c, "it chooses among memrefs whose buffers differ in their size or their memory space");
    }
    assert(block->argument_count == arguments.count);
    target->is_reached = true;
    return (MlirSuccessor){block, arguments.items, arguments.count};
}

MlirOp *spirv_branch(SpirvConverter *c, MlirCode code, MlirValue *selector, const MlirSuccessor *edges, uint32_t count)
{
    MlirOp *op = spirv_op(c, code, NULL, &selector, selector != NULL);
    memcpy(mlir_op_add_successors(c->tree, op, count), edges, count * sizeof *edges);
    return op;
}

static void jump(SpirvConverter *c, JoinBlock *target, MlirValues arguments)
{
    MlirSuccessor edge = spirv_edge(c, target, arguments);
    spirv_branch(c, MLIR_Branch, NULL, &edge, 1);
}

OpenConstruct spirv_begin_construct(SpirvConverter *c)
{
    OpenConstruct construct = {.outer = c->out, .region = NEW(c->arena, MlirRegion)};
    construct.merge.block = mlir_block_new(c->tree, NULL);
    c->out = mlir_block_new(c->tree, construct.region);
    return construct;
}

/* The one value from outside that an argument of a block can have, or NULL. A loop may pass it round among several. */
static MlirValue *only_incoming(SpirvConverter *c, const MlirRegion *region, const MlirBlock *target, uint32_t index)
{
    MlirValue *found = NULL;
    Words pending = {0};
    Map seen = {0};
    vec_push(c->arena, &pending, index);
    while (pending.count) {
        index = vec_pop(&pending);
        MLIR_EACH_BLOCK(block, region) {
            for (uint32_t i = 0; i < block->last->control->successor_count; i++) {
                const MlirSuccessor *edge = &block->last->control->successors[i];
                MlirValue *value = edge->block == target ? edge->arguments[index] : NULL;
                bool is_own = value && value->is_argument && value->block == target;
                spirv_spend(c, is_own ? target->argument_count : 1);
                for (uint32_t other = 0; is_own && other < target->argument_count; other++)
                    if (target->arguments[other] == value && !(*map_at(c->arena, &seen, other))++)
                        vec_push(c->arena, &pending, other);
                if (value && !is_own && found && value != found)
                    return NULL;
                found = value && !is_own ? value : found;
            }
        }
    }
    return found;
}

static void remove_value(MlirValue **values, uint32_t *count, uint32_t index)
{
    memmove((void *)(values + index), (void *)(values + index + 1), (--*count - index) * sizeof(MlirValue *));
}

static void replace_value(MlirValue **values, uint32_t count, const MlirValue *old, MlirValue *value)
{
    for (uint32_t i = 0; i < count; i++)
        values[i] = values[i] == old ? value : values[i];
}

/* Views of one buffer differ only in their numbers. Their base is then no argument of the block, since a shader would
 * need variable pointers for that. */
static void remove_constant_pointers(SpirvConverter *c, const MlirOp *construct, MlirBlock *block)
{
    for (uint32_t index = block->argument_count; index--;) {
        const MlirValue *argument = block->arguments[index];
        MlirValue *value = argument->type->kind == MLIR_TYPE_POINTER
                               ? only_incoming(c, construct->control->regions, block, index)
                               : NULL;
        if (!value) {
            spirv_check_choice(c, argument);
            continue;
        }
        remove_value(block->arguments, &block->argument_count, index);
        MLIR_EACH_NESTED(op, construct) {
            spirv_spend(c, 1);
            replace_value(mlir_operands(op), op->operand_count, argument, value);
            for (MlirSuccessor *edge = op->control->successors;
                 edge && edge != op->control->successors + op->control->successor_count; edge++) {
                replace_value(edge->arguments, edge->argument_count, argument, value);
                if (edge->block == block)
                    remove_value(edge->arguments, &edge->argument_count, index);
            }
        }
    }
}

static bool is_defined_for_function(const SpirvConverter *c, const MlirValue *value)
{
    return value->is_argument ? value->block == mlir_body(c->function.op) : value->op->block == &c->function.prologue;
}

static MlirValue **end_construct(SpirvConverter *c, OpenConstruct *construct, MlirCode code, MlirValue *const *results,
                                 uint32_t count)
{
    mlir_block_append(construct->region, construct->merge.block);
    c->out = construct->merge.block;
    const MlirOp *merge = spirv_op(c, MLIR_mlir_merge, NULL, results, count);

    MlirOp *op = mlir_op_new(c->tree, code, 0, count);
    op->offset = c->op->offset;
    op->location = c->op->location;
    if (code == MLIR_mlir_loop)
        spirv_set_enum(c, op, "loop_control", KindLoopControl, LoopControlNone);
    else
        spirv_set_enum(c, op, "selection_control", KindSelectionControl, SelectionControlNone);
    MlirRegion *region = mlir_op_add_regions(c->tree, op, 1);
    *region = (MlirRegion){construct->region->first, construct->region->last, op};
    MLIR_EACH_BLOCK(block, region)
        block->region = region;
    c->out = construct->outer;
    mlir_append(c->out, op);
    remove_constant_pointers(c, op, construct->header ? construct->header : construct->merge.block);
    MlirValue **values = NEW_ARRAY(c->arena, MlirValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        op->results[i].type = mlir_operands(merge)[i]->type;
        values[i] = is_defined_for_function(c, mlir_operands(merge)[i]) ? mlir_operands(merge)[i] : &op->results[i];
    }
    return values;
}

MlirValue **spirv_end_selection(SpirvConverter *c, OpenConstruct *selection)
{
    const MlirBlock *merge = selection->merge.block;
    return end_construct(c, selection, MLIR_mlir_selection, merge->arguments, merge->argument_count);
}

static MlirValues scalars_of(SpirvConverter *c, const VectorLane *lanes, uint32_t count)
{
    MlirValues scalars = {NEW_ARRAY(c->tree->arena, MlirValue *, count), count, count};
    for (uint32_t i = 0; i < count; i++)
        scalars.items[i] = spirv_scalar(c, lanes[i]);
    return scalars;
}

OpenConstruct spirv_begin_if(SpirvConverter *c, MlirValue *condition, const VectorLane *otherwise, uint32_t count)
{
    int64_t holds;
    if (spirv_is_known(condition, &holds) && holds)
        return (OpenConstruct){0};
    MlirValues skipped = scalars_of(c, otherwise, count);
    OpenConstruct selection = spirv_begin_construct(c);
    MlirBlock *body = mlir_block_new(c->tree, selection.region);
    const MlirSuccessor edges[] = {{.block = body}, spirv_edge(c, &selection.merge, skipped)};
    spirv_branch(c, MLIR_BranchConditional, condition, edges, COUNT_OF(edges));
    c->out = body;
    return selection;
}

void spirv_end_if(SpirvConverter *c, OpenConstruct *selection, VectorLane *lanes, uint32_t count)
{
    if (!selection->region)
        return;
    jump(c, &selection->merge, scalars_of(c, lanes, count));
    MlirValue **results = spirv_end_selection(c, selection);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (VectorLane){results[i], 0};
}

OpenConstruct spirv_begin_loop(SpirvConverter *c, MlirValues initial)
{
    OpenConstruct loop = spirv_begin_construct(c);
    loop.header = mlir_block_new(c->tree, loop.region);
    jump(c, &(JoinBlock){.block = loop.header}, initial);
    c->out = loop.header;
    return loop;
}

void spirv_loop_while(SpirvConverter *c, OpenConstruct *loop, MlirValue *condition)
{
    const MlirSuccessor edges[] = {{.block = mlir_block_new(c->tree, loop->region)}, {.block = loop->merge.block}};
    spirv_branch(c, MLIR_BranchConditional, condition, edges, COUNT_OF(edges));
    c->out = edges[0].block;
}

MlirValue **spirv_end_loop(SpirvConverter *c, OpenConstruct *loop, MlirValues next, MlirValues results)
{
    JoinBlock continuing = {.block = mlir_block_new(c->tree, loop->region)};
    jump(c, &continuing, (MlirValues){0});
    c->out = continuing.block;
    jump(c, &(JoinBlock){.block = loop->header, .is_reached = true}, next);
    return end_construct(c, loop, MLIR_mlir_loop, results.items, results.count);
}
