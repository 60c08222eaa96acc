/* Flags the accesses that cannot leave their region, and so need no test.
 *
 * It finds a range for each integer from its definition alone, never from the branches that lead to it. So a range
 * holds in the lanes that are not active too, and a vector that is proved in bounds may be loaded with no mask. */
#include "run/compiler/kernel.h"

typedef struct Range {
    uint64_t least, most;
} Range;

static Range whole_range(const LirValue *value)
{
    return (Range){0, low_bits(value->type->width)};
}

static Range range_of(const LirValue *inst, uint32_t operand)
{
    const LirValue *value = lir_operand(inst, operand);
    if (value->op == LIR_INT && value->type->width <= 64)
        return (Range){value->bits, value->bits};
    return value->block && value->scratch ? *(const Range *)value->scratch : whole_range(value);
}

static Range either(Range one, Range other)
{
    return (Range){MIN(one.least, other.least), MAX(one.most, other.most)};
}

static Range binary_range(const LirValue *inst)
{
    Range left = range_of(inst, 0), right = range_of(inst, 1), whole = whole_range(inst), result;
    switch (inst->op) {
    case LIR_ADD:
        /* A large constant is a negative one. */
        if (right.least == right.most && right.least && left.least > whole.most - right.least)
            return (Range){(left.least + right.least) & whole.most, (left.most + right.least) & whole.most};
        result.least = left.least + right.least;
        return __builtin_add_overflow(left.most, right.most, &result.most) ? whole : result;
    case LIR_MUL:
        result.least = left.least * right.least;
        return __builtin_mul_overflow(left.most, right.most, &result.most) ? whole : result;
    case LIR_SUB: return left.least >= right.most ? (Range){left.least - right.most, left.most - right.least} : whole;
    case LIR_UDIV: return (Range){0, left.most / MAX(right.least, 1)};
    case LIR_UREM: return (Range){0, MIN(left.most, right.most - 1)};
    case LIR_LSHR: return (Range){0, right.least < 64 ? left.most >> right.least : 0};
    case LIR_AND: return (Range){0, MIN(left.most, right.most)};
    case LIR_OR:
    case LIR_XOR: return (Range){0, low_bits(64 - (unsigned)__builtin_clzll(left.most | right.most | 1))};
    default: return whole;
    }
}

static bool is_natural(const LirValue *inst, uint32_t operand)
{
    return range_of(inst, operand).most <= whole_range(lir_operand(inst, operand)).most / 2;
}

static Range find_range(const Kernel *k, const LirValue *inst)
{
    if (lir_is_binary(inst->op))
        return binary_range(inst);
    if (lir_is_intrinsic(inst, "llvm.umin"))
        return (Range){0, MIN(range_of(inst, 0).most, range_of(inst, 1).most)};
    switch (inst->op) {
    case CPU_INPUT:
        if (inst->index == CPU_LANE)
            return (Range){0, k->description.lanes - 1};
        return inst->index == CPU_CHUNK ? (Range){0, k->description.chunks - 1} : whole_range(inst);
    case LIR_TRUNC:
    case LIR_ZEXT: return range_of(inst, 0);
    case LIR_SEXT: return is_natural(inst, 0) ? range_of(inst, 0) : whole_range(inst);
    case LIR_SELECT: return either(range_of(inst, 1), range_of(inst, 2));
    default: return whole_range(inst);
    }
}

/* Shaders often index with signed numbers, whose division hides strides. */
static void drop_sign(LirValue *inst)
{
    if ((inst->op == LIR_SDIV || inst->op == LIR_SREM) && is_natural(inst, 0) && is_natural(inst, 1))
        inst->op = inst->op == LIR_SDIV ? LIR_UDIV : LIR_UREM;
    else if (inst->op == LIR_ASHR && is_natural(inst, 0))
        inst->op = LIR_LSHR;
}

static bool stays_inside(const Kernel *k, const LirValue *access)
{
    const CpuRegion *region = cpu_region_of(k, access);
    uint64_t room = region ? cpu_span_size(k, region) : 0, size = cpu_accessed_type(access)->size;
    return room >= size && range_of(access, ACCESS_OFFSET).most <= room - size;
}

/* An instruction's scratch is its range, or NULL if nothing is known. */
void cpu_prove_bounds(Kernel *k)
{
    LirFlow flow = lir_flow(k->scratch, k->function);
    VEC_EACH(LirBlock *, block, &flow.order)
        LIR_EACH_INST(inst, *block) {
            inst->scratch = NULL;
            drop_sign(inst);
            if (inst->type->kind == LIR_TYPE_INT && inst->type->width <= 64) {
                Range range = find_range(k, inst);
                if (range.most < whole_range(inst).most)
                    inst->scratch = arena_copy(k->scratch, &range, sizeof range);
            }
            if (cpu_is_access(inst) && stays_inside(k, inst))
                inst->flags |= LIR_INBOUNDS;
        }
}
