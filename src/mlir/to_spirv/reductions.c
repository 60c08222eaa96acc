/* Patterns for the vector ops that combine lanes: reductions, scans, contractions and outer products. Each is unrolled
 * into scalar ops in row-major order, starting from the accumulator, which is the order that MLIR's floats ask for. */
#include "mlir/to_spirv/converter.h"

#include <math.h>

/* Lanes into which others are combined. One without a value takes the first that comes. */
typedef struct Accumulator {
    VectorLane *lanes;
    const MlirType *scalar;
    uint32_t code;
    const VectorLane *mask; /* By the step, or NULL. */
} Accumulator;

/* What leaves any number as it is. */
static MlirValue *neutral_element(SpirvConverter *c, const Accumulator *sum)
{
    const MlirType *type = spirv_lane_type(c, sum->scalar);
    uint64_t all = low_bits(spirv_width(c, sum->scalar));
    switch (sum->code) {
    case MLIR_arith_addf: return spirv_number(c, type, -0.0);
    case MLIR_arith_mulf: return spirv_number(c, type, 1);
    case MLIR_arith_maximumf: return spirv_number(c, type, -INFINITY);
    case MLIR_arith_minimumf: return spirv_number(c, type, INFINITY);
    case MLIR_arith_maxnumf:
    case MLIR_arith_minnumf: return spirv_number(c, type, NAN);
    case MLIR_arith_muli: return spirv_bits(c, type, 1);
    case MLIR_arith_andi:
    case MLIR_arith_minui: return spirv_bits(c, type, all);
    case MLIR_arith_minsi: return spirv_bits(c, type, all / 2);
    case MLIR_arith_maxsi: return spirv_bits(c, type, all / 2 + 1);
    default: return spirv_bits(c, type, 0);
    }
}

/* For the op's result, from the operand at `index` if it has one. It is then given `steps` values. */
static Accumulator begin_accumulator(SpirvConverter *c, uint32_t index, uint32_t steps)
{
    const MlirType *type = c->op->results->type;
    Accumulator sum = {spirv_define_lanes(c, c->op->results), spirv_source_scalar(type), 0, spirv_outer_mask(c, steps)};
    sum.code = spirv_combining_code(c, mlir_get(c->op, "kind"), sum.scalar);
    uint32_t count = spirv_lane_count(c, type);
    if (index < c->op->operand_count)
        memcpy(sum.lanes, spirv_lanes(c, mlir_operands(c->op)[index]), count * sizeof *sum.lanes);
    for (uint32_t i = 0; sum.mask && index >= c->op->operand_count && i < count; i++)
        sum.lanes[i].value = neutral_element(c, &sum);
    return sum;
}

static void accumulate(SpirvConverter *c, const Accumulator *sum, uint32_t lane, uint32_t step, MlirValue *value)
{
    MlirValue *old = sum->lanes[lane].value ? spirv_scalar(c, sum->lanes[lane]) : NULL;
    if (old)
        value = spirv_combine(c, sum->code, sum->scalar, old, value);
    if (sum->mask)
        value = spirv_select(c, spirv_scalar(c, sum->mask[step]), value, old);
    sum->lanes[lane] = (VectorLane){value, 0};
}

/* Also vector.reduction, which reduces its one dimension. */
static void convert_multi_reduction(SpirvConverter *c)
{
    const MlirType *from = mlir_operands(c->op)[0]->type, *to = c->op->results->type;
    const MlirAttr *reduced = mlir_get(c->op, "reduction_dims");
    LaneCursor first = spirv_cursor(c, from, mlir_rank(from));
    bool *is_reduced = NEW_ARRAY(c->arena, bool, first.rank);
    uint32_t kept = first.rank;
    for (uint32_t axis = 0; axis < first.rank; axis++) {
        is_reduced[axis] = c->op->code == MLIR_vector_reduction;
        for (uint32_t i = 0; !is_reduced[axis] && i < reduced->count; i++)
            is_reduced[axis] = reduced->elements[i] == axis;
        kept -= is_reduced[axis];
    }
    if (kept != mlir_rank(to) || from->element != spirv_source_scalar(to))
        spirv_refuse(c, "its result must be what is left of its operand");
    const VectorLane *source = spirv_lanes(c, mlir_operands(c->op)[0]);
    Accumulator sum = begin_accumulator(c, 1, first.count);
    int64_t *at = NEW_ARRAY(c->arena, int64_t, kept);
    EACH_LANE(in, first) {
        for (uint32_t axis = 0, next = 0; axis < in.rank; axis++)
            if (!is_reduced[axis])
                at[next++] = in.at[axis];
        accumulate(c, &sum, spirv_lane_at(c, to, at), in.lane, spirv_scalar(c, source[in.lane]));
    }
}

/* An inclusive scan does not use its initial value, in MLIR's own lowering. */
static void convert_scan(SpirvConverter *c)
{
    const MlirType *type = c->op->results->type;
    const MlirAttr *axis = mlir_get(c->op, "reduction_dim"), *inclusive = mlir_get(c->op, "inclusive");
    const VectorLane *source = spirv_lanes(c, mlir_operands(c->op)[0]);
    uint32_t count = spirv_lane_count(c, type), inner = 1,
             code = spirv_combining_code(c, mlir_get(c->op, "kind"), type->element);
    if (axis->kind != MLIR_ATTR_INTEGER || axis->bits >= mlir_rank(type) || inclusive->kind != MLIR_ATTR_INTEGER ||
        c->op->results[1].type != mlir_operands(c->op)[1]->type || c->op->results[1].type->element != type->element)
        spirv_refuse(c, "its reduction_dim must be a dimension, and its second result like its initial value");
    for (uint32_t i = (uint32_t)axis->bits + 1; i < mlir_rank(type); i++)
        inner *= (uint32_t)mlir_dimension(type, i);
    uint32_t length = (uint32_t)mlir_dimension(type, (uint32_t)axis->bits);
    const VectorLane *initial = spirv_sized_lanes(c, mlir_operands(c->op)[1], count / length);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results), *last = spirv_define_lanes(c, &c->op->results[1]);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t line = i / (inner * length) * inner + i % inner;
        if (i / inner % length == 0) {
            lanes[i] = inclusive->bits ? source[i] : initial[line];
        } else {
            MlirValue *before = spirv_scalar(c, lanes[i - inner]);
            lanes[i].value =
                spirv_combine(c, code, type->element, before, spirv_scalar(c, source[inclusive->bits ? i : i - inner]));
        }
        last[line] = lanes[i];
    }
}

/* An operand's lanes as scalars of the result's type, to which a narrower integer is sign-extended. */
static MlirValue **promoted_factors(SpirvConverter *c, uint32_t index)
{
    const MlirValue *operand = mlir_operands(c->op)[index];
    const MlirType *from = spirv_source_scalar(operand->type), *to = spirv_source_scalar(c->op->results->type);
    const VectorLane *lanes = spirv_lanes(c, operand);
    uint32_t count = spirv_lane_count(c, operand->type);
    MlirValue **factors = NEW_ARRAY(c->arena, MlirValue *, count);
    if (from->kind != to->kind || from->width > to->width)
        spirv_refuse(c, "it cannot accumulate %s in %s", mlir_type_text(c->tree, from), mlir_type_text(c->tree, to));
    for (uint32_t i = 0; i < count; i++) {
        factors[i] = spirv_scalar(c, lanes[i]);
        if (from != to)
            factors[i] = spirv_compute(c, to->kind == MLIR_TYPE_FLOAT ? MLIR_arith_extf : MLIR_arith_extsi, from,
                                       factors[i], NULL, to);
    }
    return factors;
}

static void accumulate_product(SpirvConverter *c, const Accumulator *sum, uint32_t lane, uint32_t step, MlirValue *a,
                               MlirValue *b)
{
    uint32_t code = sum->scalar->kind == MLIR_TYPE_FLOAT ? MLIR_arith_mulf : MLIR_arith_muli;
    accumulate(c, sum, lane, step, spirv_combine(c, code, sum->scalar, a, b));
}

static void convert_outer_product(SpirvConverter *c)
{
    uint32_t columns = spirv_lane_count(c, mlir_operands(c->op)[1]->type),
             count = spirv_lane_count(c, mlir_operands(c->op)[0]->type) * columns;
    MlirValue **left = promoted_factors(c, 0), **right = promoted_factors(c, 1);
    Accumulator sum = begin_accumulator(c, 2, count);
    spirv_sized_lanes(c, c->op->results, count);
    for (uint32_t i = 0; i < count; i++)
        accumulate_product(c, &sum, i, i, left[i / columns], right[i % columns]);
}

/* The iterators' ranges, from the dimensions that the maps give them. */
static LaneCursor iteration_space(SpirvConverter *c, const MlirAttr *maps)
{
    uint32_t rank = (uint32_t)maps->items[0]->elements[MLIR_MAP_DIMENSIONS];
    int64_t *shape = NEW_ARRAY(c->arena, int64_t, rank);
    for (uint32_t i = 0; i < maps->count; i++) {
        const MlirType *type = mlir_operands(c->op)[i]->type;
        for (uint32_t j = 0; j < mlir_rank(type); j++) {
            uint32_t axis = mlir_projected_axis(maps->items[i], j);
            if (axis == MLIR_BROADCAST_AXIS || (shape[axis] && shape[axis] != mlir_dimension(type, j)))
                spirv_refuse(c, "its operands do not agree on the range of an iterator");
            shape[axis] = mlir_dimension(type, j);
        }
    }
    for (uint32_t i = 0; i < rank; i++)
        if (!shape[i])
            spirv_refuse(c, "no operand uses iterator %u", i);
    return spirv_shape_cursor(c, shape, rank);
}

static void convert_contract(SpirvConverter *c)
{
    enum { LEFT, RIGHT, ACCUMULATOR, OPERANDS };
    const MlirAttr *maps = mlir_get(c->op, "indexing_maps");
    MlirValue **left = promoted_factors(c, LEFT), **right = promoted_factors(c, RIGHT);
    spirv_lanes(c, mlir_operands(c->op)[ACCUMULATOR]);
    LaneCursor first = iteration_space(c, maps);
    Accumulator sum = begin_accumulator(c, ACCUMULATOR, first.count);
    EACH_LANE(in, first) {
        int64_t lanes[OPERANDS] = {0};
        for (uint32_t i = 0; i < OPERANDS; i++) {
            const MlirType *type = mlir_operands(c->op)[i]->type;
            for (uint32_t j = 0; j < mlir_rank(type); j++)
                lanes[i] = lanes[i] * mlir_dimension(type, j) + in.at[mlir_projected_axis(maps->items[i], j)];
        }
        accumulate_product(c, &sum, (uint32_t)lanes[ACCUMULATOR], in.lane, left[lanes[LEFT]], right[lanes[RIGHT]]);
    }
}

const SpirvPattern spirv_reduction_patterns[] = {
    PATTERNS(vector_reduction, vector_multi_reduction, convert_multi_reduction),
    PATTERN(vector_scan, convert_scan),
    PATTERN(vector_contract, convert_contract),
    PATTERN(vector_outerproduct, convert_outer_product),
    {0},
};
