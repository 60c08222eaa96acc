/* The execution modes that flush denormals to zero, or round arithmetic in a direction.
 *
 * The CPU's own modes stay as they are: they would hold for all widths at once, and upset the functions of the
 * library. So a directed result is made from the nearest one. */
#include "run/compiler/builtins/real.h"

#include "spirv/semantics/rounding.h"
#include "llvm/lir/emitter.h"

/* NULL for a type that can have none. */
static FloatModes *modes_for(Flattener *f, uint32_t width)
{
    return width == 16 || width == 32 || width == 64 ? &f->float_modes[width / 32] : NULL;
}

void flat_read_float_modes(Flattener *f)
{
    const CpuSource *source = f->k->source;
    EACH_ANNOTATION(mode, modes_of(source->annotations, source->entry->function)) {
        FloatModes *modes = modes_for(f, annotation_value(mode, 0));
        switch (modes ? mode->kind : ExecutionModeRoundingModeRTE) {
        case ExecutionModeDenormFlushToZero: modes->flushes = true; break;
        case ExecutionModeRoundingModeRTZ: modes->rounding = FPRoundingModeRTZ; break;
        case ExecutionModeRoundingModeRTPINTEL: modes->rounding = FPRoundingModeRTP; break;
        case ExecutionModeRoundingModeRTNINTEL: modes->rounding = FPRoundingModeRTN; break;
        case ExecutionModeFloatingPointModeALTINTEL:
            flat_refuse(f, (uint32_t)(mode->inst - source->module->words), "the ALT floating-point mode");
        default: break;
        }
    }
}

uint32_t flat_rounding_mode(Flattener *f, LirType type)
{
    return type->kind == LIR_TYPE_FLOAT ? modes_for(f, type->width)->rounding : FPRoundingModeRTE;
}

LirValue *flat_flushed(Flattener *f, LirValue *x)
{
    LirBuilder *b = &f->b;
    if (x->type->kind != LIR_TYPE_FLOAT || !modes_for(f, x->type->width)->flushes)
        return x;
    LirValue *is_tiny = is(b, magnitude(b, x), LIR_OLT, ldexp(1, 1 - float_shape(x->type->format).bias));
    return lir_select(b, is_tiny, with_sign(b, number(b, x, 0), x), x);
}

/* What only moves bits, such as a load or a selection, keeps a denormal. */
static bool computes(const LirValue *inst)
{
    if (inst->op != LIR_SPIRV)
        return (inst->op >= LIR_FADD && inst->op <= LIR_FREM) || inst->op == LIR_FNEG || inst->op == LIR_FPTRUNC ||
               lir_is_intrinsic(inst, "llvm.fma");
    uint32_t opcode = inst->spirv.opcode;
    switch (inst->spirv.set) {
    case KindGLSL: return opcode != GLSL_PackDouble2x32;
    case KindOpenCL: return opcode <= OpenCL_fast_normalize;
    case KindOp: return opcode == OpFConvert || opcode == OpGroupNonUniformFMin || opcode == OpGroupNonUniformFMax;
    default: return false;
    }
}

Parts flat_flush_result(Flattener *f, const LirValue *inst, Parts result)
{
    for (uint32_t i = 0; i < result.count && computes(inst); i++)
        result.items[i] = flat_flushed(f, result.items[i]);
    return result;
}

/* NULL for a primitive that is no arithmetic. */
static Real directed(LirBuilder *b, Primitive primitive, Real *x, uint32_t mode)
{
    LirEmitter e = lir_plain_emitter(b);
    Expr arguments[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < primitives[primitive].arity; i++)
        arguments[i] = lir_expr(x[i]);
    return expr_apply_directed(&e.base, primitive, arguments, mode, 0).value;
}

/* A double holds the product of narrower floats, and rounding twice in one direction equals rounding once. */
static Real directed_fused(Flattener *f, Real *x, uint32_t mode)
{
    LirBuilder *b = &f->b;
    LirType f64 = f->module->f64;
    if (x[0]->type == f64)
        flat_refuse(f, b->word, "a fused multiply-add of doubles that rounds in a direction");
    Real left = lir_cast(b, LIR_FPEXT, x[0], f64), product = times(b, left, lir_cast(b, LIR_FPEXT, x[1], f64));
    return flat_narrow_float(b, directed(b, PRIM_fadd, (Real[]){product, lir_cast(b, LIR_FPEXT, x[2], f64)}, mode),
                             x[0]->type, mode);
}

LirValue *flat_expand_directed(Flattener *f, Primitive primitive, LirType type, LirValue **x, uint32_t mode)
{
    LirBuilder *b = &f->b;
    if (mode == FPRoundingModeRTE)
        return NULL;
    switch (primitive) {
    case PRIM_fma: return directed_fused(f, x, mode);
    case PRIM_fptrunc: return flat_narrow_float(b, x[0], type, mode);
    case PRIM_sitofp:
    case PRIM_uitofp: return real_from_integer(b, x[0], type, primitive == PRIM_sitofp, mode);
    default: return directed(b, primitive, x, mode);
    }
}
