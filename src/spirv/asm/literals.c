/* Hexadecimal floats here are not C's: the exponent one past the largest stands for infinities and NaNs, whose payload
 * is the fraction. Digits that do not fit are cut off, not rounded, and so are decimals of under 32 bits. */
#include "spirv/asm/literals.h"

enum { LARGEST_EXPONENT = 1 << 20 };

NumberType number_type(Inst type)
{
    static const struct {
        uint32_t width, encoding;
        FloatFormat format;
    } floats[] = {
        {32, UINT32_MAX, FLOAT_SINGLE},
        {64, UINT32_MAX, FLOAT_DOUBLE},
        {16, UINT32_MAX, FLOAT_HALF},
        {16, FPEncodingBFloat16KHR, FLOAT_BFLOAT16},
        {8, FPEncodingFloat8E4M3EXT, FLOAT_E4M3},
        {8, FPEncodingFloat8E5M2EXT, FLOAT_E5M2},
    };
    uint32_t width = inst_at(type, TypeInt_Width);
    if (inst_opcode(type) == OpTypeInt && width > 0 && width <= 64)
        return (NumberType){inst_at(type, TypeInt_Signedness) ? NUMBER_SIGNED : NUMBER_UNSIGNED, width};
    if (inst_opcode(type) != OpTypeFloat)
        return (NumberType){inst_opcode(type) == OpTypeInt ? NUMBER_RAW : NUMBER_NONE, width};
    bool encoded = inst_size(type) > TypeFloat_FloatingPointEncoding;
    for (size_t i = 0; i < COUNT_OF(floats); i++) {
        if (floats[i].width == width &&
            floats[i].encoding == (encoded ? type[TypeFloat_FloatingPointEncoding] : UINT32_MAX))
            return (NumberType){NUMBER_FLOAT, width, floats[i].format};
    }
    return (NumberType){NUMBER_RAW, width};
}

static bool has_hex_prefix(Str text)
{
    return text.size > 1 && text.data[0] == '0' && (text.data[1] == 'x' || text.data[1] == 'X');
}

/* Removes a sign, and says whether it was a minus. */
static bool take_sign(Str *text)
{
    bool negative = str_starts_with(*text, "-");
    if (negative || str_starts_with(*text, "+"))
        *text = str_skip(*text, 1);
    return negative;
}

bool parse_c_integer(Str text, uint64_t *number)
{
    if (has_hex_prefix(text))
        return parse_digits(str_skip(text, 2), 16, number);
    return parse_digits(text, str_starts_with(text, "0") ? 8 : 10, number);
}

static const char *parse_integer(Str text, NumberType type, uint64_t *bits)
{
    bool negative = take_sign(&text), is_signed = type.number_class == NUMBER_SIGNED;
    if (!parse_c_integer(text, bits))
        return "is not an integer of up to 64 bits";
    if (negative && !is_signed)
        return "is negative, but its type is unsigned";
    /* A hexadecimal number gives the bits, the sign's among them. */
    bool gives_bits = !is_signed || (has_hex_prefix(text) && !negative);
    if (*bits > (gives_bits ? low_bits(type.width) : low_bits(type.width - 1) + negative))
        return "does not fit its type";
    if (is_signed)
        *bits = (uint64_t)sign_extend(negative ? 0 - *bits : *bits, type.width) & low_bits(32 * number_words(type));
    return NULL;
}

/* The bits of significand * 2^exponent, cut off towards zero. */
static uint64_t truncated_float(FloatShape shape, uint64_t significand, int64_t exponent)
{
    if (significand == 0)
        return 0;
    int zeros = __builtin_clzll(significand);
    int64_t biased = exponent + 63 - zeros + shape.bias, largest = (int64_t)low_bits(shape.exponent_bits);
    if (biased > largest)
        return (uint64_t)largest << shape.fraction_bits;
    int64_t dropped = 63 - shape.fraction_bits + MAX(1 - biased, 0);
    uint64_t kept = dropped < 64 ? significand << zeros >> dropped : 0;
    return (uint64_t)MAX(biased, 0) << shape.fraction_bits | (kept & low_bits(shape.fraction_bits));
}

/* The same for the magnitude of a finite single. */
static uint64_t truncated_single(FloatShape shape, uint64_t bits)
{
    FloatShape single = float_shape(FLOAT_SINGLE);
    int64_t biased = (int64_t)(bits >> single.fraction_bits);
    uint64_t significand = (bits & low_bits(single.fraction_bits)) | (uint64_t)(biased != 0) << single.fraction_bits;
    return truncated_float(shape, significand, MAX(biased, 1) - single.bias - single.fraction_bits);
}

/* hex-float: "0x" hex-digits ["." hex-digits] "p" [sign] digits */
static bool parse_hex_float(Str text, FloatShape shape, uint64_t *magnitude)
{
    uint64_t significand = 0, written;
    int64_t exponent = 0;
    size_t at = 2;
    for (bool in_fraction = false; at < text.size && text.data[at] != 'p'; at++) {
        int digit = hex_digit(text.data[at]);
        if (digit < 0 && (text.data[at] != '.' || in_fraction))
            return false;
        if (digit < 0) {
            in_fraction = true;
        } else if (significand >> 60) {
            exponent += in_fraction ? 0 : 4;
        } else {
            significand = significand << 4 | (unsigned)digit;
            exponent -= in_fraction ? 4 : 0;
        }
    }
    Str rest = str_skip(text, at + 1);
    bool negative = take_sign(&rest);
    if (!parse_digits(rest, 10, &written))
        return false;
    written = MIN(written, (uint64_t)LARGEST_EXPONENT);
    *magnitude = truncated_float(shape, significand, exponent + (negative ? -(int64_t)written : (int64_t)written));
    return true;
}

static const char *parse_decimal_float(Arena *arena, Str text, FloatFormat format, uint64_t *magnitude)
{
    FloatFormat parsed = format == FLOAT_DOUBLE ? FLOAT_DOUBLE : FLOAT_SINGLE;
    if (!text.size || !(is_digit(text.data[0]) || text.data[0] == '.') || !parse_float(arena, text, parsed, magnitude))
        return "is not a floating-point number";
    bool fits = float_is_finite(parsed, *magnitude);
    if (fits && format != parsed) {
        enum { LARGEST_E4M3 = 448 };
        double value = float_to_double(parsed, *magnitude);
        *magnitude = truncated_single(float_shape(format), *magnitude);
        fits = format == FLOAT_E4M3 ? value <= LARGEST_E4M3 : float_is_finite(format, *magnitude);
    }
    return fits ? NULL : "is too large for its type";
}

const char *parse_literal(Arena *arena, Str text, NumberType type, uint64_t *bits)
{
    if (type.number_class == NUMBER_RAW)
        return "has a type whose values must be written as raw words, such as !0x1";
    if (type.number_class != NUMBER_FLOAT)
        return parse_integer(text, type, bits);
    bool negative = take_sign(&text);
    const char *fault = NULL;
    *bits = 0;
    if (!has_hex_prefix(text))
        fault = parse_decimal_float(arena, text, type.format, bits);
    else if (!parse_hex_float(text, float_shape(type.format), bits))
        fault = "is not a hexadecimal floating-point number, such as 0x1.8p+1";
    *bits |= (uint64_t)negative << (type.width - 1);
    return fault;
}

static void put_hex_float(Text *text, FloatShape shape, uint64_t bits)
{
    uint64_t fraction = bits & low_bits(shape.fraction_bits);
    int biased = (int)(bits >> shape.fraction_bits & low_bits(shape.exponent_bits)), exponent = biased - shape.bias;
    put(text, bits >> (shape.width - 1) & 1 ? "-0x" : "0x");
    if (biased == 0 && fraction == 0) {
        put(text, "0p+0");
        return;
    }
    if (biased == 0) {
        int shift = __builtin_clzll(fraction) - (63 - shape.fraction_bits);
        fraction = fraction << shift & low_bits(shape.fraction_bits);
        exponent += 1 - shift;
    }
    put_char(text, '1');
    if (fraction) {
        unsigned digits = (shape.fraction_bits + 3u) / 4;
        for (fraction <<= 4 * digits - shape.fraction_bits; fraction % 16 == 0; digits--)
            fraction /= 16;
        put_char(text, '.');
        put_hex(text, fraction, digits);
    }
    put(text, exponent < 0 ? "p" : "p+");
    put_signed(text, exponent);
}

static bool is_normal_or_zero(FloatFormat format, uint64_t bits)
{
    FloatShape shape = float_shape(format);
    uint64_t magnitude = bits & low_bits(shape.width - 1u);
    return float_is_finite(format, bits) && (magnitude == 0 || magnitude >> shape.fraction_bits);
}

void put_literal(Text *text, NumberType type, uint64_t bits)
{
    enum { SINGLE_PRECISION = 9, DOUBLE_PRECISION = 17 };
    if (type.number_class == NUMBER_UNSIGNED)
        put_unsigned(text, bits);
    else if (type.number_class == NUMBER_SIGNED)
        put_signed(text, sign_extend(bits, 32 * number_words(type)));
    else if (type.width >= 32 && is_normal_or_zero(type.format, bits))
        put_double(text, float_to_double(type.format, bits), 'g',
                   type.width == 32 ? SINGLE_PRECISION : DOUBLE_PRECISION);
    else
        put_hex_float(text, float_shape(type.format), bits);
}

bool put_exact_literal(Text *text, NumberType type, uint64_t bits)
{
    uint64_t canonical = bits & low_bits(type.width);
    if (type.number_class == NUMBER_SIGNED)
        canonical = (uint64_t)sign_extend(bits, type.width) & low_bits(32 * number_words(type));
    if (bits != canonical)
        return false;
    if (type.number_class != NUMBER_FLOAT || !is_normal_or_zero(type.format, bits)) {
        put_literal(text, type, bits);
        return true;
    }
    /* Each narrow float is also a single, so digits that give that single are not cut off. */
    FloatFormat wide = type.format == FLOAT_DOUBLE ? FLOAT_DOUBLE : FLOAT_SINGLE;
    put_shortest_float(text, wide, float_from_double(wide, float_to_double(type.format, bits)));
    return true;
}
