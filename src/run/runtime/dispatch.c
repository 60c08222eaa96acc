/* One dispatch: binds the caller's memory, gives each thread a worker, and deals out the workgroups in order.
 *
 * The calling thread always works, so a kernel that checks can end the job from inside. A timeout or a report of
 * progress takes one more thread, which sets the flag that the kernel's loops poll. */
#include "run/runtime/runtime.h"

#include "run/runtime/images.h"

#include <errno.h>
#include <inttypes.h>
#include <time.h>
#include <whorl/limits.h>

enum {
    BATCHES_PER_SHARE = 8,            /* So that uneven workgroups even out. */
    MOST_BATCH_INVOCATIONS = 1 << 18, /* So that a kernel with no loop still stops soon. */
    PROGRESS_MS = 100,
};

void *allocate_aligned(Arena *arena, uint64_t size)
{
    char *memory = arena_alloc(arena, size + 2 * CPU_MEMORY_ALIGNMENT);
    return memory + CPU_MEMORY_ALIGNMENT - (uintptr_t)memory % CPU_MEMORY_ALIGNMENT;
}

static char *copy_aligned(Arena *arena, const void *bytes, uint64_t size)
{
    char *copy = allocate_aligned(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

static const WhorlBinding *find_binding(const CpuDispatch *d, const CpuRegion *region)
{
    for (size_t i = d->options.binding_count; i-- > 0;) {
        const WhorlBinding *binding = &d->options.bindings[i];
        if (binding->set == region->set && binding->binding == region->binding && binding->element == region->element)
            return binding;
    }
    return NULL;
}

static Place place_of_kernel(const CpuDispatch *d)
{
    Source *source = NEW(d->job->arena, Source);
    source->name = cpu_bytes(d->description, d->description->module_name);
    return *source->name ? place_of_file(source) : NOWHERE;
}

PRINTF_LIKE(2) static void misuse(const CpuDispatch *d, const char *format, ...)
{
    va_list arguments;
    Place place = place_of_kernel(d);
    va_start(arguments, format);
    vreport(d->job, WHORL_ERROR, WHORL_MISUSE, place, format, arguments);
    va_end(arguments);
}

static void judge_binding(const CpuDispatch *d, const CpuRegion *region, const WhorlBinding *binding)
{
    uint64_t most = d->description->wide_offsets && region->kind == CPU_BUFFER ? low_bits(CPU_OFFSET_BITS - 1)
                                                                               : WHORL_MAX_SMALL_BUFFER;
    bool is_missing = !binding || (!binding->data && binding->size && region->kind != CPU_SHARED_ARGUMENT);
    bool is_misaligned =
        !is_missing && region->kind == CPU_BUFFER && region->alignment && (uintptr_t)binding->data % region->alignment;
    if (!is_missing && !is_misaligned && binding->size >= region->size && binding->size <= most)
        return;
    const char *name = describe_region(d->job->arena, d->description, region);
    if (is_missing)
        misuse(d, "%s is not bound", name);
    else if (is_misaligned)
        misuse(d, "%s must be aligned to %u bytes for its atomic operations", name, region->alignment);
    else if (binding->size < region->size)
        misuse(d, "%s has %zu bytes, but needs at least %" PRIu64, name, binding->size, region->size);
    else
        misuse(d, "%s has %zu bytes, but the kernel was compiled for at most %" PRIu64, name, binding->size, most);
}

/* The region of the shapes comes before any image's. */
static void shape_image(const CpuDispatch *d, const CpuRegion *region, const WhorlBinding *binding)
{
    d->shapes[region - cpu_regions(d->description)] = image_shape_for(
        d->job,
        (ImageBinding){describe_region(d->job->arena, d->description, region), place_of_kernel(d), region->image,
                       find_image(d->options.images, d->options.image_count, *binding), binding->size});
}

/* A wild pointer can write to any region, so the kernel gets copies of what the caller means to stay constant. */
static CpuSpan shared_span(CpuDispatch *d, const CpuRegion *region)
{
    Arena *arena = d->job->arena;
    if (region->holds_shapes) {
        d->shapes = arena_zeroed(arena, region->size);
        return (CpuSpan){(char *)d->shapes, region->size};
    }
    if (region->kind == CPU_DATA)
        return (CpuSpan){copy_aligned(arena, cpu_bytes(d->description, region->place), region->size), region->size};
    if (region->kind == CPU_PRIVATE)
        return (CpuSpan){NULL, region->size * d->description->private_copies, region->size};
    if (region->kind >= CPU_NOTHING)
        return (CpuSpan){NULL, region->size};
    const WhorlBinding *binding = find_binding(d, region);
    if (binding || region->required)
        judge_binding(d, region, binding);
    if (!binding || d->job->status != WHORL_OK)
        return (CpuSpan){0};
    if (region->image.format && region->is_used)
        shape_image(d, region, binding);
    bool is_copied = region->kind == CPU_PUSH_CONSTANTS || region->kind == CPU_VALUE;
    return (CpuSpan){is_copied ? copy_aligned(arena, binding->data, binding->size) : binding->data, binding->size};
}

static void record_trap(CpuDispatch *d, uint32_t site, const uint64_t *values)
{
    uint32_t lanes = d->description->lanes;
    uint64_t group = 0;
    for (uint32_t axis = 3; axis-- > 0;)
        group = group * d->options.groups[axis] + values[(1 + axis) * lanes];
    if (atomic_load(&d->outcome) == RUNNING)
        d->trap = (Trap){site, (uint32_t)values[0], group};
    dispatch_stop(d, TRAPPED);
}

static void call_from_kernel(CpuWorker *worker, uint32_t site, uint32_t chunk, uint64_t active_lanes, uint64_t *values)
{
    CpuDispatch *d = worker->owner;
    const CpuSite *at = &cpu_sites(d->description)[site];
    if (d->faults && at->kind != CPU_PRINT) {
        faults_see(d->faults, site, chunk, active_lanes, values);
        return;
    }
    pthread_mutex_lock(&d->lock);
    EACH_LANE(lane, active_lanes)
        if (at->kind == CPU_TRAP)
            record_trap(d, site, values + lane);
        else if (d->options.print.write)
            print_for_lane(d, worker, at, values + lane);
    pthread_mutex_unlock(&d->lock);
}

static void add_worker(CpuDispatch *d, unsigned number, const CpuSpan *spans)
{
    Arena *arena = d->job->arena;
    const CpuDescription *description = d->description;
    CpuWorker *worker = d->workers[number] =
        allocate_aligned(arena, sizeof *worker + description->region_count * sizeof *spans);
    *worker = (CpuWorker){.dimensions = d->options.dimensions, .hook = call_from_kernel, .owner = d};
    memcpy(worker->groups, d->options.groups, sizeof worker->groups);
    uint64_t size = description->memory_size + 2 * CPU_MEMORY_MARGIN;
    d->memories[number] = (char *)memset(allocate_aligned(arena, size), 0, size) + CPU_MEMORY_MARGIN;
    for (uint32_t i = 0; i < description->region_count; i++) {
        const CpuRegion *region = &cpu_regions(description)[i];
        CpuSpan *span = &worker->spans[i];
        *span = spans[i];
        span->kind = region->kind;
        if (region->kind >= CPU_WORKGROUP)
            span->base = d->memories[number] + region->place;
        else if (region->flags_of)
            span->size = spans[region->flags_of].size;
        if (region->kind == CPU_SHARED_ARGUMENT || (region->kind == CPU_NOTHING && region->flags_of))
            span->base = memset(allocate_aligned(arena, span->size), 0, span->size);
    }
}

static void count_steps(CpuDispatch *d)
{
    const CpuDescription *description = d->description;
    uint32_t *groups = d->options.groups;
    d->options.dimensions = MAX(d->options.dimensions, 1);
    if (d->options.dimensions > 3)
        misuse(d, "a dispatch has at most 3 dimensions, not %u", d->options.dimensions);
    for (uint32_t axis = 0; axis < 3; axis++) {
        groups[axis] = axis < d->options.dimensions ? groups[axis] : 1;
        if ((uint64_t)groups[axis] * description->local_size[axis] > (uint64_t)UINT32_MAX - CPU_MAX_LANES)
            misuse(d, "%u workgroups of %u are more invocations than one dimension can have", groups[axis],
                   description->local_size[axis]);
    }
    d->row_steps = ((uint64_t)groups[0] + description->packed_groups - 1) / description->packed_groups;
    if (__builtin_mul_overflow(d->row_steps * groups[1], groups[2], &d->step_count) ||
        d->step_count > INT64_MAX / CPU_MAX_LANES)
        misuse(d, "the dispatch has too many workgroups");
    d->worker_count = description->checked ? 1 : (unsigned)MAX(MIN(pool_size(d->options.pool), d->step_count), 1);
    d->largest_batch = description->checked ? 1 : MOST_BATCH_INVOCATIONS / (description->chunks * description->lanes);
}

static void prepare(CpuDispatch *d)
{
    Arena *arena = d->job->arena;
    count_steps(d);
    CpuSpan *spans = d->spans = NEW_ARRAY(arena, CpuSpan, d->description->region_count);
    for (uint32_t i = 0; i < d->description->region_count; i++)
        spans[i] = shared_span(d, &cpu_regions(d->description)[i]);
    job_stop_if_failed(d->job);
    d->workers = NEW_ARRAY(arena, CpuWorker *, d->worker_count);
    d->memories = NEW_ARRAY(arena, char *, d->worker_count);
    for (unsigned i = 0; i < d->worker_count; i++)
        add_worker(d, i, spans);
    sums_begin(d);
    if (d->description->checked)
        d->faults = faults_new(d);
}

/* Runs the steps from `first` that lie in its row, and returns how many. */
static uint64_t run_row(CpuDispatch *d, unsigned thread, uint64_t first, uint64_t end)
{
    uint64_t row = first / d->row_steps, column = first % d->row_steps, count = MIN(end - first, d->row_steps - column);
    const uint32_t *groups = d->options.groups, packed = d->description->packed_groups;
    uint32_t group[] = {(uint32_t)column * packed, (uint32_t)(row % groups[1]), (uint32_t)(row / groups[1])};
    if (d->faults)
        faults_begin_group(d->faults);
    d->kernel->code(d->workers[thread], d->memories[thread], group[0],
                    (uint32_t)MIN((column + count) * packed, groups[0]), group[1], group[2]);
    if (d->faults && atomic_load(&d->outcome) == RUNNING)
        faults_end_group(d->faults);
    return count;
}

/* Returns how many steps the thread has taken. Batches start long, which keeps the threads' memory apart, and shrink
 * with what is left, so that the threads end together. */
static uint64_t take_batch(CpuDispatch *d, uint64_t *first)
{
    unsigned long long next = atomic_load(&d->next_step);
    while (next < d->step_count) {
        uint64_t share = (d->step_count - next) / d->worker_count;
        uint64_t count = MAX(MIN(share / BATCHES_PER_SHARE, d->largest_batch), 1);
        *first = next;
        if (atomic_compare_exchange_weak(&d->next_step, &next, next + count))
            return count;
    }
    return 0;
}

static void work(void *data, unsigned thread)
{
    CpuDispatch *d = data;
    while (atomic_load(&d->outcome) == RUNNING) {
        uint64_t first, count = take_batch(d, &first);
        if (!count)
            return;
        for (uint64_t step = first; step < first + count && atomic_load(&d->outcome) == RUNNING;)
            step += run_row(d, thread, step, first + count);
        atomic_fetch_add(&d->done_steps, count);
    }
}

/* Runs the module's initializers or its finalizers. They race with nothing, so the search for faults starts anew. */
static void run_phase(CpuDispatch *d, CpuPhase phase)
{
    bool has_phases = false;
    for (uint32_t i = 0; i < d->description->site_count; i++)
        has_phases |= cpu_sites(d->description)[i].kind == CPU_INITIALIZERS;
    if (!has_phases || !d->step_count || atomic_load(&d->outcome) != RUNNING)
        return;
    struct FaultFinder *main_faults = d->faults;
    d->faults = main_faults ? faults_new(d) : NULL;
    d->workers[0]->phase = phase;
    run_row(d, 0, 0, 1);
    d->workers[0]->phase = CPU_PHASE_MAIN;
    d->faults = main_faults;
}

void dispatch_stop(CpuDispatch *d, Outcome outcome)
{
    unsigned running = RUNNING;
    atomic_compare_exchange_strong(&d->outcome, &running, outcome);
    for (unsigned i = 0; i < d->worker_count; i++)
        atomic_store(&d->workers[i]->stop, 1);
}

static bool report_progress(CpuDispatch *d)
{
    uint64_t done = atomic_load(&d->done_steps), width = d->options.groups[0];
    uint64_t groups = done / d->row_steps * width + done % d->row_steps * d->description->packed_groups;
    return d->options.progress(d->options.progress_user, groups, d->step_count / d->row_steps * width);
}

static struct timespec later_by(struct timespec time, uint64_t milliseconds)
{
    enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND };
    uint64_t nanoseconds = (uint64_t)time.tv_nsec + milliseconds * MILLISECOND;
    return (struct timespec){time.tv_sec + (time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

static void *watch(void *data)
{
    CpuDispatch *d = data;
    uint64_t left = d->options.timeout_ms ? d->options.timeout_ms : UINT64_MAX;
    struct timespec wake;
    clock_gettime(CLOCK_MONOTONIC, &wake);
    pthread_mutex_lock(&d->lock);
    while (!d->finished && atomic_load(&d->outcome) == RUNNING) {
        uint64_t wait = MIN(left, PROGRESS_MS);
        left -= wait;
        wake = later_by(wake, wait);
        while (!d->finished && pthread_cond_timedwait(&d->ended, &d->lock, &wake) != ETIMEDOUT)
            continue;
        if (!d->finished && !left)
            dispatch_stop(d, TIMED_OUT);
        else if (!d->finished && d->options.progress && !report_progress(d))
            dispatch_stop(d, CANCELLED);
    }
    pthread_mutex_unlock(&d->lock);
    return NULL;
}

static void end_watch(void *data)
{
    CpuDispatch *d = data;
    pthread_mutex_lock(&d->lock);
    d->finished = true;
    pthread_cond_signal(&d->ended);
    pthread_mutex_unlock(&d->lock);
    if (d->watching)
        pthread_join(d->watcher, NULL);
    pthread_cond_destroy(&d->ended);
}

static void begin_watch(CpuDispatch *d)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&d->ended, &attributes);
    pthread_condattr_destroy(&attributes);
    job_defer(d->job, end_watch, d);
    d->watching = pthread_create(&d->watcher, NULL, watch, d) == 0;
    if (!d->watching)
        fail_with(d->job, WHORL_NO_MEMORY, NOWHERE, "cannot start the thread that watches the time");
}

static void report_outcome(CpuDispatch *d)
{
    switch (atomic_load(&d->outcome)) {
    case TIMED_OUT:
        fail_with(d->job, WHORL_FAULT, NOWHERE, "timeout: %s was still running after %" PRIu64 " ms",
                  cpu_bytes(d->description, d->description->name), d->options.timeout_ms);
    case TRAPPED: fail_at_trap(d, d->trap);
    case CANCELLED: fail_with(d->job, WHORL_FAULT, NOWHERE, "the dispatch was cancelled");
    case PRINT_FAILED: fail_with(d->job, WHORL_SINK_FAILED, NOWHERE, "what printf wrote could not be passed on");
    default: break;
    }
}

WhorlStatus whorl_dispatch(WhorlContext *context, const WhorlKernel *kernel, const WhorlDispatch *dispatch)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        CpuDispatch *d = NEW(job.arena, CpuDispatch);
        *d = (CpuDispatch){&job, kernel, kernel->description, .lock = PTHREAD_MUTEX_INITIALIZER};
        read_options(&job, &d->options, sizeof d->options, dispatch);
        prepare(d);
        if (d->step_count && (d->options.timeout_ms || d->options.progress))
            begin_watch(d);
        run_phase(d, CPU_PHASE_INITIALIZE);
        pool_run(d->options.pool, d->worker_count, work, d);
        run_phase(d, CPU_PHASE_FINALIZE);
        sums_end(d);
        report_outcome(d);
    }
    return job_end(&job);
}
