/* Integers and most floats by hand; the rest through the C library, in the "C" locale. */
#include "base/number.h"

#include "base/job.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

char *write_decimal(char *at, uint64_t number)
{
    enum { EIGHT_DIGITS = 100000000 };
    if (LIKELY(number < EIGHT_DIGITS)) {
        /* Ids are such numbers. Split it into halves, pairs and digits, one to a byte, all lanes at once. */
        uint64_t halves = number / 10000 | number % 10000 << 32;
        uint64_t hundreds = (halves * 10486 >> 20) & 0x0000007f0000007fu;
        uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
        uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000fu;
        uint64_t digits = tens | (pairs - 10 * tens) << 8;
        unsigned zeros = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
        digits = (digits | 0x3030303030303030u) >> 8 * zeros;
        memcpy(at, &digits, sizeof digits);
        return at + sizeof digits - zeros;
    }
    size_t size = 1;
    for (uint64_t limit = 10; size < DECIMAL_SIZE && number >= limit; limit *= 10)
        size++;
    for (size_t i = size; i-- > 0; number /= 10)
        at[i] = (char)('0' + number % 10);
    return at + size;
}

bool parse_digits(Str text, unsigned base, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)hex_digit(text.data[i]);
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *number = value;
    return text.size != 0;
}

bool parse_unsigned(Str text, uint64_t *number)
{
    if (str_starts_with(text, "0x") || str_starts_with(text, "0X"))
        return parse_digits(str_skip(text, 2), 16, number);
    return parse_digits(text, 10, number);
}

FloatShape float_shape(FloatFormat format)
{
    static const FloatShape shapes[] = {
        [FLOAT_HALF] = {16, 10, 5, 15},     [FLOAT_SINGLE] = {32, 23, 8, 127}, [FLOAT_DOUBLE] = {64, 52, 11, 1023},
        [FLOAT_BFLOAT16] = {16, 7, 8, 127}, [FLOAT_E4M3] = {8, 3, 4, 7},       [FLOAT_E5M2] = {8, 2, 5, 15},
    };
    return shapes[format];
}

/* The least magnitude that is not finite. */
static uint64_t first_special(FloatFormat format)
{
    FloatShape shape = float_shape(format);
    return format == FLOAT_E4M3 ? low_bits(7) : low_bits(shape.exponent_bits) << shape.fraction_bits;
}

bool float_is_finite(FloatFormat format, uint64_t bits)
{
    return (bits & low_bits(float_shape(format).width - 1u)) < first_special(format);
}

static double double_of(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

double float_to_double(FloatFormat format, uint64_t bits)
{
    if (format == FLOAT_DOUBLE)
        return double_of(bits);
    FloatShape shape = float_shape(format), wide = float_shape(FLOAT_DOUBLE);
    uint64_t fraction = bits & low_bits(shape.fraction_bits);
    int exponent = (int)(bits >> shape.fraction_bits & low_bits(shape.exponent_bits));
    double magnitude = fraction ? (double)NAN : (double)INFINITY;
    if (float_is_finite(format, bits)) {
        uint64_t significand = fraction | (uint64_t)(exponent != 0) << shape.fraction_bits;
        int scale = MAX(exponent, 1) - shape.bias - shape.fraction_bits;
        magnitude = (double)significand * double_of((uint64_t)(scale + wide.bias) << wide.fraction_bits);
    }
    return bits >> (shape.width - 1) & 1 ? -magnitude : magnitude;
}

uint64_t float_from_double(FloatFormat format, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    if (format == FLOAT_DOUBLE)
        return bits;
    FloatShape shape = float_shape(format), wide = float_shape(FLOAT_DOUBLE);
    uint64_t sign = bits >> 63 << (shape.width - 1);
    if (isnan(number))
        return sign | first_special(format) | (uint64_t)1 << (shape.fraction_bits - 1);

    int exponent = (int)(bits >> wide.fraction_bits & low_bits(wide.exponent_bits)) - wide.bias + shape.bias;
    int dropped = wide.fraction_bits - shape.fraction_bits + MAX(1 - exponent, 0);
    if (dropped > wide.fraction_bits + 1)
        return sign;
    uint64_t significand = (bits & low_bits(wide.fraction_bits)) | (uint64_t)1 << wide.fraction_bits;
    uint64_t rounded = (significand + low_bits((unsigned)dropped - 1) + (significand >> dropped & 1)) >> dropped;
    /* The hidden bit adds the last one to the exponent, and a carry out of the fraction adds another. */
    uint64_t magnitude = ((uint64_t)MAX(exponent - 1, 0) << shape.fraction_bits) + rounded;
    return sign | MIN(magnitude, first_special(format));
}

/* Switches this thread to the C locale, and returns the locale to give to leave_c_locale. */
static locale_t enter_c_locale(Arena *arena)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        job_out_of_memory(arena->job);
    return uselocale(c_locale);
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

bool parse_float(Arena *arena, Str text, FloatFormat format, uint64_t *bits)
{
    if (text.size == 0 || is_space(text.data[0]))
        return false;
    char short_copy[64] = "", *end;
    const char *copy =
        text.size < sizeof short_copy ? memcpy(short_copy, text.data, text.size) : arena_copy_str(arena, text).data;
    locale_t previous = enter_c_locale(arena);
    double number = format == FLOAT_SINGLE ? (double)strtof(copy, &end) : strtod(copy, &end);
    leave_c_locale(previous);
    *bits = float_from_double(format, number);
    return end == copy + text.size;
}

bool parse_float_in_range(Arena *arena, Str text, FloatFormat format, uint64_t *bits)
{
    if (!parse_float(arena, text, format, bits))
        return false;
    bool has_sign = text.data[0] == '-' || text.data[0] == '+';
    return float_is_finite(format, *bits) || is_letter(text.data[has_sign]);
}

void put_double(Text *text, double number, char conversion, int precision)
{
    enum { LONGEST_WHOLE_PART = 320 };
    size_t room = LONGEST_WHOLE_PART + (size_t)MAX(precision, 0);
    char *at = text_reserve(text, room);
    locale_t previous = enter_c_locale(text->arena);
    int length;
    if (conversion == 'g')
        length = snprintf(at, room, "%.*g", precision, number);
    else
        length = snprintf(at, room, conversion == 'e' ? "%.*e" : "%.*f", precision, number);
    leave_c_locale(previous);
    text->next += MAX(length, 0);
}

/* Any decimal of so many digits survives the trip through the format. */
static int safe_digits(FloatFormat format)
{
    switch (format) {
    case FLOAT_DOUBLE: return DBL_DIG;
    case FLOAT_SINGLE: return FLT_DIG;
    default: return 3;
    }
}

/* As "%g" does for a number of that many digits, the first of which has this power of ten. */
static void put_significant(Text *text, uint64_t number, int precision, int power)
{
    char digits[DBL_DECIMAL_DIG + 4];
    int count = (int)(write_decimal(digits, number) - digits);
    power += count - precision;
    while (count > 1 && digits[count - 1] == '0')
        count--;
    bool has_exponent = power < -4 || power >= precision;
    int whole = has_exponent ? 1 : MAX(power + 1, 0), shown = MIN(whole, count);
    put_str(text, whole ? (Str){digits, (size_t)shown} : STR("0"));
    put_repeated(text, '0', (size_t)(whole - shown));
    if (count > whole) {
        put_char(text, '.');
        put_repeated(text, '0', whole ? 0 : (size_t)(-power - 1));
        put_str(text, (Str){digits + whole, (size_t)(count - whole)});
    }
    if (has_exponent) {
        put(text, power < 0 ? "e-" : "e+");
        put_repeated(text, '0', abs(power) < 10);
        put_unsigned(text, (uint64_t)abs(power));
    }
}

static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double times_ten_to(double number, int power)
{
    return power < 0 ? number / POWERS_OF_TEN[-power] : number * POWERS_OF_TEN[power];
}

/* A double has so many more digits than a float that it can nearly always tell which decimal reads back. Returns false,
 * and writes nothing, where it cannot: for a number that is very large or small, or close to a tie. */
static bool put_single_quickly(Text *text, uint32_t bits)
{
    enum { SIGN_BIT = 31, LOG10_OF_2_IN_4096THS = 1233 };
    const double doubt = 1e-6;
    uint32_t magnitude = bits & ~(1u << SIGN_BIT);
    double size = float_to_double(FLOAT_SINGLE, magnitude);
    if (!(size >= 1e-12 && size < 1e20))
        return false;
    double below = (size - float_to_double(FLOAT_SINGLE, magnitude - 1)) / 2;
    double above = (float_to_double(FLOAT_SINGLE, magnitude + 1) - size) / 2;
    int power = ((int)(magnitude >> (FLT_MANT_DIG - 1)) - (FLT_MAX_EXP - 1)) * LOG10_OF_2_IN_4096THS >> 12;
    power += times_ten_to(size, -power) >= 10;
    for (int precision = FLT_DIG; precision <= FLT_DECIMAL_DIG; precision++) {
        int shift = precision - 1 - power;
        double scaled = times_ten_to(size, shift);
        uint64_t nearest = (uint64_t)(scaled + 0.5);
        double error = fabs((double)nearest - scaled),
               room = times_ten_to((double)nearest < scaled ? below : above, shift);
        if (error > times_ten_to(above, shift) + doubt)
            continue;
        if (error > room - doubt || error > 0.5 - doubt)
            return false;
        put_repeated(text, '-', bits >> SIGN_BIT);
        put_significant(text, nearest, precision, power);
        return true;
    }
    return false;
}

void put_shortest_float(Text *text, FloatFormat format, uint64_t bits)
{
    enum { ROOM = 400 };
    if (bits == 0) {
        put_char(text, '0');
        return;
    }
    if (format == FLOAT_SINGLE && put_single_quickly(text, (uint32_t)bits))
        return;
    int most = float_is_finite(format, bits) ? DBL_DECIMAL_DIG : 0;
    char *start = text_reserve(text, ROOM);
    /* "%g" drops trailing zeros, so the first try covers all shorter spellings too. */
    for (int precision = safe_digits(format);; precision++) {
        text->next = start;
        put_double(text, float_to_double(format, bits), 'g', precision);
        Str digits = {start, (size_t)(text->next - start)};
        uint64_t read;
        if (precision >= most || (parse_float(text->arena, digits, format, &read) && read == bits))
            return;
    }
}
