/* Snapshots of a LIR function: its control flow and its values' users. Editing the function does not change them. */
#ifndef WHORL_LLVM_LIR_FLOW_H
#define WHORL_LLVM_LIR_FLOW_H

#include "llvm/lir/lir.h"

typedef struct LirNode {
    LirBlocks predecessors, successors; /* Each once. Only reachable blocks count as predecessors. */
    LirBlock *dominator;                /* The immediate one: NULL for the entry and for unreachable blocks. */
    uint32_t position;                  /* In `order`, or LIR_UNREACHED. */
    uint32_t enter, leave;              /* Its interval in a walk of the dominator tree. */
} LirNode;

#define LIR_UNREACHED UINT32_MAX

typedef struct LirFlow {
    LirBlocks order; /* The reachable blocks in reverse postorder. */
    LirNode *nodes;  /* By block id. */
} LirFlow;

/* Without dominators, which lir_find_dominators adds. */
LirFlow lir_flow(Arena *arena, const LirFunction *function);
void lir_find_dominators(Arena *arena, const LirFunction *function, LirFlow *flow);

/* A block dominates itself. Both must be reachable. */
static inline bool lir_dominates(const LirFlow *flow, const LirBlock *above, const LirBlock *below)
{
    const LirNode *outer = &flow->nodes[above->id], *inner = &flow->nodes[below->id];
    return outer->enter <= inner->enter && inner->leave <= outer->leave;
}

typedef struct LirUsers {
    Map index;
    VEC(LirValues) lists;
} LirUsers;

LirUsers lir_find_users(Arena *arena, const LirFunction *function);
/* An instruction is listed once for each operand by which it uses the value. Constants have no users. */
LirValues lir_users_of(const LirUsers *users, const LirValue *value);

/* Erases the blocks that the entry does not reach, and their edges in phis. Gives the flow of the rest. */
LirFlow lir_remove_unreachable(Arena *scratch, LirFunction *function);
/* Erases the instructions that no effect depends on. */
void lir_remove_dead(Arena *scratch, LirFunction *function);

#endif
