/* MLIR's types and values as the formulas of spirv/semantics see them. */
#ifndef WHORL_MLIR_TREE_NUMBERS_H
#define WHORL_MLIR_TREE_NUMBERS_H

#include "mlir/tree/tree.h"
#include "spirv/semantics/meaning.h"

/* EXPR_NONE for what is no scalar, vector or matrix of integers or floats. */
ExprType mlir_expr_type(const MlirType *type);
/* Of a scalar or a vector. Integers are signless. */
const MlirType *mlir_type_of_expr(MlirTree *tree, ExprType type);

static inline Expr mlir_expr(MlirValue *value)
{
    return expr_of(mlir_expr_type(value->type), value);
}

/* In the emitter's arena. It makes the constants among them. */
MlirValue **mlir_values_of_exprs(Emitter *e, const Expr *exprs, uint32_t count);

#endif
