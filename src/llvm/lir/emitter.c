/* Makes LIR of the constants, parts and primitives that a formula asks for. */
#include "llvm/lir/emitter.h"

enum { MOST_COLUMNS = 16 };

ExprType lir_expr_type(LirType type)
{
    bool is_matrix = type->kind == LIR_TYPE_ARRAY && lir_is_vector(type->element) && type->count - 1 < MOST_COLUMNS;
    LirType column = is_matrix ? type->element : type, scalar = lir_scalar_of(column);
    if (scalar->kind != LIR_TYPE_INT && scalar->kind != LIR_TYPE_FLOAT)
        return (ExprType){0};
    ExprType result = scalar->kind == LIR_TYPE_INT ? expr_int_type(scalar->width) : expr_float_type(scalar->format);
    result.lanes = lir_is_vector(column) ? (uint32_t)column->count : 0;
    result.columns = is_matrix ? (uint16_t)type->count : 0;
    return result;
}

/* The usual ones need no look-up. */
static LirType scalar_type(LirModule *module, ExprType type)
{
    if (type.kind == EXPR_FLOAT)
        return type.format == FLOAT_SINGLE ? module->f32 : lir_float_type(module, (FloatFormat)type.format);
    return type.width == 32 ? module->i32 : lir_int_type(module, type.width);
}

LirType lir_type_of_expr(LirModule *module, ExprType type)
{
    LirType result = scalar_type(module, type);
    result = type.lanes ? lir_vector_type(module, result, type.lanes) : result;
    return type.columns ? lir_array_type(module, result, type.columns) : result;
}

static LirBuilder *builder_of(Emitter *e)
{
    return ((LirEmitter *)e)->b;
}

static void *emit_constant(Emitter *e, ExprType type, uint64_t bits)
{
    LirBuilder *b = builder_of(e);
    if (type.width <= 64 || (int64_t)bits >= 0)
        return lir_int(b->module, lir_type_of_expr(b->module, type), bits);
    uint32_t count = (type.width + 63) / 64;
    uint64_t *words = memset(NEW_UNSET(e->arena, uint64_t, count), UINT8_MAX, count * sizeof *words);
    words[0] = bits;
    LirValue *scalar = lir_wide_int(b->module, lir_int_type(b->module, type.width), words);
    return lir_splat(b, scalar, lir_type_of_expr(b->module, type));
}

static void *emit_part(Emitter *e, Expr whole, uint32_t index)
{
    return lir_extract(builder_of(e), whole.value, index);
}

static void *emit_composite(Emitter *e, ExprType type, const Expr *parts)
{
    LirBuilder *b = builder_of(e);
    LirType whole = lir_type_of_expr(b->module, type);
    LirValue **values = NEW_UNSET(e->arena, LirValue *, whole->count);
    bool is_splat = !type.columns;
    for (uint32_t i = 0; i < whole->count; i++) {
        values[i] = expr_value(e, parts[i]);
        is_splat = is_splat && values[i] == values[0];
    }
    return is_splat ? lir_splat(b, values[0], whole) : lir_compose(b, whole, values);
}

LirEmitter lir_emitter(Arena *scratch, LirBuilder *b, Expr (*apply)(Emitter *, Primitive, ExprType, const Expr *))
{
    return (LirEmitter){{scratch, emit_constant, apply, emit_part, emit_composite}, b};
}

LirValue *lir_primitive(LirBuilder *b, Primitive primitive, LirType type, LirValue *const *x)
{
    if (primitive >= PRIM_add && primitive <= PRIM_frem)
        return lir_binary(b, (LirOp)(primitive - PRIM_add + LIR_ADD), x[0], x[1]);
    if (primitive >= PRIM_eq && primitive <= PRIM_sle)
        return lir_compare(b, (LirPredicate)(primitive - PRIM_eq + LIR_EQ), x[0], x[1]);
    if (primitive >= PRIM_oeq && primitive <= PRIM_fune)
        return lir_compare(b, (LirPredicate)(primitive - PRIM_oeq + LIR_OEQ), x[0], x[1]);
    if (primitive >= PRIM_itrunc && primitive <= PRIM_sitofp)
        return lir_cast(b, (LirOp)(primitive - PRIM_itrunc + LIR_TRUNC), x[0], type);
    const char *name = primitives[primitive].intrinsic;
    switch (primitive) {
    case PRIM_fneg: return lir_emit(b, LIR_FNEG, type, x, 1);
    case PRIM_select: return lir_select(b, x[0], x[1], x[2]);
    case PRIM_bitcast: return lir_cast(b, LIR_BITCAST, x[0], type);
    /* Their flag would make one argument poison. */
    case PRIM_abs:
    case PRIM_ctlz:
    case PRIM_cttz: return lir_intrinsic(b, name, type, LIR_LIST(x[0], lir_zero(b->module, b->module->i1)));
    default: return lir_intrinsic(b, name, type, x, primitives[primitive].arity);
    }
}

Expr lir_apply(LirEmitter *e, Primitive primitive, ExprType result, const Expr *arguments)
{
    LirValue *x[MOST_PRIMITIVE_ARGUMENTS] = {expr_value(&e->base, arguments[0])};
    for (uint32_t i = 1; i < primitives[primitive].arity; i++)
        x[i] = expr_value(&e->base, arguments[i]);
    LirType type = same_expr_type(result, arguments->type) ? x[0]->type : lir_type_of_expr(e->b->module, result);
    return expr_of(result, lir_primitive(e->b, primitive, type, x));
}

static Expr emit_if_in_llvm(Emitter *e, Primitive primitive, ExprType result, const Expr *arguments)
{
    return primitives[primitive].origin == ORIGIN_OWN ? EXPR_FAILURE
                                                      : lir_apply((LirEmitter *)e, primitive, result, arguments);
}

LirEmitter lir_plain_emitter(LirBuilder *b)
{
    return lir_emitter(b->module->arena, b, emit_if_in_llvm);
}
