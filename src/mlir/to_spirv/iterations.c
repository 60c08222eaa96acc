/* The ops on numbers that take a loop: a shader's exact remainder, and an integer's power. */
#include "mlir/to_spirv/converter.h"

#include <math.h>

/* Vulkan may compute OpFRem from a rounded quotient, which can miss by the whole divisor. */
bool spirv_needs_exact_remainder(const SpirvConverter *c)
{
    return !c->target.is_kernel && !spirv_has_fast_math_flag(c, "arcp") && !spirv_has_fast_math_flag(c, "afn");
}

static MlirValue *exactly(SpirvConverter *c, MlirCode code, MlirValue *a, MlirValue *b)
{
    MlirValue *result = spirv_binary(c, code, a, b);
    mlir_set(c->tree, result->op, "no_contraction", mlir_unit_attr());
    return result;
}

/* The greatest multiple of the divisor by a power of two that is at most the dividend; or else the divisor. */
static MlirValue *highest_multiple(SpirvConverter *c, MlirValue *dividend, MlirValue *divisor)
{
    OpenConstruct loop = spirv_begin_loop(c, spirv_list(c, divisor));
    MlirValue *multiple = loop.header->arguments[0], *twice = exactly(c, MLIR_FAdd, multiple, multiple);
    MlirValue *grows = spirv_test(c, MLIR_FOrdGreaterThan, twice, multiple);
    spirv_loop_while(c, &loop, spirv_both(c, grows, spirv_test(c, MLIR_FOrdLessThanEqual, twice, dividend)));
    return *spirv_end_loop(c, &loop, spirv_list(c, twice), spirv_list(c, multiple));
}

/* Long division in base two, in which each subtraction is exact (Sterbenz's lemma). */
MlirValue *spirv_exact_remainder(SpirvConverter *c, MlirValue *x, MlirValue *y)
{
    const MlirType *type = x->type;
    MlirValue *dividend = spirv_extended(c, GLSL_FAbs, &x, 1), *divisor = spirv_extended(c, GLSL_FAbs, &y, 1);
    MlirValue *zero = spirv_number(c, type, 0),
              *is_finite = spirv_test(c, MLIR_FOrdLessThan, dividend, spirv_number(c, type, INFINITY));
    MlirValue *is_defined = spirv_both(c, is_finite, spirv_test(c, MLIR_FOrdGreaterThan, divisor, zero));
    dividend = spirv_select(c, is_defined, dividend, zero);

    OpenConstruct loop =
        spirv_begin_loop(c, spirv_list_of(c, (MlirValue *[]){dividend, highest_multiple(c, dividend, divisor)}, 2));
    MlirValue *rest = loop.header->arguments[0], *step = loop.header->arguments[1];
    MlirValue *fits = spirv_test(c, MLIR_FOrdGreaterThanEqual, rest, step);
    rest = spirv_select(c, fits, exactly(c, MLIR_FSub, rest, step), rest);
    spirv_loop_while(c, &loop, spirv_test(c, MLIR_FOrdGreaterThan, step, divisor));
    MlirValue *next[] = {rest, exactly(c, MLIR_FMul, step, spirv_number(c, type, 0.5))};
    rest = *spirv_end_loop(c, &loop, spirv_list_of(c, next, COUNT_OF(next)), spirv_list(c, rest));
    rest = spirv_combine(c, MLIR_math_copysign, type, rest, x);
    return spirv_select(c, is_defined, rest, spirv_number(c, type, NAN));
}

/* By squaring. With a negative exponent the power is cut to 0, unless the base is 1 or -1: then only the exponent's
 * lowest bit counts. */
MlirValue *spirv_integer_power(SpirvConverter *c, const Elementwise *e)
{
    enum { POWER, SQUARE, EXPONENT, CARRIED };
    MlirValue *base = spirv_extend(c, e->operands[0], e->scalars[0], UPPER_SIGN);
    MlirValue *exponent = spirv_extend(c, e->operands[1], e->scalars[1], UPPER_SIGN);
    MlirValue *zero = spirv_bits(c, base->type, 0), *one = spirv_bits(c, base->type, 1);
    MlirValue *is_negative = spirv_test(c, MLIR_SLessThan, exponent, zero);
    exponent = spirv_select(c, is_negative, spirv_binary(c, MLIR_BitwiseAnd, exponent, one), exponent);

    OpenConstruct loop = spirv_begin_loop(c, spirv_list_of(c, (MlirValue *[]){one, base, exponent}, CARRIED));
    MlirValue **now = loop.header->arguments, *next[CARRIED];
    spirv_loop_while(c, &loop, spirv_test(c, MLIR_INotEqual, now[EXPONENT], zero));
    MlirValue *is_odd = spirv_truncate(c, now[EXPONENT], mlir_bool_type(c->tree));
    next[POWER] = spirv_select(c, is_odd, spirv_binary(c, MLIR_IMul, now[POWER], now[SQUARE]), now[POWER]);
    next[SQUARE] = spirv_binary(c, MLIR_IMul, now[SQUARE], now[SQUARE]);
    next[EXPONENT] = spirv_binary(c, MLIR_ShiftRightLogical, now[EXPONENT], one);
    MlirValue *power = *spirv_end_loop(c, &loop, spirv_list_of(c, next, CARRIED), spirv_list(c, now[POWER]));

    MlirValue *is_large =
        spirv_test(c, MLIR_UGreaterThan, spirv_binary(c, MLIR_IAdd, base, one), spirv_bits(c, base->type, 2));
    return spirv_truncate(c, spirv_select(c, spirv_both(c, is_negative, is_large), zero, power), e->result_scalar);
}
