/* If-conversion: where both ways of a branch are a few pure instructions, runs both and selects the results.
 *
 * A vector would run both anyway. But it would make a mask for each way, where a select needs only the condition. */
#include "run/compiler/kernel.h"

enum { LONGEST_WAY = 6 };

static bool may_always_run(const LirValue *inst)
{
    return cpu_is_cheap(inst) && !(cpu_is_division(inst) && lir_operand(inst, 1)->block) && !(inst->flags & CPU_RARE);
}

/* Where a target of the branch leads, past a cheap block that only it enters. */
static LirBlock *end_of_way(const LirFlow *flow, LirBlock *target)
{
    if (flow->nodes[target->id].predecessors.count != 1 || target->last->op != LIR_BR)
        return target;
    uint32_t length = 0;
    for (const LirValue *inst = target->first; inst != target->last; inst = inst->next)
        if (!may_always_run(inst) || ++length > LONGEST_WAY)
            return target;
    return target->last->targets[0];
}

static void convert(const LirFlow *flow, LirValue *branch)
{
    LirBlock *join = end_of_way(flow, branch->targets[0]), *ways[2];
    if (join != end_of_way(flow, branch->targets[1]) || flow->nodes[join->id].predecessors.count != 2)
        return;
    for (int i = 0; i < 2; i++) {
        ways[i] = branch->targets[i] == join ? branch->block : branch->targets[i];
        while (ways[i] != branch->block && ways[i]->first != ways[i]->last) {
            LirValue *inst = ways[i]->first;
            lir_erase(inst);
            lir_insert(branch->block, branch, inst);
        }
    }
    LirBuilder b = lir_before(branch);
    LIR_EACH_PHI(phi, join)
        lir_replace(phi,
                    lir_select(&b, lir_operand(branch, 0), lir_incoming(phi, ways[0]), lir_incoming(phi, ways[1])));
    lir_replace(branch, lir_br(&b, join));
}

void cpu_make_selects(Kernel *k)
{
    LirFlow flow = lir_flow(k->scratch, k->function);
    VEC_EACH(LirBlock *, block, &flow.order)
        if ((*block)->last->op == LIR_COND_BR)
            convert(&flow, (*block)->last);
}
