/* A region's items are its strongly connected components, so that the graph between them has no cycle. */
#include "spirv/transform/structurize/regions.h"

#include "base/vec.h"

/* The edges among the item's blocks, by their places in its list, without those to its headers. */
static Digraph graph_inside(Regions *r, const RegionItem *outer, Region *region)
{
    for (uint32_t i = 0; i < outer->block_count; i++) {
        RegionBlock *block = &r->blocks[outer->blocks[i]];
        block->region = region->number;
        block->local = i;
        if (i < outer->header_count)
            block->heads = region->number;
    }
    uint32_t *first = NEW_ARRAY(r->arena, uint32_t, outer->block_count + 1);
    Words targets = {0};
    for (uint32_t i = 0; i < outer->block_count; i++) {
        EACH_EDGE(target, r->successors, outer->blocks[i]) {
            if (r->blocks[target].heads == region->number)
                region->continue_count++;
            else if (r->blocks[target].region == region->number)
                vec_push(r->arena, &targets, r->blocks[target].local);
        }
        first[i + 1] = targets.count;
    }
    return (Digraph){outer->block_count, first, targets.items};
}

typedef struct Components {
    const Digraph *graph;
    uint32_t *of_node; /* From 1, or 0 while the node is on the stack or not yet met. */
    uint32_t *order, *lowest, *next_edge;
    uint32_t *path, *stack;
    uint32_t met, path_size, stack_size, count;
} Components;

static void meet(Components *c, uint32_t node)
{
    c->order[node] = c->lowest[node] = ++c->met;
    c->path[c->path_size++] = c->stack[c->stack_size++] = node;
}

/* Tarjan's algorithm, with a stack of its own in place of recursion. */
static void search_components(Components *c, uint32_t root)
{
    for (meet(c, root); c->path_size;) {
        uint32_t node = c->path[c->path_size - 1];
        if (c->next_edge[node] < edge_count(c->graph, node)) {
            uint32_t target = edges_of(c->graph, node)[c->next_edge[node]];
            if (!c->order[target]) {
                meet(c, target);
                continue;
            }
            if (!c->of_node[target])
                c->lowest[node] = MIN(c->lowest[node], c->lowest[target]);
            c->next_edge[node]++;
            continue;
        }
        c->path_size--;
        if (c->lowest[node] == c->order[node]) {
            for (c->count++; !c->of_node[node];)
                c->of_node[c->stack[--c->stack_size]] = c->count;
        }
    }
}

static Components components_of(Arena *arena, const Digraph *graph)
{
    Components c = {.graph = graph};
    uint32_t **arrays[] = {&c.of_node, &c.order, &c.lowest, &c.next_edge, &c.path, &c.stack};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = NEW_ARRAY(arena, uint32_t, graph->count);
    for (uint32_t node = 0; node < graph->count; node++) {
        if (!c.order[node])
            search_components(&c, node);
    }
    return c;
}

/* Sorts the blocks into their items, headers first. */
static void fill_items(Regions *r, const RegionItem *outer, const Components *components, RegionItem *items,
                       bool flatten)
{
    const Digraph *graph = components->graph;
    const uint32_t *item_of = components->of_node;
    bool *is_entered = NEW_ARRAY(r->arena, bool, graph->count);
    for (uint32_t i = 0; i < graph->count; i++) {
        items[item_of[i]].block_count++;
        is_entered[i] |= flatten || i < outer->header_count;
        EACH_EDGE(target, graph, i) {
            if (item_of[target] == item_of[i])
                items[item_of[i]].is_loop = true;
            else
                is_entered[target] = true;
        }
    }
    uint32_t *room = NEW_UNSET(r->arena, uint32_t, graph->count);
    for (uint32_t item = 1; item <= components->count; item++) {
        items[item].blocks = room;
        room += items[item].block_count;
        items[item].block_count = 0;
    }
    for (int headers = 1; headers >= 0; headers--) {
        for (uint32_t i = 0; i < graph->count; i++) {
            RegionItem *item = &items[item_of[i]];
            if (is_entered[i] != headers)
                continue;
            item->blocks[item->block_count++] = outer->blocks[i];
            item->header_count += is_entered[i];
            r->blocks[outer->blocks[i]].item = item_of[i];
        }
    }
}

/* Edges are listed last first, so that the reverse postorder keeps the order of a branch's targets. */
static Digraph graph_of_items(Regions *r, const RegionItem *outer, const Components *components, RegionItem *items)
{
    uint32_t *first = NEW_ARRAY(r->arena, uint32_t, components->count + 2);
    Words targets = {0};
    for (uint32_t i = outer->header_count; i-- > 0;)
        vec_push(r->arena, &targets, components->of_node[i]);
    first[REGION_START + 1] = targets.count;
    for (uint32_t item = 1; item <= components->count; item++) {
        for (uint32_t i = items[item].block_count; i-- > 0;) {
            uint32_t node = r->blocks[items[item].blocks[i]].local;
            for (uint32_t edge = edge_count(components->graph, node); edge-- > 0;) {
                uint32_t target = components->of_node[edges_of(components->graph, node)[edge]];
                if (target != item)
                    vec_push(r->arena, &targets, target);
            }
        }
        first[item + 1] = targets.count;
    }
    VEC_EACH(const uint32_t, target, &targets)
        items[*target].entry_count++;
    return (Digraph){components->count + 1, first, targets.items};
}

Region region_inside(Regions *r, const RegionItem *item, bool flatten)
{
    Region region = {.number = ++r->count};
    Digraph graph = graph_inside(r, item, &region);
    Components components = components_of(r->arena, &graph);
    region.items = NEW_ARRAY(r->arena, RegionItem, components.count + 1);
    fill_items(r, item, &components, region.items, flatten);
    for (uint32_t i = 1; i <= components.count; i++) {
        for (uint32_t header = 0; header < region.items[i].header_count; header++) {
            RegionBlock *block = &r->blocks[region.items[i].blocks[header]];
            if (block->heads != region.number)
                block->key = r->key_count++;
        }
    }
    Digraph successors = graph_of_items(r, item, &components, region.items);
    Digraph predecessors = digraph_reversed(r->arena, &successors);
    Dominators tree = dominators_of(r->arena, &successors, &predecessors, REGION_START);
    region.children = dominator_children(r->arena, &tree, successors.count);
    return region;
}
