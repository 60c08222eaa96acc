/* The types of buffers, as the descriptions that docs/llvm-representation.md defines.
 *
 * HLSL packs more tightly than Vulkan allows without `scalarBlockLayout`. The lifter finds each access by its bytes, so
 * any type with the same bytes will do. In a storage buffer, what is not aligned becomes an array of smaller pieces. A
 * uniform buffer has no such arrays, so there the whole becomes an array of registers of four words. */
#include "llvm/lift/backend/passes.h"

typedef VEC(const LirMeta *) DescriptionItems;

/* That of a vector of four doubles. */
enum { WIDEST_ALIGNMENT = 32 };

static const LirMeta *tuple_of(LirModule *module, const uint32_t *numbers, size_t count)
{
    const LirMeta **items = NEW_UNSET(module->arena, const LirMeta *, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = lir_meta_i32(module, numbers[i]);
    return lir_meta_tuple(module, items, (uint32_t)count);
}

void backend_decorate(Backend *c, LirValue *value, const uint32_t *decoration, size_t count)
{
    const LirMeta *earlier = lir_attachment(value, SPIR_DECORATIONS);
    DescriptionItems list = {0};
    for (uint32_t i = 0; i < lir_meta_count(earlier); i++)
        vec_push(c->l->arena, &list, lir_meta_item(earlier, i));
    vec_push(c->l->arena, &list, tuple_of(c->module, decoration, count));
    lir_attach(c->module, value, STR(SPIR_DECORATIONS), lir_meta_tuple(c->module, list.items, list.count));
}

/* Where a description has an id, an undef stands for its type. */
static const LirMeta *plain_type(LirModule *module, LirType type)
{
    return lir_meta_value(module, lir_undef(module, type));
}

/* A stride of 0 is left out. */
static const LirMeta *describe_array(LirModule *module, const LirMeta *element, uint64_t length, uint64_t stride)
{
    const LirMeta *annotation = tuple_of(module, WORDS(OpDecorate, DecorationArrayStride, (uint32_t)stride));
    const LirMeta *items[] = {lir_meta_i32(module, length ? OpTypeArray : OpTypeRuntimeArray),
                              lir_meta_tuple(module, &annotation, stride != 0), element,
                              lir_meta_i32(module, (uint32_t)length)};
    return lir_meta_tuple(module, items, COUNT_OF(items) - (length == 0));
}

const LirMeta *backend_describe_descriptors(Backend *c, const LirMeta *block, uint32_t length)
{
    return describe_array(c->module, block, length, 0);
}

/* What is left of an alignment after so many bytes. */
static uint32_t alignment_after(uint32_t alignment, uint64_t bytes)
{
    return bytes ? (uint32_t)MIN(alignment, bytes & -bytes) : alignment;
}

static const LirMeta *describe_numbers(Backend *c, const ResourceLayout *layout, uint32_t alignment)
{
    LirType scalar = lir_scalar_of(layout->type), type = lir_lanes_of(layout->type) > 1 ? layout->type : scalar;
    c->stored_widths |= scalar->kind == LIR_TYPE_INT ? scalar->width : 0;
    if (!alignment || (type->alignment <= alignment && lir_lanes_of(type) <= 4))
        return plain_type(c->module, type);
    LirType piece = scalar->size <= alignment ? scalar : lir_int_type(c->module, alignment * 8);
    return describe_array(c->module, plain_type(c->module, piece), layout->size / piece->size, piece->size);
}

static const LirMeta *describe(Backend *c, const ResourceLayout *layout, uint32_t alignment);

static const LirMeta *name_annotation(LirModule *module, Str name, int32_t member)
{
    const LirMeta *items[] = {lir_meta_i32(module, member < 0 ? OpName : OpMemberName),
                              member < 0 ? lir_meta_string(module, name) : lir_meta_i32(module, (uint32_t)member),
                              lir_meta_string(module, name)};
    return lir_meta_tuple(module, items, COUNT_OF(items) - (member < 0));
}

/* `block` is NULL for a struct inside another. */
static const LirMeta *describe_struct(Backend *c, const ResourceLayout *layout, uint32_t alignment,
                                      const BlockRequest *block)
{
    LirModule *module = c->module;
    Arena *arena = c->l->arena;
    DescriptionItems items = {0}, annotations = {0};
    vec_push(arena, &items, lir_meta_i32(module, OpTypeStruct));
    vec_push(arena, &items, NULL);
    for (uint32_t i = 0; i < layout->count; i++) {
        const LayoutMember *member = &layout->members[i];
        if (!member->layout->size && member->layout->kind == LIR_TYPE_STRUCT)
            continue;
        uint32_t index = items.count - SPIR_NODE_OPERANDS, offset = (uint32_t)member->offset;
        const LirMeta *type = describe(c, member->layout, alignment_after(alignment, offset));
        const LirValue *named = block ? lir_meta_value_at(block->members, 1 + i) : NULL;
        vec_push(arena, &items, type);
        vec_push(arena, &annotations, tuple_of(module, WORDS(OpMemberDecorate, index, DecorationOffset, offset)));
        if (block && block->is_read_only)
            vec_push(arena, &annotations, tuple_of(module, WORDS(OpMemberDecorate, index, DecorationNonWritable)));
        if (named)
            vec_push(arena, &annotations, name_annotation(module, named->name, (int32_t)index));
    }
    if (block)
        vec_push(arena, &annotations, tuple_of(module, WORDS(OpDecorate, DecorationBlock)));
    if (layout->type && layout->type->kind == LIR_TYPE_STRUCT && layout->type->name.size)
        vec_push(arena, &annotations, name_annotation(module, layout->type->name, -1));
    items.items[SPIR_NODE_ANNOTATIONS] = lir_meta_tuple(module, annotations.items, annotations.count);
    return lir_meta_tuple(module, items.items, items.count);
}

/* `alignment` divides the address of each value of the layout. It is 0 in a uniform buffer, where nothing is split. */
static const LirMeta *describe(Backend *c, const ResourceLayout *layout, uint32_t alignment)
{
    uint64_t key = pair_key(layout->type->id, alignment);
    uint32_t known = map_get(&c->description_index, key);
    if (known)
        return c->descriptions.items[known - 1];
    const LirMeta *description;
    if (layout->kind == LIR_TYPE_STRUCT) {
        /* Vulkan lets nothing follow a struct before the next multiple of its alignment. */
        description = describe_struct(c, layout, alignment_after(alignment, layout->size), NULL);
    } else if (layout->kind == LIR_TYPE_ARRAY) {
        const LirMeta *element = describe(c, layout->element, alignment_after(alignment, layout->stride));
        description = describe_array(c->module, element, layout->count, layout->stride);
    } else {
        description = describe_numbers(c, layout, alignment);
    }
    vec_push(c->l->arena, &c->descriptions, description);
    *map_at(c->l->arena, &c->description_index, key) = c->descriptions.count;
    return description;
}

const LirMeta *backend_describe_block(Backend *c, const BlockRequest *request)
{
    LirModule *module = c->module;
    BlockRequest block = *request;
    bool is_uniform = block.storage_class == StorageClassUniform;
    /* A ByteAddressBuffer is read by words. */
    if (block.contents == lir_array_type(module, module->i8, 0))
        block.contents = lir_array_type(module, module->i32, 0);
    const ResourceLayout *layout = backend_layout(c, block.at, block.contents, is_uniform);
    if (is_uniform && !layout->suits_uniform) {
        uint64_t count = align_up(layout->size, REGISTER_SIZE) / REGISTER_SIZE;
        layout =
            backend_layout(c, block.at, lir_array_type(module, lir_vector_type(module, module->i32, 4), count), true);
        block.members = NULL;
    }
    ResourceLayout wrapper = {.kind = LIR_TYPE_STRUCT, .count = 1, .members = &(LayoutMember){layout}};
    return describe_struct(c, layout->kind == LIR_TYPE_STRUCT ? layout : &wrapper, is_uniform ? 0 : WIDEST_ALIGNMENT,
                           &block);
}

/* Its operands are types, target("spirv.IntegralConstant", T, words...) and target("spirv.Literal", word). */
static const LirMeta *inline_operand(LirModule *module, LirType operand)
{
    if (backend_is_target(operand, "spirv.Literal") && operand->number_count == 1)
        return lir_meta_i32(module, operand->numbers[0]);
    if (!backend_is_target(operand, "spirv.IntegralConstant") || operand->count != 1 || !operand->number_count ||
        operand->members[0]->kind != LIR_TYPE_INT)
        return plain_type(module, operand);
    uint64_t bits = pair_key(operand->number_count > 1 ? operand->numbers[1] : 0, operand->numbers[0]);
    return lir_meta_value(module, lir_int(module, operand->members[0], bits));
}

const LirMeta *backend_describe_inline_type(LirModule *module, LirType type)
{
    if (!backend_is_target(type, "spirv.Type") || !type->number_count)
        return NULL;
    const LirMeta **items = NEW_UNSET(module->arena, const LirMeta *, SPIR_NODE_OPERANDS + type->count);
    items[SPIR_NODE_OPCODE] = lir_meta_i32(module, type->numbers[0]);
    items[SPIR_NODE_ANNOTATIONS] = NULL;
    for (uint64_t i = 0; i < type->count; i++)
        items[SPIR_NODE_OPERANDS + i] = inline_operand(module, type->members[i]);
    return lir_meta_tuple(module, items, SPIR_NODE_OPERANDS + (uint32_t)type->count);
}
