/* Arithmetic that rounds in a direction, which SPIR-V can ask only of a whole entry point.
 *
 * The result that the device gives is near the exact one. A fused multiply-add tells, with no error in its sign, on
 * which side of the exact result a candidate lies; for a sum, Dekker's error term (1971) does. So the magnitude is
 * stepped to the greatest that does not exceed the exact one, and then once more if it is inexact and the direction
 * leads away from zero. Where an operand is infinite or NaN, so is the residual, and nothing moves. */
#include "llvm/lift/legalize/passes.h"

/* OpenCL allows a quotient or a root to be off by up to three steps. */
enum { MOST_ERROR = 4 };

typedef struct Rounding {
    LirLegalizer *l;
    LirBuilder *b;
    LirType type;
    LirOp op;        /* LIR_FMUL, LIR_FDIV, or LIR_INTRINSIC for a square root. */
    LirValue *x, *y; /* The operands' magnitudes. */
} Rounding;

static LirValue *negated(LirBuilder *b, LirValue *x)
{
    return lir_emit(b, LIR_FNEG, x->type, &x, 1);
}

static LirValue *magnitude(const Rounding *r, LirValue *x)
{
    return legal_intrinsic(r->l, r->b, "fabs", r->type, &x, 1);
}

static LirValue *has_sign_bit(LirBuilder *b, LirValue *x)
{
    LirValue *bits = legal_bits_of(b, x);
    return lir_compare(b, LIR_SLT, bits, lir_zero(b->module, bits->type));
}

/* Whether x * y + z is below zero, exactly: a result too small for the type still has its sign. */
static LirValue *is_negative(const Rounding *r, LirValue *x, LirValue *y, LirValue *z)
{
    LirValue *result = legal_intrinsic(r->l, r->b, "fma", r->type, LIR_LIST(x, y, z));
    LirValue *is_number = lir_compare(r->b, LIR_OEQ, result, result);
    return lir_binary(r->b, LIR_AND, has_sign_bit(r->b, result), is_number);
}

/* Whether the candidate is greater than the exact magnitude, or else whether it is less. */
static LirValue *lies_beyond(const Rounding *r, LirValue *candidate, bool above)
{
    bool is_product = r->op == LIR_FMUL;
    LirValue *factor = is_product ? r->x : candidate, *term = is_product ? candidate : r->x;
    LirValue *other = r->op == LIR_INTRINSIC ? candidate : r->y;
    return above == is_product ? is_negative(r, factor, other, negated(r->b, term))
                               : is_negative(r, negated(r->b, factor), other, term);
}

/* The next magnitude up or down, where the condition holds. */
static LirValue *stepped(const Rounding *r, LirValue *x, LirOp op, LirValue *condition)
{
    LirValue *bits = legal_bits_of(r->b, x);
    bits = lir_binary(r->b, op, bits, lir_cast(r->b, LIR_ZEXT, condition, bits->type));
    return lir_cast(r->b, LIR_BITCAST, bits, r->type);
}

/* `low` is the magnitude rounded toward zero, and `nearest` has the sign. */
static LirValue *finish(const Rounding *r, LirValue *nearest, LirValue *low, LirValue *is_inexact, uint32_t mode)
{
    LirValue *is_below_zero = has_sign_bit(r->b, nearest);
    if (mode != FPRoundingModeRTZ) {
        LirValue *leads_away = mode == FPRoundingModeRTN ? is_below_zero : lir_not(r->b, is_below_zero);
        low = stepped(r, low, LIR_ADD, lir_binary(r->b, LIR_AND, is_inexact, leads_away));
    }
    return lir_select(r->b, is_below_zero, negated(r->b, low), low);
}

static LirValue *round_sum(const Rounding *r, LirValue *x, LirValue *y, uint32_t mode)
{
    LirBuilder *b = r->b;
    LirValue *in_order = lir_compare(b, LIR_OGE, r->x, r->y), *zero = lir_zero(b->module, r->type);
    LirValue *greater = lir_select(b, in_order, x, y), *lesser = lir_select(b, in_order, y, x);
    /* Downward, numbers that cancel give a negative zero. */
    LirValue *sum = mode == FPRoundingModeRTN ? negated(b, lir_binary(b, LIR_FSUB, negated(b, x), y))
                                              : lir_binary(b, LIR_FADD, x, y);
    LirValue *lost = lir_binary(b, LIR_FSUB, lesser, lir_binary(b, LIR_FSUB, sum, greater));
    LirValue *opposite = negated(b, lost);
    lost = lir_select(b, has_sign_bit(b, sum), opposite, lost);
    LirValue *nearest = magnitude(r, sum);
    LirValue *low = stepped(r, nearest, LIR_SUB, lir_compare(b, LIR_OLT, lost, zero));
    return finish(r, sum, low, lir_compare(b, LIR_ONE, lost, zero), mode);
}

LirValue *legal_round_directed(LirLegalizer *l, LirBuilder *b, LirOp op, LirValue *x, LirValue *y, uint32_t mode)
{
    Rounding r = {l, b, x->type, op};
    r.x = magnitude(&r, x);
    r.y = y ? magnitude(&r, y) : NULL;
    if (op == LIR_FADD || op == LIR_FSUB)
        return round_sum(&r, x, op == LIR_FSUB ? negated(b, y) : y, mode);
    LirValue *nearest = y ? lir_binary(b, op, x, y) : legal_intrinsic(l, b, "sqrt", r.type, &x, 1);
    LirValue *low = magnitude(&r, nearest);
    for (uint32_t i = 0; i < (op == LIR_FMUL ? 1 : MOST_ERROR); i++)
        low = stepped(&r, low, LIR_SUB, lies_beyond(&r, low, true));
    for (uint32_t i = 0; op != LIR_FMUL && i < MOST_ERROR; i++) {
        LirValue *next = stepped(&r, low, LIR_ADD, lies_beyond(&r, low, false));
        low = lir_select(b, lies_beyond(&r, next, true), low, next);
    }
    return finish(&r, nearest, low, lies_beyond(&r, low, false), mode);
}
