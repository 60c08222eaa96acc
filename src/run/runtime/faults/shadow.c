/* Remembers, for each cell of memory, the accesses that a later one could race with.
 *
 * As in FastTrack (Flanagan and Freund, 2009), one access is nearly always enough, and the cell then holds just its
 * stamp. Accesses that are not ordered among themselves, such as the reads of many invocations, go in a history until a
 * write or a barrier settles them. When a workgroup ends without releasing its accesses to the others, nothing can ever
 * be ordered after them: one of each kind then stands for them all, and most histories shrink back into their cells.
 *
 * A page has cells as large as the accesses to it allow, so a buffer of words costs at most twice its size. While only
 * whole vectors access a page, each lane at its own record, the page is compressed: one cell holds the stamp of lane 0
 * for a field of all the vector's records, and the others' follow from it. */
#include "run/runtime/faults/finder.h"

enum { PAGE_BITS = 10, PAGE_BYTES = 1 << PAGE_BITS, LARGEST_CELL = 8, FIRST_CAPACITY = 4 };
/* A cell with this bit holds a history's index. */
#define HISTORY ((Stamp)1 << 63)

typedef struct ShadowPage {
    Stamp *cells;
    uint8_t cell_bits;
    uint8_t record_bits; /* Of the records' size in a compressed page, plus one; or else 0. */
} ShadowPage;

typedef struct History {
    VEC(Stamp) stamps;
    uint32_t first_peer; /* From here on the accesses are of one kind, and so cannot race with a further one. */
    bool is_listed;      /* In `changed`. */
    Stamp *cell;         /* NULL while it is spare. */
} History;

typedef struct Shadow {
    VEC(History) histories;
    Words spare;
    Words changed;          /* The histories of buffers that this workgroup has added to. */
    uint32_t *kinds;        /* By site. Accesses of one kind race with the same others. */
    uint64_t *seen, search; /* By slot: the last search that met it. */
} Shadow;

enum { WRITES = 1, IS_PRIVATE = 2, ATOMIC = 4, ASYNCHRONOUS = 8, SCOPE_UNIT = 16, SIZE_UNIT = 64 };

Shadow *shadow_new(FaultFinder *c)
{
    const CpuDescription *description = c->description;
    Shadow *shadow = NEW(c->arena, Shadow);
    shadow->seen = NEW_ARRAY(c->arena, uint64_t, description->chunks * description->lanes);
    shadow->kinds = NEW_ARRAY(c->arena, uint32_t, description->site_count);
    for (uint32_t i = 0; i < description->site_count; i++) {
        const CpuSite *site = site_at(c, i);
        shadow->kinds[i] = (site->kind == CPU_SEE_WRITE ? WRITES : 0) | (site->semantics.is_private ? IS_PRIVATE : 0) |
                           (site->semantics.copiers ? ASYNCHRONOUS : 0) |
                           (site->atomic ? ATOMIC + site->semantics.scope * SCOPE_UNIT + site->size * SIZE_UNIT : 0);
    }
    return shadow;
}

static uint32_t kind_of(const FaultFinder *c, Stamp stamp)
{
    return c->shadow->kinds[stamp & low_bits(c->slot_shift)];
}

static bool is_plain_write(uint32_t kind)
{
    return (kind & (WRITES | ATOMIC)) == WRITES;
}

static bool may_race(const FaultFinder *c, Touch one, Touch other)
{
    const CpuSite *first = site_at(c, one.site), *second = site_at(c, other.site);
    if (first->kind == CPU_SEE_READ && second->kind == CPU_SEE_READ)
        return false;
    return !first->atomic || !second->atomic || first->size != second->size ||
           MIN(first->semantics.scope, second->semantics.scope) < scope_between(c, one, other);
}

static History *history_in(const FaultFinder *c, const Stamp *cell)
{
    return &c->shadow->histories.items[*cell & ~HISTORY];
}

static History *new_history(FaultFinder *c, Stamp *cell)
{
    Shadow *shadow = c->shadow;
    if (!shadow->spare.count) {
        vec_push(c->arena, &shadow->spare, shadow->histories.count);
        vec_push(c->arena, &shadow->histories, (History){0});
    }
    *cell = HISTORY | vec_pop(&shadow->spare);
    History *history = history_in(c, cell);
    history->cell = cell;
    history->stamps.count = history->first_peer = 0;
    return history;
}

static void end_history(FaultFinder *c, Stamp *cell, Stamp remaining)
{
    history_in(c, cell)->cell = NULL;
    vec_push(c->arena, &c->shadow->spare, (uint32_t)*cell);
    *cell = remaining;
}

/* Of several peers by one invocation, the last is the hardest to order. */
static void drop_repeats(const FaultFinder *c, History *history)
{
    Shadow *shadow = c->shadow;
    Stamp *stamps = history->stamps.items;
    uint32_t count = history->stamps.count, first = count, kept = count;
    shadow->search++;
    for (; first > history->first_peer && stamps[first - 1] >= c->group_start; first--) {
        uint64_t *seen = &shadow->seen[touch_of(c, stamps[first - 1]).slot];
        if (*seen != shadow->search)
            stamps[--kept] = stamps[first - 1];
        *seen = shadow->search;
    }
    memmove(stamps + first, stamps + kept, (count - kept) * sizeof *stamps);
    history->stamps.count = first + count - kept;
}

static void add_to_history(FaultFinder *c, const WatchedRegion *region, History *history, Stamp stamp)
{
    if (history->stamps.count == history->stamps.capacity && history->stamps.count > FIRST_CAPACITY) {
        drop_repeats(c, history);
        vec_reserve(c->arena, &history->stamps, history->stamps.count);
    }
    vec_push(c->arena, &history->stamps, stamp);
    if (region->storage != CPU_LOCAL_STORAGE && !history->is_listed) {
        history->is_listed = true;
        vec_push(c->arena, &c->shadow->changed, (uint32_t)*history->cell);
    }
}

static bool is_passed_on(const FaultFinder *c, CpuStorage storage, const Stamp *earlier, uint32_t newer, Touch later)
{
    Touch first = touch_of(c, *earlier);
    for (uint32_t i = newer; i > 0; i--) {
        Touch between = touch_of(c, earlier[i]);
        if (may_race(c, first, between) && order_holds_through(c, storage, first, between, later))
            return true;
    }
    return false;
}

/* Reports a race, and returns whether the earlier access must still be remembered beside the later. In its history,
 * `newer` accesses follow the earlier. */
static bool judge(FaultFinder *c, uint32_t region, uint64_t offset, const Stamp *earlier, uint32_t newer, Stamp later)
{
    Touch first = touch_of(c, *earlier), second = touch_of(c, later);
    bool conflicts = may_race(c, first, second), same_kind = kind_of(c, *earlier) == kind_of(c, later);
    bool is_ordered = (conflicts || same_kind) && order_holds(c, c->regions[region].storage, first, second);
    is_ordered = is_ordered || (conflicts && is_passed_on(c, c->regions[region].storage, earlier, newer, second));
    if (conflicts && !is_ordered && !c->calls_left)
        report_race(c, region, offset, first, second);
    return !is_ordered || !(same_kind || is_plain_write(kind_of(c, later)));
}

static bool are_peers(const FaultFinder *c, Stamp one, Stamp other)
{
    uint32_t kind = kind_of(c, one);
    if (kind != kind_of(c, other) || is_plain_write(kind) || kind & ASYNCHRONOUS)
        return false;
    Touch first = touch_of(c, one);
    return !(kind & ATOMIC) || site_at(c, first.site)->semantics.scope >= scope_between(c, first, touch_of(c, other));
}

static void extend_history(FaultFinder *c, uint32_t region, uint64_t offset, Stamp *cell, Stamp stamp)
{
    History *history = history_in(c, cell);
    Stamp *stamps = history->stamps.items;
    if (are_peers(c, vec_last(&history->stamps), stamp)) {
        for (uint32_t i = 0; i < history->first_peer; i++)
            judge(c, region, offset, &stamps[i], history->stamps.count - 1 - i, stamp);
    } else {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < history->stamps.count; i++)
            if (judge(c, region, offset, &stamps[i], history->stamps.count - 1 - i, stamp))
                stamps[kept++] = stamps[i];
        history->stamps.count = history->first_peer = kept;
    }
    if (history->stamps.count)
        add_to_history(c, &c->regions[region], history, stamp);
    else
        end_history(c, cell, stamp);
}

static void copy_history(FaultFinder *c, const WatchedRegion *region, Stamp *cell)
{
    Stamp original = *cell;
    History *copy = new_history(c, cell);
    const History *history = history_in(c, &original);
    vec_append(c->arena, &copy->stamps, history->stamps.items, history->stamps.count - 1);
    copy->first_peer = history->first_peer;
    add_to_history(c, region, copy, vec_last(&history->stamps));
}

static Stamp *vector_cell(const FaultFinder *c, const ShadowPage *page, uint32_t at)
{
    uint32_t record_bits = page->record_bits - 1u, vector = chunk_of(c, at >> record_bits);
    return &page->cells[(vector << record_bits | (at & low_bits(record_bits))) >> page->cell_bits];
}

static Stamp stamp_in_page(const FaultFinder *c, const ShadowPage *page, uint32_t at)
{
    if (!page->record_bits)
        return page->cells[at >> page->cell_bits];
    Stamp first = *vector_cell(c, page, at), lane = (at >> (page->record_bits - 1)) % c->description->lanes;
    return first ? first + (lane << c->slot_shift) : 0;
}

/* Makes the page, or makes it anew without compression, with cells of at most this size. */
static void fit_page(FaultFinder *c, const WatchedRegion *region, ShadowPage *page, uint32_t cell_bits)
{
    cell_bits = page->cells ? MIN(cell_bits, page->cell_bits) : cell_bits;
    uint32_t count = PAGE_BYTES >> cell_bits;
    Stamp *cells = NEW_ARRAY(c->arena, Stamp, count);
    for (uint32_t i = 0; page->cells && i < count; i++) {
        cells[i] = stamp_in_page(c, page, i << cell_bits);
        if (cells[i] & HISTORY)
            copy_history(c, region, &cells[i]);
    }
    for (uint32_t i = 0; page->cells && !page->record_bits && i < (uint32_t)PAGE_BYTES >> page->cell_bits; i++)
        if (page->cells[i] & HISTORY)
            end_history(c, &page->cells[i], 0);
    *page = (ShadowPage){cells, (uint8_t)cell_bits};
}

static ShadowPage *pages_of(FaultFinder *c, WatchedRegion *region)
{
    if (!region->pages)
        region->pages = NEW_ARRAY(c->arena, ShadowPage, region->size / PAGE_BYTES + 1);
    return region->pages;
}

/* The stamps below it no longer matter. */
static Stamp forgotten_in(const FaultFinder *c, const WatchedRegion *region)
{
    return region->storage == CPU_LOCAL_STORAGE ? c->settled : 1;
}

/* The bits in which an earlier stamp must agree for this one simply to replace it. A plain write replaces any access of
 * its own invocation, unless one of them may be an asynchronous copy's. */
static Stamp replacing_bits(const FaultFinder *c, Stamp stamp)
{
    Stamp group_and_slot = ~low_bits(c->group_shift) | (low_bits(c->epoch_shift) & ~low_bits(c->slot_shift));
    return is_plain_write(kind_of(c, stamp)) && !c->copies ? group_and_slot : UINT64_MAX;
}

/* Whether the later adds nothing: it is a read, and whatever races with it also races with the earlier. So does a plain
 * access of the same invocation and epoch, and a plain read that can never be ordered. */
static bool is_implied(const FaultFinder *c, Stamp earlier, Stamp later)
{
    uint32_t kind = kind_of(c, earlier);
    if (kind_of(c, later) & (WRITES | ASYNCHRONOUS) || kind & (ATOMIC | ASYNCHRONOUS) ||
        kind_of(c, later) & ~kind & IS_PRIVATE)
        return false;
    return earlier >> c->slot_shift == later >> c->slot_shift ||
           (!(kind & WRITES) && earlier >= c->unpublished && earlier < c->group_start);
}

/* For a page that is not compressed, in which each lane has the next cell. */
static bool replace_in_row(const FaultFinder *c, const WatchedRegion *region, Stamp *cells, Stamp first)
{
    Stamp forgotten = forgotten_in(c, region), replacing = replacing_bits(c, first), step = (Stamp)1 << c->slot_shift;
    uint32_t lanes = c->description->lanes;
    for (uint32_t lane = 0; lane < lanes; lane++)
        if (cells[lane] >= forgotten && (cells[lane] ^ (first + lane * step)) & replacing)
            return false;
    for (uint32_t lane = 0; lane < lanes; lane++)
        cells[lane] = first + lane * step;
    return true;
}

bool shadow_access_records(FaultFinder *c, Touch touch, uint32_t index, uint64_t offset, uint64_t stride)
{
    WatchedRegion *region = &c->regions[index];
    const CpuSite *site = site_at(c, touch.site);
    uint64_t whole = stride * c->description->lanes;
    if (!is_power_of_two(stride) || stride < site->size || stride > PAGE_BYTES || whole > PAGE_BYTES ||
        (offset & (whole - 1)) >= stride || offset & (site->size - 1))
        return false;
    ShadowPage *page = &pages_of(c, region)[offset >> PAGE_BITS];
    uint8_t cell_bits = (uint8_t)__builtin_ctz(site->size), record_bits = (uint8_t)(__builtin_ctzll(stride) + 1);
    if (!page->cells)
        *page = (ShadowPage){NEW_ARRAY(c->arena, Stamp, chunk_of(c, PAGE_BYTES >> cell_bits)), cell_bits, record_bits};
    if (!page->record_bits && page->cell_bits == cell_bits && stride == site->size)
        return replace_in_row(c, region, &page->cells[offset % PAGE_BYTES >> cell_bits], stamp_of(c, touch));
    if (page->cell_bits != cell_bits || page->record_bits != record_bits)
        return false;
    Stamp *cell = vector_cell(c, page, offset % PAGE_BYTES), stamp = stamp_of(c, touch);
    if (*cell >= forgotten_in(c, region) && (*cell ^ stamp) & replacing_bits(c, stamp))
        return is_implied(c, *cell, stamp);
    *cell = stamp;
    return true;
}

static void record_slowly(FaultFinder *c, uint32_t region, uint64_t offset, Stamp *cell, Stamp stamp)
{
    Stamp old = *cell;
    if (old & HISTORY) {
        if (vec_last(&history_in(c, cell)->stamps) < forgotten_in(c, &c->regions[region]))
            end_history(c, cell, stamp);
        else
            extend_history(c, region, offset, cell, stamp);
        return;
    }
    if (is_implied(c, old, stamp))
        return;
    if (!judge(c, region, offset, &old, 0, stamp)) {
        *cell = stamp;
        return;
    }
    History *history = new_history(c, cell);
    vec_push(c->arena, &history->stamps, old);
    history->first_peer = !are_peers(c, old, stamp);
    add_to_history(c, &c->regions[region], history, stamp);
}

void shadow_access(FaultFinder *c, Touch touch, uint32_t index, uint64_t lanes, const uint64_t *offsets)
{
    WatchedRegion *region = &c->regions[index];
    ShadowPage *pages = pages_of(c, region);
    uint32_t size = site_at(c, touch.site)->size, slot_shift = c->slot_shift;
    Stamp first = stamp_of(c, touch), forgotten = forgotten_in(c, region), replacing = replacing_bits(c, first);
    EACH_LANE(lane, lanes) {
        Stamp stamp = first + ((Stamp)lane << slot_shift);
        for (uint64_t at = offsets[lane], end = at + size; at < end;) {
            ShadowPage *page = &pages[at >> PAGE_BITS];
            uint32_t cell_bits = (uint32_t)__builtin_ctzll(at | end | LARGEST_CELL);
            if (UNLIKELY(!page->cells || page->record_bits || cell_bits < page->cell_bits))
                fit_page(c, region, page, cell_bits);
            Stamp *cell = &page->cells[at % PAGE_BYTES >> page->cell_bits];
            if (*cell < forgotten || ((*cell ^ stamp) & replacing) == 0)
                *cell = stamp;
            else
                record_slowly(c, index, at, cell, stamp);
            at += (uint64_t)1 << page->cell_bits;
        }
    }
}

/* Keeps one of each kind among the accesses that can never be ordered, or a plain write for them all. */
static void shorten_history(FaultFinder *c, History *history)
{
    Stamp *stamps = history->stamps.items;
    uint32_t first = history->stamps.count;
    while (first && stamps[first - 1] >= c->unpublished)
        first--;
    uint32_t kept = first;
    for (uint32_t i = first; i < history->stamps.count; i++) {
        uint32_t kind = kind_of(c, stamps[i]);
        bool is_new = true;
        for (uint32_t j = first; j < kept; j++)
            is_new &= kind_of(c, stamps[j]) != kind && !is_plain_write(kind_of(c, stamps[j]));
        kept = is_new && is_plain_write(kind) ? first : kept;
        if (is_new)
            stamps[kept++] = stamps[i];
    }
    if (first < history->first_peer)
        history->first_peer = kept - 1;
    history->stamps.count = kept;
    if (kept == 1)
        end_history(c, history->cell, stamps[0]);
}

void shadow_end_group(FaultFinder *c)
{
    Shadow *shadow = c->shadow;
    while (shadow->changed.count) {
        History *history = &shadow->histories.items[vec_pop(&shadow->changed)];
        history->is_listed = false;
        if (history->cell)
            shorten_history(c, history);
    }
}
