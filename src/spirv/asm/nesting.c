/* A depth-first walk that takes a header's merge block first, so that in reverse postorder it comes after all that the
 * construct holds. A block's depth comes from the first edge that reaches it. No validity is assumed. */
#include "spirv/asm/nesting.h"

#include "base/bits.h"

enum { NO_DEPTH = UINT32_MAX, DEEPEST = 2048, CONTINUE_STEP = 1, BODY_STEP = 2 };

typedef struct BlockVisit {
    uint32_t block;
    bool leaving;
} BlockVisit;

typedef struct NestingWalk {
    Arena *arena;
    const Module *module;
    NestedBlocks blocks;
    Map block_of_label; /* Plus one. */
    VEC(BlockVisit) stack;
} NestingWalk;

static void set_depth(NestingWalk *w, Id label, uint32_t depth)
{
    uint32_t found = map_get(&w->block_of_label, label);
    if (found && w->blocks.items[found - 1].depth == NO_DEPTH)
        w->blocks.items[found - 1].depth = MIN(depth, DEEPEST);
}

static void follow(NestingWalk *w, Id label, uint32_t depth)
{
    uint32_t found = map_get(&w->block_of_label, label);
    set_depth(w, label, depth);
    if (found)
        vec_push(w->arena, &w->stack, (BlockVisit){found - 1, false});
}

static void follow_edges(NestingWalk *w, NestedBlock block)
{
    Inst before_last = NO_INST, last = NO_INST;
    EACH_INST_IN(inst, block.begin, block.end) {
        before_last = last;
        last = inst;
    }
    Opcode merge = inst_opcode(before_last), branch = inst_opcode(last);
    Id merge_block = opcode_is_merge(merge) ? before_last[LoopMerge_MergeBlock] : 0;
    Id continue_target = merge == OpLoopMerge ? before_last[LoopMerge_ContinueTarget] : 0;
    set_depth(w, merge_block, block.depth);
    set_depth(w, continue_target, block.depth + CONTINUE_STEP);
    if (branch == OpBranch) {
        follow(w, last[Branch_TargetLabel], block.depth + (merge_block ? BODY_STEP : 0));
    } else if (branch == OpBranchConditional || branch == OpSwitch) {
        EACH_ID_USE(index, w->module, last) {
            if (index > Switch_Selector)
                follow(w, last[index], block.depth + BODY_STEP);
        }
    }
    follow(w, continue_target, block.depth);
    follow(w, merge_block, block.depth);
}

static Inst split_into_blocks(NestingWalk *w, Inst inst)
{
    for (; inst < module_end(w->module) && inst_opcode(inst) != OpFunctionEnd; inst = inst_next(inst)) {
        if (inst_opcode(inst) == OpLabel) {
            vec_push(w->arena, &w->blocks, (NestedBlock){.begin = inst, .depth = w->blocks.count ? NO_DEPTH : 0});
            *map_at(w->arena, &w->block_of_label, inst_result(inst)) = w->blocks.count;
        }
        vec_last(&w->blocks).end = inst_next(inst);
    }
    return inst;
}

NestedBlocks nest_blocks(Arena *arena, const Module *module, Inst first, bool reorder, Inst *end)
{
    NestingWalk w = {.arena = arena, .module = module};
    *end = split_into_blocks(&w, first);
    uint64_t *visited = bits_new(arena, w.blocks.count);
    Words postorder = {0};
    vec_push(arena, &w.stack, (BlockVisit){0, false});
    while (w.stack.count) {
        BlockVisit visit = vec_pop(&w.stack);
        if (visit.leaving) {
            vec_push(arena, &postorder, visit.block);
        } else if (bits_add(visited, visit.block)) {
            vec_push(arena, &w.stack, (BlockVisit){visit.block, true});
            follow_edges(&w, w.blocks.items[visit.block]);
        }
    }
    NestedBlocks ordered = {0};
    while (reorder && postorder.count) {
        uint32_t block = vec_pop(&postorder);
        vec_push(arena, &ordered, w.blocks.items[block]);
    }
    for (uint32_t i = 0; i < w.blocks.count; i++) {
        if (!bits_has(visited, i))
            w.blocks.items[i].depth = 0;
        if (!reorder || !bits_has(visited, i))
            vec_push(arena, &ordered, w.blocks.items[i]);
    }
    return ordered;
}
