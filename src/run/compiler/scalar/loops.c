/* Gives each cycle one entry, one preheader and one latch, and finds the loops that result.
 *
 * A vector keeps one mask for each loop, so a cycle must be a natural loop. An irreducible one gets a new header that
 * branches on a variable, which costs a few blocks where node splitting could cost exponentially many. Loops are then
 * found from the inside out, by walking back from each latch. */
#include "run/compiler/scalar/loops.h"

#include "base/bits.h"

static LirFlow flow_with_dominators(Kernel *k)
{
    LirFlow flow = lir_flow(k->scratch, k->function);
    lir_find_dominators(k->scratch, k->function, &flow);
    return flow;
}

/* Puts a new block on the edge, and returns a builder before its branch. There are no phis yet to mend. */
static LirBuilder divert(LirBlock *from, LirBlock *old, LirBlock *to)
{
    LirBuilder b = lir_at_end(lir_block_new(from->function, from));
    for (uint32_t i = 0; i < lir_target_count(from->last); i++)
        if (from->last->targets[i] == old)
            from->last->targets[i] = b.block;
    return lir_before(lir_br(&b, to));
}

/* A block at which a cycle is entered that it does not dominate, or NULL. */
static LirBlock *find_side_entry(const LirFlow *flow)
{
    VEC_EACH(LirBlock *, block, &flow->order)
        VEC_EACH(LirBlock *, from, &flow->nodes[(*block)->id].predecessors)
            if (flow->nodes[(*from)->id].position > flow->nodes[(*block)->id].position &&
                !lir_dominates(flow, *block, *from))
                return *block;
    return NULL;
}

/* The blocks that a walk from `start` reaches without passing its dominator. */
static uint64_t *reach(Kernel *k, const LirFlow *flow, LirBlock *start, bool backward)
{
    uint64_t *seen = bits_new(k->scratch, k->function->block_count);
    LirBlocks stack = {0};
    vec_push(k->scratch, &stack, start);
    while (stack.count) {
        const LirNode *node = &flow->nodes[vec_pop(&stack)->id];
        const LirBlocks *neighbors = backward ? &node->predecessors : &node->successors;
        VEC_EACH(LirBlock *, next, neighbors)
            if (*next != flow->nodes[start->id].dominator && bits_add(seen, (*next)->id))
                vec_push(k->scratch, &stack, *next);
    }
    return seen;
}

/* Leads all the entries of an irreducible cycle through one new block, which a variable tells where to go on. */
static void unite_entries(Kernel *k, const LirFlow *flow, LirBlock *entry)
{
    uint64_t *after = reach(k, flow, entry, false), *before = reach(k, flow, entry, true);
    LirBlock *header = lir_block_new(k->function, NULL);
    LirBuilder choice = lir_at_end(header);
    LirValue *variable = lir_alloca(&choice, k->module->i32), *wanted = lir_load(&choice, k->module->i32, variable, 0);
    VEC_EACH(LirBlock *, item, &flow->order) {
        LirBlock *block = *item;
        if (flow->nodes[block->id].dominator != flow->nodes[entry->id].dominator || !bits_has(after, block->id) ||
            !bits_has(before, block->id))
            continue;
        VEC_EACH(LirBlock *, from, &flow->nodes[block->id].predecessors) {
            if (lir_dominates(flow, block, *from))
                continue;
            LirBuilder edge = divert(*from, block, header);
            lir_store(&edge, variable, lir_i32(k->module, block->id), 0);
        }
        if (block == entry)
            continue;
        LirBlock *next = lir_block_new(k->function, NULL);
        lir_cond_br(&choice, cpu_compare_int(&choice, LIR_EQ, wanted, block->id), block, next);
        choice.block = next;
    }
    lir_br(&choice, entry);
}

static LirBlock *new_way_to(Kernel *k, LirBlock *target)
{
    LirBuilder b = lir_at_end(lir_block_new(k->function, NULL));
    lir_br(&b, target);
    return b.block;
}

static void add_preheader_and_latch(Kernel *k, const LirFlow *flow, LirBlock *header)
{
    const LirBlocks *predecessors = &flow->nodes[header->id].predecessors;
    /* Predecessors are in reverse postorder, so a back edge comes last. */
    if (predecessors->count < 2 || !lir_dominates(flow, header, vec_last(predecessors)))
        return;
    LirBlock *preheader = new_way_to(k, header), *latch = new_way_to(k, header);
    VEC_EACH(LirBlock *, from, predecessors)
        divert(*from, header, lir_dominates(flow, header, *from) ? latch : preheader);
}

void cpu_normalize_loops(Kernel *k)
{
    lir_remove_unreachable(k->scratch, k->function);
    LirFlow flow = flow_with_dominators(k);
    uint32_t united = 0;
    for (LirBlock *entry; (entry = find_side_entry(&flow)); flow = flow_with_dominators(k)) {
        if (++united > WHORL_MAX_IRREDUCIBLE_LOOPS)
            fail_with(k->job, WHORL_TOO_LARGE, cpu_place(k, 0), "the kernel has more than %u irreducible loops",
                      WHORL_MAX_IRREDUCIBLE_LOOPS);
        unite_entries(k, &flow, entry);
        arena_clear(k->scratch);
    }
    VEC_EACH(LirBlock *, block, &flow.order)
        add_preheader_and_latch(k, &flow, *block);
}

/* The loops inside it have been found already. */
static void find_loop(Kernel *k, CpuLoops *loops, LirBlock *header)
{
    LirBlocks stack = {0};
    VEC_EACH(LirBlock *, from, &loops->flow.nodes[header->id].predecessors)
        if (lir_dominates(&loops->flow, header, *from))
            vec_push(k->scratch, &stack, *from);
    if (!stack.count)
        return;
    CpuLoop *loop = loops->places[header->id].loop = NEW(k->scratch, CpuLoop);
    *loop = (CpuLoop){.header = header, .preheader = loops->flow.nodes[header->id].dominator};
    vec_push(k->scratch, &loops->loops, loop);
    while (stack.count) {
        LirBlock *block = vec_pop(&stack);
        CpuLoop *inner = cpu_loop_of(loops, block);
        while (inner && inner->outer)
            inner = inner->outer;
        if (inner == loop)
            continue;
        if (inner) {
            inner->outer = loop;
            loop->has_inner = true;
            block = inner->header;
        } else {
            loops->places[block->id].loop = loop;
        }
        const LirBlocks *predecessors = &loops->flow.nodes[block->id].predecessors;
        vec_append(k->scratch, &stack, predecessors->items, predecessors->count);
    }
}

static bool encloses(const CpuLoop *outer, const CpuLoop *inner)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

static LirBlock *parent_of(const CpuLoops *loops, LirBlock *block)
{
    LirBlock *parent = loops->flow.nodes[block->id].dominator;
    while (!encloses(cpu_loop_of(loops, parent), cpu_loop_of(loops, block)))
        parent = cpu_loop_of(loops, parent)->preheader;
    return parent;
}

/* Walks the tree of parents, taking children in reverse postorder. */
static void find_order(Kernel *k, CpuLoops *loops)
{
    LirBlocks *children = NEW_ARRAY(k->scratch, LirBlocks, k->function->block_count), stack = {0};
    for (uint32_t i = loops->flow.order.count; i-- > 1;) {
        LirBlock *block = loops->flow.order.items[i], *parent = parent_of(loops, block);
        loops->places[block->id].parent = parent;
        vec_push(k->scratch, &children[parent->id], block);
    }
    vec_push(k->scratch, &stack, k->function->first);
    while (stack.count) {
        LirBlock *block = vec_pop(&stack);
        uint32_t position = loops->places[block->id].position = loops->order.count;
        CpuLoop *loop = cpu_loop_of(loops, block);
        if (loop && loop->header == block) {
            loop->first = position;
            loop->depth = loop->outer ? loop->outer->depth + 1 : 1;
        }
        if (loop)
            loop->last = position;
        vec_push(k->scratch, &loops->order, block);
        vec_append(k->scratch, &stack, children[block->id].items, children[block->id].count);
    }
    VEC_EACH(CpuLoop *, loop, &loops->loops)
        if ((*loop)->outer)
            (*loop)->outer->last = MAX((*loop)->outer->last, (*loop)->last);
}

CpuLoops cpu_find_loops(Kernel *k)
{
    CpuLoops loops = {.flow = flow_with_dominators(k)};
    loops.places = NEW_ARRAY(k->scratch, CpuPlace, k->function->block_count);
    for (uint32_t i = loops.flow.order.count; i-- > 0;)
        find_loop(k, &loops, loops.flow.order.items[i]);
    find_order(k, &loops);
    assert(loops.order.count == loops.flow.order.count);
    return loops;
}

LirValue *cpu_step_of(const CpuLoops *loops, const CpuLoop *loop, const LirValue *value)
{
    if (value->op != LIR_PHI || value->block != loop->header)
        return NULL;
    const LirValue *next = lir_incoming(value, loops->order.items[loop->last]);
    if (next->op != LIR_ADD || (lir_operand(next, 0) != value && lir_operand(next, 1) != value))
        return NULL;
    LirValue *step = lir_operand(next, lir_operand(next, 0) == value);
    return step->block && cpu_position(loops, step->block) >= loop->first ? NULL : step;
}
