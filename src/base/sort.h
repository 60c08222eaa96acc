/* Sorting in an arena's memory, which qsort would take from malloc. */
#ifndef WHORL_BASE_SORT_H
#define WHORL_BASE_SORT_H

#include "base/arena.h"

/* Into rising order. To sort records by a key, sort the pair_key of each one's key and index. */
void sort_numbers(Arena *arena, uint64_t *numbers, size_t count);

#endif
