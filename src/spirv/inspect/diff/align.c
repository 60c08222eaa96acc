/* Patience diff (Cohen), and then Myers' greedy algorithm (1986) in the gaps that it leaves.
 *
 * Myers' algorithm alone takes time in step with the length times the number of edits. So it is cut off after a number
 * of edits, and goes on from the furthest point that it has reached. That could lose its place after a long insertion,
 * which the anchors of the first step prevent. */
#include "spirv/inspect/diff/align.h"

#include "base/map.h"

#include <assert.h>

enum { MOST_EDITS = 512, UNREACHED = -1 };

/* The parts of the two sequences that lie between two pairs. */
typedef struct Gap {
    const uint64_t *a, *b;
    int32_t a_count, b_count;
    uint32_t *partners; /* Of the items of `a`. */
    uint32_t b_first;   /* The index of `b` in its whole sequence. */
} Gap;

uint32_t *partners_new(Arena *arena, uint32_t count)
{
    return memset(NEW_UNSET(arena, uint32_t, count), UINT8_MAX, count * sizeof(uint32_t));
}

/* --- Patience: the longest rising run of the keys that each side has just once --- */

/* From each key to its index plus one, or to NO_PARTNER if it is repeated. */
static Map index_keys(Arena *arena, const uint64_t *keys, int32_t count)
{
    Map places = {0};
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        uint32_t *place = map_at(arena, &places, keys[i]);
        *place = *place ? NO_PARTNER : i + 1;
    }
    return places;
}

static void pair_unique_keys(Arena *arena, Gap gap)
{
    Map in_a = index_keys(arena, gap.a, gap.a_count), in_b = index_keys(arena, gap.b, gap.b_count);
    /* For each length of a run, the item of `a` that ends one the earliest in `b`; and each item's predecessor. */
    uint32_t *ends = NEW_UNSET(arena, uint32_t, (size_t)gap.a_count), longest = 0;
    uint32_t *before = NEW_UNSET(arena, uint32_t, (size_t)gap.a_count);
    for (uint32_t i = 0; i < (uint32_t)gap.a_count; i++) {
        uint32_t place = map_get(&in_b, gap.a[i]), low = 0, high = longest;
        if (place == 0 || place == NO_PARTNER || map_get(&in_a, gap.a[i]) == NO_PARTNER)
            continue;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            if (map_get(&in_b, gap.a[ends[middle]]) < place)
                low = middle + 1;
            else
                high = middle;
        }
        before[i] = low ? ends[low - 1] : NO_PARTNER;
        ends[low] = i;
        longest = MAX(longest, low + 1);
    }
    for (uint32_t i = longest ? ends[longest - 1] : NO_PARTNER; i != NO_PARTNER; i = before[i])
        gap.partners[i] = gap.b_first + map_get(&in_b, gap.a[i]) - 1;
}

/* --- Myers: a path on the diagonal k has passed x items of `a`, and x - k of `b` --- */

/* The x of the furthest path with so many edits on that diagonal, in a triangular table. */
static int32_t *furthest(int32_t *table, int32_t edits, int32_t k)
{
    return &table[edits * (edits + 1) / 2 + (k + edits) / 2];
}

/* The x at which the best path enters the diagonal by its last edit. `from` gets the diagonal that it leaves. */
static int32_t entry_of(const Gap *gap, int32_t *table, int32_t edits, int32_t k, int32_t *from)
{
    *from = 0;
    if (edits == 0)
        return 0;
    int32_t inserting = k < edits ? *furthest(table, edits - 1, k + 1) : UNREACHED;
    int32_t deleting = k > -edits ? *furthest(table, edits - 1, k - 1) : UNREACHED;
    inserting = inserting - k <= gap->b_count ? inserting : UNREACHED;
    deleting = deleting != UNREACHED && deleting < gap->a_count ? deleting + 1 : UNREACHED;
    *from = inserting >= deleting ? k + 1 : k - 1;
    return MAX(inserting, deleting);
}

/* Pairs the items along the path that gets furthest, and returns the rest of the gap. */
static Gap pair_along_best_path(Gap gap, int32_t *table)
{
    int32_t best_edits = 0, best_k = 0, passed = 0, from;
    for (int32_t edits = 0; edits <= MOST_EDITS && passed < gap.a_count + gap.b_count; edits++) {
        for (int32_t k = -edits; k <= edits; k += 2) {
            int32_t x = entry_of(&gap, table, edits, k, &from);
            while (x != UNREACHED && x < gap.a_count && x - k < gap.b_count && gap.a[x] == gap.b[x - k])
                x++;
            *furthest(table, edits, k) = x;
            if (x != UNREACHED && 2 * x - k > passed) {
                passed = 2 * x - k;
                best_edits = edits;
                best_k = k;
            }
        }
    }
    assert(passed > 0);
    for (int32_t edits = best_edits, k = best_k; edits >= 0; edits--, k = from) {
        for (int32_t x = entry_of(&gap, table, edits, k, &from); x < *furthest(table, edits, k); x++)
            gap.partners[x] = gap.b_first + (uint32_t)(x - k);
    }
    int32_t x = *furthest(table, best_edits, best_k), y = x - best_k;
    return (Gap){gap.a + x, gap.b + y, gap.a_count - x, gap.b_count - y, gap.partners + x, gap.b_first + (uint32_t)y};
}

/* The next gap that has items on both sides, from the item `*next` of `a` on. It is empty if there is none. */
static Gap next_gap(Keys a, Keys b, uint32_t *partners, uint32_t *next)
{
    while (*next < a.count) {
        uint32_t first = *next, end = first, b_first = first ? partners[first - 1] + 1 : 0;
        while (end < a.count && partners[end] == NO_PARTNER)
            end++;
        uint32_t b_end = end < a.count ? partners[end] : b.count;
        *next = end + 1;
        if (first < end && b_first < b_end)
            return (Gap){a.items + first,        b.items + b_first,
                         (int32_t)(end - first), (int32_t)(b_end - b_first),
                         partners + first,       b_first};
    }
    return (Gap){0};
}

void align(Arena *arena, Keys a, Keys b, uint32_t *partners)
{
    int32_t *table = NEW_UNSET(arena, int32_t, (size_t)(MOST_EDITS + 1) * (MOST_EDITS + 2) / 2);
    uint32_t next = 0;
    for (Gap gap; (gap = next_gap(a, b, partners, &next)).a_count;)
        pair_unique_keys(arena, gap);
    next = 0;
    for (Gap gap; (gap = next_gap(a, b, partners, &next)).a_count;) {
        while (gap.a_count && gap.b_count)
            gap = pair_along_best_path(gap, table);
    }
}
