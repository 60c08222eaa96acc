/* A long common subsequence of two sequences of keys. */
#ifndef WHORL_SPIRV_INSPECT_DIFF_ALIGN_H
#define WHORL_SPIRV_INSPECT_DIFF_ALIGN_H

#include "base/arena.h"

#define NO_PARTNER UINT32_MAX

/* NO_PARTNER for each of so many items. */
uint32_t *partners_new(Arena *arena, uint32_t count);

typedef struct Keys {
    const uint64_t *items;
    uint32_t count;
} Keys;

/* `partners` has, for each item of `a`, the index of its partner in `b`, and these rise. This adds pairs of equal keys
 * in the gaps between the pairs that it has. It takes time in step with the sequences, times a logarithm. */
void align(Arena *arena, Keys a, Keys b, uint32_t *partners);

#endif
