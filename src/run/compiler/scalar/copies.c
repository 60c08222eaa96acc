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
    CPU_EACH_INST(inst, k->function)
        inst->scratch = NULL;
    CPU_EACH_INST(inst, k->function)
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *value = lir_operand(inst, i);
            const CpuLoop *loop = value->block ? cpu_loop_of(loops, value->block) : NULL;
            if (!loop || !loop->header->mark || loop == cpu_loop_of(loops, inst->block))
                continue;
            LirBuilder b = cpu_after(value);
            if (!value->scratch) {
                value->scratch = lir_alloca(&b, value->type);
                lir_store(&b, value->scratch, value, 0);
            }
            b = lir_before(inst);
            inst->operands[i] = lir_load(&b, value->type, value->scratch, 0);
        }
}

/* What it uses of the loop has been copied already, since there are no phis. */
static LirValue *copy_inst(const CpuLoops *loops, const CpuLoop *loop, const LirValue *inst, LirBlock *next)
{
    LirValue *copy = lir_clone(inst->block->function->module, inst);
    for (uint32_t i = 0; i < copy->count; i++)
        if (copy->operands[i]->block && cpu_loop_of(loops, copy->operands[i]->block) == loop)
            copy->operands[i] = copy->operands[i]->scratch;
    for (uint32_t i = 0; i < lir_target_count(copy); i++)
        if (cpu_loop_of(loops, copy->targets[i]) == loop)
            copy->targets[i] = copy->targets[i] == loop->header && next ? next : copy->targets[i]->scratch;
    return copy;
}

LirBlock *cpu_copy_loop(Kernel *k, const CpuLoops *loops, const CpuLoop *loop, LirBlock *next)
{
    for (uint32_t position = loop->first; position <= loop->last; position++)
        loops->order.items[position]->scratch = lir_block_new(k->function, NULL);
    for (uint32_t position = loop->first; position <= loop->last; position++) {
        LirBlock *block = loops->order.items[position];
        LIR_EACH_INST(inst, block) {
            inst->scratch = copy_inst(loops, loop, inst, next);
            lir_insert(block->scratch, NULL, inst->scratch);
        }
    }
    return loop->header->scratch;
}
