/* Walks instructions and lists their needs. The grammar gives those of opcodes and enumerants, with the few exceptions
 * that stand here; prose.c has the rest. */
#include "spirv/analysis/requirements/finder.h"

static bool is_new(NeedFinder *f, const Entry *entry)
{
    return entry && bits_add(f->entries_met, (size_t)(entry - grammar_entries));
}

void need_entry(NeedFinder *f, const Entry *entry)
{
    if (is_new(f, entry) && (entry->capabilities.count || entry->min_version))
        vec_push(f->arena, &f->needs, need_of_entry(entry, f->inst));
}

void need_capability(NeedFinder *f, uint32_t capability)
{
    const Entry *entry = entry_by_value(KindCapability, capability);
    if (is_new(f, entry))
        vec_push(f->arena, &f->needs, (Need){.inst = f->inst, .capabilities = &entry->value, .capability_count = 1});
}

void need_extension(NeedFinder *f, uint32_t extension, uint8_t core_version)
{
    const Entry *entry = entry_by_value(KindExtension, extension);
    if (is_new(f, entry))
        vec_push(
            f->arena, &f->needs,
            (Need){.inst = f->inst, .extensions = &entry->value, .extension_count = 1, .min_version = core_version});
}

void need_version(NeedFinder *f, uint8_t minor)
{
    vec_push(f->arena, &f->needs, (Need){.inst = f->inst, .min_version = minor});
}

void need_one_of(NeedFinder *f, const uint32_t *capabilities, size_t count)
{
    vec_push(f->arena, &f->needs,
             (Need){.inst = f->inst, .capabilities = capabilities, .capability_count = (uint8_t)count});
}

void need_mask(NeedFinder *f, Kind kind, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        need_entry(f, entry_by_value(kind, mask & -mask));
}

/* The grammar's lists mean "one of these", but for two families the specifications want them all. */
static bool needs_all_listed(const Entry *entry)
{
    return str_starts_with(entry_str(entry), "OpHitObject") || str_starts_with(entry_str(entry), "OpSubgroupAvc");
}

static void need_for_opcode(NeedFinder *f, const Entry *entry)
{
    if (bits_has(f->entries_met, (size_t)(entry - grammar_entries)))
        return;
    need_entry(f, entry);
    for (uint32_t i = 0; i < entry->capabilities.count && needs_all_listed(entry); i++)
        need_capability(f, entry_list(entry->capabilities)[i]);
}

static void need_for_group_operation(NeedFinder *f, Inst inst, uint32_t operation)
{
    bool is_arithmetic = inst_opcode(inst) >= OpGroupNonUniformIAdd && inst_opcode(inst) <= OpGroupNonUniformLogicalXor;
    if (is_arithmetic && operation <= GroupOperationExclusiveScan)
        need_capability(f, CapabilityGroupNonUniformArithmetic);
    else
        need_entry(f, entry_by_value(KindGroupOperation, operation));
}

static void need_for_scope(NeedFinder *f, Id id)
{
    uint64_t scope;
    if (!constant_bits(f->module, id, &scope))
        return;
    need_entry(f, entry_by_value(KindScope, (uint32_t)scope));
    if (scope == ScopeDevice && f->has_vulkan_memory && inst_opcode(f->inst) != OpReadClockKHR)
        need_capability(f, CapabilityVulkanMemoryModelDeviceScope);
}

/* Nothing in a module tells that these are not needed, so one that is declared stays. */
static void need_if_declared(NeedFinder *f, uint32_t capability)
{
    switch (capability) {
    case CapabilityAtomicStorageOps:
    case CapabilityCooperativeMatrixLayoutsARM:
    case CapabilityDebugInfoModuleINTEL:
    case CapabilityFloatingPointModeINTEL:
    case CapabilityImageMipmap:
    case CapabilityRayTracingOpacityMicromapEXT:
    case CapabilityRayTraversalPrimitiveCullingKHR: need_capability(f, capability); break;
    default:
        /* An untyped pointer does not show what kind of descriptor it indexes. */
        if (f->has_untyped_pointers && strstr(value_name(KindCapability, capability), "Indexing"))
            need_capability(f, capability);
    }
}

static void need_for_operand(NeedFinder *f, Inst inst, Kind kind, uint32_t word)
{
    switch (kind) {
    case KindIdScope: need_for_scope(f, word); break;
    case KindIdMemorySemantics:
        /* GLSL's barriers name atomic counters whether or not the shader can have any. */
        word = (uint32_t)constant_or(f->module, word, 0) & ~(uint32_t)MemorySemanticsAtomicCounterMemory;
        need_mask(f, KindMemorySemantics, word);
        break;
    case KindLiteralExtInstInteger:
        if (kind_category(id_set(f->module, inst[ExtInst_Set])) == CATEGORY_INSTRUCTIONS)
            need_entry(f, entry_by_value(id_set(f->module, inst[ExtInst_Set]), word));
        break;
    case KindLiteralSpecConstantOpInteger:
        need_entry(f, opcode_entry(word));
        if (word == OpUConvert && !f->is_kernel)
            need_extension(f, SPV_AMD_gpu_shader_int16, 4);
        break;
    case KindGroupOperation: need_for_group_operation(f, inst, word); break;
    case KindCapability: need_if_declared(f, word); break;
    case KindDecoration:
        if (word != DecorationBuiltIn)
            need_entry(f, entry_by_value(kind, word));
        break;
    case KindBuiltIn:
        if (!need_waits_for_use(word))
            need_entry(f, entry_by_value(kind, word));
        break;
    default:
        if (kind_category(kind) == CATEGORY_ENUM)
            need_entry(f, entry_by_value(kind, word));
        else if (kind_category(kind) == CATEGORY_MASK)
            need_mask(f, kind, word);
    }
}

static void need_for_use(NeedFinder *f, Inst inst)
{
    f->inst = inst;
    need_for_opcode(f, inst_entry(inst));
    const uint8_t *kinds = inst_kinds(f->module, inst);
    for (uint32_t i = 1; i < inst_size(inst); i++) {
        if (kinds[i] > KindIdRef && kinds[i] != KindContinued)
            need_for_operand(f, inst, (Kind)kinds[i], inst[i]);
    }
    need_by_prose(f, inst);
    if (f->narrow_types)
        need_for_narrow_values(f, inst);
}

static void need_for_declaration(NeedFinder *f, Inst inst)
{
    f->inst = inst;
    if (inst_opcode(inst) == OpTypeInt || inst_opcode(inst) == OpTypeFloat)
        need_for_narrow_declaration(f, inst_result(inst));
}

Needs needs_of_inst(Arena *arena, const NeedFinder *finder, Inst inst)
{
    NeedFinder f = *finder;
    f.arena = arena;
    need_for_use(&f, inst);
    need_for_declaration(&f, inst);
    return f.needs;
}

Needs needs_of_module(Arena *arena, const NeedFinder *finder)
{
    NeedFinder *f = arena_copy(arena, finder, sizeof *finder);
    f->arena = arena;
    bool has_entry = false;
    EACH_INST(inst, f->module) {
        Opcode opcode = inst_opcode(inst);
        has_entry |= opcode == OpEntryPoint || opcode == OpGraphEntryPointARM || opcode == OpConditionalEntryPointINTEL;
        need_for_use(f, inst);
    }
    if (f->narrow_types) {
        EACH_GLOBAL(inst, f->module)
            need_for_declaration(f, inst);
    }
    f->inst = NULL;
    if (!has_entry)
        need_capability(f, CapabilityLinkage);
    return f->needs;
}

const NeedFinder *need_finder_new(Arena *arena, const Annotations *annotations)
{
    NeedFinder *f = NEW(arena, NeedFinder);
    f->arena = arena;
    f->module = annotations->module;
    f->annotations = annotations;
    uint32_t addressing = f->annotations->memory_model[MemoryModel_AddressingModel];
    uint32_t memory = f->annotations->memory_model[MemoryModel_MemoryModel];
    f->is_kernel = memory == MemoryModelOpenCL;
    f->is_logical = addressing != AddressingModelPhysical32 && addressing != AddressingModelPhysical64 && !f->is_kernel;
    f->has_vulkan_memory = memory == MemoryModelVulkan;
    need_find_narrow_types(f);
    f->varying = bits_new(arena, f->module->slot_count);
    EACH_GLOBAL(inst, f->module) {
        f->has_untyped_pointers |= inst_opcode(inst) == OpTypeUntypedPointerKHR;
        if (inst_opcode(inst) == OpDecorate && inst[Decorate_Decoration] == DecorationNonUniform)
            need_mark_varying(f, inst[Decorate_Target]);
    }
    return f;
}
