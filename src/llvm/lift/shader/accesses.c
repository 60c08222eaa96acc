/* Loads, stores and copies of bytes. One that fits no part of its variable is split until its pieces do. */
#include "llvm/lift/shader/shader.h"

typedef struct Access {
    Lifter *f;
    Address address;
    Words operands; /* The memory operands. */
} Access;

static Words memory_operands(Lifter *f, const LirValue *inst, bool is_physical, LirType type)
{
    const LirMeta *stated = lir_attachment(inst, SPIR_MEMORY_ACCESS);
    uint32_t mask = (inst->flags & LIR_VOLATILE ? MemoryAccessVolatile : 0) |
                    (inst->flags & LIR_NONTEMPORAL ? MemoryAccessNontemporal : 0);
    mask = stated ? (uint32_t)lir_meta_int_at(stated, 0) : mask;
    uint32_t first_id = mask & MemoryAccessAligned ? 2 : 1;
    mask = is_physical ? mask | MemoryAccessAligned : mask & ~(uint32_t)MemoryAccessAligned;
    Words words = {0};
    if (mask)
        vec_push(f->arena, &words, mask);
    if (is_physical)
        vec_push(f->arena, &words, inst->alignment ? inst->alignment : lir_scalar_of(type)->alignment);
    for (uint32_t i = first_id; i < lir_meta_count(stated); i++) {
        Id scope = lift_description(f, lir_meta_item(stated, i));
        vec_push(f->arena, &words, scope);
    }
    return words;
}

/* A store if `value` is not 0. */
static Id build_access(Lifter *f, Id pointer, Id value, const Words *memory)
{
    Words operands = {0};
    vec_push(f->arena, &operands, pointer);
    if (value)
        vec_push(f->arena, &operands, value);
    vec_append(f->arena, &operands, memory->items, memory->count);
    return build_op(f->b, value ? OpStore : OpLoad, value ? 0 : lifted_pointee(f, pointer), operands.items,
                    operands.count);
}

/* A composite's own parts, or a number's two halves. */
static LirType split_type(Lifter *f, LirType type)
{
    shader_check_size(f);
    if (lir_is_vector(type) || lir_is_aggregate(type))
        return type;
    if (type->width <= 8 || type->kind == LIR_TYPE_POINTER)
        lift_refuse(f, "the variable has nothing of this size at this address, and a shader cannot cast a pointer");
    return lir_vector_type(f->lir, lir_int_type(f->lir, type->width / 2), 2);
}

static Access access_to_part(const Access *whole, LirType type, uint32_t index)
{
    uint64_t offset = type->kind == LIR_TYPE_STRUCT ? type->offsets[index] : index * type->element->size;
    return (Access){whole->f, shader_add_bytes(whole->f, whole->address, offset), whole->operands};
}

/* A number that lies within a wider one, or 0. */
static Id load_from_wider(const Access *access, LirType type)
{
    Lifter *f = access->f;
    for (uint32_t width = 2 * type->width; type->kind <= LIR_TYPE_FLOAT && width > 8 && width <= 64; width *= 2) {
        LirType wider = lir_int_type(f->lir, width);
        for (uint32_t place = 0; place < width / type->width; place++) {
            Address start = shader_add_bytes(f, access->address, -(place * type->size));
            Id pointer = shader_try_pointer(f, start, (Wanted){.form = wider}), bits = lift_type(f, wider);
            if (!pointer)
                continue;
            Id value = shader_convert(f, build_access(f, pointer, 0, &access->operands), bits);
            value = BUILD(f->b, OpShiftRightLogical, bits, value, build_u32(f->b, place * type->width));
            value = BUILD(f->b, OpUConvert, build_int_type(f->b, type->width, false), value);
            return shader_convert(f, value, lift_type(f, type));
        }
    }
    return 0;
}

static Id load(const Access *access, LirType type)
{
    Lifter *f = access->f;
    Id pointer = shader_try_pointer(f, access->address, (Wanted){.form = type});
    if (pointer) {
        Id value = build_access(f, pointer, 0, &access->operands);
        return shader_is_logical(type) ? value : shader_convert(f, value, lift_type(f, type));
    }
    Id narrow = type->width ? load_from_wider(access, type) : 0;
    if (narrow)
        return narrow;
    LirType split = split_type(f, type);
    Words parts = {0};
    for (uint32_t i = 0; i < split->count; i++) {
        Access part = access_to_part(access, split, i);
        Id value = load(&part, lir_member_type(split, i));
        vec_push(f->arena, &parts, value);
        shader_check_size(f);
    }
    Id whole = build_op(f->b, OpCompositeConstruct, lift_type(f, split), parts.items, parts.count);
    return split == type ? whole : BUILD(f->b, OpBitcast, lift_type(f, type), whole);
}

static void store(const Access *access, LirType type, Id value)
{
    Lifter *f = access->f;
    Id pointer = shader_try_pointer(f, access->address, (Wanted){.form = type});
    if (pointer) {
        build_access(f, pointer, shader_convert(f, value, lifted_pointee(f, pointer)), &access->operands);
        return;
    }
    LirType split = split_type(f, type);
    value = split == type ? value : BUILD(f->b, OpBitcast, lift_type(f, split), value);
    for (uint32_t i = 0; i < split->count; i++) {
        Access part = access_to_part(access, split, i);
        LirType member = lir_member_type(split, i);
        store(&part, member, BUILD(f->b, OpCompositeExtract, lift_type(f, member), value, i));
        shader_check_size(f);
    }
}

static void store_value(const Access *access, LirValue *value)
{
    Lifter *f = access->f;
    Id pointer = shader_try_pointer(f, access->address, (Wanted){.form = value->type});
    if (pointer)
        build_access(f, pointer, shader_value_as(f, value, lifted_pointee(f, pointer)), &access->operands);
    else
        store(access, value->type, lift_value(f, value));
}

static Id physical_access(Lifter *f, const LirValue *inst, LirType type, const Words *operands)
{
    if (lir_is_aggregate(type))
        lift_refuse(f, "through a physical pointer only scalars and vectors are loaded and stored");
    Id pointer_type = build_pointer_type(f->b, StorageClassPhysicalStorageBuffer, lift_type(f, type));
    Id pointer = BUILD(f->b, OpConvertUToPtr, pointer_type, lift_operand(f, inst, 0));
    return build_access(f, pointer, inst->op == LIR_STORE ? lift_operand(f, inst, 1) : 0, operands);
}

Id shader_lift_access(Lifter *f, const LirValue *inst)
{
    LirValue *pointer = lir_operand(inst, 0);
    LirType type = lir_accessed_type(inst);
    Access access = {f, .operands = memory_operands(f, inst, shader_is_physical(pointer->type), type)};
    if (shader_is_physical(pointer->type))
        return physical_access(f, inst, type, &access.operands);
    access.address = shader_address_of(f, pointer);
    if (inst->op == LIR_LOAD)
        return load(&access, type);
    store_value(&access, lir_operand(inst, 1));
    return 0;
}

/* Where each piece of a range of bytes goes, and what is put there. */
typedef struct Piece {
    Id pointer, value;
} Piece;

static Id piece_value(Lifter *f, const LirValue *call, uint64_t offset, Id type)
{
    LirType stored = shader_stored_type(f, type);
    LirValue *source = lir_operand(call, 1);
    if (source->type->kind == LIR_TYPE_POINTER) {
        Access access = {f, shader_add_bytes(f, shader_address_of(f, source), offset)};
        return shader_convert(f, load(&access, stored), type);
    }
    if (source->op != LIR_INT)
        lift_refuse(f, "a shader can fill memory only with a constant");
    LirValue *filling =
        source->bits ? lir_int(f->lir, stored, source->bits * 0x0101010101010101u) : lir_zero(f->lir, stored);
    return shader_value_as(f, filling, type);
}

/* The whole at once if a part of the target has just that size, and else scalar by scalar, skipping padding. All is
 * loaded before anything is stored, since the two ranges may overlap. */
void shader_lift_bytes_intrinsic(Lifter *f, const LirValue *call)
{
    enum { TARGET, SOURCE, SIZE, MOST_PADDING = 1 << 12 };
    uint64_t size, filling, padding = 0;
    if (call->count <= SIZE || !lir_int_value(lir_operand(call, SIZE), &size))
        lift_refuse(f, "a shader can copy or fill only a constant number of bytes");
    Address target = shader_address_of(f, lir_operand(call, TARGET));
    bool by_scalars = !size || (lir_int_value(lir_operand(call, SOURCE), &filling) && filling);
    Id whole = by_scalars ? 0 : shader_try_pointer(f, target, (Wanted){.size = size});
    VEC(Piece) pieces = {0};
    for (uint64_t offset = 0; offset < size;) {
        Id pointer = whole ? whole : shader_try_pointer(f, shader_add_bytes(f, target, offset), (Wanted){0});
        padding = pointer ? 0 : padding + 1;
        uint64_t step = pointer ? shader_stored_type(f, lifted_pointee(f, pointer))->size : 1;
        if (step > size - offset || padding > MIN(offset, MOST_PADDING))
            lift_refuse(f, "the bytes are no whole parts of the variable, and a shader cannot cast a pointer");
        if (pointer) {
            Piece piece = {pointer, piece_value(f, call, offset, lifted_pointee(f, pointer))};
            vec_push(f->arena, &pieces, piece);
        }
        shader_check_size(f);
        offset += step;
    }
    VEC_EACH(Piece, piece, &pieces)
        BUILD(f->b, OpStore, 0, piece->pointer, piece->value);
}
