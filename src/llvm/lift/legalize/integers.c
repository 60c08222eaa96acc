/* Holds integers of widths that SPIR-V lacks in those that it has.
 *
 * An integer is a row of limbs, lowest first: one limb of the next larger width, or past the widest an array of that.
 * The unused bits of the top limb are always zero. So unsigned operations take their operands as they are, signed ones
 * extend the sign first, and whatever may carry into those bits is masked. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

#include <whorl/limits.h>

typedef struct Limbs {
    LirValue **at;
    uint32_t count;
} Limbs;

static LirType full_limb(const Retyper *r)
{
    return lir_int_type(r->l->module, legal_limb_width(r->l));
}

static uint32_t limb_count(const Retyper *r, LirType type)
{
    return (type->width + legal_limb_width(r->l) - 1) / legal_limb_width(r->l);
}

/* A shader's device may lack 8 and 16 bits. */
static LirType limb_type(const Retyper *r, LirType type)
{
    LirModule *module = r->l->module;
    if (!legal_is_odd_int(r->l, type))
        return type;
    if (type->width > 32)
        return full_limb(r);
    if (type->width > 16 || r->l->is_shader)
        return module->i32;
    return type->width > 8 ? module->i16 : module->i8;
}

static LirType leaf_type(Retyper *r, LirType type)
{
    return legal_is_wide_int(r->l, type) ? lir_array_type(r->l->module, full_limb(r), limb_count(r, type))
                                         : limb_type(r, type);
}

static Limbs new_limbs(const Retyper *r, uint32_t count)
{
    return (Limbs){NEW_UNSET(r->l->arena, LirValue *, count), count};
}

static LirValue *joined(Retyper *r, Limbs limbs)
{
    if (limbs.count == 1)
        return limbs.at[0];
    return legal_compose(&r->b, lir_array_type(r->l->module, full_limb(r), limbs.count), limbs.at);
}

static LirValue *leaf_constant(Retyper *r, LirValue *constant)
{
    Limbs limbs = new_limbs(r, limb_count(r, constant->type));
    for (uint32_t i = 0; i < limbs.count; i++) {
        uint32_t bit = i * legal_limb_width(r->l);
        limbs.at[i] =
            lir_int(r->l->module, limb_type(r, constant->type), legal_constant_word(constant, bit / 64) >> bit % 64);
    }
    return joined(r, limbs);
}

static Limbs split(Retyper *r, LirValue *stand_in, LirType type)
{
    Limbs limbs = new_limbs(r, limb_count(r, type));
    for (uint32_t i = 0; i < limbs.count; i++)
        limbs.at[i] = limbs.count == 1 ? stand_in : legal_part(&r->b, stand_in, i);
    return limbs;
}

static uint32_t top_width(const Retyper *r, LirType type)
{
    return (type->width - 1) % legal_limb_width(r->l) + 1;
}

/* With `is_signed` the unused bits are copies of the sign. */
static Limbs limbs_of(Retyper *r, const LirValue *inst, uint32_t operand, bool is_signed)
{
    LirType type = lir_operand(inst, operand)->type;
    Limbs limbs = split(r, retyped_operand(r, inst, operand), type);
    LirValue **top = &limbs.at[limbs.count - 1];
    uint32_t unused = (*top)->type->width - top_width(r, type);
    if (is_signed)
        *top = lir_binary_int(&r->b, LIR_ASHR, lir_binary_int(&r->b, LIR_SHL, *top, unused), unused);
    return limbs;
}

static LirValue *masked(Retyper *r, Limbs limbs, LirType type)
{
    LirValue **top = &limbs.at[limbs.count - 1];
    *top = lir_binary_int(&r->b, LIR_AND, *top, low_bits(top_width(r, type)));
    return joined(r, limbs);
}

static LirValue *receive(Retyper *r, LirValue *stand_in, LirType type)
{
    if (type->kind == LIR_TYPE_INT)
        return masked(r, split(r, stand_in, type), type);
    if (stand_in->type == type || type->size > WHORL_MAX_SPLIT_ELEMENTS)
        return stand_in;
    LirValue **members = NEW_UNSET(r->l->arena, LirValue *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        members[i] = legal_part(&r->b, stand_in, i);
        if (members[i]->type != lir_member_type(type, i))
            members[i] = receive(r, members[i], lir_member_type(type, i));
    }
    return legal_compose(&r->b, stand_in->type, members);
}

static LirValue *as_limb(Retyper *r, LirValue *flag)
{
    return lir_cast(&r->b, LIR_ZEXT, flag, full_limb(r));
}

/* Adds or subtracts in place. A sum wraps if it is below what it started from, and a difference if it is above. */
static void add_limbs(Retyper *r, LirOp op, Limbs total, LirValue *const *other)
{
    LirBuilder *b = &r->b;
    LirPredicate wraps = op == LIR_ADD ? LIR_ULT : LIR_UGT;
    LirValue *carry = NULL;
    for (uint32_t i = 0; i < total.count; i++) {
        LirValue *start = total.at[i], *partial = lir_binary(b, op, start, other[i]);
        total.at[i] = carry ? lir_binary(b, op, partial, as_limb(r, carry)) : partial;
        if (i + 1 == total.count)
            break;
        LirValue *first = lir_compare(b, wraps, partial, start);
        carry = carry ? lir_binary(b, LIR_OR, first, lir_compare(b, wraps, total.at[i], partial)) : first;
    }
}

static LirValue *high_product(Retyper *r, LirValue *left, LirValue *right)
{
    if (!r->l->is_shader)
        return LEGAL_OPENCL(&r->b, OpenCL_u_mul_hi, left->type, left, right);
    LirType halves = lir_struct_type(r->l->module, (LirType[]){left->type, left->type}, 2);
    return lir_extract(&r->b, LEGAL_OP(&r->b, OpUMulExtended, halves, left, right), 1);
}

static Limbs multiply(Retyper *r, Limbs left, Limbs right)
{
    uint32_t count = left.count;
    Limbs total = new_limbs(r, count), row = new_limbs(r, count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; i + j < count; j++)
            (i ? row : total).at[j] = lir_binary(&r->b, LIR_MUL, left.at[j], right.at[i]);
        if (i)
            add_limbs(r, LIR_ADD, (Limbs){total.at + i, count - i}, row.at);
        for (uint32_t j = 0; i + j + 1 < count; j++)
            row.at[j] = high_product(r, left.at[j], right.at[i]);
        add_limbs(r, LIR_ADD, (Limbs){total.at + i + 1, count - i - 1}, row.at);
    }
    return total;
}

/* The limb that a shift by whole limbs brings to `index`. */
static LirValue *limb_from(Limbs limbs, LirOp op, uint32_t index, uint64_t distance, LirValue *fill)
{
    uint64_t from = op == LIR_SHL ? index - distance : index + distance;
    return from < limbs.count ? limbs.at[from] : fill;
}

/* First by whole limbs, a power of two of them at a time, and then by the remaining bits. */
static Limbs shift(Retyper *r, LirOp op, Limbs limbs, LirValue *amount)
{
    LirBuilder *b = &r->b;
    LirValue *zero = lir_zero(b->module, full_limb(r));
    LirValue *fill =
        op == LIR_ASHR ? lir_binary_int(b, LIR_ASHR, limbs.at[limbs.count - 1], legal_limb_width(r->l) - 1) : zero;
    for (uint32_t distance = 1; distance < limbs.count; distance *= 2) {
        LirValue *bit = lir_binary_int(b, LIR_AND, amount, distance * legal_limb_width(r->l));
        LirValue *moves =
            bit->op == LIR_INT ? lir_int(b->module, b->module->i1, bit != zero) : lir_compare(b, LIR_NE, bit, zero);
        Limbs moved = new_limbs(r, limbs.count);
        for (uint32_t i = 0; i < limbs.count; i++)
            moved.at[i] = lir_select(b, moves, limb_from(limbs, op, i, distance, fill), limbs.at[i]);
        limbs = moved;
    }
    LirValue *bits = lir_binary_int(b, LIR_AND, amount, legal_limb_width(r->l) - 1);
    if (bits == zero)
        return limbs;
    LirValue *rest = lir_binary_int(b, LIR_XOR, bits, legal_limb_width(r->l) - 1);
    LirOp forth = op == LIR_SHL ? LIR_SHL : LIR_LSHR, back = op == LIR_SHL ? LIR_LSHR : LIR_SHL;
    Limbs result = new_limbs(r, limbs.count);
    for (uint32_t i = 0; i < limbs.count; i++) {
        /* In two steps, since a shift by all 64 bits has no result. */
        LirValue *entering = lir_binary(b, back, lir_binary_int(b, back, limb_from(limbs, op, i, 1, fill), 1), rest);
        result.at[i] = lir_binary(b, LIR_OR, lir_binary(b, forth, limbs.at[i], bits), entering);
    }
    return result;
}

static LirValue *binary(Retyper *r, const LirValue *inst)
{
    LirOp op = inst->op;
    bool is_signed = op == LIR_SDIV || op == LIR_SREM;
    Limbs left = limbs_of(r, inst, 0, is_signed || op == LIR_ASHR), right = limbs_of(r, inst, 1, is_signed);
    bool is_bitwise = op >= LIR_AND;
    if (left.count == 1 || is_bitwise) {
        for (uint32_t i = 0; i < left.count; i++)
            left.at[i] = lir_binary(&r->b, op, left.at[i], right.at[i]);
    } else if (op == LIR_ADD || op == LIR_SUB) {
        add_limbs(r, op, left, right.at);
    } else {
        left = op == LIR_MUL ? multiply(r, left, right) : shift(r, op, left, right.at[0]);
    }
    bool stays_inside = is_bitwise || op == LIR_UDIV || op == LIR_UREM || op == LIR_LSHR;
    return stays_inside ? joined(r, left) : masked(r, left, inst->type);
}

/* The highest limb that differs decides, and only the top one has a sign. */
static LirValue *compare(Retyper *r, const LirValue *inst)
{
    bool is_signed = inst->predicate >= LIR_SGT;
    LirPredicate of_low_limbs = is_signed ? inst->predicate - LIR_SGT + LIR_UGT : inst->predicate;
    Limbs left = limbs_of(r, inst, 0, is_signed), right = limbs_of(r, inst, 1, is_signed);
    LirValue *result = NULL;
    for (uint32_t i = 0; i < left.count; i++) {
        LirValue *here =
            lir_compare(&r->b, i + 1 < left.count ? of_low_limbs : inst->predicate, left.at[i], right.at[i]);
        result = i ? lir_select(&r->b, lir_compare(&r->b, LIR_EQ, left.at[i], right.at[i]), result, here) : here;
    }
    return result;
}

static LirValue *resize(Retyper *r, Limbs from, LirType type, bool is_signed)
{
    Limbs to = new_limbs(r, limb_count(r, type));
    LirType limb = limb_type(r, type);
    for (uint32_t i = 0; i < to.count; i++) {
        if (i < from.count)
            to.at[i] = lir_resize(&r->b, from.at[i], limb, is_signed);
        else if (i > from.count)
            to.at[i] = to.at[i - 1];
        else
            to.at[i] = is_signed ? lir_binary_int(&r->b, LIR_ASHR, to.at[i - 1], legal_limb_width(r->l) - 1)
                                 : lir_zero(r->l->module, limb);
    }
    return masked(r, to, type);
}

/* A half, a double or a physical pointer, whose bits no integer can take at once, goes through a vector. */
static LirValue *to_bits(Retyper *r, LirValue *value, LirType type)
{
    LirModule *module = r->l->module;
    if (legal_is_wide_int(r->l, type)) {
        LirValue *words = lir_cast(&r->b, LIR_BITCAST, value, lir_vector_type(module, module->i32, 2));
        LirValue *limbs[2] = {lir_extract(&r->b, words, 0)};
        limbs[1] = lir_extract(&r->b, words, 1);
        return joined(r, (Limbs){limbs, 2});
    }
    LirValue *halves[] = {value, lir_zero(module, value->type)};
    return lir_cast(&r->b, LIR_BITCAST, legal_compose(&r->b, lir_vector_type(module, value->type, 2), halves),
                    module->i32);
}

static LirValue *from_bits(Retyper *r, Limbs limbs, LirType type)
{
    LirModule *module = r->l->module;
    if (limbs.count == 2)
        return lir_cast(&r->b, LIR_BITCAST, legal_compose(&r->b, lir_vector_type(module, module->i32, 2), limbs.at),
                        type);
    return lir_extract(&r->b, lir_cast(&r->b, LIR_BITCAST, limbs.at[0], lir_vector_type(module, type, 2)), 0);
}

/* Memory may hold a narrow integer that there is no arithmetic for. */
static LirValue *access_narrow(Retyper *r, const LirValue *inst)
{
    LirValue *copy = lir_clone(r->l->module, inst);
    if (inst->op == LIR_STORE)
        copy->operands[1] = lir_emit(&r->b, LIR_TRUNC, lir_accessed_type(inst), LIR_LIST(retyped_operand(r, inst, 1)));
    lir_insert(r->b.block, r->b.before, copy);
    return inst->op == LIR_STORE ? copy : lir_emit(&r->b, LIR_ZEXT, r->l->module->i32, &copy, 1);
}

static LirValue *cast(Retyper *r, const LirValue *inst)
{
    LirOp op = inst->op;
    if (op == LIR_TRUNC || op == LIR_ZEXT || op == LIR_SEXT)
        return resize(r, limbs_of(r, inst, 0, op == LIR_SEXT), inst->type, op == LIR_SEXT);
    LirValue *source = lir_operand(inst, 0);
    if (op == LIR_BITCAST || spir_is_physical(inst->type) || spir_is_physical(source->type))
        return inst->type->kind == LIR_TYPE_INT ? to_bits(r, source, inst->type)
                                                : from_bits(r, limbs_of(r, inst, 0, false), inst->type);
    if (inst->type->kind != LIR_TYPE_INT)
        return lir_cast(&r->b, op, limbs_of(r, inst, 0, op == LIR_SITOFP).at[0], inst->type);
    LirValue *number = lir_cast(&r->b, op, lir_operand(inst, 0), limb_type(r, inst->type));
    return resize(r, (Limbs){&number, 1}, inst->type, false);
}

/* Of an index only the lowest limb counts. */
static void narrow_indices(Retyper *r, LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        if (legal_is_odd_int(r->l, lir_operand(inst, i)->type))
            inst->operands[i] = limbs_of(r, inst, i, inst->op == LIR_GEP).at[0];
}

static LirValue *rewrite(Retyper *r, LirValue *inst)
{
    if (lir_is_binary(inst->op))
        return binary(r, inst);
    if (lir_is_cast(inst->op))
        return cast(r, inst);
    switch (inst->op) {
    case LIR_ICMP: return compare(r, inst);
    case LIR_LOAD:
    case LIR_STORE: return access_narrow(r, inst);
    case LIR_FREEZE: return receive(r, retyped_operand(r, inst, 0), inst->type);
    case LIR_GEP:
    case LIR_ALLOCA:
    case LIR_EXTRACT_ELEMENT:
    case LIR_INSERT_ELEMENT: narrow_indices(r, inst); return NULL;
    case LIR_SPIRV:
    case LIR_INTRINSIC:
        if (inst->op == LIR_INTRINSIC && str_starts_with(*inst->text, "llvm.mem"))
            narrow_indices(r, inst);
        else if (!lir_is_spirv(inst, KindOp, OpCompositeConstruct))
            legalize_refuse(r->l, inst, "this takes only integers of 8, 16, 32 or 64 bits");
        return NULL;
    default: return NULL;
    }
}

void legalize_integers(LirLegalizer *l)
{
    retype_module(&(Retyper){
        .l = l, .leaf_type = leaf_type, .leaf_constant = leaf_constant, .rewrite = rewrite, .receive = receive});
}
