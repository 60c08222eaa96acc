/* Alias analysis by storage classes, variables and constant indices.
 *
 * Two buffers may always be the same memory: GLSL says so unless they are `restrict`, and its compilers do not write
 * Aliased. With physical addresses an index may pass the end of its array, so there only variables are told apart. */
#include "spirv/optimize/memory.h"

enum { LONGEST_WALK = 64, MOST_INDICES = 255 };

const OptNode *opt_root_of(const Optimizer *o, const OptNode *pointer)
{
    for (int step = 0; step < LONGEST_WALK; step++) {
        if (!opt_is_chain(pointer) && pointer->opcode != OpPtrAccessChain &&
            pointer->opcode != OpInBoundsPtrAccessChain && pointer->opcode != OpCopyObject)
            break;
        pointer = opt_operand(o, pointer, AccessChain_Base);
    }
    return pointer;
}

static MemorySpace space_of_root(const Optimizer *o, const OptNode *root)
{
    if (root->traits & TRAIT_READ_ONLY)
        return SPACE_READ_ONLY;
    switch (opt_storage_class(o, root->type)) {
    case StorageClassFunction: return SPACE_FUNCTION;
    case StorageClassPrivate: return SPACE_PRIVATE;
    case StorageClassOutput: return SPACE_OUTPUT;
    case StorageClassWorkgroup: return SPACE_WORKGROUP;
    case StorageClassUniformConstant: return SPACE_READ_ONLY;
    case StorageClassGeneric: return SPACE_UNKNOWN;
    default: return SPACE_SHARED;
    }
}

MemorySpace opt_space_of(const Optimizer *o, const OptNode *pointer)
{
    const OptNode *root = opt_root_of(o, pointer);
    /* Before legalization, a parameter's type need not tell its argument's storage class. */
    return o->options->legalize_hlsl && !inst_is_variable(root->words) ? SPACE_UNKNOWN : space_of_root(o, root);
}

bool opt_is_plain_access(const Optimizer *o, const OptNode *access)
{
    uint32_t mask = inst_at(access->words, access->opcode == OpLoad ? Load_MemoryAccess : Store_MemoryAccess);
    if (mask & ~(uint32_t)(MemoryAccessAligned | MemoryAccessNontemporal) || opt_is_decorated(access))
        return false;
    const OptNode *root = opt_root_of(o, opt_pointer_of(o, access));
    if (root->traits & TRAIT_VOLATILE)
        return false;
    if (!o->has_volatile_memory || root->traits & TRAIT_READ_ONLY)
        return true;
    if (root->opcode == OpVariable)
        return !opt_type_has(o, opt_pointee(o, root->type), TRAIT_VOLATILE);
    return opt_storage_class(o, root->type) == StorageClassFunction && !o->has_addresses;
}

bool opt_must_stay(const Optimizer *o, const OptNode *node)
{
    switch (node->opcode) {
    case OpLoad: return !opt_is_plain_access(o, node);
    case OpImageRead:
    case OpImageSparseRead: return o->has_volatile_memory || opt_size(node) > ImageRead_ImageOperands;
    default: return effects_are_visible(node->effects);
    }
}

unsigned opt_spaces_written(const Optimizer *o, const OptNode *node)
{
    if (node->opcode == OpLoad)
        return opt_size(node) > Load_MemoryAccess && !opt_is_plain_access(o, node) ? ALL_SPACES : 0;
    if (!(node->effects & EFFECT_WRITES))
        return 0;
    if (node->opcode == OpImageWrite)
        return 1u << SPACE_SHARED;
    if (node->opcode != OpStore)
        return ALL_SPACES;
    MemorySpace space = opt_space_of(o, opt_pointer_of(o, node));
    return space < SPACE_COUNT ? 1u << space : ALL_SPACES;
}

static bool are_distinct_variables(const Optimizer *o, const OptNode *a, const OptNode *b)
{
    if (a == b || a->opcode != OpVariable || b->opcode != OpVariable)
        return false;
    MemorySpace space = space_of_root(o, a);
    /* Workgroup blocks with an explicit layout all start at one address. */
    return space < SPACE_WORKGROUP ||
           (space == SPACE_WORKGROUP &&
            !has_decoration(o->annotations, type_without_arrays(o->module, opt_pointee(o, a->type)), DecorationBlock));
}

Overlap opt_overlap(const Optimizer *o, const OptNode *a, const OptNode *b)
{
    if (a == b)
        return OVERLAP_SAME;
    if (opt_base_of(o, a) != opt_base_of(o, b))
        return are_distinct_variables(o, opt_root_of(o, a), opt_root_of(o, b)) ? OVERLAP_NONE : OVERLAP_UNKNOWN;
    uint32_t count = MIN(opt_index_count(a), opt_index_count(b));
    bool is_same = true;
    for (uint32_t index = AccessChain_Indexes; index < AccessChain_Indexes + count; index++) {
        const OptNode *left = opt_operand(o, a, index), *right = opt_operand(o, b, index);
        uint64_t left_bits, right_bits;
        if (left == right)
            continue;
        if (o->has_addresses || !opt_bits_of(o, left, &left_bits) || !opt_bits_of(o, right, &right_bits))
            is_same = false;
        else if (left_bits != right_bits)
            return OVERLAP_NONE;
    }
    if (!is_same || opt_index_count(a) > count)
        return OVERLAP_UNKNOWN;
    return opt_index_count(b) == count ? OVERLAP_SAME : OVERLAP_CONTAINS;
}

Id opt_type_after(const Optimizer *o, const OptNode *pointer, uint32_t count)
{
    Id type = opt_pointee(o, opt_base_of(o, pointer)->type);
    for (uint32_t at = 0; at < count; at++) {
        uint64_t index = 0;
        opt_bits_of(o, opt_operand(o, pointer, AccessChain_Indexes + at), &index);
        type = opt_part_type(o, type, (uint32_t)index);
    }
    return type;
}

bool opt_push_path(Optimizer *o, const OptNode *pointer, uint32_t first, uint32_t end)
{
    Id type = opt_type_after(o, pointer, first);
    for (uint32_t at = first, index; at < end; at++) {
        if (!opt_index_in(o, opt_operand(o, pointer, AccessChain_Indexes + at), type, &index))
            return false;
        opt_push(o, index);
        type = opt_part_type(o, type, index);
    }
    return true;
}

OptNode *opt_add_prefix(Optimizer *o, OptNode *place, const OptNode *pointer, uint32_t count)
{
    if (count == 0)
        return opt_base_of(o, pointer);
    Id type = opt_pointer_type(o, opt_storage_class(o, pointer->type), opt_type_after(o, pointer, count));
    OptNode *prefix = opt_add(o, place, pointer->opcode, type, pointer->words + AccessChain_Base, 1 + count);
    prefix->decorations = pointer->decorations;
    return prefix;
}

bool opt_combine_chain(Optimizer *o, OptNode *chain)
{
    const OptNode *base = opt_operand(o, chain, AccessChain_Base);
    uint32_t storage_class = opt_storage_class(o, base->type);
    bool is_mistyped = opt_storage_class(o, chain->type) != storage_class && opt_pointee(o, chain->type);
    if (is_mistyped)
        chain->type = chain->words[1] = opt_pointer_type(o, storage_class, opt_pointee(o, chain->type));
    bool takes_indices =
        opt_is_chain(base) || base->opcode == OpPtrAccessChain || base->opcode == OpInBoundsPtrAccessChain;
    if (!takes_indices || opt_is_decorated(base) || opt_size(base) + opt_index_count(chain) > MOST_INDICES)
        return is_mistyped;
    bool is_in_bounds = chain->opcode == OpInBoundsAccessChain;
    Opcode opcode = is_in_bounds ? base->opcode : opt_is_chain(base) ? OpAccessChain : OpPtrAccessChain;
    opt_begin(o);
    opt_push_words(o, base, AccessChain_Base);
    opt_push_words(o, chain, AccessChain_Indexes);
    opt_rewrite(o, chain, opcode, PUSHED(o));
    chain->decorations |= base->decorations & OPT_NON_UNIFORM;
    return true;
}

OptNode *opt_add_part_pointer(Optimizer *o, OptNode *place, const OptNode *pointer, const OptNode *extract)
{
    opt_begin(o);
    opt_push(o, pointer->id);
    for (uint32_t index = CompositeExtract_Indexes; index < opt_size(extract); index++)
        opt_push(o, opt_index(o, extract->words[index])->id);
    Id type = opt_pointer_type(o, opt_storage_class(o, pointer->type), extract->type);
    OptNode *chain = opt_add(o, place, OpAccessChain, type, PUSHED(o));
    chain->decorations = pointer->decorations & OPT_NON_UNIFORM;
    opt_combine_chain(o, chain);
    return chain;
}
