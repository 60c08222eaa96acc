/* Patterns for the arith dialect. Its flags for overflow and fast maths only allow more, so dropping them is right. */
#include "mlir/to_spirv/legalizer.h"

#include "mlir/dialect/enums.h"

/* An op that is one spirv op, or one extended instruction, on integers. */
typedef struct IntegerPattern {
    uint16_t from, to;
    uint16_t on_booleans; /* Where it is not 0, which no logical op is. */
    uint8_t fill;
    uint8_t glsl, opencl; /* Where they are not 0, which no instruction of either set is. */
} IntegerPattern;

static const IntegerPattern INTEGER_PATTERNS[] = {
    {MLIR_arith_addi, .to = MLIR_IAdd, .on_booleans = MLIR_LogicalNotEqual},
    {MLIR_arith_subi, .to = MLIR_ISub, .on_booleans = MLIR_LogicalNotEqual},
    {MLIR_arith_muli, .to = MLIR_IMul, .on_booleans = MLIR_LogicalAnd},
    {MLIR_arith_andi, .to = MLIR_BitwiseAnd, .on_booleans = MLIR_LogicalAnd},
    {MLIR_arith_ori, .to = MLIR_BitwiseOr, .on_booleans = MLIR_LogicalOr},
    {MLIR_arith_xori, .to = MLIR_BitwiseXor, .on_booleans = MLIR_LogicalNotEqual},
    {MLIR_arith_shli, .to = MLIR_ShiftLeftLogical},
    {MLIR_arith_shrui, .to = MLIR_ShiftRightLogical},
    {MLIR_arith_shrsi, .to = MLIR_ShiftRightArithmetic, .fill = FILL_SIGN},
    {MLIR_arith_divui, .to = MLIR_UDiv},
    {MLIR_arith_divsi, .to = MLIR_SDiv, .fill = FILL_SIGN},
    {MLIR_arith_remui, .to = MLIR_UMod},
    {MLIR_arith_maxui, .glsl = GLSL_UMax, .opencl = OpenCL_u_max},
    {MLIR_arith_minui, .glsl = GLSL_UMin, .opencl = OpenCL_u_min},
    {MLIR_arith_maxsi, .glsl = GLSL_SMax, .opencl = OpenCL_s_max, .fill = FILL_SIGN},
    {MLIR_arith_minsi, .glsl = GLSL_SMin, .opencl = OpenCL_s_min, .fill = FILL_SIGN},
};

/* Ops that are one spirv op on their legal operands. */
static const struct {
    uint16_t from, to;
} FLOAT_PATTERNS[] = {
    {MLIR_arith_negf, MLIR_FNegate},  {MLIR_arith_addf, MLIR_FAdd}, {MLIR_arith_subf, MLIR_FSub},
    {MLIR_arith_mulf, MLIR_FMul},     {MLIR_arith_divf, MLIR_FDiv}, {MLIR_arith_remf, MLIR_FRem},
    {MLIR_arith_extf, MLIR_FConvert},
};

static const struct {
    char predicate[4];
    uint16_t to;
    uint8_t fill;
} INTEGER_COMPARISONS[] = {
    {"eq", MLIR_IEqual, FILL_ZEROS},        {"ne", MLIR_INotEqual, FILL_ZEROS},
    {"slt", MLIR_SLessThan, FILL_SIGN},     {"sle", MLIR_SLessThanEqual, FILL_SIGN},
    {"sgt", MLIR_SGreaterThan, FILL_SIGN},  {"sge", MLIR_SGreaterThanEqual, FILL_SIGN},
    {"ult", MLIR_ULessThan, FILL_ZEROS},    {"ule", MLIR_ULessThanEqual, FILL_ZEROS},
    {"ugt", MLIR_UGreaterThan, FILL_ZEROS}, {"uge", MLIR_UGreaterThanEqual, FILL_ZEROS},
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

static const MlirType *result_type(Legalizer *l)
{
    return legal_type(l, l->op->results[0].type);
}

static MlirValue *integer_operand(Legalizer *l, uint32_t index, Fill fill)
{
    return legal_integer(l, l->op->operands[index], fill);
}

static MlirValue *narrowed(Legalizer *l, MlirValue *value)
{
    return legal_narrow(l, value, l->op->results[0].type);
}

static bool has_fast_math_flag(const Legalizer *l, const char *name)
{
    const MlirAttr *flags = mlir_get(l->op, "fastmath");
    uint32_t flag;
    return flags && mlir_enum_value(MLIR_KIND_FAST_MATH, str_of(name), &flag) && (flags->bits & flag);
}

/* NULL for what is no number or vector, and for an index that does not fit. */
static MlirValue *constant(Legalizer *l)
{
    const MlirAttr *value = mlir_get(l->op, "value");
    const MlirType *type = result_type(l);
    bool is_dense = value->kind == MLIR_ATTR_DENSE;
    if (value->kind == MLIR_ATTR_OPAQUE || !mlir_is_number(mlir_scalar_of(type)))
        return NULL;
    uint32_t count = is_dense ? value->count : 1, width = mlir_scalar_of(type)->width;
    uint64_t *elements = NEW_ARRAY(l->tree->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = is_dense ? value->elements[i] : value->bits;
        elements[i] = bits & low_bits(width);
        if (!legal_fits(bits, width))
            return NULL;
    }
    if (count == 1)
        return legal_bits(l, type, elements[0]);
    MlirOp *op = legal_op(l, MLIR_Constant, type, NULL, 0);
    mlir_set(l->tree, op, "value", mlir_dense_attr(l->tree, type, elements, count));
    return legal_checked(l, op);
}

static MlirValue *integer_pattern(Legalizer *l, const IntegerPattern *pattern)
{
    if (pattern->on_booleans && legal_width(l, l->op->results[0].type) == 1) {
        MlirValue *a = legal_operand(l, 0);
        return legal_binary(l, (MlirCode)pattern->on_booleans, a, legal_operand(l, 1));
    }
    MlirValue *operands[2];
    for (uint32_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = integer_operand(l, i, (Fill)pattern->fill);
    return narrowed(l, pattern->glsl ? legal_extended(l, l->is_kernel ? pattern->opencl : pattern->glsl, operands, 2)
                                     : legal_binary(l, (MlirCode)pattern->to, operands[0], operands[1]));
}

/* Vulkan leaves OpSRem of a negative number undefined. */
static MlirValue *signed_remainder(Legalizer *l, MlirValue *a, MlirValue *b)
{
    if (l->is_kernel)
        return legal_binary(l, MLIR_SRem, a, b);
    return legal_binary(l, MLIR_ISub, a, legal_binary(l, MLIR_IMul, legal_binary(l, MLIR_SDiv, a, b), b));
}

static MlirValue *remainder_pattern(Legalizer *l)
{
    MlirValue *a = integer_operand(l, 0, FILL_SIGN);
    return narrowed(l, signed_remainder(l, a, integer_operand(l, 1, FILL_SIGN)));
}

/* The quotient, moved by one where it is inexact and was cut towards zero from the other side. */
static MlirValue *rounded_division(Legalizer *l)
{
    bool is_signed = l->op->code != MLIR_arith_ceildivui, rounds_up = l->op->code != MLIR_arith_floordivsi;
    MlirValue *a = integer_operand(l, 0, is_signed ? FILL_SIGN : FILL_ZEROS);
    MlirValue *b = integer_operand(l, 1, is_signed ? FILL_SIGN : FILL_ZEROS);
    MlirValue *quotient = legal_binary(l, is_signed ? MLIR_SDiv : MLIR_UDiv, a, b);
    MlirValue *moves = legal_test(l, MLIR_INotEqual, legal_binary(l, MLIR_IMul, quotient, b), a);
    if (is_signed) {
        MlirValue *signs = legal_binary(l, MLIR_BitwiseXor, a, b);
        MlirCode side = rounds_up ? MLIR_SGreaterThanEqual : MLIR_SLessThan;
        moves = legal_binary(l, MLIR_LogicalAnd, moves, legal_test(l, side, signs, legal_bits(l, a->type, 0)));
    }
    MlirValue *moved = legal_binary(l, rounds_up ? MLIR_IAdd : MLIR_ISub, quotient, legal_bits(l, a->type, 1));
    return narrowed(l, legal_select(l, moves, moved, quotient));
}

static void add_with_carry(Legalizer *l)
{
    MlirValue *a = integer_operand(l, 0, FILL_ZEROS);
    MlirValue *sum = legal_binary(l, MLIR_IAdd, a, integer_operand(l, 1, FILL_ZEROS));
    uint32_t width = legal_width(l, l->op->results[0].type);
    if (width < mlir_scalar_of(sum->type)->width)
        sum = legal_binary(l, MLIR_BitwiseAnd, sum, legal_bits(l, sum->type, low_bits(width)));
    legal_result(l, narrowed(l, sum));
    legal_result(l, legal_test(l, MLIR_ULessThan, sum, a));
}

/* An odd width's high half lies across both halves of the wider product. */
static void wide_product(Legalizer *l)
{
    bool is_signed = l->op->code == MLIR_arith_mulsi_extended;
    MlirValue *operands[2];
    for (uint32_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = integer_operand(l, i, is_signed ? FILL_SIGN : FILL_ZEROS);
    const MlirType *type = operands[0]->type;
    const MlirMember halves[] = {{.type = type}, {.type = type}};
    const MlirType *pair =
        mlir_type(l->tree, &(MlirType){.kind = MLIR_TYPE_STRUCT, .members = halves, .member_count = 2});
    MlirValue *product =
        legal_checked(l, legal_op(l, is_signed ? MLIR_SMulExtended : MLIR_UMulExtended, pair, operands, 2));
    MlirValue *low = legal_extract(l, product, 0), *high = legal_extract(l, product, 1);
    uint32_t width = legal_width(l, l->op->results[0].type), spare = mlir_scalar_of(type)->width - width;
    if (spare) {
        MlirValue *from_low = legal_binary(l, MLIR_ShiftRightLogical, low, legal_bits(l, type, width));
        high = legal_binary(l, MLIR_ShiftLeftLogical, high, legal_bits(l, type, spare));
        high = legal_binary(l, MLIR_BitwiseOr, high, from_low);
    }
    legal_result(l, narrowed(l, low));
    legal_result(l, narrowed(l, high));
}

/* Of two zeros the sum is their maximum, and the negated sum of their negations their minimum. */
static MlirValue *order_zeros(Legalizer *l, MlirValue *a, MlirValue *b, MlirValue *otherwise, bool is_maximum)
{
    MlirValue *zero = legal_number(l, a->type, 0), *a_is_zero = legal_test(l, MLIR_FOrdEqual, a, zero);
    MlirValue *both = legal_binary(l, MLIR_LogicalAnd, a_is_zero, legal_test(l, MLIR_FOrdEqual, b, zero));
    if (is_maximum)
        return legal_select(l, both, legal_binary(l, MLIR_FAdd, a, b), otherwise);
    MlirValue *negated = legal_binary(l, MLIR_FSub, legal_unary(l, MLIR_FNegate, a->type, a), b);
    return legal_select(l, both, legal_unary(l, MLIR_FNegate, a->type, negated), otherwise);
}

/* maximumf gives a NaN if either operand is one, and maxnumf the other operand, as OpenCL's fmax does. */
static MlirValue *float_extreme(Legalizer *l)
{
    uint32_t code = l->op->code;
    bool is_maximum = code == MLIR_arith_maximumf || code == MLIR_arith_maxnumf;
    bool keeps_nan = code == MLIR_arith_maximumf || code == MLIR_arith_minimumf;
    MlirValue *a = legal_operand(l, 0), *b = legal_operand(l, 1);
    uint32_t maximum = l->is_kernel ? OpenCL_fmax : GLSL_FMax, minimum = l->is_kernel ? OpenCL_fmin : GLSL_FMin;
    MlirValue *result = legal_extended(l, is_maximum ? maximum : minimum, (MlirValue *[]){a, b}, 2);
    if (keeps_nan && !has_fast_math_flag(l, "nsz"))
        result = order_zeros(l, a, b, result, is_maximum);
    if (has_fast_math_flag(l, "nnan") || (l->is_kernel && !keeps_nan))
        return result;
    result = legal_select(l, legal_test(l, MLIR_IsNan, a, NULL), keeps_nan ? a : b, result);
    return legal_select(l, legal_test(l, MLIR_IsNan, b, NULL), keeps_nan ? b : a, result);
}

static Str predicate_of(const Legalizer *l, Kind kind)
{
    return mlir_enum_name(kind, (uint32_t)mlir_get(l->op, "predicate")->bits);
}

static MlirValue *compare_integers(Legalizer *l)
{
    Str predicate = predicate_of(l, MLIR_KIND_CMPI);
    for (size_t i = 0; i < COUNT_OF(INTEGER_COMPARISONS); i++) {
        if (!str_is(predicate, INTEGER_COMPARISONS[i].predicate))
            continue;
        MlirCode code = (MlirCode)INTEGER_COMPARISONS[i].to;
        Fill fill = (Fill)INTEGER_COMPARISONS[i].fill;
        if (legal_width(l, l->op->operands[0]->type) == 1 && (code == MLIR_IEqual || code == MLIR_INotEqual)) {
            MlirValue *a = legal_operand(l, 0);
            return legal_test(l, code == MLIR_IEqual ? MLIR_LogicalEqual : MLIR_LogicalNotEqual, a,
                              legal_operand(l, 1));
        }
        MlirValue *a = integer_operand(l, 0, fill);
        return legal_test(l, code, a, integer_operand(l, 1, fill));
    }
    return NULL;
}

static MlirValue *compare_floats(Legalizer *l)
{
    Str predicate = predicate_of(l, MLIR_KIND_CMPF);
    if (str_is(predicate, "true") || str_is(predicate, "false"))
        return legal_bits(l, result_type(l), str_is(predicate, "true"));
    MlirValue *a = legal_operand(l, 0), *b = legal_operand(l, 1);
    for (size_t i = 0; i < COUNT_OF(FLOAT_COMPARISONS); i++)
        if (str_is(predicate, FLOAT_COMPARISONS[i].predicate))
            return legal_test(l, (MlirCode)FLOAT_COMPARISONS[i].to, a, b);
    bool is_ordered = str_is(predicate, "ord");
    if (l->is_kernel)
        return legal_test(l, is_ordered ? MLIR_Ordered : MLIR_Unordered, a, b);
    MlirValue *a_is_nan = legal_test(l, MLIR_IsNan, a, NULL);
    MlirValue *either = legal_binary(l, MLIR_LogicalOr, a_is_nan, legal_test(l, MLIR_IsNan, b, NULL));
    return is_ordered ? legal_unary(l, MLIR_LogicalNot, either->type, either) : either;
}

static MlirValue *resize(Legalizer *l, Fill fill)
{
    MlirValue *value = integer_operand(l, 0, fill);
    const MlirType *type = legal_integer_type(l, l->op->results[0].type);
    if (value->type != type && legal_width(l, l->op->results[0].type) != 1)
        value = legal_unary(l, fill == FILL_SIGN ? MLIR_SConvert : MLIR_UConvert, type, value);
    return narrowed(l, value);
}

static MlirValue *float_to_integer(Legalizer *l, MlirCode code)
{
    return narrowed(l, legal_unary(l, code, legal_integer_type(l, l->op->results[0].type), legal_operand(l, 0)));
}

static MlirValue *truncate_float(Legalizer *l)
{
    const MlirAttr *mode = mlir_get(l->op, "roundingmode");
    MlirValue *value = legal_unary(l, MLIR_FConvert, result_type(l), legal_operand(l, 0));
    for (size_t i = 0; mode && i < COUNT_OF(ROUNDING_MODES); i++) {
        if (str_is(mlir_enum_name(MLIR_KIND_ROUNDING, (uint32_t)mode->bits), ROUNDING_MODES[i].name)) {
            mlir_set(l->tree, value->op, "fp_rounding_mode",
                     mlir_enum_attr(l->tree, KindFPRoundingMode, ROUNDING_MODES[i].mode));
            return value;
        }
    }
    return mode ? NULL : value;
}

static MlirValue *bitcast(Legalizer *l)
{
    MlirValue *value = legal_operand(l, 0);
    return value->type == result_type(l) ? value : legal_unary(l, MLIR_Bitcast, result_type(l), value);
}

static MlirValue *select_pattern(Legalizer *l)
{
    MlirValue *condition = legal_operand(l, 0), *a = legal_operand(l, 1);
    return legal_select(l, condition, a, legal_operand(l, 2));
}

static MlirValue *tabled_pattern(Legalizer *l)
{
    for (size_t i = 0; i < COUNT_OF(INTEGER_PATTERNS); i++)
        if (INTEGER_PATTERNS[i].from == l->op->code)
            return integer_pattern(l, &INTEGER_PATTERNS[i]);
    for (size_t i = 0; i < COUNT_OF(FLOAT_PATTERNS); i++) {
        if (FLOAT_PATTERNS[i].from != l->op->code)
            continue;
        MlirCode code = (MlirCode)FLOAT_PATTERNS[i].to;
        MlirValue *a = legal_operand(l, 0);
        return l->op->operand_count == 1 ? legal_unary(l, code, result_type(l), a)
                                         : legal_binary(l, code, a, legal_operand(l, 1));
    }
    return NULL;
}

static MlirValue *one_result(Legalizer *l)
{
    switch (l->op->code) {
    case MLIR_arith_constant: return constant(l);
    case MLIR_arith_remsi: return remainder_pattern(l);
    case MLIR_arith_ceildivsi:
    case MLIR_arith_ceildivui:
    case MLIR_arith_floordivsi: return rounded_division(l);
    case MLIR_arith_maximumf:
    case MLIR_arith_minimumf:
    case MLIR_arith_maxnumf:
    case MLIR_arith_minnumf: return float_extreme(l);
    case MLIR_arith_cmpi: return compare_integers(l);
    case MLIR_arith_cmpf: return compare_floats(l);
    case MLIR_arith_select: return select_pattern(l);
    case MLIR_arith_extsi:
    case MLIR_arith_index_cast: return resize(l, FILL_SIGN);
    case MLIR_arith_extui:
    case MLIR_arith_trunci:
    case MLIR_arith_index_castui: return resize(l, FILL_ZEROS);
    case MLIR_arith_sitofp: return legal_unary(l, MLIR_ConvertSToF, result_type(l), integer_operand(l, 0, FILL_SIGN));
    case MLIR_arith_uitofp: return legal_unary(l, MLIR_ConvertUToF, result_type(l), integer_operand(l, 0, FILL_ZEROS));
    case MLIR_arith_fptosi: return float_to_integer(l, MLIR_ConvertFToS);
    case MLIR_arith_fptoui: return float_to_integer(l, MLIR_ConvertFToU);
    case MLIR_arith_truncf: return truncate_float(l);
    case MLIR_arith_bitcast: return bitcast(l);
    default: return tabled_pattern(l);
    }
}

bool legalize_arithmetic(Legalizer *l)
{
    switch (l->op->code) {
    case MLIR_arith_addui_extended: add_with_carry(l); return true;
    case MLIR_arith_mulsi_extended:
    case MLIR_arith_mului_extended: wide_product(l); return true;
    default: break;
    }
    MlirValue *result = one_result(l);
    if (result)
        legal_result(l, result);
    return result != NULL;
}
