/* Expands an ordinary instruction that LLVM lacks into scalar code, by its meaning in spirv/semantics.
 *
 * The emitter here adds what is the CPU's own: library.c for the transcendental functions, the rounding that a
 * decoration or an execution mode asks for, and halves that are computed as floats. */
#include "run/compiler/builtins/real.h"

#include "llvm/lir/emitter.h"

typedef struct CpuEmitter {
    LirEmitter lir;
    Flattener *f;
    LirSpirv op;
    bool widens; /* The instruction's halves stand as floats. */
} CpuEmitter;

static bool is_core(LirSpirv op, Opcode opcode)
{
    return op.set == KindOp && op.opcode == opcode;
}

static uint32_t rounding_for(const CpuEmitter *e, LirType type)
{
    if (e->op.rounding)
        return e->op.rounding - 1u;
    if (is_core(e->op, OpQuantizeToF16)) /* No mode applies to it. */
        return FPRoundingModeRTE;
    return flat_rounding_mode(e->f, e->widens && type == e->f->module->f32 ? e->f->module->f16 : type);
}

/* A float would round the sum of halves twice. */
static LirValue *fused_halves(LirBuilder *b, LirValue **x)
{
    for (int i = 0; i < 3; i++)
        x[i] = lir_cast(b, LIR_FPEXT, x[i], b->module->f64);
    return flat_narrow_float(b, fused(b, x[0], x[1], x[2]), b->module->f16, FPRoundingModeRTE);
}

/* NULL for a primitive whose expansion is to be used. */
static LirValue *emit_scalar(CpuEmitter *e, Primitive primitive, LirType type, LirValue **x)
{
    Flattener *f = e->f;
    LirBuilder *b = &f->b;
    LirValue *result = flat_expand_directed(f, primitive, type, x, rounding_for(e, type));
    result = result ? result : flat_expand_shortcut(f, primitive, x[0], x[1]);
    result = result ? result : real_elementary(f, primitive, x[0]);
    result = result ? result : real_function(b, primitive, x[0], x[1]);
    if (result || primitives[primitive].origin == ORIGIN_OWN)
        return result;
    switch (primitive) {
    case PRIM_ldexp:
    case PRIM_fptosi_sat: /* LLVM would do these lane by lane. */
    case PRIM_fptoui_sat: return NULL;
    case PRIM_fptosi:
    case PRIM_fptoui: return lir_emit(b, LIR_FREEZE, type, LIR_LIST(lir_primitive(b, primitive, type, x)));
    case PRIM_fptrunc: return flat_narrow_float(b, x[0], type, FPRoundingModeRTE);
    case PRIM_fpext: return lir_cast(b, LIR_FPEXT, e->op.set == KindGLSL ? flat_flushed(f, x[0]) : x[0], type);
    case PRIM_fma: return type == f->module->f16 ? fused_halves(b, x) : lir_primitive(b, primitive, type, x);
    default: return lir_primitive(b, primitive, type, x);
    }
}

static Expr emit_primitive(Emitter *emitter, Primitive primitive, ExprType result, const Expr *arguments)
{
    CpuEmitter *e = (CpuEmitter *)emitter;
    LirValue *x[MOST_PRIMITIVE_ARGUMENTS] = {expr_value(emitter, arguments[0])};
    for (uint32_t i = 1; i < primitives[primitive].arity; i++)
        x[i] = expr_value(emitter, arguments[i]);
    return expr_of(result, emit_scalar(e, primitive, lir_type_of_expr(e->f->module, result), x));
}

/* All but those whose result depends on the format's own bits, or that must round only once. */
static bool computes_in_floats(LirSpirv op)
{
    // clang-format off
    switch (op.set == KindOpenCL ? op.opcode : OpenCL_acos) {
    case OpenCL_nextafter: case OpenCL_fract: case OpenCL_fma: case OpenCL_nan:
    case OpenCL_bitselect: case OpenCL_select: case OpenCL_shuffle: case OpenCL_shuffle2:
        return false;
    default:
        return op.set != KindOp;
    }
    // clang-format on
}

static ExprType widened_type(const CpuEmitter *e, ExprType type)
{
    if (e->widens && type.kind == EXPR_FLOAT && type.format == FLOAT_HALF) {
        type.format = FLOAT_SINGLE;
        type.width = 32;
    }
    return type;
}

static Expr expr_of_scalars(CpuEmitter *e, ExprType type, LirValue *const *scalars)
{
    if (!type.lanes)
        return lir_expr(e->widens ? widened(&e->f->b, scalars[0]) : scalars[0]);
    uint32_t count = type.columns ? type.columns : type.lanes;
    Expr *parts = NEW_UNSET(e->f->k->scratch, Expr, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = type.columns ? expr_of_scalars(e, in_lanes(type, type.lanes), scalars + (size_t)i * type.lanes)
                                : expr_of_scalars(e, in_lanes(type, 0), scalars + i);
    return expr_of_parts(widened_type(e, type), parts);
}

static void append_scalars(CpuEmitter *e, LirValues *scalars, Expr x)
{
    Emitter *emitter = &e->lir.base;
    for (uint32_t i = 0; i < (x.type.columns ? x.type.columns : x.type.lanes); i++)
        append_scalars(e, scalars, expr_part(emitter, x, i));
    if (x.type.lanes)
        return;
    if (e->widens && x.type.kind == EXPR_FLOAT)
        x = expr_convert(emitter, PRIM_fptrunc, x, expr_float_type(FLOAT_HALF));
    vec_push(emitter->arena, scalars, expr_value(emitter, x));
}

/* What a decoration changes in a conversion, beside the rounding of a float: one to an integer then always saturates.
 */
static Expr saturating_conversion(CpuEmitter *e, Expr x, ExprType type)
{
    static const uint8_t roundings[] = {[FPRoundingModeRTE] = PRIM_roundeven,
                                        [FPRoundingModeRTZ] = PRIM_trunc,
                                        [FPRoundingModeRTP] = PRIM_ceil,
                                        [FPRoundingModeRTN] = PRIM_floor};
    Emitter *emitter = &e->lir.base;
    bool is_signed = e->op.opcode == OpConvertFToS || e->op.opcode == OpSConvert;
    if (x.type.kind == EXPR_INTEGER)
        return expr_convert(emitter, is_signed ? PRIM_resize_ssat : PRIM_resize_usat, x, type);
    x = expr_widened(emitter, x);
    if (e->op.rounding)
        x = expr_convert(emitter, (Primitive)roundings[e->op.rounding - 1], x, x.type);
    return expr_convert(emitter, is_signed ? PRIM_fptosi_sat : PRIM_fptoui_sat, x, type);
}

static uint32_t apply_instruction(CpuEmitter *e, ExprType type, const Expr *x, uint32_t count, Expr *results)
{
    LirSpirv op = e->op;
    if (is_core(op, OpConvertFToS) || is_core(op, OpConvertFToU) ||
        (op.saturated && (is_core(op, OpSConvert) || is_core(op, OpUConvert)))) {
        results[0] = saturating_conversion(e, x[0], type);
        return !expr_failed(results[0]);
    }
    /* GLSL's Pow is undefined for the special cases, as OpenCL's native one is. */
    if (op.set == KindGLSL && op.opcode == GLSL_Pow)
        op = (LirSpirv){OpenCL_native_powr, KindOpenCL};
    return meaning_apply(&e->lir.base, (Kind)op.set, op.opcode, type, x, count, results);
}

/* It goes after the first in a struct, or else to the pointer that is the last operand. */
static void give_second_result(CpuEmitter *e, Call call, LirValues *scalars, Expr second)
{
    Flattener *f = e->f;
    LirType type = call.inst->type;
    LirValues others = {0};
    append_scalars(e, &others, second);
    for (uint32_t i = 0; i < others.count; i++) {
        LirValue *scalar = others.items[i];
        if (type->kind == LIR_TYPE_STRUCT)
            vec_push(f->k->scratch, scalars, lir_resize(&f->b, scalar, lir_scalar_of(type->members[1]), true));
        else
            lir_store(&f->b, flat_offset_pointer(f, argument(call, call.inst->count - 1), i * scalar->type->size),
                      scalar, 0);
    }
}

bool flat_expand_meaning(Flattener *f, Call call, Parts *result)
{
    const LirValue *inst = call.inst;
    if (!has_meaning((Kind)inst->spirv.set, call.opcode) || inst->count - 1 >= MOST_MEANING_OPERANDS)
        return false;
    bool of_halves = argument(call, 0)->type == f->module->f16;
    CpuEmitter e = {lir_emitter(f->k->scratch, &f->b, emit_primitive), f, inst->spirv,
                    of_halves && computes_in_floats(inst->spirv)};
    e.lir.base.compose = NULL;
    Expr x[MOST_MEANING_OPERANDS], results[MOST_RESULTS];
    for (uint32_t i = 0; i < inst->count; i++) {
        ExprType type = lir_expr_type(lir_operand(inst, i)->type);
        x[i] = type.kind == EXPR_NONE ? EXPR_FAILURE : expr_of_scalars(&e, type, call.arguments[i].items);
    }
    bool is_pair = inst->type->kind == LIR_TYPE_STRUCT && inst->type->count == MOST_RESULTS;
    ExprType type = widened_type(&e, lir_expr_type(is_pair ? inst->type->members[0] : inst->type));
    uint32_t count = apply_instruction(&e, type, x, inst->count, results);
    if (!count)
        return false;
    LirValues scalars = {0};
    append_scalars(&e, &scalars, results[0]);
    if (count > 1)
        give_second_result(&e, call, &scalars, results[1]);
    *result = (Parts){scalars.items, scalars.count};
    return true;
}
