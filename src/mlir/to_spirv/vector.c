/* Patterns for the vector ops that only move lanes, of any rank. Most say for each lane of the result which lane of an
 * operand it is, and emit nothing: see VectorLane. */
#include "mlir/to_spirv/converter.h"

LaneCursor spirv_shape_cursor(SpirvConverter *c, int64_t *shape, uint32_t rank)
{
    LaneCursor cursor = {.rank = rank, .count = 1, .at = NEW_ARRAY(c->arena, int64_t, rank), .shape = shape};
    for (uint32_t i = 0; i < rank; i++) {
        assert(shape[i] > 0);
        spirv_spend(c, cursor.count * (uint64_t)(shape[i] - 1));
        cursor.count *= (uint32_t)shape[i];
    }
    spirv_spend(c, (uint64_t)cursor.count * rank / 8);
    return cursor;
}

LaneCursor spirv_cursor(SpirvConverter *c, const MlirType *type, uint32_t rank)
{
    spirv_lane_type(c, type);
    spirv_lane_count(c, type);
    if (rank && !mlir_is_vector(type))
        spirv_refuse(c, "it needs a vector, not %s", mlir_type_text(c->tree, type));
    assert(rank <= mlir_rank(type));
    int64_t *shape = NEW_ARRAY(c->arena, int64_t, rank);
    for (uint32_t i = 0; i < rank; i++)
        shape[i] = mlir_dimension(type, i);
    return spirv_shape_cursor(c, shape, rank);
}

void spirv_advance(LaneCursor *cursor)
{
    cursor->lane++;
    for (uint32_t i = cursor->rank; i-- && ++cursor->at[i] == cursor->shape[i];)
        cursor->at[i] = 0;
}

uint32_t spirv_lane_at(SpirvConverter *c, const MlirType *type, const int64_t *at)
{
    int64_t lane = 0;
    for (uint32_t i = 0; i < mlir_rank(type); i++) {
        if (at[i] < 0 || at[i] >= mlir_dimension(type, i))
            spirv_refuse(c, "it reaches outside %s", mlir_type_text(c->tree, type));
        lane = lane * mlir_dimension(type, i) + at[i];
    }
    return (uint32_t)lane;
}

static const MlirType *result_type(const SpirvConverter *c)
{
    return c->op->results->type;
}

static LaneCursor result_cursor(SpirvConverter *c)
{
    return spirv_cursor(c, result_type(c), mlir_rank(result_type(c)));
}

/* An operand's lanes, which must be of the result's elements. */
static const VectorLane *operand_lanes(SpirvConverter *c, uint32_t index)
{
    const MlirValue *operand = spirv_source_operand(c, index);
    if (spirv_source_scalar(operand->type) != spirv_source_scalar(result_type(c)))
        spirv_refuse(c, "its operands and its result must have one type of element");
    return spirv_lanes(c, operand);
}

/* Room for coordinates in an operand, whose rank must be in a range. */
static int64_t *coordinates_in(SpirvConverter *c, const MlirType *type, uint32_t least, uint32_t most)
{
    if (mlir_rank(type) < least || mlir_rank(type) > most)
        spirv_refuse(c, "the rank of %s does not suit it", mlir_type_text(c->tree, type));
    return NEW_ARRAY(c->arena, int64_t, mlir_rank(type));
}

static void convert_broadcast(SpirvConverter *c)
{
    const MlirType *from = mlir_operands(c->op)[0]->type;
    const VectorLane *source = operand_lanes(c, 0);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    int64_t *at = coordinates_in(c, from, 0, mlir_rank(result_type(c)));
    EACH_LANE(to, result_cursor(c)) {
        for (uint32_t i = 0; i < mlir_rank(from); i++)
            at[i] = mlir_dimension(from, i) == 1 ? 0 : to.at[to.rank - mlir_rank(from) + i];
        lanes[to.lane] = source[spirv_lane_at(c, from, at)];
    }
}

static void convert_shape_cast(SpirvConverter *c)
{
    spirv_define(c, c->op->results, (ConvertedValue){.lanes = operand_lanes(c, 0)});
}

static void convert_transpose(SpirvConverter *c)
{
    const MlirType *from = mlir_operands(c->op)[0]->type;
    const MlirAttr *permutation = mlir_get(c->op, "permutation");
    const VectorLane *source = operand_lanes(c, 0);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    int64_t *at = coordinates_in(c, from, permutation->count, permutation->count);
    EACH_LANE(to, result_cursor(c)) {
        for (uint32_t i = 0; i < to.rank; i++) {
            if (to.rank != permutation->count || permutation->elements[i] >= to.rank)
                spirv_refuse(c, "its permutation does not suit its result");
            at[permutation->elements[i]] = to.at[i];
        }
        lanes[to.lane] = source[spirv_lane_at(c, from, at)];
    }
}

/* The lane of `whole` for each of `slice`, which lies in its last dimensions from the op's offsets on. */
static const uint32_t *slice_lanes(SpirvConverter *c, const MlirType *slice, const MlirType *whole)
{
    const MlirAttr *offsets = mlir_get(c->op, "offsets");
    int64_t *at = coordinates_in(c, whole, mlir_rank(slice), UINT32_MAX);
    uint32_t *lanes = NEW_ARRAY(c->arena, uint32_t, spirv_lane_count(c, slice)),
             skipped = mlir_rank(whole) - mlir_rank(slice);
    EACH_LANE(in, spirv_cursor(c, slice, mlir_rank(slice))) {
        for (uint32_t i = 0; i < mlir_rank(whole); i++) {
            const MlirAttr *offset = offsets->kind == MLIR_ATTR_ARRAY && i < offsets->count ? offsets->items[i] : NULL;
            if (offsets->kind != MLIR_ATTR_ARRAY || (offset && offset->kind != MLIR_ATTR_INTEGER))
                spirv_refuse(c, "its offsets must be an array of integers");
            at[i] = (int64_t)((offset ? offset->bits : 0) + (uint64_t)(i < skipped ? 0 : in.at[i - skipped]));
        }
        lanes[in.lane] = spirv_lane_at(c, whole, at);
    }
    return lanes;
}

static void convert_extract_slice(SpirvConverter *c)
{
    const VectorLane *source = operand_lanes(c, 0);
    const uint32_t *from = slice_lanes(c, result_type(c), mlir_operands(c->op)[0]->type);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    for (uint32_t i = spirv_lane_count(c, result_type(c)); i--;)
        lanes[i] = source[from[i]];
}

/* The result of an insertion, as a copy of its second operand. */
static VectorLane *copy_destination(SpirvConverter *c)
{
    const VectorLane *old = operand_lanes(c, 1);
    return memcpy(spirv_define_lanes(c, c->op->results), old, spirv_lane_count(c, result_type(c)) * sizeof *old);
}

static void convert_insert_slice(SpirvConverter *c)
{
    const MlirType *slice = mlir_operands(c->op)[0]->type;
    const VectorLane *source = operand_lanes(c, 0);
    VectorLane *lanes = copy_destination(c);
    const uint32_t *to = slice_lanes(c, slice, result_type(c));
    for (uint32_t i = spirv_lane_count(c, slice); i--;)
        lanes[to[i]] = source[i];
}

/* Which of the parts that a position can pick it does pick, in row-major order. -1, for poison, may be any. */
static MlirValue *part_index(SpirvConverter *c, const MlirType *whole, uint32_t operand)
{
    MlirValue **position = spirv_mixed_list(c, "static_position", &operand), *index = spirv_index(c, 0);
    for (uint32_t i = 0; i < mlir_get(c->op, "static_position")->count; i++)
        index = spirv_add(c, spirv_multiply(c, index, spirv_index(c, mlir_dimension(whole, i))), position[i]);
    return index;
}

/* Whether the vector is one value of SPIR-V, whose lanes an instruction can pick by a number. */
static bool is_one_part(SpirvConverter *c, const MlirType *type)
{
    return spirv_part_width(c, type) > 1 && spirv_part_width(c, type) == spirv_lane_count(c, type);
}

static void convert_extract(SpirvConverter *c)
{
    const MlirType *whole = mlir_operands(c->op)[0]->type;
    const VectorLane *source = operand_lanes(c, 0);
    uint32_t size = spirv_lane_count(c, result_type(c)), parts = spirv_lane_count(c, whole) / size;
    MlirValue *index = part_index(c, whole, 1);
    int64_t known;
    if (spirv_is_known(index, &known)) {
        spirv_define(c, c->op->results,
                     (ConvertedValue){.lanes = source + (known > 0 && known < parts ? known * size : 0)});
    } else if (size == 1 && is_one_part(c, whole)) {
        MlirValue *operands[] = {spirv_join(c, source, parts), index};
        spirv_result(c,
                     spirv_checked(c, spirv_op(c, MLIR_VectorExtractDynamic, operands[0]->type->element, operands, 2)));
    } else {
        VectorLane *lanes = memcpy(spirv_define_lanes(c, c->op->results), source, size * sizeof *source);
        for (uint32_t part = 1; part < parts; part++)
            spirv_select_lanes(c, spirv_test(c, MLIR_IEqual, index, spirv_index(c, part)), source + (size_t)part * size,
                               lanes, size);
    }
}

static void convert_insert(SpirvConverter *c)
{
    const VectorLane *source = operand_lanes(c, 0);
    uint32_t size = spirv_lane_count(c, mlir_operands(c->op)[0]->type),
             parts = spirv_lane_count(c, result_type(c)) / size;
    VectorLane *lanes = copy_destination(c);
    MlirValue *index = part_index(c, result_type(c), 2);
    int64_t known;
    if (spirv_is_known(index, &known)) {
        if (known >= 0 && known < parts)
            memcpy(lanes + known * size, source, size * sizeof *source);
    } else if (size == 1 && is_one_part(c, result_type(c))) {
        MlirValue *vector = spirv_join(c, lanes, parts), *operands[] = {vector, spirv_scalar(c, *source), index};
        spirv_split(spirv_checked(c, spirv_op(c, MLIR_VectorInsertDynamic, vector->type, operands, 3)), lanes);
    } else {
        for (uint32_t part = 0; part < parts; part++)
            spirv_select_lanes(c, spirv_test(c, MLIR_IEqual, index, spirv_index(c, part)), source,
                               lanes + (size_t)part * size, size);
    }
}

void spirv_select_lanes(SpirvConverter *c, MlirValue *condition, const VectorLane *chosen, VectorLane *lanes,
                        uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        MlirValue *value = spirv_scalar(c, chosen[i]);
        lanes[i] = (VectorLane){spirv_select(c, condition, value, spirv_scalar(c, lanes[i])), 0};
    }
}

/* The mask picks along the first dimension, from both operands as one. -1, for poison, may pick any. */
static void convert_shuffle(SpirvConverter *c)
{
    const MlirAttr *mask = mlir_get(c->op, "mask");
    const VectorLane *first = operand_lanes(c, 0), *second = operand_lanes(c, 1);
    uint64_t in_first = spirv_lane_count(c, mlir_operands(c->op)[0]->type),
             in_second = spirv_lane_count(c, mlir_operands(c->op)[1]->type);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    uint32_t count = spirv_lane_count(c, result_type(c));
    if (!mask->count || count % mask->count)
        spirv_refuse(c, "its mask does not suit its result");
    for (uint32_t i = 0, size = count / mask->count; i < count; i++) {
        uint64_t pick = mask->elements[i / size],
                 lane = (pick == UINT64_MAX ? 0 : MIN(pick, UINT32_MAX)) * size + i % size;
        if (lane >= in_first + in_second)
            spirv_refuse(c, "its mask reaches outside its operands");
        lanes[i] = lane < in_first ? first[lane] : second[lane - in_first];
    }
}

static void convert_interleave(SpirvConverter *c)
{
    const VectorLane *operands[] = {operand_lanes(c, 0), operand_lanes(c, 1)};
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    uint32_t count = 2 * spirv_lane_count(c, mlir_operands(c->op)[0]->type);
    spirv_sized_lanes(c, c->op->results, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = operands[i % 2][i / 2];
}

static void convert_deinterleave(SpirvConverter *c)
{
    uint32_t count = 2 * spirv_lane_count(c, result_type(c));
    spirv_sized_lanes(c, mlir_operands(c->op)[0], count);
    const VectorLane *source = operand_lanes(c, 0);
    VectorLane *results[] = {spirv_define_lanes(c, &c->op->results[0]), spirv_define_lanes(c, &c->op->results[1])};
    for (uint32_t i = 0; i < count; i++)
        results[i % 2][i / 2] = source[i];
}

static void convert_from_elements(SpirvConverter *c)
{
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    for (uint32_t i = 0; i < c->op->operand_count; i++)
        lanes[i] = *spirv_lanes(c, mlir_operands(c->op)[i]);
}

static void convert_to_elements(SpirvConverter *c)
{
    const VectorLane *source = spirv_sized_lanes(c, mlir_operands(c->op)[0], c->op->result_count);
    for (uint32_t i = 0; i < c->op->result_count; i++)
        spirv_define(c, &c->op->results[i], (ConvertedValue){.lanes = &source[i]});
}

static void convert_step(SpirvConverter *c)
{
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    for (uint32_t i = spirv_lane_count(c, result_type(c)); i--;)
        lanes[i].value = spirv_index(c, i);
}

/* Little-endian: each lane of the result is cut from a wider one, or put together from narrower ones. */
static void convert_bitcast(SpirvConverter *c)
{
    const MlirType *operand = mlir_operands(c->op)[0]->type, *from = spirv_source_scalar(operand),
                   *to = spirv_source_scalar(result_type(c));
    const VectorLane *source = spirv_lanes(c, mlir_operands(c->op)[0]);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    uint32_t in = spirv_width(c, from), out = spirv_width(c, to), count = spirv_lane_count(c, result_type(c));
    if (!(from->traits & to->traits & MLIR_SCALAR) || spirv_lane_count(c, operand) * in != count * out ||
        (in % out && out % in))
        spirv_refuse(c,
                     "its operand and its result must have as many bits, in elements of which one divides the other");
    const MlirType *wider = mlir_integer_type(c->tree, MAX(in, out) > 32 ? 64 : 32, MLIR_SIGNLESS);
    for (uint32_t i = 0; i < count; i++) {
        MlirValue *bits = NULL;
        for (uint32_t bit = 0; bit < out; bit += in) {
            MlirValue *piece = spirv_to_bits(c, spirv_scalar(c, source[(i * out + bit) / in]), from);
            piece = spirv_resize(c, piece, wider, UPPER_ZEROS);
            piece = i * out % in ? spirv_with_bits(c, MLIR_ShiftRightLogical, piece, i * out % in) : piece;
            bits = bits ? spirv_binary(c, MLIR_BitwiseOr, bits, spirv_with_bits(c, MLIR_ShiftLeftLogical, piece, bit))
                        : piece;
        }
        lanes[i].value = spirv_from_bits(c, bits, to);
    }
}

/* --- Masks --- */

static void convert_mask_of_bounds(SpirvConverter *c)
{
    bool is_constant = c->op->code == MLIR_vector_constant_mask;
    LaneCursor first = result_cursor(c);
    uint32_t rank = MAX(first.rank, 1);
    if ((is_constant ? mlir_get(c->op, "mask_dim_sizes")->count : c->op->operand_count) != rank)
        spirv_refuse(c, "it needs a bound for each dimension");
    MlirValue **bounds = is_constant ? spirv_mixed_list(c, "mask_dim_sizes", &(uint32_t){0}) : NULL;
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    EACH_LANE(in, first) {
        MlirValue *is_set = spirv_bits(c, mlir_bool_type(c->tree), 1);
        for (uint32_t i = 0; i < rank; i++) {
            MlirValue *at = spirv_index(c, in.rank ? in.at[i] : 0);
            is_set = spirv_both(c, is_set, spirv_is_less(c, at, bounds ? bounds[i] : spirv_operand(c, i)));
        }
        lanes[in.lane].value = is_set;
    }
}

const VectorLane *spirv_outer_mask(SpirvConverter *c, uint32_t count)
{
    const MlirOp *parent = mlir_parent(c->op);
    return parent->code == MLIR_vector_mask ? spirv_sized_lanes(c, mlir_operands(parent)[0], count) : NULL;
}

/* The ops that can be masked look for their mask themselves. What is left to do here is the pass-through. */
static void convert_mask(SpirvConverter *c)
{
    const MlirOp *op = c->op;
    const MlirBlock *body = mlir_body(op);
    if (!body || !body->last || body->last->code != MLIR_vector_yield || body->argument_count ||
        (body->first != body->last && body->first->next != body->last))
        spirv_refuse(c, "its region must hold at most one op before its vector.yield");
    uint32_t code = body->first->code;
    if (code != MLIR_vector_yield && !(code >= MLIR_vector_reduction && code <= MLIR_vector_outerproduct) &&
        code != MLIR_vector_transfer_read && code != MLIR_vector_transfer_write && code != MLIR_vector_gather)
        spirv_refuse(c, "whorl cannot mask the op in it");
    const MlirOp *yield = spirv_convert_body(c, body);
    for (uint32_t i = 0; i < op->result_count; i++)
        spirv_define(c, &op->results[i], c->values[mlir_operands(yield)[i]->id]);
    if (op->operand_count == 1 || op->result_count != 1)
        return;
    uint32_t count = spirv_lane_count(c, result_type(c));
    const VectorLane *computed = spirv_lanes(c, op->results), *mask = spirv_sized_lanes(c, mlir_operands(op)[0], count);
    spirv_sized_lanes(c, mlir_operands(op)[1], count);
    VectorLane *lanes = copy_destination(c);
    for (uint32_t i = 0; i < count; i++)
        spirv_select_lanes(c, spirv_scalar(c, mask[i]), &computed[i], &lanes[i], 1);
}

const SpirvPattern spirv_vector_patterns[] = {
    PATTERN(vector_broadcast, convert_broadcast),
    PATTERN(vector_splat, convert_broadcast),
    PATTERN(vector_shape_cast, convert_shape_cast),
    PATTERN(vector_bitcast, convert_bitcast),
    PATTERN(vector_transpose, convert_transpose),
    PATTERN(vector_from_elements, convert_from_elements),
    PATTERN(vector_to_elements, convert_to_elements),
    PATTERN(vector_step, convert_step),
    PATTERN(vector_extract, convert_extract),
    PATTERN(vector_insert, convert_insert),
    PATTERN(vector_extract_strided_slice, convert_extract_slice),
    PATTERN(vector_insert_strided_slice, convert_insert_slice),
    PATTERN(vector_shuffle, convert_shuffle),
    PATTERN(vector_interleave, convert_interleave),
    PATTERN(vector_deinterleave, convert_deinterleave),
    PATTERNS(vector_create_mask, vector_constant_mask, convert_mask_of_bounds),
    PATTERN(vector_mask, convert_mask),
    {0},
};
