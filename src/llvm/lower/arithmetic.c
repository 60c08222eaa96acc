/* Arithmetic, bits, comparisons, conversions and linear algebra, by their meaning in spirv/semantics.
 *
 * This file adds the flags that decorations allow, and what concerns pointers. Division by zero, and a float that its
 * integer cannot hold, are undefined behaviour in SPIR-V and LLVM alike. */
#include "llvm/lower/lowering.h"

#include "llvm/lir/emitter.h"

enum { FIRST = IAdd_Operand1, SECOND = IAdd_Operand2 };

typedef struct LoweringEmitter {
    LirEmitter lir;
    Lowering *l;
} LoweringEmitter;

static const AnnotationList *own_decorations(const Lowering *l)
{
    return decorations_of(l->annotations, inst_result(l->inst));
}

static uint32_t fast_math_flags(const Lowering *l)
{
    /* LLVM's `reassoc` allows any algebra that holds for real numbers, and AllowReassoc only regrouping. */
    static const struct {
        uint32_t mode, flags;
    } meanings[] = {
        {FPFastMathModeNotNaN, LIR_NO_NANS},         {FPFastMathModeNotInf, LIR_NO_INFS},
        {FPFastMathModeNSZ, LIR_NO_SIGNED_ZEROS},    {FPFastMathModeAllowRecip, LIR_RECIPROCAL},
        {FPFastMathModeAllowContract, LIR_CONTRACT}, {FPFastMathModeAllowTransform, LIR_REASSOC},
        {FPFastMathModeFast, LIR_FAST_MATH},
    };
    const Annotation *mode = annotation_find(own_decorations(l), DecorationFPFastMathMode);
    if (!mode)
        return l->contracts && !annotation_find(own_decorations(l), DecorationNoContraction) ? LIR_CONTRACT : 0;
    uint32_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        flags |= annotation_value(mode, 0) & meanings[i].mode ? meanings[i].flags : 0;
    /* On the CPU a frozen NaN would cost more than the assumption gains. */
    return l->for_cpu ? flags & ~(uint32_t)(LIR_NO_NANS | LIR_NO_INFS) : flags;
}

/* `result` is the instruction that has just been made for the primitive. */
static LirValue *with_fast_math(Lowering *l, Primitive primitive, LirValue *result)
{
    if (primitive < PRIM_fadd || primitive > PRIM_frem || result->op < LIR_FADD)
        return result;
    /* Vulkan's remainders may come from an inexact quotient. */
    result->flags = fast_math_flags(l) | (primitive == PRIM_frem && l->is_shader ? LIR_RECIPROCAL : 0);
    return result->flags & (LIR_NO_NANS | LIR_NO_INFS) ? lir_emit(&l->b, LIR_FREEZE, result->type, &result, 1) : result;
}

/* A program that wraps all the same must not make the CPU's checks of its accesses vanish, so there it gets none. */
static void add_wrap_flags(const Lowering *l, LirValue *result)
{
    if (l->for_cpu || !((result->op >= LIR_ADD && result->op <= LIR_MUL) || result->op == LIR_SHL))
        return;
    result->flags |= annotation_find(own_decorations(l), DecorationNoSignedWrap) ? LIR_NSW : 0;
    result->flags |= annotation_find(own_decorations(l), DecorationNoUnsignedWrap) ? LIR_NUW : 0;
}

static Expr emit_primitive(Emitter *emitter, Primitive primitive, ExprType result, const Expr *arguments)
{
    LoweringEmitter *e = (LoweringEmitter *)emitter;
    if (primitives[primitive].origin == ORIGIN_OWN)
        return EXPR_FAILURE;
    return expr_of(result, with_fast_math(e->l, primitive, lir_apply(&e->lir, primitive, result, arguments).value));
}

static LirValue *by_formula(Lowering *l, LirValue *const *operands, uint32_t count)
{
    LoweringEmitter e = {lir_emitter(l->scratch, &l->b, emit_primitive), l};
    LirType type = lower_result_type(l);
    bool is_pair = type->kind == LIR_TYPE_STRUCT && type->count == MOST_RESULTS;
    Expr x[MOST_MEANING_OPERANDS], results[MOST_RESULTS];
    for (uint32_t i = 0; i < count; i++)
        x[i] = lir_expr(operands[i]);
    ExprType first = lir_expr_type(is_pair ? type->members[0] : type);
    if (meaning_apply(&e.lir.base, KindOp, inst_opcode(l->inst), first, x, count, results) != 1u + is_pair)
        lower_refuse(l, "its operands and its result do not have the types that it takes");
    LirValue *value = expr_value(&e.lir.base, results[0]);
    if (!is_pair)
        return value;
    value = lower_with_part(l, lir_poison(l->lir, type), value, 0);
    return lower_with_part(l, value, expr_value(&e.lir.base, results[1]), 1);
}

static LirValue *by_meaning(Lowering *l)
{
    LirValue *operands[MOST_MEANING_OPERANDS];
    uint32_t count = MIN(inst_size(l->inst) - FIRST, MOST_MEANING_OPERANDS);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = lower_operand(l, FIRST + i);
    uint32_t first_new = l->lir->value_count;
    /* Most instructions are one of LLVM's. Which one resizes depends on the widths. */
    Primitive primitive = meaning_primitive(KindOp, inst_opcode(l->inst));
    bool is_direct = primitives[primitive].origin == ORIGIN_INSTRUCTION && !primitive_resizes(primitive);
    LirValue *result =
        is_direct ? with_fast_math(l, primitive, lir_primitive(&l->b, primitive, lower_result_type(l), operands))
                  : by_formula(l, operands, count);
    if (result->id >= first_new && own_decorations(l)->first)
        add_wrap_flags(l, result);
    return result;
}

static LirValue *bitcast(Lowering *l, LirValue *value, LirType type)
{
    LirBuilder *b = &l->b;
    bool from_pointer = lir_scalar_of(value->type)->kind == LIR_TYPE_POINTER;
    bool to_pointer = lir_scalar_of(type)->kind == LIR_TYPE_POINTER;
    if (from_pointer == to_pointer) {
        lowered(l, inst_result(l->inst))->traits = lowered(l, l->inst[FIRST])->traits;
        return lir_cast(b, from_pointer ? LIR_ADDRSPACECAST : LIR_BITCAST, value, type);
    }
    LirType number = from_pointer ? type : value->type;
    LirType address = lir_int_type(l->lir, lir_scalar_of(number)->width * lir_lanes_of(number));
    if (from_pointer)
        return lir_cast(b, LIR_BITCAST, lir_cast(b, LIR_PTRTOINT, value, address), type);
    return lir_cast(b, LIR_INTTOPTR, lir_cast(b, LIR_BITCAST, value, address), type);
}

static LirValue *select_object(Lowering *l)
{
    LirValue *condition = lower_operand(l, Select_Condition), *if_true = lower_operand(l, Select_Object1);
    lowered(l, inst_result(l->inst))->traits.is_volatile = lowered(l, l->inst[Select_Object1])->traits.is_volatile ||
                                                           lowered(l, l->inst[Select_Object2])->traits.is_volatile;
    return lir_select(&l->b, condition, if_true, lower_operand(l, Select_Object2));
}

/* The CPU drops hints, which would let a wrong one undo its checks. */
static LirValue *hint(Lowering *l)
{
    if (inst_opcode(l->inst) == OpAssumeTrueKHR) {
        LirValue *condition = lower_operand(l, AssumeTrueKHR_Condition);
        return l->for_cpu ? condition : lir_intrinsic(&l->b, "llvm.assume", l->lir->void_type, &condition, 1);
    }
    LirValue *value = lower_operand(l, FIRST);
    return l->for_cpu ? value
                      : lir_intrinsic(&l->b, "llvm.expect", value->type, LIR_LIST(value, lower_operand(l, SECOND)));
}

/* An 8-bit float is an integer to LLVM, as a bfloat16 is on the CPU, and a cooperative matrix is opaque. */
static bool is_foreign(const Lowering *l, Id type)
{
    LirType form = details_of(l, lowered(l, type))->type;
    return form && (form->kind == LIR_TYPE_TARGET ||
                    (lir_scalar_of(form)->kind == LIR_TYPE_INT && type_scalar_kind(l->module, type) == OpTypeFloat));
}

static bool needs_call(const Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    /* A driver has its own code for these, and a device may have no integer of twice the width. */
    if (opcode == OpQuantizeToF16 || opcode == OpUMulExtended || opcode == OpSMulExtended ||
        opcode == OpSatConvertSToU || opcode == OpSatConvertUToS || (opcode >= OpSDot && opcode <= OpSUDotAccSat))
        return true;
    const AnnotationList *decorations = own_decorations(l);
    if (decorations->first && inst_entry(l->inst)->inst_class == ClassConversion &&
        (annotation_find(decorations, DecorationFPRoundingMode) ||
         annotation_find(decorations, DecorationSaturatedConversion)))
        return true;
    return is_foreign(l, inst_type(l->inst)) || is_foreign(l, lower_operand_type(l, FIRST));
}

static LirValue *cast_operand(Lowering *l, LirOp op)
{
    LirValue *operand = lower_operand(l, FIRST);
    return op == LIR_BITCAST ? bitcast(l, operand, lower_result_type(l))
                             : lir_cast(&l->b, op, operand, lower_result_type(l));
}

/* A cooperative one, which is a vector on the CPU. */
static LirValue *scale_integer_matrix(Lowering *l)
{
    LirValue *matrix = lower_operand(l, FIRST);
    return lir_binary(&l->b, LIR_MUL, matrix, lir_splat(&l->b, lower_operand(l, SECOND), matrix->type));
}

LirValue *lower_arithmetic(Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    if (opcode == OpSelect)
        return select_object(l);
    if (needs_call(l) && !(l->for_cpu && opcode == OpBitcast))
        return NULL;
    if (opcode == OpMatrixTimesScalar && type_is_int(l->module, lower_operand_type(l, SECOND)))
        return scale_integer_matrix(l);
    switch (opcode) {
    case OpBitcast: return cast_operand(l, LIR_BITCAST);
    case OpConvertPtrToU: return cast_operand(l, LIR_PTRTOINT);
    case OpConvertUToPtr: return cast_operand(l, LIR_INTTOPTR);
    case OpPtrCastToGeneric:
    case OpGenericCastToPtr: return cast_operand(l, LIR_ADDRSPACECAST);
    case OpAssumeTrueKHR:
    case OpExpectKHR: return hint(l);
    default: return has_meaning(KindOp, opcode) ? by_meaning(l) : NULL;
    }
}
