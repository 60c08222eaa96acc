/* Loop-invariant code motion: moves each pure instruction out of the loops in which its operands do not change.
 *
 * The addition of a constant stays where it is unless something that moves needs it. It is free as part of an address,
 * and moved it would hold a register, or a place in memory across a barrier. */
#include "run/compiler/scalar/loops.h"

static bool is_free(const LirValue *inst)
{
    return (inst->op == LIR_ADD || inst->op == LIR_GEP) && lir_operand(inst, 1)->op == LIR_INT;
}

/* The second target of cpu_branch_likely. */
static bool is_rare(const CpuLoops *loops, const LirBlock *block)
{
    const LirBlocks *predecessors = &loops->flow.nodes[block->id].predecessors;
    return predecessors->count == 1 && predecessors->items[0]->last->attachments &&
           predecessors->items[0]->last->targets[1] == block;
}

static bool is_invariant(const CpuLoops *loops, const CpuLoop *loop, const LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++) {
        const LirValue *operand = lir_operand(inst, i);
        if (is_free(operand))
            operand = lir_operand(operand, 0);
        if (operand->block && cpu_loop_has(loop, cpu_position(loops, operand->block)))
            return false;
    }
    return true;
}

static void move_before(LirValue *inst, const CpuLoop *loop)
{
    lir_erase(inst);
    lir_insert(loop->preheader, loop->preheader->last, inst);
}

static void hoist(const CpuLoops *loops, LirValue *inst)
{
    const CpuLoop *left = NULL;
    for (CpuLoop *loop = cpu_loop_of(loops, inst->block); loop && is_invariant(loops, loop, inst); loop = loop->outer)
        left = loop;
    if (!left)
        return;
    for (uint32_t i = 0; i < inst->count; i++) {
        LirValue *operand = lir_operand(inst, i);
        if (operand->block && cpu_loop_has(left, cpu_position(loops, operand->block)))
            move_before(operand, left);
    }
    move_before(inst, left);
}

void cpu_hoist(Kernel *k)
{
    CpuLoops loops = cpu_find_loops(k);
    VEC_EACH(LirBlock *, block, &loops.order)
        if (!is_rare(&loops, *block))
            LIR_EACH_INST(inst, *block)
                if (cpu_is_pure(inst) && !is_free(inst) && !(inst->flags & CPU_RARE))
                    hoist(&loops, inst);
}
