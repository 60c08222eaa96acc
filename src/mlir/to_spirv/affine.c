/* Patterns for the affine dialect. Its divisors are positive, and its divisions round down. */
#include "mlir/to_spirv/converter.h"

static MlirValue *combine(SpirvConverter *c, uint32_t code, MlirValue *a, MlirValue *b)
{
    return spirv_combine(c, code, mlir_index_type(c->tree), a, b);
}

static bool is_known_power_of_two(const MlirValue *value, int64_t *number)
{
    return spirv_is_known(value, number) && *number > 0 && is_power_of_two((uint64_t)*number);
}

static MlirValue *floor_divide(SpirvConverter *c, MlirValue *a, MlirValue *b)
{
    int64_t divisor;
    if (is_known_power_of_two(b, &divisor))
        return spirv_with_bits(c, MLIR_ShiftRightArithmetic, a, (uint64_t)__builtin_ctzll((uint64_t)divisor));
    return combine(c, MLIR_arith_floordivsi, a, b);
}

static MlirValue *modulo(SpirvConverter *c, MlirValue *a, MlirValue *b)
{
    int64_t divisor;
    if (is_known_power_of_two(b, &divisor))
        return spirv_with_bits(c, MLIR_BitwiseAnd, a, (uint64_t)divisor - 1);
    return spirv_binary(c, MLIR_ISub, a, spirv_multiply(c, floor_divide(c, a, b), b));
}

static MlirValue *apply_operator(SpirvConverter *c, MlirAffineOperator kind, MlirValue *a, MlirValue *b)
{
    switch (kind) {
    case MLIR_AFFINE_ADD: return spirv_add(c, a, b);
    case MLIR_AFFINE_SUBTRACT: return spirv_binary(c, MLIR_ISub, a, b);
    case MLIR_AFFINE_MULTIPLY: return spirv_multiply(c, a, b);
    case MLIR_AFFINE_MODULO: return modulo(c, a, b);
    case MLIR_AFFINE_FLOOR_DIVIDE: return floor_divide(c, a, b);
    case MLIR_AFFINE_EQUAL: return spirv_test(c, MLIR_IEqual, a, b);
    case MLIR_AFFINE_AT_LEAST: return spirv_test(c, MLIR_SGreaterThanEqual, a, b);
    case MLIR_AFFINE_AT_MOST: return spirv_test(c, MLIR_SLessThanEqual, a, b);
    default: return combine(c, MLIR_arith_ceildivsi, a, b);
    }
}

/* Evaluates the postfix terms of a map or a set on a stack, where its results then lie. Its inputs are the op's
 * operands from `first` on. */
static MlirValue **evaluate(SpirvConverter *c, const MlirAttr *map, uint32_t first)
{
    MlirValue **stack = NEW_ARRAY(c->arena, MlirValue *, map->count / 2);
    uint32_t depth = 0;
    for (uint32_t i = MLIR_MAP_TERMS; i < map->count; i += 2) {
        MlirAffineOperator kind = (MlirAffineOperator)map->elements[i];
        uint64_t argument = map->elements[i + 1];
        if (kind == MLIR_AFFINE_INPUT) {
            stack[depth++] = spirv_operand(c, first + (uint32_t)argument);
        } else if (kind == MLIR_AFFINE_CONSTANT) {
            stack[depth++] = spirv_index(c, (int64_t)argument);
        } else {
            depth--;
            stack[depth - 1] = apply_operator(c, kind, stack[depth - 1], stack[depth]);
        }
    }
    assert(depth == map->elements[MLIR_MAP_RESULTS]);
    return stack;
}

/* The least or the greatest of a map's results. */
static MlirValue *extreme(SpirvConverter *c, uint32_t code, const MlirAttr *map, uint32_t first)
{
    MlirValue **results = evaluate(c, map, first), *found = results[0];
    for (uint64_t i = 1; i < map->elements[MLIR_MAP_RESULTS]; i++)
        found = combine(c, code, found, results[i]);
    return found;
}

/* affine.apply has just one result to choose from. */
static void convert_map(SpirvConverter *c)
{
    spirv_result(
        c, extreme(c, c->op->code == MLIR_affine_min ? MLIR_arith_minsi : MLIR_arith_maxsi, mlir_get(c->op, "map"), 0));
}

static void convert_load_or_store(SpirvConverter *c)
{
    bool stores = c->op->code == MLIR_affine_store;
    const MemrefView *view = spirv_view(c, mlir_operands(c->op)[stores]);
    MlirValue *position = spirv_position_of(c, view, evaluate(c, mlir_get(c->op, "map"), 1 + stores));
    if (stores)
        spirv_store(c, view, position, spirv_lanes(c, mlir_operands(c->op)[0]));
    else
        spirv_load(c, view, position, spirv_define_lanes(c, c->op->results));
}

static void convert_for(SpirvConverter *c)
{
    const MlirAttr *lower = mlir_get(c->op, "lowerBoundMap");
    MlirValue *first = extreme(c, MLIR_arith_maxsi, lower, 0);
    MlirValue *end = extreme(c, MLIR_arith_minsi, mlir_get(c->op, "upperBoundMap"), (uint32_t)mlir_map_inputs(lower));
    spirv_convert_counted_loop(c, first, end, spirv_index(c, (int64_t)mlir_get(c->op, "step")->bits), MLIR_SLessThan);
}

static void convert_if(SpirvConverter *c)
{
    const MlirAttr *set = mlir_get(c->op, "condition");
    MlirValue **constraints = evaluate(c, set, 0), *holds = spirv_bits(c, mlir_bool_type(c->tree), 1);
    for (uint64_t i = 0; i < set->elements[MLIR_MAP_RESULTS]; i++)
        holds = spirv_both(c, holds, constraints[i]);
    spirv_convert_selection(c, holds, NULL);
}

/* The sizes of all but the first of `count` dimensions. The op may give that one too, which only bounds the index. */
static MlirValue **inner_basis(SpirvConverter *c, uint32_t first_operand, uint32_t count)
{
    uint32_t given = mlir_get(c->op, "static_basis")->count;
    if (count == 0 || (given != count && given != count - 1))
        spirv_refuse(c, "its basis needs a size for each index, or for each but the first");
    return spirv_mixed_list(c, "static_basis", &first_operand) + (given == count);
}

static void convert_delinearize(SpirvConverter *c)
{
    MlirValue **sizes = inner_basis(c, 1, c->op->result_count), *rest = spirv_operand(c, 0);
    for (uint32_t i = c->op->result_count - 1; i; i--) {
        spirv_define_splat(c, &c->op->results[i], modulo(c, rest, sizes[i - 1]));
        rest = floor_divide(c, rest, sizes[i - 1]);
    }
    spirv_result(c, rest);
}

static void convert_linearize(SpirvConverter *c)
{
    const MlirAttr *basis = mlir_get(c->op, "static_basis");
    uint32_t count = c->op->operand_count;
    for (uint32_t i = 0; i < basis->count && count; i++)
        count -= (int64_t)basis->elements[i] == MLIR_DYNAMIC;
    MlirValue **sizes = inner_basis(c, count, count), *index = spirv_operand(c, 0);
    for (uint32_t i = 1; i < count; i++) {
        index = spirv_multiply(c, index, sizes[i - 1]);
        index = spirv_add(c, index, spirv_operand(c, i));
    }
    spirv_result(c, index);
}

const SpirvPattern spirv_affine_patterns[] = {
    PATTERNS(affine_apply, affine_max, convert_map),
    PATTERN(affine_delinearize_index, convert_delinearize),
    PATTERN(affine_linearize_index, convert_linearize),
    PATTERNS(affine_load, affine_store, convert_load_or_store),
    PATTERN(affine_for, convert_for),
    PATTERN(affine_if, convert_if),
    PATTERN(affine_yield, spirv_leave_region),
    {0},
};
