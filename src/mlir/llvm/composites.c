/* Patterns for constants and composites. LLVM has one pair of ops for the lanes of vectors, and one for all else. */
#include "mlir/llvm/lowering.h"

static const MlirAttr *numbers_attr(Lowering *l, const uint64_t *numbers, uint32_t count)
{
    return mlir_attr(l->tree, (MlirAttr){.kind = MLIR_ATTR_DENSE_ARRAY,
                                         .type = mlir_i32_type(l->tree),
                                         .elements = arena_copy(l->tree->arena, numbers, count * sizeof *numbers),
                                         .count = count});
}

const MlirAttr *mlir_dense_numbers(Lowering *l, const MlirAttr *array)
{
    uint64_t *numbers = NEW_UNSET(l->scratch, uint64_t, array->count);
    for (uint32_t i = 0; i < array->count; i++)
        numbers[i] = array->items[i]->bits;
    return numbers_attr(l, numbers, array->count);
}

static MlirValue *emit_lane(Lowering *l, uint64_t lane)
{
    return mlir_emit_constant(l, mlir_i32_type(l->tree), lane);
}

static MlirValue *emit_poison(Lowering *l, const MlirType *type)
{
    return mlir_emit(l, MLIR_llvm_poison, type, NULL, 0);
}

/* These two go down one vector, or any number of aggregates. */
MlirValue *mlir_emit_insert(Lowering *l, MlirValue *whole, MlirValue *part, const uint64_t *position, uint32_t count)
{
    if (whole->type->kind == MLIR_TYPE_VECTOR)
        return emit(l, MLIR_llvm_insertelement, whole->type, whole, part, emit_lane(l, *position));
    MlirValue *result = emit(l, MLIR_llvm_insertvalue, whole->type, whole, part);
    set_last(l, "position", numbers_attr(l, position, count));
    return result;
}

static MlirValue *emit_extract(Lowering *l, const MlirType *part, MlirValue *whole, const uint64_t *position,
                               uint32_t count)
{
    if (whole->type->kind == MLIR_TYPE_VECTOR)
        return emit(l, MLIR_llvm_extractelement, part, whole, emit_lane(l, *position));
    MlirValue *result = emit(l, MLIR_llvm_extractvalue, part, whole);
    set_last(l, "position", numbers_attr(l, position, count));
    return result;
}

/* Extracts, or inserts `object`. A lane of a vector within an aggregate takes a step of its own. */
static MlirValue *lower_indexed(Lowering *l, MlirValue *whole, MlirValue *object)
{
    const MlirAttr *indices = mlir_dense_numbers(l, mlir_get(l->op, "indices"));
    const uint64_t *position = indices->elements;
    uint32_t last = indices->count - 1;
    const MlirType *holder = whole->type;
    for (uint32_t i = 0; i < last; i++)
        holder = mlir_part_type(holder, position[i]);
    if (!last || holder->kind != MLIR_TYPE_VECTOR)
        return object ? mlir_emit_insert(l, whole, object, position, indices->count)
                      : emit_extract(l, result_type(l), whole, position, indices->count);
    MlirValue *vector = emit_extract(l, holder, whole, position, last);
    if (!object)
        return emit_extract(l, result_type(l), vector, &position[last], 1);
    return mlir_emit_insert(l, whole, mlir_emit_insert(l, vector, object, &position[last], 1), position, last);
}

static MlirValue *lower_construct(Lowering *l)
{
    const MlirType *type = result_type(l);
    MlirValue *whole = emit_poison(l, type);
    uint64_t next = 0;
    for (uint32_t i = 0; i < l->op->operand_count; i++) {
        MlirValue *part = l->op->operands[i];
        bool is_spread = type->kind == MLIR_TYPE_VECTOR && part->type->kind == MLIR_TYPE_VECTOR;
        for (uint64_t lane = 0; lane < (is_spread ? part->type->count : 1); lane++, next++)
            whole =
                mlir_emit_insert(l, whole, is_spread ? emit_extract(l, type->element, part, &lane, 1) : part, &next, 1);
    }
    return whole;
}

/* llvm.shufflevector needs two vectors of one length. */
static MlirValue *lower_shuffle(Lowering *l, MlirValue *first, MlirValue *second)
{
    const MlirType *type = result_type(l);
    const MlirAttr *mask = mlir_dense_numbers(l, mlir_get(l->op, "components"));
    if (first->type == second->type) {
        MlirValue *result = emit(l, MLIR_llvm_shufflevector, type, first, second);
        set_last(l, "mask", mask);
        return result;
    }
    MlirValue *result = emit_poison(l, type);
    for (uint32_t i = 0; i < mask->count; i++) {
        if (mask->elements[i] == UINT32_MAX)
            continue;
        bool is_second = mask->elements[i] >= first->type->count;
        uint64_t from = mask->elements[i] - (is_second ? first->type->count : 0);
        MlirValue *lane = emit_lane(l, i),
                  *component = emit_extract(l, type->element, is_second ? second : first, &from, 1);
        result = emit(l, MLIR_llvm_insertelement, type, result, component, lane);
    }
    return result;
}

/* Dense elements get the shape of the nested arrays that they stand for. */
static const MlirType *dense_type_for(Lowering *l, const MlirType *type)
{
    VEC(int64_t) shape = {0};
    for (; type->kind == MLIR_TYPE_ARRAY; type = type->element)
        vec_push(l->scratch, &shape, type->count);
    MlirType tensor = {.kind = MLIR_TYPE_SHAPED, .name = STR("tensor"), .shape = shape.items, .rank = shape.count};
    tensor.element = mlir_llvm_type(l, type);
    return shape.count ? mlir_type(l->tree, &tensor) : tensor.element;
}

static MlirValue *lower_constant(Lowering *l, const MlirAttr *value, const MlirType *type)
{
    if (value->kind == MLIR_ATTR_ARRAY) {
        if (value->count != type->count)
            mlir_cannot_lower(l, "its value has %u elements, but its type %u", value->count, type->count);
        MlirValue *array = emit_poison(l, type);
        for (uint64_t i = 0; i < value->count; i++)
            array = mlir_emit_insert(l, array, lower_constant(l, value->items[i], type->element), &i, 1);
        return array;
    }
    if (value->kind != MLIR_ATTR_DENSE)
        return mlir_emit_constant(l, type, value->bits);
    MlirValue *result = mlir_emit(l, MLIR_llvm_constant, type, NULL, 0);
    set_last(l, "value", mlir_dense_attr(l->tree, dense_type_for(l, type), value->elements, value->count));
    return result;
}

MlirValue *mlir_lower_composite(Lowering *l)
{
    MlirValue *const *operands = l->op->operands;
    switch (l->op->code) {
    case MLIR_CompositeConstruct: return lower_construct(l);
    case MLIR_CompositeExtract: return lower_indexed(l, operands[0], NULL);
    case MLIR_CompositeInsert: return lower_indexed(l, operands[1], operands[0]);
    case MLIR_VectorShuffle: return lower_shuffle(l, operands[0], operands[1]);
    default: return lower_constant(l, mlir_get(l->op, "value"), result_type(l));
    }
}
