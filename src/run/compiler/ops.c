/* Making and naming the CPU's own ops. */
#include "run/compiler/ops.h"

LirValue *cpu_emit(LirBuilder *b, CpuOp op, LirType type, LirValue *const *operands, uint32_t count)
{
    LirValue *inst = lir_emit(b, (LirOp)op, type, operands, count);
    inst->flags = op >= CPU_WRITE ? LIR_EFFECTS : 0;
    return inst;
}

LirValue *cpu_emit_indexed(LirBuilder *b, CpuOp op, LirType type, uint32_t index, LirValue *const *operands,
                           uint32_t count)
{
    LirValue *inst = cpu_emit(b, op, type, operands, count);
    inst->index = index;
    return inst;
}

LirValue *cpu_input(LirBuilder *b, CpuInput input)
{
    return cpu_emit_indexed(b, CPU_INPUT, b->module->i32, input, NULL, 0);
}

void cpu_put_op(Text *text, const LirValue *inst)
{
#define CPU_OP_NAME(name) #name,
    static const char names[][16] = {CPU_OPS(CPU_OP_NAME)};
    put(text, names[inst->op - LIR_OP_COUNT]);
    if (inst->op == CPU_MATH)
        put_format(text, " %s", inst->text->data);
    else if (inst->op == CPU_INPUT || inst->index)
        put_format(text, " [%u]", inst->index);
}

bool cpu_is_pure(const LirValue *inst)
{
    switch (inst->op) {
    case LIR_LOAD:
    case CPU_READ: return inst->flags & CPU_INVARIANT;
    case LIR_INTRINSIC: return inst->type->kind != LIR_TYPE_VOID && !str_starts_with(*inst->text, "llvm.masked.");
    case CPU_INPUT:
    case CPU_REGION:
    case CPU_REGION_FIELD:
    case CPU_MATH: return true;
    case LIR_PHI: return false;
    default: return inst->op >= LIR_ADD && inst->op <= LIR_GEP;
    }
}
