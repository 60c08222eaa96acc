/* What each ordinary instruction computes, and which instruction computes each primitive. The tables are in meanings/.
 *
 * An ordinary instruction takes and gives scalars, vectors or matrices of numbers. Its meaning is that without
 * decorations or execution modes: floats round to nearest, and denormals are kept. */
#ifndef WHORL_SPIRV_SEMANTICS_MEANING_H
#define WHORL_SPIRV_SEMANTICS_MEANING_H

#include "spirv/semantics/expr.h"

enum { MOST_MEANING_OPERANDS = 4, MOST_RESULTS = 2 };

/* `set` is KindOp or an extended set. */
bool has_meaning(Kind set, uint32_t opcode);
/* The one primitive that the instruction is, or PRIM_NONE. */
Primitive meaning_primitive(Kind set, uint32_t opcode);

/* Computes an instruction from its operands, and gives the number of results; or 0 if it has no meaning, the types are
 * wrong or the emitter lacks a primitive. Where it gives a struct of two members, or writes through a pointer, there
 * are two: `result` is the first one's type, the pointer is not looked at, and an exponent or a quotient has 32 bits.
 */
uint32_t meaning_apply(Emitter *e, Kind set, uint32_t opcode, ExprType result, const Expr *operands, uint32_t count,
                       Expr results[MOST_RESULTS]);

/* The same on known operands: see expr_bits, expr_of_parts and expr_part. It also gives 0 for undefined behaviour, for
 * a float that its integer cannot hold, and for what would need libm: transcendental functions, IEEE's remainder and a
 * double's fused multiply-add. The arena is for vectors and matrices. */
static inline uint32_t meaning_evaluate(Arena *arena, Kind set, uint32_t opcode, ExprType result, const Expr *operands,
                                        uint32_t count, Expr results[MOST_RESULTS])
{
    return meaning_apply(&(Emitter){.arena = arena}, set, opcode, result, operands, count, results);
}

/* An instruction that takes a primitive's arguments in their order. */
typedef struct Twin {
    Kind set; /* KindOp, KindGLSL or KindOpenCL; KindNone if there is none. */
    uint32_t opcode;
} Twin;

/* For a shader or a kernel, and for a last argument of that type, with no extension. In a shader the two may differ for
 * some arguments: expr_apply makes up for that around what it asks of an emitter that `is_shader`. */
Twin twin_of(Primitive primitive, bool is_shader, ExprType type);
/* Whether they are equal there, so that expr_apply would ask for nothing else. */
bool twin_is_equal(const Emitter *e, Primitive primitive);

#endif
