/* The table of patterns, and those for arithmetic, bits and conversions.
 *
 * Bit fields and shifts become the very ops that MLIR's own pass writes, with its faults: see docs/mlir-text.md. */
#include "mlir/llvm/lowering.h"

typedef enum Method {
    NO_PATTERN,
    DIRECT,
    COMPARE,
    RESIZE, /* The target widens, and the other narrows. */
    SHIFT,
    COMPLEMENT,
    NEGATE,
    MODULO,
    IS_NAN,
    INVERSE_SQRT,
    SCALE,
    DOT,
    FIELD_INSERT,
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    BITCAST,
    COMPOSITE,
    MEMORY,
    CALL,
} Method;

typedef struct Pattern {
    uint8_t method;
    uint16_t target, other;
    char predicate[4];
} Pattern;

/* clang-format off */
#define TO(from, to) [MLIR_##from] = {DIRECT, MLIR_llvm_##to, 0, ""}
#define BY(from, method) [MLIR_##from] = {method, 0, 0, ""}
#define WITH(from, method, to, other) [MLIR_##from] = {method, MLIR_llvm_##to, MLIR_llvm_##other, ""}
#define ICMP(from, predicate) [MLIR_##from] = {COMPARE, MLIR_llvm_icmp, 0, #predicate}
#define FCMP(from, predicate) [MLIR_##from] = {COMPARE, MLIR_llvm_fcmp, 0, #predicate}

static const Pattern patterns[MLIR_FIRST_FOREIGN] = {
    TO(IAdd, add), TO(ISub, sub), TO(IMul, mul), TO(SDiv, sdiv), TO(UDiv, udiv), TO(SRem, srem), TO(UMod, urem),
    TO(FAdd, fadd), TO(FSub, fsub), TO(FMul, fmul), TO(FDiv, fdiv), TO(FRem, frem), TO(FNegate, fneg),
    BY(SNegate, NEGATE), WITH(SMod, MODULO, srem, add), WITH(FMod, MODULO, frem, fadd),
    BY(VectorTimesScalar, SCALE), BY(Dot, DOT),

    TO(BitwiseAnd, and), TO(BitwiseOr, or), TO(BitwiseXor, xor), TO(BitCount, ctpop), TO(BitReverse, bitreverse),
    BY(Not, COMPLEMENT), BY(BitFieldInsert, FIELD_INSERT), BY(BitFieldSExtract, FIELD_SIGNED),
    BY(BitFieldUExtract, FIELD_UNSIGNED), WITH(ShiftLeftLogical, SHIFT, shl, trunc),
    WITH(ShiftRightLogical, SHIFT, lshr, trunc), WITH(ShiftRightArithmetic, SHIFT, ashr, trunc),

    TO(LogicalAnd, and), TO(LogicalOr, or), BY(LogicalNot, COMPLEMENT), TO(Select, select),
    ICMP(LogicalEqual, eq), ICMP(LogicalNotEqual, ne), ICMP(IEqual, eq), ICMP(INotEqual, ne),
    ICMP(SLessThan, slt), ICMP(SLessThanEqual, sle), ICMP(SGreaterThan, sgt), ICMP(SGreaterThanEqual, sge),
    ICMP(ULessThan, ult), ICMP(ULessThanEqual, ule), ICMP(UGreaterThan, ugt), ICMP(UGreaterThanEqual, uge),
    FCMP(FOrdEqual, oeq), FCMP(FOrdNotEqual, one), FCMP(FOrdLessThan, olt), FCMP(FOrdLessThanEqual, ole),
    FCMP(FOrdGreaterThan, ogt), FCMP(FOrdGreaterThanEqual, oge), FCMP(Ordered, ord),
    FCMP(FUnordEqual, ueq), FCMP(FUnordNotEqual, une), FCMP(FUnordLessThan, ult), FCMP(FUnordLessThanEqual, ule),
    FCMP(FUnordGreaterThan, ugt), FCMP(FUnordGreaterThanEqual, uge), FCMP(Unordered, uno), BY(IsNan, IS_NAN),

    TO(ConvertFToS, fptosi), TO(ConvertFToU, fptoui), TO(ConvertSToF, sitofp), TO(ConvertUToF, uitofp),
    TO(ConvertPtrToU, ptrtoint), TO(ConvertUToPtr, inttoptr), WITH(FConvert, RESIZE, fpext, fptrunc),
    WITH(SConvert, RESIZE, sext, trunc), WITH(UConvert, RESIZE, zext, trunc), BY(Bitcast, BITCAST),
    BY(PtrCastToGeneric, BITCAST), BY(GenericCastToPtr, BITCAST),

    TO(GL_FAbs, fabs), TO(GL_Ceil, ceil), TO(GL_Floor, floor), TO(GL_Round, round), TO(GL_RoundEven, roundeven),
    TO(GL_FMax, maxnum), TO(GL_FMin, minnum), TO(GL_SMax, smax), TO(GL_SMin, smin), TO(GL_UMax, umax),
    TO(GL_UMin, umin), TO(GL_Fma, fma), TO(GL_Sqrt, sqrt), BY(GL_InverseSqrt, INVERSE_SQRT), TO(GL_Pow, pow),
    TO(GL_Exp, exp), TO(GL_Exp2, exp2), TO(GL_Log, log), TO(GL_Log2, log2), TO(GL_Sin, sin), TO(GL_Cos, cos),
    TO(GL_Tan, tan), TO(GL_Asin, asin), TO(GL_Acos, acos), TO(GL_Atan, atan), TO(GL_Sinh, sinh), TO(GL_Cosh, cosh),
    TO(GL_Tanh, tanh),

    TO(CL_fabs, fabs), TO(CL_ceil, ceil), TO(CL_floor, floor), TO(CL_round, round), TO(CL_rint, roundeven),
    TO(CL_fmax, maxnum), TO(CL_fmin, minnum), TO(CL_s_max, smax), TO(CL_s_min, smin), TO(CL_u_max, umax),
    TO(CL_u_min, umin), TO(CL_fma, fma), TO(CL_sqrt, sqrt), BY(CL_rsqrt, INVERSE_SQRT), TO(CL_pow, pow),
    TO(CL_exp, exp), TO(CL_log, log), TO(CL_sin, sin), TO(CL_cos, cos), TO(CL_tan, tan), TO(CL_asin, asin),
    TO(CL_acos, acos), TO(CL_atan, atan), TO(CL_atan2, atan2), TO(CL_sinh, sinh), TO(CL_cosh, cosh), TO(CL_tanh, tanh),

    TO(Undef, undef), BY(Constant, COMPOSITE), BY(CompositeConstruct, COMPOSITE), BY(CompositeExtract, COMPOSITE),
    BY(CompositeInsert, COMPOSITE), BY(VectorShuffle, COMPOSITE), TO(VectorExtractDynamic, extractelement),
    TO(VectorInsertDynamic, insertelement),

    BY(Variable, MEMORY), BY(mlir_addressof, MEMORY), BY(Load, MEMORY), BY(Store, MEMORY), BY(AccessChain, MEMORY),
    BY(PtrAccessChain, MEMORY), BY(InBoundsPtrAccessChain, MEMORY),

    TO(Branch, br), TO(BranchConditional, cond_br), TO(Switch, switch), TO(Return, return), TO(ReturnValue, return),
    TO(Unreachable, unreachable), TO(FunctionCall, call),

    BY(ControlBarrier, CALL), BY(MemoryBarrier, CALL), BY(INTEL_ControlBarrierArrive, CALL),
    BY(INTEL_ControlBarrierWait, CALL),
};
/* clang-format on */

MlirValue *mlir_emit_constant(Lowering *l, const MlirType *type, uint64_t bits)
{
    type = mlir_llvm_type(l, type);
    MlirValue *value = mlir_emit(l, MLIR_llvm_constant, type, NULL, 0);
    set_last(l, "value", mlir_splat_attr(l->tree, type, bits));
    return value;
}

static MlirValue *emit_like(Lowering *l, MlirCode code, MlirValue *left, MlirValue *right)
{
    return emit(l, code, result_type(l), left, right);
}

static MlirValue *emit_comparison(Lowering *l, MlirCode code, const char *name, MlirValue *left, MlirValue *right)
{
    Kind kind = code == MLIR_llvm_icmp ? MLIR_KIND_CMPI : MLIR_KIND_CMPF;
    uint32_t predicate = 0;
    mlir_enum_value(kind, str_of(name), &predicate);
    MlirValue *value = emit(l, code, mlir_related_type(l->tree, MLIR_BOOL_LIKE, left->type), left, right);
    set_last(l, "predicate", mlir_enum_attr(l->tree, kind, predicate));
    return value;
}

/* To the width of the result's components. */
static MlirValue *resized(Lowering *l, MlirValue *value, MlirCode widen, MlirCode narrow)
{
    uint32_t from = mlir_scalar_of(mlir_llvm_type(l, value->type))->width, to = mlir_scalar_of(result_type(l))->width;
    return from == to ? value : emit(l, from < to ? widen : narrow, result_type(l), value);
}

/* A scalar in each of the result's lanes. */
static MlirValue *broadcast(Lowering *l, MlirValue *scalar)
{
    const MlirType *type = mlir_type_like(l->tree, result_type(l), scalar->type);
    if (type->kind != MLIR_TYPE_VECTOR)
        return scalar;
    MlirValue *vector = mlir_emit(l, MLIR_llvm_poison, type, NULL, 0);
    for (uint32_t i = 0; i < type->count; i++) {
        MlirValue *lane = mlir_emit_constant(l, mlir_i32_type(l->tree), i);
        vector = emit(l, MLIR_llvm_insertelement, type, vector, scalar, lane);
    }
    return vector;
}

static MlirValue *lower_bit_field(Lowering *l, Method method)
{
    MlirValue *const *operands = l->op->operands, *base = operands[0];
    uint32_t last = l->op->operand_count - 1;
    MlirValue *offset = resized(l, broadcast(l, operands[last - 1]), MLIR_llvm_zext, MLIR_llvm_trunc);
    MlirValue *count = resized(l, broadcast(l, operands[last]), MLIR_llvm_zext, MLIR_llvm_trunc);
    if (method == FIELD_SIGNED) {
        MlirValue *width = mlir_emit_constant(l, base->type, mlir_scalar_of(base->type)->width);
        MlirValue *above = emit_like(l, MLIR_llvm_sub, width, emit_like(l, MLIR_llvm_add, count, offset));
        MlirValue *raised = emit_like(l, MLIR_llvm_shl, base, above);
        return emit_like(l, MLIR_llvm_ashr, raised, emit_like(l, MLIR_llvm_add, offset, above));
    }
    MlirValue *ones = mlir_emit_constant(l, base->type, UINT64_MAX);
    MlirValue *mask = emit_like(l, MLIR_llvm_xor, emit_like(l, MLIR_llvm_shl, ones, count), ones);
    if (method == FIELD_UNSIGNED)
        return emit_like(l, MLIR_llvm_and, emit_like(l, MLIR_llvm_lshr, base, offset), mask);
    MlirValue *hole = emit_like(l, MLIR_llvm_xor, emit_like(l, MLIR_llvm_shl, mask, offset), ones);
    MlirValue *kept = emit_like(l, MLIR_llvm_and, base, hole);
    return emit_like(l, MLIR_llvm_or, kept, emit_like(l, MLIR_llvm_shl, operands[1], offset));
}

/* A remainder that is not zero, and whose sign is not the divisor's, has the divisor added. */
static MlirValue *lower_modulo(Lowering *l, const Pattern *pattern, MlirValue *dividend, MlirValue *divisor)
{
    bool is_float = pattern->target == MLIR_llvm_frem;
    MlirCode compare = is_float ? MLIR_llvm_fcmp : MLIR_llvm_icmp;
    MlirValue *remainder = emit_like(l, pattern->target, dividend, divisor),
              *zero = mlir_emit_constant(l, divisor->type, 0);
    MlirValue *is_below = emit_comparison(l, compare, is_float ? "olt" : "slt", remainder, zero);
    MlirValue *is_above = emit_comparison(l, compare, is_float ? "ogt" : "sgt", remainder, zero);
    MlirValue *should_be_below = emit_comparison(l, compare, is_float ? "olt" : "slt", divisor, zero);
    MlirValue *is_wrong = emit(l, MLIR_llvm_select, is_below->type, should_be_below, is_above, is_below);
    MlirValue *moved = emit_like(l, pattern->other, remainder, divisor);
    return emit(l, MLIR_llvm_select, divisor->type, is_wrong, moved, remainder);
}

static MlirValue *lower_dot(Lowering *l, MlirValue *left, MlirValue *right)
{
    MlirValue *products = emit(l, MLIR_llvm_fmul, left->type, left, right), *sum = NULL;
    for (uint32_t i = 0; i < left->type->count; i++) {
        MlirValue *term =
            emit_like(l, MLIR_llvm_extractelement, products, mlir_emit_constant(l, mlir_i32_type(l->tree), i));
        sum = sum ? emit_like(l, MLIR_llvm_fadd, sum, term) : term;
    }
    return sum;
}

static MlirValue *lower_directly(Lowering *l, MlirCode code)
{
    const MlirOp *op = l->op;
    MlirValue *result = mlir_emit(l, code, result_type(l), op->operands, op->operand_count);
    l->block->last->successors = op->successors;
    l->block->last->successor_count = op->successor_count;
    if (!op->attr_count)
        return result;
    const MlirAttr *weights = code == MLIR_llvm_cond_br ? mlir_get(op, "branch_weights") : NULL;
    const MlirAttr *literals = code == MLIR_llvm_switch ? mlir_get(op, "literals") : NULL;
    if (weights)
        set_last(l, "branch_weights", mlir_dense_numbers(l, weights));
    if (literals)
        set_last(l, "case_values",
                 mlir_dense_attr(l->tree, mlir_llvm_type(l, literals->type), literals->elements, literals->count));
    if (code == MLIR_llvm_call)
        set_last(l, "callee", mlir_get(op, "callee"));
    return result;
}

static Method method_of(const Lowering *l)
{
    MlirShapeId shape = (MlirShapeId)mlir_info(l->op->code)->shape;
    if (shape == MLIR_SHAPE_GROUP_REDUCE || shape == MLIR_SHAPE_GROUP_ARITHMETIC)
        return CALL;
    return l->op->code < COUNT_OF(patterns) ? patterns[l->op->code].method : NO_PATTERN;
}

MlirValue *mlir_lower_instruction(Lowering *l)
{
    const MlirOp *op = l->op;
    Method method = method_of(l);
    if (method == NO_PATTERN || mlir_get(op, "whorl.operands"))
        mlir_cannot_lower(l, "it has no counterpart there");
    const Pattern *pattern = &patterns[op->code];
    MlirValue *first = op->operand_count > 0 ? op->operands[0] : NULL,
              *second = op->operand_count > 1 ? op->operands[1] : NULL;
    switch (method) {
    case COMPARE: return emit_comparison(l, pattern->target, pattern->predicate, first, second);
    case IS_NAN: return emit_comparison(l, MLIR_llvm_fcmp, "uno", first, first);
    case RESIZE: return resized(l, first, pattern->target, pattern->other);
    case COMPLEMENT: return emit_like(l, MLIR_llvm_xor, first, mlir_emit_constant(l, first->type, UINT64_MAX));
    case NEGATE: return emit_like(l, MLIR_llvm_sub, mlir_emit_constant(l, first->type, 0), first);
    case MODULO: return lower_modulo(l, pattern, first, second);
    case SCALE: return emit_like(l, MLIR_llvm_fmul, first, broadcast(l, second));
    case DOT: return lower_dot(l, first, second);
    case FIELD_INSERT:
    case FIELD_SIGNED:
    case FIELD_UNSIGNED: return lower_bit_field(l, method);
    case SHIFT: {
        MlirCode widen = mlir_scalar_of(second->type)->signedness == MLIR_UNSIGNED ? MLIR_llvm_zext : MLIR_llvm_sext;
        return emit_like(l, pattern->target, first, resized(l, second, widen, pattern->other));
    }
    case INVERSE_SQRT: {
        MlirValue *one = mlir_emit_constant(l, first->type, float_from_double(mlir_scalar_of(first->type)->format, 1));
        return emit_like(l, MLIR_llvm_fdiv, one, emit(l, MLIR_llvm_sqrt, first->type, first));
    }
    case BITCAST: return first->type->kind == MLIR_TYPE_POINTER ? first : lower_directly(l, MLIR_llvm_bitcast);
    case COMPOSITE: return mlir_lower_composite(l);
    case MEMORY: return mlir_lower_memory(l);
    case CALL: return mlir_lower_to_call(l);
    default: return lower_directly(l, pattern->target);
    }
}
