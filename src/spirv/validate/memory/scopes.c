/* Scopes, memory semantics, barriers and clocks: SPIR-V 3.2.25, 3.2.27 and 3.3.20, and what Vulkan and OpenCL add. */
#include "spirv/validate/core/core.h"
#include "spirv/validate/memory/state.h"

enum {
    ACQUIRES = MemorySemanticsAcquire | MemorySemanticsAcquireRelease,
    RELEASES = MemorySemanticsRelease | MemorySemanticsAcquireRelease,
    VULKAN_STORAGE = MemorySemanticsUniformMemory | MemorySemanticsWorkgroupMemory | MemorySemanticsImageMemory |
                     MemorySemanticsOutputMemory,
    VULKAN_MODEL_BITS = MemorySemanticsOutputMemory | MemorySemanticsMakeAvailable | MemorySemanticsMakeVisible |
                        MemorySemanticsVolatile,
    MODELS_WITH_WORKGROUPS = MODELS_COMPUTING | MODEL_TESSELLATION_CONTROL,
};

/* SPIR-V 2.16.2: a shader's scopes and semantics are constants. Returns whether the value is known. */
static bool read_constant_operand(Checker *c, Inst inst, uint32_t operand, uint32_t *value)
{
    uint64_t known;
    if (!expect_operand(c, inst, operand, INT_SCALAR | BITS_32))
        return false;
    if (known_integer(c, inst[operand], &known)) {
        *value = (uint32_t)known;
        return true;
    }
    if (!c->shader)
        return false;
    if (has_capability(c, CapabilityCooperativeMatrixNV))
        expect_constant(c, inst, operand, INT_SCALAR);
    else
        expect_defined_by(c, inst, operand, OpConstant);
    return false;
}

bool check_scope(Checker *c, Inst inst, uint32_t operand, uint32_t *scope)
{
    if (!read_constant_operand(c, inst, operand, scope))
        return false;
    return entry_by_value(KindScope, *scope) ||
           reject(c, inst, operand, "%s is %u, which is no scope", id_name(c, inst[operand]), *scope);
}

static void reject_scope(Checker *c, Inst inst, uint32_t operand, uint32_t scope, const char *wanted)
{
    reject(c, inst, operand, "the scope %s is %s, but must be %s", id_name(c, inst[operand]),
           value_name(KindScope, scope), wanted);
}

static bool is_non_uniform_operation(Opcode opcode)
{
    return (opcode >= OpGroupNonUniformElect && opcode <= OpGroupNonUniformQuadSwap) ||
           opcode == OpGroupNonUniformRotateKHR;
}

void check_execution_scope(Checker *c, Inst inst, uint32_t operand)
{
    uint32_t scope;
    if (!check_scope(c, inst, operand, &scope) || scope == ScopeSubgroup)
        return;
    bool non_uniform = is_non_uniform_operation(inst_opcode(inst));
    if (c->vulkan && non_uniform && c->env->client_version > 10)
        reject_scope(citing(c, "StandaloneSpirv-None-04642"), inst, operand, scope, "Subgroup");
    else if (scope != ScopeWorkgroup && (c->vulkan || c->opencl || non_uniform))
        reject_scope(citing(c, "StandaloneSpirv-None-04636"), inst, operand, scope, "Workgroup or Subgroup");
    else if (c->vulkan) {
        if (inst_opcode(inst) == OpControlBarrier)
            require_models(citing(c, "StandaloneSpirv-OpControlBarrier-04682"), inst,
                           MODELS_WITH_WORKGROUPS | MODEL_CALLABLE, "an execution scope other than Subgroup");
        require_models(citing(c, "StandaloneSpirv-None-04637"), inst, MODELS_WITH_WORKGROUPS,
                       "the Workgroup execution scope");
    }
}

static void check_vulkan_memory_scope(Checker *c, Inst inst, uint32_t operand, uint32_t scope)
{
    switch (scope) {
    case ScopeCrossDevice:
        reject_scope(citing(c, "StandaloneSpirv-None-04638"), inst, operand, scope, "no wider than Device");
        break;
    case ScopeSubgroup:
        if (c->env->client_version == 10 && !has_capability(c, CapabilitySubgroupBallotKHR) &&
            !has_capability(c, CapabilitySubgroupVoteKHR))
            reject(citing(c, "StandaloneSpirv-SubgroupVoteKHR-07951"), inst, operand,
                   "in Vulkan 1.0 the Subgroup memory scope needs the SubgroupBallotKHR or SubgroupVoteKHR capability");
        break;
    case ScopeShaderCallKHR:
        require_models(citing(c, "StandaloneSpirv-None-04640"), inst, MODELS_RAY, "the ShaderCallKHR memory scope");
        break;
    case ScopeWorkgroup:
        require_models(citing(c, "StandaloneSpirv-None-07321"), inst, MODELS_WITH_WORKGROUPS,
                       "the Workgroup memory scope");
        if (c->memory_model == MemoryModelGLSL450 && c->models & MODEL_TESSELLATION_CONTROL)
            require_models(citing(c, "StandaloneSpirv-ExecutionModel-07320"), inst,
                           MODELS_WITH_WORKGROUPS & ~MODEL_TESSELLATION_CONTROL,
                           "under the GLSL450 memory model, the Workgroup memory scope");
        break;
    default: break;
    }
}

void check_memory_scope(Checker *c, Inst inst, uint32_t operand)
{
    uint32_t scope;
    if (!check_scope(c, inst, operand, &scope))
        return;
    if (scope == ScopeQueueFamily)
        expect_capability(c, inst, operand, CapabilityVulkanMemoryModel, "the QueueFamily scope");
    expect_enabled(c, inst, operand, rule_for_memory_scope(scope, has_capability(c, CapabilityVulkanMemoryModel)));
    if (c->vulkan)
        check_vulkan_memory_scope(c, inst, operand, scope);
}

static void reject_semantics(Checker *c, Inst inst, uint32_t operand, const char *fault)
{
    reject(c, inst, operand, "the semantics %s %s", id_name(c, inst[operand]), fault);
    note_defined(c, inst[operand]);
}

static bool has_vulkan_semantics(const Checker *c)
{
    return c->vulkan || c->memory_model == MemoryModelVulkan;
}

static void check_order(Checker *c, Inst inst, uint32_t operand, uint32_t semantics)
{
    Opcode opcode = inst_opcode(inst);
    uint32_t order = semantics & MEMORY_ORDERS;
    if (has_several_bits(order))
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10865"), inst, operand,
                         "have more than one memory order");
    if ((opcode == OpAtomicStore || opcode == OpAtomicFlagClear) && order & ACQUIRES)
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10867"), inst, operand,
                         "acquire, which a store cannot");
    if (opcode == OpAtomicLoad && order & RELEASES)
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10868"), inst, operand,
                         "release, which a load cannot");
    if (semantics & MemorySemanticsMakeAvailable && !(order & RELEASES))
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10872"), inst, operand,
                         "have MakeAvailable, and so must release");
    if (semantics & MemorySemanticsMakeVisible && !(order & ACQUIRES))
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10873"), inst, operand,
                         "have MakeVisible, and so must acquire");
}

static void check_vulkan_order(Checker *c, Inst inst, uint32_t operand, uint32_t semantics, uint32_t scope)
{
    uint32_t order = semantics & MEMORY_ORDERS;
    uint64_t scope_value;
    if (order & MemorySemanticsSequentiallyConsistent)
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10866"), inst, operand,
                         "are SequentiallyConsistent, which Vulkan lacks");
    if (!order && inst_opcode(inst) == OpMemoryBarrier)
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10869"), inst, operand, "must acquire or release");
    if (order && !(semantics & VULKAN_STORAGE))
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10870"), inst, operand,
                         "have an order, and so need UniformMemory, WorkgroupMemory, ImageMemory or OutputMemory");
    if (!order && semantics & VULKAN_STORAGE)
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10871"), inst, operand,
                         "name a kind of memory, and so must acquire or release");
    if (order && known_integer(c, inst[scope], &scope_value) && scope_value == ScopeInvocation)
        reject_semantics(citing(c, "StandaloneSpirv-None-04641"), inst, operand,
                         "must be Relaxed, since the scope is Invocation");
}

/* A comparison that fails is a load, and no stronger than one that succeeds. */
static void check_unequal_semantics(Checker *c, Inst inst, uint32_t unequal)
{
    enum { OPERAND = AtomicCompareExchange_Unequal };
    uint64_t equal = 0;
    known_integer(c, inst[AtomicCompareExchange_Equal], &equal);
    uint64_t extra = unequal & ~equal;
    if (unequal & RELEASES)
        reject_semantics(citing(c, "StandaloneSpirv-UnequalMemorySemantics-10875"), inst, OPERAND,
                         "release, which a failed comparison cannot");
    if (extra & MemorySemanticsSequentiallyConsistent || (unequal & MemorySemanticsAcquire && !(equal & MEMORY_ORDERS)))
        reject_semantics(citing(c, "StandaloneSpirv-UnequalMemorySemantics-10876"), inst, OPERAND,
                         "have a stronger order than the Equal semantics");
    if (!has_vulkan_semantics(c))
        return;
    if (extra & VULKAN_STORAGE)
        reject_semantics(citing(c, "StandaloneSpirv-UnequalMemorySemantics-10877"), inst, OPERAND,
                         "name a kind of memory that the Equal semantics do not");
    if (extra & MemorySemanticsMakeVisible)
        reject_semantics(citing(c, "StandaloneSpirv-UnequalMemorySemantics-10878"), inst, OPERAND,
                         "have MakeVisible, but the Equal semantics do not");
    if ((equal ^ unequal) & MemorySemanticsVolatile)
        reject_semantics(citing(c, "StandaloneSpirv-UnequalMemorySemantics-10879"), inst, OPERAND,
                         "differ from the Equal semantics in Volatile");
}

void check_semantics(Checker *c, Inst inst, uint32_t operand, uint32_t scope)
{
    Opcode opcode = inst_opcode(inst);
    uint32_t semantics;
    if (!read_constant_operand(c, inst, operand, &semantics))
        return;
    if (semantics & MemorySemanticsUniformMemory)
        expect_capability(c, inst, operand, CapabilityShader, "UniformMemory");
    uint32_t model_bits = semantics & VULKAN_MODEL_BITS;
    if (model_bits)
        expect_capability(c, inst, operand, CapabilityVulkanMemoryModel,
                          value_name(KindMemorySemantics, model_bits & -model_bits));
    check_order(c, inst, operand, semantics);
    if (has_vulkan_semantics(c))
        check_vulkan_order(c, inst, operand, semantics, scope);
    if (semantics & MemorySemanticsVolatile && inst_entry(inst)->inst_class != ClassAtomic)
        reject_semantics(citing(c, "StandaloneSpirv-MemorySemantics-10874"), inst, operand,
                         "are Volatile, which only an atomic's may be");
    if ((opcode == OpAtomicCompareExchange || opcode == OpAtomicCompareExchangeWeak) &&
        operand == AtomicCompareExchange_Unequal)
        check_unequal_semantics(c, inst, semantics);
}

static void check_control_barrier(Checker *c, Inst barrier)
{
    if (c->minor < 3)
        require_models(c, barrier,
                       MODEL_TESSELLATION_CONTROL | MODEL_COMPUTE | MODEL_KERNEL | MODEL_TASK_NV | MODEL_MESH_NV,
                       "before SPIR-V 1.3, a control barrier");
    check_execution_scope(c, barrier, ControlBarrier_Execution);
    check_memory_scope(c, barrier, ControlBarrier_Memory);
    check_semantics(c, barrier, ControlBarrier_Semantics, ControlBarrier_Memory);
}

static void check_memory_barrier(Checker *c, Inst barrier)
{
    check_memory_scope(c, barrier, MemoryBarrier_Memory);
    check_semantics(c, barrier, MemoryBarrier_Semantics, MemoryBarrier_Memory);
}

static void check_named_barrier_initialize(Checker *c, Inst inst)
{
    if (result_type(c, inst)->opcode != OpTypeNamedBarrier)
        reject_type(c, inst, RESULT_TYPE, "a named barrier");
    expect_operand(c, inst, NamedBarrierInitialize_SubgroupCount, INT_SCALAR | BITS_32);
}

static void check_named_barrier(Checker *c, Inst barrier)
{
    if (operand_type(c, barrier, MemoryNamedBarrier_NamedBarrier)->opcode != OpTypeNamedBarrier)
        reject_type(c, barrier, MemoryNamedBarrier_NamedBarrier, "a named barrier");
    check_memory_scope(c, barrier, MemoryNamedBarrier_Memory);
    check_semantics(c, barrier, MemoryNamedBarrier_Semantics, MemoryNamedBarrier_Memory);
}

static void check_clock(Checker *c, Inst inst)
{
    uint32_t scope;
    if (check_scope(c, inst, ReadClockKHR_Scope, &scope) && scope != ScopeSubgroup && scope != ScopeDevice &&
        (c->vulkan || (c->opencl && scope != ScopeWorkgroup)))
        reject(citing(c, "StandaloneSpirv-OpReadClockKHR-04652"), inst, ReadClockKHR_Scope,
               "%s has no clock of %s scope", c->env->name, value_name(KindScope, scope));
    expect_64_bit_handle(c, inst, RESULT_TYPE);
}

Rule *scope_rule(const Checker *c, Opcode opcode)
{
    switch (opcode) {
    case OpControlBarrier: return check_control_barrier;
    case OpControlBarrierArriveINTEL:
    case OpControlBarrierWaitINTEL: return is_pedantic(c) ? check_control_barrier : NULL;
    case OpMemoryBarrier: return check_memory_barrier;
    case OpNamedBarrierInitialize: return check_named_barrier_initialize;
    case OpMemoryNamedBarrier: return check_named_barrier;
    case OpReadClockKHR: return check_clock;
    default: return NULL;
    }
}
