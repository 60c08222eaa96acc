/* Makes integer division safe. The CPU traps on a divisor of zero, and on the least number divided by -1, so those
 * divide by 1. Under --check they are faults. */
#include "run/compiler/kernel.h"

static void guard_division(Kernel *k, LirValue *inst)
{
    LirBuilder b = lir_before(inst);
    LirValue *dividend = lir_operand(inst, 0), *divisor = lir_operand(inst, 1);
    LirValue *traps = cpu_compare_int(&b, LIR_EQ, divisor, 0);
    if (k->options.check && !(divisor->op == LIR_INT && divisor->bits))
        cpu_hook(k, &b, (CpuSite){CPU_ZERO_DIVISOR}, &traps, 1);
    if (inst->op == LIR_SDIV || inst->op == LIR_SREM) {
        LirValue *least = cpu_compare_int(&b, LIR_EQ, dividend, (uint64_t)1 << (inst->type->width - 1));
        LirValue *overflows = lir_binary(&b, LIR_AND, least, cpu_compare_int(&b, LIR_EQ, divisor, UINT64_MAX));
        if (k->options.check)
            cpu_hook(k, &b, (CpuSite){CPU_DIVISION_OVERFLOW}, &overflows, 1);
        traps = lir_binary(&b, LIR_OR, traps, overflows);
    }
    inst->operands[1] = lir_select(&b, traps, lir_int(k->module, inst->type, 1), divisor);
    inst->flags &= ~(uint32_t)LIR_EFFECTS;
}

void cpu_guard_divisions(Kernel *k)
{
    CPU_EACH_INST(inst, k->function)
        if (cpu_is_division(inst))
            guard_division(k, inst);
}
