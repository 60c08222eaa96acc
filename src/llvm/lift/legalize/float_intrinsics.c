/* LLVM's floating-point intrinsics that are no single instruction, as plain code. */
#include "llvm/lift/legalize/passes.h"

#include <math.h>

static LirValue *unary(LirLegalizer *l, LirBuilder *b, const char *name, LirValue *number)
{
    return legal_intrinsic(l, b, name, number->type, LIR_LIST(number));
}

/* These put -0 below +0: of two equal numbers, the minimum has either's sign bit and the maximum both's. */
static LirValue *extreme(LirLegalizer *l, LirBuilder *b, const LirValue *call, Str name)
{
    bool is_maximum = str_starts_with(name, "max"), keeps_nan = !str_ends_with(name, "num");
    LirValue *x = lir_operand(call, 0), *y = lir_operand(call, 1);
    LirValue *result = legal_intrinsic(l, b, is_maximum ? "maxnum" : "minnum", x->type, LIR_LIST(x, y));
    LirValue *x_bits = legal_bits_of(b, x);
    LirValue *merged = lir_binary(b, is_maximum ? LIR_AND : LIR_OR, x_bits, legal_bits_of(b, y));
    merged = lir_cast(b, LIR_BITCAST, merged, x->type);
    result = lir_select(b, lir_compare(b, LIR_OEQ, x, y), merged, result);
    LirValue *nan = lir_float(l->module, x->type, NAN);
    return keeps_nan ? lir_select(b, lir_compare(b, LIR_UNO, x, y), nan, result) : result;
}

static LirValue *copy_sign(LirBuilder *b, LirValue *magnitude, LirValue *sign)
{
    uint64_t rest = low_bits(lir_scalar_of(sign->type)->width - 1);
    LirValue *low = lir_binary_int(b, LIR_AND, legal_bits_of(b, magnitude), rest);
    return lir_cast(b, LIR_BITCAST,
                    lir_binary(b, LIR_OR, low, lir_binary_int(b, LIR_AND, legal_bits_of(b, sign), ~rest)), sign->type);
}

/* GLSL's Round may take a half either way. */
static LirValue *round_away(LirLegalizer *l, LirBuilder *b, LirValue *x)
{
    LirValue *whole = unary(l, b, "trunc", x), *fraction = unary(l, b, "fabs", lir_binary(b, LIR_FSUB, x, whole));
    LirValue *away = lir_binary(b, LIR_FADD, whole, copy_sign(b, lir_float(l->module, x->type, 1), x));
    return lir_select(b, lir_compare(b, LIR_OGE, fraction, lir_float(l->module, x->type, 0.5)), away, whole);
}

/* The limits are powers of two, so they are exact, or else infinite and above every finite number. */
static LirValue *saturate(LirBuilder *b, const LirValue *call, bool is_signed)
{
    LirModule *module = b->module;
    LirValue *x = lir_operand(call, 0), *zero = lir_zero(module, call->type);
    uint32_t digits = lir_scalar_of(call->type)->width - is_signed;
    LirValue *above = lir_compare(b, LIR_OGE, x, lir_float(module, x->type, ldexp(1, (int)digits)));
    LirValue *below = lir_compare(b, LIR_OLE, x, lir_float(module, x->type, is_signed ? -ldexp(1, (int)digits) : 0));
    LirValue *result = lir_cast(b, is_signed ? LIR_FPTOSI : LIR_FPTOUI, x, call->type);
    result = lir_select(b, above, legal_low_ones(module, call->type, digits), result);
    result = lir_select(b, below, is_signed ? legal_sign_bit(module, call->type) : zero, result);
    return lir_select(b, lir_compare(b, LIR_UNO, x, x), zero, result);
}

/* Each of the ten classes is a range of bit patterns. A NaN's sign does not count. */
static LirValue *is_of_class(LirBuilder *b, const LirValue *call)
{
    enum { NAN_CLASSES = 2, CLASSES = 10 };
    LirValue *bits = legal_bits_of(b, lir_operand(call, 0));
    FloatShape shape = float_shape(lir_scalar_of(lir_operand(call, 0)->type)->format);
    uint64_t normal = (uint64_t)1 << shape.fraction_bits, sign = (uint64_t)1 << (shape.width - 1);
    uint64_t infinity = sign - normal, quiet = infinity + normal / 2;
    const uint64_t ranges[CLASSES][2] = {
        {infinity + 1, quiet - 1},
        {quiet, sign - 1},
        {sign + infinity, sign + infinity},
        {sign + normal, sign + infinity - 1},
        {sign + 1, sign + normal - 1},
        {sign, sign},
        {0, 0},
        {1, normal - 1},
        {normal, infinity - 1},
        {infinity, infinity},
    };
    LirValue *result = lir_zero(b->module, call->type);
    for (uint32_t i = 0; i < CLASSES; i++) {
        if (!(lir_operand(call, 1)->bits >> i & 1))
            continue;
        LirValue *tested = i < NAN_CLASSES ? lir_binary_int(b, LIR_AND, bits, sign - 1) : bits;
        tested = lir_binary_int(b, LIR_SUB, tested, ranges[i][0]);
        LirValue *span = lir_int(b->module, bits->type, ranges[i][1] - ranges[i][0]);
        result = lir_binary(b, LIR_OR, lir_compare(b, LIR_ULE, tested, span), result);
    }
    return result;
}

/* The extended instruction gives its second result through a pointer. */
static LirValue *with_second_result(LirLegalizer *l, LirBuilder *b, const LirValue *call, uint32_t opencl,
                                    uint32_t glsl)
{
    LirType first = call->type->members[0], second = call->type->members[1];
    LirType stored = second == first ? first : lir_type_like(l->module, first, l->module->i32);
    LirValue *slot = lir_alloca(b, stored);
    LirValue *result = lir_spirv(b, l->is_shader ? KindGLSL : KindOpenCL, l->is_shader ? glsl : opencl, first,
                                 LIR_LIST(lir_operand(call, 0), slot));
    return legal_compose(b, call->type,
                         (LirValue *[]){result, lir_resize(b, lir_load(b, stored, slot, 0), second, true)});
}

static LirValue *pair(LirLegalizer *l, LirBuilder *b, const LirValue *call, const char *first, const char *second)
{
    LirValue *results[2] = {unary(l, b, first, lir_operand(call, 0))};
    results[1] = unary(l, b, second, lir_operand(call, 0));
    return legal_compose(b, call->type, results);
}

/* The rounding mode plus one, or 0 for the default. */
static uint32_t constrained_rounding(const LirLegalizer *l, const LirValue *call)
{
    static const char MODES[][20] = {
        [FPRoundingModeRTE] = "round.dynamic",
        [FPRoundingModeRTZ] = "round.towardzero",
        [FPRoundingModeRTP] = "round.upward",
        [FPRoundingModeRTN] = "round.downward",
    };
    const LirValue *argument = lir_operand(call, call->count - 2);
    if (argument->op != LIR_BYTES || !str_starts_with(*argument->text, "round.") ||
        str_is(*argument->text, "round.tonearest"))
        return 0;
    for (uint32_t mode = 0; mode < COUNT_OF(MODES); mode++)
        if (str_is(*argument->text, MODES[mode]))
            return mode == FPRoundingModeRTE ? 0 : mode + 1;
    legalize_refuse(l, call, "SPIR-V has no such rounding mode");
}

static LirValue *constrained_comparison(LirBuilder *b, const LirValue *call)
{
    LirPredicate predicate = LIR_OEQ;
    while (predicate < LIR_FUNE && !str_is(*lir_operand(call, 2)->text, lir_predicate_name(predicate)))
        predicate++;
    return lir_compare(b, predicate, lir_operand(call, 0), lir_operand(call, 1));
}

static Opcode rounding_conversion(const LirLegalizer *l, const LirValue *call, LirOp op)
{
    switch (op) {
    case LIR_FPTRUNC: return OpFConvert;
    case LIR_UITOFP: return OpConvertUToF;
    case LIR_SITOFP: return OpConvertSToF;
    default: legalize_refuse(l, call, "in SPIR-V only a conversion has a rounding mode of its own");
    }
}

/* SPIR-V has no floating-point exceptions, so only the rounding mode matters. */
static LirValue *constrained(LirLegalizer *l, LirBuilder *b, const LirValue *call, Str name)
{
    if (str_starts_with(name, "fcmp"))
        return constrained_comparison(b, call);
    uint32_t rounding = constrained_rounding(l, call), count = 0;
    LirValue *arguments[3];
    for (; count < COUNT_OF(arguments) && lir_operand(call, count)->op != LIR_BYTES; count++)
        arguments[count] = lir_operand(call, count);
    LirOp op = LIR_FADD;
    while (op <= LIR_SITOFP && !(str_is(name, lir_op_name(op)) && op != LIR_TRUNC))
        op++;
    if (!rounding)
        return op <= LIR_SITOFP ? lir_emit(b, op, call->type, arguments, count)
                                : legal_intrinsic(l, b, name.data, call->type, arguments, count);
    LirValue *conversion = LEGAL_OP(b, rounding_conversion(l, call, op), call->type, arguments[0]);
    conversion->spirv.rounding = rounding & 7;
    return conversion;
}

LirValue *legal_expand_float(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name)
{
    if (!call->count)
        return NULL;
    LirValue *x = lir_operand(call, 0);
    if (str_starts_with(name, "experimental.constrained."))
        return constrained(l, b, call, str_skip(name, strlen("experimental.constrained.")));
    if (str_starts_with(name, "maximum") || str_starts_with(name, "minimum"))
        return extreme(l, b, call, name);
    if (str_is(name, "fptosi.sat") || str_is(name, "fptoui.sat"))
        return saturate(b, call, str_is(name, "fptosi.sat"));
    if (str_is(name, "lround") || str_is(name, "llround") || str_is(name, "lrint") || str_is(name, "llrint"))
        return lir_cast(b, LIR_FPTOSI, unary(l, b, str_ends_with(name, "round") ? "round" : "rint", x), call->type);
    if (str_is(name, "is.fpclass"))
        return is_of_class(b, call);
    if (str_is(name, "copysign"))
        return copy_sign(b, x, lir_operand(call, 1));
    if (str_is(name, "round"))
        return round_away(l, b, x);
    if (str_is(name, "canonicalize"))
        return lir_binary(b, LIR_FMUL, x, lir_float(l->module, x->type, 1));
    if (str_is(name, "frexp"))
        return with_second_result(l, b, call, OpenCL_frexp, GLSL_Frexp);
    if (str_is(name, "modf"))
        return with_second_result(l, b, call, OpenCL_modf, GLSL_Modf);
    return str_is(name, "sincos") ? pair(l, b, call, "sin", "cos") : NULL;
}
