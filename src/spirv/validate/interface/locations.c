/* Measuring how many locations and components each type takes, and claiming them one variable at a time. */
#include "spirv/validate/interface/locations.h"

/* No device has nearly so many locations or streams. Those past them are not compared, which bounds the work. */
enum { MAX_LOCATIONS = 4096, MAX_STREAMS = 16, COMPONENTS = 4 };

/* Variables can collide only in one space. */
enum { SPACE_INPUT = 1, SPACE_PATCH = 2, SPACE_SECOND_SOURCE = 4, SPACE_STREAM = 8 };

typedef struct Location {
    const EntryPoint *entry; /* The last to use it. */
    Id owners[COMPONENTS];
} Location;

typedef struct Footprint {
    uint32_t locations; /* At most MAX_LOCATIONS. */
    /* For a scalar or a vector, or arrays of them: the components and the locations of each. Else 0. */
    uint32_t components, step;
    Type unplaceable; /* A type within that no location can hold, or a struct whose members have their own. */
} Footprint;

struct Locations {
    Footprint *footprints; /* By type. */
    Map numbers;           /* By space and location: an index into `used`, plus one. */
    VEC(Location) used;
};

/* A variable being placed. */
typedef struct Claim {
    Locations *all;
    const EntryPoint *entry;
    Inst variable;
    uint32_t space;
} Claim;

static Footprint *footprint_of(const Checker *c, const Locations *all, Type type)
{
    return &all->footprints[type_index(c, type)];
}

static uint32_t capped(uint64_t locations)
{
    return (uint32_t)MIN(locations, MAX_LOCATIONS);
}

static Footprint measure_struct(const Checker *c, const Locations *all, Type type)
{
    Footprint footprint = {0};
    if (has_decoration_anywhere(c->annotations, type->id, DecorationLocation))
        footprint.unplaceable = type;
    for (uint32_t i = 0; i < type->count && !footprint.unplaceable; i++) {
        const Footprint *member = footprint_of(c, all, member_type(c, type, i));
        footprint.locations = capped(footprint.locations + member->locations);
        footprint.unplaceable = member->unplaceable;
    }
    return footprint;
}

static Footprint measure(const Checker *c, const Locations *all, Type type)
{
    const Footprint *element = footprint_of(c, all, type->element);
    uint32_t repeated = capped((uint64_t)element->locations * MAX(type->count, 1));
    if (type_is(type, NUMBERS)) {
        uint32_t components = capped(type->count) * (type->width == 64 ? 2 : 1);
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

static Location *location_at(Checker *c, const Claim *claim, uint32_t index)
{
    uint32_t *number = map_at(c->arena, &claim->all->numbers, pair_key(claim->space, index));
    if (!*number) {
        vec_push(c->arena, &claim->all->used, (Location){0});
        *number = claim->all->used.count;
    }
    Location *location = &claim->all->used.items[*number - 1];
    if (location->entry != claim->entry)
        *location = (Location){.entry = claim->entry};
    return location;
}

static bool claim_components(Checker *c, const Claim *claim, uint64_t first, uint64_t count)
{
    Id id = inst_result(claim->variable);
    bool is_input = claim->variable[Variable_StorageClass] == StorageClassInput;
    Location *location = NULL;
    uint64_t end = claim->space < MAX_STREAMS * SPACE_STREAM ? MIN(first + count, MAX_LOCATIONS * COMPONENTS) : 0;
    for (uint64_t at = first; at < end; at++) {
        if (!location || at % COMPONENTS == 0)
            location = location_at(c, claim, (uint32_t)at / COMPONENTS);
        Id *owner = &location->owners[at % COMPONENTS];
        if (*owner) {
            reject(citing(c, is_input ? "StandaloneSpirv-OpEntryPoint-08721" : "StandaloneSpirv-OpEntryPoint-08722"),
                   claim->variable, WHOLE_INST, "%s needs component %u of %s location %u, which %s has", id_name(c, id),
                   (uint32_t)at % COMPONENTS, is_input ? "input" : "output", (uint32_t)at / COMPONENTS,
                   id_name(c, *owner));
            note_defined(c, *owner);
            return false;
        }
        *owner = id;
    }
    return true;
}

/* Each element of an array starts a location, at the same component. */
static void claim_type(Checker *c, const Claim *claim, Type type, const AnnotationList *decorations)
{
    uint64_t location = annotation_value(annotation_find(decorations, DecorationLocation), 0);
    uint32_t component = annotation_value(annotation_find(decorations, DecorationComponent), 0);
    const Footprint *footprint = footprint_of(c, claim->all, type);
    Type unplaceable = footprint->unplaceable;
    Id id = inst_result(claim->variable);
    if (unplaceable && unplaceable->opcode == OpTypeStruct)
        reject(citing(c, "StandaloneSpirv-Location-04918"), claim->variable, WHOLE_INST,
               "%s has its place from outside, so the members of %s cannot have a Location", id_name(c, id),
               type_text(c, unplaceable));
    else if (unplaceable)
        reject(c, claim->variable, RESULT_TYPE, "%s holds %s, which cannot have a location", id_name(c, id),
               a_type(c, unplaceable));
    else if (!footprint->components)
        claim_components(c, claim, location * COMPONENTS, footprint->locations * COMPONENTS);
    else
        for (uint32_t i = 0; i < footprint->locations; i += footprint->step)
            if (!claim_components(c, claim, (location + i) * COMPONENTS + component, footprint->components))
                break;
}

static void claim_members(Checker *c, const Claim *claim, Type block)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const AnnotationList *decorations = member_decorations_of(c->annotations, block->id, i);
        if (annotation_find(decorations, DecorationLocation))
            claim_type(c, claim, member_type(c, block, i), decorations);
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

static uint32_t space_of(const Checker *c, uint32_t model, Id id, bool is_input)
{
    bool has_streams = model == ExecutionModelGeometry && !is_input;
    uint32_t stream = has_streams ? decoration_value(c->annotations, id, DecorationStream, 0) : 0;
    bool second_source = decoration_value(c->annotations, id, DecorationIndex, 0) == 1;
    return MIN(stream, MAX_STREAMS) * SPACE_STREAM | (second_source ? SPACE_SECOND_SOURCE : 0) |
           (decorated(c, id, DecorationPatch) ? SPACE_PATCH : 0) | (is_input ? SPACE_INPUT : 0);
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
    Claim claim = {locations, entry, variable, space_of(c, entry->model, id, is_input)};
    if (decorated(c, id, DecorationLocation))
        claim_type(c, &claim, type, decorations_of(c->annotations, id));
    else if (decorated(c, type->id, DecorationBlock))
        claim_members(c, &claim, type);
    else
        reject(citing(c, type->opcode == OpTypeStruct ? "StandaloneSpirv-Location-04917"
                                                      : "StandaloneSpirv-Location-04916"),
               variable, WHOLE_INST, "the %s %s needs a Location", is_input ? "input" : "output", id_name(c, id));
}
