/* Address spaces, type names and function names of the `spir` convention. Most come from the grammar. */
#include "llvm/lir/spir.h"

#include "spirv/analysis/requirements.h"

/* By address space. The first fourteen are those of LLVM's SPIR-V target. */
static const uint16_t storage_classes[] = {
    StorageClassFunction, StorageClassCrossWorkgroup,   StorageClassUniformConstant, StorageClassWorkgroup,
    StorageClassGeneric,  StorageClassDeviceOnlyALTERA, StorageClassHostOnlyALTERA,  StorageClassInput,
    StorageClassOutput,   StorageClassCodeSectionINTEL, StorageClassPrivate,         StorageClassStorageBuffer,
    StorageClassUniform,  StorageClassPushConstant,     StorageClassAtomicCounter,   StorageClassImage,
};

uint32_t spir_space_of(uint32_t storage_class)
{
    for (uint32_t space = 0; space < COUNT_OF(storage_classes); space++)
        if (storage_classes[space] == storage_class)
            return space;
    return storage_class;
}

bool spir_storage_class_of(uint32_t space, uint32_t *storage_class)
{
    *storage_class = space < COUNT_OF(storage_classes) ? storage_classes[space] : space;
    return entry_by_value(KindStorageClass, *storage_class) != NULL;
}

bool spir_has_decoration(const LirValue *value, const char *kind, uint32_t decoration)
{
    const LirMeta *list = lir_attachment(value, kind);
    for (uint32_t i = 0; i < lir_meta_count(list); i++)
        if (lir_meta_int_at(lir_meta_item(list, i), 0) == decoration)
            return true;
    return false;
}

bool spir_capability_gives(uint32_t declared, uint32_t wanted)
{
    CapabilityBits implied = {0};
    capability_bits_add_implied(&implied, declared);
    return declared == wanted || capability_bits_has(&implied, wanted);
}

static const char token_name[] = "token";

LirType spir_token_type(LirModule *module)
{
    return lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_TARGET, .name = str_of(token_name)});
}

bool spir_is_token_type(LirType type)
{
    return type->kind == LIR_TYPE_TARGET && str_is(type->name, token_name);
}

void spir_use_token(LirModule *module, LirValue *call, LirValue *token)
{
    const LirMeta *item = lir_meta_value(module, token);
    lir_attach(module, call, STR(SPIR_TOKEN), lir_meta_tuple(module, &item, 1));
}

LirValue *spir_token_of(const LirValue *inst)
{
    return inst->attachments ? lir_meta_value_at(lir_attachment(inst, SPIR_TOKEN), 0) : NULL;
}

const char *spir_parameter_attribute(uint32_t attribute)
{
    static const char names[][9] = {
        [FunctionParameterAttributeZext] = "zeroext",     [FunctionParameterAttributeSext] = "signext",
        [FunctionParameterAttributeByVal] = "byval",      [FunctionParameterAttributeSret] = "sret",
        [FunctionParameterAttributeNoAlias] = "noalias",  [FunctionParameterAttributeNoCapture] = "captures",
        [FunctionParameterAttributeNoWrite] = "readonly", [FunctionParameterAttributeNoReadWrite] = "readnone",
    };
    return attribute < COUNT_OF(names) ? names[attribute] : NULL;
}

static const char type_prefix[] = "spirv.";

Str spir_type_name(Arena *arena, Opcode opcode)
{
    return str_of(arena_format(arena, "%s%s", type_prefix, opcode_name(opcode) + strlen("OpType")));
}

static const Entry *opcode_named(const char *prefix, Str rest)
{
    char name[128];
    size_t size = strlen(prefix);
    if (rest.size >= sizeof name - size)
        return NULL;
    memcpy(name, prefix, size + 1);
    memcpy(name + size, rest.data, rest.size);
    return entry_by_name(KindOp, (Str){name, size + rest.size});
}

Opcode spir_type_opcode(Str name)
{
    if (str_is(name, SPIR_SIGNED_IMAGE))
        return OpTypeImage;
    if (str_is(name, SPIR_SIGNED_SAMPLED_IMAGE))
        return OpTypeSampledImage;
    const Entry *entry =
        str_starts_with(name, type_prefix) ? opcode_named("OpType", str_skip(name, strlen(type_prefix))) : NULL;
    return entry && opcode_is_type(entry->value) ? entry->value : OpNop;
}

/* The sets with no prefix have names that no other instruction has. */
static const struct {
    uint8_t set;
    char prefix[7];
} sets[] = {
    {KindOpenCL, "ocl_"}, {KindGLSL, "glsl_"}, {KindPrintf, ""},    {KindBreak, ""},
    {KindAmdGcn, ""},     {KindAmdBallot, ""}, {KindAmdVertex, ""}, {KindAmdMinMax, ""},
};

/* By FPRoundingMode. */
static const char rounding_postfixes[][5] = {"_rte", "_rtz", "_rtp", "_rtn"};

const char *spir_rounding_postfix(uint32_t mode)
{
    return rounding_postfixes[mode];
}

static void put_base_36(Text *text, uint32_t number)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    enum { BASE = sizeof digits - 1 };
    if (number >= BASE)
        put_base_36(text, number / BASE);
    put_char(text, digits[number % BASE]);
}

void spir_put_substitution(Text *text, uint32_t index)
{
    put_char(text, 'S');
    if (index)
        put_base_36(text, index - 1);
    put_char(text, '_');
}

uint32_t spir_take_rounding(Str *name)
{
    for (uint32_t mode = 0; mode < COUNT_OF(rounding_postfixes); mode++) {
        if (str_ends_with(*name, rounding_postfixes[mode])) {
            name->size -= strlen(rounding_postfixes[mode]);
            return mode + 1;
        }
    }
    return 0;
}

/* Whether the function's name says its result's type, which its arguments do not. */
static bool names_result(LirSpirv op)
{
    if (op.set == KindOpenCL)
        return op.opcode == OpenCL_vloadn || op.opcode == OpenCL_vload_half || op.opcode == OpenCL_vload_halfn ||
               op.opcode == OpenCL_vloada_halfn;
    if (op.set != KindOp)
        return false;
    switch (op.opcode) {
    case OpImageQueryFormat:
    case OpImageQueryOrder:
    case OpImageQueryLevels:
    case OpImageQuerySamples: return false;
    case OpReadClockKHR:
    case OpSubgroupBlockReadINTEL:
    case OpSubgroupImageBlockReadINTEL:
    case OpSubgroupImageMediaBlockReadINTEL: return true;
    default:
        return opcode_entry(op.opcode)->inst_class == ClassConversion ||
               opcode_entry(op.opcode)->inst_class == ClassImage || (op.opcode >= OpSDot && op.opcode <= OpSUDotAccSat);
    }
}

static const char *c_scalar_name(LirType type)
{
    static const char floats[][7] = {"half", "float", "double", "bfloat"};
    if (type->kind == LIR_TYPE_FLOAT)
        return floats[type->format];
    switch (type->kind == LIR_TYPE_INT ? type->width : 0) {
    case 1: return "bool";
    case 8: return "char";
    case 16: return "short";
    case 32: return "int";
    case 64: return "long";
    default: return NULL;
    }
}

bool spir_put_c_type(Text *text, LirType type, bool is_unsigned)
{
    LirType scalar = lir_scalar_of(type);
    if (!c_scalar_name(scalar))
        return false;
    put(text, is_unsigned && scalar->kind == LIR_TYPE_INT && scalar->width > 1 ? "u" : "");
    put(text, c_scalar_name(scalar));
    if (lir_is_vector(type))
        put_unsigned(text, type->count);
    return true;
}

static const char *cast_postfix(uint32_t space)
{
    if (space == spir_space_of(StorageClassCrossWorkgroup))
        return "_ToGlobal";
    return space == spir_space_of(StorageClassWorkgroup) ? "_ToLocal" : "_ToPrivate";
}

void spir_put_name(Text *text, LirSpirv op, LirType result)
{
    put(text, SPIR_PREFIX);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (sets[i].set == op.set)
            put(text, sets[i].prefix);
    put(text, value_name((Kind)op.set, op.opcode) + (op.set == KindOp ? strlen("Op") : 0));
    if (names_result(op) && c_scalar_name(lir_scalar_of(result))) {
        put(text, "_R");
        spir_put_c_type(text, result, op.is_unsigned);
    }
    if (op.set == KindOp && op.opcode == OpGenericCastToPtrExplicit)
        put(text, cast_postfix(result->space));
    put(text, op.saturated ? "_sat" : "");
    put(text, op.rounding ? rounding_postfixes[op.rounding - 1] : "");
}

static const Entry *instruction_named(Str name)
{
    const Entry *entry = opcode_named("Op", name);
    for (size_t i = 0; !entry && i < COUNT_OF(sets); i++)
        if (str_starts_with(name, sets[i].prefix))
            entry = entry_by_name((Kind)sets[i].set, str_skip(name, strlen(sets[i].prefix)));
    return entry;
}

static void parse_postfix(Str postfix, LirSpirv *op)
{
    op->saturated |= str_is(postfix, "_sat");
    op->is_unsigned |= str_starts_with(postfix, "_Ru");
    uint32_t rounding = spir_take_rounding(&postfix);
    if (rounding)
        op->rounding = rounding & 7;
}

/* Instructions' names hold underscores too, so postfixes are taken off the end until what is left is one. A handle's
 * type counts as a postfix for each of its parameters. */
bool spir_parse_name(Str name, LirSpirv *op)
{
    enum { MOST_POSTFIXES = 24 };
    if (!str_starts_with(name, SPIR_PREFIX))
        return false;
    name = str_skip(name, strlen(SPIR_PREFIX));
    *op = (LirSpirv){0};
    for (unsigned taken = 0; name.size && taken <= MOST_POSTFIXES; taken++) {
        const Entry *entry = instruction_named(name);
        if (entry) {
            op->set = entry->kind;
            op->opcode = (uint16_t)entry->value;
            return true;
        }
        size_t last = name.size - 1;
        while (last && name.data[last] != '_')
            last--;
        parse_postfix(str_skip(name, last), op);
        name.size = last;
    }
    return false;
}
