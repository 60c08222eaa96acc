/* SPV_NV_tensor_addressing and SPV_ARM_tensors: how operands relate to each other, beyond their signatures. */
#include "spirv/validate/memory/memory.h"

enum { MOST_DIMENSIONS = 5 };

static void check_dimension_count(Checker *c, Inst type)
{
    uint64_t count;
    if (known_integer(c, type[TypeTensorLayoutNV_Dim], &count) && (count == 0 || count > MOST_DIMENSIONS))
        reject(c, type, TypeTensorLayoutNV_Dim, "Dim must be from 1 to %d", MOST_DIMENSIONS);
}

static void check_layout_type(Checker *c, Inst type)
{
    uint64_t mode;
    check_dimension_count(c, type);
    if (known_integer(c, type[TypeTensorLayoutNV_ClampMode], &mode) && mode > TensorClampModeRepeatMirrored)
        reject(c, type, TypeTensorLayoutNV_ClampMode, "%llu is no TensorClampMode", (unsigned long long)mode);
}

/* The operands from `first` on are `each` 32-bit integers for each dimension. */
static void expect_per_dimension(Checker *c, Inst inst, uint32_t first, Id dimensions, uint32_t each)
{
    uint64_t count;
    if (known_integer(c, dimensions, &count) && count * each != inst_size(inst) - first)
        reject(c, inst, WHOLE_INST, "it has %u values, but needs %u for each of %llu dimensions",
               inst_size(inst) - first, each, (unsigned long long)count);
    for (uint32_t i = first; i < inst_size(inst); i++)
        expect_operand(c, inst, i, INT_SCALAR | BITS_32);
}

static void check_view_type(Checker *c, Inst type)
{
    check_dimension_count(c, type);
    expect_per_dimension(c, type, TypeTensorViewNV_P, type[TypeTensorViewNV_Dim], 1);
    uint64_t seen = 0, place, count = MIN(inst_size(type) - TypeTensorViewNV_P, 64);
    for (uint32_t i = TypeTensorViewNV_P; i < inst_size(type); i++) {
        if (known_integer(c, type[i], &place) && (place >= count || !bits_add(&seen, place)))
            reject(c, type, i, "the permutation must name each dimension once");
    }
}

static void check_setter(Checker *c, Inst inst)
{
    expect_per_dimension(c, inst, TensorLayoutSetStrideNV_Stride,
                         inst_at(result_type(c, inst)->inst, TypeTensorLayoutNV_Dim),
                         inst_opcode(inst) == OpTensorLayoutSliceNV ? 2 : 1);
}

/* The operand is an array with one item for each dimension. */
static void expect_rank(Checker *c, Inst inst, uint32_t operand, Inst tensor_type)
{
    uint32_t length = operand_type(c, inst, operand)->count;
    if (length && known_not_to_be(c, inst_at(tensor_type, TypeTensorARM_Rank), length))
        reject_type(c, inst, operand, "as long as the tensor's rank");
}

static void check_tensor_type(Checker *c, Inst type)
{
    expect_type(c, type, TypeTensorARM_ElementType, SCALAR_TYPE);
    if (known_to_be(c, inst_at(type, TypeTensorARM_Rank), 0))
        reject(c, type, TypeTensorARM_Rank, "Rank must be 1 or more");
    expect_rank(c, type, TypeTensorARM_Shape, type);
    Inst shape = operand_def(c, type, TypeTensorARM_Shape);
    for (uint32_t i = ConstantComposite_Constituents; i < inst_size(shape); i++) {
        if (known_to_be(c, shape[i], 0)) {
            reject(c, type, TypeTensorARM_Shape, "each size in Shape must be 1 or more");
            return;
        }
    }
}

static void expect_elements(Checker *c, Inst inst, uint32_t operand, Type tensor)
{
    if (typed_operand(c, inst, operand)->scalar != tensor->element)
        reject_type(c, inst, operand, "made of the tensor's elements, %s", type_text(c, tensor->element));
}

static void check_tensor_access(Checker *c, Inst inst)
{
    bool reads = inst_opcode(inst) == OpTensorReadARM;
    Type tensor = operand_type(c, inst, inst_first_operand(inst));
    expect_elements(c, inst, reads ? RESULT_TYPE : TensorWriteARM_Object, tensor);
    expect_rank(c, inst, inst_first_operand(inst) + 1, tensor->inst);

    uint32_t at = reads ? TensorReadARM_TensorOperands : TensorWriteARM_TensorOperands, mask = inst_at(inst, at);
    uint32_t refused = mask & (reads ? TensorOperandsMakeElementAvailableARM
                                     : TensorOperandsMakeElementVisibleARM | TensorOperandsOutOfBoundsValueARM);
    uint32_t ordered = mask & (TensorOperandsMakeElementAvailableARM | TensorOperandsMakeElementVisibleARM);
    if (refused)
        reject(c, inst, at, "it cannot have %s", value_name(KindTensorOperands, refused & -refused));
    else if (ordered && !(mask & TensorOperandsNonPrivateElementARM))
        reject(c, inst, at, "%s needs NonPrivateElementARM too", value_name(KindTensorOperands, ordered));
    else if (mask & TensorOperandsOutOfBoundsValueARM)
        expect_elements(c, inst, at + 1, tensor);
}

static void check_size_query(Checker *c, Inst inst)
{
    uint64_t rank, dimension;
    if (known_integer(c, inst_at(operand_type(c, inst, TensorQuerySizeARM_Tensor)->inst, TypeTensorARM_Rank), &rank) &&
        known_integer(c, inst[TensorQuerySizeARM_Dimension], &dimension) && dimension >= rank)
        reject(c, inst, TensorQuerySizeARM_Dimension, "Dimension must be less than the tensor's rank, %llu",
               (unsigned long long)rank);
}

Rule *tensor_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpTypeTensorLayoutNV: return check_layout_type;
    case OpTypeTensorViewNV: return check_view_type;
    case OpTensorLayoutSetBlockSizeNV:
    case OpTensorLayoutSetDimensionNV:
    case OpTensorLayoutSetStrideNV:
    case OpTensorLayoutSliceNV:
    case OpTensorViewSetDimensionNV:
    case OpTensorViewSetStrideNV: return check_setter;
    case OpTypeTensorARM: return check_tensor_type;
    case OpTensorReadARM:
    case OpTensorWriteARM: return check_tensor_access;
    case OpTensorQuerySizeARM: return check_size_query;
    default: return NULL;
    }
}
