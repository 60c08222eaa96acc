/* A directed graph as two arrays. Its nodes are numbers from 0, so it serves for any IR's blocks, and for calls. */
#ifndef WHORL_SPIRV_ANALYSIS_DIGRAPH_H
#define WHORL_SPIRV_ANALYSIS_DIGRAPH_H

#include "base/arena.h"

#define NO_NODE UINT32_MAX

/* The edges of node N go to targets[first[N]] ... targets[first[N + 1] - 1]. */
typedef struct Digraph {
    uint32_t count;
    const uint32_t *first; /* count + 1 of them, starting with 0. */
    const uint32_t *targets;
} Digraph;

static inline uint32_t edge_count(const Digraph *graph, uint32_t node)
{
    return graph->first[node + 1] - graph->first[node];
}

static inline const uint32_t *edges_of(const Digraph *graph, uint32_t node)
{
    return graph->targets + graph->first[node];
}

/* Declares `target`, the node at the end of each edge that leaves `node`. */
#define EACH_EDGE(target, graph, node)                                                                                 \
    for (uint32_t target, target##_at = (graph)->first[node], target##_end = (graph)->first[(node) + 1];               \
         target##_at < target##_end && (target = (graph)->targets[target##_at], true); target##_at++)

/* The graph with each edge turned round. Each node's edges are in rising order. */
Digraph digraph_reversed(Arena *arena, const Digraph *graph);

/* Spreads marks along the edges, in linear time: each node whose mark is NO_NODE, and that a marked node reaches, takes
 * the mark of one such node. */
void digraph_spread(Arena *arena, const Digraph *graph, uint32_t *marks);

#endif
