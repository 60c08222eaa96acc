/* Patterns for variables, loads, stores and access chains. */
#include "mlir/llvm/lowering.h"

static void set_type(Lowering *l, const char *name, const MlirType *type)
{
    set_last(l, name, mlir_type_attr(l->tree, mlir_llvm_type(l, type)));
}

static void set_memory_access(Lowering *l)
{
    const MlirAttr *access = mlir_get(l->op, "memory_access");
    uint64_t mask = access ? access->bits : 0;
    if (mask & ~(uint64_t)(MemoryAccessVolatile | MemoryAccessAligned | MemoryAccessNontemporal))
        mlir_cannot_lower(l, "of its memory operands, only Volatile, Aligned and Nontemporal have counterparts there");
    if (mask & MemoryAccessVolatile)
        set_last(l, "volatile_", mlir_unit_attr());
    if (mask & MemoryAccessAligned)
        set_last(l, "alignment",
                 mlir_number_attr(l->tree, mlir_integer_type(l->tree, 64, MLIR_SIGNLESS),
                                  mlir_get(l->op, "alignment")->bits));
    if (mask & MemoryAccessNontemporal)
        set_last(l, "nontemporal", mlir_unit_attr());
}

static MlirValue *lower_variable(Lowering *l)
{
    MlirValue *pointer = emit(l, MLIR_llvm_alloca, result_type(l), mlir_emit_constant(l, mlir_i32_type(l->tree), 1));
    set_type(l, "elem_type", result_type(l)->element);
    if (l->op->operand_count)
        emit(l, MLIR_llvm_store, NULL, l->op->operands[0], pointer);
    return pointer;
}

/* LLVM's first index steps over whole pointees, and its indices into structs are literals. */
static MlirValue *lower_access_chain(Lowering *l)
{
    const MlirOp *op = l->op;
    if (op->operand_count == 1)
        return op->operands[0];
    bool has_element = op->code != MLIR_AccessChain;
    MlirValue **operands = NEW_UNSET(l->scratch, MlirValue *, op->operand_count + (size_t)1);
    uint64_t *indices = NEW_UNSET(l->tree->arena, uint64_t, op->operand_count);
    uint32_t operand_count = 0, index_count = 0;
    operands[operand_count++] = op->operands[0];
    operands[operand_count++] = has_element ? op->operands[1] : mlir_emit_constant(l, op->operands[1]->type, 0);
    indices[index_count++] = MLIR_DYNAMIC_INDEX;
    const MlirType *part = op->operands[0]->type->element;
    for (uint32_t i = 1u + has_element; i < op->operand_count; i++) {
        bool is_member = part->kind == MLIR_TYPE_STRUCT;
        uint64_t member = is_member ? mlir_get(op->operands[i]->op, "value")->bits : 0;
        indices[index_count++] = is_member ? member : MLIR_DYNAMIC_INDEX;
        if (!is_member)
            operands[operand_count++] = op->operands[i];
        part = mlir_part_type(part, member);
    }
    MlirValue *pointer = mlir_emit(l, MLIR_llvm_getelementptr, result_type(l), operands, operand_count);
    MlirAttr raw = {
        .kind = MLIR_ATTR_DENSE_ARRAY, .type = mlir_i32_type(l->tree), .elements = indices, .count = index_count};
    set_last(l, "rawConstantIndices", mlir_attr(l->tree, raw));
    set_type(l, "elem_type", op->operands[0]->type->element);
    return pointer;
}

MlirValue *mlir_lower_memory(Lowering *l)
{
    const MlirOp *op = l->op;
    MlirValue *result;
    switch (op->code) {
    case MLIR_Variable: return lower_variable(l);
    case MLIR_Load:
    case MLIR_Store:
        result = op->code == MLIR_Load ? emit(l, MLIR_llvm_load, result_type(l), op->operands[0])
                                       : emit(l, MLIR_llvm_store, NULL, op->operands[1], op->operands[0]);
        set_memory_access(l);
        return result;
    case MLIR_mlir_addressof: {
        const MlirOp *variable = mlir_find_symbol(&l->module->symbols, mlir_get(op, "variable")->text);
        result = mlir_emit(l, MLIR_llvm_addressof, result_type(l), NULL, 0);
        set_last(l, "variable", mlir_symbol_attr(l->tree, mlir_global_name(l, variable)));
        return result;
    }
    default: return lower_access_chain(l);
    }
}
