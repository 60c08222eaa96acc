/* LLVM's intrinsics: those that are one instruction, those that only advise the optimizer, and the way to the
 * expansions of the rest.
 *
 * One of the first kind works lane by lane. It stays an intrinsic until vectors have been split. */
#include "llvm/lift/legalize/passes.h"

typedef struct Direct {
    char name[12];
    uint8_t operand_count;
    uint8_t opencl;
    uint8_t glsl; /* 0 if GLSL.std.450 has none that means the same. */
} Direct;

static const Direct DIRECT[] = {
    {"abs", 1, OpenCL_s_abs, GLSL_SAbs},
    {"acos", 1, OpenCL_acos, GLSL_Acos},
    {"asin", 1, OpenCL_asin, GLSL_Asin},
    {"atan", 1, OpenCL_atan, GLSL_Atan},
    {"atan2", 2, OpenCL_atan2, GLSL_Atan2},
    {"ceil", 1, OpenCL_ceil, GLSL_Ceil},
    {"copysign", 2, OpenCL_copysign},
    {"cos", 1, OpenCL_cos, GLSL_Cos},
    {"cosh", 1, OpenCL_cosh, GLSL_Cosh},
    {"ctlz", 1, OpenCL_clz},
    {"ctpop", 1, OpenCL_popcount},
    {"cttz", 1, OpenCL_ctz},
    {"exp", 1, OpenCL_exp, GLSL_Exp},
    {"exp10", 1, OpenCL_exp10},
    {"exp2", 1, OpenCL_exp2, GLSL_Exp2},
    {"fabs", 1, OpenCL_fabs, GLSL_FAbs},
    {"floor", 1, OpenCL_floor, GLSL_Floor},
    {"fma", 3, OpenCL_fma, GLSL_Fma},
    {"fmuladd", 3, OpenCL_mad, GLSL_Fma},
    {"ldexp", 2, OpenCL_ldexp, GLSL_Ldexp},
    {"log", 1, OpenCL_log, GLSL_Log},
    {"log10", 1, OpenCL_log10},
    {"log2", 1, OpenCL_log2, GLSL_Log2},
    {"maxnum", 2, OpenCL_fmax, GLSL_NMax},
    {"minnum", 2, OpenCL_fmin, GLSL_NMin},
    {"nearbyint", 1, OpenCL_rint, GLSL_RoundEven},
    {"pow", 2, OpenCL_pow, GLSL_Pow},
    {"powi", 2, OpenCL_pown},
    {"rint", 1, OpenCL_rint, GLSL_RoundEven},
    {"round", 1, OpenCL_round},
    {"roundeven", 1, OpenCL_rint, GLSL_RoundEven},
    {"sadd.sat", 2, OpenCL_s_add_sat},
    {"sin", 1, OpenCL_sin, GLSL_Sin},
    {"sinh", 1, OpenCL_sinh, GLSL_Sinh},
    {"smax", 2, OpenCL_s_max, GLSL_SMax},
    {"smin", 2, OpenCL_s_min, GLSL_SMin},
    {"sqrt", 1, OpenCL_sqrt, GLSL_Sqrt},
    {"ssub.sat", 2, OpenCL_s_sub_sat},
    {"tan", 1, OpenCL_tan, GLSL_Tan},
    {"tanh", 1, OpenCL_tanh, GLSL_Tanh},
    {"trunc", 1, OpenCL_trunc, GLSL_Trunc},
    {"uadd.sat", 2, OpenCL_u_add_sat},
    {"umax", 2, OpenCL_u_max, GLSL_UMax},
    {"umin", 2, OpenCL_u_min, GLSL_UMin},
    {"usub.sat", 2, OpenCL_u_sub_sat},
};

/* By the start of their names: those that do nothing, and those that give their first argument. */
static const char ADVICE[][28] = {
    "assume",
    "dbg.",
    "donothing",
    "experimental.convergence.",
    "experimental.noalias.scope",
    "fake.use",
    "instrprof.",
    "invariant.",
    "lifetime.",
    "prefetch",
    "pseudoprobe",
    "sideeffect",
    "var.annotation",
    "codeview.annotation",
};
static const char IDENTITIES[][28] = {
    "annotation", "arithmetic.fence", "expect", "launder.invariant.group", "ptr.annotation", "strip.invariant.group",
};

static Str short_name(const LirValue *call)
{
    return str_skip(*call->text, strlen("llvm."));
}

static const Direct *find_direct(const LirLegalizer *l, const LirValue *call)
{
    LirType scalar = lir_scalar_of(call->type);
    if (scalar == l->module->i1 || legal_is_odd_int(l, scalar))
        return NULL;
    Str name = short_name(call);
    for (const Direct *direct = DIRECT; direct < DIRECT + COUNT_OF(DIRECT); direct++)
        if (direct->name[0] == name.data[0] && str_is(name, direct->name))
            return l->is_shader && !direct->glsl ? NULL : direct;
    return NULL;
}

void legal_select_intrinsic(const LirLegalizer *l, LirValue *call)
{
    const Direct *direct = find_direct(l, call);
    if (!direct)
        return;
    call->op = LIR_SPIRV;
    call->count = direct->operand_count;
    call->spirv = l->is_shader ? (LirSpirv){direct->glsl, KindGLSL} : (LirSpirv){direct->opencl, KindOpenCL};
}

static bool is_among(Str name, const char (*prefixes)[28], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* An exponent is an i32 in each lane. One beyond that range gives the same result as the nearest within it. */
static void fit_exponent(LirLegalizer *l, LirBuilder *b, LirValue *call)
{
    LirValue *exponent = lir_operand(call, 1);
    LirType type = exponent->type;
    if (lir_scalar_of(type)->width > 32) {
        if (lir_is_intrinsic(call, "llvm.powi"))
            legalize_refuse(l, call, "OpenCL.std takes an exponent of at most 32 bits");
        LirValue *most = lir_int(l->module, type, INT32_MAX);
        exponent = legal_intrinsic(l, b, "smin", type, LIR_LIST(exponent, most));
        LirValue *least = lir_binary(b, LIR_SUB, lir_zero(l->module, type), most);
        exponent = legal_intrinsic(l, b, "smax", type, LIR_LIST(exponent, least));
    }
    exponent = lir_resize(b, exponent, lir_type_like(l->module, type, l->module->i32), true);
    call->operands[1] = lir_is_vector(type) ? exponent : lir_splat(b, exponent, call->type);
}

/* Without the extension, traps.c has left none. */
static LirValue *expand_trap(LirBuilder *b, const LirValue *call)
{
    LirValue *message = lir_i32(b->module, 0);
    return LEGAL_OP(b, OpAbortKHR, call->type, lir_undef(b->module, message->type), message);
}

static LirValue *expand_other(LirLegalizer *l, LirBuilder *b, const LirValue *call, Str name)
{
    if (is_among(name, ADVICE, COUNT_OF(ADVICE)) || str_is(name, "debugtrap"))
        return call->type == l->module->void_type ? lir_i32(l->module, 0) : lir_undef(l->module, call->type);
    if (is_among(name, IDENTITIES, COUNT_OF(IDENTITIES))) {
        LirValue *value = lir_operand(call, 0);
        if (str_is(name, "arithmetic.fence"))
            value->flags &= ~(uint32_t)LIR_FAST_MATH;
        return value;
    }
    if (legal_is_trap(call))
        return expand_trap(b, call);
    if (str_is(name, "is.constant"))
        return lir_int(l->module, call->type, lir_is_constant(lir_operand(call, 0)));
    if (str_is(name, "objectsize"))
        return lir_int(l->module, call->type, lir_operand(call, 1)->bits ? 0 : UINT64_MAX);
    return NULL;
}

static LirValue *expand(LirLegalizer *l, LirValue *call)
{
    LirBuilder b = lir_before(call);
    Str name = short_name(call);
    legalize_check_size(l, call, l->module->value_count);
    if (find_direct(l, call)) {
        if (str_is(name, "ldexp") || str_is(name, "powi"))
            fit_exponent(l, &b, call);
        return call;
    }
    LirValue *result = expand_other(l, &b, call, name);
    result = result ? result : legal_expand_memory(l, &b, call, name);
    result = result ? result : legal_expand_integer(l, &b, call, name);
    result = result ? result : legal_expand_float(l, &b, call, name);
    if (!result)
        legalize_refuse(l, call, "whorl has no translation of this intrinsic%s", l->is_shader ? " for a shader" : "");
    if (result != call)
        lir_replace(call, result);
    return result;
}

LirValue *legal_intrinsic(LirLegalizer *l, LirBuilder *b, const char *name, LirType type, LirValue *const *arguments,
                          uint32_t count)
{
    return expand(l, lir_intrinsic(b, arena_format(l->module->arena, "llvm.%s", name), type, arguments, count));
}

void legalize_intrinsics(LirLegalizer *l)
{
    LEGAL_EACH_INST(inst, l->module)
        if (inst->op == LIR_INTRINSIC)
            expand(l, inst);
}
