/* SPIR-V 3.2.20: what a decoration means for its target, and which others it may stand with. This is checked once for
 * each target, not for each instruction, so that decorations which come through a group are checked too. */
#include "spirv/validate/interface/decorations.h"

/* One decoration on its target. */
typedef struct DecorationSite {
    const Annotation *decoration;
    Id id;
    Inst target;
    Type member; /* The member's type, or NULL if the id itself is decorated. */
} DecorationSite;

static void reject_site(Checker *c, const DecorationSite *site, const char *wanted)
{
    reject_decoration_target(c, site->decoration->inst, site->decoration->kind, site->id, wanted);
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

static void check_component(Checker *c, const DecorationSite *site)
{
    Type type = result_type(c, site->target);
    bool is_interface = inst_opcode(site->target) == OpVariable && storage_in(type->storage, IN_INPUT_OR_OUTPUT);
    if (!site->member && !is_interface && inst_opcode(site->target) != OpFunctionParameter)
        reject_site(c, site, "an Input or Output variable");
    else if (c->vulkan)
        check_vulkan_component(c, site->decoration->inst, site->decoration->operands[0],
                               site->member ? site->member : type->element);
}

static void check_rounding_mode(Checker *c, const DecorationSite *site)
{
    Opcode opcode = inst_opcode(site->target);
    uint32_t mode = site->decoration->operands[0];
    if (c->shader && opcode != OpFConvert)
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
    case StorageClassUniform: return data == NO_TYPE || data->is_block;
    case StorageClassStorageBuffer: return data == NO_TYPE || decorated(c, data->id, DecorationBlock);
    case StorageClassUniformConstant:
        return data->opcode == OpTypeTensorARM ||
               (data->opcode == OpTypeImage && data->inst[TypeImage_Sampled] == SAMPLED_AS_STORAGE);
    default: return pointer->storage == StorageClassTileAttachmentQCOM;
    }
}

static void check_access_decoration(Checker *c, const DecorationSite *site)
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

static void check_uniform(Checker *c, const DecorationSite *site)
{
    Type type = result_type(c, site->target);
    if (type == NO_TYPE || type->opcode == OpTypeVoid)
        reject_site(c, site, "an object");
    else if (site->decoration->kind == DecorationUniformId)
        check_execution_scope(c, site->decoration->inst, DecorateId_Decoration + 1);
}

static void check_wrapping(Checker *c, const DecorationSite *site)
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
static void check_old_fast_math(Checker *c, const DecorationSite *site)
{
    bool is_old =
        site->decoration->kind == DecorationNoContraction || site->decoration->operands[0] & FPFastMathModeFast;
    if (is_old && has_capability(c, CapabilityFloatControls2) &&
        reach_of(c, site->target).models & USED_WITH_FAST_MATH_DEFAULT)
        reject(c, site->decoration->inst, Decorate_Decoration,
               "%s is used by an entry point with FPFastMathDefault, and so cannot be NoContraction or Fast",
               id_name(c, site->id));
}

static void check_meaning(Checker *c, const DecorationSite *site)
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
    DecorationRule rule = decoration_rule_of(decoration->kind);
    const Annotation *same = rule.flags & REPEATS ? decoration : annotation_find(list, decoration->kind);
    const Annotation *excluded = rule.excludes ? annotation_find(list, rule.excludes) : NULL;
    const Annotation *other = same != decoration ? same : excluded;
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

static void check_list(Checker *c, const AnnotationList *list, DecorationSite site)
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
        DecorationSite site = {.id = annotated->id, .target = id_def(c->module, annotated->id)};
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
