/* Unrolls, in full, the small innermost loops whose number of iterations is a constant.
 *
 * Their indices become constants, so private arrays turn into registers and tests of bounds fall away. The pass only
 * lays copies end to end; promotion and the simplifier do the rest. */
#include "run/compiler/scalar/loops.h"

enum { MOST_ITERATIONS = 32, MOST_INSTRUCTIONS = 800, MOST_GROWTH = 4000, MOST_STEPS = 4 };

/* The value in an iteration where `counter` is `now`, if it is a few operations on that and constants; or else NULL. */
static LirValue *evaluate(LirBlock *trial_block, LirValue *value, const LirValue *counter, LirValue *now, int steps)
{
    if (value->op == LIR_INT || value == counter)
        return value == counter ? now : value;
    bool foldable = lir_is_binary(value->op) || lir_is_cast(value->op) || value->op == LIR_ICMP;
    if (!steps || !foldable)
        return NULL;
    LirValue *copy = lir_clone(trial_block->function->module, value);
    for (uint32_t i = 0; i < copy->count; i++) {
        copy->operands[i] = evaluate(trial_block, copy->operands[i], counter, now, steps - 1);
        if (!copy->operands[i])
            return NULL;
    }
    lir_insert(trial_block, NULL, copy);
    LirValue *folded = cpu_fold(copy);
    return folded && folded->op == LIR_INT ? folded : NULL;
}

/* How often the header runs at most, by one counter and one exit that each iteration passes; or 0. */
static uint32_t trip_count_by(const CpuLoops *loops, const CpuLoop *loop, LirBlock *trial_block, LirValue *counter,
                              const LirValue *exit)
{
    LirValue *now = lir_incoming(counter, loop->preheader);
    LirValue *step = lir_incoming(counter, loops->order.items[loop->last]);
    for (uint32_t iterations = 1; now && now->op == LIR_INT && iterations <= MOST_ITERATIONS + 1; iterations++) {
        LirValue *condition = evaluate(trial_block, lir_operand(exit, 0), counter, now, MOST_STEPS);
        if (!condition)
            return 0;
        if (!cpu_loop_has(loop, cpu_position(loops, exit->targets[!condition->bits])))
            return iterations;
        now = evaluate(trial_block, step, counter, now, MOST_STEPS);
    }
    return 0;
}

static uint32_t trip_count(const CpuLoops *loops, const CpuLoop *loop, LirBlock *trial_block)
{
    LirBlock *block = loops->order.items[loop->last];
    for (; block != loop->preheader; block = loops->flow.nodes[block->id].dominator) {
        if (block->last->op != LIR_COND_BR)
            continue;
        LIR_EACH_PHI(phi, loop->header) {
            uint32_t iterations = trip_count_by(loops, loop, trial_block, phi, block->last);
            if (iterations)
                return iterations;
        }
    }
    return 0;
}

static void unroll(Kernel *k, const CpuLoops *loops, const CpuLoop *loop)
{
    /* The last iteration is known to leave the loop, so its back edge may go anywhere. */
    LirBlock *next = cpu_returning_block(k->function);
    for (uint32_t i = 0; i < loop->copies; i++) {
        CpuCopies copies = cpu_copy_loop(k, loops, loop);
        LirBlock *header = lir_get(&copies.blocks, loop->header);
        VEC_EACH(LirBlock *, from, &loops->flow.nodes[loop->header->id].predecessors)
            if (*from != loop->preheader)
                lir_get(&copies.blocks, *from)->last->targets[0] = next;
        next = header;
    }
    loop->preheader->last->targets[0] = next;
}

bool cpu_unroll(Kernel *k)
{
    CpuLoops loops = cpu_find_loops(k);
    LirBlock *trial_block = lir_block_new(k->function, NULL);
    uint64_t growth = 0;
    VEC_EACH(CpuLoop *, item, &loops.loops) {
        CpuLoop *loop = *item;
        uint64_t size = loop->has_inner ? MOST_INSTRUCTIONS : cpu_loop_size(&loops, loop);
        uint64_t iterations = size < MOST_INSTRUCTIONS ? trip_count(&loops, loop, trial_block) : 0;
        bool chosen = iterations * size <= MOST_INSTRUCTIONS && growth + iterations * size <= MOST_GROWTH;
        loop->copies = chosen ? (uint32_t)iterations : 0;
        growth += loop->copies * size;
    }
    lir_block_erase(trial_block);
    if (!growth)
        return false;
    cpu_demote_results(k, &loops);
    VEC_EACH(CpuLoop *, loop, &loops.loops)
        if ((*loop)->copies)
            unroll(k, &loops, *loop);
    return true;
}
