/* Values that primitives are applied to, and the interface through which an IR makes them.
 *
 * What is applied to known values is folded. The rest goes to the IR's emitter, and where that lacks a primitive, its
 * expansion in simpler ones is tried. So an emitter with no functions is an evaluator. */
#ifndef WHORL_SPIRV_SEMANTICS_EXPR_H
#define WHORL_SPIRV_SEMANTICS_EXPR_H

#include "spirv/grammar/grammar.h"
#include "spirv/semantics/primitives.h"

/* One whose type is EXPR_NONE is a failure: the types were wrong, or a primitive could be neither folded nor emitted.
 * Whatever is computed from a failure is one, so only the last result needs a test. */
typedef struct Expr {
    ExprType type;
    bool is_known;
    uint64_t bits;            /* If it is known: those of each component. Past 64 bits they are sign-extended. */
    void *value;              /* In the IR, or NULL. */
    const struct Expr *parts; /* Its components or columns, or NULL. */
} Expr;

#define EXPR_FAILURE ((Expr){0})

/* An IR embeds this as the first member of its own state. */
typedef struct Emitter Emitter;
struct Emitter {
    Arena *arena; /* For the parts of vectors and matrices. */

    void *(*constant)(Emitter *e, ExprType type, uint64_t bits);
    /* A failure, with nothing emitted, if the IR lacks the primitive. The arguments have the result's lanes. */
    Expr (*apply)(Emitter *e, Primitive primitive, ExprType result, const Expr *arguments);
    /* Without these two the IR sees only scalars, and a vector or a matrix is its `parts`. */
    void *(*part)(Emitter *e, Expr whole, uint32_t index);
    void *(*compose)(Emitter *e, ExprType type, const Expr *parts);

    /* The primitives become their twins in GLSL.std.450, so formulas must make up for what those leave undefined. */
    bool is_shader;
    bool is_finite; /* No argument or result is a NaN or an infinity. */
    uint8_t depth;  /* Of expansions. */
};

static inline bool expr_failed(Expr x)
{
    return x.type.kind == EXPR_NONE;
}

/* A failure if `value` is NULL. */
static inline Expr expr_of(ExprType type, void *value)
{
    return value ? (Expr){.type = type, .value = value} : EXPR_FAILURE;
}

static inline Expr expr_bits(ExprType type, uint64_t bits)
{
    return (Expr){.type = type, .is_known = true, .bits = bits & low_bits(type.width)};
}

/* A vector or a matrix of these parts, which are not copied, for an emitter of scalars. */
static inline Expr expr_of_parts(ExprType type, const Expr *parts)
{
    return (Expr){.type = type, .parts = parts};
}

/* Its value in the IR. */
static inline void *expr_value(Emitter *e, Expr x)
{
    return x.value ? x.value : e->constant(e, x.type, x.bits);
}

/* A matrix's column, or a vector's component. A scalar stands for each part. */
Expr expr_part(Emitter *e, Expr whole, uint32_t index);
/* A vector of scalars, or a matrix of vectors. The parts are not copied. */
Expr expr_compose(Emitter *e, const Expr *parts, uint32_t count);
/* A scalar in so many lanes. Anything else stays as it is. */
Expr expr_splat(Emitter *e, Expr x, uint32_t lanes);

/* Scalars among vectors are splat. `to` has the components of the result, where the arguments do not tell them. The
 * primitives that change a width pick truncation, extension or nothing, as the widths ask. */
Expr expr_apply(Emitter *e, Primitive primitive, const Expr *arguments, ExprType to);
/* The same for the instruction that is the primitive's twin, without the formula that makes the two equal. */
Expr expr_apply_twin(Emitter *e, Primitive primitive, const Expr *arguments);

#define EXPR_APPLY(e, name, ...) expr_apply(e, PRIM_##name, (const Expr[]){__VA_ARGS__}, (ExprType){0})

static inline Expr expr_convert(Emitter *e, Primitive primitive, Expr x, ExprType to)
{
    return expr_apply(e, primitive, &x, to);
}

/* One of fewer than 32 bits as one of 32: an integer is sign-extended. */
Expr expr_widened(Emitter *e, Expr x);

#endif
