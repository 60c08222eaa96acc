/* Unrolls, in full, the small innermost loops whose number of rounds is a constant.
 *
 * Their indices become constants, so private arrays turn into registers and tests of bounds fall away. The pass only
 * lays copies end to end; promotion and the simplifier do the rest. */
#include "run/compiler/scalar/loops.h"

enum { MOST_ROUNDS = 32, MOST_INSTRUCTIONS = 800, MOST_GROWTH = 4000, MOST_STEPS = 4 };

/* The value in a round where `counter` is `now`, if it is a few operations on that and constants; or else NULL. */
static LirValue *evaluate(LirBlock *notepad, LirValue *value, const LirValue *counter, LirValue *now, int steps)
{
    if (value->op == LIR_INT || value == counter)
        return value == counter ? now : value;
    bool foldable = lir_is_binary(value->op) || lir_is_cast(value->op) || value->op == LIR_ICMP;
    if (!steps || !foldable)
        return NULL;
    LirValue *copy = lir_clone(notepad->function->module, value);
    for (uint32_t i = 0; i < copy->count; i++) {
        copy->operands[i] = evaluate(notepad, copy->operands[i], counter, now, steps - 1);
        if (!copy->operands[i])
            return NULL;
    }
    lir_insert(notepad, NULL, copy);
    LirValue *folded = cpu_fold(copy);
    return folded && folded->op == LIR_INT ? folded : NULL;
}

/* How often the header runs at most, by one counter and one exit that each round passes; or 0. */
static uint32_t rounds_by(const CpuLoops *loops, const CpuLoop *loop, LirBlock *notepad, LirValue *counter,
                          const LirValue *exit)
{
    LirValue *now = lir_incoming(counter, loop->preheader);
    LirValue *step = lir_incoming(counter, loops->order.items[loop->last]);
    for (uint32_t rounds = 1; now && now->op == LIR_INT && rounds <= MOST_ROUNDS + 1; rounds++) {
        LirValue *condition = evaluate(notepad, lir_operand(exit, 0), counter, now, MOST_STEPS);
        if (!condition)
            return 0;
        if (!cpu_loop_has(loop, cpu_position(loops, exit->targets[!condition->bits])))
            return rounds;
        now = evaluate(notepad, step, counter, now, MOST_STEPS);
    }
    return 0;
}

static uint32_t count_rounds(const CpuLoops *loops, const CpuLoop *loop, LirBlock *notepad)
{
    LirBlock *block = loops->order.items[loop->last];
    for (; block != loop->preheader; block = loops->flow.nodes[block->id].dominator) {
        if (block->last->op != LIR_COND_BR)
            continue;
        LIR_EACH_PHI(phi, loop->header) {
            uint32_t rounds = rounds_by(loops, loop, notepad, phi, block->last);
            if (rounds)
                return rounds;
        }
    }
    return 0;
}

static void unroll(Kernel *k, const CpuLoops *loops, const CpuLoop *loop, uint64_t rounds)
{
    /* The last round is known to leave the loop, so its back edge may go anywhere. */
    LirBuilder end = lir_at_end(lir_block_new(k->function, NULL));
    lir_ret(&end, NULL);
    LirBlock *next = end.block;
    while (rounds--)
        next = cpu_copy_loop(k, loops, loop, next);
    loop->preheader->last->targets[0] = next;
}

/* A chosen loop's header has its rounds as its mark. */
bool cpu_unroll(Kernel *k)
{
    CpuLoops loops = cpu_find_loops(k);
    LirBlock *notepad = lir_block_new(k->function, NULL);
    uint64_t growth = 0;
    VEC_EACH(CpuLoop *, item, &loops.loops) {
        CpuLoop *loop = *item;
        uint64_t size = loop->has_inner ? MOST_INSTRUCTIONS : cpu_loop_size(&loops, loop);
        uint64_t rounds = size < MOST_INSTRUCTIONS ? count_rounds(&loops, loop, notepad) : 0;
        bool chosen = rounds * size <= MOST_INSTRUCTIONS && growth + rounds * size <= MOST_GROWTH;
        loop->header->mark = chosen ? rounds : 0;
        growth += loop->header->mark * size;
    }
    lir_block_erase(notepad);
    if (!growth)
        return false;
    cpu_demote_results(k, &loops);
    VEC_EACH(CpuLoop *, loop, &loops.loops)
        if ((*loop)->header->mark)
            unroll(k, &loops, *loop, (*loop)->header->mark);
    return true;
}
