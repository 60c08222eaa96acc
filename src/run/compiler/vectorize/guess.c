/* Guesses the stride of an offset that is linear in most vectors, but not in all.
 *
 * A coordinate that is clamped to an image's edge, or wrapped around it, or found by dividing an index by the width,
 * has no shape that can be proved. Yet only the vectors at an edge need to gather. The code tests the guess each time,
 * so a wrong one costs only that test. */
#include "run/compiler/vectorize/vectorize.h"

enum { MOST_VISITS = 40, SHORTEST_PERIOD = 64 };

#define NO_GUESS UINT64_MAX

static uint64_t guess_stride(const VectorPlan *plan, const LirValue *value, uint32_t *visits);

/* Of a choice among the operands from `first` on, of which those that all lanes share are taken to be the edges. */
static uint64_t guess_choice(const VectorPlan *plan, const LirValue *inst, uint32_t first, uint32_t *visits)
{
    uint64_t stride = 0;
    for (uint32_t i = first; i < inst->count; i++) {
        uint64_t own = guess_stride(plan, lir_operand(inst, i), visits);
        if (own == NO_GUESS || (own && stride && own != stride))
            return NO_GUESS;
        stride = own ? own : stride;
    }
    return stride;
}

/* Whether dividing by the value, or masking with it, cuts a row of numbers seldom enough. */
static bool is_long_period(const VectorPlan *plan, const LirValue *value)
{
    return is_uniform(cpu_shape_of(plan, value)) && (value->op != LIR_INT || value->bits >= SHORTEST_PERIOD - 1);
}

static uint64_t guess_arithmetic(const VectorPlan *plan, const LirValue *inst, uint32_t *visits)
{
    const LirValue *second = lir_operand(inst, 1);
    uint64_t left = guess_stride(plan, lir_operand(inst, 0), visits), right = guess_stride(plan, second, visits);
    if (left == NO_GUESS || right == NO_GUESS)
        return NO_GUESS;
    if (!left && !right)
        return 0;
    switch (inst->op) {
    case LIR_ADD: return left + right;
    case LIR_SUB: return left - right;
    case LIR_MUL: return second->op == LIR_INT ? left * second->bits : NO_GUESS;
    case LIR_UDIV:
    case LIR_SDIV: return left == 1 && is_long_period(plan, second) ? 0 : NO_GUESS;
    case LIR_AND:
    case LIR_UREM:
    case LIR_SREM: return left == 1 && is_long_period(plan, second) ? 1 : NO_GUESS;
    default: return NO_GUESS;
    }
}

static bool is_least_or_greatest(const LirValue *inst)
{
    return lir_is_intrinsic(inst, "llvm.smin") || lir_is_intrinsic(inst, "llvm.smax") ||
           lir_is_intrinsic(inst, "llvm.umin") || lir_is_intrinsic(inst, "llvm.umax");
}

static uint64_t guess_stride(const VectorPlan *plan, const LirValue *value, uint32_t *visits)
{
    LaneShape shape = cpu_shape_of(plan, value);
    if (is_exact(shape))
        return (uint64_t)shape.stride;
    if (value->flags & CPU_COLUMN)
        return 1;
    if (++*visits > MOST_VISITS)
        return NO_GUESS;
    if (value->op >= LIR_ADD && value->op <= LIR_XOR)
        return guess_arithmetic(plan, value, visits);
    switch (value->op) {
    case LIR_TRUNC:
    case LIR_ZEXT:
    case LIR_SEXT: return guess_stride(plan, lir_operand(value, 0), visits);
    case LIR_SELECT: return guess_choice(plan, value, 1, visits);
    case LIR_PHI: return guess_choice(plan, value, 0, visits);
    default: return is_least_or_greatest(value) ? guess_choice(plan, value, 0, visits) : NO_GUESS;
    }
}

bool cpu_seems_contiguous(const VectorPlan *plan, const LirValue *access)
{
    return guess_stride(plan, lir_operand(access, ACCESS_OFFSET), &(uint32_t){0}) == cpu_accessed_type(access)->size;
}

/* --- Testing a guess --- */

/* It looks past what all lanes add alike, so the rows of a filter share one test, which may leave the loop over rows.
 */
static LaneRow test_row(Vectorizer *v, LirValue *value, uint64_t stride, uint32_t depth)
{
    LirBuilder *b = &v->b;
    bool is_sum = value->op == LIR_ADD, is_product = value->op == LIR_MUL && lir_operand(value, 1)->op == LIR_INT;
    uint64_t factor = is_product ? lir_operand(value, 1)->bits : 1;
    for (uint32_t i = 0; (is_sum || is_product) && factor && stride % factor == 0 && depth < MOST_VISITS && i < 2; i++)
        if (is_uniform(cpu_shape_of(&v->plan, lir_operand(value, 1 - i)))) {
            LaneRow row = test_row(v, lir_operand(value, i), stride / factor, depth + 1);
            row.first = lir_binary(b, value->op, row.first, simd_scalar(v, lir_operand(value, 1 - i)));
            return row;
        }
    LirValue *lanes = simd_vector(v, value), *first = lir_extract(b, lanes, 0);
    LirValue *expected = simd_row(v, first, v->lanes, stride);
    LirValue *differ = lir_binary(b, LIR_AND, lir_compare(b, LIR_NE, lanes, expected), v->mask);
    return (LaneRow){first, lir_not(b, simd_any(v, differ))};
}

LaneRow simd_test_row(Vectorizer *v, LirValue *value, uint64_t stride)
{
    return test_row(v, value, stride, 0);
}
