/* Says what each access, fence and barrier promises, in one form for SPIR-V's three memory models.
 *
 * The form is that of Vulkan's model, which is the most explicit. The other two are cases of it:
 *
 *   OpenCL   All accesses are coherent in the whole device. An atomic operation also orders its own storage.
 *   GLSL450  The same, but an access is coherent only in its workgroup unless it is atomic, Coherent or Volatile. And a
 *            control barrier acquires all storage, since GLSL and HLSL put a fence before it and none after. */
#include "run/compiler/check/check.h"

static bool has_vulkan_model(const Kernel *k)
{
    return inst_at(k->source->annotations->memory_model, MemoryModel_MemoryModel) == MemoryModelVulkan;
}

/* Only a kernel can compute a scope or semantics as it runs. */
static uint32_t value_or(const Kernel *k, Id id, uint32_t otherwise)
{
    const Constant *constant = constant_of(k->source->constants, id);
    return constant ? (uint32_t)constant->bits : otherwise;
}

static uint8_t decode_scope(uint32_t scope)
{
    switch (scope) {
    case ScopeInvocation: return CPU_IN_INVOCATION;
    case ScopeSubgroup: return CPU_IN_SUBGROUP;
    case ScopeWorkgroup: return CPU_IN_WORKGROUP;
    default: return CPU_IN_DEVICE;
    }
}

static uint8_t scope_of(const Kernel *k, Id scope)
{
    return decode_scope(value_or(k, scope, ScopeInvocation));
}

static CpuSemantics decode(uint8_t scope, uint64_t bits, uint8_t implied_storage)
{
    uint8_t storage = (uint8_t)(implied_storage | (bits & CPU_GLOBAL_BITS ? 1 << CPU_GLOBAL_STORAGE : 0) |
                                (bits & MemorySemanticsWorkgroupMemory ? 1 << CPU_LOCAL_STORAGE : 0) |
                                (bits & MemorySemanticsImageMemory ? 1 << CPU_IMAGE_STORAGE : 0));
    return (CpuSemantics){.scope = scope,
                          .releases = bits & (CPU_BOTH_WAYS | MemorySemanticsRelease) ? storage : 0,
                          .acquires = bits & (CPU_BOTH_WAYS | MemorySemanticsAcquire) ? storage : 0,
                          .makes_available = bits & MemorySemanticsMakeAvailable,
                          .makes_visible = bits & MemorySemanticsMakeVisible};
}

CpuSemantics cpu_atomic_semantics(const Kernel *k, CpuOrder order)
{
    CpuSemantics semantics = decode(decode_scope(order.scope), order.bits, has_vulkan_model(k) ? 0 : CPU_OWN_STORAGE);
    semantics.coherence = has_vulkan_model(k) ? semantics.scope : CPU_IN_DEVICE;
    return semantics;
}

static CpuOrder weakest_order(const Kernel *k, Inst atomic)
{
    bool has_result = inst_opcode(atomic) != OpAtomicStore && inst_opcode(atomic) != OpAtomicFlagClear;
    return (CpuOrder){value_or(k, atomic[has_result ? AtomicLoad_Memory : AtomicStore_Memory], ScopeInvocation),
                      value_or(k, atomic[has_result ? AtomicLoad_Semantics : AtomicStore_Semantics], 0)};
}

/* Where the memory operands that start at `at` have the operand of `bit`; with 0, where they end. */
static uint32_t operand_of_bit(Inst inst, uint32_t at, uint32_t bit)
{
    enum {
        WITH_OPERAND = MemoryAccessAligned | MemoryAccessMakePointerAvailable | MemoryAccessMakePointerVisible |
                       MemoryAccessAliasScopeINTELMask | MemoryAccessNoAliasINTELMask
    };
    return at + 1 + (uint32_t)__builtin_popcount(inst_at(inst, at) & WITH_OPERAND & (bit - 1));
}

static CpuSemantics glsl_semantics(CpuCoherence declared)
{
    return (CpuSemantics){.coherence = declared == CPU_COHERENT ? CPU_IN_DEVICE : CPU_IN_WORKGROUP,
                          .may_be_coherent = declared == CPU_PERHAPS_COHERENT};
}

static CpuSemantics plain_semantics(const Kernel *k, const LirValue *access, uint32_t pointer_at, uint32_t mask_at)
{
    Inst inst = k->source->module->words + access->word;
    uint32_t mask = inst_at(inst, mask_at);
    if (!has_vulkan_model(k))
        return glsl_semantics(mask & MemoryAccessVolatile
                                  ? CPU_COHERENT
                                  : cpu_declared_coherence(k, inst[pointer_at], cpu_region_of(k, access)));
    uint32_t bit = access->op == CPU_READ ? MemoryAccessMakePointerVisible : MemoryAccessMakePointerAvailable;
    return (CpuSemantics){.coherence = mask & bit ? scope_of(k, inst[operand_of_bit(inst, mask_at, bit)]) : 0,
                          .is_private = !(mask & MemoryAccessNonPrivatePointer)};
}

/* On a read or a write, each image operand before the scope takes one word. */
static CpuSemantics texel_semantics(const Kernel *k, const LirValue *access, uint32_t image_at, uint32_t mask_at)
{
    Inst inst = k->source->module->words + access->word;
    if (!has_vulkan_model(k))
        return glsl_semantics(cpu_declared_coherence(k, inst[image_at], cpu_region_of(k, access)));
    uint32_t mask = inst_at(inst, mask_at);
    uint32_t bit = mask & (ImageOperandsMakeTexelAvailable | ImageOperandsMakeTexelVisible);
    uint32_t scope_at = mask_at + 1 + (uint32_t)__builtin_popcount(mask & (bit - 1));
    return (CpuSemantics){.coherence = bit ? scope_of(k, inst_at(inst, scope_at)) : 0,
                          .is_private = !(mask & ImageOperandsNonPrivateTexel)};
}

/* A second set of memory operands is the source's. */
static CpuSemantics copy_semantics(const Kernel *k, const LirValue *access, uint32_t mask_at)
{
    Inst copy = k->source->module->words + access->word;
    bool reads = access->op == CPU_READ;
    uint32_t second = operand_of_bit(copy, mask_at, 0);
    return plain_semantics(k, access, reads ? CopyMemory_Source : CopyMemory_Target,
                           reads && second < inst_size(copy) ? second : mask_at);
}

CpuSemantics cpu_access_semantics(const Kernel *k, const LirValue *access)
{
    Inst inst = access->word ? k->source->module->words + access->word : NO_INST;
    if (cpu_is_atomic(access) && opcode_entry(inst_opcode(inst))->inst_class == ClassAtomic)
        return cpu_atomic_semantics(k, weakest_order(k, inst));
    if (inst_opcode(inst) == OpGroupAsyncCopy) {
        bool in_subgroup = value_or(k, inst[GroupAsyncCopy_Execution], ScopeWorkgroup) == ScopeSubgroup;
        return (CpuSemantics){.coherence = CPU_IN_DEVICE, .copiers = in_subgroup ? CPU_IN_SUBGROUP : CPU_IN_WORKGROUP};
    }
    switch (k->description.is_opencl ? OpNop : inst_opcode(inst)) {
    case OpLoad: return plain_semantics(k, access, Load_Pointer, Load_MemoryAccess);
    case OpStore: return plain_semantics(k, access, Store_Pointer, Store_MemoryAccess);
    case OpCooperativeMatrixLoadKHR:
        return plain_semantics(k, access, CooperativeMatrixLoadKHR_Pointer, CooperativeMatrixLoadKHR_MemoryOperand);
    case OpCooperativeMatrixStoreKHR:
        return plain_semantics(k, access, CooperativeMatrixStoreKHR_Pointer, CooperativeMatrixStoreKHR_MemoryOperand);
    case OpImageRead: return texel_semantics(k, access, ImageRead_Image, ImageRead_ImageOperands);
    case OpImageWrite: return texel_semantics(k, access, ImageWrite_Image, ImageWrite_ImageOperands);
    case OpCopyMemory: return copy_semantics(k, access, CopyMemory_MemoryAccess);
    case OpCopyMemorySized: return copy_semantics(k, access, CopyMemorySized_MemoryAccess);
    default: return (CpuSemantics){.coherence = CPU_IN_DEVICE};
    }
}

CpuSemantics cpu_barrier_semantics(const Kernel *k, uint32_t word, CpuOrder order)
{
    Inst inst = k->source->module->words + word;
    bool waits = inst_opcode(inst) == OpControlBarrier, is_glsl = !has_vulkan_model(k) && !k->description.is_opencl;
    uint32_t bits = order.bits;
    /* Early front ends name the storage and no order. */
    if (!(bits & (MemorySemanticsAcquire | MemorySemanticsRelease)) && (is_glsl || (waits && !has_vulkan_model(k))))
        bits |= CPU_BOTH_WAYS;
    CpuSemantics semantics = decode(decode_scope(order.scope), bits, 0);
    if (waits && is_glsl) {
        semantics.acquires = CPU_ALL_STORAGE;
        semantics.scope = semantics.releases ? semantics.scope : scope_of(k, inst[ControlBarrier_Execution]);
    }
    return semantics;
}
