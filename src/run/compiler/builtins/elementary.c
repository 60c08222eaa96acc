/* The functions that are worth having inline, since a call costs all the vector registers, and those that SLEEF lacks.
 * The exponential and the logarithm of a float are within 2 ulp. */
#include "run/compiler/builtins/real.h"

Real real_call(LirBuilder *b, const char *name, Real x, Real y)
{
    LirValue *call = lir_intrinsic(b, name, x->type, (LirValue *[]){x, y}, y ? 2 : 1);
    call->op = CPU_MATH;
    return call;
}

static Real call_elementary(LirBuilder *b, Real x, bool is_exp, bool binary)
{
    static const char names[2][2][12] = {{"log_u10", "log2_u10"}, {"exp_u10", "exp2_u10"}};
    return real_call(b, names[is_exp][binary], x, NULL);
}

Real real_polynomial(LirBuilder *b, Real x, const double *coefficients, size_t count)
{
    Real sum = number(b, x, coefficients[0]);
    for (size_t i = 1; i < count; i++)
        sum = multiply_add(b, sum, x, number(b, x, coefficients[i]));
    return sum;
}

/* The base to the power x, less 1, for a power from 0.7 to 1.42. The coefficients interpolate at Chebyshev's nodes, and
 * Estrin's scheme halves the wait for the result. */
static Real exp_less_one(LirBuilder *b, Real x, double log_of_base)
{
    static const double series[] = {1, 0.5, 0.16666577026, 0.04166655466, 0.00836317307, 0.00139261761};
    Real terms[COUNT_OF(series)], square = times(b, x, x);
    for (size_t i = 0; i < COUNT_OF(series); i++)
        terms[i] = number(b, x, series[i] * pow(log_of_base, (double)i + 1));
    Real high = multiply_add(b, square, terms[5], multiply_add(b, x, terms[4], terms[3]));
    Real sum = multiply_add(b, square, high, multiply_add(b, x, terms[2], terms[1]));
    return multiply_add(b, square, sum, times(b, x, terms[0]));
}

static Real with_biased_exponent(LirBuilder *b, LirValue *exponent)
{
    return lir_cast(b, LIR_BITCAST, lir_binary_int(b, LIR_SHL, exponent, FLOAT_FRACTION_BITS), b->module->f32);
}

Real real_exp(LirBuilder *b, Real x, bool binary)
{
    if (x->type != b->module->f32)
        return call_elementary(b, x, true, binary);
    x = binary ? clamped(b, x, -151, 129) : clamped(b, x, -105, 89);
    /* The whole power may be too large or too small for a float, so it is split in two, each with its bias. */
    Real rounder = number(b, x, ROUNDER + 2 * float_shape(FLOAT_SINGLE).bias);
    Real shifted = multiply_add(b, x, number(b, x, binary ? 1 : M_LOG2E), rounder), whole = minus(b, shifted, rounder);
    Real rest =
        binary ? minus(b, x, whole)
               : multiply_add(b, whole, number(b, x, -LN2_LOW), multiply_add(b, whole, number(b, x, -LN2_HIGH), x));
    LirValue *half = lir_binary_int(b, LIR_LSHR, bits_of(b, shifted), 1);
    Real first = with_biased_exponent(b, half);
    Real second = with_biased_exponent(b, lir_binary(b, LIR_SUB, bits_of(b, shifted), half));
    return times(b, multiply_add(b, exp_less_one(b, rest, binary ? M_LN2 : 1), first, first), second);
}

Real real_split_near_one(LirBuilder *b, Real x, LirValue **power)
{
    LirValue *bits = bits_of(b, x), *above = lir_binary_int(b, LIR_SUB, bits, number(b, x, M_SQRT1_2)->bits);
    *power = lir_binary_int(b, LIR_ASHR, above, FLOAT_FRACTION_BITS);
    bits = lir_binary(b, LIR_SUB, bits, lir_binary_int(b, LIR_SHL, *power, FLOAT_FRACTION_BITS));
    return minus(b, lir_cast(b, LIR_BITCAST, bits, x->type), number(b, x, 1));
}

/* With x = (1 + f) * 2^e and s = f / (2 + f), log(1 + f) is 2s + 2s^3/3 + 2s^5/5 + ..., and 2s is f - s * f.
 * The coefficients are adjusted, by interpolation, for the terms that are left out. */
Real real_log(LirBuilder *b, Real x, bool binary)
{
    static const double series[] = {0.29579949392, 0.39988780566, 0.66666685040};
    if (x->type != b->module->f32)
        return call_elementary(b, x, false, binary);
    LirValue *is_tiny = is(b, x, LIR_OLT, 0x1p-126);
    LirValue *power;
    Real f = real_split_near_one(b, lir_select(b, is_tiny, scaled(b, x, 0x1p32), x), &power);
    Real e = lir_cast(b, LIR_SITOFP, lir_select(b, is_tiny, lir_binary_int(b, LIR_SUB, power, 32), power), x->type);
    /* A special result takes the exponent's place, where the series need not wait for it. */
    e = lir_select(b, is(b, x, LIR_OLT, INFINITY), e, x);
    e = lir_select(b, is(b, x, LIR_OEQ, 0), number(b, x, -INFINITY), e);
    e = lir_select(b, is(b, x, LIR_OLT, 0), number(b, x, NAN), e);

    Real s = over(b, f, plus(b, f, number(b, x, 2))), square = times(b, s, s);
    Real near_one = multiply_add(
        b, s, multiply_add(b, real_polynomial(b, square, series, COUNT_OF(series)), square, negated(b, f)), f);
    return binary ? multiply_add(b, near_one, number(b, x, M_LOG2E), e)
                  : multiply_add(b, e, number(b, x, LN2_HIGH), multiply_add(b, e, number(b, x, LN2_LOW), near_one));
}

Real real_elementary(Flattener *f, Primitive primitive, Real x)
{
    bool is_exp = primitive == PRIM_exp || primitive == PRIM_exp2,
         binary = primitive == PRIM_exp2 || primitive == PRIM_log2;
    if (!is_exp && !binary && primitive != PRIM_log)
        return NULL;
    if (!flat_may_inline(f))
        return call_elementary(&f->b, x, is_exp, binary);
    f->k->inline_functions += x->type == f->module->f32;
    return is_exp ? real_exp(&f->b, x, binary) : real_log(&f->b, x, binary);
}

/* Long division gives the quotient's low seven bits, and each of its subtractions is exact. */
Real real_remquo(LirBuilder *b, Real x, Real y, LirValue **quotient)
{
    enum { QUOTIENT_BITS = 7 };
    Real divisor = magnitude(b, y),
         rest = lir_binary(b, LIR_FREM, magnitude(b, x), scaled(b, divisor, 1 << QUOTIENT_BITS));
    LirValue *count = lir_i32(b->module, 0);
    for (uint32_t bit = 1 << (QUOTIENT_BITS - 1); bit; bit /= 2) {
        Real step = scaled(b, divisor, bit);
        LirValue *fits = lir_compare(b, LIR_OGE, rest, step);
        rest = lir_select(b, fits, minus(b, rest, step), rest);
        count = lir_select(b, fits, lir_binary_int(b, LIR_ADD, count, bit), count);
    }
    Real other = minus(b, divisor, rest);
    LirValue *is_odd = lir_cast(b, LIR_TRUNC, count, b->module->i1);
    LirValue *goes_up =
        lir_select(b, is_odd, lir_compare(b, LIR_OGE, rest, other), lir_compare(b, LIR_OGT, rest, other));
    count = lir_binary(b, LIR_ADD, count, lir_cast(b, LIR_ZEXT, goes_up, count->type));
    count = lir_binary_int(b, LIR_AND, count, low_bits(QUOTIENT_BITS));
    LirValue *signs_differ = cpu_compare_int(b, LIR_SLT, lir_binary(b, LIR_XOR, bits_of(b, x), bits_of(b, y)), 0);
    *quotient = lir_select(b, signs_differ, lir_binary(b, LIR_SUB, lir_i32(b->module, 0), count), count);
    return times(b, lir_select(b, goes_up, negated(b, other), rest), with_sign(b, number(b, x, 1), x));
}
