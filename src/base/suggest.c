/* "Did you mean": the nearest name by edits of one letter, where a swap of neighbours is one edit and case is free. */
#include "base/report.h"

enum { LONGEST_NAME = 80 };

static bool same_letter(char a, char b)
{
    return a == b || (is_letter(a) && (a ^ b) == ('a' ^ 'A'));
}

static size_t edit_distance(Str a, Str b, size_t limit)
{
    uint8_t costs[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b.size; j++)
        costs[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t least = costs[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= b.size; j++) {
            int cost = costs[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
            cost = MIN(cost, MIN(costs[i - 1][j], costs[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                cost = MIN(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = (uint8_t)cost;
            least = MIN(least, (size_t)cost);
        }
        if (least >= limit) /* No later row costs less. */
            return limit;
    }
    return costs[a.size][b.size];
}

void suggestion_consider(Suggestion *suggestion, Str candidate)
{
    size_t longer = MAX(suggestion->wanted.size, candidate.size),
           shorter = MIN(suggestion->wanted.size, candidate.size);
    if (longer > LONGEST_NAME || longer - shorter >= suggestion->distance)
        return;
    size_t distance = edit_distance(suggestion->wanted, candidate, suggestion->distance);
    if (distance < suggestion->distance && distance < shorter) {
        suggestion->distance = distance;
        suggestion->best = candidate;
    }
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion, const char *prefix)
{
    return suggestion->best.size ? arena_format(arena, "; did you mean %s%.*s?", prefix, STR_ARG(suggestion->best))
                                 : "";
}
