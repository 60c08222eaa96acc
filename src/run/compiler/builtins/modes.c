/* The execution modes that flush denormals to zero, or round arithmetic in a direction.
 *
 * The CPU's own modes stay as they are: they would hold for all widths at once, and upset the functions of the
 * library. A directed result is the nearest one, moved by a step if its exact error shows that it went the wrong way.
 */
#include "run/compiler/builtins/real.h"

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

/* The error of a sum is itself a float, if the operand of greater magnitude is taken first (Dekker, 1971). */
static Real directed_sum(LirBuilder *b, Real x, Real y, uint32_t mode)
{
    LirValue *in_order = lir_compare(b, LIR_OGE, magnitude(b, x), magnitude(b, y));
    Real greater = lir_select(b, in_order, x, y), lesser = lir_select(b, in_order, y, x), sum = plus(b, x, y);
    Real lost = minus(b, lesser, minus(b, sum, greater));
    lost = lir_select(b, is(b, sum, LIR_OLT, 0), negated(b, lost), lost);
    /* Downward, numbers that cancel give a negative zero. */
    if (mode == FPRoundingModeRTN)
        sum = negated(b, minus(b, negated(b, x), y));
    return real_redirect(b, sum, is(b, lost, LIR_OLT, 0), is(b, lost, LIR_OGT, 0), mode);
}

/* Whether x * y + z is below zero, exactly: a result too small for the type still has its sign. */
static LirValue *is_negative(LirBuilder *b, Real x, Real y, Real z)
{
    Real result = fused(b, x, y, z);
    return lir_binary(b, LIR_AND, cpu_compare_int(b, LIR_SLT, bits_of(b, result), 0), is(b, result, LIR_ORD, 0));
}

static LirValue *product_is_less(LirBuilder *b, Real x, Real y, Real than)
{
    return is_negative(b, magnitude(b, x), magnitude(b, y), negated(b, magnitude(b, than)));
}

static LirValue *product_is_greater(LirBuilder *b, Real x, Real y, Real than)
{
    return is_negative(b, negated(b, magnitude(b, x)), magnitude(b, y), magnitude(b, than));
}

static Real directed_product(LirBuilder *b, Real x, Real y, uint32_t mode)
{
    Real product = times(b, x, y);
    LirValue *grew = product_is_less(b, x, y, product);
    return real_redirect(b, product, grew, product_is_greater(b, x, y, product), mode);
}

static Real directed_quotient(LirBuilder *b, Real x, Real y, uint32_t mode)
{
    Real quotient = over(b, x, y);
    LirValue *grew = product_is_greater(b, quotient, y, x);
    return real_redirect(b, quotient, grew, product_is_less(b, quotient, y, x), mode);
}

static Real directed_root(LirBuilder *b, Real x, uint32_t mode)
{
    Real root = apply(b, "llvm.sqrt", x);
    LirValue *grew = product_is_greater(b, root, root, x);
    return real_redirect(b, root, grew, product_is_less(b, root, root, x), mode);
}

/* A double holds the product of narrower floats, and rounding twice in one direction equals rounding once. */
static Real directed_fused(Flattener *f, Real *x, uint32_t mode)
{
    LirBuilder *b = &f->b;
    LirType f64 = f->module->f64;
    if (x[0]->type == f64)
        flat_refuse(f, b->word, "a fused multiply-add of doubles that rounds in a direction");
    Real left = lir_cast(b, LIR_FPEXT, x[0], f64), product = times(b, left, lir_cast(b, LIR_FPEXT, x[1], f64));
    return flat_narrow_float(b, directed_sum(b, product, lir_cast(b, LIR_FPEXT, x[2], f64), mode), x[0]->type, mode);
}

LirValue *flat_expand_directed(Flattener *f, Primitive primitive, LirType type, LirValue **x, uint32_t mode)
{
    LirBuilder *b = &f->b;
    switch (mode == FPRoundingModeRTE ? PRIM_NONE : primitive) {
    case PRIM_fadd: return directed_sum(b, x[0], x[1], mode);
    case PRIM_fsub: return directed_sum(b, x[0], negated(b, x[1]), mode);
    case PRIM_fmul: return directed_product(b, x[0], x[1], mode);
    case PRIM_fdiv: return directed_quotient(b, x[0], x[1], mode);
    case PRIM_sqrt: return directed_root(b, x[0], mode);
    case PRIM_fmuladd: return directed_sum(b, directed_product(b, x[0], x[1], mode), x[2], mode);
    case PRIM_fma: return directed_fused(f, x, mode);
    case PRIM_fptrunc: return flat_narrow_float(b, x[0], type, mode);
    case PRIM_sitofp:
    case PRIM_uitofp: return real_from_integer(b, x[0], type, primitive == PRIM_sitofp, mode);
    default: return NULL;
    }
}
