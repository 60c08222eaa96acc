/* Unrolls, in full, the structured loops that ask for it and whose number of iterations is known.
 *
 * The number is found by evaluating one of the loop's exit tests, iteration after iteration. So many copies of the body
 * go before the loop, and the loop itself stays as the last, partial iteration: code after it goes on using its values.
 * A switch with one case around all copies takes any other `break`, and one in each copy takes `continue`. The two
 * cannot be nested, so a loop with both stays. */
#include "spirv/optimize/passes.h"
#include "spirv/semantics/meaning.h"

enum { MOST_ITERATIONS = 1024, MOST_STEPS = 64, LARGEST_FOR_SIZE = 256 };

typedef struct UnrolledLoop {
    Optimizer *o;
    OptBlock *header, *merge, *next, *latch;
    OptBlock *test;    /* The block whose branch ends the loop after `iterations`. */
    OptBlock *goes_on; /* That branch's other target. */
    uint32_t iterations;
    int64_t size;
    bool has_breaks, has_continues; /* Beside the test. */
    OptNodes phis;
    OptNode **incoming; /* For each phi, its value in the iteration at hand; NULL if that is unknown. */
} UnrolledLoop;

static void start_values(UnrolledLoop *l)
{
    for (uint32_t at = 0; at < l->phis.count; at++)
        l->incoming[at] = opt_incoming(l->o, l->phis.items[at], l->header->predecessors[0]);
}

static void set_copies(UnrolledLoop *l)
{
    for (uint32_t at = 0; at < l->phis.count; at++)
        opt_set_copy(l->o, l->phis.items[at], l->incoming[at]);
}

static OptNode *evaluate(Optimizer *o, OptNode *node, int *steps)
{
    OptNode *operands[MOST_MEANING_OPERANDS];
    uint32_t count = 0;
    if (opt_has_copy(o, node) || opt_is_known(node))
        return opt_is_known(opt_copy_of(o, node)) ? opt_copy_of(o, node) : NULL;
    if (!node->block || node->effects || ++*steps > MOST_STEPS)
        return NULL;
    for (uint32_t index = opt_first_argument(node); index < opt_size(node); index++) {
        if (count == MOST_MEANING_OPERANDS || node->kinds[index] != KindIdRef ||
            !(operands[count++] = evaluate(o, opt_operand(o, node, index), steps)))
            return NULL;
    }
    return opt_evaluate(o, node, operands, count);
}

static bool count_iterations(UnrolledLoop *l)
{
    Optimizer *o = l->o;
    const OptNode *branch = opt_terminator(l->test);
    bool leaves_if = opt_target(o, branch, BranchConditional_TrueLabel) == l->merge, is_counted = false;
    l->goes_on = opt_target(o, branch, leaves_if ? BranchConditional_FalseLabel : BranchConditional_TrueLabel);
    start_values(l);
    for (l->iterations = 0; l->iterations <= MOST_ITERATIONS; l->iterations++) {
        set_copies(l);
        const OptNode *condition = evaluate(o, opt_operand(o, branch, BranchConditional_Condition), &(int){0});
        uint64_t value;
        if (!condition || !opt_bits_of(o, condition, &value) || (is_counted = value == leaves_if))
            break;
        for (uint32_t at = 0; at < l->phis.count; at++)
            l->incoming[at] = evaluate(o, opt_incoming(o, l->phis.items[at], l->latch), &(int){0});
    }
    VEC_EACH(OptNode *, phi, &l->phis)
        opt_set_copy(o, *phi, NULL);
    return is_counted;
}

static bool find_test(UnrolledLoop *l)
{
    for (uint32_t at = 0; at < MIN(l->merge->predecessor_count, MOST_STEPS); at++) {
        l->test = l->merge->predecessors[at];
        if (opt_terminator(l->test)->opcode == OpBranchConditional && l->test->construct == l->header &&
            opt_dominates(l->test, l->latch) && count_iterations(l))
            return true;
    }
    return false;
}

static void catch_continues(Optimizer *o, OptBlock *header, const OptBlock *next)
{
    if (opt_terminator(header)->opcode != OpBranch)
        opt_split_block(o, opt_terminator(header));
    opt_head_switch(o, header, next);
}

/* Adds a copy of the body after `previous`, whose branch to the header it takes over, and gives its latch. */
static OptBlock *add_iteration(UnrolledLoop *l, OptBlock *const *blocks, uint32_t count, OptBlock *previous)
{
    Optimizer *o = l->o;
    set_copies(l);
    OptBlock **copies = opt_clone_blocks(o, blocks, count), *header = copies[0];
    OptBlock *test = opt_copy_of(o, &l->test->label)->block, *latch = opt_copy_of(o, &l->latch->label)->block;
    const OptBlock *next = opt_copy_of(o, &l->next->label)->block, *goes_on = opt_copy_of(o, &l->goes_on->label)->block;
    for (uint32_t at = 0; at < l->phis.count; at++)
        l->incoming[at] = opt_copy_of(o, opt_incoming(o, l->phis.items[at], l->latch));
    opt_forget_copies(o, blocks, count);
    header->merge = NULL;
    opt_branch(o, test, goes_on);
    opt_retarget(o, latch, header, l->header);
    opt_retarget(o, previous, l->header, header);
    if (l->has_continues)
        catch_continues(o, header, next);
    return latch;
}

static void unroll(UnrolledLoop *l, OptFunction *function)
{
    Optimizer *o = l->o;
    OptBlock *const *blocks = function->blocks.items + l->header->index;
    uint32_t count = l->merge->index - l->header->index;
    opt_demote_phis(o, function, l->merge);
    start_values(l);
    OptBlock *start = opt_new_block(o), *last = start;
    opt_retarget(o, l->header->predecessors[0], l->header, start);
    opt_branch(o, start, l->header);
    for (uint32_t iteration = 0; iteration < l->iterations; iteration++)
        last = add_iteration(l, blocks, count, last);
    for (uint32_t at = 0; at < l->phis.count; at++)
        opt_replace(o, l->phis.items[at], l->incoming[at]);
    l->header->merge = NULL;
    opt_branch(o, l->test, l->merge);
    if (l->has_continues && l->test->index >= l->next->index)
        catch_continues(o, l->header, l->next);
    if (l->has_breaks)
        opt_head_switch(o, start, l->merge);
}

static bool is_unrollable(const Optimizer *o, const OptBlock *header)
{
    return opt_heads_loop(header) && header->merge->words[LoopMerge_LoopControl] & LoopControlUnroll &&
           header->predecessor_count == 2 && !header->is_merge &&
           !header->is_continue == (opt_continue_block(o, header) != header) &&
           !opt_heads_loop(opt_merge_block(o, header)) && !opt_has_opaque_phi(o, opt_merge_block(o, header));
}

/* Says whether the loop can be unrolled. */
static bool plan(UnrolledLoop *l, OptFunction *function)
{
    Optimizer *o = l->o;
    OPT_EACH_PHI(phi, l->header)
        vec_push(o->pass_arena, &l->phis, phi);
    l->incoming = NEW_UNSET(o->pass_arena, OptNode *, l->phis.count);
    if (l->latch->is_stub || !find_test(l) || opt_has_exit_from_switch(l->header, l->merge))
        return false;
    l->has_continues = opt_has_continues(o, l->header);
    l->has_breaks = l->merge->predecessor_count > 1;
    l->size = opt_code_size(function->blocks.items + l->header->index, l->merge->index - l->header->index);
    bool must_stay_small = o->options->for_size && !o->options->legalize_hlsl;
    return !(l->has_continues && (l->has_breaks || opt_has_exit_from_switch(l->header, l->next))) &&
           !(must_stay_small && l->size * l->iterations > LARGEST_FOR_SIZE);
}

/* Outer loops go first, since the bounds of an inner one may depend on them. That waits for the next call. */
bool opt_unroll_loops(Optimizer *o, OptFunction *function)
{
    VEC(UnrolledLoop) loops = {0};
    const OptBlock **regions = NULL;
    int64_t budget = o->budget;
    opt_analyze(o, function);
    for (uint32_t index = 0; o->is_structured && index < function->blocks.count; index++) {
        OptBlock *header = function->blocks.items[index];
        if (!is_unrollable(o, header) || header->depth == MAX_NESTING)
            continue;
        UnrolledLoop l = {o, header, opt_merge_block(o, header), opt_continue_block(o, header),
                          header->predecessors[1]};
        if (!plan(&l, function) || l.size * l.iterations > budget)
            continue;
        budget -= l.size * l.iterations;
        vec_push(o->pass_arena, &loops, l);
        if (l.has_breaks && !regions)
            regions = NEW_ARRAY(o->pass_arena, const OptBlock *, function->blocks.count);
        for (; l.has_breaks && index < l.merge->index; index++)
            regions[index] = header;
        index = l.merge->index - 1;
    }
    /* After a break, the code that follows needs the values of the copy that it came from. */
    if (regions)
        opt_close_regions(o, function, regions);
    VEC_EACH(UnrolledLoop, l, &loops)
        unroll(l, function);
    return loops.count;
}
