/* Which of a function's selections and loops become regions, which blocks each holds, and which values leave it. */
#ifndef WHORL_MLIR_DESERIALIZE_REGIONS_H
#define WHORL_MLIR_DESERIALIZE_REGIONS_H

#include "spirv/analysis/cfg.h"

/* The number of the function's own region. No construct has it, so it also stands for "none". */
enum { FUNCTION_REGION = 0 };

/* Blocks are indexes into the function's. */
typedef struct PlannedRegion {
    uint32_t header, merge, continue_target;
    bool is_loop;
    Words blocks;  /* Those that start a block of MLIR's, in order; not the header, and not the merge block. */
    Words exports; /* The ids that are defined inside and used outside. */

    uint32_t parent, depth;
    uint32_t enter, size; /* It holds the regions whose `enter` is one of the `size` numbers from its own. */
    uint32_t leader;      /* Itself, or once it is flattened a region around it. */
    uint32_t back_edge_count, back_edge_source;
} PlannedRegion;

typedef struct PlannedBlock {
    uint32_t heads, merges; /* The regions whose header and whose merge block it is. */
    uint32_t heads_flat;    /* The flattened construct whose header it is. */
    bool is_inlined;        /* It heads a loop whose op takes the place of the one branch to it. */
    bool is_unreachable;
    uint32_t labelled_by; /* The flattened construct whose merge block or continue target it is. */

    uint32_t owner; /* The construct around it. */
    uint32_t entry_count, entry_source;
} PlannedBlock;

typedef struct RegionPlan {
    PlannedBlock *blocks;
    PlannedRegion *regions;
    bool has_flat_return; /* A return lies in a flattened construct, and in no region. */
} RegionPlan;

/* The function must have a block. Fails on a block with no terminator, and on a branch to nowhere or to the entry. */
RegionPlan plan_regions(Arena *arena, const Functions *functions, const Function *function);

static inline bool region_holds(const RegionPlan *plan, uint32_t outer, uint32_t inner)
{
    return plan->regions[inner].enter - plan->regions[outer].enter < plan->regions[outer].size;
}

#endif
