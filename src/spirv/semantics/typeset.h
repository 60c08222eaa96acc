/* Sets of types, as the specification's sentences name them: "a vector of 3 32-bit floats" is
 * `FLOAT_VECTOR | BITS_32 | COUNT_3`.
 *
 * A set has three parts: classes, widths of the scalar, and counts of components, columns or elements. A type has one
 * bit in each part. It is in the set if the set has its class, and its width and count or none at all. */
#ifndef WHORL_SPIRV_SEMANTICS_TYPESET_H
#define WHORL_SPIRV_SEMANTICS_TYPESET_H

#include "base/text.h"

typedef uint64_t TypeSet;

/* The first classes are each a shape of a kind of scalar. An unsigned integer is one with a Signedness of 0. */
typedef enum ScalarKind { SCALAR_BOOL, SCALAR_UNSIGNED, SCALAR_SIGNED, SCALAR_FLOAT, SCALAR_KIND_COUNT } ScalarKind;
typedef enum TypeShape {
    SHAPE_SCALAR,
    SHAPE_VECTOR,
    SHAPE_ID_VECTOR, /* OpTypeVectorIdEXT, which is also OpTypeCooperativeVectorNV. */
    SHAPE_MATRIX,
    SHAPE_COOPERATIVE_KHR,
    SHAPE_COOPERATIVE_NV,
    SHAPE_ARRAY,
    SHAPE_COUNT,
} TypeShape;

#define TYPE_BIT(index) ((TypeSet)1 << (index))
#define SHAPE_OF_KIND(shape, kind) TYPE_BIT((shape) * SCALAR_KIND_COUNT + (kind))
#define WITH_SHAPE(shape) ((TypeSet)0xf << (shape) * SCALAR_KIND_COUNT)
#define WITH_KIND(kind) ((TypeSet)0x1111111 << (kind))

/* To be joined with `&`: `OF_FLOAT & ID_VECTOR_TYPE`. */
#define OF_BOOL WITH_KIND(SCALAR_BOOL)
#define OF_UNSIGNED WITH_KIND(SCALAR_UNSIGNED)
#define OF_SIGNED WITH_KIND(SCALAR_SIGNED)
#define OF_INT (OF_UNSIGNED | OF_SIGNED)
#define OF_FLOAT WITH_KIND(SCALAR_FLOAT)
#define OF_NUMBER (OF_INT | OF_FLOAT)
#define SCALAR_TYPE WITH_SHAPE(SHAPE_SCALAR)
#define ID_VECTOR_TYPE WITH_SHAPE(SHAPE_ID_VECTOR)
#define VECTOR_TYPE (WITH_SHAPE(SHAPE_VECTOR) | ID_VECTOR_TYPE | OTHER_VECTOR_TYPE)
#define MATRIX_TYPE WITH_SHAPE(SHAPE_MATRIX)
#define COOPERATIVE_KHR_TYPE WITH_SHAPE(SHAPE_COOPERATIVE_KHR)
#define COOPERATIVE_NV_TYPE WITH_SHAPE(SHAPE_COOPERATIVE_NV)
#define COOPERATIVE_MATRIX_TYPE (COOPERATIVE_KHR_TYPE | COOPERATIVE_NV_TYPE)
#define ARRAY_TYPE (WITH_SHAPE(SHAPE_ARRAY) | OTHER_ARRAY_TYPE)

#define OTHER_VECTOR_TYPE TYPE_BIT(28) /* Of pointers. */
#define OTHER_ARRAY_TYPE TYPE_BIT(29)  /* Of what is no scalar. */
#define RUNTIME_ARRAY_TYPE TYPE_BIT(30)
#define STRUCT_TYPE TYPE_BIT(31)
#define TYPED_POINTER_TYPE TYPE_BIT(32)
#define UNTYPED_POINTER_TYPE TYPE_BIT(33)
#define VOID_TYPE TYPE_BIT(34)
#define FUNCTION_TYPE TYPE_BIT(35)
#define IMAGE_TYPE TYPE_BIT(36)
#define SAMPLER_TYPE TYPE_BIT(37)
#define SAMPLED_IMAGE_TYPE TYPE_BIT(38)
#define ACCELERATION_STRUCTURE_TYPE TYPE_BIT(39)
#define RAY_QUERY_TYPE TYPE_BIT(40)
#define TENSOR_TYPE TYPE_BIT(41)
#define EVENT_TYPE TYPE_BIT(42)
#define PIPE_TYPE TYPE_BIT(43)
#define RESERVE_ID_TYPE TYPE_BIT(44)
#define OTHER_TYPE TYPE_BIT(45)
#define ANY_TYPE (TYPE_BIT(46) - 1)

#define BITS_8 TYPE_BIT(48)
#define BITS_16 TYPE_BIT(49)
#define BITS_32 TYPE_BIT(50)
#define BITS_64 TYPE_BIT(51)
#define BITS_OTHER TYPE_BIT(52)
#define ANY_BITS (TYPE_BIT(53) - BITS_8)

#define COUNT_1 TYPE_BIT(53) /* A scalar has this count. */
#define COUNT_2 TYPE_BIT(54)
#define COUNT_3 TYPE_BIT(55)
#define COUNT_4 TYPE_BIT(56)
#define COUNT_8 TYPE_BIT(57)
#define COUNT_16 TYPE_BIT(58)
#define COUNT_OTHER TYPE_BIT(59)
#define COUNT_UNKNOWN TYPE_BIT(60) /* As where a specialization constant gives it. */
#define ANY_COUNT (TYPE_BIT(61) - COUNT_1)

#define POINTER_TYPE (TYPED_POINTER_TYPE | UNTYPED_POINTER_TYPE)
#define BOOL_SCALAR (OF_BOOL & SCALAR_TYPE)
#define INT_SCALAR (OF_INT & SCALAR_TYPE)
#define UNSIGNED_SCALAR (OF_UNSIGNED & SCALAR_TYPE)
#define SIGNED_SCALAR (OF_SIGNED & SCALAR_TYPE)
#define FLOAT_SCALAR (OF_FLOAT & SCALAR_TYPE)
#define NUMBER_SCALAR (OF_NUMBER & SCALAR_TYPE)
#define BOOL_VECTOR (OF_BOOL & VECTOR_TYPE)
#define INT_VECTOR (OF_INT & VECTOR_TYPE)
#define UNSIGNED_VECTOR (OF_UNSIGNED & VECTOR_TYPE)
#define FLOAT_VECTOR (OF_FLOAT & VECTOR_TYPE)
#define NUMBER_VECTOR (OF_NUMBER & VECTOR_TYPE)
#define FLOAT_MATRIX (OF_FLOAT & MATRIX_TYPE)
/* A scalar or a vector. */
#define BOOLS (BOOL_SCALAR | BOOL_VECTOR)
#define INTS (INT_SCALAR | INT_VECTOR)
#define UNSIGNEDS (UNSIGNED_SCALAR | UNSIGNED_VECTOR)
#define FLOATS (FLOAT_SCALAR | FLOAT_VECTOR)
#define NUMBERS (INTS | FLOATS)

/* A type's three bits. `count` is 0 if it is not known. */
TypeSet type_bits(TypeSet type_class, uint32_t width, uint64_t count);

static inline bool type_set_has(TypeSet set, TypeSet bits)
{
    set |= (set & ANY_BITS ? 0 : ANY_BITS) | (set & ANY_COUNT ? 0 : ANY_COUNT);
    return (bits & ~set) == 0;
}

/* The set in words, such as "a 32-bit float vector of 3 components". */
void put_type_set(Text *text, TypeSet set);

#endif
