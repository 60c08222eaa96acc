/* Simplifies the graph: folds branches, skips empty blocks, and merges a block with its only successor.
 *
 * Structured code has rules beyond its graph. A merge block or a continue target must stay a block of its own, since
 * invocations reconverge there, and a loop must keep its back edge. */
#include "spirv/optimize/passes.h"

/* NULL if it may go to several. */
static OptBlock *known_target(const Optimizer *o, const OptNode *branch)
{
    uint64_t value;
    OptBlock *first = opt_target(o, branch, opt_first_target(branch));
    bool is_known = opt_bits_of(o, opt_operand(o, branch, Switch_Selector), &value), has_several = false;
    if (is_known && branch->opcode == OpBranchConditional)
        return value ? first : opt_target(o, branch, BranchConditional_FalseLabel);
    uint32_t previous = Switch_Selector, width = opt_type_width(o, opt_operand(o, branch, Switch_Selector)->type);
    OPT_EACH_TARGET(index, branch) {
        uint64_t literal =
            branch->words[previous + 1] | (index - previous > 2 ? (uint64_t)branch->words[index - 1] << 32 : 0);
        if (is_known && index > Switch_Default && (literal & low_bits(width)) == value)
            return opt_target(o, branch, index);
        has_several |= opt_target(o, branch, index) != first;
        previous = index;
    }
    return is_known || !has_several ? first : NULL;
}

static bool is_back_edge_to_loop(const OptBlock *from, const OptBlock *to)
{
    return opt_heads_loop(to) && to->index <= from->index;
}

/* A conditional branch to a selection's merge block needs no merge instruction of its own, while the selection lasts.
 */
static bool has_conditional_exit(const Optimizer *o, const OptBlock *header)
{
    const OptBlock *merge = opt_merge_block(o, header);
    for (uint32_t at = 0; at < merge->predecessor_count; at++) {
        if (merge->predecessors[at] != header && opt_terminator(merge->predecessors[at])->opcode != OpBranch)
            return true;
    }
    return false;
}

bool opt_fold_branch(Optimizer *o, OptBlock *block)
{
    OptNode *branch = opt_terminator(block);
    bool is_switch = branch->opcode == OpSwitch,
         heads_selection = o->is_structured && block->merge && !opt_heads_loop(block);
    if ((branch->opcode != OpBranchConditional && !is_switch) || (heads_selection && opt_size(branch) == Switch_Target))
        return false;
    const OptBlock *target = known_target(o, branch);
    if (!target)
        return false;
    OPT_EACH_TARGET(index, branch) {
        const OptBlock *other = opt_target(o, branch, index);
        if (o->is_structured && other != target && is_back_edge_to_loop(block, other))
            return false;
    }
    const OptBlock *merge = heads_selection ? opt_merge_block(o, block) : NULL;
    bool stays_breakable = merge && target != merge && (is_switch || has_conditional_exit(o, block));
    /* A new switch would catch the breaks from one around it. */
    if (stays_breakable && !is_switch &&
        ((block->breakable && !opt_heads_loop(block->breakable)) || target->is_merge || target->is_continue))
        return false;
    opt_branch(o, block, target);
    if (heads_selection)
        block->merge = NULL;
    if (stays_breakable)
        opt_head_switch(o, block, merge);
    return true;
}

static bool is_plain(const OptBlock *block)
{
    return !block->is_merge && !block->is_continue && !block->is_stub && block->predecessor_count == 1;
}

void opt_absorb(Optimizer *o, OptBlock *block, OptBlock *next)
{
    opt_erase(opt_terminator(block));
    OPT_EACH_NODE(node, next) {
        if (node->opcode == OpPhi)
            opt_replace(o, node, opt_incoming(o, node, block));
        else
            opt_move(&block->label, node);
    }
    block->merge = block->merge ? block->merge : next->merge;
    block->is_continue |= next->is_continue;
    next->merge = NULL;
    opt_forward(o, &next->label, &block->label);
    opt_flow_changed(o);
}

static bool branches_to(const Optimizer *o, const OptBlock *from, const OptBlock *to)
{
    OPT_EACH_TARGET(index, opt_terminator(from)) {
        if (opt_target(o, opt_terminator(from), index) == to)
            return true;
    }
    return false;
}

static bool may_absorb(const Optimizer *o, const OptBlock *block, const OptBlock *next)
{
    if (next == block || next->predecessor_count != 1 || next->is_merge || next->is_stub || opt_heads_loop(next))
        return false;
    Opcode last = opt_terminator(next)->opcode;
    if (block->merge)
        return !next->merge && (last == OpBranch || last == OpBranchConditional) &&
               (!next->is_continue || branches_to(o, next, block));
    /* The last block of a loop's body may become its continue target, unless that lies in a construct of the body. */
    return !next->is_continue || (o->is_structured && is_plain(block) && block->construct == next->enclosing &&
                                  opt_first_target(opt_terminator(next)) != UINT32_MAX && !block->in_continue &&
                                  opt_terminator(block->predecessors[0])->opcode != OpSwitch);
}

/* Sends a conditional branch or a switch past a successor that only branches on. */
static bool skip_empty_target(Optimizer *o, OptBlock *block, uint32_t index)
{
    OptNode *branch = opt_terminator(block);
    OptBlock *empty = opt_target(o, branch, index);
    if (!is_plain(empty) || empty->merge || empty->label.next->opcode != OpBranch)
        return false;
    OptBlock *target = opt_target(o, empty->label.next, Branch_TargetLabel);
    if (target == empty ||
        (target->label.next->opcode == OpPhi && (branch->opcode == OpSwitch || branches_to(o, block, target))))
        return false;
    if (o->is_structured) {
        bool is_own_merge = block->merge && target == opt_merge_block(o, block);
        bool is_exit = (target->is_merge || target->is_continue) && !is_back_edge_to_loop(block, target);
        if (!is_own_merge && (branch->opcode == OpSwitch || !is_exit))
            return false;
    }
    /* A switch may name the block again, and is only half changed until the last of those. */
    branch->words[index] = target->label.id;
    if (branch->opcode != OpSwitch)
        opt_retarget(o, block, empty, target);
    if (target->label.next->opcode == OpPhi)
        opt_forward(o, &empty->label, &block->label);
    target->predecessor_count++;
    opt_flow_changed(o);
    return true;
}

/* Whether a branch from the block to `target` is a break or a continue. */
static bool leaves_construct(const Optimizer *o, const OptBlock *block, const OptBlock *target)
{
    const OptBlock *loop = block->breakable;
    if (loop && target == opt_merge_block(o, loop))
        return true;
    while (loop && !opt_heads_loop(loop))
        loop = loop->breakable;
    return loop && !block->in_continue && (target == opt_merge_block(o, loop) || target == opt_continue_block(o, loop));
}

/* `if (c) break;` needs no selection: a conditional branch may leave a loop or a switch by itself. */
static bool drop_selection_of_exit(Optimizer *o, OptBlock *block)
{
    const OptNode *branch = opt_terminator(block);
    if (!o->is_structured || !block->merge || opt_heads_loop(block) || branch->opcode != OpBranchConditional)
        return false;
    OptBlock *merge = opt_merge_block(o, block), *yes = opt_target(o, branch, BranchConditional_TrueLabel),
             *no = opt_target(o, branch, BranchConditional_FalseLabel), *exit = yes == merge ? no : yes;
    if ((yes == merge) == (no == merge) || !leaves_construct(o, block, exit) || merge->is_continue)
        return false;
    block->merge = NULL;
    merge->is_merge = false;
    opt_flow_changed(o);
    return true;
}

static bool skip_negation(const Optimizer *o, OptNode *branch)
{
    uint32_t *words = branch->words;
    if (branch->opcode != OpBranchConditional || opt_size(branch) > BranchConditional_BranchWeights)
        return false;
    const OptNode *condition = opt_operand(o, branch, BranchConditional_Condition);
    if (condition->opcode != OpLogicalNot)
        return false;
    Id yes = words[BranchConditional_TrueLabel];
    words[BranchConditional_Condition] = condition->words[LogicalNot_Operand];
    words[BranchConditional_TrueLabel] = words[BranchConditional_FalseLabel];
    words[BranchConditional_FalseLabel] = yes;
    return true;
}

static bool is_gone(const Optimizer *o, const OptBlock *block)
{
    return o->nodes.items[block->label.id] != &block->label;
}

static bool merge_blocks(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        while (!is_gone(o, block) && !block->is_stub && opt_terminator(block)->opcode == OpBranch) {
            OptBlock *next = opt_target(o, opt_terminator(block), Branch_TargetLabel);
            if (!may_absorb(o, block, next))
                break;
            opt_absorb(o, block, next);
            changed = true;
        }
    }
    return changed;
}

static bool skip_empty_blocks(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        OptNode *branch = opt_terminator(block);
        if (is_gone(o, block) || branch->opcode == OpBranch)
            continue;
        changed |= skip_negation(o, branch);
        OPT_EACH_TARGET(index, branch)
            changed |= skip_empty_target(o, block, index);
        changed |= drop_selection_of_exit(o, block);
    }
    return changed;
}

bool opt_simplify_branches(Optimizer *o, OptFunction *function)
{
    bool changed = merge_blocks(o, function);
    if (!skip_empty_blocks(o, function))
        return changed;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function)
        opt_fold_branch(o, block);
    return true;
}
