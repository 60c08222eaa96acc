/* Refuses to check a dispatch whose buffers share bytes that it may write.
 *
 * The compiler has proved accesses safe on the ground that regions lie apart, and the runtime never sees those. */
#include "run/runtime/faults/finder.h"

#include <stdlib.h>

typedef struct Extent {
    uintptr_t start, end;
    const CpuRegion *region;
} Extent;

static int compare_extents(const void *left, const void *right)
{
    const Extent *one = left, *other = right;
    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    return (one->region > other->region) - (one->region < other->region);
}

void refuse_overlap(const FaultFinder *c)
{
    Extent *extents = NEW_UNSET(c->arena, Extent, c->description->region_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->description->region_count; i++) {
        const CpuRegion *region = &cpu_regions(c->description)[i];
        const CpuSpan *span = &c->dispatch->spans[i];
        if (region->kind == CPU_BUFFER && span->size)
            extents[count++] = (Extent){(uintptr_t)span->base, (uintptr_t)span->base + span->size, region};
    }
    qsort(extents, count, sizeof *extents, compare_extents);
    Extent furthest = {0}, last_written = {0};
    for (const Extent *next = extents; next < extents + count; next++) {
        const Extent *rival = next->region->written ? &furthest : &last_written;
        if (rival->end > next->start)
            fail_unsupported(c->dispatch->job, NOWHERE,
                             "%s and %s share memory that the kernel may write, so their races cannot be checked: "
                             "bind a copy to one of them",
                             describe_region(c->arena, c->description, rival->region),
                             describe_region(c->arena, c->description, next->region));
        furthest = next->end > furthest.end ? *next : furthest;
        last_written = next->region->written ? *next : last_written;
    }
}
