/* LLVM's floating-point intrinsics that are no primitives: those with two results, classes and constrained ones. */
#include "llvm/lift/legalize/passes.h"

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

/* The extended instruction gives its second result through a pointer. GLSL's are undefined for an infinity. */
static LirValue *with_second_result(LirLegalizer *l, LirBuilder *b, const LirValue *call, uint32_t opencl)
{
    if (l->is_shader)
        return legal_pair(l, b, opencl, call->type, lir_operand(call, 0));
    LirType first = call->type->members[0], second = call->type->members[1];
    LirType stored = second == first ? first : lir_type_like(l->module, first, l->module->i32);
    LirValue *slot = lir_alloca(b, stored);
    LirValue *result = LEGAL_OPENCL(b, opencl, first, lir_operand(call, 0), slot);
    return legal_compose(b, call->type,
                         (LirValue *[]){result, lir_resize(b, lir_load(b, stored, slot, 0), second, true)});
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

/* In SPIR-V only a conversion has a rounding mode of its own. */
static LirValue *rounded(LirLegalizer *l, LirBuilder *b, const LirValue *call, LirOp op, Str name, uint32_t mode)
{
    LirValue *x = lir_operand(call, 0);
    if (op == LIR_FPTRUNC || op == LIR_UITOFP || op == LIR_SITOFP) {
        LirValue *conversion = LEGAL_OP(b,
                                        op == LIR_FPTRUNC  ? OpFConvert
                                        : op == LIR_UITOFP ? OpConvertUToF
                                                           : OpConvertSToF,
                                        call->type, x);
        conversion->spirv.rounding = (mode + 1) & 7;
        return conversion;
    }
    LirValue *result = legal_round_directed(l, b, primitive_named(name), call->operands, mode);
    if (!result)
        legalize_refuse(l, call, "SPIR-V computes this only with rounding to nearest");
    return result;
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
    if (rounding && op != LIR_FREM)
        return rounded(l, b, call, op, name, rounding - 1);
    return op <= LIR_SITOFP ? lir_emit(b, op, call->type, arguments, count)
                            : legal_intrinsic(l, b, name.data, call->type, arguments, count);
}

LirValue *legal_expand_float(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name)
{
    if (str_starts_with(name, "experimental.constrained."))
        return constrained(l, b, call, str_skip(name, strlen("experimental.constrained.")));
    if (str_is(name, "is.fpclass"))
        return is_of_class(b, call);
    if (str_is(name, "frexp") || str_is(name, "modf"))
        return with_second_result(l, b, call, str_is(name, "frexp") ? OpenCL_frexp : OpenCL_modf);
    return str_is(name, "sincos") ? legal_pair(l, b, OpenCL_sincos, call->type, lir_operand(call, 0)) : NULL;
}
