/* How values differ between the lanes of a vector: not at all, by a constant stride, or in any way.
 *
 * A shape starts unknown and only ever falls, so a loop's phis keep the best shape that holds in every
 * iteration. This is a divergence analysis by optimistic iteration, with the strides and alignments of Karrenberg and
 * Hack, "Whole-Function Vectorization" (2011). */
#include "run/compiler/vectorize/plan.h"

static const LaneShape VARYING = {SHAPE_VARYING};

static uint32_t trailing_zeros(uint64_t number)
{
    return number ? (uint32_t)__builtin_ctzll(number) : ALL_BITS;
}

static LaneShape uniform(uint32_t zeros)
{
    return (LaneShape){SHAPE_LINEAR, ALL_BITS, (uint8_t)MIN(zeros, ALL_BITS), 0};
}

static LaneShape linear(const LirValue *inst, uint64_t stride, int bits, uint32_t zeros)
{
    int width = (int)inst->type->width;
    if (bits <= 0 || width > ALL_BITS)
        return VARYING;
    return (LaneShape){SHAPE_LINEAR, (uint8_t)(bits >= width ? ALL_BITS : bits), (uint8_t)MIN(zeros, ALL_BITS),
                       sign_extend(stride, (unsigned)width)};
}

LaneShape cpu_shape_of(const VectorPlan *plan, const LirValue *value)
{
    return value->block ? lir_get(&plan->values, value).shape : uniform(trailing_zeros(value->bits));
}

static LaneShape operand_shape(const VectorPlan *plan, const LirValue *inst, uint32_t operand)
{
    return cpu_shape_of(plan, lir_operand(inst, operand));
}

static LaneShape meet(LaneShape one, LaneShape other)
{
    if (one.kind == SHAPE_UNKNOWN || other.kind == SHAPE_UNKNOWN)
        return one.kind == SHAPE_UNKNOWN ? other : one;
    if (one.kind == SHAPE_VARYING || other.kind == SHAPE_VARYING || one.stride != other.stride)
        return VARYING;
    return (LaneShape){SHAPE_LINEAR, MIN(one.bits, other.bits), MIN(one.zeros, other.zeros), one.stride};
}

/* If the strides only fill low bits that are zero in lane 0, and so never carry: how many bits. Else ALL_BITS. */
static uint32_t spread_of(const VectorPlan *plan, const LirValue *value)
{
    LaneShape shape = cpu_shape_of(plan, value);
    if (!is_exact(shape) || shape.stride < 0 || shape.stride > INT32_MAX)
        return ALL_BITS;
    uint64_t last = (uint64_t)shape.stride * (plan->k->description.lanes - 1);
    uint32_t spread = last ? 64 - (uint32_t)__builtin_clzll(last) : 0;
    return spread <= shape.zeros && spread < value->type->width ? spread : ALL_BITS;
}

static LaneShape shape_with_constant(const VectorPlan *plan, const LirValue *inst, LaneShape left, uint64_t number)
{
    uint32_t spread = spread_of(plan, lir_operand(inst, 0)), low = trailing_zeros(number);
    uint64_t stride = (uint64_t)left.stride, varied = low_bits(spread) & ~low_bits(trailing_zeros(stride));
    switch (inst->op) {
    case LIR_MUL: return linear(inst, stride * number, (int)(left.bits + low), left.zeros + low);
    case LIR_AND:
        if (spread < ALL_BITS && (number & varied) == 0)
            return uniform(MAX(left.zeros, low));
        if (spread < ALL_BITS && (number & varied) == varied)
            return linear(inst, stride, ALL_BITS, trailing_zeros(number & ~low_bits(left.zeros)));
        return linear(inst, stride, (int)MIN(left.bits, trailing_zeros(~number)), left.zeros);
    case LIR_OR:
    case LIR_XOR:
        if ((number & varied) == 0 && (spread < ALL_BITS || number <= low_bits(left.zeros)))
            return linear(inst, stride, left.bits, MIN(left.zeros, low));
        return VARYING;
    case LIR_LSHR:
    case LIR_ASHR: {
        uint32_t zeros = left.zeros > number ? left.zeros - (uint32_t)number : 0;
        if (spread < ALL_BITS && number >= spread)
            return uniform(zeros);
        int bits = spread < ALL_BITS ? ALL_BITS : (int)MIN(left.bits, inst->type->width) - (int)number;
        return trailing_zeros(stride) >= number ? linear(inst, (uint64_t)(left.stride >> number), bits, zeros)
                                                : VARYING;
    }
    default: return VARYING;
    }
}

/* With two uniform operands. */
static LaneShape uniform_arithmetic(const LirValue *inst, LaneShape left, LaneShape right)
{
    // clang-format off
    switch (inst->op) {
    case LIR_MUL: return uniform((uint32_t)left.zeros + right.zeros);
    case LIR_SHL: return left;
    case LIR_AND: return uniform(MAX(left.zeros, right.zeros));
    case LIR_ADD: case LIR_SUB: case LIR_OR: case LIR_XOR: return uniform(MIN(left.zeros, right.zeros));
    default: return uniform(0);
    }
    // clang-format on
}

static LaneShape arithmetic_shape(const VectorPlan *plan, const LirValue *inst)
{
    LaneShape left = operand_shape(plan, inst, 0), right = operand_shape(plan, inst, 1);
    if (left.kind != SHAPE_LINEAR || right.kind != SHAPE_LINEAR)
        return VARYING;
    if (is_uniform(left) && is_uniform(right))
        return uniform_arithmetic(inst, left, right);
    if (inst->op == LIR_ADD || inst->op == LIR_SUB) {
        uint64_t change = inst->op == LIR_ADD ? (uint64_t)right.stride : 0 - (uint64_t)right.stride;
        return linear(inst, (uint64_t)left.stride + change, MIN(left.bits, right.bits), MIN(left.zeros, right.zeros));
    }
    const LirValue *constant = lir_operand(inst, 1);
    if (constant->op == LIR_INT)
        return shape_with_constant(plan, inst, left, constant->bits);
    bool disjoint = inst->op == LIR_OR || inst->op == LIR_XOR;
    if (disjoint && is_uniform(left) && spread_of(plan, lir_operand(inst, 1)) <= MIN(left.zeros, ALL_BITS - 1))
        return linear(inst, (uint64_t)right.stride, ALL_BITS, MIN(left.zeros, right.zeros));
    if (disjoint && is_uniform(right) && spread_of(plan, lir_operand(inst, 0)) <= MIN(right.zeros, ALL_BITS - 1))
        return linear(inst, (uint64_t)left.stride, ALL_BITS, MIN(left.zeros, right.zeros));
    return VARYING;
}

static LaneShape resized_shape(const VectorPlan *plan, const LirValue *inst)
{
    const LirValue *value = lir_operand(inst, 0);
    LaneShape shape = cpu_shape_of(plan, value);
    if (shape.kind != SHAPE_LINEAR || is_uniform(shape))
        return shape;
    int bits = spread_of(plan, value) < ALL_BITS ? ALL_BITS : (int)MIN(shape.bits, value->type->width);
    return linear(inst, (uint64_t)shape.stride, bits, shape.zeros);
}

/* `lane < 128` is the same in all lanes of a vector, since no vector straddles a multiple of its length. */
static bool compares_alike(const VectorPlan *plan, const LirValue *inst)
{
    uint32_t spread = spread_of(plan, lir_operand(inst, 0));
    const LirValue *limit = lir_operand(inst, 1);
    if (spread == ALL_BITS || !is_uniform(cpu_shape_of(plan, limit)) || inst->predicate <= LIR_NE)
        return false;
    LirPredicate predicate = inst->predicate;
    if (predicate == LIR_ULT || predicate == LIR_UGE || predicate == LIR_SLT || predicate == LIR_SGE)
        return cpu_shape_of(plan, limit).zeros >= spread;
    return limit->op == LIR_INT && trailing_zeros(limit->bits + 1) >= spread;
}

static LaneShape phi_shape(const VectorPlan *plan, const LirValue *phi)
{
    LaneShape shape = {SHAPE_UNKNOWN};
    for (uint32_t i = 0; i < phi->count; i++)
        shape = meet(shape, operand_shape(plan, phi, i));
    return route_of(plan, phi->block)->blends ? VARYING : shape;
}

static LaneShape live_out_shape(const VectorPlan *plan, const LirValue *last)
{
    const CpuLoop *loop = cpu_loop_of(&plan->loops, last->block);
    for (; loop && loop->first >= last->index; loop = loop->outer)
        if (route_of(plan, loop->header)->diverges)
            return VARYING;
    return operand_shape(plan, last, 0);
}

static LaneShape find_shape(const VectorPlan *plan, const LirValue *inst)
{
    if (inst->op >= LIR_ADD && inst->op <= LIR_XOR)
        return arithmetic_shape(plan, inst);
    switch (inst->op) {
    case CPU_INPUT: return inst->index == CPU_LANE ? linear(inst, 1, ALL_BITS, ALL_BITS) : uniform(0);
    case LIR_TRUNC:
    case LIR_ZEXT:
    case LIR_SEXT: return resized_shape(plan, inst);
    case LIR_PHI: return phi_shape(plan, inst);
    case CPU_LIVE_OUT: return live_out_shape(plan, inst);
    case LIR_SELECT:
        return is_uniform(operand_shape(plan, inst, 0))
                   ? meet(operand_shape(plan, inst, 1), operand_shape(plan, inst, 2))
                   : VARYING;
    case CPU_BALLOT: return uniform(0);
    case CPU_READ_LANE:
        return is_uniform(operand_shape(plan, inst, 0)) || is_uniform(operand_shape(plan, inst, 1)) ? uniform(0)
                                                                                                    : VARYING;
    case CPU_FILL:
    case CPU_UPDATE:
    case CPU_HOOK: return VARYING;
    default:
        for (uint32_t i = 0; i < inst->count; i++)
            if (!is_uniform(operand_shape(plan, inst, i)))
                return inst->op == LIR_ICMP && compares_alike(plan, inst) ? uniform(0) : VARYING;
        return uniform(0);
    }
}

void cpu_update_shape(VectorPlan *plan, LirValue *inst)
{
    VectorValue *lanes = lir_at(&plan->values, inst);
    LaneShape old = lanes->shape, shape = meet(old, find_shape(plan, inst));
    plan->changed |= shape.kind != old.kind || shape.bits != old.bits || shape.zeros != old.zeros;
    lanes->shape = shape;
}
