/* Applies a primitive: checks its types, spreads it over lanes, and then folds, emits or expands it. */
#include "spirv/semantics/expr.h"

#include "spirv/semantics/internal.h"

/* No expansion is this deep, but two primitives may each expand to the other, for an emitter that has either. */
enum { MOST_DEPTH = 8 };

Expr expr_part(Emitter *e, Expr whole, uint32_t index)
{
    ExprType type = in_lanes(whole.type, whole.type.columns ? whole.type.lanes : 0);
    if (!whole.type.lanes)
        return whole;
    if (index >= part_count(whole.type))
        return EXPR_FAILURE;
    if (whole.parts)
        return whole.parts[index];
    return whole.is_known ? expr_bits(type, whole.bits) : expr_of(type, e->part(e, whole, index));
}

Expr expr_compose(Emitter *e, const Expr *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (expr_failed(parts[i]) || !same_expr_type(parts[i].type, parts[0].type))
            return EXPR_FAILURE;
    ExprType type = parts[0].type;
    if (type.lanes)
        type.columns = (uint16_t)count;
    else
        type.lanes = count;
    return e->compose ? expr_of(type, e->compose(e, type, parts)) : expr_of_parts(type, parts);
}

Expr expr_splat(Emitter *e, Expr x, uint32_t lanes)
{
    if (x.type.lanes || !lanes)
        return x;
    if (x.is_known)
        return expr_bits(in_lanes(x.type, lanes), x.bits);
    Expr *copies = NEW_UNSET(e->arena, Expr, lanes);
    for (uint32_t i = 0; i < lanes; i++)
        copies[i] = x;
    return expr_compose(e, copies, lanes);
}

Expr expr_widened(Emitter *e, Expr x)
{
    if (x.type.width >= 32)
        return x;
    return x.type.kind == EXPR_FLOAT ? expr_convert(e, PRIM_fpext, x, expr_float_type(FLOAT_SINGLE))
                                     : expr_convert(e, PRIM_sext, x, expr_int_type(32));
}

static ExprType only_if(bool holds, ExprType type)
{
    return holds ? type : (ExprType){0};
}

/* The components of the result, or EXPR_NONE if the primitive does not take such arguments. */
static ExprType result_components(Primitive primitive, const Expr *x, ExprType to)
{
    const PrimitiveInfo *info = &primitives[primitive];
    ExprType first = x[0].type, last = x[info->arity - 1].type;
    if (info->typing == TYPING_CHOICE)
        return only_if(first.width == 1 && same_components(x[1].type, last), last);
    bool of_floats = first.kind == EXPR_FLOAT, of_integers = first.kind == EXPR_INTEGER;
    if (info->typing == TYPING_FLOAT_AND_INTEGER)
        return only_if(of_floats && last.kind == EXPR_INTEGER, first);
    if (!same_components(first, last) || !same_components(first, x[info->arity / 2].type))
        return (ExprType){0};
    switch (info->typing) {
    case TYPING_INTEGERS: return only_if(of_integers, first);
    case TYPING_FLOATS: return only_if(of_floats, first);
    case TYPING_INTEGER_TEST: return only_if(of_integers, expr_int_type(1));
    case TYPING_FLOAT_TEST: return only_if(of_floats, expr_int_type(1));
    case TYPING_INTEGER_TO_INTEGER: return only_if(of_integers && to.kind == EXPR_INTEGER, to);
    case TYPING_INTEGER_TO_FLOAT: return only_if(of_integers && to.kind == EXPR_FLOAT, to);
    case TYPING_FLOAT_TO_INTEGER: return only_if(of_floats && to.kind == EXPR_INTEGER, to);
    case TYPING_FLOAT_TO_FLOAT: return only_if(of_floats && to.kind == EXPR_FLOAT, to);
    default: return only_if(first.width == to.width, to);
    }
}

static Expr apply_to_parts(Emitter *e, Primitive primitive, const Expr *x, ExprType result, uint32_t count)
{
    Expr *parts = NEW_UNSET(e->arena, Expr, count);
    for (uint32_t part = 0; part < count; part++) {
        Expr arguments[MOST_PRIMITIVE_ARGUMENTS] = {0};
        for (uint32_t i = 0; i < primitives[primitive].arity; i++)
            arguments[i] = expr_part(e, x[i], part);
        parts[part] = expr_apply(e, primitive, arguments, result);
    }
    return expr_compose(e, parts, count);
}

/* A formula for shaders is made for single precision. */
static Expr apply_widened(Emitter *e, Primitive primitive, const char *formula, ExprType result, const Expr *x)
{
    Expr wide[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < primitives[primitive].arity; i++)
        wide[i] = x[i].type.kind == EXPR_FLOAT ? expr_widened(e, x[i]) : x[i];
    ExprType type = result.kind == EXPR_FLOAT ? wide[0].type : result;
    Expr value = formula_of_primitive(e, primitive, formula, type, wide);
    return result.kind == EXPR_FLOAT ? expr_convert(e, PRIM_fptrunc, value, result) : value;
}

static Expr emit_or_expand(Emitter *e, Primitive primitive, ExprType result, const Expr *x)
{
    const char *guard = e->is_shader && !e->is_finite ? twin_guard(primitive) : NULL;
    const char *mend = e->is_shader ? twin_mend(primitive) : NULL;
    if (guard)
        return formula_of_primitive(e, primitive, guard, result, x);
    Expr value = e->apply && !mend ? e->apply(e, primitive, result, x) : EXPR_FAILURE;
    if (!expr_failed(value))
        return value;
    const char *stand_in = e->is_shader && !mend ? shader_formula(primitive) : mend;
    if (stand_in && primitive_is_transcendental(primitive) && result.width > 32)
        return EXPR_FAILURE;
    if (stand_in)
        return apply_widened(e, primitive, stand_in, result, x);
    const char *formula = expansion_formula(primitive);
    return formula ? formula_of_primitive(e, primitive, formula, result, x) : expand_bits(e, primitive, x[0]);
}

/* A failure unless all arguments are known. */
static Expr fold(const Emitter *e, Primitive primitive, ExprType result, const Expr *x)
{
    uint64_t arguments[MOST_PRIMITIVE_ARGUMENTS] = {0}, bits;
    for (uint32_t i = 0; i < primitives[primitive].arity; i++) {
        if (!x[i].is_known)
            return EXPR_FAILURE;
        arguments[i] = x[i].bits;
    }
    if (primitive_fold(primitive, x[0].type, result, arguments, &bits))
        return expr_bits(result, bits);
    if (!e->apply || x[0].type.width > 64)
        return EXPR_FAILURE;
    /* A known vector is one number in every lane, so one lane is evaluated. */
    Expr lane[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < primitives[primitive].arity; i++)
        lane[i] = expr_bits(in_lanes(x[i].type, 0), x[i].bits);
    Expr value = emit_or_expand(&(Emitter){.arena = e->arena, .depth = e->depth}, primitive, in_lanes(result, 0), lane);
    return value.is_known ? expr_bits(result, value.bits) : EXPR_FAILURE;
}

static Expr apply_in_lanes(Emitter *e, Primitive primitive, ExprType result, const Expr *arguments)
{
    Expr value = fold(e, primitive, result, arguments), x[MOST_PRIMITIVE_ARGUMENTS] = {0};
    if (!expr_failed(value) || e->depth == MOST_DEPTH)
        return value;
    for (uint32_t i = 0; i < primitives[primitive].arity; i++)
        x[i] = expr_splat(e, arguments[i], result.lanes);
    e->depth++;
    value = emit_or_expand(e, primitive, result, x);
    e->depth--;
    return value;
}

static Expr resize(Emitter *e, Primitive primitive, ExprType result, Expr x)
{
    bool is_float = result.kind == EXPR_FLOAT;
    if (same_components(x.type, result))
        return x;
    if (primitive == PRIM_bitcast)
        return apply_in_lanes(e, primitive, result, &x);
    /* Of two formats of one width, neither holds the other. */
    if (x.type.width == result.width)
        return expr_convert(e, PRIM_fptrunc, expr_widened(e, x), result);
    if (result.width < x.type.width)
        return apply_in_lanes(e, is_float ? PRIM_fptrunc : PRIM_itrunc, result, &x);
    Primitive extension = primitive == PRIM_sext ? PRIM_sext : PRIM_zext;
    return apply_in_lanes(e, is_float ? PRIM_fpext : extension, result, &x);
}

Expr expr_apply(Emitter *e, Primitive primitive, const Expr *arguments, ExprType to)
{
    if (primitive == PRIM_select && arguments[0].is_known && arguments[0].type.width == 1)
        return expr_splat(e, arguments[arguments[0].bits ? 1 : 2], arguments[0].type.lanes);
    ExprType result = in_lanes(result_components(primitive, arguments, to), 0);
    if (result.kind == EXPR_NONE)
        return EXPR_FAILURE;
    for (uint32_t i = 0; i < primitives[primitive].arity; i++) {
        ExprType type = arguments[i].type;
        if (result.lanes && type.lanes && type.lanes != result.lanes)
            return EXPR_FAILURE;
        result.lanes = MAX(result.lanes, type.lanes);
        result.columns = MAX(result.columns, type.columns);
    }
    if (result.columns || (result.lanes && !e->compose))
        return apply_to_parts(e, primitive, arguments, result, part_count(result));
    if (primitive_resizes(primitive) || primitive == PRIM_bitcast)
        return resize(e, primitive, result, arguments[0]);
    if (primitive == PRIM_urem && arguments[1].is_known && is_power_of_two(arguments[1].bits))
        return EXPR_APPLY(e, and, arguments[0], expr_bits(arguments[1].type, arguments[1].bits - 1));
    return apply_in_lanes(e, primitive, result, arguments);
}

Expr expr_apply_twin(Emitter *e, Primitive primitive, const Expr *arguments)
{
    ExprType result = in_lanes(result_components(primitive, arguments, (ExprType){0}), arguments->type.lanes);
    return result.kind == EXPR_NONE ? EXPR_FAILURE : e->apply(e, primitive, result, arguments);
}
