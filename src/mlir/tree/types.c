/* Uniquing of types: each is looked up by a key of words that spells all of its fields. */
#include "mlir/tree/tree.h"

#include <whorl/limits.h>

const char mlir_float_names[FLOAT_E5M2 + 1][12] = {"f16", "f32", "f64", "bf16", "f8E4M3FN", "f8E5M2"};

static void key_bytes(Arena *arena, Words *key, const void *bytes, size_t size)
{
    vec_reserve(arena, key, size / 4 + 2);
    key->items[key->count++] = (uint32_t)size;
    key->items[key->count + size / 4] = 0;
    if (size)
        memcpy(&key->items[key->count], bytes, size);
    key->count += (uint32_t)((size + 3) / 4);
}

static void key_type(Arena *arena, Words *key, const MlirType *type)
{
    vec_push(arena, key, type ? type->index + 1 : 0);
}

/* Appends words that are the same for equal attributes, and only for them. `attr` may be NULL. */
static void add_attr_to_key(Arena *arena, Words *key, const MlirAttr *attr)
{
    vec_push(arena, key, attr ? 1u + attr->kind + ((uint32_t)attr->enum_kind << 8) : 0);
    if (!attr)
        return;
    key_type(arena, key, attr->type);
    key_bytes(arena, key, attr->text.data, attr->text.size);
    vec_push(arena, key, attr->count);
    switch (attr->kind) {
    case MLIR_ATTR_ARRAY:
        for (uint32_t i = 0; i < attr->count; i++)
            add_attr_to_key(arena, key, attr->items[i]);
        break;
    case MLIR_ATTR_DICTIONARY:
    case MLIR_ATTR_RECORD:
        for (uint32_t i = 0; i < attr->count; i++) {
            key_bytes(arena, key, attr->entries[i].name.data, attr->entries[i].name.size);
            add_attr_to_key(arena, key, attr->entries[i].value);
        }
        break;
    case MLIR_ATTR_AFFINE_MAP:
    case MLIR_ATTR_AFFINE_SET:
    case MLIR_ATTR_STRIDED:
    case MLIR_ATTR_DENSE:
    case MLIR_ATTR_DENSE_ARRAY: key_bytes(arena, key, attr->elements, attr->count * sizeof *attr->elements); break;
    case MLIR_ATTR_VCE:
        vec_push(arena, key, attr->vce->minor_version);
        key_bytes(arena, key, attr->vce->capabilities.items, attr->vce->capabilities.count * sizeof(uint32_t));
        key_bytes(arena, key, attr->vce->extensions.items, attr->vce->extensions.count * sizeof(uint32_t));
        break;
    default: key_bytes(arena, key, &attr->bits, sizeof attr->bits);
    }
}

static void key_decorations(Arena *arena, Words *key, const MlirDecoration *decorations, uint32_t count)
{
    vec_push(arena, key, count);
    for (uint32_t i = 0; i < count; i++) {
        vec_push(arena, key, decorations[i].decoration);
        add_attr_to_key(arena, key, decorations[i].value);
    }
}

static Str key_of(MlirTree *tree, const MlirType *model)
{
    Arena *arena = tree->arena;
    Words *key = &tree->type_key;
    key->count = 0;
    vec_push(arena, key, model->kind);
    vec_push(arena, key, model->count);
    key_type(arena, key, model->element);
    vec_append(arena, key, model->parameters, COUNT_OF(model->parameters));
    if (model->name.size || model->rank || model->decoration_count || model->member_count) {
        key_bytes(arena, key, model->name.data, model->name.size);
        key_bytes(arena, key, model->shape, model->rank * sizeof *model->shape);
        key_decorations(arena, key, model->decorations, model->decoration_count);
    }
    for (uint32_t i = 0; i < model->member_count; i++) {
        const MlirMember *member = &model->members[i];
        key_type(arena, key, member->type);
        vec_push(arena, key, member->offset);
        key_decorations(arena, key, member->decorations, member->decoration_count);
    }
    return (Str){(const char *)key->items, key->count * sizeof *key->items};
}

static uint32_t integer_traits(const MlirType *type)
{
    static const uint32_t signs[] = {[MLIR_SIGNED] = MLIR_IS_SIGNED, [MLIR_UNSIGNED] = MLIR_IS_UNSIGNED};
    uint32_t sign = signs[type->signedness];
    switch (type->width) {
    case 1: return sign | MLIR_BOOL;
    case 8: return sign | MLIR_I8;
    case 16: return sign | MLIR_I16;
    case 32: return sign | MLIR_I32;
    case 64: return sign | MLIR_I64;
    default: return sign | MLIR_ODD_INTEGER;
    }
}

static uint32_t vector_trait(uint32_t count)
{
    switch (count) {
    case 2: return MLIR_VECTOR_2;
    case 3: return MLIR_VECTOR_3;
    case 4: return MLIR_VECTOR_4;
    case 8:
    case 16: return MLIR_VECTOR_LONG;
    default: return MLIR_ODD_SHAPE;
    }
}

static uint32_t traits_of(const MlirType *type)
{
    static const uint32_t floats[] = {
        [FLOAT_HALF] = MLIR_F16,      [FLOAT_SINGLE] = MLIR_F32,     [FLOAT_DOUBLE] = MLIR_F64,
        [FLOAT_BFLOAT16] = MLIR_BF16, [FLOAT_E4M3] = MLIR_ODD_FLOAT, [FLOAT_E5M2] = MLIR_ODD_FLOAT,
    };
    uint32_t element = type->element ? type->element->traits & ~(uint32_t)MLIR_SCALAR : 0;
    switch (type->kind) {
    case MLIR_TYPE_INTEGER: return MLIR_SCALAR | integer_traits(type);
    case MLIR_TYPE_FLOAT: return MLIR_SCALAR | floats[type->format];
    case MLIR_TYPE_INDEX: return MLIR_SCALAR | MLIR_INDEX;
    case MLIR_TYPE_NONE: return MLIR_NONE;
    case MLIR_TYPE_OPAQUE: return type->width ? MLIR_SCALAR | MLIR_ODD_FLOAT : MLIR_OTHER;
    case MLIR_TYPE_VECTOR: return element | vector_trait(type->count);
    case MLIR_TYPE_SHAPED: return element | MLIR_ODD_SHAPE;
    case MLIR_TYPE_COOPERATIVE_MATRIX: return element | MLIR_COOPERATIVE;
    case MLIR_TYPE_MATRIX: return (element & ~(uint32_t)MLIR_VECTORS) | MLIR_MATRIX;
    case MLIR_TYPE_MEMREF: return MLIR_MEMREF;
    case MLIR_TYPE_POINTER: return MLIR_POINTER;
    case MLIR_TYPE_ARRAY:
    case MLIR_TYPE_RUNTIME_ARRAY: return MLIR_ARRAY;
    case MLIR_TYPE_STRUCT: return MLIR_STRUCT;
    case MLIR_TYPE_IMAGE: return MLIR_IMAGE;
    case MLIR_TYPE_SAMPLED_IMAGE: return MLIR_SAMPLED_IMAGE;
    case MLIR_TYPE_TENSOR_ARM: return MLIR_TENSOR_ARM;
    default: return MLIR_OTHER;
    }
}

static void *copy_array(Arena *arena, const void *items, size_t count, size_t item_size)
{
    return count ? arena_copy(arena, items, count * item_size) : NULL;
}

static MlirType *add_type(MlirTree *tree, const MlirType *model)
{
    Arena *arena = tree->arena;
    MlirType *type = arena_copy(arena, model, sizeof *model);
    MlirMember *members = copy_array(arena, model->members, model->member_count, sizeof *members);
    uint32_t depth = model->element ? model->element->depth : 0;
    for (MlirMember *member = members; member && member != members + model->member_count; member++) {
        member->decorations = copy_array(arena, member->decorations, member->decoration_count, sizeof(MlirDecoration));
        depth = MAX(depth, member->type->depth);
    }
    if (depth >= WHORL_MAX_TYPE_DEPTH)
        fail_with(tree->job, WHORL_TOO_LARGE, mlir_place(tree, NULL), "types nest more than %u deep",
                  WHORL_MAX_TYPE_DEPTH);
    type->members = members;
    type->decorations = copy_array(arena, model->decorations, model->decoration_count, sizeof(MlirDecoration));
    type->shape = copy_array(arena, model->shape, model->rank, sizeof *model->shape);
    type->depth = depth + 1;
    type->traits = traits_of(type);
    type->index = tree->types.count;
    vec_push(arena, &tree->types, type);
    return type;
}

const MlirType *mlir_type(MlirTree *tree, const MlirType *model)
{
    Str key = key_of(tree, model);
    uint32_t *entry = str_map_intern(tree->arena, &tree->type_keys, &key);
    if (!*entry)
        *entry = add_type(tree, model)->index + 1;
    return tree->types.items[*entry - 1];
}

const MlirType *mlir_integer_type(MlirTree *tree, uint32_t width, MlirSignedness signedness)
{
    const MlirType *uncached = NULL, **type = &uncached;
    if (width == 1 || (width % 8 == 0 && width > 0 && width <= 64))
        type = &tree->integers[signedness][width / 8];
    if (!*type)
        *type = mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_INTEGER, .parameters = {width, signedness}});
    return *type;
}

const MlirType *mlir_float_type(MlirTree *tree, FloatFormat format)
{
    if (!tree->floats[format]) {
        MlirType model = {.kind = MLIR_TYPE_FLOAT, .parameters = {float_shape(format).width, MLIR_SIGNLESS, format}};
        tree->floats[format] = mlir_type(tree, &model);
    }
    return tree->floats[format];
}

const MlirType *mlir_vector_type(MlirTree *tree, const MlirType *element, uint32_t count)
{
    return mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_VECTOR, .element = element, .count = count});
}

const MlirType *mlir_pointer_type(MlirTree *tree, const MlirType *pointee, uint32_t storage_class)
{
    return mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_POINTER, .element = pointee, .parameters = {storage_class}});
}

const MlirType *mlir_function_type(MlirTree *tree, const MlirType *const *inputs, uint32_t input_count,
                                   const MlirType *const *results, uint32_t result_count)
{
    uint32_t count = input_count + result_count;
    MlirMember few[8], *members = count <= COUNT_OF(few) ? few : NEW_UNSET(tree->arena, MlirMember, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (MlirMember){.type = i < input_count ? inputs[i] : results[i - input_count]};
    MlirType model = {.kind = MLIR_TYPE_FUNCTION, .count = input_count, .members = members, .member_count = count};
    return mlir_type(tree, &model);
}

const MlirType *mlir_type_like(MlirTree *tree, const MlirType *type, const MlirType *scalar)
{
    if (type->kind != MLIR_TYPE_VECTOR && type->kind != MLIR_TYPE_SHAPED)
        return scalar;
    MlirType model = *type;
    model.element = scalar;
    return mlir_type(tree, &model);
}

const MlirType *mlir_identified_struct(MlirTree *tree, Str name)
{
    uint32_t *entry = str_map_intern(tree->arena, &tree->struct_names, &name);
    if (!*entry)
        *entry = add_type(tree, &(MlirType){.kind = MLIR_TYPE_STRUCT, .name = name, .incomplete = true})->index + 1;
    return tree->types.items[*entry - 1];
}

bool mlir_set_struct_body(MlirTree *tree, const MlirType *identified, const MlirType *body)
{
    MlirType filled = *body;
    if (!identified->incomplete) {
        filled = *identified;
        filled.name = (Str){0};
        return mlir_type(tree, &filled) == body;
    }
    filled.name = identified->name;
    filled.index = identified->index;
    *(MlirType *)identified = filled;
    return true;
}

const MlirType *mlir_part_type(const MlirType *composite, uint64_t index)
{
    switch (composite->kind) {
    case MLIR_TYPE_STRUCT: return index < composite->member_count ? composite->members[index].type : NULL;
    case MLIR_TYPE_VECTOR:
    case MLIR_TYPE_ARRAY:
    case MLIR_TYPE_MATRIX: return index < composite->count ? composite->element : NULL;
    case MLIR_TYPE_RUNTIME_ARRAY:
    case MLIR_TYPE_COOPERATIVE_MATRIX:
    case MLIR_TYPE_TENSOR_ARM: return composite->element;
    default: return NULL;
    }
}

uint64_t mlir_element_count(const MlirType *type)
{
    if (type->kind == MLIR_TYPE_COOPERATIVE_MATRIX)
        return (uint64_t)type->cooperative.rows * type->cooperative.columns;
    uint64_t count = mlir_lanes_of(type);
    for (uint32_t i = 0; i < type->rank; i++)
        if (type->shape[i] < 0 || __builtin_mul_overflow(count, (uint64_t)type->shape[i], &count))
            return UINT64_MAX;
    return count;
}
