/* What `whorl info` says. docs/reflection.md lists the keys, which later releases keep. */
#include "spirv/inspect/info.h"

#include "spirv/analysis/types.h"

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
    info_optional_name(in, "addressing_model", KindAddressingModel,
                       model == NO_INST ? WHORL_ABSENT : model[MemoryModel_AddressingModel]);
    info_optional_name(in, "memory_model", KindMemoryModel,
                       model == NO_INST ? WHORL_ABSENT : model[MemoryModel_MemoryModel]);
    list_strings(in, "capabilities", OpCapability, Capability_Capability);
    list_strings(in, "extensions", OpExtension, Extension_Name);
    list_strings(in, "instruction_sets", OpExtInstImport, ExtInstImport_Name);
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
static void write_device_features(Info *in, const char *key, WhorlEnv oldest, WhorlEnv newest, bool applies)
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

static void write_features(Info *in)
{
    write_device_features(in, "vulkan_features", WHORL_ENV_VULKAN_1_0, WHORL_ENV_VULKAN_1_4, !in->r->is_kernel);
    write_device_features(in, "opencl_features", WHORL_ENV_OPENCL_1_2, WHORL_ENV_OPENCL_3_0, in->r->is_kernel);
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
    Requirements unused = unused_requirements(in->arena, in->r->annotations);
    outline_record(&in->o, NULL);
    write_header(in);
    info_write_reflection(in, &in->r->result);
    write_symbols(in, "imports", true);
    write_symbols(in, "exports", false);
    write_features(in);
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

static void write_part(Info *in, const Reflection *part)
{
    const char *name = part->module->map.source.name;
    info_write_module(in, part->module_index);
    outline_string(&in->o, "name", name ? name : "");
    write_header(in);
    write_features(in);
}

WhorlStatus whorl_write_pipeline_info(WhorlContext *context, const WhorlModule *const *modules, size_t count, bool json,
                                      WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        const Reflection *pipeline = reflect_pipeline(&job, modules, count);
        Info info = {job.arena, .o = {.out = text_to(job.arena, sink), .json = json}, .parts = pipeline->parts};
        outline_record(&info.o, NULL);
        WRITE_RECORDS(&info, "modules", pipeline->parts, count, write_part);
        info_write_reflection(&info, &pipeline->result);
        outline_end(&info.o);
        text_flush(&info.o.out);
    }
    return job_end(&job);
}
