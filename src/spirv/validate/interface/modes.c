/* SPIR-V 3.3.5: the memory model, entry points and execution modes. */
#include "spirv/validate/memory/state.h"

enum { FIRST_OPERAND = ExecutionMode_Mode + 1 };

/* Of these modes an entry point has at most one. */
typedef enum ModeGroup {
    GROUP_NONE,
    GROUP_ORIGIN,
    GROUP_DEPTH,
    GROUP_INTERLOCK,
    GROUP_FRONT_STENCIL,
    GROUP_BACK_STENCIL,
    GROUP_SPACING,
    GROUP_VERTEX_ORDER,
    GROUP_INPUT,
    GROUP_OUTPUT,
    GROUP_VERTEX_COUNT,
    GROUP_PRIMITIVE_COUNT,
    GROUP_COUNT,
} ModeGroup;

/* The execution models that must have a mode of the group. */
static const ModelSet groups_needed[GROUP_COUNT] = {
    [GROUP_ORIGIN] = MODEL_FRAGMENT,
    [GROUP_INPUT] = MODEL_GEOMETRY,
    [GROUP_OUTPUT] = MODEL_GEOMETRY | MODEL_MESH_EXT,
    [GROUP_VERTEX_COUNT] = MODEL_MESH_EXT,
    [GROUP_PRIMITIVE_COUNT] = MODEL_MESH_EXT,
};

typedef struct ModeRule {
    uint16_t mode;
    uint8_t group;
    ModelSet models;
} ModeRule;

#define MODE(name, models, group) {ExecutionMode##name, GROUP_##group, models}

static const ModeRule mode_rules[] = {
    MODE(LocalSize, MODEL_KERNEL | MODELS_COMPUTING, NONE),
    MODE(LocalSizeId, MODEL_KERNEL | MODELS_COMPUTING, NONE),
    MODE(OriginUpperLeft, MODEL_FRAGMENT, ORIGIN),
    MODE(OriginLowerLeft, MODEL_FRAGMENT, ORIGIN),
    MODE(PixelCenterInteger, MODEL_FRAGMENT, NONE),
    MODE(EarlyFragmentTests, MODEL_FRAGMENT, NONE),
    MODE(EarlyAndLateFragmentTestsAMD, MODEL_FRAGMENT, NONE),
    MODE(PostDepthCoverage, MODEL_FRAGMENT, NONE),
    MODE(DepthReplacing, MODEL_FRAGMENT, NONE),
    MODE(DepthGreater, MODEL_FRAGMENT, DEPTH),
    MODE(DepthLess, MODEL_FRAGMENT, DEPTH),
    MODE(DepthUnchanged, MODEL_FRAGMENT, DEPTH),
    MODE(StencilRefReplacingEXT, MODEL_FRAGMENT, NONE),
    MODE(StencilRefUnchangedFrontAMD, MODEL_FRAGMENT, FRONT_STENCIL),
    MODE(StencilRefGreaterFrontAMD, MODEL_FRAGMENT, FRONT_STENCIL),
    MODE(StencilRefLessFrontAMD, MODEL_FRAGMENT, FRONT_STENCIL),
    MODE(StencilRefUnchangedBackAMD, MODEL_FRAGMENT, BACK_STENCIL),
    MODE(StencilRefGreaterBackAMD, MODEL_FRAGMENT, BACK_STENCIL),
    MODE(StencilRefLessBackAMD, MODEL_FRAGMENT, BACK_STENCIL),
    MODE(NonCoherentColorAttachmentReadEXT, MODEL_FRAGMENT, NONE),
    MODE(NonCoherentDepthAttachmentReadEXT, MODEL_FRAGMENT, NONE),
    MODE(NonCoherentStencilAttachmentReadEXT, MODEL_FRAGMENT, NONE),
    MODE(PixelInterlockOrderedEXT, MODEL_FRAGMENT, INTERLOCK),
    MODE(PixelInterlockUnorderedEXT, MODEL_FRAGMENT, INTERLOCK),
    MODE(SampleInterlockOrderedEXT, MODEL_FRAGMENT, INTERLOCK),
    MODE(SampleInterlockUnorderedEXT, MODEL_FRAGMENT, INTERLOCK),
    MODE(ShadingRateInterlockOrderedEXT, MODEL_FRAGMENT, INTERLOCK),
    MODE(ShadingRateInterlockUnorderedEXT, MODEL_FRAGMENT, INTERLOCK),
    MODE(RequireFullQuadsKHR, MODEL_FRAGMENT, NONE),
    MODE(QuadDerivativesKHR, MODEL_FRAGMENT | MODEL_COMPUTE, NONE),
    MODE(SpacingEqual, MODELS_TESSELLATION, SPACING),
    MODE(SpacingFractionalEven, MODELS_TESSELLATION, SPACING),
    MODE(SpacingFractionalOdd, MODELS_TESSELLATION, SPACING),
    MODE(VertexOrderCw, MODELS_TESSELLATION, VERTEX_ORDER),
    MODE(VertexOrderCcw, MODELS_TESSELLATION, VERTEX_ORDER),
    MODE(PointMode, MODELS_TESSELLATION, NONE),
    MODE(Quads, MODELS_TESSELLATION, INPUT),
    MODE(Isolines, MODELS_TESSELLATION, INPUT),
    MODE(Triangles, MODELS_TESSELLATION | MODEL_GEOMETRY, INPUT),
    MODE(Invocations, MODEL_GEOMETRY, NONE),
    MODE(InputPoints, MODEL_GEOMETRY, INPUT),
    MODE(InputLines, MODEL_GEOMETRY, INPUT),
    MODE(InputLinesAdjacency, MODEL_GEOMETRY, INPUT),
    MODE(InputTrianglesAdjacency, MODEL_GEOMETRY, INPUT),
    MODE(OutputPoints, MODEL_GEOMETRY | MODELS_MESH, OUTPUT),
    MODE(OutputLineStrip, MODEL_GEOMETRY, OUTPUT),
    MODE(OutputTriangleStrip, MODEL_GEOMETRY, OUTPUT),
    MODE(OutputLinesEXT, MODELS_MESH, OUTPUT),
    MODE(OutputTrianglesEXT, MODELS_MESH, OUTPUT),
    MODE(OutputVertices, MODEL_GEOMETRY | MODELS_TESSELLATION | MODELS_MESH, VERTEX_COUNT),
    MODE(OutputPrimitivesEXT, MODELS_MESH, PRIMITIVE_COUNT),
    MODE(LocalSizeHint, MODEL_KERNEL, NONE),
    MODE(LocalSizeHintId, MODEL_KERNEL, NONE),
    MODE(VecTypeHint, MODEL_KERNEL, NONE),
    MODE(ContractionOff, MODEL_KERNEL, NONE),
};

static ModeRule rule_of(uint32_t mode)
{
    for (size_t i = 0; i < COUNT_OF(mode_rules); i++)
        if (mode_rules[i].mode == mode)
            return mode_rules[i];
    return (ModeRule){.models = MODELS_ALL};
}

static const char *mode_name(uint32_t mode)
{
    return value_name(KindExecutionMode, mode);
}

static void check_memory_model(Checker *c, Inst inst)
{
    bool physical =
        c->addressing_model == AddressingModelPhysical32 || c->addressing_model == AddressingModelPhysical64;
    if (c->memory_model != MemoryModelVulkan && has_capability(c, CapabilityVulkanMemoryModel))
        reject(c, inst, MemoryModel_MemoryModel,
               "with the VulkanMemoryModel capability the memory model must be Vulkan");
    if (c->opencl && !physical)
        reject(c, inst, MemoryModel_AddressingModel, "OpenCL's addressing model is Physical32 or Physical64");
    if (c->opencl && c->memory_model != MemoryModelOpenCL)
        reject(c, inst, MemoryModel_MemoryModel, "in OpenCL the memory model must be OpenCL");
    if (c->vulkan && physical)
        reject(citing(c, "StandaloneSpirv-None-04635"), inst, MemoryModel_AddressingModel,
               "Vulkan's addressing model is Logical or PhysicalStorageBuffer64");
}

static void check_capability(Checker *c, Inst inst)
{
    if (inst[Capability_Capability] == CapabilityCooperativeMatrixKHR && c->shader)
        expect_capability(c, inst, Capability_Capability, CapabilityVulkanMemoryModel,
                          "in a shader, CooperativeMatrixKHR");
}

static void check_fast_math_default(Checker *c, Inst inst)
{
    enum {
        TYPE = FIRST_OPERAND,
        FLAGS,
        KNOWN = (FPFastMathModeAllowTransform << 1) - 1,
    };
    static const uint16_t replaced[] = {ExecutionModeContractionOff, ExecutionModeSignedZeroInfNanPreserve};
    uint64_t flags;
    expect_type(c, inst, TYPE, FLOAT_SCALAR);
    if (!expect_operand(c, inst, FLAGS, INT_SCALAR | BITS_32) || !known_integer(c, inst[FLAGS], &flags))
        expect_defined_by(c, inst, FLAGS, OpConstant);
    else if (flags & ~(uint64_t)KNOWN || flags & FPFastMathModeFast)
        reject(c, inst, FLAGS, "%s must be a mask of fast math modes other than Fast", id_name(c, inst[FLAGS]));
    else
        check_fast_math_mode(c, inst, FLAGS, (uint32_t)flags);
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        if (find_mode(c->annotations, inst[ExecutionMode_EntryPoint], replaced[i]))
            reject(c, inst, ExecutionMode_Mode, "an entry point cannot have both FPFastMathDefault and %s",
                   mode_name(replaced[i]));
}

static void check_mode_operands(Checker *c, Inst inst)
{
    uint32_t mode = inst[ExecutionMode_Mode];
    bool takes_ids = inst_size(inst) > FIRST_OPERAND && kind_is_id((Kind)inst_kinds(c->module, inst)[FIRST_OPERAND]);
    if (takes_ids != (inst_opcode(inst) == OpExecutionModeId))
        reject(c, inst, ExecutionMode_Mode,
               takes_ids ? "%s takes ids, and so needs OpExecutionModeId"
                         : "%s takes no ids, and so needs OpExecutionMode",
               mode_name(mode));
    else if (mode == ExecutionModeFPFastMathDefault)
        check_fast_math_default(c, inst);
    else if (takes_ids && mode != ExecutionModeMaximumRegistersIdINTEL)
        for (uint32_t operand = FIRST_OPERAND; operand < inst_size(inst); operand++)
            if (!is_constant_inst(operand_def(c, inst, operand)))
                reject(c, inst, operand, "%s must be a constant", id_name(c, inst[operand]));
}

static void check_vulkan_mode(Checker *c, Inst inst)
{
    uint32_t mode = inst[ExecutionMode_Mode];
    switch (mode) {
    case ExecutionModeOriginLowerLeft:
    case ExecutionModePixelCenterInteger:
        reject(citing(c, mode == ExecutionModeOriginLowerLeft ? "StandaloneSpirv-OriginLowerLeft-04653"
                                                              : "StandaloneSpirv-PixelCenterInteger-04654"),
               inst, ExecutionMode_Mode, "Vulkan has no %s", mode_name(mode));
        break;
    case ExecutionModeOutputVertices:
    case ExecutionModeOutputPrimitivesEXT:
        if (inst[FIRST_OPERAND] == 0 && has_capability(c, CapabilityMeshShadingEXT))
            reject(citing(c, mode == ExecutionModeOutputVertices ? "StandaloneSpirv-MeshEXT-07330"
                                                                 : "StandaloneSpirv-MeshEXT-07331"),
                   inst, FIRST_OPERAND, "a mesh shader's %s must be above 0", mode_name(mode));
        break;
    case ExecutionModeLocalSizeId:
        if (c->env->client_version < 13 && !has_flag(c, WHORL_ALLOW_LOCALSIZEID))
            reject(c, inst, ExecutionMode_Mode,
                   "LocalSizeId needs Vulkan 1.3, or the maintenance4 feature (--allow-localsizeid)");
        break;
    case ExecutionModeTileShadingRateQCOM:
        for (uint32_t operand = FIRST_OPERAND; operand < FIRST_OPERAND + 2; operand++)
            if (has_several_bits(inst[operand]))
                reject(c, inst, operand, "the rate %u is no power of two", inst[operand]);
        if (find_mode(c->annotations, inst[ExecutionMode_EntryPoint], ExecutionModeLocalSize) ||
            find_mode(c->annotations, inst[ExecutionMode_EntryPoint], ExecutionModeLocalSizeId))
            reject(citing(c, "StandaloneSpirv-TileShadingRateQCOM-10692"), inst, ExecutionMode_Mode,
                   "an entry point cannot have both TileShadingRateQCOM and a local size");
        break;
    default: break;
    }
}

static void check_mode(Checker *c, Inst inst)
{
    uint32_t mode = inst[ExecutionMode_Mode];
    const Function *function = function_by_id(&c->functions, inst[ExecutionMode_EntryPoint]);
    ModelSet models = function ? memory_state(c)->entry_models[function->index] : 0;
    if (!models) {
        reject(c, inst, ExecutionMode_EntryPoint, "%s is no entry point", id_name(c, inst[ExecutionMode_EntryPoint]));
        return;
    }
    check_mode_operands(c, inst);
    ModelSet allowed = rule_of(mode).models;
    if (c->vulkan && mode == ExecutionModeTileShadingRateQCOM)
        allowed = MODEL_COMPUTE;
    if (c->vulkan && mode == ExecutionModeNonCoherentTileAttachmentReadQCOM)
        allowed = MODEL_FRAGMENT;
    if (models & ~allowed)
        reject(c, inst, ExecutionMode_Mode, "%s is for %s, but %s is a %s entry point", mode_name(mode),
               models_text(c, allowed), id_name(c, function->id), models_text(c, models & ~allowed));
    if (c->vulkan)
        check_vulkan_mode(c, inst);
}

static void reject_entry_function(Checker *c, Inst entry, const char *fault)
{
    Id function = entry[EntryPoint_EntryPoint];
    reject(c, entry, EntryPoint_EntryPoint, "the entry point %s %s", id_name(c, function), fault);
    note_defined(c, function);
}

static void check_entry_point(Checker *c, Inst entry)
{
    if (!expect_defined_by(c, entry, EntryPoint_EntryPoint, OpFunction))
        return;
    const Function *function = function_by_id(&c->functions, entry[EntryPoint_EntryPoint]);
    Type signature = type_by_id(c, function->inst[Function_FunctionType]);
    ModelSet model = model_bit(entry[EntryPoint_ExecutionModel]);
    if (result_type(c, function->inst)->opcode != OpTypeVoid)
        reject_entry_function(citing(c, "StandaloneSpirv-None-04633"), entry, "must return void");
    else if (model != MODEL_KERNEL && (signature->opcode != OpTypeFunction || signature->count))
        reject_entry_function(citing(c, "StandaloneSpirv-None-04633"), entry,
                              "is no kernel, and so must be a function without parameters");
    else if (edge_count(&c->calls.callers, function->index))
        reject_entry_function(c, entry, "cannot also be called");
    else if (decorated(c, function->id, DecorationLinkageAttributes))
        reject_entry_function(c, entry, "cannot have linkage");
    if (c->vulkan && has_capability(c, CapabilityTileShadingQCOM) && !(model & (MODEL_COMPUTE | MODEL_FRAGMENT)))
        reject(citing(c, "StandaloneSpirv-TileShadingQCOM-10686"), entry, WHOLE_INST,
               "the TileShadingQCOM capability is for GLCompute and Fragment only");
}

Rule *mode_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpCapability: return check_capability;
    case OpMemoryModel: return check_memory_model;
    case OpEntryPoint: return check_entry_point;
    case OpExecutionMode:
    case OpExecutionModeId: return check_mode;
    default: return NULL;
    }
}

/* These are given once for each width or type of float. */
static bool is_per_float(uint32_t mode)
{
    return (mode >= ExecutionModeDenormPreserve && mode <= ExecutionModeRoundingModeRTZ) ||
           (mode >= ExecutionModeRoundingModeRTPINTEL && mode <= ExecutionModeFloatingPointModeIEEEINTEL) ||
           mode == ExecutionModeFPFastMathDefault;
}

static void reject_missing_group(Checker *c, const EntryPoint *entry, ModeGroup group)
{
    Words modes = {0};
    for (size_t i = 0; i < COUNT_OF(mode_rules); i++)
        if (mode_rules[i].group == group && mode_rules[i].models & model_bit(entry->model))
            vec_push(c->arena, &modes, mode_rules[i].mode);
    Text text = text_in(c->arena);
    for (uint32_t i = 0; i < modes.count; i++) {
        put_list_separator(&text, i == 0, i + 1 == modes.count);
        put(&text, mode_name(modes.items[i]));
    }
    reject(c, entry->inst, WHOLE_INST, "a %s entry point needs the execution mode %s",
           value_name(KindExecutionModel, entry->model), text_str(&text).data);
}

/* `seen` maps a mode and its first operand to the last function that had them. */
static void check_mode_set(Checker *c, const EntryPoint *entry, Map *seen)
{
    const AnnotationList *modes = modes_of(c->annotations, entry->function);
    const Annotation *chosen[GROUP_COUNT] = {0};
    uint32_t stamp = module_offset(c->module, entry->inst);
    EACH_ANNOTATION(mode, modes) {
        ModeGroup group = entry->model == ExecutionModelMeshNV ? GROUP_NONE : rule_of(mode->kind).group;
        uint32_t *last = map_at(c->arena, seen, pair_key(mode->kind, is_per_float(mode->kind) ? mode->operands[0] : 0));
        if (*last == stamp) {
            reject(c, mode->inst, ExecutionMode_Mode, "%s has the mode %s twice", id_name(c, entry->function),
                   mode_name(mode->kind));
        } else if (group != GROUP_NONE && chosen[group]) {
            reject(c, mode->inst, ExecutionMode_Mode, "%s cannot have both %s and %s", id_name(c, entry->function),
                   mode_name(chosen[group]->kind), mode_name(mode->kind));
            add_note(c, chosen[group]->inst, "%s is given here", mode_name(chosen[group]->kind));
        }
        *last = stamp;
        chosen[group] = mode;
    }
    for (ModeGroup group = GROUP_NONE; group < GROUP_COUNT; group++)
        if (!chosen[group] && groups_needed[group] & model_bit(entry->model))
            reject_missing_group(c, entry, group);
}

/* `names` maps a name to the models that have it. */
static void check_entry_name(Checker *c, const EntryPoint *entry, StrMap *names)
{
    uint32_t *models = str_map_at(c->arena, names, entry->name);
    if (*models & model_bit(entry->model))
        reject(c, entry->inst, EntryPoint_Name, "there is already a %s entry point named \"%.*s\"",
               value_name(KindExecutionModel, entry->model), STR_ARG(entry->name));
    *models |= model_bit(entry->model);
}

void check_entry_points(Checker *c)
{
    enum { MESH_NV = MODEL_TASK_NV | MODEL_MESH_NV, MESH_EXT = MODEL_TASK_EXT | MODEL_MESH_EXT };
    if (!c->annotations->entry_points.count && !has_capability(c, CapabilityLinkage) &&
        !has_capability(c, CapabilityGraphARM))
        reject_module(c, "the module has no entry point, and so needs the Linkage capability");
    StrMap names = {0};
    Map modes = {0};
    ModelSet models = 0;
    VEC_EACH(EntryPoint, entry, &c->annotations->entry_points) {
        ModelSet model = model_bit(entry->model);
        if ((model & MESH_NV && models & MESH_EXT) || (model & MESH_EXT && models & MESH_NV))
            reject(citing(c, "StandaloneSpirv-MeshEXT-07102"), entry->inst, WHOLE_INST,
                   "a module cannot mix the NV and EXT mesh shading models");
        models |= model;
        if (inst_opcode(entry->inst) != OpEntryPoint || !function_by_id(&c->functions, entry->function))
            continue;
        if (c->annotations->entry_points.count > 1)
            check_entry_name(c, entry, &names);
        check_mode_set(c, entry, &modes);
    }
}
