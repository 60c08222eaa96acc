/* Reads a valid module into the optimizer: what its modes allow, its globals, and its functions as graphs. */
#include "spirv/optimize/passes.h"
#include "spirv/transform/groups.h"

#include <whorl/grammar.h>

_Static_assert(sizeof(OptNode) <= CACHE_LINE, "see OptNode");

typedef struct CodeLoader {
    Optimizer *o;
    uint32_t *words; /* A copy of the module's, from its first function on. */
    OptNode *spare;  /* A node for each instruction that is still to come. */
    OptFunction *function;
    OptBlock *block;
    OptNode *last_leader; /* The block's last phi or variable, or else its label. */
    VEC(Inst) early;      /* Debug instructions among the parameters, which go to the first block. */
    OptLocation location;
    bool is_location_new, has_void_code;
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
    if (opcode_is_type(node->opcode) && is_volatile(o, node->id))
        node->traits |= TRAIT_VOLATILE;
    else if (inst_is_variable(inst))
        node->traits = variable_traits(o, node);
    o->has_sampled_images |= node->opcode == OpTypeSampledImage;
    o->has_privates |= opt_is_private_variable(node);
}

static void read_decorations(const Optimizer *o, OptNode *node)
{
    EACH_ANNOTATION(annotation, decorations_of(o->annotations, node->id)) {
        switch (annotation->kind) {
#define DECORATION_CASE(flag, decoration)                                                                              \
    case decoration: node->decorations |= flag; break;
            OPT_DECORATIONS(DECORATION_CASE)
#undef DECORATION_CASE
        default: node->traits |= TRAIT_DECORATED;
        }
    }
    if (opt_is_decorated(node) && is_volatile(o, node->id))
        node->traits |= TRAIT_VOLATILE;
}

/* A debug instruction's result means nothing, but may be named. That use gets its first operand, which is a global. */
static void pass_over(Optimizer *o, Inst inst)
{
    o->nodes.items[inst_result(inst)] =
        opt_node(o, inst[inst_size(inst) > ExtInst_Operands ? ExtInst_Operands : ExtInst_Set]);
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
    if (opcode == OpExtInst)
        pass_over(l->o, inst);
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

/* Whether its parameters or its code mean more than they would within a caller. */
static bool has_own_rules(const Optimizer *o, const OptFunction *function)
{
    EACH_ANNOTATION(annotation, decorations_of(o->annotations, function->node.id)) {
        if (annotation->kind != DecorationLinkageAttributes && annotation->kind != DecorationRelaxedPrecision &&
            annotation->kind != DecorationFuncParamAttr)
            return true;
    }
    Linkage linkage = linkage_of(o->annotations, function->node.id);
    VEC_EACH(OptNode *const, parameter, &function->parameters) {
        EACH_ANNOTATION(annotation, decorations_of(o->annotations, (*parameter)->id)) {
            if (annotation->kind == DecorationFuncParamAttr &&
                annotation->operands[0] == FunctionParameterAttributeByVal)
                return true;
        }
        if ((*parameter)->traits & TRAIT_VOLATILE)
            return true;
    }
    return linkage.present && linkage.type != LinkageTypeExport && linkage.type != LinkageTypeLinkOnceODR;
}

static void end_function(CodeLoader *l)
{
    OptFunction *function = l->function;
    uint32_t control = function->node.words[Function_FunctionControl];
    function->is_frozen |= (control & FunctionControlOptNoneEXT) != 0;
    function->must_be_called = control & FunctionControlDontInline || has_own_rules(l->o, function);
    function->reference_count = l->o->references.count - function->first_reference;
    vec_push(l->o->arena, &l->o->functions, function);
    *l = (CodeLoader){.o = l->o, .words = l->words, .spare = l->spare};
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

static bool is_beyond_following(Opcode opcode)
{
    return opcode_is_continuation(opcode) || opcode == OpExtInstWithForwardRefsKHR || opcode == OpLoopControlINTEL ||
           opcode == OpVariableLengthArrayINTEL;
}

static bool is_void_code(const Optimizer *o, const OptNode *node)
{
    return node->block && opt_type_opcode(o, node->type) == OpTypeVoid;
}

/* The validator lets some instructions name a void result, and a non-semantic one a block. Nothing could take the place
 * of either, once it is inlined, removed or joined to another. */
static bool names_no_value(const CodeLoader *l, const OptNode *node)
{
    bool is_extended = node->opcode == OpExtInst;
    if (!is_extended && !l->has_void_code)
        return false;
    OPT_EACH_OPERAND(index, node) {
        if (is_void_code(l->o, opt_operand(l->o, node, index)) ||
            (is_extended && id_opcode(l->o->module, node->words[index]) == OpLabel))
            return true;
    }
    return false;
}

/* The validator takes a function for a value of the type that it returns, but only as an argument. Inlining would put
 * it among other operands. */
static void load_references(CodeLoader *l, const OptNode *node)
{
    uint32_t earlier = l->o->references.count;
    opt_add_references(l->o, node);
    l->function->is_frozen |= node->opcode == OpFunctionCall && l->o->references.count > earlier + 1;
}

static OptNode *make_room(CodeLoader *l, Opcode opcode)
{
    if (opcode == OpLabel)
        return &(l->block = NEW(l->o->arena, OptBlock))->label;
    if (opcode != OpFunction)
        return l->spare++;
    l->function = NEW(l->o->arena, OptFunction);
    l->function->first_reference = l->o->references.count;
    return &l->function->node;
}

static void load_code(CodeLoader *l, Inst inst)
{
    Optimizer *o = l->o;
    Opcode opcode = inst_opcode(inst);
    OptNode *node = make_room(l, opcode);
    *node = (OptNode){.block = l->block, .location = current_location(l)};
    opt_define(o, node, l->words + (inst - o->module->code), inst_kinds(o->module, inst));
    if (node->id)
        read_decorations(o, node);
    switch (opcode) {
    case OpFunction: break;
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
        l->function->is_frozen |= is_beyond_following(opcode) || names_no_value(l, node);
        l->has_void_code |= is_void_code(o, node);
        if (node->effects & EFFECT_WRITES && opcode != OpStore)
            load_references(l, node);
        if (opcode_is_terminator(opcode))
            l->location = (OptLocation){0};
    }
}

/* Whether it is a debug instruction that is never reached, or that gives a function as a variable's value. */
static bool describes_nothing(const CodeLoader *l, Inst inst)
{
    const Module *module = l->o->module;
    if (l->block && opcode_is_terminator(l->block->label.previous->opcode))
        return true;
    uint32_t number = inst[ExtInst_Instruction];
    if ((number != ShaderDebug_DebugValue && number != ShaderDebug_DebugDeclare) ||
        !set_is_debug(id_set(module, inst[ExtInst_Set])))
        return false;
    EACH_ID_USE(index, module, inst) {
        if (id_opcode(module, inst[index]) == OpFunction)
            return true;
    }
    return false;
}

/* The validator lets debug instructions stand outside a function's blocks. */
static void load_in_function(CodeLoader *l, Inst inst)
{
    bool is_extended = opcode_is_extended(inst_opcode(inst));
    if (is_extended && describes_nothing(l, inst))
        pass_over(l->o, inst);
    else if (is_extended && !l->block)
        vec_push(l->o->arena, &l->early, inst);
    else
        load_code(l, inst);
    if (l->early.count && l->block) {
        VEC_EACH(Inst, early, &l->early)
            load_code(l, *early);
        l->early.count = 0;
    }
}

static bool annotates_with_code(const Module *module, Inst inst)
{
    enum { TARGET = 1 };
    Opcode opcode = inst_opcode(inst);
    if (opcode != OpDecorateId && opcode != OpMemberDecorateIdEXT && opcode != OpExecutionModeId)
        return false;
    EACH_ID_USE(index, module, inst) {
        if (index != TARGET && id_def(module, inst[index]) >= module->code)
            return true;
    }
    return false;
}

/* A non-semantic instruction outside functions may name any id before it, even one within a function. The validator
 * lets the operand of a decoration or a mode do so too. */
static bool is_code_named_outside(const Optimizer *o)
{
    EACH_DECLARATION(inst, o->module) {
        if (annotates_with_code(o->module, inst))
            return true;
    }
    for (Section section = SECTION_GLOBALS; section <= SECTION_TRAILER; section++) {
        EACH_NODE(global, o->b, section) {
            const OptNode *node = opt_node(o, inst_result(global->words));
            if (!opcode_is_extended(node->opcode))
                continue;
            OPT_EACH_OPERAND(index, node) {
                if (!built_node(o->b, node->words[index]) && id_opcode(o->module, node->words[index]) != OpFunction)
                    return true;
            }
        }
    }
    return false;
}

bool opt_load(Optimizer *o, const Module *module)
{
    assert(module->dense_count >= module->bound);
    o->module = module;
    o->annotations = nameless_annotations_of(o->arena, module);
    /* Globals keep their groups, but the writer decorates code directly. */
    drop_misplaced_group_decorations(o->annotations, module->code);
    o->b = builder_from_globals(o->job, module);
    read_modes(o);

    OptNode *nothing = &NEW(o->arena, OptType)->node;
    nothing->words = (uint32_t *)NO_INST;
    vec_reserve(o->arena, &o->nodes, (size_t)module->bound + module->bound / 2);
    while (o->nodes.count < module->bound)
        o->nodes.items[o->nodes.count++] = nothing;
    vec_push(o->arena, &o->locations, (OptLocation){0});

    CodeLoader l = {.o = o};
    size_t left = module->inst_count;
    EACH_GLOBAL(inst, module) {
        left--;
        if (inst_result(inst))
            load_global(o, inst);
    }
    l.words = arena_copy(o->arena, module->code, (size_t)(module_end(module) - module->code) * sizeof *l.words);
    for (Inst inst = module->code; inst < module_end(module); inst = inst_next(inst))
        left -= inst_opcode(inst) == OpLabel || inst_opcode(inst) == OpFunction || inst_opcode(inst) == OpFunctionEnd;
    l.spare = (OptNode *)align_up((uintptr_t)arena_alloc(o->arena, left * sizeof(OptNode) + CACHE_LINE), CACHE_LINE);
    EACH_INST_IN(inst, module->code, module_end(module)) {
        if (inst_opcode(inst) == OpFunctionEnd)
            end_function(&l);
        else if (inst_opcode(inst) == OpNop || read_location(&l, inst))
            continue;
        else if (l.function || inst_opcode(inst) == OpFunction)
            load_in_function(&l, inst);
        else
            load_global(o, inst);
    }
    return !is_code_named_outside(o);
}
