/* The calls of <whorl/passes.h>. */
#include "spirv/builder/builder.h"
#include "spirv/builder/publish.h"
#include "spirv/module/copy.h"
#include "spirv/transform/passes.h"
#include "spirv/transform/structurize.h"

static WhorlStatus run_pass(WhorlContext *context, Module *(*pass)(Job *, const Module *), const Module *module,
                            Module **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        *result = module_publish(pass(&job, module));
    }
    return job_end(&job);
}

WhorlStatus whorl_strip_debug(WhorlContext *context, const WhorlModule *module, WhorlModule **result)
{
    return run_pass(context, strip_debug, module, result);
}

WhorlStatus whorl_strip_nonsemantic(WhorlContext *context, const WhorlModule *module, WhorlModule **result)
{
    return run_pass(context, strip_nonsemantic, module, result);
}

WhorlStatus whorl_freeze_spec_constants(WhorlContext *context, const WhorlModule *module, WhorlModule **result)
{
    return run_pass(context, freeze_spec_constants, module, result);
}

WhorlStatus whorl_trim_capabilities(WhorlContext *context, const WhorlModule *module, WhorlModule **result)
{
    return run_pass(context, trim_capabilities, module, result);
}

WhorlStatus whorl_compact_ids(WhorlContext *context, const WhorlModule *module, WhorlModule **result)
{
    return run_pass(context, compact_ids, module, result);
}

static Module *structurize_or_copy(Job *job, const Module *module)
{
    const Module *structured = structurize(job, module);
    return structured == module ? module_copy_whole(job, module) : (Module *)structured;
}

WhorlStatus whorl_structurize(WhorlContext *context, const WhorlModule *module, WhorlModule **result)
{
    return run_pass(context, structurize_or_copy, module, result);
}

/* A module that is raised to SPIR-V 1.4 must list more in its entry points' interfaces. */
static Module *infer(Job *job, const Module *module, const InferTarget *target)
{
    Requirements requirements = infer_requirements(job, module, target);
    Module *declared = module_with_requirements(job, module, &requirements, target->keep_declared);
    if (module->version >= WHORL_SPIRV_VERSION(1, 4) || declared->version < WHORL_SPIRV_VERSION(1, 4))
        return declared;
    return builder_finish(builder_from_module(job, declared), &(FinishOptions){.list_interfaces = true});
}

WhorlStatus whorl_infer_requirements(WhorlContext *context, const WhorlModule *module, const WhorlInferOptions *options,
                                     WhorlModule **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        InferTarget target = infer_target_of(&job, options);
        *result = module_publish(infer(&job, module, &target));
    }
    return job_end(&job);
}

WhorlStatus whorl_specialize(WhorlContext *context, const WhorlModule *module, const WhorlSpecValue *values,
                             size_t count, WhorlModule **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        *result = module_publish(specialize(&job, module, values, count));
    }
    return job_end(&job);
}

WhorlStatus whorl_set_spec_defaults(WhorlContext *context, const WhorlModule *module, const WhorlSpecValue *values,
                                    size_t count, WhorlModule **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        *result = module_publish(set_spec_defaults(&job, module, values, count));
    }
    return job_end(&job);
}

WhorlStatus whorl_keep_entry_point(WhorlContext *context, const WhorlModule *module, const char *name,
                                   WhorlModule **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        *result = module_publish(keep_entry_point(&job, module, str_of(name)));
    }
    return job_end(&job);
}

WhorlStatus whorl_link(WhorlContext *context, const WhorlModule *const *modules, size_t count,
                       const WhorlLinkOptions *given, WhorlModule **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlLinkOptions options;
        read_options(&job, &options, sizeof options, given);
        if (count == 0)
            fail_with(&job, WHORL_MISUSE, NOWHERE, "there is no module to link");
        *result = module_publish(link_modules(&job, modules, count, &options));
    }
    return job_end(&job);
}
