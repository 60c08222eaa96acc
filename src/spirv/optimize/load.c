/* Reads a valid module into the optimizer: what its modes allow, its globals, and its functions as graphs. */
#include "spirv/optimize/globals.h"

#include <whorl/grammar.h>

typedef struct CodeLoader {
    Optimizer *o;
    uint32_t *words; /* A copy of the module's, from its first function on. */
    OptNode *spare;  /* A node for each instruction that is still to come. */
    OptFunction *function;
    OptBlock *block;
    OptNode *last_leader; /* The block's last phi or variable, or else its label. */
    OptLocation location;
    bool is_location_new, has_void_call;
} CodeLoader;

bool opt_declares(const Optimizer *o, uint32_t capability)
{
    for (Inst inst = module_begin(o->module); inst_opcode(inst) == OpCapability; inst = inst_next(inst)) {
        if (whorl_capability_implies(inst[Capability_Capability], capability))
            return true;
    }
    return false;
}

/* Vulkan's "Precision and Operation of SPIR-V Instructions" lets a shader's arithmetic be regrouped, and assume that it
 * meets no NaN, infinity or negative zero, unless a mode or a decoration says otherwise. OpenCL follows IEEE 754. */
static void read_modes(Optimizer *o)
{
    o->is_structured = opt_declares(o, CapabilityShader);
    uint32_t addressing = inst_at(o->annotations->memory_model, MemoryModel_AddressingModel);
    o->has_addresses = addressing == AddressingModelPhysical32 || addressing == AddressingModelPhysical64;
    o->freedoms = o->is_structured ? IGNORE_NANS | IGNORE_ZERO_SIGN | REGROUP : EXACT;
    EACH_NODE(node, o->b, SECTION_CAPABILITIES) {
        switch (node->words[Capability_Capability]) {
        case CapabilityRoundingModeRTZ:
        case CapabilityDenormFlushToZero:
        case CapabilityRoundToInfinityINTEL:
        case CapabilityFloatingPointModeINTEL:
        case CapabilityFunctionFloatControlINTEL: o->has_float_modes = true; FALLTHROUGH;
        case CapabilitySignedZeroInfNanPreserve:
        case CapabilityRoundingModeRTE:
        case CapabilityDenormPreserve:
        case CapabilityFloatControls2:
        case CapabilityKernel: o->freedoms = EXACT; break;
        default: break;
        }
    }
    EACH_NODE(node, o->b, SECTION_ANNOTATIONS) {
        Opcode opcode = inst_opcode(node->words);
        uint32_t decoration = opcode == OpDecorate         ? node->words[Decorate_Decoration]
                              : opcode == OpMemberDecorate ? node->words[MemberDecorate_Decoration]
                                                           : UINT32_MAX;
        o->has_volatile_memory |= decoration == DecorationVolatile || decoration == DecorationCoherent;
        /* Two shaders that compute an invariant output alike must agree, whatever else they hold. */
        if (decoration == DecorationInvariant)
            o->freedoms = EXACT;
    }
}

static bool is_only_stored(const Optimizer *o, const OptNode *type)
{
    uint32_t width = opt_type_width(o, type->id);
    if (type->opcode == OpTypeInt && (width == 8 || width == 16))
        return !opt_declares(o, width == 8 ? CapabilityInt8 : CapabilityInt16);
    return type->opcode == OpTypeFloat && width < 32 &&
           (opt_size(type) > TypeFloat_FloatingPointEncoding || !opt_declares(o, CapabilityFloat16));
}

static bool is_volatile(const Optimizer *o, Id id)
{
    return o->has_volatile_memory && (has_decoration_anywhere(o->annotations, id, DecorationVolatile) ||
                                      has_decoration_anywhere(o->annotations, id, DecorationCoherent));
}

static uint8_t variable_traits(const Optimizer *o, const OptNode *variable)
{
    Id data = variable_data_type(o->module, variable->words);
    uint32_t built_in = decoration_value(o->annotations, variable->id, DecorationBuiltIn, UINT32_MAX);
    if (is_volatile(o, variable->id) || built_in == BuiltInHelperInvocation || built_in == BuiltInRayTmaxKHR)
        return TRAIT_VOLATILE;
    switch (variable->words[Variable_StorageClass]) {
    case StorageClassInput:
    case StorageClassUniformConstant:
    case StorageClassPushConstant:
    case StorageClassShaderRecordBufferKHR: return TRAIT_READ_ONLY;
    case StorageClassUniform:
        return has_decoration(o->annotations, type_without_arrays(o->module, data), DecorationBlock) ? TRAIT_READ_ONLY
                                                                                                     : 0;
    default: return 0;
    }
}

static void load_global(Optimizer *o, Inst inst)
{
    OptNode *node = opt_adopt(o, inst_result(inst), inst_kinds(o->module, inst));
    if (opcode_is_type(node->opcode))
        node->traits |=
            (is_only_stored(o, node) ? TRAIT_NO_VALUES : 0) | (is_volatile(o, node->id) ? TRAIT_VOLATILE : 0);
    else if (inst_is_variable(inst))
        node->traits = variable_traits(o, node);
    o->has_sampled_images |= node->opcode == OpTypeSampledImage;
}

static void read_decorations(const Optimizer *o, OptNode *node)
{
    EACH_ANNOTATION(annotation, decorations_of(o->annotations, node->id)) {
        switch (annotation->kind) {
#define DECORATION_CASE(flag, decoration)                                                                              \
    case decoration: node->decorations |= flag; break;
            OPT_DECORATIONS(DECORATION_CASE)
#undef DECORATION_CASE
        default: node->decorated_as = node->id;
        }
    }
    if (node->decorated_as && is_volatile(o, node->id))
        node->traits |= TRAIT_VOLATILE;
}

/* Says whether the instruction only sets the location of those that follow. */
static bool read_location(CodeLoader *l, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    Kind set = opcode == OpExtInst ? id_set(l->o->module, inst[ExtInst_Set]) : KindOp;
    uint32_t number = set_is_debug(set) ? inst[ExtInst_Instruction] : ShaderDebug_DebugInfoNone;
    if (opcode_is_line(opcode)) {
        l->location.line = opcode == OpLine ? inst : NULL;
    } else if (set == KindShaderDebug && (number == ShaderDebug_DebugLine || number == ShaderDebug_DebugNoLine)) {
        l->location.debug_line = number == ShaderDebug_DebugLine ? inst : NULL;
    } else if (number == ShaderDebug_DebugScope || number == ShaderDebug_DebugNoScope) {
        l->location.scope = number == ShaderDebug_DebugScope ? inst : NULL;
        l->o->has_debug_scopes = true;
        l->location.inlined_at = inst_at(inst, ShaderDebug_DebugScope_InlinedAt);
    } else {
        return false;
    }
    /* Its result means nothing, but may be named. That use gets the scope or the source, which stay. */
    if (opcode == OpExtInst)
        l->o->nodes.items[inst_result(inst)] =
            opt_node(l->o, inst[inst_size(inst) > ExtInst_Operands ? ExtInst_Operands : ExtInst_Set]);
    return l->is_location_new = true;
}

static uint32_t current_location(CodeLoader *l)
{
    Optimizer *o = l->o;
    if (!l->location.line && !l->location.debug_line && !l->location.scope)
        return 0;
    if (l->is_location_new)
        vec_push(o->arena, &o->locations, l->location);
    l->is_location_new = false;
    return o->locations.count - 1;
}

static void start_function(CodeLoader *l, OptNode *node)
{
    Optimizer *o = l->o;
    vec_push(o->arena, &o->functions, (OptFunction){.node = node});
    *map_at(o->arena, &o->function_indices, node->id) = o->functions.count;
    l->function = &vec_last(&o->functions);
    l->function->is_frozen = node->words[Function_FunctionControl] & FunctionControlOptNoneEXT;
}

static void start_block(CodeLoader *l)
{
    OptFunction *function = l->function;
    OptNode *label = l->last_leader = &l->block->label;
    label->previous = label->next = label;
    label->location = 0;
    vec_push(l->o->arena, &function->blocks, l->block);
    if (function->entry)
        return;
    function->entry = l->block;
    VEC_EACH(OptNode *, parameter, &function->parameters)
        (*parameter)->block = l->block;
}

static bool is_beyond_following(const OptNode *node)
{
    return opcode_is_continuation(node->opcode) || node->opcode == OpExtInstWithForwardRefsKHR ||
           node->opcode == OpLoopControlINTEL || node->opcode == OpVariableLengthArrayINTEL;
}

static bool is_void_call(const Optimizer *o, const OptNode *node)
{
    return node->opcode == OpFunctionCall && opt_type_opcode(o, node->type) == OpTypeVoid;
}

/* The validator lets some instructions name one, and nothing could take its place if it were inlined. */
static bool names_void_call(const Optimizer *o, const OptNode *node)
{
    OPT_EACH_OPERAND(index, node) {
        if (is_void_call(o, opt_operand(o, node, index)))
            return true;
    }
    return false;
}

static void load_code(CodeLoader *l, Inst inst)
{
    Optimizer *o = l->o;
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpLabel)
        l->block = NEW(o->arena, OptBlock);
    OptNode *node = opcode == OpLabel ? &l->block->label : l->spare++;
    *node = (OptNode){.block = l->block, .location = current_location(l)};
    opt_define(o, node, l->words + (inst - o->module->code), inst_kinds(o->module, inst));
    if (node->id)
        read_decorations(o, node);
    switch (opcode) {
    case OpFunction: start_function(l, node); break;
    case OpFunctionParameter: vec_push(o->arena, &l->function->parameters, node); break;
    case OpLabel: start_block(l); break;
    case OpSelectionMerge:
    case OpLoopMerge: l->block->merge = node; break;
    case OpPhi:
    case OpVariable:
    case OpUntypedVariableKHR:
        opt_insert(l->last_leader->next, node);
        l->last_leader = node;
        break;
    default:
        opt_insert(&l->block->label, node);
        l->function->is_frozen |= is_beyond_following(node) || (l->has_void_call && names_void_call(o, node));
        l->has_void_call |= is_void_call(o, node);
        if (opcode_is_terminator(opcode))
            l->location = (OptLocation){0};
    }
}

void opt_load(Optimizer *o, const Module *module)
{
    assert(module->dense_count >= module->bound);
    o->module = module;
    o->annotations = annotations_of(o->arena, module);
    o->b = builder_from_globals(o->job, module);
    read_modes(o);

    OptNode *nothing = NEW(o->arena, OptNode);
    nothing->words = (uint32_t *)NO_INST;
    vec_reserve(o->arena, &o->nodes, (size_t)module->bound + module->bound / 2);
    while (o->nodes.count < module->bound)
        o->nodes.items[o->nodes.count++] = nothing;
    vec_push(o->arena, &o->locations, (OptLocation){0});

    CodeLoader l = {.o = o};
    uint32_t left = module->inst_count;
    EACH_GLOBAL(inst, module) {
        left--;
        if (inst_result(inst))
            load_global(o, inst);
    }
    l.words = arena_copy(o->arena, module->code, (size_t)(module_end(module) - module->code) * sizeof *l.words);
    l.spare = NEW_UNSET(o->arena, OptNode, left);
    EACH_INST_IN(inst, module->code, module_end(module)) {
        if (inst_opcode(inst) == OpFunctionEnd)
            l = (CodeLoader){.o = o, .words = l.words, .spare = l.spare};
        else if (inst_opcode(inst) == OpNop || read_location(&l, inst))
            continue;
        else if (l.function || inst_opcode(inst) == OpFunction)
            load_code(&l, inst);
        else
            load_global(o, inst);
    }
}
