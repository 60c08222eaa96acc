/* Where the parts of a buffer lie.
 *
 * Mostly that is where the IR's type has them. But clang packs a constant buffer by HLSL's rules, with padding members,
 * and a vector of three is 12 bytes to those rules and 16 to LLVM. What follows one is then misplaced in the IR, and
 * even the padding is wrong after a struct or an array that has one. So the rules are applied again here. */
#include "llvm/lift/backend/passes.h"

static bool is_padding(LirType type)
{
    return backend_is_target(type, "spirv.Padding");
}

static bool is_composite(const ResourceLayout *layout)
{
    return layout->kind == LIR_TYPE_STRUCT || layout->kind == LIR_TYPE_ARRAY;
}

static bool is_pair(LirType type)
{
    return type->kind == LIR_TYPE_STRUCT && type->packed && type->count == 2;
}

/* T, for clang's <{ T, padding }>; or NULL. */
static LirType padded_type(LirType type)
{
    return is_pair(type) && is_padding(type->members[1]) ? type->members[0] : NULL;
}

/* An array's last element has no padding, so clang writes T[N + 1] as <{ [N x <{ T, padding }>], T }>. */
static bool is_padded_array(LirType type)
{
    return is_pair(type) && !type->name.size && type->members[0]->kind == LIR_TYPE_ARRAY &&
           padded_type(type->members[0]->element) == type->members[1];
}

/* A struct or an array starts a register, and nothing else crosses into the next one. */
static uint64_t packed_offset(uint64_t end, const ResourceLayout *member)
{
    uint64_t offset = is_composite(member) ? end : align_up(end, lir_scalar_of(member->type)->size);
    bool starts_register = is_composite(member) || offset % REGISTER_SIZE + member->size > REGISTER_SIZE;
    return starts_register ? align_up(offset, REGISTER_SIZE) : offset;
}

static void lay_out_array(Backend *c, const LirValue *at, ResourceLayout *layout, bool is_uniform)
{
    LirType array = layout->type->kind == LIR_TYPE_ARRAY ? layout->type : layout->type->members[0];
    LirType padded = is_uniform ? padded_type(array->element) : NULL;
    const ResourceLayout *element = layout->element =
        backend_layout(c, at, padded ? padded : array->element, is_uniform);
    layout->kind = LIR_TYPE_ARRAY;
    layout->count = array->count + (array != layout->type);
    layout->ir_stride = array->element->size;
    bool is_repacked = is_uniform && (padded || element->is_moved || array->element->packed);
    layout->stride = is_repacked ? align_up(element->size, REGISTER_SIZE) : layout->ir_stride;
    if (!layout->stride || !layout->ir_stride)
        backend_refuse(c, at, "a buffer cannot hold an array of what has no size");
    layout->size = layout->count ? (layout->count - 1) * layout->stride + element->size : 0;
    layout->is_moved = element->is_moved || layout->stride != layout->ir_stride;
    layout->suits_uniform = element->suits_uniform && layout->stride % REGISTER_SIZE == 0;
    if (is_uniform && !padded && element->kind <= LIR_TYPE_FLOAT && layout->count > 1 && layout->count != 4 * 4)
        backend_refuse(c, at,
                       "clang's IR does not give the shape of a matrix in a constant buffer, which decides its "
                       "padding; use a 4x4 one, or an array of vectors");
}

static bool member_suits_uniform(const LayoutMember *member, const LayoutMember *previous)
{
    uint64_t end = previous ? previous->offset + previous->layout->size : 0;
    if (previous && is_composite(previous->layout))
        end = align_up(end, REGISTER_SIZE);
    return member->layout->suits_uniform && member->offset >= end &&
           packed_offset(member->offset, member->layout) == member->offset;
}

/* How far the members so far reach: in truth, and as clang reckoned. */
typedef struct Cursor {
    uint64_t end, reckoned_end, padding;
} Cursor;

/* A member that is not where clang's reckoning would put it has a `packoffset`. */
static uint64_t repack(Cursor *cursor, const ResourceLayout *member)
{
    uint64_t reckoned = cursor->reckoned_end + cursor->padding;
    uint64_t offset =
        reckoned == packed_offset(cursor->reckoned_end, member) ? packed_offset(cursor->end, member) : reckoned;
    *cursor = (Cursor){offset + member->size, reckoned + (is_composite(member) ? member->type->size : member->size)};
    return offset;
}

/* A target("spirv.Layout", struct, size, offsets...) states them itself. */
static void lay_out_struct(Backend *c, const LirValue *at, ResourceLayout *layout, bool is_uniform)
{
    bool is_stated = layout->type->kind == LIR_TYPE_TARGET;
    LirType type = is_stated ? layout->type->members[0] : layout->type;
    LayoutMember *members = NEW_UNSET(c->l->arena, LayoutMember, type->count);
    Cursor cursor = {0};
    layout->kind = LIR_TYPE_STRUCT;
    layout->members = members;
    layout->size = is_uniform ? 0 : layout->type->size;
    for (uint64_t i = 0; i < type->count; i++) {
        if (is_padding(type->members[i])) {
            cursor.padding += type->members[i]->size;
            continue;
        }
        LayoutMember *member = &members[layout->count++];
        *member =
            (LayoutMember){backend_layout(c, at, type->members[i], is_uniform), type->offsets[i], type->offsets[i]};
        if (is_stated)
            member->offset = layout->type->numbers[1 + i];
        else if (is_uniform && type->packed)
            member->offset = repack(&cursor, member->layout);
        layout->size = MAX(layout->size, member->offset + member->layout->size);
        layout->is_moved |= member->layout->is_moved || member->offset != member->ir_offset;
        layout->suits_uniform &= member_suits_uniform(member, member == members ? NULL : member - 1);
    }
}

static bool has_stated_offsets(LirType type)
{
    return backend_is_target(type, "spirv.Layout") && type->count == 1 && type->members[0]->kind == LIR_TYPE_STRUCT &&
           type->number_count == 1 + type->members[0]->count;
}

static bool is_storable(LirType type)
{
    LirType scalar = lir_scalar_of(type);
    return (scalar->kind == LIR_TYPE_INT || scalar->kind == LIR_TYPE_FLOAT) && scalar->width == scalar->size * 8 &&
           scalar->width <= 64;
}

const ResourceLayout *backend_layout(Backend *c, const LirValue *at, LirType type, bool is_uniform)
{
    const ResourceLayout **known = is_uniform ? lir_at(&c->uniform_layouts, type) : lir_at(&c->layouts, type);
    if (*known)
        return *known;
    if (type->size > INT32_MAX)
        backend_refuse(c, at, "a buffer's type cannot be as large as 2 GiB");
    ResourceLayout layout = {type, type->kind, .suits_uniform = true};
    if (type->kind == LIR_TYPE_ARRAY || (is_uniform && is_padded_array(type))) {
        lay_out_array(c, at, &layout, is_uniform);
    } else if (type->kind == LIR_TYPE_STRUCT || has_stated_offsets(type)) {
        lay_out_struct(c, at, &layout, is_uniform);
    } else if (is_storable(type)) {
        layout.size = lir_lanes_of(type) * lir_scalar_of(type)->size;
        layout.suits_uniform = layout.size <= REGISTER_SIZE && lir_lanes_of(type) <= 4;
    } else {
        Text text = text_in(c->l->arena);
        lir_put_type(&text, type);
        backend_refuse(c, at, "a buffer cannot hold a %s", text_str(&text).data);
    }
    return *known = arena_copy(c->l->arena, &layout, sizeof layout);
}
