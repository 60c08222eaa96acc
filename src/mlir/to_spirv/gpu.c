/* Patterns for the gpu dialect's ids and sizes, which are built-in variables, and for gpu.printf. */
#include "mlir/to_spirv/converter.h"

#include "mlir/serialize/format.h"

/* In a kernel those that count in the whole dispatch are as wide as an address. */
static const struct {
    uint16_t code, built_in;
    uint8_t lanes;
    bool is_size;
} BUILT_INS[SPIRV_BUILT_IN_COUNT] = {
    {MLIR_gpu_thread_id, BuiltInLocalInvocationId, 3, true},
    {MLIR_gpu_block_id, BuiltInWorkgroupId, 3, true},
    {MLIR_gpu_global_id, BuiltInGlobalInvocationId, 3, true},
    {MLIR_gpu_block_dim, BuiltInWorkgroupSize, 3, true},
    {MLIR_gpu_grid_dim, BuiltInNumWorkgroups, 3, true},
    {MLIR_gpu_lane_id, BuiltInSubgroupLocalInvocationId, 1, false},
    {MLIR_gpu_subgroup_id, BuiltInSubgroupId, 1, false},
    {MLIR_gpu_subgroup_size, BuiltInSubgroupSize, 1, false},
    {MLIR_gpu_num_subgroups, BuiltInNumSubgroups, 1, false},
    {0, BuiltInLocalInvocationIndex, 1, true},
};

MlirValue *spirv_built_in(SpirvConverter *c, uint32_t built_in)
{
    size_t row = 0;
    while (BUILT_INS[row].built_in != built_in)
        row++;
    MlirOp **variable = &c->module.built_ins[row];
    const MlirType *scalar = BUILT_INS[row].is_size ? c->index_type : mlir_i32_type(c->tree);
    const MlirType *pointer =
        mlir_pointer_type(c->tree, spirv_type_in_lanes(c, scalar, BUILT_INS[row].lanes), StorageClassInput);
    if (!*variable || mlir_get(*variable, "type")->type != pointer) {
        Str name = mlir_enum_name(KindBuiltIn, built_in);
        *variable = spirv_global(c, str_of(arena_format(c->tree->arena, "__builtin__%.*s__", STR_ARG(name))), pointer);
        mlir_set(c->tree, *variable, "built_in", mlir_string_attr(c->tree, name));
    }
    MlirValue **value = &c->function.built_ins[row];
    if (!*value) {
        MlirValue *address = spirv_address_of(c, *variable);
        *value = spirv_op(c, MLIR_Load, pointer->element, &address, 1)->results;
        mlir_remove((*value)->op); /* Its first use puts it into the prologue. */
    }
    return *value;
}

static void convert_id(SpirvConverter *c)
{
    size_t row = 0;
    while (BUILT_INS[row].code != c->op->code)
        row++;
    uint32_t axis = BUILT_INS[row].lanes > 1 ? (uint32_t)mlir_get(c->op, "dimension")->bits : 0;
    if (c->op->code == MLIR_gpu_block_dim && c->function.workgroup_size) {
        spirv_result(c, spirv_index(c, (int64_t)c->function.workgroup_size[axis]));
        return;
    }
    MlirValue *id = spirv_scalar(c, (VectorLane){spirv_built_in(c, BUILT_INS[row].built_in), axis});
    spirv_result(c, spirv_resize(c, id, c->index_type, UPPER_ZEROS));
}

/* A pointer to the first byte of a constant string. */
static MlirValue *kernel_string(SpirvConverter *c, Str text)
{
    const MlirType *byte = mlir_integer_type(c->tree, 8, MLIR_SIGNLESS);
    uint32_t size = (uint32_t)text.size + 1;
    uint64_t *bytes = NEW_ARRAY(c->tree->arena, uint64_t, size);
    for (size_t i = 0; i < text.size; i++)
        bytes[i] = (unsigned char)text.data[i];
    const MlirType *array = mlir_type(c->tree, &(MlirType){.kind = MLIR_TYPE_ARRAY, .element = byte, .count = size});
    MlirOp *variable =
        spirv_global(c, STR("printfMsg"), mlir_pointer_type(c->tree, array, StorageClassUniformConstant));
    spirv_initialize(c, variable, mlir_dense_attr(c->tree, mlir_vector_type(c->tree, byte, size), bytes, size));
    return spirv_unary(c, MLIR_Bitcast, mlir_pointer_type(c->tree, byte, StorageClassUniformConstant),
                       spirv_address_of(c, variable));
}

/* A shader prints through NonSemantic.DebugPrintf, which Vulkan's validation layer serves. */
static void convert_printf(SpirvConverter *c)
{
    const MlirAttr *format = mlir_get(c->op, "format");
    MlirValues operands = {0};
    if (c->target.is_kernel) {
        MlirValue *text = kernel_string(c, format->text);
        vec_push(c->arena, &operands, text);
    }
    for (uint32_t i = 0; i < c->op->operand_count; i++) {
        MlirValue *argument = spirv_widen(c, spirv_operand(c, i), mlir_operands(c->op)[i]->type, UPPER_SIGN);
        vec_push(c->arena, &operands, argument);
    }
    if (c->target.is_kernel) {
        spirv_checked(c, spirv_op(c, MLIR_CL_printf, mlir_i32_type(c->tree), operands.items, operands.count));
        return;
    }
    const MlirAttr *items[] = {spirv_item(c, OPERAND_IMPORT, mlir_string_attr(c->tree, STR("NonSemantic.DebugPrintf"))),
                               mlir_string_attr(c->tree, STR("DebugPrintf")), spirv_item(c, OPERAND_STRING, format)};
    MlirOp *call = spirv_op(c, mlir_code_for(c->tree, STR("spirv.ExtInst")), NULL, operands.items, operands.count);
    mlir_set(c->tree, call, ESCAPE_OPERANDS,
             mlir_array_attr(c->tree, arena_copy(c->tree->arena, (const void *)items, sizeof items), COUNT_OF(items)));
}

const SpirvPattern spirv_gpu_patterns[] = {
    PATTERNS(gpu_thread_id, gpu_num_subgroups, convert_id),
    PATTERN(gpu_printf, convert_printf),
    {0},
};
