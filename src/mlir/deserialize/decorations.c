/* Decorations as attributes: MLIR's own, such as `flat` and `location = 1 : i32`, or else items of a list. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/dialect/enums.h"
#include "spirv/analysis/types.h"

bool deserialize_is_repeated(const AnnotationList *list, const Annotation *decoration)
{
    const Annotation *first = annotation_find(list, decoration->kind);
    return first != decoration && annotations_equal(first, decoration);
}

static Opcode opcode_for(const Annotation *decoration, bool of_member)
{
    switch (inst_opcode(decoration->inst)) {
    case OpDecorateId:
    case OpMemberDecorateIdEXT: return of_member ? OpMemberDecorateIdEXT : OpDecorateId;
    case OpDecorateString:
    case OpMemberDecorateString: return of_member ? OpMemberDecorateString : OpDecorateString;
    default: return of_member ? OpMemberDecorate : OpDecorate;
    }
}

/* The decoration as an item of a list of instructions. `target` is NULL where the list's place tells it, and `member`
 * is NO_NODE for a decoration of the whole. */
static const MlirAttr *decoration_item(Deserializer *d, const MlirAttr *target, uint32_t member,
                                       const Annotation *decoration)
{
    AttrList items = deserialize_start_item(d, opcode_for(decoration, member != NO_NODE));
    if (target)
        vec_push(d->arena, &items, target);
    if (member != NO_NODE)
        vec_push(d->arena, &items, deserialize_literal_item(d, member));
    uint32_t kind_at = (uint32_t)(decoration->operands - decoration->inst) - 1;
    deserialize_items(d, &items, operands_from(d, decoration->inst, kind_at));
    return deserialize_array(d, &items);
}

void deserialize_list_decoration(Deserializer *d, const MlirAttr *target, uint32_t member, const Annotation *decoration)
{
    const MlirAttr *item = decoration_item(d, target, member, decoration);
    vec_push(d->arena, &d->instructions, item);
}

/* An item of `cache_control_load_intel` or `cache_control_store_intel`. */
static const MlirAttr *cache_control_attr(Deserializer *d, const Annotation *decoration)
{
    bool is_load = decoration->kind == DecorationCacheControlLoadINTEL;
    MlirNamedAttr *entries = NEW_ARRAY(d->arena, MlirNamedAttr, 2);
    entries[0] = (MlirNamedAttr){STR("cache_level"), deserialize_literal_item(d, decoration->operands[0])};
    entries[1].name = is_load ? STR("load_cache_control") : STR("store_cache_control");
    entries[1].value =
        mlir_enum_attr(d->tree, is_load ? KindLoadCacheControl : KindStoreCacheControl, decoration->operands[1]);
    Str name = is_load ? STR("spirv.cache_control_load_intel") : STR("spirv.cache_control_store_intel");
    return mlir_attr(d->tree, (MlirAttr){.kind = MLIR_ATTR_RECORD, .text = name, .count = 2, .entries = entries});
}

static bool is_cache_control(const Annotation *decoration)
{
    return decoration->kind == DecorationCacheControlLoadINTEL || decoration->kind == DecorationCacheControlStoreINTEL;
}

/* This decoration and the later ones of its kind. */
static const MlirAttr *cache_controls_attr(Deserializer *d, const Annotation *first)
{
    AttrList items = {0};
    for (const Annotation *decoration = first; decoration; decoration = decoration->next)
        if (decoration->kind == first->kind)
            vec_push(d->arena, &items, cache_control_attr(d, decoration));
    return deserialize_array(d, &items);
}

static const MlirAttr *known_enum_attr(Deserializer *d, Kind kind, uint32_t value)
{
    return mlir_enum_known(kind, value) ? mlir_enum_attr(d->tree, kind, value) : NULL;
}

/* NULL if MLIR has no attribute for the decoration's operands. */
static const MlirAttr *native_value(Deserializer *d, const Annotation *decoration)
{
    const Entry *entry = entry_by_value(KindDecoration, decoration->kind);
    uint32_t first = annotation_value(decoration, 0);
    if (is_cache_control(decoration))
        return cache_controls_attr(d, decoration);
    switch (decoration->kind) {
    case DecorationSpecId: return first <= INT32_MAX ? mlir_i32_attr(d->tree, first) : NULL;
    case DecorationFPFastMathMode: return known_enum_attr(d, KindFPFastMathMode, first);
    case DecorationFPRoundingMode: return known_enum_attr(d, KindFPRoundingMode, first);
    case DecorationBuiltIn:
        return mlir_enum_known(KindBuiltIn, first) ? mlir_string_attr(d->tree, mlir_enum_name(KindBuiltIn, first))
                                                   : NULL;
    case DecorationLinkageAttributes: {
        uint32_t type = decoration->operands[decoration->operand_count - 1];
        Str name = inst_string(decoration->operands, 0);
        return mlir_enum_known(KindLinkageType, type) ? mlir_linkage_attr(d->tree, name, type) : NULL;
    }
    default: break;
    }
    if (decoration->operand_count == 0)
        return mlir_unit_attr();
    bool is_number = decoration->operand_count == 1 && entry_operands(entry)->kind == KindLiteralInteger;
    return is_number ? mlir_i32_attr(d->tree, first) : NULL;
}

static bool is_plain(const Annotation *decoration)
{
    return inst_opcode(decoration->inst) == OpDecorate && mlir_enum_known(KindDecoration, decoration->kind);
}

static bool set_native(Deserializer *d, MlirOp *op, const Annotation *decoration)
{
    Str name = is_plain(decoration) ? mlir_decoration_attr_name(d->arena, decoration->kind) : STR("");
    if (name.size == 0 || (decoration->kind == DecorationAlignment && mlir_has_argument(op->code, name)))
        return false;
    if (mlir_get_str(op, name))
        return is_cache_control(decoration);
    const MlirAttr *value = native_value(d, decoration);
    if (value)
        mlir_set_str(d->tree, op, name, value);
    return value != NULL;
}

/* Whether the decoration needs an op of its own. MLIR's patterns replace an op without its attributes, as when they
 * join two access chains. That loses only freedom, such as RelaxedPrecision or NoSignedWrap, but for NonUniform. */
static bool stands_apart(const MlirOp *op, const Annotation *decoration)
{
    if (op->code >= MLIR_CODE_COUNT || decoration->kind == DecorationRelaxedPrecision)
        return false;
    if (op->code == MLIR_SpecConstant && decoration->kind == DecorationSpecId)
        return annotation_value(decoration, 0) > INT32_MAX;
    return (decoration->kind == DecorationNonUniform && op->result_count) ||
           !mlir_syntax_has_dictionary(mlir_shape(op->code));
}

static void add_decoration(Deserializer *d, MlirOp *op, AttrList *listed, const Annotation *decoration)
{
    if (!set_native(d, op, decoration))
        vec_push(d->arena, listed, decoration_item(d, NULL, NO_NODE, decoration));
}

void deserialize_decorations(Deserializer *d, MlirOp *op, Id id)
{
    AttrList listed = {0};
    EACH_DISTINCT(decoration, decorations_of(d->annotations, id))
        if (!stands_apart(op, decoration))
            add_decoration(d, op, &listed, decoration);
    if (listed.count)
        mlir_set(d->tree, op, ESCAPE_DECORATIONS, deserialize_array(d, &listed));
}

void deserialize_decorate_value(Deserializer *d, MlirBlock *out, const MlirOp *op, Id id)
{
    MlirOp *carrier = NULL;
    AttrList listed = {0};
    EACH_DISTINCT(decoration, decorations_of(d->annotations, id)) {
        if (op && !stands_apart(op, decoration))
            continue;
        if (!carrier) {
            MlirValue *value = deserialize_value(d, id);
            carrier = mlir_op_add(d->tree, out, mlir_code_for(d->tree, STR(ESCAPE_DECORATE)), NULL, &value, 1);
        }
        add_decoration(d, carrier, &listed, decoration);
    }
    if (listed.count)
        mlir_set(d->tree, carrier, ESCAPE_DECORATIONS, deserialize_array(d, &listed));
}

void deserialize_decorate_symbol(Deserializer *d, const MlirOp *op, Id id)
{
    EACH_DISTINCT(decoration, decorations_of(d->annotations, id)) {
        if (!stands_apart(op, decoration))
            continue;
        const MlirAttr *item = decoration_item(d, deserialize_symbol(d, id), NO_NODE, decoration);
        MlirOp *own = deserialize_unknown_op(d, KindOp, opcode_for(decoration, false), NULL, NULL, 0);
        mlir_set(d->tree, own, ESCAPE_OPERANDS, mlir_array_attr(d->tree, item->items + 1, item->count - 1));
        deserialize_declare(d, own);
    }
}

/* MLIR wants a parameter that leads to a physical buffer to say whether it is aliased. This gives the decoration that
 * says that it is, which the one for `restrict` precedes or follows; or NO_NODE for any other parameter. */
static uint32_t aliasing_wanted(const Deserializer *d, Id parameter)
{
    const Module *module = d->module;
    Id type = id_type(module, parameter), pointee = type_pointee(module, type);
    if (!pointee)
        return NO_NODE;
    if (type_pointee(module, pointee))
        return type_storage_class(module, pointee) == StorageClassPhysicalStorageBuffer ? DecorationAliasedPointer
                                                                                        : NO_NODE;
    bool is_physical = type_storage_class(module, type) == StorageClassPhysicalStorageBuffer;
    if (id_opcode(module, pointee) == OpTypeArray && type_pointee(module, type_element(module, pointee)))
        is_physical = type_storage_class(module, type_element(module, pointee)) == StorageClassPhysicalStorageBuffer;
    return is_physical ? DecorationAliased : NO_NODE;
}

/* The one decoration for which MLIR has room. */
static bool suits_parameter(const Annotation *decoration, uint32_t aliasing)
{
    uint32_t restricted = aliasing == DecorationAliased ? DecorationRestrict : DecorationRestrictPointer;
    return is_plain(decoration) && decoration->operand_count == 0 &&
           (aliasing == NO_NODE || decoration->kind == aliasing || decoration->kind == restricted);
}

const MlirAttr *deserialize_parameter_attrs(Deserializer *d, Id parameter, bool keep_name)
{
    uint32_t aliasing = aliasing_wanted(d, parameter), native = NO_NODE;
    AttrList listed = {0};
    EACH_DISTINCT(decoration, decorations_of(d->annotations, parameter)) {
        if (native == NO_NODE && suits_parameter(decoration, aliasing))
            native = decoration->kind;
        else
            vec_push(d->arena, &listed, decoration_item(d, NULL, NO_NODE, decoration));
    }
    if (keep_name && name_of(d->annotations, parameter).size) {
        AttrList name = deserialize_start_item(d, OpName);
        vec_push(d->arena, &name, mlir_string_attr(d->tree, name_of(d->annotations, parameter)));
        vec_push(d->arena, &listed, deserialize_array(d, &name));
    }

    MlirNamedAttr entries[3];
    uint32_t count = 0;
    if (native != NO_NODE || aliasing != NO_NODE) {
        const MlirAttr *value = mlir_enum_attr(d->tree, KindDecoration, native != NO_NODE ? native : aliasing);
        entries[count++] = (MlirNamedAttr){STR("spirv.decoration"), value};
    }
    if (listed.count)
        entries[count++] = (MlirNamedAttr){STR(ESCAPE_DECORATIONS), deserialize_array(d, &listed)};
    if (native == NO_NODE && aliasing != NO_NODE)
        entries[count++] = (MlirNamedAttr){STR(ESCAPE_UNDECORATED), mlir_unit_attr()};
    return count ? mlir_dictionary_attr(d->tree, arena_copy(d->arena, entries, count * sizeof *entries), count) : NULL;
}
