/* A merge sort from the bottom up: no input makes it slow, and it does not recurse. */
#include "base/sort.h"

static void merge(const uint64_t *from, uint64_t *to, size_t start, size_t middle, size_t end)
{
    size_t left = start, right = middle;
    for (size_t i = start; i < end; i++)
        to[i] = right == end || (left < middle && from[left] <= from[right]) ? from[left++] : from[right++];
}

void sort_numbers(Arena *arena, uint64_t *numbers, size_t count)
{
    uint64_t *merged = NEW_UNSET(arena, uint64_t, count);
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t start = 0; start < count; start += 2 * run)
            merge(numbers, merged, start, MIN(start + run, count), MIN(start + 2 * run, count));
        memcpy(numbers, merged, count * sizeof *numbers);
    }
}
