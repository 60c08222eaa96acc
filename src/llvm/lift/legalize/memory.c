/* Keeps the types that SPIR-V lacks, or lays out otherwise than LLVM, out of memory and out of bitcasts.
 *
 * Their stand-ins in registers have other sizes, so they cannot simply be stored. A variable of such a type becomes
 * plain bytes, an address in it a byte offset, and an access a series of smaller ones that touch exactly the bytes that
 * LLVM's does. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

#include <whorl/limits.h>

static bool is_odd_leaf(const LirLegalizer *l, LirType type)
{
    return legal_is_odd_int(l, type) || legal_is_odd_vector(l, type) ||
           (!l->is_shader && lir_scalar_of(type) == l->module->i1);
}

static bool is_odd(LirLegalizer *l, LirType type)
{
    enum { UNKNOWN, PLAIN, ODD };
    if (!lir_is_aggregate(type))
        return is_odd_leaf(l, type);
    uint32_t known = map_get(&l->odd_in_memory, type->id);
    if (known != UNKNOWN)
        return known == ODD;
    bool odd = type->kind == LIR_TYPE_ARRAY && ((type->count == 0 && !l->is_shader) || is_odd(l, type->element));
    for (uint32_t i = 0; type->kind == LIR_TYPE_STRUCT && i < type->count && !odd; i++)
        odd = is_odd(l, type->members[i]);
    *map_at(l->arena, &l->odd_in_memory, type->id) = odd ? ODD : PLAIN;
    return odd;
}

/* Bitcasts. */

/* Each lane of the result gathers the bits of the lanes that it overlaps. */
static LirValue *regroup_bits(LirLegalizer *l, LirBuilder *b, LirValue *value, LirType type)
{
    uint32_t from_count = lir_lanes_of(value->type), from_width = lir_scalar_of(value->type)->width;
    uint32_t width = lir_scalar_of(type)->width;
    LirType bits_type = lir_int_type(l->module, width);
    LirValue **from = NEW_UNSET(l->arena, LirValue *, from_count);
    LirValue **lanes = NEW_ARRAY(l->arena, LirValue *, lir_lanes_of(type));
    for (uint32_t i = 0; i < from_count; i++)
        from[i] = legal_bits_of(b, lir_is_vector(value->type) ? legal_part(b, value, i) : value);
    for (uint32_t lane = 0; lane < lir_lanes_of(type); lane++) {
        uint32_t start = lane * width;
        for (uint32_t i = start / from_width; i < from_count && i * from_width < start + width; i++) {
            uint32_t at = i * from_width;
            LirValue *piece = lir_binary_int(b, LIR_LSHR, from[i], start > at ? start - at : 0);
            piece = lir_binary_int(b, LIR_SHL, lir_resize(b, piece, bits_type, false), at > start ? at - start : 0);
            lanes[lane] = lanes[lane] ? lir_binary(b, LIR_OR, lanes[lane], piece) : piece;
        }
        lanes[lane] = lir_cast(b, LIR_BITCAST, lanes[lane], lir_scalar_of(type));
    }
    return lir_is_vector(type) ? legal_compose(b, type, lanes) : lanes[0];
}

static bool is_odd_bitcast(const LirLegalizer *l, const LirValue *cast)
{
    LirType from = lir_operand(cast, 0)->type, to = cast->type;
    if (lir_scalar_of(from)->kind == LIR_TYPE_POINTER || lir_scalar_of(to)->kind == LIR_TYPE_POINTER)
        return false;
    return is_odd_leaf(l, from) || is_odd_leaf(l, to) || lir_scalar_of(from)->width == 1 ||
           lir_scalar_of(to)->width == 1;
}

/* Accesses. */

typedef struct Access {
    LirLegalizer *l;
    LirBuilder b;
    const LirValue *inst;
    uint32_t pieces;
} Access;

/* Loads a value of a plain type, or stores `value` if there is one. */
static LirValue *access_plain(Access *a, LirType type, uint64_t offset, LirValue *value)
{
    LirModule *module = a->l->module;
    if (++a->pieces > WHORL_MAX_SPLIT_ELEMENTS)
        legalize_refuse(a->l, a->inst, "SPIR-V would need more than %u accesses for it", WHORL_MAX_SPLIT_ELEMENTS);
    LirValue *pointer = lir_offset(&a->b, lir_operand(a->inst, 0), lir_int(module, lir_size_type(module), offset), 1);
    uint64_t divisors = offset | MAX(a->inst->alignment, 1);
    uint32_t alignment = (uint32_t)(divisors & -divisors);
    LirValue *piece = value ? lir_store(&a->b, pointer, value, alignment) : lir_load(&a->b, type, pointer, alignment);
    piece->flags = a->inst->flags;
    piece->attachments = a->inst->attachments;
    return piece;
}

static LirValue *access_integer(Access *a, LirType type, uint64_t offset, LirValue *value)
{
    LirBuilder *b = &a->b;
    LirValue *result = NULL;
    for (uint32_t at = 0, width = legal_limb_width(a->l); at < type->width; at += width) {
        while (at + width > align_up(type->width, 8))
            width /= 2;
        LirType piece_type = lir_int_type(b->module, width);
        LirValue *piece = value ? lir_resize(b, lir_binary_int(b, LIR_LSHR, value, at), piece_type, false) : NULL;
        piece = access_plain(a, piece_type, offset + at / 8, piece);
        if (!value)
            piece = lir_binary_int(b, LIR_SHL, lir_resize(b, piece, type, false), at);
        result = result && !value ? lir_binary(b, LIR_OR, result, piece) : piece;
    }
    return result;
}

/* A vector's lanes follow each other bit by bit. */
static LirValue *access_packed_vector(Access *a, LirType type, uint64_t offset, LirValue *value)
{
    uint64_t width = type->count * type->element->width;
    if (width > WHORL_MAX_INTEGER_WIDTH)
        legalize_refuse(a->l, a->inst, "its lanes are no whole bytes, and take more than %u bits",
                        WHORL_MAX_INTEGER_WIDTH);
    LirType bits_type = lir_int_type(a->l->module, (uint32_t)width);
    LirValue *bits = access_integer(a, bits_type, offset, value ? regroup_bits(a->l, &a->b, value, bits_type) : NULL);
    return value ? bits : regroup_bits(a->l, &a->b, bits, type);
}

static uint64_t member_offset(LirType type, uint32_t index)
{
    if (type->kind == LIR_TYPE_STRUCT)
        return type->offsets[index];
    return index * (lir_is_vector(type) ? type->element->width / 8 : type->element->size);
}

static LirValue *access(Access *a, LirType type, uint64_t offset, LirValue *value)
{
    if (!is_odd(a->l, type))
        return access_plain(a, type, offset, value);
    if (type->kind == LIR_TYPE_INT)
        return access_integer(a, type, offset, value);
    if (lir_is_vector(type) && type->element->width % 8)
        return access_packed_vector(a, type, offset, value);
    if (type->size == 0)
        return lir_zero(a->l->module, type);
    LirValues members = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        LirValue *member = value ? legal_part(&a->b, value, i) : NULL;
        member = access(a, lir_member_type(type, i), offset + member_offset(type, i), member);
        vec_push(a->l->arena, &members, member);
    }
    return value ? value : legal_compose(&a->b, type, members.items);
}

static void split_access(LirLegalizer *l, LirValue *inst)
{
    LirValue *value = inst->op == LIR_STORE ? lir_operand(inst, 1) : NULL;
    LirType type = value ? value->type : inst->type;
    if (!is_odd(l, type) || (legalize_lacks_int(l, type) && !legal_is_wide_int(l, type)))
        return;
    legalize_check_size(l, inst, l->module->value_count);
    LirValue *result = access(&(Access){.l = l, .b = lir_before(inst), .inst = inst}, type, 0, value);
    if (value)
        lir_erase(inst);
    else
        lir_replace(inst, result);
}

LirValue *legal_byte_offset(LirLegalizer *l, LirBuilder *b, const LirValue *gep)
{
    LirType type = gep->pointee, offset_type = lir_type_like(l->module, gep->type, lir_size_type(l->module));
    LirValue *offset = lir_zero(l->module, offset_type);
    for (uint32_t i = 1; i < gep->count; i++) {
        LirValue *index = lir_operand(gep, i), *step;
        uint64_t member;
        if (i > 1 && type->kind == LIR_TYPE_STRUCT && lir_int_value(index, &member)) {
            step = lir_int(l->module, offset_type, type->offsets[member]);
            type = type->members[member];
        } else {
            type = i > 1 ? type->element : type;
            index = lir_is_vector(index->type) ? index : lir_splat(b, index, offset_type);
            step = lir_binary_int(b, LIR_MUL, lir_resize(b, index, offset_type, true), type->size);
        }
        offset = lir_binary(b, LIR_ADD, step, offset);
    }
    return offset;
}

/* Variables. */

static LirType bytes_type(LirModule *module, uint64_t size)
{
    return lir_array_type(module, module->i8, MAX(size, 1));
}

/* A shader's device may have no bytes. */
static LirType words_type(LirModule *module, uint64_t size)
{
    return lir_array_type(module, module->i32, MAX((size + 3) / 4, 1));
}

static LirType stored_type(LirLegalizer *l, LirType type)
{
    if (!is_odd(l, type))
        return type;
    if (type->kind == LIR_TYPE_INT && type->size <= 8)
        return lir_int_type(l->module, (uint32_t)type->size * 8);
    return bytes_type(l->module, type->size);
}

/* An integer's or a vector's bytes. */
static LirValue *stored_bits(LirLegalizer *l, const LirGlobal *global, LirValue *constant)
{
    LirType type = constant->type;
    uint32_t width = lir_scalar_of(type)->width;
    uint64_t *bits = bits_new(l->module->arena, type->size * 8);
    for (uint32_t lane = 0; lane < lir_lanes_of(type); lane++) {
        LirValue *scalar = lir_is_vector(type) ? lir_operand(constant, lane) : constant;
        if (!lir_is_constant(scalar))
            legalize_refuse(l, &global->value, "an address in its initializer has a type that SPIR-V lacks");
        for (uint32_t bit = 0; bit < width; bit++)
            if (legal_constant_word(scalar, bit / 64) >> bit % 64 & 1)
                bits_add(bits, (size_t)lane * width + bit);
    }
    LirType stored = stored_type(l, type);
    return stored->kind == LIR_TYPE_INT ? lir_int(l->module, stored, bits[0])
                                        : lir_bytes(l->module, (Str){(const char *)bits, type->size});
}

/* A constant of the same size and bytes: an aggregate becomes a packed struct with its padding spelt out. */
static LirValue *stored_constant(LirLegalizer *l, const LirGlobal *global, LirValue *constant)
{
    LirType type = constant->type;
    if (!is_odd(l, type) || constant->op == LIR_BYTES)
        return constant;
    if (constant->op == LIR_ZERO || lir_is_undefined(constant) || type->size == 0)
        return lir_zero(l->module, stored_type(l, type));
    if (!lir_is_aggregate(type) && lir_scalar_of(type)->kind != LIR_TYPE_POINTER) {
        if (!lir_is_constant(constant))
            legalize_refuse(l, &global->value, "an address in its initializer has a type that SPIR-V lacks");
        return stored_bits(l, global, constant);
    }
    LirValues members = {0};
    VEC(LirType) types = {0};
    bool is_uniform = true;
    for (uint64_t i = 0, end = 0; i <= type->count; i++) {
        uint64_t offset = i < type->count ? member_offset(type, (uint32_t)i) : type->size;
        if (offset > end)
            vec_push(l->arena, &members, lir_zero(l->module, bytes_type(l->module, offset - end)));
        end = offset + (i < type->count ? lir_member_type(type, i)->size : 0);
        if (end > offset) {
            LirValue *member = stored_constant(l, global, lir_operand(constant, (uint32_t)i));
            vec_push(l->arena, &members, member);
        }
    }
    VEC_EACH(LirValue *, member, &members) {
        vec_push(l->arena, &types, (*member)->type);
        is_uniform = is_uniform && (*member)->type == types.items[0];
    }
    LirTypeInfo packed = {.kind = LIR_TYPE_STRUCT, .packed = true, .members = types.items, .count = types.count};
    LirType stored = is_uniform ? lir_array_type(l->module, types.items[0], types.count) : lir_type(l->module, packed);
    return lir_aggregate(l->module, stored, members.items);
}

static void store_as(LirValue *variable, LirType type)
{
    if (type != variable->pointee && !variable->alignment)
        variable->alignment = variable->pointee->alignment;
    variable->pointee = type;
}

static void store_parameters(LirLegalizer *l, const LirFunction *function)
{
    for (uint32_t i = 0; i < function->signature->count; i++)
        for (const LirAttribute *each = function->parameters[i]->attributes; each; each = each->next)
            if (each->type)
                ((LirAttribute *)each)->type = stored_type(l, each->type);
}

void legalize_memory(LirLegalizer *l)
{
    VEC_EACH(LirGlobal *, each, &l->module->globals) {
        LirGlobal *global = *each;
        if (l->is_shader && lir_attachment(&global->value, SPIR_TYPE))
            continue;
        if (global->initializer)
            global->initializer = stored_constant(l, global, global->initializer);
        store_as(&global->value,
                 global->initializer ? global->initializer->type : stored_type(l, global->value.pointee));
    }
    VEC_EACH(LirFunction *, function, &l->module->functions)
        store_parameters(l, *function);
    LEGAL_EACH_INST(inst, l->module) {
        if (inst->op == LIR_LOAD || inst->op == LIR_STORE) {
            split_access(l, inst);
        } else if (inst->op == LIR_ALLOCA) {
            LirType words =
                l->is_shader && is_odd(l, inst->pointee) ? words_type(l->module, inst->pointee->size) : NULL;
            store_as(inst, words ? words : stored_type(l, inst->pointee));
        } else if (inst->op == LIR_GEP && !l->is_shader && is_odd(l, inst->pointee)) {
            LirBuilder b = lir_before(inst);
            lir_replace(inst, lir_offset(&b, lir_operand(inst, 0), legal_byte_offset(l, &b, inst), 1));
        } else if (inst->op == LIR_BITCAST && is_odd_bitcast(l, inst)) {
            LirBuilder b = lir_before(inst);
            lir_replace(inst, regroup_bits(l, &b, lir_operand(inst, 0), inst->type));
        }
    }
}
