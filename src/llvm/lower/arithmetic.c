/* Arithmetic, bits, comparisons and conversions on scalars and vectors.
 *
 * Where SPIR-V gives an undefined value and LLVM would give poison, the operands are brought into range. Division by
 * zero, and a float that its integer cannot hold, are undefined behaviour in both. */
#include "llvm/lower/lowering.h"

#include <math.h>

enum { FIRST = IAdd_Operand1, SECOND = IAdd_Operand2 };

typedef enum Form { IRREGULAR, INTEGER, FLOATING, SHIFT, COMPARISON, CAST } Form;

/* `code` is a LirOp, or a comparison's LirPredicate. */
static const struct {
    uint8_t form, code;
} regular[] = {
    [OpIAdd] = {INTEGER, LIR_ADD},
    [OpISub] = {INTEGER, LIR_SUB},
    [OpIMul] = {INTEGER, LIR_MUL},
    [OpUDiv] = {INTEGER, LIR_UDIV},
    [OpSDiv] = {INTEGER, LIR_SDIV},
    [OpUMod] = {INTEGER, LIR_UREM},
    [OpSRem] = {INTEGER, LIR_SREM},
    [OpBitwiseAnd] = {INTEGER, LIR_AND},
    [OpBitwiseOr] = {INTEGER, LIR_OR},
    [OpBitwiseXor] = {INTEGER, LIR_XOR},
    [OpLogicalAnd] = {INTEGER, LIR_AND},
    [OpLogicalOr] = {INTEGER, LIR_OR},
    [OpFAdd] = {FLOATING, LIR_FADD},
    [OpFSub] = {FLOATING, LIR_FSUB},
    [OpFMul] = {FLOATING, LIR_FMUL},
    [OpFDiv] = {FLOATING, LIR_FDIV},
    [OpFRem] = {FLOATING, LIR_FREM},
    [OpShiftLeftLogical] = {SHIFT, LIR_SHL},
    [OpShiftRightLogical] = {SHIFT, LIR_LSHR},
    [OpShiftRightArithmetic] = {SHIFT, LIR_ASHR},
    [OpLogicalEqual] = {COMPARISON, LIR_EQ},
    [OpLogicalNotEqual] = {COMPARISON, LIR_NE},
    [OpIEqual] = {COMPARISON, LIR_EQ},
    [OpINotEqual] = {COMPARISON, LIR_NE},
    [OpUGreaterThan] = {COMPARISON, LIR_UGT},
    [OpSGreaterThan] = {COMPARISON, LIR_SGT},
    [OpUGreaterThanEqual] = {COMPARISON, LIR_UGE},
    [OpSGreaterThanEqual] = {COMPARISON, LIR_SGE},
    [OpULessThan] = {COMPARISON, LIR_ULT},
    [OpSLessThan] = {COMPARISON, LIR_SLT},
    [OpULessThanEqual] = {COMPARISON, LIR_ULE},
    [OpSLessThanEqual] = {COMPARISON, LIR_SLE},
    [OpFOrdEqual] = {COMPARISON, LIR_OEQ},
    [OpFUnordEqual] = {COMPARISON, LIR_FUEQ},
    [OpFOrdNotEqual] = {COMPARISON, LIR_ONE},
    [OpFUnordNotEqual] = {COMPARISON, LIR_FUNE},
    [OpFOrdLessThan] = {COMPARISON, LIR_OLT},
    [OpFUnordLessThan] = {COMPARISON, LIR_FULT},
    [OpFOrdGreaterThan] = {COMPARISON, LIR_OGT},
    [OpFUnordGreaterThan] = {COMPARISON, LIR_FUGT},
    [OpFOrdLessThanEqual] = {COMPARISON, LIR_OLE},
    [OpFUnordLessThanEqual] = {COMPARISON, LIR_FULE},
    [OpFOrdGreaterThanEqual] = {COMPARISON, LIR_OGE},
    [OpFUnordGreaterThanEqual] = {COMPARISON, LIR_FUGE},
    [OpLessOrGreater] = {COMPARISON, LIR_ONE},
    [OpOrdered] = {COMPARISON, LIR_ORD},
    [OpUnordered] = {COMPARISON, LIR_UNO},
    [OpConvertFToU] = {CAST, LIR_FPTOUI},
    [OpConvertFToS] = {CAST, LIR_FPTOSI},
    [OpConvertSToF] = {CAST, LIR_SITOFP},
    [OpConvertUToF] = {CAST, LIR_UITOFP},
    [OpConvertPtrToU] = {CAST, LIR_PTRTOINT},
    [OpConvertUToPtr] = {CAST, LIR_INTTOPTR},
    [OpPtrCastToGeneric] = {CAST, LIR_ADDRSPACECAST},
    [OpGenericCastToPtr] = {CAST, LIR_ADDRSPACECAST},
};

static const AnnotationList *own_decorations(const Lowering *l)
{
    return decorations_of(l->annotations, inst_result(l->inst));
}

static uint32_t fast_math_flags(const Lowering *l)
{
    static const struct {
        uint32_t mode, flags;
    } meanings[] = {
        {FPFastMathModeNotNaN, LIR_NO_NANS},         {FPFastMathModeNotInf, LIR_NO_INFS},
        {FPFastMathModeNSZ, LIR_NO_SIGNED_ZEROS},    {FPFastMathModeAllowRecip, LIR_RECIPROCAL},
        {FPFastMathModeAllowContract, LIR_CONTRACT}, {FPFastMathModeAllowReassoc, LIR_REASSOC},
        {FPFastMathModeFast, LIR_FAST_MATH},
    };
    const Annotation *mode = annotation_find(own_decorations(l), DecorationFPFastMathMode);
    if (!mode)
        return l->contracts && !annotation_find(own_decorations(l), DecorationNoContraction) ? LIR_CONTRACT : 0;
    uint32_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        flags |= annotation_value(mode, 0) & meanings[i].mode ? meanings[i].flags : 0;
    /* On the CPU a frozen NaN would cost more than the assumption gains. */
    return l->for_cpu ? flags & ~(uint32_t)(LIR_NO_NANS | LIR_NO_INFS) : flags;
}

LirValue *lower_float_binary(Lowering *l, LirOp op, LirValue *left, LirValue *right)
{
    LirValue *result = lir_emit(&l->b, op, left->type, LIR_LIST(left, right));
    result->flags = fast_math_flags(l);
    return result->flags & (LIR_NO_NANS | LIR_NO_INFS) ? lir_emit(&l->b, LIR_FREEZE, left->type, &result, 1) : result;
}

static LirValue *integer_binary(Lowering *l, LirOp op, LirValue *left, LirValue *right)
{
    uint32_t first_new = l->lir->value_count;
    LirValue *result = lir_binary(&l->b, op, left, right);
    /* A program that wraps all the same must not make the CPU's checks of its accesses vanish. */
    if (!l->for_cpu && result->op == op && result->id >= first_new && (op <= LIR_MUL || op == LIR_SHL)) {
        result->flags |= annotation_find(own_decorations(l), DecorationNoSignedWrap) ? LIR_NSW : 0;
        result->flags |= annotation_find(own_decorations(l), DecorationNoUnsignedWrap) ? LIR_NUW : 0;
    }
    return result;
}

/* An amount in the type of the value that is shifted, and below its width. */
static LirValue *shift_amount(Lowering *l, LirValue *amount, LirType type)
{
    uint32_t width = lir_scalar_of(type)->width;
    amount = lir_resize(&l->b, amount, type, false);
    return has_several_bits(width) ? lir_binary_int(&l->b, LIR_UREM, amount, width)
                                   : lir_binary_int(&l->b, LIR_AND, amount, width - 1);
}

static LirValue *shift(Lowering *l, LirOp op, LirValue *value, LirValue *amount)
{
    return lir_binary(&l->b, op, value, shift_amount(l, amount, value->type));
}

static LirValue *lower_regular(Lowering *l, Form form, uint32_t code)
{
    LirValue *first = lower_operand(l, FIRST);
    if (form == CAST)
        return lir_cast(&l->b, (LirOp)code, first, lower_result_type(l));
    LirValue *second = lower_operand(l, SECOND);
    switch (form) {
    case FLOATING: return lower_float_binary(l, (LirOp)code, first, second);
    case SHIFT: return integer_binary(l, (LirOp)code, first, shift_amount(l, second, first->type));
    case COMPARISON: return lir_compare(&l->b, (LirPredicate)code, first, second);
    default: return integer_binary(l, (LirOp)code, first, second);
    }
}

/* A remainder with the divisor's sign, from one with the dividend's. */
static LirValue *modulo(Lowering *l, bool is_float)
{
    LirBuilder *b = &l->b;
    LirValue *dividend = lower_operand(l, FIRST), *divisor = lower_operand(l, SECOND);
    LirValue *zero = lir_zero(l->lir, dividend->type);
    LirValue *remainder = lir_binary(b, is_float ? LIR_FREM : LIR_SREM, dividend, divisor);
    LirValue *is_negative = lir_compare(b, is_float ? LIR_OLT : LIR_SLT, remainder, zero);
    LirValue *signs_differ =
        lir_binary(b, LIR_XOR, is_negative, lir_compare(b, is_float ? LIR_OLT : LIR_SLT, divisor, zero));
    LirValue *moves =
        lir_binary(b, LIR_AND, signs_differ, lir_compare(b, is_float ? LIR_ONE : LIR_NE, remainder, zero));
    return lir_select(b, moves, lir_binary(b, is_float ? LIR_FADD : LIR_ADD, remainder, divisor), remainder);
}

static LirValue *pair(Lowering *l, LirValue *first, LirValue *second)
{
    LirValue *result = lower_with_part(l, lir_poison(l->lir, lower_result_type(l)), first, 0);
    return lower_with_part(l, result, second, 1);
}

static LirValue *with_carry(Lowering *l, LirOp op)
{
    LirValue *left = lower_operand(l, FIRST), *right = lower_operand(l, SECOND);
    LirValue *result = lir_binary(&l->b, op, left, right);
    LirValue *carry = lir_compare(&l->b, LIR_ULT, op == LIR_ADD ? result : left, right);
    return pair(l, result, lir_cast(&l->b, LIR_ZEXT, carry, left->type));
}

static LirValue *extended_product(Lowering *l, LirOp extension)
{
    LirBuilder *b = &l->b;
    LirValue *left = lower_operand(l, FIRST), *right = lower_operand(l, SECOND);
    LirType type = left->type;
    uint32_t width = lir_scalar_of(type)->width;
    LirType wide = lir_type_like(l->lir, type, lir_int_type(l->lir, 2 * width));
    left = lir_cast(b, extension, left, wide);
    LirValue *product = lir_binary(b, LIR_MUL, left, lir_cast(b, extension, right, wide));
    LirValue *low = lir_cast(b, LIR_TRUNC, product, type);
    return pair(l, low, lir_cast(b, LIR_TRUNC, lir_binary_int(b, LIR_LSHR, product, width), type));
}

static LirValue *bit_field_operand(Lowering *l, uint32_t index, LirType type)
{
    return lir_splat(&l->b, lir_resize(&l->b, lower_operand(l, index), lir_scalar_of(type), false), type);
}

/* The low `count` bits. Two shifts make it, since `count` may be the whole width. */
static LirValue *low_mask(Lowering *l, LirValue *count)
{
    LirValue *half = lir_binary_int(&l->b, LIR_LSHR, count, 1), *rest = lir_binary(&l->b, LIR_SUB, count, half);
    LirValue *ones = lir_int(l->lir, count->type, UINT64_MAX);
    return lir_not(&l->b, shift(l, LIR_SHL, shift(l, LIR_SHL, ones, half), rest));
}

static LirValue *bit_field_insert(Lowering *l)
{
    LirValue *base = lower_operand(l, BitFieldInsert_Base);
    LirValue *offset = bit_field_operand(l, BitFieldInsert_Offset, base->type);
    LirValue *mask = shift(l, LIR_SHL, low_mask(l, bit_field_operand(l, BitFieldInsert_Count, base->type)), offset);
    LirValue *field =
        lir_binary(&l->b, LIR_AND, shift(l, LIR_SHL, lower_operand(l, BitFieldInsert_Insert), offset), mask);
    return lir_binary(&l->b, LIR_OR, lir_binary(&l->b, LIR_AND, base, lir_not(&l->b, mask)), field);
}

static LirValue *bit_field_extract(Lowering *l, bool is_signed)
{
    LirBuilder *b = &l->b;
    LirValue *base = lower_operand(l, BitFieldUExtract_Base);
    LirValue *mask = low_mask(l, bit_field_operand(l, BitFieldUExtract_Count, base->type));
    LirValue *moved = shift(l, LIR_LSHR, base, bit_field_operand(l, BitFieldUExtract_Offset, base->type));
    LirValue *field = lir_binary(b, LIR_AND, moved, mask);
    if (!is_signed)
        return field;
    LirValue *sign = lir_binary(b, LIR_XOR, mask, lir_binary_int(b, LIR_LSHR, mask, 1));
    return lir_binary(b, LIR_SUB, lir_binary(b, LIR_XOR, field, sign), sign);
}

static LirValue *on_operand(Lowering *l, const char *intrinsic)
{
    LirValue *operand = lower_operand(l, FIRST);
    return lir_intrinsic(&l->b, intrinsic, operand->type, &operand, 1);
}

static LirValue *compare_with(Lowering *l, LirPredicate predicate, LirValue *value, double bound)
{
    return lir_compare(&l->b, predicate, value, lir_float(l->lir, value->type, bound));
}

static double least_normal(FloatFormat format)
{
    return ldexp(1, 1 - float_shape(format).bias);
}

static LirValue *is_normal(Lowering *l)
{
    LirValue *magnitude = on_operand(l, "llvm.fabs");
    LirValue *is_finite = compare_with(l, LIR_OLT, magnitude, INFINITY);
    return lir_binary(&l->b, LIR_AND, is_finite,
                      compare_with(l, LIR_OGE, magnitude, least_normal(lir_scalar_of(magnitude->type)->format)));
}

static LirValue *sign_bit(Lowering *l, LirValue *value)
{
    LirType bits = lir_type_like(l->lir, value->type, lir_int_type(l->lir, lir_scalar_of(value->type)->width));
    return lir_compare(&l->b, LIR_SLT, lir_cast(&l->b, LIR_BITCAST, value, bits), lir_zero(l->lir, bits));
}

/* What is too small for a normal half becomes a zero of its sign. */
static LirValue *quantize(Lowering *l, LirValue *value)
{
    LirBuilder *b = &l->b;
    LirType type = value->type;
    LirValue *half = lir_cast(b, LIR_FPTRUNC, value, lir_type_like(l->lir, type, l->lir->f16));
    LirValue *rounded = lir_cast(b, LIR_FPEXT, half, type);
    LirValue *is_tiny = compare_with(l, LIR_OLT, on_operand(l, "llvm.fabs"), least_normal(FLOAT_HALF));
    return lir_select(b, is_tiny, lir_intrinsic(b, "llvm.copysign", type, LIR_LIST(lir_zero(l->lir, type), value)),
                      rounded);
}

static LirValue *reduce(Lowering *l, LirOp op, LirValue *vector)
{
    LirValue *result = lower_part(l, vector, 0);
    for (uint32_t i = 1; i < lir_lanes_of(vector->type); i++) {
        LirValue *lane = lower_part(l, vector, i);
        result = op == LIR_FADD ? lower_float_binary(l, op, result, lane) : lir_binary(&l->b, op, result, lane);
    }
    return result;
}

static LirValue *convert_float(Lowering *l, LirValue *value, LirType type)
{
    /* Neither of half and bfloat holds the other. */
    if (value->type != type && lir_scalar_of(value->type)->width == lir_scalar_of(type)->width)
        value = lir_cast(&l->b, LIR_FPEXT, value, lir_type_like(l->lir, type, l->lir->f32));
    return lir_resize(&l->b, value, type, true);
}

static LirValue *bitcast(Lowering *l, LirValue *value, LirType type)
{
    LirBuilder *b = &l->b;
    bool from_pointer = lir_scalar_of(value->type)->kind == LIR_TYPE_POINTER;
    bool to_pointer = lir_scalar_of(type)->kind == LIR_TYPE_POINTER;
    if (from_pointer == to_pointer) {
        lowered(l, inst_result(l->inst))->placement = lowered(l, l->inst[FIRST])->placement;
        return lir_cast(b, from_pointer ? LIR_ADDRSPACECAST : LIR_BITCAST, value, type);
    }
    LirType number = from_pointer ? type : value->type;
    LirType address = lir_int_type(l->lir, lir_scalar_of(number)->width * lir_lanes_of(number));
    if (from_pointer)
        return lir_cast(b, LIR_BITCAST, lir_cast(b, LIR_PTRTOINT, value, address), type);
    return lir_cast(b, LIR_INTTOPTR, lir_cast(b, LIR_BITCAST, value, address), type);
}

static LirValue *select_object(Lowering *l)
{
    LirValue *condition = lower_operand(l, Select_Condition), *if_true = lower_operand(l, Select_Object1);
    lowered(l, inst_result(l->inst))->placement.is_volatile =
        lowered(l, l->inst[Select_Object1])->placement.is_volatile ||
        lowered(l, l->inst[Select_Object2])->placement.is_volatile;
    return lir_select(&l->b, condition, if_true, lower_operand(l, Select_Object2));
}

static LirValue *fused_multiply_add(Lowering *l)
{
    LirValue *operands[] = {lower_operand(l, FIRST), lower_operand(l, SECOND), lower_operand(l, SECOND + 1)};
    return lir_intrinsic(&l->b, "llvm.fma", operands[0]->type, operands, COUNT_OF(operands));
}

/* The CPU drops hints, which would let a wrong one undo its checks. */
static LirValue *hint(Lowering *l)
{
    if (inst_opcode(l->inst) == OpAssumeTrueKHR) {
        LirValue *condition = lower_operand(l, AssumeTrueKHR_Condition);
        return l->for_cpu ? condition : lir_intrinsic(&l->b, "llvm.assume", l->lir->void_type, &condition, 1);
    }
    LirValue *value = lower_operand(l, FIRST);
    return l->for_cpu ? value
                      : lir_intrinsic(&l->b, "llvm.expect", value->type, LIR_LIST(value, lower_operand(l, SECOND)));
}

static LirValue *lower_unary(Lowering *l)
{
    LirBuilder *b = &l->b;
    LirValue *operand = lower_operand(l, FIRST);
    LirType type = lower_result_type(l);
    switch (inst_opcode(l->inst)) {
    case OpSNegate: return integer_binary(l, LIR_SUB, lir_zero(l->lir, operand->type), operand);
    case OpFNegate: return lir_emit(b, LIR_FNEG, type, &operand, 1);
    case OpUConvert: return lir_resize(b, operand, type, false);
    case OpSConvert: return lir_resize(b, operand, type, true);
    case OpFConvert: return convert_float(l, operand, type);
    case OpBitcast: return bitcast(l, operand, type);
    case OpQuantizeToF16: return l->for_cpu ? quantize(l, operand) : NULL;
    case OpAny: return reduce(l, LIR_OR, operand);
    case OpAll: return reduce(l, LIR_AND, operand);
    case OpIsNan: return lir_compare(b, LIR_UNO, operand, operand);
    case OpSignBitSet: return sign_bit(l, operand);
    case OpDot: return reduce(l, LIR_FADD, lower_float_binary(l, LIR_FMUL, operand, lower_operand(l, SECOND)));
    default: return lir_not(b, operand);
    }
}

static LirValue *lower_irregular(Lowering *l)
{
    switch (inst_opcode(l->inst)) {
    case OpSNegate:
    case OpFNegate:
    case OpNot:
    case OpLogicalNot:
    case OpUConvert:
    case OpSConvert:
    case OpFConvert:
    case OpBitcast:
    case OpQuantizeToF16:
    case OpAny:
    case OpAll:
    case OpIsNan:
    case OpSignBitSet:
    case OpDot: return lower_unary(l);
    case OpSMod: return modulo(l, false);
    case OpFMod: return modulo(l, true);
    case OpIAddCarry: return with_carry(l, LIR_ADD);
    case OpISubBorrow: return with_carry(l, LIR_SUB);
    /* A device may have no integer of twice the width. */
    case OpUMulExtended: return l->for_cpu ? extended_product(l, LIR_ZEXT) : NULL;
    case OpSMulExtended: return l->for_cpu ? extended_product(l, LIR_SEXT) : NULL;
    case OpBitFieldInsert: return bit_field_insert(l);
    case OpBitFieldSExtract: return bit_field_extract(l, true);
    case OpBitFieldUExtract: return bit_field_extract(l, false);
    case OpBitReverse: return on_operand(l, "llvm.bitreverse");
    case OpBitCount: return lir_resize(&l->b, on_operand(l, "llvm.ctpop"), lower_result_type(l), false);
    case OpIsInf: return compare_with(l, LIR_OEQ, on_operand(l, "llvm.fabs"), INFINITY);
    case OpIsFinite: return compare_with(l, LIR_OLT, on_operand(l, "llvm.fabs"), INFINITY);
    case OpIsNormal: return is_normal(l);
    case OpFmaKHR: return fused_multiply_add(l);
    case OpAssumeTrueKHR:
    case OpExpectKHR: return hint(l);
    default: return NULL;
    }
}

/* An 8-bit float is an i8 to LLVM, and a cooperative matrix is opaque. */
static bool is_foreign(const Lowering *l, Id type)
{
    LirType form = lowered(l, type)->type;
    return form && (form->kind == LIR_TYPE_TARGET ||
                    (lir_scalar_of(form) == l->lir->i8 && type_scalar_kind(l->module, type) == OpTypeFloat));
}

static bool needs_call(const Lowering *l)
{
    const AnnotationList *decorations = own_decorations(l);
    if (decorations->first && inst_entry(l->inst)->inst_class == ClassConversion &&
        (annotation_find(decorations, DecorationFPRoundingMode) ||
         annotation_find(decorations, DecorationSaturatedConversion)))
        return true;
    return is_foreign(l, inst_type(l->inst)) || is_foreign(l, lower_operand_type(l, FIRST));
}

LirValue *lower_arithmetic(Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    if (opcode == OpSelect)
        return select_object(l);
    if (needs_call(l))
        return NULL;
    if (opcode < COUNT_OF(regular) && regular[opcode].form != IRREGULAR)
        return lower_regular(l, (Form)regular[opcode].form, regular[opcode].code);
    return lower_irregular(l);
}
