/* A LIR function's control flow and users, and the removal of what is never reached or never used. */
#include "llvm/lir/flow.h"

#include "spirv/analysis/dominators.h"
#include "llvm/lir/table.h"

static void find_successors(Arena *arena, const LirFunction *function, LirNode *nodes)
{
    /* Until the search, a node's position is the id of the last block that was seen to branch to it. */
    LIR_EACH_BLOCK(block, function)
        nodes[block->id].position = LIR_UNREACHED;
    LIR_EACH_BLOCK(block, function) {
        uint32_t count = block->last && lir_is_terminator(block->last->op) ? lir_target_count(block->last) : 0;
        LirBlocks successors = {NEW_UNSET(arena, LirBlock *, count), 0, count};
        for (uint32_t i = 0; i < count; i++) {
            LirBlock *target = block->last->targets[i];
            if (nodes[target->id].position != block->id)
                successors.items[successors.count++] = target;
            nodes[target->id].position = block->id;
        }
        nodes[block->id].successors = successors;
    }
    for (uint32_t id = 0; id < function->block_count; id++)
        nodes[id].position = LIR_UNREACHED;
}

/* The search takes the last successor first, so that the first comes first in the order. */
static void find_order(Arena *arena, const LirFunction *function, LirFlow *flow)
{
    LirBlock **blocks = NEW_UNSET(arena, LirBlock *, function->block_count);
    LirBlock **stack = NEW_UNSET(arena, LirBlock *, function->block_count);
    uint32_t depth = 0, first = function->block_count;
    stack[depth++] = function->first;
    flow->nodes[function->first->id].position = 0;
    while (depth) {
        LirNode *node = &flow->nodes[stack[depth - 1]->id];
        if (node->position == node->successors.count) {
            blocks[--first] = stack[--depth];
            continue;
        }
        LirBlock *next = node->successors.items[node->successors.count - ++node->position];
        if (flow->nodes[next->id].position == LIR_UNREACHED) {
            flow->nodes[next->id].position = 0;
            stack[depth++] = next;
        }
    }
    flow->order = (LirBlocks){blocks + first, function->block_count - first, function->block_count - first};
}

LirFlow lir_flow(Arena *arena, const LirFunction *function)
{
    LirFlow flow = {.nodes = NEW_ARRAY(arena, LirNode, function->block_count)};
    find_successors(arena, function, flow.nodes);
    find_order(arena, function, &flow);
    for (uint32_t position = 0; position < flow.order.count; position++) {
        LirBlock *block = flow.order.items[position];
        flow.nodes[block->id].position = position;
        VEC_EACH(LirBlock *, successor, &flow.nodes[block->id].successors)
            vec_push(arena, &flow.nodes[(*successor)->id].predecessors, block);
    }
    return flow;
}

void lir_find_dominators(Arena *arena, const LirFunction *function, LirFlow *flow)
{
    uint32_t count = flow->order.count, *first = NEW_ARRAY(arena, uint32_t, count + 1);
    Words targets = {0};
    for (uint32_t position = 0; position < count; position++) {
        VEC_EACH(LirBlock *, successor, &flow->nodes[flow->order.items[position]->id].successors)
            vec_push(arena, &targets, flow->nodes[(*successor)->id].position);
        first[position + 1] = targets.count;
    }
    Digraph successors = {count, first, targets.items}, predecessors = digraph_reversed(arena, &successors);
    Dominators tree = dominators_of(arena, &successors, &predecessors, flow->nodes[function->first->id].position);
    for (uint32_t position = 0; position < count; position++) {
        const DominatorNode *found = &tree.nodes[position];
        LirNode *node = &flow->nodes[flow->order.items[position]->id];
        node->dominator = found->parent == NO_NODE ? NULL : flow->order.items[found->parent];
        node->enter = found->enter;
        node->leave = found->enter + found->size;
    }
}

static void add_user(Arena *arena, LirUsers *users, const LirValue *value, LirValue *user)
{
    uint32_t *cell = map_at(arena, &users->index, value->id);
    if (!*cell) {
        vec_push(arena, &users->lists, (LirValues){0});
        *cell = users->lists.count;
    }
    vec_push(arena, &users->lists.items[*cell - 1], user);
}

LirUsers lir_find_users(Arena *arena, const LirFunction *function)
{
    LirUsers users = {0};
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            for (uint32_t i = 0; i < inst->count; i++)
                if (!lir_is_constant(lir_operand(inst, i)))
                    add_user(arena, &users, lir_operand(inst, i), inst);
    return users;
}

LirValues lir_users_of(const LirUsers *users, const LirValue *value)
{
    uint32_t cell = map_get(&users->index, value->id);
    return cell ? users->lists.items[cell - 1] : (LirValues){0};
}

static void drop_unreached_edges(const LirFlow *flow, LirValue *phi)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < phi->count; i++) {
        if (flow->nodes[phi->targets[i]->id].position == LIR_UNREACHED)
            continue;
        phi->operands[kept] = phi->operands[i];
        phi->targets[kept++] = phi->targets[i];
    }
    phi->count = kept;
}

LirFlow lir_remove_unreachable(Arena *scratch, LirFunction *function)
{
    LirFlow flow = lir_flow(scratch, function);
    LIR_EACH_BLOCK(block, function) {
        if (flow.nodes[block->id].position == LIR_UNREACHED)
            lir_block_erase(block);
        else
            LIR_EACH_PHI(phi, block)
                drop_unreached_edges(&flow, phi);
    }
    return flow;
}

void lir_remove_dead(Arena *scratch, LirFunction *function)
{
    LIR_TABLE(bool) is_live = {.arena = scratch};
    LirValues worklist = {0};
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            if (lir_has_effects(inst)) {
                *lir_at(&is_live, inst) = true;
                vec_push(scratch, &worklist, inst);
            }
    while (worklist.count) {
        LirValue *inst = vec_pop(&worklist);
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *operand = lir_operand(inst, i);
            if (operand->block && !lir_get(&is_live, operand)) {
                *lir_at(&is_live, operand) = true;
                vec_push(scratch, &worklist, operand);
            }
        }
    }
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            if (!lir_get(&is_live, inst))
                lir_erase(inst);
}
