/* The primitives in which formulas are written: operations on numbers, which work on vectors component by component.
 * Each has the name and the meaning that LLVM gives it, or else C. */
#ifndef WHORL_SPIRV_SEMANTICS_PRIMITIVES_H
#define WHORL_SPIRV_SEMANTICS_PRIMITIVES_H

#include "base/number.h"

typedef enum ExprKind { EXPR_NONE, EXPR_INTEGER, EXPR_FLOAT } ExprKind;

/* A scalar, a vector or a matrix. Integers have no sign, and a Boolean is one of width 1. */
typedef struct ExprType {
    uint8_t kind;     /* A ExprKind. */
    uint8_t format;   /* A float's FloatFormat; else 0. */
    uint16_t columns; /* 0 but for a matrix. */
    uint32_t width;
    uint32_t lanes; /* 0 for a scalar. */
} ExprType;

static inline ExprType expr_int_type(uint32_t width)
{
    return (ExprType){.kind = EXPR_INTEGER, .width = width};
}

static inline ExprType expr_float_type(FloatFormat format)
{
    return (ExprType){.kind = EXPR_FLOAT, .format = (uint8_t)format, .width = float_shape(format).width};
}

/* The components of `type`, in so many lanes. */
static inline ExprType in_lanes(ExprType type, uint32_t lanes)
{
    return (ExprType){.kind = type.kind, .format = type.format, .width = type.width, .lanes = lanes};
}

static inline bool same_components(ExprType a, ExprType b)
{
    return a.kind == b.kind && a.format == b.format && a.width == b.width;
}

static inline bool same_expr_type(ExprType a, ExprType b)
{
    return same_components(a, b) && a.lanes == b.lanes && a.columns == b.columns;
}

typedef enum Primitive {
    PRIM_NONE,
#define PRIMITIVE(identifier, ...) PRIM_##identifier,
#include "spirv/semantics/primitives.def"
#undef PRIMITIVE
    PRIM_COUNT
} Primitive;

enum { MOST_PRIMITIVE_ARGUMENTS = 3 };

typedef enum Typing {
    TYPING_INTEGERS, /* The arguments and the result have one type. */
    TYPING_FLOATS,
    TYPING_INTEGER_TEST, /* The result is a Boolean. */
    TYPING_FLOAT_TEST,
    TYPING_CHOICE,            /* A Boolean, and two of the result's type. */
    TYPING_FLOAT_AND_INTEGER, /* The result has the float's type. */
    /* From here on the arguments do not tell the result's type. */
    TYPING_INTEGER_TO_INTEGER,
    TYPING_INTEGER_TO_FLOAT,
    TYPING_FLOAT_TO_INTEGER,
    TYPING_FLOAT_TO_FLOAT,
    TYPING_BITS,
} Typing;

/* What it is in LLVM. */
typedef enum Origin { ORIGIN_OWN, ORIGIN_INSTRUCTION, ORIGIN_INTRINSIC } Origin;

#define INTRINSIC_PREFIX "llvm."

typedef struct PrimitiveInfo {
    char intrinsic[20]; /* Its name after INTRINSIC_PREFIX, whether or not LLVM has such an intrinsic. */
    uint8_t name_size, arity, typing, origin;
} PrimitiveInfo;

__attribute__((visibility("hidden"))) extern const PrimitiveInfo primitives[PRIM_COUNT];

static inline const char *primitive_name(Primitive primitive)
{
    return primitives[primitive].intrinsic + strlen(INTRINSIC_PREFIX);
}

static inline bool primitive_resizes(Primitive primitive)
{
    return primitive >= PRIM_itrunc && primitive <= PRIM_fpext;
}

static inline bool primitive_is_transcendental(Primitive primitive)
{
    return primitive >= PRIM_sin;
}

/* These give PRIM_NONE for another name. That of an intrinsic or of an op of MLIR's math dialect has no prefix. */
Primitive primitive_named(Str name);
Primitive primitive_of_intrinsic(Str name);
Primitive primitive_of_math_op(Str name);

/* Computes an LLVM instruction but `select`, or one of the few other primitives that have no expansion, on scalars of
 * up to 64 bits. Floats round to nearest, and denormals are kept. False for any other primitive, and where the result
 * is poison or undefined behaviour. Only the least number divided by -1 wraps. */
bool primitive_fold(Primitive primitive, ExprType operand, ExprType result, const uint64_t *arguments, uint64_t *bits);

#endif
