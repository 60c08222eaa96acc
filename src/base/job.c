/* The start and end of a job, its cleanups, and the reading of options structs that may grow. */
#include "base/job.h"

#include "base/report.h"

struct Cleanup {
    void (*release)(void *data);
    void *data;
    Cleanup *earlier;
};

Job *job_begin(Job *job, WhorlContext *context)
{
    forget_diagnostics(context, 0);
    job->context = context;
    job->own_arena = (Arena){.allocator = context->allocator, .job = job};
    job->arena = &job->own_arena;
    job->status = WHORL_OK;
    job->error_count = 0;
    job->arenas = NULL;
    job->cleanups = NULL;
    job->lines = NULL;
    return job;
}

WhorlStatus job_end(Job *job)
{
    for (Cleanup *cleanup = job->cleanups; cleanup; cleanup = cleanup->earlier)
        cleanup->release(cleanup->data);
    while (job->arenas)
        arena_free(job->arenas);
    arena_release(job->arena);
    return job->status;
}

static void add_cleanup(Job *job, void *wanted)
{
    job->cleanups = arena_copy(job->arena, wanted, sizeof(Cleanup));
}

/* Runs a step with an escape of its own, and says whether it came to its end. */
static bool run_nested(Job *job, void (*step)(Job *job, void *data), void *data)
{
    jmp_buf outer;
    memcpy(outer, job->escape, sizeof outer);
    volatile bool finished = false;
    JOB_TRY(job) {
        step(job, data);
        finished = true;
    }
    memcpy(job->escape, outer, sizeof outer);
    return finished;
}

void job_defer(Job *job, void (*release)(void *data), void *data)
{
    Cleanup wanted = {release, data, job->cleanups};
    if (!run_nested(job, add_cleanup, &wanted)) {
        release(data);
        job_stop(job);
    }
}

bool job_attempt(Job *job, void (*step)(Job *job, void *data), void *data)
{
    WhorlStatus earlier = job->status;
    job->status = WHORL_OK;
    run_nested(job, step, data);
    if (job->status == WHORL_NO_MEMORY)
        job_stop(job);
    bool passed = job->status == WHORL_OK;
    if (earlier != WHORL_OK)
        job->status = earlier;
    return passed;
}

void job_stop(Job *job)
{
    longjmp(job->escape, 1);
}

void job_out_of_memory(Job *job)
{
    job->context->out_of_memory = true;
    job->status = WHORL_NO_MEMORY;
    job_stop(job);
}

void read_options(Job *job, void *options, size_t size, const void *given)
{
    memset(options, 0, size);
    if (given) {
        size_t given_size;
        memcpy(&given_size, given, sizeof given_size);
        if (given_size < sizeof given_size)
            fail_with(job, WHORL_MISUSE, NOWHERE, "the options' size field is not set");
        memcpy(options, given, MIN(size, given_size));
    }
    memcpy(options, &size, sizeof size);
}
