/* Types and structs as data. A type is queued when it is first met, and gets its parts when the queue reaches it. So
 * there is no recursion, and a pointer may lead back to the struct that holds it. */
#include "spirv/analysis/parts.h"
#include "spirv/analysis/types.h"
#include "spirv/inspect/reflect.h"

/* Vulkan, "Location and Component Assignment". Types come before their uses, so one pass over them does it. */
void count_locations(Reflection *r, Inst type)
{
    const Module *module = r->module;
    Id id = inst_result(type);
    uint64_t count = 0;
    if (type_is_scalar(module, id) || type_is_vector(module, id)) {
        count = type_width(module, id) == 64 && type_component_count(module, id) > 2 ? 2 : 1;
    } else if (inst_opcode(type) == OpTypeStruct) {
        EACH_PART(piece, index, module, type)
            count += r->location_counts[id_slot(module, piece[index])];
    } else if (inst_opcode(type) == OpTypeMatrix || inst_opcode(type) == OpTypeArray) {
        count = layout_times(constants_part_count(r->constants, id),
                             r->location_counts[id_slot(module, type_element(module, id))]);
    }
    r->location_counts[id_slot(module, id)] = (uint32_t)MIN(count, UINT32_MAX);
}

static const WhorlImageType *new_image(Reflection *r, Inst type)
{
    WhorlImageType image = {.dim = type[TypeImage_Dim],
                            .format = type[TypeImage_ImageFormat],
                            .depth = type[TypeImage_Depth] <= 1 ? type[TypeImage_Depth] : WHORL_ABSENT,
                            .arrayed = type[TypeImage_Arrayed],
                            .multisampled = type[TypeImage_MS]};
    return arena_copy(r->arena, &image, sizeof image);
}

static const WhorlStruct *new_struct(Reflection *r, Inst type)
{
    Id id = inst_result(type);
    WhorlStruct structure = {.id = id,
                             .name = reflection_keep(r, name_of(r->annotations, id)),
                             .size = layout_of_type(r->layouts, id).size,
                             .member_count = part_count(r->module, type),
                             .module = r->module_index};
    vec_push(r->arena, &r->structs, arena_copy(r->arena, &structure, sizeof structure));
    return vec_last(&r->structs);
}

const WhorlTypeInfo *reflect_type(Reflection *r, Id type)
{
    const Module *module = r->module;
    WhorlTypeInfo **info = &r->type_at[id_slot(module, type)];
    if (*info)
        return *info;
    Inst inst = id_def(module, type);
    Id length = type_operand(module, type, OpTypeArray, TypeArray_Length);
    *info = NEW(r->arena, WhorlTypeInfo);
    **info = (WhorlTypeInfo){
        .id = type,
        .module = r->module_index,
        .opcode = inst_opcode(inst),
        .text = reflection_keep(r, str_of(describe_type(&r->describer, type))),
        .count = constants_part_count(r->constants, type),
        .count_spec_id = decoration_value(r->annotations, length, DecorationSpecId, WHORL_ABSENT),
        .width = type_width(module, type),
        .is_signed = type_is_signed(module, type),
        .storage_class = type_storage_class(module, type),
        .location_count = r->location_counts[id_slot(module, type)],
        .structure = inst_opcode(inst) == OpTypeStruct ? new_struct(r, inst) : NULL,
        .image = inst_opcode(inst) == OpTypeImage ? new_image(r, inst) : NULL,
    };
    vec_push(r->arena, &r->types, *info);
    return *info;
}

const WhorlStruct *reflect_struct_in(Reflection *r, Id type)
{
    type = type_without_arrays(r->module, type);
    return id_opcode(r->module, type) == OpTypeStruct ? reflect_type(r, type)->structure : NULL;
}

static void fill_members(Reflection *r, WhorlStruct *structure)
{
    PartList types = parts_of(r->arena, r->module, id_def(r->module, structure->id));
    const WhorlMember **members = NEW_UNSET(r->arena, const WhorlMember *, types.count);
    for (uint32_t i = 0; i < types.count; i++) {
        Id type = types.ids[i];
        const WhorlTypeInfo *info = reflect_type(r, type);
        MemberLayout place = layout_of_member(r->layouts, structure->id, i);
        WhorlMember member = {
            .name = reflection_keep(r, member_name_of(r->annotations, structure->id, i)),
            .type = info->text,
            .offset = place.offset,
            .size = place.layout.size,
            .array_stride = type_is_array(r->module, type) ? place.layout.stride : 0,
            .matrix_stride = place.matrix_stride,
            .row_major = place.row_major,
            .structure = reflect_struct_in(r, type),
            .type_info = info,
        };
        member.pointee = reflect_struct_in(r, type_pointee(r->module, type_without_arrays(r->module, type)));
        members[i] = arena_copy(r->arena, &member, sizeof member);
    }
    structure->members = members;
}

static Id element_of(const Module *module, Id type)
{
    Inst inst = id_def(module, type);
    switch (inst_opcode(inst)) {
    case OpTypePointer: return inst[TypePointer_Type];
    case OpTypeImage: return inst[TypeImage_SampledType];
    case OpTypeSampledImage: return inst[TypeSampledImage_ImageType];
    default: return type_element(module, type);
    }
}

void finish_types(Reflection *r)
{
    while (r->finished_types < r->types.count) {
        WhorlTypeInfo *info = r->types.items[r->finished_types++];
        Id element = element_of(r->module, info->id);
        info->element = element ? reflect_type(r, element) : NULL;
        if (info->structure)
            fill_members(r, (WhorlStruct *)info->structure);
    }
}
