/* Turns the vectors that SPIR-V lacks (of other lengths, of pointers, of odd integers) into arrays, and the operations
 * on them into one for each lane. A vector of one lane becomes its element. */
#include "llvm/lift/legalize/passes.h"

bool legal_is_odd_vector(const LirLegalizer *l, LirType type)
{
    if (!lir_is_vector(type))
        return false;
    bool fits = (type->count >= 2 && type->count <= 4) || (!l->is_shader && (type->count == 8 || type->count == 16));
    return !fits || type->element->kind == LIR_TYPE_POINTER || legal_is_odd_int(l, type->element);
}

static LirType leaf_type(Retyper *r, LirType type)
{
    if (!legal_is_odd_vector(r->l, type))
        return type;
    return type->count == 1 ? type->element : lir_array_type(r->l->module, type->element, type->count);
}

/* A scalar stands for each lane. */
static LirValue *lane_of(Retyper *r, LirValue *value, uint32_t lane)
{
    if (!lir_is_vector(value->type))
        return value;
    if (lir_is_constant(value))
        return lir_constant_element(r->l->module, value, lane);
    LirValue *stand_in = retyped_value(r, value);
    return value->type->count == 1 ? stand_in : legal_part(&r->b, stand_in, lane);
}

static LirValue **lanes_of(Retyper *r, LirValue *vector)
{
    LirValue **lanes = NEW_UNSET(r->l->arena, LirValue *, vector->type->count);
    for (uint32_t i = 0; i < vector->type->count; i++)
        lanes[i] = lane_of(r, vector, i);
    return lanes;
}

static LirValue *of_lanes(Retyper *r, LirType vector, LirValue *const *lanes)
{
    return vector->count == 1 ? lanes[0] : legal_compose(&r->b, retyped(r, vector), lanes);
}

static LirValue *leaf_constant(Retyper *r, LirValue *constant)
{
    return of_lanes(r, constant->type, lanes_of(r, constant));
}

static LirValue *is_lane(Retyper *r, LirValue *index, uint32_t lane)
{
    if (lane > low_bits(index->type->width))
        return lir_zero(r->l->module, r->l->module->i1);
    return lir_compare(&r->b, LIR_EQ, index, lir_int(r->l->module, index->type, lane));
}

static LirValue *extract_element(Retyper *r, LirValue *vector, LirValue *index)
{
    uint64_t lane;
    if (lir_int_value(index, &lane))
        return lane < vector->type->count ? lane_of(r, vector, (uint32_t)lane)
                                          : lir_poison(r->l->module, vector->type->element);
    LirValue **lanes = lanes_of(r, vector), *result = lanes[0];
    for (uint32_t i = 1; i < vector->type->count; i++)
        result = lir_select(&r->b, is_lane(r, index, i), lanes[i], result);
    return result;
}

static LirValue *insert_element(Retyper *r, LirValue *vector, LirValue *element, LirValue *index)
{
    uint64_t lane;
    if (vector->type->count == 1)
        return element;
    if (lir_int_value(index, &lane)) {
        LirValue *array = retyped_value(r, vector);
        return lane < vector->type->count ? lir_insert_at(&r->b, array, element, (uint32_t)lane) : array;
    }
    LirValue **lanes = lanes_of(r, vector);
    for (uint32_t i = 0; i < vector->type->count; i++)
        lanes[i] = lir_select(&r->b, is_lane(r, index, i), element, lanes[i]);
    return of_lanes(r, vector->type, lanes);
}

static LirValue *shuffle(Retyper *r, const LirValue *inst)
{
    uint32_t half = lir_lanes_of(lir_operand(inst, 0)->type);
    LirValue **lanes = NEW_UNSET(r->l->arena, LirValue *, inst->type->count);
    for (uint32_t i = 0; i < inst->type->count; i++) {
        uint32_t from = (uint32_t)inst->mask[i];
        lanes[i] = inst->mask[i] < 0 ? lir_poison(r->l->module, inst->type->element)
                                     : lane_of(r, lir_operand(inst, from >= half), from % half);
    }
    return of_lanes(r, inst->type, lanes);
}

static LirValue *lane_by_lane(Retyper *r, const LirValue *inst)
{
    LirValue **lanes = NEW_UNSET(r->l->arena, LirValue *, inst->type->count);
    for (uint32_t lane = 0; lane < inst->type->count; lane++) {
        LirValue *scalar = lanes[lane] = lir_clone(r->l->module, inst);
        scalar->type = inst->type->element;
        scalar->name = STR("");
        for (uint32_t i = 0; i < inst->count; i++)
            scalar->operands[i] = lane_of(r, lir_operand(inst, i), lane);
        lir_insert(r->b.block, r->b.before, scalar);
    }
    return of_lanes(r, inst->type, lanes);
}

static LirValue *rewrite(Retyper *r, LirValue *inst)
{
    switch (inst->op) {
    case LIR_EXTRACT_ELEMENT: return extract_element(r, lir_operand(inst, 0), lir_operand(inst, 1));
    case LIR_INSERT_ELEMENT: return insert_element(r, lir_operand(inst, 0), lir_operand(inst, 1), lir_operand(inst, 2));
    case LIR_SHUFFLE: return shuffle(r, inst);
    case LIR_SELECT: return lir_is_vector(inst->type) ? lane_by_lane(r, inst) : NULL;
    case LIR_SPIRV:
        if (!lir_is_spirv(inst, KindOp, OpCompositeConstruct))
            legalize_refuse(r->l, inst, "SPIR-V has no vector of that length or element");
        return lir_is_vector(inst->type) && inst->type->count == 1 ? lir_operand(inst, 0) : NULL;
    case LIR_FREEZE:
    case LIR_EXTRACT_VALUE:
    case LIR_INSERT_VALUE:
    case LIR_CALL:
    case LIR_RET: return NULL;
    default:
        if (!lir_is_vector(inst->type))
            legalize_refuse(r->l, inst, "SPIR-V has no vector of that length or element");
        return lane_by_lane(r, inst);
    }
}

void legalize_vectors(LirLegalizer *l)
{
    retype_module(&(Retyper){.l = l, .leaf_type = leaf_type, .leaf_constant = leaf_constant, .rewrite = rewrite});
}
