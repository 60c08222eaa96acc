/* Says which invocations take part in a shader's group operations in loops, with LLVM's convergence tokens.
 *
 * In SPIR-V only the invocations of one iteration run such an operation together, and the graph of blocks alone does
 * not keep that. The code before a `break` is on no cycle, like the code after the loop, where all have met again; and
 * the optimizer may give two nested loops one header. Tokens hinder the optimizer, so only a module that may run a
 * group operation in a loop gets them. Then all of it does, since a function with tokens cannot take in one without.
 * So does one that picks a descriptor before a `break`, since the index is uniform only within its iteration.
 *
 * LLVM deletes a loop that has no effects, even while its token is in use. So each header also calls llvm.sideeffect.
 */
#include "llvm/lower/lowering.h"

#include "base/bits.h"
#include "llvm/lir/cycles.h"

typedef struct Nest {
    LirFlow flow;
    const LirCycle *cycles;
    LirBlock **around; /* By block id: the header of the structured loop around it; for a header, around its own. */
} Nest;

static LirBlock *loop_of(const Nest *nest, LirBlock *block)
{
    return lir_heads_cycle(nest->cycles, block) ? block : nest->around[block->id];
}

/* A structured loop is left only through its merge block, so any other block is in the loop of its dominator. */
static Nest nest_of(Arena *arena, const LirFunction *function)
{
    Nest nest = {.flow = lir_flow(arena, function), .around = NEW_ARRAY(arena, LirBlock *, function->block_count)};
    lir_find_dominators(arena, function, &nest.flow);
    nest.cycles = lir_find_cycles(arena, function, &nest.flow);
    uint64_t *merges = bits_new(arena, function->block_count);
    VEC_EACH(LirBlock *, each, &nest.flow.order) {
        LirBlock *block = *each, *dominator = nest.flow.nodes[block->id].dominator;
        if (dominator && !bits_has(merges, block->id))
            nest.around[block->id] = loop_of(&nest, dominator);
        LirBlock *merge = lir_heads_cycle(nest.cycles, block) ? block->loop_merge : NULL;
        if (merge && merge != block && lir_dominates(&nest.flow, block, merge) && bits_add(merges, merge->id))
            nest.around[merge->id] = nest.around[block->id];
    }
    return nest;
}

static bool may_run_group_operation(const Lowering *l, const LirValue *inst)
{
    const LirFunction *callee = lir_callee(inst);
    return callee && (callee->first ? l->group_operations.count : map_get(&l->group_operations, callee->value.id));
}

static bool may_pick_descriptor(const Lowering *l, const LirValue *inst)
{
    const LirFunction *callee = lir_callee(inst);
    return callee && (callee->first ? l->descriptor_picks.count : map_get(&l->descriptor_picks, inst->id));
}

static bool needs_tokens(Lowering *l, const LirFunction *function)
{
    Nest nest = nest_of(l->scratch, function);
    VEC_EACH(LirBlock *, block, &nest.flow.order) {
        const LirBlock *loop = loop_of(&nest, *block);
        bool leaves_loop = loop != nest.cycles[(*block)->id].header;
        for (const LirValue *inst = (*block)->first; inst && loop; inst = inst->next)
            if (may_run_group_operation(l, inst) || (leaves_loop && may_pick_descriptor(l, inst)))
                return true;
    }
    return false;
}

/* Just after the block's phis. */
static LirValue *add_token(Lowering *l, LirBlock *block, const char *intrinsic)
{
    LirValue *first = block->first;
    while (first->op == LIR_PHI)
        first = first->next;
    LirBuilder b = lir_before(first);
    return lir_intrinsic(&b, intrinsic, spir_token_type(l->lir), NULL, 0);
}

static void add_tokens(Lowering *l, const LirFunction *function)
{
    Nest nest = nest_of(l->scratch, function);
    LirValue **loop_tokens = NEW_ARRAY(l->scratch, LirValue *, function->block_count);
    LirValue *entry_token = add_token(l, function->first, SPIR_ENTRY_TOKEN);
    VEC_EACH(LirBlock *, each, &nest.flow.order) {
        LirBlock *block = *each, *around = nest.around[block->id];
        LirValue *token = around ? loop_tokens[around->id] : entry_token;
        if (lir_heads_cycle(nest.cycles, block)) {
            loop_tokens[block->id] = add_token(l, block, SPIR_LOOP_TOKEN);
            spir_use_token(l->lir, loop_tokens[block->id], token);
            token = loop_tokens[block->id];
            LirBuilder b = lir_before(token->next);
            lir_intrinsic(&b, "llvm.sideeffect", l->lir->void_type, NULL, 0);
        }
        LIR_EACH_INST(inst, block) {
            const LirFunction *callee = lir_callee(inst);
            if (callee && lir_attribute(callee->value.attributes, "convergent"))
                spir_use_token(l->lir, inst, token);
        }
    }
}

void lower_convergence(Lowering *l)
{
    if (!l->is_shader || (!l->group_operations.count && !l->descriptor_picks.count))
        return;
    bool is_needed = false;
    VEC_EACH(LirFunction *, function, &l->lir->functions) {
        arena_clear(l->scratch);
        is_needed = is_needed || ((*function)->first && needs_tokens(l, *function));
    }
    VEC_EACH(LirFunction *, function, &l->lir->functions) {
        arena_clear(l->scratch);
        if (is_needed && (*function)->first)
            add_tokens(l, *function);
    }
}
