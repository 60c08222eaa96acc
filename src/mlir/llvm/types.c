/* Types of the llvm dialect. They have no offsets or strides, so a layout must be the one that LLVM would choose. */
#include "mlir/llvm/lowering.h"

#include <whorl/limits.h>

enum { POINTER_SIZE = 8 };

static LoweredType lowered(Lowering *l, const MlirType *type);

COLD _Noreturn static void refuse_type(const Lowering *l, const MlirType *type, const char *cause)
{
    mlir_cannot_lower(l, "%s %s", mlir_type_text(l->tree, type), cause);
}

static LoweredType aligned_to_size(const MlirType *type, uint64_t bits)
{
    uint64_t size = 1;
    while (size * 8 < bits)
        size *= 2;
    return (LoweredType){type, size, size};
}

static LoweredType lower_array(Lowering *l, const MlirType *type)
{
    LoweredType element = lowered(l, type->element);
    if (type->kind != MLIR_TYPE_MATRIX && type->stride && type->stride != element.size)
        refuse_type(l, type, "has a stride that is not its element's size in LLVM");
    MlirType model = {.kind = MLIR_TYPE_LLVM_ARRAY, .element = element.type, .count = type->count};
    return (LoweredType){mlir_type(l->tree, &model), element.size * type->count, element.alignment};
}

static bool has_own_layout(const MlirMember *member)
{
    for (uint32_t i = 0; i < member->decoration_count; i++)
        if (member->decorations[i].decoration == DecorationRowMajor ||
            member->decorations[i].decoration == DecorationMatrixStride)
            return true;
    return false;
}

/* As in MLIR, a struct without offsets is packed. */
static LoweredType lower_struct(Lowering *l, const MlirType *type)
{
    MlirMember *members = NEW_ARRAY(l->scratch, MlirMember, type->member_count);
    uint64_t size = 0, alignment = 1;
    for (uint32_t i = 0; i < type->member_count; i++) {
        LoweredType member = lowered(l, type->members[i].type);
        if (type->has_offsets) {
            size = align_up(size, member.alignment);
            alignment = MAX(alignment, member.alignment);
        }
        if ((type->has_offsets && type->members[i].offset != size) || has_own_layout(&type->members[i]))
            refuse_type(l, type, "is not laid out as LLVM would do it");
        members[i].type = member.type;
        size += member.size;
    }
    MlirType model = {.kind = MLIR_TYPE_LLVM_STRUCT, .members = members, .member_count = type->member_count};
    model.has_offsets = type->has_offsets;
    return (LoweredType){mlir_type(l->tree, &model), align_up(size, alignment), alignment};
}

static LoweredType lower_type(Lowering *l, const MlirType *type)
{
    MlirTree *tree = l->tree;
    switch (type->kind) {
    case MLIR_TYPE_INTEGER: return aligned_to_size(mlir_integer_type(tree, type->width, MLIR_SIGNLESS), type->width);
    case MLIR_TYPE_INDEX: return aligned_to_size(mlir_integer_type(tree, 64, MLIR_SIGNLESS), 64);
    case MLIR_TYPE_FLOAT: return aligned_to_size(type, type->width);
    case MLIR_TYPE_VECTOR: {
        const MlirType *element = lowered(l, type->element).type;
        return aligned_to_size(mlir_vector_type(tree, element, type->count), (uint64_t)element->width * type->count);
    }
    case MLIR_TYPE_POINTER:
        return aligned_to_size(mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_OPAQUE, .name = STR("!llvm.ptr")}),
                               8 * POINTER_SIZE);
    case MLIR_TYPE_ARRAY:
    case MLIR_TYPE_RUNTIME_ARRAY:
    case MLIR_TYPE_MATRIX: return lower_array(l, type);
    case MLIR_TYPE_STRUCT:
        if (str_starts_with(type->name, "whorl.") && !type->member_count)
            refuse_type(l, type, "stands for a type that has no counterpart there");
        return lower_struct(l, type);
    case MLIR_TYPE_LLVM_ARRAY:
    case MLIR_TYPE_LLVM_STRUCT: return (LoweredType){.type = type};
    default:
        if (!str_starts_with(type->name, "!llvm."))
            refuse_type(l, type, "has no counterpart there");
        return aligned_to_size(type, 8 * POINTER_SIZE);
    }
}

static LoweredType lowered(Lowering *l, const MlirType *type)
{
    LoweredType uncached = {0}, *known = type->index < l->type_count ? &l->types[type->index] : &uncached;
    if (!known->type) {
        if (++l->type_depth > WHORL_MAX_TYPE_DEPTH)
            refuse_type(l, type, "holds itself");
        *known = lower_type(l, type);
        l->type_depth--;
    }
    return *known;
}

const MlirType *mlir_llvm_type(Lowering *l, const MlirType *type)
{
    return lowered(l, type).type;
}
