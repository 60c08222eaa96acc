/* The numbers that a buffer can hold. */
#ifndef WHORL_RUN_RUNTIME_NUMBERS_H
#define WHORL_RUN_RUNTIME_NUMBERS_H

#include "base/number.h"

#include <whorl/run.h>

/* In bytes; 1 for what is no scalar. */
uint32_t scalar_size(WhorlScalar scalar);
FloatFormat scalar_float_format(WhorlScalar scalar);

static inline bool scalar_is_float(WhorlScalar scalar)
{
    return scalar >= WHORL_F16;
}

static inline bool scalar_is_signed(WhorlScalar scalar)
{
    return scalar >= WHORL_I8 && scalar <= WHORL_I64;
}

/* Writes the number at an offset, or "?" if it is not all there. */
void put_scalar_at(Text *text, WhorlScalar scalar, Str bytes, uint64_t offset);

#endif
