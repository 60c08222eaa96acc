/* A shader's remainders. Vulkan leaves OpSRem undefined for a negative operand, and lets OpFRem be computed from a
 * rounded quotient, which can miss by the whole divisor. LLVM's srem and frem are exact. */
#include "llvm/lift/legalize/helpers.h"
#include "llvm/lift/legalize/passes.h"

#include <math.h>

static LirValue *times(LirBuilder *b, LirValue *x, double factor)
{
    return lir_binary(b, LIR_FMUL, x, lir_float(b->module, x->type, factor));
}

static LirValue *phi_from(LirBuilder *b, LirValue *first, LirBlock *before)
{
    LirValue *phi = lir_phi(b, first->type);
    lir_add_edge(b->module, phi, first, before);
    return phi;
}

/* Long division in base two, of a finite magnitude by another. Each step is exact. The first loop doubles the divisor
 * up to the dividend, and the second subtracts it where it fits and halves it again. */
static void define_long_division(LirBuilder *b, LirValue *const *parameters, const LirValue *original)
{
    (void)original;
    LirValue *dividend = parameters[0], *divisor = parameters[1];
    LirBlock *entry = b->block, *up = lir_block_new(entry->function, NULL), *top = lir_block_new(entry->function, NULL);
    LirBlock *down = lir_block_new(entry->function, NULL), *end = lir_block_new(entry->function, NULL);
    lir_br(b, up);

    b->block = up;
    LirValue *multiple = phi_from(b, divisor, entry), *twice = times(b, multiple, 2);
    lir_add_edge(b->module, multiple, twice, up);
    LirValue *grows = lir_compare(b, LIR_OGT, twice, multiple);
    lir_cond_br(b, lir_binary(b, LIR_AND, grows, lir_compare(b, LIR_OLE, twice, dividend)), up, top);
    b->block = top;
    lir_br(b, down);

    b->block = down;
    LirValue *step = phi_from(b, multiple, top), *rest = phi_from(b, dividend, top);
    LirValue *fits = lir_compare(b, LIR_OGE, rest, step);
    LirValue *less = lir_select(b, fits, lir_binary(b, LIR_FSUB, rest, step), rest);
    lir_add_edge(b->module, rest, less, down);
    lir_add_edge(b->module, step, times(b, step, 0.5), down);
    lir_cond_br(b, lir_compare(b, LIR_OGT, step, divisor), down, end);
    b->block = end;
    lir_ret(b, less);
}

static LirValue *scalar_remainder(LirLegalizer *l, LirBuilder *b, LirValue *x, LirValue *y)
{
    LirType given = x->type, type = given->width < 32 ? l->module->f32 : given;
    x = lir_resize(b, x, type, true);
    y = lir_resize(b, y, type, true);
    LirValue *dividend = legal_primitive(l, b, PRIM_fabs, type, &x),
             *divisor = legal_primitive(l, b, PRIM_fabs, type, &y);
    LirValue *zero = lir_zero(l->module, type), *is_finite = legal_primitive(l, b, PRIM_isfinite, l->module->i1, &x);
    LirValue *is_defined = lir_binary(b, LIR_AND, is_finite, lir_compare(b, LIR_OGT, divisor, zero));
    LirValue *rest = legal_call_helper(l, b, "frem", define_long_division, x,
                                       LIR_LIST(lir_select(b, is_defined, dividend, zero), divisor));
    rest = legal_primitive(l, b, PRIM_copysign, type, (LirValue *[]){rest, x});
    return lir_resize(b, lir_select(b, is_defined, rest, lir_float(l->module, type, NAN)), given, true);
}

static LirValue *float_remainder(LirLegalizer *l, LirBuilder *b, LirValue *x, LirValue *y)
{
    if (!lir_is_vector(x->type))
        return scalar_remainder(l, b, x, y);
    LirValue **lanes = NEW_UNSET(l->arena, LirValue *, x->type->count);
    for (uint32_t i = 0; i < x->type->count; i++) {
        LirValue *lane = lir_extract(b, x, i);
        lanes[i] = scalar_remainder(l, b, lane, lir_extract(b, y, i));
    }
    return legal_compose(b, x->type, lanes);
}

void legalize_remainders(LirLegalizer *l)
{
    LEGAL_EACH_INST(inst, l->module) {
        /* `arcp` allows an inexact quotient. The lowering of a shader sets it. */
        if (inst->op != LIR_SREM && (inst->op != LIR_FREM || inst->flags & LIR_RECIPROCAL))
            continue;
        legalize_check_size(l, inst, l->module->value_count);
        LirBuilder b = lir_before(inst);
        LirValue *x[] = {lir_operand(inst, 0), lir_operand(inst, 1)};
        lir_replace(inst, inst->op == LIR_SREM ? legal_primitive(l, &b, PRIM_srem, inst->type, x)
                                               : float_remainder(l, &b, x[0], x[1]));
    }
}
