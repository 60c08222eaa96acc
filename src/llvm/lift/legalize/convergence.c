/* Keeps a convergent call inside the loop whose token it uses.
 *
 * The structurizer puts after a loop all that is on no cycle of it, and there the invocations have met again. So such a
 * call is followed by a branch back to the header, which is never taken but puts the call on a cycle. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/cycles.h"
#include "llvm/lir/spir.h"

#include <assert.h>

/* Where a loop has been unrolled, its token means the same as the one that it was made from. */
static void drop_needless_tokens(const LirCycle *cycles, LirBlock *block)
{
    LIR_EACH_INST(inst, block)
        if (lir_is_intrinsic(inst, SPIR_LOOP_TOKEN) && spir_token_of(inst) && !lir_heads_cycle(cycles, block))
            lir_replace(inst, spir_token_of(inst));
}

/* The header of the loop whose token the instruction uses, or NULL. */
static LirBlock *wanted_loop(const LirValue *inst)
{
    const LirValue *token = spir_token_of(inst);
    return token && lir_is_intrinsic(token, SPIR_LOOP_TOKEN) ? token->block : NULL;
}

static void branch_back_after(LirValue *inst, LirBlock *header)
{
    assert(!lir_is_terminator(inst->op));
    LirBuilder b = lir_at_end(inst->block);
    LirBlock *rest = lir_split_block(inst->next);
    lir_cond_br(&b, lir_zero(b.module, b.module->i1), header, rest);
    LIR_EACH_PHI(phi, header)
        lir_add_edge(b.module, phi, phi, b.block);
}

/* It goes backwards, since one branch serves all the calls before it. The branch comes as late as it can, since the
 * accesses through a descriptor that a call has picked must stay with that. */
static void keep_calls_in_loops(const LirCycle *cycles, LirBlock *block)
{
    const LirBlock *loop = cycles[block->id].header;
    LirValue *last_to_stay = block->last->previous;
    for (LirValue *inst = block->last; inst; inst = inst->previous) {
        LirBlock *wanted = wanted_loop(inst);
        /* A loop's own token is made from that of the loop around it. */
        bool is_own_token = lir_is_intrinsic(inst, SPIR_LOOP_TOKEN);
        if (wanted && wanted != (is_own_token ? cycles[block->id].outer : loop)) {
            branch_back_after(is_own_token ? inst : last_to_stay, wanted);
            loop = wanted;
        }
        last_to_stay = spir_token_of(inst) ? inst->previous : last_to_stay;
    }
}

void legalize_convergence(Arena *scratch, LirFunction *function)
{
    LirFlow flow = lir_flow(scratch, function);
    lir_find_dominators(scratch, function, &flow);
    const LirCycle *cycles = lir_find_cycles(scratch, function, &flow);
    VEC_EACH(LirBlock *, block, &flow.order)
        drop_needless_tokens(cycles, *block);
    /* The last blocks first, so that each token is still in the block that `cycles` knows. */
    for (uint32_t position = flow.order.count; position--;)
        keep_calls_in_loops(cycles, flow.order.items[position]);
}
