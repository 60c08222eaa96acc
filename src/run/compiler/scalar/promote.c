/* Turns variables into SSA values, through llvm/lir/ssa.h.
 *
 * A variable qualifies if it is only loaded and stored, at constant offsets, in pieces that do not overlap. Each piece
 * is a slot. The simplifier then removes the phis that choose nothing.
 *
 * The other passes lean on this one: instead of mending SSA form, they write to a variable and read from it. */
#include "run/compiler/kernel.h"
#include "llvm/lir/ssa.h"

typedef struct Slot {
    LirValue *variable;
    uint64_t offset;
    LirType type;
} Slot;

typedef struct CpuPromoter {
    LirSsa ssa;
    Kernel *k;
    LIR_TABLE(bool) stays; /* By variable: it must stay in memory. */
    VEC(Slot) slots;
    Map slot_index; /* By variable and offset. */
} CpuPromoter;

/* The variable that a pointer points into at a constant offset, or NULL. */
static LirValue *variable_of(LirValue *pointer, uint64_t *offset)
{
    *offset = 0;
    if (pointer->op == LIR_GEP && lir_int_value(lir_operand(pointer, 1), offset))
        pointer = lir_operand(pointer, 0);
    return pointer->op == LIR_ALLOCA ? pointer : NULL;
}

static void add_slot(CpuPromoter *p, LirValue *variable, uint64_t offset, LirType type)
{
    if (offset > UINT32_MAX || offset + type->size > variable->pointee->size) {
        *lir_at(&p->stays, variable) = true;
        return;
    }
    uint32_t *cell = map_at(p->k->scratch, &p->slot_index, pair_key(variable->id, (uint32_t)offset));
    if (!*cell) {
        vec_push(p->k->scratch, &p->slots, (Slot){variable, offset, type});
        *cell = p->slots.count;
    }
    if (p->slots.items[*cell - 1].type->size != type->size)
        *lir_at(&p->stays, variable) = true;
}

static void find_slots(CpuPromoter *p)
{
    CPU_EACH_INST(inst, p->k->function)
        for (uint32_t i = 0; i < inst->count; i++) {
            uint64_t offset;
            LirValue *variable = variable_of(lir_operand(inst, i), &offset);
            if (variable && i == 0 && (inst->op == LIR_LOAD || inst->op == LIR_STORE))
                add_slot(p, variable, offset, inst->op == LIR_LOAD ? inst->type : lir_operand(inst, 1)->type);
            else if (variable && !variable_of(inst, &offset))
                *lir_at(&p->stays, variable) = true;
        }
    VEC_EACH(Slot, slot, &p->slots)
        for (uint32_t byte = 1; byte < slot->type->size && !lir_is_vector(slot->type); byte++)
            if (map_get(&p->slot_index, pair_key(slot->variable->id, (uint32_t)slot->offset + byte)))
                *lir_at(&p->stays, slot->variable) = true;
}

/* One more than the index of the slot that a load or a store uses, or 0. */
static uint32_t slot_of(const CpuPromoter *p, const LirValue *inst)
{
    uint64_t offset;
    LirValue *variable =
        inst->op == LIR_LOAD || inst->op == LIR_STORE ? variable_of(lir_operand(inst, 0), &offset) : NULL;
    return variable && !lir_get(&p->stays, variable) ? map_get(&p->slot_index, pair_key(variable->id, (uint32_t)offset))
                                                     : 0;
}

/* Whether --check follows the slot, to find reads that come before any write. */
static bool is_watched(const CpuPromoter *p, const Slot *slot)
{
    return p->k->options.check && slot->variable->word && slot->type->kind != LIR_TYPE_POINTER;
}

static LirValue *first_value(LirSsa *ssa, uint32_t number)
{
    const CpuPromoter *p = (const CpuPromoter *)ssa;
    const Slot *slot = &p->slots.items[number - 1];
    LirBuilder b = lir_before(slot->variable);
    return is_watched(p, slot) ? cpu_emit(&b, CPU_UNSET, slot->type, NULL, 0) : lir_zero(b.module, slot->type);
}

static LirValue *reinterpret(LirBuilder *b, LirValue *value, LirType type)
{
    if (value->type == type)
        return value;
    if (value->type->kind == LIR_TYPE_POINTER)
        value = lir_cast(b, LIR_PTRTOINT, value, b->module->i64);
    if (type->kind == LIR_TYPE_POINTER)
        return lir_cast(b, LIR_INTTOPTR, lir_cast(b, LIR_BITCAST, value, b->module->i64), type);
    return lir_cast(b, LIR_BITCAST, value, type);
}

static void replace_load(const CpuPromoter *p, LirValue *load, uint32_t slot, LirValue *value)
{
    LirBuilder b = lir_before(load);
    if (is_watched(p, &p->slots.items[slot - 1]) && value->block) {
        value = cpu_emit(&b, CPU_NAMED, value->type, &value, 1);
        value->name = p->slots.items[slot - 1].variable->name;
    }
    lir_replace(load, reinterpret(&b, value, load->type));
}

/* Leaves only the loads that no store of their own block comes before. */
static void forward_stores(CpuPromoter *p, LirBlock *block)
{
    LIR_EACH_INST(inst, block) {
        uint32_t slot = slot_of(p, inst);
        if (slot && inst->op == LIR_STORE) {
            LirBuilder b = lir_before(inst);
            lir_ssa_store(&p->ssa, slot, block, reinterpret(&b, lir_operand(inst, 1), p->slots.items[slot - 1].type));
            lir_erase(inst);
        } else if (slot) {
            LirValue *stored = lir_ssa_stored(&p->ssa, slot, block);
            if (stored)
                replace_load(p, inst, slot, stored);
        }
    }
}

bool cpu_promote(Kernel *k)
{
    LirFlow flow = lir_remove_unreachable(k->scratch, k->function);
    CpuPromoter p = {{k->scratch, flow, first_value}, k, .stays.arena = k->scratch};
    find_slots(&p);
    VEC_EACH(LirBlock *, block, &p.ssa.flow.order)
        forward_stores(&p, *block);
    VEC_EACH(LirBlock *, block, &p.ssa.flow.order)
        LIR_EACH_INST(inst, *block) {
            uint32_t slot = slot_of(&p, inst);
            if (slot)
                replace_load(&p, inst, slot, lir_ssa_at_start(&p.ssa, slot, p.slots.items[slot - 1].type, *block));
        }
    lir_ssa_finish(&p.ssa);
    return p.ssa.values.count;
}

void cpu_demote_phi(LirValue *phi)
{
    LirBuilder b = cpu_after_phis(phi->block);
    LirValue *variable = lir_alloca(&b, phi->type), *load = lir_load(&b, phi->type, variable, 0);
    for (uint32_t i = 0; i < phi->count; i++) {
        b = lir_before(phi->targets[i]->last);
        lir_store(&b, variable, lir_operand(phi, i), 0);
    }
    lir_replace(phi, load);
}
