/* Wraps the work of one vector in loops over a workgroup's vectors and over a row of workgroups, and cuts it at its
 * barriers.
 *
 * With barriers, each vector is a coroutine. At a barrier it notes where to go on and gives way to the next; the
 * scheduler sweeps over the vectors until no vector waits. So a barrier that not all invocations reach can neither hang
 * nor derail a workgroup. After the cut, a definition that still dominates a use needs nothing. Any other value goes
 * through the vector's frame, unless it is quickly computed again. What is the same for the whole workgroup has been
 * hoisted out of the sweeps by then.
 *
 * lockstep.c then does away with the states where it can, and else sweep.c makes the usual sweep quicker. */
#include "run/compiler/schedule/schedule.h"

enum { MOST_STEPS_AGAIN = 5 };

/* Ends a loop that counts in a variable. */
static void count_up(LirBlock *end, LirValue *counter, uint32_t step, LirValue *limit, LirBlock *start, LirBlock *after)
{
    LirBuilder b = lir_at_end(end);
    LirValue *next = lir_binary_int(&b, LIR_ADD, counter, step);
    lir_store(&b, lir_operand(counter, 0), next, 0);
    lir_cond_br(&b, lir_compare(&b, LIR_ULT, next, limit), start, after);
}

/* Starts one, and returns the counter. */
static LirValue *count_from(LirBuilder *b, LirValue *first, LirBlock *start)
{
    LirValue *variable = lir_alloca(b, first->type);
    lir_store(b, variable, first, 0);
    lir_br(b, start);
    b->block = start;
    return lir_load(b, first->type, variable, 0);
}

static LirValue *input_value(const Scheduler *s, LirValue *input)
{
    LirValue **parameters = s->k->function->parameters;
    // clang-format off
    switch (input->index) {
    case CPU_CHUNK: return s->k->description.chunks > 1 ? s->chunk : lir_i32(s->k->module, 0);
    case CPU_GROUP_X: return s->group;
    case CPU_GROUP_END: return parameters[CPU_END_X];
    case CPU_GROUP_Y: return parameters[CPU_Y];
    case CPU_GROUP_Z: return parameters[CPU_Z];
    default: break;
    }
    // clang-format on
    LirBuilder b = lir_before(input);
    uint64_t offset = offsetof(CpuWorker, groups) + (input->index - CPU_GROUP_COUNT) * sizeof(uint32_t);
    LirValue *value = lir_load(&b, input->type, cpu_offset_by(&b, parameters[CPU_WORKER], offset), 0);
    value->flags = CPU_INVARIANT;
    return value;
}

static void add_loops(Scheduler *s)
{
    LirFunction *function = s->k->function;
    LirBlock *body = lir_split_block(function->first->first);
    s->chunk_start = lir_block_new(function, function->first);
    s->group_start = lir_block_new(function, function->first);
    s->chunk_end = lir_block_new(function, NULL);
    s->group_end = lir_block_new(function, NULL);
    LirBuilder b = lir_at_end(function->first), end = lir_at_end(lir_block_new(function, NULL));
    s->group = count_from(&b, function->parameters[CPU_FIRST_X], s->group_start);
    s->chunk = count_from(&b, lir_i32(b.module, 0), s->chunk_start);
    lir_br(&b, body);
    count_up(s->chunk_end, s->chunk, 1, lir_i32(b.module, s->k->description.chunks), s->chunk_start, s->group_end);
    count_up(s->group_end, s->group, s->k->description.packed_groups, function->parameters[CPU_END_X], s->group_start,
             end.block);
    lir_ret(&end, NULL);
    CPU_EACH_INST(inst, function) {
        b = lir_before(inst);
        if (inst->op == CPU_INPUT)
            lir_replace(inst, input_value(s, inst));
        else if (inst->op == LIR_UNREACHABLE)
            lir_replace(inst, lir_br(&b, s->chunk_end));
    }
}

/* A frame starts with its vector's state. */
static void set_state(const Scheduler *s, LirBuilder *b, uint32_t state)
{
    lir_store(b, s->frame, lir_i32(b->module, state), 0);
}

static void cut_at_barriers(Scheduler *s)
{
    Kernel *k = s->k;
    LirModule *module = k->module;
    LirBuilder b = lir_before(s->group_start->last);
    /* In the first sweep, `begun` masks off the states that the last workgroup has left. */
    LirValue *waits = lir_alloca(&b, module->i1), *begun = lir_alloca(&b, module->i32);
    lir_store(&b, waits, lir_int(module, module->i1, false), 0);
    lir_store(&b, begun, lir_i32(module, 0), 0);

    LirFlow flow = lir_flow(k->scratch, k->function);
    VEC_EACH(LirBlock *, last, &flow.nodes[s->chunk_end->id].predecessors) {
        b = lir_before((*last)->last);
        set_state(s, &b, FINISHED);
    }
    LirValue *way_in = s->chunk_start->last;
    b = lir_before(way_in);
    LirValue *state = lir_load(&b, module->i32, s->frame, 0);
    state = lir_binary(&b, LIR_AND, state, lir_load(&b, module->i32, begun, 0));
    LirValue *choice = lir_switch(&b, state, s->chunk_end);
    lir_add_edge(module, choice, lir_i32(module, STARTING), way_in->targets[0]);
    lir_erase(way_in);

    uint32_t next_state = FIRST_BARRIER;
    LIR_EACH_BLOCK(block, k->function) {
        LirValue *barrier = block->first;
        while (barrier && barrier->op != CPU_BARRIER)
            barrier = barrier->next;
        if (!barrier)
            continue;
        lir_add_edge(module, choice, lir_i32(module, next_state), lir_split_block(barrier));
        lir_erase(barrier);
        b = lir_at_end(block);
        set_state(s, &b, next_state++);
        lir_store(&b, waits, lir_int(module, module->i1, true), 0);
        lir_br(&b, s->chunk_end);
    }

    LirBlock *sweep_end = s->chunk_end->last->targets[1] = lir_block_new(k->function, s->chunk_end);
    b = lir_at_end(sweep_end);
    LirValue *again = lir_load(&b, module->i1, waits, 0);
    lir_store(&b, waits, lir_int(module, module->i1, false), 0);
    lir_store(&b, begun, lir_i32(module, UINT32_MAX), 0);
    lir_store(&b, lir_operand(s->chunk, 0), lir_i32(module, 0), 0);
    lir_cond_br(&b, again, s->chunk_start, s->group_end);
}

/* A mask is kept as bits. */
static LirType kept_type(LirModule *module, LirType type)
{
    return lir_is_vector(type) && type->element == module->i1 ? lir_int_type(module, (uint32_t)type->count) : type;
}

static bool reaches(const LirFlow *flow, const LirValue *value, const LirBlock *block)
{
    return !value->block || lir_dominates(flow, value->block, block);
}

/* Whether a few integer operations give the value again, as they do an index or an address. */
static bool is_cheap(const LirFlow *flow, const LirValue *value, const LirBlock *block, uint32_t *steps)
{
    if (reaches(flow, value, block))
        return true;
    if (cpu_splat_of(value))
        return is_cheap(flow, cpu_splat_of(value), block, steps);
    bool is_simple = (value->op >= LIR_ADD && value->op <= LIR_XOR && !cpu_is_division(value)) ||
                     (value->op >= LIR_TRUNC && value->op <= LIR_SEXT) || value->op == LIR_ICMP || value->op == LIR_GEP;
    if (!is_simple || ++*steps > MOST_STEPS_AGAIN)
        return false;
    for (uint32_t i = 0; i < value->count; i++)
        if (!is_cheap(flow, lir_operand(value, i), block, steps))
            return false;
    return true;
}

static LirValue *reload(Scheduler *s, const LirFlow *flow, LirBuilder *b, LirValue *value)
{
    if (reaches(flow, value, b->block))
        return value;
    if (cpu_splat_of(value))
        return lir_splat(b, reload(s, flow, b, cpu_splat_of(value)), value->type);
    if (is_cheap(flow, value, b->block, &(uint32_t){0})) {
        LirValue *again = lir_clone(b->module, value);
        for (uint32_t i = 0; i < again->count; i++)
            again->operands[i] = reload(s, flow, b, again->operands[i]);
        lir_insert(b->block, b->before, again);
        return again;
    }
    LirType type = kept_type(b->module, value->type);
    uint64_t *place = lir_at(&s->places, value);
    if (!*place) {
        *place = align_up(s->frame_size, MIN(type->alignment, CPU_MEMORY_ALIGNMENT));
        s->frame_size = *place + type->size;
        LirBuilder after = cpu_after(value);
        LirValue *kept = lir_cast(&after, LIR_BITCAST, value, type);
        lir_store(&after, cpu_offset_by(&after, s->frame, *place), kept, 1);
    }
    return lir_cast(b, LIR_BITCAST, lir_load(b, type, cpu_offset_by(b, s->frame, *place), 1), value->type);
}

static void keep_values(Scheduler *s)
{
    Kernel *k = s->k;
    LirFlow flow = lir_flow(k->scratch, k->function);
    lir_find_dominators(k->scratch, k->function, &flow);
    Map reloaded = {0}; /* By value and block, into `reloads`. */
    LirValues reloads = {0};
    CPU_EACH_INST(inst, k->function)
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *value = lir_operand(inst, i);
            LirBlock *block = cpu_use_block(inst, i);
            if (reaches(&flow, value, block))
                continue;
            LirBuilder b = lir_before(inst->op == LIR_PHI ? block->last : inst);
            if (inst->op == LIR_PHI) {
                inst->operands[i] = reload(s, &flow, &b, value);
                continue;
            }
            uint32_t *cell = map_at(k->scratch, &reloaded, pair_key(value->id, block->id));
            if (!*cell) {
                vec_push(k->scratch, &reloads, reload(s, &flow, &b, value));
                *cell = reloads.count;
            }
            inst->operands[i] = reloads.items[*cell - 1];
        }
}

static void add_sweeps(Scheduler *s)
{
    Kernel *k = s->k;
    LirBuilder b = lir_before(s->chunk_start->last);
    LirValue *chunk = lir_cast(&b, LIR_ZEXT, s->chunk, k->module->i64);
    /* The frames' size and place are filled in when they are known. */
    LirValue *distance = lir_emit(&b, LIR_MUL, chunk->type, LIR_LIST(chunk, chunk));
    LirValue *frames = lir_offset(&b, k->function->parameters[CPU_MEMORY], chunk, 1);
    s->frame = lir_offset(&b, frames, distance, 1);
    s->frame_size = sizeof(uint32_t);
    cut_at_barriers(s);
    keep_values(s);
    s->frame_size = align_up(s->frame_size, CPU_MEMORY_ALIGNMENT);
    distance->operands[1] = lir_int(k->module, chunk->type, s->frame_size);
    frames->operands[1] = lir_int(k->module, chunk->type, cpu_reserve(k, s->frame_size * k->description.chunks));
    if (!cpu_chain_phases(s))
        cpu_loop_phases(s);
}

void cpu_schedule(Kernel *k)
{
    Scheduler s = {k, .places.arena = k->scratch};
    add_loops(&s);
    bool ends = lir_remove_unreachable(k->scratch, k->function).nodes[s.chunk_end->id].position != LIR_UNREACHED;
    cpu_hoist(k);
    /* A kernel that never ends has no way out to cut. */
    if ((k->has_barriers || k->is_split) && ends)
        add_sweeps(&s);
}
