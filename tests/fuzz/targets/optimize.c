/* The optimizer on programs made from the input. Each result must be valid, and compute what the program did. It is
 * then optimized again, since no front end writes what the optimizer leaves. */
#include "fuzz.h"
#include "interpreter.h"
#include "spirv/builder/publish.h"

#include <whorl/optimize.h>

enum { MOST_STEPS = 20000, SLACK = 20 };

static bool result_of(WhorlContext *context, const WhorlModule *module, uint32_t seed, uint32_t *buffer, long steps)
{
    static bool ended;
    for (uint32_t at = 0; at < BUFFER_WORDS; at++)
        buffer[at] = (seed * 2654435761u >> 2 * at & 3) * (at % 5 ? 1 : 0x55555555u);
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        ended = interpret(job.arena, module, buffer, steps);
    }
    return outcome(context, job_end(&job)) && ended;
}

static void require(WhorlContext *context, const WhorlModule *module, bool holds, const char *what)
{
    if (holds)
        return;
    whorl_render_diagnostics(context, WHORL_DIAGNOSTICS_PLAIN, (WhorlSink){print, stderr});
    whorl_write(context, module, WHORL_FORM_ASSEMBLY, (WhorlSink){print, stdout});
    (void)fflush(stdout);
    promise(context, false, what);
}

static void compare(WhorlContext *context, const WhorlModule *before, const WhorlModule *after)
{
    require(context, before, whorl_validate(context, after, NULL) == WHORL_OK, "the result is valid");
    for (uint32_t seed = 1; seed <= 3; seed++) {
        uint32_t wanted[BUFFER_WORDS], got[BUFFER_WORDS];
        if (result_of(context, before, seed, wanted, MOST_STEPS))
            require(context, before,
                    result_of(context, after, seed, got, SLACK * MOST_STEPS) && memcmp(wanted, got, sizeof got) == 0,
                    "the result computes the same");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static WhorlModule *module;
    WhorlContext *context = whorl_context_new(NULL);
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        module = module_publish(generate_program(&job, data, size));
    }
    promise(context, job_end(&job) == WHORL_OK, "a program is made");
    for (size_t pass = 0; pass < 2; pass++) {
        WhorlOptimizeOptions options = {sizeof options, .for_size = (size + pass) % 3 == 0, .inline_all = pass};
        WhorlModule *optimized = NULL;
        require(context, module, whorl_optimize(context, module, &options, &optimized) == WHORL_OK,
                "the optimizer succeeds");
        compare(context, module, optimized);
        whorl_module_free(module);
        module = optimized;
    }
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
