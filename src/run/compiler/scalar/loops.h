/* The loops of a function whose control flow is reducible, and an order of its blocks that suits masked execution.
 *
 * In that order every edge but a loop's back edge goes forward, a loop's blocks stand together, and so do the blocks
 * below any one block in the tree of parents. */
#ifndef WHORL_RUN_COMPILER_SCALAR_LOOPS_H
#define WHORL_RUN_COMPILER_SCALAR_LOOPS_H

#include "run/compiler/kernel.h"

typedef struct CpuLoop {
    struct CpuLoop *outer;
    LirBlock *preheader, *header;
    uint32_t first, last; /* The positions of its header and its last block. */
    uint32_t depth;       /* 1 for an outermost loop. */
    bool has_inner;
    bool has_barrier; /* Only a vectorizer's plan finds this. */
    uint32_t copies;  /* How many a pass is about to make of it. */
} CpuLoop;

typedef struct CpuPlace {
    CpuLoop *loop;    /* The innermost, or NULL. */
    LirBlock *parent; /* The nearest dominator that is in no loop which the block is outside of. */
    uint32_t position;
} CpuPlace;

typedef struct CpuLoops {
    LirFlow flow;
    LirBlocks order;
    CpuPlace *places; /* By block id. */
    VEC(CpuLoop *) loops;
} CpuLoops;

/* In the kernel's scratch arena. */
CpuLoops cpu_find_loops(Kernel *k);

/* What each iteration adds to a phi of the loop's header, if that is the same in all of them; or else NULL. */
LirValue *cpu_step_of(const CpuLoops *loops, const CpuLoop *loop, const LirValue *value);

/* copies.c */
uint32_t cpu_loop_size(const CpuLoops *loops, const CpuLoop *loop);
/* Makes all phis go through variables, and whatever leaves a loop that is to be copied. */
void cpu_demote_results(Kernel *k, const CpuLoops *loops);
CpuCopies cpu_copy_loop(Kernel *k, const CpuLoops *loops, const CpuLoop *loop);

static inline CpuLoop *cpu_loop_of(const CpuLoops *loops, const LirBlock *block)
{
    return loops->places[block->id].loop;
}

static inline uint32_t cpu_position(const CpuLoops *loops, const LirBlock *block)
{
    return loops->places[block->id].position;
}

static inline bool cpu_loop_has(const CpuLoop *loop, uint32_t position)
{
    return loop->first <= position && position <= loop->last;
}

#endif
