/* Finds the path of a vector through control flow in which its lanes may part.
 *
 * It is partial linearization (Moll and Hack, 2018). The vector always goes to the earliest block at which a lane may
 * wait. A branch that is uniform stays a branch; one that is not goes to its earlier target and leaves the other
 * waiting. The same lists tell where lanes meet: an edge to a block that already waits makes its phis blend, and a back
 * edge that is taken while an exit waits makes its loop diverge.
 *
 * A block that touches memory, starts an iteration of a loop or is costly is skipped when it has no active lane. So
 * code that the lanes share runs only if some lane would run it. */
#include "run/compiler/vectorize/plan.h"

/* How many instructions cost less than a branch that is hard to predict. */
enum { CHEAP_BLOCK = 12 };

static void raise_flag(VectorPlan *plan, bool *flag)
{
    plan->changed |= !*flag;
    *flag = true;
}

static LirBlock *block_at(const VectorPlan *plan, uint32_t position)
{
    return plan->loops.order.items[position];
}

/* If `together`, lanes wait on both lists at once, so a block that is on both blends. */
static const Waiting *unite(VectorPlan *plan, const Waiting *one, const Waiting *other, bool together)
{
    const Waiting *first, **end = &first;
    while (one && other && (together || one != other)) {
        Waiting *item = NEW(plan->k->scratch, Waiting);
        item->position = MIN(one->position, other->position);
        if (together && one->position == other->position)
            raise_flag(plan, &route_of(plan, block_at(plan, item->position))->blends);
        one = one->position == item->position ? one->next : one;
        other = other->position == item->position ? other->next : other;
        *end = item;
        end = &item->next;
    }
    *end = one ? one : other;
    return first;
}

static const Waiting *add_target(VectorPlan *plan, const Waiting *list, const LirBlock *target, bool together)
{
    Waiting *item = NEW(plan->k->scratch, Waiting);
    item->position = cpu_position(&plan->loops, target);
    return unite(plan, list, item, together);
}

/* Returns the earliest block of the list, to which the others are passed on. `certain` is the block at which the
 * vector is known to have an active lane, or NULL. */
static LirBlock *go_on(VectorPlan *plan, const LirBlock *from, const Waiting *list, const LirBlock *certain)
{
    const CpuLoop *loop = cpu_loop_of(&plan->loops, from);
    for (; loop && list->position > loop->last; loop = loop->outer) {
        const Route *header = route_of(plan, loop->header);
        if (header->diverges) {
            list = unite(plan, list, header->exits, false);
            for (const Waiting *exit = header->exits; exit; exit = exit->next)
                raise_flag(plan, &route_of(plan, block_at(plan, exit->position))->blends);
        }
        list = unite(plan, list, header->outside, true);
    }
    LirBlock *next = block_at(plan, list->position);
    Route *route = route_of(plan, next);
    route->may_be_empty |= next != certain;
    const CpuLoop *entered = cpu_loop_of(&plan->loops, next);
    if (entered && entered->header == next)
        route->outside = list->next;
    else
        route->waiting = unite(plan, route->waiting, list->next, false);
    return next;
}

static bool is_latch(const VectorPlan *plan, const LirBlock *block)
{
    const CpuLoop *loop = cpu_loop_of(&plan->loops, block);
    return loop && block->last->op == LIR_BR && block->last->targets[0] == loop->header;
}

static bool needs_lanes(const VectorPlan *plan, const LirBlock *block)
{
    uint32_t cost = 0;
    LIR_EACH_INST(inst, block) {
        if (inst->op == LIR_PHI || inst->op == CPU_LIVE_OUT || inst == block->last)
            continue;
        if (!cpu_is_cheap(inst) || ++cost > CHEAP_BLOCK)
            return true;
    }
    const LirBlock *next = block->last->op == LIR_BR ? block->last->targets[0] : NULL;
    const CpuLoop *loop = next ? cpu_loop_of(&plan->loops, next) : NULL;
    return loop && loop->header == next;
}

static void plan_entry(VectorPlan *plan, const LirBlock *block)
{
    Route *route = route_of(plan, block);
    const CpuLoop *loop = cpu_loop_of(&plan->loops, block);
    LirBlock *parent = plan->loops.places[block->id].parent;
    bool diverges = loop && route_of(plan, loop->header)->diverges;
    if (loop && loop->header == block)
        route->same_as = diverges ? NULL : parent;
    else if (!route->waiting && parent)
        route->same_as = loop ? loop->header : plan->k->function->first;
    else if (route->keeps_parent)
        route->same_as = parent;
    if (route->same_as)
        route->may_be_empty = route_of(plan, route->same_as)->may_be_empty;
    if (!route->waiting)
        route->may_be_empty = false;
    if (route->may_be_empty && needs_lanes(plan, block)) {
        route->skip = go_on(plan, block, route->waiting, NULL);
        route->may_be_empty = false;
    }
}

static void plan_branch(VectorPlan *plan, const LirBlock *block)
{
    Route *route = route_of(plan, block);
    LirBlock **targets = block->last->targets;
    if (is_latch(plan, block)) {
        route->next[0] = targets[0];
        if (route->waiting)
            raise_flag(plan, &route_of(plan, targets[0])->diverges);
    } else if (branches_uniformly(plan, block)) {
        for (uint32_t i = 0; i < lir_target_count(block->last); i++)
            route->next[i] = go_on(plan, block, add_target(plan, route->waiting, targets[i], true),
                                   route->may_be_empty ? NULL : targets[i]);
    } else {
        const Waiting *list = add_target(plan, route->waiting, targets[0], true);
        route->next[0] = go_on(plan, block, add_target(plan, list, targets[1], true), NULL);
    }
}

static void sweep(VectorPlan *plan)
{
    VEC_EACH(LirBlock *, block, &plan->loops.order) {
        Route *route = route_of(plan, *block);
        *route = (Route){.blends = route->blends,
                         .keeps_parent = route->keeps_parent,
                         .diverges = route->diverges,
                         .exits = route->exits};
    }
    VEC_EACH(LirBlock *, block, &plan->loops.order) {
        plan_entry(plan, *block);
        LIR_EACH_INST(inst, *block)
            cpu_update_shape(plan, inst);
        plan_branch(plan, *block);
    }
}

/* Finds each loop's exits, and the blocks that no edge from their parent on jumps over. */
static void survey_edges(VectorPlan *plan)
{
    const CpuLoops *loops = &plan->loops;
    uint32_t *own = NEW_ARRAY(plan->k->scratch, uint32_t, plan->k->function->block_count);
    uint32_t *below = NEW_ARRAY(plan->k->scratch, uint32_t, plan->k->function->block_count);
    for (uint32_t position = loops->order.count; position-- > 0;) {
        const LirBlock *block = block_at(plan, position), *parent = loops->places[block->id].parent;
        VEC_EACH(LirBlock *, target, &loops->flow.nodes[block->id].successors) {
            own[block->id] = MAX(own[block->id], cpu_position(loops, *target));
            const CpuLoop *loop = cpu_loop_of(loops, block);
            for (; loop && cpu_position(loops, *target) > loop->last; loop = loop->outer) {
                Route *header = route_of(plan, loop->header);
                header->exits = add_target(plan, header->exits, *target, false);
            }
        }
        below[block->id] = MAX(below[block->id], own[block->id]);
        if (parent)
            below[parent->id] = MAX(below[parent->id], below[block->id]);
    }
    for (uint32_t position = 1; position < loops->order.count; position++) {
        const LirBlock *block = block_at(plan, position), *parent = loops->places[block->id].parent;
        route_of(plan, block)->keeps_parent = own[parent->id] <= position;
        own[parent->id] = MAX(own[parent->id], below[block->id]);
    }
}

/* Makes the use go through a LIVE_OUT if it lies outside the value's loop, as in loop-closed SSA form. */
static void close_use(const CpuLoops *loops, CpuValueMap *live_outs, LirValue *user, uint32_t operand)
{
    LirValue *value = lir_operand(user, operand);
    uint32_t position = cpu_position(loops, cpu_use_block(user, operand));
    const CpuLoop *left = NULL, *loop = value->block ? cpu_loop_of(loops, value->block) : NULL;
    for (; loop && !cpu_loop_has(loop, position); loop = loop->outer)
        left = loop;
    if (!left)
        return;
    LirValue **live_out = lir_at(live_outs, value);
    if (!*live_out) {
        LirBuilder b = cpu_after(value);
        *live_out = cpu_emit_indexed(&b, CPU_LIVE_OUT, value->type, left->first, &value, 1);
    }
    user->operands[operand] = *live_out;
    (*live_out)->index = MIN((*live_out)->index, left->first);
}

static void mark_barrier(const CpuLoops *loops, const LirValue *barrier)
{
    for (CpuLoop *loop = cpu_loop_of(loops, barrier->block); loop && !loop->has_barrier; loop = loop->outer)
        loop->has_barrier = true;
}

VectorPlan cpu_plan(Kernel *k)
{
    VectorPlan plan = {k, cpu_find_loops(k), NEW_ARRAY(k->scratch, Route, k->function->block_count),
                       .values.arena = k->scratch};
    CpuValueMap live_outs = {.arena = k->scratch};
    CPU_EACH_INST(inst, k->function)
        for (uint32_t i = 0; i < inst->count; i++)
            close_use(&plan.loops, &live_outs, inst, i);
    CPU_EACH_INST(inst, k->function)
        for (uint32_t i = 0; i < inst->count; i++)
            if (lir_operand(inst, i)->block)
                lir_at(&plan.values, lir_operand(inst, i))->used = true;
    CPU_EACH_INST(inst, k->function)
        if (inst->op == CPU_BARRIER)
            mark_barrier(&plan.loops, inst);
    survey_edges(&plan);
    do {
        plan.changed = false;
        sweep(&plan);
    } while (plan.changed);
    return plan;
}
