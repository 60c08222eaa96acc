/* Patterns for the func, cf and scf dialects. They move blocks, and so cannot be taken back: each makes sure first.
 *
 * scf's regions become those of spirv.mlir.selection and spirv.mlir.loop. A loop's results are values that dominate its
 * merge block, and not that block's arguments, for which MLIR's own serializer writes no phis. */
#include "mlir/to_spirv/legalizer.h"

static MlirValue **legal_values(Legalizer *l, MlirValue *const *values, uint32_t count)
{
    MlirValue **legal = NEW_ARRAY(l->tree->arena, MlirValue *, count);
    for (uint32_t i = 0; i < count; i++)
        legal[i] = legal_value(l, values[i]);
    return legal;
}

static bool arguments_are_legal(Legalizer *l, const MlirBlock *block)
{
    for (uint32_t i = 0; i < block->argument_count; i++)
        if (!legal_type(l, block->arguments[i]->type))
            return false;
    return true;
}

/* Has values of the legal types take the place of a block's arguments, which go. NULL gives it new arguments. */
static void replace_arguments(Legalizer *l, MlirBlock *block, MlirValue *const *values)
{
    MlirBlock old = *block, casts = {0}, *out = l->out;
    block->arguments = NULL;
    block->argument_locations = NULL;
    block->argument_count = 0;
    l->out = &casts;
    for (uint32_t i = 0; i < old.argument_count; i++) {
        const MlirLocation *location = old.argument_locations ? old.argument_locations[i] : NULL;
        MlirValue *value =
            values ? values[i]
                   : mlir_block_add_argument(l->tree, block, legal_type(l, old.arguments[i]->type), location);
        legal_replace(l, old.arguments[i], value);
    }
    legal_move_ops(&casts, block->first);
    l->out = out;
}

/* --- Branches --- */

static bool is_branch(uint32_t code)
{
    return code == MLIR_cf_br || code == MLIR_cf_cond_br || code == MLIR_cf_switch || code == MLIR_Branch ||
           code == MLIR_BranchConditional || code == MLIR_Switch;
}

static bool edges_are_legal(Legalizer *l, const MlirRegion *region)
{
    MLIR_EACH_BLOCK(block, region) {
        const MlirOp *last = block->last;
        if (!last || (block != region->first && !arguments_are_legal(l, block)))
            return false;
        if (last->successor_count &&
            (!is_branch(last->code) || (last->operand_count && !legal_type(l, last->operands[0]->type))))
            return false;
    }
    return true;
}

static void set_literals(Legalizer *l, MlirOp *op, const MlirAttr *cases, uint32_t count)
{
    const MlirType *type = op->operands[0]->type;
    if (count == 0)
        return;
    uint64_t *literals = NEW_ARRAY(l->tree->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        literals[i] = mlir_dense_element(cases, i) & low_bits(type->width);
    mlir_set(l->tree, op, "literals",
             mlir_dense_attr(l->tree, mlir_vector_type(l->tree, type, count), literals, count));
}

static void set_weights(Legalizer *l, MlirOp *op, const MlirAttr *weights)
{
    if (!weights || weights->count != 2 || (weights->elements[0] == 0 && weights->elements[1] == 0))
        return;
    const uint32_t numbers[] = {(uint32_t)weights->elements[0], (uint32_t)weights->elements[1]};
    mlir_set(l->tree, op, "branch_weights", mlir_i32_array_attr(l->tree, numbers, COUNT_OF(numbers)));
}

/* The block's terminator is taken out, and new ops go to its end. */
static MlirOp *reopen(Legalizer *l, MlirBlock *block)
{
    MlirOp *last = block->last;
    mlir_remove(last);
    l->out = block;
    return last;
}

static void rewrite_branch(Legalizer *l, MlirBlock *block)
{
    MlirOp *old = l->op = reopen(l, block);
    for (uint32_t i = 0; i < old->successor_count; i++)
        old->successors[i].arguments = legal_values(l, old->successors[i].arguments, old->successors[i].argument_count);
    MlirOp *op;
    switch (old->code) {
    case MLIR_cf_br: op = legal_op(l, MLIR_Branch, NULL, NULL, 0); break;
    case MLIR_cf_cond_br:
        op = legal_op(l, MLIR_BranchConditional, NULL, old->operands, 1);
        set_weights(l, op, mlir_get(old, "branch_weights"));
        break;
    case MLIR_cf_switch:
        op = legal_op(l, MLIR_Switch, NULL, (MlirValue *[]){legal_integer(l, old->operands[0], FILL_ZEROS)}, 1);
        set_literals(l, op, mlir_get(old, "case_values"), old->successor_count - 1);
        break;
    default: mlir_append(block, old); return;
    }
    op->successors = old->successors;
    op->successor_count = old->successor_count;
    l->has_free_branches |= op->code != MLIR_Branch;
}

void legalize_branches(Legalizer *l, MlirRegion *region)
{
    if (region->first == region->last || !edges_are_legal(l, region))
        return;
    MLIR_EACH_BLOCK(block, region) {
        if (block != region->first)
            replace_arguments(l, block, NULL);
        if (block->last->successor_count)
            rewrite_branch(l, block);
    }
}

/* --- Functions. Several results travel as one struct. --- */

static bool signature_is_legal(Legalizer *l, const MlirType *type)
{
    for (uint32_t i = 0; i < type->member_count; i++)
        if (!legal_type(l, type->members[i].type))
            return false;
    return true;
}

/* The one type for `count` results, or NULL for none. */
static const MlirType *packed_type(Legalizer *l, const MlirMember *results, uint32_t count)
{
    MlirMember *members = NEW_ARRAY(l->arena, MlirMember, count);
    for (uint32_t i = 0; i < count; i++)
        members[i].type = legal_type(l, results[i].type);
    if (count <= 1)
        return count ? members[0].type : NULL;
    return mlir_type(l->tree, &(MlirType){.kind = MLIR_TYPE_STRUCT, .members = members, .member_count = count});
}

static bool rewrite_function(Legalizer *l)
{
    MlirOp *op = l->op;
    const MlirType *type = mlir_get(op, "function_type")->type;
    if (!signature_is_legal(l, type))
        return false;
    const MlirType **inputs = NEW_ARRAY(l->arena, const MlirType *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        inputs[i] = legal_type(l, type->members[i].type);
    uint32_t result_count = type->member_count - type->count;
    const MlirType *result = result_count ? packed_type(l, &type->members[type->count], result_count) : NULL;

    op->code = MLIR_func;
    mlir_set(l->tree, op, "function_type",
             mlir_type_attr(l->tree, mlir_function_type(l->tree, inputs, type->count, &result, result != NULL)));
    mlir_set(l->tree, op, "function_control", mlir_enum_attr(l->tree, KindFunctionControl, FunctionControlNone));
    if (result_count > 1)
        mlir_set(l->tree, op, "res_attrs", NULL);
    if (mlir_body(op))
        replace_arguments(l, mlir_body(op), NULL);
    return true;
}

static bool rewrite_return(Legalizer *l)
{
    const MlirOp *function = mlir_parent(l->op);
    if (function->code != MLIR_func)
        return false;
    uint32_t count = l->op->operand_count;
    MlirValue **values = legal_values(l, l->op->operands, count), *value = count ? values[0] : NULL;
    if (count > 1) {
        const MlirType *type = mlir_get(function, "function_type")->type;
        value = &legal_op(l, MLIR_CompositeConstruct, type->members[type->count].type, values, count)->results[0];
    }
    legal_op(l, value ? MLIR_ReturnValue : MLIR_Return, NULL, &value, value != NULL);
    return true;
}

static bool rewrite_call(Legalizer *l)
{
    const MlirOp *op = l->op;
    MlirMember *results = NEW_ARRAY(l->arena, MlirMember, op->result_count);
    for (uint32_t i = 0; i < op->result_count; i++)
        results[i].type = op->results[i].type;
    MlirValue **arguments = legal_values(l, op->operands, op->operand_count);
    MlirOp *call =
        legal_op(l, MLIR_FunctionCall, packed_type(l, results, op->result_count), arguments, op->operand_count);
    mlir_set(l->tree, call, "callee", mlir_get(op, "callee"));
    for (uint32_t i = 0; i < op->result_count; i++)
        legal_result(l, op->result_count == 1 ? &call->results[0] : legal_extract(l, &call->results[0], i));
    return true;
}

/* --- Structured control flow --- */

/* Makes the op that stands for `l->op`, and its first block, where new ops then go. */
static MlirRegion *open_region(Legalizer *l, MlirCode code)
{
    MlirOp *op = mlir_op_new(l->tree, code, 0, l->op->result_count);
    op->offset = l->op->offset;
    op->location = l->op->location;
    for (uint32_t i = 0; i < op->result_count; i++) {
        op->results[i].type = legal_type(l, l->op->results[i].type);
        legal_result(l, &op->results[i]);
    }
    if (code == MLIR_mlir_loop)
        mlir_set(l->tree, op, "loop_control", mlir_enum_attr(l->tree, KindLoopControl, LoopControlNone));
    else
        mlir_set(l->tree, op, "selection_control", mlir_enum_attr(l->tree, KindSelectionControl, SelectionControlNone));
    mlir_append(l->out, op);
    MlirRegion *region = mlir_op_add_regions(l->tree, op, 1);
    l->out = mlir_block_new(l->tree, region);
    return region;
}

static void close_region(Legalizer *l, MlirRegion *region, MlirBlock *merge, MlirValue *const *results)
{
    mlir_block_append(region, merge);
    l->out = merge;
    legal_op(l, MLIR_mlir_merge, NULL, results, l->op->result_count);
}

static void branch(Legalizer *l, MlirBlock *target, MlirValue **arguments)
{
    MlirOp *op = legal_op(l, MLIR_Branch, NULL, NULL, 0);
    *mlir_op_add_successors(l->tree, op, 1) =
        (MlirSuccessor){target, arguments, arguments ? target->argument_count : 0};
}

static void branch_if(Legalizer *l, MlirValue *condition, MlirBlock *yes, MlirBlock *no)
{
    MlirSuccessor *successors =
        mlir_op_add_successors(l->tree, legal_op(l, MLIR_BranchConditional, NULL, &condition, 1), 2);
    successors[0].block = yes;
    successors[1].block = no;
}

static MlirBlock *adopt(MlirRegion *region, MlirBlock *block)
{
    mlir_block_remove(block);
    mlir_block_append(region, block);
    return block;
}

/* Moves a region's blocks into a selection, and turns each scf.yield into a branch to its merge block. */
static void adopt_arm(Legalizer *l, MlirRegion *selection, const MlirRegion *arm, MlirBlock *merge)
{
    while (arm->first) {
        MlirBlock *block = adopt(selection, arm->first);
        if (block->last->code != MLIR_scf_yield)
            continue;
        const MlirOp *yield = reopen(l, block);
        branch(l, merge, legal_values(l, yield->operands, yield->operand_count));
    }
}

/* Cut to the width of a shader's index, a case would match a number that it is not. */
static bool cases_fit(Legalizer *l)
{
    const MlirAttr *cases = mlir_get(l->op, "cases");
    uint32_t width = legal_width(l, l->op->operands[0]->type);
    for (uint32_t i = 0; i < cases->count; i++)
        if (!legal_fits(cases->elements[i], width))
            return false;
    return true;
}

/* scf.if, scf.index_switch, whose first region is its default, and scf.execute_region. */
static bool rewrite_selection(Legalizer *l)
{
    const MlirOp *op = l->op;
    MlirValue *selector = op->operand_count ? legal_operand(l, 0) : NULL;
    MlirRegion *region = open_region(l, MLIR_mlir_selection);
    MlirBlock *merge = mlir_block_new(l->tree, NULL);
    for (uint32_t i = 0; i < op->result_count; i++)
        mlir_block_add_argument(l->tree, merge, l->results.items[i]->type, NULL);

    if (op->code == MLIR_scf_if) {
        branch_if(l, selector, op->regions[0].first, op->regions[1].first ? op->regions[1].first : merge);
    } else if (op->code == MLIR_scf_index_switch) {
        MlirOp *head = legal_op(l, MLIR_Switch, NULL, &selector, 1);
        MlirSuccessor *successors = mlir_op_add_successors(l->tree, head, op->region_count);
        for (uint32_t i = 0; i < op->region_count; i++)
            successors[i].block = op->regions[i].first;
        set_literals(l, head, mlir_get(op, "cases"), op->region_count - 1);
    } else {
        branch(l, op->regions[0].first, NULL);
    }
    for (uint32_t i = 0; i < op->region_count; i++)
        adopt_arm(l, region, &op->regions[i], merge);
    close_region(l, region, merge, merge->arguments);
    return true;
}

/* The body's scf.yield becomes a branch to a continue block, where new ops then go. Returns the values that it gave,
 * after `skipped` empty places. */
static MlirValue **open_continue_block(Legalizer *l, MlirRegion *region, MlirBlock *body, uint32_t skipped)
{
    const MlirOp *yield = reopen(l, body);
    MlirValue **next = NEW_ARRAY(l->tree->arena, MlirValue *, skipped + yield->operand_count);
    for (uint32_t i = 0; i < yield->operand_count; i++)
        next[skipped + i] = legal_value(l, yield->operands[i]);
    MlirBlock *continuing = mlir_block_new(l->tree, region);
    branch(l, continuing, NULL);
    l->out = continuing;
    return next;
}

static bool rewrite_for(Legalizer *l)
{
    enum { LOWER_BOUND, UPPER_BOUND, STEP, FIRST_CARRIED };
    const MlirOp *op = l->op;
    const MlirType *counter_type = op->operands[LOWER_BOUND]->type;
    if (legal_width(l, counter_type) == 1)
        return false;
    Fill fill = mlir_get(op, "unsignedCmp") ? FILL_ZEROS : FILL_SIGN;
    MlirValue **initial = NEW_ARRAY(l->tree->arena, MlirValue *, 1 + op->result_count);
    initial[0] = legal_integer(l, op->operands[LOWER_BOUND], fill);
    MlirValue *end = legal_integer(l, op->operands[UPPER_BOUND], fill),
              *step = legal_integer(l, op->operands[STEP], fill);
    for (uint32_t i = 0; i < op->result_count; i++)
        initial[1 + i] = legal_operand(l, FIRST_CARRIED + i);

    MlirRegion *region = open_region(l, MLIR_mlir_loop);
    MlirBlock *header = mlir_block_new(l->tree, region), *merge = mlir_block_new(l->tree, NULL);
    for (uint32_t i = 0; i <= op->result_count; i++)
        mlir_block_add_argument(l->tree, header, initial[i]->type, NULL);
    branch(l, header, initial);

    MlirBlock *body = adopt(region, mlir_body(op));
    MlirValue *counter = header->arguments[0];
    l->out = header;
    branch_if(l, legal_test(l, fill == FILL_SIGN ? MLIR_SLessThan : MLIR_ULessThan, counter, end), body, merge);
    replace_arguments(l, body, header->arguments);
    MlirValue **next = open_continue_block(l, region, body, 1);
    next[0] = legal_binary(l, MLIR_IAdd, counter, step);
    branch(l, header, next);
    close_region(l, region, merge, header->arguments + 1);
    return true;
}

static bool rewrite_while(Legalizer *l)
{
    const MlirOp *op = l->op;
    MlirValue **initial = legal_values(l, op->operands, op->operand_count);
    MlirRegion *region = open_region(l, MLIR_mlir_loop);
    MlirBlock *header = adopt(region, op->regions[0].first), *body = adopt(region, op->regions[1].first);
    MlirBlock *merge = mlir_block_new(l->tree, NULL);
    replace_arguments(l, header, NULL);
    branch(l, header, initial);

    const MlirOp *condition = reopen(l, header);
    MlirValue **passed = legal_values(l, condition->operands + 1, condition->operand_count - 1);
    branch_if(l, condition->operands[0], body, merge);
    replace_arguments(l, body, passed);
    MlirValue **next = open_continue_block(l, region, body, 0);
    branch(l, header, next);
    close_region(l, region, merge, passed);
    return true;
}

bool legalize_control(Legalizer *l)
{
    switch (l->op->code) {
    case MLIR_func_func: return rewrite_function(l);
    case MLIR_func_return: return rewrite_return(l);
    case MLIR_func_call: return rewrite_call(l);
    case MLIR_scf_index_switch: return cases_fit(l) && rewrite_selection(l);
    case MLIR_scf_if:
    case MLIR_scf_execute_region: return rewrite_selection(l);
    case MLIR_scf_for: return rewrite_for(l);
    case MLIR_scf_while: return rewrite_while(l);
    default: return false;
    }
}
