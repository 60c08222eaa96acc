/* Removes the constructs that only serve to be broken out of: loops that never repeat, and switches with one case.
 * Front ends and inlining make them for early returns, and folding makes more.
 *
 * Such a loop becomes such a switch. The switch goes if each break is the last thing in its selection's arm, or can be
 * made so: where only one path leads to a selection's merge block, what follows that block belongs in the same arm.
 *
 *     switch (0) { default: if (c) { A; break; } B; }     becomes     if (c) { A; } else { B; }
 */
#include "spirv/optimize/passes.h"

enum { MOST_BREAKS = 16, MOST_SELECTIONS = 16, MOST_CONDITIONAL_BREAKS = 2 };

typedef struct Selections {
    OptBlock *headers[MOST_SELECTIONS], *merges[MOST_SELECTIONS];
    uint32_t count;
} Selections;

static bool is_listed(const Selections *selections, const OptBlock *header)
{
    for (uint32_t at = 0; at < selections->count; at++) {
        if (selections->headers[at] == header)
            return true;
    }
    return false;
}

static bool may_take_rest(const Optimizer *o, const OptBlock *header)
{
    if (!header->merge)
        return true;
    const OptBlock *merge = opt_merge_block(o, header);
    if (opt_heads_loop(header) || opt_terminator(header)->opcode != OpBranchConditional || merge->predecessor_count > 1)
        return false;
    return !merge->predecessor_count || merge->predecessors[0] == header ||
           opt_terminator(merge->predecessors[0])->opcode == OpBranch;
}

/* Lists the selections around the breaks, and the conditional breaks, which become selections. */
static bool find_selections(const Optimizer *o, const OptBlock *header, Selections *selections)
{
    const OptBlock *merge = opt_merge_block(o, header);
    uint32_t conditional_breaks = 0;
    for (uint32_t at = 0; at < merge->predecessor_count; at++) {
        OptBlock *from = merge->predecessors[at];
        if (from == header || from->is_stub)
            continue;
        bool is_conditional = !from->merge && opt_terminator(from)->opcode != OpBranch;
        conditional_breaks += is_conditional;
        for (OptBlock *inner = is_conditional ? from : from->construct;
             inner != header && !is_listed(selections, inner); inner = inner->enclosing) {
            if (!inner || selections->count == MOST_SELECTIONS || !may_take_rest(o, inner))
                return false;
            selections->headers[selections->count++] = inner;
        }
    }
    return conditional_breaks <= MOST_CONDITIONAL_BREAKS;
}

/* The new merge block of the nearest selection that dominates a block, itself apart if `is_strict`. */
static OptBlock *merge_around(const Selections *selections, const OptBlock *block, bool is_strict, OptBlock *otherwise)
{
    const OptBlock *nearest = NULL;
    for (uint32_t at = 0; at < selections->count; at++) {
        const OptBlock *header = selections->headers[at];
        if (opt_dominates(header, block) && !(is_strict && header == block) &&
            (!nearest || nearest->index < header->index)) {
            nearest = header;
            otherwise = selections->merges[at];
        }
    }
    return otherwise;
}

static bool dissolve_switch(Optimizer *o, OptFunction *function, OptBlock *header)
{
    OptBlock *merge = opt_merge_block(o, header);
    Selections selections = {.count = 0};
    if (merge->predecessor_count > MOST_BREAKS || function->depth + MOST_SELECTIONS > MAX_NESTING ||
        opt_heads_loop(merge) || !find_selections(o, header, &selections) ||
        (selections.count > 1 && opt_has_opaque_phi(o, merge)))
        return false;
    /* One selection that every break is in simply takes over the switch's merge block. */
    bool takes_over = selections.count == 1;
    if (selections.count > 1)
        opt_demote_phis(o, function, merge);
    for (uint32_t at = 0; at < selections.count; at++)
        selections.merges[at] = takes_over ? merge : opt_new_block(o);
    for (uint32_t at = 0; !takes_over && at < merge->predecessor_count; at++)
        opt_retarget(o, merge->predecessors[at], merge,
                     merge_around(&selections, merge->predecessors[at], false, merge));
    for (uint32_t at = 0; at < selections.count; at++) {
        OptBlock *inner = selections.headers[at];
        if (!takes_over)
            opt_branch(o, selections.merges[at], merge_around(&selections, inner, true, merge));
        if (!inner->merge)
            inner->merge = opt_new(o, OpSelectionMerge, 0, WORDS(0, SelectionControlNone));
        inner->merge->words[SelectionMerge_MergeBlock] = selections.merges[at]->label.id;
    }
    function->depth += selections.count;
    header->merge = NULL;
    opt_branch(o, header, opt_target(o, opt_terminator(header), Switch_Default));
    return true;
}

bool opt_has_exit_from_switch(const OptBlock *loop, const OptBlock *target)
{
    for (uint32_t at = 0; at < target->predecessor_count; at++) {
        const OptBlock *from = target->predecessors[at];
        if (from != loop && (from->breakable != loop || opt_terminator(from)->opcode == OpSwitch))
            return true;
    }
    return false;
}

bool opt_has_continues(const Optimizer *o, const OptBlock *loop)
{
    const OptBlock *next = opt_continue_block(o, loop);
    if (next == loop || next->is_stub)
        return false;
    const OptBlock *last = next->predecessors[0];
    OPT_EACH_TARGET(index, opt_terminator(last)) {
        const OptBlock *target = opt_target(o, opt_terminator(last), index);
        if (target != next && target != opt_merge_block(o, loop))
            return true;
    }
    return next->predecessor_count > 1 || last->construct != loop;
}

static bool dissolve_loop(Optimizer *o, OptBlock *header)
{
    OptBlock *merge = opt_merge_block(o, header), *next = opt_continue_block(o, header);
    OptBlock *latch = header->predecessors[header->predecessor_count - 1];
    const OptNode *back = opt_terminator(latch);
    uint64_t value;
    bool never_repeats =
        back->opcode == OpBranchConditional &&
        opt_bits_of(o, opt_operand(o, back, BranchConditional_Condition), &value) &&
        opt_target(o, back, value ? BranchConditional_TrueLabel : BranchConditional_FalseLabel) == merge;
    if ((!never_repeats && !next->is_stub) || opt_has_continues(o, header) || opt_has_exit_from_switch(header, merge))
        return false;
    if (!next->is_stub)
        opt_branch(o, latch, merge);
    header->merge = NULL;
    if (opt_terminator(header)->opcode != OpBranch)
        opt_split_block(o, opt_terminator(header));
    opt_head_switch(o, header, merge);
    return true;
}

/* What is known of a construct's blocks is stale once it has changed, so those within it wait for the next call. */
bool opt_dissolve_constructs(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    for (uint32_t index = 0; o->is_structured && index < function->blocks.count; index++) {
        OptBlock *header = function->blocks.items[index];
        const OptNode *branch = opt_terminator(header);
        if (!header->merge)
            continue;
        uint32_t end = opt_merge_block(o, header)->index;
        bool has_one_case = branch->opcode == OpSwitch && opt_size(branch) == Switch_Target;
        if (opt_heads_loop(header) ? dissolve_loop(o, header) : has_one_case && dissolve_switch(o, function, header)) {
            changed = true;
            index = end - 1;
        }
    }
    return changed;
}
