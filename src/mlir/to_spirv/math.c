/* Patterns for the math dialect. OpenCL.std has an instruction for nearly each op; what GLSL.std.450 lacks, or leaves
 * undefined where the op is defined, is made of other instructions. */
#include "mlir/to_spirv/legalizer.h"

#include <math.h>

#define LOG10_OF_2 0.30102999566398120

enum { MOST_OPERANDS = 3, WORD_BITS = 32, NO_INSTRUCTION = UINT16_MAX };

static const struct {
    uint16_t from, opencl, glsl;
} INSTRUCTIONS[] = {
    {MLIR_math_absf, OpenCL_fabs, GLSL_FAbs},
    {MLIR_math_acos, OpenCL_acos, GLSL_Acos},
    {MLIR_math_acosh, OpenCL_acosh, GLSL_Acosh},
    {MLIR_math_asin, OpenCL_asin, GLSL_Asin},
    {MLIR_math_asinh, OpenCL_asinh, GLSL_Asinh},
    {MLIR_math_atan, OpenCL_atan, GLSL_Atan},
    {MLIR_math_atan2, OpenCL_atan2, GLSL_Atan2},
    {MLIR_math_atanh, OpenCL_atanh, GLSL_Atanh},
    {MLIR_math_cbrt, OpenCL_cbrt, NO_INSTRUCTION},
    {MLIR_math_ceil, OpenCL_ceil, GLSL_Ceil},
    {MLIR_math_clampf, OpenCL_fclamp, GLSL_FClamp},
    {MLIR_math_copysign, OpenCL_copysign, NO_INSTRUCTION},
    {MLIR_math_cos, OpenCL_cos, GLSL_Cos},
    {MLIR_math_cosh, OpenCL_cosh, GLSL_Cosh},
    {MLIR_math_erf, OpenCL_erf, NO_INSTRUCTION},
    {MLIR_math_erfc, OpenCL_erfc, NO_INSTRUCTION},
    {MLIR_math_exp, OpenCL_exp, GLSL_Exp},
    {MLIR_math_exp2, OpenCL_exp2, GLSL_Exp2},
    {MLIR_math_expm1, OpenCL_expm1, NO_INSTRUCTION},
    {MLIR_math_floor, OpenCL_floor, GLSL_Floor},
    {MLIR_math_fma, OpenCL_fma, GLSL_Fma},
    {MLIR_math_log, OpenCL_log, GLSL_Log},
    {MLIR_math_log10, OpenCL_log10, NO_INSTRUCTION},
    {MLIR_math_log1p, OpenCL_log1p, NO_INSTRUCTION},
    {MLIR_math_log2, OpenCL_log2, GLSL_Log2},
    {MLIR_math_powf, OpenCL_pow, NO_INSTRUCTION},
    {MLIR_math_round, OpenCL_round, NO_INSTRUCTION},
    {MLIR_math_roundeven, OpenCL_rint, GLSL_RoundEven},
    {MLIR_math_rsqrt, OpenCL_rsqrt, GLSL_InverseSqrt},
    {MLIR_math_sin, OpenCL_sin, GLSL_Sin},
    {MLIR_math_sinh, OpenCL_sinh, GLSL_Sinh},
    {MLIR_math_sqrt, OpenCL_sqrt, GLSL_Sqrt},
    {MLIR_math_tan, OpenCL_tan, GLSL_Tan},
    {MLIR_math_tanh, OpenCL_tanh, GLSL_Tanh},
    {MLIR_math_trunc, OpenCL_trunc, GLSL_Trunc},
};

static MlirValue *apply(Legalizer *l, uint32_t instruction, MlirValue *x)
{
    return legal_extended(l, instruction, &x, 1);
}

static MlirValue *with_number(Legalizer *l, MlirCode code, MlirValue *x, double number)
{
    return legal_binary(l, code, x, legal_number(l, x->type, number));
}

static MlirValue *test_number(Legalizer *l, MlirCode code, MlirValue *x, double number)
{
    return legal_test(l, code, x, legal_number(l, x->type, number));
}

/* --- What a shader makes of other instructions --- */

static MlirValue *copy_sign(Legalizer *l, MlirValue *magnitude, MlirValue *sign)
{
    uint32_t width = mlir_scalar_of(sign->type)->width;
    const MlirType *bits = mlir_type_like(l->tree, sign->type, mlir_integer_type(l->tree, width, MLIR_SIGNLESS));
    MlirValue *low = legal_unary(l, MLIR_Bitcast, bits, magnitude), *high = legal_unary(l, MLIR_Bitcast, bits, sign);
    low = legal_binary(l, MLIR_BitwiseAnd, low, legal_bits(l, bits, low_bits(width - 1)));
    high = legal_binary(l, MLIR_BitwiseAnd, high, legal_bits(l, bits, ~low_bits(width - 1)));
    return legal_unary(l, MLIR_Bitcast, sign->type, legal_binary(l, MLIR_BitwiseOr, low, high));
}

/* GLSL's Round may send a half either way. */
static MlirValue *round_away(Legalizer *l, MlirValue *x)
{
    MlirValue *size = apply(l, GLSL_FAbs, x), *whole = apply(l, GLSL_Floor, size);
    MlirValue *goes_up = test_number(l, MLIR_FOrdGreaterThanEqual, legal_binary(l, MLIR_FSub, size, whole), 0.5);
    return copy_sign(l, legal_select(l, goes_up, with_number(l, MLIR_FAdd, whole, 1), whole), x);
}

static MlirValue *has_fraction(Legalizer *l, MlirValue *x)
{
    return legal_test(l, MLIR_FOrdNotEqual, apply(l, GLSL_Floor, x), x);
}

/* GLSL's Pow is undefined for a negative base, and for zero to the power of zero. */
static MlirValue *power(Legalizer *l, MlirValue *x, MlirValue *y)
{
    MlirValue *result = legal_extended(l, GLSL_Pow, (MlirValue *[]){apply(l, GLSL_FAbs, x), y}, 2);
    MlirValue *is_odd = has_fraction(l, with_number(l, MLIR_FMul, y, 0.5));
    MlirValue *of_negative = legal_select(l, is_odd, legal_unary(l, MLIR_FNegate, x->type, result), result);
    MlirValue *is_complex = has_fraction(l, y);
    of_negative = legal_select(l, is_complex, legal_number(l, x->type, NAN), of_negative);
    result = legal_select(l, test_number(l, MLIR_FOrdLessThan, x, 0), of_negative, result);
    MlirValue *is_one = test_number(l, MLIR_FOrdEqual, y, 0);
    return legal_select(l, is_one, legal_number(l, x->type, 1), result);
}

static MlirValue *expanded(Legalizer *l, uint32_t code, MlirValue *const *operands)
{
    MlirValue *x = operands[0];
    switch (code) {
    case MLIR_math_copysign: return copy_sign(l, x, operands[1]);
    case MLIR_math_round: return round_away(l, x);
    case MLIR_math_powf: return power(l, x, operands[1]);
    case MLIR_math_expm1: return with_number(l, MLIR_FSub, apply(l, GLSL_Exp, x), 1);
    case MLIR_math_log1p: return apply(l, GLSL_Log, with_number(l, MLIR_FAdd, x, 1));
    case MLIR_math_log10: return with_number(l, MLIR_FMul, apply(l, GLSL_Log2, x), LOG10_OF_2);
    case MLIR_math_cbrt: {
        MlirValue *size = apply(l, GLSL_FAbs, x);
        return copy_sign(l, legal_extended(l, GLSL_Pow, (MlirValue *[]){size, legal_number(l, x->type, 1.0 / 3)}, 2),
                         x);
    }
    default: return NULL;
    }
}

/* An op of the table, on legal operands. */
static MlirValue *function_of(Legalizer *l, uint32_t code, MlirValue *const *operands, uint32_t count)
{
    for (size_t i = 0; i < COUNT_OF(INSTRUCTIONS); i++) {
        if (INSTRUCTIONS[i].from != code)
            continue;
        uint32_t instruction = l->is_kernel ? INSTRUCTIONS[i].opencl : INSTRUCTIONS[i].glsl;
        return instruction == NO_INSTRUCTION ? expanded(l, code, operands)
                                             : legal_extended(l, instruction, operands, count);
    }
    return NULL;
}

/* --- Integers --- */

static MlirValue *resized(Legalizer *l, MlirValue *x, const MlirType *type)
{
    return x->type == type ? x : legal_unary(l, MLIR_UConvert, type, x);
}

/* A shader counts bits in words of 32 only. This gives the word of `x` that starts at a bit. */
static MlirValue *word_of(Legalizer *l, MlirValue *x, uint32_t start)
{
    if (start)
        x = legal_binary(l, MLIR_ShiftRightLogical, x, legal_bits(l, x->type, start));
    return resized(l, x, mlir_type_like(l->tree, x->type, mlir_i32_type(l->tree)));
}

static MlirValue *count_ones(Legalizer *l, MlirValue *x)
{
    if (l->is_kernel)
        return legal_unary(l, MLIR_BitCount, x->type, x);
    MlirValue *low = word_of(l, x, 0), *count = legal_unary(l, MLIR_BitCount, low->type, low);
    if (mlir_scalar_of(x->type)->width > WORD_BITS)
        count = legal_binary(l, MLIR_IAdd, count, legal_unary(l, MLIR_BitCount, low->type, word_of(l, x, WORD_BITS)));
    return resized(l, count, x->type);
}

static MlirValue *leading_zeros(Legalizer *l, MlirValue *x, uint32_t width)
{
    if (l->is_kernel) {
        MlirValue *zeros = apply(l, OpenCL_clz, x);
        uint32_t spare = mlir_scalar_of(x->type)->width - width;
        return spare ? legal_binary(l, MLIR_ISub, zeros, legal_bits(l, x->type, spare)) : zeros;
    }
    MlirValue *highest = apply(l, GLSL_FindUMsb, word_of(l, x, 0)); /* Of zero it is -1. */
    const MlirType *word = highest->type;
    if (width > WORD_BITS) {
        MlirValue *high = word_of(l, x, WORD_BITS), *in_high = apply(l, GLSL_FindUMsb, high);
        in_high = legal_binary(l, MLIR_IAdd, in_high, legal_bits(l, word, WORD_BITS));
        highest = legal_select(l, legal_test(l, MLIR_IEqual, high, legal_bits(l, word, 0)), highest, in_high);
    }
    return resized(l, legal_binary(l, MLIR_ISub, legal_bits(l, word, width - 1), highest), x->type);
}

/* Counts the bits below the lowest one. */
static MlirValue *trailing_zeros(Legalizer *l, MlirValue *x, uint32_t width)
{
    MlirValue *below = legal_binary(l, MLIR_ISub, x, legal_bits(l, x->type, 1));
    below = legal_binary(l, MLIR_BitwiseAnd, below, legal_unary(l, MLIR_Not, x->type, x));
    if (width < mlir_scalar_of(x->type)->width)
        below = legal_binary(l, MLIR_BitwiseAnd, below, legal_bits(l, x->type, low_bits(width)));
    return count_ones(l, below);
}

static MlirValue *integer_function(Legalizer *l)
{
    uint32_t code = l->op->code, width = legal_width(l, l->op->results[0].type);
    MlirValue *x = legal_integer(l, l->op->operands[0], code == MLIR_math_absi ? FILL_SIGN : FILL_ZEROS);
    switch (code) {
    case MLIR_math_absi: return apply(l, l->is_kernel ? OpenCL_s_abs : GLSL_SAbs, x);
    case MLIR_math_ctlz: return leading_zeros(l, x, width);
    case MLIR_math_cttz: return trailing_zeros(l, x, width);
    default: return count_ones(l, x);
    }
}

/* --- Floats --- */

static MlirValue *is_finite(Legalizer *l, MlirValue *x)
{
    if (l->is_kernel)
        return legal_test(l, MLIR_IsFinite, x, NULL);
    MlirValue *is_nan = legal_test(l, MLIR_IsNan, x, NULL);
    MlirValue *either = legal_binary(l, MLIR_LogicalOr, is_nan, legal_test(l, MLIR_IsInf, x, NULL));
    return legal_unary(l, MLIR_LogicalNot, either->type, either);
}

static MlirValue *is_normal(Legalizer *l, MlirValue *x)
{
    FloatShape shape = float_shape((FloatFormat)mlir_scalar_of(x->type)->format);
    MlirValue *size = function_of(l, MLIR_math_absf, &x, 1);
    MlirValue *least = legal_bits(l, x->type, (uint64_t)1 << shape.fraction_bits);
    MlirValue *is_large = legal_test(l, MLIR_FOrdGreaterThanEqual, size, least);
    return legal_binary(l, MLIR_LogicalAnd, is_large, is_finite(l, x));
}

static MlirValue *float_function(Legalizer *l)
{
    MlirValue *operands[MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i < l->op->operand_count; i++)
        operands[i] = legal_operand(l, i);
    MlirValue *x = operands[0];
    switch (l->op->code) {
    case MLIR_math_isnan: return legal_test(l, MLIR_IsNan, x, NULL);
    case MLIR_math_isinf: return legal_test(l, MLIR_IsInf, x, NULL);
    case MLIR_math_isfinite: return is_finite(l, x);
    case MLIR_math_isnormal: return is_normal(l, x);
    case MLIR_math_fpowi:
        operands[1] = legal_unary(l, MLIR_ConvertSToF, x->type, legal_integer(l, l->op->operands[1], FILL_SIGN));
        return function_of(l, MLIR_math_powf, operands, 2);
    case MLIR_math_sincos:
        legal_result(l, function_of(l, MLIR_math_sin, operands, 1));
        return function_of(l, MLIR_math_cos, operands, 1);
    default: return function_of(l, l->op->code, operands, l->op->operand_count);
    }
}

bool legalize_math(Legalizer *l)
{
    uint32_t code = l->op->code;
    bool is_integer =
        code == MLIR_math_absi || code == MLIR_math_ctlz || code == MLIR_math_cttz || code == MLIR_math_ctpop;
    MlirValue *result = is_integer ? legal_narrow(l, integer_function(l), l->op->results[0].type) : float_function(l);
    if (result)
        legal_result(l, result);
    return result != NULL;
}
