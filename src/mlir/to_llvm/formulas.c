/* Instructions that are a few llvm ops, as a table of formulas and the code that writes one out.
 *
 *   formula = (LETTER "=" formula ";")* (LETTER | NUMBER | "width" | NAME "(" formula,+ ")")
 *
 * The letters a, b and c start as the operands, and `width` is that of a's components. A name is an op or an intrinsic
 * of the dialect, a predicate of a comparison, or one of the helpers in `apply`. A number has the type of the argument
 * before it, or that of a if there is none or that is a condition. Ops are written from left to right. */
#include "mlir/to_llvm/lowering.h"

/* clang-format off */
#define CORE(name, text) {KindOp, Op##name, MLIR_##name, text}
#define GL(name, like, text) {KindGLSL, GLSL_##name, MLIR_##like, text}
#define CL(name, like, text) {KindOpenCL, OpenCL_##name, MLIR_##like, text}
/* These may be less precise than the plain functions, and need not be. */
#define CL_QUICK(name, like, text) CL(half_##name, like, text), CL(native_##name, like, text)

#define MLIR_ONE_FLOAT MLIR_CL_fabs
#define MLIR_TWO_FLOATS MLIR_CL_fmax
#define MLIR_THREE_FLOATS MLIR_CL_fma
#define MLIR_ONE_INTEGER MLIR_CL_s_abs
#define MLIR_TWO_INTEGERS MLIR_CL_s_max
#define MLIR_THREE_INTEGERS MLIR_GL_SClamp

#define FLOAT_CLAMP "minnum(maxnum(a, b), c)"
#define SIGNED_CLAMP "smin(smax(a, b), c)"
#define UNSIGNED_CLAMP "umin(umax(a, b), c)"
#define RADIANS "fmul(a, 0.017453292519943295)"
#define DEGREES "fmul(a, 57.29577951308232)"
#define STEP "select(olt(b, a), 0, 1)"
#define SMOOTH_STEP "t = minnum(maxnum(fdiv(fsub(c, a), fsub(b, a)), 0), 1); fmul(fmul(t, t), fsub(3, fmul(t, 2)))"
#define LENGTH "sqrt(dot(a, a))"
#define DISTANCE "d = fsub(a, b); sqrt(dot(d, d))"
#define NORMALIZE "fdiv(a, splat(sqrt(dot(a, a))))"
#define SIGNED_HIGH_HALF "narrow(lshr(mul(sext(a), sext(b)), width))"
#define UNSIGNED_HIGH_HALF "narrow(lshr(mul(zext(a), zext(b)), width))"

static const MlirFormula formulas[] = {
    CORE(SNegate, "sub(0, a)"),
    CORE(Not, "xor(a, -1)"),
    CORE(LogicalNot, "xor(a, -1)"),
    /* A remainder that is not zero, and whose sign is not the divisor's, has the divisor added. */
    CORE(SMod, "r = srem(a, b); select(select(slt(b, 0), sgt(r, 0), slt(r, 0)), add(r, b), r)"),
    CORE(FMod, "r = frem(a, b); select(select(olt(b, 0), ogt(r, 0), olt(r, 0)), fadd(r, b), r)"),
    CORE(VectorTimesScalar, "fmul(a, splat(b))"),
    CORE(Dot, "dot(a, b)"),
    CORE(IAddCarry, "s = add(a, b); pair(s, select(ult(s, a), 1, 0))"),
    CORE(ISubBorrow, "pair(sub(a, b), select(ult(a, b), 1, 0))"),
    CORE(SMulExtended, "pair(mul(a, b), " SIGNED_HIGH_HALF ")"),
    CORE(UMulExtended, "pair(mul(a, b), " UNSIGNED_HIGH_HALF ")"),
    CORE(IsNan, "uno(a, a)"),
    CORE(IsInf, "oeq(fabs(a), inf)"),
    CORE(IsFinite, "olt(fabs(a), inf)"),

    GL(InverseSqrt, ONE_FLOAT, "fdiv(1, sqrt(a))"),
    GL(Trunc, ONE_FLOAT, "trunc(a)"),
    GL(Fract, ONE_FLOAT, "fsub(a, floor(a))"),
    GL(FSign, ONE_FLOAT, "select(ogt(a, 0), 1, select(olt(a, 0), -1, a))"),
    GL(Radians, ONE_FLOAT, RADIANS),
    GL(Degrees, ONE_FLOAT, DEGREES),
    GL(NMin, TWO_FLOATS, "minnum(a, b)"),
    GL(NMax, TWO_FLOATS, "maxnum(a, b)"),
    GL(Atan2, TWO_FLOATS, "atan2(a, b)"),
    GL(Step, TWO_FLOATS, STEP),
    GL(FClamp, THREE_FLOATS, FLOAT_CLAMP),
    GL(NClamp, THREE_FLOATS, FLOAT_CLAMP),
    GL(FMix, THREE_FLOATS, "fadd(fmul(a, fsub(1, c)), fmul(b, c))"),
    GL(SmoothStep, THREE_FLOATS, SMOOTH_STEP),
    GL(Length, GL_Length, LENGTH),
    GL(Distance, GL_Distance, DISTANCE),
    GL(Normalize, ONE_FLOAT, NORMALIZE),
    GL(Cross, TWO_FLOATS, "turn(fsub(fmul(a, turn(b)), fmul(turn(a), b)))"),
    GL(Reflect, TWO_FLOATS, "fsub(a, fmul(splat(fmul(dot(b, a), 2)), b))"),
    GL(FaceForward, THREE_FLOATS, "select(olt(dot(c, b), 0), a, fneg(a))"),
    GL(SAbs, ONE_INTEGER, "smax(a, sub(0, a))"),
    GL(SSign, ONE_INTEGER, "smin(smax(a, -1), 1)"),
    GL(FindILsb, ONE_INTEGER, "select(eq(a, 0), -1, cttz(a))"),
    GL(FindUMsb, GL_FindUMsb, "sub(31, ctlz(a))"),
    GL(FindSMsb, GL_FindSMsb, "sub(31, ctlz(xor(a, ashr(a, 31))))"),
    GL(SClamp, THREE_INTEGERS, SIGNED_CLAMP),
    GL(UClamp, THREE_INTEGERS, UNSIGNED_CLAMP),

    CL(rsqrt, ONE_FLOAT, "fdiv(1, sqrt(a))"),
    CL(trunc, ONE_FLOAT, "trunc(a)"),
    CL(exp2, ONE_FLOAT, "exp2(a)"),
    CL(exp10, ONE_FLOAT, "exp10(a)"),
    CL(log2, ONE_FLOAT, "log2(a)"),
    CL(log10, ONE_FLOAT, "log10(a)"),
    CL(sign, ONE_FLOAT, "select(uno(a, a), 0, select(oeq(a, 0), a, copysign(1, a)))"),
    CL(radians, ONE_FLOAT, RADIANS),
    CL(degrees, ONE_FLOAT, DEGREES),
    CL(fmod, TWO_FLOATS, "frem(a, b)"),
    CL(fdim, TWO_FLOATS, "select(ole(a, b), 0, fsub(a, b))"),
    CL(copysign, TWO_FLOATS, "copysign(a, b)"),
    CL(fmin_common, TWO_FLOATS, "minnum(a, b)"),
    CL(fmax_common, TWO_FLOATS, "maxnum(a, b)"),
    CL(step, TWO_FLOATS, STEP),
    CL(fclamp, THREE_FLOATS, FLOAT_CLAMP),
    CL(mad, THREE_FLOATS, "fadd(fmul(a, b), c)"),
    CL(mix, THREE_FLOATS, "fadd(a, fmul(fsub(b, a), c))"),
    CL(smoothstep, THREE_FLOATS, SMOOTH_STEP),
    CL(fast_length, GL_Length, LENGTH),
    CL(fast_distance, GL_Distance, DISTANCE),
    CL_QUICK(sin, ONE_FLOAT, "sin(a)"),
    CL_QUICK(cos, ONE_FLOAT, "cos(a)"),
    CL_QUICK(tan, ONE_FLOAT, "tan(a)"),
    CL_QUICK(exp, ONE_FLOAT, "exp(a)"),
    CL_QUICK(exp2, ONE_FLOAT, "exp2(a)"),
    CL_QUICK(exp10, ONE_FLOAT, "exp10(a)"),
    CL_QUICK(log, ONE_FLOAT, "log(a)"),
    CL_QUICK(log2, ONE_FLOAT, "log2(a)"),
    CL_QUICK(log10, ONE_FLOAT, "log10(a)"),
    CL_QUICK(sqrt, ONE_FLOAT, "sqrt(a)"),
    CL_QUICK(rsqrt, ONE_FLOAT, "fdiv(1, sqrt(a))"),
    CL_QUICK(recip, ONE_FLOAT, "fdiv(1, a)"),
    CL_QUICK(divide, TWO_FLOATS, "fdiv(a, b)"),

    CL(s_abs, ONE_INTEGER, "smax(a, sub(0, a))"),
    CL(u_abs, ONE_INTEGER, "a"),
    CL(clz, ONE_INTEGER, "ctlz(a)"),
    CL(ctz, ONE_INTEGER, "cttz(a)"),
    CL(popcount, ONE_INTEGER, "ctpop(a)"),
    CL(rotate, TWO_INTEGERS, "fshl(a, a, b)"),
    CL(s_abs_diff, TWO_INTEGERS, "sub(smax(a, b), smin(a, b))"),
    CL(u_abs_diff, TWO_INTEGERS, "sub(umax(a, b), umin(a, b))"),
    CL(s_add_sat, TWO_INTEGERS, "sadd.sat(a, b)"),
    CL(u_add_sat, TWO_INTEGERS, "uadd.sat(a, b)"),
    CL(s_sub_sat, TWO_INTEGERS, "ssub.sat(a, b)"),
    CL(u_sub_sat, TWO_INTEGERS, "usub.sat(a, b)"),
    CL(s_hadd, TWO_INTEGERS, "add(and(a, b), ashr(xor(a, b), 1))"),
    CL(u_hadd, TWO_INTEGERS, "add(and(a, b), lshr(xor(a, b), 1))"),
    CL(s_rhadd, TWO_INTEGERS, "sub(or(a, b), ashr(xor(a, b), 1))"),
    CL(u_rhadd, TWO_INTEGERS, "sub(or(a, b), lshr(xor(a, b), 1))"),
    CL(s_mul_hi, TWO_INTEGERS, SIGNED_HIGH_HALF),
    CL(u_mul_hi, TWO_INTEGERS, UNSIGNED_HIGH_HALF),
    CL(s_mul24, TWO_INTEGERS, "mul(a, b)"),
    CL(u_mul24, TWO_INTEGERS, "mul(a, b)"),
    CL(s_mad_hi, THREE_INTEGERS, "add(" SIGNED_HIGH_HALF ", c)"),
    CL(u_mad_hi, THREE_INTEGERS, "add(" UNSIGNED_HIGH_HALF ", c)"),
    CL(s_mad24, THREE_INTEGERS, "add(mul(a, b), c)"),
    CL(u_mad24, THREE_INTEGERS, "add(mul(a, b), c)"),
    CL(s_clamp, THREE_INTEGERS, SIGNED_CLAMP),
    CL(u_clamp, THREE_INTEGERS, UNSIGNED_CLAMP),
};
/* clang-format on */

enum { MOST_ARGUMENTS = 3, LETTER_COUNT = 'z' - 'a' + 1 };

typedef struct Evaluation {
    DialectLowering *l;
    const char *at;
    MlirValue *letters[LETTER_COUNT];
} Evaluation;

const MlirFormula *mlir_find_formula(Kind set, uint32_t opcode)
{
    for (size_t i = 0; i < COUNT_OF(formulas); i++)
        if (formulas[i].set == set && formulas[i].opcode == opcode)
            return &formulas[i];
    return NULL;
}

static bool holds_floats(const MlirType *type)
{
    return mlir_scalar_of(type)->kind == MLIR_TYPE_FLOAT;
}

MlirValue *mlir_emit_comparison(DialectLowering *l, Str predicate, MlirValue *left, MlirValue *right)
{
    bool of_floats = holds_floats(left->type);
    Kind kind = of_floats ? MLIR_KIND_CMPF : MLIR_KIND_CMPI;
    uint32_t number = 0;
    mlir_enum_value(kind, predicate, &number);
    const MlirType *type = mlir_related_type(l->tree, MLIR_BOOL_LIKE, left->type);
    MlirValue *value = emit(l, of_floats ? MLIR_llvm_fcmp : MLIR_llvm_icmp, type, left, right);
    set_last(l, "predicate", mlir_enum_attr(l->tree, kind, number));
    return value;
}

/* The op of that name without its "llvm." and "intr.", or 0. Of the two named trunc it is the later, the intrinsic. */
static MlirCode code_named(DialectLowering *l, Str name)
{
    for (uint32_t code = l->formula_codes.count ? MLIR_CODE_COUNT : MLIR_FIRST_LLVM; code < MLIR_CODE_COUNT; code++) {
        Str full = str_of(mlir_ops[code].name);
        const char *prefix = str_starts_with(full, "llvm.intr.") ? "llvm.intr." : "llvm.";
        *str_map_at(l->scratch, &l->formula_codes, str_skip(full, strlen(prefix))) = code;
    }
    return (MlirCode)str_map_get(&l->formula_codes, name);
}

/* (x, y, z) as (y, z, x). */
static MlirValue *emit_turn(DialectLowering *l, MlirValue *vector)
{
    static const uint32_t mask[] = {1, 2, 0};
    if (mlir_lanes_of(vector->type) != COUNT_OF(mask))
        mlir_cannot_lower(l, "its vectors must have three components");
    MlirValue *result = emit(l, MLIR_llvm_shufflevector, vector->type, vector, vector);
    set_last(l, "mask", mlir_dense_numbers(l, mlir_i32_array_attr(l->tree, mask, COUNT_OF(mask))));
    return result;
}

static MlirValue *emit_pair(DialectLowering *l, MlirValue *first, MlirValue *second)
{
    const MlirType *type = result_type(l);
    return mlir_emit_with_part(l, type, mlir_emit_with_part(l, type, emit_poison(l, type), 0, first), 1, second);
}

/* sext and zext double the width, and `narrow` undoes that. */
static MlirValue *apply(DialectLowering *l, Str name, MlirValue *const *arguments, uint32_t count)
{
    MlirValue *first = arguments[0], *last = arguments[count - 1];
    const MlirType *operand_type = l->op->operands[0]->type, *type = last->type;
    if (str_is(name, "dot"))
        return emit_dot(l, first, last);
    if (str_is(name, "splat"))
        return mlir_emit_splat(l, first, operand_type);
    if (str_is(name, "turn"))
        return emit_turn(l, first);
    if (str_is(name, "pair"))
        return emit_pair(l, first, last);
    if (str_is(name, "narrow"))
        return emit(l, MLIR_llvm_trunc, operand_type, first);
    MlirCode code = code_named(l, name);
    if (!code)
        return mlir_emit_comparison(l, name, first, last);
    if (code == MLIR_llvm_sext || code == MLIR_llvm_zext)
        type =
            mlir_type_like(l->tree, type, mlir_integer_type(l->tree, 2 * mlir_scalar_of(type)->width, MLIR_SIGNLESS));
    MlirValue *result = mlir_emit(l, code, type, arguments, count);
    if (code == MLIR_llvm_ctlz || code == MLIR_llvm_cttz)
        set_last(l, "is_zero_poison", mlir_number_attr(l->tree, mlir_bool_type(l->tree), false));
    return result;
}

static MlirValue *emit_number(DialectLowering *l, Str word, const MlirValue *before)
{
    const MlirType *operand_type = l->op->operands[0]->type;
    const MlirType *type = before && !mlir_is_bool(mlir_scalar_of(before->type)) ? before->type : operand_type;
    bool is_negative = word.data[0] == '-';
    uint64_t bits = 0;
    if (str_is(word, "width"))
        bits = mlir_scalar_of(operand_type)->width;
    else if (holds_floats(type))
        parse_float(l->scratch, word, (FloatFormat)mlir_scalar_of(type)->format, &bits);
    else if (parse_unsigned(str_skip(word, is_negative), &bits) && is_negative)
        bits = -bits;
    return mlir_emit_constant(l, type, bits);
}

static bool take(Evaluation *e, char c)
{
    if (*e->at != c)
        return false;
    e->at += 1 + strspn(e->at + 1, " ");
    return true;
}

/* `before` is the argument before this one, or NULL. */
static MlirValue *evaluate(Evaluation *e, const MlirValue *before)
{
    Str word = {e->at, strcspn(e->at, "(),; ")};
    e->at += word.size + strspn(e->at + word.size, " ");
    if (take(e, '=')) {
        e->letters[word.data[0] - 'a'] = evaluate(e, NULL);
        take(e, ';');
        return evaluate(e, NULL);
    }
    if (!take(e, '('))
        return word.size == 1 && is_letter(word.data[0]) ? e->letters[word.data[0] - 'a']
                                                         : emit_number(e->l, word, before);
    MlirValue *arguments[MOST_ARGUMENTS] = {evaluate(e, NULL)};
    uint32_t count = 1;
    for (; take(e, ','); count++)
        arguments[count] = evaluate(e, arguments[count - 1]);
    take(e, ')');
    return apply(e->l, word, arguments, count);
}

MlirValue *mlir_emit_formula(DialectLowering *l, const MlirFormula *formula)
{
    Evaluation evaluation = {.l = l, .at = formula->text};
    for (uint32_t i = 0; i < l->op->operand_count; i++)
        evaluation.letters[i] = l->op->operands[i];
    return evaluate(&evaluation, NULL);
}
