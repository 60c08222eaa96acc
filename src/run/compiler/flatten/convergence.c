/* Keeps each subgroup operation in the iterations of the loops that the source has it in.
 *
 * The code before a `break` is part of no cycle, so all lanes would run it together after the loop. But a subgroup
 * operation there must see only the lanes of its own iteration. A back edge that is never taken keeps it in the loop.
 * The same goes for code that only may break, since the simplifier can find that it always does. */
#include "run/compiler/flatten/flatten.h"

typedef struct LoopWalk {
    Arena *arena;
    const LirFlow *flow;
    LirBlock *header, *latch;
    const LirBlock **in_body, **may_leave; /* By block: the last header for which it was found to be. */
    LirBlocks stack, exits;
} LoopWalk;

static bool may_use_subgroup(const LirBlock *block)
{
    LIR_EACH_INST(inst, block)
        if (inst->op == LIR_CALL || flat_is_group_operation(inst))
            return true;
    return false;
}

static LirBlock *latch_of(const LirFlow *flow, const LirBlock *header)
{
    VEC_EACH(LirBlock *, from, &flow->nodes[header->id].predecessors)
        if (lir_dominates(flow, header, *from))
            return *from;
    return NULL;
}

/* The walks stay between the header and the latch, whose own exit cannot become certain without ending the loop. */
static void visit(LoopWalk *w, const LirBlock **seen, LirBlock *block)
{
    if (seen[block->id] == w->header || block == w->latch || !lir_dominates(w->flow, w->header, block))
        return;
    seen[block->id] = w->header;
    vec_push(w->arena, &w->stack, block);
}

static void find_exits(LoopWalk *w)
{
    w->exits.count = 0;
    visit(w, w->in_body, w->header);
    while (w->stack.count) {
        LirBlock *block = vec_pop(&w->stack);
        const LirBlocks *successors = &w->flow->nodes[block->id].successors;
        bool leaves = successors->count == 0;
        VEC_EACH(LirBlock *, next, successors) {
            leaves |= *next == w->header->loop_merge;
            if (*next != w->header->loop_merge)
                visit(w, w->in_body, *next);
        }
        if (leaves)
            vec_push(w->arena, &w->exits, block);
    }
}

/* What every iteration passes needs no keeping. */
static void find_strays(LoopWalk *w, LirBlocks *headers)
{
    VEC_EACH(LirBlock *, exit, &w->exits)
        visit(w, w->may_leave, *exit);
    while (w->stack.count) {
        const LirBlock *block = vec_pop(&w->stack);
        if (!lir_dominates(w->flow, block, w->latch) && may_use_subgroup(block))
            vec_push(w->arena, &headers[block->id], w->header);
        VEC_EACH(LirBlock *, from, &w->flow->nodes[block->id].predecessors)
            visit(w, w->may_leave, *from);
    }
}

LirBlocks *flat_find_lost_loops(Flattener *f, const LirFunction *function, LirFlow *flow)
{
    Arena *arena = f->k->scratch;
    uint32_t count = function->block_count;
    lir_find_dominators(arena, function, flow);
    LirBlocks *headers = NEW_ARRAY(arena, LirBlocks, count);
    LoopWalk w = {arena, flow, .in_body = NEW_ARRAY(arena, const LirBlock *, count),
                  .may_leave = NEW_ARRAY(arena, const LirBlock *, count)};
    VEC_EACH(LirBlock *, block, &flow->order) {
        w.header = *block;
        w.latch = w.header->is_loop_header ? latch_of(flow, w.header) : NULL;
        if (!w.latch)
            continue;
        find_exits(&w);
        find_strays(&w, headers);
    }
    return headers;
}

void flat_keep_in_loops(Flattener *f, const LirBlocks *headers, LirBlock *const *flattened)
{
    VEC_EACH(LirBlock *, header, headers) {
        LirBlock *onward = lir_block_new(f->k->function, NULL);
        LirValue *always = cpu_compare_int(&f->b, LIR_NE, cpu_input(&f->b, CPU_DIMENSIONS), 0);
        lir_cond_br(&f->b, always, onward, flattened[(*header)->id]);
        f->b.block = onward;
    }
}
