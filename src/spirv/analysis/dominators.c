/* Lengauer and Tarjan's algorithm, with path compression. The iterative algorithms are shorter, but take quadratic time
 * on long chains of blocks that branch to one exit. */
#include "spirv/analysis/dominators.h"

#include <assert.h>

/* A reached node. Vertices are numbered from 1 in the search's preorder, and 0 stands for none. */
typedef struct Vertex {
    uint32_t node, parent, next_edge;
    uint32_t semidominator, dominator;
    uint32_t ancestor, best;    /* The forest of vertices done so far, and the least semidominator on a path in it. */
    uint32_t bucket, in_bucket; /* The list of vertices whose semidominator this is, and the link in such a list. */
} Vertex;

typedef struct DominatorSearch {
    Vertex *vertices;
    uint32_t *numbers; /* Of each node. */
    uint32_t *path;
    uint32_t count;
} DominatorSearch;

static uint32_t visit(DominatorSearch *s, const Digraph *graph, uint32_t node, uint32_t parent)
{
    uint32_t number = ++s->count;
    s->numbers[node] = number;
    s->vertices[number] = (Vertex){node, parent, graph->first[node], .semidominator = number, .best = number};
    return number;
}

/* Numbers the nodes, and writes them in postorder downward from `order_end`. */
static void search(DominatorSearch *s, const Digraph *graph, uint32_t root, uint32_t *order_end)
{
    for (uint32_t at = visit(s, graph, root, 0); at;) {
        Vertex *vertex = &s->vertices[at];
        if (vertex->next_edge == graph->first[vertex->node + 1]) {
            *--order_end = vertex->node;
            at = vertex->parent;
            continue;
        }
        uint32_t target = graph->targets[vertex->next_edge++];
        if (!s->numbers[target])
            at = visit(s, graph, target, at);
    }
}

/* The vertex with the least semidominator between `start` and its root in the forest. */
static uint32_t best_on_path(DominatorSearch *s, uint32_t start)
{
    Vertex *vertices = s->vertices;
    uint32_t depth = 0;
    for (uint32_t at = start; vertices[vertices[at].ancestor].ancestor; at = vertices[at].ancestor)
        s->path[depth++] = at;
    while (depth) {
        Vertex *vertex = &vertices[s->path[--depth]], *above = &vertices[vertex->ancestor];
        if (vertices[above->best].semidominator < vertices[vertex->best].semidominator)
            vertex->best = above->best;
        vertex->ancestor = above->ancestor;
    }
    return vertices[start].best;
}

static void find_dominators(DominatorSearch *s, const Digraph *predecessors)
{
    Vertex *vertices = s->vertices;
    for (uint32_t at = s->count; at > 1; at--) {
        Vertex *vertex = &vertices[at], *parent = &vertices[vertex->parent];
        EACH_EDGE(source, predecessors, vertex->node) {
            if (s->numbers[source]) {
                uint32_t found = vertices[best_on_path(s, s->numbers[source])].semidominator;
                vertex->semidominator = MIN(vertex->semidominator, found);
            }
        }
        vertex->in_bucket = vertices[vertex->semidominator].bucket;
        vertices[vertex->semidominator].bucket = at;
        vertex->ancestor = vertex->parent;
        for (; parent->bucket; parent->bucket = vertices[parent->bucket].in_bucket) {
            uint32_t best = best_on_path(s, parent->bucket);
            Vertex *waiting = &vertices[parent->bucket];
            waiting->dominator = vertices[best].semidominator < waiting->semidominator ? best : vertex->parent;
        }
    }
    for (uint32_t at = 2; at <= s->count; at++) {
        if (vertices[at].dominator != vertices[at].semidominator)
            vertices[at].dominator = vertices[vertices[at].dominator].dominator;
    }
}

/* Gives each subtree a run of numbers. `next` is scratch: the first number that is still free in each node's run. */
static void number_intervals(DominatorNode *nodes, const uint32_t *order, uint32_t reached, uint32_t *next)
{
    for (uint32_t rank = reached - 1; rank > 0; rank--)
        nodes[nodes[order[rank]].parent].size += nodes[order[rank]].size;
    for (uint32_t rank = 0; rank < reached; rank++) {
        DominatorNode *node = &nodes[order[rank]];
        node->rank = rank;
        node->enter = rank ? next[node->parent] : 0;
        if (rank)
            next[node->parent] += node->size;
        next[order[rank]] = node->enter + 1;
    }
}

Dominators dominators_of(Arena *arena, const Digraph *successors, const Digraph *predecessors, uint32_t root)
{
    assert(root < successors->count && predecessors->count == successors->count);
    uint32_t count = successors->count, *order_end = NEW_UNSET(arena, uint32_t, count) + count;
    DominatorSearch s = {
        .vertices = NEW_UNSET(arena, Vertex, (size_t)count + 1),
        .numbers = NEW_ARRAY(arena, uint32_t, count),
        .path = NEW_UNSET(arena, uint32_t, count),
    };
    s.vertices[0] = (Vertex){.node = NO_NODE};
    search(&s, successors, root, order_end);
    find_dominators(&s, predecessors);

    DominatorNode *nodes = NEW_UNSET(arena, DominatorNode, count);
    for (uint32_t node = 0; node < count; node++) {
        uint32_t parent = s.vertices[s.vertices[s.numbers[node]].dominator].node;
        nodes[node] = (DominatorNode){.parent = parent, .rank = NO_NODE, .enter = count + node, .size = 1};
    }
    number_intervals(nodes, order_end - s.count, s.count, s.path);
    return (Dominators){nodes, order_end - s.count, s.count};
}

Digraph dominator_children(Arena *arena, const Dominators *tree, uint32_t count)
{
    uint32_t *first = NEW_ARRAY(arena, uint32_t, (size_t)count + 2);
    uint32_t *targets = NEW_UNSET(arena, uint32_t, tree->reached);
    for (uint32_t rank = 1; rank < tree->reached; rank++)
        first[tree->nodes[tree->order[rank]].parent + 2]++;
    for (uint32_t node = 0; node < count; node++)
        first[node + 2] += first[node + 1];
    for (uint32_t rank = 1; rank < tree->reached; rank++)
        targets[first[tree->nodes[tree->order[rank]].parent + 1]++] = tree->order[rank];
    return (Digraph){count, first, targets};
}
