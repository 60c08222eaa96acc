/* What `whorl info` says. docs/library.md lists the keys, which later releases keep. */
#include "spirv/analysis/types.h"
#include "spirv/inspect/outline.h"
#include "spirv/inspect/reflect.h"

typedef struct Info {
    Arena *arena;
    Reflection *r;
    const Module *module;
    Outline o;
} Info;

static void optional_number(Info *in, const char *key, uint64_t value, uint64_t absent)
{
    if (value == absent)
        outline_null(&in->o, key);
    else
        outline_number(&in->o, key, value);
}

static void optional_name(Info *in, const char *key, Kind kind, uint32_t value)
{
    if (value == WHORL_ABSENT)
        outline_null(&in->o, key);
    else
        outline_string(&in->o, key, value_name(kind, value));
}

/* A person needs some name for each thing, and a program needs its id. */
static void write_name(Info *in, Id id, const char *name)
{
    outline_string(&in->o, "name", *name || in->o.json ? name : describe_id(&in->r->describer, id));
    if (in->o.json)
        outline_number(&in->o, "id", id);
}

static void write_struct_link(Info *in, const WhorlStruct *structure)
{
    if (in->o.json)
        optional_number(in, "struct", structure ? structure->id : 0, 0);
}

static void list_strings(Info *in, const char *key, Opcode opcode, uint32_t index)
{
    outline_list(&in->o, key);
    EACH_GLOBAL(inst, in->module) {
        if (inst_opcode(inst) == opcode)
            outline_string(&in->o, NULL,
                           opcode == OpCapability ? value_name(KindCapability, inst[index])
                                                  : inst_string(inst, index).data);
    }
    outline_end(&in->o);
}

static void write_header(Info *in)
{
    enum { TOOL_SHIFT = 16 };
    uint32_t generator = in->module->words[HEADER_GENERATOR];
    const char *tool = generator_name(generator >> TOOL_SHIFT);
    Inst model = in->r->annotations->memory_model;
    outline_string(&in->o, "version", arena_format(in->arena, "1.%u", version_minor(in->module->version)));
    outline_string(&in->o, "generator",
                   tool ? tool : arena_format(in->arena, "unknown tool %u", generator >> TOOL_SHIFT));
    outline_number(&in->o, "generator_version", generator & low_bits(TOOL_SHIFT));
    outline_number(&in->o, "bound", in->module->bound);
    outline_number(&in->o, "instructions", in->module->inst_count);
    optional_name(in, "addressing_model", KindAddressingModel,
                  model == NO_INST ? WHORL_ABSENT : model[MemoryModel_AddressingModel]);
    optional_name(in, "memory_model", KindMemoryModel,
                  model == NO_INST ? WHORL_ABSENT : model[MemoryModel_MemoryModel]);
    list_strings(in, "capabilities", OpCapability, Capability_Capability);
    list_strings(in, "extensions", OpExtension, Extension_Name);
    list_strings(in, "instruction_sets", OpExtInstImport, ExtInstImport_Name);
}

static const char *descriptor_name(WhorlDescriptorType type)
{
    switch (type) {
    case WHORL_DESCRIPTOR_SAMPLER: return "sampler";
    case WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER: return "combined_image_sampler";
    case WHORL_DESCRIPTOR_SAMPLED_IMAGE: return "sampled_image";
    case WHORL_DESCRIPTOR_STORAGE_IMAGE: return "storage_image";
    case WHORL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER: return "uniform_texel_buffer";
    case WHORL_DESCRIPTOR_STORAGE_TEXEL_BUFFER: return "storage_texel_buffer";
    case WHORL_DESCRIPTOR_UNIFORM_BUFFER: return "uniform_buffer";
    case WHORL_DESCRIPTOR_STORAGE_BUFFER: return "storage_buffer";
    case WHORL_DESCRIPTOR_INPUT_ATTACHMENT: return "input_attachment";
    case WHORL_DESCRIPTOR_ACCELERATION_STRUCTURE: return "acceleration_structure";
    case WHORL_DESCRIPTOR_TENSOR: return "tensor";
    default: return "";
    }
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

typedef enum Role { ROLE_RESOURCE, ROLE_PUSH_CONSTANTS, ROLE_INTERFACE, ROLE_ARGUMENT } Role;

static void write_variable(Info *in, const WhorlVariable *variable, Role role)
{
    write_name(in, variable->id, variable->name);
    if (role == ROLE_RESOURCE) {
        optional_number(in, "set", variable->set, WHORL_ABSENT);
        optional_number(in, "binding", variable->binding, WHORL_ABSENT);
        outline_string(&in->o, "descriptor", descriptor_name(variable->descriptor_type));
        if (in->o.json || variable->descriptor_count != 1)
            outline_number(&in->o, "count", variable->descriptor_count);
    }
    outline_string(&in->o, "type", variable->type);
    if (role == ROLE_INTERFACE) {
        optional_number(in, "location", variable->location, WHORL_ABSENT);
        optional_name(in, "built_in", KindBuiltIn, variable->built_in);
        return;
    }
    if (in->o.json)
        optional_name(in, "storage_class", KindStorageClass, variable->storage_class);
    if (in->o.json || variable->size)
        outline_number(&in->o, "size", variable->size);
    write_struct_link(in, variable->structure);
    outline_flag(&in->o, "read_only", variable->read_only);
    outline_flag(&in->o, "write_only", variable->write_only);
    if (role != ROLE_ARGUMENT)
        write_stages(in, variable->stages);
}

static void write_variables(Info *in, const char *key, const WhorlVariable *const *variables, uint32_t count, Role role)
{
    outline_list(&in->o, key);
    for (uint32_t i = 0; i < count; i++) {
        outline_record(&in->o, NULL);
        write_variable(in, variables[i], role);
        outline_end(&in->o);
    }
    outline_end(&in->o);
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
    write_variables(in, "inputs", entry->inputs, entry->input_count, ROLE_INTERFACE);
    write_variables(in, "outputs", entry->outputs, entry->output_count, ROLE_INTERFACE);
    write_variables(in, "arguments", entry->arguments, entry->argument_count, ROLE_ARGUMENT);
}

static void write_spec_constant(Info *in, const WhorlSpecConstant *constant)
{
    write_name(in, constant->id, constant->name);
    outline_number(&in->o, "spec_id", constant->spec_id);
    outline_string(&in->o, "type", constant->type);
    outline_number(&in->o, "size", constant->size);
    outline_string(&in->o, "default", constant->default_text);
}

static void write_member(Info *in, const WhorlMember *member)
{
    outline_string(&in->o, "name", member->name);
    outline_string(&in->o, "type", member->type);
    outline_number(&in->o, "offset", member->offset);
    outline_number(&in->o, "size", member->size);
    optional_number(in, "array_stride", member->array_stride, 0);
    optional_number(in, "matrix_stride", member->matrix_stride, 0);
    outline_flag(&in->o, "row_major", member->row_major);
    write_struct_link(in, member->structure);
}

/* A list of records, each written by `write` from a pointer in `items`. */
#define WRITE_RECORDS(in, key, items, count, write)                                                                    \
    do {                                                                                                               \
        outline_list(&(in)->o, key);                                                                                   \
        for (uint32_t item = 0; item < (count); item++) {                                                              \
            outline_record(&(in)->o, NULL);                                                                            \
            write(in, (items)[item]);                                                                                  \
            outline_end(&(in)->o);                                                                                     \
        }                                                                                                              \
        outline_end(&(in)->o);                                                                                         \
    } while (0)

static void write_struct(Info *in, const WhorlStruct *structure)
{
    write_name(in, structure->id, structure->name);
    outline_number(&in->o, "size", structure->size);
    WRITE_RECORDS(in, "members", structure->members, structure->member_count, write_member);
}

static void write_symbols(Info *in, const char *key, bool imported)
{
    outline_list(&in->o, key);
    EACH_INST(inst, in->module) {
        Linkage linkage = linkage_of(in->r->annotations, inst_result(inst));
        if (linkage.present && (linkage.type == LinkageTypeImport) == imported &&
            !has_decoration(in->r->annotations, inst_result(inst), DecorationBuiltIn))
            outline_string(&in->o, NULL, linkage.name.data);
    }
    outline_end(&in->o);
}

/* For each capability and extension that not every device takes, the things of which a device needs one. */
static void write_device_needs(Info *in, const char *key, WhorlEnv oldest, WhorlEnv newest, bool applies)
{
    outline_list(&in->o, key);
    EACH_GLOBAL(inst, in->module) {
        const Entry *entry = applies ? inst_declared_entry(inst) : NULL;
        const Enabler *enabler = entry ? environment_enabler(oldest, entry, 0) : NULL;
        if (!entry || (enabler && enabler->type == WHORL_BY_VERSION))
            continue;
        outline_record(&in->o, NULL);
        outline_string(&in->o, "name", entry_name(entry));
        outline_flag(&in->o, "unlisted", !environment_enabler(newest, entry, 0));
        outline_list(&in->o, "needs_one_of");
        for (size_t i = 0; (enabler = environment_enabler(newest, entry, i)); i++)
            outline_string(&in->o, NULL,
                           arena_format(in->arena, "%s%s%s", &grammar_text[enabler->structure],
                                        enabler->structure ? "." : "", &grammar_text[enabler->name]));
        outline_end(&in->o);
        outline_end(&in->o);
    }
    outline_end(&in->o);
}

static void write_unused_entries(Info *in, const char *key, Kind kind, const uint64_t *unused)
{
    outline_list(&in->o, key);
    EACH_ENTRY(entry, kind) {
        if (bits_has(unused, entry_index(entry)))
            outline_string(&in->o, NULL, entry_name(entry));
    }
    outline_end(&in->o);
}

static void write_unused_ids(Info *in, const char *key, bool functions)
{
    outline_list(&in->o, key);
    EACH_INST(inst, in->module) {
        bool is_wanted =
            functions ? inst_opcode(inst) == OpFunction : inst_is_variable(inst) && inst < in->module->code;
        Id id = inst_result(inst);
        if (is_wanted && !in->r->stages[id_slot(in->module, id)]) {
            Str name = name_of(in->r->annotations, id);
            outline_string(&in->o, NULL, name.size ? name.data : describe_id(&in->r->describer, id));
        }
    }
    outline_end(&in->o);
}

static void write_info(Info *in)
{
    const WhorlReflection *r = &in->r->result;
    Requirements unused = unused_requirements(in->arena, in->r->annotations);
    outline_record(&in->o, NULL);
    write_header(in);
    WRITE_RECORDS(in, "entry_points", r->entry_points, r->entry_point_count, write_entry_point);
    write_variables(in, "resources", r->resources, r->resource_count, ROLE_RESOURCE);
    write_variables(in, "push_constants", r->push_constants, r->push_constant_count, ROLE_PUSH_CONSTANTS);
    WRITE_RECORDS(in, "spec_constants", r->spec_constants, r->spec_constant_count, write_spec_constant);
    WRITE_RECORDS(in, "structs", r->structs, r->struct_count, write_struct);
    write_symbols(in, "imports", true);
    write_symbols(in, "exports", false);
    write_device_needs(in, "vulkan_features", WHORL_ENV_VULKAN_1_0, WHORL_ENV_VULKAN_1_4, !in->r->is_kernel);
    write_device_needs(in, "opencl_features", WHORL_ENV_OPENCL_1_2, WHORL_ENV_OPENCL_3_0, in->r->is_kernel);
    write_unused_entries(in, "unused_capabilities", KindCapability, unused.capabilities.bits);
    write_unused_entries(in, "unused_extensions", KindExtension, unused.extensions.bits);
    write_unused_ids(in, "unused_variables", false);
    write_unused_ids(in, "unused_functions", true);
    outline_end(&in->o);
}

WhorlStatus whorl_write_info(WhorlContext *context, const WhorlModule *module, bool json, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Info info = {job.arena, reflect(&job, module), module, {.out = text_to(job.arena, sink), .json = json}};
        write_info(&info);
        text_flush(&info.o.out);
    }
    return job_end(&job);
}
