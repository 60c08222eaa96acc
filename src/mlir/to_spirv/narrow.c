/* Numbers that the target lacks, held in wider ones.
 *
 * An integer's upper bits may be any, so sums and products need no masks; what depends on those bits sets them first.
 * An f16 or a bf16 is an f32 that has been rounded to it, after each op as MLIR's semantics ask. */
#include "mlir/to_spirv/converter.h"

enum { WORD = 32, HALF_WORD = 16 };

uint32_t spirv_width(const SpirvConverter *c, const MlirType *scalar)
{
    return scalar->kind == MLIR_TYPE_INDEX ? c->index_type->width : scalar->width;
}

bool spirv_is_emulated_float(SpirvConverter *c, const MlirType *scalar)
{
    return scalar->kind == MLIR_TYPE_FLOAT && scalar->width < WORD && spirv_lane_type(c, scalar) != scalar;
}

MlirValue *spirv_resize(SpirvConverter *c, MlirValue *value, const MlirType *scalar, UpperBits upper)
{
    const MlirType *from = mlir_scalar_of(value->type);
    if (from == scalar)
        return value;
    const MlirType *type = mlir_type_like(c->tree, value->type, scalar);
    if (from->width == scalar->width)
        return spirv_unary(c, MLIR_Bitcast, type, value);
    bool is_signed = upper == UPPER_SIGN || (scalar->signedness == MLIR_SIGNED && scalar->width < from->width);
    return spirv_unary(c, is_signed ? MLIR_SConvert : MLIR_UConvert, type, value);
}

MlirValue *spirv_extend(SpirvConverter *c, MlirValue *value, const MlirType *scalar, UpperBits upper)
{
    uint32_t width = spirv_width(c, scalar), spare = mlir_scalar_of(value->type)->width - width;
    if (width == 1) {
        const MlirType *type = mlir_type_like(c->tree, value->type, mlir_i32_type(c->tree));
        MlirValue *one = spirv_bits(c, type, upper == UPPER_SIGN ? UINT64_MAX : 1);
        return spirv_select(c, value, one, spirv_bits(c, type, 0));
    }
    int64_t number;
    if (spare == 0 || upper == UPPER_ANY)
        return value;
    if (spirv_is_known(value, &number)) {
        uint64_t bits = (uint64_t)number & low_bits(width);
        return spirv_bits(c, value->type, upper == UPPER_SIGN ? (uint64_t)sign_extend(bits, width) : bits);
    }
    if (upper == UPPER_ZEROS)
        return spirv_with_bits(c, MLIR_BitwiseAnd, value, low_bits(width));
    return spirv_with_bits(c, MLIR_ShiftRightArithmetic, spirv_with_bits(c, MLIR_ShiftLeftLogical, value, spare),
                           spare);
}

MlirValue *spirv_truncate(SpirvConverter *c, MlirValue *value, const MlirType *scalar)
{
    if (!mlir_is_bool(scalar))
        return spirv_resize(c, value, spirv_lane_type(c, scalar), UPPER_ANY);
    return spirv_test(c, MLIR_IEqual, spirv_with_bits(c, MLIR_BitwiseAnd, value, 1), spirv_bits(c, value->type, 1));
}

/* Rounds to nearest, ties to even. A NaN becomes the quiet one, since rounding could make it an infinity. */
static MlirValue *single_to_bfloat(SpirvConverter *c, MlirValue *value)
{
    enum { BELOW_HALF = 0x7fff, QUIET_NAN = 0x7fc0 };
    MlirValue *bits = spirv_unary(c, MLIR_Bitcast, mlir_i32_type(c->tree), value);
    MlirValue *is_odd =
        spirv_with_bits(c, MLIR_BitwiseAnd, spirv_with_bits(c, MLIR_ShiftRightLogical, bits, HALF_WORD), 1);
    bits = spirv_binary(c, MLIR_IAdd, spirv_with_bits(c, MLIR_IAdd, bits, BELOW_HALF), is_odd);
    bits = spirv_with_bits(c, MLIR_ShiftRightLogical, bits, HALF_WORD);
    return spirv_select(c, spirv_test(c, MLIR_IsNan, value, NULL), spirv_bits(c, bits->type, QUIET_NAN), bits);
}

MlirValue *spirv_to_bits(SpirvConverter *c, MlirValue *value, const MlirType *scalar)
{
    uint32_t width = spirv_width(c, scalar);
    const MlirType *type = mlir_integer_type(c->tree, width > WORD ? 64 : WORD, MLIR_SIGNLESS);
    if (scalar->kind != MLIR_TYPE_FLOAT)
        return spirv_resize(c, spirv_extend(c, value, scalar, UPPER_ZEROS), type, UPPER_ZEROS);
    if (width >= WORD)
        return spirv_unary(c, MLIR_Bitcast, type, value);
    bool is_emulated = value->type != scalar;
    if (is_emulated && scalar->format == FLOAT_BFLOAT16)
        return single_to_bfloat(c, value);
    MlirValue *pair = spirv_join(c, (VectorLane[]){{value, 0}, {spirv_bits(c, value->type, 0), 0}}, 2);
    return spirv_unary(c, is_emulated ? MLIR_GL_PackHalf2x16 : MLIR_Bitcast, type, pair);
}

MlirValue *spirv_from_bits(SpirvConverter *c, MlirValue *bits, const MlirType *scalar)
{
    const MlirType *type = spirv_lane_type(c, scalar);
    if (bits->type->width < WORD && (scalar->kind == MLIR_TYPE_FLOAT || mlir_is_bool(scalar)))
        bits = spirv_resize(c, bits, mlir_i32_type(c->tree), UPPER_ANY);
    if (scalar->kind != MLIR_TYPE_FLOAT)
        return spirv_truncate(c, bits, scalar);
    if (scalar->width <= WORD)
        bits = spirv_resize(c, bits, mlir_i32_type(c->tree), UPPER_ANY);
    if (scalar->width >= WORD)
        return spirv_unary(c, MLIR_Bitcast, type, bits);
    if (type != scalar && scalar->format == FLOAT_BFLOAT16)
        return spirv_unary(c, MLIR_Bitcast, type, spirv_with_bits(c, MLIR_ShiftLeftLogical, bits, HALF_WORD));
    MlirCode code = type == scalar ? MLIR_Bitcast : MLIR_GL_UnpackHalf2x16;
    return spirv_extract(c, spirv_unary(c, code, mlir_vector_type(c->tree, type, 2), bits), 0);
}

MlirValue *spirv_widen(SpirvConverter *c, MlirValue *value, const MlirType *scalar, UpperBits upper)
{
    if (!(scalar->traits & MLIR_SCALAR))
        spirv_refuse(c, "it needs a number, not %s", mlir_type_text(c->tree, scalar));
    if (spirv_width(c, scalar) == 64 || spirv_width(c, scalar) == WORD)
        return value;
    if (scalar->kind == MLIR_TYPE_FLOAT)
        return spirv_convert_number(c, value, mlir_float_type(c->tree, FLOAT_SINGLE));
    value = spirv_extend(c, value, scalar, upper);
    return value->type->width < WORD ? spirv_resize(c, value, mlir_i32_type(c->tree), upper) : value;
}

MlirValue *spirv_narrow(SpirvConverter *c, MlirValue *value, const MlirType *scalar)
{
    if (scalar->kind != MLIR_TYPE_FLOAT)
        return spirv_truncate(c, value, scalar);
    if (spirv_is_emulated_float(c, scalar))
        return spirv_from_bits(c, spirv_to_bits(c, value, scalar), scalar);
    return spirv_convert_number(c, value, scalar);
}

MlirValue *spirv_convert_number(SpirvConverter *c, MlirValue *value, const MlirType *scalar)
{
    if (scalar->kind != MLIR_TYPE_FLOAT || mlir_scalar_of(value->type) == scalar)
        return spirv_resize(c, value, scalar, UPPER_ANY);
    return spirv_unary(c, MLIR_FConvert, mlir_type_like(c->tree, value->type, scalar), value);
}
