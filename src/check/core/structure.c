/* SPIR-V 2.11: structured control flow.
 *
 * The specification speaks of each construct's set of blocks, and those sets grow with the square of the nesting. But
 * constructs form a tree, and a branch that may leave the innermost of them may leave all that it does leave. So each
 * rule here looks at each branch once. A function gets one error, since the constructs mean little after it. */
#include "analysis/constructs.h"
#include "check/core/core.h"

typedef struct BlockState {
    uint32_t latch;    /* Of a loop header: the block with the back edge to it. */
    uint32_t in_case;  /* The target of the case that the block lies in, of the innermost switch. */
    uint32_t falls_to; /* Of a case's target: the case that it falls through to. */
    bool is_case, is_fallen_into;
    bool is_live;    /* Branches, and not only merge instructions, lead here from the case's target. */
    bool is_claimed; /* A header or a branch seen so far names it. */
} BlockState;

typedef struct Structure {
    Checker *c;
    const Function *function;
    const Digraph *branches;
    Cfg cfg; /* With structural edges. */
    Constructs constructs;
    BlockState *states;
} Structure;

static const char *name(const Structure *s, uint32_t block)
{
    return id_name(s->c, block_id(&s->function->blocks[block]));
}

static uint32_t named_block(const Structure *s, Inst inst, uint32_t operand)
{
    return block_index(&s->c->functions, s->function, inst[operand]);
}

/* Reports on the operand by which `from` branches to `to`. `fault` follows "%from branches to %to, ". */
COLD static bool reject_branch(const Structure *s, uint32_t from, uint32_t to, const char *fault,
                               const Construct *about)
{
    static const char kinds[][20] = {"function", "selection", "switch", "loop", "continue construct"};
    Inst branch = s->function->blocks[from].terminator;
    uint32_t operand = WHOLE_INST;
    EACH_TARGET(index, s->c->module, branch)
        operand = !operand && named_block(s, branch, index) == to ? index : operand;
    const char *construct =
        about ? arena_format(s->c->arena, " the %s at %s", kinds[about->kind], name(s, about->entry)) : "";
    reject(s->c, branch, operand, "%s branches to %s, %s%s", name(s, from), name(s, to), fault, construct);
    if (about)
        add_note(s->c, s->function->blocks[about->kind == CONSTRUCT_CONTINUE ? about->loop->entry : about->entry].merge,
                 "the %s is declared here", kinds[about->kind]);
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
                return reject_branch(s, from, to, "which makes a loop, but has no OpLoopMerge", NULL);
            if (s->states[to].latch != NO_NODE && is_reached(&s->cfg.dominators, to))
                return reject_branch(s, from, to, "which already has a back edge; a loop may have only one", NULL);
            s->states[to].latch = from;
        }
    }
    return true;
}

static bool check_header(const Structure *s, uint32_t header)
{
    Checker *c = s->c;
    Inst inst = s->function->blocks[header].merge;
    const Construct *construct = construct_headed_by(&s->constructs, header);
    if (!construct) {
        bool has_merge = s->cfg.dominators.nodes[named_block(s, inst, LoopMerge_MergeBlock)].parent == header;
        uint32_t operand = has_merge ? LoopMerge_ContinueTarget : LoopMerge_MergeBlock;
        return reject(c, inst, operand, "the header %s must strictly dominate its %s %s, but another path leads there",
                      name(s, header), has_merge ? "continue target" : "merge block", id_name(c, inst[operand]));
    }
    if (construct->depth > c->options.max_control_flow_nesting_depth)
        return reject(c, inst, WHOLE_INST, "constructs lie %u deep, but the limit is %u", construct->depth,
                      c->options.max_control_flow_nesting_depth);
    if (construct->kind != CONSTRUCT_LOOP)
        return true;
    uint32_t latch = s->states[header].latch, target = construct->continue_target;
    if (latch == NO_NODE)
        return reject(c, inst, WHOLE_INST, "nothing branches back to the loop header %s", name(s, header));
    if (target == header ? latch != header : !dominates(&s->cfg.dominators, target, latch))
        return reject_branch(s, latch, header, "but the back edge must end the continue construct of", construct);
    EACH_EDGE(to, s->branches, latch) {
        if (to != header && to != construct->merge)
            return reject_branch(s, latch, to, "but may only repeat or leave", construct);
    }
    return true;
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
        return reject_branch(s, from, to, "which leaves its case but is no case of", construct);
    if (s->states[source].falls_to == to)
        return true;
    if (s->states[source].falls_to != NO_NODE)
        return reject_branch(s, from, to, "but its case already falls through to another of", construct);
    if (s->states[to].is_fallen_into)
        return reject_branch(s, from, to, "into which another case falls too, in", construct);
    s->states[source].falls_to = to;
    return s->states[to].is_fallen_into = true;
}

static bool check_branch(Structure *s, uint32_t from, uint32_t to)
{
    const Constructs *constructs = &s->constructs;
    const Construct *left = constructs->innermost[from], *entered = constructs->around[to], *loop = left->loop;
    s->states[to].is_live |= s->states[from].is_live;
    if (!construct_holds(constructs, left, to) && !is_structured_exit(left, to))
        return reject_branch(s, from, to, "which is no structured exit from", left);
    if (!construct_holds(constructs, entered, from))
        return reject_branch(s, from, to, "which is in the middle of", entered);
    if (loop && to == loop->merge && loop->continue_target != loop->entry && from != s->states[loop->entry].latch &&
        dominates(&s->cfg.dominators, loop->continue_target, from))
        return reject_branch(s, from, to, "but only the back edge's block may leave the continue construct of", loop);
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
            return reject_branch(s, construct->entry, target, "but a case must lie within", construct);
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
    EACH_TARGET(operand, s->c->module, block->terminator)
        new_targets += claim(s, block->terminator, operand);
    if (merge == OpSelectionMerge || (opcode != OpSwitch && new_targets < 2))
        return true;
    return reject(s->c, block->terminator, WHOLE_INST,
                  "the paths from %s part, so an OpSelectionMerge must say where they meet", name(s, index));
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
        return reject(s->c, s->function->blocks[block].terminator, WHOLE_INST,
                      "%s lies in a continue construct, in which every path must reach the back edge", name(s, block));
    EACH_EDGE(to, s->branches, block) {
        if (!check_branch(s, block, to))
            return false;
    }
    return true;
}

/* A case that falls through must come just before its target. The default has no place in that order, unless it is a
 * case too, so falling into it counts as falling into what it falls into. */
static bool check_case_order(const Structure *s, const Construct *construct)
{
    Inst inst = s->function->blocks[construct->entry].terminator;
    uint32_t stride = (uint32_t)(((uint64_t)operand_type(s->c, inst, Switch_Selector)->width + 31) / 32) + 1;
    uint32_t first = Switch_Default + stride, size = inst_size(inst), unplaced = named_block(s, inst, Switch_Default);
    for (uint32_t operand = first; operand < size; operand += stride)
        unplaced = inst[operand] == inst[Switch_Default] ? NO_NODE : unplaced;
    for (uint32_t operand = first; operand < size; operand += stride) {
        uint32_t target = named_block(s, inst, operand);
        uint32_t next = operand + stride < size ? named_block(s, inst, operand + stride) : NO_NODE;
        uint32_t falls_to = target == construct->merge ? NO_NODE : s->states[target].falls_to;
        if (falls_to != NO_NODE && falls_to == unplaced)
            falls_to = s->states[unplaced].falls_to;
        if (falls_to != NO_NODE && next != target && next != falls_to)
            return reject(s->c, inst, operand, "the case %s falls through to %s, and so must come just before it",
                          name(s, target), name(s, falls_to));
    }
    return true;
}

static bool check_switch(const Structure *s, uint32_t block)
{
    const Construct *construct = construct_headed_by(&s->constructs, block);
    return !construct || construct->kind != CONSTRUCT_SWITCH ||
           is_broken(s->c, s->function->blocks[block].terminator) || check_case_order(s, construct);
}

void check_structured_flow(Checker *c, Arena *scratch, const Cfg *cfg)
{
    const Function *function = cfg->function;
    Structure s = {c, function, &cfg->successors, cfg_of(scratch, &c->functions, function, EDGES_STRUCTURAL)};
    s.constructs = constructs_of(scratch, &c->functions, &s.cfg);
    s.states = NEW_UNSET(scratch, BlockState, function->block_count);
    for (uint32_t block = 0; block < function->block_count; block++)
        s.states[block] = (BlockState){NO_NODE, NO_NODE, NO_NODE};

    const uint32_t *order = s.cfg.dominators.order, count = s.cfg.dominators.reached;
    bool sound = find_back_edges(&s, scratch);
    for (uint32_t rank = 0; sound && rank < count; rank++)
        sound = function->blocks[order[rank]].merge == NO_INST || check_header(&s, order[rank]);
    for (uint32_t rank = 0; sound && rank < count; rank++)
        sound = check_block(&s, order[rank]);
    for (uint32_t rank = 0; sound && rank < count; rank++)
        sound = check_switch(&s, order[rank]);
}
