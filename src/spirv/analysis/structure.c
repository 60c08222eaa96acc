/* Finds the first fault in a function's structured control flow.
 *
 * The specification speaks of each construct's set of blocks, and those sets grow with the square of the nesting. But
 * constructs form a tree, and a branch that may leave the innermost of them may leave all that it does leave. So each
 * rule here looks at each branch once. */
#include "spirv/analysis/structure.h"

typedef struct BlockState {
    uint32_t latch;    /* Of a loop header: the block with the back edge to it. */
    uint32_t in_case;  /* The target of the case that the block lies in, of the innermost switch. */
    uint32_t falls_to; /* Of a case's target: the case that it falls through to. */
    bool is_case, is_fallen_into;
    bool is_live;    /* Branches, and not only merge instructions, lead here from the case's target. */
    bool is_claimed; /* A header or a branch seen so far names it. */
} BlockState;

typedef struct Structure {
    const Functions *functions;
    const Function *function;
    const Digraph *branches;
    Cfg cfg; /* With structural edges. */
    Constructs constructs;
    BlockState *states;
    uint32_t max_depth;
    FlowFault fault;
} Structure;

static uint32_t named_block(const Structure *s, Inst inst, uint32_t operand)
{
    return block_index(s->functions, s->function, inst[operand]);
}

/* Returns false, as each check does that finds a fault. */
static bool fault(Structure *s, FlowFaultKind kind, uint32_t block, uint32_t other, const Construct *construct)
{
    s->fault = (FlowFault){kind, block, other, construct};
    return false;
}

static bool is_loop_header(const Structure *s, uint32_t block)
{
    return inst_opcode(s->function->blocks[block].merge) == OpLoopMerge;
}

/* A search that reaches every block: from those with no parent, and then from any that are left. */
static Dominators search_all(const Structure *s, Arena *scratch)
{
    const Digraph *graph = &s->cfg.successors;
    uint32_t count = graph->count, edges = graph->first[count];
    uint32_t *first = NEW_UNSET(scratch, uint32_t, (size_t)count + 2);
    uint32_t *targets = NEW_UNSET(scratch, uint32_t, edges + 2 * (size_t)count);
    memcpy(first, graph->first, ((size_t)count + 1) * sizeof *first);
    memcpy(targets, graph->targets, edges * sizeof *targets);
    for (uint32_t block = 0; block < count; block++) {
        if (edge_count(&s->cfg.predecessors, block) == 0)
            targets[edges++] = block;
    }
    for (uint32_t block = 0; block < count; block++)
        targets[edges++] = block;
    first[count + 1] = edges;
    Digraph rooted = {count + 1, first, targets}, reversed = digraph_reversed(scratch, &rooted);
    return dominators_of(scratch, &rooted, &reversed, count);
}

static bool find_back_edges(Structure *s, Arena *scratch)
{
    uint32_t count = s->function->block_count;
    Dominators search = s->cfg.dominators.reached == count ? s->cfg.dominators : search_all(s, scratch);
    for (uint32_t from = 0; from < count; from++) {
        EACH_EDGE(to, s->branches, from) {
            if (!is_back_edge(&search, from, to))
                continue;
            if (!is_loop_header(s, to))
                return fault(s, FLOW_NO_LOOP_MERGE, from, to, NULL);
            uint32_t earlier = s->states[to].latch;
            uint32_t target = named_block(s, s->function->blocks[to].merge, LoopMerge_ContinueTarget);
            if (earlier != NO_NODE && is_reached(&s->cfg.dominators, to))
                return fault(s, FLOW_SECOND_BACK_EDGE, dominates(&s->cfg.dominators, target, earlier) ? from : earlier,
                             to, NULL);
            s->states[to].latch = from;
        }
    }
    return true;
}

static bool check_header(Structure *s, uint32_t header)
{
    Inst inst = s->function->blocks[header].merge;
    const Construct *construct = construct_headed_by(&s->constructs, header);
    if (!construct) {
        bool has_merge = s->cfg.dominators.nodes[named_block(s, inst, LoopMerge_MergeBlock)].parent == header;
        return fault(s, has_merge ? FLOW_CONTINUE_NOT_DOMINATED : FLOW_MERGE_NOT_DOMINATED, header, NO_NODE, NULL);
    }
    if (construct->depth > s->max_depth)
        return fault(s, FLOW_TOO_DEEP, header, NO_NODE, construct);
    if (construct->kind != CONSTRUCT_LOOP)
        return true;
    uint32_t latch = s->states[header].latch, target = construct->continue_target;
    if (latch == NO_NODE)
        return fault(s, FLOW_NO_BACK_EDGE, header, NO_NODE, construct);
    if (target == header ? latch != header : !dominates(&s->cfg.dominators, target, latch))
        return fault(s, FLOW_BACK_EDGE_OUTSIDE_CONTINUE, latch, header, construct);
    EACH_EDGE(to, s->branches, latch) {
        if (to != header && to != construct->merge)
            return fault(s, FLOW_STRAY_LATCH, latch, to, construct);
    }
    return true;
}

/* A header that is not reached dominates nothing that is. */
static bool check_unreached(Structure *s, uint32_t block)
{
    Inst merge = s->function->blocks[block].merge;
    return !is_loop_header(s, block) ||
           !is_reached(&s->cfg.dominators, named_block(s, merge, LoopMerge_ContinueTarget)) ||
           fault(s, FLOW_CONTINUE_NOT_DOMINATED, block, NO_NODE, NULL);
}

static bool is_structured_exit(const Construct *construct, uint32_t to)
{
    const Construct *loop = construct->loop;
    if (to == construct->merge)
        return true;
    if (construct->kind == CONSTRUCT_LOOP || construct->kind == CONSTRUCT_CONTINUE)
        return to == loop->entry;
    return (loop && (to == loop->merge || to == loop->continue_target)) ||
           (construct->breakable_switch && to == construct->breakable_switch->merge);
}

/* A branch from one case's own blocks to another block of the switch. */
static bool check_fall_through(Structure *s, uint32_t from, uint32_t to, const Construct *construct)
{
    uint32_t source = s->states[from].in_case;
    if (source == NO_NODE || !s->states[from].is_live || dominates(&s->cfg.dominators, source, to))
        return true;
    if (!s->states[to].is_case)
        return fault(s, FLOW_BAD_CASE_EXIT, from, to, construct);
    if (s->states[source].falls_to == to)
        return true;
    if (s->states[source].falls_to != NO_NODE)
        return fault(s, FLOW_FALLS_TWICE, from, to, construct);
    if (s->states[to].is_fallen_into)
        return fault(s, FLOW_FALLEN_INTO_TWICE, from, to, construct);
    s->states[source].falls_to = to;
    s->states[to].is_fallen_into = true;
    return true;
}

static bool check_branch(Structure *s, uint32_t from, uint32_t to)
{
    const Constructs *constructs = &s->constructs;
    const Construct *left = constructs->innermost[from], *entered = constructs->around[to], *loop = left->loop;
    s->states[to].is_live |= s->states[from].is_live;
    if (!construct_holds(constructs, left, to) && !is_structured_exit(left, to))
        return fault(s, FLOW_BAD_EXIT, from, to, left);
    if (!construct_holds(constructs, entered, from))
        return fault(s, FLOW_BAD_ENTRY, from, to, entered);
    if (loop && to == loop->merge && loop->continue_target != loop->entry && from != s->states[loop->entry].latch &&
        dominates(&s->cfg.dominators, loop->continue_target, from))
        return fault(s, FLOW_BREAK_IN_CONTINUE, from, to, loop);
    if (left->kind == CONSTRUCT_SWITCH && from != left->entry && construct_holds(constructs, left, to))
        return check_fall_through(s, from, to, left);
    return true;
}

static bool open_cases(Structure *s, const Construct *construct)
{
    EACH_EDGE(target, s->branches, construct->entry) {
        if (target == construct->merge)
            continue;
        if (s->cfg.dominators.nodes[target].parent != construct->entry)
            return fault(s, FLOW_CASE_OUTSIDE, construct->entry, target, construct);
        s->states[target].is_case = s->states[target].is_live = true;
    }
    return true;
}

/* Whether the block was not claimed before. */
static bool claim(Structure *s, Inst inst, uint32_t operand)
{
    BlockState *state = &s->states[named_block(s, inst, operand)];
    bool is_new = !state->is_claimed;
    state->is_claimed = true;
    return is_new;
}

/* Where paths part with no OpSelectionMerge, one of them must go to a block that an enclosing construct has named. */
static bool check_divergence(Structure *s, uint32_t index)
{
    const Block *block = &s->function->blocks[index];
    Opcode opcode = inst_opcode(block->terminator), merge = inst_opcode(block->merge);
    if (merge != OpNop)
        claim(s, block->merge, LoopMerge_MergeBlock);
    if (merge == OpLoopMerge)
        claim(s, block->merge, LoopMerge_ContinueTarget);
    if (opcode == OpBranch)
        return true;
    uint32_t new_targets = 0;
    EACH_TARGET(operand, s->functions->module, block->terminator)
        new_targets += claim(s, block->terminator, operand);
    if (merge == OpSelectionMerge || (opcode != OpSwitch && new_targets < 2))
        return true;
    return fault(s, FLOW_NO_SELECTION_MERGE, index, NO_NODE, NULL);
}

static bool check_block(Structure *s, uint32_t block)
{
    const Construct *innermost = s->constructs.innermost[block], *around = s->constructs.around[block];
    BlockState *state = &s->states[block];
    uint32_t dominator = s->cfg.dominators.nodes[block].parent;
    if (state->is_case)
        state->in_case = block;
    else if (dominator != NO_NODE && !(around->kind == CONSTRUCT_SWITCH && around->entry == dominator))
        state->in_case = s->states[dominator].in_case;

    if (!check_divergence(s, block) ||
        (innermost->kind == CONSTRUCT_SWITCH && innermost->entry == block && !open_cases(s, innermost)))
        return false;
    if (innermost->in_continue && edge_count(s->branches, block) == 0)
        return fault(s, FLOW_END_IN_CONTINUE, block, NO_NODE, NULL);
    EACH_EDGE(to, s->branches, block) {
        if (!check_branch(s, block, to))
            return false;
    }
    return true;
}

/* A case that falls through must come just before its target. The default has no place in that order, unless it is a
 * case too, so falling into it counts as falling into what it falls into. */
static bool check_case_order(Structure *s, const Construct *construct)
{
    Inst inst = s->function->blocks[construct->entry].terminator;
    uint32_t unplaced = named_block(s, inst, Switch_Default), previous = NO_NODE, expected = NO_NODE;
    EACH_TARGET(operand, s->functions->module, inst) {
        if (operand != Switch_Default && inst[operand] == inst[Switch_Default])
            unplaced = NO_NODE;
    }
    EACH_TARGET(operand, s->functions->module, inst) {
        uint32_t target = named_block(s, inst, operand);
        if (operand == Switch_Default || target == previous)
            continue;
        if (expected != NO_NODE && target != expected)
            break;
        previous = target;
        expected = target == construct->merge ? NO_NODE : s->states[target].falls_to;
        if (expected != NO_NODE && expected == unplaced)
            expected = s->states[unplaced].falls_to;
    }
    return expected == NO_NODE || fault(s, FLOW_CASE_ORDER, construct->entry, previous, construct);
}

FlowFault find_structure_fault(Arena *arena, const Functions *functions, const Cfg *cfg, uint32_t max_depth)
{
    const Function *function = cfg->function;
    Structure s = {functions, function, &cfg->successors, cfg_of(arena, functions, function, EDGES_STRUCTURAL)};
    s.constructs = constructs_of(arena, functions, &s.cfg);
    s.max_depth = max_depth;
    s.states = NEW_UNSET(arena, BlockState, function->block_count);
    for (uint32_t block = 0; block < function->block_count; block++)
        s.states[block] = (BlockState){.latch = NO_NODE, .in_case = NO_NODE, .falls_to = NO_NODE};

    const uint32_t *order = s.cfg.dominators.order, count = s.cfg.dominators.reached;
    bool sound = find_back_edges(&s, arena);
    for (uint32_t rank = 0; sound && rank < count; rank++)
        sound = function->blocks[order[rank]].merge == NO_INST || check_header(&s, order[rank]);
    for (uint32_t block = 0; sound && count < function->block_count && block < function->block_count; block++)
        sound = is_reached(&s.cfg.dominators, block) || check_unreached(&s, block);
    for (uint32_t rank = 0; sound && rank < count; rank++)
        sound = check_block(&s, order[rank]);
    for (uint32_t rank = 0; sound && rank < count; rank++) {
        const Construct *construct = construct_headed_by(&s.constructs, order[rank]);
        sound = !construct || construct->kind != CONSTRUCT_SWITCH || check_case_order(&s, construct);
    }
    return s.fault;
}

FlowFault find_block_fault(Arena *arena, const Functions *functions, const Cfg *cfg)
{
    const Function *function = cfg->function;
    uint32_t *headers = NEW_ARRAY(arena, uint32_t, function->block_count); /* Of each merge block, plus one. */
    for (uint32_t block = 0; block < function->block_count; block++) {
        uint32_t dominator = cfg->dominators.nodes[block].parent;
        Inst merge = function->blocks[block].merge;
        if (dominator != NO_NODE && dominator > block)
            return (FlowFault){FLOW_BEFORE_DOMINATOR, block, dominator};
        if (merge == NO_INST)
            continue;
        uint32_t *header = &headers[block_index(functions, function, merge[LoopMerge_MergeBlock])];
        if (*header)
            return (FlowFault){FLOW_SHARED_MERGE, block, *header - 1};
        *header = block + 1;
    }
    return (FlowFault){FLOW_SOUND};
}

bool function_has_sound_targets(const Functions *functions, const Function *function)
{
    for (const Block *block = function->blocks; block < function->blocks + function->block_count; block++) {
        EACH_TARGET(operand, functions->module, block->terminator) {
            uint32_t target = block_index(functions, function, block->terminator[operand]);
            if (target == NO_NODE || target == 0)
                return false;
        }
        Inst merge = block->merge;
        if ((merge != NO_INST && block_index(functions, function, merge[LoopMerge_MergeBlock]) == NO_NODE) ||
            (inst_opcode(merge) == OpLoopMerge &&
             block_index(functions, function, merge[LoopMerge_ContinueTarget]) == NO_NODE))
            return false;
    }
    return true;
}

bool function_is_structured(Arena *arena, const Functions *functions, const Function *function)
{
    if (!function_has_sound_targets(functions, function))
        return false;
    if (function->block_count == 0)
        return true;
    Cfg cfg = cfg_of(arena, functions, function, EDGES_BRANCHES);
    return find_block_fault(arena, functions, &cfg).kind == FLOW_SOUND &&
           find_structure_fault(arena, functions, &cfg, UINT32_MAX).kind == FLOW_SOUND;
}
