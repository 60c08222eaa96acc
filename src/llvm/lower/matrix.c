/* Linear algebra as operations on whole columns. A matrix is an array of its columns. */
#include "llvm/lower/lowering.h"

enum { FIRST = MatrixTimesMatrix_LeftMatrix, SECOND = MatrixTimesMatrix_RightMatrix, MOST_ROWS = 16 };

/* A matrix taken apart, or a vector as a matrix of one column. */
typedef struct Columns {
    uint32_t count, rows;
    LirValue *items[MOST_ROWS];
} Columns;

static Columns columns_of(Lowering *l, uint32_t operand)
{
    LirValue *value = lower_operand(l, operand);
    bool is_matrix = value->type->kind == LIR_TYPE_ARRAY;
    LirType column = is_matrix ? value->type->element : value->type;
    if (!lir_is_vector(column) || column->count > MOST_ROWS || value->type->count - 1 >= MOST_ROWS)
        lower_refuse(l, "an operand is no matrix or vector");
    Columns columns = {is_matrix ? (uint32_t)value->type->count : 1, (uint32_t)column->count, {value}};
    for (uint32_t i = 0; is_matrix && i < columns.count; i++)
        columns.items[i] = lower_part(l, value, i);
    return columns;
}

static LirValue *joined(Lowering *l, const Columns *columns)
{
    return lir_compose(&l->b, lir_array_type(l->lir, columns->items[0]->type, columns->count), columns->items);
}

static Columns transposed(Lowering *l, Columns matrix)
{
    Columns result = {matrix.rows, matrix.count};
    LirType type = lir_vector_type(l->lir, matrix.items[0]->type->element, matrix.count);
    for (uint32_t row = 0; row < matrix.rows; row++) {
        LirValue *components[MOST_ROWS];
        for (uint32_t column = 0; column < matrix.count; column++)
            components[column] = lower_part(l, matrix.items[column], row);
        result.items[row] = lir_compose(&l->b, type, components);
    }
    return result;
}

static LirValue *scaled(Lowering *l, LirValue *vector, LirValue *scalar)
{
    return lower_float_binary(l, LIR_FMUL, vector, lir_splat(&l->b, scalar, vector->type));
}

static LirValue *times_vector(Lowering *l, const Columns *matrix, LirValue *vector)
{
    LirValue *sum = scaled(l, matrix->items[0], lower_part(l, vector, 0));
    for (uint32_t i = 1; i < matrix->count; i++)
        sum = lower_float_binary(l, LIR_FADD, sum, scaled(l, matrix->items[i], lower_part(l, vector, i)));
    return sum;
}

static LirValue *matrix_result(Lowering *l, Opcode opcode)
{
    Columns left = columns_of(l, FIRST), result = left;
    if (opcode == OpTranspose) {
        result = transposed(l, left);
    } else if (opcode == OpMatrixTimesScalar) {
        for (uint32_t i = 0; i < result.count; i++)
            result.items[i] = scaled(l, left.items[i], lower_operand(l, SECOND));
    } else if (opcode == OpOuterProduct) {
        Columns right = columns_of(l, SECOND);
        result.count = right.rows;
        for (uint32_t i = 0; i < result.count; i++)
            result.items[i] = scaled(l, left.items[0], lower_part(l, right.items[0], i));
    } else {
        result = columns_of(l, SECOND);
        for (uint32_t i = 0; i < result.count; i++)
            result.items[i] = times_vector(l, &left, result.items[i]);
    }
    return joined(l, &result);
}

LirValue *lower_matrix(Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    switch (opcode) {
    case OpVectorTimesScalar: {
        LirValue *vector = lower_operand(l, FIRST);
        return scaled(l, vector, lower_operand(l, SECOND));
    }
    case OpMatrixTimesVector: {
        Columns matrix = columns_of(l, FIRST);
        return times_vector(l, &matrix, lower_operand(l, SECOND));
    }
    case OpVectorTimesMatrix: {
        Columns rows = transposed(l, columns_of(l, SECOND));
        return times_vector(l, &rows, lower_operand(l, FIRST));
    }
    case OpTranspose:
    case OpMatrixTimesScalar:
    case OpOuterProduct:
    case OpMatrixTimesMatrix: return lower_result_type(l)->kind == LIR_TYPE_TARGET ? NULL : matrix_result(l, opcode);
    default: return NULL;
    }
}
