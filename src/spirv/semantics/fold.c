/* The evaluator of scalar primitives.
 *
 * Floats are computed as doubles and then rounded, which for one operation on a narrower format equals rounding once.
 * Nothing here calls libm, which each start of the command would then have to load. */
#include "spirv/semantics/primitives.h"

#include <math.h>

typedef unsigned __int128 DoubleWord;

enum { DOUBLE_DIGITS = 53 };

static bool fold_division(Primitive primitive, uint32_t width, uint64_t a, uint64_t b, uint64_t *bits)
{
    if (b == 0)
        return false;
    uint64_t quotient = a / b;
    if (primitive == PRIM_sdiv || primitive == PRIM_srem)
        quotient = sign_extend(b, width) == -1 ? 0 - a : (uint64_t)(sign_extend(a, width) / sign_extend(b, width));
    *bits = primitive == PRIM_udiv || primitive == PRIM_sdiv ? quotient : a - quotient * b;
    return true;
}

static bool fold_integers(Primitive primitive, uint32_t width, uint64_t a, uint64_t b, uint64_t *bits)
{
    int64_t signed_a = sign_extend(a, width), signed_b = sign_extend(b, width);
    if (primitive >= PRIM_udiv && primitive <= PRIM_srem)
        return fold_division(primitive, width, a, b, bits);
    if (primitive >= PRIM_shl && primitive <= PRIM_ashr && b >= width)
        return false;
    switch (primitive) {
    case PRIM_add: *bits = a + b; break;
    case PRIM_sub: *bits = a - b; break;
    case PRIM_mul: *bits = a * b; break;
    case PRIM_shl: *bits = a << b; break;
    case PRIM_lshr: *bits = a >> b; break;
    case PRIM_ashr: *bits = (uint64_t)(signed_a >> b); break;
    case PRIM_and: *bits = a & b; break;
    case PRIM_or: *bits = a | b; break;
    case PRIM_xor: *bits = a ^ b; break;
    case PRIM_eq: *bits = a == b; break;
    case PRIM_ne: *bits = a != b; break;
    case PRIM_ugt: *bits = a > b; break;
    case PRIM_uge: *bits = a >= b; break;
    case PRIM_ult: *bits = a < b; break;
    case PRIM_ule: *bits = a <= b; break;
    case PRIM_sgt: *bits = signed_a > signed_b; break;
    case PRIM_sge: *bits = signed_a >= signed_b; break;
    case PRIM_slt: *bits = signed_a < signed_b; break;
    case PRIM_sle: *bits = signed_a <= signed_b; break;
    case PRIM_itrunc:
    case PRIM_zext: *bits = a; break;
    case PRIM_sext: *bits = (uint64_t)signed_a; break;
    case PRIM_ctpop: *bits = (uint64_t)__builtin_popcountll(a); break;
    case PRIM_umulh: *bits = (uint64_t)((DoubleWord)a * b >> width); break;
    case PRIM_smulh: *bits = (uint64_t)((__int128)signed_a * signed_b >> width); break;
    default: return false;
    }
    return true;
}

static uint64_t integer_to_float(FloatFormat format, uint64_t magnitude, bool negative)
{
    /* Bits that a double would round away are kept as one, lest a narrower format be rounded twice. */
    enum { LOST_BITS = 64 - DOUBLE_DIGITS };
    if (format != FLOAT_DOUBLE && magnitude >> DOUBLE_DIGITS && magnitude & low_bits(LOST_BITS))
        magnitude = (magnitude & ~low_bits(LOST_BITS)) | 1u << LOST_BITS;
    return float_from_double(format, negative ? -(double)magnitude : (double)magnitude);
}

static double whole_part(double a)
{
    return fabs(a) < 0x1p52 ? copysign((double)(int64_t)a, a) : a;
}

static bool float_to_integer(double a, uint32_t width, bool is_signed, uint64_t *bits)
{
    double half_range = (double)((uint64_t)1 << (width - 1)), whole = whole_part(a);
    if (!(is_signed ? whole >= -half_range && whole < half_range : whole >= 0 && whole < 2 * half_range))
        return false;
    *bits = is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    return true;
}

/* As fmod. Every step is exact. */
static double remainder_of(double a, double b)
{
    if (!isfinite(a) || isnan(b) || b == 0)
        return NAN;
    double rest = fabs(a), multiple = fabs(b);
    while (2 * multiple <= rest)
        multiple *= 2;
    while (rest >= fabs(b)) {
        if (rest >= multiple)
            rest -= multiple;
        multiple /= 2;
    }
    return copysign(rest, a);
}

/* Bit by bit, of the number scaled so that its root is an integer of 53 bits. No root lies halfway between two. */
static double square_root(double a)
{
    if (!(a > 0 && isfinite(a)))
        return a < 0 ? NAN : a;
    double scale = 1;
    while (a >= 0x1p106) {
        a /= 4;
        scale *= 2;
    }
    while (a < 0x1p104) {
        a *= 4;
        scale /= 2;
    }
    DoubleWord square = (DoubleWord)a;
    uint64_t root = 0;
    for (uint64_t bit = (uint64_t)1 << (DOUBLE_DIGITS - 1); bit; bit /= 2)
        root |= (DoubleWord)(root | bit) * (root | bit) <= square ? bit : 0;
    return (double)(root + (square - (DoubleWord)root * root > root)) * scale;
}

/* The sum rounded to odd, which rounds to a narrower format as the exact one does. */
static double odd_sum(double a, double b)
{
    double sum = a + b, from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);
    if (!isfinite(sum) || error == 0)
        return sum;
    return float_to_double(FLOAT_DOUBLE, (float_from_double(FLOAT_DOUBLE, sum) - ((error < 0) != (sum < 0))) | 1);
}

static bool compare_floats(Primitive primitive, double a, double b)
{
    enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8 };
    uint32_t relation = (a == b ? EQUAL : 0) | (a > b ? GREATER : 0) | (a < b ? LESS : 0);
    return (primitive - PRIM_oeq + EQUAL) & (relation ? relation : UNORDERED);
}

static bool fold_floats(Primitive primitive, FloatFormat format, ExprType result, const uint64_t *x, uint64_t *bits)
{
    double a = float_to_double(format, x[0]), b = float_to_double(format, x[1]), number;
    if (primitive >= PRIM_oeq && primitive <= PRIM_fune) {
        *bits = compare_floats(primitive, a, b);
        return true;
    }
    switch (primitive) {
    case PRIM_fneg: *bits = x[0] ^ (uint64_t)1 << (result.width - 1); return true;
    case PRIM_fptoui:
    case PRIM_fptosi: return float_to_integer(a, result.width, primitive == PRIM_fptosi, bits);
    case PRIM_fptrunc:
    case PRIM_fpext: number = a; break;
    case PRIM_fadd: number = a + b; break;
    case PRIM_fsub: number = a - b; break;
    case PRIM_fmul: number = a * b; break;
    case PRIM_fdiv: number = a / b; break;
    case PRIM_frem: number = remainder_of(a, b); break;
    case PRIM_trunc: number = whole_part(a); break;
    case PRIM_sqrt: number = square_root(a); break;
    case PRIM_fma:
        if (format == FLOAT_DOUBLE) /* A double holds only the product of narrower floats. */
            return false;
        number = odd_sum(a * b, float_to_double(format, x[2]));
        break;
    default: return false;
    }
    *bits = float_from_double((FloatFormat)result.format, number);
    return true;
}

bool primitive_fold(Primitive primitive, ExprType operand, ExprType result, const uint64_t *arguments, uint64_t *bits)
{
    if (operand.width - 1 >= 64 || result.width - 1 >= 64)
        return false;
    uint64_t x[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < primitives[primitive].arity; i++)
        x[i] = arguments[i];
    bool folded = true, negative = primitive == PRIM_sitofp && sign_extend(x[0], operand.width) < 0;
    if (primitive == PRIM_bitcast)
        *bits = x[0];
    else if (primitive == PRIM_sitofp || primitive == PRIM_uitofp)
        *bits = integer_to_float((FloatFormat)result.format, negative ? (0 - x[0]) & low_bits(operand.width) : x[0],
                                 negative);
    else if (operand.kind == EXPR_FLOAT)
        folded = fold_floats(primitive, (FloatFormat)operand.format, result, x, bits);
    else
        folded = fold_integers(primitive, operand.width, x[0], x[1], bits);
    if (folded)
        *bits &= low_bits(result.width);
    return folded;
}
