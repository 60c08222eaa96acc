/* Which stages use each variable, and which capabilities and extensions nothing needs. */
#include "spirv/inspect/usage.h"

#include "spirv/analysis/requirements/list.h"

/* The values of VkShaderStageFlagBits. */
static uint32_t stage_of(uint32_t model)
{
    enum {
        VERTEX = 0x1,
        TASK = 0x40,
        MESH = 0x80,
        RAY_GENERATION = 0x100,
        ANY_HIT = 0x200,
        CLOSEST_HIT = 0x400,
        MISS = 0x800,
        INTERSECTION = 0x1000,
        CALLABLE = 0x2000
    };
    switch (model) {
    case ExecutionModelTaskNV:
    case ExecutionModelTaskEXT: return TASK;
    case ExecutionModelMeshNV:
    case ExecutionModelMeshEXT: return MESH;
    case ExecutionModelRayGenerationKHR: return RAY_GENERATION;
    case ExecutionModelAnyHitKHR: return ANY_HIT;
    case ExecutionModelClosestHitKHR: return CLOSEST_HIT;
    case ExecutionModelMissKHR: return MISS;
    case ExecutionModelIntersectionKHR: return INTERSECTION;
    case ExecutionModelCallableKHR: return CALLABLE;
    default: return model <= ExecutionModelGLCompute ? (uint32_t)VERTEX << model : USED_OTHERWISE;
    }
}

typedef struct Spreader {
    Arena *arena;
    const Module *module;
    uint32_t *stages;
    Words pending;
} Spreader;

static void use(Spreader *s, Id id, uint32_t stages)
{
    Inst inst = id_def(s->module, id);
    uint32_t *known = &s->stages[id_slot(s->module, id)];
    bool is_shared = inst_opcode(inst) == OpFunction || (inst_type(inst) && inst < s->module->code);
    if (is_shared && stages & ~*known && inst_opcode(inst) != OpExtInst) {
        *known |= stages;
        vec_push(s->arena, &s->pending, id);
    }
}

/* An id is looked at again each time that it gains a stage, so at most once for each stage. */
const uint32_t *stages_using(Arena *arena, const Annotations *annotations, const Functions *functions)
{
    const Module *module = annotations->module;
    Spreader s = {arena, module, NEW_ARRAY(arena, uint32_t, module->slot_count)};
    uint32_t *spread = NEW_ARRAY(arena, uint32_t, module->slot_count);
    VEC_EACH(const EntryPoint, entry, &annotations->entry_points)
        use(&s, entry->function, stage_of(entry->model));
    EACH_INST(inst, module) {
        Linkage linkage = linkage_of(annotations, inst_result(inst));
        if (linkage.present && linkage.type != LinkageTypeImport)
            use(&s, inst_result(inst), USED_OTHERWISE);
        if (inst_opcode(inst) == OpGraphEntryPointARM) {
            EACH_ID_USE(index, module, inst)
                use(&s, inst[index], USED_OTHERWISE);
        }
    }
    while (s.pending.count) {
        Id id = vec_pop(&s.pending);
        uint32_t slot = id_slot(module, id);
        if (spread[slot] == s.stages[slot])
            continue;
        spread[slot] = s.stages[slot];
        const Function *function = function_by_id(functions, id);
        EACH_INST_IN(inst, id_def(module, id), function ? function->end : inst_next(id_def(module, id))) {
            EACH_ID_USE(index, module, inst)
                use(&s, inst[index], spread[slot]);
        }
    }
    return s.stages;
}

static void add_capability(CapabilityBits *set, uint32_t capability)
{
    bits_add(set->bits, entry_index(entry_by_value(KindCapability, capability)));
}

static void add_requirement(Requirements *wanted, const Requirement *requirement, uint32_t minor)
{
    for (uint32_t i = 0; i < requirement->capability_count; i++)
        add_capability(&wanted->capabilities, requirement->capabilities[i]);
    for (uint32_t i = 0; i < requirement->extension_count && requirement->min_version > minor; i++)
        bits_add(wanted->extensions.bits, requirement->extensions[i]);
}

/* A capability that is not called for itself is still used if it is what gives one that is. */
static bool gives_wanted(uint32_t capability, const CapabilityBits *wanted, const CapabilityBits *given)
{
    CapabilityBits implied = {0};
    capability_bits_add_implied(&implied, capability);
    for (size_t i = 0; i < COUNT_OF(implied.bits); i++) {
        if (implied.bits[i] & wanted->bits[i] & ~given->bits[i])
            return true;
    }
    return false;
}

Requirements unused_requirements(Arena *arena, const Annotations *annotations)
{
    const Module *module = annotations->module;
    uint32_t minor = version_minor(module->version);
    Requirements wanted = {0}, unused = {0};
    CapabilityBits given = {0};
    RequirementList list = requirements_of_module(arena, requirement_finder_new(arena, annotations));
    VEC_EACH(const Requirement, requirement, &list)
        add_requirement(&wanted, requirement, minor);
    EACH_GLOBAL(inst, module) {
        if (inst_opcode(inst) == OpCapability &&
            capability_bits_has(&wanted.capabilities, inst[Capability_Capability])) {
            add_capability(&given, inst[Capability_Capability]);
            capability_bits_add_implied(&given, inst[Capability_Capability]);
        }
    }
    EACH_GLOBAL(inst, module) {
        if (inst_opcode(inst) != OpCapability)
            continue;
        uint32_t capability = inst[Capability_Capability];
        Requirement own = requirement_of_entry(entry_by_value(KindCapability, capability), inst);
        own.capability_count = 0;
        if (capability_bits_has(&given, capability) || gives_wanted(capability, &wanted.capabilities, &given))
            add_requirement(&wanted, &own, minor);
        else
            add_capability(&unused.capabilities, capability);
    }
    EACH_GLOBAL(inst, module) {
        const Entry *extension =
            inst_opcode(inst) == OpExtension ? entry_by_name(KindExtension, inst_string(inst, Extension_Name)) : NULL;
        if (extension_can_be_inferred(extension) && !bits_has(wanted.extensions.bits, extension->value))
            bits_add(unused.extensions.bits, extension->value);
    }
    return unused;
}
