/* How many registers a vector should span.
 *
 * Several make independent chains of arithmetic, which hide each other's latency, and they share the cost of branches,
 * barriers and tests of bounds. But they take longer to compile, and in a loop that lanes leave at different times more
 * of them wait for the last. If it gathers, more loads in flight make up for that, and tails.c takes over the last
 * lanes. */
#include "lir/cpu/plan.h"

/* In vector instructions, for all the registers together. */
enum { BUDGET = 700, MOST_REGISTERS = 4, MOST_DIVERGENT_REGISTERS = 2, SCATTERED_COST = 12, MATH_COST = 8 };

bool cpu_is_scattered(const LirValue *inst)
{
    if (!cpu_is_access(inst))
        return false;
    Shape offset = cpu_shape_of(lir_operand(inst, ACCESS_OFFSET));
    return !is_exact(offset) || offset.stride != (int64_t)cpu_accessed_type(inst)->size * (offset.stride != 0);
}

CpuProfile cpu_profile(const Plan *plan)
{
    CpuProfile profile = {0};
    uint32_t cost = 1, most = MOST_REGISTERS;
    CPU_EACH_INST(inst, plan->k->function) {
        bool scattered = cpu_is_scattered(inst);
        profile.scattered_accesses += scattered;
        cost += scattered ? SCATTERED_COST : inst->op == LIR_MATH ? MATH_COST : !is_exact(cpu_shape_of(inst));
    }
    VEC_EACH(CpuLoop *, loop, &plan->loops.loops)
        if (route_of(plan, (*loop)->header)->diverges && !profile.scattered_accesses)
            most = MOST_DIVERGENT_REGISTERS;
    for (profile.registers = most; profile.registers > 1 && profile.registers * cost > BUDGET;)
        profile.registers /= 2;
    return profile;
}
