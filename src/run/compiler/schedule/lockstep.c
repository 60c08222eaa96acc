/* Replaces the scheduler by a row of plain loops, if every vector passes each barrier once.
 *
 * A phase that branches on nothing but the vector's number is written out for each vector. In the steps of a reduction
 * or a scan, the masks and the tests of bounds then become constants, and the idle vectors cost nothing. */
#include "run/compiler/schedule/schedule.h"

/* In instructions that do not fold: of one vector's step, and of all the copies together. */
enum { LONGEST_STEP = 24, MOST_UNROLLED = 1400 };
enum { MOST_VISITS = 32 };

typedef VEC(Phase) Phases;

/* STARTING, if the phase can end in several ways or in none. */
static uint64_t state_after(const Phase *p)
{
    uint64_t state = p->exits.count ? lir_operand(p->exits.items[0], 1)->bits : STARTING;
    VEC_EACH(LirValue *, exit, &p->exits)
        if (lir_operand(*exit, 1)->bits != state)
            return STARTING;
    return state;
}

static bool find_chain(const Scheduler *s, Phases *phases)
{
    const LirValue *choice = s->chunk_start->last;
    for (uint64_t state = STARTING; state != FINISHED;) {
        /* The default comes first, and FINISHED has no case. */
        LirBlock *first = choice->targets[state == STARTING ? 1 : state];
        vec_push(s->k->scratch, phases, cpu_find_phase(s, first, UINT32_MAX));
        state = state_after(&vec_last(phases));
        if (state == STARTING || phases->count == choice->count)
            return false;
    }
    return true;
}

static bool follows_from_chunk(const Scheduler *s, const LirValue *value, uint32_t *visits)
{
    if (value == s->chunk || lir_is_constant(value))
        return true;
    if (++*visits > MOST_VISITS || !cpu_is_pure(value) || value->op == LIR_INTRINSIC)
        return false;
    for (uint32_t i = 0; i < value->count; i++)
        if (!follows_from_chunk(s, lir_operand(value, i), visits))
            return false;
    return true;
}

/* What would be left of each copy, and 1 for making it; or more than LONGEST_STEP, if a branch would be left. */
static uint32_t size_when_folded(const Phase *p)
{
    uint32_t size = 1;
    for (uint32_t i = SCHEDULERS_BLOCKS; i < p->blocks.count && size <= LONGEST_STEP; i++)
        LIR_EACH_INST(inst, p->blocks.items[i]) {
            if (inst->op == LIR_COND_BR && !follows_from_chunk(p->s, lir_operand(inst, 0), &(uint32_t){0}))
                return UINT32_MAX;
            size += inst != inst->block->last && inst->op != LIR_PHI && inst->op != LIR_GEP &&
                    !follows_from_chunk(p->s, inst, &(uint32_t){0});
        }
    return size;
}

/* These two return the way into the phase, which goes on to `next`. */
static LirBlock *unroll(const Phase *p, LirBlock *next)
{
    /* LLVM's time grows with the square of a block's accesses, so a poll keeps the phases apart. */
    LirFunction *function = p->s->k->function;
    LirBuilder b = lir_at_end(lir_block_new(function, NULL));
    cpu_branch_unless_stopped(&b, next, cpu_returning_block(function));
    next = b.block;
    for (uint32_t i = 0; i < p->s->k->description.chunks; i++) {
        PhaseCopy copy = cpu_copy_phase(p);
        copy.latch->last->targets[0] = copy.latch->last->targets[1] = next;
        next = copy.header;
    }
    return next;
}

static LirBlock *make_loop(const Phase *p, LirBlock *next)
{
    PhaseCopy copy = cpu_copy_phase(p);
    copy.latch->last->targets[1] = next;
    return cpu_add_preheader(p, copy);
}

static LirBlock *from_first_chunk(const Scheduler *s, LirBlock *next)
{
    LirBuilder b = lir_at_end(lir_block_new(s->k->function, NULL));
    lir_store(&b, lir_operand(s->chunk, 0), lir_i32(b.module, 0), 0);
    lir_br(&b, next);
    return b.block;
}

bool cpu_chain_phases(const Scheduler *s)
{
    Phases phases = {0};
    if (!find_chain(s, &phases))
        return false;
    /* Or else each copy of a phase would have all the switch's cases for a moment. */
    LirBuilder b = lir_before(s->chunk_start->last);
    lir_replace(s->chunk_start->last, lir_br(&b, s->chunk_end));
    LirBlock *next = s->group_end;
    uint64_t unrolled = 0;
    while (phases.count) {
        Phase p = vec_pop(&phases);
        VEC_EACH(LirValue *, exit, &p.exits)
            lir_erase(*exit);
        uint64_t step = size_when_folded(&p), size = step * s->k->description.chunks;
        bool unrolls = !s->k->is_split && step <= LONGEST_STEP && unrolled + size <= MOST_UNROLLED;
        unrolled += unrolls ? size : 0;
        next = from_first_chunk(s, unrolls ? unroll(&p, next) : make_loop(&p, next));
    }
    s->group_start->last->targets[0] = next;
    return true;
}
