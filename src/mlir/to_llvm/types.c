/* Types of the llvm dialect. They have no offsets or strides, so a layout that LLVM would not choose by itself is
 * spelt out as a packed struct, with arrays of bytes in the gaps. */
#include "mlir/to_llvm/lowering.h"

#include <whorl/limits.h>

enum { POINTER_BITS = 64, BYTE_BITS = 8 };

/* Far beyond any memory, and so low that sums of sizes cannot overflow. */
#define LARGEST_SIZE ((uint64_t)1 << 56)

COLD _Noreturn static void refuse_type(const DialectLowering *l, const MlirType *type, const char *cause)
{
    mlir_cannot_lower(l, "%s %s", mlir_type_text(l->tree, type), cause);
}

static LoweredType aligned_to_size(const MlirType *type, uint64_t bits)
{
    uint64_t size = 1;
    while (size * BYTE_BITS < bits)
        size *= 2;
    return (LoweredType){.type = type, .size = size, .alignment = size, .scalar_alignment = size};
}

static LoweredType array_of(DialectLowering *l, LoweredType element, uint32_t count)
{
    MlirType model = {.kind = MLIR_TYPE_LLVM_ARRAY, .element = element.type, .count = count};
    LoweredType array = {.type = mlir_type(l->tree, &model), .alignment = element.alignment};
    array.scalar_alignment = element.scalar_alignment;
    array.misaligns = element.size % element.scalar_alignment != 0;
    array.holds_volatile = element.holds_volatile;
    if (__builtin_mul_overflow(element.size, count, &array.size))
        array.size = LARGEST_SIZE;
    return array;
}

static MlirMember padding(DialectLowering *l, uint64_t size)
{
    LoweredType byte = mlir_lowered_type(l, mlir_integer_type(l->tree, BYTE_BITS, MLIR_SIGNLESS));
    return (MlirMember){.type = array_of(l, byte, (uint32_t)size).type};
}

/* A part of `whole` that has only so many bytes. LLVM rounds a vector's size up, and an array's not. */
static LoweredType fitted(DialectLowering *l, const MlirType *whole, const MlirType *part, uint64_t room)
{
    LoweredType lowered = mlir_lowered_type(l, part);
    if (lowered.size > room && part->kind == MLIR_TYPE_VECTOR)
        lowered = array_of(l, mlir_lowered_type(l, part->element), part->count);
    if (lowered.size > room)
        refuse_type(l, whole, "has parts that would overlap in LLVM");
    return lowered;
}

static LoweredType lower_array(DialectLowering *l, const MlirType *type)
{
    if (type->kind == MLIR_TYPE_MATRIX || !type->stride)
        return array_of(l, mlir_lowered_type(l, type->element), type->count);
    LoweredType element = fitted(l, type, type->element, type->stride);
    bool pads = element.size < type->stride;
    if (pads) {
        const MlirMember members[] = {{.type = element.type}, padding(l, type->stride - element.size)};
        MlirType model = {.kind = MLIR_TYPE_LLVM_STRUCT, .members = members, .member_count = COUNT_OF(members)};
        element.type = mlir_type(l->tree, &model);
        element.size = type->stride;
        element.alignment = 1;
    }
    LoweredType array = array_of(l, element, type->count);
    array.pads_elements = pads;
    return array;
}

/* A matrix has its layout from the member that holds it, which a pointer to it does not tell. So all must have one. */
static void check_matrix_layout(DialectLowering *l, const MlirType *whole, const MlirMember *member)
{
    const MlirType *matrix = member->type;
    while (matrix->kind == MLIR_TYPE_ARRAY || matrix->kind == MLIR_TYPE_RUNTIME_ARRAY)
        matrix = matrix->element;
    for (uint32_t i = 0; matrix->kind == MLIR_TYPE_MATRIX && i < member->decoration_count; i++) {
        const MlirDecoration *one = &member->decorations[i];
        if (one->decoration == DecorationRowMajor)
            refuse_type(l, whole, "holds a RowMajor matrix");
        if (one->decoration == DecorationMatrixStride &&
            !(mlir_attr_is(one->value, MLIR_ATTR_INTEGER) &&
              one->value->bits == mlir_lowered_type(l, matrix->element).size))
            refuse_type(l, whole, "has a MatrixStride that is not a column's size in LLVM");
    }
}

static const MlirDecoration *find_in(const MlirDecoration *list, uint32_t count, uint32_t decoration)
{
    for (uint32_t i = 0; i < count; i++)
        if (list[i].decoration == decoration)
            return &list[i];
    return NULL;
}

bool mlir_is_decorated(const MlirType *type, uint32_t decoration)
{
    return find_in(type->decorations, type->decoration_count, decoration);
}

const MlirDecoration *mlir_member_decoration(const MlirMember *member, uint32_t decoration)
{
    return find_in(member->decorations, member->decoration_count, decoration);
}

/* MLIR packs every struct without offsets. Here a shader's is packed only if that leaves each scalar aligned, also in
 * an array of the struct, since a pointer to a member does not tell where it came from. */
static bool is_packed(DialectLowering *l, const MlirType *type)
{
    if (mlir_is_decorated(type, DecorationCPacked))
        return true;
    if (type->has_offsets || l->module->is_kernel)
        return false;
    uint64_t size = 0, widest = 1;
    for (uint32_t i = 0; i < type->member_count; i++) {
        LoweredType member = mlir_lowered_type(l, type->members[i].type);
        if (size != align_up(size, member.scalar_alignment))
            return false;
        size = MIN(size + member.size, LARGEST_SIZE);
        widest = MAX(widest, member.scalar_alignment);
    }
    return size % widest == 0;
}

/* Gives `whole` the type and the size that put each member at its offset. */
static LoweredType lower_padded_struct(DialectLowering *l, const MlirType *type, LoweredType whole)
{
    VEC(MlirMember) members = {0};
    uint32_t *positions = NEW_ARRAY(l->scratch, uint32_t, type->member_count);
    uint64_t size = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const MlirMember *member = &type->members[i];
        uint64_t end = i + 1 < type->member_count ? member[1].offset : LARGEST_SIZE;
        if (end < member->offset)
            refuse_type(l, type, "has members that are not in the order of their offsets");
        if (member->offset > size)
            vec_push(l->scratch, &members, padding(l, member->offset - size));
        LoweredType held = fitted(l, type, member->type, end - member->offset);
        positions[i] = members.count;
        vec_push(l->scratch, &members, (MlirMember){.type = held.type});
        size = member->offset + held.size;
    }
    MlirType model = {.kind = MLIR_TYPE_LLVM_STRUCT, .members = members.items, .member_count = members.count};
    whole.type = mlir_type(l->tree, &model);
    whole.size = size;
    whole.alignment = 1;
    whole.positions = positions;
    return whole;
}

static LoweredType lower_struct(DialectLowering *l, const MlirType *type)
{
    MlirMember *members = NEW_ARRAY(l->scratch, MlirMember, type->member_count);
    MlirType model = {.kind = MLIR_TYPE_LLVM_STRUCT, .members = members, .member_count = type->member_count};
    model.has_offsets = !is_packed(l, type);
    LoweredType whole = {.alignment = 1, .scalar_alignment = 1};
    bool is_natural = true;
    for (uint32_t i = 0; i < type->member_count; i++) {
        LoweredType member = mlir_lowered_type(l, type->members[i].type);
        check_matrix_layout(l, type, &type->members[i]);
        uint64_t alignment = model.has_offsets ? member.alignment : 1, offset = align_up(whole.size, alignment);
        is_natural &= !type->has_offsets || type->members[i].offset == offset;
        uint64_t place = type->has_offsets ? type->members[i].offset : offset;
        whole.misaligns |= place != align_up(place, member.scalar_alignment);
        whole.holds_volatile |= member.holds_volatile || mlir_is_volatile_member(&type->members[i]);
        members[i].type = member.type;
        whole.size = MIN(offset + member.size, LARGEST_SIZE);
        whole.alignment = MAX(whole.alignment, alignment);
        whole.scalar_alignment = MAX(whole.scalar_alignment, member.scalar_alignment);
    }
    if (!is_natural)
        return lower_padded_struct(l, type, whole);
    whole.type = mlir_type(l->tree, &model);
    whole.size = align_up(whole.size, whole.alignment);
    return whole;
}

static LoweredType lower_vector(DialectLowering *l, const MlirType *type)
{
    LoweredType element = mlir_lowered_type(l, type->element);
    const MlirType *lowered = mlir_vector_type(l->tree, element.type, type->count);
    LoweredType vector = aligned_to_size(lowered, (uint64_t)element.type->width * type->count);
    vector.scalar_alignment = element.alignment;
    return vector;
}

static LoweredType lower_type(DialectLowering *l, const MlirType *type)
{
    MlirTree *tree = l->tree;
    switch (type->kind) {
    case MLIR_TYPE_INTEGER:
    case MLIR_TYPE_INDEX:
        return aligned_to_size(mlir_integer_type(tree, mlir_number_width(type), MLIR_SIGNLESS),
                               mlir_number_width(type));
    case MLIR_TYPE_FLOAT:
        if (type->traits & MLIR_ODD_FLOAT)
            refuse_type(l, type, "has no counterpart there");
        return aligned_to_size(type, type->width);
    case MLIR_TYPE_VECTOR: return lower_vector(l, type);
    case MLIR_TYPE_POINTER:
        return aligned_to_size(mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_OPAQUE, .name = STR("!llvm.ptr")}),
                               POINTER_BITS);
    case MLIR_TYPE_ARRAY:
    case MLIR_TYPE_RUNTIME_ARRAY:
    case MLIR_TYPE_MATRIX: return lower_array(l, type);
    case MLIR_TYPE_STRUCT:
        if (str_starts_with(type->name, ESCAPE_PREFIX) && !type->member_count)
            refuse_type(l, type, "stands for a type that has no counterpart there");
        return lower_struct(l, type);
    case MLIR_TYPE_LLVM_ARRAY:
    case MLIR_TYPE_LLVM_STRUCT: return (LoweredType){.type = type, .alignment = 1, .scalar_alignment = 1};
    default:
        if (!str_starts_with(type->name, "!llvm."))
            refuse_type(l, type, "has no counterpart there");
        return aligned_to_size(type, POINTER_BITS);
    }
}

LoweredType mlir_lowered_type(DialectLowering *l, const MlirType *type)
{
    LoweredType uncached = {0},
                *known = type->index < l->type_count ? &l->types[l->module->is_kernel][type->index] : &uncached;
    if (!known->type) {
        if (++l->type_depth > WHORL_MAX_TYPE_DEPTH)
            refuse_type(l, type, "holds itself");
        *known = lower_type(l, type);
        if (known->size >= LARGEST_SIZE)
            refuse_type(l, type, "is larger than any memory");
        l->type_depth--;
    }
    return *known;
}

static void go_to_member(DialectLowering *l, PartPath *path, uint64_t position)
{
    vec_push(l->scratch, path->position, position);
    path->held = path->held->members[position].type;
}

void mlir_path_step(DialectLowering *l, PartPath *path, uint64_t index)
{
    LoweredType whole = mlir_lowered_type(l, path->type);
    if (path->held->kind == MLIR_TYPE_LLVM_STRUCT) {
        path->type = path->type->members[index].type;
        go_to_member(l, path, whole.positions ? whole.positions[index] : index);
        return;
    }
    vec_push(l->scratch, path->position, index);
    path->type = path->type->element;
    path->held = path->held->element;
    if (whole.pads_elements)
        go_to_member(l, path, 0);
}

/* Equal paths share one, and so do the lists of attributes that hold it. */
const MlirAttr *mlir_path_attr(DialectLowering *l, const PartPath *path)
{
    Str key = {(const char *)path->position->items, path->position->count * sizeof *path->position->items};
    uint32_t *place = str_map_intern(l->scratch, &l->position_keys, &key);
    if (!*place) {
        MlirAttr attr = {.kind = MLIR_ATTR_DENSE_ARRAY,
                         .type = mlir_integer_type(l->tree, 64, MLIR_SIGNLESS),
                         .elements = arena_copy(l->tree->arena, key.data, key.size),
                         .count = path->position->count};
        vec_push(l->scratch, &l->positions, mlir_attr(l->tree, attr));
        *place = l->positions.count;
    }
    return l->positions.items[*place - 1];
}
