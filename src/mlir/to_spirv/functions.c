/* Patterns for functions, calls and returns, of the func and the gpu dialect.
 *
 * A vector is passed as its parts, a memref as one pointer, and several results as a struct. A shader cannot pass a
 * pointer into a buffer, and a view has more than a pointer, so a call that takes or gives a memref is inlined. */
#include "mlir/to_spirv/converter.h"

typedef VEC(const MlirType *) MlirTypes;

/* The parameters of a spirv.func. */
typedef struct Parameters {
    MlirTypes types;
    VEC(const MlirAttr *) attrs;
    bool has_attrs;
} Parameters;

bool spirv_is_kernel_function(const MlirOp *function)
{
    return mlir_get(function, "gpu.kernel") || mlir_get(function, ENTRY_POINT_ABI);
}

bool spirv_is_inlined(const SpirvConverter *c, const MlirOp *function)
{
    const MlirType *type = mlir_get(function, "function_type")->type;
    bool has_memref = false;
    for (uint32_t i = 0; i < type->member_count; i++)
        has_memref |= type->members[i].type->kind == MLIR_TYPE_MEMREF;
    return mlir_body(function) && (has_memref || c->module.inlines_all);
}

static void push_part_types(SpirvConverter *c, const MlirType *type, MlirTypes *types)
{
    uint32_t width = spirv_part_width(c, type);
    const MlirType *part = spirv_type_in_lanes(c, spirv_lane_type(c, type), width);
    for (uint32_t i = spirv_lane_count(c, type) / width; i; i--)
        vec_push(c->arena, types, part);
}

/* The one type for a function's results, or NULL for none. */
static const MlirType *packed_result_type(SpirvConverter *c, const MlirType *function)
{
    MlirTypes parts = {0};
    for (uint32_t i = function->count; i < function->member_count; i++)
        push_part_types(c, function->members[i].type, &parts);
    if (parts.count <= 1)
        return parts.count ? parts.items[0] : NULL;
    MlirMember *members = NEW_ARRAY(c->arena, MlirMember, parts.count);
    for (uint32_t i = 0; i < parts.count; i++)
        members[i].type = parts.items[i];
    return mlir_type(c->tree, &(MlirType){.kind = MLIR_TYPE_STRUCT, .members = members, .member_count = parts.count});
}

static const MlirAttr *with_entry(SpirvConverter *c, const MlirAttr *dictionary, const char *name,
                                  const MlirAttr *value)
{
    if (mlir_entry(dictionary, name))
        return dictionary;
    MlirNamedAttr *entries = NEW_ARRAY(c->tree->arena, MlirNamedAttr, dictionary->count + (size_t)1);
    for (uint32_t i = 0; i < dictionary->count; i++)
        entries[i] = dictionary->entries[i];
    entries[dictionary->count] = (MlirNamedAttr){str_of(name), value};
    return mlir_dictionary_attr(c->tree, entries, dictionary->count + 1);
}

static const MlirAttr *record(SpirvConverter *c, const char *name, const MlirNamedAttr *entries, uint32_t count)
{
    MlirAttr attr = {.kind = MLIR_ATTR_RECORD, .text = str_of(name), .count = count};
    attr.entries = count ? arena_copy(c->tree->arena, entries, count * sizeof *entries) : NULL;
    return mlir_attr(c->tree, attr);
}

/* Argument N of a shader is at set 0 and binding N, and a number has a storage buffer of its own. */
static const MlirAttr *default_binding(SpirvConverter *c, uint32_t index, bool is_number)
{
    const MlirNamedAttr entries[] = {
        {STR("descriptor_set"), mlir_i32_attr(c->tree, 0)},
        {STR("binding"), mlir_i32_attr(c->tree, index)},
        {STR("storage_class"), mlir_enum_attr(c->tree, KindStorageClass, StorageClassStorageBuffer)},
    };
    return record(c, INTERFACE_VAR_ABI, entries, is_number ? 3 : 2);
}

/* A kernel's number comes from the host, and so has the type that it has in memory. */
static bool comes_in_slot(const MlirOp *function, const MlirType *type)
{
    return type->traits & MLIR_SCALAR && spirv_is_kernel_function(function);
}

static void add_parameter(SpirvConverter *c, Parameters *parameters, uint32_t index, const MlirType *type)
{
    static const MlirAttr no_entries = {.kind = MLIR_ATTR_DICTIONARY};
    const MlirAttr *all = mlir_get(c->op, "arg_attrs");
    bool has_own =
        mlir_attr_is(all, MLIR_ATTR_ARRAY) && index < all->count && all->items[index]->kind == MLIR_ATTR_DICTIONARY;
    const MlirAttr *attrs = has_own ? all->items[index] : &no_entries;
    uint32_t before = parameters->types.count;
    if (type->kind == MLIR_TYPE_MEMREF) {
        vec_push(c->arena, &parameters->types, spirv_base_type(c, type, spirv_storage_class(c, type)));
    } else if (comes_in_slot(c->op, type)) {
        const MlirAttr *storage_class = mlir_entry(mlir_entry(attrs, INTERFACE_VAR_ABI), "storage_class");
        uint32_t where = storage_class ? (uint32_t)storage_class->bits : StorageClassStorageBuffer;
        vec_push(c->arena, &parameters->types, spirv_slot_type(c, type, where));
    } else {
        push_part_types(c, type, &parameters->types);
    }
    const MlirType *last = vec_last(&parameters->types);
    bool is_pointer = last->kind == MLIR_TYPE_POINTER;
    if (spirv_is_kernel_function(c->op)) {
        if (parameters->types.count != before + 1 || (mlir_is_vector(type) && mlir_scalar_of(last) != type->element))
            spirv_refuse(c, "the target cannot take %s as a kernel's argument", mlir_type_text(c->tree, type));
        if (!c->target.is_kernel)
            attrs = with_entry(c, attrs, INTERFACE_VAR_ABI,
                               default_binding(c, index, mlir_is_number(mlir_scalar_of(last))));
    }
    if (is_pointer && last->storage_class == StorageClassPhysicalStorageBuffer) {
        attrs = with_entry(c, attrs, "spirv.decoration", mlir_enum_attr(c->tree, KindDecoration, DecorationAliased));
        c->module.has_physical_buffers = true;
    }
    parameters->has_attrs |= attrs->count != 0;
    while (parameters->attrs.count < parameters->types.count)
        vec_push(c->tree->arena, &parameters->attrs, attrs);
}

/* A kernel without spirv.entry_point_abi gets one, with the size that outlining found. */
static const MlirAttr *entry_point_abi(SpirvConverter *c)
{
    const MlirAttr *abi = mlir_get(c->op, ENTRY_POINT_ABI), *known = mlir_get(c->op, "known_block_size");
    if (abi || !spirv_is_kernel_function(c->op))
        return abi;
    return record(c, ENTRY_POINT_ABI, &(MlirNamedAttr){STR("workgroup_size"), known},
                  mlir_attr_is(known, MLIR_ATTR_DENSE_ARRAY));
}

static MlirOp *new_function(SpirvConverter *c, const Parameters *parameters, const MlirType *result)
{
    const MlirOp *source = c->op;
    MlirOp *op = spirv_op(c, MLIR_func, NULL, NULL, 0);
    for (uint32_t i = 0; source->code == MLIR_func_func && i < source->attrs->count; i++)
        mlir_set_str(c->tree, op, source->attrs->items[i].name, source->attrs->items[i].value);
    mlir_set(c->tree, op, "sym_name", mlir_get(source, "sym_name"));
    const MlirType *type =
        mlir_function_type(c->tree, parameters->types.items, parameters->types.count, &result, result != NULL);
    mlir_set(c->tree, op, "function_type", mlir_type_attr(c->tree, type));
    spirv_set_enum(c, op, "function_control", KindFunctionControl, FunctionControlNone);
    mlir_set(c->tree, op, "arg_attrs",
             parameters->has_attrs ? mlir_array_attr(c->tree, parameters->attrs.items, parameters->attrs.count) : NULL);
    mlir_set(c->tree, op, ENTRY_POINT_ABI, entry_point_abi(c));
    if (result && result->kind == MLIR_TYPE_STRUCT)
        mlir_set(c->tree, op, "res_attrs", NULL);
    mlir_op_add_regions(c->tree, op, 1);
    return op;
}

static void define_parameters(SpirvConverter *c, const MlirBlock *source, uint32_t count, const Parameters *parameters)
{
    MlirBlock *body = c->out;
    for (uint32_t i = 0; i < count; i++) {
        const MlirValue *argument = source->arguments[i];
        const MlirType *type = argument->type;
        uint32_t first = body->argument_count;
        uint32_t parts = type->kind == MLIR_TYPE_MEMREF ? 1 : spirv_lane_count(c, type) / spirv_part_width(c, type);
        for (uint32_t part = first; part < first + parts; part++)
            mlir_block_add_argument(c->tree, body, parameters->types.items[part],
                                    source->argument_locations ? source->argument_locations[i] : NULL);
        if (type->kind == MLIR_TYPE_MEMREF)
            spirv_define(c, argument,
                         (ConvertedValue){.view = spirv_view_of_type(c, type, body->arguments[first], NULL)});
        else if (comes_in_slot(c->op, type))
            spirv_define_splat(c, argument, spirv_from_slot(c, body->arguments[first], type));
        else
            spirv_unflatten(c, argument, body->arguments + first);
    }
}

/* A gpu.func's further arguments: memory of the workgroup first, and then of the invocation. */
static void define_attributions(SpirvConverter *c, const MlirBlock *source, uint32_t first)
{
    const MlirAttr *shared = mlir_get(c->op, "workgroup_attributions");
    for (uint32_t i = first; i < source->argument_count; i++) {
        bool is_shared = mlir_attr_is(shared, MLIR_ATTR_INTEGER) && i - first < shared->bits;
        const MemrefView *view =
            spirv_allocate(c, source->arguments[i]->type, is_shared ? StorageClassWorkgroup : StorageClassFunction);
        spirv_define(c, source->arguments[i], (ConvertedValue){.view = view});
    }
}

static void begin_function(SpirvConverter *c, MlirOp *op)
{
    const MlirAttr *size = mlir_entry(mlir_get(op, ENTRY_POINT_ABI), "workgroup_size");
    c->function = (FunctionConversion){.op = op, .workgroup_size = size && size->count == 3 ? size->elements : NULL};
}

static void end_function(SpirvConverter *c)
{
    MlirBlock *prologue = &c->function.prologue, *body = mlir_body(c->function.op);
    while (prologue->last) {
        MlirOp *op = prologue->last;
        mlir_remove(op);
        mlir_insert_before(body->first, op);
    }
}

static void convert_function(SpirvConverter *c)
{
    if (c->function.op)
        spirv_refuse(c, "it stands within a function");
    const MlirOp *source = c->op;
    const MlirType *type = mlir_get(source, "function_type")->type;
    Parameters parameters = {0};
    for (uint32_t i = 0; i < type->count; i++)
        add_parameter(c, &parameters, i, type->members[i].type);
    MlirOp *op = new_function(c, &parameters, packed_result_type(c, type));
    if (!mlir_body(source))
        return;
    MlirBlock *module = c->out;
    c->out = mlir_block_new(c->tree, op->control->regions);
    begin_function(c, op);
    define_parameters(c, mlir_body(source), type->count, &parameters);
    define_attributions(c, mlir_body(source), type->count);
    spirv_convert_region(c, source->control->regions, NULL);
    end_function(c);
    c->out = module;
}

void spirv_keep_isolated(SpirvConverter *c, const MlirOp *op, MlirOp *copy)
{
    if (c->depth > 1)
        spirv_refuse(c, "it stands within a function");
    begin_function(c, copy);
    spirv_keep_regions(c, op, copy);
    end_function(c);
}

static void convert_return(SpirvConverter *c)
{
    if (c->exit || c->function.op->code != MLIR_func) {
        spirv_leave_region(c);
        return;
    }
    const MlirType *type = mlir_get(c->function.op, "function_type")->type;
    MlirValues parts = {0};
    spirv_flatten(c, mlir_operands(c->op), c->op->operand_count, &parts);
    if (parts.count > 1)
        parts = spirv_list(c, spirv_construct(c, type->members[type->count].type, parts.items, parts.count));
    spirv_op(c, parts.count ? MLIR_ReturnValue : MLIR_Return, NULL, parts.items, parts.count);
}

static void convert_call(SpirvConverter *c)
{
    const MlirOp *op = c->op, *callee = mlir_find_symbol(&c->module.symbols, mlir_get(op, "callee")->text);
    assert(callee);
    if (spirv_is_inlined(c, callee)) {
        for (uint32_t i = 0; i < op->operand_count; i++)
            spirv_define(c, mlir_body(callee)->arguments[i], c->values[mlir_operands(op)[i]->id]);
        spirv_inline_region(c, callee->control->regions);
        return;
    }
    const MlirType *result = packed_result_type(c, mlir_get(callee, "function_type")->type);
    MlirValues arguments = {0}, parts = {0};
    for (uint32_t i = 0; i < op->operand_count; i++) {
        if (mlir_operands(op)[i]->type->kind == MLIR_TYPE_MEMREF)
            spirv_refuse(c, "a memref can be passed only to a function that has a body");
        spirv_flatten(c, &mlir_operands(op)[i], 1, &arguments);
    }
    MlirOp *call = spirv_op(c, MLIR_FunctionCall, result, arguments.items, arguments.count);
    mlir_set(c->tree, call, "callee", mlir_get(op, "callee"));
    bool is_packed = result && result->kind == MLIR_TYPE_STRUCT && result != op->results->type;
    for (uint32_t i = 0; result && i < (is_packed ? result->member_count : 1); i++) {
        MlirValue *part = is_packed ? spirv_extract(c, call->results, i) : call->results;
        vec_push(c->arena, &parts, part);
    }
    for (uint32_t i = 0, next = 0; i < op->result_count; i++)
        next += spirv_unflatten(c, &op->results[i], parts.items + next);
}

const SpirvPattern spirv_function_patterns[] = {
    PATTERN(func_func, convert_function), PATTERN(gpu_func, convert_function), PATTERN(func_return, convert_return),
    PATTERN(gpu_return, convert_return),  PATTERN(func_call, convert_call),    {0},
};
