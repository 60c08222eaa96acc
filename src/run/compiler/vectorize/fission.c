/* Loop fission: cuts a long chain of dependent arithmetic into phases, with barriers that the shader does not have.
 *
 * A CPU looks about a hundred instructions ahead. In a chain such as a logarithm and then an exponential those all wait
 * for each other, and 16 registers have no room for more chains side by side. In a short phase the CPU sees the work of
 * the next vectors too, which is worth the stores and loads at each cut. */
#include "run/compiler/vectorize/plan.h"

/* In cycles, roughly. */
enum { SHORTEST_PHASE = 30, LONGEST_PHASE = 70, ARITHMETIC_LATENCY = 4, DIVISION_LATENCY = 12 };
enum { FEWEST_CHUNKS = 8, MOST_LIVE_VECTORS = 8, MOST_CUTS = 8 };

/* An instruction, in the order in which a vector runs them. */
typedef struct Step {
    LirValue *inst;
    uint32_t last_use; /* 0 unless it is a vector. */
    int32_t live;      /* How many vectors are live before it. */
    uint32_t ready;    /* The cycle of its result, from the start of its phase. */
} Step;

typedef struct Chain {
    const VectorPlan *plan;
    VEC(Step) steps;
    LIR_TABLE(uint32_t) positions;
} Chain;

static bool is_vector(const Chain *chain, const LirValue *value)
{
    return !is_exact(cpu_shape_of(chain->plan, value));
}

static uint32_t latency_of(const LirValue *inst)
{
    if (inst->op == LIR_FDIV || lir_is_intrinsic(inst, "llvm.sqrt"))
        return DIVISION_LATENCY;
    bool is_arithmetic = (inst->op >= LIR_FADD && inst->op <= LIR_FMUL) ||
                         (inst->op >= LIR_FPTOUI && inst->op <= LIR_SITOFP) || inst->op == LIR_INTRINSIC;
    return is_arithmetic ? ARITHMETIC_LATENCY : 1;
}

static Step *step_of(const Chain *chain, const LirValue *value)
{
    return &chain->steps.items[lir_get(&chain->positions, value)];
}

static void count_live_vectors(Chain *chain)
{
    Step *steps = chain->steps.items;
    for (uint32_t at = 0; at < chain->steps.count; at++)
        for (uint32_t i = 0; i < steps[at].inst->count; i++)
            if (is_vector(chain, lir_operand(steps[at].inst, i)))
                step_of(chain, lir_operand(steps[at].inst, i))->last_use = at;
    for (uint32_t at = 0; at < chain->steps.count; at++) {
        steps[at].live += at ? steps[at - 1].live : 0;
        if (steps[at].last_use > at && steps[at].last_use + 1 < chain->steps.count) {
            steps[at + 1].live++;
            steps[steps[at].last_use + 1].live--;
        }
    }
}

static uint32_t ready_at(const Chain *chain, const LirValue *inst, uint32_t first)
{
    uint32_t start = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        const LirValue *value = lir_operand(inst, i);
        if (value->block && lir_get(&chain->positions, value) >= first)
            start = MAX(start, step_of(chain, value)->ready);
    }
    return is_vector(chain, inst) ? start + latency_of(inst) : 0;
}

/* Where the phase that starts at `first` ends with the fewest live vectors, or 0 if it can go on to the end. */
static uint32_t find_cut(Chain *chain, uint32_t first)
{
    uint32_t cut = 0, length = 0;
    for (uint32_t at = first; at < chain->steps.count; at++) {
        Step *step = &chain->steps.items[at];
        bool may_cut =
            length >= SHORTEST_PHASE && step->inst->op != LIR_PHI && !(step->inst->block->first->flags & CPU_RARE);
        if (may_cut && step->live <= (cut ? chain->steps.items[cut].live : MOST_LIVE_VECTORS))
            cut = at;
        step->ready = ready_at(chain, step->inst, first);
        length = MAX(length, step->ready);
        if (cut && length > LONGEST_PHASE)
            return cut;
    }
    return 0;
}

static bool may_gain(const VectorPlan *plan)
{
    const Kernel *k = plan->k;
    /* Without barriers of its own, a kernel has room for the private arrays of only one vector. */
    VEC_EACH(CpuRegion, region, &k->regions)
        if (region->kind == CPU_PRIVATE)
            return false;
    return !k->has_barriers && !k->options.has_avx512 && !k->options.check && !plan->loops.loops.count &&
           k->description.chunks >= FEWEST_CHUNKS;
}

void cpu_split_chains(const VectorPlan *plan)
{
    Kernel *k = plan->k;
    if (!may_gain(plan))
        return;
    Chain chain = {plan, .positions.arena = k->scratch};
    VEC_EACH(LirBlock *, block, &plan->loops.order)
        LIR_EACH_INST(inst, *block) {
            *lir_at(&chain.positions, inst) = chain.steps.count;
            vec_push(k->scratch, &chain.steps, (Step){inst});
        }
    count_live_vectors(&chain);
    for (uint32_t count = 0, at = find_cut(&chain, 0); at && count < MOST_CUTS; count++, at = find_cut(&chain, at)) {
        LirBuilder b = lir_before(chain.steps.items[at].inst);
        cpu_emit(&b, CPU_BARRIER, k->module->void_type, NULL, 0);
        k->is_split = true;
    }
}
