/* A directed result is the nearest one, moved by a step if its residual shows that it went the wrong way.
 *
 * A fused multiply-add gives the sign of a product's residual without error. For a sum, Dekker's error term (1971)
 * does. Where an operand is infinite or NaN the residual is NaN, and nothing moves. */
#include "spirv/semantics/rounding.h"

#include "spirv/semantics/internal.h"

typedef struct Sides {
    Expr grew, shrank;
} Sides;

/* Of `c` as the sum, or as the product, of `a` and `b`. */
#define SIDES_OF_SUM                                                                                                   \
    "g = oge(fabs(a), fabs(b)); l = fsub(select(g, b, a), fsub(c, select(g, a, b))); "                                 \
    "l = select(olt(c, 0), fneg(l), l); olt(l, 0), ogt(l, 0)"
#define SIDES_OF_PRODUCT                                                                                               \
    "a = fabs(a); b = fabs(b); c = fabs(c); fma.negative(a, b, fneg(c)), fma.negative(fneg(a), b, c)"

static Sides sides_by(Emitter *e, const char *formula, Expr a, Expr b, Expr c)
{
    Expr sides[MOST_RESULTS] = {0};
    formula_apply(e, formula, in_lanes(expr_int_type(1), c.type.lanes), (const Expr[]){a, b, c}, 3, sides);
    return (Sides){sides[0], sides[1]};
}

static Sides sides_of(Emitter *e, Primitive primitive, const Expr *x, Expr result)
{
    if (primitive == PRIM_fadd || primitive == PRIM_fmul)
        return sides_by(e, primitive == PRIM_fadd ? SIDES_OF_SUM : SIDES_OF_PRODUCT, x[0], x[1], result);
    /* A quotient or a root is too large if the dividend falls short of the product with it. */
    Sides of_dividend = sides_by(e, SIDES_OF_PRODUCT, result, primitive == PRIM_sqrt ? result : x[1], x[0]);
    return (Sides){of_dividend.shrank, of_dividend.grew};
}

static Expr bits_of_float(Emitter *e, Expr x)
{
    return expr_convert(e, PRIM_bitcast, x, expr_int_type(x.type.width));
}

/* The next magnitude down or up, where a condition holds. */
static Expr stepped(Emitter *e, Expr x, Expr down, Expr up)
{
    Expr bits = bits_of_float(e, x);
    bits = EXPR_APPLY(e, add, bits, expr_convert(e, PRIM_zext, up, bits.type));
    bits = EXPR_APPLY(e, sub, bits, expr_convert(e, PRIM_zext, down, bits.type));
    return expr_convert(e, PRIM_bitcast, bits, x.type);
}

Expr expr_redirect(Emitter *e, Expr near, Expr grew, Expr shrank, uint32_t mode)
{
    if (mode == FPRoundingModeRTZ)
        return stepped(e, near, grew, expr_bits(expr_int_type(1), false));
    Expr bits = bits_of_float(e, near), sign_test[] = {bits, expr_bits(bits.type, 0)};
    Expr outward = expr_apply(e, mode == FPRoundingModeRTN ? PRIM_slt : PRIM_sge, sign_test, bits.type);
    Expr down = EXPR_APPLY(e, and, grew, EXPR_APPLY(e, not, outward));
    return stepped(e, near, down, EXPR_APPLY(e, and, shrank, outward));
}

static Expr directed(Emitter *e, Primitive primitive, const Expr *x, uint32_t mode, uint32_t error)
{
    /* Downward, numbers that cancel give a negative zero. */
    Expr result = primitive == PRIM_fadd && mode == FPRoundingModeRTN
                      ? EXPR_APPLY(e, fneg, EXPR_APPLY(e, fsub, EXPR_APPLY(e, fneg, x[0]), x[1]))
                      : expr_apply(e, primitive, x, x->type);
    Sides sides = sides_of(e, primitive, x, result);
    /* Each step goes toward the exact result, and then from one of its neighbours to the other. */
    for (uint32_t i = 0; i < error; i++) {
        result = stepped(e, result, sides.grew, sides.shrank);
        sides = sides_of(e, primitive, x, result);
    }
    return expr_redirect(e, result, sides.grew, sides.shrank, mode);
}

Expr expr_apply_directed(Emitter *e, Primitive primitive, const Expr *x, uint32_t mode, uint32_t error)
{
    switch (primitive) {
    case PRIM_fadd:
    case PRIM_fmul: return directed(e, primitive, x, mode, 0);
    case PRIM_fdiv:
    case PRIM_sqrt: return directed(e, primitive, x, mode, error);
    case PRIM_fsub: return directed(e, PRIM_fadd, (const Expr[]){x[0], EXPR_APPLY(e, fneg, x[1])}, mode, 0);
    case PRIM_fmuladd: return directed(e, PRIM_fadd, (const Expr[]){directed(e, PRIM_fmul, x, mode, 0), x[2]}, mode, 0);
    default: return EXPR_FAILURE;
    }
}
