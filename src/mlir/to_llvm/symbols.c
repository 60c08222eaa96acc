/* Patterns that make symbols: global variables, specialization constants and execution modes. */
#include "mlir/to_llvm/lowering.h"

static Str joined(Lowering *l, Str first, const char *between, Str second, const char *last)
{
    Text name = text_in(l->scratch);
    put_str(&name, first);
    put(&name, between);
    put_str(&name, second);
    put(&name, last);
    return arena_copy_str(l->tree->arena, text_str(&name));
}

Str mlir_global_name(Lowering *l, const MlirOp *op)
{
    if (op->code == MLIR_GlobalVariable && mlir_get(op, "descriptor_set") && mlir_get(op, "binding")) {
        const char *place = arena_format(l->scratch, "_descriptor_set%u_binding%u",
                                         (uint32_t)number_in(op, "descriptor_set"), (uint32_t)number_in(op, "binding"));
        return joined(l, l->module->name, l->module->name.data ? "_" : "", mlir_symbol_name(op), place);
    }
    const MlirAttr *linkage = op->code == MLIR_SpecConstant ? NULL : mlir_get(op, "linkage_attributes");
    if (linkage && mlir_entry(linkage, "linkage_type")->bits == LinkageTypeImport)
        return mlir_entry(linkage, "linkage_name")->text;
    return mlir_symbol_name(op);
}

void mlir_claim_name(Lowering *l, MlirOp *op)
{
    if (!mlir_add_symbol(l->scratch, &l->module->symbols, op))
        mlir_cannot_lower(l, "it would be named @%.*s, which is taken", STR_ARG(mlir_symbol_name(op)));
}

void mlir_name_global(Lowering *l)
{
    Str name = mlir_global_name(l, l->op);
    set_last(l, "sym_name", mlir_string_attr(l->tree, name));
    if (!str_equal(name, mlir_symbol_name(l->op)))
        mlir_claim_name(l, l->block->last);
}

/* It has no name yet. */
static void emit_global(Lowering *l, const MlirType *type, const char *linkage)
{
    mlir_emit(l, MLIR_llvm_global, NULL, NULL, 0);
    set_last(l, "global_type", mlir_type_attr(l->tree, mlir_llvm_type(l, type)));
    set_last_word(l, "linkage", linkage);
    set_last(l, "addr_space", mlir_i32_attr(l->tree, 0));
}

/* New ops go into the initializer of the last global. Returns where they went before. */
static MlirBlock *open_initializer(Lowering *l)
{
    MlirBlock *outer = l->block;
    l->block = mlir_block_new(l->tree, mlir_op_add_regions(l->tree, outer->last, 1));
    return outer;
}

static void close_initializer(Lowering *l, MlirValue *value, MlirBlock *outer)
{
    emit(l, MLIR_llvm_return, NULL, value);
    l->block = outer;
}

void mlir_lower_global_variable(Lowering *l)
{
    const MlirType *pointer = mlir_get(l->op, "type")->type;
    uint32_t storage_class = pointer->storage_class;
    emit_global(l, pointer->element, storage_class == StorageClassPrivate ? "private" : "external");
    mlir_name_global(l);
    if (storage_class == StorageClassInput || storage_class == StorageClassUniformConstant)
        set_last(l, "constant", mlir_unit_attr());
    set_last_alignment(l, number_in(l->op, "alignment"));
    set_last(l, "location", mlir_get(l->op, "location"));
    const MlirAttr *own = mlir_get(l->op, "initializer"),
                   *initializer = own ? own : mlir_get(l->op, ESCAPE_INITIALIZER);
    if (!initializer)
        return;
    MlirBlock *outer = open_initializer(l);
    close_initializer(l, mlir_emit_item(l, pointer->element, initializer), outer);
}

/* A weak constant, which LLVM does not fold: linking another definition of it specializes the module. */
void mlir_lower_spec_constant(Lowering *l)
{
    const MlirAttr *value = mlir_get(l->op, "default_value");
    emit_global(l, value->type, "weak");
    mlir_name_global(l);
    set_last(l, "constant", mlir_unit_attr());
    if (mlir_get(l->op, "spec_id"))
        set_last(l, "spec_id", mlir_i32_attr(l->tree, (uint32_t)number_in(l->op, "spec_id")));
    MlirBlock *outer = open_initializer(l);
    close_initializer(l, mlir_emit_literal(l, value->type, value), outer);
}

/* A constant struct of the mode's number and, if it has values, an array of them. */
void mlir_lower_execution_mode(Lowering *l)
{
    MlirTree *tree = l->tree;
    const MlirType *i32 = mlir_i32_type(tree);
    const MlirAttr *values = mlir_get(l->op, "values");
    uint32_t mode = (uint32_t)mlir_get(l->op, "execution_mode")->bits;
    MlirMember members[] = {
        {.type = i32},
        {.type = mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_LLVM_ARRAY, .element = i32, .count = values->count})},
    };
    MlirType model = {.kind = MLIR_TYPE_LLVM_STRUCT, .members = members, .member_count = values->count ? 2 : 1};
    model.has_offsets = true;
    Str prefix = joined(l, STR("__spv_"), l->module->name.data ? "_" : "", l->module->name, "");
    Str name =
        joined(l, prefix, "_", mlir_get(l->op, "fn")->text, arena_format(l->scratch, "_execution_mode_info_%u", mode));

    MlirBlock *outer = l->block;
    l->block = &l->module->declarations;
    const MlirType *type = mlir_type(tree, &model);
    emit_global(l, type, "external");
    set_last(l, "sym_name", mlir_string_attr(tree, name));
    set_last(l, "constant", mlir_unit_attr());
    mlir_claim_name(l, l->block->last);
    open_initializer(l);
    MlirValue *info = emit_poison(l, type);
    info = mlir_emit_with_part(l, type, info, 0, mlir_emit_constant(l, i32, mode));
    for (uint32_t i = 0; i < values->count; i++) {
        MlirValue *value = mlir_emit_constant(l, i32, values->items[i]->bits);
        info = mlir_emit_insert(l, type, info, (const uint64_t[]){1, i}, 2, value);
    }
    close_initializer(l, info, outer);
}
