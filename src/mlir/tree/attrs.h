/* MLIR's attributes. They never change, may be shared, and are not uniqued. */
#ifndef WHORL_MLIR_TREE_ATTRS_H
#define WHORL_MLIR_TREE_ATTRS_H

#include "mlir/tree/types.h"

/* With the fields that each uses. */
typedef enum MlirAttrKind {
    MLIR_ATTR_UNIT,
    MLIR_ATTR_INTEGER,     /* type, bits (zero above the type's width); true and false are of i1 */
    MLIR_ATTR_FLOAT,       /* type, bits */
    MLIR_ATTR_STRING,      /* text */
    MLIR_ATTR_SYMBOL,      /* text, without its '@' */
    MLIR_ATTR_TYPE,        /* type */
    MLIR_ATTR_ARRAY,       /* count, items */
    MLIR_ATTR_DICTIONARY,  /* count, entries */
    MLIR_ATTR_DENSE,       /* dense<...> : type; count, elements (as bits). A count of 1 stands for all. */
    MLIR_ATTR_DENSE_ARRAY, /* array<type: ...>; count, elements */
    MLIR_ATTR_ENUM,        /* enum_kind, bits: #spirv.scope<Device> is KindScope and ScopeDevice */
    MLIR_ATTR_VCE,         /* vce */
    /* text, count, entries: #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>> has the text
     * "spirv.linkage_attributes". Entries have names even where the syntax has none: see dialect/records.h. */
    MLIR_ATTR_RECORD,
    MLIR_ATTR_AFFINE_MAP, /* text; count, elements: see shaped.h */
    MLIR_ATTR_AFFINE_SET, /* The same, with comparisons as its results. */
    MLIR_ATTR_STRIDED,    /* text; count, elements: the strides and then the offset, each perhaps MLIR_DYNAMIC */
    MLIR_ATTR_OPAQUE,     /* text: all of an attribute that whorl only passes on; type if it has one */
} MlirAttrKind;

typedef struct MlirNamedAttr {
    Str name;
    const MlirAttr *value;
} MlirNamedAttr;

/* #spirv.vce<v1.N, [capabilities], [extensions]> */
typedef struct MlirVce {
    uint32_t minor_version;
    Words capabilities, extensions;
} MlirVce;

struct MlirAttr {
    uint8_t kind, enum_kind; /* An MlirAttrKind, a Kind. */
    uint32_t count;
    const MlirType *type;
    union {
        uint64_t bits;
        const MlirAttr *const *items;
        const MlirNamedAttr *entries;
        const uint64_t *elements;
        const MlirVce *vce;
    };
    Str text;
};

/* None of these copies the text or the array that it is given. */
const MlirAttr *mlir_attr(MlirTree *tree, MlirAttr model);
const MlirAttr *mlir_unit_attr(void);
/* An integer or a float, by its type. */
const MlirAttr *mlir_number_attr(MlirTree *tree, const MlirType *type, uint64_t bits);
const MlirAttr *mlir_i32_attr(MlirTree *tree, uint32_t number);
const MlirAttr *mlir_string_attr(MlirTree *tree, Str text);
const MlirAttr *mlir_symbol_attr(MlirTree *tree, Str name);
const MlirAttr *mlir_type_attr(MlirTree *tree, const MlirType *type);
const MlirAttr *mlir_enum_attr(MlirTree *tree, Kind kind, uint32_t value);
const MlirAttr *mlir_array_attr(MlirTree *tree, const MlirAttr *const *items, uint32_t count);
const MlirAttr *mlir_dictionary_attr(MlirTree *tree, const MlirNamedAttr *entries, uint32_t count);
const MlirAttr *mlir_dense_attr(MlirTree *tree, const MlirType *type, const uint64_t *elements, uint32_t count);
/* A number, or a vector with it in each lane. Bits past the width are dropped. */
const MlirAttr *mlir_splat_attr(MlirTree *tree, const MlirType *type, uint64_t bits);
/* [1 : i32, 2 : i32], from words that need not last. */
const MlirAttr *mlir_i32_array_attr(MlirTree *tree, const uint32_t *numbers, uint32_t count);
const MlirAttr *mlir_linkage_attr(MlirTree *tree, Str name, uint32_t linkage_type);

static inline bool mlir_attr_is(const MlirAttr *attr, MlirAttrKind kind)
{
    return attr && attr->kind == kind;
}

static inline const MlirAttr *mlir_find_named(const MlirNamedAttr *entries, uint32_t count, Str name)
{
    for (uint32_t i = 0; i < count; i++)
        if (str_equal(entries[i].name, name))
            return entries[i].value;
    return NULL;
}

/* An entry of a dictionary or a record. NULL if there is none, or `attr` is NULL or of another kind. */
const MlirAttr *mlir_entry(const MlirAttr *attr, const char *name);

static inline uint64_t mlir_dense_element(const MlirAttr *dense, uint64_t index)
{
    return dense->elements[dense->count == 1 ? 0 : index];
}

/* An integer's value, with the sign extended unless its type is unsigned or i1. */
int64_t mlir_integer_value(const MlirAttr *integer);
int64_t mlir_signed_value(const MlirType *type, uint64_t bits);

#endif
