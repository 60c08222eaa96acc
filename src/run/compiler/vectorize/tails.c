/* Lets the last lanes of an uneven loop finish one by one.
 *
 * A gather costs the same however few lanes are active, so one long row of a sparse matrix would make its whole vector
 * slow. Once few lanes are left in a loop that mostly gathers, each in turn runs a copy of the loop. The copy takes all
 * its values from that one lane: they are uniform, and the vectorizer makes scalar code of it. */
#include "run/compiler/vectorize/plan.h"

enum { LARGEST_LOOP = 200, MOST_TAILS = 8, INSTRUCTIONS_PER_GATHER = 16, FEW_IS_ONE_IN = 4 };

typedef struct Tail {
    Kernel *k;
    const CpuLoops *loops;
    const CpuLoop *loop;
    CpuCopies copies;
    LirBuilder entry; /* Before the copy, with one lane active. */
    LirValue *lane;
    LirBlock *next_lane;
    LirValue *way_out; /* A variable: the index in `exits` of the block for which a lane has left. */
    LirBlocks exits;
} Tail;

static bool is_worthwhile(const VectorPlan *plan, const CpuLoop *loop)
{
    uint32_t gathers = 0;
    if (loop->has_inner || !route_of(plan, loop->header)->diverges)
        return false;
    for (uint32_t position = loop->first; position <= loop->last; position++)
        LIR_EACH_INST(inst, plan->loops.order.items[position]) {
            /* These depend on which lanes run together, or may be waiting for another. */
            if (inst->op == CPU_BALLOT || inst->op == CPU_FILL || inst->op == CPU_READ_LANE || inst->op == CPU_HOOK ||
                inst->op == CPU_BARRIER || inst->op == CPU_UPDATE || inst->flags & LIR_VOLATILE)
                return false;
            gathers += cpu_is_scattered(plan, inst);
        }
    return cpu_loop_size(&plan->loops, loop) <= MIN(gathers * INSTRUCTIONS_PER_GATHER, LARGEST_LOOP);
}

static LirValue *of_lane(Tail *t, LirValue *value)
{
    return cpu_emit(&t->entry, CPU_READ_LANE, value->type, LIR_LIST(value, t->lane));
}

static LirBlock *leave_for(Tail *t, LirBlock *exit)
{
    uint32_t index = 0;
    while (index < t->exits.count && t->exits.items[index] != exit)
        index++;
    if (index == t->exits.count)
        vec_push(t->k->scratch, &t->exits, exit);
    LirBuilder b = lir_at_end(lir_block_new(t->k->function, NULL));
    lir_store(&b, t->way_out, lir_i32(b.module, index), 0);
    lir_br(&b, t->next_lane);
    return b.block;
}

/* The copy's blocks are those from `first_id` on. What the header loads was its phis. */
static void confine_block(Tail *t, LirBlock *copy, uint32_t first_id, uint32_t end_id)
{
    LIR_EACH_INST(inst, copy) {
        inst->flags |= inst->op == CPU_READ ? CPU_IN_TAIL : 0;
        if (inst->op == LIR_LOAD && copy == lir_get(&t->copies.blocks, t->loop->header)) {
            LirValue *variable = lir_operand(inst, 0);
            lir_store(&t->entry, variable, of_lane(t, lir_load(&t->entry, inst->type, variable, 0)), 0);
        }
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *value = lir_operand(inst, i);
            if (value->block && value->op != LIR_ALLOCA && (value->block->id < first_id || value->block->id >= end_id))
                inst->operands[i] = of_lane(t, value);
        }
        for (uint32_t i = 0; i < lir_target_count(inst); i++)
            if (inst->targets[i]->id < first_id)
                inst->targets[i] = leave_for(t, inst->targets[i]);
    }
}

static LirValue *active_lanes(LirBuilder *b)
{
    return cpu_emit(b, CPU_BALLOT, b->module->i64, LIR_LIST(lir_int(b->module, b->module->i1, true)));
}

/* Ends the block with a branch that goes on if the condition holds, and else back to the header by a latch. */
static void repeat_unless(LirBuilder *b, LirValue *condition, LirBlock *header)
{
    LirBuilder latch = lir_at_end(lir_block_new(b->block->function, NULL));
    LirBlock *after = lir_block_new(b->block->function, NULL);
    lir_br(&latch, header);
    lir_cond_br(b, condition, after, latch.block);
    b->block = after;
}

static void branch_to_exits(Tail *t, LirBuilder *b)
{
    LirValue *way_out = lir_load(b, b->module->i32, t->way_out, 0);
    for (uint32_t i = 1; i < t->exits.count; i++) {
        LirBlock *next = lir_block_new(t->k->function, NULL);
        lir_cond_br(b, cpu_compare_int(b, LIR_EQ, way_out, i), t->exits.items[i], next);
        b->block = next;
    }
    lir_br(b, t->exits.items[0]);
}

static void split_tail(Kernel *k, const CpuLoops *loops, const CpuLoop *loop)
{
    LirModule *module = k->module;
    uint32_t first_id = k->function->block_count;
    CpuCopies copies = cpu_copy_loop(k, loops, loop);
    uint32_t end_id = k->function->block_count;

    LirBuilder b = lir_at_end(loops->order.items[loop->last]);
    lir_erase(b.block->last);
    LirValue *left = lir_intrinsic(&b, "llvm.ctpop", module->i64, LIR_LIST(active_lanes(&b)));
    repeat_unless(&b, cpu_compare_int(&b, LIR_ULE, left, k->description.lanes / FEW_IS_ONE_IN), loop->header);

    Tail t = {k, loops, loop, copies, .entry = lir_at_end(lir_block_new(k->function, NULL))};
    t.next_lane = lir_block_new(k->function, NULL);
    t.way_out = lir_alloca(&b, module->i32);
    LirValue *variable = lir_alloca(&b, module->i64);
    LirBlock *each_lane = lir_block_new(k->function, NULL);
    lir_store(&b, variable, active_lanes(&b), 0);
    lir_br(&b, each_lane);
    b.block = each_lane;
    LirValue *lanes = lir_load(&b, module->i64, variable, 0);
    t.lane = lir_cast(&b, LIR_TRUNC, cpu_lowest_bit(&b, lanes), module->i32);
    lir_cond_br(&b, lir_compare(&b, LIR_EQ, cpu_input(&b, CPU_LANE), t.lane), t.entry.block, t.next_lane);
    for (uint32_t position = loop->first; position <= loop->last; position++)
        confine_block(&t, lir_get(&copies.blocks, loops->order.items[position]), first_id, end_id);
    lir_br(&t.entry, lir_get(&copies.blocks, loop->header));

    b.block = t.next_lane;
    lanes = lir_binary(&b, LIR_AND, lanes, lir_binary_int(&b, LIR_SUB, lanes, 1));
    lir_store(&b, variable, lanes, 0);
    repeat_unless(&b, cpu_compare_int(&b, LIR_EQ, lanes, 0), each_lane);
    branch_to_exits(&t, &b);
}

bool cpu_split_tails(const VectorPlan *plan)
{
    Kernel *k = plan->k;
    uint32_t count = 0;
    VEC_EACH(CpuLoop *, loop, &plan->loops.loops) {
        (*loop)->copies = count < MOST_TAILS && is_worthwhile(plan, *loop);
        count += (*loop)->copies;
    }
    if (!count)
        return false;
    CPU_EACH_INST(inst, k->function)
        if (inst->op == CPU_LIVE_OUT)
            lir_replace(inst, lir_operand(inst, 0));
    cpu_demote_results(k, &plan->loops);
    VEC_EACH(CpuLoop *, loop, &plan->loops.loops)
        if ((*loop)->copies)
            split_tail(k, &plan->loops, *loop);
    return true;
}
