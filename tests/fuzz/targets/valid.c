/* What follows a successful validation: the passes, the linker, reflection, MLIR both ways, and lowering. */
#include "words.h"

#include "lower/lower.h"

#include <whorl/passes.h>
#include <whorl/validate.h>

static void run_passes(WhorlContext *context, const WhorlModule *module)
{
    WhorlModule *results[7] = {0};
    const WhorlModule *twice[] = {module, module};
    outcome(context, whorl_infer_requirements(context, module, NULL, &results[0]));
    outcome(context, whorl_strip_debug(context, module, &results[1]));
    outcome(context, whorl_compact_ids(context, module, &results[2]));
    outcome(context, whorl_specialize(context, module, &(WhorlSpecValue){.text = "1"}, 1, &results[3]));
    outcome(context, whorl_keep_entry_point(context, module, "main", &results[4]));
    outcome(context, whorl_structurize(context, module, &results[5]));
    outcome(context, whorl_link(context, twice, 2, NULL, &results[6]));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        whorl_module_free(results[i]);
}

static void run_mlir(WhorlContext *context, const WhorlModule *module)
{
    WhorlBuffer *text = whorl_buffer_new(context);
    if (outcome(context, whorl_write(context, module, WHORL_FORM_MLIR, whorl_buffer_sink(text))))
        outcome(context, whorl_convert(context, input_of(text), WHORL_FORM_BINARY, NULL, NO_OUTPUT));
    outcome(context, whorl_write(context, module, WHORL_FORM_LLVM_DIALECT, NO_OUTPUT));
    whorl_buffer_free(text);
}

static void run_lowering(WhorlContext *context, const WhorlModule *module)
{
    Job job;
    JOB_TRY(job_begin(&job, context))
        lower_module(job.arena, module, (LowerOptions){LOWER_SPIR});
    outcome(context, job_end(&job));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WhorlContext *context = whorl_context_new(NULL);
    whorl_context_set_max_errors(context, 1);
    WhorlModule *module = read_form(context, data, size, WHORL_FORM_BINARY);
    bool valid = module && whorl_validate(context, module, NULL) == WHORL_OK;
    if (valid) {
        run_passes(context, module);
        run_mlir(context, module);
        run_lowering(context, module);
    }
    whorl_module_free(module);
    whorl_context_free(context);
    return valid ? 0 : -1;
}
