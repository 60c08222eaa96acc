/* Loads, stores and copies of bytes. One that fits no part of its variable is split until its pieces do, or are numbers
 * for bits.c. */
#include "llvm/lift/shader/accesses.h"

/* The metadata is format 1's, which gave both halves of a copy all of the copy's operands. */
static void add_memory_operands(const ShaderAccess *access, Words *words, bool is_store)
{
    enum { SCOPED = MemoryAccessMakePointerAvailable | MemoryAccessMakePointerVisible };
    enum { KEPT = MemoryAccessVolatile | MemoryAccessNontemporal | MemoryAccessNonPrivatePointer };
    Lifter *f = access->f;
    const LirValue *inst = access->inst;
    const LirMeta *stated = inst ? lir_attachment(inst, SPIR_MEMORY_ACCESS) : NULL;
    uint32_t flags = inst ? inst->flags : 0, given = (uint32_t)lir_meta_int_at(stated, 0);
    uint32_t own_scope = is_store ? MemoryAccessMakePointerAvailable : MemoryAccessMakePointerVisible;
    uint32_t mask = stated ? given & (KEPT | own_scope)
                           : (flags & LIR_VOLATILE ? MemoryAccessVolatile : 0) |
                                 (flags & LIR_NONTEMPORAL ? MemoryAccessNontemporal : 0);
    if (mask || access->alignment)
        vec_push(f->arena, words, mask | (access->alignment ? MemoryAccessAligned : 0));
    if (access->alignment)
        vec_push(f->arena, words, access->alignment);
    if (mask & own_scope) {
        uint32_t earlier = given & (MemoryAccessAligned | SCOPED) & (own_scope - 1);
        Id scope = lift_description(f, lir_meta_item(stated, 1 + (uint32_t)__builtin_popcount(earlier)));
        vec_push(f->arena, words, scope);
    }
}

Id shader_build_access(const ShaderAccess *access, Id pointer, Id value)
{
    Lifter *f = access->f;
    Words operands = {0};
    vec_push(f->arena, &operands, pointer);
    if (value)
        vec_push(f->arena, &operands, value);
    add_memory_operands(access, &operands, value != 0);
    return build_op(f->b, value ? OpStore : OpLoad, value ? 0 : lifted_pointee(f, pointer), operands.items,
                    operands.count);
}

void shader_refuse_access(Lifter *f)
{
    lift_refuse(f, "the variable has nothing of this size at this address, and a shader cannot cast a pointer");
}

Id shader_register_type(Lifter *f, LirType type)
{
    return lift_type(f, legalize_lacks_int(f->l, type) ? f->lir->i32 : type);
}

static Id load_whole(const ShaderAccess *access, Id pointer, LirType type)
{
    Lifter *f = access->f;
    Id value = shader_build_access(access, pointer, 0);
    if (legalize_lacks_int(f->l, type))
        return shader_widen(f, value);
    return shader_is_logical(type) ? value : shader_convert(f, value, lift_type(f, type));
}

static void store_whole(const ShaderAccess *access, Id pointer, LirType type, Id value)
{
    Lifter *f = access->f;
    Id pointee = lifted_pointee(f, pointer);
    shader_build_access(access, pointer,
                        legalize_lacks_int(f->l, type) ? shader_narrow(f, value, pointee)
                                                       : shader_convert(f, value, pointee));
}

static Id fitting_pointer(const ShaderAccess *access, LirType type)
{
    return shader_try_pointer(access->f, access->address, (Wanted){.form = type, .is_within_bounds = access->is_piece});
}

/* A composite's own parts; but where the memory has wider numbers than a vector, a vector of those. */
static LirType split_type(const ShaderAccess *access, LirType type)
{
    Lifter *f = access->f;
    if (!lir_is_vector(type) && !lir_is_aggregate(type))
        shader_refuse_access(f);
    Id first = lir_is_vector(type) ? shader_innermost_at(f, access->address).type : 0;
    LirType number = first ? shader_stored_type(f, first) : type;
    uint64_t width = first ? type->count * type->element->width : 0;
    if (!first || number->kind > LIR_TYPE_FLOAT || number->width <= type->element->width || width % number->width ||
        width == number->width)
        return type;
    return lir_vector_type(f->lir, number, (uint32_t)(width / number->width));
}

static ShaderAccess access_to_part(const ShaderAccess *whole, LirType type, uint32_t index)
{
    ShaderAccess part = *whole;
    uint64_t offset = type->kind == LIR_TYPE_STRUCT ? type->offsets[index] : index * type->element->size;
    part.address = shader_add_bytes(whole->f, whole->address, offset);
    part.is_piece = true;
    shader_check_size(whole->f);
    return part;
}

static Id load(const ShaderAccess *access, LirType type)
{
    Lifter *f = access->f;
    Id pointer = fitting_pointer(access, type);
    if (pointer)
        return load_whole(access, pointer, type);
    if (shader_is_number(type) && type != f->lir->i1)
        return shader_load_bits(access, type);
    LirType split = split_type(access, type);
    Words parts = {0};
    for (uint32_t i = 0; i < split->count; i++) {
        ShaderAccess part = access_to_part(access, split, i);
        Id value = load(&part, lir_member_type(split, i));
        vec_push(f->arena, &parts, value);
    }
    Id whole = build_op(f->b, OpCompositeConstruct, lift_type(f, split), parts.items, parts.count);
    return shader_convert(f, whole, lift_type(f, type));
}

static void store(const ShaderAccess *access, LirType type, Id value)
{
    Lifter *f = access->f;
    Id pointer = fitting_pointer(access, type);
    if (pointer) {
        store_whole(access, pointer, type, value);
        return;
    }
    if (shader_is_number(type) && type != f->lir->i1) {
        shader_store_bits(access, type, value);
        return;
    }
    LirType split = split_type(access, type);
    value = shader_convert(f, value, lift_type(f, split));
    for (uint32_t i = 0; i < split->count; i++) {
        ShaderAccess part = access_to_part(access, split, i);
        LirType member = lir_member_type(split, i);
        store(&part, member, BUILD(f->b, OpCompositeExtract, lift_type(f, member), value, i));
    }
}

/* A constant stays one, in the memory's own type. */
static void store_value(const ShaderAccess *access, LirValue *value)
{
    Lifter *f = access->f;
    Id pointer = legalize_lacks_int(f->l, value->type) ? 0 : fitting_pointer(access, value->type);
    if (pointer)
        shader_build_access(access, pointer, shader_value_as(f, value, lifted_pointee(f, pointer)));
    else
        store(access, value->type, lift_value(f, value));
}

/* A volatile access may stand for one to a Coherent member, and only a member can say that of physical memory. */
static Id physical_pointer(Lifter *f, const LirValue *inst, Id pointee)
{
    static const TypeDecoration COHERENT[] = {
        {NO_MEMBER, DecorationBlock}, {0, DecorationOffset, true, 0}, {0, DecorationCoherent}};
    Id type = build_pointer_type(f->b, StorageClassPhysicalStorageBuffer, pointee), address = lift_operand(f, inst, 0);
    if (!(inst->flags & LIR_VOLATILE) || legalize_states(f->l, CapabilityVulkanMemoryModel))
        return shader_convert(f, address, type);
    Id block = build_decorated_type(f->b, OpTypeStruct, &pointee, 1, COHERENT, COUNT_OF(COHERENT), 0);
    Id base = shader_convert(f, address, build_pointer_type(f->b, StorageClassPhysicalStorageBuffer, block));
    return BUILD(f->b, OpAccessChain, type, base, build_u32(f->b, 0));
}

static Id physical_access(Lifter *f, const LirValue *inst, LirType type)
{
    if (lir_is_aggregate(type))
        lift_refuse(f, "through a physical pointer only scalars and vectors are loaded and stored");
    ShaderAccess access = {f, .inst = inst, inst->alignment ? inst->alignment : lir_scalar_of(type)->alignment};
    Id pointer = physical_pointer(f, inst, lift_type(f, type));
    if (inst->op == LIR_LOAD)
        return load_whole(&access, pointer, type);
    store_whole(&access, pointer, type, lift_operand(f, inst, 1));
    return 0;
}

Id shader_lift_access(Lifter *f, const LirValue *inst)
{
    LirValue *pointer = lir_operand(inst, 0);
    if (spir_is_physical(pointer->type))
        return physical_access(f, inst, lir_accessed_type(inst));
    ShaderAccess access = {f, shader_address_of(f, pointer), inst};
    if (inst->flags & SHADER_IS_ALTERNATIVE && shader_innermost_at(f, access.address).is_padding)
        return inst->op == LIR_LOAD ? build_undef(f->b, shader_register_type(f, inst->type)) : 0;
    if (inst->op == LIR_LOAD)
        return load(&access, inst->type);
    store_value(&access, lir_operand(inst, 1));
    return 0;
}

/* Where each piece of a range of bytes goes, and what is put there. */
typedef struct FilledPart {
    Id pointer, value;
} FilledPart;

static Id piece_value(Lifter *f, const LirValue *call, uint64_t offset, Id type)
{
    LirType stored = shader_stored_type(f, type);
    LirValue *source = lir_operand(call, 1);
    if (source->type->kind == LIR_TYPE_POINTER) {
        ShaderAccess access = {f, shader_add_bytes(f, shader_address_of(f, source), offset), .is_piece = offset != 0};
        Id value = load(&access, stored);
        return legalize_lacks_int(f->l, stored) ? shader_narrow(f, value, type) : shader_convert(f, value, type);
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
    LogicalAddress target = shader_address_of(f, lir_operand(call, TARGET));
    bool by_scalars = !size || (lir_int_value(lir_operand(call, SOURCE), &filling) && filling);
    Id whole = by_scalars ? 0 : shader_try_pointer(f, target, (Wanted){.size = size});
    VEC(FilledPart) pieces = {0};
    for (uint64_t offset = 0; offset < size;) {
        Id pointer = whole ? whole
                           : shader_try_pointer(f, shader_add_bytes(f, target, offset),
                                                (Wanted){.is_within_bounds = offset != 0});
        padding = pointer ? 0 : padding + 1;
        uint64_t step = pointer ? shader_stored_type(f, lifted_pointee(f, pointer))->size : 1;
        if (step > size - offset || padding > MIN(offset, MOST_PADDING))
            lift_refuse(f, "the bytes are no whole parts of the variable, and a shader cannot cast a pointer");
        if (pointer) {
            FilledPart piece = {pointer, piece_value(f, call, offset, lifted_pointee(f, pointer))};
            vec_push(f->arena, &pieces, piece);
        }
        shader_check_size(f);
        offset += step;
    }
    VEC_EACH(FilledPart, piece, &pieces)
        BUILD(f->b, OpStore, 0, piece->pointer, piece->value);
}
