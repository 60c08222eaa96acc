/* Requests to unroll a loop, which LLVM attaches to the branch back and SPIR-V to an OpLoopMerge in the header.
 *
 * That instruction also names a merge block, which tells a driver where invocations meet again, and a hint must not
 * decide that. In a shader the structurizer chooses every merge block, and takes only the controls from here. In a
 * kernel the merge block is one that the loop leaves to; if there are several and the choice could matter, the loop
 * goes without its hint. HLSL's requests to keep or to flatten a branch reach the structurizer in the same way. */
#include "spirv/semantics/effects.h"
#include "llvm/lift/lifter.h"
#include "llvm/lir/cycles.h"
#include "llvm/lir/table.h"

#include <assert.h>

typedef struct LoopExits {
    const LirBlock *first;
    bool has_others, is_hinted;
} LoopExits;

typedef struct LoopNest {
    LirFlow flow;
    const LirCycle *cycles;
    LIR_TABLE(LoopExits) exits; /* By header. */
    bool has_far_exits;         /* An edge leaves several loops at once. */
    bool may_converge;          /* The function may do something that depends on which invocations run together. */
    uint64_t *merges;           /* By block id. */
} LoopNest;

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

static void record_edge(LoopNest *nest, const LirBlock *from, const LirBlock *to)
{
    const LirCycle *cycles = nest->cycles;
    bool enters_loop = lir_heads_cycle(cycles, to) && !lir_dominates(&nest->flow, to, from);
    const LirBlock *left = cycles[from->id].header,
                   *stayed = enters_loop ? cycles[to->id].outer : cycles[to->id].header;
    if (left == stayed)
        return;
    assert(left);
    nest->has_far_exits |= cycles[left->id].outer != stayed;
    LoopExits *exits = lir_at(&nest->exits, left);
    exits->has_others |= exits->first && exits->first != to;
    exits->first = exits->first ? exits->first : to;
}

static LoopNest nest_of(Arena *arena, const LirFunction *function)
{
    LoopNest nest = {lir_flow(arena, function), .exits.arena = arena, .merges = bits_new(arena, function->block_count)};
    lir_find_dominators(arena, function, &nest.flow);
    nest.cycles = lir_find_cycles(arena, function, &nest.flow);
    VEC_EACH(LirBlock *, block, &nest.flow.order) {
        VEC_EACH(LirBlock *, target, &nest.flow.nodes[(*block)->id].successors)
            record_edge(&nest, *block, *target);
        LIR_EACH_INST(inst, *block)
            nest.may_converge |= inst->op == LIR_CALL ||
                                 (inst->op == LIR_SPIRV &&
                                  instruction_effects((Kind)inst->spirv.set, inst->spirv.opcode) & EFFECT_CONVERGENT);
    }
    return nest;
}

/* NULL if no block will do. */
static const LirBlock *kernel_merge_block(LoopNest *nest, const LirBlock *header)
{
    LoopExits exits = lir_get(&nest->exits, header);
    if (!exits.first || (nest->may_converge && (exits.has_others || nest->has_far_exits)))
        return NULL;
    bool suits = header->last->op != LIR_SWITCH && nest->flow.nodes[header->id].predecessors.count == 2 &&
                 lir_dominates(&nest->flow, header, exits.first);
    return suits && bits_add(nest->merges, exits.first->id) ? exits.first : NULL;
}

/* A shader's header names itself, so that the structurizer cannot take the function as it stands. */
static void lift_hint(Lifter *f, LoopNest *nest, const LirBlock *header, const LirBlock *latch)
{
    uint32_t operands[4];
    uint32_t count = control_of(f, lir_attachment(latch->last, "llvm.loop"), operands + 2);
    const LiftedBlock *lifted = &f->blocks[header->id];
    if (!count || lifted->last_label != lifted->label || lir_get(&nest->exits, header).is_hinted)
        return;
    const LirBlock *merge = f->is_shader ? header : kernel_merge_block(nest, header);
    if (!merge)
        return;
    lir_at(&nest->exits, header)->is_hinted = true;
    operands[0] = f->blocks[merge->id].label;
    operands[1] = f->blocks[latch->id].label;
    build_inst_after(f->b, lifted->last_node, OpLoopMerge, 0, 0, operands, 2 + count);
}

static void lift_selection_hints(Lifter *f, const LoopNest *nest, const LirFunction *function)
{
    enum { HINT_VALUE = 1, BRANCH = 1, FLATTEN = 2 };
    LIR_EACH_BLOCK(block, function) {
        uint64_t hint = lir_meta_int_at(lir_attachment(block->last, LIFT_SELECTION_HINT), HINT_VALUE);
        const LiftedBlock *lifted = &f->blocks[block->id];
        bool is_selection = block->last->op == LIR_COND_BR || block->last->op == LIR_SWITCH;
        if ((hint == BRANCH || hint == FLATTEN) && is_selection && lifted->last_label == lifted->label &&
            !lir_get(&nest->exits, block).is_hinted)
            build_inst_after(
                f->b, lifted->last_node, OpSelectionMerge, 0, 0,
                WORDS(lifted->label, hint == BRANCH ? SelectionControlDontFlatten : SelectionControlFlatten));
    }
}

void lift_loop_hints(Lifter *f, const LirFunction *function)
{
    LoopNest nest = {0};
    LIR_EACH_BLOCK(latch, function) {
        if (latch->last->op == LIR_SWITCH || !lir_attachment(latch->last, "llvm.loop"))
            continue;
        if (!nest.cycles)
            nest = nest_of(f->arena, function);
        for (uint32_t i = 0; i < lir_target_count(latch->last); i++) {
            if (lir_dominates(&nest.flow, latch->last->targets[i], latch)) {
                lift_hint(f, &nest, latch->last->targets[i], latch);
                break;
            }
        }
    }
    if (f->is_shader)
        lift_selection_hints(f, &nest, function);
}
