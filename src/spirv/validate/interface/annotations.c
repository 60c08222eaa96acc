/* SPIR-V 3.3.3: the form of each annotation instruction, and the kind of target that each decoration takes. */
#include "spirv/validate/interface/decorations.h"

/* In order of value. */
static const DecorationRule decoration_rules[] = {
    {DecorationSpecId, ON_SPEC_CONSTANT, NO_MEMBER, 0},
    {DecorationBlock, ON_STRUCT, NO_MEMBER, DecorationBufferBlock},
    {DecorationBufferBlock, ON_STRUCT, NO_MEMBER, 0},
    {DecorationRowMajor, ON_MEMBER, 0, DecorationColMajor},
    {DecorationColMajor, ON_MEMBER, 0, 0},
    {DecorationArrayStride, ON_STRIDED_TYPE, NO_MEMBER, 0},
    {DecorationMatrixStride, ON_MEMBER, 0, 0},
    {DecorationGLSLShared, ON_STRUCT, NO_MEMBER, 0},
    {DecorationGLSLPacked, ON_STRUCT, NO_MEMBER, 0},
    {DecorationCPacked, ON_STRUCT, NO_MEMBER, 0},
    {DecorationNoPerspective, ON_MEMORY_OBJECT, 0, 0},
    {DecorationFlat, ON_MEMORY_OBJECT, 0, 0},
    {DecorationPatch, ON_MEMORY_OBJECT, 0, 0},
    {DecorationCentroid, ON_MEMORY_OBJECT, 0, 0},
    {DecorationSample, ON_MEMORY_OBJECT, 0, 0},
    {DecorationInvariant, ON_VARIABLE, 0, 0},
    {DecorationRestrict, ON_MEMORY_OBJECT, 0, 0},
    {DecorationAliased, ON_MEMORY_OBJECT, NO_MEMBER, DecorationRestrict},
    {DecorationVolatile, ON_MEMORY_OBJECT, 0, 0},
    {DecorationConstant, ON_VARIABLE, NO_MEMBER, 0},
    {DecorationCoherent, ON_MEMORY_OBJECT, 0, 0},
    {DecorationNonWritable, ON_MEMORY_OBJECT, 0, 0},
    {DecorationNonReadable, ON_MEMORY_OBJECT, 0, 0},
    {DecorationUniform, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationUniformId, ON_ANYTHING, NO_MEMBER | TAKES_IDS, 0},
    {DecorationSaturatedConversion, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationStream, ON_MEMORY_OBJECT, 0, 0},
    {DecorationLocation, ON_VARIABLE, 0, 0},
    {DecorationComponent, ON_MEMORY_OBJECT, 0, 0},
    {DecorationIndex, ON_VARIABLE, NO_MEMBER, 0},
    {DecorationBinding, ON_VARIABLE, NO_MEMBER, 0},
    {DecorationDescriptorSet, ON_VARIABLE, NO_MEMBER, 0},
    {DecorationXfbBuffer, ON_MEMORY_OBJECT, 0, 0},
    {DecorationXfbStride, ON_MEMORY_OBJECT, 0, 0},
    {DecorationFuncParamAttr, ON_ANYTHING, NO_MEMBER | REPEATS, 0},
    {DecorationFPRoundingMode, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationFPFastMathMode, ON_ANYTHING, NO_MEMBER, DecorationNoContraction},
    {DecorationLinkageAttributes, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationNoContraction, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationInputAttachmentIndex, ON_VARIABLE, NO_MEMBER, 0},
    {DecorationAlignment, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationMaxByteOffset, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationAlignmentId, ON_ANYTHING, NO_MEMBER | TAKES_IDS, 0},
    {DecorationMaxByteOffsetId, ON_ANYTHING, NO_MEMBER | TAKES_IDS, 0},
    {DecorationNoSignedWrap, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationNoUnsignedWrap, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationNodeSharesPayloadLimitsWithAMDX, ON_ANYTHING, TAKES_IDS, 0},
    {DecorationNodeMaxPayloadsAMDX, ON_ANYTHING, TAKES_IDS, 0},
    {DecorationPayloadNodeNameAMDX, ON_ANYTHING, TAKES_IDS, 0},
    {DecorationPayloadNodeBaseIndexAMDX, ON_ANYTHING, TAKES_IDS, 0},
    {DecorationPayloadNodeArraySizeAMDX, ON_ANYTHING, TAKES_IDS, 0},
    {DecorationArrayStrideIdEXT, ON_ANYTHING, NO_MEMBER | TAKES_IDS, 0},
    {DecorationOffsetIdEXT, ON_ANYTHING, TAKES_IDS, DecorationOffset},
    {DecorationPerPrimitiveEXT, ON_MEMORY_OBJECT, 0, 0},
    {DecorationNonUniform, ON_ANYTHING, NO_MEMBER, 0},
    {DecorationRestrictPointer, ON_MEMORY_OBJECT, NO_MEMBER, 0},
    {DecorationAliasedPointer, ON_MEMORY_OBJECT, NO_MEMBER, DecorationRestrictPointer},
    {DecorationCounterBuffer, ON_ANYTHING, NO_MEMBER | TAKES_IDS, 0},
    {DecorationUserSemantic, ON_ANYTHING, REPEATS, 0},
    {DecorationAliasScopeINTEL, ON_ANYTHING, TAKES_IDS, 0},
    {DecorationNoAliasINTEL, ON_ANYTHING, TAKES_IDS, 0},
};

DecorationRule decoration_rule_of(uint32_t decoration)
{
    size_t low = 0, high = COUNT_OF(decoration_rules) - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (decoration_rules[middle].decoration < decoration)
            low = middle + 1;
        else
            high = middle;
    }
    return decoration_rules[low].decoration == decoration ? decoration_rules[low] : (DecorationRule){0};
}

const char *decoration_name(uint32_t decoration)
{
    return value_name(KindDecoration, decoration);
}

void reject_decoration_target(Checker *c, Inst inst, uint32_t decoration, Id target, const char *wanted)
{
    reject(c, inst, Decorate_Target, "%s is for %s, which %s is not", decoration_name(decoration), wanted,
           id_name(c, target));
    note_defined(c, target);
}

static bool declares_memory_object(const Module *module, Inst target)
{
    Opcode opcode = inst_opcode(target);
    return (inst_is_variable(target) || opcode == OpFunctionParameter || opcode == OpRawAccessChainNV ||
            opcode == OpBufferPointerEXT) &&
           type_is_pointer(module, inst_type(target));
}

bool is_memory_object(const Checker *c, Inst target)
{
    return declares_memory_object(c->module, target);
}

const char *wanted_target(const Module *module, Target kind, Inst target)
{
    Opcode opcode = inst_opcode(target);
    switch (kind) {
    case ON_ANYTHING: return NULL;
    case ON_SPEC_CONSTANT:
        return (opcode >= OpSpecConstantTrue && opcode <= OpSpecConstant) || opcode == OpSpecConstantDataKHR
                   ? NULL
                   : "a scalar specialization constant";
    case ON_STRUCT: return opcode == OpTypeStruct ? NULL : "a struct type";
    case ON_STRIDED_TYPE:
        return type_is_array(module, inst_result(target)) || type_is_pointer(module, inst_result(target))
                   ? NULL
                   : "an array type or a pointer type";
    case ON_VARIABLE: return inst_is_variable(target) ? NULL : "a variable";
    case ON_MEMORY_OBJECT: return declares_memory_object(module, target) ? NULL : "a variable or a pointer parameter";
    default: return "a struct's member";
    }
}

static void check_vulkan_storage(Checker *c, Inst inst, uint32_t decoration, Type pointer)
{
    enum {
        LOCATED = IN_INPUT_OR_OUTPUT | IN_RAY_DATA | IN_SHADER_RECORD | IN_TILE_IMAGE,
        BOUND = IN_STORAGE_BUFFER | IN_UNIFORM | IN_UNIFORM_CONSTANT | IN_TILE_ATTACHMENT,
    };
    static const struct {
        uint32_t decoration;
        StorageSet allowed;
        char rule[44];
    } rows[] = {
        {DecorationBinding, BOUND, "StandaloneSpirv-DescriptorSet-06491"},
        {DecorationDescriptorSet, BOUND, "StandaloneSpirv-DescriptorSet-06491"},
        {DecorationLocation, LOCATED, "StandaloneSpirv-Location-06672"},
        {DecorationComponent, LOCATED, "StandaloneSpirv-Location-06672"},
        {DecorationFlat, IN_INPUT_OR_OUTPUT, "StandaloneSpirv-Flat-04670"},
        {DecorationNoPerspective, IN_INPUT_OR_OUTPUT, "StandaloneSpirv-Flat-04670"},
        {DecorationCentroid, IN_INPUT_OR_OUTPUT, "StandaloneSpirv-Flat-04670"},
        {DecorationSample, IN_INPUT_OR_OUTPUT, "StandaloneSpirv-Flat-04670"},
        {DecorationIndex, IN_OUTPUT, ""},
        {DecorationInputAttachmentIndex, IN_UNIFORM_CONSTANT, "StandaloneSpirv-InputAttachmentIndex-06678"},
        {DecorationPerVertexKHR, IN_INPUT, "StandaloneSpirv-PerVertexKHR-06777"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].decoration != decoration)
            continue;
        /* spirv-val lets an untyped variable of any storage class be bound. */
        bool is_free = rows[i].allowed == BOUND && pointer->opcode == OpTypeUntypedPointerKHR;
        if (!is_free && !storage_in(pointer->storage, rows[i].allowed))
            reject_decoration_target(citing(c, rows[i].rule), inst, decoration, inst[Decorate_Target],
                                     arena_format(c->arena, "a variable in %s", storage_set_text(c, rows[i].allowed)));
        return;
    }
}

static void check_decorate(Checker *c, Inst inst)
{
    uint32_t decoration = inst[Decorate_Decoration];
    DecorationRule rule = decoration_rule_of(decoration);
    Inst target = operand_def(c, inst, Decorate_Target);
    if (c->vulkan && (decoration == DecorationGLSLShared || decoration == DecorationGLSLPacked))
        reject(citing(c, "StandaloneSpirv-GLSLShared-04669"), inst, Decorate_Decoration, "Vulkan has no %s layout",
               decoration_name(decoration));
    if (rule.flags & TAKES_IDS)
        reject(c, inst, Decorate_Decoration, "%s takes an id, and so needs OpDecorateId", decoration_name(decoration));
    if (decoration == DecorationFPFastMathMode)
        check_fast_math_mode(c, inst, Decorate_Decoration + 1, inst[Decorate_Decoration + 1]);
    if (inst_opcode(target) == OpDecorationGroup)
        return;
    const char *wanted = wanted_target(c->module, rule.target, target);
    if (decoration == DecorationBuiltIn && inst[Decorate_Decoration + 1] == BuiltInWorkgroupSize && c->shader)
        wanted = opcode_is_constant(inst_opcode(target)) ? NULL : "a constant";
    else if (decoration == DecorationBuiltIn)
        wanted = wanted_target(c->module, ON_VARIABLE, target);
    if (wanted)
        reject_decoration_target(c, inst, decoration, inst[Decorate_Target], wanted);
    else if (c->vulkan)
        check_vulkan_storage(c, inst, decoration, result_type(c, target));
}

void check_fast_math_mode(Checker *c, Inst inst, uint32_t operand, uint32_t mode)
{
    enum { NEEDED = FPFastMathModeAllowContract | FPFastMathModeAllowReassoc };
    if (mode & FPFastMathModeAllowTransform && (mode & NEEDED) != NEEDED)
        reject(c, inst, operand, "AllowTransform needs AllowContract and AllowReassoc");
}

static void check_ids_precede_target(Checker *c, Inst inst, uint32_t decoration)
{
    for (uint32_t operand = decoration + 1; operand < inst_size(inst); operand++)
        if (operand_def(c, inst, operand) >= operand_def(c, inst, Decorate_Target))
            reject(c, inst, operand, "%s must be defined before the target %s", id_name(c, inst[operand]),
                   id_name(c, inst[Decorate_Target]));
}

static bool is_descriptor(Type type)
{
    return type_is(type, IMAGE_TYPE | SAMPLER_TYPE | TENSOR_TYPE | ACCELERATION_STRUCTURE_TYPE) ||
           type->opcode == OpTypeBufferEXT;
}

static void check_decorate_id(Checker *c, Inst inst)
{
    enum { VALUE = DecorateId_Decoration + 1 };
    uint32_t decoration = inst[DecorateId_Decoration];
    if (!(decoration_rule_of(decoration).flags & TAKES_IDS)) {
        reject(c, inst, DecorateId_Decoration, "%s needs OpDecorate", decoration_name(decoration));
        return;
    }
    check_ids_precede_target(c, inst, DecorateId_Decoration);
    if (decoration != DecorationArrayStrideIdEXT)
        return;
    Type array = type_by_id(c, inst[DecorateId_Target]);
    uint64_t stride;
    if (!is_any_array(array) || !is_descriptor(array->element))
        reject_decoration_target(c, inst, decoration, inst[DecorateId_Target], "an array of descriptors");
    if (expect_operand(c, inst, VALUE, INT_SCALAR | BITS_32) && known_integer(c, inst[VALUE], &stride) && stride == 0)
        reject(c, inst, VALUE, "the stride cannot be 0");
}

/* The operand is a struct, and the next is one of its members. */
static bool expect_member(Checker *c, Inst inst, uint32_t operand)
{
    Type type = type_by_id(c, inst[operand]);
    if (!expect_defined_by(c, inst, operand, OpTypeStruct))
        return false;
    if (inst[operand + 1] < type->count)
        return true;
    reject(c, inst, operand + 1, "there is no member %u: %s has %u", inst[operand + 1], id_name(c, type->id),
           type->count);
    note_defined(c, type->id);
    return false;
}

static void check_member_decorate(Checker *c, Inst inst)
{
    uint32_t decoration = inst[MemberDecorate_Decoration];
    if (expect_member(c, inst, MemberDecorate_StructureType) && decoration_rule_of(decoration).flags & NO_MEMBER)
        reject(c, inst, MemberDecorate_Decoration, "%s is not for a struct's member", decoration_name(decoration));
}

/* SPV_EXT_descriptor_heap. */
static void check_member_decorate_id(Checker *c, Inst inst)
{
    enum { DECORATION = MemberDecorateIdEXT_Decoration };
    if (!expect_member(c, inst, MemberDecorateIdEXT_StructureType))
        return;
    if (inst[DECORATION] != DecorationOffsetIdEXT) {
        reject(c, inst, DECORATION, "the decoration must be OffsetIdEXT");
        return;
    }
    Type structure = type_by_id(c, inst[MemberDecorateIdEXT_StructureType]);
    expect_operand(c, inst, DECORATION + 1, INT_SCALAR | BITS_32);
    if (!(structure->reaches & (IMAGE_TYPE | SAMPLER_TYPE | TENSOR_TYPE | ACCELERATION_STRUCTURE_TYPE | OTHER_TYPE)))
        reject_decoration_target(c, inst, DecorationOffsetIdEXT, structure->id, "a struct that holds a descriptor");
    check_ids_precede_target(c, inst, DECORATION);
}

static void check_group_decorate(Checker *c, Inst inst)
{
    bool to_members = inst_opcode(inst) == OpGroupMemberDecorate;
    expect_defined_by(c, inst, GroupDecorate_DecorationGroup, OpDecorationGroup);
    for (uint32_t operand = GroupDecorate_Targets; operand < inst_size(inst); operand += to_members ? 2 : 1) {
        if (to_members)
            expect_member(c, inst, operand);
        else if (inst_opcode(operand_def(c, inst, operand)) == OpDecorationGroup)
            reject(c, inst, operand, "the target %s is itself a group", id_name(c, inst[operand]));
    }
}

Rule *annotation_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpDecorate: return check_decorate;
    case OpDecorateId: return check_decorate_id;
    case OpMemberDecorate: return check_member_decorate;
    case OpMemberDecorateIdEXT: return check_member_decorate_id;
    case OpGroupDecorate:
    case OpGroupMemberDecorate: return check_group_decorate;
    default: return NULL;
    }
}
