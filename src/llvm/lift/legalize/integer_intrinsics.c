/* LLVM's integer intrinsics and reductions as plain code, for any width and any number of lanes. */
#include "llvm/lift/legalize/passes.h"

/* A call being expanded. `x` and `y` are its first two arguments. */
typedef struct Expansion {
    LirLegalizer *l;
    LirBuilder *b;
    LirValue *call, *x, *y;
    LirType type; /* Of `x`. */
    uint32_t width;
    bool is_signed;
} Expansion;

static LirValue *number(const Expansion *e, uint64_t bits)
{
    return lir_int(e->l->module, e->type, bits);
}

static LirValue *ones(const Expansion *e, uint32_t count)
{
    return legal_low_ones(e->l->module, e->type, count);
}

static LirValue *is_negative(const Expansion *e, LirValue *value)
{
    return lir_compare(e->b, LIR_SLT, value, number(e, 0));
}

static LirValue *is_less(const Expansion *e, LirValue *left, LirValue *right)
{
    return lir_compare(e->b, e->is_signed ? LIR_SLT : LIR_ULT, left, right);
}

static LirValue *of_same_type(const Expansion *e, const char *name, LirValue *argument)
{
    return legal_intrinsic(e->l, e->b, name, e->type, LIR_LIST(argument));
}

static LirValue *expand_abs(const Expansion *e)
{
    LirValue *negated = lir_binary(e->b, LIR_SUB, number(e, 0), e->x);
    return lir_select(e->b, is_negative(e, e->x), negated, e->x);
}

static LirValue *expand_min(const Expansion *e)
{
    return lir_select(e->b, is_less(e, e->x, e->y), e->x, e->y);
}

static LirValue *expand_max(const Expansion *e)
{
    return lir_select(e->b, is_less(e, e->x, e->y), e->y, e->x);
}

static LirValue *expand_cmp(const Expansion *e)
{
    LirValue *above = lir_cast(e->b, LIR_ZEXT, is_less(e, e->y, e->x), e->call->type);
    return lir_binary(e->b, LIR_SUB, above, lir_cast(e->b, LIR_ZEXT, is_less(e, e->x, e->y), e->call->type));
}

/* Counting bits. */

/* Shaders count the bits of 32-bit integers only, so the number is taken in pieces of that width. */
static LirValue *expand_ctpop(const Expansion *e)
{
    LirType piece_type = lir_type_like(e->l->module, e->type, e->l->module->i32);
    if (e->type == piece_type && !legal_is_odd_vector(e->l, piece_type))
        return LEGAL_OP(e->b, OpBitCount, e->type, e->x);
    LirValue **lanes = NEW_UNSET(e->l->arena, LirValue *, lir_lanes_of(e->type));
    for (uint32_t lane = 0; lane < lir_lanes_of(e->type); lane++) {
        LirValue *scalar = lir_is_vector(e->type) ? lir_extract(e->b, e->x, lane) : e->x;
        LirValue *total = lir_i32(e->l->module, 0);
        legalize_check_size(e->l, e->call, e->l->module->value_count);
        for (uint32_t at = 0; at < e->width; at += 32) {
            LirValue *piece = lir_resize(e->b, lir_binary_int(e->b, LIR_LSHR, scalar, at), total->type, false);
            total = lir_binary(e->b, LIR_ADD, LEGAL_OP(e->b, OpBitCount, piece->type, piece), total);
        }
        lanes[lane] = lir_resize(e->b, total, scalar->type, false);
    }
    return lir_is_vector(e->type) ? legal_compose(e->b, e->type, lanes) : lanes[0];
}

/* With the highest set bit copied into all below it, the bits still clear are the leading zeros. */
static LirValue *expand_ctlz(const Expansion *e)
{
    LirValue *filled = e->x;
    for (uint32_t distance = 1; distance < e->width; distance *= 2)
        filled = lir_binary(e->b, LIR_OR, filled, lir_binary_int(e->b, LIR_LSHR, filled, distance));
    return of_same_type(e, "ctpop", lir_binary(e->b, LIR_XOR, filled, ones(e, e->width)));
}

static LirValue *expand_cttz(const Expansion *e)
{
    LirValue *inverted = lir_binary(e->b, LIR_XOR, e->x, ones(e, e->width));
    return of_same_type(e, "ctpop", lir_binary(e->b, LIR_AND, inverted, lir_binary_int(e->b, LIR_SUB, e->x, 1)));
}

/* Moving bits. */

static LirValue *reverse_groups(const Expansion *e, uint32_t group_width)
{
    LirValue *result = number(e, 0);
    for (uint32_t at = 0; at < e->width; at += group_width) {
        LirValue *group = lir_binary(e->b, LIR_AND, lir_binary_int(e->b, LIR_LSHR, e->x, at), ones(e, group_width));
        result = lir_binary(e->b, LIR_OR, lir_binary_int(e->b, LIR_SHL, group, e->width - group_width - at), result);
    }
    return result;
}

static LirValue *expand_bswap(const Expansion *e)
{
    return reverse_groups(e, 8);
}

/* A kernel has OpBitReverse only with an extension. Swapping ever smaller halves needs none. */
static LirValue *expand_bitreverse(const Expansion *e)
{
    if (e->l->is_shader && e->width == 32 && !legal_is_odd_vector(e->l, e->type))
        return LEGAL_OP(e->b, OpBitReverse, e->type, e->x);
    if (legal_is_odd_int(e->l, lir_scalar_of(e->type)))
        return reverse_groups(e, 1);
    LirValue *result = e->x;
    for (uint32_t half = e->width / 2; half; half /= 2) {
        uint64_t low_halves = UINT64_MAX / (((uint64_t)1 << half) + 1);
        LirValue *down = lir_binary_int(e->b, LIR_AND, lir_binary_int(e->b, LIR_LSHR, result, half), low_halves);
        LirValue *up = lir_binary_int(e->b, LIR_SHL, lir_binary_int(e->b, LIR_AND, result, low_halves), half);
        result = lir_binary(e->b, LIR_OR, down, up);
    }
    return result;
}

/* The other half moves in two steps, so that no shift is by the whole width. */
static LirValue *funnel_shift(const Expansion *e, LirOp forth, LirValue *leading, LirValue *trailing)
{
    if (e->width == 1)
        return leading;
    LirOp back = forth == LIR_SHL ? LIR_LSHR : LIR_SHL;
    LirValue *amount = lir_operand(e->call, 2);
    amount = has_several_bits(e->width) ? lir_binary_int(e->b, LIR_UREM, amount, e->width)
                                        : lir_binary_int(e->b, LIR_AND, amount, e->width - 1);
    LirValue *rest = lir_binary(e->b, LIR_SUB, number(e, e->width - 1), amount);
    LirValue *entering = lir_binary(e->b, back, lir_binary_int(e->b, back, trailing, 1), rest);
    return lir_binary(e->b, LIR_OR, lir_binary(e->b, forth, leading, amount), entering);
}

static LirValue *expand_fshl(const Expansion *e)
{
    return funnel_shift(e, LIR_SHL, e->x, e->y);
}

static LirValue *expand_fshr(const Expansion *e)
{
    return funnel_shift(e, LIR_LSHR, e->y, e->x);
}

/* Overflow and saturation. */

static LirValue *product_overflows(const Expansion *e, LirValue *product)
{
    LirBuilder *b = e->b;
    LirValue *high;
    if (e->l->is_shader || e->width == 1 || legal_is_odd_int(e->l, e->type) || legal_is_odd_vector(e->l, e->type)) {
        LirType doubled = lir_type_like(b->module, e->type, lir_int_type(b->module, 2 * e->width));
        LirValue *left = lir_resize(b, e->x, doubled, e->is_signed);
        LirValue *whole = lir_binary(b, LIR_MUL, left, lir_resize(b, e->y, doubled, e->is_signed));
        high = lir_cast(b, LIR_TRUNC, lir_binary_int(b, LIR_LSHR, whole, e->width), e->type);
    } else {
        high = LEGAL_OPENCL(b, e->is_signed ? OpenCL_s_mul_hi : OpenCL_u_mul_hi, e->type, e->x, e->y);
    }
    return lir_compare(b, LIR_NE, high,
                       e->is_signed ? lir_binary_int(b, LIR_ASHR, product, e->width - 1) : number(e, 0));
}

static LirValue *overflows(const Expansion *e, LirOp op, LirValue *result)
{
    if (op == LIR_MUL)
        return product_overflows(e, result);
    if (op == LIR_SHL)
        return lir_compare(e->b, LIR_NE, lir_binary(e->b, e->is_signed ? LIR_ASHR : LIR_LSHR, result, e->y), e->x);
    /* A sum should fall below `x`, and a difference rise above it, just when `y` is negative. */
    LirValue *went_back = op == LIR_ADD ? is_less(e, result, e->x) : is_less(e, e->x, result);
    return e->is_signed ? lir_binary(e->b, LIR_XOR, went_back, is_negative(e, e->y)) : went_back;
}

static LirValue *with_overflow(const Expansion *e, LirOp op)
{
    LirValue *result = lir_binary(e->b, op, e->x, e->y);
    return legal_compose(e->b, e->call->type, (LirValue *[]){result, overflows(e, op, result)});
}

static LirValue *saturated(const Expansion *e, LirOp op)
{
    LirValue *result = lir_binary(e->b, op, e->x, e->y), *limit = ones(e, op == LIR_SUB ? 0 : e->width);
    if (e->is_signed) {
        LirValue *least = legal_sign_bit(e->l->module, e->type), *most = ones(e, e->width - 1);
        limit = lir_select(e->b, is_negative(e, e->x), least, most);
    }
    return lir_select(e->b, overflows(e, op, result), limit, result);
}

/* Reductions go from the first lane to the last, as a float's must. */
static LirValue *reduce(const Expansion *e, Str operation)
{
    static const struct {
        char name[12], intrinsic[8];
        LirOp op;
    } STEPS[] = {
        {"add", "", LIR_ADD}, {"mul", "", LIR_MUL},    {"and", "", LIR_AND},    {"or", "", LIR_OR},
        {"xor", "", LIR_XOR}, {"fadd", "", LIR_FADD},  {"fmul", "", LIR_FMUL},  {"smax", "smax"},
        {"smin", "smin"},     {"umax", "umax"},        {"umin", "umin"},        {"fmax", "maxnum"},
        {"fmin", "minnum"},   {"fmaximum", "maximum"}, {"fminimum", "minimum"},
    };
    for (size_t step = 0; step < COUNT_OF(STEPS); step++) {
        if (!str_is(operation, STEPS[step].name))
            continue;
        LirValue *vector = e->y ? e->y : e->x, *total = e->y ? e->x : lir_extract(e->b, vector, 0);
        for (uint32_t i = !e->y; i < vector->type->count; i++) {
            LirValue *lane = lir_extract(e->b, vector, i);
            total = *STEPS[step].intrinsic
                        ? legal_intrinsic(e->l, e->b, STEPS[step].intrinsic, lane->type, LIR_LIST(total, lane))
                        : lir_binary(e->b, STEPS[step].op, total, lane);
        }
        return total;
    }
    return NULL;
}

static LirValue *expand_either_sign(const Expansion *e, Str name)
{
    static const struct {
        char name[4];
        LirOp op;
    } OPS[] = {{"add", LIR_ADD}, {"sub", LIR_SUB}, {"mul", LIR_MUL}, {"shl", LIR_SHL}};
    for (size_t i = 0; i < COUNT_OF(OPS); i++) {
        if (!str_starts_with(name, OPS[i].name))
            continue;
        Str variant = str_skip(name, strlen(OPS[i].name));
        if (str_is(variant, ".with.overflow"))
            return with_overflow(e, OPS[i].op);
        if (str_is(variant, ".sat"))
            return saturated(e, OPS[i].op);
    }
    if (str_is(name, "min"))
        return expand_min(e);
    if (str_is(name, "max"))
        return expand_max(e);
    return str_is(name, "cmp") ? expand_cmp(e) : NULL;
}

LirValue *legal_expand_integer(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name)
{
    static const struct {
        char name[12];
        LirValue *(*expand)(const Expansion *e);
    } EXPANSIONS[] = {
        {"abs", expand_abs},     {"ctpop", expand_ctpop},           {"ctlz", expand_ctlz}, {"cttz", expand_cttz},
        {"bswap", expand_bswap}, {"bitreverse", expand_bitreverse}, {"fshl", expand_fshl}, {"fshr", expand_fshr},
    };
    if (!call->count)
        return NULL;
    LirValue *x = lir_operand(call, 0), *y = call->count > 1 ? lir_operand(call, 1) : NULL;
    Expansion e = {l, b, call, x, y, x->type, lir_scalar_of(x->type)->width, name.data[0] == 's'};
    if (str_starts_with(name, "vector.reduce."))
        return reduce(&e, str_skip(name, strlen("vector.reduce.")));
    for (size_t i = 0; i < COUNT_OF(EXPANSIONS); i++)
        if (str_is(name, EXPANSIONS[i].name))
            return EXPANSIONS[i].expand(&e);
    return name.data[0] == 's' || name.data[0] == 'u' ? expand_either_sign(&e, str_skip(name, 1)) : NULL;
}
