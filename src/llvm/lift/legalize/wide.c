/* Rewrites what cannot be done limb by limb on integers of several limbs (division, conversion to and from floats,
 * switches) with shifts, sums and comparisons of the same integers, which integers.c can. */
#include "llvm/lift/legalize/passes.h"

static LirValue *is_negative(LirBuilder *b, LirValue *number)
{
    return lir_compare(b, LIR_SLT, number, lir_zero(b->module, number->type));
}

static LirValue *negated_if(LirBuilder *b, LirValue *condition, LirValue *number)
{
    return lir_select(b, condition, lir_binary(b, LIR_SUB, lir_zero(b->module, number->type), number), number);
}

/* Long division: the dividend's bits leave at the top as the quotient's enter at the bottom. */
static void define_division(LirBuilder *b, LirValue *const *parameters, const LirValue *original)
{
    LirType type = original->type;
    LirValue *divisor = parameters[1];
    LegalLoop loop = legal_begin_loop(b, lir_i32(b->module, type->width));
    LirBuilder header = lir_at_end(loop.header);
    LirValue *quotient = lir_phi(&header, type), *remainder = lir_phi(&header, type);
    lir_add_edge(b->module, quotient, parameters[0], loop.before);
    lir_add_edge(b->module, remainder, lir_zero(b->module, type), loop.before);

    LirValue *entering = lir_binary_int(b, LIR_LSHR, quotient, type->width - 1);
    LirValue *doubled = lir_binary(b, LIR_OR, lir_binary_int(b, LIR_SHL, remainder, 1), entering);
    LirValue *fits = lir_compare(b, LIR_UGE, doubled, divisor);
    fits = lir_binary(b, LIR_OR, fits, is_negative(b, remainder));
    LirValue *shifted = lir_binary_int(b, LIR_SHL, quotient, 1);
    lir_add_edge(b->module, quotient, lir_binary(b, LIR_OR, shifted, lir_cast(b, LIR_ZEXT, fits, type)), b->block);
    lir_add_edge(b->module, remainder, lir_select(b, fits, lir_binary(b, LIR_SUB, doubled, divisor), doubled),
                 b->block);
    legal_end_loop(b, &loop);
    lir_ret(b, original->op == LIR_UDIV || original->op == LIR_SDIV ? quotient : remainder);
}

static LirValue *divide(LirLegalizer *l, LirBuilder *b, const LirValue *inst)
{
    const char *name = inst->op == LIR_UDIV || inst->op == LIR_SDIV ? "udiv" : "urem";
    LirValue *left = lir_operand(inst, 0), *right = lir_operand(inst, 1);
    if (inst->op == LIR_UDIV || inst->op == LIR_UREM)
        return legal_call_helper(l, b, name, define_division, inst, LIR_LIST(left, right));
    LirValue *left_sign = is_negative(b, left), *right_sign = is_negative(b, right);
    left = negated_if(b, left_sign, left);
    right = negated_if(b, right_sign, right);
    LirValue *magnitude = legal_call_helper(l, b, name, define_division, inst, LIR_LIST(left, right));
    return negated_if(b, inst->op == LIR_SDIV ? lir_binary(b, LIR_XOR, left_sign, right_sign) : left_sign, magnitude);
}

/* Converts the top 64 bits, with the lowest set if any below it is, so that they round as the whole number would. */
static LirValue *to_float(LirLegalizer *l, LirBuilder *b, const LirValue *inst)
{
    LirModule *module = l->module;
    LirValue *number = lir_operand(inst, 0), *sign = lir_zero(module, module->i1);
    LirType type = number->type;
    if (inst->op == LIR_SITOFP) {
        sign = is_negative(b, number);
        number = negated_if(b, sign, number);
    }
    LirValue *high = lir_binary_int(b, LIR_LSHR, number, 64);
    LirValue *zeros = legal_intrinsic(l, b, "ctlz", type, LIR_LIST(high));
    LirValue *dropped = lir_binary(b, LIR_SUB, lir_int(module, type, type->width), zeros);
    LirValue *top = lir_binary(b, LIR_LSHR, number, dropped);
    LirValue *inexact = lir_compare(b, LIR_NE, lir_binary(b, LIR_SHL, top, dropped), number);
    top = lir_cast(b, LIR_TRUNC, lir_binary(b, LIR_OR, top, lir_cast(b, LIR_ZEXT, inexact, type)), module->i64);
    LirValue *rounded = lir_cast(b, LIR_UITOFP, top, inst->type);
    LirValue *exponent = lir_cast(b, LIR_TRUNC, dropped, module->i32);
    LirValue *scaled = legal_intrinsic(l, b, "ldexp", inst->type, LIR_LIST(rounded, exponent));
    return lir_select(b, sign, lir_emit(b, LIR_FNEG, inst->type, &scaled, 1), scaled);
}

static LirValue *from_float(LirBuilder *b, const LirValue *inst)
{
    LirModule *module = b->module;
    LirValue *number = lir_operand(inst, 0);
    FloatShape shape = float_shape(number->type->format);
    LirValue *bits = lir_cast(b, LIR_BITCAST, number, legal_bits_type(module, number->type));
    LirValue *wide = lir_cast(b, LIR_ZEXT, bits, inst->type);
    LirValue *exponent = lir_binary_int(b, LIR_LSHR, wide, shape.fraction_bits);
    exponent = lir_binary_int(b, LIR_AND, exponent, low_bits(shape.exponent_bits));
    LirValue *digits = lir_binary_int(b, LIR_AND, wide, low_bits(shape.fraction_bits));
    digits = lir_binary_int(b, LIR_OR, digits, (uint64_t)1 << shape.fraction_bits);

    LirValue *unit = lir_int(module, inst->type, (uint64_t)shape.bias + shape.fraction_bits);
    LirValue *large = lir_binary(b, LIR_SHL, digits, lir_binary(b, LIR_SUB, exponent, unit));
    LirValue *small = lir_binary(b, LIR_LSHR, digits, lir_binary(b, LIR_SUB, unit, exponent));
    LirValue *magnitude = lir_select(b, lir_compare(b, LIR_UGE, exponent, unit), large, small);
    LirValue *is_fraction = lir_compare(b, LIR_ULT, exponent, lir_int(module, inst->type, (uint64_t)shape.bias));
    magnitude = lir_select(b, is_fraction, lir_zero(module, inst->type), magnitude);
    return negated_if(b, is_negative(b, bits), magnitude);
}

/* The switch then goes by the place of the case that matches. */
static void number_cases(LirBuilder *b, LirValue *inst)
{
    LirValue *place = lir_i32(b->module, 0);
    for (uint32_t i = 1; i < inst->count; i++) {
        LirValue *matches = lir_compare(b, LIR_EQ, lir_operand(inst, 0), lir_operand(inst, i));
        inst->operands[i] = lir_i32(b->module, i);
        place = lir_select(b, matches, inst->operands[i], place);
    }
    inst->operands[0] = place;
}

static bool has_wide_type(const LirLegalizer *l)
{
    VEC_EACH(LirType, type, &l->module->types)
        if (legal_is_wide_int(l, *type))
            return true;
    return false;
}

void legalize_wide_operations(LirLegalizer *l)
{
    if (!has_wide_type(l))
        return;
    LEGAL_EACH_INST(inst, l->module) {
        if (!inst->count || (!legal_is_wide_int(l, inst->type) && !legal_is_wide_int(l, lir_operand(inst, 0)->type)))
            continue;
        LirBuilder b = lir_before(inst);
        if (inst->op >= LIR_UDIV && inst->op <= LIR_SREM)
            lir_replace(inst, divide(l, &b, inst));
        else if (inst->op == LIR_UITOFP || inst->op == LIR_SITOFP)
            lir_replace(inst, to_float(l, &b, inst));
        else if (inst->op == LIR_FPTOUI || inst->op == LIR_FPTOSI)
            lir_replace(inst, from_float(&b, inst));
        else if (inst->op == LIR_SWITCH)
            number_cases(&b, inst);
    }
}
