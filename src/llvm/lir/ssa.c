/* A phi is made with no edges and completed later from a list, so no lookup recurses. */
#include "llvm/lir/ssa.h"

#include "llvm/lir/build.h"

static LirValue *recall(const LirSsa *ssa, const Map *map, uint32_t slot, const LirBlock *block)
{
    uint32_t found = map_get(map, pair_key(slot, block->id));
    return found ? lir_current(ssa->values.items[found - 1]) : NULL;
}

static LirValue *remember(LirSsa *ssa, Map *map, uint32_t slot, const LirBlock *block, LirValue *value)
{
    vec_push(ssa->arena, &ssa->values, value);
    *map_at(ssa->arena, map, pair_key(slot, block->id)) = ssa->values.count;
    return value;
}

void lir_ssa_store(LirSsa *ssa, uint32_t slot, const LirBlock *block, LirValue *value)
{
    remember(ssa, &ssa->at_end, slot, block, value);
}

LirValue *lir_ssa_stored(const LirSsa *ssa, uint32_t slot, const LirBlock *block)
{
    return recall(ssa, &ssa->at_end, slot, block);
}

/* At a join, or at the function's start. */
static LirValue *new_value(LirSsa *ssa, uint32_t slot, LirType type, LirBlock *block)
{
    LirBuilder b = lir_at_end(block);
    if (!ssa->flow.nodes[block->id].predecessors.count)
        return ssa->first_value ? ssa->first_value(ssa, slot) : lir_undef(b.module, type);
    LirOpenPhi open = {lir_phi(&b, type), slot};
    vec_push(ssa->arena, &ssa->open, open);
    return open.phi;
}

LirValue *lir_ssa_at_start(LirSsa *ssa, uint32_t slot, LirType type, LirBlock *start)
{
    LirBlock *block = start;
    LirValue *value = recall(ssa, &ssa->at_start, slot, block);
    while (!value) {
        const LirBlocks *predecessors = &ssa->flow.nodes[block->id].predecessors;
        if (predecessors->count == 1) {
            block = predecessors->items[0];
            value = lir_ssa_stored(ssa, slot, block);
            value = value ? value : recall(ssa, &ssa->at_start, slot, block);
        } else {
            value = remember(ssa, &ssa->at_start, slot, block, new_value(ssa, slot, type, block));
        }
    }
    return remember(ssa, &ssa->at_start, slot, start, value);
}

void lir_ssa_finish(LirSsa *ssa)
{
    while (ssa->open.count) {
        LirOpenPhi open = vec_pop(&ssa->open);
        VEC_EACH(LirBlock *, from, &ssa->flow.nodes[open.phi->block->id].predecessors) {
            LirValue *value = lir_ssa_stored(ssa, open.slot, *from);
            value = value ? value : lir_ssa_at_start(ssa, open.slot, open.phi->type, *from);
            lir_add_edge((*from)->function->module, open.phi, value, *from);
        }
    }
}
