/* A job is one call of the library: it owns the call's memory, and is the one way out on failure.
 *
 *     Job job;
 *     JOB_TRY(job_begin(&job, context)) {
 *         ...
 *     }
 *     return job_end(&job);
 *
 * Whatever fails inside, an allocation included, leaves the block by longjmp. Since arenas own all memory nothing
 * leaks, and no caller tests for failure. Do not read, after the block, a local variable that was set inside it. */
#ifndef WHORL_BASE_JOB_H
#define WHORL_BASE_JOB_H

#include "base/arena.h"

#include <setjmp.h>

struct WhorlContext {
    WhorlAllocator allocator;
    size_t max_errors;
    WhorlDiagnostic **diagnostics;
    size_t diagnostic_count, diagnostic_capacity;
    bool out_of_memory; /* Stands for one more diagnostic, which needs no memory. */
};

typedef struct Cleanup Cleanup;

struct Job {
    WhorlContext *context;
    Arena *arena; /* Lasts until the job ends. */
    WhorlStatus status;
    size_t error_count;

    Arena own_arena;
    Arena *arenas;
    Cleanup *cleanups;
    struct LineIndex *lines; /* Of the text on which it last reported. */
    jmp_buf escape;
};

/* Starts a job, and forgets the context's diagnostics. The job must not move until it ends. */
Job *job_begin(Job *job, WhorlContext *context);
/* A job that a handle holds may be tried once in each call on the handle. */
#define JOB_TRY(job) if (setjmp((job)->escape) == 0)
/* Runs the cleanups, frees the arenas, and returns the status of the first error. */
WhorlStatus job_end(Job *job);

/* Has `release(data)` called when the job ends, last first: for what no arena owns, such as an LLVM context. */
void job_defer(Job *job, void (*release)(void *data), void *data);

/* Leaves the JOB_TRY block. An error must have been reported. */
_Noreturn void job_stop(Job *job);
_Noreturn void job_out_of_memory(Job *job);

static inline void job_stop_if_failed(Job *job)
{
    if (job->status != WHORL_OK)
        job_stop(job);
}

/* Runs a step whose failure need not end the job, and says whether it reported no error. Its errors stay, and so does
 * the job's status. Running out of memory still ends the job. */
bool job_attempt(Job *job, void (*step)(Job *job, void *data), void *data);

/* Fills `options` from a caller's options struct, which may be NULL, older or newer. */
void read_options(Job *job, void *options, size_t size, const void *given);

#endif
