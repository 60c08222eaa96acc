/* Plans structured control flow without copying a block.
 *
 * A region's items are laid out along their dominator tree. An item that only one branch leads to goes inside that
 * branch's selection, and every other follows the construct of its dominator. An edge that is no `break` or `continue`
 * falls out through the merge blocks around it until it comes to its target. Where edges to several targets fall
 * together, a guard lets in those for the next item: each such edge stores its target's key in one variable.
 *
 * So `if`, `else` and loops come out as they were written, with no key, and any graph takes a few steps for each edge.
 *
 * Two measures bound the nesting and the time. Past MAX_DEPTH items follow one another, each under a guard, and are
 * still run by the same invocations together. Past MAX_LOOP_DEPTH a nest of loops becomes one loop that runs a block in
 * each iteration. There invocations drift apart, so this is done only to a nest in which nothing can tell. */
#include "spirv/transform/structurize/plan.h"

#include "spirv/analysis/semantics.h"
#include "spirv/transform/structurize/regions.h"

#include <whorl/limits.h>

enum { MAX_LOOP_DEPTH = 48, MAX_DEPTH = 192 };

/* The edges that are falling, and the step through which they go on. */
typedef struct FallingEdges {
    uint32_t count;
    uint32_t first, last; /* A list of those not yet keyed, each as its index plus one. */
    uint32_t tail;        /* Its ending is still to be set. It means nothing if no edge falls. */
} FallingEdges;

typedef struct Loop {
    Region region;
    const RegionItem *item;
    uint32_t depth;
    uint32_t merge, continue_target;
    uint32_t direct_continues;
    FallingEdges breaks; /* Those that went straight to the merge block. */
} Loop;

typedef struct Planner {
    Arena *arena;
    const Module *module;
    const Cfg *cfg;
    Regions regions;
    StructurePlan plan;
    Words waiting; /* Items still to be placed, the next on top. */
    uint32_t depth;
} Planner;

static FallingEdges place_subtree(Planner *p, Loop *loop, uint32_t item, FallingEdges flow, bool with_children);

static Step *step_at(Planner *p, uint32_t step)
{
    return &p->plan.steps.items[step];
}

static uint32_t new_step(Planner *p)
{
    vec_push(p->arena, &p->plan.steps,
             (Step){.block = NO_NODE, .edge = NO_NODE, .merge = NO_NODE, .continue_target = NO_NODE});
    return p->plan.steps.count - 1;
}

/* Puts the step next in the function. */
static uint32_t open_step(Planner *p, uint32_t step)
{
    vec_push(p->arena, &p->plan.order, step);
    return step;
}

static void branch(Planner *p, uint32_t from, uint32_t to)
{
    step_at(p, from)->ending = STEP_BRANCH;
    step_at(p, from)->next = to;
}

/* A step that holds nothing yet: the tail itself, or one after it. */
static uint32_t empty_step_at(Planner *p, uint32_t tail)
{
    if (step_at(p, tail)->block == NO_NODE && step_at(p, tail)->edge == NO_NODE)
        return tail;
    uint32_t step = open_step(p, new_step(p));
    branch(p, tail, step);
    return step;
}

static FallingEdges flow_of_edge(uint32_t edge, uint32_t tail)
{
    return (FallingEdges){1, edge + 1, edge + 1, tail};
}

static void join_flows(Planner *p, FallingEdges *flow, FallingEdges more)
{
    flow->count += more.count;
    if (!more.first)
        return;
    *(flow->first ? &p->plan.edges[flow->last - 1].link : &flow->first) = more.first;
    flow->last = more.last;
}

static void key_flow(Planner *p, FallingEdges *flow)
{
    for (; flow->first; flow->first = p->plan.edges[flow->first - 1].link)
        p->plan.edges[flow->first - 1].is_keyed = true;
}

/* Leads an arm's flow to its selection's merge block. */
static void close_arm(Planner *p, FallingEdges *merged, FallingEdges arm)
{
    if (arm.count)
        branch(p, arm.tail, merged->tail);
    join_flows(p, merged, arm);
}

static void guard(Planner *p, FallingEdges *flow, const RegionItem *item, uint32_t next, uint32_t otherwise)
{
    key_flow(p, flow);
    Step *step = step_at(p, flow->tail);
    step->ending = STEP_GUARD;
    step->next = next;
    step->otherwise = otherwise;
    step->first_key = p->regions.blocks[item->blocks[0]].key;
    step->key_count = item->header_count;
}

/* --- Blocks --- */

static const RegionBlock *target_of(const Planner *p, uint32_t edge)
{
    return &p->regions.blocks[p->cfg->successors.targets[edge]];
}

static bool is_jump(const Planner *p, const Loop *loop, uint32_t edge)
{
    return target_of(p, edge)->heads == loop->region.number || target_of(p, edge)->region != loop->region.number;
}

/* Takes the edge as a `continue` or a `break`, and returns the step that it leads to. */
static uint32_t jump(Planner *p, Loop *loop, uint32_t edge)
{
    if (target_of(p, edge)->heads != loop->region.number) {
        join_flows(p, &loop->breaks, flow_of_edge(edge, NO_NODE));
        return loop->merge;
    }
    loop->direct_continues++;
    p->plan.edges[edge].is_keyed = loop->item->header_count > 1;
    return loop->continue_target;
}

static bool can_nest(const Planner *p, const Loop *loop, uint32_t edge)
{
    return p->depth < MAX_DEPTH && !is_jump(p, loop, edge) &&
           loop->region.items[target_of(p, edge)->item].entry_count == 1;
}

static FallingEdges place_arm(Planner *p, Loop *loop, uint32_t edge, uint32_t step)
{
    p->plan.edges[edge].step = step;
    return place_subtree(p, loop, target_of(p, edge)->item, flow_of_edge(edge, step), true);
}

/* A branch of which one side leaves the loop's body needs no selection. */
static FallingEdges place_conditional_jump(Planner *p, Loop *loop, uint32_t step, uint32_t first_edge)
{
    FallingEdges flow = {0};
    PlannedEdge *edges = &p->plan.edges[first_edge];
    for (uint32_t i = 0; i < 2; i++) {
        if (is_jump(p, loop, first_edge + i)) {
            edges[i].step = jump(p, loop, first_edge + i);
        } else {
            edges[i].step = open_step(p, new_step(p));
            flow = flow_of_edge(first_edge + i, edges[i].step);
        }
    }
    if (edges[0].step == edges[1].step)
        branch(p, step, edges[0].step);
    return flow;
}

static uint32_t dominated_count(const Planner *p, uint32_t edge)
{
    return p->cfg->dominators.nodes[p->cfg->successors.targets[edge]].size;
}

static FallingEdges place_conditional(Planner *p, Loop *loop, uint32_t step, uint32_t first_edge)
{
    if (is_jump(p, loop, first_edge) || is_jump(p, loop, first_edge + 1))
        return place_conditional_jump(p, loop, step, first_edge);
    if (!can_nest(p, loop, first_edge) && !can_nest(p, loop, first_edge + 1)) {
        FallingEdges flow = flow_of_edge(first_edge, step);
        join_flows(p, &flow, flow_of_edge(first_edge + 1, step));
        return flow;
    }
    /* If nothing falls out of the smaller arm, as after an early return, the larger follows the selection. */
    uint32_t smaller = dominated_count(p, first_edge + 1) < dominated_count(p, first_edge);
    FallingEdges merged = {.tail = new_step(p)};
    step_at(p, step)->merge = merged.tail;
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t edge = first_edge + (i ^ smaller);
        if (can_nest(p, loop, edge) && (i == 0 || merged.count)) {
            close_arm(p, &merged, place_arm(p, loop, edge, open_step(p, new_step(p))));
        } else {
            p->plan.edges[edge].step = merged.tail;
            join_flows(p, &merged, flow_of_edge(edge, NO_NODE));
        }
    }
    open_step(p, merged.tail);
    return merged;
}

/* A switch cannot choose a key for each edge, so each case is a step that stores its own. */
static FallingEdges place_switch(Planner *p, Loop *loop, uint32_t step, uint32_t first_edge, uint32_t count)
{
    FallingEdges merged = {.tail = new_step(p)};
    step_at(p, step)->merge = merged.tail;
    for (uint32_t edge = first_edge; edge < first_edge + count; edge++) {
        uint32_t arm = p->plan.edges[edge].step = open_step(p, new_step(p));
        bool nests = can_nest(p, loop, edge);
        if (!nests || loop->region.items[target_of(p, edge)->item].header_count > 1)
            step_at(p, arm)->edge = edge;
        if (nests)
            close_arm(p, &merged, place_arm(p, loop, edge, arm));
        else if (is_jump(p, loop, edge))
            branch(p, arm, jump(p, loop, edge));
        else
            close_arm(p, &merged, flow_of_edge(edge, arm));
    }
    open_step(p, merged.tail);
    return merged;
}

static FallingEdges place_block(Planner *p, Loop *loop, uint32_t block, uint32_t step)
{
    const Digraph *successors = &p->cfg->successors;
    uint32_t first_edge = successors->first[block], count = edge_count(successors, block);
    step_at(p, step)->block = block;
    step_at(p, step)->ending = STEP_TERMINATOR;
    for (uint32_t edge = first_edge; edge < first_edge + count; edge++)
        p->plan.edges[edge].key = target_of(p, edge)->key;
    if (count == 0)
        return (FallingEdges){0};
    if (count == 1 && !is_jump(p, loop, first_edge))
        return flow_of_edge(first_edge, step);
    if (count == 1) {
        branch(p, step, jump(p, loop, first_edge));
        return (FallingEdges){0};
    }
    if (inst_opcode(p->cfg->function->blocks[block].terminator) == OpSwitch)
        return place_switch(p, loop, step, first_edge, count);
    return place_conditional(p, loop, step, first_edge);
}

/* --- Loops --- */

/* What falls out of the body came out of a loop inside it, and is bound for this loop's headers or beyond. */
static void close_body(Planner *p, Loop *loop, FallingEdges flow)
{
    uint32_t continues = loop->region.continue_count - loop->direct_continues;
    if (flow.count == 0)
        return;
    if (continues && loop->item->header_count > 1)
        key_flow(p, &flow);
    if (continues && continues < flow.count)
        guard(p, &flow, loop->item, loop->continue_target, loop->merge);
    else
        branch(p, flow.tail, continues ? loop->continue_target : loop->merge);
    flow.count -= continues;
    if (flow.count)
        join_flows(p, &loop->breaks, flow);
}

/* NO_INST if the item has none. */
static Inst convergent_instruction(const Planner *p, const RegionItem *item)
{
    for (uint32_t i = 0; i < item->block_count; i++)
        EACH_BLOCK_INST(inst, &p->cfg->function->blocks[item->blocks[i]])
            if (inst_effects(p->module, inst) & EFFECT_CONVERGENT)
                return inst;
    return NO_INST;
}

static bool flattens_inner_loops(const Planner *p, const Loop *loop)
{
    if (loop->depth < MAX_LOOP_DEPTH)
        return false;
    Inst convergent = convergent_instruction(p, loop->item);
    if (convergent != NO_INST && loop->depth > WHORL_MAX_CONVERGENT_LOOP_DEPTH)
        fail_with(p->arena->job, WHORL_TOO_LARGE, module_place(p->module, convergent),
                  "%s: it lies more than %u loops deep", inst_name(convergent), WHORL_MAX_CONVERGENT_LOOP_DEPTH);
    return convergent == NO_INST;
}

static FallingEdges place_body(Planner *p, Loop *loop, uint32_t step)
{
    loop->region = region_inside(&p->regions, loop->item, flattens_inner_loops(p, loop));
    return place_subtree(p, loop, REGION_START, (FallingEdges){.count = loop->item->header_count, .tail = step}, true);
}

static FallingEdges place_loop(Planner *p, const Loop *outer, const RegionItem *item, uint32_t header)
{
    Loop loop = {.item = item, .depth = outer->depth + 1};
    loop.merge = new_step(p);
    loop.continue_target = new_step(p);
    uint32_t body = open_step(p, new_step(p));
    branch(p, header, body);
    step_at(p, header)->merge = loop.merge;
    step_at(p, header)->continue_target = loop.continue_target;
    step_at(p, header)->loop_block = item->blocks[0];
    close_body(p, &loop, place_body(p, &loop, body));
    branch(p, open_step(p, loop.continue_target), header);
    loop.breaks.tail = open_step(p, loop.merge);
    return loop.breaks;
}

/* --- Items in a row --- */

/* All of the flow is for this item. */
static FallingEdges place_item(Planner *p, Loop *loop, uint32_t number, FallingEdges flow)
{
    RegionItem *item = &loop->region.items[number];
    item->is_placed = true;
    if (number == REGION_START)
        return flow;
    if (item->header_count > 1)
        key_flow(p, &flow);
    uint32_t step = empty_step_at(p, flow.tail);
    return item->is_loop ? place_loop(p, loop, item, step) : place_block(p, loop, item->blocks[0], step);
}

static FallingEdges place_guarded(Planner *p, Loop *loop, uint32_t number, FallingEdges flow)
{
    const RegionItem *item = &loop->region.items[number];
    uint32_t arm = open_step(p, new_step(p));
    FallingEdges merged = {.count = flow.count - item->entry_count, .tail = new_step(p)};
    guard(p, &flow, item, arm, merged.tail);
    step_at(p, flow.tail)->merge = merged.tail;
    FallingEdges inside = {.count = item->entry_count, .tail = arm};
    close_arm(p, &merged, place_subtree(p, loop, number, inside, p->depth < MAX_DEPTH));
    open_step(p, merged.tail);
    return merged;
}

static void wait_for_children(Planner *p, const Loop *loop, uint32_t item)
{
    const Digraph *children = &loop->region.children;
    for (uint32_t i = edge_count(children, item); i-- > 0;) {
        if (!loop->region.items[edges_of(children, item)[i]].is_placed)
            vec_push(p->arena, &p->waiting, edges_of(children, item)[i]);
    }
}

/* Places an item and what it dominates. Without `with_children` they are left for the caller's row. */
static FallingEdges place_subtree(Planner *p, Loop *loop, uint32_t item, FallingEdges flow, bool with_children)
{
    uint32_t bottom = p->waiting.count;
    p->depth++;
    flow = place_item(p, loop, item, flow);
    wait_for_children(p, loop, item);
    while (with_children && p->waiting.count > bottom) {
        item = vec_pop(&p->waiting);
        if (flow.count > loop->region.items[item].entry_count) {
            flow = place_guarded(p, loop, item, flow);
        } else {
            flow = place_item(p, loop, item, flow);
            wait_for_children(p, loop, item);
        }
    }
    p->depth--;
    return flow;
}

/* A case that turns out to store no key and only to leave its switch needs no step. */
static void drop_empty_cases(Planner *p)
{
    uint32_t kept = 0;
    uint32_t *merge_of_edge = NEW_ARRAY(p->arena, uint32_t, p->cfg->successors.first[p->cfg->successors.count]);
    VEC_EACH(const uint32_t, number, &p->plan.order) {
        const Step *step = step_at(p, *number);
        if (step->block != NO_NODE) {
            for (uint32_t i = 0; i < edge_count(&p->cfg->successors, step->block); i++)
                merge_of_edge[p->cfg->successors.first[step->block] + i] = step->merge;
        }
        if (step->edge != NO_NODE && !p->plan.edges[step->edge].is_keyed && step->next == merge_of_edge[step->edge])
            p->plan.edges[step->edge].step = step->next;
        else
            p->plan.order.items[kept++] = *number;
    }
    p->plan.order.count = kept;
}

StructurePlan plan_structure(Arena *arena, const Module *module, const Cfg *cfg)
{
    uint32_t count = cfg->function->block_count;
    Planner p = {.arena = arena,
                 .module = module,
                 .cfg = cfg,
                 .regions = {arena, &cfg->successors, NEW_ARRAY(arena, RegionBlock, count)},
                 .plan.edges = NEW_ARRAY(arena, PlannedEdge, cfg->successors.first[count])};
    RegionItem whole = {.blocks = arena_copy(arena, cfg->dominators.order, cfg->dominators.reached * sizeof(uint32_t)),
                        .block_count = cfg->dominators.reached,
                        .header_count = 1};
    Loop function = {.item = &whole};
    place_body(&p, &function, open_step(&p, new_step(&p)));
    drop_empty_cases(&p);
    return p.plan;
}
