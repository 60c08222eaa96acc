/* Making composites and taking them apart. */
#include "spirv/analysis/parts.h"
#include "llvm/lower/lowering.h"

static void expect_part(Lowering *l, LirType type, uint32_t index)
{
    if (!(lir_is_vector(type) || lir_is_aggregate(type)) || index >= type->count)
        lower_refuse(l, "a composite has no such part");
}

LirValue *lower_part(Lowering *l, LirValue *composite, uint32_t index)
{
    expect_part(l, composite->type, index);
    return lir_extract(&l->b, composite, index);
}

LirValue *lower_with_part(Lowering *l, LirValue *composite, LirValue *part, uint32_t index)
{
    expect_part(l, composite->type, index);
    return lir_insert_at(&l->b, composite, part, index);
}

/* A vector's components keep their form, and an aggregate's members have the stored one. */
static LirValue *as_part_of(Lowering *l, LirType whole, LirValue *part)
{
    return lir_is_vector(whole) && whole->element == part->type ? part : lower_to_stored(l, part);
}

static LirValue *compose(Lowering *l, LirType type, const LirValues *parts)
{
    if (!(lir_is_vector(type) || lir_is_aggregate(type)) || parts->count != type->count)
        lower_refuse(l, "its constituents do not fill its type");
    return l->function ? lir_compose(&l->b, type, parts->items) : lir_aggregate(l->lir, type, parts->items);
}

static LirValue *construct(Lowering *l, LirType type)
{
    if (next_piece(l->module, l->inst))
        lower_fail(l, WHORL_UNSUPPORTED, "composites of more than one instruction are not lowered");
    LirValues parts = {0};
    for (uint32_t at = CompositeConstruct_Constituents; at < inst_size(l->inst) && parts.count <= type->count; at++) {
        LirValue *constituent = lower_operand(l, at);
        bool spreads = lir_is_vector(type) && lir_is_vector(constituent->type);
        for (uint32_t i = 0; i < (spreads ? constituent->type->count : 1); i++) {
            LirValue *part = spreads ? lower_part(l, constituent, i) : as_part_of(l, type, constituent);
            vec_push(l->scratch, &parts, part);
        }
    }
    return compose(l, type, &parts);
}

static LirValue *replicate(Lowering *l, LirType type)
{
    LirValue *part = as_part_of(l, type, lower_operand(l, CompositeConstructReplicateEXT_Value));
    if (lir_is_vector(type) && l->function)
        return lir_splat(&l->b, part, type);
    lower_check_size(l, type->count);
    l->lir->value_count += (uint32_t)type->count;
    LirValues parts = {0};
    while (parts.count < type->count)
        vec_push(l->scratch, &parts, part);
    return compose(l, type, &parts);
}

/* Whether the indices from `first` on lead into a cooperative matrix, or another value that is opaque to LLVM. */
static bool enters_handle(Lowering *l, LirType type, uint32_t first)
{
    for (uint32_t at = first; at < inst_size(l->inst); at++) {
        if (type->kind == LIR_TYPE_TARGET)
            return true;
        expect_part(l, type, l->inst[at]);
        type = lir_member_type(type, l->inst[at]);
    }
    return false;
}

static LirValue *extract(Lowering *l, LirType type)
{
    LirValue *value = lower_operand(l, CompositeExtract_Composite);
    if (enters_handle(l, value->type, CompositeExtract_Indexes))
        return NULL;
    for (uint32_t at = CompositeExtract_Indexes; at < inst_size(l->inst); at++)
        value = lower_part(l, value, l->inst[at]);
    return lower_from_stored(l, value, type);
}

static LirValue *insert(Lowering *l)
{
    const uint32_t *indices = l->inst + CompositeInsert_Indexes;
    uint32_t depth = inst_size(l->inst) - CompositeInsert_Indexes;
    LirValue *value = lower_operand(l, CompositeInsert_Object), **path = NEW_UNSET(l->scratch, LirValue *, depth + 1);
    path[0] = lower_operand(l, CompositeInsert_Composite);
    if (enters_handle(l, path[0]->type, CompositeInsert_Indexes))
        return NULL;
    for (uint32_t i = 1; i < depth; i++)
        path[i] = lower_part(l, path[i - 1], indices[i - 1]);
    while (depth--)
        value = lower_with_part(l, path[depth], as_part_of(l, path[depth]->type, value), indices[depth]);
    return value;
}

static LirValue *vector_operand(Lowering *l, uint32_t index)
{
    LirValue *vector = lower_operand(l, index);
    if (!lir_is_vector(vector->type))
        lower_refuse(l, "an operand is no vector");
    return vector;
}

static LirValue *widen(Lowering *l, LirValue *vector, uint32_t lanes)
{
    if (vector->type->count == lanes)
        return vector;
    int32_t *mask = NEW_UNSET(l->scratch, int32_t, lanes);
    for (uint32_t i = 0; i < lanes; i++)
        mask[i] = i < vector->type->count ? (int32_t)i : 0;
    return lir_shuffle(&l->b, vector, vector, mask, lanes);
}

/* LLVM shuffles two vectors of one length. */
static LirValue *shuffle(Lowering *l)
{
    if (lower_result_type(l)->kind == LIR_TYPE_TARGET ||
        lower_operand(l, VectorShuffle_Vector1)->type->kind == LIR_TYPE_TARGET ||
        lower_operand(l, VectorShuffle_Vector2)->type->kind == LIR_TYPE_TARGET)
        return NULL;
    LirValue *first = vector_operand(l, VectorShuffle_Vector1), *second = vector_operand(l, VectorShuffle_Vector2);
    uint32_t first_lanes = lir_lanes_of(first->type), second_lanes = lir_lanes_of(second->type);
    uint32_t lanes = MAX(first_lanes, second_lanes), count = inst_size(l->inst) - VectorShuffle_Components;
    int32_t *mask = NEW_UNSET(l->scratch, int32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t component = l->inst[VectorShuffle_Components + i];
        component = component < first_lanes + second_lanes ? component : 0;
        mask[i] = (int32_t)(component < first_lanes ? component : component - first_lanes + lanes);
    }
    first = widen(l, first, lanes);
    return lir_shuffle(&l->b, first, widen(l, second, lanes), mask, count);
}

/* The same value in a type that differs only in its structs' names. */
static LirValue *copy_as(Lowering *l, LirValue *value, LirType type)
{
    if (value->type == type || !lir_is_aggregate(type))
        return value;
    if (l->for_cpu && type->kind == LIR_TYPE_ARRAY && type->size == value->type->size) {
        LirValue *variable = lir_alloca(&l->b, type);
        lir_store(&l->b, variable, value, 0);
        return lir_load(&l->b, type, variable, 0);
    }
    lower_check_size(l, type->count);
    LirValue *copy = lir_poison(l->lir, type);
    for (uint32_t i = 0; i < type->count; i++)
        copy = lower_with_part(l, copy, copy_as(l, lower_part(l, value, i), lir_member_type(type, i)), i);
    return copy;
}

static LirValue *dynamic_component(Lowering *l, LirOp op, LirType type)
{
    LirValue *operands[3];
    uint32_t count = inst_size(l->inst) - VectorExtractDynamic_Vector;
    for (uint32_t i = 0; i < count; i++)
        operands[i] = lower_operand(l, VectorExtractDynamic_Vector + i);
    return operands[0]->type->kind == LIR_TYPE_TARGET ? NULL : lir_emit(&l->b, op, type, operands, count);
}

LirValue *lower_composite(Lowering *l)
{
    LirType type = lower_result_type(l);
    switch (inst_opcode(l->inst)) {
    case OpCompositeConstruct:
        /* A cooperative matrix has one constituent, for all its elements. */
        if (id_opcode(l->module, inst_type(l->inst)) != OpTypeCooperativeMatrixKHR)
            return type->kind == LIR_TYPE_TARGET ? NULL : construct(l, type);
        FALLTHROUGH;
    case OpCompositeConstructReplicateEXT: return type->kind == LIR_TYPE_TARGET ? NULL : replicate(l, type);
    case OpCompositeExtract: return extract(l, type);
    case OpCompositeInsert: return insert(l);
    case OpVectorShuffle: return shuffle(l);
    case OpVectorExtractDynamic: return dynamic_component(l, LIR_EXTRACT_ELEMENT, type);
    case OpVectorInsertDynamic: return dynamic_component(l, LIR_INSERT_ELEMENT, type);
    case OpCopyLogical:
        return type->kind == LIR_TYPE_TARGET ? NULL : copy_as(l, lower_operand(l, CopyLogical_Operand), type);
    case OpCopyObject:
        lowered(l, inst_result(l->inst))->traits = lowered(l, l->inst[CopyObject_Operand])->traits;
        return lower_operand(l, CopyObject_Operand);
    default: return lower_arithmetic(l);
    }
}
