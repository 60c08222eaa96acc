/* Patterns that make symbols: global variables, execution modes, and the functions that stand for group operations. */
#include "mlir/llvm/lowering.h"

static Str joined(Lowering *l, Str first, const char *between, Str second, const char *last)
{
    Text name = text_in(l->scratch);
    put_str(&name, first);
    put(&name, between);
    put_str(&name, second);
    put(&name, last);
    return arena_copy_str(l->tree->arena, text_str(&name));
}

Str mlir_global_name(Lowering *l, const MlirOp *variable)
{
    const MlirAttr *set = mlir_get(variable, "descriptor_set"), *binding = mlir_get(variable, "binding");
    if (!set || !binding)
        return mlir_symbol_name(variable);
    const char *place =
        arena_format(l->scratch, "_descriptor_set%u_binding%u", (uint32_t)set->bits, (uint32_t)binding->bits);
    return joined(l, l->module->name, l->module->name.data ? "_" : "", mlir_symbol_name(variable), place);
}

static MlirOp *emit_global(Lowering *l, Str name, const MlirType *type, bool is_private, bool is_constant)
{
    mlir_emit(l, MLIR_llvm_global, NULL, NULL, 0);
    set_last(l, "sym_name", mlir_string_attr(l->tree, name));
    set_last(l, "global_type", mlir_type_attr(l->tree, type));
    set_last(
        l, "linkage",
        mlir_attr(l->tree, (MlirAttr){.kind = MLIR_ATTR_OPAQUE, .text = str_of(is_private ? "private" : "external")}));
    set_last(l, "constant", is_constant ? mlir_unit_attr() : NULL);
    set_last(l, "addr_space", mlir_i32_attr(l->tree, 0));
    return l->block->last;
}

static void claim_name(Lowering *l, MlirOp *op)
{
    if (!mlir_add_symbol(l->scratch, &l->module->symbols, op))
        mlir_cannot_lower(l, "it would be named @%.*s, which is taken", STR_ARG(mlir_symbol_name(op)));
}

void mlir_lower_global_variable(Lowering *l)
{
    const MlirType *pointer = mlir_get(l->op, "type")->type;
    uint32_t storage_class = pointer->storage_class;
    if (mlir_get(l->op, "initializer") || mlir_get(l->op, "whorl.initializer"))
        mlir_cannot_lower(l, "its initializer has no counterpart there");
    Str name = mlir_global_name(l, l->op);
    MlirOp *global = emit_global(l, name, mlir_llvm_type(l, pointer->element), storage_class == StorageClassPrivate,
                                 storage_class == StorageClassInput || storage_class == StorageClassUniformConstant);
    set_last(l, "location", mlir_get(l->op, "location"));
    if (!str_equal(name, mlir_symbol_name(l->op)))
        claim_name(l, global);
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
    MlirOp *global = emit_global(l, name, mlir_type(tree, &model), false, true);
    claim_name(l, global);
    l->block = mlir_block_new(tree, mlir_op_add_regions(tree, global, 1));
    MlirValue *info = mlir_emit(l, MLIR_llvm_poison, mlir_type(tree, &model), NULL, 0);
    info = mlir_emit_insert(l, info, mlir_emit_constant(l, i32, mode), (const uint64_t[]){0}, 1);
    for (uint32_t i = 0; i < values->count; i++)
        info =
            mlir_emit_insert(l, info, mlir_emit_constant(l, i32, values->items[i]->bits), (const uint64_t[]){1, i}, 2);
    emit(l, MLIR_llvm_return, NULL, info);
    l->block = outer;
}

/* As MLIR mangles it: integers count as unsigned, and one of 8 bits as a char. */
static void put_mangled(Lowering *l, Text *name, const MlirType *type)
{
    if (type->kind == MLIR_TYPE_VECTOR)
        put_format(name, "Dv%u_", type->count);
    uint32_t width = mlir_scalar_of(type)->width;
    if (mlir_scalar_of(mlir_llvm_type(l, type))->kind == MLIR_TYPE_FLOAT)
        put(name, width == 16 ? "Dh" : width == 32 ? "f" : "d");
    else
        put(name, width == 1 ? "b" : width == 8 ? "c" : width == 16 ? "t" : width == 32 ? "j" : "m");
}

static void mark_as_builtin(Lowering *l)
{
    static const char marks[][12] = {"spir_funccc", "convergent", "no_unwind", "will_return"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        set_last(l, marks[i], mlir_unit_attr());
}

static void declare(Lowering *l, Str name, MlirValue *const *arguments, uint32_t count)
{
    const MlirOp *known = mlir_find_symbol(&l->module->symbols, name);
    if (known && known->code == MLIR_llvm_func)
        return;
    const MlirType *inputs[MLIR_MAX_ARGUMENTS], *result = result_type(l) ? mlir_llvm_type(l, result_type(l)) : NULL;
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = mlir_llvm_type(l, arguments[i]->type);
    MlirBlock *outer = l->block;
    l->block = &l->module->declarations;
    mlir_emit(l, MLIR_llvm_func, NULL, NULL, 0);
    set_last(l, "sym_name", mlir_string_attr(l->tree, name));
    set_last(l, "function_type",
             mlir_type_attr(l->tree, mlir_function_type(l->tree, inputs, count, &result, result != NULL)));
    mark_as_builtin(l);
    claim_name(l, l->block->last);
    l->block = outer;
}

/* A call of __spirv_NAME, whose arguments are the op's enums, as constants, and then its operands. */
MlirValue *mlir_lower_to_call(Lowering *l)
{
    const MlirOp *op = l->op;
    const char *instruction = opcode_name(mlir_info(op->code)->opcode) + strlen("Op");
    Text mangled = text_in(l->scratch);
    put_format(&mangled, "_Z%zu__spirv_%s", strlen("__spirv_") + strlen(instruction), instruction);
    MlirValue *arguments[MLIR_MAX_ARGUMENTS];
    uint32_t count = 0;
    MLIR_EACH_ARGUMENT(argument, mlir_shape(op->code)) {
        if (mlir_is_value(argument))
            break;
        arguments[count++] = mlir_emit_constant(l, mlir_i32_type(l->tree), mlir_get(op, argument->name)->bits);
        put_char(&mangled, 'i');
    }
    for (uint32_t i = 0; i < op->operand_count; i++) {
        arguments[count++] = op->operands[i];
        put_mangled(l, &mangled, op->operands[i]->type);
    }
    Str name = arena_copy_str(l->tree->arena, text_str(&mangled));
    declare(l, name, arguments, count);
    MlirValue *result = mlir_emit(l, MLIR_llvm_call, result_type(l), arguments, count);
    set_last(l, "callee", mlir_symbol_attr(l->tree, name));
    mark_as_builtin(l);
    return result;
}
