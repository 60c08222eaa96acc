/* Copying an innermost loop. With its phis and results in variables, a copy needs no mending. */
#include "run/compiler/scalar/loops.h"

uint32_t cpu_loop_size(const CpuLoops *loops, const CpuLoop *loop)
{
    uint32_t size = 0;
    for (uint32_t position = loop->first; position <= loop->last; position++)
        LIR_EACH_INST(inst, loops->order.items[position])
            size++;
    return size;
}

void cpu_demote_results(Kernel *k, const CpuLoops *loops)
{
    CPU_EACH_INST(inst, k->function)
        if (inst->op == LIR_PHI)
            cpu_demote_phi(inst);
    CpuValueMap variables = {.arena = k->scratch};
    CPU_EACH_INST(inst, k->function)
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *value = lir_operand(inst, i);
            const CpuLoop *loop = value->block ? cpu_loop_of(loops, value->block) : NULL;
            if (!loop || !loop->copies || loop == cpu_loop_of(loops, inst->block))
                continue;
            LirBuilder b = cpu_after(value);
            LirValue **variable = lir_at(&variables, value);
            if (!*variable) {
                *variable = lir_alloca(&b, value->type);
                lir_store(&b, *variable, value, 0);
            }
            b = lir_before(inst);
            inst->operands[i] = lir_load(&b, value->type, *variable, 0);
        }
}

CpuCopies cpu_copy_loop(Kernel *k, const CpuLoops *loops, const CpuLoop *loop)
{
    assert(!loop->has_inner && loop->header->first->op != LIR_PHI);
    return cpu_copy_blocks(k, &loops->order.items[loop->first], loop->last - loop->first + 1);
}
