/* MLIR's types. They are uniqued in their tree, so equal types are equal pointers. */
#ifndef WHORL_MLIR_TREE_TYPES_H
#define WHORL_MLIR_TREE_TYPES_H

#include "base/map.h"
#include "base/number.h"
#include "base/vec.h"
#include "spirv/grammar/grammar.h"

typedef struct MlirTree MlirTree;
typedef struct MlirAttr MlirAttr;
typedef struct MlirType MlirType;

/* With the fields that each uses. */
typedef enum MlirTypeKind {
    MLIR_TYPE_INTEGER, /* width, signedness; i1 is SPIR-V's boolean */
    MLIR_TYPE_FLOAT,   /* width, format */
    MLIR_TYPE_INDEX,
    MLIR_TYPE_NONE,
    MLIR_TYPE_VECTOR,     /* element, count: one fixed dimension */
    MLIR_TYPE_SHAPED,     /* element, shape, name: "tensor", or "vector" for any other vector */
    MLIR_TYPE_MEMREF,     /* element, shape; its layout and memory space: see shaped.h */
    MLIR_TYPE_MMA_MATRIX, /* element, cooperative: !gpu.mma_matrix */
    MLIR_TYPE_FUNCTION,   /* members: `count` inputs, then the results */
    MLIR_TYPE_OPAQUE,     /* name: the whole text of a type that whorl only passes on, such as complex<f32>; with a
                           * width it is a float of a format that SPIR-V lacks, such as f80 */

    MLIR_TYPE_POINTER,            /* element, storage_class */
    MLIR_TYPE_ARRAY,              /* element, count, stride (0 for none) */
    MLIR_TYPE_RUNTIME_ARRAY,      /* element, stride */
    MLIR_TYPE_STRUCT,             /* members, has_offsets, decorations, name if it is identified */
    MLIR_TYPE_MATRIX,             /* element (the column), count */
    MLIR_TYPE_IMAGE,              /* element, image */
    MLIR_TYPE_SAMPLED_IMAGE,      /* element (the image) */
    MLIR_TYPE_COOPERATIVE_MATRIX, /* element, cooperative */
    MLIR_TYPE_TENSOR_ARM,         /* element, shape; of rank 0 it is unranked */

    MLIR_TYPE_LLVM_ARRAY,  /* element, count */
    MLIR_TYPE_LLVM_STRUCT, /* members; packed unless has_offsets */
} MlirTypeKind;

typedef enum MlirSignedness { MLIR_SIGNLESS, MLIR_SIGNED, MLIR_UNSIGNED } MlirSignedness;

/* What a type is made of and how, as a set of bits. A constraint is the set of the traits that it allows. */
enum {
    MLIR_BOOL = 1 << 0,
    MLIR_I8 = 1 << 1,
    MLIR_I16 = 1 << 2,
    MLIR_I32 = 1 << 3,
    MLIR_I64 = 1 << 4,
    MLIR_ODD_INTEGER = 1 << 5,
    MLIR_INDEX = 1 << 6,
    MLIR_F16 = 1 << 7,
    MLIR_F32 = 1 << 8,
    MLIR_F64 = 1 << 9,
    MLIR_BF16 = 1 << 10,
    MLIR_ODD_FLOAT = 1 << 11,
    MLIR_IS_SIGNED = 1 << 12,
    MLIR_IS_UNSIGNED = 1 << 13,

    MLIR_SCALAR = 1 << 14,
    MLIR_VECTOR_2 = 1 << 15,
    MLIR_VECTOR_3 = 1 << 16,
    MLIR_VECTOR_4 = 1 << 17,
    MLIR_VECTOR_LONG = 1 << 18, /* Of 8 or 16. */
    MLIR_ODD_SHAPE = 1 << 19,
    MLIR_COOPERATIVE = 1 << 20,
    MLIR_MATRIX = 1 << 21,

    MLIR_POINTER = 1 << 22,
    MLIR_ARRAY = 1 << 23,
    MLIR_STRUCT = 1 << 24,
    MLIR_IMAGE = 1 << 25,
    MLIR_SAMPLED_IMAGE = 1 << 26,
    MLIR_TENSOR_ARM = 1 << 27,
    MLIR_NONE = 1 << 28,
    MLIR_MEMREF = 1 << 29,
    MLIR_OTHER = 1 << 30,

    MLIR_INTEGERS = MLIR_I8 | MLIR_I16 | MLIR_I32 | MLIR_I64 | MLIR_IS_SIGNED | MLIR_IS_UNSIGNED,
    MLIR_FLOATS = MLIR_F16 | MLIR_F32 | MLIR_F64,
    MLIR_ELEMENTS = MLIR_BOOL | MLIR_INTEGERS | MLIR_FLOATS | MLIR_BF16,
    MLIR_VECTORS = MLIR_VECTOR_2 | MLIR_VECTOR_3 | MLIR_VECTOR_4 | MLIR_VECTOR_LONG,
    MLIR_COMPOSITES =
        MLIR_ELEMENTS | MLIR_VECTORS | MLIR_COOPERATIVE | MLIR_MATRIX | MLIR_ARRAY | MLIR_STRUCT | MLIR_TENSOR_ARM,
    MLIR_SPIRV_TYPES = MLIR_COMPOSITES | MLIR_SCALAR | MLIR_POINTER | MLIR_IMAGE | MLIR_SAMPLED_IMAGE | MLIR_NONE,
    MLIR_ALL_TYPES = INT32_MAX,
};

/* In a shape: `?`. A scalable dimension, [N], is -N. */
#define MLIR_DYNAMIC INT64_MIN

/* `NonWritable`, `MatrixStride=16`, `BuiltIn=#spirv.built_in<Position>`. Any attribute may be the value. */
typedef struct MlirDecoration {
    uint32_t decoration;
    const MlirAttr *value; /* Or NULL. */
} MlirDecoration;

typedef struct MlirMember {
    const MlirType *type;
    const MlirDecoration *decorations;
    uint32_t decoration_count, offset;
} MlirMember;

struct MlirType {
    MlirTypeKind kind;
    uint32_t count;
    const MlirType *element;
    union {
        uint32_t parameters[6];
        struct {
            uint32_t width, signedness, format; /* An MlirSignedness, a FloatFormat. */
        };
        uint32_t storage_class, stride, has_offsets;
        struct {
            uint32_t dim, depth, arrayed, multisampled, sampled, format; /* As in OpTypeImage. */
        } image;
        struct {
            uint32_t rows, columns, scope, use;
        } cooperative;
    };
    Str name;
    const MlirMember *members;
    const MlirDecoration *decorations; /* Of a struct as a whole. */
    const int64_t *shape;
    uint32_t member_count, decoration_count, rank;

    /* Set by the tree. */
    uint32_t index; /* In the tree's `types`. */
    uint32_t traits;
    uint32_t depth;  /* Of nesting. An identified struct that has no body yet counts as 1. */
    bool incomplete; /* An identified struct that has no body yet. */
};

/* The one type that equals `model`, whose unused fields must be zero. Its arrays are copied. Fails past
 * WHORL_MAX_TYPE_DEPTH. Not for identified structs. */
const MlirType *mlir_type(MlirTree *tree, const MlirType *model);

const MlirType *mlir_integer_type(MlirTree *tree, uint32_t width, MlirSignedness signedness);
const MlirType *mlir_float_type(MlirTree *tree, FloatFormat format);
const MlirType *mlir_vector_type(MlirTree *tree, const MlirType *element, uint32_t count);
const MlirType *mlir_pointer_type(MlirTree *tree, const MlirType *pointee, uint32_t storage_class);
const MlirType *mlir_function_type(MlirTree *tree, const MlirType *const *inputs, uint32_t input_count,
                                   const MlirType *const *results, uint32_t result_count);
/* `scalar`, in the shape of `type` if that is a vector or a shaped type. */
const MlirType *mlir_type_like(MlirTree *tree, const MlirType *type, const MlirType *scalar);

/* The identified struct of that name, which must be a bare word. It may be pointed to before it has a body. */
const MlirType *mlir_identified_struct(MlirTree *tree, Str name);
/* Gives it the members and decorations of `body`, a struct with no name. False if it has another body already. */
bool mlir_set_struct_body(MlirTree *tree, const MlirType *identified, const MlirType *body);

/* By FloatFormat. */
extern const char mlir_float_names[FLOAT_E5M2 + 1][12];

static inline const MlirType *mlir_bool_type(MlirTree *tree)
{
    return mlir_integer_type(tree, 1, MLIR_SIGNLESS);
}

static inline const MlirType *mlir_i32_type(MlirTree *tree)
{
    return mlir_integer_type(tree, 32, MLIR_SIGNLESS);
}

static inline const MlirType *mlir_index_type(MlirTree *tree)
{
    return mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_INDEX});
}

static inline bool mlir_is_number(const MlirType *type)
{
    return type->kind == MLIR_TYPE_INTEGER || type->kind == MLIR_TYPE_FLOAT;
}

static inline bool mlir_is_bool(const MlirType *type)
{
    return type->kind == MLIR_TYPE_INTEGER && type->width == 1;
}

/* How many bits an attribute of an integer, a float or an index has. */
static inline uint32_t mlir_number_width(const MlirType *type)
{
    return type->kind == MLIR_TYPE_INDEX ? 64 : type->width;
}

static inline bool mlir_type_within(const MlirType *type, uint32_t traits)
{
    return !(type->traits & ~traits);
}

/* A vector's element, or else the type itself. */
static inline const MlirType *mlir_scalar_of(const MlirType *type)
{
    return type->kind == MLIR_TYPE_VECTOR ? type->element : type;
}

/* A vector's length, or else 1. */
static inline uint32_t mlir_lanes_of(const MlirType *type)
{
    return type->kind == MLIR_TYPE_VECTOR ? type->count : 1;
}

/* The type of a composite's part, or NULL if it is no composite or is known to have no such part. */
const MlirType *mlir_part_type(const MlirType *composite, uint64_t index);
/* How many scalars a vector or a shaped type holds; UINT64_MAX if that is not known or too many. */
uint64_t mlir_element_count(const MlirType *type);

#endif
