/* Patterns for the gpu dialect's subgroup_mma ops, whose matrices are those of SPV_KHR_cooperative_matrix. */
#include "mlir/to_spirv/converter.h"

/* In the order of MLIR_KIND_MMA_OPERATION. SPIR-V has no minimum or maximum of such matrices. */
static const uint16_t ELEMENTWISE_CODES[] = {
    MLIR_FAdd, MLIR_FMul, MLIR_FSub, MLIR_CODE_COUNT, MLIR_CODE_COUNT, MLIR_FDiv,    MLIR_IAdd,
    MLIR_IMul, MLIR_ISub, MLIR_SDiv, MLIR_UDiv,       MLIR_FNegate,    MLIR_SNegate, MLIR_FConvert,
};

static const MlirType *matrix_type(SpirvConverter *c, const MlirValue *source)
{
    if (source->type->kind != MLIR_TYPE_MMA_MATRIX)
        spirv_refuse(c, "it needs a !gpu.mma_matrix, not %s", mlir_type_text(c->tree, source->type));
    return spirv_lane_type(c, source->type);
}

static MlirValue *matrix_operand(SpirvConverter *c, uint32_t index)
{
    matrix_type(c, spirv_source_operand(c, index));
    return spirv_operand(c, index);
}

/* The instruction counts its stride in slots, which may hold several components. */
static void convert_load_or_store(SpirvConverter *c)
{
    bool stores = c->op->code == MLIR_gpu_subgroup_mma_store_matrix;
    const MlirType *type = matrix_type(c, stores ? mlir_operands(c->op)[0] : c->op->results);
    const MemrefView *view = spirv_view(c, mlir_operands(c->op)[stores]);
    const MlirType *element = view->type->element, *slot = spirv_slot_of(view);
    uint64_t stride = mlir_get(c->op, "leadDimension")->bits;
    uint32_t sharers = spirv_scalars_in_slot(c, view);
    bool is_vector = slot->kind == MLIR_TYPE_VECTOR;
    if (!sharers || mlir_scalar_of(slot)->width != sharers * type->element->width || stride % sharers ||
        (mlir_is_vector(element) && !is_vector))
        spirv_refuse(c, "the target does not store %s as the matrix has it", mlir_type_text(c->tree, element));
    MlirValue *position = spirv_position(c, view, 1 + stores), *operands[3];
    uint32_t count = 0;
    operands[count++] = is_vector ? spirv_slot_pointer(c, view, position) : spirv_address(c, view, position).pointer;
    if (stores)
        operands[count++] = spirv_operand(c, 0);
    operands[count++] = spirv_bits(c, mlir_i32_type(c->tree), stride / sharers);
    MlirOp *op = spirv_op(c, stores ? MLIR_KHR_CooperativeMatrixStore : MLIR_KHR_CooperativeMatrixLoad,
                          stores ? NULL : type, operands, count);
    spirv_set_enum(c, op, "matrix_layout", KindCooperativeMatrixLayout,
                   mlir_get(c->op, "transpose") ? CooperativeMatrixLayoutColumnMajorKHR
                                                : CooperativeMatrixLayoutRowMajorKHR);
    spirv_set_memory_operands(c, op, "memory_operand", operands[0]);
    spirv_checked(c, op);
    if (!stores)
        spirv_result(c, op->results);
}

/* Integers are signed unless their type says otherwise. a_transpose and b_transpose only repeat how the operands were
 * loaded, for targets whose registers keep that layout. */
static void convert_compute(SpirvConverter *c)
{
    static const uint32_t signs[] = {
        CooperativeMatrixOperandsMatrixASignedComponentsKHR, CooperativeMatrixOperandsMatrixBSignedComponentsKHR,
        CooperativeMatrixOperandsMatrixCSignedComponentsKHR | CooperativeMatrixOperandsMatrixResultSignedComponentsKHR};
    MlirValue *operands[COUNT_OF(signs)];
    uint32_t flags = 0;
    for (uint32_t i = 0; i < COUNT_OF(signs); i++) {
        operands[i] = matrix_operand(c, i);
        const MlirType *element = mlir_operands(c->op)[i]->type->element;
        flags |= element->kind == MLIR_TYPE_INTEGER && element->signedness != MLIR_UNSIGNED ? signs[i] : 0;
    }
    MlirOp *op = spirv_op(c, MLIR_KHR_CooperativeMatrixMulAdd, operands[2]->type, operands, COUNT_OF(operands));
    if (flags)
        spirv_set_enum(c, op, "matrix_operands", KindCooperativeMatrixOperands, flags);
    spirv_result(c, spirv_checked(c, op));
}

static void convert_constant(SpirvConverter *c)
{
    const MlirType *type = matrix_type(c, c->op->results);
    spirv_result(
        c, spirv_construct(c, type, (MlirValue *[]){spirv_convert_number(c, spirv_operand(c, 0), type->element)}, 1));
}

static void convert_elementwise(SpirvConverter *c)
{
    uint32_t code = ELEMENTWISE_CODES[mlir_get(c->op, "opType")->bits], count = c->op->operand_count;
    if (code == MLIR_CODE_COUNT || count > 2)
        spirv_refuse(c, "SPIR-V has no such operation on cooperative matrices");
    MlirValue *operands[2];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = matrix_operand(c, i);
    spirv_result(c, spirv_checked(c, spirv_op(c, code, matrix_type(c, c->op->results), operands, count)));
}

static uint32_t component_index(SpirvConverter *c, uint32_t operand)
{
    int64_t index;
    if (c->op->operand_count != operand + 1 || !spirv_is_known(spirv_operand(c, operand), &index) || index < 0 ||
        index > INT32_MAX)
        spirv_refuse(c, "it needs one index, which is a constant");
    return (uint32_t)index;
}

static void convert_extract(SpirvConverter *c)
{
    MlirValue *matrix = matrix_operand(c, 0), *component = spirv_extract(c, matrix, component_index(c, 1));
    spirv_result(c, spirv_convert_number(c, component, spirv_lane_type(c, c->op->results->type)));
}

static void convert_insert(SpirvConverter *c)
{
    MlirValue *matrix = matrix_operand(c, 1),
              *operands[] = {spirv_convert_number(c, spirv_operand(c, 0), matrix->type->element), matrix};
    uint32_t index = component_index(c, 2);
    MlirOp *op = spirv_op(c, MLIR_CompositeInsert, matrix->type, operands, COUNT_OF(operands));
    mlir_set(c->tree, op, "indices", mlir_i32_array_attr(c->tree, &index, 1));
    spirv_result(c, spirv_checked(c, op));
}

const SpirvPattern spirv_matrix_patterns[] = {
    PATTERNS(gpu_subgroup_mma_load_matrix, gpu_subgroup_mma_store_matrix, convert_load_or_store),
    PATTERN(gpu_subgroup_mma_compute, convert_compute),
    PATTERN(gpu_subgroup_mma_constant_matrix, convert_constant),
    PATTERN(gpu_subgroup_mma_elementwise, convert_elementwise),
    PATTERN(gpu_subgroup_mma_extract_thread_local, convert_extract),
    PATTERN(gpu_subgroup_mma_insert_thread_local, convert_insert),
    {0},
};
