/* The arith dialect, on one part of each operand. Its flags for overflow only allow more, so they are dropped. */
#include "mlir/to_spirv/converter.h"

/* An op that is one spirv op, or one extended instruction, on integers. */
typedef struct IntegerPattern {
    uint16_t from, to;
    uint16_t on_booleans; /* Where it is not 0, which no logical op is. */
    uint8_t upper;        /* The UpperBits that its operands need. */
    uint8_t glsl, opencl; /* Where they are not 0, which no instruction of either set is. */
} IntegerPattern;

static const IntegerPattern INTEGER_PATTERNS[] = {
    {MLIR_arith_addi, .to = MLIR_IAdd, .on_booleans = MLIR_LogicalNotEqual},
    {MLIR_arith_subi, .to = MLIR_ISub, .on_booleans = MLIR_LogicalNotEqual},
    {MLIR_arith_muli, .to = MLIR_IMul, .on_booleans = MLIR_LogicalAnd},
    {MLIR_arith_andi, .to = MLIR_BitwiseAnd, .on_booleans = MLIR_LogicalAnd},
    {MLIR_arith_ori, .to = MLIR_BitwiseOr, .on_booleans = MLIR_LogicalOr},
    {MLIR_arith_xori, .to = MLIR_BitwiseXor, .on_booleans = MLIR_LogicalNotEqual},
    {MLIR_arith_shli, .to = MLIR_ShiftLeftLogical, .upper = UPPER_ZEROS},
    {MLIR_arith_shrui, .to = MLIR_ShiftRightLogical, .upper = UPPER_ZEROS},
    {MLIR_arith_shrsi, .to = MLIR_ShiftRightArithmetic, .upper = UPPER_SIGN},
    {MLIR_arith_divui, .to = MLIR_UDiv, .upper = UPPER_ZEROS},
    {MLIR_arith_divsi, .to = MLIR_SDiv, .upper = UPPER_SIGN},
    {MLIR_arith_remui, .to = MLIR_UMod, .upper = UPPER_ZEROS},
    {MLIR_arith_maxui, .glsl = GLSL_UMax, .opencl = OpenCL_u_max, .upper = UPPER_ZEROS},
    {MLIR_arith_minui, .glsl = GLSL_UMin, .opencl = OpenCL_u_min, .upper = UPPER_ZEROS},
    {MLIR_arith_maxsi, .glsl = GLSL_SMax, .opencl = OpenCL_s_max, .upper = UPPER_SIGN},
    {MLIR_arith_minsi, .glsl = GLSL_SMin, .opencl = OpenCL_s_min, .upper = UPPER_SIGN},
};

/* Ops that are one spirv op. */
static const struct {
    uint16_t from, to;
} FLOAT_PATTERNS[] = {
    {MLIR_arith_negf, MLIR_FNegate}, {MLIR_arith_addf, MLIR_FAdd}, {MLIR_arith_subf, MLIR_FSub},
    {MLIR_arith_mulf, MLIR_FMul},    {MLIR_arith_divf, MLIR_FDiv}, {MLIR_arith_remf, MLIR_FRem},
};

static const struct {
    char predicate[4];
    uint16_t to;
    uint8_t upper;
} INTEGER_COMPARISONS[] = {
    {"eq", MLIR_IEqual, UPPER_ZEROS},        {"ne", MLIR_INotEqual, UPPER_ZEROS},
    {"slt", MLIR_SLessThan, UPPER_SIGN},     {"sle", MLIR_SLessThanEqual, UPPER_SIGN},
    {"sgt", MLIR_SGreaterThan, UPPER_SIGN},  {"sge", MLIR_SGreaterThanEqual, UPPER_SIGN},
    {"ult", MLIR_ULessThan, UPPER_ZEROS},    {"ule", MLIR_ULessThanEqual, UPPER_ZEROS},
    {"ugt", MLIR_UGreaterThan, UPPER_ZEROS}, {"uge", MLIR_UGreaterThanEqual, UPPER_ZEROS},
};

static const struct {
    char predicate[4];
    uint16_t to;
} FLOAT_COMPARISONS[] = {
    {"oeq", MLIR_FOrdEqual},           {"one", MLIR_FOrdNotEqual},      {"olt", MLIR_FOrdLessThan},
    {"ole", MLIR_FOrdLessThanEqual},   {"ogt", MLIR_FOrdGreaterThan},   {"oge", MLIR_FOrdGreaterThanEqual},
    {"ueq", MLIR_FUnordEqual},         {"une", MLIR_FUnordNotEqual},    {"ult", MLIR_FUnordLessThan},
    {"ule", MLIR_FUnordLessThanEqual}, {"ugt", MLIR_FUnordGreaterThan}, {"uge", MLIR_FUnordGreaterThanEqual},
};

static const struct {
    char name[16];
    uint8_t mode;
} ROUNDING_MODES[] = {
    {"to_nearest_even", FPRoundingModeRTE},
    {"downward", FPRoundingModeRTN},
    {"upward", FPRoundingModeRTP},
    {"toward_zero", FPRoundingModeRTZ},
};

static MlirValue *integer_operand(SpirvConverter *c, const Elementwise *e, uint32_t index, UpperBits upper)
{
    return spirv_extend(c, e->operands[index], e->scalars[index], upper);
}

static MlirValue *integer_pattern(SpirvConverter *c, const Elementwise *e, const IntegerPattern *pattern)
{
    if (pattern->on_booleans && mlir_is_bool(e->result_scalar))
        return spirv_binary(c, (MlirCode)pattern->on_booleans, e->operands[0], e->operands[1]);
    MlirValue *operands[2];
    for (uint32_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = integer_operand(c, e, i, (UpperBits)pattern->upper);
    MlirValue *result = pattern->glsl
                            ? spirv_extended(c, c->target.is_kernel ? pattern->opencl : pattern->glsl, operands, 2)
                            : spirv_binary(c, (MlirCode)pattern->to, operands[0], operands[1]);
    return spirv_truncate(c, result, e->result_scalar);
}

/* The quotient, moved by one where it is inexact and was cut towards zero from the other side. */
static MlirValue *rounded_division(SpirvConverter *c, const Elementwise *e)
{
    bool is_signed = e->code != MLIR_arith_ceildivui, rounds_up = e->code != MLIR_arith_floordivsi;
    MlirValue *a = integer_operand(c, e, 0, is_signed ? UPPER_SIGN : UPPER_ZEROS);
    MlirValue *b = integer_operand(c, e, 1, is_signed ? UPPER_SIGN : UPPER_ZEROS);
    MlirValue *quotient = spirv_binary(c, is_signed ? MLIR_SDiv : MLIR_UDiv, a, b);
    MlirValue *moves = spirv_test(c, MLIR_INotEqual, spirv_binary(c, MLIR_IMul, quotient, b), a);
    if (is_signed) {
        MlirValue *signs = spirv_binary(c, MLIR_BitwiseXor, a, b);
        MlirCode side = rounds_up ? MLIR_SGreaterThanEqual : MLIR_SLessThan;
        moves = spirv_binary(c, MLIR_LogicalAnd, moves, spirv_test(c, side, signs, spirv_bits(c, a->type, 0)));
    }
    MlirValue *moved = spirv_with_bits(c, rounds_up ? MLIR_IAdd : MLIR_ISub, quotient, 1);
    return spirv_truncate(c, spirv_select(c, moves, moved, quotient), e->result_scalar);
}

static MlirValue *add_with_carry(SpirvConverter *c, Elementwise *e)
{
    MlirValue *a = integer_operand(c, e, 0, UPPER_ZEROS);
    MlirValue *sum = spirv_binary(c, MLIR_IAdd, a, integer_operand(c, e, 1, UPPER_ZEROS));
    uint32_t width = spirv_width(c, e->result_scalar);
    if (width < mlir_scalar_of(sum->type)->width)
        sum = spirv_with_bits(c, MLIR_BitwiseAnd, sum, low_bits(width));
    e->second_result = spirv_test(c, MLIR_ULessThan, sum, a);
    return spirv_truncate(c, sum, e->result_scalar);
}

/* A narrow number's high half lies across both halves of the wider product. */
static MlirValue *wide_product(SpirvConverter *c, Elementwise *e)
{
    bool is_signed = e->code == MLIR_arith_mulsi_extended;
    MlirValue *operands[2];
    for (uint32_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = integer_operand(c, e, i, is_signed ? UPPER_SIGN : UPPER_ZEROS);
    const MlirType *type = operands[0]->type;
    const MlirMember halves[] = {{.type = type}, {.type = type}};
    const MlirType *pair =
        mlir_type(c->tree, &(MlirType){.kind = MLIR_TYPE_STRUCT, .members = halves, .member_count = 2});
    MlirValue *product =
        spirv_checked(c, spirv_op(c, is_signed ? MLIR_SMulExtended : MLIR_UMulExtended, pair, operands, 2));
    MlirValue *low = spirv_extract(c, product, 0), *high = spirv_extract(c, product, 1);
    uint32_t width = spirv_width(c, e->result_scalar), spare = mlir_scalar_of(type)->width - width;
    if (spare) {
        MlirValue *from_low = spirv_with_bits(c, MLIR_ShiftRightLogical, low, width);
        high = spirv_binary(c, MLIR_BitwiseOr, spirv_with_bits(c, MLIR_ShiftLeftLogical, high, spare), from_low);
    }
    e->second_result = spirv_truncate(c, high, e->result_scalar);
    return spirv_truncate(c, low, e->result_scalar);
}

static Str predicate_of(const SpirvConverter *c, Kind kind)
{
    return mlir_enum_name(kind, (uint32_t)mlir_get(c->op, c->op->code == MLIR_index_cmp ? "pred" : "predicate")->bits);
}

static MlirValue *compare_integers(SpirvConverter *c, const Elementwise *e)
{
    Str predicate = predicate_of(c, MLIR_KIND_CMPI);
    size_t row = 0;
    while (!str_is(predicate, INTEGER_COMPARISONS[row].predicate))
        row++;
    MlirCode code = (MlirCode)INTEGER_COMPARISONS[row].to;
    UpperBits upper = (UpperBits)INTEGER_COMPARISONS[row].upper;
    if (mlir_is_bool(e->scalars[0]) && (code == MLIR_IEqual || code == MLIR_INotEqual))
        return spirv_test(c, code == MLIR_IEqual ? MLIR_LogicalEqual : MLIR_LogicalNotEqual, e->operands[0],
                          e->operands[1]);
    MlirValue *a = integer_operand(c, e, 0, upper);
    return spirv_test(c, code, a, integer_operand(c, e, 1, upper));
}

static MlirValue *compare_floats(SpirvConverter *c, const Elementwise *e)
{
    Str predicate = predicate_of(c, MLIR_KIND_CMPF);
    if (str_is(predicate, "true") || str_is(predicate, "false"))
        return spirv_bits(c, e->result_type, str_is(predicate, "true"));
    MlirValue *a = e->operands[0], *b = e->operands[1];
    for (size_t i = 0; i < COUNT_OF(FLOAT_COMPARISONS); i++)
        if (str_is(predicate, FLOAT_COMPARISONS[i].predicate))
            return spirv_test(c, (MlirCode)FLOAT_COMPARISONS[i].to, a, b);
    bool is_ordered = str_is(predicate, "ord");
    if (c->target.is_kernel)
        return spirv_test(c, is_ordered ? MLIR_Ordered : MLIR_Unordered, a, b);
    MlirValue *a_is_nan = spirv_test(c, MLIR_IsNan, a, NULL);
    MlirValue *either = spirv_binary(c, MLIR_LogicalOr, a_is_nan, spirv_test(c, MLIR_IsNan, b, NULL));
    return is_ordered ? spirv_unary(c, MLIR_LogicalNot, either->type, either) : either;
}

/* The integer in which a result is computed. */
static const MlirType *computed_integer(SpirvConverter *c, const Elementwise *e)
{
    return mlir_is_bool(e->result_scalar) ? mlir_i32_type(c->tree) : mlir_scalar_of(e->result_type);
}

static MlirValue *resize(SpirvConverter *c, const Elementwise *e, UpperBits upper)
{
    MlirValue *value = spirv_resize(c, integer_operand(c, e, 0, upper), computed_integer(c, e), upper);
    return spirv_truncate(c, value, e->result_scalar);
}

static MlirValue *float_to_integer(SpirvConverter *c, const Elementwise *e, MlirCode code)
{
    const MlirType *type = mlir_type_like(c->tree, e->result_type, computed_integer(c, e));
    return spirv_truncate(c, spirv_unary(c, code, type, e->operands[0]), e->result_scalar);
}

/* Vulkan takes a rounding mode only on the way into 16-bit storage, so in a shader the result is corrected: if it lies
 * on the wrong side of the operand, it moves to the next float, whose bits are the next integer. */
static MlirValue *round_towards(SpirvConverter *c, const Elementwise *e, MlirValue *converted, uint32_t mode)
{
    const MlirType *scalar = e->result_scalar;
    MlirValue *x = e->operands[0], *bits = spirv_to_bits(c, converted, scalar),
              *back = spirv_from_bits(c, bits, scalar);
    back = spirv_convert_number(c, back, x->type);
    MlirValue *is_negative = spirv_test(c, MLIR_FOrdLessThan, x, spirv_number(c, x->type, 0));
    MlirValue *is_above = spirv_test(c, MLIR_FOrdGreaterThan, back, x),
              *is_below = spirv_test(c, MLIR_FOrdLessThan, back, x);
    MlirValue *smaller = spirv_with_bits(c, MLIR_ISub, bits, 1), *larger = spirv_with_bits(c, MLIR_IAdd, bits, 1);
    MlirValue *lower = spirv_select(c, is_negative, mode == FPRoundingModeRTZ ? bits : larger, smaller);
    MlirValue *higher = spirv_select(c, is_negative, smaller, mode == FPRoundingModeRTZ ? bits : larger);
    if (mode != FPRoundingModeRTP)
        bits = spirv_select(c, is_above, lower, bits);
    if (mode != FPRoundingModeRTN)
        bits = spirv_select(c, is_below, higher, bits);
    return spirv_from_bits(c, bits, scalar);
}

static MlirValue *convert_float(SpirvConverter *c, const Elementwise *e)
{
    const MlirAttr *mode = e->code == MLIR_arith_truncf ? mlir_get(c->op, "roundingmode") : NULL;
    MlirValue *value = spirv_convert_number(c, e->operands[0], mlir_scalar_of(e->result_type));
    if (!mode)
        return value;
    size_t row = 0;
    while (row < COUNT_OF(ROUNDING_MODES) &&
           !str_is(mlir_enum_name(MLIR_KIND_ROUNDING, (uint32_t)mode->bits), ROUNDING_MODES[row].name))
        row++;
    if (row == COUNT_OF(ROUNDING_MODES))
        spirv_refuse(c, "SPIR-V has no such rounding mode");
    uint32_t wanted = ROUNDING_MODES[row].mode;
    bool is_emulated = spirv_is_emulated_float(c, e->result_scalar);
    if (wanted != FPRoundingModeRTE && (!c->target.is_kernel || is_emulated))
        return round_towards(c, e, value, wanted);
    if (!is_emulated)
        spirv_set_enum(c, value->op, "fp_rounding_mode", KindFPRoundingMode, wanted);
    return value;
}

static MlirValue *bitcast(SpirvConverter *c, const Elementwise *e)
{
    MlirValue *value = e->operands[0];
    if (e->scalars[0] == e->result_scalar)
        return value;
    if (mlir_scalar_of(value->type) == e->scalars[0] && mlir_scalar_of(e->result_type) == e->result_scalar)
        return spirv_unary(c, MLIR_Bitcast, e->result_type, value);
    return spirv_from_bits(c, spirv_to_bits(c, value, e->scalars[0]), e->result_scalar);
}

/* Unless told not to, a shader's driver may fuse and reassociate, and a kernel's may fuse. MLIR allows each only with
 * its flag, and in a contraction, which has no order. */
static void keep_exact(SpirvConverter *c, MlirOp *op)
{
    bool is_contraction = c->op->code == MLIR_vector_contract || c->op->code == MLIR_vector_outerproduct;
    if (is_contraction ||
        (spirv_has_fast_math_flag(c, "contract") && (c->target.is_kernel || spirv_has_fast_math_flag(c, "reassoc"))))
        return;
    if (c->target.is_kernel)
        c->module.forbids_contraction = true;
    else
        mlir_set(c->tree, op, "no_contraction", mlir_unit_attr());
}

static MlirValue *tabled_pattern(SpirvConverter *c, Elementwise *e)
{
    for (size_t i = 0; i < COUNT_OF(INTEGER_PATTERNS); i++)
        if (INTEGER_PATTERNS[i].from == e->code)
            return integer_pattern(c, e, &INTEGER_PATTERNS[i]);
    for (size_t i = 0; i < COUNT_OF(FLOAT_PATTERNS); i++) {
        if (FLOAT_PATTERNS[i].from != e->code)
            continue;
        MlirOp *op = spirv_op(c, FLOAT_PATTERNS[i].to, e->result_type, e->operands, e->count);
        spirv_checked(c, op);
        if (e->count == 2)
            keep_exact(c, op);
        return op->results;
    }
    return spirv_math(c, e);
}

MlirValue *spirv_arithmetic(SpirvConverter *c, Elementwise *e)
{
    switch (e->code) {
    case MLIR_arith_addui_extended: return add_with_carry(c, e);
    case MLIR_arith_mulsi_extended:
    case MLIR_arith_mului_extended: return wide_product(c, e);
    case MLIR_arith_remf:
        return spirv_needs_exact_remainder(c) ? spirv_exact_remainder(c, e->operands[0], e->operands[1])
                                              : tabled_pattern(c, e);
    case MLIR_math_ipowi: return spirv_integer_power(c, e);
    case MLIR_arith_ceildivsi:
    case MLIR_arith_ceildivui:
    case MLIR_arith_floordivsi: return rounded_division(c, e);
    case MLIR_arith_cmpi: return compare_integers(c, e);
    case MLIR_arith_cmpf: return compare_floats(c, e);
    case MLIR_arith_select: return spirv_select(c, e->operands[0], e->operands[1], e->operands[2]);
    case MLIR_arith_extsi:
    case MLIR_arith_index_cast: return resize(c, e, UPPER_SIGN);
    case MLIR_arith_extui:
    case MLIR_arith_index_castui: return resize(c, e, UPPER_ZEROS);
    case MLIR_arith_trunci: return resize(c, e, UPPER_ANY);
    case MLIR_arith_sitofp:
        return spirv_unary(c, MLIR_ConvertSToF, e->result_type, integer_operand(c, e, 0, UPPER_SIGN));
    case MLIR_arith_uitofp:
        return spirv_unary(c, MLIR_ConvertUToF, e->result_type, integer_operand(c, e, 0, UPPER_ZEROS));
    case MLIR_arith_fptosi: return float_to_integer(c, e, MLIR_ConvertFToS);
    case MLIR_arith_fptoui: return float_to_integer(c, e, MLIR_ConvertFToU);
    case MLIR_arith_extf:
    case MLIR_arith_truncf: return convert_float(c, e);
    case MLIR_arith_bitcast: return bitcast(c, e);
    default: return tabled_pattern(c, e);
    }
}
