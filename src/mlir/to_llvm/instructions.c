/* The table that says how each op is lowered, and the patterns for those that are one llvm op, for shifts and for
 * bit fields. An op that it lacks is lowered by its meaning: see formulas.c.
 *
 * Bit fields and shifts start with the very ops that MLIR's own pass writes, which its tests pin. The ops after those
 * mend the cases that it gets wrong. */
#include "mlir/to_llvm/lowering.h"

typedef enum Method {
    NO_PATTERN,
    DIRECT,
    SHIFT,
    FIELD_INSERT,
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    BITCAST,
    CONSTANT,
    SYMBOL,
    COMPOSITE,
    MEMORY,
    ATOMIC,
    CALL,
} Method;

typedef struct Pattern {
    uint8_t method;
    uint16_t target;
} Pattern;

/* clang-format off */
#define WITH(from, method, to) [MLIR_##from] = {method, MLIR_llvm_##to}
#define TO(from, to) [MLIR_##from] = {DIRECT, MLIR_llvm_##to}
#define BY(from, method) [MLIR_##from] = {method, 0}

static const Pattern patterns[MLIR_FIRST_FOREIGN] = {
    BY(BitFieldInsert, FIELD_INSERT), BY(BitFieldSExtract, FIELD_SIGNED), BY(BitFieldUExtract, FIELD_UNSIGNED),
    WITH(ShiftLeftLogical, SHIFT, shl), WITH(ShiftRightLogical, SHIFT, lshr), WITH(ShiftRightArithmetic, SHIFT, ashr),

    TO(Select, select), TO(ConvertPtrToU, ptrtoint), TO(ConvertUToPtr, inttoptr), BY(Bitcast, BITCAST),
    BY(PtrCastToGeneric, BITCAST), BY(GenericCastToPtr, BITCAST),

    TO(Undef, undef), BY(Constant, CONSTANT), BY(mlir_addressof, SYMBOL), BY(mlir_referenceof, SYMBOL),
    BY(CompositeConstruct, COMPOSITE), BY(CompositeExtract, COMPOSITE),
    BY(CompositeInsert, COMPOSITE), BY(VectorShuffle, COMPOSITE), TO(VectorExtractDynamic, extractelement),
    TO(VectorInsertDynamic, insertelement),

    BY(Variable, MEMORY), BY(Load, MEMORY), BY(Store, MEMORY), BY(CopyMemory, MEMORY), BY(AccessChain, MEMORY),
    BY(PtrAccessChain, MEMORY), BY(InBoundsPtrAccessChain, MEMORY),

    TO(Branch, br), TO(BranchConditional, cond_br), TO(Switch, switch), TO(Return, return), TO(ReturnValue, return),
    TO(Unreachable, unreachable), TO(FunctionCall, call),
};
/* clang-format on */

static MlirValue *emit_like(DialectLowering *l, MlirCode code, MlirValue *left, MlirValue *right)
{
    return emit(l, code, result_type(l), left, right);
}

/* To the width of the result's components. */
static MlirValue *resized(DialectLowering *l, MlirValue *value, MlirCode widen)
{
    uint32_t from = mlir_scalar_of(mlir_llvm_type(l, value->type))->width, to = mlir_scalar_of(result_type(l))->width;
    return from == to ? value : emit(l, from < to ? widen : MLIR_llvm_trunc, result_type(l), value);
}

/* An offset or a count, with the result's width and in each of its lanes. */
static MlirValue *spread(DialectLowering *l, MlirValue *scalar)
{
    return resized(l, mlir_emit_splat(l, scalar, result_type(l)), MLIR_llvm_zext);
}

/* `value`, or `instead` where the count is `special`. */
static MlirValue *unless_count(DialectLowering *l, MlirValue *count, uint64_t special, MlirValue *instead,
                               MlirValue *value)
{
    MlirValue *is_special = mlir_emit_comparison(l, STR("eq"), count, mlir_emit_constant(l, result_type(l), special));
    return emit(l, MLIR_llvm_select, result_type(l), is_special, instead, value);
}

/* Of a field that has some of the bits, but neither all nor none. */
static MlirValue *emit_field(DialectLowering *l, Method method, MlirValue *offset, MlirValue *count)
{
    MlirValue *base = mlir_operands(l->op)[0];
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
    MlirValue *field = emit_like(l, MLIR_llvm_shl, mask, offset);
    MlirValue *kept = emit_like(l, MLIR_llvm_and, base, emit_like(l, MLIR_llvm_xor, field, ones));
    MlirValue *spilt = emit_like(l, MLIR_llvm_or, kept, emit_like(l, MLIR_llvm_shl, mlir_operands(l->op)[1], offset));
    return emit_like(l, MLIR_llvm_or, kept, emit_like(l, MLIR_llvm_and, spilt, field));
}

static MlirValue *lower_bit_field(DialectLowering *l, Method method)
{
    MlirValue *const *operands = mlir_operands(l->op), *base = operands[0];
    uint32_t last = l->op->operand_count - 1;
    MlirValue *offset = spread(l, operands[last - 1]), *count = spread(l, operands[last]);
    MlirValue *result = emit_field(l, method, offset, count);
    if (method != FIELD_SIGNED)
        result = unless_count(l, count, mlir_scalar_of(base->type)->width, operands[method == FIELD_INSERT], result);
    MlirValue *empty = method == FIELD_INSERT ? base : mlir_emit_constant(l, base->type, 0);
    return emit_freeze(l, unless_count(l, count, 0, empty, result));
}

static bool is_constant_below(const MlirValue *value, uint64_t bound)
{
    const MlirOp *op = mlir_defining_op(value);
    const MlirAttr *number = op && op->code == MLIR_Constant ? mlir_get(op, "value") : NULL;
    return mlir_attr_is(number, MLIR_ATTR_INTEGER) && number->bits < bound;
}

/* Widening may extend a count's sign: one that has its top bit set is past any width. */
static MlirValue *lower_shift(DialectLowering *l, const Pattern *pattern, MlirValue *base, MlirValue *count)
{
    MlirCode widen = mlir_scalar_of(count->type)->signedness == MLIR_UNSIGNED ? MLIR_llvm_zext : MLIR_llvm_sext;
    MlirValue *result = emit_like(l, pattern->target, base, resized(l, count, widen));
    return is_constant_below(count, mlir_scalar_of(base->type)->width) ? result : emit_freeze(l, result);
}

static MlirValue *lower_directly(DialectLowering *l, MlirCode code)
{
    const MlirOp *op = l->op;
    /* MLIR's translation to LLVM IR crashes on a switch that has no case and passes values. */
    bool is_jump = code == MLIR_llvm_switch && op->control->successor_count == 1;
    MlirValue *result =
        mlir_emit(l, is_jump ? MLIR_llvm_br : code, result_type(l), mlir_operands(op), is_jump ? 0 : op->operand_count);
    l->block->last->control = op->control;
    if (!op->attrs->count || is_jump)
        return result;
    const MlirAttr *weights = code == MLIR_llvm_cond_br ? mlir_get(op, "branch_weights") : NULL;
    const MlirAttr *literals = code == MLIR_llvm_switch ? mlir_get(op, "literals") : NULL;
    if (weights)
        set_last(l, "branch_weights", mlir_dense_numbers(l, weights));
    if (literals)
        set_last(l, "case_values",
                 mlir_dense_attr(l->tree, mlir_llvm_type(l, literals->type), literals->elements, literals->count));
    if (code == MLIR_llvm_call) {
        const MlirOp *callee = mlir_find_symbol(&l->module->symbols, mlir_get(op, "callee")->text);
        set_last(l, "callee", mlir_symbol_attr(l->tree, mlir_global_name(l, callee)));
    }
    return result;
}

static Method method_of(uint32_t code)
{
    switch (mlir_info(code)->shape) {
    case MLIR_SHAPE_ATOMIC_STEP:
    case MLIR_SHAPE_ATOMIC_UPDATE:
    case MLIR_SHAPE_ATOMIC_COMPARE: return ATOMIC;
    case MLIR_SHAPE_CONTROL_BARRIER:
    case MLIR_SHAPE_MEMORY_BARRIER:
    case MLIR_SHAPE_SPLIT_BARRIER:
    case MLIR_SHAPE_GROUP_REDUCE:
    case MLIR_SHAPE_GROUP_ARITHMETIC:
    case MLIR_SHAPE_GROUP_SHUFFLE:
    case MLIR_SHAPE_GROUP_ELECT:
    case MLIR_SHAPE_GROUP_VOTE:
    case MLIR_SHAPE_GROUP_ALL_EQUAL:
    case MLIR_SHAPE_GROUP_BALLOT: return CALL;
    default: return patterns[code].method;
    }
}

MlirValue *mlir_lower_instruction(DialectLowering *l)
{
    const MlirOp *op = l->op;
    const Pattern *pattern = &patterns[op->code];
    MlirValue *const *operands = mlir_operands(op);
    Method method = method_of(op->code);
    switch (method) {
    case DIRECT: return lower_directly(l, pattern->target);
    case SHIFT: return lower_shift(l, pattern, operands[0], operands[1]);
    case FIELD_INSERT:
    case FIELD_SIGNED:
    case FIELD_UNSIGNED: return lower_bit_field(l, method);
    case BITCAST:
        return operands[0]->type->kind == MLIR_TYPE_POINTER ? operands[0] : lower_directly(l, MLIR_llvm_bitcast);
    case CONSTANT: return mlir_emit_literal(l, result_type(l), mlir_get(op, "value"));
    case SYMBOL: return mlir_emit_item(l, result_type(l), mlir_get(op, mlir_shape(op->code)->arguments[0].name));
    case COMPOSITE: return mlir_lower_composite(l);
    case MEMORY: return mlir_lower_memory(l);
    case ATOMIC: return mlir_lower_atomic(l);
    case CALL: return mlir_lower_to_call(l);
    default: return mlir_lower_by_meaning(l, (Kind)mlir_info(op->code)->set, mlir_info(op->code)->opcode);
    }
}
