/* Constants. LLVM has no symbols for them, so one that the module declares is written out wherever it is used. */
#include "mlir/to_llvm/lowering.h"
#include "mlir/verify/verify.h"

#include <whorl/limits.h>

MlirValue *mlir_emit_constant(DialectLowering *l, const MlirType *type, uint64_t bits)
{
    MlirValue *value = mlir_emit(l, MLIR_llvm_constant, type, NULL, 0);
    set_last(l, "value", mlir_splat_attr(l->tree, value->type, bits));
    return value;
}

/* Symbols let a short text stand for a constant of any size, or for one that holds itself. */
static void count_parts(DialectLowering *l, uint32_t count)
{
    if (l->constant_depth > WHORL_MAX_TYPE_DEPTH)
        fail_with(l->tree->job, WHORL_TOO_LARGE, mlir_place(l->tree, l->op), "constants nest more than %u deep",
                  WHORL_MAX_TYPE_DEPTH);
    l->constant_parts += l->constant_depth ? count : 0;
    if (l->constant_parts > WHORL_MAX_LOWERED_VALUES)
        fail_with(l->tree->job, WHORL_TOO_LARGE, mlir_place(l->tree, l->op),
                  "written out at each use, the module's constants have more than %u parts", WHORL_MAX_LOWERED_VALUES);
}

/* Dense elements get the shape of the nested arrays that they stand for. */
static const MlirType *dense_type_for(DialectLowering *l, const MlirType *type)
{
    VEC(int64_t) shape = {0};
    for (; type->kind == MLIR_TYPE_ARRAY; type = type->element) {
        if (mlir_lowered_type(l, type).pads_elements)
            mlir_cannot_lower(l, "dense elements leave no gaps there for an array's stride");
        vec_push(l->scratch, &shape, type->count);
    }
    MlirType tensor = {.kind = MLIR_TYPE_SHAPED, .name = STR("tensor"), .shape = shape.items, .rank = shape.count};
    tensor.element = mlir_llvm_type(l, type);
    return shape.count ? mlir_type(l->tree, &tensor) : tensor.element;
}

typedef MlirValue *EmitPart(DialectLowering *l, const MlirType *type, const MlirAttr *attr);

static MlirValue *emit_parts(DialectLowering *l, const MlirType *type, const MlirAttr *parts, EmitPart *emit_part)
{
    uint32_t wanted = type->kind == MLIR_TYPE_STRUCT ? type->member_count : type->count;
    uint32_t given = mlir_attr_is(parts, MLIR_ATTR_ARRAY) ? parts->count : 0;
    if (!mlir_type_within(type, MLIR_COMPOSITES) || given != wanted)
        mlir_cannot_lower(l, "a constant of %s cannot have %u parts", mlir_type_text(l->tree, type), given);
    count_parts(l, given);
    MlirValue *whole = emit_poison(l, type);
    for (uint32_t i = 0; i < given; i++)
        whole = mlir_emit_with_part(l, type, whole, i, emit_part(l, mlir_part_type(type, i), parts->items[i]));
    return whole;
}

MlirValue *mlir_emit_literal(DialectLowering *l, const MlirType *type, const MlirAttr *value)
{
    if (value->kind == MLIR_ATTR_ARRAY)
        return emit_parts(l, type, value, mlir_emit_literal);
    if (value->kind != MLIR_ATTR_DENSE)
        return mlir_emit_constant(l, type, value->bits);
    count_parts(l, value->count);
    MlirValue *result = mlir_emit(l, MLIR_llvm_constant, type, NULL, 0);
    set_last(l, "value", mlir_dense_attr(l->tree, dense_type_for(l, type), value->elements, value->count));
    return result;
}

/* {value = ...}, which no verifier has seen. */
static MlirValue *emit_keyed_literal(DialectLowering *l, const MlirType *type, const MlirAttr *item)
{
    MlirOp *constant = mlir_op_add(l->tree, NULL, MLIR_Constant, type, NULL, 0);
    mlir_set(l->tree, constant, "value", mlir_entry(item, OPERAND_VALUE));
    if (!mlir_accepts_op(l->tree, constant))
        mlir_cannot_lower(l, "one of its constants is no value of type %s", mlir_type_text(l->tree, type));
    return mlir_emit_literal(l, type, mlir_get(constant, "value"));
}

static MlirValue *emit_address(DialectLowering *l, const MlirType *pointer, const MlirOp *global)
{
    MlirValue *address = mlir_emit(l, MLIR_llvm_addressof, pointer, NULL, 0);
    set_last(l, "variable", mlir_symbol_attr(l->tree, mlir_global_name(l, global)));
    mlir_mark_variable(l, address, global);
    return address;
}

static MlirValue *load_spec_constant(DialectLowering *l, const MlirOp *constant)
{
    if (l->block->region->op->code == MLIR_llvm_global)
        mlir_cannot_lower(l, "its initializer depends on a specialization constant, which is a variable there");
    const MlirType *type = mlir_get(constant, "default_value")->type;
    return emit(l, MLIR_llvm_load, type,
                emit_address(l, mlir_pointer_type(l->tree, type, StorageClassPrivate), constant));
}

/* The instruction of KindOp that an op is or stands for, or OpNop. */
static Opcode opcode_of(const DialectLowering *l, const MlirOp *op)
{
    const Entry *entry = mlir_escaped_instruction(mlir_op_name(l->tree, op));
    return entry && entry->kind == KindOp ? entry->value : OpNop;
}

static MlirValue *emit_declared(DialectLowering *l, const MlirOp *op)
{
    if (op->code == MLIR_SpecConstant)
        return load_spec_constant(l, op);
    const MlirAttr *type = mlir_get(op, "type");
    if (!mlir_attr_is(type, MLIR_ATTR_TYPE))
        return NULL;
    if (op->code == MLIR_GlobalVariable)
        return emit_address(l, type->type, op);
    switch (opcode_of(l, op)) {
    case OpUndef: return mlir_emit(l, MLIR_llvm_undef, type->type, NULL, 0);
    case OpConstantNull: return mlir_emit(l, MLIR_llvm_zero, type->type, NULL, 0);
    case OpConstantComposite:
    case OpSpecConstantComposite: {
        const char *parts = op->code == MLIR_SpecConstantComposite ? "constituents" : ESCAPE_OPERANDS;
        return emit_parts(l, type->type, mlir_get(op, parts), mlir_emit_item);
    }
    default: return NULL;
    }
}

static MlirValue *emit_symbol(DialectLowering *l, const MlirType *type, Str name)
{
    const MlirOp *op = mlir_find_symbol(&l->module->symbols, name);
    if (!op)
        mlir_cannot_lower(l, "the module has no @%.*s", STR_ARG(name));
    MlirValue *value = emit_declared(l, op);
    if (!value)
        mlir_cannot_lower(l, "@%.*s is a %.*s, which has no counterpart there", STR_ARG(name),
                          STR_ARG(mlir_op_name(l->tree, op)));
    if (value->type != mlir_llvm_type(l, type))
        mlir_cannot_lower(l, "@%.*s is no value of type %s", STR_ARG(name), mlir_type_text(l->tree, type));
    return value;
}

MlirValue *mlir_emit_item(DialectLowering *l, const MlirType *type, const MlirAttr *item)
{
    l->constant_depth++;
    MlirValue *value =
        mlir_attr_is(item, MLIR_ATTR_SYMBOL) ? emit_symbol(l, type, item->text) : emit_keyed_literal(l, type, item);
    l->constant_depth--;
    return value;
}
