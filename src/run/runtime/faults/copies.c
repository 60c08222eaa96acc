/* OpenCL's asynchronous copies, and what they are ordered with.
 *
 * The invocations share a copy's elements out, but a driver may give any element to any of them, at any time up to the
 * wait. So a copy follows only what all its invocations have seen, and precedes only what follows the wait for its
 * event. The wait orders nothing else.
 *
 * Each copy begins an epoch, by which its accesses are known. */
#include "run/runtime/faults/finder.h"

typedef struct Copy {
    Touch start;
    uint32_t event;
    bool is_awaited; /* It ends at the next barrier, which is the wait's own. */
} Copy;

typedef struct ChunkCopies {
    VEC(Copy) pending;
    uint32_t last_event;
} ChunkCopies;

typedef struct Copies {
    ChunkCopies *by_chunk;
    Arena *arena; /* Of `ends`. */
    Map ends;     /* By copy: the epoch that follows its wait. */
} Copies;

Copies *copies_new(FaultFinder *c)
{
    Copies *copies = NEW(c->arena, Copies);
    *copies = (Copies){NEW_ARRAY(c->arena, ChunkCopies, c->description->chunks), arena_new(c->dispatch->job)};
    return copies;
}

static uint64_t key_of(const FaultFinder *c, Touch touch)
{
    return stamp_of(c, (Touch){touch.group, touch.epoch, chunk_of(c, touch.slot)});
}

uint32_t copies_start(FaultFinder *c, Touch start, uint32_t event)
{
    ChunkCopies *own = &c->copies->by_chunk[chunk_of(c, start.slot)];
    Copy copy = {start, event ? event : ++own->last_event};
    vec_push(c->arena, &own->pending, copy);
    return copy.event;
}

void copies_await(FaultFinder *c, uint32_t chunk, uint32_t event)
{
    VEC_EACH(Copy, copy, &c->copies->by_chunk[chunk].pending)
        copy->is_awaited |= copy->event == event;
}

void copies_finish(FaultFinder *c, uint32_t chunk)
{
    ChunkCopies *own = &c->copies->by_chunk[chunk];
    uint32_t kept = 0;
    VEC_EACH(Copy, copy, &own->pending)
        if (copy->is_awaited)
            *map_at(c->copies->arena, &c->copies->ends, key_of(c, copy->start)) = c->epochs[chunk];
        else
            own->pending.items[kept++] = *copy;
    own->pending.count = kept;
}

void copies_end_group(FaultFinder *c)
{
    for (uint32_t chunk = 0; chunk < c->description->chunks; chunk++) {
        ChunkCopies *own = &c->copies->by_chunk[chunk];
        if (own->pending.count)
            fail_at_site(c, own->pending.items[0].start);
        own->last_event = 0;
    }
    /* Until some workgroup releases to the others, a later one cannot follow these copies anyway. */
    if (!c->unpublished) {
        arena_clear(c->copies->arena);
        c->copies->ends = (Map){0};
    }
}

static CpuScope copiers_of(const FaultFinder *c, Touch touch)
{
    return (CpuScope)site_at(c, touch.site)->semantics.copiers;
}

static bool follows_wait(const FaultFinder *c, CpuStorage storage, Touch copy, Touch later)
{
    Touch waiter = {copy.group, map_get(&c->copies->ends, key_of(c, copy))};
    if (!waiter.epoch || scope_between(c, copy, later) <= copiers_of(c, copy))
        return waiter.epoch;
    for (; waiter.slot < c->description->chunks * c->description->lanes; waiter.slot++)
        if (scope_between(c, copy, waiter) <= copiers_of(c, copy) && order_happens_before(c, storage, waiter, later))
            return true;
    return false;
}

/* Not even the access of the invocation that copies the element is ordered for free, unless it has no company. */
static bool precedes_start(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch copy)
{
    bool by_workgroup = copiers_of(c, copy) == CPU_IN_WORKGROUP;
    bool is_alone = c->existing_lanes[chunk_of(c, copy.slot)] == 1 && (!by_workgroup || c->description->chunks == 1);
    if (is_alone && scope_between(c, earlier, copy) == CPU_IN_INVOCATION)
        return true;
    if (by_workgroup && earlier.group == copy.group && earlier.epoch >= c->barrier_epoch)
        return false;
    return order_happens_before(c, storage, earlier, copy);
}

bool copies_are_ordered(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch later)
{
    return copiers_of(c, earlier) ? follows_wait(c, storage, earlier, later)
                                  : precedes_start(c, storage, earlier, later);
}
