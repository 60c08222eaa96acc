/* What the files that prepare a kernel for --check share. */
#ifndef WHORL_RUN_COMPILER_CHECK_CHECK_H
#define WHORL_RUN_COMPILER_CHECK_CHECK_H

#include "run/compiler/kernel.h"

enum {
    CPU_BOTH_WAYS = MemorySemanticsAcquireRelease | MemorySemanticsSequentiallyConsistent,
    CPU_GLOBAL_BITS = MemorySemanticsUniformMemory | MemorySemanticsCrossWorkgroupMemory,
};

/* A Scope and the bits of MemorySemantics. */
typedef struct CpuOrder {
    uint32_t scope, bits;
} CpuOrder;

typedef struct CpuOrderCase {
    CpuOrder order;
    LirValue *condition;
} CpuOrderCase;
typedef VEC(CpuOrderCase) CpuOrderCases;

/* orders.c. Just one of the conditions holds. */
CpuOrderCases cpu_order_cases(Kernel *k, LirBuilder *b, LirValue *scope, LirValue *semantics);

/* model.c. Each of these reads the SPIR-V instruction from which the LIR instruction was made. */
/* A scope or semantics that the kernel computes counts as the weakest. */
CpuSemantics cpu_access_semantics(const Kernel *k, const LirValue *access);
CpuSemantics cpu_atomic_semantics(const Kernel *k, CpuOrder order);
/* Of the OpControlBarrier or the OpMemoryBarrier at this word. */
CpuSemantics cpu_barrier_semantics(const Kernel *k, uint32_t word, CpuOrder order);

/* coherence.c. The region is NULL if it is not known. */
typedef enum CpuCoherence { CPU_INCOHERENT, CPU_PERHAPS_COHERENT, CPU_COHERENT } CpuCoherence;
CpuCoherence cpu_declared_coherence(const Kernel *k, Id pointer, const CpuRegion *region);

/* races.c. It marks the regions and the barriers that spare the runtime work, and returns the reads that cannot race.
 */
typedef LIR_TABLE(bool) CpuSafeReads;
CpuSafeReads cpu_rule_out_races(Kernel *k);

static inline bool cpu_is_atomic(const LirValue *access)
{
    return access->op == CPU_UPDATE || access->flags & CPU_ATOMIC;
}

#endif
