/* Lowers the ABI attributes as MLIR's --spirv-lower-abi-attrs does, so that its runtimes can launch the result.
 *
 * A function with spirv.entry_point_abi becomes an entry point. Where its parameters have spirv.interface_var_abi, as a
 * shader's must, each becomes a variable FUNCTION_arg_N at that set and binding: a pointer's own, or for a number a
 * block that holds it. */
#include "mlir/to_spirv/target.h"

#include "mlir/print/print.h"
#include "mlir/tree/symbols.h"

typedef struct AbiLowering {
    MlirTree *tree;
    const SpirvTarget *target;
    MlirSymbols symbols;
    MlirOp *function;
    MlirValue **replacements; /* By the id of a parameter. */
    uint32_t replacement_count;
} AbiLowering;

typedef struct SizeAndAlignment {
    uint64_t size, alignment;
} SizeAndAlignment;

COLD _Noreturn static void fail_on_parameter(const AbiLowering *a, uint32_t index, const char *why)
{
    fail(a->tree->job, mlir_place(a->tree, a->function), "parameter %u of the entry point @%.*s %s", index,
         STR_ARG(mlir_symbol_name(a->function)), why);
}

static const MlirType *laid_out(AbiLowering *a, const MlirType *type, SizeAndAlignment *extent);

static const MlirType *laid_out_struct(AbiLowering *a, const MlirType *type, SizeAndAlignment *extent)
{
    MlirMember *members = arena_copy(a->tree->arena, type->members, type->member_count * sizeof *members);
    *extent = (SizeAndAlignment){0, 1};
    for (uint32_t i = 0; i < type->member_count; i++) {
        SizeAndAlignment part;
        const MlirType *member = laid_out(a, members[i].type, &part);
        if (!type->has_offsets) {
            members[i].type = member;
            members[i].offset = (uint32_t)align_up(extent->size, part.alignment);
        }
        *extent = (SizeAndAlignment){members[i].offset + part.size, MAX(extent->alignment, part.alignment)};
    }
    extent->size = align_up(extent->size, extent->alignment);
    MlirType model = *type;
    model.members = members;
    model.has_offsets = true;
    model.name = (Str){0};
    return type->has_offsets ? type : mlir_type(a->tree, &model);
}

/* The type with the offsets and strides of Vulkan's base alignment, where it has none. */
static const MlirType *laid_out(AbiLowering *a, const MlirType *type, SizeAndAlignment *extent)
{
    if (type->kind == MLIR_TYPE_STRUCT && type->member_count)
        return laid_out_struct(a, type, extent);
    if (type->kind == MLIR_TYPE_ARRAY || type->kind == MLIR_TYPE_RUNTIME_ARRAY) {
        MlirType model = *type;
        model.element = laid_out(a, type->element, extent);
        model.stride = type->stride ? type->stride : (uint32_t)align_up(extent->size, extent->alignment);
        extent->size = (uint64_t)model.stride * type->count;
        return mlir_type(a->tree, &model);
    }
    uint64_t scalar = mlir_is_number(mlir_scalar_of(type)) ? MAX(mlir_scalar_of(type)->width / 8, 1) : 8;
    uint32_t lanes = mlir_lanes_of(type);
    *extent = (SizeAndAlignment){scalar * lanes, scalar * (lanes == 3 ? 4 : lanes)};
    return type;
}

static MlirOp *add_op(AbiLowering *a, MlirOp *before, uint32_t code, const MlirType *result, MlirValue *const *operands,
                      uint32_t count)
{
    MlirOp *op = mlir_op_add(a->tree, before ? NULL : a->function->block, code, result, operands, count);
    op->offset = a->function->offset;
    if (before)
        mlir_insert_before(before, op);
    return op;
}

static const MlirType *variable_type(AbiLowering *a, uint32_t index, const MlirType *type, const MlirAttr *abi)
{
    const MlirAttr *storage_class = mlir_entry(abi, "storage_class");
    if (type->kind != MLIR_TYPE_POINTER) {
        if (!storage_class || !mlir_is_number(mlir_scalar_of(type)))
            fail_on_parameter(a, index,
                              "must be a pointer, or a number whose spirv.interface_var_abi has a storage class");
        MlirType block = {.kind = MLIR_TYPE_STRUCT, .members = &(MlirMember){.type = type}, .member_count = 1};
        type = mlir_pointer_type(a->tree, mlir_type(a->tree, &block), (uint32_t)storage_class->bits);
    }
    SizeAndAlignment extent;
    bool is_block = type->element->kind == MLIR_TYPE_STRUCT;
    return is_block ? mlir_pointer_type(a->tree, laid_out(a, type->element, &extent), type->storage_class) : type;
}

/* What takes the place of a parameter, made before `first`. */
static MlirValue *bind_parameter(AbiLowering *a, uint32_t index, const MlirType *type, const MlirAttr *abi,
                                 MlirOp *first)
{
    MlirTree *tree = a->tree;
    const MlirType *pointer = variable_type(a, index, type, abi);
    Str name = str_of(arena_format(tree->arena, "%.*s_arg_%u", STR_ARG(mlir_symbol_name(a->function)), index));
    MlirOp *variable = add_op(a, a->function, MLIR_GlobalVariable, NULL, NULL, 0);
    mlir_set(tree, variable, "type", mlir_type_attr(tree, pointer));
    mlir_set(tree, variable, "sym_name", mlir_string_attr(tree, name));
    mlir_set(tree, variable, "descriptor_set", mlir_entry(abi, "descriptor_set"));
    mlir_set(tree, variable, "binding", mlir_entry(abi, "binding"));
    if (!mlir_add_symbol(tree->arena, &a->symbols, variable))
        fail_on_parameter(a, index, arena_format(tree->arena, "becomes @%s, but that name is taken", name.data));

    MlirOp *address = add_op(a, first, MLIR_mlir_addressof, pointer, NULL, 0);
    mlir_set(tree, address, "variable", mlir_symbol_attr(tree, name));
    if (type->kind == MLIR_TYPE_POINTER)
        return address->results;
    MlirOp *zero = add_op(a, first, MLIR_Constant, mlir_i32_type(tree), NULL, 0);
    mlir_set(tree, zero, "value", mlir_i32_attr(tree, 0));
    MlirValue *member = add_op(a, first, MLIR_AccessChain, mlir_pointer_type(tree, type, pointer->storage_class),
                               (MlirValue *[]){address->results, zero->results}, 2)
                            ->results;
    return add_op(a, first, MLIR_Load, type, &member, 1)->results;
}

static void replace_parameters(const AbiLowering *a, MlirValue **values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i]->id < a->replacement_count && a->replacements[values[i]->id])
            values[i] = a->replacements[values[i]->id];
}

static void bind_parameters(AbiLowering *a)
{
    MlirBlock *body = mlir_body(a->function);
    MlirOp *first = body->first;
    const MlirAttr *attrs = mlir_get(a->function, "arg_attrs");
    for (uint32_t i = 0; i < body->argument_count; i++) {
        bool has_attrs = mlir_attr_is(attrs, MLIR_ATTR_ARRAY) && i < attrs->count;
        const MlirAttr *abi = has_attrs ? mlir_entry(attrs->items[i], INTERFACE_VAR_ABI) : NULL;
        if (!mlir_entry(abi, "binding") || !mlir_entry(abi, "descriptor_set"))
            fail_on_parameter(a, i, "needs a spirv.interface_var_abi");
        a->replacements[body->arguments[i]->id] = bind_parameter(a, i, body->arguments[i]->type, abi, first);
    }
    body->argument_count = 0;
    MLIR_EACH_NESTED(op, a->function) {
        replace_parameters(a, mlir_operands(op), op->operand_count);
        for (uint32_t i = 0; i < op->control->successor_count; i++)
            replace_parameters(a, op->control->successors[i].arguments, op->control->successors[i].argument_count);
    }
    mlir_set(a->tree, a->function, "arg_attrs", NULL);
    mlir_set(a->tree, a->function, "function_type",
             mlir_type_attr(a->tree, mlir_function_type(a->tree, NULL, 0, NULL, 0)));
}

void spirv_add_execution_mode(MlirTree *tree, MlirOp *function, uint32_t mode, const uint32_t *values, uint32_t count)
{
    MlirOp *op = mlir_op_add(tree, function->block, MLIR_ExecutionMode, NULL, NULL, 0);
    op->offset = function->offset;
    mlir_set(tree, op, "fn", mlir_symbol_attr(tree, mlir_symbol_name(function)));
    mlir_set(tree, op, "execution_mode", mlir_enum_attr(tree, KindExecutionMode, mode));
    mlir_set(tree, op, "values", mlir_i32_array_attr(tree, values, count));
}

/* MLIR leaves out a mode that the target cannot have. */
static void add_optional_mode(AbiLowering *a, const MlirAttr *value, uint32_t mode, uint32_t capability)
{
    if (value && spirv_target_lists(a->target, capability))
        spirv_add_execution_mode(a->tree, a->function, mode, &(uint32_t){(uint32_t)value->bits}, 1);
}

static void make_entry_point(AbiLowering *a, const MlirAttr *abi, bool is_kernel)
{
    MlirTree *tree = a->tree;
    const MlirType *type = mlir_get(a->function, "function_type")->type;
    const MlirAttr *size = mlir_entry(abi, "workgroup_size");
    const char *fault = NULL;
    if (!mlir_body(a->function) || type->member_count != type->count)
        fault = "must have a body, and no result";
    else if (size ? size->count != 3 : !is_kernel)
        fault = "needs a workgroup_size of three numbers in its spirv.entry_point_abi";
    if (fault)
        fail(tree->job, mlir_place(tree, a->function), "the entry point @%.*s %s",
             STR_ARG(mlir_symbol_name(a->function)), fault);
    if (!is_kernel)
        bind_parameters(a);

    MlirOp *entry = add_op(a, NULL, MLIR_EntryPoint, NULL, NULL, 0);
    uint32_t model = is_kernel ? ExecutionModelKernel : ExecutionModelGLCompute;
    mlir_set(tree, entry, "execution_model", mlir_enum_attr(tree, KindExecutionModel, model));
    mlir_set(tree, entry, "fn", mlir_symbol_attr(tree, mlir_symbol_name(a->function)));
    mlir_set(tree, entry, "interface", mlir_array_attr(tree, NULL, 0));
    if (size) {
        const uint32_t sizes[] = {(uint32_t)size->elements[0], (uint32_t)size->elements[1],
                                  (uint32_t)size->elements[2]};
        spirv_add_execution_mode(tree, a->function, ExecutionModeLocalSize, sizes, COUNT_OF(sizes));
    }
    add_optional_mode(a, mlir_entry(abi, "subgroup_size"), ExecutionModeSubgroupSize, CapabilitySubgroupDispatch);
    add_optional_mode(a, mlir_entry(abi, "target_width"), ExecutionModeSignedZeroInfNanPreserve,
                      CapabilitySignedZeroInfNanPreserve);
}

/* A function that is an entry point already has only what is left of its attribute: MLIR keeps a mode that it left out.
 */
static StrMap entry_points_of(Arena *arena, const MlirBlock *body)
{
    StrMap names = {0};
    MLIR_EACH_OP(op, body)
        if (op->code == MLIR_EntryPoint)
            *str_map_at(arena, &names, mlir_get(op, "fn")->text) = 1;
    return names;
}

bool spirv_lower_abi(MlirTree *tree, MlirOp *module, const SpirvTarget *target)
{
    const MlirBlock *body = mlir_body(module);
    AbiLowering a = {.tree = tree, .target = target, .replacement_count = tree->value_count};
    StrMap entry_points = entry_points_of(tree->arena, body);
    MLIR_EACH_OP(op, body) {
        const MlirAttr *abi = op->code == MLIR_func ? mlir_get(op, ENTRY_POINT_ABI) : NULL;
        if (!abi || str_map_get(&entry_points, mlir_symbol_name(op)))
            continue;
        if (!a.replacements) {
            a.replacements = NEW_ARRAY(tree->arena, MlirValue *, a.replacement_count);
            a.symbols = mlir_symbols_of(tree->arena, body);
        }
        a.function = op;
        make_entry_point(&a, abi, mlir_get(module, "memory_model")->bits == MemoryModelOpenCL);
    }
    return a.replacements != NULL;
}
