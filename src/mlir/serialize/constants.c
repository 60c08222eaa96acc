/* Constants, from the attributes that hold their values. The recursion follows the type, whose depth has a limit. */
#include "mlir/serialize/serializer.h"

#include <whorl/limits.h>

static Id pop_composite(Serializer *s, const MlirType *type, uint32_t base)
{
    Id type_id = serialize_type(s, type);
    Id id = build_op(s->b, OpConstantComposite, type_id, s->words.items + base, s->words.count - base);
    s->words.count = base;
    return id;
}

/* In an escape, which no verifier has seen, an integer may be written with any type that holds the same number. */
static bool suits(const MlirType *type, const MlirType *written, uint64_t bits)
{
    if (type == written)
        return mlir_is_number(type) && type->width <= 64;
    if (type->kind != MLIR_TYPE_INTEGER || written->kind != MLIR_TYPE_INTEGER || type->width > 64)
        return false;
    return bits <= low_bits(type->width) || sign_extend(bits, written->width) == sign_extend(bits, type->width);
}

static Id scalar_constant(Serializer *s, const MlirType *type, const MlirType *written, uint64_t bits)
{
    if (!suits(type, written, bits))
        SERIALIZE_FAIL(s, "%s", "the value does not suit the constant's type");
    RecentNumber *recent = &s->recent_numbers[hash_mix(type->index, bits) % COUNT_OF(s->recent_numbers)];
    if (recent->type != type || recent->bits != bits)
        *recent = (RecentNumber){type, bits, build_number(s->b, serialize_type(s, type), bits)};
    return recent->id;
}

/* A constituent's type, and how many there are. One of a tensor is a tensor of the next lower rank. */
static const MlirType *constituent_type(Serializer *s, const MlirType *type, uint64_t *count)
{
    *count = type->kind == MLIR_TYPE_COOPERATIVE_MATRIX ? 1 : type->count;
    if (type->kind == MLIR_TYPE_TENSOR_ARM)
        *count = type->rank && type->shape[0] > 0 ? (uint64_t)type->shape[0] : 0;
    if (*count == 0 || !type->element)
        SERIALIZE_FAIL(s, "%s", "the value does not suit the constant's type");
    if (type->kind != MLIR_TYPE_TENSOR_ARM || type->rank == 1)
        return type->element;
    MlirType inner = {.kind = type->kind, .element = type->element, .shape = type->shape + 1, .rank = type->rank - 1};
    return mlir_type(s->tree, &inner);
}

/* `next` is the index of the next of the attribute's elements. */
static Id dense_constant(Serializer *s, const MlirType *type, const MlirAttr *dense, uint64_t *next)
{
    bool is_splat = dense->count == 1;
    if (mlir_is_number(type)) {
        if (!is_splat && *next >= dense->count)
            SERIALIZE_FAIL(s, "the constant's type has more than the value's %u elements", dense->count);
        return scalar_constant(s, type, dense->type->element, mlir_dense_element(dense, (*next)++));
    }
    uint64_t count;
    const MlirType *part = constituent_type(s, type, &count);
    s->splat_constituents += is_splat ? MIN(count, UINT32_MAX) : 0;
    if (s->splat_constituents > WHORL_MAX_CONSTITUENTS)
        fail_with(s->job, WHORL_TOO_LARGE, mlir_place(s->tree, s->op),
                  "constants of one number stand for more than %u constituents", WHORL_MAX_CONSTITUENTS);
    if (type->rank > WHORL_MAX_TYPE_DEPTH)
        fail_with(s->job, WHORL_TOO_LARGE, mlir_place(s->tree, s->op), "a constant has more than %u dimensions",
                  WHORL_MAX_TYPE_DEPTH);
    if (type->kind == MLIR_TYPE_COOPERATIVE_MATRIX && !is_splat)
        SERIALIZE_FAIL(s, "%s", "the elements of a constant cooperative matrix must all be the same");
    uint32_t base = s->words.count;
    for (uint64_t i = 0; i < count; i++)
        push_word(s, is_splat && i ? s->words.items[base] : dense_constant(s, part, dense, next));
    return pop_composite(s, type, base);
}

Id serialize_constant(Serializer *s, const MlirType *type, const MlirAttr *value)
{
    if (value->kind == MLIR_ATTR_INTEGER || value->kind == MLIR_ATTR_FLOAT)
        return scalar_constant(s, type, value->type, value->bits);
    if (value->kind == MLIR_ATTR_DENSE) {
        uint64_t taken = 0;
        Id id = dense_constant(s, type, value, &taken);
        if (taken < value->count)
            SERIALIZE_FAIL(s, "the constant's type has fewer than the value's %u elements", value->count);
        return id;
    }
    if (value->kind != MLIR_ATTR_ARRAY)
        SERIALIZE_FAIL(s, "%s", "the value is no number, dense<...> or array of them");

    uint32_t base = s->words.count;
    for (uint32_t i = 0; i < value->count; i++) {
        const MlirType *part = mlir_part_type(type, i);
        if (!part)
            SERIALIZE_FAIL(s, "the constant's type has no constituent %u", i);
        push_word(s, serialize_constant(s, part, value->items[i]));
    }
    return pop_composite(s, type, base);
}

static bool is_value_of(const MlirType *type, const MlirAttr *value)
{
    for (; value->kind == MLIR_ATTR_ARRAY; type = type->element, value = value->items[0])
        if (type->kind != MLIR_TYPE_ARRAY || type->count != value->count || value->count == 0)
            return false;
    return value->type == type;
}

/* The value may be that of a part of a part, and is then replicated at each level. */
Id serialize_replicated_constant(Serializer *s, const MlirType *type, const MlirAttr *value)
{
    const MlirType *parts[WHORL_MAX_TYPE_DEPTH];
    uint32_t depth = 0;
    do {
        parts[depth++] = type;
        type = mlir_part_type(type, 0);
        if (!type || depth == COUNT_OF(parts))
            SERIALIZE_FAIL(s, "%s", "no part of the constant's type suits the value");
    } while (!is_value_of(type, value));

    Id id = serialize_constant(s, type, value);
    while (depth)
        id = BUILD(s->b, OpConstantCompositeReplicateEXT, serialize_type(s, parts[--depth]), id);
    return id;
}

void serialize_spec_constant(Serializer *s, const MlirOp *op, Id id)
{
    const MlirAttr *value = mlir_get(op, "default_value");
    if (!value->type || !mlir_is_number(value->type) || value->type->width > 64)
        SERIALIZE_FAIL(s, "%s", "the default value must be a scalar of at most 64 bits");
    Id type = serialize_type(s, value->type);
    if (mlir_is_bool(value->type)) {
        build_inst(s->b, value->bits ? OpSpecConstantTrue : OpSpecConstantFalse, type, id, NULL, 0);
        return;
    }
    bool is_signed = value->type->kind == MLIR_TYPE_INTEGER && value->type->signedness == MLIR_SIGNED;
    uint64_t bits = is_signed ? (uint64_t)sign_extend(value->bits, value->type->width) : value->bits;
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    build_inst(s->b, OpSpecConstant, type, id, words, value->type->width > 32 ? 2 : 1);
}
