/* What the files that find a kernel's faults share.
 *
 * Workgroups run one at a time, in order. An invocation's time is counted in epochs: a new one begins for its vector
 * after each release and each barrier, and at each asynchronous copy. */
#ifndef WHORL_RUN_RUNTIME_FAULTS_FINDER_H
#define WHORL_RUN_RUNTIME_FAULTS_FINDER_H

#include "run/runtime/runtime.h"

#include <assert.h>

/* One access by one invocation. */
typedef struct Touch {
    uint64_t group; /* Counts from 0, in the order of the dispatch. */
    uint32_t epoch; /* Counts from 1 in each workgroup. */
    uint32_t slot;  /* The chunk times the lanes, plus the lane. */
    uint32_t site;
} Touch;

/* A Touch in 63 bits, with its fields in that order. So an earlier workgroup's or epoch's is the smaller. */
typedef uint64_t Stamp;

typedef struct WatchedRegion {
    uint64_t size; /* For one invocation. */
    CpuStorage storage;
    bool may_race;
    uint8_t *flags; /* If it starts unset: for each byte, not 0 while it is. */
    uint64_t flag_stride, flag_size;
    struct ShadowPage *pages;
} WatchedRegion;

typedef struct FaultFinder {
    CpuDispatch *dispatch;
    Arena *arena;
    const CpuDescription *description;
    WatchedRegion *regions;
    Words flagged_regions;
    uint64_t *existing_lanes; /* By chunk. */

    uint64_t group;
    uint32_t *epochs;                              /* By chunk. */
    uint32_t barrier_epoch;                        /* The one that the last barrier began. */
    uint32_t slot_shift, epoch_shift, group_shift; /* Of a Stamp's fields. */
    Stamp group_start;
    Stamp settled;     /* An earlier access to workgroup memory is ordered before all that is to come. */
    Stamp unpublished; /* From here to `group_start`, no access is ordered before anything that is to come. */
    struct Shadow *shadow;
    struct Order *order;
    struct Copies *copies; /* NULL in a kernel with no asynchronous copy or wait. */

    uint64_t *arrived; /* By chunk: the lanes that wait at the barrier. */
    uint32_t arrived_chunks, barrier_site;
    bool has_barriers;
    uint32_t calls_left; /* After a fault has been reported: see report.c. */
} FaultFinder;

static inline const CpuSite *site_at(const FaultFinder *c, uint32_t site)
{
    return &cpu_sites(c->description)[site];
}

static inline bool site_reads(const CpuSite *site)
{
    return site->kind == CPU_SEE_READ || site->updates || site->exchanges;
}

static inline Stamp stamp_of(const FaultFinder *c, Touch touch)
{
    return touch.group << c->group_shift | (Stamp)touch.epoch << c->epoch_shift | (Stamp)touch.slot << c->slot_shift |
           touch.site;
}

static inline Touch touch_of(const FaultFinder *c, Stamp stamp)
{
    return (Touch){stamp >> c->group_shift, (uint32_t)((stamp & low_bits(c->group_shift)) >> c->epoch_shift),
                   (uint32_t)((stamp & low_bits(c->epoch_shift)) >> c->slot_shift),
                   (uint32_t)(stamp & low_bits(c->slot_shift))};
}

static inline uint32_t chunk_of(const FaultFinder *c, uint32_t slot)
{
    return slot >> __builtin_ctz(c->description->lanes);
}

/* The narrowest scope that holds both invocations. */
static inline CpuScope scope_between(const FaultFinder *c, Touch one, Touch other)
{
    if (one.group != other.group)
        return CPU_IN_DEVICE;
    if (chunk_of(c, one.slot) != chunk_of(c, other.slot))
        return CPU_IN_WORKGROUP;
    return one.slot == other.slot ? CPU_IN_INVOCATION : CPU_IN_SUBGROUP;
}

/* order.c */
struct Order *order_new(FaultFinder *c);
void order_begin_group(FaultFinder *c);
/* Must come before the first access of its kind is remembered. */
void order_expect(FaultFinder *c, CpuStorage storage, const CpuSite *site);
void order_fence(FaultFinder *c, CpuSemantics semantics, uint32_t chunk, uint64_t lanes);
void order_subgroup_barrier(FaultFinder *c, CpuSemantics semantics, uint32_t chunk, uint64_t lanes);
void order_workgroup_barrier(FaultFinder *c, const CpuSite *site);
/* Whether an atomic operation at the site can carry any order. It must come before the next two. */
bool order_concerns(FaultFinder *c, const CpuSite *atomic);
/* The two halves of an atomic operation. `object` is its region and its offset, as in a pointer. */
void order_atomic_read(FaultFinder *c, Touch touch, uint64_t object);
void order_atomic_write(FaultFinder *c, Touch touch, uint64_t object);
bool order_happens_before(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch later);
/* Whether the earlier also is available and visible, as far as the later needs it. */
bool order_holds(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch later);
/* The same by way of an access in between, which conflicts with the first and is ordered after it. */
bool order_holds_through(const FaultFinder *c, CpuStorage storage, Touch write, Touch between, Touch later);

/* copies.c */
struct Copies *copies_new(FaultFinder *c);
/* Returns the event, or a new one in place of 0. */
uint32_t copies_start(FaultFinder *c, Touch start, uint32_t event);
void copies_await(FaultFinder *c, uint32_t chunk, uint32_t event);
/* In the first epoch after a barrier. */
void copies_finish(FaultFinder *c, uint32_t chunk);
void copies_end_group(FaultFinder *c);
/* Of two accesses, at least one of them a copy's. */
bool copies_are_ordered(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch later);

/* overlap.c */
void refuse_overlap(const FaultFinder *c);

/* shadow.c */
struct Shadow *shadow_new(FaultFinder *c);
/* Each lane of the mask accesses the region at its offset. The touch is that of lane 0. */
void shadow_access(FaultFinder *c, Touch touch, uint32_t region, uint64_t lanes, const uint64_t *offsets);
/* The same for all lanes, at offsets that are a stride apart. It returns false, and does nothing, unless that is quick.
 */
bool shadow_access_records(FaultFinder *c, Touch touch, uint32_t region, uint64_t offset, uint64_t stride);
void shadow_end_group(FaultFinder *c);

/* report.c. Those that return let the workgroup run on for a while, with `calls_left` set. */
/* The invocation's index in its workgroup; past the last, for a slot that holds none. */
uint32_t invocation_in(const CpuDescription *description, uint32_t slot);
void report_race(FaultFinder *c, uint32_t region, uint64_t offset, Touch earlier, Touch later);
void report_uninitialized(FaultFinder *c, Touch touch, uint32_t origin, const char *use);
_Noreturn void fail_out_of_bounds(const FaultFinder *c, Touch touch, uint64_t region, uint64_t offset);
/* Of the lanes in `arrived`, in the chunks from `first` up to `end`. */
_Noreturn void fail_divergent(const FaultFinder *c, uint32_t first, uint32_t end);
/* `values` starts at the lane's own. */
_Noreturn void fail_outside_image(const FaultFinder *c, Touch touch, const uint64_t *values);
/* For a site that is a fault by being reached, and for a copy that is never waited for. */
_Noreturn void fail_at_site(const FaultFinder *c, Touch touch);

#endif
