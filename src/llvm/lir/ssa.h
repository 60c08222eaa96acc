/* Builds SSA form for the slots of variables, by the lookup on demand of Braun and others (2013).
 *
 * First tell it of every store, block by block, and answer from `lir_ssa_stored` the loads that follow a store in their
 * block. Then answer the other loads from `lir_ssa_at_start`. That looks backward and leaves a phi at each join on the
 * way, so the cost follows the slot's live range. Some of those phis choose nothing. */
#ifndef WHORL_LLVM_LIR_SSA_H
#define WHORL_LLVM_LIR_SSA_H

#include "llvm/lir/flow.h"

typedef struct LirOpenPhi {
    LirValue *phi;
    uint32_t slot;
} LirOpenPhi;

typedef struct LirSsa LirSsa;
struct LirSsa {
    Arena *arena;
    LirFlow flow;
    /* What a slot holds before any store. If NULL, that is undefined. */
    LirValue *(*first_value)(LirSsa *ssa, uint32_t slot);

    Map at_start, at_end; /* By slot and block, into `values`. */
    LirValues values;
    VEC(LirOpenPhi) open;
};

void lir_ssa_store(LirSsa *ssa, uint32_t slot, const LirBlock *block, LirValue *value);
/* The block's latest store, or NULL. */
LirValue *lir_ssa_stored(const LirSsa *ssa, uint32_t slot, const LirBlock *block);
LirValue *lir_ssa_at_start(LirSsa *ssa, uint32_t slot, LirType type, LirBlock *start);
/* Gives the phis their edges. */
void lir_ssa_finish(LirSsa *ssa);

#endif
