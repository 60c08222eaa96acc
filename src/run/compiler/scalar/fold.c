/* The algebra of single instructions: constants, identities, and one spelling for what has several.
 *
 * Floating-point arithmetic is left to LLVM's code generator. The integer rules matter because later passes read what
 * they leave: constant offsets for promotion, constant factors for strides, and masks that are known to be full. */
#include "run/compiler/kernel.h"

static bool is_number(const LirValue *value, uint64_t number)
{
    uint64_t bits;
    return lir_int_value(value, &bits) && bits == (number & low_bits(lir_scalar_of(value->type)->width));
}

/* Whether the value is `op` of something and a constant. */
static bool has_constant(const LirValue *value, LirOp op, uint64_t *constant)
{
    return value->op == op && lir_int_value(lir_operand(value, 1), constant);
}

static bool is_complement(const LirValue *value, const LirValue *of)
{
    return value->op == LIR_XOR && lir_operand(value, 0) == of && is_number(lir_operand(value, 1), UINT64_MAX);
}

static LirValue *fold_division(LirBuilder *b, LirOp op, LirValue *left, uint64_t divisor)
{
    if (op == LIR_SDIV || op == LIR_SREM || !is_power_of_two(divisor))
        return NULL;
    return op == LIR_UDIV ? lir_binary_int(b, LIR_LSHR, left, (uint64_t)__builtin_ctzll(divisor))
                          : lir_binary_int(b, LIR_AND, left, divisor - 1);
}

static uint64_t identity_of(LirOp op, uint32_t width)
{
    return op == LIR_AND ? low_bits(width) : op == LIR_MUL;
}

static LirValue *fold_with_constant(LirBuilder *b, LirOp op, LirValue *left, LirValue *right, uint64_t number)
{
    uint32_t width = lir_scalar_of(left->type)->width;
    uint64_t inner;
    if (op >= LIR_UDIV && op <= LIR_SREM)
        return fold_division(b, op, left, number);
    if (op >= LIR_SHL && op <= LIR_ASHR && number >= width)
        return lir_zero(b->module, left->type);
    if (op == LIR_SUB)
        return lir_binary_int(b, LIR_ADD, left, 0 - number);
    if (op == LIR_SHL)
        return lir_binary_int(b, LIR_MUL, left, (uint64_t)1 << number);
    if ((number == 0 && (op == LIR_MUL || op == LIR_AND)) || (op == LIR_OR && number == low_bits(width)))
        return right;
    if (number == identity_of(op, width))
        return left;
    if (op != LIR_LSHR && op != LIR_ASHR && has_constant(left, op, &inner))
        return lir_binary(b, op, lir_operand(left, 0), lir_binary(b, op, lir_operand(left, 1), right));

    /* LLVM spells the extension of a 64-bit number's low half with masks and shifts. */
    if (left->type != b->module->i64)
        return NULL;
    if (op == LIR_AND && number == UINT32_MAX)
        return lir_cast(b, LIR_ZEXT, lir_cast(b, LIR_TRUNC, left, b->module->i32), left->type);
    if (op == LIR_ASHR && number == 32 && has_constant(left, LIR_MUL, &inner) && inner == (uint64_t)1 << 32)
        return lir_cast(b, LIR_SEXT, lir_cast(b, LIR_TRUNC, lir_operand(left, 0), b->module->i32), left->type);
    return NULL;
}

static LirValue *fold_integer(LirBuilder *b, LirValue *inst)
{
    LirOp op = inst->op;
    LirValue *left = lir_operand(inst, 0), *right = lir_operand(inst, 1);
    uint64_t number;
    bool commutes = op == LIR_ADD || op == LIR_MUL || op >= LIR_AND;
    LirValue *constant = lir_fold(b->module, lir_primitive_of(inst), inst->type, left, right);
    if (constant)
        return constant;
    if (commutes && lir_is_constant(left) && !lir_is_constant(right))
        return lir_binary(b, op, right, left);
    if (lir_int_value(right, &number))
        return fold_with_constant(b, op, left, right, number);
    if (left == right && (op == LIR_AND || op == LIR_OR))
        return left;
    if (left == right && (op == LIR_SUB || op == LIR_XOR))
        return lir_zero(b->module, inst->type);
    if (op == LIR_OR && (is_complement(left, right) || is_complement(right, left)))
        return lir_int(b->module, inst->type, UINT64_MAX);
    return NULL;
}

/* Compares in the narrow type two numbers that were extended with zeros, since lanes of 64 bits cost twice as much. */
static LirValue *narrow_comparison(LirBuilder *b, LirPredicate predicate, LirValue *left, LirValue *right)
{
    if (left->op != LIR_ZEXT)
        return NULL;
    LirValue *narrow = lir_operand(left, 0);
    uint64_t number;
    bool fits = right->op == LIR_ZEXT
                    ? lir_operand(right, 0)->type == narrow->type
                    : lir_int_value(right, &number) && number <= low_bits(lir_scalar_of(narrow->type)->width);
    if (!fits)
        return NULL;
    if (predicate >= LIR_SGT)
        predicate = (LirPredicate)(predicate - LIR_SGT + LIR_UGT);
    return lir_compare(b, predicate, narrow, lir_cast(b, LIR_TRUNC, right, narrow->type));
}

static LirValue *fold_comparison(LirBuilder *b, LirValue *inst)
{
    LirValue *left = lir_operand(inst, 0), *right = lir_operand(inst, 1);
    LirValue *zero = left == right ? lir_zero(b->module, b->module->i1) : NULL; /* It compares as any number does. */
    LirValue *constant =
        lir_fold(b->module, lir_primitive_of(inst), inst->type, zero ? zero : left, zero ? zero : right);
    if (constant)
        return constant;
    if (lir_is_boolean(left->type) && inst->predicate == LIR_NE)
        return lir_binary(b, LIR_XOR, left, right);
    return narrow_comparison(b, inst->predicate, left, right);
}

static LirValue *fold_select(LirBuilder *b, LirValue *inst)
{
    LirValue *condition = lir_operand(inst, 0), *yes = lir_operand(inst, 1), *no = lir_operand(inst, 2);
    if (yes == no || no->op == LIR_UNDEF || is_number(condition, 1))
        return yes;
    if (is_number(condition, 0))
        return no;
    if (condition->op == LIR_XOR && is_number(lir_operand(condition, 1), 1))
        return lir_select(b, lir_operand(condition, 0), no, yes);
    if (inst->type == condition->type && is_number(no, 0))
        return lir_binary(b, LIR_AND, condition, yes);
    if (inst->type == condition->type && is_number(yes, 1))
        return lir_binary(b, LIR_OR, condition, no);
    return NULL;
}

static LirValue *fold_resize(LirBuilder *b, LirValue *inst)
{
    LirValue *value = lir_operand(inst, 0);
    if (lir_is_constant(value))
        return lir_fold(b->module, lir_primitive_of(inst), inst->type, value, value);
    bool extended = value->op == LIR_ZEXT || value->op == LIR_SEXT;
    if (value->op == inst->op || (extended && inst->op != LIR_ZEXT))
        return lir_resize(b, lir_operand(value, 0), inst->type, value->op == LIR_SEXT);
    return NULL;
}

static LirValue *fold_bitcast(LirBuilder *b, LirValue *inst)
{
    LirValue *value = lir_operand(inst, 0);
    if (value->op == LIR_BITCAST)
        return lir_cast(b, LIR_BITCAST, lir_operand(value, 0), inst->type);
    if (lir_is_vector(inst->type))
        return NULL;
    if (value->op == LIR_AGGREGATE && lir_is_boolean(value->type)) {
        uint64_t bits = 0;
        for (uint32_t lane = 0; lane < value->count; lane++)
            bits |= value->operands[lane]->bits << lane;
        return lir_int(b->module, inst->type, bits);
    }
    if (value->op == LIR_INT || value->op == LIR_FLOAT)
        return lir_int(b->module, inst->type, value->bits);
    if (is_number(value, 0) || is_number(value, UINT64_MAX))
        return lir_int(b->module, inst->type, is_number(value, 0) ? 0 : UINT64_MAX);
    return NULL;
}

static LirValue *fold_splat(LirBuilder *b, LirValue *inst)
{
    LirValue *scalar = cpu_splat_of(inst);
    return scalar && scalar->op == LIR_INT && !scalar->count ? lir_splat(b, scalar, inst->type) : NULL;
}

/* Only for the pointers of the shader, whose offsets are all in bytes and of one type. */
static LirValue *fold_offset(LirBuilder *b, LirValue *inst)
{
    LirValue *pointer = lir_operand(inst, 0), *offset = lir_operand(inst, 1);
    if (offset->op != LIR_INT)
        return NULL;
    if (offset->bits == 0)
        return pointer;
    if (pointer->op != LIR_GEP || lir_operand(pointer, 1)->op != LIR_INT)
        return NULL;
    LirValue *sum = lir_binary(b, LIR_ADD, lir_operand(pointer, 1), offset);
    return lir_offset(b, lir_operand(pointer, 0), sum, 1);
}

LirValue *cpu_fold(LirValue *inst)
{
    LirBuilder b = lir_before(inst);
    if (inst->op >= LIR_ADD && inst->op <= LIR_XOR)
        return fold_integer(&b, inst);
    switch (inst->op) {
    case LIR_ICMP: return fold_comparison(&b, inst);
    case LIR_SELECT: return fold_select(&b, inst);
    case LIR_TRUNC:
    case LIR_ZEXT:
    case LIR_SEXT: return fold_resize(&b, inst);
    case LIR_BITCAST: return fold_bitcast(&b, inst);
    case LIR_SHUFFLE: return fold_splat(&b, inst);
    case LIR_INTTOPTR: return lir_operand(inst, 0)->op == LIR_PTRTOINT ? lir_operand(lir_operand(inst, 0), 0) : NULL;
    case LIR_GEP: return fold_offset(&b, inst);
    case CPU_HOOK: return is_number(lir_operand(inst, 0), 0) ? lir_zero(b.module, inst->type) : NULL;
    default: return NULL;
    }
}
