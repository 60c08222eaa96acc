/* LLVM's intrinsics: the primitives of spirv/semantics, those that only advise the optimizer, and the way to the
 * expansions of the rest.
 *
 * A primitive that has a twin in SPIR-V works lane by lane. It stays an intrinsic until vectors have been split. Any
 * other becomes its formula. */
#include "llvm/lift/legalize/passes.h"

#include "spirv/semantics/rounding.h"
#include "llvm/lir/emitter.h"

typedef struct LiftingEmitter {
    LirEmitter lir;
    const LirLegalizer *l;
} LiftingEmitter;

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

/* The instruction that a call of the primitive will become. `last` is the type of its last argument. */
static Twin twin_for(const LirLegalizer *l, Primitive primitive, ExprType last)
{
    bool is_odd =
        last.kind == EXPR_INTEGER && (last.width == 1 || legal_is_odd_int(l, lir_int_type(l->module, last.width)));
    if (primitive == PRIM_fma && l->is_shader && legalize_allows(l, SPV_KHR_fma))
        return (Twin){KindOp, OpFmaKHR};
    Twin twin = twin_of(primitive, l->is_shader, last);
    /* The core's other twins are better made of LLVM's instructions, which the later passes know. */
    bool counts_bits = primitive == PRIM_ctpop || primitive == PRIM_bitreverse;
    return is_odd || (twin.set == KindOp && !counts_bits) ? (Twin){KindNone} : twin;
}

static Twin twin_of_call(const LirLegalizer *l, const LirValue *call, Primitive primitive)
{
    return twin_for(l, primitive, lir_expr_type(lir_operand(call, primitives[primitive].arity - 1u)->type));
}

void legal_select_intrinsic(const LirLegalizer *l, LirValue *call)
{
    Primitive primitive = lir_primitive_of(call);
    Twin twin = primitive ? twin_of_call(l, call, primitive) : (Twin){KindNone};
    if (twin.set == KindNone)
        return;
    call->op = LIR_SPIRV;
    call->count = primitives[primitive].arity;
    call->spirv = (LirSpirv){(uint16_t)twin.opcode, (uint8_t)twin.set};
}

static Expr emit_primitive(Emitter *emitter, Primitive primitive, ExprType result, const Expr *arguments)
{
    LiftingEmitter *e = (LiftingEmitter *)emitter;
    bool is_legal = primitives[primitive].origin == ORIGIN_INSTRUCTION ||
                    twin_for(e->l, primitive, arguments[primitives[primitive].arity - 1].type).set != KindNone;
    return is_legal ? lir_apply(&e->lir, primitive, result, arguments) : EXPR_FAILURE;
}

static LiftingEmitter emitter_at(const LirLegalizer *l, LirBuilder *b)
{
    LiftingEmitter e = {lir_emitter(l->arena, b, emit_primitive), l};
    e.lir.base.is_shader = l->is_shader;
    return e;
}

static LirValue *value_or_null(LiftingEmitter *e, Expr x)
{
    return expr_failed(x) ? NULL : expr_value(&e->lir.base, x);
}

static LirValue *apply_primitive(LiftingEmitter *e, Primitive primitive, LirType type, LirValue *const *arguments)
{
    Expr x[MOST_PRIMITIVE_ARGUMENTS];
    for (uint32_t i = 0; i < primitives[primitive].arity; i++) {
        LirValue *argument = lir_current(arguments[i]);
        /* A constant base or exponent rules most special cases out. Other folding might not round as the module asks.
         */
        x[i] = argument->op == LIR_FLOAT && primitive_is_transcendental(primitive)
                   ? expr_bits(lir_expr_type(argument->type), argument->bits)
                   : lir_expr(argument);
    }
    return value_or_null(e, expr_apply(&e->lir.base, primitive, x, lir_expr_type(type)));
}

LirValue *legal_primitive(LirLegalizer *l, LirBuilder *b, Primitive primitive, LirType type, LirValue *const *arguments)
{
    LiftingEmitter e = emitter_at(l, b);
    return apply_primitive(&e, primitive, type, arguments);
}

LirValue *legal_round_directed(LirLegalizer *l, LirBuilder *b, Primitive primitive, LirValue *const *arguments,
                               uint32_t mode)
{
    enum { MOST_ERROR = 4 }; /* OpenCL allows a quotient or a root to be off by up to three steps. */
    LiftingEmitter e = emitter_at(l, b);
    Expr x[MOST_PRIMITIVE_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < primitives[primitive].arity; i++)
        x[i] = lir_expr(lir_current(arguments[i]));
    return value_or_null(&e, expr_apply_directed(&e.lir.base, primitive, x, mode, MOST_ERROR));
}

LirValue *legal_formula(LirLegalizer *l, LirBuilder *b, Kind set, uint32_t opcode, LirType type,
                        LirValue *const *arguments, uint32_t count)
{
    LiftingEmitter e = emitter_at(l, b);
    Expr x[MOST_MEANING_OPERANDS], results[MOST_RESULTS];
    for (uint32_t i = 0; i < count; i++)
        x[i] = lir_expr(arguments[i]);
    return meaning_apply(&e.lir.base, set, opcode, lir_expr_type(type), x, count, results)
               ? value_or_null(&e, results[0])
               : NULL;
}

LirValue *legal_pair(LirLegalizer *l, LirBuilder *b, uint32_t opencl, LirType type, LirValue *argument)
{
    LiftingEmitter e = emitter_at(l, b);
    Expr x = lir_expr(argument), results[MOST_RESULTS];
    if (!meaning_apply(&e.lir.base, KindOpenCL, opencl, x.type, &x, 1, results))
        return NULL;
    LirValue *first = value_or_null(&e, results[0]), *second = value_or_null(&e, results[1]);
    return legal_compose(b, type, (LirValue *[]){first, lir_resize(b, second, type->members[1], true)});
}

static bool is_among(Str name, const char (*prefixes)[28], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* In OpenCL.std an exponent is an i32 in each lane. For ldexp, one beyond that range gives the same result as the
 * nearest within it. */
static void fit_exponent(LirLegalizer *l, LirBuilder *b, LirValue *call, Primitive primitive)
{
    LirValue *exponent = lir_operand(call, 1);
    LirType type = lir_type_like(l->module, exponent->type, l->module->i32);
    if (lir_scalar_of(exponent->type)->width <= 32)
        exponent = lir_resize(b, exponent, type, true);
    else if (primitive == PRIM_ldexp)
        exponent = legal_primitive(l, b, PRIM_resize_ssat, type, &exponent);
    call->operands[1] = lir_is_vector(type) ? exponent : lir_splat(b, exponent, call->type);
}

static LirValue *expand_primitive(LirLegalizer *l, LirBuilder *b, LirValue *call, Primitive primitive)
{
    LiftingEmitter e = emitter_at(l, b);
    e.lir.base.is_finite = call->flags & LIR_NO_NANS && call->flags & LIR_NO_INFS;
    if (primitive == PRIM_fma && l->is_shader && call->flags & (LIR_REASSOC | LIR_APPROXIMATE))
        return apply_primitive(&e, PRIM_fmuladd, call->type, call->operands);
    if (primitives[primitive].typing == TYPING_FLOAT_AND_INTEGER && !l->is_shader)
        fit_exponent(l, b, call, primitive);
    bool stays = twin_of_call(l, call, primitive).set != KindNone && twin_is_equal(&e.lir.base, primitive);
    return stays ? call : apply_primitive(&e, primitive, call->type, call->operands);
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
    Primitive primitive = primitive_of_intrinsic(name);
    LirValue *result = primitive ? expand_primitive(l, &b, call, primitive) : expand_other(l, &b, call, name);
    result = result ? result : legal_expand_memory(l, &b, call, name);
    result = result ? result : legal_expand_integer(l, &b, call, name);
    result = result ? result : legal_expand_float(l, &b, call, name);
    result = result ? result : legal_expand_vector(l, &b, call, name);
    result = result ? result : legal_import_intrinsic(l, &b, call);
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
