/* Judges what a kernel that checks reports, and ends the job at the first fault.
 *
 * Workgroups run one at a time, under one clock. Each cell of memory remembers its last write and two of its reads.
 * An earlier access is ordered before a later one if it is the same invocation's, or a barrier that both passed lies
 * between them. If the kernel has fences, it is also taken to be ordered when each side has made an atomic access in
 * between: that can miss a race, but never invents one. */
#include "run/runtime/runtime.h"

#include "spirv/asm/describe.h"

#include <inttypes.h>

enum { PAGE_CELLS = 128, LARGEST_CELL = 4, CALLS_AFTER_FAULT = 1 << 20 };

typedef struct Touch {
    uint64_t time; /* 0 if there has been none. */
    uint32_t group;
    uint32_t slot; /* The chunk times the lanes, plus the lane. */
    uint32_t site;
} Touch;

typedef struct Cell {
    Touch write, read, other_read;
    uint32_t origin; /* If it holds an unset value: the site that first read that, plus one. */
} Cell;

typedef struct FaultFinder {
    Dispatch *dispatch;
    Arena *arena;
    const CpuDescription *description;
    uint32_t cell_size;
    Map page_index;
    VEC(Cell *) pages;

    uint64_t now, group_start, barrier_time;
    uint32_t group_number;        /* Counts from 0, in the order of the dispatch. */
    uint64_t *lane_barrier_times; /* By chunk. */
    uint64_t *atomic_times;       /* By slot: its last atomic access. */
    VEC(uint64_t) group_atomic_times;

    uint64_t *arrived; /* By chunk: the lanes that wait at the barrier. */
    uint32_t arrived_chunks, barrier_site;
    bool has_barriers;
    uint32_t calls_left; /* After a fault has been reported: see stop_soon. */
} FaultFinder;

FaultFinder *faults_new(Dispatch *dispatch)
{
    const CpuDescription *description = dispatch->description;
    Arena *arena = dispatch->job->arena;
    FaultFinder *c = NEW(arena, FaultFinder);
    *c = (FaultFinder){dispatch, arena, description, LARGEST_CELL, .group_number = UINT32_MAX};
    for (uint32_t i = 0; i < description->site_count; i++) {
        const CpuSite *site = &cpu_sites(description)[i];
        c->cell_size = site->size ? MIN(c->cell_size, site->size) : c->cell_size;
        c->has_barriers |= site->kind == CPU_SEE_BARRIER;
    }
    c->lane_barrier_times = NEW_ARRAY(arena, uint64_t, description->chunks);
    c->arrived = NEW_ARRAY(arena, uint64_t, description->chunks);
    c->atomic_times = NEW_ARRAY(arena, uint64_t, description->chunks * description->lanes);
    return c;
}

static const CpuSite *site_at(const FaultFinder *c, uint32_t site)
{
    return &cpu_sites(c->description)[site];
}

static Place place_of_site(const FaultFinder *c, uint32_t index)
{
    const CpuSite *site = site_at(c, index);
    const Module *module = c->dispatch->kernel->module;
    if (module && site->word) {
        Describer describer = describer_of(c->dispatch->job, module);
        return describe_place(&describer, module->words + site->word, 0);
    }
    Source *source = NEW(c->arena, Source);
    source->name = cpu_bytes(c->description, c->description->module_name);
    Place place = place_of_word(source, site->word);
    place.origin_file = str_of(cpu_bytes(c->description, site->file));
    place.origin_line = site->line;
    place.origin_column = site->column;
    return place;
}

/* The invocation's index in its workgroup; past the last, for a slot that holds none. */
static uint32_t invocation_in(const FaultFinder *c, uint32_t slot)
{
    uint32_t row = c->description->row_chunks * c->description->lanes, width = c->description->local_size[0];
    if (row == 0)
        return slot;
    return slot % row < width ? slot / row * width + slot % row : UINT32_MAX;
}

static const char *describe_position(const FaultFinder *c, uint32_t index, const uint32_t size[3])
{
    uint32_t x = index % size[0], y = index / size[0] % size[1], z = index / size[0] / size[1];
    if (size[2] > 1)
        return arena_format(c->arena, "(%u, %u, %u)", x, y, z);
    return size[1] > 1 ? arena_format(c->arena, "(%u, %u)", x, y) : arena_format(c->arena, "%u", x);
}

static const char *describe_invocation(const FaultFinder *c, uint32_t group, uint32_t slot)
{
    return arena_format(c->arena, "invocation %s of workgroup %s",
                        describe_position(c, invocation_in(c, slot), c->description->local_size),
                        describe_position(c, group, c->dispatch->options.groups));
}

PRINTF_LIKE(3) static void report_fault(const FaultFinder *c, uint32_t site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vreport(c->dispatch->job, c->calls_left ? WHORL_NOTE : WHORL_ERROR, WHORL_FAULT, place_of_site(c, site), format,
            arguments);
    va_end(arguments);
}

/* A barrier that some invocations miss often shows first as a race or an unset value. So the workgroup goes on to the
 * end of its round, watched for barriers alone, and such a cause is added as a note. */
static void stop_soon(FaultFinder *c)
{
    if (!c->has_barriers)
        job_stop(c->dispatch->job);
    c->calls_left = CALLS_AFTER_FAULT;
}

static const char *verb_of(const FaultFinder *c, uint32_t site)
{
    if (site_at(c, site)->kind == CPU_SEE_READ)
        return "reads";
    return site_at(c, site)->updates ? "updates" : "writes";
}

static const char *region_name(const FaultFinder *c, uint64_t region)
{
    return describe_region(c->arena, c->description, &cpu_regions(c->description)[region]);
}

static void report_uninitialized(FaultFinder *c, Touch at, uint32_t origin, const char *use)
{
    bool known = origin - 1 < c->description->site_count;
    const char *name = known ? cpu_bytes(c->description, site_at(c, origin - 1)->text) : "";
    report_fault(c, at.site, "uninitialized value: %s %s, but it comes from %s before anything was written there",
                 describe_invocation(c, at.group, at.slot), use, *name ? name : "a variable");
    if (known && site_at(c, origin - 1)->word != site_at(c, at.site)->word)
        note(c->dispatch->job, place_of_site(c, origin - 1), "it was read here");
    stop_soon(c);
}

static uint64_t existing_lanes(const FaultFinder *c, uint32_t chunk)
{
    const uint32_t *size = c->description->local_size;
    uint64_t lanes = 0;
    for (uint32_t lane = 0; lane < c->description->lanes; lane++)
        lanes |= (uint64_t)(invocation_in(c, chunk * c->description->lanes + lane) < size[0] * size[1] * size[2])
                 << lane;
    return lanes;
}

static uint32_t first_slot(const FaultFinder *c, uint32_t chunk, uint64_t lanes)
{
    return chunk * c->description->lanes + (uint32_t)__builtin_ctzll(lanes);
}

/* Names the first invocation that waits, and the first that does not. */
static _Noreturn void fail_divergent(const FaultFinder *c)
{
    uint32_t waits = 0, absent = 0;
    for (uint32_t chunk = c->description->chunks; chunk-- > 0;) {
        uint64_t missing = existing_lanes(c, chunk) & ~c->arrived[chunk];
        if (c->arrived[chunk])
            waits = first_slot(c, chunk, c->arrived[chunk]);
        if (missing)
            absent = first_slot(c, chunk, missing);
    }
    report_fault(c, c->barrier_site, "divergent barrier: %s waits here, but invocation %s does not come",
                 describe_invocation(c, c->group_number, waits),
                 describe_position(c, invocation_in(c, absent), c->description->local_size));
    job_stop(c->dispatch->job);
}

void faults_begin_group(FaultFinder *c)
{
    c->group_number++;
    c->group_start = c->barrier_time = ++c->now;
    if (c->description->orders_memory)
        vec_push(c->arena, &c->group_atomic_times, 0);
}

void faults_end_group(FaultFinder *c)
{
    if (c->arrived_chunks)
        fail_divergent(c);
    job_stop_if_failed(c->dispatch->job);
}

static void see_barrier(FaultFinder *c, uint32_t site, uint32_t chunk, uint64_t lanes)
{
    if (c->arrived_chunks && site != c->barrier_site)
        fail_divergent(c);
    c->barrier_site = site;
    c->arrived[chunk] = lanes;
    if (lanes != existing_lanes(c, chunk))
        fail_divergent(c);
    if (++c->arrived_chunks < c->description->chunks)
        return;
    job_stop_if_failed(c->dispatch->job);
    memset(c->arrived, 0, c->description->chunks * sizeof *c->arrived);
    c->arrived_chunks = 0;
    c->barrier_time = c->now;
}

static bool is_ordered(const FaultFinder *c, const CpuRegion *region, Touch earlier, Touch later)
{
    if (!earlier.time || (site_at(c, earlier.site)->atomic && site_at(c, later.site)->atomic))
        return true;
    if (earlier.time < c->group_start)
        return region->kind == CPU_WORKGROUP || region->kind == CPU_SHARED_ARGUMENT ||
               (c->description->orders_memory && c->group_atomic_times.items[earlier.group] >= earlier.time &&
                vec_last(&c->group_atomic_times));
    uint32_t chunk = earlier.slot / c->description->lanes;
    if (earlier.slot == later.slot || earlier.time < c->barrier_time ||
        (chunk == later.slot / c->description->lanes && earlier.time < c->lane_barrier_times[chunk]))
        return true;
    return c->description->orders_memory && c->atomic_times[earlier.slot] >= earlier.time &&
           c->atomic_times[later.slot] > earlier.time;
}

static void require_order(FaultFinder *c, uint64_t region, uint64_t offset, Touch earlier, Touch later)
{
    if (c->calls_left || is_ordered(c, &cpu_regions(c->description)[region], earlier, later))
        return;
    const char *other = describe_invocation(c, earlier.group, earlier.slot);
    report_fault(c, later.site, "data race: %s %s byte %" PRIu64 " of %s, which %s %s with %s between them",
                 describe_invocation(c, later.group, later.slot), verb_of(c, later.site), offset,
                 region_name(c, region), other, verb_of(c, earlier.site),
                 earlier.group == later.group ? "no barrier" : "no order");
    note(c->dispatch->job, place_of_site(c, earlier.site), "%s %s it here", other, verb_of(c, earlier.site));
    stop_soon(c);
}

static Cell *cell_at(FaultFinder *c, uint64_t region, uint64_t index)
{
    uint32_t *page = map_at(c->arena, &c->page_index, region << CPU_OFFSET_BITS | index / PAGE_CELLS);
    if (!*page) {
        vec_push(c->arena, &c->pages, NEW_ARRAY(c->arena, Cell, PAGE_CELLS));
        *page = c->pages.count;
    }
    return &c->pages.items[*page - 1][index % PAGE_CELLS];
}

static void see_race(FaultFinder *c, Cell *cell, uint64_t region, uint64_t offset, Touch touch)
{
    require_order(c, region, offset, cell->write, touch);
    if (site_at(c, touch.site)->kind == CPU_SEE_WRITE) {
        require_order(c, region, offset, cell->read, touch);
        require_order(c, region, offset, cell->other_read, touch);
        return;
    }
    /* Another workgroup's read is worth most, since no barrier can order it. */
    bool keeps = cpu_regions(c->description)[region].kind == CPU_BUFFER && cell->other_read.time &&
                 cell->other_read.group != touch.group;
    if (!keeps && (cell->read.group != touch.group || cell->read.slot != touch.slot))
        cell->other_read = cell->read;
    cell->read = touch;
}

static void require_inside(const FaultFinder *c, Touch touch, uint64_t region, uint64_t offset)
{
    uint32_t size = site_at(c, touch.site)->size;
    const CpuSpan *span = &c->dispatch->workers[0]->spans[region < c->description->region_count ? region : 0];
    uint64_t room = span->stride ? span->stride : span->size;
    if (offset < room && size <= room - offset)
        return;
    const char *who = describe_invocation(c, touch.group, touch.slot), *verb = verb_of(c, touch.site);
    /* Without the mark of a bad index, the offset may well lie inside. */
    offset = (uint64_t)sign_extend(offset, CPU_BAD_INDEX_BIT);
    if (span->kind == CPU_NOTHING)
        report_fault(c, touch.site, "out of bounds: %s %s through a pointer to no buffer or variable", who, verb);
    else if (offset < room && size <= room - offset)
        report_fault(c, touch.site, "out of bounds: %s %s %s with an index past the end of an array in it", who, verb,
                     region_name(c, region));
    else
        report_fault(c, touch.site, "out of bounds: %s %s %u bytes at offset %" PRId64 " of %s, which has %" PRIu64,
                     who, verb, size, (int64_t)offset, region_name(c, region), room);
    job_stop(c->dispatch->job);
}

/* Returns the origin of the bytes that were there. */
static uint32_t see_access(FaultFinder *c, Touch touch, uint64_t index, uint64_t offset, uint32_t stored_origin)
{
    require_inside(c, touch, index, offset);
    const CpuSite *site = site_at(c, touch.site);
    const CpuRegion *region = &cpu_regions(c->description)[index];
    bool is_private = region->kind == CPU_PRIVATE;
    bool starts_unset = is_private || region->kind == CPU_WORKGROUP || region->kind == CPU_SHARED_ARGUMENT;
    if (stored_origin && !starts_unset && !site->copied)
        report_uninitialized(c, touch, stored_origin,
                             arena_format(c->arena, "stores a value in %s", region_name(c, index)));
    if (site->atomic && c->description->orders_memory)
        c->atomic_times[touch.slot] = vec_last(&c->group_atomic_times) = touch.time;
    if (!region->written && !starts_unset)
        return 0;
    uint64_t start =
        is_private ? touch.slot % c->description->private_copies * align_up(region->size, c->cell_size) : 0;
    uint32_t origin = 0;
    for (uint64_t at = offset; at < offset + site->size; at += c->cell_size) {
        Cell *cell = cell_at(c, index, (start + at) / c->cell_size);
        if (!is_private)
            see_race(c, cell, index, at, touch);
        bool is_set = cell->write.time >= c->group_start && (!is_private || cell->write.slot == touch.slot);
        uint32_t own = 0;
        if (starts_unset)
            own = is_set ? cell->origin : touch.site + 1;
        /* A copy of a word may take padding along, so it is unset only if all of it is. */
        if (site->copied && at > offset)
            origin = own ? origin : 0;
        else if (!origin)
            origin = own;
        if (site->kind == CPU_SEE_WRITE) {
            cell->write = touch;
            cell->origin = site->updates && own ? own : stored_origin;
        }
    }
    return origin;
}

void faults_see(FaultFinder *c, uint32_t site, uint32_t chunk, uint64_t active_lanes, uint64_t *values)
{
    uint32_t lanes = c->description->lanes, kind = site_at(c, site)->kind;
    Touch touch = {++c->now, c->group_number, first_slot(c, chunk, active_lanes), site};
    if (c->arrived[chunk])
        fail_divergent(c);
    if (c->calls_left && kind != CPU_SEE_BARRIER) {
        if (--c->calls_left == 0)
            job_stop(c->dispatch->job);
        return;
    }
    switch (kind) {
    case CPU_SEE_BARRIER: see_barrier(c, site, chunk, active_lanes); return;
    case CPU_SEE_LANE_BARRIER: c->lane_barrier_times[chunk] = c->now; return;
    case CPU_UNSET_USE:
        report_uninitialized(c, touch, (uint32_t)values[touch.slot % lanes],
                             cpu_bytes(c->description, site_at(c, site)->text));
        return;
    case CPU_ZERO_DIVISOR:
        report_fault(c, site, "division by zero in %s", describe_invocation(c, touch.group, touch.slot));
        job_stop(c->dispatch->job);
    default: break;
    }
    for (; active_lanes && !c->calls_left; active_lanes &= active_lanes - 1) {
        uint64_t *own = values + __builtin_ctzll(active_lanes);
        touch.slot = chunk * lanes + (uint32_t)(own - values);
        touch.time = ++c->now;
        *own = see_access(c, touch, own[CPU_ACCESS_REGION * lanes], own[CPU_ACCESS_OFFSET * lanes],
                          kind == CPU_SEE_WRITE ? (uint32_t)own[CPU_ACCESS_ORIGIN * lanes] : 0);
    }
}
