/* Gives each short phase, the code from one barrier to the next, its own loop over the workgroup's vectors.
 *
 * The vectors of a sound kernel all wait at the same barrier. So a copy of the phase goes straight on with the next
 * vector, and returns to the scheduler's switch only if that one waits elsewhere: nothing need be proved. What all
 * vectors load alike, such as the tile of a matrix product, can then stay in registers. */
#include "run/compiler/schedule/schedule.h"

/* In a longer phase, or with fewer vectors, the switch hardly counts. */
enum { LONGEST_PHASE = 400, MOST_COPIED = 2000, FEWEST_CHUNKS = 8 };

typedef struct Phase {
    const Scheduler *s;
    LirValue *state;
    LirBlock *first;
    LirBlocks blocks; /* With the scheduler's two. */
    LIR_TABLE(bool) has_block;
    CpuCopies copies;
    uint32_t size;
    bool writes; /* To anything but the scheduler's variables and the vector's frame. */
} Phase;

static bool is_schedulers_store(const Scheduler *s, const LirValue *inst)
{
    if (inst->op != LIR_STORE)
        return false;
    const LirValue *address = lir_operand(inst, 0);
    return address->op == LIR_ALLOCA || address == s->frame ||
           (address->op == LIR_GEP && lir_operand(address, 0) == s->frame);
}

static void add_block(Phase *p, LirBlock *block)
{
    if (lir_get(&p->has_block, block))
        return;
    *lir_at(&p->has_block, block) = true;
    vec_push(p->s->k->scratch, &p->blocks, block);
}

/* Stops once the phase is too long. */
static void find_blocks(Phase *p)
{
    add_block(p, p->s->chunk_start);
    add_block(p, p->s->chunk_end);
    uint32_t next = p->blocks.count;
    add_block(p, p->first);
    for (; next < p->blocks.count && p->size <= LONGEST_PHASE; next++) {
        const LirBlock *block = p->blocks.items[next];
        LIR_EACH_INST(inst, block) {
            p->size++;
            p->writes |= inst != block->last && lir_has_effects(inst) && !is_schedulers_store(p->s, inst);
        }
        for (uint32_t i = 0; i < lir_target_count(block->last); i++)
            add_block(p, block->last->targets[i]);
    }
}

static LirBlock *copy_of(const Phase *p, const LirBlock *block)
{
    return lir_get(&p->copies.blocks, block);
}

/* Repeats if the next vector has the phase's state, as all have in the first sweep. */
static void close_loop(const Phase *p, LirBlock *header, const LirBlock *latch)
{
    const Scheduler *s = p->s;
    LirBuilder b = lir_before(header->last);
    lir_replace(header->last, lir_br(&b, copy_of(p, p->first)));
    if (p->state->bits == STARTING)
        return;
    b = lir_at_end(lir_block_new(s->k->function, NULL));
    latch->last->targets[0] = b.block;
    LirValue *state =
        lir_load(&b, p->state->type, cpu_offset_by(&b, lir_get(&p->copies.values, s->frame), s->frame_size), 0);
    cpu_branch_likely(&b, lir_compare(&b, LIR_EQ, state, p->state), header, s->chunk_start);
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
static LirBlock *add_preheader(const Phase *p, LirBlock *header)
{
    LirBlock *preheader = lir_block_new(p->s->k->function, NULL);
    LirBuilder b = lir_at_end(preheader);
    lir_br(&b, header);
    LIR_EACH_INST(inst, copy_of(p, p->first))
        if (is_same_for_all(p, inst, header)) {
            lir_erase(inst);
            lir_insert(preheader, preheader->last, inst);
        }
    return preheader;
}

void cpu_loop_phases(const Scheduler *s)
{
    if (s->k->options.check || s->k->description.chunks < FEWEST_CHUNKS)
        return;
    LirValue *choice = s->chunk_start->last;
    uint32_t seen = 0;
    for (uint32_t i = 1; i < choice->count && seen < MOST_COPIED; i++) {
        Phase p = {s, lir_operand(choice, i), choice->targets[i], .has_block.arena = s->k->scratch};
        find_blocks(&p);
        seen += MIN(p.size, LONGEST_PHASE);
        if (p.size <= LONGEST_PHASE) {
            p.copies = cpu_copy_blocks(s->k, p.blocks.items, p.blocks.count);
            close_loop(&p, copy_of(&p, s->chunk_start), copy_of(&p, s->chunk_end));
            choice->targets[i] = add_preheader(&p, copy_of(&p, s->chunk_start));
        }
    }
}
