/* Measures how many locations and components each type takes, and finds the variables that collide.
 *
 * Each variable or block member claims a range of locations. An entry point's claims are sorted by their starts and
 * swept once, so an array costs the same whatever its length. */
#include "spirv/validate/interface/locations.h"

#include "base/sort.h"

#include <assert.h>
#include <inttypes.h>

/* An element takes at most two locations. So within a claim the same components are taken at every even location, and
 * the same at every odd one. A lane is one component of the even or of the odd locations. */
enum { COMPONENTS = 4, LANES = 2 * COMPONENTS, ALL_COMPONENTS = (1 << COMPONENTS) - 1 };

/* Variables can collide only in one space, which is a stream and these. */
enum { SPACE_INPUT = 1, SPACE_PATCH = 2, SPACE_SECOND_SOURCE = 4 };

typedef struct Footprint {
    uint32_t locations; /* It stops at UINT32_MAX. */
    /* For a scalar or a vector, or arrays of them: the components and the locations of each. Else 0. */
    uint32_t components, step;
    Type unplaceable; /* A type within that no location can hold, or a struct whose members have their own. */
} Footprint;

typedef struct Claim {
    Inst variable;
    uint32_t space; /* An index into `spaces`. */
    uint32_t lanes; /* A bit for each. */
    uint64_t first, end;
} Claim;

typedef struct Space {
    const EntryPoint *entry;      /* The last to use it. */
    const Claim *furthest[LANES]; /* Of the claims swept so far, the one that ends last. */
} Space;

struct Locations {
    Footprint *footprints; /* By type. */
    Map space_numbers;     /* By stream and SPACE_ bits: an index into `spaces`, plus one. */
    VEC(Space) spaces;
    VEC(Claim) claims; /* Those of one entry point, in the order of its interface. */
};

static Footprint *footprint_of(const Checker *c, const Locations *all, Type type)
{
    return &all->footprints[type_index(c, type)];
}

static uint32_t capped(uint64_t locations)
{
    return (uint32_t)MIN(locations, UINT32_MAX);
}

static Footprint measure_struct(const Checker *c, const Locations *all, Type type)
{
    Footprint footprint = {0};
    if (has_decoration_anywhere(c->annotations, type->id, DecorationLocation))
        footprint.unplaceable = type;
    for (uint32_t i = 0; i < type->count && !footprint.unplaceable; i++) {
        const Footprint *member = footprint_of(c, all, member_type(c, type, i));
        footprint.locations = capped((uint64_t)footprint.locations + member->locations);
        footprint.unplaceable = member->unplaceable;
    }
    return footprint;
}

static Footprint measure(const Checker *c, const Locations *all, Type type)
{
    const Footprint *element = footprint_of(c, all, type->element);
    uint32_t repeated = capped((uint64_t)element->locations * MAX(type->count, 1));
    if (type_is(type, NUMBERS)) {
        uint32_t components = MIN(type->count, COMPONENTS) * (type->width == 64 ? 2 : 1);
        uint32_t locations = type->width == 64 && type->count > 2 ? 2 : 1;
        return (Footprint){.locations = locations, .components = components, .step = locations};
    }
    switch (type->opcode) {
    case OpTypeMatrix: return (Footprint){.locations = repeated};
    case OpTypeArray: return (Footprint){repeated, element->components, element->step, element->unplaceable};
    case OpTypeStruct: return measure_struct(c, all, type);
    default: return (Footprint){.unplaceable = type};
    }
}

Locations *locations_new(Checker *c)
{
    Locations *all = NEW(c->arena, Locations);
    all->footprints = NEW_ARRAY(c->arena, Footprint, c->type_count + 1);
    for (uint32_t i = 0; i < c->type_count; i++)
        all->footprints[i] = measure(c, all, &c->types[i]);
    return all;
}

/* Each element of an array starts a location, at the same component. */
static uint32_t lanes_of(const Footprint *footprint, uint32_t location, uint32_t component)
{
    assert(footprint->components <= LANES && footprint->step <= 2);
    uint32_t taken = ((1u << footprint->components) - 1) << MIN(component, COMPONENTS);
    uint32_t first = footprint->components ? taken & ALL_COMPONENTS : ALL_COMPONENTS;
    uint32_t second = footprint->step == 2 ? taken >> COMPONENTS & ALL_COMPONENTS : first;
    return location % 2 ? second | first << COMPONENTS : first | second << COMPONENTS;
}

/* `claim` has its variable and its space. */
static void claim_type(Checker *c, Locations *all, const Claim *claim, Type type, const AnnotationList *decorations)
{
    uint32_t location = annotation_value(annotation_find(decorations, DecorationLocation), 0);
    uint32_t component = annotation_value(annotation_find(decorations, DecorationComponent), 0);
    const Footprint *footprint = footprint_of(c, all, type);
    Type unplaceable = footprint->unplaceable;
    Id id = inst_result(claim->variable);
    if (unplaceable && unplaceable->opcode == OpTypeStruct)
        reject(citing(c, "StandaloneSpirv-Location-04918"), claim->variable, WHOLE_INST,
               "%s has its place from outside, so the members of %s cannot have a Location", id_name(c, id),
               type_text(c, unplaceable));
    else if (unplaceable)
        reject(c, claim->variable, RESULT_TYPE, "%s holds %s, which cannot have a location", id_name(c, id),
               a_type(c, unplaceable));
    else
        vec_push(c->arena, &all->claims,
                 (Claim){claim->variable, claim->space, lanes_of(footprint, location, component), location,
                         (uint64_t)location + footprint->locations});
}

static void claim_members(Checker *c, Locations *all, const Claim *claim, Type block)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const AnnotationList *decorations = member_decorations_of(c->annotations, block->id, i);
        if (annotation_find(decorations, DecorationLocation))
            claim_type(c, all, claim, member_type(c, block, i), decorations);
        else
            reject(citing(c, "StandaloneSpirv-Location-04919"), claim->variable, WHOLE_INST,
                   "%s has no Location, so each member of its block needs one, but member %u has none",
                   id_name(c, inst_result(claim->variable)), i);
    }
}

/* Whether the variable is an array with an element for each vertex, which share their locations. */
static bool is_per_vertex(const Checker *c, uint32_t model, Id id, bool is_input)
{
    switch (model) {
    case ExecutionModelTessellationControl: return !decorated(c, id, DecorationPatch);
    case ExecutionModelTessellationEvaluation: return is_input && !decorated(c, id, DecorationPatch);
    case ExecutionModelGeometry: return is_input;
    default: return is_input && decorated(c, id, DecorationPerVertexKHR);
    }
}

static uint32_t space_of(Checker *c, Locations *all, uint32_t model, Id id, bool is_input)
{
    bool has_streams = model == ExecutionModelGeometry && !is_input;
    uint32_t stream = has_streams ? decoration_value(c->annotations, id, DecorationStream, 0) : 0;
    bool second_source = decoration_value(c->annotations, id, DecorationIndex, 0) == 1;
    uint32_t bits = (second_source ? SPACE_SECOND_SOURCE : 0) | (decorated(c, id, DecorationPatch) ? SPACE_PATCH : 0) |
                    (is_input ? SPACE_INPUT : 0);
    uint32_t *number = map_at(c->arena, &all->space_numbers, pair_key(stream, bits));
    if (!*number) {
        vec_push(c->arena, &all->spaces, (Space){0});
        *number = all->spaces.count;
    }
    return *number - 1;
}

static void check_fragment_decorations(Checker *c, uint32_t model, Inst variable)
{
    Id id = inst_result(variable);
    if (model != ExecutionModelFragment && decorated(c, id, DecorationIndex))
        reject(c, variable, WHOLE_INST, "%s has an Index, which is for a fragment shader's outputs", id_name(c, id));
    if (!decorated(c, id, DecorationPerVertexKHR))
        return;
    if (model != ExecutionModelFragment)
        reject(citing(c, "StandaloneSpirv-PerVertexKHR-06777"), variable, WHOLE_INST,
               "%s is PerVertexKHR, which is for a fragment shader's inputs", id_name(c, id));
    else if (!is_any_array(variable_type(c, variable)))
        reject(citing(c, "StandaloneSpirv-Input-06778"), variable, RESULT_TYPE,
               "%s is PerVertexKHR, and so must be an array", id_name(c, id));
}

void claim_locations(Checker *c, Locations *locations, const EntryPoint *entry, Inst variable)
{
    Id id = inst_result(variable);
    if (entry->model > ExecutionModelFragment || decorated(c, id, DecorationBuiltIn))
        return;
    check_fragment_decorations(c, entry->model, variable);

    bool is_input = variable[Variable_StorageClass] == StorageClassInput;
    Type type = variable_type(c, variable);
    if (is_per_vertex(c, entry->model, id, is_input))
        type = without_array(type);
    if (has_decoration_anywhere(c->annotations, type->id, DecorationBuiltIn))
        return;
    Claim claim = {variable, space_of(c, locations, entry->model, id, is_input)};
    if (decorated(c, id, DecorationLocation))
        claim_type(c, locations, &claim, type, decorations_of(c->annotations, id));
    else if (decorated(c, type->id, DecorationBlock))
        claim_members(c, locations, &claim, type);
    else
        reject(citing(c, type->opcode == OpTypeStruct ? "StandaloneSpirv-Location-04917"
                                                      : "StandaloneSpirv-Location-04916"),
               variable, WHOLE_INST, "the %s %s needs a Location", is_input ? "input" : "output", id_name(c, id));
}

/* The fault is that of the later one in the interface. */
COLD static void reject_collision(Checker *c, const Claim *a, const Claim *b, uint64_t location, uint32_t component)
{
    Inst variable = MAX(a, b)->variable;
    Id owner = inst_result(MIN(a, b)->variable);
    bool is_input = variable[Variable_StorageClass] == StorageClassInput;
    reject(citing(c, is_input ? "StandaloneSpirv-OpEntryPoint-08721" : "StandaloneSpirv-OpEntryPoint-08722"), variable,
           WHOLE_INST, "%s needs component %u of %s location %" PRIu64 ", which %s has",
           id_name(c, inst_result(variable)), component, is_input ? "input" : "output", location, id_name(c, owner));
    note_defined(c, owner);
}

/* No claim that was swept before this one starts after it. */
static void sweep_claim(Checker *c, Space *space, const Claim *claim)
{
    for (uint64_t location = claim->first; location < MIN(claim->first + 2, claim->end); location++) {
        for (uint32_t component = 0; component < COMPONENTS; component++) {
            uint32_t lane = location % 2 * COMPONENTS + component;
            const Claim *furthest = space->furthest[lane];
            if (!(claim->lanes >> lane & 1))
                continue;
            if (furthest && location < furthest->end)
                reject_collision(c, claim, furthest, location, component);
            if (!furthest || furthest->end < claim->end)
                space->furthest[lane] = claim;
        }
    }
}

void check_claims(Checker *c, Locations *locations, const EntryPoint *entry)
{
    uint32_t count = locations->claims.count;
    uint64_t *order = NEW_UNSET(c->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = pair_key((uint32_t)locations->claims.items[i].first, i);
    sort_numbers(c->arena, order, count);
    for (uint32_t i = 0; i < count; i++) {
        const Claim *claim = &locations->claims.items[(uint32_t)order[i]];
        Space *space = &locations->spaces.items[claim->space];
        if (space->entry != entry)
            *space = (Space){.entry = entry};
        sweep_claim(c, space, claim);
    }
    locations->claims.count = 0;
}
