/* The functions of GLSL.std.450 and OpenCL.std on the bits of one component. */
#include "run/compiler/builtins/real.h"

/* Those that GLSL shares with OpenCL. */
static const uint8_t from_glsl[] = {
    [GLSL_SAbs] = OpenCL_s_abs,     [GLSL_UMin] = OpenCL_u_min, [GLSL_SMin] = OpenCL_s_min,
    [GLSL_UMax] = OpenCL_u_max,     [GLSL_SMax] = OpenCL_s_max, [GLSL_UClamp] = OpenCL_u_clamp,
    [GLSL_SClamp] = OpenCL_s_clamp,
};

static LirValue *greater_of(LirBuilder *b, LirValue *x, LirValue *y, bool is_signed)
{
    return cpu_combine(b, is_signed ? LIR_RMW_MAX : LIR_RMW_UMAX, x, y);
}

static LirValue *lesser_of(LirBuilder *b, LirValue *x, LirValue *y, bool is_signed)
{
    return cpu_combine(b, is_signed ? LIR_RMW_MIN : LIR_RMW_UMIN, x, y);
}

static LirValue *twice_as_wide(LirBuilder *b, LirValue *x, bool is_signed)
{
    return lir_resize(b, x, lir_int_type(b->module, 2 * x->type->width), is_signed);
}

static LirValue *wide_product(LirBuilder *b, LirValue *x, LirValue *y, bool is_signed)
{
    return lir_binary(b, LIR_MUL, twice_as_wide(b, x, is_signed), twice_as_wide(b, y, is_signed));
}

static LirValue *high_half(LirBuilder *b, LirValue *wide, LirType type)
{
    return lir_cast(b, LIR_TRUNC, lir_binary_int(b, LIR_LSHR, wide, type->width), type);
}

static LirValue *saturated_multiply_add(LirBuilder *b, LirValue **x, bool is_signed)
{
    LirType type = x[0]->type;
    LirValue *sum = lir_binary(b, LIR_ADD, wide_product(b, x[0], x[1], is_signed), twice_as_wide(b, x[2], is_signed));
    LirValue *low = lir_cast(b, LIR_TRUNC, sum, type), *high = high_half(b, sum, type);
    LirValue *fitting = is_signed ? lir_binary_int(b, LIR_ASHR, low, type->width - 1) : lir_zero(b->module, type);
    LirValue *limit = is_signed ? lir_binary_int(b, LIR_XOR, lir_binary_int(b, LIR_ASHR, high, type->width - 1),
                                                 low_bits(type->width - 1))
                                : lir_int(b->module, type, UINT64_MAX);
    return lir_select(b, lir_compare(b, LIR_EQ, high, fitting), low, limit);
}

static LirValue *average(LirBuilder *b, LirValue *x, LirValue *y, bool is_signed, bool rounds_up)
{
    LirValue *half = lir_binary_int(b, is_signed ? LIR_ASHR : LIR_LSHR, lir_binary(b, LIR_XOR, x, y), 1);
    return rounds_up ? lir_binary(b, LIR_SUB, lir_binary(b, LIR_OR, x, y), half)
                     : lir_binary(b, LIR_ADD, lir_binary(b, LIR_AND, x, y), half);
}

static LirValue *select_bits(LirBuilder *b, LirValue **x)
{
    LirValue *no = bits_of(b, x[0]), *differing = lir_binary(b, LIR_XOR, no, bits_of(b, x[1]));
    LirValue *bits = lir_binary(b, LIR_XOR, no, lir_binary(b, LIR_AND, differing, bits_of(b, x[2])));
    return lir_cast(b, LIR_BITCAST, bits, x[0]->type);
}

static LirValue *opencl_function(LirBuilder *b, uint32_t opcode, LirType type, LirValue **x)
{
    const char *name = value_name(KindOpenCL, opcode);
    bool is_signed = str_starts_with(str_of(name), "s_");
    switch (opcode) {
    case OpenCL_s_abs: return apply_always(b, "llvm.abs", x[0]);
    case OpenCL_u_abs: return x[0];
    case OpenCL_s_abs_diff:
    case OpenCL_u_abs_diff:
        return lir_binary(b, LIR_SUB, greater_of(b, x[0], x[1], is_signed), lesser_of(b, x[0], x[1], is_signed));
    case OpenCL_s_add_sat:
    case OpenCL_u_add_sat: return apply_two(b, is_signed ? "llvm.sadd.sat" : "llvm.uadd.sat", x[0], x[1]);
    case OpenCL_s_sub_sat:
    case OpenCL_u_sub_sat: return apply_two(b, is_signed ? "llvm.ssub.sat" : "llvm.usub.sat", x[0], x[1]);
    case OpenCL_s_hadd:
    case OpenCL_u_hadd: return average(b, x[0], x[1], is_signed, false);
    case OpenCL_s_rhadd:
    case OpenCL_u_rhadd: return average(b, x[0], x[1], is_signed, true);
    case OpenCL_s_max:
    case OpenCL_u_max: return greater_of(b, x[0], x[1], is_signed);
    case OpenCL_s_min:
    case OpenCL_u_min: return lesser_of(b, x[0], x[1], is_signed);
    case OpenCL_s_clamp:
    case OpenCL_u_clamp: return lesser_of(b, greater_of(b, x[0], x[1], is_signed), x[2], is_signed);
    case OpenCL_s_mul_hi:
    case OpenCL_u_mul_hi: return high_half(b, wide_product(b, x[0], x[1], is_signed), type);
    case OpenCL_s_mad_hi:
    case OpenCL_u_mad_hi:
        return lir_binary(b, LIR_ADD, high_half(b, wide_product(b, x[0], x[1], is_signed), type), x[2]);
    case OpenCL_s_mad_sat:
    case OpenCL_u_mad_sat: return saturated_multiply_add(b, x, is_signed);
    case OpenCL_s_mul24:
    case OpenCL_u_mul24: return lir_binary(b, LIR_MUL, x[0], x[1]);
    case OpenCL_s_mad24:
    case OpenCL_u_mad24: return lir_binary(b, LIR_ADD, lir_binary(b, LIR_MUL, x[0], x[1]), x[2]);
    case OpenCL_s_upsample:
    case OpenCL_u_upsample:
        return lir_binary(b, LIR_OR, lir_binary_int(b, LIR_SHL, twice_as_wide(b, x[0], false), x[0]->type->width),
                          twice_as_wide(b, x[1], false));
    case OpenCL_clz: return apply_always(b, "llvm.ctlz", x[0]);
    case OpenCL_ctz: return apply_always(b, "llvm.cttz", x[0]);
    case OpenCL_popcount: return apply(b, "llvm.ctpop", x[0]);
    case OpenCL_rotate: return lir_intrinsic(b, "llvm.fshl", type, LIR_LIST(x[0], x[0], x[1]));
    case OpenCL_bitselect: return select_bits(b, x);
    case OpenCL_nan:
        return lir_cast(b, LIR_BITCAST,
                        lir_binary_int(b, LIR_OR, lir_resize(b, x[0], lir_int_type(b->module, type->width), false),
                                       lir_float(b->module, type, NAN)->bits),
                        type);
    default: return NULL;
    }
}

static LirValue *highest_bit(LirBuilder *b, LirValue *x)
{
    return lir_binary(b, LIR_SUB, lir_int(b->module, x->type, x->type->width - 1), apply_always(b, "llvm.ctlz", x));
}

static LirValue *glsl_function(LirBuilder *b, uint32_t opcode, LirType type, LirValue **x)
{
    LirValue *minus_one = x[0]->type->kind == LIR_TYPE_INT ? lir_int(b->module, x[0]->type, UINT64_MAX) : NULL;
    switch (opcode) {
    case GLSL_SSign: return lesser_of(b, greater_of(b, x[0], minus_one, true), lir_int(b->module, type, 1), true);
    case GLSL_FindILsb:
        return lir_select(b, cpu_compare_int(b, LIR_EQ, x[0], 0), minus_one, apply_always(b, "llvm.cttz", x[0]));
    case GLSL_FindUMsb: return highest_bit(b, x[0]);
    case GLSL_FindSMsb:
        return highest_bit(b, lir_binary(b, LIR_XOR, x[0], lir_binary_int(b, LIR_ASHR, x[0], x[0]->type->width - 1)));
    default:
        return opcode < COUNT_OF(from_glsl) && from_glsl[opcode] ? opencl_function(b, from_glsl[opcode], type, x)
                                                                 : NULL;
    }
}

LirValue *flat_expand_integer(Flattener *f, Call call, LirType type, LirValue **x)
{
    LirBuilder *b = &f->b;
    if (lir_is_spirv(call.inst, KindOpenCL, OpenCL_select))
        return lir_select(b, cpu_compare_int(b, lir_is_vector(call.inst->type) ? LIR_SLT : LIR_NE, x[2], 0), x[1],
                          x[0]);
    if (call.inst->spirv.set == KindOpenCL)
        return opencl_function(b, call.opcode, type, x);
    LirValue *result = call.inst->spirv.set == KindGLSL ? glsl_function(b, call.opcode, type, x) : NULL;
    return result ? lir_resize(b, result, type, true) : NULL;
}
