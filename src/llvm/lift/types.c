/* LIR's types as SPIR-V's. An integer has no sign, and a pointer whose pointee is not known points to bytes. */
#include "llvm/lift/backend/backend.h"
#include "llvm/lift/shader/shader.h"

uint32_t *lift_cell(Lifter *f, Words *table, uint32_t index)
{
    vec_extend(f->arena, table, (size_t)index + 1);
    return &table->items[index];
}

static const char *type_text(const Lifter *f, LirType type)
{
    Text text = text_in(f->arena);
    lir_put_type(&text, type);
    return text_str(&text).data;
}

uint32_t lift_storage_class(Lifter *f, LirType pointer)
{
    uint32_t storage_class;
    if (pointer->kind != LIR_TYPE_POINTER)
        lift_refuse(f, "a %s is used as an address, which it is not in SPIR-V", type_text(f, pointer));
    if (!spir_storage_class_of(pointer->space, &storage_class))
        lift_refuse(f, "address space %u is none of SPIR-V's storage classes", pointer->space);
    /* These two only say where global memory lies. */
    bool is_refined = storage_class == StorageClassDeviceOnlyALTERA || storage_class == StorageClassHostOnlyALTERA;
    return is_refined && !legalize_allows(f->l, SPV_INTEL_usm_storage_classes) ? StorageClassCrossWorkgroup
                                                                               : storage_class;
}

Id lift_pointer_type(Lifter *f, LirType pointer, Id pointee)
{
    return build_pointer_type(f->b, lift_storage_class(f, pointer), pointee);
}

static Id lift_float_type(Lifter *f, LirType type)
{
    switch (type->format) {
    case FLOAT_BFLOAT16: return BUILD(f->b, OpTypeFloat, 0, type->width, FPEncodingBFloat16KHR);
    case FLOAT_E4M3: return BUILD(f->b, OpTypeFloat, 0, type->width, FPEncodingFloat8E4M3EXT);
    case FLOAT_E5M2: return BUILD(f->b, OpTypeFloat, 0, type->width, FPEncodingFloat8E5M2EXT);
    default: return build_float_type(f->b, type->width);
    }
}

static Id lift_array_type(Lifter *f, LirType type)
{
    Id element = lift_type(f, type->element);
    if (type->count == 0 && !f->is_shader)
        lift_refuse(f, "SPIR-V has no value of type %s", type_text(f, type));
    if (type->count == 0)
        return BUILD(f->b, OpTypeRuntimeArray, 0, element);
    Id length = build_number(f->b, build_int_type(f->b, type->count > UINT32_MAX ? 64 : 32, false), type->count);
    return BUILD(f->b, OpTypeArray, 0, element, length);
}

/* A function's result comes first. */
static Words lift_members(Lifter *f, LirType type)
{
    Words members = {0};
    for (uint64_t i = type->element ? 0 : 1; i <= type->count; i++) {
        Id member = lift_type(f, i ? type->members[i - 1] : type->element);
        vec_push(f->arena, &members, member);
    }
    return members;
}

static Id lift_struct_type(Lifter *f, LirType type)
{
    Words members = lift_members(f, type);
    TypeDecoration packed = {NO_MEMBER, DecorationCPacked};
    Id id =
        build_decorated_type(f->b, OpTypeStruct, members.items, members.count, &packed, type->packed && !f->is_shader,
                             type->name.size || (type->packed && f->is_shader) ? type->id + 1 : 0);
    /* A shader has no such decoration, but the IR's addresses count on the packing. */
    if (type->packed && f->is_shader)
        shader_record_layout(f, id, NO_MEMBER, DecorationCPacked, true);
    if (type->name.size)
        build_name(f->b, id, type->name);
    return id;
}

/* The grammar's operands take the types first, and then the numbers, as literals or as constants. */
static Id lift_target_type(Lifter *f, LirType type)
{
    LirNamedMeta described = lir_named_meta(f->lir, SPIR_TYPES);
    if (str_is(type->name, SPIR_DESCRIBED_TYPE) && type->number_count == 1 && type->numbers[0] < described.tuples.count)
        return lift_description(f, described.tuples.items[type->numbers[0]]);
    const LirMeta *spelt_out = backend_describe_inline_type(f->lir, type);
    if (spelt_out)
        return lift_description(f, spelt_out);
    Opcode opcode = spir_type_opcode(type->name);
    if (opcode == OpNop)
        lift_refuse(f, "SPIR-V has no type %s", type_text(f, type));
    if (opcode == OpTypeSampledImage) {
        LirTypeInfo image = *type;
        image.name = spir_is_signed(type) ? STR(SPIR_SIGNED_IMAGE) : spir_type_name(f->arena, OpTypeImage);
        return BUILD(f->b, OpTypeSampledImage, 0, lift_type(f, lir_type(f->lir, image)));
    }
    Words operands = lift_members(f, type);
    if (str_is(type->name, SPIR_SIGNED_IMAGE) && f->is_shader && type->count && type->members[0]->kind == LIR_TYPE_INT)
        operands.items[0] = build_int_type(f->b, type->members[0]->width, true);
    OperandWalk walk = lift_walk_operands(opcode_entry(opcode));
    for (uint32_t i = 0; i < type->count; i++)
        lift_walk_next(&walk);
    uint32_t number_count = opcode == OpTypeImage && f->is_shader
                                ? MIN(type->number_count, TypeImage_ImageFormat - TypeImage_SampledType)
                                : type->number_count;
    for (uint32_t i = 0; i < number_count; i++) {
        Kind kind = lift_walk_next(&walk);
        if (kind == KindNone)
            lift_refuse(f, "%s has more parameters than %s takes", type_text(f, type), opcode_name(opcode));
        uint32_t word = kind_is_id(kind) ? build_u32(f->b, type->numbers[i]) : type->numbers[i];
        vec_push(f->arena, &operands, word);
    }
    return build_op(f->b, opcode, 0, operands.items, operands.count);
}

static Id lift_new_type(Lifter *f, LirType type)
{
    switch (type->kind) {
    case LIR_TYPE_VOID: return build_void_type(f->b);
    case LIR_TYPE_INT: return type->width == 1 ? build_bool_type(f->b) : build_int_type(f->b, type->width, false);
    case LIR_TYPE_FLOAT: return lift_float_type(f, type);
    case LIR_TYPE_POINTER:
        if (spir_is_physical(type))
            return lift_type(f, legalize_lacks_int(f->l, f->lir->i64) ? lir_vector_type(f->lir, f->lir->i32, 2)
                                                                      : f->lir->i64);
        return lift_pointer_type(f, type, lift_type(f, type->element ? type->element : f->lir->i8));
    case LIR_TYPE_VECTOR: return build_vector_type(f->b, lift_type(f, type->element), (uint32_t)type->count);
    case LIR_TYPE_ARRAY: return lift_array_type(f, type);
    case LIR_TYPE_STRUCT: return lift_struct_type(f, type);
    case LIR_TYPE_TARGET: return lift_target_type(f, type);
    default: {
        Words members = lift_members(f, type);
        return build_op(f->b, OpTypeFunction, 0, members.items, members.count);
    }
    }
}

Id lift_type(Lifter *f, LirType type)
{
    Id id = *lift_cell(f, &f->type_ids, type->id);
    if (!id) {
        id = lift_new_type(f, type);
        f->type_ids.items[type->id] = id;
    }
    return id;
}
