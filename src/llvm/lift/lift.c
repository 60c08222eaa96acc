/* The way from LIR to a module, step by step, and what a module states of itself: version, models and source. */
#include "llvm/lift/lift.h"

#include "spirv/transform/structurize.h"
#include "llvm/lift/backend/backend.h"
#include "llvm/lift/builtins/builtins.h"
#include "llvm/lift/extensions.h"
#include "llvm/lift/lifter.h"
#include "llvm/lift/pointers/infer.h"
#include "llvm/lift/shader/shader.h"

static const LirMeta *first_tuple(const LirModule *lir, const char *name)
{
    LirNamedMeta named = lir_named_meta(lir, name);
    return named.tuples.count ? named.tuples.items[0] : NULL;
}

static bool is_shader(const LirModule *lir, WhorlEnv env)
{
    const LirMeta *models = first_tuple(lir, SPIR_MEMORY_MODEL);
    if (models)
        return lir_meta_int_at(models, 1) != MemoryModelOpenCL;
    return strstr(lir->triple.data, "vulkan") || environment_of(env)->client == CLIENT_VULKAN ||
           backend_has_entries(lir);
}

/* The one that metadata or a triple such as spirv64v1.2 or spirv-unknown-vulkan1.2 states, or else the environment's,
 * or else the first. */
static uint32_t starting_version(const LirModule *lir, const WhorlLlvmReadOptions *options)
{
    static const uint32_t VULKAN_MINORS[] = {0, 3, 5, 6}; /* SPIR-V's, by Vulkan's. */
    const LirMeta *stated = first_tuple(lir, SPIR_VERSION);
    const char *in_triple = str_starts_with(lir->triple, "spirv") ? strstr(lir->triple.data, "v1.") : NULL;
    const char *vulkan = strstr(lir->triple.data, "vulkan1.");
    bool starts_low = options->env == WHORL_ENV_DEFAULT || options->features & WHORL_LLVM_LOWEST_VERSION;
    uint32_t most = environment_of(options->env)->spirv_minor, minor = starts_low ? 0 : most;
    if (stated)
        minor = (uint32_t)MIN(lir_meta_int_at(stated, 1), most);
    else if (in_triple && is_digit(in_triple[strlen("v1.")]))
        minor = MIN((uint32_t)(in_triple[strlen("v1.")] - '0'), most);
    else if (vulkan && starts_low && is_digit(vulkan[strlen("vulkan1.")]))
        minor = MIN(VULKAN_MINORS[MIN((size_t)(vulkan[strlen("vulkan1.")] - '0'), COUNT_OF(VULKAN_MINORS) - 1)], most);
    return WHORL_SPIRV_VERSION(1, minor);
}

static void lift_memory_model(Lifter *f)
{
    const LirMeta *stated = first_tuple(f->lir, SPIR_MEMORY_MODEL);
    if (stated && (f->is_shader || lir_meta_int_at(stated, 0) == AddressingModelLogical))
        build_memory_model(f->b, (uint32_t)lir_meta_int_at(stated, 0), (uint32_t)lir_meta_int_at(stated, 1));
    else if (f->is_shader)
        build_memory_model(f->b, AddressingModelLogical, MemoryModelGLSL450);
    else
        build_memory_model(f->b, f->lir->pointer_width == 32 ? AddressingModelPhysical32 : AddressingModelPhysical64,
                           MemoryModelOpenCL);
}

static void lift_source(Lifter *f)
{
    const LirMeta *stated = first_tuple(f->lir, SPIR_SOURCE), *opencl = first_tuple(f->lir, "opencl.ocl.version");
    Str file = lir_meta_string_at(lir_meta_item(stated, 2), 0);
    if (stated && entry_by_value(KindSourceLanguage, (uint32_t)lir_meta_int_at(stated, 0)))
        build_source(f->b, (uint32_t)lir_meta_int_at(stated, 0), (uint32_t)lir_meta_int_at(stated, 1),
                     file.size ? build_string(f->b, file) : 0, STR(""));
    else if (opencl)
        build_source(
            f->b, SourceLanguageOpenCL_C,
            (uint32_t)(lir_meta_int_at(opencl, 0) * SPIR_OPENCL_MAJOR + lir_meta_int_at(opencl, 1) * SPIR_OPENCL_MINOR),
            0, STR(""));
    LirNamedMeta extensions = lir_named_meta(f->lir, SPIR_SOURCE_EXTENSION);
    VEC_EACH(const LirMeta *, tuple, &extensions.tuples)
        build_with_string(f->b, OpSourceExtension, NULL, 0, lir_meta_string_at(*tuple, 0), NULL, 0);
}

static void lift_stated_requirements(Lifter *f)
{
    LirNamedMeta capabilities = lir_named_meta(f->lir, SPIR_CAPABILITY),
                 extensions = lir_named_meta(f->lir, SPIR_EXTENSION);
    /* Drivers look for this one by name, even where another implies it. */
    if (!f->is_shader)
        build_capability(f->b, CapabilityKernel);
    VEC_EACH(const LirMeta *, tuple, &capabilities.tuples) {
        uint32_t capability = (uint32_t)lir_meta_int_at(*tuple, 0);
        if (!entry_by_value(KindCapability, capability))
            lift_refuse(f, "SPIR-V has no capability %u, which !" SPIR_CAPABILITY " names", capability);
        build_capability(f->b, capability);
    }
    VEC_EACH(const LirMeta *, tuple, &extensions.tuples)
        build_extension(f->b, lir_meta_string_at(*tuple, 0));
}

/* As llvm-spirv does: "kernel_arg_type.add.uint*,float4,". */
static void lift_argument_strings(Lifter *f, const LirValue *kernel, const char *kind)
{
    const LirMeta *list = lir_attachment(kernel, kind);
    Text text = text_in(f->arena);
    put_format(&text, "%s.%.*s.", kind, STR_ARG(kernel->name));
    for (uint32_t i = 0; i < lir_meta_count(list); i++)
        put_format(&text, "%.*s,", STR_ARG(lir_meta_string_at(list, i)));
    if (list)
        build_string(f->b, text_str(&text));
}

static void build(Lifter *f)
{
    lift_stated_requirements(f);
    lift_memory_model(f);
    if (first_tuple(f->lir, SPIR_HANDLE_WIDTH))
        BUILD(f->b, OpSamplerImageAddressingModeNV, 0,
              (uint32_t)lir_meta_int_at(first_tuple(f->lir, SPIR_HANDLE_WIDTH), 0));
    lift_source(f);
    for (uint32_t i = 0; f->l->options->read.features & WHORL_LLVM_ARGUMENT_TYPE_STRINGS && i < f->lir->functions.count;
         i++) {
        lift_argument_strings(f, &f->lir->functions.items[i]->value, "kernel_arg_type");
        lift_argument_strings(f, &f->lir->functions.items[i]->value, "kernel_arg_type_qual");
    }
    LirNamedMeta constants = lir_named_meta(f->lir, SPIR_CONSTANTS);
    VEC_EACH(const LirMeta *, description, &constants.tuples)
        lift_description(f, *description);
    if (f->is_shader) {
        shader_remove_choices(f);
        shader_type_functions(f);
        shader_resolve_strays(f);
    }
    lift_find_entry_points(f);
    lift_entry_points(f);
    lift_symbols(f);
    if (f->is_shader)
        shader_infer_non_uniform(f);
}

const Module *lift_module(Job *job, LirModule *lir, const LiftOptions *options)
{
    WhorlEnv env = options->read.env;
    ExtensionBits allowed = lift_allowed_extensions(job, lir, options->read.extensions);
    LirLegalizer l = {job, arena_new(job), lir, is_shader(lir, env), &allowed, environment_of(env)->spirv_minor};
    l.options = options;
    lir->trace = options->read.dump;
    if (first_tuple(lir, SPIR_FROZEN_TYPES))
        legalize_refuse(
            &l, NULL,
            "the IR has the default size of a type whose length is a specialization constant (see !" SPIR_FROZEN_TYPES
            "); fix that constant before making IR, with `whorl opt --spec ID=VALUE`");
    l.least_minor_version = version_minor(starting_version(lir, &options->read));
    LEGAL_RUN_PASS(&l, legalize_prepare);
    LEGAL_RUN_PASS(&l, backend_translate);
    LEGAL_RUN_PASS(&l, lift_read_carriers);
    LEGAL_RUN_PASS(&l, translate_builtins);
    legalize(&l);
    if (!l.is_shader) {
        lift_type_declared_parameters(lir);
        lir_infer_pointees(l.arena, lir);
    }

    Lifter f = {.l = &l, .arena = l.arena, .lir = lir, .b = builder_new(job), .is_shader = l.is_shader};
    f.functions.arena = l.arena;
    f.b->version = WHORL_SPIRV_VERSION(1, l.least_minor_version);
    build_set_source(f.b, (Source){.name = lir->source->name});
    build(&f);
    const Module *module = lift_finish(&f, env);
    builder_free(f.b);
    arena_free(l.arena);
    return l.is_shader ? structurize(job, module) : module;
}
