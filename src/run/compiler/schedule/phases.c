/* Gives each short phase, the code from one barrier to the next, its own loop over the workgroup's vectors.
 *
 * The vectors of a sound kernel all wait at the same barrier. So a copy of the phase goes straight on with the next
 * vector, and returns to the scheduler's switch only if that one waits elsewhere: nothing need be proved. What all
 * vectors load alike, such as the tile of a matrix product, can then stay in registers. */
#include "run/compiler/schedule/schedule.h"

/* In a longer phase, or with fewer vectors, the switch hardly counts. */
enum { LONGEST_PHASE = 400, MOST_COPIED = 2000, FEWEST_CHUNKS = 8 };

/* The scratch of each of its blocks and instructions is the copy; that of any other block is NULL. */
typedef struct Phase {
    const Scheduler *s;
    LirValue *state;
    LirBlock *first;
    LirBlocks blocks; /* With the scheduler's two. */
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
    if (block->scratch)
        return;
    block->scratch = block;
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

/* A phi loses the edges that come from other phases. */
static void connect_copy(LirValue *copy)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < copy->count; i++) {
        if (copy->op == LIR_PHI && !copy->targets[i]->scratch)
            continue;
        LirValue *operand = lir_operand(copy, i);
        if (copy->op == LIR_PHI)
            copy->targets[kept] = copy->targets[i];
        copy->operands[kept++] = operand->block && operand->block->scratch ? operand->scratch : operand;
    }
    copy->count = kept;
    for (uint32_t i = 0; i < lir_target_count(copy); i++)
        if (copy->targets[i]->scratch)
            copy->targets[i] = copy->targets[i]->scratch;
}

static void copy_blocks(const Phase *p)
{
    VEC_EACH(LirBlock *, block, &p->blocks) {
        (*block)->scratch = lir_block_new(p->s->k->function, NULL);
        LIR_EACH_INST(inst, *block) {
            inst->scratch = lir_clone(p->s->k->module, inst);
            lir_insert((*block)->scratch, NULL, inst->scratch);
        }
    }
    VEC_EACH(LirBlock *, block, &p->blocks)
        LIR_EACH_INST(copy, (LirBlock *)(*block)->scratch)
            connect_copy(copy);
}

/* Goes round again if the next vector has the phase's state, as all have in the first round. */
static void close_loop(const Phase *p, LirBlock *header, const LirBlock *latch)
{
    const Scheduler *s = p->s;
    LirBuilder b = lir_before(header->last);
    lir_replace(header->last, lir_br(&b, p->first->scratch));
    if (p->state->bits == STARTING)
        return;
    b = lir_at_end(lir_block_new(s->k->function, NULL));
    latch->last->targets[0] = b.block;
    LirValue *state = lir_load(&b, p->state->type, cpu_offset_by(&b, s->frame->scratch, s->frame_size), 0);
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
    LIR_EACH_INST(inst, (LirBlock *)p->first->scratch)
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
    LIR_EACH_BLOCK(block, s->k->function)
        block->scratch = NULL;
    LirValue *choice = s->chunk_start->last;
    uint32_t seen = 0;
    for (uint32_t i = 1; i < choice->count && seen < MOST_COPIED; i++) {
        Phase p = {s, lir_operand(choice, i), choice->targets[i]};
        find_blocks(&p);
        seen += MIN(p.size, LONGEST_PHASE);
        if (p.size <= LONGEST_PHASE) {
            copy_blocks(&p);
            close_loop(&p, s->chunk_start->scratch, s->chunk_end->scratch);
            choice->targets[i] = add_preheader(&p, s->chunk_start->scratch);
        }
        VEC_EACH(LirBlock *, block, &p.blocks)
            (*block)->scratch = NULL;
    }
}
