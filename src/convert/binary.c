/* <whorl/convert.h>: reading a binary, apart from the readers of text so that a static program can do without them. */
#include "convert/forms.h"
#include "spirv/module/module.h"

#include <whorl/convert.h>

WhorlStatus whorl_read_binary(WhorlContext *context, WhorlInput input, const WhorlReadOptions *given,
                              WhorlModule **module)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlReadOptions options;
        read_options(&job, &options, sizeof options, given);
        Source source = source_of_input(&job, input);
        *module = module_from_binary(&job, source.text, source.name, options.borrow);
        arena_keep((*module)->arena);
    }
    return job_end(&job);
}
