/* Requests to unroll a loop, which LLVM attaches to the branch back and SPIR-V to an OpLoopMerge in the header.
 *
 * They are only hints, so a loop whose header cannot take that instruction goes without. */
#include "llvm/lift/lifter.h"
#include "llvm/lir/flow.h"

/* The control mask and its parameter. Gives how many of the two there are. */
static uint32_t control_of(const Lifter *f, const LirMeta *properties, uint32_t control[2])
{
    for (uint32_t i = 0; i < lir_meta_count(properties); i++) {
        const LirMeta *property = lir_meta_item(properties, i);
        Str name = lir_meta_string_at(property, 0);
        if (str_is(name, "llvm.loop.unroll.count")) {
            control[1] = (uint32_t)lir_meta_int_at(property, 1);
            uint32_t unrolling = version_minor(f->b->version) >= 4 ? LoopControlPartialCount : LoopControlUnroll;
            control[0] = control[1] == 1 ? LoopControlDontUnroll : unrolling;
            return control[0] == LoopControlPartialCount ? 2 : 1;
        }
        control[0] = str_is(name, "llvm.loop.unroll.disable") ? LoopControlDontUnroll : LoopControlUnroll;
        if (control[0] == LoopControlDontUnroll || str_is(name, "llvm.loop.unroll.enable") ||
            str_is(name, "llvm.loop.unroll.full"))
            return 1;
    }
    return 0;
}

/* Where the latch goes when it does not go back, or else the header when it does not go towards the latch. */
static const LirBlock *exit_of(const LirBlock *header, const LirBlock *latch, const LirFlow *flow)
{
    for (uint32_t i = 0; i < lir_target_count(latch->last); i++)
        if (latch->last->targets[i] != header)
            return latch->last->targets[i];
    for (uint32_t i = 0; header->last->op == LIR_COND_BR && i < 2; i++)
        if (lir_dominates(flow, header->last->targets[i], latch))
            return header->last->targets[!i];
    return NULL;
}

static void lift_hint(Lifter *f, const LirFlow *flow, const LirBlock *header, const LirBlock *latch, uint64_t *merges)
{
    uint32_t operands[4];
    uint32_t count = control_of(f, lir_attachment(latch->last, "llvm.loop"), operands + 2);
    const LirBlock *exit = exit_of(header, latch, flow);
    const LiftedBlock *lifted = &f->blocks[header->id];
    if (!count || !exit || header->last->op == LIR_SWITCH || lifted->last_label != lifted->label ||
        flow->nodes[header->id].predecessors.count != 2 || exit == header || exit == latch ||
        !lir_dominates(flow, header, exit) || !bits_add(merges, exit->id))
        return;
    operands[0] = f->blocks[exit->id].label;
    operands[1] = f->blocks[latch->id].label;
    build_inst_after(f->b, lifted->last_node, OpLoopMerge, 0, 0, operands, 2 + count);
}

void lift_loop_hints(Lifter *f, const LirFunction *function)
{
    LirFlow flow = {0};
    uint64_t *merges = NULL;
    LIR_EACH_BLOCK(latch, function) {
        if (latch->last->op == LIR_SWITCH || !lir_attachment(latch->last, "llvm.loop"))
            continue;
        if (!merges) {
            merges = bits_new(f->arena, function->block_count);
            flow = lir_flow(f->arena, function);
            lir_find_dominators(f->arena, function, &flow);
        }
        for (uint32_t i = 0; i < lir_target_count(latch->last); i++) {
            if (lir_dominates(&flow, latch->last->targets[i], latch)) {
                lift_hint(f, &flow, latch->last->targets[i], latch, merges);
                break;
            }
        }
    }
}
