/* Copying blocks, for inlining and unrolling. */
#include "spirv/optimize/passes.h"

void opt_set_copy(Optimizer *o, const OptNode *node, const OptNode *copy)
{
    vec_extend(o->arena, &o->copies, (size_t)node->id + 1);
    o->copies.items[node->id] = copy ? copy->id : 0;
}

bool opt_has_copy(const Optimizer *o, const OptNode *node)
{
    return node->id < o->copies.count && o->copies.items[node->id];
}

OptNode *opt_copy_of(const Optimizer *o, OptNode *node)
{
    return opt_has_copy(o, node) ? opt_node(o, o->copies.items[node->id]) : node;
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
        opt_set_copy(o, &block->label, &clone->label);
        clone->merge = block->merge ? opt_clone(o, block->merge) : NULL;
        OPT_EACH_NODE(node, block) {
            if (opt_has_copy(o, node))
                continue;
            opt_insert(&clone->label, opt_clone(o, node));
            opt_set_copy(o, node, clone->label.previous);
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

void opt_forget_copies(Optimizer *o, OptBlock *const *blocks, uint32_t count)
{
    for (uint32_t at = 0; at < count; at++) {
        opt_set_copy(o, &blocks[at]->label, NULL);
        OPT_EACH_NODE(node, blocks[at])
            opt_set_copy(o, node, NULL);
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
