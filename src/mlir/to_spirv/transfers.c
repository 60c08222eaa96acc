/* Patterns for the vector ops that read and write memory. A shader cannot cast a pointer, so each moves one element of
 * the memref at a time, and one that may be masked or out of bounds does so within a selection. */
#include "mlir/to_spirv/converter.h"

/* What the ops have in common. */
typedef struct VectorTransfer {
    const MemrefView *view;
    const MlirType *vector;
    uint32_t first_index; /* Among the op's operands. */
    uint32_t rank;        /* Of the vector, without the dimensions that an element has itself. */
    uint32_t element_lanes;
    MlirValue *start;
    VectorLane *read;          /* The result. Until an element is read, it has what stands for one that is not. */
    const VectorLane *written; /* NULL if the op reads. */
} VectorTransfer;

/* `stored` is the operand to write, or NULL. */
static VectorTransfer begin_transfer(SpirvConverter *c, uint32_t base, const MlirValue *stored)
{
    VectorTransfer t = {.view = spirv_view(c, mlir_operands(c->op)[base]), .first_index = base + 1};
    t.vector = stored ? stored->type : c->op->results->type;
    const MlirType *element = t.view->type->element;
    t.element_lanes = spirv_lane_count(c, element);
    t.rank = mlir_rank(t.vector) - mlir_rank(element);
    bool fits = mlir_is_vector(t.vector) && mlir_rank(t.vector) >= mlir_rank(element) &&
                t.vector->element == spirv_source_scalar(element);
    for (uint32_t i = 0; fits && i < mlir_rank(element); i++)
        fits = mlir_dimension(element, i) == mlir_dimension(t.vector, t.rank + i);
    if (!fits || (stored && c->op->result_count))
        spirv_refuse(c, "%s is not made of the elements of %s", mlir_type_text(c->tree, t.vector),
                     mlir_type_text(c->tree, t.view->type));
    t.start = spirv_position(c, t.view, t.first_index);
    if (stored)
        t.written = spirv_lanes(c, stored);
    else
        t.read = spirv_define_lanes(c, c->op->results);
    return t;
}

/* `condition` may be NULL. */
static void move_element(SpirvConverter *c, const VectorTransfer *t, uint32_t element, MlirValue *position,
                         MlirValue *condition)
{
    int64_t holds;
    if (condition && spirv_is_known(condition, &holds) && !holds)
        return;
    size_t lane = (size_t)element * t->element_lanes;
    VectorLane *read = t->written ? NULL : t->read + lane;
    uint32_t results = read ? t->element_lanes : 0;
    OpenConstruct selection = condition ? spirv_begin_if(c, condition, read, results) : (OpenConstruct){0};
    if (read)
        spirv_load(c, t->view, position, read);
    else
        spirv_store(c, t->view, position, t->written + lane);
    spirv_end_if(c, &selection, read, results);
}

/* The dimension of the memref along which one of the vector runs: by the op's map, or else the last ones. */
static uint32_t memory_axis(SpirvConverter *c, const VectorTransfer *t, const MlirAttr *map, uint32_t dimension)
{
    if (!map && t->rank > t->view->type->rank)
        spirv_refuse(c, "the vector has more dimensions than the memref");
    return map ? mlir_projected_axis(map, dimension) : t->view->type->rank - t->rank + dimension;
}

static MlirValue *position_at(SpirvConverter *c, const VectorTransfer *t, const MlirAttr *map, const int64_t *at)
{
    MlirValue *distance = spirv_index(c, 0);
    for (uint32_t i = 0; i < t->rank; i++) {
        uint32_t axis = memory_axis(c, t, map, i);
        if (axis != MLIR_BROADCAST_AXIS)
            distance = spirv_add(c, distance, spirv_multiply(c, spirv_index(c, at[i]), spirv_stride(c, t->view, axis)));
    }
    return spirv_add(c, t->start, distance);
}

static void convert_load_or_store(SpirvConverter *c)
{
    bool stores = c->op->code == MLIR_vector_store;
    VectorTransfer t = begin_transfer(c, stores, stores ? mlir_operands(c->op)[0] : NULL);
    EACH_LANE(in, spirv_cursor(c, t.vector, t.rank))
        move_element(c, &t, in.lane, position_at(c, &t, NULL, in.at), NULL);
}

/* --- Ops whose last operands are a mask, and a pass-through or a value to store --- */

static void convert_masked(SpirvConverter *c)
{
    const MlirOp *op = c->op;
    bool is_indexed = op->code == MLIR_vector_gather || op->code == MLIR_vector_scatter;
    bool is_dense = op->code == MLIR_vector_expandload || op->code == MLIR_vector_compressstore;
    bool reads =
        op->code == MLIR_vector_maskedload || op->code == MLIR_vector_expandload || op->code == MLIR_vector_gather;
    const MlirValue *last = mlir_operands(op)[op->operand_count - 1];
    VectorTransfer t = begin_transfer(c, 0, reads ? NULL : last);
    uint32_t count = spirv_lane_count(c, t.vector);
    if (t.element_lanes != 1 || last->type != t.vector)
        spirv_refuse(c, "it needs a memref of scalars, and a pass-through of its result's type");
    if (reads)
        memcpy(t.read, spirv_lanes(c, last), count * sizeof *t.read);
    const MlirValue *indices = mlir_operands(op)[op->operand_count - 3];
    const VectorLane *mask = spirv_sized_lanes(c, mlir_operands(op)[op->operand_count - 2], count);
    const VectorLane *distances = is_indexed ? spirv_sized_lanes(c, indices, count) : NULL,
                     *outer = spirv_outer_mask(c, count);
    MlirValue *next = t.start;
    EACH_LANE(in, spirv_cursor(c, t.vector, t.rank)) {
        MlirValue *is_set = spirv_scalar(c, mask[in.lane]), *position = next;
        if (outer)
            is_set = spirv_both(c, is_set, spirv_scalar(c, outer[in.lane]));
        if (is_indexed) {
            MlirValue *distance =
                spirv_extend(c, spirv_scalar(c, distances[in.lane]), spirv_source_scalar(indices->type), UPPER_SIGN);
            position = spirv_add(c, t.start, spirv_resize(c, distance, c->index_type, UPPER_SIGN));
        } else if (is_dense) {
            MlirValue *one = spirv_index(c, 1);
            next = spirv_add(c, next, spirv_select(c, is_set, one, spirv_index(c, 0)));
        } else {
            position = position_at(c, &t, NULL, in.at);
        }
        move_element(c, &t, in.lane, position, is_set);
    }
}

/* --- vector.transfer_read and vector.transfer_write --- */

/* A transfer's mask has the memref's order of dimensions, and none that is broadcast. This gives the distance between
 * its lanes along each dimension of the vector, and returns how many it has. */
static uint32_t mask_strides(const VectorTransfer *t, const MlirAttr *map, uint32_t *strides)
{
    uint32_t count = 1;
    for (uint32_t axis = t->view->type->rank; axis--;) {
        for (uint32_t i = 0; i < t->rank; i++) {
            if (mlir_projected_axis(map, i) == axis) {
                strides[i] = count;
                count *= (uint32_t)mlir_dimension(t->vector, i);
            }
        }
    }
    return count;
}

/* For each dimension that may leave the memref, whether each step along it stays within; NULL for the others. */
static MlirValue ***bounds_tests(SpirvConverter *c, const VectorTransfer *t, const MlirAttr *map)
{
    const MlirAttr *promises = mlir_get(c->op, "in_bounds");
    MlirValue ***tests = NEW_ARRAY(c->arena, MlirValue **, t->rank);
    for (uint32_t i = 0; i < t->rank; i++) {
        uint32_t axis = mlir_projected_axis(map, i), size = (uint32_t)mlir_dimension(t->vector, i);
        const MlirAttr *promise =
            mlir_attr_is(promises, MLIR_ATTR_ARRAY) && i < promises->count ? promises->items[i] : NULL;
        if (axis == MLIR_BROADCAST_AXIS || (mlir_attr_is(promise, MLIR_ATTR_INTEGER) && promise->bits))
            continue;
        tests[i] = NEW_ARRAY(c->arena, MlirValue *, size);
        MlirValue *first = spirv_operand(c, t->first_index + axis), *end = spirv_size(c, t->view, axis);
        for (uint32_t step = 0; step < size; step++)
            tests[i][step] = spirv_is_less(c, spirv_add(c, first, spirv_index(c, step)), end);
    }
    return tests;
}

/* The element that differs from this one only in being first along each broadcast dimension. */
static uint32_t first_copy(const LaneCursor *in, const MlirAttr *map)
{
    int64_t element = 0;
    for (uint32_t i = 0; i < in->rank; i++)
        element = element * in->shape[i] + (mlir_projected_axis(map, i) == MLIR_BROADCAST_AXIS ? 0 : in->at[i]);
    return (uint32_t)element;
}

static void convert_transfer(SpirvConverter *c)
{
    const MlirOp *op = c->op;
    bool writes = op->code == MLIR_vector_transfer_write;
    VectorTransfer t = begin_transfer(c, writes, writes ? mlir_operands(op)[0] : NULL);
    const MlirAttr *map = mlir_get(op, "permutation_map");
    uint32_t after = t.first_index + t.view->type->rank, size = t.element_lanes;
    if (!writes && mlir_operands(op)[after]->type != t.view->type->element)
        spirv_refuse(c, "its padding must be an element of the memref");
    const VectorLane *padding = writes ? NULL : spirv_lanes(c, mlir_operands(op)[after++]);
    uint32_t *strides = NEW_ARRAY(c->arena, uint32_t, t.rank), mask_size = mask_strides(&t, map, strides);
    const VectorLane *mask = after < op->operand_count ? spirv_sized_lanes(c, mlir_operands(op)[after], mask_size)
                                                       : spirv_outer_mask(c, mask_size);
    MlirValue ***tests = bounds_tests(c, &t, map);
    EACH_LANE(in, spirv_cursor(c, t.vector, t.rank)) {
        uint32_t original = first_copy(&in, map), mask_lane = 0;
        if (padding)
            memcpy(t.read + (size_t)in.lane * size, original == in.lane ? padding : t.read + (size_t)original * size,
                   size * sizeof *padding);
        if (original != in.lane)
            continue;
        MlirValue *condition = spirv_bits(c, mlir_bool_type(c->tree), 1);
        for (uint32_t i = 0; i < t.rank; i++) {
            mask_lane += strides[i] * (uint32_t)in.at[i];
            condition = tests[i] ? spirv_both(c, condition, tests[i][in.at[i]]) : condition;
        }
        if (mask)
            condition = spirv_both(c, condition, spirv_scalar(c, mask[mask_lane]));
        move_element(c, &t, in.lane, position_at(c, &t, map, in.at), condition);
    }
}

const SpirvPattern spirv_transfer_patterns[] = {
    PATTERNS(vector_load, vector_store, convert_load_or_store),
    PATTERNS(vector_maskedload, vector_scatter, convert_masked),
    PATTERNS(vector_transfer_read, vector_transfer_write, convert_transfer),
    {0},
};
