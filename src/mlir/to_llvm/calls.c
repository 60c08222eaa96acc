/* Barriers and group operations, as calls of the functions that stand for them in Khronos' form of LLVM IR. */
#include "mlir/to_llvm/lowering.h"

/* As MLIR mangles it: integers count as unsigned, and one of 8 bits as a char. */
static void put_mangled(DialectLowering *l, Text *name, const MlirType *type)
{
    static const struct {
        uint32_t trait;
        char code[3];
    } scalars[] = {{MLIR_BOOL, "b"}, {MLIR_I8, "c"},   {MLIR_I16, "t"}, {MLIR_I32, "j"},
                   {MLIR_I64, "m"},  {MLIR_F16, "Dh"}, {MLIR_F32, "f"}, {MLIR_F64, "d"}};
    if (type->kind == MLIR_TYPE_VECTOR)
        put_format(name, "Dv%u_", type->count);
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (type->traits & scalars[i].trait) {
            put(name, scalars[i].code);
            return;
        }
    }
    mlir_cannot_lower(l, "no function for it takes %s", mlir_type_text(l->tree, type));
}

static void mark_as_builtin(DialectLowering *l)
{
    static const char marks[][12] = {"spir_funccc", "convergent", "no_unwind", "will_return"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        set_last(l, marks[i], mlir_unit_attr());
}

static void declare(DialectLowering *l, Str name, MlirValue *const *arguments, uint32_t count)
{
    const MlirType *inputs[MLIR_MAX_ARGUMENTS], *result = result_type(l) ? mlir_llvm_type(l, result_type(l)) : NULL;
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = mlir_llvm_type(l, arguments[i]->type);
    const MlirType *type = mlir_function_type(l->tree, inputs, count, &result, result != NULL);
    const MlirOp *known = mlir_find_symbol(&l->module->symbols, name);
    if (known && known->code == MLIR_llvm_func && mlir_get(known, "function_type")->type == type)
        return;
    MlirBlock *outer = l->block;
    l->block = &l->module->declarations;
    mlir_emit(l, MLIR_llvm_func, NULL, NULL, 0);
    set_last(l, "sym_name", mlir_string_attr(l->tree, name));
    set_last(l, "function_type", mlir_type_attr(l->tree, type));
    mark_as_builtin(l);
    mlir_claim_name(l, l->block->last);
    l->block = outer;
}

/* A call of __spirv_NAME, whose arguments are the op's enums, as constants, and then its operands. */
MlirValue *mlir_lower_to_call(DialectLowering *l)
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
        arguments[count++] = mlir_operands(op)[i];
        put_mangled(l, &mangled, mlir_operands(op)[i]->type);
    }
    Str name = arena_copy_str(l->tree->arena, text_str(&mangled));
    declare(l, name, arguments, count);
    MlirValue *result = mlir_emit(l, MLIR_llvm_call, result_type(l), arguments, count);
    set_last(l, "callee", mlir_symbol_attr(l->tree, name));
    mark_as_builtin(l);
    return result;
}
