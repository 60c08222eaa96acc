/* Conversions to floats that round in a chosen direction.
 *
 * The CPU stays in its mode of rounding to nearest. A directed result is that one, moved by one step if converting it
 * back shows that it went the wrong way. */
#include "run/compiler/builtins/real.h"

#include "spirv/semantics/rounding.h"
#include "llvm/lir/emitter.h"

static Real redirect(LirBuilder *b, Real nearest, LirValue *grew, LirValue *shrank, uint32_t mode)
{
    LirEmitter e = lir_plain_emitter(b);
    return expr_value(&e.base, expr_redirect(&e.base, lir_expr(nearest), lir_expr(grew), lir_expr(shrank), mode));
}

static Real narrow_once(LirBuilder *b, Real value, LirType type, uint32_t mode)
{
    Real nearest = lir_cast(b, LIR_FPTRUNC, value, type);
    if (mode == FPRoundingModeRTE)
        return nearest;
    Real back = magnitude(b, lir_cast(b, LIR_FPEXT, nearest, value->type)), size = magnitude(b, value);
    return redirect(b, nearest, lir_compare(b, LIR_OGT, back, size), lir_compare(b, LIR_OLT, back, size), mode);
}

/* A double goes to a half through a float that is rounded to odd, which no second rounding can spoil. */
LirValue *flat_narrow_float(LirBuilder *b, LirValue *value, LirType type, uint32_t rounding_mode)
{
    if (value->type->width <= type->width)
        return lir_resize(b, value, type, true);
    if (value->type == b->module->f64 && type == b->module->f16) {
        Real cut = narrow_once(b, value, b->module->f32, FPRoundingModeRTZ);
        LirValue *inexact = lir_compare(b, LIR_ONE, lir_cast(b, LIR_FPEXT, cut, value->type), value);
        LirValue *bits = lir_binary(b, LIR_OR, bits_of(b, cut), lir_cast(b, LIR_ZEXT, inexact, b->module->i32));
        value = lir_cast(b, LIR_BITCAST, bits, cut->type);
    }
    return narrow_once(b, value, type, rounding_mode);
}

Real real_from_integer(LirBuilder *b, LirValue *value, LirType type, bool is_signed, uint32_t mode)
{
    Real nearest = lir_cast(b, is_signed ? LIR_SITOFP : LIR_UITOFP, value, type);
    if (mode == FPRoundingModeRTE)
        return nearest;
    LirValue *size = is_signed ? apply_always(b, "llvm.abs", value) : value;
    Real rounded = magnitude(b, widened(b, nearest));
    LirValue *back = lir_intrinsic(b, "llvm.fptoui.sat", value->type, &rounded, 1);
    LirValue *overflows = is(b, rounded, LIR_OGE, ldexp(1, (int)value->type->width));
    return redirect(b, nearest, lir_binary(b, LIR_OR, overflows, lir_compare(b, LIR_UGT, back, size)),
                    lir_compare(b, LIR_ULT, back, size), mode);
}
