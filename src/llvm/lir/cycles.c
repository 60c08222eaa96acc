/* Finds loops from the innermost out, each by a walk back from its latches that takes an inner loop in one step. */
#include "llvm/lir/cycles.h"

typedef struct CycleSearch {
    Arena *arena;
    const LirFlow *flow;
    LirCycle *cycles;
    LirBlock **holders; /* By block id: the header of some loop around the block, or NULL while none is known. */
    LirBlocks pending;
} CycleSearch;

/* The header of the outermost loop found so far that holds the block, or else the block. */
static LirBlock *outermost(const CycleSearch *s, LirBlock *block)
{
    LirBlock *top = block;
    while (s->holders[top->id])
        top = s->holders[top->id];
    while (block != top) {
        LirBlock *next = s->holders[block->id];
        s->holders[block->id] = top;
        block = next;
    }
    return top;
}

static void gather_loop(CycleSearch *s, LirBlock *header)
{
    VEC_EACH(LirBlock *, from, &s->flow->nodes[header->id].predecessors)
        if (lir_dominates(s->flow, header, *from))
            vec_push(s->arena, &s->pending, *from);
    if (s->pending.count)
        s->cycles[header->id].header = header;
    while (s->pending.count) {
        LirBlock *block = outermost(s, vec_pop(&s->pending));
        if (block == header)
            continue;
        s->holders[block->id] = header;
        if (lir_heads_cycle(s->cycles, block))
            s->cycles[block->id].outer = header;
        else
            s->cycles[block->id].header = header;
        const LirBlocks *predecessors = &s->flow->nodes[block->id].predecessors;
        vec_append(s->arena, &s->pending, predecessors->items, predecessors->count);
    }
}

const LirCycle *lir_find_cycles(Arena *arena, const LirFunction *function, const LirFlow *flow)
{
    CycleSearch s = {.arena = arena, .flow = flow, .cycles = NEW_ARRAY(arena, LirCycle, function->block_count)};
    s.holders = NEW_ARRAY(arena, LirBlock *, function->block_count);
    for (uint32_t position = flow->order.count; position--;)
        gather_loop(&s, flow->order.items[position]);
    return s.cycles;
}
