/* Gives each short phase, the code from one barrier to the next, its own loop over the workgroup's vectors.
 *
 * The vectors of a sound kernel all wait at the same barrier. So a copy of the phase goes straight on with the next
 * vector, and returns to the scheduler's switch only if that one waits elsewhere: nothing need be proved. What all
 * vectors load alike, such as the tile of a matrix product, can then stay in registers. */
#include "run/compiler/schedule/schedule.h"

/* In a longer phase, or with fewer vectors, the switch hardly counts. */
enum { LONGEST_PHASE = 400, MOST_COPIED = 2000, FEWEST_CHUNKS = 8 };

/* Repeats only if the next vector has the phase's state. */
static void check_state(const Scheduler *s, PhaseCopy copy, LirValue *state)
{
    LirBuilder b = lir_at_end(lir_block_new(s->k->function, NULL));
    copy.latch->last->targets[0] = b.block;
    LirValue *next = lir_load(&b, state->type, cpu_offset_by(&b, copy.frame, s->frame_size), 0);
    cpu_branch_likely(&b, lir_compare(&b, LIR_EQ, next, state), copy.header, s->chunk_start);
}

void cpu_loop_phases(const Scheduler *s)
{
    if (s->k->options.check || s->k->description.chunks < FEWEST_CHUNKS)
        return;
    LirValue *choice = s->chunk_start->last;
    uint32_t seen = 0;
    for (uint32_t i = 1; i < choice->count && seen < MOST_COPIED; i++) {
        Phase p = cpu_find_phase(s, choice->targets[i], LONGEST_PHASE);
        seen += MIN(p.size, LONGEST_PHASE);
        if (p.size > LONGEST_PHASE)
            continue;
        PhaseCopy copy = cpu_copy_phase(&p);
        if (lir_operand(choice, i)->bits != STARTING)
            check_state(s, copy, lir_operand(choice, i));
        choice->targets[i] = cpu_add_preheader(&p, copy);
    }
}
