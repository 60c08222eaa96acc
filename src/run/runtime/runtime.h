/* What the files of the runtime share, and what the JIT needs of it. */
#ifndef WHORL_RUN_RUNTIME_RUNTIME_H
#define WHORL_RUN_RUNTIME_RUNTIME_H

#include "run/compiler/compile.h"

#include <pthread.h>
#include <whorl/run.h>

struct WhorlKernel {
    Arena *arena; /* Owns the kernel. */
    const CpuDescription *description;
    CpuCode *code;
    VEC(WhorlParameter) parameters;
    const Module *module; /* For the places of faults, or NULL. */
    void (*release)(void *owner);
    void *owner; /* Of the code. */
};

/* kernel.c. The description must live as long as the arena, which the caller keeps. */
WhorlKernel *kernel_new(Arena *arena, const CpuDescription *description, CpuCode *code);
/* "buffer 0.1 (weights)", "argument 2", "the push constants". */
const char *describe_parameter(Arena *arena, const WhorlParameter *parameter, bool is_opencl);
const char *describe_region(Arena *arena, const CpuDescription *description, const CpuRegion *region);

/* upgrade.c. The description in today's form, which may be the same. */
const CpuDescription *upgrade_description(Arena *arena, const CpuDescription *old);

/* pool.c */
unsigned pool_size(const WhorlPool *pool);
/* Calls `work` on `count` threads at once, of which the caller is number 0. */
void pool_run(WhorlPool *pool, unsigned count, void (*work)(void *data, unsigned thread), void *data);

#define EACH_LANE(lane, mask)                                                                                          \
    for (uint64_t lane##_left = (mask); lane##_left; lane##_left &= lane##_left - 1)                                   \
        for (uint32_t lane = (uint32_t)__builtin_ctzll(lane##_left), lane##_once = 1; lane##_once; lane##_once = 0)

typedef enum Outcome { RUNNING, TIMED_OUT, CANCELLED, PRINT_FAILED, TRAPPED } Outcome;

typedef struct Trap {
    uint32_t site, invocation;
    uint64_t group;
} Trap;

typedef struct CpuDispatch {
    Job *job; /* For the calling thread alone. */
    const WhorlKernel *kernel;
    const CpuDescription *description;
    WhorlDispatch options;
    CpuSpan *spans;        /* By region: what the workers share. */
    CpuImageShape *shapes; /* By region, if the kernel has images. */
    CpuWorker **workers;
    char **memories;
    unsigned worker_count;

    /* A step is the workgroups that share a vector, or else one. */
    uint64_t row_steps, step_count, largest_batch;
    atomic_ullong next_step, done_steps;
    atomic_uint outcome;

    pthread_mutex_t lock; /* Of printing, `trap` and `finished`. */
    Trap trap;
    pthread_cond_t ended;
    pthread_t watcher;
    bool watching, finished;
    struct FaultFinder *faults;
} CpuDispatch;

/* dispatch.c */
/* Unset memory that shares no cache line with any other. */
void *allocate_aligned(Arena *arena, uint64_t size);
/* Any thread may call it. */
void dispatch_stop(CpuDispatch *dispatch, Outcome outcome);

/* sums.c */
void sums_begin(const CpuDispatch *dispatch);
void sums_end(const CpuDispatch *dispatch);

/* print.c. `values` starts at the lane's own. */
void print_for_lane(CpuDispatch *dispatch, const CpuWorker *worker, const CpuSite *site, const uint64_t *values);

/* faults/. These end the job at a fault. */
_Noreturn void fail_at_trap(const CpuDispatch *dispatch, Trap trap);
struct FaultFinder *faults_new(CpuDispatch *dispatch);
void faults_begin_group(struct FaultFinder *c);
void faults_end_group(struct FaultFinder *c);
void faults_see(struct FaultFinder *c, uint32_t site, uint32_t chunk, uint64_t lanes, uint64_t *values);

#endif
