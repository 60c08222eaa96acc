/* Patterns for the cf and scf dialects. Those with regions make sure of their types first: see try_pattern. */
#include "mlir/to_spirv/converter.h"

static void check_result_types(SpirvConverter *c)
{
    for (uint32_t i = 0; i < c->op->result_count; i++) {
        const char *fault = spirv_type_fault(c, c->op->results[i].type);
        if (fault)
            spirv_refuse(c, "%s", fault);
    }
}

static MlirValues flattened(SpirvConverter *c, MlirValue *const *sources, uint32_t count)
{
    MlirValues parts = {0};
    spirv_flatten(c, sources, count, &parts);
    return parts;
}

static void define_results(SpirvConverter *c, MlirValue *const *parts)
{
    for (uint32_t i = 0; i < c->op->result_count; i++)
        parts += spirv_unflatten(c, &c->op->results[i], parts);
}

static void define_arguments(SpirvConverter *c, const MlirBlock *source, MlirValue *const *parts)
{
    for (uint32_t i = 0; i < source->argument_count; i++)
        parts += spirv_unflatten(c, source->arguments[i], parts);
}

/* --- Branches --- */

static void set_literals(SpirvConverter *c, MlirOp *op, const MlirAttr *cases)
{
    const MlirType *type = mlir_operands(op)[0]->type;
    uint32_t count = op->control->successor_count - 1;
    if (count == 0)
        return;
    uint64_t *literals = NEW_ARRAY(c->tree->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        literals[i] = mlir_dense_element(cases, i) & low_bits(type->width);
    mlir_set(c->tree, op, "literals",
             mlir_dense_attr(c->tree, mlir_vector_type(c->tree, type, count), literals, count));
}

static void set_weights(SpirvConverter *c, MlirOp *op, const MlirAttr *weights)
{
    if (!weights || weights->count != 2 || (weights->elements[0] == 0 && weights->elements[1] == 0))
        return;
    const uint32_t numbers[] = {(uint32_t)weights->elements[0], (uint32_t)weights->elements[1]};
    mlir_set(c->tree, op, "branch_weights", mlir_i32_array_attr(c->tree, numbers, COUNT_OF(numbers)));
}

/* Also a branch of the spirv dialect, whose target's arguments may be unrolled. Its other edges may have been made
 * already, so past the first test it cannot stay, and a refusal is an error. */
static void convert_branch(SpirvConverter *c)
{
    const MlirOp *op = c->op;
    if (c->joins[op->control->successors->block->id].is_kept)
        spirv_refuse(c,
                     "a block of its region takes a type that SPIR-V lacks, or ends in an op that whorl does not know");
    c->on_refusal = NULL;
    MlirSuccessor *edges = NEW_ARRAY(c->arena, MlirSuccessor, op->control->successor_count);
    for (uint32_t i = 0; i < op->control->successor_count; i++) {
        const MlirSuccessor *edge = &op->control->successors[i];
        edges[i] = spirv_edge(c, &c->joins[edge->block->id], flattened(c, edge->arguments, edge->argument_count));
        for (uint32_t j = 0; j < edges[i].argument_count; j++)
            spirv_check_choice(c, edges[i].arguments[j]);
    }
    if (op->code == MLIR_cf_br) {
        spirv_branch(c, MLIR_Branch, NULL, edges, 1);
    } else if (op->code == MLIR_cf_cond_br) {
        set_weights(c, spirv_branch(c, MLIR_BranchConditional, spirv_operand(c, 0), edges, 2),
                    mlir_get(op, "branch_weights"));
    } else if (op->code == MLIR_cf_switch) {
        MlirValue *selector = spirv_extend(c, spirv_operand(c, 0), mlir_operands(op)[0]->type, UPPER_ZEROS);
        set_literals(c, spirv_branch(c, MLIR_Switch, selector, edges, op->control->successor_count),
                     mlir_get(op, "case_values"));
    } else {
        MlirValue *selector = op->operand_count ? spirv_restore(c, mlir_operands(op)[0]) : NULL;
        MlirOp *copy = spirv_branch(c, (MlirCode)op->code, selector, edges, op->control->successor_count);
        copy->attrs = op->attrs;
    }
}

/* MLIR's verifier takes no spirv.Unreachable in a region's first block. */
static void convert_unreachable(SpirvConverter *c)
{
    if (!c->out->previous) {
        MlirSuccessor edge = {.block = mlir_block_new(c->tree, c->out->region)};
        spirv_branch(c, MLIR_Branch, NULL, &edge, 1);
        c->out = edge.block;
    }
    spirv_op(c, MLIR_Unreachable, NULL, NULL, 0);
}

/* --- Selections --- */

void spirv_leave_region(SpirvConverter *c)
{
    if (!c->exit)
        spirv_refuse(c, "the op around it stays");
    c->on_refusal = NULL;
    MlirSuccessor edge = spirv_edge(c, c->exit, flattened(c, mlir_operands(c->op), c->op->operand_count));
    spirv_branch(c, MLIR_Branch, NULL, &edge, 1);
}

/* Converts each region that has a block as an arm of the selection, and gives the edge to each. */
static MlirSuccessor *convert_arms(SpirvConverter *c, OpenConstruct *selection, const MlirRegion *arms, uint32_t count)
{
    MlirBlock *head = c->out;
    MlirSuccessor *edges = NEW_ARRAY(c->arena, MlirSuccessor, count);
    for (uint32_t i = 0; i < count; i++) {
        edges[i].block = c->out = arms[i].first ? mlir_block_new(c->tree, selection->region) : selection->merge.block;
        if (arms[i].first)
            spirv_convert_region(c, &arms[i], &selection->merge);
    }
    c->out = head;
    if (c->op->result_count && !selection->merge.is_reached)
        spirv_refuse(c, "its region never yields its results");
    return edges;
}

void spirv_convert_selection(SpirvConverter *c, MlirValue *selector, const MlirAttr *cases)
{
    const MlirOp *op = c->op;
    check_result_types(c);
    for (uint32_t i = 0; cases && i < cases->count; i++)
        spirv_index(c, (int64_t)cases->elements[i]); /* Cut to an index's width, a case would match another number. */
    OpenConstruct selection = spirv_begin_construct(c);
    const MlirSuccessor *edges = convert_arms(c, &selection, op->control->regions, op->control->region_count);
    MlirOp *head =
        spirv_branch(c, cases ? MLIR_Switch : MLIR_BranchConditional, selector, edges, op->control->region_count);
    if (cases)
        set_literals(c, head, cases);
    define_results(c, spirv_end_selection(c, &selection));
}

static void convert_selection(SpirvConverter *c)
{
    spirv_convert_selection(c, spirv_operand(c, 0),
                            c->op->code == MLIR_scf_index_switch ? mlir_get(c->op, "cases") : NULL);
}

void spirv_inline_region(SpirvConverter *c, const MlirRegion *region)
{
    const MlirOp *last = region->first->last;
    if (!region->first->next && (last->code == MLIR_scf_yield || last->code == MLIR_func_return)) {
        spirv_convert_body(c, region->first);
        for (uint32_t i = 0; i < c->op->result_count; i++)
            spirv_define(c, &c->op->results[i], c->values[mlir_operands(last)[i]->id]);
        return;
    }
    check_result_types(c);
    OpenConstruct selection = spirv_begin_construct(c);
    spirv_branch(c, MLIR_Branch, NULL, convert_arms(c, &selection, region, 1), 1);
    define_results(c, spirv_end_selection(c, &selection));
}

static void convert_execute_region(SpirvConverter *c)
{
    spirv_inline_region(c, c->op->control->regions);
}

/* --- Loops --- */

void spirv_convert_counted_loop(SpirvConverter *c, MlirValue *first, MlirValue *end, MlirValue *step, MlirCode is_less)
{
    const MlirOp *op = c->op;
    MlirValues initial = spirv_list(c, first);
    spirv_flatten(c, mlir_operands(op) + op->operand_count - op->result_count, op->result_count, &initial);
    OpenConstruct loop = spirv_begin_loop(c, initial);
    MlirValue **carried = loop.header->arguments, *counter = carried[0];
    spirv_loop_while(c, &loop, spirv_test(c, is_less, counter, end));
    define_arguments(c, mlir_body(op), carried);
    const MlirOp *yield = spirv_convert_body(c, mlir_body(op));
    MlirValues next = spirv_list(c, spirv_binary(c, MLIR_IAdd, counter, step));
    spirv_flatten(c, mlir_operands(yield), yield->operand_count, &next);
    define_results(c, spirv_end_loop(c, &loop, next, (MlirValues){carried + 1, initial.count - 1, 0}));
}

static void convert_for(SpirvConverter *c)
{
    enum { LOWER_BOUND, UPPER_BOUND, STEP, BOUNDS };
    const MlirType *counter_type = mlir_operands(c->op)[LOWER_BOUND]->type;
    if (mlir_is_bool(counter_type))
        spirv_refuse(c, "its induction variable has only one bit");
    bool is_unsigned = mlir_get(c->op, "unsignedCmp");
    MlirValue *bounds[BOUNDS];
    for (uint32_t i = 0; i < BOUNDS; i++)
        bounds[i] = spirv_extend(c, spirv_operand(c, i), counter_type, is_unsigned ? UPPER_ZEROS : UPPER_SIGN);
    spirv_convert_counted_loop(c, bounds[LOWER_BOUND], bounds[UPPER_BOUND], bounds[STEP],
                               is_unsigned ? MLIR_ULessThan : MLIR_SLessThan);
}

static void convert_while(SpirvConverter *c)
{
    const MlirBlock *before = c->op->control->regions[0].first, *after = c->op->control->regions[1].first;
    check_result_types(c);
    OpenConstruct loop = spirv_begin_loop(c, flattened(c, mlir_operands(c->op), c->op->operand_count));
    define_arguments(c, before, loop.header->arguments);
    const MlirOp *condition = spirv_convert_body(c, before);
    MlirValues passed = flattened(c, mlir_operands(condition) + 1, condition->operand_count - 1);
    spirv_loop_while(c, &loop, spirv_scalar(c, *spirv_lanes(c, mlir_operands(condition)[0])));
    define_arguments(c, after, passed.items);
    const MlirOp *yield = spirv_convert_body(c, after);
    define_results(c, spirv_end_loop(c, &loop, flattened(c, mlir_operands(yield), yield->operand_count), passed));
}

const SpirvPattern spirv_control_patterns[] = {
    PATTERNS(cf_br, cf_switch, convert_branch),
    PATTERNS(Branch, Switch, convert_branch),
    PATTERN(ub_unreachable, convert_unreachable),
    PATTERN(scf_yield, spirv_leave_region),
    PATTERN(scf_if, convert_selection),
    PATTERN(scf_index_switch, convert_selection),
    PATTERN(scf_execute_region, convert_execute_region),
    PATTERN(scf_for, convert_for),
    PATTERN(scf_while, convert_while),
    {0},
};
