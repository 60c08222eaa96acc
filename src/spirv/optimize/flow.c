/* Analyzes a function's control flow: which blocks are reached, their order, dominators, constructs and loops.
 *
 * A shader's blocks are put in the reverse postorder of a search that takes a header's merge block first, and then its
 * continue target. That keeps each construct's blocks together, so one walk with a stack finds the nesting. In a kernel
 * a merge instruction is only a hint, which stays if it asks for something and what it names is still reached. */
#include "spirv/analysis/dominators.h"
#include "spirv/optimize/globals.h"

typedef struct FlowAnalysis {
    Optimizer *o;
    OptFunction *function;
    Arena *arena;
    OptBlocks found; /* Until the blocks are ordered, a block's index is its place here. */
    Digraph graph;   /* Of those that are reached, by that index. The stubs follow them. */
    OptBlocks with_phis, split;
    bool has_back_edge;
} FlowAnalysis;

static void discover(FlowAnalysis *a, OptBlock *block)
{
    if (block->analysis == a->o->analysis_count)
        return;
    memset((void *)&block->predecessors, 0, sizeof *block - offsetof(OptBlock, predecessors));
    block->analysis = a->o->analysis_count;
    block->index = a->found.count;
    vec_push(a->arena, &a->found, block);
}

/* Each block's edges are in reverse, so that a reverse postorder has its first target first. */
static void find_reached(FlowAnalysis *a)
{
    Words first = {0}, targets = {0};
    discover(a, a->function->entry);
    for (uint32_t at = 0; at < a->found.count; at++) {
        OptBlock *block = a->found.items[at];
        const OptNode *terminator = opt_terminator(block);
        opt_prefetch(terminator, 1);
        if (block->label.next->opcode == OpPhi)
            vec_push(a->arena, &a->with_phis, block);
        if (block->tail)
            vec_push(a->arena, &a->split, block);
        vec_push(a->arena, &first, targets.count);
        for (uint32_t index = opt_size(terminator); index-- > opt_first_target(terminator);) {
            if (!opt_names_target(terminator, index))
                continue;
            OptBlock *target = opt_target(a->o, terminator, index);
            discover(a, target);
            target->predecessor_count++;
            vec_push(a->arena, &targets, target->index);
        }
    }
    vec_push(a->arena, &first, targets.count);
    a->graph = (Digraph){a->found.count, first.items, targets.items};
}

/* `header` is that of the loop which a continue target goes back to. */
static void keep_as_stub(FlowAnalysis *a, OptBlock *block, OptBlock *header)
{
    if (block->analysis == a->o->analysis_count)
        return;
    discover(a, block);
    block->is_stub = true;
    block->enter = UINT32_MAX / 2;
    block->merge = NULL;
    block->tail = NULL;
    OptNode *terminator = opt_terminator(block);
    if (block->label.next == terminator && terminator->opcode == OpUnreachable && !header)
        return;
    block->label.next = block->label.previous = &block->label;
    opt_add(a->o, &block->label, header ? OpBranch : OpUnreachable, 0, header ? &header->label.id : NULL, !!header);
}

static void read_merge(FlowAnalysis *a, OptBlock *header)
{
    Optimizer *o = a->o;
    OptBlock *merge = opt_merge_block(o, header), *next = opt_heads_loop(header) ? opt_continue_block(o, header) : NULL;
    if (!o->is_structured && (!next || header->merge->words[LoopMerge_LoopControl] == LoopControlNone ||
                              merge->analysis != o->analysis_count || next->analysis != o->analysis_count)) {
        header->merge = NULL;
        return;
    }
    keep_as_stub(a, merge, NULL);
    merge->is_merge = true;
    if (next) {
        keep_as_stub(a, next, header);
        next->is_continue = true;
    }
}

/* Gives the blocks' indices in their order. A block is pushed once for each edge, and again to be left. */
static const uint32_t *order_by_structure(FlowAnalysis *a)
{
    enum { LEAVING = 1u << 30 };
    const Digraph *graph = &a->graph;
    uint32_t place = a->found.count, *order = NEW_UNSET(a->arena, uint32_t, place);
    bool *is_entered = NEW_ARRAY(a->arena, bool, place);
    Words stack = {0};
    vec_push(a->arena, &stack, 0);
    while (stack.count) {
        uint32_t at = vec_pop(&stack);
        if (at & LEAVING) {
            order[--place] = at - LEAVING;
            continue;
        }
        if (is_entered[at])
            continue;
        is_entered[at] = true;
        vec_push(a->arena, &stack, at | LEAVING);
        const OptBlock *block = a->found.items[at];
        for (uint32_t edge = block->is_stub ? 0 : edge_count(graph, at); edge-- > 0;)
            vec_push(a->arena, &stack, edges_of(graph, at)[edge]);
        if (opt_heads_loop(block))
            vec_push(a->arena, &stack, opt_continue_block(a->o, block)->index);
        if (block->merge)
            vec_push(a->arena, &stack, opt_merge_block(a->o, block)->index);
    }
    assert(place == 0);
    return order;
}

/* Gives the earlier index of each. */
static const uint32_t *order_blocks(FlowAnalysis *a)
{
    OptBlocks *blocks = &a->function->blocks;
    Digraph reversed = digraph_reversed(a->arena, &a->graph);
    Dominators tree = dominators_of(a->arena, &a->graph, &reversed, 0);
    for (uint32_t at = 0; at < a->graph.count; at++) {
        OptBlock *block = a->found.items[at];
        block->dominator = at ? a->found.items[tree.nodes[at].parent] : NULL;
        block->enter = tree.nodes[at].enter;
        block->size = tree.nodes[at].size;
        if (block->merge)
            read_merge(a, block);
    }
    blocks->count = 0;
    vec_reserve(a->o->arena, blocks, a->found.count);
    blocks->count = a->found.count;
    const uint32_t *order = a->o->is_structured ? order_by_structure(a) : tree.order;
    for (uint32_t index = 0; index < blocks->count; index++) {
        blocks->items[index] = a->found.items[order[index]];
        blocks->items[index]->index = index;
    }
    return order;
}

/* Until its first is added, a block's count is that of its edges. */
static void add_predecessor(FlowAnalysis *a, OptBlock *block, OptBlock *from)
{
    if (!block->predecessors) {
        block->predecessors = NEW_UNSET(a->arena, OptBlock *, block->predecessor_count);
        block->predecessor_count = 0;
    } else if (block->predecessors[block->predecessor_count - 1] == from) {
        return;
    }
    block->predecessors[block->predecessor_count++] = from;
    a->has_back_edge |= block->index <= from->index;
}

static OptBlock *target_of_stub(const Optimizer *o, const OptBlock *stub)
{
    const OptNode *terminator = opt_terminator(stub);
    return terminator->opcode == OpBranch ? opt_target(o, terminator, Branch_TargetLabel) : NULL;
}

/* Each stands once, and they are in the blocks' order. */
static void list_predecessors(FlowAnalysis *a, const uint32_t *order)
{
    for (uint32_t at = a->graph.count; at < a->found.count; at++) {
        if (target_of_stub(a->o, a->found.items[at]))
            target_of_stub(a->o, a->found.items[at])->predecessor_count++;
    }
    for (uint32_t index = 0; index < a->found.count; index++) {
        OptBlock *block = a->found.items[order[index]];
        if (order[index] < a->graph.count) {
            EACH_EDGE(target, &a->graph, order[index])
                add_predecessor(a, a->found.items[target], block);
        } else if (target_of_stub(a->o, block)) {
            add_predecessor(a, target_of_stub(a->o, block), block);
        }
    }
}

static bool is_in_order(const OptNode *phi)
{
    const OptBlock *block = phi->block;
    if (opt_size(phi) != Phi_Variables + 2 * block->predecessor_count)
        return false;
    for (uint32_t at = 0; at < block->predecessor_count; at++) {
        const OptBlock *from = block->predecessors[at];
        if (phi->words[Phi_Variables + 2 * at + 1] != from->label.id || from->tail || from->is_stub)
            return false;
    }
    return true;
}

/* Afterwards a phi's values are in the order of the predecessors. `values` is all zeros, by block, before and after. */
static void mend_phi(FlowAnalysis *a, OptNode *phi, Id *values)
{
    Optimizer *o = a->o;
    const OptBlock *block = phi->block;
    opt_begin(o);
    for (uint32_t index = Phi_Variables; index < opt_size(phi); index += 2) {
        const OptBlock *from = opt_target(o, phi, index + 1);
        while (from->tail)
            from = from->tail;
        if (from->analysis == o->analysis_count && !from->is_stub) {
            values[from->index] = phi->words[index];
            opt_push(o, from->index);
        }
    }
    uint32_t listed = o->operands.count;
    for (uint32_t at = 0; at < block->predecessor_count; at++) {
        const OptBlock *from = block->predecessors[at];
        opt_push(o, values[from->index] ? values[from->index] : opt_undef(o, phi->type)->id);
        opt_push(o, from->label.id);
    }
    for (uint32_t at = 0; at < listed; at++)
        values[o->operands.items[at]] = 0;
    uint32_t count = o->operands.count - listed;
    if (Phi_Variables + count > opt_size(phi)) {
        opt_rewrite(o, phi, OpPhi, o->operands.items + listed, count);
        return;
    }
    memcpy(phi->words + Phi_Variables, o->operands.items + listed, count * sizeof *phi->words);
    phi->words[0] = inst_header(OpPhi, Phi_Variables + count);
}

/* All of a continue construct must lead to its back edge, even a merge block that is never reached. */
static void lead_onward(Optimizer *o, OptBlock *stub)
{
    const OptBlock *header = stub->enclosing, *next = opt_merge_block(o, header);
    if (opt_heads_loop(header))
        next = opt_continue_block(o, header)->index > stub->index ? opt_continue_block(o, header) : header;
    opt_rewrite(o, opt_terminator(stub), OpBranch, WORDS(next->label.id));
}

static void find_constructs(FlowAnalysis *a)
{
    Optimizer *o = a->o;
    OptBlock *open = NULL;
    OPT_EACH_BLOCK(block, a->function) {
        if (open && opt_merge_block(o, open) == block)
            open = open->enclosing;
        block->enclosing = open;
        if (open) {
            block->breakable =
                opt_heads_loop(open) || opt_terminator(open)->opcode == OpSwitch ? open : open->breakable;
            block->depth = open->depth;
            block->in_continue =
                open->in_continue || (opt_heads_loop(open) && opt_continue_block(o, open)->index <= block->index);
        }
        if (block->merge) {
            open = block;
            block->depth++;
            block->in_continue |= opt_heads_loop(block) && opt_continue_block(o, block) == block;
        }
        block->construct = open;
        if (block->is_stub && block->in_continue && !block->is_continue)
            lead_onward(o, block);
        a->function->depth = MAX(a->function->depth, block->depth);
    }
}

/* `outermost` is a forest, by block, that leads to the outermost loop found so far. */
static OptBlock *outermost_loop(OptBlock **outermost, OptBlock *block)
{
    OptBlock *top = block;
    while (outermost[top->index])
        top = outermost[top->index];
    for (OptBlock *next; block != top; block = next) {
        next = outermost[block->index];
        outermost[block->index] = top;
    }
    return top;
}

/* Inner loops first, each by a walk back from its latches that takes an inner loop in one step. */
static void find_loops(FlowAnalysis *a)
{
    OptFunction *function = a->function;
    OptBlock **outermost = NEW_ARRAY(a->arena, OptBlock *, function->blocks.count);
    OptBlocks pending = {0};
    for (uint32_t index = function->blocks.count; index-- > 0;) {
        OptBlock *header = function->blocks.items[index];
        for (uint32_t at = header->predecessor_count; at-- > 0 && header->predecessors[at]->index >= index;) {
            OptBlock *latch = header->predecessors[at];
            if (opt_dominates(header, latch))
                vec_push(a->arena, &pending, latch);
            else
                function->is_irreducible |= !latch->is_stub;
        }
        if (pending.count)
            header->loop = header;
        while (pending.count) {
            OptBlock *block = outermost_loop(outermost, vec_pop(&pending));
            if (block == header || block->is_stub)
                continue;
            *(block->loop ? &block->outer_loop : &block->loop) = header;
            outermost[block->index] = header;
            vec_append(a->arena, &pending, block->predecessors, block->predecessor_count);
        }
    }
}

void opt_analyze(Optimizer *o, OptFunction *function)
{
    if (o->analyzed == function)
        return;
    arena_clear(o->flow_arena);
    o->analysis_count++;
    function->depth = 0;
    function->is_irreducible = false;
    FlowAnalysis a = {o, function, o->flow_arena};
    find_reached(&a);
    const uint32_t *order = order_blocks(&a);
    if (o->is_structured)
        find_constructs(&a);
    list_predecessors(&a, order);
    Id *values = NEW_ARRAY(a.arena, Id, function->blocks.count);
    VEC_EACH(OptBlock *, block, &a.with_phis) {
        OPT_EACH_PHI(phi, *block) {
            if (!is_in_order(phi))
                mend_phi(&a, phi, values);
        }
    }
    VEC_EACH(OptBlock *, block, &a.split)
        (*block)->tail = NULL;
    if (a.has_back_edge)
        find_loops(&a);
    o->analyzed = function;
}
