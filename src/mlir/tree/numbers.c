/* Between MLIR's types and those of formulas. */
#include "mlir/tree/numbers.h"

ExprType mlir_expr_type(const MlirType *type)
{
    const MlirType *column = type->kind == MLIR_TYPE_MATRIX ? type->element : type;
    const MlirType *scalar = column->kind == MLIR_TYPE_VECTOR ? column->element : column;
    if (scalar->kind != MLIR_TYPE_INTEGER && scalar->kind != MLIR_TYPE_FLOAT)
        return (ExprType){0};
    ExprType result =
        scalar->kind == MLIR_TYPE_FLOAT ? expr_float_type((FloatFormat)scalar->format) : expr_int_type(scalar->width);
    result.lanes = column != scalar ? (uint32_t)column->count : 0;
    result.columns = type != column ? (uint16_t)type->count : 0;
    return result;
}

const MlirType *mlir_type_of_expr(MlirTree *tree, ExprType type)
{
    const MlirType *scalar = type.kind == EXPR_FLOAT ? mlir_float_type(tree, (FloatFormat)type.format)
                                                     : mlir_integer_type(tree, type.width, MLIR_SIGNLESS);
    return type.lanes ? mlir_vector_type(tree, scalar, type.lanes) : scalar;
}

MlirValue **mlir_values_of_exprs(Emitter *e, const Expr *exprs, uint32_t count)
{
    MlirValue **values = NEW_UNSET(e->arena, MlirValue *, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = expr_value(e, exprs[i]);
    return values;
}
