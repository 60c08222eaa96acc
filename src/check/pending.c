/* Until the validator's rules are in, asking for validation is an error. */
#include "check/check.h"

__attribute__((weak)) void check_module(Job *job, const Module *module, const WhorlValidateOptions *options)
{
    (void)options;
    fail_unsupported(job, place_of_file(&module->map.source), "whorl cannot validate yet: pass --no-validate");
}

__attribute__((weak)) WhorlStatus whorl_validate(WhorlContext *context, const WhorlModule *module,
                                                 const WhorlValidateOptions *options)
{
    Job job;
    JOB_TRY(job_begin(&job, context))
        check_module(&job, module, options);
    return job_end(&job);
}
