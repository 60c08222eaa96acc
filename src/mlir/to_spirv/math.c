/* The ops that are primitives of spirv/semantics: all of math, and a few more. That knows their twins in OpenCL.std and
 * GLSL.std.450, and the formulas for what those lack or leave undefined; this file emits what it asks for. */
#include "mlir/to_spirv/converter.h"

#include "mlir/tree/numbers.h"

typedef struct SpirvEmitter {
    Emitter base;
    SpirvConverter *c;
    bool is_precise; /* The formula relies on each rounding. */
} SpirvEmitter;

static SpirvConverter *converter_of(Emitter *e)
{
    return ((SpirvEmitter *)e)->c;
}

static void *emit_constant(Emitter *e, ExprType type, uint64_t bits)
{
    return spirv_bits(converter_of(e), mlir_type_of_expr(converter_of(e)->tree, type), bits);
}

static void *emit_part(Emitter *e, Expr whole, uint32_t index)
{
    return spirv_extract(converter_of(e), whole.value, index);
}

static MlirOp *emit_op(Emitter *e, uint32_t code, ExprType type, const Expr *arguments, uint32_t count)
{
    SpirvConverter *c = converter_of(e);
    MlirValue **operands = mlir_values_of_exprs(e, arguments, count);
    return spirv_op(c, code, mlir_type_of_expr(c->tree, type), operands, count);
}

static void *emit_composite(Emitter *e, ExprType type, const Expr *parts)
{
    return spirv_checked(converter_of(e), emit_op(e, MLIR_CompositeConstruct, type, parts, type.lanes));
}

/* Whether the target has the type. A formula that wants one that it lacks must take another way. */
static bool is_native(SpirvConverter *c, ExprType type)
{
    const MlirType *scalar = mlir_scalar_of(mlir_type_of_expr(c->tree, type));
    return !spirv_type_fault(c, scalar) && spirv_lane_type(c, scalar) == scalar;
}

static Expr emit_primitive(Emitter *e, Primitive primitive, ExprType result, const Expr *arguments)
{
    SpirvConverter *c = converter_of(e);
    uint32_t count = primitives[primitive].arity;
    Twin twin = twin_of(primitive, e->is_shader, arguments[count - 1].type);
    if (twin.set == KindNone || !is_native(c, result))
        return EXPR_FAILURE;
    if (twin.set != KindOp)
        return expr_of(result, spirv_extended(c, twin.opcode, mlir_values_of_exprs(e, arguments, count), count));
    uint32_t code = mlir_code_of_instruction(KindOp, twin.opcode);
    if (code == MLIR_CODE_COUNT)
        return EXPR_FAILURE;
    MlirOp *op = emit_op(e, code, result, arguments, count);
    if (((SpirvEmitter *)e)->is_precise && primitive >= PRIM_fadd && primitive <= PRIM_fmul)
        mlir_set(c->tree, op, "no_contraction", mlir_unit_attr());
    return expr_of(result, spirv_checked(c, op));
}

/* The bits above a narrow integer are zeros here, which are no part of the number. */
static Expr on_integer(Emitter *e, const Elementwise *op, Primitive primitive)
{
    SpirvConverter *c = converter_of(e);
    if (primitive == PRIM_srem) {
        Expr dividend = mlir_expr(spirv_extend(c, op->operands[0], op->scalars[0], UPPER_SIGN));
        return EXPR_APPLY(e, srem, dividend, mlir_expr(spirv_extend(c, op->operands[1], op->scalars[1], UPPER_SIGN)));
    }
    Expr x =
        mlir_expr(spirv_extend(c, op->operands[0], op->scalars[0], primitive == PRIM_abs ? UPPER_SIGN : UPPER_ZEROS));
    uint32_t width = spirv_width(c, op->result_scalar), spare = x.type.width - width;
    if (spare && primitive == PRIM_cttz)
        x = EXPR_APPLY(e, or, x, expr_bits(x.type, ~low_bits(width)));
    x = expr_apply(e, primitive, &x, x.type);
    return spare && primitive == PRIM_ctlz ? EXPR_APPLY(e, sub, x, expr_bits(x.type, spare)) : x;
}

static Expr on_floats(Emitter *e, const Elementwise *op, Primitive primitive)
{
    Expr x[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < op->count; i++) {
        bool is_exponent = primitive == PRIM_powi && i;
        x[i] = mlir_expr(is_exponent ? spirv_extend(converter_of(e), op->operands[i], op->scalars[i], UPPER_SIGN)
                                     : op->operands[i]);
    }
    return expr_apply(e, primitive, x, x->type);
}

/* NULL if the target has no way to compute it. */
static MlirValue *apply_primitive(SpirvEmitter *e, const Elementwise *op, Primitive primitive)
{
    bool is_integer = primitives[primitive].typing == TYPING_INTEGERS;
    Expr result = is_integer ? on_integer(&e->base, op, primitive) : on_floats(&e->base, op, primitive);
    if (expr_failed(result))
        return NULL;
    MlirValue *value = expr_value(&e->base, result);
    return is_integer ? spirv_truncate(e->c, value, op->result_scalar) : value;
}

static Primitive primitive_of_op(uint32_t code)
{
    Str name = str_of(mlir_info(code)->name);
    switch (code) {
    case MLIR_arith_maximumf: return PRIM_maximum;
    case MLIR_arith_minimumf: return PRIM_minimum;
    case MLIR_arith_maxnumf: return PRIM_maxnum;
    case MLIR_arith_minnumf: return PRIM_minnum;
    case MLIR_arith_remsi: return PRIM_srem;
    case MLIR_vector_fma: return PRIM_fmuladd;
    default: return str_starts_with(name, "math.") ? primitive_of_math_op(str_skip(name, strlen("math."))) : PRIM_NONE;
    }
}

MlirValue *spirv_math(SpirvConverter *c, Elementwise *op)
{
    bool is_shader = !c->target.is_kernel;
    Primitive primitive = primitive_of_op(op->code);
    if (primitive == PRIM_fma && is_shader &&
        (spirv_has_fast_math_flag(c, "reassoc") || spirv_has_fast_math_flag(c, "afn")))
        primitive = PRIM_fmuladd;
    SpirvEmitter e = {{c->arena, emit_constant, emit_primitive, emit_part, emit_composite, .is_shader = is_shader,
                       .is_finite = spirv_has_fast_math_flag(c, "nnan") && spirv_has_fast_math_flag(c, "ninf")},
                      c,
                      primitive == PRIM_fma};
    if (op->code != MLIR_math_sincos)
        return primitive ? apply_primitive(&e, op, primitive) : NULL;
    op->second_result = apply_primitive(&e, op, PRIM_cos);
    return op->second_result ? apply_primitive(&e, op, PRIM_sin) : NULL;
}
