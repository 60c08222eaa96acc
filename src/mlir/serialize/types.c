/* Types. The builder makes each once, which also merges those that differ only as i32 does from ui32. An identified
 * struct is named first and written later, so a recursive one needs no recursion. */
#include "mlir/serialize/serializer.h"

#include "mlir/print/print.h"

typedef VEC(TypeDecoration) TypeDecorations;

static void add_decorations(Serializer *s, TypeDecorations *all, int32_t member, const MlirDecoration *list,
                            uint32_t count)
{
    for (const MlirDecoration *one = list; count > 0; one++, count--) {
        bool has_value = one->value && one->value->kind != MLIR_ATTR_UNIT;
        uint32_t value = has_value ? serialize_decoration_word(s, one->decoration, one->value) : 0;
        vec_push(s->arena, all, (TypeDecoration){member, one->decoration, has_value, value});
    }
}

static TypeDecorations struct_decorations(Serializer *s, const MlirType *type)
{
    TypeDecorations all = {0};
    add_decorations(s, &all, NO_MEMBER, type->decorations, type->decoration_count);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const MlirMember *member = &type->members[i];
        if (type->has_offsets)
            vec_push(s->arena, &all, (TypeDecoration){(int32_t)i, DecorationOffset, true, member->offset});
        add_decorations(s, &all, (int32_t)i, member->decorations, member->decoration_count);
    }
    return all;
}

static void push_members(Serializer *s, const MlirType *type, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        push_word(s, serialize_type(s, type->members[i].type));
}

void serialize_struct_bodies(Serializer *s)
{
    for (uint32_t next = 0; next < s->bodiless_structs.count; next++) {
        const MlirType *type = s->bodiless_structs.items[next];
        Id id = serialize_type(s, type);
        uint32_t base = s->words.count;
        push_members(s, type, type->member_count);
        build_inst(s->b, OpTypeStruct, 0, id, s->words.items + base, type->member_count);
        s->words.count = base;
        if (!mlir_is_anonymous(type->name))
            build_name(s->b, id, type->name);

        TypeDecorations decorations = struct_decorations(s, type);
        VEC_EACH(TypeDecoration, one, &decorations) {
            if (one->member == NO_MEMBER)
                build_decoration(s->b, id, one->decoration, &one->value, one->has_value);
            else
                build_member_decoration(s->b, id, (uint32_t)one->member, one->decoration, &one->value, one->has_value);
        }
    }
    s->bodiless_structs.count = 0;
}

static Id identified_struct(Serializer *s, const MlirType *type)
{
    if (str_starts_with(type->name, ESCAPE_PREFIX)) {
        Id id = serialize_symbol(s, type->name);
        if (type->member_count)
            SERIALIZE_FAIL(s, "the struct %.*s stands for another type, and cannot have members", STR_ARG(type->name));
        return id;
    }
    if (type->incomplete)
        SERIALIZE_FAIL(s, "the struct %.*s has no body", STR_ARG(type->name));
    vec_push(s->arena, &s->bodiless_structs, type);
    return build_id(s->b);
}

static void push_tensor_shape(Serializer *s, const MlirType *type)
{
    if (type->rank == 0)
        return;
    Id rank = build_u32(s->b, type->rank);
    push_word(s, rank);
    for (uint32_t i = 0; i < type->rank; i++)
        if (type->shape[i] <= 0)
            return;
    uint32_t base = s->words.count;
    for (uint32_t i = 0; i < type->rank; i++) {
        if (type->shape[i] > UINT32_MAX)
            SERIALIZE_FAIL(s, "a tensor's dimension %u does not fit in 32 bits", i);
        push_word(s, build_u32(s->b, (uint32_t)type->shape[i]));
    }
    Id sizes = BUILD(s->b, OpTypeArray, 0, built_type(s->b, rank), rank);
    Id shape = build_op(s->b, OpConstantComposite, sizes, s->words.items + base, type->rank);
    s->words.count = base;
    push_word(s, shape);
}

static void push_float(Serializer *s, const MlirType *type)
{
    push_word(s, type->width);
    if (type->format == FLOAT_BFLOAT16)
        push_word(s, FPEncodingBFloat16KHR);
    else if (type->format == FLOAT_E4M3)
        push_word(s, FPEncodingFloat8E4M3EXT);
    else if (type->format == FLOAT_E5M2)
        push_word(s, FPEncodingFloat8E5M2EXT);
}

static void push_signature(Serializer *s, const MlirType *type)
{
    if (type->member_count > type->count + 1)
        SERIALIZE_FAIL(s, "a function of SPIR-V has at most one result, not %u", type->member_count - type->count);
    push_word(s, serialize_type(s, type->member_count > type->count ? type->members[type->count].type : NULL));
    push_members(s, type, type->count);
}

COLD _Noreturn static void fail_on_type(Serializer *s, const MlirType *type)
{
    SERIALIZE_FAIL(s, "SPIR-V has no type for %s", mlir_type_text(s->tree, type));
}

/* Pushes what follows the element in the type's instruction, and returns its opcode. */
static Opcode push_operands(Serializer *s, const MlirType *type)
{
    switch (type->kind) {
    case MLIR_TYPE_INTEGER:
        if (mlir_is_bool(type))
            return OpTypeBool;
        push_word(s, type->width);
        push_word(s, type->signedness == MLIR_SIGNED);
        return OpTypeInt;
    case MLIR_TYPE_FLOAT: push_float(s, type); return OpTypeFloat;
    case MLIR_TYPE_VECTOR: push_word(s, type->count); return OpTypeVector;
    case MLIR_TYPE_MATRIX: push_word(s, type->count); return OpTypeMatrix;
    case MLIR_TYPE_FUNCTION: push_signature(s, type); return OpTypeFunction;
    case MLIR_TYPE_POINTER: return OpTypePointer;
    case MLIR_TYPE_ARRAY: push_word(s, build_u32(s->b, type->count)); return OpTypeArray;
    case MLIR_TYPE_RUNTIME_ARRAY: return OpTypeRuntimeArray;
    case MLIR_TYPE_STRUCT: push_members(s, type, type->member_count); return OpTypeStruct;
    case MLIR_TYPE_IMAGE:
        vec_append(s->arena, &s->words, type->parameters, COUNT_OF(type->parameters));
        return OpTypeImage;
    case MLIR_TYPE_SAMPLED_IMAGE: return OpTypeSampledImage;
    case MLIR_TYPE_COOPERATIVE_MATRIX:
        push_word(s, build_u32(s->b, type->cooperative.scope));
        push_word(s, build_u32(s->b, type->cooperative.rows));
        push_word(s, build_u32(s->b, type->cooperative.columns));
        push_word(s, build_u32(s->b, type->cooperative.use));
        return OpTypeCooperativeMatrixKHR;
    case MLIR_TYPE_TENSOR_ARM: push_tensor_shape(s, type); return OpTypeTensorARM;
    case MLIR_TYPE_NONE: return OpTypeVoid;
    default: fail_on_type(s, type);
    }
}

static Id write_type(Serializer *s, const MlirType *type)
{
    if (type->kind == MLIR_TYPE_STRUCT && type->name.size)
        return identified_struct(s, type);
    uint32_t base = s->words.count;
    if (type->kind == MLIR_TYPE_POINTER)
        push_word(s, type->storage_class);
    if (type->element)
        push_word(s, serialize_type(s, type->element));
    Opcode opcode = push_operands(s, type);

    TypeDecorations decorations = opcode == OpTypeStruct ? struct_decorations(s, type) : (TypeDecorations){0};
    if ((opcode == OpTypeArray || opcode == OpTypeRuntimeArray) && type->stride)
        vec_push(s->arena, &decorations, (TypeDecoration){NO_MEMBER, DecorationArrayStride, true, type->stride});
    Id id = build_decorated_type(s->b, opcode, s->words.items + base, s->words.count - base, decorations.items,
                                 decorations.count, 0);
    s->words.count = base;
    return id;
}

Id serialize_new_type(Serializer *s, const MlirType *type)
{
    if (!type)
        return build_void_type(s->b);
    Id id = write_type(s, type);
    vec_extend(s->arena, &s->type_ids, (size_t)type->index + 1);
    return s->type_ids.items[type->index] = id;
}

Id serialize_graph_type(Serializer *s, const MlirType *signature)
{
    uint32_t base = s->words.count;
    push_word(s, signature->count);
    push_members(s, signature, signature->member_count);
    Id id = build_op(s->b, OpTypeGraphARM, 0, s->words.items + base, s->words.count - base);
    s->words.count = base;
    return id;
}

void serialize_implied_block(Serializer *s, const MlirType *pointer)
{
    const MlirType *type = pointer->element;
    while (type->kind == MLIR_TYPE_ARRAY || type->kind == MLIR_TYPE_RUNTIME_ARRAY)
        type = type->element;
    if (!s->implies_blocks || !mlir_implies_block(pointer->storage_class) || type->kind != MLIR_TYPE_STRUCT ||
        str_starts_with(type->name, ESCAPE_PREFIX))
        return;
    for (uint32_t i = 0; i < type->decoration_count; i++)
        if (type->decorations[i].decoration == DecorationBlock ||
            type->decorations[i].decoration == DecorationBufferBlock)
            return;
    Id id = serialize_type(s, type);
    if ((*map_at(s->arena, &s->blocks_implied, id))++ == 0)
        build_decoration(s->b, id, DecorationBlock, NULL, 0);
}
