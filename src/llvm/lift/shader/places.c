/* Lists the places in a variable that a computed address may lead to.
 *
 * All that is known of the address is its remainder by the common divisor of its strides. The search takes that
 * congruence down through the type: a member shifts it, and an array reduces it by its own stride. */
#include "llvm/lift/shader/places.h"

/* The bytes from the start of `d.type` are `first` plus a multiple of `step`, and below `limit`. */
typedef struct Position {
    Descent d;
    VariablePlace place;
    uint64_t first, step, limit;
    bool is_row; /* Of a row-major matrix, which is still `d.type`. */
} Position;

typedef struct PlaceSearch {
    Arena *arena;
    const PlaceQuery *query;
    VariablePlaces places;
    uint32_t visits;
    bool lacks_offsets;
} PlaceSearch;

static void search(PlaceSearch *s, Position at);

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

uint64_t shader_common_step(const AddressTerm *terms)
{
    uint64_t step = 0;
    for (; terms; terms = terms->previous)
        step = common_divisor(descent_term_step(terms), step);
    return step;
}

static Position skip(Position at, uint64_t bytes)
{
    at.first = (at.first + at.step - bytes % at.step) % at.step;
    at.limit -= MIN(at.limit, bytes);
    at.place.offset += bytes;
    at.place.start += bytes;
    return at;
}

/* Whether a shader can store there at all: to no padding, and in shared memory only to whole numbers. */
static bool can_store(const PlaceQuery *query, uint64_t start)
{
    enum { MOST_BYTES = 64 };
    Descent d = query->variable;
    for (uint64_t at = 0; at < query->size && query->size <= MOST_BYTES;) {
        d.offset = (int64_t)(start + at);
        Innermost found = descent_innermost(d);
        if (found.is_padding)
            return false;
        at += shader_stored_type(d.f, found.type)->size - found.offset;
        if (query->is_shared && (found.offset || at > query->size))
            return false;
    }
    return true;
}

static bool is_wanted(const PlaceQuery *query, const Position *at, LirType stored)
{
    const Wanted *wanted = &query->wanted;
    if (at->is_row || (at->d.row_major && lir_is_vector(stored)))
        return false;
    if (wanted->type)
        return at->d.type == wanted->type;
    if (!wanted->form)
        return !lir_is_vector(stored) && !lir_is_aggregate(stored);
    return shader_fits(at->d.f, at->d.type, wanted->form) &&
           (query->size || lir_scalar_of(stored)->kind == lir_scalar_of(wanted->form)->kind);
}

/* An access of another type may start at any number, or within one that is wider. */
static void search_number(PlaceSearch *s, Position at, uint64_t size)
{
    const PlaceQuery *query = s->query;
    uint64_t unit = query->wanted.form && !lir_is_aggregate(query->wanted.form)
                        ? lir_scalar_of(query->wanted.form)->size
                        : query->size;
    for (uint64_t byte = at.first; unit && byte < MIN(size, at.limit); byte += at.step) {
        VariablePlace place = skip(at, byte).place;
        if (byte % unit == 0 && (!query->writes || can_store(query, place.start)))
            vec_push(s->arena, &s->places, place);
    }
}

/* To mention a member that a stage does not have would ask more of the device. */
static bool is_off_limits(const PlaceQuery *query, const Descent *d, uint32_t member)
{
    uint32_t built_in = shader_layout(d->f, d->type, (int32_t)member, DecorationBuiltIn);
    return shader_layout(d->f, d->type, (int32_t)member,
                         query->writes ? DecorationNonWritable : DecorationNonReadable) ||
           (built_in == BuiltInClipDistance && !legalize_states(d->f->l, CapabilityClipDistance)) ||
           (built_in == BuiltInCullDistance && !legalize_states(d->f->l, CapabilityCullDistance));
}

static void search_members(PlaceSearch *s, Position at, LirType stored)
{
    for (uint32_t i = 0; i < stored->count; i++) {
        if (s->query->size && is_off_limits(s->query, &at.d, i))
            continue;
        uint64_t start = (uint64_t)descent_member_offset(&at.d, stored, i);
        uint64_t next = i + 1 < stored->count ? (uint64_t)descent_member_offset(&at.d, stored, i + 1) : 0;
        Position member = skip(at, start);
        member.limit = next > start ? MIN(member.limit, next - start) : member.limit;
        descent_select_member(&member.d, i);
        search(s, member);
    }
}

static const PlaceLevel *add_level(PlaceSearch *s, const Position *at, uint64_t stride, bool is_computed)
{
    PlaceLevel level = {at->place.levels, at->place.offset, at->limit, stride, is_computed};
    return arena_copy(s->arena, &level, sizeof level);
}

static void search_element(PlaceSearch *s, Position at, uint64_t index, uint64_t stride)
{
    at.place.levels = add_level(s, &at, stride, false);
    at = skip(at, index * stride);
    at.limit = MIN(at.limit, stride);
    search(s, at);
}

/* `at` has the elements' type, and ends where they do. An access that is no part of an element may run from the last
 * ones into the next member, so each of those is a place of its own. */
static void search_elements(PlaceSearch *s, Position at, uint64_t stride, bool has_end)
{
    uint64_t count = (at.limit + stride - 1) / stride, size = s->query->size;
    uint64_t step = common_divisor(at.step, stride), latest_start = stride - step + at.first % step;
    uint64_t last = has_end && size && !s->query->is_described ? MIN((latest_start + size - 1) / stride, count) : 0;
    Position rest = at;
    rest.limit = MIN(at.limit, (count - last) * stride);
    if (rest.first + rest.step < rest.limit) {
        rest.place = (VariablePlace){add_level(s, &rest, stride, true), 0, rest.place.start};
        rest.step = step;
        rest.first %= rest.step;
        rest.limit = stride;
        search(s, rest);
    } else if (rest.first < rest.limit) {
        search_element(s, rest, rest.first / stride, stride);
    }
    for (uint64_t i = count - last; i < count; i++)
        search_element(s, at, i, stride);
}

static void search_array(PlaceSearch *s, Position at, LirType stored)
{
    Lifter *f = at.d.f;
    uint64_t stride = descent_stride(&at.d, stored), count = stored->count;
    bool has_end = descent_has_fixed_length(&at.d);
    if (at.d.row_major && built_opcode(f->b, at.d.type) == OpTypeMatrix) {
        at.is_row = !at.is_row;
        stride = at.is_row ? at.d.matrix_stride : stride;
        count = at.is_row ? stored->element->count : count;
        at.d.type = at.is_row ? at.d.type : shader_part_type(f, shader_part_type(f, at.d.type, 0), 0);
    } else {
        at.d.type = shader_part_type(f, at.d.type, 0);
    }
    s->lacks_offsets |= !stride || (!has_end && !at.d.is_explicit);
    at.limit = has_end ? MIN(at.limit, count * stride) : at.limit;
    if (!s->lacks_offsets)
        search_elements(s, at, stride, has_end);
}

static void search(PlaceSearch *s, Position at)
{
    enum { MOST_VISITS = 1 << 16, MOST_PLACES = 1 << 10 };
    const PlaceQuery *query = s->query;
    if (++s->visits > MOST_VISITS || s->places.count > MOST_PLACES)
        lift_refuse(at.d.f, "the computed address may lead to too many of the variable's parts to branch on");
    if (at.first >= at.limit || at.place.start + query->size > query->limit)
        return;
    LirType stored = shader_stored_type(at.d.f, at.d.type);
    bool is_composite = lir_is_vector(stored) || lir_is_aggregate(stored);
    bool may_start_within = is_composite && query->size && !query->is_described && at.step < stored->size;
    if (!at.first && !may_start_within && is_wanted(query, &at, stored) && (query->wanted.form || !query->size))
        vec_push(s->arena, &s->places, at.place);
    else if (stored->kind == LIR_TYPE_STRUCT)
        search_members(s, at, stored);
    else if (is_composite)
        search_array(s, at, stored);
    else if (query->size && shader_is_number(stored))
        search_number(s, at, stored->size);
}

/* Whether each typed index of the address has an array to step through. */
static bool has_strides(const VariablePlace *place, const AddressTerm *terms)
{
    for (; terms; terms = terms->previous) {
        const PlaceLevel *level = place->levels;
        while (level && level->stride != terms->stride)
            level = level->previous;
        if (terms->is_typed && !level)
            return false;
    }
    return true;
}

VariablePlaces shader_find_places(Arena *arena, const PlaceQuery *query)
{
    PlaceSearch s = {arena, query};
    int64_t remainder = query->address.offset % (int64_t)query->step;
    search(&s, (Position){query->variable, .first = (uint64_t)remainder + (remainder < 0 ? query->step : 0),
                          .step = query->step, .limit = query->limit});
    if (s.lacks_offsets)
        return (VariablePlaces){0};
    /* A described variable was indexed by its own type, and the optimizer moves only the constants. */
    VariablePlaces typed = {0};
    VEC_EACH(VariablePlace, place, &s.places)
        if (query->is_described && has_strides(place, query->address.terms))
            vec_push(arena, &typed, *place);
    return typed.count ? typed : s.places;
}
