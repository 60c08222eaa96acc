/* Reversing a graph by a counting sort, and spreading marks along its edges by a breadth-first search. */
#include "spirv/analysis/digraph.h"

Digraph digraph_reversed(Arena *arena, const Digraph *graph)
{
    uint32_t count = graph->count, edges = graph->first[count];
    /* A counting sort. The counts stand two places late, so that filling the lists moves them to where they belong. */
    uint32_t *first = NEW_ARRAY(arena, uint32_t, (size_t)count + 2), *targets = NEW_UNSET(arena, uint32_t, edges);
    for (uint32_t edge = 0; edge < edges; edge++)
        first[graph->targets[edge] + 2]++;
    for (uint32_t node = 0; node < count; node++)
        first[node + 2] += first[node + 1];
    for (uint32_t node = 0; node < count; node++) {
        EACH_EDGE(target, graph, node)
            targets[first[target + 1]++] = node;
    }
    return (Digraph){count, first, targets};
}

void digraph_spread(Arena *arena, const Digraph *graph, uint32_t *marks)
{
    uint32_t *queue = NEW_UNSET(arena, uint32_t, graph->count), end = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        if (marks[node] != NO_NODE)
            queue[end++] = node;
    }
    for (uint32_t at = 0; at < end; at++) {
        EACH_EDGE(target, graph, queue[at]) {
            if (marks[target] == NO_NODE) {
                marks[target] = marks[queue[at]];
                queue[end++] = target;
            }
        }
    }
}
