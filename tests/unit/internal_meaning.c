/* Compares the formulas of spirv/semantics with the C library and with plain C, on edge values and seeded ones. */
#include "support.h"

#include "base/job.h"
#include "spirv/semantics/effects.h"
#include "spirv/semantics/meaning.h"
#include "spirv/semantics/rounding.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

enum { SEEDED = 400, MOST_CELLS = 1 << 16 };

static uint64_t random_bits(void)
{
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* --- The C library as an emitter --- */

static double sine_of_turns(double x)
{
    return x == floor(x) && isfinite(x) ? copysign(0, x) : sin(M_PI * remainder(x, 2));
}

static double library(Primitive primitive, double x, double y, double z)
{
    // clang-format off
    switch (primitive) {
#define UNARY(name) case PRIM_##name: return name(x);
#define BINARY(name) case PRIM_##name: return name(x, y);
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
    UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10)
    UNARY(log1p) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma) UNARY(sqrt) UNARY(fabs) UNARY(floor)
    UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint)
    BINARY(atan2) BINARY(pow) BINARY(hypot) BINARY(remainder) BINARY(copysign)
    case PRIM_roundeven: return rint(x);
    case PRIM_exp10: return pow(10, x);
    case PRIM_rsqrt: return 1 / sqrt(x);
    case PRIM_sinpi: return sine_of_turns(x);
    case PRIM_powi: return pow(x, y);
    case PRIM_ldexp: return ldexp(x, (int)y);
    case PRIM_fma: return fma(x, y, z);
    case PRIM_canonicalize: return x;
    case PRIM_minimumnum: return x == y ? (signbit(x) ? x : y) : fmin(x, y);
    case PRIM_maximumnum: return x == y ? (signbit(x) ? y : x) : fmax(x, y);
    case PRIM_minimum: return isunordered(x, y) ? NAN : library(PRIM_minimumnum, x, y, 0);
    case PRIM_maximum: return isunordered(x, y) ? NAN : library(PRIM_maximumnum, x, y, 0);
    case PRIM_clampf: return library(PRIM_maximum, library(PRIM_minimum, x, z, 0), y, 0);
    case PRIM_isfinite: return isfinite(x) != 0;
    case PRIM_uno: return isunordered(x, y) != 0;
    case PRIM_ord: return !isunordered(x, y);
    default: fail_msg("no reference for %s", primitive_name(primitive)); return 0;
    }
    // clang-format on
}

/* Where GLSL.std.450 leaves the result undefined, or Vulkan lets it overflow. */
static bool is_undefined_in_glsl(Primitive primitive, double x, double y)
{
    switch (primitive) {
    case PRIM_sqrt: return x < 0;
    case PRIM_rsqrt:
    case PRIM_log:
    case PRIM_log2: return x <= 0;
    case PRIM_asin:
    case PRIM_acos: return fabs(x) > 1;
    case PRIM_atanh: return fabs(x) >= 1;
    case PRIM_acosh: return x < 1 || x > 1e19;
    case PRIM_asinh: return x < 0 || x > 1e19;
    case PRIM_tanh: return fabs(x) > 80;
    case PRIM_atan2: return x == 0 || isinf(y);
    case PRIM_pow: return !(x > 0) || !isfinite(x) || !isfinite(y);
    default: return false;
    }
}

/* An IR whose values are cells of bits. The formulas cannot fold those, so all goes through `apply`. */
typedef struct Machine {
    Emitter base;
    uint64_t cells[MOST_CELLS];
    size_t count;
} Machine;

static void *new_cell(Emitter *e, ExprType type, uint64_t bits)
{
    Machine *m = (Machine *)e;
    uint64_t *cell = &m->cells[m->count++ % MOST_CELLS];
    *cell = bits & low_bits(type.width);
    return cell;
}

static uint64_t bits_in(Expr x)
{
    return x.is_known ? x.bits : *(uint64_t *)x.value;
}

static double number_in(Expr x)
{
    return x.type.kind == EXPR_FLOAT ? float_to_double((FloatFormat)x.type.format, bits_in(x))
           : x.type.width == 1       ? (double)bits_in(x)
                                     : (double)sign_extend(bits_in(x), x.type.width);
}

static Expr number(ExprType type, double x)
{
    return expr_bits(type,
                     type.kind == EXPR_FLOAT ? float_from_double((FloatFormat)type.format, x) : (uint64_t)(int64_t)x);
}

/* A shader's has the twins and nothing else, and gives rubbish wherever it may. */
static Expr run_primitive(Emitter *e, Primitive primitive, ExprType type, const Expr *arguments)
{
    enum { RUBBISH = 1234 };
    uint32_t arity = primitives[primitive].arity;
    Expr x[MOST_PRIMITIVE_ARGUMENTS];
    double n[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < arity; i++) {
        x[i] = expr_bits(arguments[i].type, bits_in(arguments[i]));
        n[i] = number_in(x[i]);
    }
    if (e->is_shader && twin_of(primitive, true, x[arity - 1].type).set == KindNone)
        return EXPR_FAILURE;
    Expr result = expr_apply(&(Emitter){.arena = e->arena}, primitive, x, type);
    bool needs_library = primitive_is_transcendental(primitive) || primitive == PRIM_remainder || primitive == PRIM_fma;
    if (expr_failed(result))
        result = number(type, needs_library ? library(primitive, n[0], n[1], n[2]) : RUBBISH);
    if (e->is_shader && is_undefined_in_glsl(primitive, n[0], n[1]))
        result = number(type, RUBBISH);
    return expr_of(type, new_cell(e, type, result.bits));
}

static Machine machine = {{.constant = new_cell, .apply = run_primitive}};
static Emitter evaluator;

static Expr opaque(Expr x)
{
    return expr_of(x.type, new_cell(&machine.base, x.type, x.bits));
}

/* --- Floats --- */

static const double edges[] = {0,   1,    0.5,   1.5,  2,     2.5,     3,       0.49999997,  1e-3,     1e-20, 1e-40,
                               100, 2049, 65504, 1e20, 1e300, 8388609, FLT_MAX, DBL_MIN / 4, INFINITY, NAN};
enum { EDGE_COUNT = 2 * COUNT_OF(edges), TRIALS = EDGE_COUNT * EDGE_COUNT + SEEDED };

/* The first two operands go through all pairs of edges. */
static Expr sample(ExprType type, uint32_t trial, uint32_t operand)
{
    uint32_t edge = operand == 0   ? trial % EDGE_COUNT
                    : operand == 1 ? trial / EDGE_COUNT
                                   : (uint32_t)(random_bits() % EDGE_COUNT);
    if (trial < EDGE_COUNT * EDGE_COUNT)
        return number(type, edge % 2 ? -edges[edge / 2] : edges[edge / 2]);
    return number(type, ldexp((double)(int64_t)random_bits(), (int)(random_bits() % 10) - 68));
}

/* Within so many units of the last place. With none, the sign of a zero counts too. */
static void expect_near(const char *name, const Expr *x, uint32_t count, Expr got, double exact, double ulps)
{
    if (expr_failed(got))
        fail_msg("%s fails on %u bits", name, x->type.width);
    double have = number_in(got), want = number_in(number(got.type, exact));
    FloatShape shape = float_shape((FloatFormat)got.type.format);
    double unit = ldexp(fmax(fabs(want), ldexp(1, 1 - shape.bias)), -shape.fraction_bits);
    bool same = isnan(want) ? isnan(have) : have == want && signbit(have) == signbit(want);
    if (!same && !(ulps && isfinite(want) && want != 0 && fabs(have - want) <= ulps * unit) &&
        !(ulps && have == 0 && want == 0))
        fail_msg("%s(%.17g, %.17g, %.17g) on %u bits gives %.17g, not %.17g", name, number_in(x[0]),
                 count > 1 ? number_in(x[1]) : 0, count > 2 ? number_in(x[2]) : 0, x->type.width, have, want);
}

static void try_primitive(Emitter *e, Primitive primitive, ExprType type, double ulps)
{
    static const int exponents[] = {0, 1, -1, 2, -3, 24, 127, 200, -200, 2049, -2049, 16777217, INT32_MAX, INT32_MIN};
    uint32_t arity = primitives[primitive].arity;
    for (uint32_t trial = 0; trial < TRIALS;
         trial += arity == 1 && trial == EDGE_COUNT ? (EDGE_COUNT - 1) * EDGE_COUNT : 1) {
        Expr x[MOST_PRIMITIVE_ARGUMENTS];
        double n[MOST_PRIMITIVE_ARGUMENTS] = {0};
        for (uint32_t i = 0; i < arity; i++) {
            bool is_exponent = i && primitives[primitive].typing == TYPING_FLOAT_AND_INTEGER;
            x[i] = is_exponent ? number(expr_int_type(32), exponents[trial / EDGE_COUNT % COUNT_OF(exponents)])
                               : sample(type, trial, i);
            n[i] = number_in(x[i]);
            x[i] = e == &evaluator ? x[i] : opaque(x[i]);
        }
        double exact = library(primitive, n[0], n[1], n[2]);
        if (primitive == PRIM_fma && type.width == 32)
            exact = fmaf((float)n[0], (float)n[1], (float)n[2]);
        /* A shader may flush the small parts of a product, or overflow in it. */
        double product = fabs(n[0] * n[1]), least = type.width == 64 ? 1e-290 : 1e-30;
        if (primitive == PRIM_fma && e != &evaluator && (product < least || product > 1 / least))
            continue;
        expect_near(primitive_name(primitive), x, arity, expr_apply(e, primitive, x, type), exact, ulps);
    }
}

static const FloatFormat formats[] = {FLOAT_HALF, FLOAT_SINGLE, FLOAT_DOUBLE};

static void exact_primitives_equal_those_of_c(void **state)
{
    (void)state;
    static const Primitive exact[] = {PRIM_fabs,         PRIM_floor,   PRIM_ceil,      PRIM_trunc,      PRIM_round,
                                      PRIM_roundeven,    PRIM_rint,    PRIM_nearbyint, PRIM_sqrt,       PRIM_copysign,
                                      PRIM_ldexp,        PRIM_minimum, PRIM_maximum,   PRIM_minimumnum, PRIM_maximumnum,
                                      PRIM_canonicalize, PRIM_clampf,  PRIM_isfinite,  PRIM_uno,        PRIM_ord};
    machine.base.is_shader = true;
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        for (size_t i = 0; i < COUNT_OF(exact); i++) {
            try_primitive(&evaluator, exact[i], expr_float_type(formats[f]), 0);
            try_primitive(&machine.base, exact[i], expr_float_type(formats[f]), 0);
        }
        try_primitive(&machine.base, PRIM_fma, expr_float_type(formats[f]), formats[f] == FLOAT_HALF);
    }
    try_primitive(&evaluator, PRIM_fma, expr_float_type(FLOAT_SINGLE), 0);
}

static void a_shader_has_the_functions_of_c(void **state)
{
    (void)state;
    static const struct {
        Primitive primitive;
        double ulps;
    } functions[] = {
        {PRIM_pow, 0},   {PRIM_powi, 1},  {PRIM_atan2, 0}, {PRIM_log, 0},    {PRIM_log2, 0},
        {PRIM_asin, 0},  {PRIM_acos, 0},  {PRIM_atanh, 0}, {PRIM_tanh, 0},   {PRIM_rsqrt, 1},
        {PRIM_asinh, 2}, {PRIM_acosh, 2}, {PRIM_log10, 2}, {PRIM_exp10, 64}, {PRIM_expm1, 3},
        {PRIM_log1p, 3}, {PRIM_cbrt, 2},  {PRIM_erf, 3},   {PRIM_erfc, 128},
    };
    machine.base.is_shader = true;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        try_primitive(&machine.base, functions[i].primitive, expr_float_type(FLOAT_SINGLE), functions[i].ulps);
        try_primitive(&machine.base, functions[i].primitive, expr_float_type(FLOAT_HALF), 1);
        Expr wide[] = {opaque(number(expr_float_type(FLOAT_DOUBLE), 2)),
                       opaque(number(expr_float_type(FLOAT_DOUBLE), 2))};
        if (functions[i].primitive != PRIM_rsqrt)
            assert_true(expr_failed(expr_apply(&machine.base, functions[i].primitive, wide, wide->type)));
    }
}

static double by_magnitude(double x, double y, bool greater)
{
    if (isunordered(x, y) || fabs(x) == fabs(y))
        return greater ? fmax(x, y) : fmin(x, y);
    return (fabs(x) > fabs(y)) == greater ? x : y;
}

/* False for arguments at which the instruction is undefined, or leaves a choice. */
static bool opencl_function(uint32_t opcode, float x, float y, float z, double *want)
{
    float whole, t = fminf(fmaxf((z - x) / (y - x), 0), 1);
    int exponent;
    switch (opcode) {
    case OpenCL_fmod: *want = fmodf(x, y); return true;
    case OpenCL_fmin: *want = fminf(x, y); return x != y;
    case OpenCL_fmax: *want = fmaxf(x, y); return x != y;
    case OpenCL_fclamp: *want = fminf(fmaxf(x, y), z); return y < z && *want != 0;
    case OpenCL_maxmag:
    case OpenCL_minmag: *want = by_magnitude(x, y, opcode == OpenCL_maxmag); return x != y;
    case OpenCL_fdim: *want = fdimf(x, y); return true;
    case OpenCL_nextafter: *want = nextafterf(x, y); return true;
    case OpenCL_logb: *want = logbf(x); return true;
    case OpenCL_ilogb: *want = x == 0 ? INT32_MIN : isfinite(x) ? ilogbf(x) : INT32_MAX; return true;
    case OpenCL_modf: want[0] = modff(x, &whole), want[1] = whole; return true;
    case OpenCL_frexp: want[0] = frexpf(x, &exponent), want[1] = exponent; return true;
    case OpenCL_fract:
        want[0] = fminf(x - floorf(x), 0x1.fffffep-1F), want[1] = floorf(x);
        return isfinite(x) && x != 0;
    case OpenCL_sincos: want[0] = sin((double)x), want[1] = cos((double)x); return true;
    case OpenCL_lgamma_r:
        want[0] = lgamma((double)x), want[1] = signbit(tgamma((double)x)) ? -1 : 1;
        return x > 0 || x > floorf(x);
    case OpenCL_powr: *want = x < 0 ? NAN : pow((double)x, (double)y); return isfinite(x) && isfinite(y) && x != 0;
    case OpenCL_native_recip: *want = 1 / x; return true;
    case OpenCL_half_divide: *want = x / y; return true;
    case OpenCL_radians: *want = x * (float)(M_PI / 180); return true;
    case OpenCL_degrees: *want = x * (float)(180 / M_PI); return true;
    case OpenCL_mix: *want = x + (y - x) * z; return true;
    case OpenCL_step: *want = !(y < x); return true;
    case OpenCL_smoothstep: *want = t * t * (3 - 2 * t); return x < y && isfinite(y - x) && !isnan(z);
    default: *want = isnan(x) ? 0 : x == 0 ? x : copysignf(1, x); return opcode == OpenCL_sign;
    }
}

static bool core_function(uint32_t opcode, float x, float y, double *want)
{
    float rest = fmodf(x, y);
    switch (opcode) {
    case OpFMod: *want = rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest; return true;
    case OpIsNan: *want = isnan(x) != 0; return true;
    case OpIsInf: *want = isinf(x) != 0; return true;
    case OpIsNormal: *want = isnormal(x) != 0; return true;
    case OpSignBitSet: *want = signbit(x) != 0; return true;
    case OpLessOrGreater: *want = islessgreater(x, y) != 0; return true;
    case OpFUnordLessThan: *want = !(x >= y); return true;
    case OpFOrdGreaterThanEqual: *want = x >= y; return true;
    default:
        *want = fabsf(x) < 0x1p-14 ? copysign(0, x) : number_in(number(expr_float_type(FLOAT_HALF), x));
        return opcode == OpQuantizeToF16;
    }
}

static void try_float_instruction(Kind set, uint32_t opcode)
{
    ExprType type = expr_float_type(FLOAT_SINGLE), result = type;
    const Entry *entry = entry_by_value(set, opcode);
    uint32_t count = entry->operands.count - (set == KindOp ? 2 : 0);
    if (set == KindOp ? entry->inst_class == ClassRelationalAndLogical : opcode == OpenCL_ilogb)
        result = expr_int_type(set == KindOp ? 1 : 32);
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        Expr x[] = {sample(type, trial, 0), sample(type, trial, 1), sample(type, trial, 2)}, got[MOST_RESULTS];
        float n[] = {(float)number_in(x[0]), (float)number_in(x[1]), (float)number_in(x[2])};
        double want[MOST_RESULTS] = {0};
        if (set == KindOp ? !core_function(opcode, n[0], n[1], want) : !opencl_function(opcode, n[0], n[1], n[2], want))
            continue;
        uint32_t results = meaning_apply(&machine.base, set, opcode, result, x, count, got);
        assert_int_not_equal(results, 0);
        for (uint32_t i = 0; i < results; i++)
            expect_near(entry_name(entry), x, count, got[i], want[i], 0);
    }
}

static void formulas_on_floats_equal_c(void **state)
{
    (void)state;
    static const uint32_t opencl[] = {
        OpenCL_fmod,    OpenCL_fmin,      OpenCL_fmax,     OpenCL_fclamp, OpenCL_maxmag,       OpenCL_minmag,
        OpenCL_fdim,    OpenCL_nextafter, OpenCL_logb,     OpenCL_ilogb,  OpenCL_modf,         OpenCL_frexp,
        OpenCL_fract,   OpenCL_sincos,    OpenCL_lgamma_r, OpenCL_powr,   OpenCL_native_recip, OpenCL_half_divide,
        OpenCL_radians, OpenCL_degrees,   OpenCL_mix,      OpenCL_step,   OpenCL_smoothstep,   OpenCL_sign};
    static const uint32_t core[] = {OpFMod,         OpIsNan,         OpIsInf,          OpIsNormal,
                                    OpSignBitSet,   OpLessOrGreater, OpFUnordLessThan, OpFOrdGreaterThanEqual,
                                    OpQuantizeToF16};
    machine.base.is_shader = false;
    for (size_t i = 0; i < COUNT_OF(opencl); i++)
        try_float_instruction(KindOpenCL, opencl[i]);
    for (size_t i = 0; i < COUNT_OF(core); i++)
        try_float_instruction(KindOp, core[i]);
}

static void conversions_saturate(void **state)
{
    (void)state;
    for (uint32_t trial = 0; trial < COUNT_OF(formats) * EDGE_COUNT; trial++) {
        Expr x = sample(expr_float_type(formats[trial / EDGE_COUNT]), trial, 0);
        double n = isnan(number_in(x)) ? 0 : trunc(number_in(x));
        for (uint32_t width = 8; width <= 32; width *= 2) {
            double half = ldexp(1, (int)width - 1);
            expect_near("fptosi.sat", &x, 1, expr_convert(&evaluator, PRIM_fptosi_sat, x, expr_int_type(width)),
                        fmin(fmax(n, -half), half - 1), 0);
            expect_near("fptoui.sat", &x, 1, expr_convert(&evaluator, PRIM_fptoui_sat, x, expr_int_type(width)),
                        fmin(fmax(n, 0), 2 * half - 1), 0);
        }
    }
}

static float directed_in_c(Primitive primitive, float left, float right, int direction)
{
    volatile float x = left, y = right, result;
    fesetround(direction);
    switch (primitive) {
    case PRIM_fsub: result = x - y; break;
    case PRIM_fmul: result = x * y; break;
    case PRIM_fdiv: result = x / y; break;
    default: result = sqrtf(x); break;
    }
    fesetround(FE_TONEAREST);
    return result;
}

static void directed_rounding_equals_that_of_the_cpu(void **state)
{
    (void)state;
    static const Primitive tried[] = {PRIM_fsub, PRIM_fmul, PRIM_fdiv, PRIM_sqrt};
    static const int directions[] = {
        [FPRoundingModeRTZ] = FE_TOWARDZERO, [FPRoundingModeRTP] = FE_UPWARD, [FPRoundingModeRTN] = FE_DOWNWARD};
    ExprType type = expr_float_type(FLOAT_SINGLE);
    for (uint32_t mode = FPRoundingModeRTZ; mode <= FPRoundingModeRTN; mode++) {
        for (uint32_t trial = 0; trial < TRIALS * COUNT_OF(tried); trial++) {
            Primitive primitive = tried[trial / TRIALS];
            Expr x[] = {sample(type, trial % TRIALS, 0), sample(type, trial % TRIALS, 1)};
            float want = directed_in_c(primitive, (float)number_in(x[0]), (float)number_in(x[1]), directions[mode]);
            expect_near(primitive_name(primitive), x, 2, expr_apply_directed(&evaluator, primitive, x, mode, trial % 3),
                        want, 0);
        }
    }
}

/* --- Integers --- */

typedef __int128 Wide;

static Wide clamp_wide(Wide x, Wide least, Wide most)
{
    return x < least ? least : MIN(x, most);
}

static int highest_bit(uint64_t x)
{
    return x ? 63 - __builtin_clzll(x) : -1;
}

typedef struct Integers {
    uint32_t width;
    Wide a, b, c;    /* With their signs. */
    Wide x, y, z, w; /* Without. */
} Integers;

/* False where it is undefined, and for what is not among them. */
static bool integer_function(Kind set, uint32_t opcode, Integers n, Wide *want)
{
    Wide ones = low_bits(n.width), most = ones / 2, least = -most - 1,
         high = (Wide)((unsigned __int128)n.x * (unsigned __int128)n.y >> n.width);
    Wide offset = n.y, field = n.y + n.z <= n.width ? n.x >> offset & low_bits((unsigned)n.z) : 0, turn = n.y % n.width;
#define CASE(in, name, condition, value)                                                                               \
    if (set == Kind##in && opcode == (name))                                                                           \
    return (condition) && (*want = (value), true)
    // clang-format off
    CASE(Op, OpSNegate, true, -n.a);
    CASE(Op, OpNot, true, ~n.a);
    CASE(Op, OpSDiv, n.b, n.a / n.b);
    CASE(Op, OpSRem, n.b, n.a % n.b);
    CASE(Op, OpUMod, n.y, n.x % n.y);
    CASE(Op, OpSMod, n.b, (n.a % n.b + n.b) % n.b);
    CASE(Op, OpShiftLeftLogical, n.y < n.width, n.x << n.y);
    CASE(Op, OpShiftRightLogical, n.y < n.width, n.x >> n.y);
    CASE(Op, OpShiftRightArithmetic, n.y < n.width, n.a >> n.y);
    CASE(Op, OpBitCount, true, __builtin_popcountll((uint64_t)n.x));
    CASE(Op, OpBitFieldUExtract, n.y + n.z <= n.width, field);
    CASE(Op, OpBitFieldSExtract, n.y + n.z <= n.width, sign_extend((uint64_t)field, (unsigned)n.z));
    CASE(Op, OpBitFieldInsert, n.z + n.w <= n.width, n.x ^ ((n.x >> n.z ^ n.y) & low_bits((unsigned)n.w)) << n.z);
    CASE(Op, OpSatConvertSToU, true, MAX(n.a, 0));
    CASE(Op, OpSatConvertUToS, true, MIN(n.x, most));
    CASE(GLSL, GLSL_SSign, true, (n.a > 0) - (n.a < 0));
    CASE(GLSL, GLSL_SClamp, n.b <= n.c, clamp_wide(n.a, n.b, n.c));
    CASE(GLSL, GLSL_UClamp, n.y <= n.z, clamp_wide(n.x, n.y, n.z));
    CASE(GLSL, GLSL_FindILsb, true, highest_bit((uint64_t)(n.x & -n.x)));
    CASE(GLSL, GLSL_FindUMsb, true, highest_bit((uint64_t)n.x));
    CASE(GLSL, GLSL_FindSMsb, true, highest_bit((uint64_t)(n.a < 0 ? ~n.a : n.a)));
    CASE(OpenCL, OpenCL_s_abs, true, MAX(n.a, -n.a));
    CASE(OpenCL, OpenCL_u_abs, true, n.x);
    CASE(OpenCL, OpenCL_s_abs_diff, true, MAX(n.a - n.b, n.b - n.a));
    CASE(OpenCL, OpenCL_u_abs_diff, true, MAX(n.x - n.y, n.y - n.x));
    CASE(OpenCL, OpenCL_s_add_sat, true, clamp_wide(n.a + n.b, least, most));
    CASE(OpenCL, OpenCL_s_sub_sat, true, clamp_wide(n.a - n.b, least, most));
    CASE(OpenCL, OpenCL_u_add_sat, true, MIN(n.x + n.y, ones));
    CASE(OpenCL, OpenCL_u_sub_sat, true, MAX(n.x - n.y, 0));
    CASE(OpenCL, OpenCL_s_hadd, true, (n.a + n.b) >> 1);
    CASE(OpenCL, OpenCL_u_hadd, true, (n.x + n.y) >> 1);
    CASE(OpenCL, OpenCL_s_rhadd, true, (n.a + n.b + 1) >> 1);
    CASE(OpenCL, OpenCL_u_rhadd, true, (n.x + n.y + 1) >> 1);
    CASE(OpenCL, OpenCL_s_mad_hi, true, (n.a * n.b >> n.width) + n.c);
    CASE(OpenCL, OpenCL_u_mad_hi, true, high + n.z);
    CASE(OpenCL, OpenCL_s_mad_sat, true, clamp_wide(n.a * n.b + n.c, least, most));
    CASE(OpenCL, OpenCL_u_mad_sat, true, high ? ones : MIN(n.x * n.y + n.z, ones));
    CASE(OpenCL, OpenCL_s_mad24, true, n.a * n.b + n.c);
    CASE(OpenCL, OpenCL_clz, true, (int)n.width - 1 - highest_bit((uint64_t)n.x));
    CASE(OpenCL, OpenCL_ctz, true, n.x ? __builtin_ctzll((uint64_t)n.x) : (int)n.width);
    CASE(OpenCL, OpenCL_rotate, true, n.x << turn | n.x >> (n.width - turn));
    CASE(OpenCL, OpenCL_bitselect, true, (n.x & ~n.z) | (n.y & n.z));
    CASE(OpenCL, OpenCL_select, true, n.z ? n.y : n.x);
    // clang-format on
    return false;
}

static uint64_t integer_sample(uint32_t width)
{
    uint64_t half = (uint64_t)1 << (width - 1), choices[] = {0,
                                                             1,
                                                             UINT64_MAX,
                                                             half,
                                                             half - 1,
                                                             width,
                                                             random_bits() % width,
                                                             random_bits() % 8,
                                                             random_bits(),
                                                             random_bits()};
    return choices[random_bits() % COUNT_OF(choices)] & low_bits(width);
}

static void try_integer_instruction(const Entry *entry, uint32_t width)
{
    Kind set = (Kind)entry->kind;
    uint32_t count = entry->operands.count - (set == KindOp ? 2u : 0);
    for (uint32_t trial = 0; trial < SEEDED; trial++) {
        Expr x[MOST_MEANING_OPERANDS], got[MOST_RESULTS];
        for (size_t i = 0; i < COUNT_OF(x); i++)
            x[i] = expr_bits(expr_int_type(width), integer_sample(width));
        Integers n = {width,
                      sign_extend(x[0].bits, width),
                      sign_extend(x[1].bits, width),
                      sign_extend(x[2].bits, width),
                      x[0].bits,
                      x[1].bits,
                      x[2].bits,
                      x[3].bits};
        Wide want = 0;
        if (!integer_function(set, entry->value, n, &want))
            continue;
        /* A shader has no integer twice as wide as the widest. */
        Emitter *e = trial % 2 && width < 64 ? &machine.base : &evaluator;
        for (size_t i = 0; e != &evaluator && i < COUNT_OF(x); i++)
            x[i] = opaque(x[i]);
        if (!meaning_apply(e, set, entry->value, x->type, x, count, got) ||
            bits_in(got[0]) != ((uint64_t)want & low_bits(width)))
            fail_msg("%s is wrong on %u bits for %lld, %lld, %lld", entry_name(entry), width, (long long)n.a,
                     (long long)n.b, (long long)n.c);
    }
}

static const Kind sets[] = {KindOp, KindGLSL, KindOpenCL};

static void formulas_on_integers_equal_c(void **state)
{
    (void)state;
    machine.base.is_shader = true;
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        EACH_ENTRY(entry, sets[i])
            for (uint32_t width = 8; width <= 64 && has_meaning(sets[i], entry->value); width *= 2)
                try_integer_instruction(entry, width);
}

static void what_is_undefined_or_mistyped_is_not_evaluated(void **state)
{
    (void)state;
    ExprType i32 = expr_int_type(32), f32 = expr_float_type(FLOAT_SINGLE);
    Expr results[MOST_RESULTS], integers[] = {number(i32, 1), number(i32, 0)},
                                floats[] = {number(f32, 1e10), number(f32, 0)};
    Arena *arena = evaluator.arena;
    assert_int_equal(meaning_evaluate(arena, KindOp, OpUDiv, i32, integers, 2, results), 0);
    assert_int_equal(meaning_evaluate(arena, KindOp, OpConvertFToS, i32, floats, 1, results), 0);
    assert_int_equal(meaning_evaluate(arena, KindGLSL, GLSL_Sin, f32, floats, 1, results), 0);
    assert_int_equal(meaning_evaluate(arena, KindOp, OpFAdd, f32, integers, 2, results), 0);
    assert_int_equal(meaning_evaluate(arena, KindOp, OpIAdd, f32, integers, 2, results), 0);
    assert_int_equal(meaning_evaluate(arena, KindOp, OpSMod, i32, integers, 1, results), 0);
    assert_int_equal(meaning_evaluate(arena, KindOp, OpLoad, i32, integers, 1, results), 0);
}

/* Each formula reads to its end with operands of any type, and an instruction that has one has no other effect. */
static void each_formula_takes_any_operands(void **state)
{
    (void)state;
    ExprType f32 = expr_float_type(FLOAT_SINGLE), matrix = in_lanes(f32, 2);
    matrix.columns = 2;
    const ExprType types[] = {
        f32, in_lanes(f32, 3), matrix, expr_int_type(1), expr_int_type(32), in_lanes(expr_int_type(8), 4), {0}};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        EACH_ENTRY(entry, sets[i]) {
            if (!has_meaning(sets[i], entry->value))
                continue;
            assert_int_equal(instruction_effects(sets[i], entry->value) & ~(unsigned)EFFECT_WRITES, 0);
            for (uint32_t trial = 0; trial < SEEDED / 4; trial++) {
                Expr x[MOST_MEANING_OPERANDS], results[MOST_RESULTS];
                ExprType result = types[random_bits() % COUNT_OF(types)];
                for (size_t k = 0; k < COUNT_OF(x); k++)
                    x[k] = expr_bits(random_bits() % 2 ? result : types[random_bits() % COUNT_OF(types)], 1);
                if (meaning_evaluate(evaluator.arena, sets[i], entry->value, result, x, 1 + trial % COUNT_OF(x),
                                     results))
                    assert_true(same_expr_type(results[0].type, result));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_primitives_equal_those_of_c),
        cmocka_unit_test(a_shader_has_the_functions_of_c),
        cmocka_unit_test(formulas_on_floats_equal_c),
        cmocka_unit_test(conversions_saturate),
        cmocka_unit_test(directed_rounding_equals_that_of_the_cpu),
        cmocka_unit_test(formulas_on_integers_equal_c),
        cmocka_unit_test(what_is_undefined_or_mistyped_is_not_evaluated),
        cmocka_unit_test(each_formula_takes_any_operands),
    };
    WhorlContext *context = whorl_context_new(NULL);
    static Job job;
    static int failures = 1;
    job_begin(&job, context);
    JOB_TRY(&job) {
        evaluator.arena = machine.base.arena = job.arena;
        failures = cmocka_run_group_tests(tests, NULL, NULL);
    }
    job_end(&job);
    whorl_context_free(context);
    return failures;
}
