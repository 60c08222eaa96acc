/* Rewrites the operations on plain types that SPIR-V has no instruction for. Most come from its booleans being no
 * numbers: they have no arithmetic, no order and no conversions. */
#include "llvm/lift/legalize/passes.h"

#include <whorl/limits.h>

/* The only shift that has a result is by 0, and the only division by 1. */
static LirValue *boolean_arithmetic(LirBuilder *b, LirValue *inst)
{
    switch (inst->op) {
    case LIR_ADD:
    case LIR_SUB: return lir_binary(b, LIR_XOR, lir_operand(inst, 0), lir_operand(inst, 1));
    case LIR_MUL: return lir_binary(b, LIR_AND, lir_operand(inst, 0), lir_operand(inst, 1));
    case LIR_UREM:
    case LIR_SREM: return lir_zero(b->module, inst->type);
    default: return inst->op >= LIR_AND ? inst : lir_operand(inst, 0);
    }
}

/* As a signed number, true is -1. */
static LirValue *order_booleans(LirBuilder *b, const LirValue *inst)
{
    LirPredicate p = inst->predicate;
    bool left_is_high = p == LIR_UGT || p == LIR_UGE || p == LIR_SLT || p == LIR_SLE;
    bool is_strict = p == LIR_UGT || p == LIR_ULT || p == LIR_SGT || p == LIR_SLT;
    LirValue *high = lir_operand(inst, !left_is_high), *low = lir_operand(inst, left_is_high);
    return lir_binary(b, is_strict ? LIR_AND : LIR_OR, high, lir_not(b, low));
}

static LirValue *from_boolean(LirBuilder *b, LirValue *flag, LirType type, bool is_signed)
{
    int truth = is_signed ? -1 : 1;
    bool is_float = lir_scalar_of(type)->kind == LIR_TYPE_FLOAT;
    LirValue *one = is_float ? lir_float(b->module, type, truth) : lir_int(b->module, type, (uint64_t)truth);
    return lir_select(b, flag, one, lir_zero(b->module, type));
}

static LirValue *cast(LirBuilder *b, LirValue *inst)
{
    LirValue *value = lir_operand(inst, 0);
    LirType words = lir_type_like(b->module, inst->type, b->module->i32);
    if (value->type == inst->type)
        return value;
    if (lir_is_boolean(value->type) && inst->op == LIR_INTTOPTR)
        return lir_cast(b, LIR_INTTOPTR, from_boolean(b, value, words, false), inst->type);
    if (lir_is_boolean(value->type))
        return from_boolean(b, value, inst->type, inst->op == LIR_SEXT || inst->op == LIR_SITOFP);
    if (!lir_is_boolean(inst->type))
        return inst;
    if (inst->op != LIR_TRUNC)
        value = lir_cast(b, inst->op, value, words);
    return lir_compare(b, LIR_NE, lir_binary_int(b, LIR_AND, value, 1), lir_zero(b->module, value->type));
}

static LirValue *compare_integers(const LirLegalizer *l, LirBuilder *b, LirValue *inst)
{
    LirType type = lir_operand(inst, 0)->type;
    if (lir_is_boolean(type) && inst->predicate > LIR_NE)
        return order_booleans(b, inst);
    for (uint32_t i = 0; type->kind == LIR_TYPE_POINTER && !l->is_shader && i < inst->count; i++) {
        LirValue *pointer = lir_operand(inst, i);
        LirType address = lir_int_type(b->module, type->width);
        inst->operands[i] = lir_cast(b, LIR_PTRTOINT, pointer, address);
    }
    return inst;
}

static LirValue *compare_floats(const LirLegalizer *l, LirBuilder *b, LirValue *inst)
{
    if (inst->predicate == LIR_FALSE || inst->predicate == LIR_TRUE)
        return lir_int(b->module, inst->type, inst->predicate == LIR_TRUE);
    if (!l->is_shader || (inst->predicate != LIR_ORD && inst->predicate != LIR_UNO))
        return inst;
    LirValue *left = LEGAL_OP(b, OpIsNan, inst->type, lir_operand(inst, 0));
    LirValue *either = lir_binary(b, LIR_OR, left, LEGAL_OP(b, OpIsNan, inst->type, lir_operand(inst, 1)));
    return inst->predicate == LIR_UNO ? either : lir_not(b, either);
}

/* Before SPIR-V 1.4, OpSelect takes no aggregates, and a condition for each lane of a vector. */
static LirValue *select_by_parts(LirLegalizer *l, LirBuilder *b, LirValue *condition, LirValue *first, LirValue *second)
{
    LirType type = first->type;
    if (!lir_is_aggregate(type))
        return lir_select(b, lir_splat(b, condition, type), first, second);
    if (type->size == 0)
        return first;
    LirValue **members = NEW_UNSET(l->arena, LirValue *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        LirValue *member = legal_part(b, first, i);
        members[i] = select_by_parts(l, b, condition, member, legal_part(b, second, i));
    }
    return legal_compose(b, type, members);
}

static LirValue *select(LirLegalizer *l, LirBuilder *b, LirValue *inst)
{
    LirValue *condition = lir_operand(inst, 0);
    if (lir_is_aggregate(inst->type) && inst->type->size <= WHORL_MAX_SPLIT_ELEMENTS)
        return select_by_parts(l, b, condition, lir_operand(inst, 1), lir_operand(inst, 2));
    if (!lir_is_vector(condition->type))
        inst->operands[0] = lir_splat(b, condition, inst->type);
    return inst;
}

/* Each use of an OpUndef may see another value, so what is frozen becomes zero where it is undefined. */
static LirValue *defined(LirLegalizer *l, LirValue *value, uint32_t depth)
{
    if (lir_is_undefined(value) && value->type->kind != LIR_TYPE_TARGET)
        return lir_zero(l->module, value->type);
    if (value->op == LIR_PHI || value->op == LIR_SELECT || value->op == LIR_INSERT_ELEMENT ||
        value->op == LIR_INSERT_VALUE)
        for (uint32_t i = 0; depth && i < value->count; i++)
            value->operands[i] = defined(l, lir_operand(value, i), 0);
    if (value->op != LIR_AGGREGATE || !depth)
        return value;
    LirValue **elements = NEW_UNSET(l->arena, LirValue *, value->count);
    for (uint32_t i = 0; i < value->count; i++)
        elements[i] = defined(l, lir_operand(value, i), 0);
    return lir_aggregate(l->module, value->type, elements);
}

static void widen_boolean_operands(LirBuilder *b, LirValue *inst, uint32_t first)
{
    for (uint32_t i = first; i < inst->count; i++)
        if (lir_is_boolean(lir_operand(inst, i)->type))
            inst->operands[i] = from_boolean(b, lir_operand(inst, i), b->module->i32, inst->op == LIR_GEP);
}

static bool is_bfloat(LirType type)
{
    return lir_scalar_of(type)->kind == LIR_TYPE_FLOAT && lir_scalar_of(type)->format == FLOAT_BFLOAT16;
}

static bool computes_on_bfloat(const LirValue *inst)
{
    bool computes = (inst->op >= LIR_FADD && inst->op <= LIR_FREM) || inst->op == LIR_FNEG || inst->op == LIR_FCMP ||
                    (inst->op == LIR_INTRINSIC && inst->count);
    return computes && is_bfloat(lir_operand(inst, 0)->type);
}

static LirValue *rewrite(LirLegalizer *l, LirValue *inst);

/* SPIR-V only stores and converts a bfloat. A float has over twice its digits, so rounding twice does no harm. */
static LirValue *through_float(LirLegalizer *l, LirBuilder *b, const LirValue *inst)
{
    LirType wide = lir_type_like(l->module, inst->type, l->module->f32);
    LirValue *copy = lir_clone(l->module, inst);
    for (uint32_t i = 0; i < inst->count; i++)
        if (is_bfloat(lir_operand(inst, i)->type))
            copy->operands[i] = lir_cast(b, LIR_FPEXT, lir_operand(inst, i), wide);
    copy->type = is_bfloat(inst->type) ? wide : inst->type;
    lir_insert(b->block, b->before, copy);
    return lir_cast(b, LIR_FPTRUNC, rewrite(l, copy), inst->type);
}

static LirValue *rewrite(LirLegalizer *l, LirValue *inst)
{
    LirBuilder b = lir_before(inst);
    if (computes_on_bfloat(inst))
        return through_float(l, &b, inst);
    if (lir_is_binary(inst->op))
        return lir_is_boolean(inst->type) ? boolean_arithmetic(&b, inst) : inst;
    if (lir_is_cast(inst->op))
        return cast(&b, inst);
    switch (inst->op) {
    case LIR_ICMP: return compare_integers(l, &b, inst);
    case LIR_FCMP: return compare_floats(l, &b, inst);
    case LIR_SELECT: return select(l, &b, inst);
    case LIR_FREEZE: return defined(l, lir_operand(inst, 0), 1);
    case LIR_INTRINSIC: legal_select_intrinsic(l, inst); return inst;
    case LIR_GEP:
    case LIR_ALLOCA:
    case LIR_SWITCH: widen_boolean_operands(&b, inst, 0); return inst;
    case LIR_EXTRACT_ELEMENT:
    case LIR_INSERT_ELEMENT: widen_boolean_operands(&b, inst, inst->count - 1); return inst;
    default: return inst;
    }
}

void legalize_operations(LirLegalizer *l)
{
    LEGAL_EACH_INST(inst, l->module) {
        LirValue *result = rewrite(l, inst);
        if (result != inst)
            lir_replace(inst, result);
    }
}
