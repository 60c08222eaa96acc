/* Dominator trees and reverse postorder of any graph, in O(E log N) time and with no recursion. */
#ifndef WHORL_SPIRV_ANALYSIS_DOMINATORS_H
#define WHORL_SPIRV_ANALYSIS_DOMINATORS_H

#include "spirv/analysis/digraph.h"

typedef struct DominatorNode {
    uint32_t parent;      /* The immediate dominator; NO_NODE for the root and for what it does not reach. */
    uint32_t rank;        /* The node's place in `order`; NO_NODE if the root does not reach it. */
    uint32_t enter, size; /* The node dominates those whose `enter` is one of the `size` numbers from its own. */
} DominatorNode;

typedef struct Dominators {
    const DominatorNode *nodes;
    /* The nodes that the root reaches, in the reverse postorder of a search that takes each node's edges in order.
     * A node comes after its dominators. */
    const uint32_t *order;
    uint32_t reached;
} Dominators;

/* `predecessors` is the reverse of `successors`. */
Dominators dominators_of(Arena *arena, const Digraph *successors, const Digraph *predecessors, uint32_t root);

static inline bool is_reached(const Dominators *tree, uint32_t node)
{
    return tree->nodes[node].rank != NO_NODE;
}

/* A node dominates itself. One that is not reached dominates no other, and no other dominates it. */
static inline bool dominates(const Dominators *tree, uint32_t above, uint32_t below)
{
    return tree->nodes[below].enter - tree->nodes[above].enter < tree->nodes[above].size;
}

/* Whether an edge between reached nodes goes back to one that the search had not left. If its target does not dominate
 * its source, the graph is irreducible. */
static inline bool is_back_edge(const Dominators *tree, uint32_t from, uint32_t to)
{
    return tree->nodes[to].rank <= tree->nodes[from].rank;
}

/* The tree as a graph: from each of `count` nodes to those that it immediately dominates, in reverse postorder. */
Digraph dominator_children(Arena *arena, const Dominators *tree, uint32_t count);

#endif
