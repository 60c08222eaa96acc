/* Functions whose usual arguments need only a few fused operations. A lane with any other argument takes a branch to
 * the library, which a vector skips when it has no such lane. */
#include "run/compiler/builtins/real.h"

typedef struct Shortcut {
    Real result;
    LirValue *holds;
} Shortcut;

/* Within 2 ulp. Three floats add up to a quarter turn, and the products with them are not rounded. */
static Shortcut sine(LirBuilder *b, Real x, bool is_cosine)
{
    static const double quarter_turn[] = {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50};
    static const double odd[] = {1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6};
    static const double even[] = {-1.0 / 3628800, 1.0 / 40320, -1.0 / 720, 1.0 / 24, -0.5, 1};
    Real shifted = fused(b, x, number(b, x, M_2_PI), number(b, x, ROUNDER));
    Real quarters = minus(b, shifted, number(b, x, ROUNDER)), rest = x;
    for (size_t i = 0; i < COUNT_OF(quarter_turn); i++)
        rest = fused(b, quarters, number(b, x, -quarter_turn[i]), rest);
    Real square = times(b, rest, rest);
    Real rising = fused(b, times(b, real_polynomial(b, square, odd, COUNT_OF(odd)), square), rest, rest);
    LirValue *quadrant = lir_binary_int(b, LIR_ADD, bits_of(b, shifted), is_cosine);
    Real result = lir_select(b, lir_cast(b, LIR_TRUNC, quadrant, b->module->i1),
                             real_polynomial(b, square, even, COUNT_OF(even)), rising);
    LirValue *sign = lir_binary_int(b, LIR_SHL, lir_binary_int(b, LIR_AND, quadrant, 2), x->type->width - 2);
    result = lir_cast(b, LIR_BITCAST, lir_binary(b, LIR_XOR, bits_of(b, result), sign), x->type);
    return (Shortcut){is_cosine ? result : lir_select(b, is(b, x, LIR_OEQ, 0), x, result),
                      is(b, magnitude(b, x), LIR_OLT, 0x1p16)};
}

/* Within 6 ulp. The logarithm is that of elementary.c, carried as the sum of two floats. */
static Shortcut power(LirBuilder *b, Real x, Real y)
{
    static const double series[] = {2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3};
    LirValue *exponent;
    Real two = number(b, x, 2), f = real_split_near_one(b, x, &exponent),
         e = lir_cast(b, LIR_SITOFP, exponent, x->type);
    Real divisor = plus(b, f, two), divisor_low = minus(b, f, minus(b, divisor, two));
    Real inverse = over(b, number(b, x, 1), divisor), s = times(b, f, inverse), square = times(b, s, s);
    Real s_low = times(b, fused(b, negated(b, s), divisor_low, fused(b, negated(b, s), divisor, f)), inverse);
    Real tail = fused(b, times(b, square, s), real_polynomial(b, square, series, COUNT_OF(series)),
                      times(b, s_low, fused(b, square, two, two)));
    Real whole = scaled(b, e, LN2_HIGH), head = fused(b, s, two, whole);
    tail = plus(b, fused(b, e, number(b, x, LN2_LOW), tail), fused(b, s, two, minus(b, whole, head)));
    Real high = plus(b, head, tail), low = plus(b, minus(b, head, high), tail);
    Real product = times(b, y, high), lost = fused(b, y, low, fused(b, y, high, negated(b, product)));
    Real result = real_exp(b, product, false);
    LirValue *is_normal = lir_binary(b, LIR_AND, is(b, x, LIR_OGE, 0x1p-126), is(b, x, LIR_OLT, INFINITY));
    return (Shortcut){fused(b, result, lost, result),
                      lir_binary(b, LIR_AND, is_normal, is(b, magnitude(b, product), LIR_OLT, 87))};
}

/* Exact, while the quotient is a whole number that the type holds, or one too large. */
static Shortcut remainder_of(LirBuilder *b, Real x, Real y)
{
    Real size = magnitude(b, x), divisor = magnitude(b, y), quotient = apply(b, "llvm.trunc", over(b, size, divisor));
    Real rest = fused(b, negated(b, quotient), divisor, size);
    rest = lir_select(b, is(b, rest, LIR_OLT, 0), plus(b, rest, divisor), rest);
    LirValue *is_small = is(b, quotient, LIR_OLT, ldexp(1, float_shape(x->type->format).fraction_bits));
    return (Shortcut){with_sign(b, rest, x), lir_binary(b, LIR_AND, is_small, is(b, divisor, LIR_OLT, INFINITY))};
}

/* With no name, the library's function is fmod. */
static Real or_library(Flattener *f, Shortcut shortcut, const char *name, Real x, Real y)
{
    LirBuilder *b = &f->b;
    LirValue *variable = flat_variable(f, x->type);
    f->k->inline_functions++;
    lir_store(b, variable, shortcut.result, 0);
    LirBlock *after = flat_open_if(f, lir_not(b, shortcut.holds));
    Real exact = name ? real_call(b, name, x, y) : lir_binary(b, LIR_FREM, x, y);
    exact->flags = CPU_RARE;
    lir_store(b, variable, exact, 0);
    flat_close_if(f, after);
    return lir_load(b, x->type, variable, 0);
}

LirValue *flat_expand_shortcut(Flattener *f, Primitive function, LirValue *x, LirValue *y)
{
    if (!f->k->options.has_fma || x->type == f->module->f16 || !flat_may_inline(f))
        return NULL;
    if (function == PRIM_frem)
        return or_library(f, remainder_of(&f->b, x, y), NULL, x, y);
    if (x->type != f->module->f32)
        return NULL;
    switch (function) {
    case PRIM_sin: return or_library(f, sine(&f->b, x, false), "sin_u35", x, NULL);
    case PRIM_cos: return or_library(f, sine(&f->b, x, true), "cos_u35", x, NULL);
    case PRIM_pow: return or_library(f, power(&f->b, x, y), "pow_u10", x, y);
    default: return NULL;
    }
}
