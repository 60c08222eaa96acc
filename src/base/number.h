/* Numbers as text, whatever the caller's locale, and the floating-point formats of SPIR-V as bits. */
#ifndef WHORL_BASE_NUMBER_H
#define WHORL_BASE_NUMBER_H

#include "base/text.h"

enum { DECIMAL_SIZE = 20 };

/* Writes the digits where there is room for DECIMAL_SIZE, and returns their end. */
char *write_decimal(char *at, uint64_t number);

/* Reads all of `text` as digits of the base. False if it is not, or the number passes 64 bits. */
bool parse_digits(Str text, unsigned base, uint64_t *number);
/* The same for a decimal number, or a hexadecimal one after "0x". */
bool parse_unsigned(Str text, uint64_t *number);

typedef enum FloatFormat {
    FLOAT_HALF,
    FLOAT_SINGLE,
    FLOAT_DOUBLE,
    FLOAT_BFLOAT16,
    FLOAT_E4M3, /* It has no infinities, and only the largest magnitude is a NaN. */
    FLOAT_E5M2,
} FloatFormat;

typedef struct FloatShape {
    uint8_t width, fraction_bits, exponent_bits;
    int bias;
} FloatShape;

FloatShape float_shape(FloatFormat format);
bool float_is_finite(FloatFormat format, uint64_t bits);
/* Exact, but for a NaN's payload. */
double float_to_double(FloatFormat format, uint64_t bits);
/* Rounds to nearest, ties to even. Too large a number becomes an infinity, or a NaN in a format that has none. */
uint64_t float_from_double(FloatFormat format, double number);

/* Reads all of `text` as strtod does, rounded to the format. */
bool parse_float(Arena *arena, Str text, FloatFormat format, uint64_t *bits);
/* The same for a value that a person gives: an infinity must be spelt out, and is not what too large a number becomes.
 */
bool parse_float_in_range(Arena *arena, Str text, FloatFormat format, uint64_t *bits);
/* As printf's "%.*e", "%.*f" or "%.*g", by `conversion`. */
void put_double(Text *text, double number, char conversion, int precision);
/* As "%g", with the fewest digits that parse_float reads back as the same number; or "inf" or "nan". */
void put_shortest_float(Text *text, FloatFormat format, uint64_t bits);

/* The number whose decimal digits, each from 0 to 9, are a word's bytes, with the first in the lowest. It joins
 * neighbouring digits, then pairs, then fours, all within the word (SWAR). */
static inline uint32_t join_eight_digits(uint64_t digits)
{
    uint64_t pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
    return (uint32_t)(fours * 10000 + (fours >> 32));
}

#endif
