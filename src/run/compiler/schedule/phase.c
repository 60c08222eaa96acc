/* Finds a phase, the code from one barrier to the next, and copies it for a loop of its own. */
#include "run/compiler/schedule/schedule.h"

static bool is_schedulers_store(const Scheduler *s, const LirValue *inst)
{
    if (inst->op != LIR_STORE)
        return false;
    const LirValue *address = lir_operand(inst, 0);
    return address->op == LIR_ALLOCA || address == s->frame ||
           (address->op == LIR_GEP && lir_operand(address, 0) == s->frame);
}

static void add_block(Phase *p, Map *seen, LirBlock *block)
{
    if ((*map_at(p->s->k->scratch, seen, pair_key(1, block->id)))++ == 0)
        vec_push(p->s->k->scratch, &p->blocks, block);
}

Phase cpu_find_phase(const Scheduler *s, LirBlock *first, uint32_t longest)
{
    Phase p = {s, first};
    Map seen = {0}; /* A table would take room for all blocks, in each of thousands of phases. */
    add_block(&p, &seen, s->chunk_start);
    add_block(&p, &seen, s->chunk_end);
    add_block(&p, &seen, first);
    for (uint32_t next = SCHEDULERS_BLOCKS; next < p.blocks.count && p.size <= longest; next++) {
        const LirBlock *block = p.blocks.items[next];
        LIR_EACH_INST(inst, block) {
            p.size++;
            p.writes |= inst != block->last && lir_has_effects(inst) && !is_schedulers_store(s, inst);
            if (inst->op == LIR_STORE && lir_operand(inst, 0) == s->frame)
                vec_push(s->k->scratch, &p.exits, inst);
        }
        for (uint32_t i = 0; i < lir_target_count(block->last); i++)
            add_block(&p, &seen, block->last->targets[i]);
    }
    return p;
}

PhaseCopy cpu_copy_phase(const Phase *p)
{
    const Scheduler *s = p->s;
    CpuCopies copies = cpu_copy_blocks(s->k, p->blocks.items, p->blocks.count);
    PhaseCopy copy = {lir_get(&copies.blocks, s->chunk_start), lir_get(&copies.blocks, p->first),
                      lir_get(&copies.blocks, s->chunk_end), lir_get(&copies.values, s->frame)};
    LirBuilder b = lir_before(copy.header->last);
    lir_replace(copy.header->last, lir_br(&b, copy.first));
    return copy;
}

static bool is_same_for_all(const Phase *p, const LirValue *inst, const LirBlock *header)
{
    for (uint32_t i = 0; i < inst->count; i++) {
        const LirValue *operand = lir_operand(inst, i);
        if (operand->op == LIR_ALLOCA || operand->block == header || operand->block == inst->block)
            return false;
    }
    return cpu_is_pure(inst) || (inst->op == LIR_LOAD && !p->writes);
}

/* Only the first block is sure to run, so only its loads are known to be in bounds. */
LirBlock *cpu_add_preheader(const Phase *p, PhaseCopy copy)
{
    LirBlock *preheader = lir_block_new(p->s->k->function, NULL);
    LirBuilder b = lir_at_end(preheader);
    lir_br(&b, copy.header);
    LIR_EACH_INST(inst, copy.first)
        if (is_same_for_all(p, inst, copy.header)) {
            lir_erase(inst);
            lir_insert(preheader, preheader->last, inst);
        }
    return preheader;
}
