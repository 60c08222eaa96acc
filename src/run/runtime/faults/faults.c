/* Takes the calls of a kernel that checks, and ends the job at the first fault.
 *
 * Bounds, barriers and unset memory are judged here. For races, shadow.c remembers the accesses and order.c says which
 * of them are ordered. */
#include "run/runtime/faults/finder.h"

enum { STAMP_BITS = 63, FEWEST_EPOCH_BITS = 8, MOST_EPOCH_BITS = 31, UNSET = 0xff };

static uint32_t bits_for(uint64_t count)
{
    return count > 1 ? 64 - (uint32_t)__builtin_clzll(count - 1) : 0;
}

/* The epochs get the bits that the other fields leave. */
static void lay_out_stamps(FaultFinder *c)
{
    c->slot_shift = bits_for(c->description->site_count);
    c->epoch_shift = c->slot_shift + bits_for((uint64_t)c->description->chunks * c->description->lanes);
    uint32_t taken = c->epoch_shift + bits_for(c->dispatch->step_count + 1);
    c->group_shift =
        c->epoch_shift +
        (taken + FEWEST_EPOCH_BITS > STAMP_BITS ? FEWEST_EPOCH_BITS : MIN(STAMP_BITS - taken, MOST_EPOCH_BITS));
}

static _Noreturn void fail_too_long(const FaultFinder *c, const char *what)
{
    fail_with(c->dispatch->job, WHORL_TOO_LARGE, NOWHERE, "the dispatch has too many %s to be checked", what);
}

static void watch_region(FaultFinder *c, uint32_t index)
{
    const CpuRegion *region = &cpu_regions(c->description)[index];
    const CpuSpan *span = &c->dispatch->workers[0]->spans[index];
    WatchedRegion *watched = &c->regions[index];
    bool is_private = region->kind == CPU_PRIVATE;
    watched->size = is_private ? span->stride : span->size;
    watched->storage = cpu_is_local(region) ? CPU_LOCAL_STORAGE : CPU_GLOBAL_STORAGE;
    if (region->image.format)
        watched->storage = CPU_IMAGE_STORAGE;
    watched->may_race = region->written && !is_private && !region->has_no_races;
    if (!cpu_starts_unset(region))
        return;
    watched->flag_stride = span->stride;
    watched->flag_size = watched->size * (is_private ? c->description->chunks * c->description->lanes : 1);
    vec_push(c->arena, &c->flagged_regions, index);
}

/* The code itself accesses some of the flags, as regions. */
static void watch_regions(FaultFinder *c)
{
    const CpuRegion *regions = cpu_regions(c->description);
    CpuSpan *spans = c->dispatch->workers[0]->spans;
    c->regions = NEW_ARRAY(c->arena, WatchedRegion, c->description->region_count);
    for (uint32_t i = 0; i < c->description->region_count; i++)
        if (regions[i].flags_of)
            c->regions[regions[i].flags_of].flags = (uint8_t *)spans[i].base;
        else
            watch_region(c, i);
    VEC_EACH(uint32_t, index, &c->flagged_regions)
        if (!c->regions[*index].flags)
            c->regions[*index].flags = arena_alloc(c->arena, c->regions[*index].flag_size);
}

FaultFinder *faults_new(CpuDispatch *dispatch)
{
    const CpuDescription *description = dispatch->description;
    const uint32_t *size = description->local_size;
    Arena *arena = dispatch->job->arena;
    FaultFinder *c = NEW(arena, FaultFinder);
    *c = (FaultFinder){dispatch, arena, description, .group = UINT64_MAX};
    refuse_overlap(c);
    for (uint32_t i = 0; i < description->site_count; i++) {
        uint32_t kind = site_at(c, i)->kind;
        c->has_barriers |= kind == CPU_SEE_BARRIER;
        if (!c->copies && (kind == CPU_SEE_COPY || kind == CPU_SEE_WAIT))
            c->copies = copies_new(c);
    }
    c->existing_lanes = NEW_ARRAY(arena, uint64_t, description->chunks);
    for (uint32_t slot = 0; slot < description->chunks * description->lanes; slot++)
        if (invocation_in(description, slot) < size[0] * size[1] * size[2])
            c->existing_lanes[chunk_of(c, slot)] |= (uint64_t)1 << slot % description->lanes;
    c->epochs = NEW_ARRAY(arena, uint32_t, description->chunks);
    c->arrived = NEW_ARRAY(arena, uint64_t, description->chunks);
    lay_out_stamps(c);
    watch_regions(c);
    c->shadow = shadow_new(c);
    c->order = order_new(c);
    return c;
}

static uint32_t epoch_after(const FaultFinder *c, uint32_t epoch)
{
    if ((epoch + 1) >> (c->group_shift - c->epoch_shift))
        fail_too_long(c, "barriers and releases in one workgroup");
    return epoch + 1;
}

static void begin_epoch_for_all(FaultFinder *c, uint32_t epoch)
{
    c->barrier_epoch = epoch;
    for (uint32_t chunk = 0; chunk < c->description->chunks; chunk++)
        c->epochs[chunk] = epoch;
}

void faults_begin_group(FaultFinder *c)
{
    if ((++c->group + 1) >> (STAMP_BITS - c->group_shift))
        fail_too_long(c, "workgroups");
    begin_epoch_for_all(c, 1);
    c->group_start = c->settled = stamp_of(c, (Touch){c->group, 1});
    VEC_EACH(uint32_t, index, &c->flagged_regions)
        memset(c->regions[*index].flags, UNSET, c->regions[*index].flag_size);
    order_begin_group(c);
}

void faults_end_group(FaultFinder *c)
{
    if (c->arrived_chunks)
        fail_divergent(c, 0, c->description->chunks);
    job_stop_if_failed(c->dispatch->job);
    if (c->copies)
        copies_end_group(c);
    shadow_end_group(c);
}

static void see_barrier(FaultFinder *c, uint32_t site, uint32_t chunk, uint64_t lanes)
{
    uint32_t chunks = c->description->chunks, epoch = 0;
    if (c->arrived_chunks && site != c->barrier_site)
        fail_divergent(c, 0, chunks);
    c->barrier_site = site;
    c->arrived[chunk] = lanes;
    if (lanes != c->existing_lanes[chunk])
        fail_divergent(c, 0, chunks);
    if (++c->arrived_chunks < chunks)
        return;
    job_stop_if_failed(c->dispatch->job);
    c->arrived_chunks = 0;
    for (uint32_t i = 0; i < chunks; i++) {
        c->arrived[i] = 0;
        epoch = MAX(epoch, c->epochs[i]);
    }
    /* With one epoch for all, the workgroup is one node of a clock. */
    begin_epoch_for_all(c, epoch);
    order_workgroup_barrier(c, site_at(c, site));
    begin_epoch_for_all(c, epoch_after(c, epoch));
    for (uint32_t i = 0; c->copies && i < chunks; i++)
        copies_finish(c, i);
    if (site_at(c, site)->settles)
        c->settled = stamp_of(c, (Touch){c->group, c->barrier_epoch});
}

/* Vulkan's waits for the active invocations, and OpenCL's for all. */
static void see_subgroup_barrier(FaultFinder *c, uint32_t site, uint32_t chunk, uint64_t lanes)
{
    if (c->description->is_opencl && lanes != c->existing_lanes[chunk]) {
        c->barrier_site = site;
        c->arrived[chunk] = lanes;
        fail_divergent(c, chunk, chunk + 1);
    }
    order_subgroup_barrier(c, site_at(c, site)->semantics, chunk, lanes);
    if (c->copies) {
        c->epochs[chunk] = epoch_after(c, c->epochs[chunk]);
        copies_finish(c, chunk);
    }
}

static void see_copy(FaultFinder *c, Touch touch, uint64_t lanes, uint64_t *values)
{
    touch.epoch = c->epochs[chunk_of(c, touch.slot)] = epoch_after(c, touch.epoch);
    uint32_t event = copies_start(c, touch, (uint32_t)values[__builtin_ctzll(lanes)]);
    EACH_LANE(lane, lanes)
        values[lane] = event;
}

/* Does to the flags what the access does to its bytes, and returns the origin of what was there. */
ALWAYS_INLINE uint32_t access_flags(uint8_t *flags, uint32_t size, const CpuSite *site, uint32_t number,
                                    uint32_t stored)
{
    uint64_t found = 0;
    memcpy(&found, flags, size);
    uint32_t origin = found ? number + 1 : 0;
    for (uint32_t i = 0; found && site->copied && site->kind == CPU_SEE_READ && i < size; i++)
        origin |= (uint32_t)!flags[i] << (CPU_ORIGIN_SITE_BITS + i);
    if (site->kind != CPU_SEE_WRITE)
        return origin;
    memset(flags, stored || (site->updates && found) ? UNSET : 0, size);
    EACH_LANE(byte, site->copied ? stored >> CPU_ORIGIN_SITE_BITS & low_bits(size) : 0)
        flags[byte] = 0;
    return origin;
}

static void see_atomic(FaultFinder *c, Touch first, uint32_t region, uint32_t lane, const uint64_t *offsets)
{
    const CpuSite *site = site_at(c, first.site);
    uint64_t object = (uint64_t)region << CPU_OFFSET_BITS | offsets[lane];
    Touch own = first;
    own.slot += lane;
    if (site_reads(site))
        order_atomic_read(c, own, object);
    if (c->regions[region].may_race)
        shadow_access(c, first, region, (uint64_t)1 << lane, offsets);
    if (site->kind == CPU_SEE_WRITE)
        order_atomic_write(c, own, object);
}

/* The lanes all access this region, and the touch is that of lane 0. */
static void see_region(FaultFinder *c, Touch touch, uint32_t index, uint64_t lanes, uint64_t *values)
{
    const CpuSite *site = site_at(c, touch.site);
    const WatchedRegion *region = &c->regions[index];
    const uint64_t *offsets = values + CPU_ACCESS_OFFSET * c->description->lanes;
    const uint64_t *origins = values + CPU_ACCESS_ORIGIN * c->description->lanes;
    uint64_t limit = region->size < site->size ? 0 : region->size - site->size + 1;
    EACH_LANE(lane, lanes) {
        Touch own = touch;
        own.slot += lane;
        if (offsets[lane] >= limit)
            fail_out_of_bounds(c, own, index, offsets[lane]);
        uint32_t stored = site->kind == CPU_SEE_WRITE ? (uint32_t)origins[lane] : 0;
        values[lane] = 0;
        if (region->flags) {
            uint8_t *flags = region->flags + own.slot * region->flag_stride + offsets[lane];
            values[lane] = site->size == 4 ? access_flags(flags, 4, site, touch.site, stored)
                                           : access_flags(flags, site->size, site, touch.site, stored);
        } else if (stored && !site->copied && !c->calls_left) {
            const char *name = describe_region(c->arena, c->description, &cpu_regions(c->description)[index]);
            report_uninitialized(c, own, stored, arena_format(c->arena, "stores a value in %s", name));
        }
    }
    if (region->may_race)
        order_expect(c, region->storage, site);
    if (site->atomic && order_concerns(c, site))
        EACH_LANE(lane, lanes)
            see_atomic(c, touch, index, lane, offsets);
    else if (region->may_race)
        shadow_access(c, touch, index, lanes, offsets);
}

/* Whether the row holds `first`, and after it numbers that are `step` apart. */
static bool is_linear(const uint64_t *row, uint32_t count, uint64_t first, uint64_t step)
{
    uint64_t difference = 0;
    for (uint32_t i = 0; i < count; i++, first += step)
        difference |= row[i] ^ first;
    return difference == 0;
}

/* The quick way for a whole vector of plain accesses with a stride, all inside and all of initialized values. It
 * returns false, and has done nothing, for any other. */
static bool see_records(FaultFinder *c, Touch touch, uint64_t *values)
{
    const CpuSite *site = site_at(c, touch.site);
    uint32_t lanes = c->description->lanes, size = site->size;
    const uint64_t *offsets = values + CPU_ACCESS_OFFSET * lanes;
    uint64_t index = values[CPU_ACCESS_REGION * lanes], first = offsets[0], last = offsets[lanes - 1];
    if (site->atomic || lanes == 1 || index >= c->description->region_count || !c->regions[index].may_race)
        return false;
    const WatchedRegion *region = &c->regions[index];
    uint64_t stride = offsets[1] - first;
    bool writes = site->kind == CPU_SEE_WRITE;
    if (first > last || last >= region->size || size > region->size - last || (region->flags && stride != size) ||
        !is_linear(offsets, lanes, first, stride) || !is_linear(values + CPU_ACCESS_REGION * lanes, lanes, index, 0) ||
        (writes && !is_linear(values + CPU_ACCESS_ORIGIN * lanes, lanes, 0, 0)))
        return false;
    if (region->flags && !writes && memchr(region->flags + first, UNSET, lanes * size))
        return false;
    order_expect(c, region->storage, site);
    if (!shadow_access_records(c, touch, (uint32_t)index, first, stride))
        shadow_access(c, touch, (uint32_t)index, low_bits(lanes), offsets);
    if (region->flags && writes)
        memset(region->flags + first, 0, lanes * size);
    if (!writes)
        memset(values, 0, lanes * sizeof *values);
    return true;
}

static void see_access(FaultFinder *c, Touch touch, uint64_t lanes, uint64_t *values)
{
    const uint64_t *regions = values + CPU_ACCESS_REGION * c->description->lanes;
    if (lanes == low_bits(c->description->lanes) && see_records(c, touch, values))
        return;
    while (lanes) {
        uint64_t region = regions[__builtin_ctzll(lanes)], others = 0;
        EACH_LANE(lane, lanes)
            others |= (uint64_t)(regions[lane] != region) << lane;
        see_region(c, touch, region < c->description->region_count ? (uint32_t)region : 0, lanes & ~others, values);
        lanes = others;
    }
}

void faults_see(FaultFinder *c, uint32_t index, uint32_t chunk, uint64_t lanes, uint64_t *values)
{
    const CpuSite *site = site_at(c, index);
    uint32_t first_lane = (uint32_t)__builtin_ctzll(lanes);
    Touch touch = {c->group, c->epochs[chunk], chunk * c->description->lanes, index};
    if (c->arrived[chunk])
        fail_divergent(c, 0, c->description->chunks);
    if (c->calls_left && site->kind != CPU_SEE_BARRIER) {
        if (--c->calls_left == 0)
            job_stop(c->dispatch->job);
        return;
    }
    switch (site->kind) {
    case CPU_SEE_READ:
    case CPU_SEE_WRITE: see_access(c, touch, lanes, values); break;
    case CPU_SEE_BARRIER: see_barrier(c, index, chunk, lanes); return;
    case CPU_SEE_LANE_BARRIER: see_subgroup_barrier(c, index, chunk, lanes); break;
    case CPU_SEE_FENCE: order_fence(c, site->semantics, chunk, lanes); break;
    case CPU_SEE_COPY: see_copy(c, touch, lanes, values); return;
    case CPU_SEE_WAIT: copies_await(c, chunk, (uint32_t)values[first_lane]); return;
    case CPU_UNSET_USE:
        touch.slot += first_lane;
        report_uninitialized(c, touch, (uint32_t)values[first_lane], cpu_bytes(c->description, site->text));
        return;
    case CPU_TEXEL_OUTSIDE: touch.slot += first_lane; fail_outside_image(c, touch, values + first_lane);
    default: touch.slot += first_lane; fail_at_site(c, touch);
    }
    if (site->semantics.releases)
        c->epochs[chunk] = epoch_after(c, c->epochs[chunk]);
}
