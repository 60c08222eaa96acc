/* Copying blocks, for inlining and unrolling. */
#include "spirv/optimize/passes.h"

OptNode *opt_copy_of(const Optimizer *o, OptNode *node)
{
    return node->copy ? opt_node(o, node->copy) : node;
}

static void use_copies(const Optimizer *o, OptNode *clone)
{
    OPT_EACH_OPERAND(index, clone)
        clone->words[index] = opt_copy_of(o, opt_operand(o, clone, index))->id;
}

OptBlock **opt_clone_blocks(Optimizer *o, OptBlock *const *blocks, uint32_t count)
{
    OptBlock **clones = NEW_UNSET(o->pass_arena, OptBlock *, count);
    for (uint32_t at = 0; at < count; at++) {
        OptBlock *block = blocks[at], *clone = clones[at] = opt_new_block(o);
        block->label.copy = clone->label.id;
        clone->merge = block->merge ? opt_clone(o, block->merge) : NULL;
        OPT_EACH_NODE(node, block) {
            if (node->copy)
                continue;
            opt_insert(&clone->label, opt_clone(o, node));
            node->copy = clone->label.previous->id;
            o->budget--;
        }
    }
    for (uint32_t at = 0; at < count; at++) {
        if (clones[at]->merge)
            use_copies(o, clones[at]->merge);
        OPT_EACH_NODE(node, clones[at])
            use_copies(o, node);
    }
    return clones;
}

void opt_forget_copies(OptBlock *const *blocks, uint32_t count)
{
    for (uint32_t at = 0; at < count; at++) {
        blocks[at]->label.copy = 0;
        OPT_EACH_NODE(node, blocks[at])
            node->copy = 0;
    }
}

uint32_t opt_code_size(OptBlock *const *blocks, uint32_t count)
{
    uint32_t size = count;
    for (uint32_t at = 0; at < count; at++) {
        OPT_EACH_NODE(node, blocks[at])
            size += !set_is_debug((Kind)node->set);
    }
    return size;
}
