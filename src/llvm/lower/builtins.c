/* Instructions that LLVM lacks, as calls of functions that are named and typed after the grammar. */
#include "llvm/lower/lowering.h"

typedef enum Effects {
    EFFECTS_NONE,
    EFFECTS_MEMORY,
    EFFECTS_CONVERGENT, /* It may also depend on which other invocations run it. */
} Effects;

static bool has_kind(LirType signature, LirTypeKind kind)
{
    for (uint64_t i = 0; i < signature->count; i++)
        if (signature->members[i]->kind == kind)
            return true;
    return signature->element->kind == kind;
}

static Effects effects_of(LirSpirv op, LirType signature)
{
    if (op.set == KindGLSL || op.set == KindOpenCL || op.set == KindAmdMinMax)
        return has_kind(signature, LIR_TYPE_POINTER) ? EFFECTS_MEMORY : EFFECTS_NONE;
    if (op.set != KindOp)
        return EFFECTS_CONVERGENT;
    if (op.opcode == OpAccessChain || op.opcode == OpInBoundsAccessChain || op.opcode == OpArrayLength ||
        op.opcode == OpPtrDiff)
        return EFFECTS_NONE;
    switch (opcode_entry(op.opcode)->inst_class) {
    case ClassArithmetic:
    case ClassBit:
    case ClassComposite:
    case ClassConversion:
    case ClassRelationalAndLogical: return has_kind(signature, LIR_TYPE_TARGET) ? EFFECTS_CONVERGENT : EFFECTS_NONE;
    case ClassConstantCreation: return EFFECTS_NONE;
    case ClassAtomic: return EFFECTS_MEMORY;
    default: return EFFECTS_CONVERGENT;
    }
}

static bool is_group_operation(LirSpirv op)
{
    if (op.set != KindOp)
        return op.set == KindAmdBallot;
    return opcode_entry(op.opcode)->inst_class == ClassGroup || opcode_entry(op.opcode)->inst_class == ClassNonUniform;
}

static void add_attribute(Lowering *l, LirFunction *function, const char *name)
{
    lir_add_attribute(l->lir, &function->value.attributes, (LirAttribute){.name = str_of(name)});
}

/* The number 0 makes "memory" say "none". */
static void add_attributes(Lowering *l, LirFunction *function, LirSpirv op)
{
    Effects effects = effects_of(op, function->signature);
    add_attribute(l, function, "nounwind");
    add_attribute(l, function, effects == EFFECTS_CONVERGENT ? "convergent" : "willreturn");
    if (effects == EFFECTS_NONE)
        add_attribute(l, function, "memory");
    if (op.set == KindOp && opcode_is_terminator(op.opcode))
        add_attribute(l, function, "noreturn");
    l->converges |= effects == EFFECTS_CONVERGENT;
    if (is_group_operation(op))
        *map_at(l->arena, &l->group_operations, function->value.id) = true;
}

/* The cell of the table of built-ins for the key in `l->key`. */
static uint32_t *builtin_cell(Lowering *l)
{
    Str key = {(const char *)l->key.items, l->key.count * sizeof(uint32_t)};
    return str_map_intern(l->arena, &l->builtin_index, &key);
}

/* The function's index in the module, plus one. Instructions of many shapes may share it. */
static uint32_t declare(Lowering *l, LirSpirv op, Str name, LirType result, LirValue **operands, uint32_t count)
{
    LirType *parameters = NEW_UNSET(l->scratch, LirType, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = operands[i]->type;
    LirType signature = lir_function_type(l->lir, result, parameters, count);
    Str key = str_of(arena_format(l->arena, "%.*s %u", STR_ARG(name), signature->id));
    uint32_t *cell = str_map_at(l->arena, &l->builtin_index, key);
    if (!*cell) {
        LirFunction *function =
            lir_function_new(l->lir, lower_unique_name(l, arena_copy_str(l->arena, name)), signature);
        function->convention = LIR_SPIR_FUNCTION;
        add_attributes(l, function, op);
        *cell = l->lir->functions.count;
    }
    return *cell;
}

/* A kernel's integers have no sign, but readers of mangled names look for one: OpUConvert, OpAtomicUMin, u_max. */
static bool takes_unsigned(LirSpirv op)
{
    const char *name = value_name((Kind)op.set, op.opcode), *letter = strchr(name, 'U');
    return op.set == KindOpenCL ? name[0] == 'u' && name[1] == '_' : letter && letter[1] >= 'A' && letter[1] <= 'Z';
}

LirValue *lower_builtin_call(Lowering *l, LirSpirv op, LirType result, LirValue **operands, const Id *types,
                             uint32_t count)
{
    if (l->for_cpu) {
        LirValue *inst = lir_emit(&l->b, LIR_SPIRV, result, operands, count);
        inst->spirv = op;
        return inst;
    }
    l->key.count = 0;
    vec_push(l->arena, &l->key,
             (uint32_t)op.opcode << 16 | op.set << 8 | op.rounding << 2 | op.saturated << 1 | op.is_unsigned);
    vec_push(l->arena, &l->key, result->id);
    vec_append(l->arena, &l->key, types, count);
    uint32_t index = *builtin_cell(l);
    if (!index) {
        Text name = text_in(l->scratch);
        spir_put_name(&name, op, result);
        Str mangled = lower_mangle(l, text_str(&name), types, count, !l->is_shader && takes_unsigned(op));
        index = declare(l, op, mangled, result, operands, count);
        *builtin_cell(l) = index;
    }
    return lir_call(&l->b, l->lir->functions.items[index - 1], operands, count);
}

static LirValue *id_operand(Lowering *l, Id id, Id *type)
{
    Opcode opcode = id_opcode(l->module, id);
    *type = opcode_is_type(opcode) || opcode == OpFunction ? id : id_type(l->module, id);
    if (opcode_is_type(opcode))
        return lir_undef(l->lir, lower_type(l, id));
    if (opcode == OpString) {
        *type = LOWER_STRING_TYPE;
        if (!lowered(l, id)->value)
            lowered(l, id)->value = lower_string(l, string_of(l->module, id));
    } else if (opcode == OpFunction) {
        lower_declare_function(l, function_by_id(&l->functions, id));
    } else if (!*type) {
        lower_fail(l, WHORL_UNSUPPORTED, "an operand is no value that LLVM IR can hold");
    }
    return lower_value(l, id);
}

/* Whether the other operands and the result tell what a pointer points to. */
static bool implies_pointee(LirSpirv op)
{
    return op.set != KindOp || op.opcode == OpArrayLength || op.opcode == OpImageTexelPointer ||
           opcode_entry(op.opcode)->inst_class == ClassAtomic;
}

static LirValue *call_with_operands(Lowering *l, LirSpirv op, uint32_t first)
{
    Inst inst = l->inst;
    LirValue **operands = NEW_UNSET(l->scratch, LirValue *, inst_size(inst));
    Id *types = NEW_ARRAY(l->scratch, Id, inst_size(inst));
    uint32_t count = 0;
    for (uint32_t at = first; at < inst_size(inst); at++, count++) {
        if (kind_is_id((Kind)l->kinds[at])) {
            operands[count] = id_operand(l, inst[at], &types[count]);
        } else if (l->kinds[at] == KindLiteralString) {
            operands[count] = lower_string(l, inst_string(inst, at));
            types[count] = LOWER_STRING_TYPE;
            at += string_words(inst_string(inst, at)) - 1;
        } else {
            operands[count] = lir_i32(l->lir, inst[at]);
        }
    }
    LirValue *call = lower_builtin_call(l, op, lower_result_type(l), operands, types, count);
    for (uint32_t i = 0; l->is_shader && !implies_pointee(op) && i < count; i++)
        if (type_pointee(l->module, types[i]))
            lower_attach_type(l, call, types[i]);
    return call;
}

static bool gives_unsigned(const Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    Id type = inst_type(l->inst);
    if (opcode == OpConvertFToU || opcode == OpUConvert || opcode == OpSatConvertSToU)
        return true;
    if (id_opcode(l->module, type) == OpTypeStruct)
        type = type_member(l->module, type, type_member_count(l->module, type) - 1);
    return l->is_shader && type_scalar_kind(l->module, type) == OpTypeInt && !type_is_signed(l->module, type);
}

/* Some compilers give the pointer's type in place of a pointer. */
static LirValue *size_of_pointee(Lowering *l)
{
    Id operand = l->inst[SizeOf_Pointer];
    Id pointer = type_is_pointer(l->module, operand) ? operand : id_type(l->module, operand);
    Id pointee = type_pointee(l->module, pointer);
    lower_rely_on_size(l, pointee);
    return lir_int(l->lir, lower_result_type(l), lower_stored_type(l, pointee)->size);
}

LirValue *lower_builtin(Lowering *l)
{
    Inst inst = l->inst;
    uint32_t inst_class = inst_entry(inst)->inst_class;
    if (inst_opcode(inst) == OpSizeOf)
        return size_of_pointee(l);
    if (inst_class == ClassTypeDeclaration || inst_class == ClassAnnotation || inst_class == ClassModeSetting ||
        inst_class == ClassDebug || inst_class == ClassGraph)
        lower_refuse(l, "it cannot stand in a function");
    LirSpirv op = {.set = KindOp, .opcode = (uint16_t)inst_opcode(inst), .is_unsigned = gives_unsigned(l)};
    if (inst_class == ClassConversion) {
        const Annotation *rounding = find_decoration(l->annotations, inst_result(inst), DecorationFPRoundingMode);
        op.rounding = rounding ? (annotation_value(rounding, 0) & 3) + 1 : 0;
        op.saturated = has_decoration(l->annotations, inst_result(inst), DecorationSaturatedConversion);
    }
    return call_with_operands(l, op, inst_first_operand(inst));
}

/* OpenCL C's bits: normalized coordinates, then three of addressing, then the filter counted from 1. */
LirValue *lower_sampler(Lowering *l)
{
    if (l->for_cpu)
        return lower_builtin(l);
    LirValue *bits =
        lir_i32(l->lir, (l->inst[ConstantSampler_Param] & 1) | l->inst[ConstantSampler_SamplerAddressingMode] << 1 |
                            (l->inst[ConstantSampler_SamplerFilterMode] + 1) << 4);
    uint32_t index = declare(l, (LirSpirv){.set = KindOp, .opcode = OpConstantSampler}, STR(SPIR_SAMPLER_INITIALIZER),
                             lower_result_type(l), &bits, 1);
    return lir_call(&l->b, l->lir->functions.items[index - 1], &bits, 1);
}

/* The extended instructions whose every result an intrinsic gives too. */
static const struct {
    uint8_t opencl, glsl; /* GLSL.std.450 has no instruction 0. */
    char name[14];
} intrinsics[] = {
    {OpenCL_fabs, GLSL_FAbs, "llvm.fabs"},  {OpenCL_floor, GLSL_Floor, "llvm.floor"},
    {OpenCL_ceil, GLSL_Ceil, "llvm.ceil"},  {OpenCL_trunc, GLSL_Trunc, "llvm.trunc"},
    {OpenCL_fma, GLSL_Fma, "llvm.fma"},     {OpenCL_copysign, 0, "llvm.copysign"},
    {OpenCL_s_min, GLSL_SMin, "llvm.smin"}, {OpenCL_s_max, GLSL_SMax, "llvm.smax"},
    {OpenCL_u_min, GLSL_UMin, "llvm.umin"}, {OpenCL_u_max, GLSL_UMax, "llvm.umax"},
    {OpenCL_popcount, 0, "llvm.ctpop"},
};

static LirValue *as_intrinsic(Lowering *l, LirSpirv op)
{
    enum { MOST_OPERANDS = 3 };
    uint32_t count = inst_size(l->inst) - ExtInst_Operands;
    for (size_t i = 0; i < COUNT_OF(intrinsics) && count <= MOST_OPERANDS; i++) {
        if (op.opcode != (op.set == KindOpenCL ? intrinsics[i].opencl : intrinsics[i].glsl))
            continue;
        LirValue *operands[MOST_OPERANDS];
        for (uint32_t k = 0; k < count; k++)
            operands[k] = lower_operand(l, ExtInst_Operands + k);
        return lir_intrinsic(&l->b, intrinsics[i].name, lower_result_type(l), operands, count);
    }
    return NULL;
}

LirValue *lower_extended(Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    if (!opcode_is_extended(opcode))
        lower_refuse(l, "it cannot stand in a function");
    Kind set = id_set(l->module, l->inst[ExtInst_Set]);
    switch (set) {
    case KindIdRef:
    case KindDebugInfo:
    case KindClDebug:
    case KindShaderDebug:
    case KindClspv:
    case KindVksp: return lir_undef(l->lir, l->lir->i32);
    case KindNone:
    case KindUnknown:
    case KindTosa:
    case KindMotion: lower_fail(l, WHORL_UNSUPPORTED, "its instruction set has no form in LLVM IR");
    default: break;
    }
    if (!entry_by_value(set, l->inst[ExtInst_Instruction]))
        lower_fail(l, WHORL_UNSUPPORTED, "its set has no instruction %u", l->inst[ExtInst_Instruction]);
    LirSpirv op = {.set = (uint8_t)set, .opcode = (uint16_t)l->inst[ExtInst_Instruction]};
    bool may_be_native =
        !l->for_cpu && (set == KindOpenCL || set == KindGLSL) && lower_result_type(l)->kind != LIR_TYPE_TARGET;
    LirValue *native = may_be_native ? as_intrinsic(l, op) : NULL;
    return native ? native : call_with_operands(l, op, ExtInst_Operands);
}
