/* What the files that prepare a kernel for --check share. */
#ifndef WHORL_RUN_COMPILER_CHECK_CHECK_H
#define WHORL_RUN_COMPILER_CHECK_CHECK_H

#include "run/compiler/kernel.h"

/* model.c. Each of these reads the SPIR-V instruction from which the LIR instruction was made. */
CpuSemantics cpu_access_semantics(const Kernel *k, const LirValue *access);
/* Of a compare-exchange that finds another value. */
CpuSemantics cpu_failure_semantics(const Kernel *k, const LirValue *update);
/* Of the OpControlBarrier or the OpMemoryBarrier at this word. */
CpuSemantics cpu_barrier_semantics(const Kernel *k, uint32_t word);

/* races.c. It marks the regions and the barriers that spare the runtime work, and returns the reads that cannot race.
 */
typedef LIR_TABLE(bool) CpuSafeReads;
CpuSafeReads cpu_rule_out_races(Kernel *k);

static inline bool cpu_is_atomic(const LirValue *access)
{
    return access->op == CPU_UPDATE || access->flags & CPU_ATOMIC;
}

#endif
