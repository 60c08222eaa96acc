/* Ops that work on each lane alone: those of arith, math and index, and vector.fma. They are unrolled into parts as
 * wide as the target's vectors, which arithmetic.c and math.c then convert. */
#include "mlir/to_spirv/converter.h"

/* The ops of the index dialect that are those of arith. */
static const uint16_t INDEX_TWINS[][2] = {
    {MLIR_index_cmp, MLIR_arith_cmpi},
    {MLIR_index_casts, MLIR_arith_index_cast},
    {MLIR_index_castu, MLIR_arith_index_castui},
    {MLIR_index_add, MLIR_arith_addi},
    {MLIR_index_sub, MLIR_arith_subi},
    {MLIR_index_mul, MLIR_arith_muli},
    {MLIR_index_divs, MLIR_arith_divsi},
    {MLIR_index_divu, MLIR_arith_divui},
    {MLIR_index_ceildivs, MLIR_arith_ceildivsi},
    {MLIR_index_ceildivu, MLIR_arith_ceildivui},
    {MLIR_index_floordivs, MLIR_arith_floordivsi},
    {MLIR_index_rems, MLIR_arith_remsi},
    {MLIR_index_remu, MLIR_arith_remui},
    {MLIR_index_maxs, MLIR_arith_maxsi},
    {MLIR_index_maxu, MLIR_arith_maxui},
    {MLIR_index_mins, MLIR_arith_minsi},
    {MLIR_index_minu, MLIR_arith_minui},
    {MLIR_index_shl, MLIR_arith_shli},
    {MLIR_index_shrs, MLIR_arith_shrsi},
    {MLIR_index_shru, MLIR_arith_shrui},
    {MLIR_index_and, MLIR_arith_andi},
    {MLIR_index_or, MLIR_arith_ori},
    {MLIR_index_xor, MLIR_arith_xori},
};

/* On integers and on floats, in the order of MLIR_KIND_COMBINING. 0 where the kind does not suit. */
static const uint16_t COMBINING_CODES[][2] = {
    {MLIR_arith_addi, MLIR_arith_addf},
    {MLIR_arith_muli, MLIR_arith_mulf},
    {MLIR_arith_minui, 0},
    {MLIR_arith_minsi, 0},
    {0, MLIR_arith_minnumf},
    {MLIR_arith_maxui, 0},
    {MLIR_arith_maxsi, 0},
    {0, MLIR_arith_maxnumf},
    {MLIR_arith_andi, 0},
    {MLIR_arith_ori, 0},
    {MLIR_arith_xori, 0},
    {0, MLIR_arith_maximumf},
    {0, MLIR_arith_minimumf},
};

uint32_t spirv_combining_code(SpirvConverter *c, const MlirAttr *kind, const MlirType *scalar)
{
    assert(!kind || kind->bits < COUNT_OF(COMBINING_CODES));
    uint32_t code = COMBINING_CODES[kind ? kind->bits : 0][scalar->kind == MLIR_TYPE_FLOAT];
    if (!code || !(scalar->traits & MLIR_SCALAR))
        spirv_refuse(c, "its operation does not suit %s", mlir_type_text(c->tree, scalar));
    return code;
}

bool spirv_has_fast_math_flag(const SpirvConverter *c, const char *name)
{
    const MlirAttr *flags = mlir_get(c->op, "fastmath");
    uint32_t flag;
    return mlir_attr_is(flags, MLIR_ATTR_ENUM) && flags->bits &&
           mlir_enum_value(MLIR_KIND_FAST_MATH, str_of(name), &flag) && (flags->bits & flag);
}

/* These take a float as it is, whatever its format. */
static bool only_moves_floats(uint32_t code)
{
    return code == MLIR_arith_select || code == MLIR_arith_bitcast || code == MLIR_arith_extf ||
           code == MLIR_arith_truncf;
}

static MlirValue *rounded(SpirvConverter *c, const Elementwise *e, MlirValue *value)
{
    bool is_exact = e->code == MLIR_arith_select || e->code == MLIR_arith_bitcast;
    return is_exact || value->type->traits & ~(uint32_t)(MLIR_F32 | MLIR_SCALAR | MLIR_VECTORS)
               ? value
               : spirv_narrow(c, value, e->result_scalar);
}

static MlirValue *compute(SpirvConverter *c, Elementwise *e, uint32_t lanes)
{
    /* SPIR-V can only convert a bf16, so what computes on one does so in f32. */
    const MlirType *single = mlir_float_type(c->tree, FLOAT_SINGLE),
                   *result_scalar = spirv_lane_type(c, e->result_scalar);
    bool computes = !only_moves_floats(e->code);
    e->result_type =
        spirv_type_in_lanes(c, computes && result_scalar->traits & MLIR_BF16 ? single : result_scalar, lanes);
    for (uint32_t i = 0; computes && i < e->count; i++)
        if (e->operands[i]->type->traits & MLIR_BF16)
            e->operands[i] = spirv_convert_number(c, e->operands[i], single);
    MlirValue *result = spirv_arithmetic(c, e);
    if (!result)
        spirv_refuse(c, "whorl has no pattern that makes spirv ops of it, for %s and this target",
                     mlir_type_text(c->tree, e->scalars[0]));
    if (e->second_result)
        e->second_result = rounded(c, e, e->second_result);
    return rounded(c, e, result);
}

MlirValue *spirv_compute(SpirvConverter *c, uint32_t code, const MlirType *scalar, MlirValue *a, MlirValue *b,
                         const MlirType *result_scalar)
{
    Elementwise e = {code, b ? 2 : 1, {a, b}, {scalar, scalar}, .result_scalar = result_scalar};
    return compute(c, &e, 1);
}

static uint32_t code_of(const MlirOp *op)
{
    for (size_t i = 0; op->code >= MLIR_index_cmp && i < COUNT_OF(INDEX_TWINS); i++)
        if (INDEX_TWINS[i][0] == op->code)
            return INDEX_TWINS[i][1];
    return op->code;
}

static void convert_elementwise(SpirvConverter *c)
{
    const MlirOp *op = c->op;
    assert(op->operand_count <= MOST_ELEMENTWISE_OPERANDS && op->result_count <= 2);
    const MlirType *type = op->results->type;
    Elementwise e = {code_of(op), op->operand_count, .result_scalar = spirv_source_scalar(type)};
    uint32_t count = spirv_lane_count(c, type), width = spirv_part_width(c, type);
    const VectorLane *operands[MOST_ELEMENTWISE_OPERANDS];
    for (uint32_t i = 0; i < e.count; i++) {
        e.scalars[i] = spirv_source_scalar(mlir_operands(op)[i]->type);
        operands[i] =
            spirv_sized_lanes(c, mlir_operands(op)[i], mlir_is_vector(mlir_operands(op)[i]->type) ? count : 1);
    }
    /* What reaches for the bits of a narrow number, or runs a loop, takes one lane at a time. */
    bool needs_bits = e.code == MLIR_arith_bitcast ? e.result_scalar->width < 32
                                                   : e.code == MLIR_arith_truncf && mlir_get(op, "roundingmode");
    bool loops = e.code == MLIR_math_ipowi || (e.code == MLIR_arith_remf && spirv_needs_exact_remainder(c));
    if (needs_bits || loops || spirv_is_emulated_float(c, e.result_scalar))
        width = 1;
    VectorLane *results = spirv_define_lanes(c, op->results);
    VectorLane *second = op->result_count > 1 ? spirv_define_lanes(c, &op->results[1]) : NULL;
    for (uint32_t lane = 0; lane < count; lane += width) {
        for (uint32_t i = 0; i < e.count; i++)
            e.operands[i] = mlir_is_vector(mlir_operands(op)[i]->type) ? spirv_join(c, operands[i] + lane, width)
                                                                       : spirv_scalar(c, *operands[i]);
        spirv_split(compute(c, &e, width), results + lane);
        if (second)
            spirv_split(e.second_result, second + lane);
    }
}

static void convert_select(SpirvConverter *c)
{
    if (c->op->results->type->kind != MLIR_TYPE_MEMREF) {
        convert_elementwise(c);
        return;
    }
    MlirValues parts = {0};
    spirv_flatten(c, mlir_operands(c->op), 3, &parts);
    uint32_t count = parts.count / 2;
    for (uint32_t i = 1; i <= count; i++) {
        if (parts.items[i] == parts.items[count + i])
            continue;
        spirv_check_choice(c, parts.items[i]);
        parts.items[i] = spirv_select(c, parts.items[0], parts.items[i], parts.items[count + i]);
    }
    spirv_unflatten(c, c->op->results, parts.items + 1);
}

MlirValue *spirv_source_constant(SpirvConverter *c, const MlirType *scalar, uint64_t bits)
{
    const MlirType *type = spirv_lane_type(c, scalar);
    if (scalar->kind == MLIR_TYPE_INDEX)
        return spirv_index(c, (int64_t)bits);
    if (spirv_is_emulated_float(c, scalar))
        return spirv_number(c, type, float_to_double((FloatFormat)scalar->format, bits));
    return spirv_bits(c, type, bits);
}

static void convert_constant(SpirvConverter *c)
{
    const MlirAttr *value = mlir_get(c->op, "value");
    const MlirType *type = c->op->results->type;
    bool is_dense = value->kind == MLIR_ATTR_DENSE;
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    if (is_dense ? !mlir_is_vector(type) : value->kind != MLIR_ATTR_INTEGER && value->kind != MLIR_ATTR_FLOAT)
        spirv_refuse(c, "its value must be a number, or dense<...> for a vector");
    for (uint32_t i = spirv_lane_count(c, type); i--;)
        lanes[i].value =
            spirv_source_constant(c, spirv_source_scalar(type), is_dense ? mlir_dense_element(value, i) : value->bits);
}

static void convert_sizeof(SpirvConverter *c)
{
    spirv_result(c, spirv_index(c, c->index_type->width));
}

static void convert_poison(SpirvConverter *c)
{
    spirv_result(c, spirv_undefined(c, spirv_lane_type(c, c->op->results->type)));
}

const SpirvPattern spirv_elementwise_patterns[] = {
    PATTERNS(arith_addi, math_sincos, convert_elementwise),
    PATTERNS(index_cmp, index_xor, convert_elementwise),
    PATTERN(vector_fma, convert_elementwise),
    PATTERN(arith_select, convert_select),
    PATTERN(arith_constant, convert_constant),
    PATTERNS(index_constant, index_bool_constant, convert_constant),
    PATTERN(index_sizeof, convert_sizeof),
    PATTERN(ub_poison, convert_poison),
    {0},
};
