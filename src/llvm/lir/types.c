/* LIR's types and constants, each made once: its description, as bytes, is the key of a table. */
#include "llvm/lir/lir.h"

#include "base/report.h"

#include <whorl/limits.h>

static void key_bytes(LirModule *module, const void *bytes, size_t size)
{
    put_str(&module->key, (Str){bytes, size});
}

/* The table's cell for the key that has been gathered, which is then forgotten. */
static uint32_t *key_cell(LirModule *module, StrMap *table)
{
    Str key = {module->key.start, text_size(&module->key)};
    module->key.next = module->key.start;
    return str_map_intern(module->arena, table, &key);
}

static size_t member_count(const LirTypeInfo *type)
{
    return type->kind >= LIR_TYPE_STRUCT ? type->count : 0;
}

static uint64_t power_of_two_above(uint64_t size)
{
    return size <= 1 ? 1 : (uint64_t)1 << (64 - __builtin_clzll(size - 1));
}

static void lay_out_struct(LirModule *module, LirTypeInfo *type)
{
    uint64_t *offsets = NEW_UNSET(module->arena, uint64_t, type->count), end = 0;
    for (uint64_t i = 0; i < type->count; i++) {
        uint32_t alignment = type->packed ? 1 : type->members[i]->alignment;
        offsets[i] = align_up(end, alignment);
        end = MIN(offsets[i] + type->members[i]->size, LIR_HUGE_SIZE);
        type->alignment = MAX(type->alignment, alignment);
    }
    type->offsets = offsets;
    type->size = align_up(end, type->alignment);
}

/* LLVM lays a target type out as a pointer, but for these few, whose numbers state a size. */
static void lay_out_target(const LirModule *module, LirTypeInfo *type)
{
    enum { INLINE_OPCODE, INLINE_SIZE, INLINE_ALIGNMENT, INLINE_NUMBERS };
    if (type->number_count && (str_is(type->name, "spirv.Padding") || str_is(type->name, "spirv.Layout"))) {
        type->size = type->numbers[0];
    } else if (type->number_count == INLINE_NUMBERS && str_is(type->name, "spirv.Type")) {
        bool is_sized = type->numbers[INLINE_SIZE] && is_power_of_two(type->numbers[INLINE_ALIGNMENT]);
        type->alignment = is_sized ? type->numbers[INLINE_ALIGNMENT] : sizeof(uint32_t);
        type->size = is_sized ? type->numbers[INLINE_SIZE] : sizeof(uint32_t);
    } else {
        type->size = type->alignment = module->pointer_width / 8;
    }
}

static void lay_out(LirModule *module, LirTypeInfo *type)
{
    enum { WIDEST_INT_ALIGNMENT = 8, WIDEST_ALIGNMENT = 1 << 30 };
    type->alignment = 1;
    type->size = 0;
    switch (type->kind) {
    case LIR_TYPE_POINTER: type->width = module->pointer_width; FALLTHROUGH;
    case LIR_TYPE_INT:
    case LIR_TYPE_FLOAT:
        type->alignment = (uint32_t)MIN(power_of_two_above((type->width + 7) / 8), WIDEST_INT_ALIGNMENT);
        type->size = align_up((type->width + 7) / 8, type->alignment);
        break;
    case LIR_TYPE_VECTOR:
        type->size = power_of_two_above((type->count * type->element->width + 7) / 8);
        type->alignment = (uint32_t)MIN(type->size, WIDEST_ALIGNMENT);
        break;
    case LIR_TYPE_ARRAY:
        if (__builtin_mul_overflow(type->count, type->element->size, &type->size) || type->size > LIR_HUGE_SIZE)
            type->size = LIR_HUGE_SIZE;
        type->alignment = type->element->alignment;
        break;
    case LIR_TYPE_STRUCT: lay_out_struct(module, type); break;
    case LIR_TYPE_TARGET: lay_out_target(module, type); break;
    default: break;
    }
}

static LirType add_type(LirModule *module, const LirTypeInfo *description)
{
    Arena *arena = module->arena;
    LirTypeInfo *type = arena_copy(arena, description, sizeof *type);
    if (member_count(type))
        type->members = arena_copy(arena, type->members, member_count(type) * sizeof(LirType));
    if (type->number_count)
        type->numbers = arena_copy(arena, type->numbers, type->number_count * sizeof(uint32_t));
    type->name = arena_copy_str(arena, type->name);
    type->id = module->types.count;
    type->depth = type->element ? type->element->depth + 1 : 0;
    for (size_t i = 0; i < member_count(type); i++)
        type->depth = MAX(type->depth, type->members[i]->depth + 1);
    if (type->depth > WHORL_MAX_TYPE_DEPTH)
        fail_with(arena->job, WHORL_TOO_LARGE, NOWHERE, "types are nested more than %u deep", WHORL_MAX_TYPE_DEPTH);
    lay_out(module, type);
    vec_push(arena, &module->types, type);
    return type;
}

LirType lir_type(LirModule *module, LirTypeInfo type)
{
    uint32_t size = type.kind == LIR_TYPE_POINTER ? type.space : type.width;
    uint64_t head[] = {pair_key(size, type.kind | type.format << 8 | type.packed << 16 | type.variadic << 17),
                       pair_key(type.number_count, type.element ? type.element->id : 0), type.count};
    key_bytes(module, head, sizeof head);
    key_bytes(module, type.members, member_count(&type) * sizeof(LirType));
    key_bytes(module, type.numbers, type.number_count * sizeof(uint32_t));
    put_str(&module->key, type.name);
    uint32_t *cell = key_cell(module, &module->type_index);
    if (!*cell)
        *cell = add_type(module, &type)->id + 1;
    return module->types.items[*cell - 1];
}

LirType lir_int_type(LirModule *module, uint32_t width)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_INT, .width = width});
}

LirType lir_float_type(LirModule *module, FloatFormat format)
{
    return lir_type(module,
                    (LirTypeInfo){.kind = LIR_TYPE_FLOAT, .format = format, .width = float_shape(format).width});
}

LirType lir_pointer_type(LirModule *module, uint32_t space)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_POINTER, .space = space});
}

LirType lir_vector_type(LirModule *module, LirType element, uint32_t count)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_VECTOR, .element = element, .count = count});
}

LirType lir_array_type(LirModule *module, LirType element, uint64_t count)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_ARRAY, .element = element, .count = count});
}

LirType lir_struct_type(LirModule *module, const LirType *members, uint32_t count)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_STRUCT, .members = members, .count = count});
}

LirType lir_function_type(LirModule *module, LirType result, const LirType *parameters, uint32_t count)
{
    return lir_type(module,
                    (LirTypeInfo){.kind = LIR_TYPE_FUNCTION, .element = result, .members = parameters, .count = count});
}

LirType lir_size_type(LirModule *module)
{
    return module->pointer_width == 32 ? module->i32 : module->i64;
}

LirType lir_type_like(LirModule *module, LirType shape, LirType scalar)
{
    return lir_is_vector(shape) ? lir_vector_type(module, scalar, (uint32_t)shape->count) : scalar;
}

static LirValue *constant(LirModule *module, LirOp op, LirType type, uint64_t bits, LirValue *const *parts,
                          uint32_t count)
{
    uint64_t head[] = {pair_key(op, type->id), bits};
    key_bytes(module, head, sizeof head);
    key_bytes(module, parts, count * sizeof *parts);
    uint32_t *cell = key_cell(module, &module->constant_index);
    if (!*cell) {
        vec_push(module->arena, &module->constants, lir_value_new(module, op, type, parts, count));
        vec_last(&module->constants)->bits = bits;
        *cell = module->constants.count;
    }
    return module->constants.items[*cell - 1];
}

static LirValue *splat_constant(LirModule *module, LirType type, LirValue *scalar)
{
    if (scalar->bits == 0)
        return lir_zero(module, type);
    LirValue *few[64];
    LirValue **lanes = type->count <= COUNT_OF(few) ? few : NEW_UNSET(module->arena, LirValue *, type->count);
    for (uint64_t i = 0; i < type->count; i++)
        lanes[i] = scalar;
    return constant(module, LIR_AGGREGATE, type, 0, lanes, (uint32_t)type->count);
}

LirValue *lir_int(LirModule *module, LirType type, uint64_t bits)
{
    if (lir_is_vector(type))
        return splat_constant(module, type, lir_int(module, type->element, bits));
    if (type->width > 64) {
        uint64_t *words = NEW_ARRAY(module->arena, uint64_t, (type->width + 63) / 64);
        words[0] = bits;
        return lir_wide_int(module, type, words);
    }
    return constant(module, type->kind == LIR_TYPE_FLOAT ? LIR_FLOAT : LIR_INT, type, bits & low_bits(type->width),
                    NULL, 0);
}

LirValue *lir_wide_int(LirModule *module, LirType type, const uint64_t *words)
{
    uint32_t count = (type->width + 63) / 64;
    LirValue **parts = NEW_UNSET(module->arena, LirValue *, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = lir_int(module, module->i64, words[i] & low_bits(type->width - 64 * i));
    return constant(module, LIR_INT, type, words[0], parts, count);
}

LirValue *lir_float(LirModule *module, LirType type, double number)
{
    return lir_int(module, type, float_from_double(lir_scalar_of(type)->format, number));
}

LirValue *lir_zero(LirModule *module, LirType type)
{
    if (type->kind == LIR_TYPE_INT || type->kind == LIR_TYPE_FLOAT)
        return lir_int(module, type, 0);
    return constant(module, LIR_ZERO, type, 0, NULL, 0);
}

LirValue *lir_undef(LirModule *module, LirType type)
{
    return constant(module, LIR_UNDEF, type, 0, NULL, 0);
}

LirValue *lir_poison(LirModule *module, LirType type)
{
    return constant(module, LIR_POISON, type, 0, NULL, 0);
}

static bool is_zero(const LirValue *value)
{
    return value->op == LIR_ZERO || (value->op <= LIR_FLOAT && value->bits == 0 && value->count == 0);
}

LirValue *lir_aggregate(LirModule *module, LirType type, LirValue *const *elements)
{
    for (uint64_t i = 0; i < type->count; i++)
        if (!is_zero(elements[i]))
            return constant(module, LIR_AGGREGATE, type, 0, elements, (uint32_t)type->count);
    return lir_zero(module, type);
}

LirValue *lir_bytes(LirModule *module, Str bytes)
{
    LirType type = lir_array_type(module, module->i8, bytes.size);
    uint64_t head = pair_key(LIR_BYTES, type->id);
    key_bytes(module, &head, sizeof head);
    put_str(&module->key, bytes);
    uint32_t *cell = key_cell(module, &module->constant_index);
    if (!*cell) {
        Str copy = arena_copy_str(module->arena, bytes);
        vec_push(module->arena, &module->constants, lir_value_new(module, LIR_BYTES, type, NULL, 0));
        vec_last(&module->constants)->text = arena_copy(module->arena, &copy, sizeof copy);
        *cell = module->constants.count;
    }
    return module->constants.items[*cell - 1];
}

LirValue *lir_constant_element(LirModule *module, LirValue *composite, uint64_t index)
{
    LirType type = lir_member_type(composite->type, index);
    switch (composite->op) {
    case LIR_AGGREGATE: return lir_operand(composite, (uint32_t)index);
    case LIR_BYTES: return lir_int(module, type, (uint8_t)composite->text->data[index]);
    case LIR_ZERO: return lir_zero(module, type);
    default: return constant(module, composite->op, type, 0, NULL, 0);
    }
}

bool lir_int_value(const LirValue *value, uint64_t *bits)
{
    LirType scalar = lir_scalar_of(value->type);
    if (!lir_is_constant(value) || scalar->kind != LIR_TYPE_INT || scalar->width > 64)
        return false;
    if (value->op == LIR_AGGREGATE) {
        for (uint32_t i = 1; i < value->count; i++)
            if (value->operands[i] != value->operands[0])
                return false;
        value = value->operands[0];
    }
    *bits = value->bits;
    return value->op == LIR_INT || value->op == LIR_ZERO;
}
