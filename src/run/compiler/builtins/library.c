/* The transcendental primitives on floats and doubles, and IEEE's remainder: calls of SLEEF, or the code of
 * elementary.c. SLEEF 3.5 gives up on very large arguments in some functions, which are mended here. */
#include "run/compiler/builtins/real.h"

/* The functions that are one call. The number is the error's bound, in tenths of an ulp. */
static const char calls[PRIM_COUNT][12] = {
    [PRIM_sin] = "sin_u35",     [PRIM_cos] = "cos_u35",       [PRIM_tan] = "tan_u35",       [PRIM_asin] = "asin_u35",
    [PRIM_acos] = "acos_u35",   [PRIM_atan] = "atan_u35",     [PRIM_atan2] = "atan2_u35",   [PRIM_tanh] = "tanh_u35",
    [PRIM_atanh] = "atanh_u10", [PRIM_exp10] = "exp10_u10",   [PRIM_expm1] = "expm1_u10",   [PRIM_log10] = "log10_u10",
    [PRIM_pow] = "pow_u10",     [PRIM_cbrt] = "cbrt_u10",     [PRIM_hypot] = "hypot_u05",   [PRIM_erf] = "erf_u10",
    [PRIM_erfc] = "erfc_u15",   [PRIM_lgamma] = "lgamma_u10", [PRIM_tgamma] = "tgamma_u10",
};

static LirValue *is_nan(LirBuilder *b, Real x)
{
    return lir_compare(b, LIR_UNO, x, x);
}

static Real or_nan(LirBuilder *b, LirValue *undefined, Real x)
{
    return lir_select(b, undefined, number(b, x, NAN), x);
}

/* Exact, and from -1 to 1. */
static Real within_period(LirBuilder *b, Real x)
{
    return minus(b, x, scaled(b, apply(b, "llvm.roundeven", scaled(b, x, 0.5)), 2));
}

static Real sine_of_turns(LirBuilder *b, Real x)
{
    Real sine = real_call(b, "sinpi_u05", within_period(b, x), NULL);
    return lir_select(b, is(b, sine, LIR_OEQ, 0), with_sign(b, sine, x), sine);
}

static Real cosine_of_turns(LirBuilder *b, Real x)
{
    return plus(b, real_call(b, "cospi_u05", within_period(b, x), NULL), number(b, x, 0));
}

/* Far from 0 both are half of e^|x|, which is found as a square since e^|x| overflows first. */
static Real hyperbolic(LirBuilder *b, Real x, bool is_sine)
{
    Real root = real_exp(b, scaled(b, magnitude(b, x), 0.5), false), far = times(b, scaled(b, root, 0.5), root);
    Real near = real_call(b, is_sine ? "sinh_u10" : "cosh_u10", x, NULL);
    return lir_select(b, is(b, magnitude(b, x), LIR_OGT, 80), is_sine ? with_sign(b, far, x) : far, near);
}

static Real inverse_hyperbolic(LirBuilder *b, Real x, bool is_sine)
{
    Real size = is_sine ? magnitude(b, x) : x, far = plus(b, real_log(b, size, false), number(b, x, M_LN2));
    return lir_select(b, is(b, size, LIR_OGT, 1e15), with_sign(b, far, x),
                      real_call(b, is_sine ? "asinh_u10" : "acosh_u10", x, NULL));
}

/* A double holds any exponent of 32 bits, and its parity. */
static Real power_of_integer(LirBuilder *b, Real x, LirValue *n)
{
    LirType f64 = b->module->f64;
    return lir_resize(b, real_call(b, "pow_u10", lir_resize(b, x, f64, true), lir_cast(b, LIR_SITOFP, n, f64)), x->type,
                      true);
}

/* The rounding of 1/n is made good by the first term of a series. */
static Real root_of_integer(LirBuilder *b, Real x, LirValue *n)
{
    LirType f64 = b->module->f64;
    Real size = magnitude(b, lir_resize(b, x, f64, true)), degree = lir_cast(b, LIR_SITOFP, n, f64);
    Real inverse = over(b, number(b, size, 1), degree), root = real_call(b, "pow_u10", size, inverse);
    if (x->type == f64) {
        Real lost = times(
            b, lir_intrinsic(b, "llvm.fma", f64, LIR_LIST(negated(b, inverse), degree, number(b, size, 1))), inverse);
        Real better = multiply_add(b, root, times(b, lost, real_log(b, size, false)), root);
        root = lir_select(b, is_nan(b, better), root, better);
    }
    LirValue *is_odd = lir_cast(b, LIR_TRUNC, n, b->module->i1);
    root = lir_resize(b, root, x->type, true);
    root = lir_select(b, is_odd, with_sign(b, root, x), or_nan(b, is(b, x, LIR_OLT, 0), root));
    return or_nan(b, cpu_compare_int(b, LIR_EQ, n, 0), root);
}

static Real in_half_turns(LirBuilder *b, const char *name, Real x, Real y)
{
    return over(b, real_call(b, name, x, y), number(b, x, M_PI));
}

Real real_function(LirBuilder *b, Primitive primitive, Real x, Real y)
{
    LirValue *quotient;
    switch (primitive) {
    case PRIM_rsqrt: return x->type == b->module->f32 ? real_call(b, "rsqrt", x, NULL) : NULL;
    case PRIM_powi: return power_of_integer(b, x, y);
    case PRIM_rootn: return root_of_integer(b, x, y);
    case PRIM_log1p:
        return lir_select(b, is(b, x, LIR_OGT, 1e30), real_log(b, x, false), real_call(b, "log1p_u10", x, NULL));
    case PRIM_sinh:
    case PRIM_cosh: return hyperbolic(b, x, primitive == PRIM_sinh);
    case PRIM_asinh:
    case PRIM_acosh: return inverse_hyperbolic(b, x, primitive == PRIM_asinh);
    case PRIM_acospi: return in_half_turns(b, "acos_u10", x, NULL);
    case PRIM_asinpi: return in_half_turns(b, "asin_u10", x, NULL);
    case PRIM_atanpi: return in_half_turns(b, "atan_u10", x, NULL);
    case PRIM_atan2pi: return in_half_turns(b, "atan2_u10", x, y);
    case PRIM_sinpi: return sine_of_turns(b, x);
    case PRIM_cospi: return cosine_of_turns(b, x);
    case PRIM_remainder: return real_remquo(b, x, y, &quotient);
    case PRIM_remquo: real_remquo(b, x, y, &quotient); return quotient;
    default: return *calls[primitive] ? real_call(b, calls[primitive], x, y) : NULL;
    }
}
