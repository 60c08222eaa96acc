/* Integers of a given width, as a person writes them. */
#ifndef WHORL_BASE_INTEGER_H
#define WHORL_BASE_INTEGER_H

#include "base/number.h"

/* Which values a type holds. An OpenCL kernel's integers have no sign, and hold those of either. */
typedef enum Signs { SIGNS_UNSIGNED = 1, SIGNS_SIGNED = 2, SIGNS_EITHER = 3 } Signs;

static inline bool integer_fits(bool is_negative, uint64_t magnitude, unsigned width, Signs signs)
{
    if (is_negative)
        return (signs & SIGNS_SIGNED) && magnitude <= low_bits(width - 1) + 1;
    return magnitude <= low_bits(width - (signs == SIGNS_SIGNED));
}

/* Reads all of `text` as a number that the type holds. A hexadecimal one gives the bits, whatever the sign. */
static inline bool parse_integer_in_range(Str text, unsigned width, Signs signs, uint64_t *bits)
{
    bool is_negative = str_starts_with(text, "-"), is_bits = str_starts_with(text, "0x") || str_starts_with(text, "0X");
    if (!parse_unsigned(str_skip(text, is_negative), bits) ||
        !integer_fits(is_negative, *bits, width, is_bits ? SIGNS_EITHER : signs))
        return false;
    *bits = (is_negative ? 0 - *bits : *bits) & low_bits(width);
    return true;
}

#endif
