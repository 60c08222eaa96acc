/* What MLIR asks of the parts of a type. */
#include "mlir/dialect/enums.h"
#include "mlir/verify/verify.h"

enum { LONGEST_PART_VECTOR = 4 };

bool mlir_is_spirv_type(const MlirType *type)
{
    return mlir_type_within(type, MLIR_SPIRV_TYPES & ~MLIR_NONE);
}

/* MLIR tries the elements of pointers, arrays, matrices and images, but not the members of structs. */
static const char *element_fault(const MlirType *element)
{
    if (element->kind >= MLIR_TYPE_POINTER && element->kind <= MLIR_TYPE_TENSOR_ARM)
        return NULL;
    if (element->kind == MLIR_TYPE_VECTOR)
        return element->count > LONGEST_PART_VECTOR ? "a vector within another type has at most 4 components" : NULL;
    if (element->kind == MLIR_TYPE_INTEGER)
        return element->traits & MLIR_ODD_INTEGER ? "an integer has 1, 8, 16, 32 or 64 bits" : NULL;
    if (mlir_type_within(element, MLIR_SCALAR | MLIR_FLOATS | MLIR_BF16 | MLIR_ODD_FLOAT))
        return NULL;
    return "its element is no type of SPIR-V";
}

static const char *matrix_fault(const MlirType *type)
{
    const MlirType *column = type->element;
    if (type->count < 2 || type->count > 4)
        return "a matrix has 2, 3 or 4 columns";
    if (column->kind != MLIR_TYPE_VECTOR || column->count < 2 || column->count > 4)
        return "a matrix's column is a vector of 2, 3 or 4 components";
    if (!mlir_type_within(column->element, MLIR_SCALAR | MLIR_FLOATS | MLIR_BF16 | MLIR_ODD_FLOAT))
        return "a matrix holds floats";
    return NULL;
}

static const char *tensor_fault(const MlirType *type)
{
    for (uint32_t i = 0; i < type->rank; i++) {
        if (type->shape[i] == 0)
            return "a tensor has no empty dimension";
        if ((type->shape[i] == MLIR_DYNAMIC) != (type->shape[0] == MLIR_DYNAMIC))
            return "a tensor's dimensions are either all known or all '?'";
    }
    return element_fault(type->element);
}

static bool has_decorations(const MlirDecoration *decorations, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!mlir_enum_known(KindDecoration, decorations[i].decoration))
            return false;
    return true;
}

static const char *struct_fault(const MlirType *type)
{
    bool known = has_decorations(type->decorations, type->decoration_count);
    for (uint32_t i = 0; known && i < type->member_count; i++)
        known = has_decorations(type->members[i].decorations, type->members[i].decoration_count);
    return known ? NULL : "MLIR lacks one of its decorations";
}

const char *mlir_type_fault(const MlirType *type)
{
    switch (type->kind) {
    case MLIR_TYPE_POINTER:
        if (!mlir_enum_known(KindStorageClass, type->storage_class))
            return "MLIR lacks its storage class";
        return element_fault(type->element);
    case MLIR_TYPE_ARRAY: return type->count ? element_fault(type->element) : "an array has at least one element";
    case MLIR_TYPE_RUNTIME_ARRAY: return element_fault(type->element);
    case MLIR_TYPE_STRUCT: return struct_fault(type);
    case MLIR_TYPE_MATRIX: return matrix_fault(type);
    case MLIR_TYPE_TENSOR_ARM: return tensor_fault(type);
    case MLIR_TYPE_IMAGE:
        if (!mlir_enum_known(KindDim, type->image.dim) || !mlir_enum_known(KindImageFormat, type->image.format) ||
            !mlir_enum_known(MLIR_KIND_DEPTH, type->image.depth) || type->image.arrayed > 1 ||
            type->image.multisampled > 1 || !mlir_enum_known(MLIR_KIND_SAMPLER_USE, type->image.sampled))
            return "MLIR lacks one of its parameters";
        return element_fault(type->element);
    case MLIR_TYPE_SAMPLED_IMAGE:
        if (type->element->kind != MLIR_TYPE_IMAGE)
            return "a sampled image holds an image";
        if (type->element->image.dim == DimBuffer || type->element->image.dim == DimSubpassData)
            return "an image of Buffer or SubpassData cannot be sampled";
        return NULL;
    case MLIR_TYPE_COOPERATIVE_MATRIX:
        if (!mlir_enum_known(KindScope, type->cooperative.scope) ||
            !mlir_enum_known(KindCooperativeMatrixUse, type->cooperative.use))
            return "MLIR lacks its scope or its use";
        return element_fault(type->element);
    default: return NULL;
    }
}
