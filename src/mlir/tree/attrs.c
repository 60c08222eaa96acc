/* Making attributes. */
#include "mlir/tree/tree.h"

const MlirAttr *mlir_attr(MlirTree *tree, MlirAttr model)
{
    MlirAttr *attr = NEW_UNSET(tree->arena, MlirAttr, 1);
    *attr = model;
    return attr;
}

const MlirAttr *mlir_unit_attr(void)
{
    static const MlirAttr unit = {.kind = MLIR_ATTR_UNIT};
    return &unit;
}

/* An attribute that has no more than these fields, which is often one that was made before. */
static inline const MlirAttr *shared_attr(MlirTree *tree, uint8_t kind, Kind enum_kind, const MlirType *type,
                                          uint64_t bits)
{
    uint64_t hash = hash_mix((uintptr_t)type * 3 + ((uint64_t)enum_kind << 48), bits * 5 + kind);
    const MlirAttr **recent = &tree->recent_attrs[hash % COUNT_OF(tree->recent_attrs)], *attr = *recent;
    if (!attr || attr->kind != kind || attr->enum_kind != enum_kind || attr->type != type || attr->bits != bits)
        *recent =
            mlir_attr(tree, (MlirAttr){.kind = kind, .enum_kind = (uint8_t)enum_kind, .type = type, .bits = bits});
    return *recent;
}

const MlirAttr *mlir_number_attr(MlirTree *tree, const MlirType *type, uint64_t bits)
{
    uint8_t kind = type->kind == MLIR_TYPE_FLOAT ? MLIR_ATTR_FLOAT : MLIR_ATTR_INTEGER;
    return shared_attr(tree, kind, KindNone, type, bits & low_bits(mlir_number_width(type)));
}

const MlirAttr *mlir_i32_attr(MlirTree *tree, uint32_t number)
{
    return mlir_number_attr(tree, mlir_i32_type(tree), number);
}

const MlirAttr *mlir_string_attr(MlirTree *tree, Str text)
{
    return mlir_attr(tree, (MlirAttr){.kind = MLIR_ATTR_STRING, .text = text.data ? text : STR("")});
}

const MlirAttr *mlir_symbol_attr(MlirTree *tree, Str name)
{
    return mlir_attr(tree, (MlirAttr){.kind = MLIR_ATTR_SYMBOL, .text = name});
}

const MlirAttr *mlir_type_attr(MlirTree *tree, const MlirType *type)
{
    return shared_attr(tree, MLIR_ATTR_TYPE, KindNone, type, 0);
}

const MlirAttr *mlir_enum_attr(MlirTree *tree, Kind kind, uint32_t value)
{
    return shared_attr(tree, MLIR_ATTR_ENUM, kind, NULL, value);
}

const MlirAttr *mlir_array_attr(MlirTree *tree, const MlirAttr *const *items, uint32_t count)
{
    return mlir_attr(tree, (MlirAttr){.kind = MLIR_ATTR_ARRAY, .items = items, .count = count});
}

const MlirAttr *mlir_dictionary_attr(MlirTree *tree, const MlirNamedAttr *entries, uint32_t count)
{
    return mlir_attr(tree, (MlirAttr){.kind = MLIR_ATTR_DICTIONARY, .entries = entries, .count = count});
}

const MlirAttr *mlir_dense_attr(MlirTree *tree, const MlirType *type, const uint64_t *elements, uint32_t count)
{
    return mlir_attr(tree, (MlirAttr){.kind = MLIR_ATTR_DENSE, .type = type, .elements = elements, .count = count});
}

const MlirAttr *mlir_splat_attr(MlirTree *tree, const MlirType *type, uint64_t bits)
{
    bits &= low_bits(mlir_number_width(mlir_scalar_of(type)));
    if (type->kind != MLIR_TYPE_VECTOR)
        return mlir_number_attr(tree, type, bits);
    return mlir_dense_attr(tree, type, arena_copy(tree->arena, &bits, sizeof bits), 1);
}

const MlirAttr *mlir_i32_array_attr(MlirTree *tree, const uint32_t *numbers, uint32_t count)
{
    const MlirAttr **items = NEW_UNSET(tree->arena, const MlirAttr *, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = mlir_i32_attr(tree, numbers[i]);
    return mlir_array_attr(tree, items, count);
}

const MlirAttr *mlir_linkage_attr(MlirTree *tree, Str name, uint32_t linkage_type)
{
    const MlirNamedAttr entries[] = {
        {STR("linkage_name"), mlir_string_attr(tree, name)},
        {STR("linkage_type"), mlir_enum_attr(tree, KindLinkageType, linkage_type)},
    };
    return mlir_attr(tree, (MlirAttr){.kind = MLIR_ATTR_RECORD,
                                      .text = STR("spirv.linkage_attributes"),
                                      .entries = arena_copy(tree->arena, entries, sizeof entries),
                                      .count = COUNT_OF(entries)});
}

const MlirAttr *mlir_entry(const MlirAttr *attr, const char *name)
{
    if (!mlir_attr_is(attr, MLIR_ATTR_DICTIONARY) && !mlir_attr_is(attr, MLIR_ATTR_RECORD))
        return NULL;
    return mlir_find_named(attr->entries, attr->count, str_of(name));
}

int64_t mlir_signed_value(const MlirType *type, uint64_t bits)
{
    bool is_unsigned = type->signedness == MLIR_UNSIGNED || mlir_is_bool(type);
    return is_unsigned ? (int64_t)bits : sign_extend(bits, mlir_number_width(type));
}

int64_t mlir_integer_value(const MlirAttr *integer)
{
    return mlir_signed_value(integer->type, integer->bits);
}
