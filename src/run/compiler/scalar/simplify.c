/* Cleans a function after a pass that favoured simplicity: folds, shares equal values, settles constant branches, joins
 * blocks and drops what is dead.
 *
 * Equal values are found by value numbering over the dominator tree. Two reads are equal if no effect lies between
 * them.
 *
 * It never threads a jump or removes an empty block, so lanes still meet again where they did, and a loop keeps its
 * preheader and its latch. */
#include "run/compiler/kernel.h"

enum { MOST_SWEEPS = 12 };

typedef struct AvailableValue {
    LirValue *value;
    uint64_t memory_state; /* That a read saw; else 0. */
} AvailableValue;

typedef struct CpuSimplifier {
    Kernel *k;
    LirFlow flow;
    Map index; /* From a hash to the last value that had it, in `seen`. */
    VEC(AvailableValue) seen;
    uint64_t *end_states; /* By block: the state of memory at its end. */
    uint64_t memory_state, state_count;
    bool unsettled; /* Another sweep may find more. */
} CpuSimplifier;

static bool has_text(const LirValue *inst)
{
    return inst->op == LIR_INTRINSIC || inst->op == CPU_MATH;
}

static Str detail_of(const LirValue *inst)
{
    if (has_text(inst))
        return *inst->text;
    if (inst->op == CPU_READ)
        return STR("");
    if (inst->op == LIR_SHUFFLE)
        return (Str){(const char *)inst->mask, inst->type->count * sizeof *inst->mask};
    return (Str){(const char *)&inst->bits, sizeof inst->bits};
}

static uint64_t hash_of(const LirValue *inst)
{
    Str detail = detail_of(inst);
    uint64_t hash = hash_bytes(pair_key(inst->op, inst->type->id), detail.data, detail.size);
    for (uint32_t i = 0; i < inst->count; i++)
        hash = hash_mix(hash, lir_operand(inst, i)->id);
    return hash;
}

static bool are_equal(const LirValue *one, const LirValue *other)
{
    if (one->op != other->op || one->type != other->type || one->count != other->count || one->flags != other->flags ||
        !str_equal(detail_of(one), detail_of(other)))
        return false;
    for (uint32_t i = 0; i < one->count; i++)
        if (lir_operand(one, i) != lir_operand(other, i))
            return false;
    return true;
}

static void share(CpuSimplifier *s, LirValue *inst)
{
    bool pure = cpu_is_pure(inst);
    if (!pure && (inst->op != CPU_READ || inst->flags & LIR_VOLATILE))
        return;
    AvailableValue own = {inst, pure ? 0 : s->memory_state};
    uint32_t *cell = map_at(s->k->scratch, &s->index, hash_of(inst));
    const AvailableValue *earlier = *cell ? &s->seen.items[*cell - 1] : NULL;
    if (earlier && earlier->memory_state == own.memory_state &&
        lir_dominates(&s->flow, earlier->value->block, inst->block) && are_equal(earlier->value, inst)) {
        lir_replace(inst, earlier->value);
        return;
    }
    vec_push(s->k->scratch, &s->seen, own);
    *cell = s->seen.count;
}

/* The one value that a phi can have, or NULL. */
static LirValue *only_value(const CpuSimplifier *s, LirValue *phi)
{
    LirValue *only = NULL, *undefined = NULL;
    for (uint32_t i = 0; i < phi->count; i++) {
        LirValue *value = lir_operand(phi, i);
        if (value->op == LIR_UNDEF)
            undefined = value;
        else if (value != phi && only && value != only)
            return NULL;
        else if (value != phi)
            only = value;
    }
    if (!only)
        return undefined;
    bool reaches = !only->block || (only->block != phi->block && lir_dominates(&s->flow, only->block, phi->block));
    return reaches ? only : NULL;
}

static bool remove_phis(CpuSimplifier *s, LirBlock *block)
{
    bool changed = false;
    LIR_EACH_PHI(phi, block) {
        LirValue *only = only_value(s, phi);
        if (only)
            lir_replace(phi, only);
        changed |= only != NULL;
    }
    return changed;
}

/* Backward, so that the phis of an inner loop go before those of the loops around it. */
static bool remove_all_phis(CpuSimplifier *s)
{
    bool changed = false;
    for (uint32_t i = 0; i < s->flow.order.count; i++)
        changed |= remove_phis(s, s->flow.order.items[i]);
    for (uint32_t i = s->flow.order.count; i-- > 0;)
        changed |= remove_phis(s, s->flow.order.items[i]);
    return changed;
}

static void drop_edge(LirBlock *from, LirBlock *to)
{
    LIR_EACH_PHI(phi, to)
        for (uint32_t i = 0; i < phi->count; i++)
            if (phi->targets[i] == from) {
                phi->operands[i] = phi->operands[--phi->count];
                phi->targets[i] = phi->targets[phi->count];
            }
}

static void settle_branch(CpuSimplifier *s, LirValue *branch)
{
    uint64_t taken = 1;
    if (branch->targets[0] != branch->targets[1] && !lir_int_value(lir_operand(branch, 0), &taken))
        return;
    if (branch->targets[0] != branch->targets[1])
        drop_edge(branch->block, branch->targets[taken]);
    LirBuilder b = lir_before(branch);
    lir_br(&b, branch->targets[!taken]);
    lir_erase(branch);
    s->unsettled = true;
}

static void simplify_block(CpuSimplifier *s, LirBlock *block)
{
    const LirBlocks *predecessors = &s->flow.nodes[block->id].predecessors;
    s->memory_state = predecessors->count == 1 ? s->end_states[predecessors->items[0]->id] : ++s->state_count;
    remove_phis(s, block);
    for (LirValue *inst = block->first; inst != block->last;) {
        LirValue *previous = inst->previous, *simpler = cpu_fold(inst);
        if (simpler) {
            lir_replace(inst, simpler);
            inst = previous ? previous->next : block->first;
            continue;
        }
        if (lir_has_effects(inst) || inst->flags & LIR_VOLATILE)
            s->memory_state = ++s->state_count;
        share(s, inst);
        inst = inst->next;
    }
    s->end_states[block->id] = s->memory_state;
    if (block->last->op == LIR_COND_BR)
        settle_branch(s, block->last);
}

static void append_block(const LirFlow *flow, LirBlock *block, LirBlock *next)
{
    lir_erase(block->last);
    LIR_EACH_INST(inst, next) {
        if (inst->op == LIR_PHI) {
            lir_replace(inst, lir_operand(inst, 0));
        } else {
            lir_erase(inst);
            lir_insert(block, NULL, inst);
        }
    }
    VEC_EACH(LirBlock *, successor, &flow->nodes[next->id].successors)
        lir_retarget_phis(*successor, next, block);
    lir_block_erase(next);
}

static void join_blocks(Kernel *k)
{
    LirFlow flow = lir_flow(k->scratch, k->function);
    VEC_EACH(LirBlock *, item, &flow.order) {
        LirBlock *block = *item;
        while (block->last && block->last->op == LIR_BR &&
               flow.nodes[block->last->targets[0]->id].predecessors.count == 1)
            append_block(&flow, block, block->last->targets[0]);
    }
}

void cpu_simplify(Kernel *k)
{
    bool unsettled = true;
    for (int sweep = 0; unsettled && sweep < MOST_SWEEPS; sweep++) {
        arena_clear(k->scratch);
        CpuSimplifier s = {.k = k, .flow = lir_remove_unreachable(k->scratch, k->function)};
        s.end_states = NEW_ARRAY(k->scratch, uint64_t, k->function->block_count);
        lir_find_dominators(k->scratch, k->function, &s.flow);
        while (remove_all_phis(&s))
            continue;
        VEC_EACH(LirBlock *, block, &s.flow.order)
            simplify_block(&s, *block);
        unsettled = remove_all_phis(&s) || s.unsettled;
    }
    lir_remove_unreachable(k->scratch, k->function);
    join_blocks(k);
    lir_remove_dead(k->scratch, k->function);
    arena_clear(k->scratch);
}
