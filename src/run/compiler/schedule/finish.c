/* Leaves only what LLVM takes: calls to SLEEF for the kernel's mathematics, and no undefined value, from which LLVM
 * could conclude that a test of bounds holds. */
#include "run/compiler/kernel.h"

enum { NARROWEST_VECTOR = 128 };

static LirValue *join_all(LirBuilder *b, LirValue **pieces, uint32_t count)
{
    for (; count > 1; count /= 2)
        for (uint32_t piece = 0; piece < count / 2; piece++)
            pieces[piece] = cpu_concatenate(b, pieces[2 * piece], pieces[2 * piece + 1]);
    return pieces[0];
}

static LirFunction *sleef_function(Kernel *k, const LirValue *math, LirType type)
{
    const char *name = math->text->data, *accuracy = name + strcspn(name, "_");
    Str symbol = str_of(arena_format(k->arena, "Sleef_%.*s%c%u%s", (int)(accuracy - name), name,
                                     type->element == k->module->f32 ? 'f' : 'd', (unsigned)type->count, accuracy));
    VEC_EACH(LirFunction *, function, &k->module->functions)
        if (str_equal((*function)->value.name, symbol))
            return *function;
    return lir_function_new(k->module, symbol,
                            lir_function_type(k->module, type, (LirType[]){type, type}, math->count));
}

/* In pieces that each fill a register. */
static LirValue *call_sleef(Kernel *k, LirValue *math)
{
    LirBuilder b = lir_before(math);
    LirType scalar = lir_scalar_of(math->type);
    uint32_t lanes = lir_lanes_of(math->type);
    uint32_t each = MIN(MAX(lanes * scalar->width, NARROWEST_VECTOR), k->options.vector_bits) / scalar->width;
    LirType type = lir_vector_type(k->module, scalar, each);
    LirValue *pieces[CPU_MAX_LANES], *arguments[2];
    uint32_t count = MAX(lanes / each, 1);
    for (uint32_t piece = 0; piece < count; piece++) {
        for (uint32_t i = 0; i < math->count; i++)
            arguments[i] = lir_is_vector(math->type) ? cpu_lanes_from(&b, lir_operand(math, i), piece * each, each)
                                                     : lir_splat(&b, lir_operand(math, i), type);
        pieces[piece] = lir_call(&b, sleef_function(k, math, type), arguments, math->count);
    }
    LirValue *whole = join_all(&b, pieces, count);
    return lir_is_vector(math->type) ? cpu_lanes_from(&b, whole, 0, lanes) : lir_extract(&b, whole, 0);
}

/* AVX-512 estimates it to 14 bits, and one step of Newton's gives the rest. */
static LirValue *inverse_root(Kernel *k, LirValue *math)
{
    enum { REGISTER_LANES = 16 };
    LirBuilder b = lir_before(math);
    LirValue *x = lir_operand(math, 0), *one = lir_float(k->module, math->type, 1);
    uint32_t count = lir_lanes_of(math->type) / REGISTER_LANES;
    if (!k->options.has_avx512 || !count)
        return lir_binary(&b, LIR_FDIV, one, lir_intrinsic(&b, "llvm.sqrt", math->type, &x, 1));
    LirValue *pieces[CPU_MAX_LANES], *all = lir_int(k->module, k->module->i16, UINT16_MAX);
    for (uint32_t i = 0; i < count; i++) {
        LirValue *piece = cpu_lanes_from(&b, x, i * REGISTER_LANES, REGISTER_LANES);
        pieces[i] = lir_intrinsic(&b, "llvm.x86.avx512.rsqrt14.ps.512", piece->type, LIR_LIST(piece, piece, all));
    }
    LirValue *guess = join_all(&b, pieces, count), *root = lir_binary(&b, LIR_FMUL, x, guess);
    LirValue *minus_root = lir_emit(&b, LIR_FNEG, math->type, &root, 1);
    LirValue *error = lir_intrinsic(&b, "llvm.fma", math->type, LIR_LIST(minus_root, guess, one));
    LirValue *half = lir_binary(&b, LIR_FMUL, guess, lir_float(k->module, math->type, 0.5));
    LirValue *better = lir_intrinsic(&b, "llvm.fma", math->type, LIR_LIST(half, error, guess));
    /* For zero and infinity the error is a NaN, and the estimate exact. */
    return lir_select(&b, lir_compare(&b, LIR_ORD, error, error), better, guess);
}

static LirValue *read_clock(LirValue *clock)
{
    LirBuilder b = lir_before(clock);
    return lir_intrinsic(&b, "llvm.readcyclecounter", clock->type, NULL, 0);
}

/* A callee is no operand, so the passes that move and copy code would not see this load. */
static LirValue *call_hook(Kernel *k, LirValue *inst)
{
    LirBuilder b = lir_before(inst);
    LirValue *field = cpu_offset_by(&b, k->function->parameters[CPU_WORKER], offsetof(CpuWorker, hook));
    LirValue *callee = lir_load(&b, k->pointer_type, field, 0);
    callee->flags = LIR_VOLATILE;
    LirValue *call = lir_emit(&b, LIR_CALL, inst->type, inst->operands, inst->count);
    call->callee = callee;
    return call;
}

void cpu_finish(Kernel *k)
{
    k->module->globals.count = k->module->functions.count = k->module->files.count = 0;
    vec_push(k->module->arena, &k->module->functions, k->function);
    /* Or else LLVM spills vectors to a stack that is aligned to 16 bytes, across cache lines and now and then a page.
     */
    lir_add_attribute(k->module, &k->function->value.attributes, (LirAttribute){STR("stackrealign"), STR("")});
    CPU_EACH_INST(inst, k->function) {
        for (uint32_t i = 0; i < inst->count; i++)
            if (lir_operand(inst, i)->op == LIR_UNDEF)
                inst->operands[i] = lir_zero(k->module, lir_operand(inst, i)->type);
        if (inst->op == CPU_MATH)
            lir_replace(inst, str_is(*inst->text, "rsqrt") ? inverse_root(k, inst) : call_sleef(k, inst));
        else if (inst->op == CPU_CLOCK)
            lir_replace(inst, read_clock(inst));
        else if (inst->op == CPU_CALL_HOOK)
            lir_replace(inst, call_hook(k, inst));
        else if (inst->op == CPU_BARRIER)
            lir_erase(inst);
        else
            assert(inst->op < LIR_OP_COUNT && "the vectorizer leaves no other");
    }
}
