/* A function's graph as nested regions with no cycles.
 *
 * A region is the whole function or the body of a loop. Its items are its blocks and, each as one item, the loops just
 * inside it. A loop is a strongly connected component; its headers are all the blocks at which it is entered, so an
 * irreducible loop is one with several. Edges to the headers are left out of the body, which breaks its cycles. */
#ifndef WHORL_SPIRV_TRANSFORM_STRUCTURIZE_REGIONS_H
#define WHORL_SPIRV_TRANSFORM_STRUCTURIZE_REGIONS_H

#include "spirv/analysis/cfg.h"

typedef struct RegionItem {
    uint32_t *blocks; /* The headers come first. */
    uint32_t block_count, header_count;
    bool is_loop;
    bool is_placed;
    uint32_t entry_count; /* Of the region's edges that lead to it. */
} RegionItem;

/* It leads to each of the region's headers, and holds no block. */
enum { REGION_START = 0 };

typedef struct Region {
    uint32_t number;
    RegionItem *items;
    Digraph children;        /* The items' dominator tree. Children are in an order that every edge follows. */
    uint32_t continue_count; /* Of the edges back to its headers. */
} Region;

/* Of a block, in the latest region that was made and holds it. */
typedef struct RegionBlock {
    uint32_t region, item;
    uint32_t heads; /* The number of the region of which it is a header. */
    uint32_t key;   /* A number that stands for it as a target. A loop's headers have consecutive keys. */
    uint32_t local; /* Its place in the region's list of blocks. */
} RegionBlock;

typedef struct Regions {
    Arena *arena;
    const Digraph *successors;
    RegionBlock *blocks;
    uint32_t count, key_count;
} Regions;

/* The region inside an item. With `flatten`, each block of a loop in it becomes a header, so no loop is deeper. */
Region region_inside(Regions *regions, const RegionItem *item, bool flatten);

#endif
