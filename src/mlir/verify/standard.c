/* The rules of func, arith, math, cf and scf ops that their shapes cannot state. */
#include "mlir/verify/verifier.h"

enum { FOR_BOUNDS = 3 };

static bool check_cast(const Verifier *v)
{
    const MlirType *from = element_of(type_of_operand(v, 0)), *to = element_of(type_of_result(v));
    bool from_index = from->kind == MLIR_TYPE_INDEX, to_index = to->kind == MLIR_TYPE_INDEX, fits = true;
    switch (v->op->code) {
    case MLIR_arith_extf:
    case MLIR_arith_extsi:
    case MLIR_arith_extui: fits = from->width < to->width; break;
    case MLIR_arith_truncf:
    case MLIR_arith_trunci: fits = from->width > to->width; break;
    case MLIR_arith_bitcast: fits = from->width == to->width && !from_index && !to_index; break;
    case MLIR_arith_index_cast:
    case MLIR_arith_index_castui: fits = from_index != to_index; break;
    default: break;
    }
    if (!fits)
        return refuse(v, "it cannot cast %s to %s", spelt(v, from), spelt(v, to));
    return mlir_check_same_shape(v, type_of_operand(v, 0), type_of_result(v));
}

static bool check_same_types(const Verifier *v, const char *what, MlirValue *const *values, uint32_t count,
                             MlirValue *const *wanted, uint32_t wanted_count)
{
    if (count != wanted_count)
        return refuse(v, "the number of %ss is %u, but must be %u", what, count, wanted_count);
    for (uint32_t i = 0; i < count; i++)
        if (!mlir_expect_type(v, what, values[i]->type, wanted[i]->type))
            return false;
    return true;
}

bool mlir_check_successor(const Verifier *v, const MlirSuccessor *successor)
{
    const MlirBlock *target = successor->block;
    if (!target->previous)
        return refuse(v, "nothing may branch to a region's first block");
    return v->op->code >= MLIR_CODE_COUNT ||
           check_same_types(v, "block argument", successor->arguments, successor->argument_count, target->arguments,
                            target->argument_count);
}

/* That a region is one block, which ends in `terminator`. */
static bool check_region(const Verifier *v, uint32_t index, MlirCode terminator)
{
    const MlirBlock *block = v->op->control->regions[index].first;
    return (block && !block->next && block->last && block->last->code == terminator) ||
           refuse(v, "its region %u must be one block that ends in %s", index, mlir_info(terminator)->name);
}

static bool check_plain_region(const Verifier *v, uint32_t index)
{
    return check_region(v, index, MLIR_scf_yield) && (!v->op->control->regions[index].first->argument_count ||
                                                      refuse(v, "its region %u takes no arguments", index));
}

static bool check_like_results(const Verifier *v, MlirValue *const *values, uint32_t count)
{
    if (count != v->op->result_count)
        return refuse(v, "it has %u results, but carries %u values", v->op->result_count, count);
    for (uint32_t i = 0; i < count; i++)
        if (!mlir_expect_type(v, "a carried value", values[i]->type, v->op->results[i].type))
            return false;
    return true;
}

static bool check_for(const Verifier *v)
{
    const MlirOp *op = v->op;
    /* The step stands in for the induction variable, whose type it has. */
    uint32_t step = FOR_BOUNDS - 1;
    return check_region(v, 0, MLIR_scf_yield) &&
           check_like_results(v, mlir_operands(op) + FOR_BOUNDS, op->operand_count - FOR_BOUNDS) &&
           check_same_types(v, "block argument", mlir_body(op)->arguments, mlir_body(op)->argument_count,
                            mlir_operands(op) + step, op->operand_count - step);
}

static bool check_while(const Verifier *v)
{
    const MlirOp *op = v->op;
    const MlirBlock *before = op->control->regions[0].first, *after = op->control->regions[1].first;
    return check_region(v, 0, MLIR_scf_condition) && check_region(v, 1, MLIR_scf_yield) &&
           check_same_types(v, "block argument", before->arguments, before->argument_count, mlir_operands(op),
                            op->operand_count) &&
           check_like_results(v, after->arguments, after->argument_count);
}

static bool check_index_switch(const Verifier *v)
{
    const MlirAttr *cases = mlir_get(v->op, "cases");
    if (cases->kind != MLIR_ATTR_DENSE_ARRAY || cases->count != v->op->control->region_count - 1)
        return refuse(v, "cases must be an array<i64> with one value for each region but the default");
    Map seen = {0};
    for (uint32_t i = 0; i < cases->count; i++)
        if ((*map_at(v->scratch, &seen, cases->elements[i]))++)
            return refuse(v, "it has case %lld twice", (long long)cases->elements[i]);
    for (uint32_t i = 0; i < v->op->control->region_count; i++)
        if (!check_plain_region(v, i))
            return false;
    return true;
}

static bool check_yield(const Verifier *v)
{
    const MlirOp *op = v->op, *parent = mlir_parent(op);
    switch (parent->code) {
    case MLIR_scf_while:
        return check_same_types(v, "value", mlir_operands(op), op->operand_count, mlir_operands(parent),
                                parent->operand_count);
    case MLIR_scf_if:
    case MLIR_scf_for:
    case MLIR_scf_index_switch:
    case MLIR_scf_execute_region: return mlir_check_yield(v, 0);
    default: return parent->code >= MLIR_CODE_COUNT || refuse(v, "it must be directly in an scf op");
    }
}

static bool check_function(const Verifier *v)
{
    const MlirAttr *visibility = mlir_get(v->op, "sym_visibility");
    bool is_public = !visibility || str_is(visibility->text, "public");
    if (!is_public && !str_is(visibility->text, "private") && !str_is(visibility->text, "nested"))
        return refuse(v, "its visibility must be public, private or nested");
    if (is_public && !mlir_body(v->op))
        return refuse(v, "a function without a body must be private");
    const MlirOp *parent = mlir_parent(v->op);
    if (!mlir_is_module(parent) && parent->code < MLIR_CODE_COUNT)
        return refuse(v, "it must be directly in a module");
    return mlir_check_body(v);
}

bool mlir_check_standard(const Verifier *v)
{
    const MlirOp *op = v->op;
    switch ((MlirShapeId)mlir_info(op->code)->shape) {
    case MLIR_SHAPE_ARITH_TO_INTEGER:
    case MLIR_SHAPE_ARITH_TO_FLOAT:
    case MLIR_SHAPE_ARITH_CAST:
    case MLIR_SHAPE_ARITH_TRUNCI:
    case MLIR_SHAPE_ARITH_EXTF:
    case MLIR_SHAPE_ARITH_TRUNCF:
    case MLIR_SHAPE_ARITH_SCALING: return check_cast(v);
    case MLIR_SHAPE_ARITH_CONSTANT: {
        const MlirAttr *value = mlir_get(op, "value");
        if (!value->type || value->kind == MLIR_ATTR_TYPE || value->kind == MLIR_ATTR_DENSE_ARRAY)
            return refuse(v, "its value must be a number or elements, with a type");
        if (value->type->traits & (MLIR_IS_SIGNED | MLIR_IS_UNSIGNED) && value->type->traits & MLIR_SCALAR)
            return refuse(v, "its integers are signless");
        return mlir_expect_type(v, "the value", value->type, type_of_result(v));
    }
    case MLIR_SHAPE_ARITH_CARRY:
        return mlir_expect_type(v, "the carry", op->results[1].type,
                                mlir_related_type(v->tree, MLIR_BOOL_LIKE, type_of_result(v)));
    case MLIR_SHAPE_ARITH_SELECT:
        return mlir_is_bool(type_of_operand(v, 0)) ||
               mlir_check_same_shape(v, type_of_operand(v, 0), type_of_result(v));
    case MLIR_SHAPE_MATH_POWER: return mlir_check_same_shape(v, type_of_operand(v, 0), type_of_operand(v, 1));

    case MLIR_SHAPE_FUNC_FUNCTION: return check_function(v);
    case MLIR_SHAPE_FUNC_CALL: return mlir_check_call(v, MLIR_func_func);
    case MLIR_SHAPE_FUNC_CALL_INDIRECT: return mlir_check_call_type(v, type_of_operand(v, 0), 1);
    case MLIR_SHAPE_FUNC_CONSTANT: return mlir_check_symbol(v, mlir_get(op, "value"), MLIR_func_func);

    case MLIR_SHAPE_CF_SWITCH: return mlir_check_switch(v, "case_values");
    case MLIR_SHAPE_SCF_FOR: return check_for(v);
    case MLIR_SHAPE_SCF_WHILE: return check_while(v);
    case MLIR_SHAPE_SCF_SWITCH: return check_index_switch(v);
    case MLIR_SHAPE_SCF_IF:
        return check_plain_region(v, 0) &&
               ((!op->control->regions[1].first && !op->result_count) || check_plain_region(v, 1));
    case MLIR_SHAPE_SCF_EXECUTE:
        return (mlir_body(op) && !mlir_body(op)->argument_count) || refuse(v, "it needs a block without arguments");
    default: return op->code == MLIR_scf_yield ? check_yield(v) : op->code < MLIR_gpu_module || mlir_check_device(v);
    }
}
