/* SPV_QCOM_cooperative_matrix_conversion: each invocation holds one line of a cooperative matrix, as an array. A line
 * is a row, or in matrix B a column. The array has its components as they are, or packed into u32s. */
#include "spirv/validate/checker.h"

enum { SOURCE = CompositeConstructCoopMatQCOM_SourceArray, FACTOR_LINE_BITS = 256, PACKED_BITS = 32 };

static void check_array_conversion(Checker *c, Inst inst)
{
    Type result = result_type(c, inst), source = operand_type(c, inst, SOURCE);
    if (type_is(result->scalar, INT_SCALAR | BITS_16) || type_is(source->scalar, INT_SCALAR | BITS_16))
        reject(c, inst, WHOLE_INST, "the arrays cannot be of 16-bit integers");
    if ((result->holds | source->holds) & HOLDS_BFLOAT16)
        reject(c, inst, WHOLE_INST, "the arrays cannot be of bfloat16");
    if (inst_opcode(inst) == OpExtractSubArrayQCOM) {
        if (source->scalar != result->scalar)
            reject_type(c, inst, SOURCE, "made of %s", type_text(c, result->scalar));
    } else if (result->count && source->count &&
               (uint64_t)result->count * result->width != (uint64_t)source->count * source->width) {
        reject_type(c, inst, SOURCE, "of as many bits as the result");
    }
}

/* Returns the length of the matrix's lines, or 0 if that is specialized or there is an error. */
static uint64_t check_matrix(Checker *c, Inst inst, uint32_t operand)
{
    Type matrix = typed_operand(c, inst, operand), component = matrix->scalar;
    uint64_t use, length = 0;
    if (known_not_to_be(c, matrix->inst[TypeCooperativeMatrixKHR_Scope], ScopeSubgroup))
        reject_type(c, inst, operand, "a matrix of the Subgroup scope");
    if (!known_integer(c, matrix->inst[TypeCooperativeMatrixKHR_Use], &use) ||
        use > CooperativeMatrixUseMatrixAccumulatorKHR) {
        reject_type(c, inst, operand, "a matrix whose use is fixed as A, B or the accumulator");
        return 0;
    }
    bool accumulates = use == CooperativeMatrixUseMatrixAccumulatorKHR;
    bool is_ieee = type_is(component, FLOAT_SCALAR | BITS_16 | BITS_32) && !(component->holds & HOLDS_BFLOAT16);
    if (!is_ieee && !type_is(component, INT_SCALAR | (accumulates ? BITS_32 : BITS_8))) {
        reject_type(c, inst, operand, "a matrix of f16, f32 or %u-bit integers", accumulates ? 32 : 8);
        return 0;
    }
    uint32_t along =
        use == CooperativeMatrixUseMatrixBKHR ? TypeCooperativeMatrixKHR_Rows : TypeCooperativeMatrixKHR_Columns;
    if (known_integer(c, matrix->inst[along], &length) && !accumulates && length * component->width != FACTOR_LINE_BITS)
        reject_type(c, inst, operand, "a matrix whose K is %u", FACTOR_LINE_BITS / component->width);
    return length;
}

/* For an array whose length is known. */
static bool holds_line(const Checker *c, Inst inst, Type array, Type matrix, uint64_t length)
{
    bool is_packed = type_is(array->element, UNSIGNED_SCALAR | BITS_32);
    /* A specialized K leaves only the packed length certain. */
    if (!length)
        return known_to_be(c, matrix->inst[TypeCooperativeMatrixKHR_Use], CooperativeMatrixUseMatrixAccumulatorKHR) ||
               (is_packed && array->count == FACTOR_LINE_BITS / PACKED_BITS);
    if (is_packed && array->count == length * matrix->width / PACKED_BITS)
        return true;
    /* spirv-val builds a matrix from a u32 for each component, too. */
    return array->count == length &&
           (array->element == matrix->scalar || inst_opcode(inst) == OpCompositeConstructCoopMatQCOM);
}

static void check_lines(Checker *c, Inst inst)
{
    bool constructs = inst_opcode(inst) == OpCompositeConstructCoopMatQCOM;
    uint32_t matrix_at = constructs ? RESULT_TYPE : SOURCE, array_at = constructs ? SOURCE : RESULT_TYPE;
    Type matrix = typed_operand(c, inst, matrix_at), array = typed_operand(c, inst, array_at);
    /* Its role has reported that. */
    if (matrix->opcode != OpTypeCooperativeMatrixKHR)
        return;
    uint64_t length = check_matrix(c, inst, matrix_at);
    if (array->element != matrix->scalar && !type_is(array->element, UNSIGNED_SCALAR | BITS_32))
        reject_type(c, inst, array_at, "an array of %s or of u32", type_text(c, matrix->scalar));
    else if (array->count && !holds_line(c, inst, array, matrix, length))
        reject_type(c, inst, array_at, "as long as a line of the matrix%s",
                    length ? "" : ", however that is specialized");
}

Rule *array_conversion_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpBitCastArrayQCOM:
    case OpExtractSubArrayQCOM: return check_array_conversion;
    case OpCompositeConstructCoopMatQCOM:
    case OpCompositeExtractCoopMatQCOM: return check_lines;
    default: return NULL;
    }
}
