/* Gives each thread its own copy of a small buffer that the kernel only adds to, such as a histogram.
 *
 * An atomic addition is many times slower than a plain one, and slower again when threads share its cache line. If the
 * kernel never reads the buffer it cannot tell when the additions arrive, so each thread's sums are added at the end.
 */
#include "run/runtime/runtime.h"

/* A copy must stay in the cache. */
enum { LARGEST_COPY = 256 << 10 };

void sums_begin(const CpuDispatch *d)
{
    const CpuDescription *description = d->description;
    uint64_t steps_each = d->step_count / d->worker_count;
    for (uint32_t i = 0; i < description->region_count; i++) {
        uint64_t size = d->workers[0]->spans[i].size, sum_size = cpu_regions(description)[i].sum_size;
        /* With fewer invocations than sums, the end would cost more than it saves. */
        if (!sum_size || size > LARGEST_COPY ||
            size / sum_size / (description->chunks * description->lanes) >= steps_each)
            continue;
        for (unsigned thread = 0; thread < d->worker_count; thread++)
            d->workers[thread]->spans[i] =
                (CpuSpan){memset(allocate_aligned(d->job->arena, size), 0, size), size, 0, CPU_OWN_SUMS};
    }
}

/* Another dispatch may be adding to the same buffer. */
static void add_sums(char *totals, CpuSpan own, uint32_t sum_size)
{
    for (uint64_t at = 0; at + sum_size <= own.size; at += sum_size) {
        uint64_t sum = 0;
        memcpy(&sum, own.base + at, sum_size);
        if (sum && sum_size == sizeof(uint32_t))
            __atomic_fetch_add((uint32_t *)(void *)(totals + at), (uint32_t)sum, __ATOMIC_RELAXED);
        else if (sum)
            __atomic_fetch_add((uint64_t *)(void *)(totals + at), sum, __ATOMIC_RELAXED);
    }
}

void sums_end(const CpuDispatch *d)
{
    for (uint32_t i = 0; i < d->description->region_count; i++)
        for (unsigned thread = 0; thread < d->worker_count && d->workers[thread]->spans[i].kind == CPU_OWN_SUMS;
             thread++)
            add_sums(d->spans[i].base, d->workers[thread]->spans[i], cpu_regions(d->description)[i].sum_size);
}
