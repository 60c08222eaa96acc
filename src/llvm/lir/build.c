/* Making LIR instructions, and folding the plain cases. */
#include "llvm/lir/build.h"

LirValue *lir_emit(LirBuilder *b, LirOp op, LirType type, LirValue *const *operands, uint32_t count)
{
    LirValue *inst = lir_value_new(b->module, op, type, operands, count);
    inst->line = b->line;
    inst->word = b->word;
    if (b->block)
        lir_insert(b->block, b->before, inst);
    return inst;
}

_Static_assert(LIR_FREM - LIR_ADD == PRIM_frem - PRIM_add && LIR_SITOFP - LIR_TRUNC == PRIM_sitofp - PRIM_itrunc &&
                   LIR_SLE - LIR_EQ == PRIM_sle - PRIM_eq && LIR_FUNE - LIR_OEQ == PRIM_fune - PRIM_oeq,
               "LIR has its ops and its predicates in the order of the primitives");

static Primitive primitive_of_op(LirOp op)
{
    if (lir_is_binary(op))
        return (Primitive)(op - LIR_ADD + PRIM_add);
    if (op >= LIR_TRUNC && op <= LIR_SITOFP)
        return (Primitive)(op - LIR_TRUNC + PRIM_itrunc);
    switch (op) {
    case LIR_BITCAST: return PRIM_bitcast;
    case LIR_FNEG: return PRIM_fneg;
    case LIR_SELECT: return PRIM_select;
    default: return PRIM_NONE;
    }
}

Primitive lir_primitive_of(const LirValue *inst)
{
    switch (inst->op) {
    case LIR_ICMP: return (Primitive)(inst->predicate - LIR_EQ + PRIM_eq);
    case LIR_FCMP:
        return inst->predicate == LIR_FALSE || inst->predicate == LIR_TRUE
                   ? PRIM_NONE
                   : (Primitive)(inst->predicate - LIR_OEQ + PRIM_oeq);
    case LIR_INTRINSIC: return primitive_named(str_skip(*inst->text, strlen(INTRINSIC_PREFIX)));
    default: return primitive_of_op(inst->op);
    }
}

static LirValue *fold_lanes(LirModule *module, Primitive primitive, LirType type, LirValue *left, LirValue *right)
{
    LirValue **lanes = NEW_ARRAY(module->arena, LirValue *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        lanes[i] = lir_fold(module, primitive, type->element, lir_constant_element(module, left, i),
                            lir_constant_element(module, right, i));
        if (!lanes[i])
            return NULL;
    }
    return lir_aggregate(module, type, lanes);
}

LirValue *lir_fold(LirModule *module, Primitive primitive, LirType type, LirValue *left, LirValue *right)
{
    uint64_t arguments[MOST_PRIMITIVE_ARGUMENTS] = {0}, bits;
    if (!lir_int_value(left, &arguments[0]) || !lir_int_value(right, &arguments[1])) {
        bool has_lanes = left->op == LIR_AGGREGATE || right->op == LIR_AGGREGATE;
        return has_lanes && lir_is_constant(left) && lir_is_constant(right)
                   ? fold_lanes(module, primitive, type, left, right)
                   : NULL;
    }
    if (!primitive_fold(primitive, expr_int_type(lir_scalar_of(left->type)->width),
                        expr_int_type(lir_scalar_of(type)->width), arguments, &bits))
        return NULL;
    return lir_int(module, type, bits);
}

static bool is_right_identity(LirOp op, uint32_t width, uint64_t number)
{
    if (op == LIR_MUL || op == LIR_UDIV)
        return number == 1;
    if (op == LIR_AND)
        return number == low_bits(width);
    return number == 0 && (op == LIR_ADD || op == LIR_SUB || (op >= LIR_SHL && op <= LIR_XOR));
}

LirValue *lir_binary(LirBuilder *b, LirOp op, LirValue *left, LirValue *right)
{
    uint64_t number;
    if (lir_int_value(right, &number)) {
        if (is_right_identity(op, lir_scalar_of(left->type)->width, number))
            return left;
        LirValue *folded = lir_fold(b->module, primitive_of_op(op), left->type, left, right);
        if (folded)
            return folded;
    }
    return lir_emit(b, op, left->type, LIR_LIST(left, right));
}

LirValue *lir_binary_int(LirBuilder *b, LirOp op, LirValue *left, uint64_t right)
{
    return lir_binary(b, op, left, lir_int(b->module, left->type, right));
}

LirValue *lir_not(LirBuilder *b, LirValue *value)
{
    return lir_binary_int(b, LIR_XOR, value, UINT64_MAX);
}

LirValue *lir_cast(LirBuilder *b, LirOp op, LirValue *value, LirType type)
{
    if (value->type == type)
        return value;
    LirValue *folded = op <= LIR_SEXT ? lir_fold(b->module, primitive_of_op(op), type, value, value) : NULL;
    return folded ? folded : lir_emit(b, op, type, &value, 1);
}

LirValue *lir_resize(LirBuilder *b, LirValue *value, LirType type, bool is_signed)
{
    bool narrows = lir_scalar_of(type)->width < lir_scalar_of(value->type)->width;
    if (lir_scalar_of(type)->kind == LIR_TYPE_FLOAT)
        return lir_cast(b, narrows ? LIR_FPTRUNC : LIR_FPEXT, value, type);
    LirOp extension = is_signed ? LIR_SEXT : LIR_ZEXT;
    return lir_cast(b, narrows ? LIR_TRUNC : extension, value, type);
}

LirValue *lir_compare(LirBuilder *b, LirPredicate predicate, LirValue *left, LirValue *right)
{
    LirType type = lir_type_like(b->module, left->type, b->module->i1);
    LirValue *comparison = lir_emit(b, predicate >= LIR_EQ ? LIR_ICMP : LIR_FCMP, type, LIR_LIST(left, right));
    comparison->predicate = predicate;
    return comparison;
}

LirValue *lir_select(LirBuilder *b, LirValue *condition, LirValue *if_true, LirValue *if_false)
{
    uint64_t bits;
    if (lir_int_value(condition, &bits))
        return bits ? if_true : if_false;
    return lir_emit(b, LIR_SELECT, if_true->type, LIR_LIST(condition, if_true, if_false));
}

static LirValue *emit_first(const LirBuilder *b, LirBlock *block, LirOp op, LirType type)
{
    LirBuilder start = {b->module, block, block->first, b->line, b->word};
    return lir_emit(&start, op, type, NULL, 0);
}

LirValue *lir_phi(LirBuilder *b, LirType type)
{
    return emit_first(b, b->block, LIR_PHI, type);
}

LirValue *lir_extract(LirBuilder *b, LirValue *composite, uint32_t index)
{
    if (lir_is_constant(composite))
        return lir_constant_element(b->module, composite, index);
    LirType type = lir_member_type(composite->type, index);
    if (lir_is_vector(composite->type))
        return lir_emit(b, LIR_EXTRACT_ELEMENT, type, LIR_LIST(composite, lir_i32(b->module, index)));
    LirValue *member = lir_emit(b, LIR_EXTRACT_VALUE, type, &composite, 1);
    member->index = index;
    return member;
}

LirValue *lir_insert_at(LirBuilder *b, LirValue *composite, LirValue *element, uint32_t index)
{
    if (lir_is_vector(composite->type))
        return lir_emit(b, LIR_INSERT_ELEMENT, composite->type,
                        LIR_LIST(composite, element, lir_i32(b->module, index)));
    LirValue *result = lir_emit(b, LIR_INSERT_VALUE, composite->type, LIR_LIST(composite, element));
    result->index = index;
    return result;
}

LirValue *lir_compose(LirBuilder *b, LirType type, LirValue *const *elements)
{
    bool constant = true;
    for (uint32_t i = 0; i < type->count; i++)
        constant = constant && lir_is_constant(elements[i]);
    if (constant || !b->block)
        return lir_aggregate(b->module, type, elements);
    LirValue *composite = lir_poison(b->module, type);
    for (uint32_t i = 0; i < type->count; i++)
        composite = lir_insert_at(b, composite, elements[i], i);
    return composite;
}

static LirValue *shuffle_by(LirBuilder *b, LirValue *first, LirValue *second, const int32_t *mask, uint32_t lanes)
{
    LirValue *shuffle = lir_emit(b, LIR_SHUFFLE, lir_vector_type(b->module, first->type->element, lanes),
                                 LIR_LIST(first, second ? second : lir_poison(b->module, first->type)));
    shuffle->mask = mask;
    return shuffle;
}

LirValue *lir_shuffle(LirBuilder *b, LirValue *first, LirValue *second, const int32_t *mask, uint32_t lanes)
{
    uint64_t bits;
    bool picks_splat = lir_int_value(first, &bits);
    for (uint32_t i = 0; picks_splat && i < lanes; i++)
        picks_splat = mask[i] < (int64_t)first->type->count;
    if (picks_splat)
        return lir_int(b->module, lir_vector_type(b->module, first->type->element, lanes), bits);
    return shuffle_by(b, first, second, arena_copy(b->module->arena, mask, lanes * sizeof *mask), lanes);
}

LirValue *lir_splat(LirBuilder *b, LirValue *scalar, LirType shape)
{
    if (!lir_is_vector(shape))
        return scalar;
    LirType type = lir_type_like(b->module, shape, scalar->type);
    if (scalar->op <= LIR_FLOAT && scalar->count == 0)
        return lir_int(b->module, type, scalar->bits);
    LirValue *first_lane = lir_insert_at(b, lir_poison(b->module, type), scalar, 0);
    return shuffle_by(b, first_lane, NULL, NEW_ARRAY(b->module->arena, int32_t, type->count), (uint32_t)type->count);
}

LirValue *lir_alloca(LirBuilder *b, LirType pointee)
{
    LirValue *variable = emit_first(b, b->block->function->first, LIR_ALLOCA, lir_pointer_type(b->module, 0));
    variable->pointee = pointee;
    return variable;
}

LirValue *lir_load(LirBuilder *b, LirType type, LirValue *pointer, uint32_t alignment)
{
    LirValue *load = lir_emit(b, LIR_LOAD, type, &pointer, 1);
    load->alignment = alignment;
    return load;
}

LirValue *lir_store(LirBuilder *b, LirValue *pointer, LirValue *value, uint32_t alignment)
{
    LirValue *store = lir_emit(b, LIR_STORE, b->module->void_type, LIR_LIST(pointer, value));
    store->alignment = alignment;
    return store;
}

LirValue *lir_gep(LirBuilder *b, LirType pointee, LirValue *const *operands, uint32_t count)
{
    LirType type = operands[0]->type;
    for (uint32_t i = 1; i < count && !lir_is_vector(type); i++)
        type = lir_type_like(b->module, operands[i]->type, type);
    LirValue *address = lir_emit(b, LIR_GEP, type, operands, count);
    address->pointee = pointee;
    return address;
}

LirValue *lir_offset(LirBuilder *b, LirValue *pointer, LirValue *index, uint64_t stride)
{
    if (index->op == LIR_INT && index->bits == 0 && index->count == 0)
        return pointer;
    LirType step = stride == 1 ? b->module->i8 : lir_array_type(b->module, b->module->i8, stride);
    return lir_gep(b, step, LIR_LIST(pointer, index));
}

LirValue *lir_call(LirBuilder *b, LirFunction *callee, LirValue *const *arguments, uint32_t count)
{
    LirValue *call = lir_emit(b, LIR_CALL, callee->signature->element, arguments, count);
    call->callee = &callee->value;
    return call;
}

LirValue *lir_intrinsic(LirBuilder *b, const char *name, LirType type, LirValue *const *arguments, uint32_t count)
{
    LirValue *call = lir_emit(b, LIR_INTRINSIC, type, arguments, count);
    Str text = str_of(name);
    call->text = arena_copy(b->module->arena, &text, sizeof text);
    return call;
}

LirValue *lir_spirv(LirBuilder *b, Kind set, uint32_t opcode, LirType type, LirValue *const *operands, uint32_t count)
{
    LirValue *call = lir_emit(b, LIR_SPIRV, type, operands, count);
    call->spirv = (LirSpirv){.opcode = (uint16_t)opcode, .set = (uint8_t)set};
    return call;
}

LirValue *lir_br(LirBuilder *b, LirBlock *target)
{
    LirValue *branch = lir_emit(b, LIR_BR, b->module->void_type, NULL, 0);
    branch->targets[0] = target;
    return branch;
}

LirValue *lir_cond_br(LirBuilder *b, LirValue *condition, LirBlock *if_true, LirBlock *if_false)
{
    LirValue *branch = lir_emit(b, LIR_COND_BR, b->module->void_type, &condition, 1);
    branch->targets[0] = if_true;
    branch->targets[1] = if_false;
    return branch;
}

LirValue *lir_switch(LirBuilder *b, LirValue *selector, LirBlock *otherwise)
{
    LirValue *branch = lir_emit(b, LIR_SWITCH, b->module->void_type, &selector, 1);
    branch->targets[0] = otherwise;
    return branch;
}

LirValue *lir_ret(LirBuilder *b, LirValue *value)
{
    return lir_emit(b, LIR_RET, b->module->void_type, &value, value != NULL);
}
