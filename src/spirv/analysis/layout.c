/* Lays out all types. A type's parts are declared before it, so one pass in the module's order does it with no
 * recursion. Whether a matrix is row-major is up to the member that holds it, so each type is laid out both ways. */
#include "spirv/analysis/layout.h"

#include "spirv/analysis/parts.h"
#include "spirv/analysis/types.h"

enum { PHYSICAL_POINTER_SIZE = 8, MAX_ALIGNMENT = 1 << 30 };
enum { COLUMN_MAJOR = false, ROW_MAJOR = true, MAJOR_COUNT };

typedef struct TypeLayout {
    Layout by_major[MAJOR_COUNT];
    uint64_t matrix_strides[MAJOR_COUNT];
    MemberLayout *members;
    uint32_t member_count;
} TypeLayout;

struct Layouts {
    const Module *module;
    const Annotations *annotations;
    const Constants *constants;
    LayoutRule rule;
    uint32_t *indices;     /* By slot, into `types`. */
    VEC(TypeLayout) types; /* The first stands for what is no type. */
};

static const TypeLayout *summary_of(const Layouts *layouts, Id type)
{
    return &layouts->types.items[layouts->indices[id_slot(layouts->module, type)]];
}

Layout layout_of_type(const Layouts *layouts, Id type)
{
    return summary_of(layouts, type)->by_major[COLUMN_MAJOR];
}

MemberLayout layout_of_member(const Layouts *layouts, Id structure, uint32_t member)
{
    const TypeLayout *summary = summary_of(layouts, structure);
    return member < summary->member_count ? summary->members[member] : (MemberLayout){.layout.alignment = 1};
}

static uint32_t power_of_two_from(uint64_t size)
{
    uint32_t power = 1;
    while (power < size && power < MAX_ALIGNMENT)
        power *= 2;
    return power;
}

static Layout scalar_layout(uint64_t size)
{
    return (Layout){.size = power_of_two_from(size), .alignment = power_of_two_from(size)};
}

static Layout vector_layout(const Layouts *layouts, Layout component, uint64_t count)
{
    Layout vector = {layout_times(count, component.size), component.size, component.alignment};
    if (layouts->rule == LAYOUT_OPENCL) {
        vector.alignment = power_of_two_from(vector.size);
        vector.size = align_up(vector.size, vector.alignment);
    }
    return vector;
}

/* `stride` is the declared one, or 0. */
static Layout array_layout(const Layouts *layouts, Layout element, uint64_t count, uint64_t stride)
{
    if (!stride || layouts->rule != LAYOUT_EXPLICIT)
        stride = align_up(element.size, element.alignment);
    return (Layout){layout_times(count, stride), stride, element.alignment};
}

static Layout matrix_layout(const Layouts *layouts, Id matrix, bool row_major, uint64_t stride)
{
    const Module *module = layouts->module;
    uint32_t columns = type_component_count(module, matrix);
    uint32_t rows = type_component_count(module, type_element(module, matrix));
    Layout scalar = layout_of_type(layouts, type_scalar(module, matrix));
    return array_layout(layouts, vector_layout(layouts, scalar, row_major ? columns : rows), row_major ? rows : columns,
                        stride);
}

static MemberLayout member_layout(const Layouts *layouts, Id structure, uint32_t index, Id type)
{
    const AnnotationList *decorations = member_decorations_of(layouts->annotations, structure, index);
    bool row_major = annotation_find(decorations, DecorationRowMajor) != NULL;
    const TypeLayout *summary = summary_of(layouts, type);
    MemberLayout member = {0, summary->by_major[row_major], summary->matrix_strides[row_major], row_major};
    uint32_t stride = annotation_value(annotation_find(decorations, DecorationMatrixStride), 0);
    if (layouts->rule == LAYOUT_EXPLICIT && stride && member.matrix_stride) {
        member.matrix_stride = stride;
        if (id_opcode(layouts->module, type) == OpTypeMatrix)
            member.layout = matrix_layout(layouts, type, row_major, stride);
    }
    return member;
}

static Layout struct_layout(const Layouts *layouts, Id structure, PartList types, MemberLayout *members)
{
    bool packed = layouts->rule == LAYOUT_OPENCL && has_decoration(layouts->annotations, structure, DecorationCPacked);
    Layout layout = {.alignment = 1};
    bool has_offsets = false;
    for (uint32_t i = 0; i < types.count; i++) {
        MemberLayout *member = &members[i];
        *member = member_layout(layouts, structure, i, types.ids[i]);
        uint32_t alignment = packed ? 1 : member->layout.alignment;
        const Annotation *offset = find_member_decoration(layouts->annotations, structure, i, DecorationOffset);
        bool is_given = offset && layouts->rule == LAYOUT_EXPLICIT;
        member->offset = is_given ? offset->operands[0] : align_up(layout.size, alignment);
        layout.size = MAX(layout.size, MIN(member->offset + member->layout.size, LAYOUT_HUGE));
        layout.alignment = MAX(layout.alignment, alignment);
        has_offsets |= is_given;
    }
    if (!has_offsets)
        layout.size = align_up(layout.size, layout.alignment);
    return layout;
}

static Layout leaf_layout(const Layouts *layouts, Id type)
{
    const Module *module = layouts->module;
    bool is_narrow = layouts->annotations->memory_model[MemoryModel_AddressingModel] == AddressingModelPhysical32;
    switch (id_opcode(module, type)) {
    case OpTypeVoid:
    case OpTypeOpaque:
    case OpTypeFunction: return (Layout){.alignment = 1};
    case OpTypeBool: return scalar_layout(layouts->rule == LAYOUT_OPENCL ? 1 : sizeof(uint32_t));
    case OpTypeInt:
    case OpTypeFloat: return scalar_layout(align_up(type_width(module, type), 8) / 8);
    case OpTypeVector:
    case OpTypeVectorIdEXT:
        return vector_layout(layouts, layout_of_type(layouts, type_element(module, type)),
                             constants_part_count(layouts->constants, type));
    default: return scalar_layout(is_narrow ? sizeof(uint32_t) : PHYSICAL_POINTER_SIZE);
    }
}

static TypeLayout summarize(Arena *arena, const Layouts *layouts, Id type)
{
    const Module *module = layouts->module;
    TypeLayout summary = {0};
    if (id_opcode(module, type) == OpTypeStruct) {
        PartList members = parts_of(arena, module, id_def(module, type));
        summary.member_count = members.count;
        summary.members = NEW_UNSET(arena, MemberLayout, members.count);
        summary.by_major[COLUMN_MAJOR] = summary.by_major[ROW_MAJOR] =
            struct_layout(layouts, type, members, summary.members);
        return summary;
    }
    for (int row_major = COLUMN_MAJOR; row_major < MAJOR_COUNT; row_major++) {
        if (id_opcode(module, type) == OpTypeMatrix) {
            summary.by_major[row_major] = matrix_layout(layouts, type, row_major, 0);
            summary.matrix_strides[row_major] = summary.by_major[row_major].stride;
        } else if (type_is_array(module, type)) {
            const TypeLayout *element = summary_of(layouts, type_element(module, type));
            summary.by_major[row_major] =
                array_layout(layouts, element->by_major[row_major], constants_part_count(layouts->constants, type),
                             decoration_value(layouts->annotations, type, DecorationArrayStride, 0));
            summary.matrix_strides[row_major] = element->matrix_strides[row_major];
        } else {
            summary.by_major[row_major] = leaf_layout(layouts, type);
        }
    }
    return summary;
}

const Layouts *layouts_of(Arena *arena, const Annotations *annotations, const Constants *constants, LayoutRule rule)
{
    const Module *module = annotations->module;
    Layouts *layouts = NEW(arena, Layouts);
    *layouts =
        (Layouts){module, annotations, constants, rule, .indices = NEW_ARRAY(arena, uint32_t, module->slot_count)};
    vec_push(arena, &layouts->types, (TypeLayout){.by_major = {{.alignment = 1}, {.alignment = 1}}});
    EACH_DECLARATION(inst, module) {
        bool is_forward = inst_opcode(inst) == OpTypeForwardPointer;
        Id type = is_forward ? inst[TypeForwardPointer_PointerType] : inst_result(inst);
        if (is_forward ? !type_is_pointer(module, type) : !opcode_is_type(inst_opcode(inst)))
            continue;
        TypeLayout summary = summarize(arena, layouts, type);
        layouts->indices[id_slot(module, type)] = layouts->types.count;
        vec_push(arena, &layouts->types, summary);
    }
    return layouts;
}
