/* Patterns for composites. LLVM has one pair of ops for the lanes of vectors, and one for all else. */
#include "mlir/to_llvm/lowering.h"

const MlirAttr *mlir_dense_numbers(DialectLowering *l, const MlirAttr *array)
{
    uint64_t *numbers = NEW_UNSET(l->tree->arena, uint64_t, array->count);
    for (uint32_t i = 0; i < array->count; i++)
        numbers[i] = array->items[i]->bits;
    const MlirType *i32 = mlir_i32_type(l->tree);
    return mlir_attr(
        l->tree, (MlirAttr){.kind = MLIR_ATTR_DENSE_ARRAY, .type = i32, .elements = numbers, .count = array->count});
}

static MlirValue *emit_lane(DialectLowering *l, uint64_t lane)
{
    return mlir_emit_constant(l, mlir_i32_type(l->tree), lane);
}

/* A vector as the array that holds it in an aggregate, or the other way. `type` is LLVM's. */
static MlirValue *reshaped(DialectLowering *l, MlirValue *value, const MlirType *type)
{
    const MlirType *from = mlir_llvm_type(l, value->type);
    if (from == type)
        return value;
    MlirValue *result = emit_poison(l, type);
    for (uint32_t i = 0; i < type->count; i++)
        result = mlir_emit_with_part(l, type, result, i, mlir_emit_part(l, from, value, i));
    return result;
}

/* Follows the indices through aggregates. Returns whether the last is left over, as the lane of a vector. */
static bool follow(DialectLowering *l, PartPath *path, const uint64_t *indices, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (path->held->kind == MLIR_TYPE_VECTOR)
            return true;
        if (path->type->kind == MLIR_TYPE_RUNTIME_ARRAY)
            mlir_cannot_lower(l, "as a value, a runtime array has no elements there");
        mlir_path_step(l, path, indices[i]);
    }
    return false;
}

static MlirValue *held_at(DialectLowering *l, MlirValue *whole, const PartPath *path)
{
    if (!path->position->count)
        return whole;
    MlirValue *part = emit(l, MLIR_llvm_extractvalue, path->held, whole);
    set_last(l, "position", mlir_path_attr(l, path));
    return part;
}

static MlirValue *extract(DialectLowering *l, const MlirType *type, MlirValue *whole, const uint64_t *indices,
                          uint32_t count)
{
    PartPath path = path_from(l, type);
    bool ends_in_lane = follow(l, &path, indices, count);
    MlirValue *part = held_at(l, whole, &path);
    if (ends_in_lane)
        return emit(l, MLIR_llvm_extractelement, path.held->element, part, emit_lane(l, indices[count - 1]));
    return reshaped(l, part, mlir_llvm_type(l, path.type));
}

MlirValue *mlir_emit_insert(DialectLowering *l, const MlirType *type, MlirValue *whole, const uint64_t *indices,
                            uint32_t count, MlirValue *part)
{
    PartPath path = path_from(l, type);
    bool ends_in_lane = follow(l, &path, indices, count);
    const MlirAttr *position = path.position->count ? mlir_path_attr(l, &path) : NULL;
    if (ends_in_lane) {
        MlirValue *vector = held_at(l, whole, &path);
        part = emit(l, MLIR_llvm_insertelement, path.held, vector, part, emit_lane(l, indices[count - 1]));
    }
    if (!position)
        return part;
    MlirValue *result = emit(l, MLIR_llvm_insertvalue, type, whole, reshaped(l, part, path.held));
    set_last(l, "position", position);
    return result;
}

MlirValue *mlir_emit_part(DialectLowering *l, const MlirType *type, MlirValue *whole, uint64_t index)
{
    return extract(l, type, whole, &index, 1);
}

MlirValue *mlir_emit_with_part(DialectLowering *l, const MlirType *type, MlirValue *whole, uint64_t index,
                               MlirValue *part)
{
    return mlir_emit_insert(l, type, whole, &index, 1, part);
}

MlirValue *mlir_emit_splat(DialectLowering *l, MlirValue *scalar, const MlirType *shape)
{
    if (shape->kind != MLIR_TYPE_VECTOR)
        return scalar;
    const MlirType *type = mlir_type_like(l->tree, shape, scalar->type);
    MlirValue *vector = emit_poison(l, type);
    for (uint32_t i = 0; i < type->count; i++)
        vector = mlir_emit_with_part(l, type, vector, i, scalar);
    return vector;
}

static MlirValue *lower_construct(DialectLowering *l)
{
    const MlirType *type = result_type(l);
    MlirValue *whole = emit_poison(l, type);
    uint64_t next = 0;
    for (uint32_t i = 0; i < l->op->operand_count; i++) {
        MlirValue *part = mlir_operands(l->op)[i];
        if (type->kind != MLIR_TYPE_VECTOR || part->type->kind != MLIR_TYPE_VECTOR)
            whole = mlir_emit_with_part(l, type, whole, next++, part);
        else
            for (uint32_t lane = 0; lane < part->type->count; lane++)
                whole = mlir_emit_with_part(l, type, whole, next++, mlir_emit_part(l, part->type, part, lane));
    }
    return whole;
}

/* llvm.shufflevector needs two vectors of one length. */
static MlirValue *lower_shuffle(DialectLowering *l, MlirValue *first, MlirValue *second)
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
        uint64_t chosen = mask->elements[i], first_count = first->type->count;
        if (chosen == UINT32_MAX)
            continue;
        MlirValue *lane = emit_lane(l, i);
        MlirValue *component = chosen < first_count ? mlir_emit_part(l, first->type, first, chosen)
                                                    : mlir_emit_part(l, second->type, second, chosen - first_count);
        result = emit(l, MLIR_llvm_insertelement, type, result, component, lane);
    }
    return result;
}

static bool leaves_lane_undefined(const MlirAttr *components)
{
    for (uint32_t i = 0; i < components->count; i++)
        if (components->items[i]->bits == UINT32_MAX)
            return true;
    return false;
}

MlirValue *mlir_lower_composite(DialectLowering *l)
{
    MlirValue *const *operands = mlir_operands(l->op);
    if (l->op->code == MLIR_CompositeConstruct)
        return lower_construct(l);
    if (l->op->code == MLIR_VectorShuffle) {
        MlirValue *result = lower_shuffle(l, operands[0], operands[1]);
        return leaves_lane_undefined(mlir_get(l->op, "components")) ? emit_freeze(l, result) : result;
    }
    const MlirAttr *indices = mlir_dense_numbers(l, mlir_get(l->op, "indices"));
    if (l->op->code == MLIR_CompositeExtract)
        return extract(l, operands[0]->type, operands[0], indices->elements, indices->count);
    return mlir_emit_insert(l, operands[1]->type, operands[1], indices->elements, indices->count, operands[0]);
}
