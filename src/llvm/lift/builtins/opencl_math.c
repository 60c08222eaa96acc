/* OpenCL C's functions on numbers: those of OpenCL.std, conversions, vector loads and stores, and comparisons. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lir/spir.h"

static LirValue *extended(const BuiltinCall *c, uint32_t instruction, LirValue **operands, uint32_t count)
{
    return call_instruction(c, (LirSpirv){(uint16_t)instruction, KindOpenCL}, c->type, operands, count);
}

/* Most have the instruction's name, with "s_" or "u_" before it for integers. */
static const Entry *extended_instruction(const BuiltinCall *c)
{
    static const char FLOAT_NAMES[][2][12] = {{"min", "fmin_common"}, {"max", "fmax_common"}, {"clamp", "fclamp"}};
    if (is_integral(c->arguments[0]->type)) {
        const char *name =
            arena_format(c->l->arena, "%c_%.*s", c->mangled[0].is_unsigned ? 'u' : 's', STR_ARG(c->name));
        const Entry *entry = entry_by_name(KindOpenCL, str_of(name));
        if (entry)
            return entry;
    }
    for (size_t i = 0; i < COUNT_OF(FLOAT_NAMES); i++)
        if (str_is(c->name, FLOAT_NAMES[i][0]))
            return entry_by_name(KindOpenCL, str_of(FLOAT_NAMES[i][1]));
    return entry_by_name(KindOpenCL, c->name);
}

/* A function of the same name on other types is the program's own. */
static bool takes_numbers(const BuiltinCall *c)
{
    for (uint32_t i = 0; i < c->count; i++)
        if (i >= MOST_MANGLED_PARAMETERS || !c->mangled[i].base || c->mangled[i].base->kind == LIR_TYPE_TARGET)
            return false;
    return c->count > 0;
}

/* OpenCL C lets a scalar stand for a vector in some places, and OpenCL.std in none. */
static LirValue *translate_extended(BuiltinCall *c)
{
    const Entry *entry = extended_instruction(c);
    if (!entry || entry->operands.count != c->count)
        return NULL;
    for (uint32_t i = 0; i < c->count; i++) {
        if (c->arguments[i]->type->kind <= LIR_TYPE_FLOAT)
            c->arguments[i] = lir_splat(c->b, c->arguments[i], c->type);
        else if (entry->value == OpenCL_prefetch)
            c->arguments[i] = call_as_mangled(c, i);
    }
    return extended(c, entry->value, c->arguments, c->count);
}

/* The name goes on after "vload" or "vstore": "4", "_half", "a_half8_rtz". */
static LirValue *translate_vector_access(BuiltinCall *c, Str name, bool is_load)
{
    enum { PLAIN, ONE_HALF, HALVES, ALIGNED_HALVES };
    static const struct {
        uint8_t load, store, rounded_store;
    } FORMS[] = {
        [PLAIN] = {OpenCL_vloadn, OpenCL_vstoren, OpenCL_vstoren},
        [ONE_HALF] = {OpenCL_vload_half, OpenCL_vstore_half, OpenCL_vstore_half_r},
        [HALVES] = {OpenCL_vload_halfn, OpenCL_vstore_halfn, OpenCL_vstore_halfn_r},
        [ALIGNED_HALVES] = {OpenCL_vloada_halfn, OpenCL_vstorea_halfn, OpenCL_vstorea_halfn_r},
    };
    bool is_aligned = take_prefix(&name, "a"), is_half = take_prefix(&name, "_half");
    uint32_t rounding = spir_take_rounding(&name);
    uint64_t lanes = 1;
    if ((name.size ? !parse_digits(name, 10, &lanes) : !is_half) || c->count != (is_load ? 2 : 3))
        return NULL;
    uint32_t form = is_half ? ONE_HALF : PLAIN;
    if (is_half && lanes != 1)
        form = is_aligned ? ALIGNED_HALVES : HALVES;
    uint32_t store = rounding ? FORMS[form].rounded_store : FORMS[form].store;
    LirValue *operands[4] = {c->arguments[0], c->arguments[1], is_load ? NULL : c->arguments[2]};
    uint32_t count = c->count;
    if (is_load ? form != ONE_HALF : is_half && rounding)
        operands[count++] = lir_i32(c->module, is_load ? (uint32_t)lanes : rounding - 1);
    return extended(c, is_load ? FORMS[form].load : store, operands, count);
}

/* The name goes on after "convert_": "uchar4_sat_rte". */
static LirValue *translate_conversion(const BuiltinCall *c, Str name)
{
    LirSpirv op = {.set = KindOp, .rounding = spir_take_rounding(&name) & 7};
    op.saturated = take_suffix(&name, "_sat");
    MangledType target = opencl_type_named(c->module, name, 0);
    if (target.base != c->type || c->count != 1)
        return NULL;
    LirValue *value = c->arguments[0];
    bool from_unsigned = c->mangled[0].is_unsigned;
    if (is_floating(value->type) && is_floating(c->type)) {
        if (c->type->size >= value->type->size)
            return lir_resize(c->b, value, c->type, false);
        op.opcode = OpFConvert;
    } else if (is_floating(value->type)) {
        op.opcode = target.is_unsigned ? OpConvertFToU : OpConvertFToS;
    } else if (is_floating(c->type)) {
        op.opcode = from_unsigned ? OpConvertUToF : OpConvertSToF;
    } else if (!op.saturated || (from_unsigned == target.is_unsigned && c->type->size >= value->type->size)) {
        return lir_resize(c->b, value, c->type, !from_unsigned);
    } else if (from_unsigned == target.is_unsigned) {
        op = (LirSpirv){from_unsigned ? OpUConvert : OpSConvert, KindOp, .saturated = true};
    } else {
        op = (LirSpirv){from_unsigned ? OpSatConvertUToS : OpSatConvertSToU, KindOp};
    }
    return call_instruction(c, op, c->type, &value, 1);
}

/* An 8-bit float is an i8 in IR: gives the type with the float in its place, alone or in a vector or a matrix. */
static LirType with_format(LirModule *module, LirType type, FloatFormat format)
{
    LirType element = lir_float_type(module, format);
    if (type->kind != LIR_TYPE_TARGET)
        return lir_type_like(module, type, element);
    LirTypeInfo matrix = *type;
    matrix.members = &element;
    matrix.count = 1;
    return lir_type(module, matrix);
}

static bool take_format(Str *name, FloatFormat *format)
{
    static const char NAMES[][5] = {[FLOAT_HALF] = "FP16", "FP32", "FP64", "BF16", "E4M3", "E5M2"};
    for (*format = FLOAT_HALF; *format < COUNT_OF(NAMES); ++*format)
        if (take_prefix(name, NAMES[*format]))
            return true;
    return false;
}

/* The name goes on after "__builtin_spirv_": "ClampConvertFP16ToE4M3INTEL". */
static LirValue *translate_small_float(const BuiltinCall *c, Str name)
{
    LirSpirv op = {OpFConvert, KindOp, .saturated = take_prefix(&name, "Clamp")};
    FloatFormat from, to;
    if (c->count != 1 || !take_prefix(&name, "Convert") || !take_format(&name, &from) || !take_prefix(&name, "To") ||
        !take_format(&name, &to))
        return NULL;
    LirType source = with_format(c->module, c->arguments[0]->type, from), target = with_format(c->module, c->type, to);
    if (source->size != c->arguments[0]->type->size || target->size != c->type->size)
        return NULL;
    LirValue *value = c->arguments[0];
    value = value->type == source ? value : LEGAL_OP(c->b, OpBitcast, source, value);
    value = call_instruction(c, op, target, &value, 1);
    return target == c->type ? value : LEGAL_OP(c->b, OpBitcast, c->type, value);
}

static LirValue *translate_relation(const BuiltinCall *c)
{
    static const struct {
        char name[16];
        uint8_t predicate;
    } COMPARISONS[] = {
        {"isequal", LIR_OEQ},        {"isnotequal", LIR_FUNE}, {"isgreater", LIR_OGT},
        {"isgreaterequal", LIR_OGE}, {"isless", LIR_OLT},      {"islessequal", LIR_OLE},
        {"isordered", LIR_ORD},      {"isunordered", LIR_UNO}, {"islessgreater", LIR_ONE},
    };
    LirValue *x = c->arguments[0];
    for (size_t i = 0; c->count == 2 && i < COUNT_OF(COMPARISONS); i++)
        if (str_is(c->name, COMPARISONS[i].name) && is_floating(x->type))
            return lir_compare(c->b, COMPARISONS[i].predicate, x, c->arguments[1]);
    if (c->count != 1 || !is_integral(x->type) || !(str_is(c->name, "any") || str_is(c->name, "all")))
        return NULL;
    LirValue *negative = lir_compare(c->b, LIR_SLT, x, lir_zero(c->module, x->type));
    return lir_is_vector(x->type) ? LEGAL_OP(c->b, str_is(c->name, "any") ? OpAny : OpAll, c->module->i1, negative)
                                  : negative;
}

/* The name goes on after "dot": "", "_acc_sat", "_4x8packed_su_int". */
static LirValue *translate_dot(const BuiltinCall *c, Str name)
{
    bool accumulates = take_prefix(&name, "_acc_sat"), is_packed = take_prefix(&name, "_4x8packed_");
    if (c->count != (accumulates ? 3 : 2) || (is_packed ? name.size < 2 : name.size > 0))
        return NULL;
    LirValue *operands[4] = {c->arguments[0], c->arguments[1], accumulates ? c->arguments[2] : NULL};
    if (is_floating(operands[0]->type))
        return lir_is_vector(operands[0]->type) ? LEGAL_OP(c->b, OpDot, c->type, operands[0], operands[1])
                                                : lir_binary(c->b, LIR_FMUL, operands[0], operands[1]);
    bool first_unsigned = is_packed ? name.data[0] == 'u' : c->mangled[0].is_unsigned;
    bool second_unsigned = is_packed ? name.data[1] == 'u' : c->mangled[1].is_unsigned;
    if (first_unsigned && !second_unsigned) {
        operands[0] = c->arguments[1];
        operands[1] = c->arguments[0];
    }
    Opcode of_one_sign = first_unsigned ? OpUDot : OpSDot;
    Opcode opcode = first_unsigned == second_unsigned ? of_one_sign : OpSUDot;
    uint32_t count = c->count;
    if (!lir_is_vector(operands[0]->type))
        operands[count++] = lir_i32(c->module, PackedVectorFormatPackedVectorFormat4x8Bit);
    return lir_spirv(c->b, KindOp, accumulates ? opcode + OpSDotAccSat - OpSDot : opcode, c->type, operands, count);
}

LirValue *translate_opencl_math(BuiltinCall *c)
{
    Str name = c->name;
    if (str_is(name, "printf") && c->count && c->arguments[0]->type->kind == LIR_TYPE_POINTER)
        return extended(c, OpenCL_printf, c->arguments, c->count);
    if (take_prefix(&name, "__builtin_spirv_"))
        return translate_small_float(c, name);
    if (!takes_numbers(c))
        return NULL;
    if (take_prefix(&name, "convert_"))
        return translate_conversion(c, name);
    if (take_prefix(&name, "vload") || take_prefix(&name, "vstore"))
        return translate_vector_access(c, name, str_starts_with(c->name, "vload"));
    if (take_prefix(&name, "dot"))
        return translate_dot(c, name);
    LirValue *relation = translate_relation(c);
    return relation ? relation : translate_extended(c);
}
