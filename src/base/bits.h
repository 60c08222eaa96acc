/* Sets of small numbers, as arrays of 64-bit words. */
#ifndef WHORL_BASE_BITS_H
#define WHORL_BASE_BITS_H

#include "base/arena.h"

#define BITS_WORDS(count) (((size_t)(count) + 63) / 64)

static inline uint64_t *bits_new(Arena *arena, size_t count)
{
    return NEW_ARRAY(arena, uint64_t, BITS_WORDS(count));
}

static inline bool bits_has(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

/* Returns whether the number is new to the set. */
static inline bool bits_add(uint64_t *bits, size_t index)
{
    bool added = !bits_has(bits, index);
    bits[index / 64] |= (uint64_t)1 << index % 64;
    return added;
}

static inline void bits_remove(uint64_t *bits, size_t index)
{
    bits[index / 64] &= ~((uint64_t)1 << index % 64);
}

#endif
