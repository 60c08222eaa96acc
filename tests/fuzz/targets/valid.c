/* What follows a successful validation: the passes, the optimizer, the linker, reports, bitcode, MLIR and LIR both
 * ways, and all of compiling for the CPU that needs no LLVM. */
#include "steps.h"
#include "words.h"

#include "run/runtime/source.h"
#include "llvm/lift/lift.h"
#include "llvm/lir/check.h"
#include "llvm/lower/lower.h"

#include <whorl/limits.h>
#include <whorl/optimize.h>

static void optimize(WhorlContext *context, const WhorlModule *module)
{
    WhorlOptimizeOptions options = {sizeof options, .for_size = module->word_count % 2};
    WhorlModule *optimized = NULL;
    promise(context, whorl_optimize(context, module, &options, &optimized) == WHORL_OK, "a valid module is optimized");
    promise(context, whorl_validate(context, optimized, NULL) == WHORL_OK, "an optimized module is valid");
    whorl_module_free(optimized);
}

static bool has_too_wide_integer(const LirModule *lir)
{
    VEC_EACH(const LirType, type, &lir->types)
        if ((*type)->kind == LIR_TYPE_INT && (*type)->width > WHORL_MAX_INTEGER_WIDTH)
            return true;
    return false;
}

/* LLVM would only carry the LIR from the one step to the other, and its reader refuses the widest integers. */
static void lower_and_lift(WhorlContext *context, const WhorlModule *module)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        LirModule *lir = lower_module(job.arena, module, (LowerOptions){LOWER_SPIR});
        lir->source = &(Source){0};
        if (!lir_check(job.arena, lir).message && !has_too_wide_integer(lir))
            lift_module(&job, lir, &(LiftOptions){.read.extensions = "+all"});
    }
    outcome(context, job_end(&job));
}

static void compile_for_cpu(WhorlContext *context, const WhorlModule *module)
{
    /* The module's size picks the options, so that a finding repeats. */
    uint32_t choice = module->word_count;
    WhorlCompileOptions options = {sizeof options, .check = choice % 3 == 0, .large_buffers = choice % 5 == 0};
    CpuOptions target = {.vector_bits = choice % 2 ? 512 : 128, .has_avx512 = choice % 2, .has_fma = choice % 2};
    if (!outcome(context, validate_for_cpu(context, module, &options)))
        return;
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        CpuSource source = kernel_source(&job, module, &options);
        uint32_t stated[3];
        if (!constants_workgroup_size(source.constants, source.annotations, source.entry->function, stated))
            options.local_size[0] = 24;
        const char *fault = lir_check(job.arena, kernel_of_module(&job, module, &options, target).code->module).message;
        promise(context, !fault, fault);
    }
    outcome(context, job_end(&job));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    clock_t start = clock();
    WhorlContext *context = whorl_context_new(NULL);
    whorl_context_set_max_errors(context, 1);
    WhorlModule *module = read_form(context, data, size, WHORL_FORM_BINARY);
    bool valid = module && whorl_validate(context, module, NULL) == WHORL_OK;
    if (valid) {
        run_passes(context, module);
        optimize(context, module);
        run_mlir(context, module);
        run_reports(context, module);
        run_bitcode(context, module);
        lower_and_lift(context, module);
        compile_for_cpu(context, module);
    }
    whorl_module_free(module);
    whorl_context_free(context);
    return keep_if(valid, start);
}
