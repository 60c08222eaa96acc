/* LLVM's intrinsics that tell of overflow, saturating shifts and reductions, as plain code for any width and any number
 * of lanes. */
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

static LirValue *product_overflows(const Expansion *e, LirValue *product)
{
    LirBuilder *b = e->b;
    LirValue *high =
        legal_primitive(e->l, b, e->is_signed ? PRIM_smulh : PRIM_umulh, e->type, (LirValue *[]){e->x, e->y});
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

static LirValue *saturated_shift(const Expansion *e)
{
    LirValue *result = lir_binary(e->b, LIR_SHL, e->x, e->y), *limit = ones(e, e->width);
    if (e->is_signed) {
        LirValue *least = legal_sign_bit(e->l->module, e->type), *most = ones(e, e->width - 1);
        limit = lir_select(e->b, is_negative(e, e->x), least, most);
    }
    return lir_select(e->b, overflows(e, LIR_SHL, result), limit, result);
}

/* Reductions go from the first lane to the last, as a float's must. */
static LirValue *reduce(const Expansion *e, Str operation)
{
    static const struct {
        char name[9];
        uint8_t primitive;
    } RENAMED[] = {
        {"fmax", PRIM_maxnum}, {"fmin", PRIM_minnum}, {"fmaximum", PRIM_maximum}, {"fminimum", PRIM_minimum}};
    Primitive step = primitive_named(operation);
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++)
        step = str_is(operation, RENAMED[i].name) ? (Primitive)RENAMED[i].primitive : step;
    if (primitives[step].arity != 2)
        return NULL;
    LirValue *vector = e->y ? e->y : e->x, *total = e->y ? e->x : lir_extract(e->b, vector, 0);
    for (uint32_t i = !e->y; total && i < vector->type->count; i++)
        total = legal_primitive(e->l, e->b, step, total->type, (LirValue *[]){total, lir_extract(e->b, vector, i)});
    return total;
}

LirValue *legal_expand_integer(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name)
{
    if (!call->count)
        return NULL;
    LirValue *x = lir_operand(call, 0), *y = call->count > 1 ? lir_operand(call, 1) : NULL;
    Expansion e = {l, b, call, x, y, x->type, lir_scalar_of(x->type)->width, name.data[0] == 's'};
    if (str_starts_with(name, "vector.reduce."))
        return reduce(&e, str_skip(name, strlen("vector.reduce.")));
    Str operation = name.data[0] == 's' || name.data[0] == 'u' ? str_skip(name, 1) : STR("");
    if (str_is(operation, "add.with.overflow"))
        return with_overflow(&e, LIR_ADD);
    if (str_is(operation, "sub.with.overflow"))
        return with_overflow(&e, LIR_SUB);
    if (str_is(operation, "mul.with.overflow"))
        return with_overflow(&e, LIR_MUL);
    return str_is(operation, "shl.sat") ? saturated_shift(&e) : NULL;
}
