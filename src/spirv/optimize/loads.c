/* Loads that need not be made: of what was just stored, or was loaded before and cannot have changed.
 *
 * Each space of memory has a chain of versions, as in LLVM's MemorySSA. A load walks back past the stores that cannot
 * touch what it reads, and is numbered with the version at which it stops. */
#include "spirv/optimize/simplifier.h"

enum { LONGEST_WALK = 32 };

void opt_write_memory(Simplifier *s, unsigned spaces, const OptNode *store)
{
    for (int space = 0; spaces >> space; space++) {
        if (!(spaces >> space & 1))
            continue;
        MemoryVersion version = {s->memory.versions[space], has_several_bits(spaces) ? NULL : store};
        s->memory.versions[space] = s->versions.count;
        vec_push(s->o->pass_arena, &s->versions, version);
    }
}

/* The oldest version that holds the same at the pointer. `overlap` is that of the store which made it. */
static uint32_t version_at(const Simplifier *s, const OptNode *pointer, MemorySpace space, Overlap *overlap)
{
    uint32_t at = space == SPACE_READ_ONLY ? 0 : s->memory.versions[space];
    for (int step = 0; step < LONGEST_WALK && s->versions.items[at].store; step++) {
        *overlap = opt_overlap(s->o, opt_pointer_of(s->o, s->versions.items[at].store), pointer);
        if (*overlap != OVERLAP_NONE)
            return at;
        at = s->versions.items[at].previous;
    }
    *overlap = OVERLAP_UNKNOWN;
    return at;
}

/* An input's components are read as one vector, which other loads then share. narrow.c undoes that for a lone one. */
static OptNode *load_whole_vector(Simplifier *s, const OptNode *load, const OptNode *pointer)
{
    Optimizer *o = s->o;
    uint32_t count = opt_index_count(pointer), lane;
    if (!count || opt_storage_class(o, pointer->type) != StorageClassInput || opt_size(load) > Load_MemoryAccess)
        return NULL;
    Id vector = opt_type_after(o, pointer, count - 1);
    if (!opt_lanes(o, vector) || opt_type_has(o, vector, TRAIT_NO_VALUES) ||
        !opt_index_in(o, opt_operand(o, pointer, opt_size(pointer) - 1), vector, &lane))
        return NULL;
    const OptNode *whole = opt_base_of(o, pointer);
    if (count > 1)
        whole = opt_make(s, OpAccessChain, opt_pointer_type(o, StorageClassInput, vector),
                         pointer->words + AccessChain_Base, count);
    Id loaded = opt_make(s, OpLoad, vector, WORDS(whole->id))->id;
    return opt_make(s, OpCompositeExtract, load->type, WORDS(loaded, lane));
}

OptNode *opt_simplify_load(Simplifier *s, OptNode *load)
{
    Optimizer *o = s->o;
    const OptNode *pointer = opt_pointer_of(o, load);
    MemorySpace space = opt_space_of(o, pointer);
    if (space == SPACE_UNKNOWN || !opt_is_plain_access(o, load))
        return NULL;
    OptNode *component = load_whole_vector(s, load, pointer);
    if (component)
        return component;
    Overlap overlap;
    uint32_t version = version_at(s, pointer, space, &overlap);
    if (overlap == OVERLAP_UNKNOWN)
        return opt_find_equal(s, load, version);
    const OptNode *store = s->versions.items[version].store;
    OptNode *stored = opt_operand(o, store, Store_Object);
    if (overlap == OVERLAP_SAME)
        return stored->type == load->type ? stored : NULL;
    opt_begin(o);
    opt_push(o, stored->id);
    uint32_t first = opt_index_count(opt_pointer_of(o, store));
    if (stored->type == opt_type_after(o, pointer, first) && !opt_type_has(o, stored->type, TRAIT_NO_VALUES) &&
        opt_push_path(o, pointer, first, opt_index_count(pointer)))
        return opt_make(s, OpCompositeExtract, load->type, PUSHED(o));
    return opt_find_equal(s, load, version);
}

bool opt_is_redundant_store(Simplifier *s, const OptNode *store)
{
    Optimizer *o = s->o;
    const OptNode *pointer = opt_pointer_of(o, store), *value = opt_operand(o, store, Store_Object);
    MemorySpace space = opt_space_of(o, pointer);
    if (space >= SPACE_COUNT || !opt_is_plain_access(o, store))
        return false;
    if (value->opcode == OpUndef)
        return space <= SPACE_PRIVATE;
    Overlap overlap;
    uint32_t version = version_at(s, pointer, space, &overlap);
    return overlap == OVERLAP_SAME && opt_operand(o, s->versions.items[version].store, Store_Object) == value;
}
