/* Walks instructions and lists their requirements. The grammar gives those of opcodes and enumerants, with the few
 * exceptions that stand here; instructions.c has the rest. */
#include "spirv/analysis/requirements/finder.h"

static bool is_new(RequirementFinder *f, const Entry *entry)
{
    return entry && bits_add(f->entries_met, (size_t)(entry - grammar_entries));
}

void require_entry(RequirementFinder *f, const Entry *entry)
{
    if (is_new(f, entry) && (entry->capabilities.count || entry->min_version))
        vec_push(f->arena, &f->list, requirement_of_entry(entry, f->inst));
}

void require_capability(RequirementFinder *f, uint32_t capability)
{
    const Entry *entry = entry_by_value(KindCapability, capability);
    if (is_new(f, entry))
        vec_push(f->arena, &f->list,
                 (Requirement){.inst = f->inst, .capabilities = &entry->value, .capability_count = 1});
}

void require_extension(RequirementFinder *f, uint32_t extension, uint8_t core_version)
{
    const Entry *entry = entry_by_value(KindExtension, extension);
    if (is_new(f, entry))
        vec_push(f->arena, &f->list,
                 (Requirement){
                     .inst = f->inst, .extensions = &entry->value, .extension_count = 1, .min_version = core_version});
}

void require_version(RequirementFinder *f, uint8_t minor)
{
    vec_push(f->arena, &f->list, (Requirement){.inst = f->inst, .min_version = minor});
}

void require_one_of(RequirementFinder *f, const uint32_t *capabilities, size_t count)
{
    vec_push(f->arena, &f->list,
             (Requirement){.inst = f->inst, .capabilities = capabilities, .capability_count = (uint8_t)count});
}

void require_rule(RequirementFinder *f, const CapabilityRule *rule)
{
    if (rule && rule->count == 1)
        require_capability(f, rule->capabilities[0]);
    else if (rule)
        require_one_of(f, rule->capabilities, rule->count);
}

void require_extension_rule(RequirementFinder *f, const ExtensionRule *rule)
{
    if (rule)
        require_extension(f, rule->extension, rule->core_minor);
}

void require_mask(RequirementFinder *f, Kind kind, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        require_entry(f, entry_by_value(kind, mask & -mask));
}

/* The grammar's lists mean "one of these", but for two families the specifications want them all. */
static bool requires_all_listed(const Entry *entry)
{
    return str_starts_with(entry_str(entry), "OpHitObject") || str_starts_with(entry_str(entry), "OpSubgroupAvc");
}

static void require_for_opcode(RequirementFinder *f, const Entry *entry)
{
    if (bits_has(f->entries_met, (size_t)(entry - grammar_entries)))
        return;
    require_entry(f, entry);
    for (uint32_t i = 0; i < entry->capabilities.count && requires_all_listed(entry); i++)
        require_capability(f, entry_list(entry->capabilities)[i]);
}

static void require_for_group_operation(RequirementFinder *f, Inst inst, uint32_t operation)
{
    bool is_arithmetic = inst_opcode(inst) >= OpGroupNonUniformIAdd && inst_opcode(inst) <= OpGroupNonUniformLogicalXor;
    if (is_arithmetic && operation <= GroupOperationExclusiveScan)
        require_capability(f, CapabilityGroupNonUniformArithmetic);
    else
        require_entry(f, entry_by_value(KindGroupOperation, operation));
}

static void require_for_scope(RequirementFinder *f, Id id)
{
    uint64_t scope;
    if (!constant_bits(f->module, id, &scope))
        return;
    require_entry(f, entry_by_value(KindScope, (uint32_t)scope));
    if (inst_opcode(f->inst) != OpReadClockKHR)
        require_rule(f, rule_for_memory_scope(scope, f->has_vulkan_memory));
}

/* Nothing in a module tells that these are not needed, so one that is declared stays. */
static void require_if_declared(RequirementFinder *f, uint32_t capability)
{
    switch (capability) {
    case CapabilityAtomicStorageOps:
    case CapabilityCooperativeMatrixLayoutsARM:
    case CapabilityDebugInfoModuleINTEL:
    case CapabilityFloatingPointModeINTEL:
    case CapabilityImageMipmap:
    case CapabilityRayTracingOpacityMicromapEXT:
    case CapabilityRayTraversalPrimitiveCullingKHR: require_capability(f, capability); break;
    default:
        /* An untyped pointer does not show what kind of descriptor it indexes. */
        if (f->has_untyped_pointers && strstr(value_name(KindCapability, capability), "Indexing"))
            require_capability(f, capability);
    }
}

static void require_for_operand(RequirementFinder *f, Inst inst, Kind kind, uint32_t word)
{
    switch (kind) {
    case KindIdScope: require_for_scope(f, word); break;
    case KindIdMemorySemantics:
        /* GLSL's barriers name atomic counters whether or not the shader can have any. */
        word = (uint32_t)constant_or(f->module, word, 0) & ~(uint32_t)MemorySemanticsAtomicCounterMemory;
        require_mask(f, KindMemorySemantics, word);
        break;
    case KindLiteralExtInstInteger:
        if (kind_category(id_set(f->module, inst[ExtInst_Set])) == CATEGORY_INSTRUCTIONS)
            require_entry(f, entry_by_value(id_set(f->module, inst[ExtInst_Set]), word));
        break;
    case KindLiteralSpecConstantOpInteger:
        require_entry(f, opcode_entry(word));
        if (!f->is_kernel)
            require_extension_rule(f, rule_for_spec_operation(word));
        break;
    case KindGroupOperation: require_for_group_operation(f, inst, word); break;
    case KindCapability: require_if_declared(f, word); break;
    case KindDecoration:
        if (word != DecorationBuiltIn)
            require_entry(f, entry_by_value(kind, word));
        break;
    case KindBuiltIn:
        if (!built_in_waits_for_use(word))
            require_entry(f, entry_by_value(kind, word));
        break;
    default:
        if (kind_category(kind) == CATEGORY_ENUM)
            require_entry(f, entry_by_value(kind, word));
        else if (kind_category(kind) == CATEGORY_MASK)
            require_mask(f, kind, word);
    }
}

static void require_for_use(RequirementFinder *f, Inst inst)
{
    f->inst = inst;
    require_for_opcode(f, inst_entry(inst));
    const uint8_t *kinds = inst_kinds(f->module, inst);
    for (uint32_t i = 1; i < inst_size(inst); i++) {
        if (kinds[i] > KindIdRef && kinds[i] != KindContinued)
            require_for_operand(f, inst, (Kind)kinds[i], inst[i]);
    }
    require_for_instruction(f, inst);
    if (f->narrow_types)
        require_for_narrow_values(f, inst);
}

static void require_for_declaration(RequirementFinder *f, Inst inst)
{
    f->inst = inst;
    if (inst_opcode(inst) == OpTypeInt || inst_opcode(inst) == OpTypeFloat)
        require_for_narrow_declaration(f, inst_result(inst));
}

RequirementList requirements_of_inst(Arena *arena, const RequirementFinder *finder, Inst inst)
{
    RequirementFinder f = *finder;
    f.arena = arena;
    require_for_use(&f, inst);
    require_for_declaration(&f, inst);
    return f.list;
}

RequirementList requirements_of_module(Arena *arena, const RequirementFinder *finder)
{
    RequirementFinder *f = arena_copy(arena, finder, sizeof *finder);
    f->arena = arena;
    bool has_entry = false;
    EACH_INST(inst, f->module) {
        Opcode opcode = inst_opcode(inst);
        has_entry |= opcode == OpEntryPoint || opcode == OpGraphEntryPointARM || opcode == OpConditionalEntryPointINTEL;
        require_for_use(f, inst);
    }
    if (f->narrow_types) {
        EACH_GLOBAL(inst, f->module)
            require_for_declaration(f, inst);
    }
    f->inst = NULL;
    if (!has_entry)
        require_capability(f, CapabilityLinkage);
    return f->list;
}

const RequirementFinder *requirement_finder_new(Arena *arena, const Annotations *annotations)
{
    RequirementFinder *f = NEW(arena, RequirementFinder);
    f->arena = arena;
    f->module = annotations->module;
    f->annotations = annotations;
    uint32_t addressing = f->annotations->memory_model[MemoryModel_AddressingModel];
    uint32_t memory = f->annotations->memory_model[MemoryModel_MemoryModel];
    f->is_kernel = memory == MemoryModelOpenCL;
    f->is_logical = addressing != AddressingModelPhysical32 && addressing != AddressingModelPhysical64 && !f->is_kernel;
    f->has_vulkan_memory = memory == MemoryModelVulkan;
    find_narrow_types(f);
    f->varying = bits_new(arena, f->module->slot_count);
    EACH_GLOBAL(inst, f->module) {
        f->has_untyped_pointers |= inst_opcode(inst) == OpTypeUntypedPointerKHR;
        if (inst_opcode(inst) == OpDecorate && inst[Decorate_Decoration] == DecorationNonUniform)
            mark_varying(f, inst[Decorate_Target]);
    }
    return f;
}
