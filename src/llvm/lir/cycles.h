/* The natural loops of a LIR function: for each block that a branch leads back to, the blocks on the ways back. */
#ifndef WHORL_LLVM_LIR_CYCLES_H
#define WHORL_LLVM_LIR_CYCLES_H

#include "llvm/lir/flow.h"

/* A loop is known by its header. Either is NULL where there is no such loop. */
typedef struct LirCycle {
    LirBlock *header; /* Of the innermost loop that the block is in, which may be its own. */
    LirBlock *outer;  /* For a header: of the loop around its own. */
} LirCycle;

/* By block id. The flow must have its dominators. A cycle with several entries is no loop. */
const LirCycle *lir_find_cycles(Arena *arena, const LirFunction *function, const LirFlow *flow);

static inline bool lir_heads_cycle(const LirCycle *cycles, const LirBlock *block)
{
    return cycles[block->id].header == block;
}

#endif
