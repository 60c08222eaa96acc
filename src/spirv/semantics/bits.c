/* Expansions of the primitives that count and move bits, for integers of any width. */
#include "spirv/semantics/internal.h"

enum { WORD_BITS = 32 };

static Expr with_number(Emitter *e, Primitive primitive, Expr x, uint64_t bits)
{
    return expr_apply(e, primitive, (const Expr[]){x, expr_bits(x.type, bits)}, x.type);
}

/* Shaders count the bits of 32-bit integers only, so the number is taken in pieces of that width. */
static Expr count_ones(Emitter *e, Expr x)
{
    if (x.type.width == WORD_BITS)
        return EXPR_FAILURE;
    Expr total = EXPR_FAILURE;
    for (uint32_t at = 0; at < x.type.width; at += WORD_BITS) {
        Expr piece = expr_convert(e, PRIM_zext, at ? with_number(e, PRIM_lshr, x, at) : x, expr_int_type(WORD_BITS));
        Expr count = EXPR_APPLY(e, ctpop, piece);
        total = at ? EXPR_APPLY(e, add, count, total) : count;
    }
    return expr_convert(e, PRIM_zext, total, x.type);
}

/* With the highest set bit copied into all below it, the bits still clear are the leading zeros. */
static Expr leading_zeros(Emitter *e, Expr x)
{
    if (e->is_shader && x.type.width == WORD_BITS)
        return EXPR_APPLY(e, sub, expr_bits(x.type, WORD_BITS - 1), EXPR_APPLY(e, msb, x));
    for (uint32_t distance = 1; distance < x.type.width; distance *= 2)
        x = EXPR_APPLY(e, or, x, with_number(e, PRIM_lshr, x, distance));
    return EXPR_APPLY(e, ctpop, EXPR_APPLY(e, not, x));
}

static Expr reverse_groups(Emitter *e, Expr x, uint32_t group_width)
{
    Expr result = expr_bits(x.type, 0);
    for (uint32_t at = 0; at < x.type.width; at += group_width) {
        Expr group = with_number(e, PRIM_and, with_number(e, PRIM_lshr, x, at), low_bits(group_width));
        result = EXPR_APPLY(e, or, with_number(e, PRIM_shl, group, x.type.width - group_width - at), result);
    }
    return result;
}

/* Swaps ever smaller halves. */
static Expr reverse_bits(Emitter *e, Expr x)
{
    if (has_several_bits(x.type.width) || x.type.width > 64)
        return reverse_groups(e, x, 1);
    for (uint32_t half = x.type.width / 2; half; half /= 2) {
        uint64_t low_halves = UINT64_MAX / (((uint64_t)1 << half) + 1);
        Expr down = with_number(e, PRIM_and, with_number(e, PRIM_lshr, x, half), low_halves);
        x = EXPR_APPLY(e, or, down, with_number(e, PRIM_shl, with_number(e, PRIM_and, x, low_halves), half));
    }
    return x;
}

Expr expand_bits(Emitter *e, Primitive primitive, Expr x)
{
    switch (primitive) {
    case PRIM_ctpop: return count_ones(e, x);
    case PRIM_ctlz: return leading_zeros(e, x);
    case PRIM_bswap: return reverse_groups(e, x, 8);
    case PRIM_bitreverse: return reverse_bits(e, x);
    default: return EXPR_FAILURE;
    }
}
