/* Builds the tree of constructs. Each block's innermost construct follows from that of its structural dominator. */
#include "spirv/analysis/constructs.h"

static Construct *construct_within(Arena *arena, const Construct *parent, ConstructKind kind, uint32_t entry)
{
    Construct *construct = arena_copy(arena, parent, sizeof *parent);
    construct->kind = kind;
    construct->entry = entry;
    construct->parent = parent;
    return construct;
}

/* The construct that a block heads, or else `parent`. */
static const Construct *open_construct(Arena *arena, const Functions *functions, const Cfg *cfg, uint32_t header,
                                       const Construct *parent)
{
    const Block *block = &cfg->function->blocks[header];
    if (block->merge == NO_INST)
        return parent;
    const DominatorNode *nodes = cfg->dominators.nodes;
    uint32_t merge = block_index(functions, cfg->function, block->merge[LoopMerge_MergeBlock]), target = NO_NODE;
    if (merge == NO_NODE || nodes[merge].parent != header)
        return parent;
    ConstructKind kind = inst_opcode(block->terminator) == OpSwitch ? CONSTRUCT_SWITCH : CONSTRUCT_SELECTION;
    if (inst_opcode(block->merge) == OpLoopMerge) {
        kind = CONSTRUCT_LOOP;
        target = block_index(functions, cfg->function, block->merge[LoopMerge_ContinueTarget]);
        if (target == NO_NODE || target == merge || (target != header && nodes[target].parent != header))
            return parent;
    }
    Construct *construct = construct_within(arena, parent, kind, header);
    construct->merge = merge;
    construct->continue_target = target;
    construct->depth++;
    if (kind == CONSTRUCT_LOOP)
        construct->loop = construct;
    if (kind != CONSTRUCT_SELECTION)
        construct->breakable_switch = kind == CONSTRUCT_SWITCH ? construct : NULL;
    return construct;
}

Constructs constructs_of(Arena *arena, const Functions *functions, const Cfg *cfg)
{
    uint32_t count = cfg->function->block_count;
    Constructs constructs = {cfg, NEW_ARRAY(arena, const Construct *, count),
                             NEW_ARRAY(arena, const Construct *, count)};
    Construct *root = NEW(arena, Construct);
    root->merge = root->continue_target = NO_NODE;
    for (uint32_t rank = 0; rank < cfg->dominators.reached; rank++) {
        uint32_t block = cfg->dominators.order[rank];
        const Construct *outer = rank ? constructs.innermost[cfg->dominators.nodes[block].parent] : root;
        if (outer->merge == block)
            outer = outer->parent;
        constructs.around[block] = outer;
        if (outer->kind == CONSTRUCT_LOOP && outer->continue_target == block) {
            Construct *continuing = construct_within(arena, outer, CONSTRUCT_CONTINUE, block);
            continuing->in_continue = true;
            outer = continuing;
        }
        constructs.innermost[block] = open_construct(arena, functions, cfg, block, outer);
    }
    return constructs;
}
