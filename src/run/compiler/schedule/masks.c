/* For a CPU that has no registers for masks: keeps a mask as a vector of i32, each 0 or -1.
 *
 * That is what its comparisons give and its blends take. LLVM would pack a vector of i1 into bytes for any logic on it
 * and at the end of each block, and unpack it for each use, which in a loop that diverges is most of the work. */
#include "run/compiler/kernel.h"

typedef struct Widener {
    Kernel *k;
    CpuValueMap wide; /* Of each mask. Logic and phis are widened in place, and so are their own entries. */
} Widener;

static bool is_mask(LirType type)
{
    return lir_is_vector(type) && lir_is_boolean(type);
}

static LirType wide_type(LirModule *module, LirType mask)
{
    return lir_type_like(module, mask, module->i32);
}

static LirValue *extend(LirBuilder *b, LirValue *mask)
{
    LirValue *scalar = cpu_splat_of(mask);
    if (scalar)
        return lir_splat(b, lir_cast(b, LIR_SEXT, scalar, b->module->i32), mask->type);
    return lir_cast(b, LIR_SEXT, mask, wide_type(b->module, mask->type));
}

static void widen_result(Widener *w, LirValue *mask)
{
    if (mask->op == LIR_PHI || mask->op == LIR_SELECT || (mask->op >= LIR_AND && mask->op <= LIR_XOR)) {
        mask->type = wide_type(w->k->module, mask->type);
        *lir_at(&w->wide, mask) = mask;
        return;
    }
    LirBuilder b = cpu_after(mask);
    *lir_at(&w->wide, mask) = extend(&b, mask);
}

static LirValue *narrowed(LirBuilder *b, LirValue *wide)
{
    return cpu_compare_int(b, LIR_SLT, wide, 0);
}

/* A test for any lane or for all, of a mask's bits, needs only one register once the others are combined into it. */
static void shorten_test(Widener *w, LirValue *test)
{
    LirValue *bits = lir_operand(test, 0), *wanted = lir_operand(test, 1);
    LirValue *wide = bits->op == LIR_BITCAST ? lir_get(&w->wide, lir_operand(bits, 0)) : NULL;
    if (!wide || wanted->op != LIR_INT || (test->predicate != LIR_EQ && test->predicate != LIR_NE) ||
        (wanted->bits && wanted->bits != low_bits(bits->type->width)))
        return;
    LirBuilder b = lir_before(test);
    uint32_t count = lir_lanes_of(wide->type);
    for (; count % 2 == 0 && wide->type->size * 8 > w->k->options.vector_bits; count /= 2) {
        LirValue *low = cpu_lanes_from(&b, wide, 0, count / 2);
        wide = lir_binary(&b, wanted->bits ? LIR_AND : LIR_OR, low, cpu_lanes_from(&b, wide, count / 2, count / 2));
    }
    test->operands[0] = lir_cast(&b, LIR_BITCAST, narrowed(&b, wide), lir_int_type(b.module, count));
    test->operands[1] = lir_int(b.module, test->operands[0]->type, wanted->bits);
}

static void adapt_operand(Widener *w, LirValue *user, uint32_t index)
{
    LirValue *mask = lir_operand(user, index), *wide = lir_get(&w->wide, mask);
    LirBuilder b = lir_before(user->op == LIR_PHI ? user->targets[index]->last : user);
    if (lir_get(&w->wide, user) == user && (user->op != LIR_SELECT || index))
        user->operands[index] = wide ? wide : extend(&b, mask);
    else if (wide && (wide == mask || mask->block != user->block))
        user->operands[index] = narrowed(&b, wide);
}

void cpu_widen_masks(Kernel *k)
{
    if (k->options.has_avx512 || k->description.lanes == 1)
        return;
    Widener w = {k, .wide.arena = k->scratch};
    LirValues insts = {0};
    CPU_EACH_INST(inst, k->function)
        vec_push(k->scratch, &insts, inst);
    VEC_EACH(LirValue *, inst, &insts)
        if (is_mask((*inst)->type))
            widen_result(&w, *inst);
    VEC_EACH(LirValue *, inst, &insts)
        if ((*inst)->op == LIR_ICMP)
            shorten_test(&w, *inst);
    VEC_EACH(LirValue *, inst, &insts)
        for (uint32_t i = 0; i < (*inst)->count; i++)
            adapt_operand(&w, *inst, i);
    lir_remove_dead(k->scratch, k->function);
}
