/* Rewrites the function of one invocation as that of a vector of them, by the plan.
 *
 * A linear value is computed as a scalar, its lane 0, and becomes a vector only where one is needed. Phis, the masks of
 * blocks and the values that leave loops all become variables, which edges write: promotion makes SSA of them again. */
#include "run/compiler/vectorize/vectorize.h"

static BlockCode *code_of(const Vectorizer *v, const LirBlock *block)
{
    return &v->blocks[block->id];
}

LirType simd_type(const Vectorizer *v, LirType type)
{
    return lir_vector_type(v->k->module, type, v->lanes);
}

LirValue *simd_splat(Vectorizer *v, LirValue *scalar, uint32_t lanes)
{
    return lir_splat(&v->b, scalar, lir_vector_type(v->k->module, scalar->type, lanes));
}

LirValue *simd_row(Vectorizer *v, LirValue *first, uint32_t lanes, uint64_t step)
{
    LirValue *splat = simd_splat(v, first, lanes), *numbers[CPU_MAX_LANES * MOST_FIELDS];
    if (!step)
        return splat;
    for (uint32_t lane = 0; lane < lanes; lane++)
        numbers[lane] = lir_int(v->k->module, first->type, lane * step);
    return lir_binary(&v->b, LIR_ADD, lir_aggregate(v->k->module, splat->type, numbers), splat);
}

LirValue *simd_scalar(Vectorizer *v, LirValue *value)
{
    if (!value->block)
        return value;
    LirValue *scalar = lir_get(&v->plan.values, value).scalar;
    assert(scalar && "only a linear value has a scalar, once its definition is vectorized");
    return value->op == CPU_LIVE_OUT ? lir_load(&v->b, value->type, scalar, 0) : scalar;
}

LirValue *simd_vector(Vectorizer *v, LirValue *value)
{
    LaneShape shape = cpu_shape_of(&v->plan, value);
    if (!is_exact(shape)) {
        LirValue *vector = lir_get(&v->plan.values, value).vector;
        return value->op == CPU_LIVE_OUT ? lir_load(&v->b, vector->pointee, vector, 0) : vector;
    }
    return simd_row(v, simd_scalar(v, value), v->lanes, (uint64_t)shape.stride);
}

static LirValue *narrow_mask_bits(Vectorizer *v, LirValue *mask)
{
    return lir_cast(&v->b, LIR_BITCAST, mask, lir_int_type(v->k->module, lir_lanes_of(mask->type)));
}

LirValue *simd_mask_bits(Vectorizer *v, LirValue *mask)
{
    return lir_cast(&v->b, LIR_ZEXT, narrow_mask_bits(v, mask), v->k->module->i64);
}

LirValue *simd_any(Vectorizer *v, LirValue *mask)
{
    return cpu_compare_int(&v->b, LIR_NE, narrow_mask_bits(v, mask), 0);
}

LirValue *simd_all(Vectorizer *v, LirValue *mask)
{
    return cpu_compare_int(&v->b, LIR_EQ, narrow_mask_bits(v, mask), UINT64_MAX);
}

LirBlock *simd_next_block(Vectorizer *v)
{
    return lir_block_new(v->b.block->function, v->b.block);
}

LirBlock *simd_begin_if(Vectorizer *v, LirValue *condition)
{
    LirBlock *after = simd_next_block(v), *then = simd_next_block(v);
    lir_cond_br(&v->b, condition, then, after);
    v->b.block = then;
    return after;
}

void simd_end_if(Vectorizer *v, LirBlock *after)
{
    lir_br(&v->b, after);
    v->b.block = after;
}

LirValue *simd_worker_field(Vectorizer *v, uint64_t offset)
{
    return cpu_offset_by(&v->b, v->b.block->function->parameters[CPU_WORKER], offset);
}

LirValue *simd_exchange_room(Vectorizer *v, uint32_t count)
{
    uint64_t size = (uint64_t)count * v->lanes * sizeof(uint64_t);
    if (size > v->exchange_size) {
        v->exchange = cpu_reserve(v->k, size);
        v->exchange_size = size;
    }
    return cpu_offset_by(&v->b, v->b.block->function->parameters[CPU_MEMORY], v->exchange);
}

/* A variable that is given its first value each time that `scope` starts. */
static LirValue *new_variable(Vectorizer *v, const LirBlock *scope, LirValue *first)
{
    LirBlock *start = code_of(v, scope)->start;
    LirBuilder b = {v->k->module, start, start->first};
    LirValue *variable = lir_alloca(&b, first->type);
    lir_store(&b, variable, first, 0);
    return variable;
}

/* Gives a phi or a LIVE_OUT a value, in the lanes of the mask if it blends. */
static void assign(Vectorizer *v, LirValue *inst, const LirBlock *scope, LirValue *value, LirValue *mask)
{
    VectorValue *lanes = lir_at(&v->plan.values, inst);
    if (lanes->shape.kind == SHAPE_LINEAR) {
        if (!lanes->scalar)
            lanes->scalar = new_variable(v, scope, lir_undef(v->k->module, inst->type));
        LirValue *variable = lanes->scalar->op == LIR_LOAD ? lanes->scalar->operands[0] : lanes->scalar;
        lir_store(&v->b, variable, simd_scalar(v, value), 0);
    }
    if (is_exact(lanes->shape))
        return;
    LirValue *vector = simd_vector(v, value);
    if (!lanes->vector)
        lanes->vector = new_variable(v, scope, lir_undef(v->k->module, vector->type));
    LirValue *variable = lanes->vector->op == LIR_LOAD ? lanes->vector->operands[0] : lanes->vector;
    if (mask)
        vector = lir_select(&v->b, mask, vector, lir_load(&v->b, vector->type, variable, 0));
    lir_store(&v->b, variable, vector, 0);
}

static void assign_live_out(Vectorizer *v, LirValue *last)
{
    const CpuLoops *loops = &v->plan.loops;
    const CpuLoop *outermost = cpu_loop_of(loops, loops->order.items[last->index]);
    bool blends = false;
    for (const CpuLoop *loop = cpu_loop_of(loops, last->block); loop != outermost->outer; loop = loop->outer)
        blends |= route_of(&v->plan, loop->header)->diverges;
    assign(v, last, outermost->preheader, lir_operand(last, 0), blends ? v->mask : NULL);
}

/* From here on a phi's `scalar` and `vector` are loads of its variables. */
static void load_phi(Vectorizer *v, VectorValue *lanes)
{
    if (lanes->scalar)
        lanes->scalar = lir_load(&v->b, lanes->scalar->pointee, lanes->scalar, 0);
    if (lanes->vector)
        lanes->vector = lir_load(&v->b, lanes->vector->pointee, lanes->vector, 0);
}

/* No CPU divides vectors of integers, but a double holds the quotient of 32-bit numbers exactly enough. */
static LirValue *divide_as_doubles(Vectorizer *v, LirOp op, LirValue *left, LirValue *right)
{
    bool is_signed = op == LIR_SDIV || op == LIR_SREM;
    LirType real = simd_type(v, left->type->element->width <= 16 ? v->k->module->f32 : v->k->module->f64);
    LirValue *dividend = lir_cast(&v->b, is_signed ? LIR_SITOFP : LIR_UITOFP, left, real);
    LirValue *divisor = lir_cast(&v->b, is_signed ? LIR_SITOFP : LIR_UITOFP, right, real);
    LirValue *quotient = lir_binary(&v->b, LIR_FDIV, dividend, divisor);
    quotient = lir_cast(&v->b, is_signed ? LIR_FPTOSI : LIR_FPTOUI, quotient, left->type);
    if (op == LIR_UDIV || op == LIR_SDIV)
        return quotient;
    return lir_binary(&v->b, LIR_SUB, left, lir_binary(&v->b, LIR_MUL, quotient, right));
}

static LirValue *copy_as(Vectorizer *v, const LirValue *inst, bool vector)
{
    LirValue *copy = lir_clone(v->k->module, inst);
    for (uint32_t i = 0; i < inst->count; i++) {
        /* Such as the flag of llvm.ctlz. */
        bool immediate = inst->op == LIR_INTRINSIC && copy->operands[i]->type == v->k->module->i1;
        copy->operands[i] =
            vector && !immediate ? simd_vector(v, copy->operands[i]) : simd_scalar(v, copy->operands[i]);
    }
    if (vector && inst->op >= LIR_UDIV && inst->op <= LIR_SREM && inst->type->width <= 32 &&
        lir_operand(inst, 1)->block)
        return divide_as_doubles(v, inst->op, copy->operands[0], copy->operands[1]);
    if (vector)
        copy->type = simd_type(v, inst->type);
    lir_insert(v->b.block, NULL, copy);
    return copy;
}

/* LLVM's code generator finds the permutation in this. */
static LirValue *read_lanes(Vectorizer *v, LirValue *inst)
{
    LirValue *value = lir_operand(inst, 0), *lane = lir_operand(inst, 1);
    if (is_uniform(cpu_shape_of(&v->plan, value)))
        return simd_scalar(v, value);
    LirValue *vector = simd_vector(v, value);
    bool uniform = is_uniform(cpu_shape_of(&v->plan, lane));
    LirValue *chosen =
        lir_binary_int(&v->b, LIR_AND, uniform ? simd_scalar(v, lane) : simd_vector(v, lane), v->lanes - 1);
    LirValue *results[CPU_MAX_LANES];
    for (uint32_t i = 0; i < (uniform ? 1 : v->lanes); i++) {
        LirValue *index = uniform ? chosen : lir_extract(&v->b, chosen, i);
        results[i] = lir_emit(&v->b, LIR_EXTRACT_ELEMENT, inst->type, LIR_LIST(vector, index));
    }
    return uniform ? results[0] : lir_compose(&v->b, vector->type, results);
}

static LirValue *ballot(Vectorizer *v, LirValue *condition)
{
    if (!is_uniform(cpu_shape_of(&v->plan, condition)))
        return simd_mask_bits(v, lir_binary(&v->b, LIR_AND, simd_vector(v, condition), v->mask));
    LirValue *active = simd_mask_bits(v, v->mask);
    return lir_select(&v->b, simd_scalar(v, condition), active, lir_zero(v->k->module, active->type));
}

/* A scalar if the result is uniform, and else a vector. */
static LirValue *vectorize_special(Vectorizer *v, LirValue *inst)
{
    switch (inst->op) {
    case CPU_REGION_FIELD: return simd_region_field(v, lir_operand(inst, 0), inst->index, inst->type);
    case CPU_BALLOT: return ballot(v, lir_operand(inst, 0));
    case CPU_FILL: {
        LirValue *value = simd_vector(v, lir_operand(inst, 0));
        return lir_select(&v->b, v->mask, value, simd_vector(v, lir_operand(inst, 1)));
    }
    case CPU_READ_LANE: return read_lanes(v, inst);
    case CPU_HOOK: simd_settle_memory(v); return simd_hook(v, inst);
    case LIR_FENCE:
    case CPU_CLOCK:
    case CPU_BARRIER: simd_settle_memory(v); return copy_as(v, inst, false);
    default: return simd_access(v, inst);
    }
}

static void vectorize_inst(Vectorizer *v, LirValue *inst)
{
    VectorValue *lanes = lir_at(&v->plan.values, inst);
    if (inst->op == LIR_PHI) {
        load_phi(v, lanes);
    } else if (inst->op == CPU_LIVE_OUT) {
        assign_live_out(v, inst);
    } else if (inst->op == CPU_INPUT && inst->index == CPU_LANE) {
        lanes->scalar = lir_zero(v->k->module, inst->type);
    } else if (cpu_is_pure(inst) && inst->op != CPU_READ && inst->op != CPU_REGION_FIELD) {
        if (lanes->shape.kind == SHAPE_LINEAR)
            lanes->scalar = copy_as(v, inst, false);
        if (!is_exact(lanes->shape))
            lanes->vector = copy_as(v, inst, true);
    } else {
        LirValue *result = vectorize_special(v, inst);
        lanes->scalar = result;
        lanes->vector =
            result && inst->type->size && !lir_is_vector(result->type) ? simd_splat(v, result, v->lanes) : result;
    }
}

static void pass_edge(Vectorizer *v, const LirBlock *from, const LirBlock *to, LirValue *mask)
{
    const Route *route = route_of(&v->plan, to);
    const LirBlock *scope = v->plan.loops.places[to->id].parent;
    LIR_EACH_PHI(phi, to) {
        LirValue *value = lir_incoming(phi, from);
        if (value != lir_get(&v->plan.values, phi).usual)
            assign(v, phi, scope, value, route->blends ? mask : NULL);
    }
    if (route->same_as)
        return;
    BlockCode *code = code_of(v, to);
    if (!code->mask_variable)
        code->mask_variable = new_variable(v, scope, lir_zero(v->k->module, mask->type));
    if (route->blends)
        mask = lir_binary(&v->b, LIR_OR, mask, lir_load(&v->b, mask->type, code->mask_variable, 0));
    lir_store(&v->b, code->mask_variable, mask, 0);
}

static void jump(Vectorizer *v, const LirBlock *from, const LirBlock *to)
{
    if (cpu_position(&v->plan.loops, to) > cpu_position(&v->plan.loops, from)) {
        lir_br(&v->b, code_of(v, to)->start);
        return;
    }
    cpu_branch_unless_stopped(&v->b, code_of(v, to)->start, v->stop);
}

/* The condition, if the block branches on whether a value equals a constant; or NULL. */
static const LirValue *case_test(const LirBlock *block)
{
    const LirValue *test = block->last->op == LIR_COND_BR ? lir_operand(block->last, 0) : NULL;
    bool is_equality = test && test->op == LIR_ICMP && test->predicate == LIR_EQ;
    return is_equality && lir_operand(test, 1)->op == LIR_INT ? test : NULL;
}

/* A switch is a chain of such tests. While the constants rise, no lane that meets one has left the chain before, so a
 * case's mask need not be made from those of all earlier cases. */
static LirValue *mask_at_first_case(const Vectorizer *v, const LirBlock *block)
{
    const CpuLoops *loops = &v->plan.loops;
    const LirBlock *parent = loops->places[block->id].parent;
    const LirValue *test = case_test(block), *earlier = test && parent ? case_test(parent) : NULL;
    bool follows =
        earlier && parent->last->targets[1] == block && loops->flow.nodes[block->id].predecessors.count == 1 &&
        cpu_loop_of(loops, parent) == cpu_loop_of(loops, block) && lir_operand(earlier, 0) == lir_operand(test, 0) &&
        lir_operand(earlier, 1)->bits < lir_operand(test, 1)->bits;
    return follows ? code_of(v, parent)->first_case_mask : v->mask;
}

static void vectorize_branch(Vectorizer *v, const LirBlock *block)
{
    const Route *route = route_of(&v->plan, block);
    LirValue *branch = block->last;
    if (branch->op == LIR_RET) {
        lir_emit(&v->b, LIR_UNREACHABLE, branch->type, NULL, 0);
    } else if (branch->op == LIR_BR) {
        pass_edge(v, block, branch->targets[0], v->mask);
        jump(v, block, route->next[0]);
    } else if (branches_uniformly(&v->plan, block)) {
        LirBlock *second = simd_next_block(v), *edges[] = {simd_next_block(v), second};
        lir_cond_br(&v->b, simd_scalar(v, lir_operand(branch, 0)), edges[0], edges[1]);
        for (int i = 0; i < 2; i++) {
            v->b.block = edges[i];
            pass_edge(v, block, branch->targets[i], v->mask);
            jump(v, block, route->next[i]);
        }
    } else {
        LirValue *condition = simd_vector(v, lir_operand(branch, 0));
        LirValue *candidates = code_of(v, block)->first_case_mask = mask_at_first_case(v, block);
        pass_edge(v, block, branch->targets[0], lir_binary(&v->b, LIR_AND, condition, candidates));
        pass_edge(v, block, branch->targets[1], lir_binary(&v->b, LIR_AND, lir_not(&v->b, condition), v->mask));
        jump(v, block, route->next[0]);
    }
}

static LirValue *mask_at_start(Vectorizer *v, const LirBlock *block)
{
    const LirBlock *same_as = route_of(&v->plan, block)->same_as;
    if (same_as)
        return code_of(v, same_as)->mask;
    LirType type = simd_type(v, v->k->module->i1);
    LirValue *variable = code_of(v, block)->mask_variable;
    return variable ? lir_load(&v->b, type, variable, 0) : lir_int(v->k->module, type, true);
}

static void vectorize_block(Vectorizer *v, const LirBlock *block)
{
    const Route *route = route_of(&v->plan, block);
    BlockCode *code = code_of(v, block);
    v->b.block = code->start;
    v->mask = code->mask = mask_at_start(v, block);
    if (route->skip) {
        LirBlock *body = simd_next_block(v);
        if (block->first->flags & CPU_RARE)
            cpu_branch_likely(&v->b, lir_not(&v->b, simd_any(v, v->mask)), code_of(v, route->skip)->start, body);
        else
            lir_cond_br(&v->b, simd_any(v, v->mask), body, code_of(v, route->skip)->start);
        v->b.block = body;
    }
    for (LirValue *inst = block->first; inst != block->last; inst = inst->next)
        vectorize_inst(v, inst);
    simd_settle_memory(v);
    VEC_EACH(LirValue *, phi, &code->seeded)
        assign(v, *phi, block, lir_get(&v->plan.values, *phi).usual, NULL);
    vectorize_branch(v, block);
}

/* A value that many edges bring and the parent has, by Boyer and Moore's majority vote; or NULL. */
static LirValue *usual_value(const CpuLoops *loops, const LirValue *phi, const LirBlock *parent)
{
    LirValue *usual = NULL;
    uint32_t lead = 0;
    for (uint32_t i = 0; i < phi->count; i++) {
        LirValue *value = lir_operand(phi, i);
        if (value->block && !lir_dominates(&loops->flow, value->block, parent))
            continue;
        usual = lead ? usual : value;
        lead = value == usual ? lead + 1 : lead - 1;
    }
    return lead > 1 ? usual : NULL;
}

/* Most cases of a switch leave most variables as they are, and then need not blend them. */
static void seed_phis(Vectorizer *v, const LirBlock *block)
{
    const CpuLoop *loop = cpu_loop_of(&v->plan.loops, block);
    const LirBlock *parent = v->plan.loops.places[block->id].parent;
    if (!route_of(&v->plan, block)->blends || (loop && loop->header == block))
        return;
    LIR_EACH_PHI(phi, block)
        if ((lir_at(&v->plan.values, phi)->usual = usual_value(&v->plan.loops, phi, parent)))
            vec_push(v->k->scratch, &code_of(v, parent)->seeded, phi);
}

/* The new function ends a vector's work with UNREACHABLE, for cpu_schedule to go on from; RET ends the dispatch. */
void cpu_vectorize(VectorPlan plan)
{
    Kernel *k = plan.k;
    LirFunction *function = lir_function_new(k->module, k->function->value.name, k->function->signature);
    Vectorizer v = {k, plan, NEW_ARRAY(k->scratch, BlockCode, k->function->block_count), k->description.lanes,
                    lir_at_end(lir_block_new(function, NULL))};
    simd_count_accesses(&v);
    VEC_EACH(LirBlock *, block, &v.plan.loops.order) {
        code_of(&v, *block)->start = lir_block_new(function, NULL);
        seed_phis(&v, *block);
    }
    lir_br(&v.b, code_of(&v, k->function->first)->start);
    v.b.block = v.stop = lir_block_new(function, NULL);
    lir_ret(&v.b, NULL);
    VEC_EACH(LirBlock *, block, &v.plan.loops.order)
        vectorize_block(&v, *block);
    VEC_EACH(CpuLoop *, loop, &plan.loops.loops)
        k->loop_depth = MAX(k->loop_depth, (*loop)->depth);
    k->function = function;
}
