/* What the files that read one function share. Blocks are indexes into the function's. */
#ifndef WHORL_MLIR_DESERIALIZE_FUNCTION_H
#define WHORL_MLIR_DESERIALIZE_FUNCTION_H

#include "mlir/deserialize/deserializer.h"
#include "mlir/deserialize/regions.h"

typedef struct BlockReader {
    MlirBlock *entrance;  /* Where branches to it go. */
    MlirBlock *loop_head; /* Where the back edge goes, if it heads a loop's region. */
    MlirOp *merge;        /* Its merge instruction, if it heads a flattened construct. */
    const Inst *phis;
    uint32_t phi_count;
} BlockReader;

typedef struct FunctionReader {
    Deserializer *d;
    const Function *function;
    RegionPlan plan;
    BlockReader *blocks;
    Map edges;      /* From the labels of an edge to a block with phis, to the place of its ids in `incoming`. */
    Words incoming; /* For each such edge, an id for each phi. */
} FunctionReader;

static inline bool heads_loop(const FunctionReader *r, uint32_t index)
{
    return r->plan.regions[r->plan.blocks[index].heads].is_loop;
}

/* --- phis.c --- */

/* Finds its phis, and the blocks that its non-semantic instructions name. */
void deserialize_scan_block(FunctionReader *r, uint32_t index);
/* The values that a block's phis take on the edge from `source`. */
MlirValue **deserialize_incoming_values(FunctionReader *r, uint32_t source, uint32_t target);
/* A block with an argument for each of a block's phis. They take the phis' names unless they only pass values on. */
MlirBlock *deserialize_block_with_phis(FunctionReader *r, uint32_t index, bool passes_on);
void deserialize_bind_phis(FunctionReader *r, uint32_t index, MlirValue *const *values);

/* --- blocks.c --- */

/* All but the phis and the terminator. A flattened loop's merge op comes first, since the inliner may split the block
 * after it, and the back edge goes to the first part. */
void deserialize_body(FunctionReader *r, uint32_t index, MlirBlock *out);
MlirOp *deserialize_add_branch(Deserializer *d, MlirBlock *out, MlirBlock *target, MlirValue **arguments);
/* A terminator has no result, so the name in its location is free to be its block's. */
const MlirLocation *deserialize_terminator_location(FunctionReader *r, uint32_t index);
void deserialize_terminator(FunctionReader *r, uint32_t index, MlirBlock *out);
void deserialize_add_labels(FunctionReader *r, uint32_t index, MlirBlock *out);

#endif
