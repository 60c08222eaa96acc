/* Propagates copies of arrays. Front ends copy a constant or a uniform array into a variable to index it at run time.
 * The constant becomes the initializer of one variable for all such copies, and read-only memory is indexed in place.
 */
#include "spirv/optimize/locals.h"

enum { DEEPEST_COPY = 8 };

/* Whether a value holds, in whatever layout, the part of `whole` that the pushed indices select. */
static bool mirrors(Optimizer *o, const OptNode *value, const OptNode *whole, int depth)
{
    if (value->opcode == OpCopyLogical)
        value = opt_operand(o, value, CopyLogical_Operand);
    uint32_t count = o->operands.count;
    if (value->opcode == OpCompositeConstruct && depth < DEEPEST_COPY && !opt_lanes(o, value->type)) {
        Id type = whole->type;
        VEC_EACH(uint32_t, index, &o->operands)
            type = opt_part_type(o, type, *index);
        bool are_all = opt_part_count(o, type) == opt_part_count(o, value->type) &&
                       opt_type_opcode(o, type) == opt_type_opcode(o, value->type);
        for (uint32_t index = 0; are_all && index < opt_part_count(o, type); index++) {
            opt_push(o, index);
            are_all = mirrors(o, opt_operand(o, value, CompositeConstruct_Constituents + index), whole, depth + 1);
            o->operands.count = count;
        }
        return are_all;
    }
    for (; value->opcode == OpCompositeExtract; value = opt_operand(o, value, CompositeExtract_Composite)) {
        uint32_t own = opt_size(value) - CompositeExtract_Indexes;
        if (own > count || memcmp(value->words + CompositeExtract_Indexes, o->operands.items + count - own,
                                  own * sizeof(uint32_t)) != 0)
            return false;
        count -= own;
    }
    return value == whole && count == 0;
}

/* The load of read-only memory that a value is a copy of, or NULL. */
static const OptNode *source_of(Optimizer *o, const OptNode *value)
{
    const OptNode *load = value;
    for (int step = 0; step < 2 * DEEPEST_COPY; step++) {
        if (load->opcode == OpCopyLogical || load->opcode == OpCompositeExtract ||
            (load->opcode == OpCompositeConstruct && opt_size(load) > CompositeConstruct_Constituents))
            load = opt_operand(o, load, CompositeExtract_Composite);
    }
    if (load->opcode != OpLoad || opt_size(load) > Load_MemoryAccess || !opt_is_plain_access(o, load) ||
        opt_space_of(o, opt_pointer_of(o, load)) != SPACE_READ_ONLY || !opt_pointee(o, opt_pointer_of(o, load)->type))
        return NULL;
    opt_begin(o);
    return mirrors(o, value, load, 0) ? load : NULL;
}

static Id type_in_source(const Optimizer *o, const OptNode *source, const OptNode *chain)
{
    Id type = source->type;
    for (uint32_t at = 0; at < opt_index_count(chain); at++) {
        uint64_t index = 0;
        opt_bits_of(o, opt_operand(o, chain, AccessChain_Indexes + at), &index);
        type = opt_part_type(o, type, (uint32_t)index);
    }
    return type;
}

/* An array of descriptors needs a capability to be indexed at run time, and a sign that the index varies. */
static bool read_in_place(Optimizer *o, LocalVariable *local, const OptNode *value)
{
    const OptNode *source = source_of(o, value);
    if (!source || (opt_type_has(o, source->type, TRAIT_OPAQUE) && !o->options->legalize_hlsl))
        return false;
    const OptNode *pointer = opt_pointer_of(o, source);
    uint32_t storage_class = opt_storage_class(o, pointer->type);
    if (storage_class == StorageClassPushConstant ||
        (storage_class == StorageClassUniform && !opt_index_count(pointer) &&
         opt_type_opcode(o, source->type) == OpTypeArray))
        return false;
    for (uint32_t at = 1; at < local->accesses.count; at++) {
        const OptNode *load = local->accesses.items[at];
        if (type_in_source(o, source, opt_pointer_of(o, load)) != load->type)
            return false;
    }
    for (uint32_t at = 1; at < local->accesses.count; at++) {
        OptNode *load = local->accesses.items[at];
        const OptNode *chain = opt_pointer_of(o, load);
        Id type = opt_pointer_type(o, storage_class, load->type);
        opt_begin(o);
        opt_push(o, pointer->id);
        opt_push_words(o, chain, opt_is_chain(chain) ? AccessChain_Indexes : opt_size(chain));
        OptNode *in_place = opt_add(o, load, OpAccessChain, type, PUSHED(o));
        in_place->decorations = (pointer->decorations | chain->decorations) & OPT_NON_UNIFORM;
        opt_rewrite(o, load, OpLoad, WORDS(in_place->id));
    }
    opt_erase(local->accesses.items[0]);
    opt_drop_local(local);
    return true;
}

bool opt_forward_table(Locals *l, LocalVariable *local, Map *shared)
{
    Optimizer *o = l->o;
    OptNode *variable = local->node, *store = NULL;
    VEC_EACH(OptNode *, access, &local->accesses) {
        if ((*access)->opcode == OpStore && (store || opt_pointer_of(o, *access) != variable))
            return false;
        store = (*access)->opcode == OpStore ? *access : store;
    }
    bool has_initializer = opt_size(variable) > Variable_Initializer;
    if (store ? has_initializer && !opt_is_set_first(o, local) : !has_initializer)
        return false;
    const OptNode *value = store ? opt_operand(o, store, Store_Object) : opt_operand(o, variable, Variable_Initializer);
    if (!opcode_is_constant(value->opcode))
        return store && opt_is_set_first(o, local) && read_in_place(o, local, value);
    /* The start of a lifetime would undo an initializer, and a debugger must find each variable apart. */
    bool is_shared = !has_decoration(o->annotations, opt_decorated_as(o, variable), DecorationAlignment);
    VEC_EACH(OptNode *, marker, &local->markers) {
        if (set_is_debug((Kind)(*marker)->set))
            is_shared = false;
        else
            opt_erase(*marker);
    }
    if (store) {
        opt_erase(store);
        opt_rewrite(o, variable, OpVariable, WORDS(StorageClassFunction, value->id));
    }
    uint32_t *first = map_at(o->pass_arena, shared, pair_key(variable->type, value->id));
    if (!*first || !is_shared) {
        *first = is_shared ? variable->id : *first;
        return store;
    }
    opt_node(o, *first)->decorations &= variable->decorations;
    opt_replace(o, variable, opt_node(o, *first));
    return true;
}
