/* How many registers a vector should span.
 *
 * Several make independent chains of arithmetic, which hide each other's latency, and they share the cost of branches,
 * barriers and tests of bounds. But they take longer to compile, and in a loop that lanes leave at different times more
 * of them wait for the last. If it gathers, more loads in flight make up for that, and tails.c takes over the last
 * lanes.
 *
 * No width suits a kernel that does little but walk through rows of uneven length, as of a sparse matrix. Each lane
 * would gather what scalar code reads in order, and half of them would idle. */
#include "run/compiler/vectorize/plan.h"

/* In vector instructions, for all the registers together. */
enum { BUDGET = 700, SCATTERED_COST = 12, MATH_COST = 8, PARTING_COST = 4 };
/* With the 16 narrow registers that came before AVX-512, four spill in all but the least code, and one leaves the CPU
 * waiting for each result. Where there are barriers, sharing their cost counts for more than either. */
enum { NARROW_BUDGET_OF_FOUR = 300, NARROW_BUDGET_OF_TWO = 3000 };
enum { MOST_REGISTERS = 4, MOST_DIVERGENT_REGISTERS = 2 };
/* A loop that walks a row, and the cost of the rest of its kernel. With one gather, vectors are still ahead. */
enum { FEWEST_GATHERS = 2, INSTRUCTIONS_PER_GATHER = 10, LONGEST_STEP = 16, MOST_BESIDE_WALKS = 120 };

bool cpu_is_scattered(const VectorPlan *plan, const LirValue *inst)
{
    if (!cpu_is_access(inst))
        return false;
    LaneShape offset = cpu_shape_of(plan, lir_operand(inst, ACCESS_OFFSET));
    return !is_exact(offset) || (offset.stride && offset.stride != (int64_t)cpu_accessed_type(inst)->size);
}

static uint32_t cost_of(const VectorPlan *plan, const LirValue *inst)
{
    if (cpu_is_scattered(plan, inst))
        return SCATTERED_COST;
    if (inst == inst->block->last && !plan->k->options.has_avx512 && !branches_uniformly(plan, inst->block))
        return PARTING_COST;
    return inst->op == CPU_MATH ? MATH_COST : !is_exact(cpu_shape_of(plan, inst));
}

/* Whether an offset moves on by a little in each iteration. The terms of a sum are in the order of memory.c. */
static bool advances(const CpuLoops *loops, const CpuLoop *loop, const LirValue *offset)
{
    while (offset->op == LIR_ADD || offset->op == LIR_SEXT || offset->op == LIR_ZEXT || offset->op == LIR_TRUNC ||
           (offset->op == LIR_MUL && lir_operand(offset, 1)->op == LIR_INT))
        offset = lir_operand(offset, 0);
    const LirValue *step = cpu_step_of(loops, loop, offset);
    int64_t by = step && step->op == LIR_INT ? sign_extend(step->bits, step->type->width) : 0;
    return by && by >= -LONGEST_STEP && by <= LONGEST_STEP;
}

/* The loop's cost if it walks through rows, and else 0. */
static uint32_t cost_of_walk(const VectorPlan *plan, const CpuLoop *loop)
{
    if (loop->has_inner || !route_of(plan, loop->header)->diverges)
        return 0;
    uint32_t gathers = 0, cost = 0;
    bool in_order = false;
    for (uint32_t position = loop->first; position <= loop->last; position++)
        LIR_EACH_INST(inst, plan->loops.order.items[position]) {
            cost += cost_of(plan, inst);
            gathers += cpu_is_scattered(plan, inst);
            in_order |= cpu_is_scattered(plan, inst) && advances(&plan->loops, loop, lir_operand(inst, ACCESS_OFFSET));
        }
    bool mostly_gathers = cpu_loop_size(&plan->loops, loop) <= gathers * INSTRUCTIONS_PER_GATHER;
    return in_order && gathers >= FEWEST_GATHERS && mostly_gathers ? cost : 0;
}

static bool is_best_scalar(const VectorPlan *plan, uint32_t cost)
{
    uint32_t in_walks = 0;
    VEC_EACH(CpuLoop *, loop, &plan->loops.loops) {
        uint32_t own = cost_of_walk(plan, *loop);
        if (!own && !(*loop)->has_inner)
            return false;
        in_walks += own;
    }
    return in_walks && cost - in_walks <= MOST_BESIDE_WALKS;
}

static bool is_narrow(const Kernel *k)
{
    return !k->options.has_avx512 && !k->has_barriers;
}

static uint32_t budget_for(const Kernel *k, uint32_t registers)
{
    if (!is_narrow(k))
        return BUDGET;
    return registers > 2 ? NARROW_BUDGET_OF_FOUR : NARROW_BUDGET_OF_TWO;
}

CpuProfile cpu_profile(const VectorPlan *plan)
{
    CpuProfile profile = {.registers = MOST_REGISTERS};
    uint32_t cost = 1, gathers = 0;
    CPU_EACH_INST(inst, plan->k->function) {
        profile.scattered_accesses += cpu_is_scattered(plan, inst);
        gathers += inst->op == CPU_READ && !is_exact(cpu_shape_of(plan, lir_operand(inst, ACCESS_OFFSET))) &&
                   !cpu_seems_contiguous(plan, inst);
        cost += cost_of(plan, inst);
    }
    VEC_EACH(CpuLoop *, loop, &plan->loops.loops)
        if (route_of(plan, (*loop)->header)->diverges && !profile.scattered_accesses)
            profile.registers = MOST_DIVERGENT_REGISTERS;
    /* AVX2's gather is so many steps that more of them side by side mostly spill. */
    if (is_narrow(plan->k) && gathers)
        profile.registers = gathers * SCATTERED_COST > cost / 2 ? 1 : 2;
    while (profile.registers > 1 && profile.registers * cost > budget_for(plan->k, profile.registers))
        profile.registers /= 2;
    if (plan->k->may_be_scalar && is_best_scalar(plan, cost))
        profile.registers = 0;
    return profile;
}
