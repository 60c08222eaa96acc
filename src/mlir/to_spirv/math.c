/* Patterns for the math dialect, whose ops are primitives of spirv/semantics. That knows their twins in OpenCL.std and
 * GLSL.std.450, and the formulas for what those lack or leave undefined; this file emits what it asks for. */
#include "mlir/to_spirv/legalizer.h"

#include "mlir/tree/numbers.h"

/* The bits of #arith.fastmath. */
enum { FAST_REASSOC = 1 << 0, FAST_NO_NANS = 1 << 1, FAST_NO_INFS = 1 << 2, FAST_APPROXIMATE = 1 << 6 };

typedef struct SpirvEmitter {
    Emitter base;
    Legalizer *l;
    bool is_precise; /* The formula relies on each rounding. */
} SpirvEmitter;

static Legalizer *legalizer_of(Emitter *e)
{
    return ((SpirvEmitter *)e)->l;
}

static void *emit_constant(Emitter *e, ExprType type, uint64_t bits)
{
    return legal_bits(legalizer_of(e), mlir_type_of_expr(legalizer_of(e)->tree, type), bits);
}

static void *emit_part(Emitter *e, Expr whole, uint32_t index)
{
    return legal_extract(legalizer_of(e), whole.value, index);
}

static MlirOp *emit_op(Emitter *e, uint32_t code, ExprType type, const Expr *arguments, uint32_t count)
{
    Legalizer *l = legalizer_of(e);
    MlirValue **operands = mlir_values_of_exprs(e, arguments, count);
    return legal_op(l, code, mlir_type_of_expr(l->tree, type), operands, count);
}

static void *emit_composite(Emitter *e, ExprType type, const Expr *parts)
{
    return legal_checked(legalizer_of(e), emit_op(e, MLIR_CompositeConstruct, type, parts, type.lanes));
}

static Expr emit_primitive(Emitter *e, Primitive primitive, ExprType result, const Expr *arguments)
{
    Legalizer *l = legalizer_of(e);
    uint32_t count = primitives[primitive].arity;
    Twin twin = twin_of(primitive, e->is_shader, arguments[count - 1].type);
    if (twin.set == KindNone)
        return EXPR_FAILURE;
    if (twin.set != KindOp)
        return expr_of(result, legal_extended(l, twin.opcode, mlir_values_of_exprs(e, arguments, count), count));
    uint32_t code = mlir_code_of_instruction(KindOp, twin.opcode);
    if (code == MLIR_CODE_COUNT)
        return EXPR_FAILURE;
    MlirOp *op = emit_op(e, code, result, arguments, count);
    if (((SpirvEmitter *)e)->is_precise && primitive >= PRIM_fadd && primitive <= PRIM_fmul)
        mlir_set(l->tree, op, "no_contraction", mlir_attr(l->tree, (MlirAttr){.kind = MLIR_ATTR_UNIT}));
    return expr_of(result, legal_checked(l, op));
}

/* The bits above an odd width are zeros here, which are no part of the number. */
static Expr on_integer(Emitter *e, Primitive primitive)
{
    Legalizer *l = legalizer_of(e);
    Expr x = mlir_expr(legal_integer(l, l->op->operands[0], primitive == PRIM_abs ? FILL_SIGN : FILL_ZEROS));
    uint32_t width = legal_width(l, l->op->results[0].type), spare = x.type.width - width;
    if (spare && primitive == PRIM_cttz)
        x = EXPR_APPLY(e, or, x, expr_bits(x.type, ~low_bits(width)));
    x = expr_apply(e, primitive, &x, x.type);
    return spare && primitive == PRIM_ctlz ? EXPR_APPLY(e, sub, x, expr_bits(x.type, spare)) : x;
}

static Expr on_floats(Emitter *e, Primitive primitive)
{
    Legalizer *l = legalizer_of(e);
    Expr x[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < l->op->operand_count; i++)
        x[i] = mlir_expr(primitive == PRIM_powi && i ? legal_integer(l, l->op->operands[i], FILL_SIGN)
                                                     : legal_operand(l, i));
    return expr_apply(e, primitive, x, x->type);
}

static bool apply_op(SpirvEmitter *e, Primitive primitive)
{
    Legalizer *l = e->l;
    bool is_integer = primitives[primitive].typing == TYPING_INTEGERS;
    Expr result = is_integer ? on_integer(&e->base, primitive) : on_floats(&e->base, primitive);
    if (expr_failed(result))
        return false;
    MlirValue *value = expr_value(&e->base, result);
    legal_result(l, is_integer ? legal_narrow(l, value, l->op->results[0].type) : value);
    return true;
}

bool legalize_math(Legalizer *l)
{
    const MlirAttr *fast_math = mlir_get(l->op, "fastmath");
    uint64_t flags = fast_math ? fast_math->bits : 0;
    Primitive primitive = primitive_of_math_op(str_skip(mlir_op_name(l->tree, l->op), strlen("math.")));
    if (primitive == PRIM_fma && !l->is_kernel && flags & (FAST_REASSOC | FAST_APPROXIMATE))
        primitive = PRIM_fmuladd;
    SpirvEmitter e = {{l->arena, emit_constant, emit_primitive, emit_part, emit_composite, .is_shader = !l->is_kernel,
                       .is_finite = flags & FAST_NO_NANS && flags & FAST_NO_INFS},
                      l,
                      primitive == PRIM_fma};
    if (l->op->code == MLIR_math_sincos)
        return apply_op(&e, PRIM_sin) && apply_op(&e, PRIM_cos);
    return primitive && apply_op(&e, primitive);
}
