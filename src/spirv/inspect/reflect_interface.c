/* A stage's inputs and outputs: their places, formats and semantics, and those of their blocks' members. */
#include "spirv/analysis/parts.h"
#include "spirv/analysis/types.h"
#include "spirv/inspect/reflect.h"

enum { COMPONENTS = 4 };

/* The VkFormat with unsigned components, by their width and count. Those with signed and float ones follow it. */
static const struct {
    uint32_t width, formats[COMPONENTS];
} unsigned_formats[] = {
    {8, {13, 20, 27, 41}},
    {16, {74, 81, 88, 95}},
    {32, {98, 101, 104, 107}},
    {64, {110, 113, 116, 119}},
};

static void set_format(Reflection *r, WhorlVariable *variable, Id type)
{
    enum { UINT, SINT, SFLOAT };
    static const char suffixes[][8] = {[UINT] = "_UINT", [SINT] = "_SINT", [SFLOAT] = "_SFLOAT"};
    const Module *module = r->module;
    type = type_without_arrays(module, type);
    type = id_opcode(module, type) == OpTypeMatrix ? type_element(module, type) : type;
    uint32_t count = type_component_count(module, type), width = type_width(module, type);
    uint32_t kind = type_scalar_kind(module, type) == OpTypeFloat ? SFLOAT : type_is_signed(module, type) ? SINT : UINT;
    bool is_ieee = kind != SFLOAT || (width > 8 && type_float_format(module, type) != FLOAT_BFLOAT16);
    for (size_t row = 0; row < COUNT_OF(unsigned_formats) && is_ieee && count && count <= COMPONENTS; row++) {
        if (unsigned_formats[row].width != width)
            continue;
        Text name = text_in(r->arena);
        for (uint32_t i = 0; i < count; i++) {
            put_char(&name, "RGBA"[i]);
            put_unsigned(&name, width);
        }
        put(&name, suffixes[kind]);
        variable->format = unsigned_formats[row].formats[count - 1] + kind;
        variable->format_name = text_str(&name).data;
    }
}

/* `type` is that of one vertex. The location stays as it is where the decorations give none. */
static void place(Reflection *r, WhorlVariable *variable, Id type, const AnnotationList *decorations)
{
    const Annotation *semantic = annotation_find(decorations, DecorationUserSemantic);
    variable->location = annotation_value(annotation_find(decorations, DecorationLocation), variable->location);
    variable->component = annotation_value(annotation_find(decorations, DecorationComponent), 0);
    variable->index = annotation_value(annotation_find(decorations, DecorationIndex), 0);
    variable->built_in = annotation_value(annotation_find(decorations, DecorationBuiltIn), WHORL_ABSENT);
    variable->location_count = r->location_counts[id_slot(r->module, type)];
    if (semantic)
        variable->semantic =
            reflection_keep(r, inst_string(semantic->inst, (uint32_t)(semantic->operands - semantic->inst)));
    set_format(r, variable, type);
}

/* A member with no location of its own follows the one before. Of an array of blocks, these are the first element's. */
static void add_members(Reflection *r, WhorlVariable *variable, Id block)
{
    PartList types = parts_of(r->arena, r->module, id_def(r->module, block));
    const WhorlVariable **members = NEW_UNSET(r->arena, const WhorlVariable *, types.count);
    uint64_t next = variable->location;
    for (uint32_t i = 0; i < types.count; i++) {
        WhorlVariable *member = arena_copy(r->arena, variable, sizeof *variable);
        member->name = reflection_keep(r, member_name_of(r->annotations, block, i));
        member->type_info = reflect_type(r, types.ids[i]);
        member->type = member->type_info->text;
        member->location = (uint32_t)MIN(next, WHORL_ABSENT);
        member->semantic = "";
        member->per_vertex = false;
        place(r, member, types.ids[i], member_decorations_of(r->annotations, block, i));
        next = (uint64_t)member->location + member->location_count;
        members[i] = member;
    }
    variable->members = members;
    variable->member_count = types.count;
}

static bool is_arrayed(const Reflection *r, uint32_t model, const WhorlVariable *variable)
{
    bool is_input = variable->storage_class == StorageClassInput;
    switch (model) {
    case ExecutionModelTessellationControl: return !variable->per_patch;
    case ExecutionModelTessellationEvaluation: return is_input && !variable->per_patch;
    case ExecutionModelGeometry: return is_input;
    case ExecutionModelMeshNV:
    case ExecutionModelMeshEXT: return !is_input;
    default: return has_decoration(r->annotations, variable->id, DecorationPerVertexKHR);
    }
}

static const WhorlVariable *reflect_placed(Reflection *r, uint32_t model, Inst inst)
{
    const Module *module = r->module;
    Id id = inst_result(inst), type = variable_data_type(module, inst), inner = type_without_arrays(module, type);
    if (r->variable_at[id_slot(module, id)])
        return r->variable_at[id_slot(module, id)];
    WhorlVariable *variable = new_reflected_variable(r, id, type, inst[Variable_StorageClass]);
    variable->per_patch = has_decoration(r->annotations, id, DecorationPatch) ||
                          has_decoration_anywhere(r->annotations, inner, DecorationPatch);
    variable->per_vertex = type_is_array(module, type) && is_arrayed(r, model, variable);
    place(r, variable, variable->per_vertex ? type_element(module, type) : type, decorations_of(r->annotations, id));
    if (id_opcode(module, inner) == OpTypeStruct)
        add_members(r, variable, inner);
    return variable;
}

Variables reflect_interface(Reflection *r, const EntryPoint *entry, uint32_t storage_class)
{
    Variables found = {0};
    for (uint32_t i = 0; i < entry->interface_count; i++) {
        Inst inst = id_def(r->module, entry->interface[i]);
        if (!inst_is_variable(inst) || inst[Variable_StorageClass] != storage_class)
            continue;
        vec_push(r->arena, &found, reflect_placed(r, entry->model, inst));
        r->interface_members += vec_last(&found)->member_count;
        if (r->interface_members > WHORL_MAX_INTERFACE_MEMBERS)
            fail_with(r->describer.job, WHORL_TOO_LARGE, module_place(r->module, inst),
                      "the inputs and outputs have more than %u members in all", WHORL_MAX_INTERFACE_MEMBERS);
    }
    return found;
}
