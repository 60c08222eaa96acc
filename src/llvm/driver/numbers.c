/* OpenCL.std, conversions, and the other instructions on numbers, as OpenCL C's functions. */
#include "spirv/analysis/types.h"
#include "llvm/driver/rewriter.h"

/* Whether OpenCL C has the type, as a number or a vector of numbers. */
static bool is_opencl_number(const Module *module, Id type)
{
    uint32_t width = type_width(module, type), lanes = type_component_count(module, type);
    Id scalar = type_component(module, type);
    bool is_number = type_is_int(module, scalar) ||
                     (type_is_float(module, scalar) && type_float_format(module, type) <= FLOAT_DOUBLE);
    return is_number && width >= 8 && width <= 64 && is_power_of_two(width) &&
           (lanes == 3 || (is_power_of_two(lanes) && lanes <= 16));
}

/* Drivers have tuned these, and their tools expect to find the calls. */
bool driver_prefers_call(const Module *module, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    Id result = inst_type(inst), operand = id_type(module, inst_at(inst, inst_first_operand(inst)));
    switch (opcode) {
    case OpExtInst: return id_set(module, inst[ExtInst_Set]) == KindOpenCL && is_opencl_number(module, result);
    case OpAny:
    case OpAll: return type_component_count(module, operand) > 1;
    case OpBitCount: return operand == result && is_opencl_number(module, operand);
    case OpDot: return is_opencl_number(module, operand) && type_component_count(module, operand) <= 4;
    case OpIsNan:
    case OpIsInf:
    case OpIsFinite:
    case OpIsNormal:
    case OpSignBitSet: return is_opencl_number(module, operand);
    default:
        return opcode >= OpConvertFToU && opcode <= OpFConvert && type_is_vector(module, result) &&
               is_opencl_number(module, result) && is_opencl_number(module, operand);
    }
}

static const char *rounding_suffix(uint32_t mode_plus_one)
{
    return mode_plus_one ? spir_rounding_postfix(mode_plus_one - 1) : "";
}

static const char *lanes_suffix(const DriverCall *c, LirType type)
{
    return lir_is_vector(type) ? driver_name(c, "%u", lir_lanes_of(type)) : "";
}

/* The instruction's name is like "vloadn", "vstore_half_r" or "vstorea_halfn_r". */
static LirValue *rewrite_vector_access(DriverCall *c, Str name)
{
    bool is_load = str_starts_with(name, "vload"), is_rounded = take_suffix(&name, "_r");
    take_suffix(&name, "n");
    LirType data = is_load ? c->type : c->operands[0]->type;
    uint32_t rounding = is_rounded ? (driver_constant(c, c->count - 1, 0) & 3) + 1 : 0;
    c->pointee = str_ends_with(name, "half") ? c->lir->f16 : lir_scalar_of(data);
    const char *full = driver_name(c, "%.*s%s%s", STR_ARG(name), lanes_suffix(c, data), rounding_suffix(rounding));
    return driver_call(c, full, c->type, is_load ? "uk" : ".u.", c->operands, is_load ? 2 : 3);
}

static LirValue *rewrite_printf(DriverCall *c)
{
    LirTypeInfo signature = {.kind = LIR_TYPE_FUNCTION, .variadic = true, .element = c->type, .count = 1};
    signature.members = &c->operands[0]->type;
    if (c->operands[0]->type->space != spir_space_of(StorageClassUniformConstant))
        return NULL;
    return driver_call_symbol(c, STR("printf"), lir_type(c->lir, signature), c->operands, c->count);
}

static LirValue *rewrite_extended(DriverCall *c)
{
    static const struct {
        uint8_t instruction;
        char name[12], codes[3];
    } IRREGULAR[] = {
        {OpenCL_fclamp, "clamp", "."},         {OpenCL_nan, "nan", "u"},         {OpenCL_prefetch, "prefetch", "ku"},
        {OpenCL_s_upsample, "upsample", ".u"}, {OpenCL_shuffle, "shuffle", "u"}, {OpenCL_shuffle2, "shuffle2", "u"},
    };
    Str name = str_of(value_name(KindOpenCL, c->op.opcode));
    if (c->op.opcode == OpenCL_printf)
        return rewrite_printf(c);
    if (str_starts_with(name, "vload") || str_starts_with(name, "vstore"))
        return rewrite_vector_access(c, name);
    for (size_t i = 0; i < COUNT_OF(IRREGULAR); i++)
        if (IRREGULAR[i].instruction == c->op.opcode)
            return driver_call(c, IRREGULAR[i].name, c->type, IRREGULAR[i].codes, c->operands, c->count);
    /* An untyped pointer's mangled name says nothing, and these functions' pointers follow from their results. */
    if (!c->pointee)
        c->pointee = opencl_pointee(c->lir, c->op.opcode, c->type, c->operands);
    bool is_unsigned = take_prefix(&name, "u_");
    if (!is_unsigned)
        take_prefix(&name, "s_");
    return driver_call(c, name.data, c->type, is_unsigned ? "u" : ".", c->operands, c->count);
}

static LirValue *rewrite_conversion(DriverCall *c)
{
    Opcode opcode = c->op.opcode;
    LirType from = lir_scalar_of(c->operands[0]->type), to = lir_scalar_of(c->type);
    bool saturates =
        to->kind == LIR_TYPE_INT && (c->op.saturated || opcode == OpSatConvertSToU || opcode == OpSatConvertUToS);
    /* Where the sign makes no difference, drivers' own translators spell it as signed. */
    bool is_plain = opcode == OpUConvert && !saturates;
    bool from_unsigned = opcode == OpConvertUToF || opcode == OpSatConvertUToS ||
                         (opcode == OpUConvert && !(is_plain && to->width < from->width));
    bool to_unsigned = opcode == OpConvertFToU || opcode == OpSatConvertSToU || (opcode == OpUConvert && !is_plain);
    Text name = text_in(c->r->arena);
    put(&name, "convert_");
    if (!mangled_scalar(to, false) || !spir_put_c_type(&name, c->type, to_unsigned))
        return NULL;
    put(&name, saturates ? "_sat" : "");
    put(&name, from->kind == LIR_TYPE_FLOAT || to->kind == LIR_TYPE_FLOAT ? rounding_suffix(c->op.rounding) : "");
    return driver_call(c, text_str(&name).data, c->type, from_unsigned ? "u" : ".", c->operands, 1);
}

/* OpenCL C has these for four bytes, in a vector or packed in a word. */
static LirValue *rewrite_integer_dot(DriverCall *c)
{
    static const char SIGNS[][3] = {"ss", "uu", "su"}, CODES[][4] = {".", "u", ".u."};
    uint32_t signs = (c->op.opcode - OpSDot) % COUNT_OF(SIGNS), count = c->op.opcode >= OpSDotAccSat ? 3 : 2;
    const char *name = count == 3 ? "dot_acc_sat" : "dot";
    LirType factor = c->operands[0]->type;
    if (c->type != c->lir->i32)
        return NULL;
    if (factor == lir_vector_type(c->lir, c->lir->i8, 4))
        return driver_call(c, name, c->type, CODES[signs], c->operands, count);
    if (factor != c->lir->i32)
        return NULL;
    bool is_unsigned = *SIGNS[signs] == 'u';
    name = driver_name(c, "%s_4x8packed_%s_%s", name, SIGNS[signs], is_unsigned ? "uint" : "int");
    return driver_call(c, name, c->type, is_unsigned ? "u" : "uu.", c->operands, count);
}

/* OpenCL C tests the highest bit of each component. */
static LirValue *rewrite_any_or_all(DriverCall *c)
{
    LirValue *bytes =
        lir_cast(&c->b, LIR_SEXT, c->operands[0], lir_type_like(c->lir, c->operands[0]->type, c->lir->i8));
    return driver_truth_of(c, driver_call(c, c->op.opcode == OpAny ? "any" : "all", c->lir->i32, ".", &bytes, 1));
}

static LirValue *rewrite_extended_product(DriverCall *c)
{
    LirValue *halves[2] = {lir_binary(&c->b, LIR_MUL, c->operands[0], c->operands[1])};
    halves[1] = driver_call(c, "mul_hi", halves[0]->type, c->op.opcode == OpUMulExtended ? "u" : ".", c->operands, 2);
    bool is_pair = c->type->kind == LIR_TYPE_STRUCT && c->type->count == 2 && c->type->members[0] == halves[0]->type;
    return is_pair ? lir_compose(&c->b, c->type, halves) : NULL;
}

LirValue *driver_rewrite_number(DriverCall *c)
{
    if (c->op.set != KindOp || !c->count)
        return c->op.set == KindOpenCL && c->count ? rewrite_extended(c) : NULL;
    const char *lanes = lanes_suffix(c, c->type);
    switch (c->op.opcode) {
    case OpAny:
    case OpAll: return rewrite_any_or_all(c);
    case OpDot: return driver_call(c, "dot", c->type, ".", c->operands, c->count);
    case OpBitCount: return driver_call(c, "popcount", c->type, ".", c->operands, c->count);
    case OpUMulExtended:
    case OpSMulExtended: return c->count == 2 ? rewrite_extended_product(c) : NULL;
    case OpSatConvertSToU:
    case OpSatConvertUToS: return rewrite_conversion(c);
    case OpConvertFToBF16INTEL:
        return driver_call(c, driver_name(c, "intel_convert_bfloat16%s_as_ushort%s", lanes, lanes), c->type, ".",
                           c->operands, 1);
    case OpConvertBF16ToFINTEL:
        return driver_call(c, driver_name(c, "intel_convert_as_bfloat16%s_float%s", lanes, lanes), c->type, ".",
                           c->operands, 1);
    default: break;
    }
    if (c->op.opcode >= OpSDot && c->op.opcode <= OpSUDotAccSat)
        return rewrite_integer_dot(c);
    return c->op.opcode >= OpConvertFToU && c->op.opcode <= OpFConvert ? rewrite_conversion(c) : NULL;
}
