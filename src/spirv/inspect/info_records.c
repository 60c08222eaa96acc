/* A reflection as the records of `whorl info`. docs/reflection.md lists the keys, which later releases keep. */
#include "spirv/inspect/info.h"

void info_write_module(Info *in, uint32_t index)
{
    if (!in->parts)
        return;
    in->r = in->parts[index];
    in->module = in->r->module;
    if (in->o.json)
        outline_number(&in->o, "module", index);
}

static void optional_number(Info *in, const char *key, uint64_t value, uint64_t absent)
{
    if (value == absent)
        outline_null(&in->o, key);
    else
        outline_number(&in->o, key, value);
}

void info_optional_name(Info *in, const char *key, Kind kind, uint32_t value)
{
    if (value == WHORL_ABSENT)
        outline_null(&in->o, key);
    else
        outline_string(&in->o, key, value_name(kind, value));
}

/* A person needs some name for each thing, and a program needs its id. */
static void write_name(Info *in, uint32_t module, Id id, const char *name)
{
    info_write_module(in, module);
    outline_string(&in->o, "name", *name || in->o.json ? name : describe_id(&in->r->describer, id));
    if (in->o.json)
        outline_number(&in->o, "id", id);
}

static void write_struct_link(Info *in, const WhorlStruct *structure)
{
    if (in->o.json)
        optional_number(in, "struct", structure ? structure->id : 0, 0);
}

static void write_type_link(Info *in, const char *key, const WhorlTypeInfo *type)
{
    if (in->o.json)
        optional_number(in, key, type ? type->id : 0, 0);
}

static void optional_string(Info *in, const char *key, const char *value)
{
    if (*value)
        outline_string(&in->o, key, value);
    else
        outline_null(&in->o, key);
}

/* A person is spared a number that has its usual value. */
static void unusual_number(Info *in, const char *key, uint64_t value, uint64_t usual)
{
    if (in->o.json || value != usual)
        outline_number(&in->o, key, value);
}

static void write_image(Info *in, const WhorlImageType *image)
{
    if (!image) {
        outline_null(&in->o, "image");
        return;
    }
    outline_record(&in->o, "image");
    outline_string(&in->o, "dim", value_name(KindDim, image->dim));
    outline_flag(&in->o, "arrayed", image->arrayed);
    outline_flag(&in->o, "multisampled", image->multisampled);
    if (image->depth == WHORL_ABSENT)
        outline_null(&in->o, "depth");
    else
        outline_flag(&in->o, "depth", image->depth);
    outline_string(&in->o, "format", value_name(KindImageFormat, image->format));
    outline_end(&in->o);
}

static void write_stages(Info *in, uint32_t stages)
{
    static const char names[][24] = {"vertex",
                                     "tessellation_control",
                                     "tessellation_evaluation",
                                     "geometry",
                                     "fragment",
                                     "compute",
                                     "task",
                                     "mesh",
                                     "raygen",
                                     "any_hit",
                                     "closest_hit",
                                     "miss",
                                     "intersection",
                                     "callable"};
    outline_list(&in->o, "stages");
    for (size_t bit = 0; bit < COUNT_OF(names); bit++) {
        if (stages >> bit & 1)
            outline_string(&in->o, NULL, names[bit]);
    }
    outline_end(&in->o);
}

static void write_typed_name(Info *in, const WhorlVariable *variable)
{
    write_name(in, variable->module, variable->id, variable->name);
    outline_string(&in->o, "type", variable->type);
    write_type_link(in, "type_id", variable->type_info);
}

static void write_memory(Info *in, const WhorlVariable *variable)
{
    if (in->o.json)
        info_optional_name(in, "storage_class", KindStorageClass, variable->storage_class);
    unusual_number(in, "offset", variable->offset, 0);
    unusual_number(in, "size", variable->size, 0);
    write_struct_link(in, variable->structure);
    outline_flag(&in->o, "read_only", variable->read_only);
    outline_flag(&in->o, "write_only", variable->write_only);
}

static void write_resource(Info *in, const WhorlVariable *resource)
{
    write_name(in, resource->module, resource->id, resource->name);
    optional_number(in, "set", resource->set, WHORL_ABSENT);
    optional_number(in, "binding", resource->binding, WHORL_ABSENT);
    outline_string(&in->o, "descriptor", descriptor_name(resource->descriptor_type));
    unusual_number(in, "count", resource->descriptor_count, 1);
    outline_string(&in->o, "type", resource->type);
    write_type_link(in, "type_id", resource->type_info);
    write_memory(in, resource);
    optional_number(in, "input_attachment_index", resource->input_attachment_index, WHORL_ABSENT);
    write_stages(in, resource->stages);
    write_image(in, resource->image);
}

static void write_heap(Info *in, const WhorlVariable *heap)
{
    write_name(in, heap->module, heap->id, heap->name);
    info_optional_name(in, "built_in", KindBuiltIn, heap->built_in);
    write_stages(in, heap->stages);
}

static void write_push_constants(Info *in, const WhorlVariable *block)
{
    write_typed_name(in, block);
    write_memory(in, block);
    write_stages(in, block->stages);
}

static void write_push_range(Info *in, const WhorlPushRange *range)
{
    outline_number(&in->o, "offset", range->offset);
    outline_number(&in->o, "size", range->size);
    write_stages(in, range->stages);
}

static void write_argument(Info *in, const WhorlVariable *argument)
{
    write_typed_name(in, argument);
    write_memory(in, argument);
    write_image(in, argument->image);
}

static void write_placed(Info *in, const WhorlVariable *variable)
{
    write_typed_name(in, variable);
    optional_number(in, "location", variable->location, WHORL_ABSENT);
    if (variable->location != WHORL_ABSENT || in->o.json)
        unusual_number(in, "location_count", variable->location_count, 1);
    unusual_number(in, "component", variable->component, 0);
    unusual_number(in, "index", variable->index, 0);
    info_optional_name(in, "built_in", KindBuiltIn, variable->built_in);
    optional_string(in, "semantic", variable->semantic);
    optional_string(in, "format", variable->format_name);
    outline_flag(&in->o, "per_vertex", variable->per_vertex);
    outline_flag(&in->o, "per_patch", variable->per_patch);
}

static void write_interface(Info *in, const WhorlVariable *variable)
{
    write_placed(in, variable);
    WRITE_RECORDS(in, "members", variable->members, variable->member_count, write_placed);
}

static void write_modes(Info *in, Id function)
{
    outline_list(&in->o, "modes");
    EACH_ANNOTATION(mode, modes_of(in->r->annotations, function)) {
        outline_record(&in->o, NULL);
        outline_string(&in->o, "name", value_name(KindExecutionMode, mode->kind));
        outline_list(&in->o, inst_opcode(mode->inst) == OpExecutionModeId ? "ids" : "operands");
        for (uint32_t i = 0; i < mode->operand_count; i++)
            outline_number(&in->o, NULL, mode->operands[i]);
        outline_end(&in->o);
        outline_end(&in->o);
    }
    outline_end(&in->o);
}

static void write_entry_point(Info *in, const WhorlEntryInfo *entry)
{
    info_write_module(in, entry->module);
    outline_string(&in->o, "name", entry->name);
    outline_string(&in->o, "model", value_name(KindExecutionModel, entry->model));
    if (entry->has_workgroup_size) {
        outline_list(&in->o, "workgroup_size");
        for (size_t i = 0; i < COUNT_OF(entry->workgroup_size); i++)
            outline_number(&in->o, NULL, entry->workgroup_size[i]);
        outline_end(&in->o);
    } else {
        outline_null(&in->o, "workgroup_size");
    }
    write_modes(in, entry->function);
    WRITE_RECORDS(in, "inputs", entry->inputs, entry->input_count, write_interface);
    WRITE_RECORDS(in, "outputs", entry->outputs, entry->output_count, write_interface);
    WRITE_RECORDS(in, "arguments", entry->arguments, entry->argument_count, write_argument);
}

static void write_spec_constant(Info *in, const WhorlSpecConstant *constant)
{
    write_name(in, constant->module, constant->id, constant->name);
    outline_number(&in->o, "spec_id", constant->spec_id);
    outline_string(&in->o, "type", constant->type);
    write_type_link(in, "type_id", constant->type_info);
    outline_number(&in->o, "size", constant->size);
    outline_string(&in->o, "default", constant->default_text);
}

static void write_member(Info *in, const WhorlMember *member)
{
    outline_string(&in->o, "name", member->name);
    outline_string(&in->o, "type", member->type);
    write_type_link(in, "type_id", member->type_info);
    outline_number(&in->o, "offset", member->offset);
    outline_number(&in->o, "size", member->size);
    optional_number(in, "array_stride", member->array_stride, 0);
    optional_number(in, "matrix_stride", member->matrix_stride, 0);
    outline_flag(&in->o, "row_major", member->row_major);
    write_struct_link(in, member->structure);
    if (in->o.json)
        optional_number(in, "pointee", member->pointee ? member->pointee->id : 0, 0);
}

static void write_struct(Info *in, const WhorlStruct *structure)
{
    write_name(in, structure->module, structure->id, structure->name);
    outline_number(&in->o, "size", structure->size);
    WRITE_RECORDS(in, "members", structure->members, structure->member_count, write_member);
}

static void write_type(Info *in, const WhorlTypeInfo *type)
{
    info_write_module(in, type->module);
    outline_number(&in->o, "id", type->id);
    outline_string(&in->o, "op", opcode_name((Opcode)type->opcode));
    outline_string(&in->o, "text", type->text);
    write_type_link(in, "element", type->element);
    optional_number(in, "count", type->count, 0);
    optional_number(in, "count_spec_id", type->count_spec_id, WHORL_ABSENT);
    optional_number(in, "width", type->width, 0);
    outline_flag(&in->o, "signed", type->is_signed);
    info_optional_name(in, "storage_class", KindStorageClass, type->storage_class);
    write_image(in, type->image);
    outline_list(&in->o, "members");
    for (uint32_t i = 0; type->structure && i < type->structure->member_count; i++)
        write_type_link(in, NULL, type->structure->members[i]->type_info);
    outline_end(&in->o);
}

void info_write_reflection(Info *in, const WhorlReflection *r)
{
    WRITE_RECORDS(in, "entry_points", r->entry_points, r->entry_point_count, write_entry_point);
    WRITE_RECORDS(in, "resources", r->resources, r->resource_count, write_resource);
    WRITE_RECORDS(in, "heaps", r->heaps, r->heap_count, write_heap);
    WRITE_RECORDS(in, "push_constants", r->push_constants, r->push_constant_count, write_push_constants);
    WRITE_RECORDS(in, "push_ranges", r->push_ranges, r->push_range_count, write_push_range);
    WRITE_RECORDS(in, "spec_constants", r->spec_constants, r->spec_constant_count, write_spec_constant);
    WRITE_RECORDS(in, "structs", r->structs, r->struct_count, write_struct);
    if (in->o.json)
        WRITE_RECORDS(in, "types", r->types, r->type_count, write_type);
}
