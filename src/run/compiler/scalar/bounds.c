/* Flags the accesses that cannot leave their region, and so need no test.
 *
 * It is interval analysis in one forward sweep: it finds a range for each integer from its definition alone, never from
 * the branches that lead to it. So a range holds in the lanes that are not active too, and a vector that is proved in
 * bounds may be loaded with no mask. */
#include "run/compiler/kernel.h"

typedef struct Range {
    uint64_t least, most;
} Range;

/* Only of the values whose range is less than the whole. */
typedef LIR_TABLE(const Range *) Ranges;

static Range whole_range(const LirValue *value)
{
    return (Range){0, low_bits(value->type->width)};
}

static Range range_of(const Ranges *ranges, const LirValue *inst, uint32_t operand)
{
    const LirValue *value = lir_operand(inst, operand);
    if (value->op == LIR_INT && value->type->width <= 64)
        return (Range){value->bits, value->bits};
    const Range *range = lir_get(ranges, value);
    return range ? *range : whole_range(value);
}

static Range either(Range one, Range other)
{
    return (Range){MIN(one.least, other.least), MAX(one.most, other.most)};
}

static Range binary_range(const Ranges *ranges, const LirValue *inst)
{
    Range left = range_of(ranges, inst, 0), right = range_of(ranges, inst, 1), whole = whole_range(inst), result;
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

static bool is_natural(const Ranges *ranges, const LirValue *inst, uint32_t operand)
{
    return range_of(ranges, inst, operand).most <= whole_range(lir_operand(inst, operand)).most / 2;
}

static Range find_range(const Ranges *ranges, const Kernel *k, const LirValue *inst)
{
    if (lir_is_binary(inst->op))
        return binary_range(ranges, inst);
    if (lir_is_intrinsic(inst, "llvm.umin"))
        return (Range){0, MIN(range_of(ranges, inst, 0).most, range_of(ranges, inst, 1).most)};
    switch (inst->op) {
    case CPU_INPUT:
        if (inst->index == CPU_LANE)
            return (Range){0, k->description.lanes - 1};
        return inst->index == CPU_CHUNK ? (Range){0, k->description.chunks - 1} : whole_range(inst);
    case LIR_TRUNC:
    case LIR_ZEXT: return range_of(ranges, inst, 0);
    case LIR_SEXT: return is_natural(ranges, inst, 0) ? range_of(ranges, inst, 0) : whole_range(inst);
    case LIR_SELECT: return either(range_of(ranges, inst, 1), range_of(ranges, inst, 2));
    default: return whole_range(inst);
    }
}

/* Shaders often index with signed numbers, whose division hides strides. */
static void drop_sign(const Ranges *ranges, LirValue *inst)
{
    if ((inst->op == LIR_SDIV || inst->op == LIR_SREM) && is_natural(ranges, inst, 0) && is_natural(ranges, inst, 1))
        inst->op = inst->op == LIR_SDIV ? LIR_UDIV : LIR_UREM;
    else if (inst->op == LIR_ASHR && is_natural(ranges, inst, 0))
        inst->op = LIR_LSHR;
}

static bool stays_inside(const Ranges *ranges, const Kernel *k, const LirValue *access)
{
    const CpuRegion *region = cpu_region_of(k, access);
    uint64_t room = region ? cpu_span_size(k, region) : 0, size = cpu_accessed_type(access)->size;
    return room >= size && range_of(ranges, access, ACCESS_OFFSET).most <= room - size;
}

void cpu_prove_bounds(Kernel *k)
{
    Ranges ranges = {.arena = k->scratch};
    LirFlow flow = lir_flow(k->scratch, k->function);
    VEC_EACH(LirBlock *, block, &flow.order)
        LIR_EACH_INST(inst, *block) {
            drop_sign(&ranges, inst);
            if (inst->type->kind == LIR_TYPE_INT && inst->type->width <= 64) {
                Range range = find_range(&ranges, k, inst);
                if (range.most < whole_range(inst).most)
                    *lir_at(&ranges, inst) = arena_copy(k->scratch, &range, sizeof range);
            }
            if (cpu_is_access(inst) && stays_inside(&ranges, k, inst))
                inst->flags |= LIR_INBOUNDS;
        }
}
