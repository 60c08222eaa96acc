/* The messages on faults. Each names the invocation, the variable and the place in the source. */
#include "run/runtime/faults/finder.h"

#include "run/runtime/images.h"
#include "spirv/asm/describe.h"

#include <inttypes.h>

enum { CALLS_AFTER_FAULT = 1 << 20 };

static Place place_of_site(const CpuDispatch *d, uint32_t index)
{
    const CpuSite *site = &cpu_sites(d->description)[index];
    const Module *module = d->kernel->module;
    if (module && site->word) {
        Describer describer = describer_of(d->job, module);
        return describe_place(&describer, module->words + site->word, 0);
    }
    Source *source = NEW(d->job->arena, Source);
    source->name = cpu_bytes(d->description, d->description->module_name);
    Place place = place_of_word(source, site->word);
    place.origin_file = str_of(cpu_bytes(d->description, site->file));
    place.origin_line = site->line;
    place.origin_column = site->column;
    return place;
}

uint32_t invocation_in(const CpuDescription *description, uint32_t slot)
{
    uint32_t row = description->row_chunks * description->lanes, width = description->local_size[0];
    if (row == 0)
        return slot;
    return slot % row < width ? slot / row * width + slot % row : UINT32_MAX;
}

static const char *describe_position(Arena *arena, uint64_t index, const uint32_t size[3])
{
    uint32_t x = (uint32_t)(index % size[0]), y = (uint32_t)(index / size[0] % size[1]);
    if (size[2] > 1)
        return arena_format(arena, "(%u, %u, %u)", x, y, (uint32_t)(index / size[0] / size[1]));
    return size[1] > 1 ? arena_format(arena, "(%u, %u)", x, y) : arena_format(arena, "%u", x);
}

static const char *describe_invocation(const CpuDispatch *d, uint64_t group, uint32_t index)
{
    Arena *arena = d->job->arena;
    return arena_format(arena, "invocation %s of workgroup %s",
                        describe_position(arena, index, d->description->local_size),
                        describe_position(arena, group, d->options.groups));
}

static const char *who(const FaultFinder *c, Touch touch)
{
    return describe_invocation(c->dispatch, touch.group, invocation_in(c->description, touch.slot));
}

void fail_at_trap(const CpuDispatch *d, Trap trap)
{
    uint32_t cause = cpu_sites(d->description)[trap.site].text;
    fail_with(d->job, WHORL_FAULT, place_of_site(d, trap.site), "trap: %s %s",
              describe_invocation(d, trap.group, trap.invocation),
              cause ? cpu_bytes(d->description, cause) : "has aborted the dispatch");
}

PRINTF_LIKE(3) static void report_fault(const FaultFinder *c, uint32_t site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vreport(c->dispatch->job, c->calls_left ? WHORL_NOTE : WHORL_ERROR, WHORL_FAULT, place_of_site(c->dispatch, site),
            format, arguments);
    va_end(arguments);
}

/* A barrier that some invocations miss often shows first as a race or an unset value. So the workgroup goes on to its
 * next barrier, watched for barriers alone, and such a cause is added as a note. */
static void stop_soon(FaultFinder *c)
{
    if (!c->has_barriers)
        job_stop(c->dispatch->job);
    c->calls_left = CALLS_AFTER_FAULT;
}

static const char *verb_of(const FaultFinder *c, Touch touch)
{
    if (site_at(c, touch.site)->kind == CPU_SEE_READ)
        return "reads";
    return site_at(c, touch.site)->updates ? "updates" : "writes";
}

static const char *region_name(const FaultFinder *c, uint64_t region)
{
    return describe_region(c->arena, c->description, &cpu_regions(c->description)[region]);
}

static const char *what_is_missing(const FaultFinder *c, CpuStorage storage, Touch earlier, Touch later)
{
    const CpuSite *first = site_at(c, earlier.site), *second = site_at(c, later.site);
    if (first->semantics.copiers)
        return "in an asynchronous copy, with no wait between them";
    if (second->semantics.copiers && earlier.group == later.group)
        return "with no barrier for this memory before the asynchronous copy";
    if (order_happens_before(c, storage, earlier, later))
        return first->semantics.may_be_coherent || second->semantics.may_be_coherent
                   ? "before, through a pointer that is not known to be coherent"
                   : "before, but the accesses are not coherent in a scope that holds both";
    if (first->atomic && second->atomic)
        return first->size == second->size ? "atomically in a scope that does not hold both"
                                           : "atomically in another size";
    if (earlier.group != later.group)
        return "with no order between them";
    if (earlier.epoch >= c->barrier_epoch)
        return "with no barrier between them";
    return "before a barrier that does not order this memory";
}

void report_race(FaultFinder *c, uint32_t region, uint64_t offset, Touch earlier, Touch later)
{
    report_fault(c, later.site, "data race: %s %s byte %" PRIu64 " of %s, which %s %s %s", who(c, later),
                 verb_of(c, later), offset, region_name(c, region), who(c, earlier), verb_of(c, earlier),
                 what_is_missing(c, c->regions[region].storage, earlier, later));
    note(c->dispatch->job, place_of_site(c->dispatch, earlier.site), "%s %s it here", who(c, earlier),
         verb_of(c, earlier));
    stop_soon(c);
}

void report_uninitialized(FaultFinder *c, Touch touch, uint32_t origin, const char *use)
{
    origin &= CPU_ORIGIN_SITE;
    bool known = origin - 1 < c->description->site_count;
    const char *name = known ? cpu_bytes(c->description, site_at(c, origin - 1)->text) : "";
    report_fault(c, touch.site, "uninitialized value: %s %s, but it comes from %s before a value was put there",
                 who(c, touch), use, *name ? name : "a variable");
    if (known && site_at(c, origin - 1)->word != site_at(c, touch.site)->word)
        note(c->dispatch->job, place_of_site(c->dispatch, origin - 1), "it was read here");
    stop_soon(c);
}

void fail_out_of_bounds(const FaultFinder *c, Touch touch, uint64_t region, uint64_t offset)
{
    uint32_t size = site_at(c, touch.site)->size;
    uint64_t room = c->regions[region].size;
    const char *verb = verb_of(c, touch);
    /* Without the mark of a bad index, the offset may well lie inside. */
    offset = (uint64_t)sign_extend(offset, CPU_BAD_INDEX_BIT);
    if (region == 0 || cpu_regions(c->description)[region].flags_of)
        report_fault(c, touch.site, "out of bounds: %s %s through a pointer to no buffer or variable", who(c, touch),
                     verb);
    else if (offset < room && size <= room - offset)
        report_fault(c, touch.site, "out of bounds: %s %s %s with an index past the end of an array in it",
                     who(c, touch), verb, region_name(c, region));
    else
        report_fault(c, touch.site, "out of bounds: %s %s %u bytes at offset %" PRId64 " of %s, which has %" PRIu64,
                     who(c, touch), verb, size, (int64_t)offset, region_name(c, region), room);
    job_stop(c->dispatch->job);
}

void fail_outside_image(const FaultFinder *c, Touch touch, const uint64_t *values)
{
    size_t lanes = c->description->lanes;
    uint32_t region = (uint32_t)values[CPU_TEXEL_REGION * lanes];
    int32_t level = (int32_t)values[CPU_TEXEL_LEVEL * lanes], sample = (int32_t)values[CPU_TEXEL_SAMPLE * lanes];
    CpuImageType type = cpu_regions(c->description)[region].image;
    const CpuImageShape *shape = &c->dispatch->shapes[region];
    uint32_t count = MIN(image_axes(type) + (type.arrayed || type.dim == DimCube), 3);
    Text texel = text_in(c->arena);
    for (uint32_t i = 0; i < count; i++)
        put_format(&texel, i ? ", %d" : "(%d", (int32_t)values[(CPU_TEXEL_COORDINATES + i) * lanes]);
    put_char(&texel, ')');
    if (level || sample)
        put_format(&texel, level ? " in level %d" : " in sample %d", level ? level : sample);
    report_fault(c, touch.site, "out of bounds: %s %s texel %s of %s, which is %s", who(c, touch),
                 cpu_bytes(c->description, site_at(c, touch.site)->text), text_str(&texel).data, region_name(c, region),
                 shape->levels ? describe_shape(c->arena, type, shape) : "not bound");
    job_stop(c->dispatch->job);
}

/* Names the first invocation that waits, and the first that does not. */
void fail_divergent(const FaultFinder *c, uint32_t first, uint32_t end)
{
    uint32_t waits = 0, absent = 0;
    for (uint32_t chunk = end; chunk-- > first;) {
        uint64_t missing = c->existing_lanes[chunk] & ~c->arrived[chunk];
        if (c->arrived[chunk])
            waits = chunk * c->description->lanes + (uint32_t)__builtin_ctzll(c->arrived[chunk]);
        if (missing)
            absent = chunk * c->description->lanes + (uint32_t)__builtin_ctzll(missing);
    }
    report_fault(c, c->barrier_site, "divergent barrier: %s waits here, but invocation %s does not come",
                 who(c, (Touch){c->group, .slot = waits}),
                 describe_position(c->arena, invocation_in(c->description, absent), c->description->local_size));
    job_stop(c->dispatch->job);
}

void fail_at_site(const FaultFinder *c, Touch touch)
{
    switch (site_at(c, touch.site)->kind) {
    case CPU_TRAP:
        fail_at_trap(c->dispatch, (Trap){touch.site, invocation_in(c->description, touch.slot), touch.group});
    case CPU_ZERO_DIVISOR: report_fault(c, touch.site, "division by zero in %s", who(c, touch)); break;
    case CPU_SEE_COPY:
        report_fault(c, touch.site, "unfinished copy: %s ends without waiting for it", who(c, touch));
        break;
    case CPU_DIVISION_OVERFLOW:
        report_fault(c, touch.site, "division overflow: %s divides the least integer by -1", who(c, touch));
        break;
    default: report_fault(c, touch.site, "unreachable code: %s has reached it", who(c, touch));
    }
    job_stop(c->dispatch->job);
}
