/* Patterns that make symbols: global variables and specialization constants. */
#include "mlir/to_llvm/lowering.h"

static Str name_with_binding(DialectLowering *l, const MlirOp *op)
{
    Text name = text_in(l->scratch);
    put_str(&name, l->module->name);
    put(&name, l->module->name.data ? "_" : "");
    put_str(&name, mlir_symbol_name(op));
    put_format(&name, "_descriptor_set%u_binding%u", (uint32_t)number_in(op, "descriptor_set"),
               (uint32_t)number_in(op, "binding"));
    return arena_copy_str(l->tree->arena, text_str(&name));
}

bool mlir_is_workgroup_block(const MlirOp *op)
{
    const MlirType *pointer = op->code == MLIR_GlobalVariable ? mlir_get(op, "type")->type : NULL;
    return pointer && pointer->storage_class == StorageClassWorkgroup &&
           mlir_is_decorated(pointer->element, DecorationBlock);
}

Str mlir_global_name(DialectLowering *l, const MlirOp *op)
{
    if (mlir_is_workgroup_block(op))
        op = l->module->workgroup_memory;
    if (op->code == MLIR_GlobalVariable && mlir_get(op, "descriptor_set") && mlir_get(op, "binding"))
        return name_with_binding(l, op);
    const MlirAttr *linkage = op->code == MLIR_SpecConstant ? NULL : mlir_get(op, "linkage_attributes");
    if (!linkage || str_map_get(&l->module->entry_points, mlir_symbol_name(op)))
        return mlir_symbol_name(op);
    /* llvm-spirv exports a kernel's body under the name of the entry point that calls it. */
    Str name = mlir_entry(linkage, "linkage_name")->text;
    return mlir_body(op) && str_map_get(&l->module->entry_points, name) ? mlir_symbol_name(op) : name;
}

void mlir_claim_name(DialectLowering *l, MlirOp *op)
{
    if (!mlir_add_symbol(l->scratch, &l->module->symbols, op))
        mlir_cannot_lower(l, "it would be named @%.*s, which is taken", STR_ARG(mlir_symbol_name(op)));
}

void mlir_name_global(DialectLowering *l)
{
    Str name = mlir_global_name(l, l->op);
    set_last(l, "sym_name", mlir_string_attr(l->tree, name));
    if (!str_equal(name, mlir_symbol_name(l->op)))
        mlir_claim_name(l, l->block->last);
}

void mlir_emit_global(DialectLowering *l, const MlirType *type, const char *linkage)
{
    mlir_emit(l, MLIR_llvm_global, NULL, NULL, 0);
    set_last(l, "global_type", mlir_type_attr(l->tree, mlir_llvm_type(l, type)));
    set_last_word(l, "linkage", linkage);
    set_last(l, "addr_space", mlir_i32_attr(l->tree, 0));
}

MlirBlock *mlir_open_body(DialectLowering *l)
{
    MlirBlock *outer = l->block;
    l->block = mlir_block_new(l->tree, mlir_op_add_regions(l->tree, outer->last, 1));
    return outer;
}

void mlir_close_body(DialectLowering *l, MlirValue *returned, MlirBlock *outer)
{
    emit(l, MLIR_llvm_return, NULL, returned);
    l->block = outer;
}

void mlir_lower_global_variable(DialectLowering *l)
{
    const MlirType *pointer = mlir_get(l->op, "type")->type;
    uint32_t storage_class = pointer->storage_class;
    const MlirAttr *own = mlir_get(l->op, "initializer");
    const MlirAttr *initializer = own ? own : mlir_get(l->op, ESCAPE_INITIALIZER);
    if (mlir_is_workgroup_block(l->op) && l->op != l->module->workgroup_memory) {
        if (initializer)
            mlir_cannot_lower(l, "it has an initializer, but shares the memory of another Workgroup block");
        return;
    }
    mlir_emit_global(l, pointer->element, storage_class == StorageClassPrivate ? "private" : "external");
    mlir_name_global(l);
    if (storage_class == StorageClassInput || storage_class == StorageClassUniformConstant)
        set_last(l, "constant", mlir_unit_attr());
    set_last_alignment(l, number_in(l->op, "alignment"));
    mlir_describe_variable(l);
    if (!initializer)
        return;
    MlirBlock *outer = mlir_open_body(l);
    mlir_close_body(l, mlir_emit_item(l, pointer->element, initializer), outer);
}

/* A weak constant, which LLVM does not fold: linking another definition of it specializes the module. */
void mlir_lower_spec_constant(DialectLowering *l)
{
    const MlirAttr *value = mlir_get(l->op, "default_value");
    mlir_emit_global(l, value->type, "weak");
    mlir_name_global(l);
    set_last(l, "constant", mlir_unit_attr());
    if (mlir_get(l->op, "spec_id"))
        set_last(l, "spec_id", mlir_i32_attr(l->tree, (uint32_t)number_in(l->op, "spec_id")));
    MlirBlock *outer = mlir_open_body(l);
    mlir_close_body(l, mlir_emit_literal(l, value->type, value), outer);
}
