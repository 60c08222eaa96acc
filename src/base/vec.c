/* The growth of an array, which the macros leave out of line. */
#include "base/vec.h"

#include "base/job.h"

void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > UINT32_MAX / 2)
        job_out_of_memory(arena->job);
    size_t grown = MAX(wanted, MAX(2 * (size_t)*capacity, 4));
    items = arena_grow(arena, items, *capacity * item_size, array_size(grown, item_size));
    *capacity = (uint32_t)grown;
    return items;
}
