/* Folds one operation on scalars. Floats are computed as doubles and then rounded, which for one operation on a
 * narrower format equals rounding once. */
#include "spirv/analysis/fold.h"

#include "spirv/analysis/types.h"

#include <math.h>

static uint64_t divide_signed(Opcode opcode, int64_t a, int64_t b)
{
    if (b == 0)
        return 0;
    if (b == -1) /* The least number would overflow. */
        return opcode == OpSDiv ? 0 - (uint64_t)a : 0;
    if (opcode == OpSDiv)
        return (uint64_t)(a / b);
    int64_t remainder = a % b;
    return (uint64_t)(opcode == OpSMod && remainder && (remainder < 0) != (b < 0) ? remainder + b : remainder);
}

static bool fold_integers(Opcode opcode, uint32_t width, uint64_t a, uint64_t b, uint64_t *bits)
{
    int64_t signed_a = sign_extend(a, width), signed_b = sign_extend(b, width);
    switch (opcode) {
    case OpUConvert: *bits = a; break;
    case OpSConvert: *bits = (uint64_t)signed_a; break;
    case OpSNegate: *bits = 0 - a; break;
    case OpLogicalNot:
    case OpNot: *bits = ~a; break;
    case OpIAdd: *bits = a + b; break;
    case OpISub: *bits = a - b; break;
    case OpIMul: *bits = a * b; break;
    case OpUDiv: *bits = b ? a / b : 0; break;
    case OpUMod: *bits = b ? a % b : 0; break;
    case OpSDiv:
    case OpSRem:
    case OpSMod: *bits = divide_signed(opcode, signed_a, signed_b); break;
    case OpShiftLeftLogical: *bits = b < 64 ? a << b : 0; break;
    case OpShiftRightLogical: *bits = b < 64 ? a >> b : 0; break;
    case OpShiftRightArithmetic: *bits = (uint64_t)(signed_a >> MIN(b, 63)); break;
    case OpLogicalOr:
    case OpBitwiseOr: *bits = a | b; break;
    case OpLogicalAnd:
    case OpBitwiseAnd: *bits = a & b; break;
    case OpBitwiseXor: *bits = a ^ b; break;
    case OpLogicalEqual:
    case OpIEqual: *bits = a == b; break;
    case OpLogicalNotEqual:
    case OpINotEqual: *bits = a != b; break;
    case OpULessThan: *bits = a < b; break;
    case OpULessThanEqual: *bits = a <= b; break;
    case OpUGreaterThan: *bits = a > b; break;
    case OpUGreaterThanEqual: *bits = a >= b; break;
    case OpSLessThan: *bits = signed_a < signed_b; break;
    case OpSLessThanEqual: *bits = signed_a <= signed_b; break;
    case OpSGreaterThan: *bits = signed_a > signed_b; break;
    case OpSGreaterThanEqual: *bits = signed_a >= signed_b; break;
    default: return false;
    }
    return true;
}

/* What is too small for a normal half becomes zero. */
static double quantize_to_half(double number)
{
    double half = float_to_double(FLOAT_HALF, float_from_double(FLOAT_HALF, number));
    return fabs(half) < 0x1p-14 ? copysign(0, number) : half;
}

/* As fmod, for whose sake alone each start of the command would load libm. Every step is exact. */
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

static double modulo(double a, double b)
{
    double remainder = remainder_of(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static bool fold_floats(Opcode opcode, double a, double b, double *number)
{
    switch (opcode) {
    case OpFConvert: *number = a; break;
    case OpQuantizeToF16: *number = quantize_to_half(a); break;
    case OpFNegate: *number = -a; break;
    case OpFAdd: *number = a + b; break;
    case OpFSub: *number = a - b; break;
    case OpFMul: *number = a * b; break;
    case OpFDiv: *number = a / b; break;
    case OpFRem: *number = remainder_of(a, b); break;
    case OpFMod: *number = modulo(a, b); break;
    default: return false;
    }
    return true;
}

static uint64_t integer_to_float(FloatFormat format, uint64_t magnitude, bool negative)
{
    /* Bits that a double would round away are kept as one, lest a narrower format be rounded twice. */
    enum { DOUBLE_DIGITS = 53, LOST_BITS = 64 - DOUBLE_DIGITS };
    if (format != FLOAT_DOUBLE && magnitude >> DOUBLE_DIGITS && magnitude & low_bits(LOST_BITS))
        magnitude = (magnitude & ~low_bits(LOST_BITS)) | 1u << LOST_BITS;
    return float_from_double(format, negative ? -(double)magnitude : (double)magnitude);
}

bool fold_scalar(const Module *module, Opcode opcode, Id result_type, const Constant *left, const Constant *right,
                 uint64_t *bits)
{
    FloatFormat from = type_float_format(module, left->type), to = type_float_format(module, result_type);
    uint32_t width = type_width(module, left->type);
    double a = float_to_double(from, left->bits), number;
    bool negative = sign_extend(left->bits, width) < 0;
    if (opcode == OpConvertFToU)
        *bits = a > -1 && a < 0x1p64 ? (uint64_t)a : 0;
    else if (opcode == OpConvertFToS)
        *bits = a >= -0x1p63 && a < 0x1p63 ? (uint64_t)(int64_t)a : 0;
    else if (opcode == OpConvertSToF && negative)
        *bits = integer_to_float(to, (0 - left->bits) & low_bits(width), true);
    else if (opcode == OpConvertSToF || opcode == OpConvertUToF)
        *bits = integer_to_float(to, left->bits, false);
    else if (fold_floats(opcode, a, float_to_double(from, right->bits), &number))
        *bits = float_from_double(to, number);
    else if (!fold_integers(opcode, width, left->bits, right->bits, bits))
        return false;
    *bits &= low_bits(type_width(module, result_type));
    return true;
}
