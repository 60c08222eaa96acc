/* Patterns for arithmetic on matrices, which LLVM holds as arrays of their columns. */
#include "mlir/to_llvm/lowering.h"

static MlirValue *part_of(DialectLowering *l, MlirValue *composite, uint32_t index)
{
    return mlir_emit_part(l, composite->type, composite, index);
}

static MlirValue *scaled(DialectLowering *l, MlirValue *vector, MlirValue *scalar)
{
    return emit(l, MLIR_llvm_fmul, vector->type, vector, mlir_emit_splat(l, scalar, vector->type));
}

static MlirValue *matrix_times_vector(DialectLowering *l, MlirValue *matrix, MlirValue *vector)
{
    MlirValue *sum = NULL;
    for (uint32_t i = 0; i < matrix->type->count; i++) {
        MlirValue *column = part_of(l, matrix, i), *term = scaled(l, column, part_of(l, vector, i));
        sum = sum ? emit(l, MLIR_llvm_fadd, term->type, sum, term) : term;
    }
    return sum;
}

static MlirValue *row_of(DialectLowering *l, MlirValue *matrix, uint32_t row)
{
    const MlirType *type = result_type(l)->element;
    MlirValue *result = emit_poison(l, type);
    for (uint32_t i = 0; i < type->count; i++)
        result = mlir_emit_with_part(l, type, result, i, part_of(l, part_of(l, matrix, i), row));
    return result;
}

/* A column of the result, or a component if that is a vector. */
static MlirValue *result_part(DialectLowering *l, uint32_t index)
{
    MlirValue *const *operands = l->op->operands;
    switch (l->op->code) {
    case MLIR_MatrixTimesScalar: return scaled(l, part_of(l, operands[0], index), operands[1]);
    case MLIR_MatrixTimesMatrix: return matrix_times_vector(l, operands[0], part_of(l, operands[1], index));
    case MLIR_VectorTimesMatrix: return emit_dot(l, operands[0], part_of(l, operands[1], index));
    default: return row_of(l, operands[0], index);
    }
}

MlirValue *mlir_lower_matrix(DialectLowering *l)
{
    if (l->op->code == MLIR_MatrixTimesVector)
        return matrix_times_vector(l, l->op->operands[0], l->op->operands[1]);
    const MlirType *type = result_type(l);
    MlirValue *result = emit_poison(l, type);
    for (uint32_t i = 0; i < type->count; i++)
        result = mlir_emit_with_part(l, type, result, i, result_part(l, i));
    return result;
}
