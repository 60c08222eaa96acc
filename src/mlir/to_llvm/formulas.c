/* Ordinary instructions as llvm ops, by their meaning in spirv/semantics: this file emits what the formulas ask for. */
#include "mlir/to_llvm/lowering.h"

#include "mlir/tree/numbers.h"

typedef struct DialectEmitter {
    Emitter base;
    DialectLowering *l;
} DialectEmitter;

static DialectLowering *lowering_of(Emitter *e)
{
    return ((DialectEmitter *)e)->l;
}

MlirValue *mlir_emit_comparison(DialectLowering *l, Str predicate, MlirValue *left, MlirValue *right)
{
    bool of_floats = mlir_scalar_of(left->type)->kind == MLIR_TYPE_FLOAT;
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

static MlirCode code_of(DialectLowering *l, Primitive primitive)
{
    switch (primitive) {
    case PRIM_itrunc: return MLIR_llvm_trunc;
    case PRIM_lesser: return MLIR_llvm_minnum; /* As in MLIR's own pass. */
    case PRIM_greater: return MLIR_llvm_maxnum;
    default: return primitives[primitive].origin == ORIGIN_OWN ? 0 : code_named(l, str_of(primitive_name(primitive)));
    }
}

static void *emit_constant(Emitter *e, ExprType type, uint64_t bits)
{
    return mlir_emit_constant(lowering_of(e), mlir_type_of_expr(lowering_of(e)->tree, type), bits);
}

static void *emit_part(Emitter *e, Expr whole, uint32_t index)
{
    MlirValue *value = whole.value;
    return mlir_emit_part(lowering_of(e), value->type, value, index);
}

/* No formula makes a matrix but its result. */
static void *emit_composite(Emitter *e, ExprType type, const Expr *parts)
{
    DialectLowering *l = lowering_of(e);
    if (type.columns && !same_expr_type(type, mlir_expr_type(result_type(l))))
        return NULL;
    const MlirType *whole = type.columns ? result_type(l) : mlir_type_of_expr(l->tree, type);
    MlirValue *result = emit_poison(l, whole);
    for (uint32_t i = 0; i < whole->count; i++)
        result = mlir_emit_with_part(l, whole, result, i, expr_value(e, parts[i]));
    return result;
}

static Expr emit_primitive(Emitter *e, Primitive primitive, ExprType result, const Expr *arguments)
{
    DialectLowering *l = lowering_of(e);
    bool compares = primitive >= PRIM_eq && primitive <= PRIM_fune;
    MlirCode code = compares ? 0 : code_of(l, primitive);
    if (!compares && !code)
        return EXPR_FAILURE;
    MlirValue **x = mlir_values_of_exprs(e, arguments, primitives[primitive].arity);
    if (compares) /* The unordered ones have an f before their names, to tell them from the unsigned. */
        return expr_of(
            result, mlir_emit_comparison(l, str_of(primitive_name(primitive) + (primitive >= PRIM_fueq)), x[0], x[1]));
    MlirValue *value = mlir_emit(l, code, mlir_type_of_expr(l->tree, result), x, primitives[primitive].arity);
    if (primitive == PRIM_ctlz || primitive == PRIM_cttz)
        set_last(l, "is_zero_poison", mlir_number_attr(l->tree, mlir_bool_type(l->tree), false));
    return expr_of(result, primitive == PRIM_fptosi || primitive == PRIM_fptoui ? emit_freeze(l, value) : value);
}

MlirValue *mlir_lower_by_meaning(DialectLowering *l, Kind set, uint32_t opcode)
{
    const MlirOp *op = l->op;
    const MlirType *type = result_type(l);
    if (!has_meaning(set, opcode) || !type || op->operand_count > MOST_MEANING_OPERANDS)
        mlir_cannot_lower(l, NO_COUNTERPART);
    if (mlir_get(op, "saturated_conversion") || mlir_get(op, "fp_rounding_mode"))
        mlir_cannot_lower(l, "conversions there neither saturate nor take a rounding mode");
    DialectEmitter e = {{l->scratch, emit_constant, emit_primitive, emit_part, emit_composite}, l};
    Expr x[MOST_MEANING_OPERANDS], results[MOST_RESULTS];
    mlir_llvm_type(l, type); /* A type that LLVM lacks gets its own message. */
    for (uint32_t i = 0; i < op->operand_count; i++) {
        mlir_llvm_type(l, mlir_operands(op)[i]->type);
        x[i] = mlir_expr(mlir_operands(op)[i]);
    }
    bool is_pair = type->kind == MLIR_TYPE_STRUCT && type->member_count == MOST_RESULTS;
    ExprType first = mlir_expr_type(is_pair ? type->members[0].type : type);
    if (meaning_apply(&e.base, set, opcode, first, x, op->operand_count, results) != 1u + is_pair ||
        (is_pair && !same_expr_type(results[1].type, mlir_expr_type(type->members[1].type))))
        mlir_cannot_lower(l, "with these types " NO_COUNTERPART);
    if (!is_pair)
        return expr_value(&e.base, results[0]);
    MlirValue *pair = mlir_emit_with_part(l, type, emit_poison(l, type), 0, expr_value(&e.base, results[0]));
    return mlir_emit_with_part(l, type, pair, 1, expr_value(&e.base, results[1]));
}
