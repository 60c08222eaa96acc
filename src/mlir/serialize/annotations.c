/* Names, from symbols and locations, and decorations, from attributes that are named after them. */
#include "mlir/serialize/serializer.h"

static bool is_decorate_op(const Serializer *s, const MlirOp *op)
{
    return op->code >= MLIR_CODE_COUNT && str_is(mlir_op_name(s->tree, op), ESCAPE_DECORATE);
}

/* Each function repeats the constants that it uses, with their annotations, and all come to one id. So do values that
 * MLIR has found to be equal. */
static bool is_repeated(Serializer *s, Opcode opcode, uint32_t base)
{
    const BuildNode *target = s->words.count > base ? built_node(s->b, s->words.items[base]) : NULL;
    if (!(target && target->shared) && !is_decorate_op(s, s->op))
        return false;
    push_word(s, opcode);
    Str key = {(const char *)(s->words.items + base), (s->words.count-- - base) * sizeof(uint32_t)};
    return (*str_map_intern(s->arena, &s->annotations, &key))++ > 0;
}

void serialize_annotation(Serializer *s, Opcode opcode, uint32_t base)
{
    if (!is_repeated(s, opcode, base))
        build_inst(s->b, opcode, 0, 0, s->words.items + base, s->words.count - base);
    s->words.count = base;
}

void serialize_push_string(Serializer *s, Str text)
{
    if (text.size && memchr(text.data, 0, text.size))
        SERIALIZE_FAIL(s, "%s", "a string of SPIR-V cannot hold a zero byte");
    words_push_string(s->arena, &s->words, text);
}

static void add_name(Serializer *s, Id id, Str name)
{
    uint32_t base = s->words.count;
    push_word(s, id);
    serialize_push_string(s, name);
    serialize_annotation(s, OpName, base);
}

void serialize_name(Serializer *s, Id id, const MlirLocation *location)
{
    if (!location)
        return;
    if (location->name.size)
        add_name(s, id, location->name);
    for (uint32_t i = 0; location->kind == MLIR_LOCATION_FUSED && i < location->part_count; i++) {
        const MlirLocation *part = location->parts[i];
        if (part && part->name.size && !str_equal(part->name, location->name))
            add_name(s, id, part->name);
    }
}

uint32_t serialize_decoration_word(Serializer *s, uint32_t decoration, const MlirAttr *value)
{
    const Entry *entry = entry_by_value(KindDecoration, decoration);
    if (!entry || entry->operands.count != 1)
        SERIALIZE_FAIL(s, "the decoration %s does not take one value", value_name(KindDecoration, decoration));
    return serialize_enum_item(s, (Kind)entry_operands(entry)->kind, value);
}

static const MlirAttr *field_of(Serializer *s, const MlirAttr *record, const char *name, MlirAttrKind kind)
{
    const MlirAttr *field = mlir_entry(record, name);
    if (!mlir_attr_is(field, kind))
        SERIALIZE_FAIL(s, "a decoration's attribute lacks its %s", name);
    return field;
}

static void push_parameters(Serializer *s, const Entry *decoration, const MlirAttr *value)
{
    switch (decoration->value) {
    case DecorationLinkageAttributes:
        serialize_push_string(s, field_of(s, value, "linkage_name", MLIR_ATTR_STRING)->text);
        push_word(s, (uint32_t)field_of(s, value, "linkage_type", MLIR_ATTR_ENUM)->bits);
        return;
    case DecorationCacheControlLoadINTEL:
    case DecorationCacheControlStoreINTEL: {
        bool is_load = decoration->value == DecorationCacheControlLoadINTEL;
        push_word(s, (uint32_t)field_of(s, value, "cache_level", MLIR_ATTR_INTEGER)->bits);
        push_word(
            s,
            (uint32_t)field_of(s, value, is_load ? "load_cache_control" : "store_cache_control", MLIR_ATTR_ENUM)->bits);
        return;
    }
    default: break;
    }
    bool is_bare =
        value->kind == MLIR_ATTR_UNIT || (value->kind == MLIR_ATTR_ENUM && value->enum_kind == KindDecoration);
    if (is_bare && decoration->operands.count)
        SERIALIZE_FAIL(s, "the decoration %s needs a value", entry_name(decoration));
    if (!is_bare)
        push_word(s, serialize_decoration_word(s, decoration->value, value));
}

/* An array stands for one decoration for each item. */
static void decorate(Serializer *s, Id id, const Entry *decoration, const MlirAttr *value)
{
    bool is_list = value->kind == MLIR_ATTR_ARRAY;
    if (is_list && value->count == 0)
        SERIALIZE_FAIL(s, "the list for the decoration %s is empty", entry_name(decoration));
    for (uint32_t i = 0; i < (is_list ? value->count : 1); i++) {
        uint32_t base = s->words.count;
        push_word(s, id);
        push_word(s, decoration->value);
        push_parameters(s, decoration, is_list ? value->items[i] : value);
        serialize_annotation(s, OpDecorate, base);
    }
}

static bool is_listed(Str name, const char (*names)[24], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_is(name, names[i]))
            return true;
    return false;
}

/* Whether an attribute that is no decoration may be passed over. One with a dialect's prefix is someone else's. */
static bool is_passed_over(const MlirOp *op, Str name)
{
    static const char READ_ELSEWHERE[][24] = {ESCAPE_OPERANDS, ESCAPE_INITIALIZER, ESCAPE_CONTROL, "sym_name",
                                              "type",          "sym_visibility",   "arg_attrs",    "res_attrs"};
    if (is_listed(name, READ_ELSEWHERE, COUNT_OF(READ_ELSEWHERE)) || mlir_has_argument(op->code, name))
        return true;
    return !str_starts_with(name, ESCAPE_PREFIX) && (op->code == MLIR_func || memchr(name.data, '.', name.size));
}

/* Whether one of the attributes that the op's shape lists may be a decoration. */
static bool is_own_decoration(const MlirOp *op, Str name)
{
    return op->code == MLIR_GlobalVariable || op->code == MLIR_SpecConstant || str_is(name, "linkage_attributes");
}

/* Whether a pass has replaced a phi of relaxed precision by one of its values, whose other uses may need all of it. */
static bool is_of_erased_phi(const Serializer *s, const MlirOp *op, const Entry *decoration)
{
    const MlirOp *source = decoration->value == DecorationRelaxedPrecision && is_decorate_op(s, op)
                               ? mlir_defining_op(*mlir_operands(op))
                               : NULL;
    return source && !source->control->region_count;
}

static void serialize_attribute(Serializer *s, const MlirOp *op, Id id, const MlirNamedAttr *attr)
{
    if (mlir_has_argument(op->code, attr->name) && !is_own_decoration(op, attr->name))
        return;
    if (str_is(attr->name, ESCAPE_DECORATIONS)) {
        serialize_instruction_list(s, attr->value, id);
        return;
    }
    const Entry *decoration = mlir_decoration_of_attr_name(attr->name);
    if (decoration && is_of_erased_phi(s, op, decoration))
        return;
    if (decoration && id)
        decorate(s, id, decoration, attr->value);
    else if (decoration)
        SERIALIZE_FAIL(s, "it has no result for '%.*s' to decorate", STR_ARG(attr->name));
    else if (!is_passed_over(op, attr->name))
        SERIALIZE_FAIL(s, "the attribute '%.*s' names no decoration", STR_ARG(attr->name));
}

void serialize_annotations(Serializer *s, const MlirOp *op, Id id)
{
    if (id && op->location && op->location->name.data) {
        serialize_name(s, id, op->location);
    } else if (id && !s->variables_end) {
        Str symbol = mlir_symbol_name(op);
        if (symbol.size && !mlir_is_anonymous(symbol))
            add_name(s, id, symbol);
    }
    for (uint32_t i = 0; i < op->attrs->count; i++)
        serialize_attribute(s, op, id, &op->attrs->items[i]);
}

void serialize_check_escapes(Serializer *s, const MlirNamedAttr *attrs, uint32_t count, const char *one,
                             const char *other)
{
    for (uint32_t i = 0; i < count; i++) {
        Str name = attrs[i].name;
        if (str_starts_with(name, ESCAPE_PREFIX) && !str_is(name, one) && !str_is(name, other))
            SERIALIZE_FAIL(s, "this release knows no attribute '%.*s' in this place", STR_ARG(name));
    }
}

void serialize_parameter_attrs(Serializer *s, const MlirAttr *attrs, Id id)
{
    serialize_check_escapes(s, attrs->entries, attrs->count, ESCAPE_DECORATIONS, ESCAPE_UNDECORATED);
    const MlirAttr *own = mlir_entry(attrs, "spirv.decoration"), *listed = mlir_entry(attrs, ESCAPE_DECORATIONS);
    if (own && !mlir_entry(attrs, ESCAPE_UNDECORATED)) {
        if (own->kind != MLIR_ATTR_ENUM || own->enum_kind != KindDecoration ||
            !entry_by_value(KindDecoration, (uint32_t)own->bits))
            SERIALIZE_FAIL(s, "%s", "a parameter's spirv.decoration must be a #spirv.decoration<...>");
        decorate(s, id, entry_by_value(KindDecoration, (uint32_t)own->bits), own);
    }
    if (listed)
        serialize_instruction_list(s, listed, id);
}
