/* Small pieces of code that several of the CPU's passes make. */
#include "run/compiler/kernel.h"

#include <math.h>

LirValue *cpu_compare_int(LirBuilder *b, LirPredicate predicate, LirValue *left, uint64_t right)
{
    return lir_compare(b, predicate, left, lir_int(b->module, left->type, right));
}

LirValue *cpu_offset_by(LirBuilder *b, LirValue *pointer, uint64_t bytes)
{
    return lir_offset(b, pointer, lir_int(b->module, b->module->i64, bytes), 1);
}

LirValue *cpu_lowest_bit(LirBuilder *b, LirValue *bits)
{
    return lir_intrinsic(b, "llvm.cttz", bits->type, LIR_LIST(bits, lir_zero(b->module, b->module->i1)));
}

LirValue *cpu_hook(Kernel *k, LirBuilder *b, CpuSite site, LirValue *const *operands, uint32_t count)
{
    return cpu_emit_indexed(b, CPU_HOOK, k->module->i32, cpu_add_site(k, b, site), operands, count);
}

static const struct Combination {
    LirOp op;
    char intrinsic[12];
} combinations[] = {
    [LIR_RMW_ADD] = {LIR_ADD},
    [LIR_RMW_SUB] = {LIR_SUB},
    [LIR_RMW_AND] = {LIR_AND},
    [LIR_RMW_OR] = {LIR_OR},
    [LIR_RMW_XOR] = {LIR_XOR},
    [LIR_RMW_MAX] = {LIR_INTRINSIC, "llvm.smax"},
    [LIR_RMW_MIN] = {LIR_INTRINSIC, "llvm.smin"},
    [LIR_RMW_UMAX] = {LIR_INTRINSIC, "llvm.umax"},
    [LIR_RMW_UMIN] = {LIR_INTRINSIC, "llvm.umin"},
    [LIR_RMW_FADD] = {LIR_FADD},
    [LIR_RMW_FMAX] = {LIR_INTRINSIC, "llvm.maxnum"},
    [LIR_RMW_FMIN] = {LIR_INTRINSIC, "llvm.minnum"},
    [CPU_RMW_MUL] = {LIR_MUL},
    [CPU_RMW_FMUL] = {LIR_FMUL},
};

LirValue *cpu_combine(LirBuilder *b, uint32_t rmw, LirValue *left, LirValue *right)
{
    if (rmw == LIR_RMW_XCHG)
        return right;
    const struct Combination *how = &combinations[rmw];
    return how->op == LIR_INTRINSIC ? lir_intrinsic(b, how->intrinsic, left->type, LIR_LIST(left, right))
                                    : lir_binary(b, how->op, left, right);
}

LirValue *cpu_identity(LirModule *module, uint32_t rmw, LirType type)
{
    uint32_t width = lir_scalar_of(type)->width;
    // clang-format off
    switch (rmw) {
    case LIR_RMW_AND: case LIR_RMW_UMIN: return lir_int(module, type, UINT64_MAX);
    case LIR_RMW_MAX: return lir_int(module, type, (uint64_t)1 << (width - 1));
    case LIR_RMW_MIN: return lir_int(module, type, low_bits(width - 1));
    case LIR_RMW_FMAX: return lir_float(module, type, -INFINITY);
    case LIR_RMW_FMIN: return lir_float(module, type, INFINITY);
    case CPU_RMW_MUL: return lir_int(module, type, 1);
    case CPU_RMW_FMUL: return lir_float(module, type, 1);
    default: return lir_zero(module, type);
    }
    // clang-format on
}

LirValue *cpu_concatenate(LirBuilder *b, LirValue *first, LirValue *second)
{
    uint32_t count = (uint32_t)first->type->count * 2;
    int32_t *lanes = NEW_UNSET(b->module->arena, int32_t, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int32_t)i;
    return lir_shuffle(b, first, second, lanes, count);
}

LirValue *cpu_lanes_from(LirBuilder *b, LirValue *vector, uint32_t first, uint32_t count)
{
    if (count == vector->type->count)
        return vector;
    int32_t *lanes = NEW_UNSET(b->module->arena, int32_t, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = first + i < vector->type->count ? (int32_t)(first + i) : 0;
    return lir_shuffle(b, vector, NULL, lanes, count);
}

LirValue *cpu_splat_of(const LirValue *vector)
{
    const LirValue *first = vector->op == LIR_SHUFFLE ? lir_operand(vector, 0) : NULL;
    bool is_splat = first && first->op == LIR_INSERT_ELEMENT && lir_operand(first, 0)->op == LIR_POISON;
    return is_splat ? lir_operand(first, 1) : NULL;
}

void cpu_branch_likely(LirBuilder *b, LirValue *condition, LirBlock *usual, LirBlock *rare)
{
    enum { ODDS = 2000 };
    LirModule *module = b->module;
    const LirMeta *weights[] = {lir_meta_string(module, STR("branch_weights")), lir_meta_i32(module, ODDS),
                                lir_meta_i32(module, 1)};
    lir_attach(module, lir_cond_br(b, condition, usual, rare), STR("prof"),
               lir_meta_tuple(module, weights, COUNT_OF(weights)));
}

LirBlock *cpu_returning_block(LirFunction *function)
{
    LirBuilder b = lir_at_end(lir_block_new(function, NULL));
    lir_ret(&b, NULL);
    return b.block;
}

void cpu_branch_unless_stopped(LirBuilder *b, LirBlock *onward, LirBlock *stop)
{
    LirValue *address = cpu_offset_by(b, b->block->function->parameters[CPU_WORKER], offsetof(CpuWorker, stop));
    LirValue *flag = lir_load(b, b->module->i32, address, 0);
    flag->flags = LIR_VOLATILE;
    cpu_branch_likely(b, cpu_compare_int(b, LIR_EQ, flag, 0), onward, stop);
}

LirBuilder cpu_after_phis(LirBlock *block)
{
    LirValue *first = block->first;
    while (first->op == LIR_PHI)
        first = first->next;
    return lir_before(first);
}

LirBuilder cpu_after(LirValue *inst)
{
    return inst->op == LIR_PHI ? cpu_after_phis(inst->block) : lir_before(inst->next);
}

static void connect_copy(const CpuCopies *copies, LirValue *copy)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < copy->count; i++) {
        if (copy->op == LIR_PHI && !lir_get(&copies->blocks, copy->targets[i]))
            continue;
        LirValue *operand = lir_get(&copies->values, copy->operands[i]);
        if (copy->op == LIR_PHI)
            copy->targets[kept] = copy->targets[i];
        copy->operands[kept++] = operand ? operand : copy->operands[i];
    }
    copy->count = kept;
    for (uint32_t i = 0; i < lir_target_count(copy); i++) {
        LirBlock *target = lir_get(&copies->blocks, copy->targets[i]);
        copy->targets[i] = target ? target : copy->targets[i];
    }
}

CpuCopies cpu_copy_blocks(Kernel *k, LirBlock *const *blocks, uint32_t count)
{
    CpuCopies copies = {.blocks.arena = k->scratch, .values.arena = k->scratch};
    for (uint32_t i = 0; i < count; i++) {
        LirBlock *copy = *lir_at(&copies.blocks, blocks[i]) = lir_block_new(k->function, NULL);
        LIR_EACH_INST(inst, blocks[i])
            lir_insert(copy, NULL, *lir_at(&copies.values, inst) = lir_clone(k->module, inst));
    }
    for (uint32_t i = 0; i < count; i++)
        LIR_EACH_INST(copy, lir_get(&copies.blocks, blocks[i]))
            connect_copy(&copies, copy);
    return copies;
}
