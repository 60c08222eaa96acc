/* SPIR-V 3.2.20 and 3.3.3: what each decoration may be put on, and with which others.
 *
 * An annotation instruction is checked for its form. What a decoration means for its target is checked later, once for
 * each target, so that those which come through a group are too. */
#include "check/memory/uses.h"

typedef enum Target {
    ON_ANYTHING,
    ON_SPEC_CONSTANT,
    ON_STRUCT,
    ON_STRIDED_TYPE,
    ON_VARIABLE,
    ON_MEMORY_OBJECT,
    ON_MEMBER,
} Target;

enum { NO_MEMBER = 1, TAKES_IDS = 2, REPEATS = 4 };

typedef struct DecorationRule {
    uint16_t decoration;
    uint8_t target; /* When it is not on a member. */
    uint8_t flags;
    uint16_t excludes; /* A decoration that the same target cannot have. */
} DecorationRule;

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

static DecorationRule rule_of(uint32_t decoration)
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

static const char *decoration_name(uint32_t decoration)
{
    return value_name(KindDecoration, decoration);
}

static void reject_target(Checker *c, Inst inst, uint32_t decoration, Id target, const char *wanted)
{
    reject(c, inst, Decorate_Target, "%s is for %s, which %s is not", decoration_name(decoration), wanted,
           id_name(c, target));
    note_defined(c, target);
}

static bool is_memory_object(const Checker *c, Inst target)
{
    Opcode opcode = inst_opcode(target);
    return (inst_is_variable(target) || opcode == OpFunctionParameter || opcode == OpRawAccessChainNV ||
            opcode == OpBufferPointerEXT) &&
           type_is(result_type(c, target), POINTER_TYPE);
}

/* NULL if the target is of the kind. */
static const char *wanted_target(const Checker *c, Target kind, Inst target)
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
        return type_is(type_by_id(c, inst_result(target)), ARRAY_TYPE | RUNTIME_ARRAY_TYPE | POINTER_TYPE)
                   ? NULL
                   : "an array type or a pointer type";
    case ON_VARIABLE: return inst_is_variable(target) ? NULL : "a variable";
    case ON_MEMORY_OBJECT: return is_memory_object(c, target) ? NULL : "a variable or a pointer parameter";
    default: return "a struct's member";
    }
}

static void check_vulkan_storage(Checker *c, Inst inst, uint32_t decoration, Type pointer)
{
    StorageSet allowed;
    const char *rule = NULL;
    switch (decoration) {
    case DecorationLocation:
    case DecorationComponent:
        allowed = IN_INPUT_OR_OUTPUT | IN_RAY_DATA | IN_SHADER_RECORD | IN_TILE_IMAGE,
        rule = "StandaloneSpirv-Location-06672";
        break;
    case DecorationBinding:
    case DecorationDescriptorSet:
        if (pointer->opcode == OpTypeUntypedPointerKHR)
            return;
        allowed = IN_STORAGE_BUFFER | IN_UNIFORM | IN_UNIFORM_CONSTANT | IN_TILE_ATTACHMENT,
        rule = "StandaloneSpirv-DescriptorSet-06491";
        break;
    case DecorationFlat:
    case DecorationNoPerspective:
    case DecorationCentroid:
    case DecorationSample: allowed = IN_INPUT_OR_OUTPUT, rule = "StandaloneSpirv-Flat-04670"; break;
    case DecorationIndex: allowed = IN_OUTPUT; break;
    case DecorationInputAttachmentIndex:
        allowed = IN_UNIFORM_CONSTANT, rule = "StandaloneSpirv-InputAttachmentIndex-06678";
        break;
    case DecorationPerVertexKHR: allowed = IN_INPUT, rule = "StandaloneSpirv-PerVertexKHR-06777"; break;
    default: return;
    }
    if (!storage_in(pointer->storage, allowed))
        reject_target(citing(c, rule), inst, decoration, inst[Decorate_Target],
                      arena_format(c->arena, "a variable in %s", storage_set_text(c, allowed)));
}

static void check_decorate(Checker *c, Inst inst)
{
    uint32_t decoration = inst[Decorate_Decoration];
    DecorationRule rule = rule_of(decoration);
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
    const char *wanted = wanted_target(c, rule.target, target);
    if (decoration == DecorationBuiltIn && inst[Decorate_Decoration + 1] == BuiltInWorkgroupSize &&
        memory_state(c)->shader)
        wanted = opcode_is_constant(inst_opcode(target)) ? NULL : "a constant";
    else if (decoration == DecorationBuiltIn)
        wanted = wanted_target(c, ON_VARIABLE, target);
    if (wanted)
        reject_target(c, inst, decoration, inst[Decorate_Target], wanted);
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
    if (!(rule_of(decoration).flags & TAKES_IDS)) {
        reject(c, inst, DecorateId_Decoration, "%s needs OpDecorate", decoration_name(decoration));
        return;
    }
    check_ids_precede_target(c, inst, DecorateId_Decoration);
    if (decoration != DecorationArrayStrideIdEXT)
        return;
    Type array = type_by_id(c, inst[DecorateId_Target]);
    uint64_t stride;
    if (!is_any_array(array) || !is_descriptor(array->element))
        reject_target(c, inst, decoration, inst[DecorateId_Target], "an array of descriptors");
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
    if (expect_member(c, inst, MemberDecorate_StructureType) && rule_of(decoration).flags & NO_MEMBER)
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
        reject_target(c, inst, DecorationOffsetIdEXT, structure->id, "a struct that holds a descriptor");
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

/* One decoration on its target. */
typedef struct Site {
    const Annotation *decoration;
    Id id;
    Inst target;
    Type member; /* The member's type, or NULL if the id itself is decorated. */
} Site;

static void reject_site(Checker *c, const Site *site, const char *wanted)
{
    reject_target(c, site->decoration->inst, site->decoration->kind, site->id, wanted);
}

static void check_vulkan_component(Checker *c, Inst inst, uint32_t first, Type type)
{
    enum { COMPONENTS = 4 };
    uint32_t operand = inst_size(inst) - 1;
    while (type->opcode == OpTypeArray)
        type = type->element;
    bool wide = type->width == 64;
    if (!type_is(type, NUMBERS))
        reject(citing(c, "StandaloneSpirv-Component-10583"), inst, WHOLE_INST,
               "Component is for scalars and vectors of numbers, not %s", a_type(c, type));
    else if (first >= COMPONENTS)
        reject(citing(c, "StandaloneSpirv-Component-04920"), inst, operand, "a location's last component is 3");
    else if (wide && type->count > 2)
        reject(citing(c, "StandaloneSpirv-Component-07703"), inst, WHOLE_INST,
               "%s fills a location, and so cannot have a Component", a_type(c, type));
    else if (wide && first % 2)
        reject(citing(c, "StandaloneSpirv-Component-04923"), inst, operand, "%s must start at an even component",
               a_type(c, type));
    else if (type->width > 8 && first + type->count * (wide ? 2 : 1) > COMPONENTS)
        reject(citing(c, wide ? "StandaloneSpirv-Component-04922" : "StandaloneSpirv-Component-04921"), inst, operand,
               "from component %u, %s does not fit in its location", first, a_type(c, type));
}

static void check_component(Checker *c, const Site *site)
{
    Type type = result_type(c, site->target);
    bool is_interface = inst_opcode(site->target) == OpVariable && storage_in(type->storage, IN_INPUT_OR_OUTPUT);
    if (!site->member && !is_interface && inst_opcode(site->target) != OpFunctionParameter)
        reject_site(c, site, "an Input or Output variable");
    else if (c->vulkan)
        check_vulkan_component(c, site->decoration->inst, site->decoration->operands[0],
                               site->member ? site->member : type->element);
}

static void check_rounding_mode(Checker *c, const Site *site)
{
    Opcode opcode = inst_opcode(site->target);
    uint32_t mode = site->decoration->operands[0];
    if (memory_state(c)->shader && opcode != OpFConvert)
        reject_site(c, site, "the result of an OpFConvert");
    else if (has_capability(c, CapabilityKernel) && opcode != OpFConvert &&
             !(opcode >= OpConvertFToU && opcode <= OpConvertUToF))
        reject_site(c, site, "a conversion to or from floats");
    else if (c->vulkan && mode != FPRoundingModeRTE && mode != FPRoundingModeRTZ)
        reject(citing(c, "StandaloneSpirv-FPRoundingMode-04675"), site->decoration->inst, Decorate_Decoration + 1,
               "Vulkan rounds by RTE or RTZ only");
}

static bool is_writable_resource(const Checker *c, Inst object)
{
    Type pointer = result_type(c, object);
    Type data = without_array(inst_is_variable(object) ? variable_type(c, object) : pointer->element);
    switch (pointer->storage) {
    case StorageClassUniform: return data == NO_TYPE || is_block(c, data);
    case StorageClassStorageBuffer: return data == NO_TYPE || decorated(c, data->id, DecorationBlock);
    case StorageClassUniformConstant:
        return data->opcode == OpTypeTensorARM || (data->opcode == OpTypeImage && data->inst[TypeImage_Sampled] == 2);
    default: return pointer->storage == StorageClassTileAttachmentQCOM;
    }
}

static void check_access_decoration(Checker *c, const Site *site)
{
    Opcode opcode = inst_opcode(site->target);
    uint32_t storage = result_type(c, site->target)->storage;
    bool read_only = site->decoration->kind == DecorationNonWritable, may_be_local = read_only && c->minor >= 4;
    if (site->member || opcode == OpRawAccessChainNV)
        return;
    if (opcode == OpBufferPointerEXT) {
        if (read_only && storage == StorageClassUniform)
            reject_site(c, site, "a buffer that could be written");
    } else if (!(may_be_local && inst_is_variable(site->target) && storage_in(storage, IN_INVOCATION)) &&
               !(is_memory_object(c, site->target) && is_writable_resource(c, site->target))) {
        reject_site(c, site,
                    may_be_local ? "a block, a storage image, a tensor, or a Private or Function variable"
                                 : "a block, a storage image or a tensor");
    }
}

static void check_uniform(Checker *c, const Site *site)
{
    Type type = result_type(c, site->target);
    if (type == NO_TYPE || type->opcode == OpTypeVoid)
        reject_site(c, site, "an object");
    else if (site->decoration->kind == DecorationUniformId)
        check_execution_scope(c, site->decoration->inst, DecorateId_Decoration + 1);
}

static void check_wrapping(Checker *c, const Site *site)
{
    switch (inst_opcode(site->target)) {
    case OpIAdd:
    case OpISub:
    case OpIMul:
    case OpShiftLeftLogical:
    case OpSNegate:
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: break;
    default: reject_site(c, site, "an integer addition, subtraction, multiplication, negation or left shift");
    }
}

/* SPV_KHR_float_controls2 replaces these two. */
static void check_old_fast_math(Checker *c, const Site *site)
{
    bool is_old =
        site->decoration->kind == DecorationNoContraction || site->decoration->operands[0] & FPFastMathModeFast;
    if (is_old && has_capability(c, CapabilityFloatControls2) &&
        reach_of(c, site->target).models & USED_WITH_FAST_MATH_DEFAULT)
        reject(c, site->decoration->inst, Decorate_Decoration,
               "%s is used by an entry point with FPFastMathDefault, and so cannot be NoContraction or Fast",
               id_name(c, site->id));
}

static void check_meaning(Checker *c, const Site *site)
{
    switch (site->decoration->kind) {
    case DecorationComponent: check_component(c, site); break;
    case DecorationFPRoundingMode: check_rounding_mode(c, site); break;
    case DecorationNonReadable:
    case DecorationNonWritable: check_access_decoration(c, site); break;
    case DecorationUniform:
    case DecorationUniformId: check_uniform(c, site); break;
    case DecorationNoSignedWrap:
    case DecorationNoUnsignedWrap: check_wrapping(c, site); break;
    case DecorationNoContraction:
    case DecorationFPFastMathMode: check_old_fast_math(c, site); break;
    case DecorationBlock:
    case DecorationBufferBlock:
        if (inst_opcode(site->target) != OpTypeStruct)
            reject_site(c, site, "a struct type");
        break;
    case DecorationLocation:
        if (!site->member && inst_opcode(site->target) != OpVariable)
            reject_site(c, site, "a typed variable or a struct's member");
        break;
    case DecorationRelaxedPrecision:
        if (!site->member && type_by_id(c, site->id) != NO_TYPE)
            reject_site(c, site, "an object, a function or a struct's member");
        break;
    case DecorationCoherent:
    case DecorationVolatile:
        if (c->memory_model == MemoryModelVulkan)
            reject(c, site->decoration->inst, WHOLE_INST, "the Vulkan memory model has memory operands in place of %s",
                   decoration_name(site->decoration->kind));
        break;
    default: break;
    }
}

/* Decorations that come through groups, or have ids or strings, may repeat. */
static bool is_plain(const Annotation *decoration, Id target)
{
    Opcode opcode = inst_opcode(decoration->inst);
    return decoration->inst[Decorate_Target] == target &&
           (opcode == OpDecorate || opcode == OpMemberDecorate || opcode == OpMemberDecorateIdEXT);
}

static void check_company(Checker *c, const AnnotationList *list, const Annotation *decoration, Id target)
{
    DecorationRule rule = rule_of(decoration->kind);
    const Annotation *same = rule.flags & REPEATS ? decoration : annotation_find(list, decoration->kind);
    const Annotation *other = same != decoration ? same : rule.excludes ? annotation_find(list, rule.excludes) : NULL;
    if (!other || !is_plain(decoration, target) || !is_plain(other, target))
        return;
    if (other == same)
        reject(c, decoration->inst, WHOLE_INST, "%s has the decoration %s twice", id_name(c, target),
               decoration_name(decoration->kind));
    else
        reject(c, decoration->inst, WHOLE_INST, "%s cannot have both %s and %s", id_name(c, target),
               decoration_name(decoration->kind), decoration_name(other->kind));
    add_note(c, other->inst, "%s is given here", decoration_name(other->kind));
}

static void check_list(Checker *c, const AnnotationList *list, Site site)
{
    EACH_ANNOTATION(decoration, list) {
        if (is_broken(c, decoration->inst))
            continue;
        site.decoration = decoration;
        check_meaning(c, &site);
        if (list->first != list->last)
            check_company(c, list, decoration, site.id);
    }
}

/* SPIR-V 2.16.1: a function is imported or has a body. */
static void check_linkage(Checker *c, const Function *function)
{
    Linkage linkage = linkage_of(c->annotations, function->id);
    bool imported = linkage.present && linkage.type == LinkageTypeImport;
    if (imported == (function->block_count > 0))
        reject(c, function->inst, WHOLE_INST,
               imported ? "%s has a body, and so cannot have Import linkage"
                        : "%s has no body, and so needs Import linkage",
               id_name(c, function->id));
}

void check_decorations(Checker *c)
{
    VEC_EACH(Annotated, annotated, &c->annotations->targets) {
        Site site = {.id = annotated->id, .target = id_def(c->module, annotated->id)};
        if (inst_opcode(site.target) == OpDecorationGroup) {
            EACH_ANNOTATION(decoration, &annotated->decorations)
                check_company(c, &annotated->decorations, decoration, site.id);
            continue;
        }
        check_list(c, &annotated->decorations, site);
        for (uint32_t i = 0; i < annotated->member_count; i++) {
            site.member = member_type(c, type_by_id(c, site.id), i);
            check_list(c, &annotated->members[i].decorations, site);
        }
    }
    EACH_FUNCTION(function, &c->functions)
        check_linkage(c, function);
}
