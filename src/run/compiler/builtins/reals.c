/* The functions of GLSL.std.450 and OpenCL.std on one floating-point component.
 *
 * GLSL's are done as the OpenCL function that is precise enough for them. Halves are computed as floats. SLEEF 3.5
 * gives up on very large arguments in some functions, which are mended here. */
#include "run/compiler/builtins/real.h"

static const uint8_t from_glsl[] = {
    [GLSL_Round] = OpenCL_rint,
    [GLSL_RoundEven] = OpenCL_rint,
    [GLSL_Trunc] = OpenCL_trunc,
    [GLSL_FAbs] = OpenCL_fabs,
    [GLSL_FSign] = OpenCL_sign,
    [GLSL_Floor] = OpenCL_floor,
    [GLSL_Ceil] = OpenCL_ceil,
    [GLSL_Radians] = OpenCL_radians,
    [GLSL_Degrees] = OpenCL_degrees,
    [GLSL_Sin] = OpenCL_native_sin,
    [GLSL_Cos] = OpenCL_native_cos,
    [GLSL_Tan] = OpenCL_native_tan,
    [GLSL_Asin] = OpenCL_asin,
    [GLSL_Atan] = OpenCL_atan,
    [GLSL_Sinh] = OpenCL_sinh,
    [GLSL_Cosh] = OpenCL_cosh,
    [GLSL_Tanh] = OpenCL_tanh,
    [GLSL_Asinh] = OpenCL_asinh,
    [GLSL_Acosh] = OpenCL_acosh,
    [GLSL_Atanh] = OpenCL_atanh,
    [GLSL_Atan2] = OpenCL_atan2,
    [GLSL_Pow] = OpenCL_native_powr,
    [GLSL_Exp] = OpenCL_exp,
    [GLSL_Log] = OpenCL_log,
    [GLSL_Exp2] = OpenCL_exp2,
    [GLSL_Log2] = OpenCL_log2,
    [GLSL_Sqrt] = OpenCL_sqrt,
    [GLSL_InverseSqrt] = OpenCL_rsqrt,
    [GLSL_Modf] = OpenCL_modf,
    [GLSL_ModfStruct] = OpenCL_modf,
    [GLSL_FMin] = OpenCL_fmin_common,
    [GLSL_FMax] = OpenCL_fmax_common,
    [GLSL_Step] = OpenCL_step,
    [GLSL_Fma] = OpenCL_mad,
    [GLSL_Frexp] = OpenCL_frexp,
    [GLSL_FrexpStruct] = OpenCL_frexp,
    [GLSL_Ldexp] = OpenCL_ldexp,
    [GLSL_NMin] = OpenCL_fmin,
    [GLSL_NMax] = OpenCL_fmax,
    [GLSL_NClamp] = OpenCL_fclamp,
    [GLSL_SmoothStep] = OpenCL_smoothstep,
};

/* The functions that are one call: of an intrinsic, or else of SLEEF. */
static const char direct[][16] = {
    [OpenCL_ceil] = "llvm.ceil",         [OpenCL_floor] = "llvm.floor",       [OpenCL_trunc] = "llvm.trunc",
    [OpenCL_rint] = "llvm.roundeven",    [OpenCL_round] = "llvm.round",       [OpenCL_fabs] = "llvm.fabs",
    [OpenCL_sqrt] = "llvm.sqrt",         [OpenCL_half_sqrt] = "llvm.sqrt",    [OpenCL_native_sqrt] = "llvm.sqrt",
    [OpenCL_copysign] = "llvm.copysign", [OpenCL_fmax] = "llvm.maxnum",       [OpenCL_fmin] = "llvm.minnum",
    [OpenCL_fma] = "llvm.fma",           [OpenCL_mad] = "llvm.fmuladd",       [OpenCL_acos] = "acos_u35",
    [OpenCL_asin] = "asin_u35",          [OpenCL_atan] = "atan_u35",          [OpenCL_atan2] = "atan2_u35",
    [OpenCL_atanh] = "atanh_u10",        [OpenCL_cbrt] = "cbrt_u10",          [OpenCL_cos] = "cos_u35",
    [OpenCL_half_cos] = "cos_u35",       [OpenCL_native_cos] = "cos_u35",     [OpenCL_sin] = "sin_u35",
    [OpenCL_half_sin] = "sin_u35",       [OpenCL_native_sin] = "sin_u35",     [OpenCL_tan] = "tan_u35",
    [OpenCL_half_tan] = "tan_u35",       [OpenCL_native_tan] = "tan_u35",     [OpenCL_erf] = "erf_u10",
    [OpenCL_erfc] = "erfc_u15",          [OpenCL_exp10] = "exp10_u10",        [OpenCL_half_exp10] = "exp10_u10",
    [OpenCL_native_exp10] = "exp10_u10", [OpenCL_expm1] = "expm1_u10",        [OpenCL_hypot] = "hypot_u05",
    [OpenCL_lgamma] = "lgamma_u10",      [OpenCL_tgamma] = "tgamma_u10",      [OpenCL_log10] = "log10_u10",
    [OpenCL_half_log10] = "log10_u10",   [OpenCL_native_log10] = "log10_u10", [OpenCL_pow] = "pow_u10",
    [OpenCL_tanh] = "tanh_u35",
};

static LirValue *both(LirBuilder *b, LirValue *one, LirValue *other)
{
    return lir_binary(b, LIR_AND, one, other);
}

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

/* It is undefined wherever y * log(x) is. */
static Real power_of_positive(LirBuilder *b, Real x, Real y)
{
    return or_nan(b, is_nan(b, times(b, y, real_log(b, x, true))), real_call(b, "pow_u10", magnitude(b, x), y));
}

static Real next_after(LirBuilder *b, Real x, Real y)
{
    LirValue *bits = bits_of(b, x);
    LirValue *shrinks = lir_binary(b, LIR_XOR, lir_compare(b, LIR_OLT, x, y), is(b, x, LIR_OGT, 0));
    bits = lir_select(b, shrinks, lir_binary_int(b, LIR_SUB, bits, 1), lir_binary_int(b, LIR_ADD, bits, 1));
    Real least = with_sign(b, lir_int(b->module, x->type, 1), y);
    Real next = lir_select(b, is(b, x, LIR_OEQ, 0), least, lir_cast(b, LIR_BITCAST, bits, x->type));
    return or_nan(b, lir_compare(b, LIR_UNO, x, y), lir_select(b, lir_compare(b, LIR_OEQ, x, y), y, next));
}

static Real zero_if_infinite(LirBuilder *b, Real x, Real otherwise)
{
    return lir_select(b, is(b, magnitude(b, x), LIR_OEQ, INFINITY), with_sign(b, number(b, x, 0), x), otherwise);
}

static Real fraction(LirBuilder *b, Real x, Real *whole)
{
    Real below_one = lir_int(b->module, x->type, number(b, x, 1)->bits - 1);
    *whole = apply(b, "llvm.floor", x);
    return zero_if_infinite(b, x, lir_select(b, is(b, x, LIR_OEQ, 0), x, at_most(b, minus(b, x, *whole), below_one)));
}

static LirValue *exponent_of(LirBuilder *b, Real x, bool as_integer)
{
    LirValue *exponent;
    real_frexp(b, x, &exponent);
    exponent = lir_binary_int(b, LIR_SUB, exponent, 1);
    LirValue *of_zero = as_integer ? lir_i32(b->module, (uint32_t)INT32_MIN) : number(b, x, -INFINITY);
    LirValue *of_others = as_integer ? lir_i32(b->module, INT32_MAX) : magnitude(b, x);
    exponent = as_integer ? exponent : lir_cast(b, LIR_SITOFP, exponent, x->type);
    exponent = lir_select(b, is(b, x, LIR_OEQ, 0), of_zero, exponent);
    return lir_select(b, is(b, magnitude(b, x), LIR_OLT, INFINITY), exponent, of_others);
}

static Real by_magnitude(LirBuilder *b, Real x, Real y, bool greater)
{
    LirPredicate wins = greater ? LIR_OGT : LIR_OLT;
    Real tied = apply_two(b, greater ? "llvm.maxnum" : "llvm.minnum", x, y);
    Real second = lir_select(b, lir_compare(b, wins, magnitude(b, y), magnitude(b, x)), y, tied);
    return lir_select(b, lir_compare(b, wins, magnitude(b, x), magnitude(b, y)), x, second);
}

/* The gamma function is negative between an odd negative number and the next whole one. */
static LirValue *sign_of_gamma(LirBuilder *b, Real x)
{
    LirValue *is_negative = both(b, is(b, x, LIR_OLT, 0), is(b, within_period(b, x), LIR_OLT, 0));
    LirValue *sign = lir_select(b, is_negative, lir_i32(b->module, UINT32_MAX), lir_i32(b->module, 1));
    LirValue *is_pole = both(b, is(b, x, LIR_OLE, 0), lir_compare(b, LIR_OEQ, x, apply(b, "llvm.floor", x)));
    return lir_select(b, is_pole, lir_i32(b->module, 0), sign);
}

static Real smooth_step(LirBuilder *b, Real low, Real high, Real x)
{
    Real t = clamped(b, over(b, minus(b, x, low), minus(b, high, low)), 0, 1);
    return times(b, times(b, t, t), multiply_add(b, t, number(b, t, -2), number(b, t, 3)));
}

static LirValue *opencl_function(LirBuilder *b, uint32_t opcode, Real x, Real y, Real z, LirValue **second)
{
    Real one = number(b, x, 1), zero = number(b, x, 0);
    switch (opcode) {
    case OpenCL_exp:
    case OpenCL_half_exp:
    case OpenCL_native_exp: return real_exp(b, x, false);
    case OpenCL_exp2:
    case OpenCL_half_exp2:
    case OpenCL_native_exp2: return real_exp(b, x, true);
    case OpenCL_log:
    case OpenCL_half_log:
    case OpenCL_native_log: return real_log(b, x, false);
    case OpenCL_log2:
    case OpenCL_half_log2:
    case OpenCL_native_log2: return real_log(b, x, true);
    case OpenCL_rsqrt:
    case OpenCL_half_rsqrt:
    case OpenCL_native_rsqrt: return real_inverse_root(b, x);
    case OpenCL_half_divide:
    case OpenCL_native_divide: return over(b, x, y);
    case OpenCL_half_recip:
    case OpenCL_native_recip: return over(b, one, x);
    case OpenCL_powr:
    case OpenCL_half_powr: return power_of_positive(b, x, y);
    case OpenCL_native_powr: return real_exp(b, times(b, y, real_log(b, x, true)), true);
    case OpenCL_pown: return power_of_integer(b, x, y);
    case OpenCL_rootn: return root_of_integer(b, x, y);
    case OpenCL_log1p:
        return lir_select(b, is(b, x, LIR_OGT, 1e30), real_log(b, x, false), real_call(b, "log1p_u10", x, NULL));
    case OpenCL_sinh:
    case OpenCL_cosh: return hyperbolic(b, x, opcode == OpenCL_sinh);
    case OpenCL_asinh:
    case OpenCL_acosh: return inverse_hyperbolic(b, x, opcode == OpenCL_asinh);
    case OpenCL_acospi: return over(b, real_call(b, "acos_u10", x, NULL), number(b, x, M_PI));
    case OpenCL_asinpi: return over(b, real_call(b, "asin_u10", x, NULL), number(b, x, M_PI));
    case OpenCL_atanpi: return over(b, real_call(b, "atan_u10", x, NULL), number(b, x, M_PI));
    case OpenCL_atan2pi: return over(b, real_call(b, "atan2_u10", x, y), number(b, x, M_PI));
    case OpenCL_sinpi: return sine_of_turns(b, x);
    case OpenCL_cospi: return cosine_of_turns(b, x);
    case OpenCL_tanpi: return over(b, sine_of_turns(b, x), cosine_of_turns(b, x));
    case OpenCL_sincos:
        *second = real_call(b, direct[OpenCL_cos], x, NULL);
        return real_call(b, direct[OpenCL_sin], x, NULL);
    case OpenCL_lgamma_r: *second = sign_of_gamma(b, x); return real_call(b, direct[OpenCL_lgamma], x, NULL);
    case OpenCL_fmod: return lir_binary(b, LIR_FREM, x, y);
    case OpenCL_remainder: return real_remquo(b, x, y, &(LirValue *){NULL});
    case OpenCL_remquo: return real_remquo(b, x, y, second);
    case OpenCL_modf:
        *second = apply(b, "llvm.trunc", x);
        return zero_if_infinite(b, x, with_sign(b, minus(b, x, *second), x));
    case OpenCL_frexp: return real_frexp(b, x, second);
    case OpenCL_ldexp: return real_ldexp(b, x, y);
    case OpenCL_ilogb:
    case OpenCL_logb: return exponent_of(b, x, opcode == OpenCL_ilogb);
    case OpenCL_fdim: return lir_select(b, lir_compare(b, LIR_OLE, x, y), zero, minus(b, x, y));
    case OpenCL_maxmag:
    case OpenCL_minmag: return by_magnitude(b, x, y, opcode == OpenCL_maxmag);
    case OpenCL_fmax_common: return at_least(b, x, y);
    case OpenCL_fmin_common: return at_most(b, x, y);
    case OpenCL_fclamp: return apply_two(b, "llvm.minnum", apply_two(b, "llvm.maxnum", x, y), z);
    case OpenCL_degrees: return scaled(b, x, 180 / M_PI);
    case OpenCL_radians: return scaled(b, x, M_PI / 180);
    case OpenCL_mix: return multiply_add(b, minus(b, y, x), z, x);
    case OpenCL_step: return lir_select(b, lir_compare(b, LIR_OLT, y, x), zero, one);
    case OpenCL_smoothstep: return smooth_step(b, x, y, z);
    case OpenCL_sign:
        return lir_select(b, is(b, x, LIR_ONE, 0), with_sign(b, one, x), lir_select(b, is_nan(b, x), zero, x));
    default: break;
    }
    const char *name = opcode < COUNT_OF(direct) ? direct[opcode] : "";
    if (str_starts_with(str_of(name), "llvm."))
        return lir_intrinsic(b, name, x->type, (LirValue *[]){x, y, z}, 1u + (y != NULL) + (z != NULL));
    return *name ? real_call(b, name, x, y) : NULL;
}

/* 0 if there is none. That is also OpenCL's acos, which is therefore not in the table. */
static uint32_t opencl_twin(uint32_t glsl)
{
    return glsl < COUNT_OF(from_glsl) ? from_glsl[glsl] : 0;
}

static LirValue *glsl_function(LirBuilder *b, uint32_t opcode, Real x, Real y, Real z, LirValue **second)
{
    switch (opcode) {
    case GLSL_Acos: return opencl_function(b, OpenCL_acos, x, y, z, second);
    case GLSL_Fract: return minus(b, x, apply(b, "llvm.floor", x));
    case GLSL_FClamp: return at_most(b, at_least(b, x, y), z);
    case GLSL_FMix: return multiply_add(b, y, z, times(b, x, minus(b, number(b, x, 1), z)));
    default: return opencl_twin(opcode) ? opencl_function(b, opencl_twin(opcode), x, y, z, second) : NULL;
    }
}

static LirValue *narrowed(LirBuilder *b, LirValue *value, LirType type)
{
    return value && value->type->kind == LIR_TYPE_FLOAT ? flat_narrow_float(b, value, type, FPRoundingModeRTE) : value;
}

LirValue *flat_expand_real(Flattener *f, Call call, LirValue **x, LirValue **second)
{
    LirBuilder *b = &f->b;
    LirType type = x[0]->type;
    bool is_opencl = call.inst->spirv.set == KindOpenCL;
    if (type->kind != LIR_TYPE_FLOAT || (!is_opencl && call.inst->spirv.set != KindGLSL))
        return NULL;
    if (is_opencl && call.opcode == OpenCL_nextafter)
        return next_after(b, x[0], x[1]);
    if (is_opencl && call.opcode == OpenCL_fract)
        return fraction(b, x[0], second);
    /* A float would round the sum of halves twice. */
    bool is_fused = is_opencl && call.opcode == OpenCL_fma && type == b->module->f16;
    Real wide[3];
    for (int i = 0; i < 3; i++)
        wide[i] = is_fused ? lir_cast(b, LIR_FPEXT, x[i], b->module->f64) : widened(b, x[i]);
    LirValue *result = flat_expand_shortcut(f, is_opencl ? call.opcode : opencl_twin(call.opcode), wide[0], wide[1]);
    if (!result)
        result = (is_opencl ? opencl_function : glsl_function)(b, call.opcode, wide[0], wide[1], wide[2], second);
    *second = narrowed(b, *second, type);
    return narrowed(b, result, type);
}
