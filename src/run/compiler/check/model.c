/* Says what each access, fence and barrier promises, in one form for SPIR-V's three memory models.
 *
 * The form is that of Vulkan's model, which is the most explicit. The other two are cases of it:
 *
 *   OpenCL   All accesses are coherent in the whole device. An atomic operation also orders its own storage.
 *   GLSL450  The same, but an access is coherent only in its workgroup unless it is atomic, Coherent or Volatile. And a
 *            control barrier acquires all storage, since GLSL and HLSL put a fence before it and none after. */
#include "run/compiler/check/check.h"

#include "spirv/analysis/types.h"

enum {
    BOTH_WAYS = MemorySemanticsAcquireRelease | MemorySemanticsSequentiallyConsistent,
    GLOBAL_BITS = MemorySemanticsUniformMemory | MemorySemanticsCrossWorkgroupMemory,
    STRONGEST = BOTH_WAYS | GLOBAL_BITS | MemorySemanticsWorkgroupMemory | MemorySemanticsImageMemory,
};

static bool has_vulkan_model(const Kernel *k)
{
    return inst_at(k->source->annotations->memory_model, MemoryModel_MemoryModel) == MemoryModelVulkan;
}

/* Only a kernel can compute a scope or semantics as it runs. */
static uint64_t value_or(const Kernel *k, Id id, uint64_t otherwise)
{
    const Constant *constant = constant_of(k->source->constants, id);
    return constant ? constant->bits : otherwise;
}

static uint8_t scope_of(const Kernel *k, Id scope)
{
    switch (value_or(k, scope, ScopeDevice)) {
    case ScopeInvocation: return CPU_IN_INVOCATION;
    case ScopeSubgroup: return CPU_IN_SUBGROUP;
    case ScopeWorkgroup: return CPU_IN_WORKGROUP;
    default: return CPU_IN_DEVICE;
    }
}

static CpuSemantics decode(uint8_t scope, uint64_t bits)
{
    uint8_t storage = (uint8_t)((bits & GLOBAL_BITS ? 1 << CPU_GLOBAL_STORAGE : 0) |
                                (bits & MemorySemanticsWorkgroupMemory ? 1 << CPU_LOCAL_STORAGE : 0) |
                                (bits & MemorySemanticsImageMemory ? 1 << CPU_IMAGE_STORAGE : 0));
    return (CpuSemantics){.scope = scope,
                          .releases = bits & (BOTH_WAYS | MemorySemanticsRelease) ? storage : 0,
                          .acquires = bits & (BOTH_WAYS | MemorySemanticsAcquire) ? storage : 0,
                          .makes_available = bits & MemorySemanticsMakeAvailable,
                          .makes_visible = bits & MemorySemanticsMakeVisible};
}

static uint32_t own_storage_bits(const Kernel *k, const LirValue *access)
{
    const CpuRegion *region = cpu_region_of(k, access);
    if (!region)
        return GLOBAL_BITS | MemorySemanticsWorkgroupMemory | MemorySemanticsImageMemory;
    if (region->image.format)
        return MemorySemanticsImageMemory;
    return cpu_is_local(region) ? MemorySemanticsWorkgroupMemory : GLOBAL_BITS;
}

/* `which` is 1 for a compare-exchange's second semantics. */
static CpuSemantics atomic_semantics(const Kernel *k, const LirValue *access, uint32_t which)
{
    Inst inst = k->source->module->words + access->word;
    bool has_result = inst_opcode(inst) != OpAtomicStore && inst_opcode(inst) != OpAtomicFlagClear;
    Inst pointer = inst + (has_result ? AtomicLoad_Pointer : AtomicStore_Pointer);
    uint64_t bits = value_or(k, pointer[2 + which], STRONGEST);
    bool is_explicit = has_vulkan_model(k);
    CpuSemantics semantics = decode(scope_of(k, pointer[1]), is_explicit ? bits : bits | own_storage_bits(k, access));
    semantics.coherence = is_explicit ? semantics.scope : CPU_IN_DEVICE;
    return semantics;
}

CpuSemantics cpu_failure_semantics(const Kernel *k, const LirValue *update)
{
    return atomic_semantics(k, update, 1);
}

static bool asks_coherence(const AnnotationList *decorations)
{
    return annotation_find(decorations, DecorationCoherent) || annotation_find(decorations, DecorationVolatile);
}

static bool has_coherent_member(const CpuSource *source, Id type)
{
    return has_decoration_anywhere(source->annotations, type, DecorationCoherent) ||
           has_decoration_anywhere(source->annotations, type, DecorationVolatile);
}

static bool passes_coherent_member(const CpuSource *source, Inst chain, uint32_t first_index)
{
    const Module *module = source->module;
    Id type = type_pointee(module, id_type(module, chain[AccessChain_Base]));
    for (uint32_t at = first_index; at < inst_size(chain); at++) {
        uint32_t member = (uint32_t)constant_or(module, chain[at], 0);
        if (type_member_count(module, type) && asks_coherence(member_decorations_of(source->annotations, type, member)))
            return true;
        type = type_part(module, type, member);
    }
    return false;
}

/* Follows the pointer back to its variable or its block. One that cannot be followed gets the benefit of the doubt. */
static bool is_declared_coherent(const CpuSource *source, Id pointer)
{
    const Module *module = source->module;
    if (has_coherent_member(source, type_pointee(module, id_type(module, pointer))))
        return true;
    for (uint32_t steps = 0; steps < WHORL_MAX_TYPE_DEPTH; steps++) {
        Inst inst = id_def(module, pointer);
        Opcode opcode = inst_opcode(inst);
        if (asks_coherence(decorations_of(source->annotations, pointer)))
            return true;
        if (opcode == OpAccessChain || opcode == OpInBoundsAccessChain || opcode == OpPtrAccessChain) {
            if (passes_coherent_member(source, inst,
                                       opcode == OpPtrAccessChain ? PtrAccessChain_Indexes : AccessChain_Indexes))
                return true;
        } else if (opcode != OpCopyObject) {
            Id pointee = type_pointee(module, id_type(module, pointer));
            return opcode != OpVariable && !has_decoration(source->annotations, pointee, DecorationBlock);
        }
        pointer = inst[AccessChain_Base];
    }
    return true;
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

static CpuSemantics plain_semantics(const Kernel *k, Inst inst, uint32_t pointer_at, uint32_t mask_at, bool reads)
{
    uint32_t mask = inst_at(inst, mask_at);
    if (!has_vulkan_model(k)) {
        bool is_coherent = mask & MemoryAccessVolatile || is_declared_coherent(k->source, inst[pointer_at]);
        return (CpuSemantics){.coherence = is_coherent ? CPU_IN_DEVICE : CPU_IN_WORKGROUP};
    }
    uint32_t bit = reads ? MemoryAccessMakePointerVisible : MemoryAccessMakePointerAvailable;
    return (CpuSemantics){.coherence = mask & bit ? scope_of(k, inst[operand_of_bit(inst, mask_at, bit)]) : 0,
                          .is_private = !(mask & MemoryAccessNonPrivatePointer)};
}

/* A second set of memory operands is the source's. */
static CpuSemantics copy_semantics(const Kernel *k, Inst copy, uint32_t mask_at, bool reads)
{
    uint32_t second = operand_of_bit(copy, mask_at, 0);
    return plain_semantics(k, copy, reads ? CopyMemory_Source : CopyMemory_Target,
                           reads && second < inst_size(copy) ? second : mask_at, reads);
}

CpuSemantics cpu_access_semantics(const Kernel *k, const LirValue *access)
{
    Inst inst = access->word ? k->source->module->words + access->word : NO_INST;
    bool reads = access->op == CPU_READ;
    if (cpu_is_atomic(access) && opcode_entry(inst_opcode(inst))->inst_class == ClassAtomic)
        return atomic_semantics(k, access, 0);
    switch (k->description.is_opencl ? OpNop : inst_opcode(inst)) {
    case OpLoad: return plain_semantics(k, inst, Load_Pointer, Load_MemoryAccess, reads);
    case OpStore: return plain_semantics(k, inst, Store_Pointer, Store_MemoryAccess, reads);
    case OpCooperativeMatrixLoadKHR:
        return plain_semantics(k, inst, CooperativeMatrixLoadKHR_Pointer, CooperativeMatrixLoadKHR_MemoryOperand,
                               reads);
    case OpCooperativeMatrixStoreKHR:
        return plain_semantics(k, inst, CooperativeMatrixStoreKHR_Pointer, CooperativeMatrixStoreKHR_MemoryOperand,
                               reads);
    case OpCopyMemory: return copy_semantics(k, inst, CopyMemory_MemoryAccess, reads);
    case OpCopyMemorySized: return copy_semantics(k, inst, CopyMemorySized_MemoryAccess, reads);
    default: return (CpuSemantics){.coherence = CPU_IN_DEVICE};
    }
}

CpuSemantics cpu_barrier_semantics(const Kernel *k, uint32_t word)
{
    Inst inst = k->source->module->words + word;
    bool waits = inst_opcode(inst) == OpControlBarrier, is_glsl = !has_vulkan_model(k) && !k->description.is_opencl;
    uint64_t bits = value_or(k, inst[waits ? ControlBarrier_Semantics : MemoryBarrier_Semantics], STRONGEST);
    /* Early front ends name the storage and no order. */
    if (!(bits & (MemorySemanticsAcquire | MemorySemanticsRelease)) && (is_glsl || (waits && !has_vulkan_model(k))))
        bits |= BOTH_WAYS;
    CpuSemantics semantics = decode(scope_of(k, inst[waits ? ControlBarrier_Memory : MemoryBarrier_Memory]), bits);
    if (waits && is_glsl) {
        semantics.acquires = CPU_ALL_STORAGE;
        semantics.scope = semantics.releases ? semantics.scope : scope_of(k, inst[ControlBarrier_Execution]);
    }
    return semantics;
}
