/* Within each block, drops the stores that a later one overwrites, and makes one store of those that together set a
 * whole vector or array. It walks backward with a short list of the later stores that nothing has yet read. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

enum { MOST_STORES = 32 };

typedef struct LaterStores {
    Optimizer *o;
    OptNode *items[MOST_STORES]; /* The last in the block first. No two overlap. */
    uint32_t count;
} LaterStores;

/* Keeps those that cannot touch what the pointer points to; or with NULL, an image. */
static void keep_apart_from(LaterStores *later, const OptNode *pointer)
{
    Optimizer *o = later->o;
    MemorySpace space = pointer ? opt_space_of(o, pointer) : SPACE_SHARED;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < later->count && space != SPACE_UNKNOWN; at++) {
        const OptNode *stored = opt_pointer_of(o, later->items[at]);
        if (opt_space_of(o, stored) != space || (pointer && opt_overlap(o, stored, pointer) == OVERLAP_NONE))
            later->items[kept++] = later->items[at];
    }
    later->count = kept;
}

static bool is_overwritten(const LaterStores *later, const OptNode *store)
{
    const OptNode *pointer = opt_pointer_of(later->o, store);
    for (uint32_t at = 0; at < later->count; at++) {
        const OptNode *stored = opt_pointer_of(later->o, later->items[at]);
        Overlap overlap = opt_overlap(later->o, stored, pointer);
        if ((overlap == OVERLAP_SAME || overlap == OVERLAP_CONTAINS) && opt_pointee(later->o, stored->type))
            return true;
    }
    return false;
}

static bool are_siblings(const Optimizer *o, const OptNode *a, const OptNode *b)
{
    if (a->words[0] != b->words[0] || a->decorations != b->decorations)
        return false;
    for (uint32_t index = AccessChain_Base; index + 1 < opt_size(a); index++) {
        if (opt_operand(o, a, index) != opt_operand(o, b, index))
            return false;
    }
    return true;
}

/* The whole's type, if it is one that any storage class can take at once. */
static Id parent_type(const Optimizer *o, const OptNode *pointer)
{
    uint32_t count = opt_index_count(pointer);
    Id type = count && !o->has_addresses ? opt_type_after(o, pointer, count - 1) : 0;
    bool is_private = opt_space_of(o, pointer) <= SPACE_PRIVATE;
    return (is_private || opt_lanes(o, type)) && !opt_type_has(o, type, TRAIT_OPAQUE | TRAIT_NO_VALUES) ? type : 0;
}

/* If the newest of the list completes a whole, puts one store where the last of its parts was. */
static bool merge_parts(LaterStores *later)
{
    Optimizer *o = later->o;
    const OptNode *pointer = opt_pointer_of(o, later->items[later->count - 1]);
    Id type = parent_type(o, pointer);
    uint32_t count = opt_part_count(o, type), found = 0, values[MOST_STORES], places[MOST_STORES], index;
    for (uint32_t at = 0; count > 1 && count <= later->count && at < later->count; at++) {
        const OptNode *store = later->items[at], *other = opt_pointer_of(o, store);
        if (opt_size(store) == Store_MemoryAccess && are_siblings(o, pointer, other) &&
            opt_index_in(o, opt_operand(o, other, opt_size(other) - 1), type, &index)) {
            values[index] = store->words[Store_Object];
            places[found++] = at;
        }
    }
    if (!found || found != count)
        return false;
    OptNode *last = later->items[places[0]];
    Id whole = opt_add(o, last, OpCompositeConstruct, type, values, count)->id;
    opt_rewrite(o, last, OpStore, WORDS(opt_add_prefix(o, last, pointer, opt_index_count(pointer) - 1)->id, whole));
    while (--found) {
        opt_erase(later->items[places[found]]);
        later->count--;
        memmove((void *)&later->items[places[found]], (void *)&later->items[places[found] + 1],
                (later->count - places[found]) * sizeof *later->items);
    }
    return true;
}

static bool visit(LaterStores *later, OptNode *node)
{
    Optimizer *o = later->o;
    bool is_plain = (node->opcode == OpLoad || node->opcode == OpStore) && opt_is_plain_access(o, node);
    if (!is_plain) {
        if (node->effects & EFFECT_WRITES || inst_entry(node->words)->inst_class != ClassImage)
            later->count = 0;
        keep_apart_from(later, NULL);
        return false;
    }
    const OptNode *pointer = opt_pointer_of(o, node);
    if (node->opcode == OpStore && is_overwritten(later, node)) {
        opt_erase(node);
        return true;
    }
    keep_apart_from(later, pointer);
    if (node->opcode == OpLoad || opt_space_of(o, pointer) >= SPACE_COUNT)
        return false;
    if (later->count == MOST_STORES)
        later->count = 0;
    later->items[later->count++] = node;
    return merge_parts(later);
}

bool opt_combine_stores(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        LaterStores later;
        later.o = o;
        later.count = 0;
        for (OptNode *node = block->label.previous, *previous; node != &block->label; node = previous) {
            previous = node->previous;
            if (node->opcode == OpStore || (later.count && node->effects & (EFFECT_READS | EFFECT_WRITES)))
                changed |= visit(&later, node);
        }
    }
    return changed;
}
