/* Chooses the version, capabilities and extensions that meet a module's requirements.
 *
 * Requirements with one answer are met first, so that a requirement with several finds one of them already there where
 * it can. Then the version is raised for what no allowed extension gives, and extensions are taken for the rest. */
#include "spirv/analysis/requirements.h"

#include "spirv/analysis/requirements/list.h"
#include "spirv/analysis/requirements/rules.h"

typedef struct Chooser {
    Job *job;
    Arena *arena;
    const Module *module;
    const InferTarget *target;
    uint32_t minor, most_minor;
    CapabilityBits chosen, implied;
    CapabilityBits asked; /* Those whose own requirement of a version or an extension is listed. */
    ExtensionBits extensions;
    RequirementList list;
} Chooser;

static const Entry *capability_entry(uint32_t capability)
{
    return entry_by_value(KindCapability, capability);
}

bool capability_bits_has(const CapabilityBits *set, uint32_t capability)
{
    const Entry *entry = capability_entry(capability);
    return entry && bits_has(set->bits, entry_index(entry));
}

void capability_bits_add_implied(CapabilityBits *set, uint32_t capability)
{
    const Entry *entry = capability_entry(capability);
    for (uint32_t i = 0; entry && i < entry->capabilities.count; i++) {
        uint32_t implied = entry_list(entry->capabilities)[i];
        if (bits_add(set->bits, entry_index(capability_entry(implied))))
            capability_bits_add_implied(set, implied);
    }
}

static bool has_capability(const Chooser *c, uint32_t capability)
{
    return capability_bits_has(&c->chosen, capability) || capability_bits_has(&c->implied, capability);
}

static bool is_allowed(const Chooser *c, uint32_t extension)
{
    return !c->target->allowed || bits_has(c->target->allowed->bits, extension) ||
           bits_has(c->extensions.bits, extension);
}

static bool has_allowed_extension(const Chooser *c, const Requirement *requirement)
{
    for (uint32_t i = 0; i < requirement->extension_count; i++) {
        if (is_allowed(c, requirement->extensions[i]))
            return true;
    }
    return false;
}

static bool device_has(const Chooser *c, uint32_t capability)
{
    return !c->target->device || capability_bits_has(&c->target->device->capabilities, capability);
}

static Place place_of(const Chooser *c, Inst inst)
{
    return inst ? module_place(c->module, inst) : place_of_file(&c->module->map.source);
}

static void warn_of_excess(const Chooser *c, Inst inst, const Entry *entry)
{
    warn(c->job, place_of(c, inst), "%s is declared for this, though the target lacks it", entry_name(entry));
}

static void choose_capability(Chooser *c, uint32_t capability, Inst inst)
{
    const Entry *entry = capability_entry(capability);
    bits_add(c->chosen.bits, entry_index(entry));
    capability_bits_add_implied(&c->implied, capability);
    if (bits_add(c->asked.bits, entry_index(entry))) {
        if (!device_has(c, capability) && c->target->may_exceed_device) {
            warn_of_excess(c, inst, entry);
        } else if (!device_has(c, capability)) {
            report(c->job, place_of(c, inst), "%s needs the capability %s, which the target lacks",
                   inst ? inst_name(inst) : "the module", entry_name(entry));
            return;
        }
        Requirement own = requirement_of_entry(entry, inst);
        own.capability_count = 0;
        vec_push(c->arena, &c->list, own);
    }
}

/* How much the capability would ask of a device. Among equals the first listed wins. */
static uint32_t cost_of_capability(const Chooser *c, uint32_t capability)
{
    enum { RAISES_VERSION = 1, VENDOR_ONLY = 1, TAKES_EXTENSION = 2, NEW_STAGE = 1, NOT_IN_CLIENT = 16, REFUSED = 32 };
    const Entry *entry = capability_entry(capability);
    Requirement own = requirement_of_entry(entry, NULL);
    CapabilityBits brought = {0};
    bits_add(brought.bits, entry_index(entry));
    capability_bits_add_implied(&brought, capability);
    uint32_t cost = environment_allows(c->target->env, entry) ? 0 : NOT_IN_CLIENT;
    if (entry->min_version > c->minor && has_allowed_extension(c, &own))
        cost += TAKES_EXTENSION;
    else if (entry->min_version > c->minor)
        cost += entry->min_version <= c->most_minor ? RAISES_VERSION : REFUSED;
    if (!device_has(c, capability))
        cost += 2 * REFUSED;
    if (str_ends_with(entry_str(entry), "NV"))
        cost += VENDOR_ONLY;
    static const uint32_t stages[] = {CapabilityKernel, CapabilityShader, CapabilityAddresses};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        cost += capability_bits_has(&brought, stages[i]) && !has_capability(c, stages[i]) ? NOT_IN_CLIENT : 0;
    if (capability_bits_has(&brought, CapabilityGeometry) && !has_capability(c, CapabilityGeometry))
        cost += NEW_STAGE;
    return cost;
}

/* Geometry enables gl_Layer in geometry and fragment shaders only. */
static bool serves(const Chooser *c, const Requirement *requirement, uint32_t capability)
{
    const Entry *entry = requirement->entry;
    bool is_layer =
        entry && entry->kind == KindBuiltIn && (entry->value == BuiltInLayer || entry->value == BuiltInViewportIndex);
    if (!is_layer)
        return true;
    bool before_geometry = false;
    for (Inst inst = module_begin(c->module); inst < requirement->inst; inst = inst_next(inst)) {
        uint32_t model = inst_at(inst, EntryPoint_ExecutionModel);
        before_geometry |= inst_opcode(inst) == OpEntryPoint &&
                           (model == ExecutionModelVertex || model == ExecutionModelTessellationEvaluation);
    }
    return !before_geometry || capability == CapabilityShaderViewportIndexLayerEXT ||
           capability == CapabilityShaderLayer || capability == CapabilityShaderViewportIndex;
}

static void choose_among_capabilities(Chooser *c, Requirement requirement)
{
    uint32_t best = requirement.capabilities[0], least = UINT32_MAX;
    for (uint32_t i = 0; i < requirement.capability_count; i++) {
        if (!serves(c, &requirement, requirement.capabilities[i]))
            continue;
        if (has_capability(c, requirement.capabilities[i]))
            return;
        uint32_t cost = cost_of_capability(c, requirement.capabilities[i]);
        if (cost < least) {
            least = cost;
            best = requirement.capabilities[i];
        }
    }
    choose_capability(c, best, requirement.inst);
}

static void choose_capabilities(Chooser *c)
{
    enum { MOST_CHOICES = 8 };
    for (uint32_t choices = 1; choices <= MOST_CHOICES; choices++) {
        for (uint32_t i = 0; i < c->list.count; i++) {
            Requirement requirement = c->list.items[i];
            if (requirement.capability_count == 1 &&
                capability_bits_has(&c->target->optional, requirement.capabilities[0]))
                continue;
            if (requirement.capability_count == 1 && choices == 1)
                choose_capability(c, requirement.capabilities[0], requirement.inst);
            else if (MIN(requirement.capability_count, MOST_CHOICES) == choices)
                choose_among_capabilities(c, requirement);
        }
    }
}

/* What came into the core with its capability names no extension itself: the capability's own requirement covers it. */
static bool comes_with_capability(const Chooser *c, const Requirement *requirement)
{
    for (uint32_t i = 0; i < requirement->capability_count && requirement->extension_count == 0; i++) {
        const Entry *capability = capability_entry(requirement->capabilities[i]);
        if (has_capability(c, capability->value) && capability->min_version >= requirement->min_version)
            return true;
    }
    return requirement->min_version == NO_VERSION && requirement->extension_count == 0;
}

static bool is_met(const Chooser *c, const Requirement *requirement)
{
    for (uint32_t i = 0; i < requirement->extension_count; i++) {
        if (bits_has(c->extensions.bits, requirement->extensions[i]))
            return true;
    }
    return requirement->min_version <= c->minor || comes_with_capability(c, requirement);
}

/* Khronos' extensions before those of several vendors, and those before one vendor's. */
static uint32_t cost_of_extension(const Chooser *c, uint32_t extension)
{
    enum { NOT_IN_CLIENT = 4, REFUSED = 8 };
    static const char preferred[][12] = {"SPV_KHR_", "SPV_EXT_", "SPV_INTEL_"};
    const Entry *entry = entry_by_value(KindExtension, extension);
    uint32_t cost = 0;
    while (cost < COUNT_OF(preferred) && !str_starts_with(entry_str(entry), preferred[cost]))
        cost++;
    return cost + (environment_allows(c->target->env, entry) ? 0 : NOT_IN_CLIENT) +
           (is_allowed(c, extension) ? 0 : REFUSED);
}

static uint32_t best_extension(const Chooser *c, const Requirement *requirement)
{
    uint32_t best = requirement->extensions[0];
    for (uint32_t i = 1; i < requirement->extension_count; i++) {
        if (cost_of_extension(c, requirement->extensions[i]) < cost_of_extension(c, best))
            best = requirement->extensions[i];
    }
    return best;
}

COLD static void report_unmet(Chooser *c, const Requirement *requirement)
{
    Place place = place_of(c, requirement->inst);
    const char *what = requirement->inst ? inst_name(requirement->inst) : "the module";
    if (requirement->entry && requirement->entry->kind != KindOp)
        what = arena_format(c->arena, "%s: %s %s", what, kind_name((Kind)requirement->entry->kind),
                            entry_name(requirement->entry));
    if (requirement->extension_count == 0) {
        report(c->job, place, "%s needs SPIR-V 1.%u, but the target is SPIR-V 1.%u", what, requirement->min_version,
               c->most_minor);
        return;
    }
    const char *name = value_name(KindExtension, best_extension(c, requirement)), *how = c->target->how_to_allow;
    report(c->job, place, "%s needs %sthe extension %s, which is not allowed%s", what,
           requirement->min_version == NO_VERSION ? ""
                                                  : arena_format(c->arena, "SPIR-V 1.%u or ", requirement->min_version),
           name, how ? arena_format(c->arena, "; allow it with %s%s", how, name) : "");
}

static void raise_version(Chooser *c)
{
    VEC_EACH(const Requirement, requirement, &c->list) {
        if (!is_met(c, requirement) && requirement->min_version <= c->most_minor &&
            !has_allowed_extension(c, requirement))
            c->minor = requirement->min_version;
    }
}

static void choose_extension(Chooser *c, const Requirement *requirement)
{
    bool exceeds =
        !has_allowed_extension(c, requirement) && requirement->extension_count && c->target->may_exceed_device;
    if (exceeds)
        warn_of_excess(c, requirement->inst, entry_by_value(KindExtension, best_extension(c, requirement)));
    if (exceeds || has_allowed_extension(c, requirement))
        bits_add(c->extensions.bits, best_extension(c, requirement));
    else
        report_unmet(c, requirement);
}

static void choose_extensions(Chooser *c)
{
    VEC_EACH(const Requirement, requirement, &c->list) {
        if (requirement->extension_count <= 1 && !is_met(c, requirement))
            choose_extension(c, requirement);
    }
    VEC_EACH(const Requirement, requirement, &c->list) {
        if (requirement->extension_count > 1 && !is_met(c, requirement))
            choose_extension(c, requirement);
    }
}

static void raise_for_extensions(Chooser *c)
{
    for (uint32_t extension = 0; extension < EXTENSION_COUNT; extension++) {
        if (bits_has(c->extensions.bits, extension) && extension_least_minor(extension) <= c->most_minor)
            c->minor = MAX(c->minor, extension_least_minor(extension));
    }
}

static void keep_declared(Chooser *c)
{
    EACH_GLOBAL(inst, c->module) {
        const Entry *declared = inst_declared_entry(inst);
        if (declared && declared->kind == KindCapability)
            choose_capability(c, declared->value, inst);
        else if (declared)
            bits_add(c->extensions.bits, declared->value);
    }
}

Requirements infer_requirements(Job *job, const Module *module, const InferTarget *target)
{
    Chooser c = {.job = job, .arena = arena_new(job), .module = module, .target = target};
    c.minor = version_minor(module->version);
    c.most_minor = target->raise_version ? MAX(c.minor, environment_of(target->env)->spirv_minor) : c.minor;
    if (target->device)
        c.most_minor = MIN(c.most_minor, version_minor(target->device->version));
    c.list = requirements_of_module(c.arena, requirement_finder_new(c.arena, annotations_of(c.arena, module)));

    size_t earlier_errors = job->error_count;
    if (target->keep_declared)
        keep_declared(&c);
    choose_capabilities(&c);
    raise_version(&c);
    choose_extensions(&c);
    raise_for_extensions(&c);
    if (job->error_count > earlier_errors)
        job_stop(job);
    arena_free(c.arena);

    Requirements found = {.version = WHORL_SPIRV_VERSION(1, c.minor), .extensions = c.extensions};
    for (size_t i = 0; i < COUNT_OF(c.chosen.bits); i++)
        found.capabilities.bits[i] = c.chosen.bits[i] & ~c.implied.bits[i];
    return found;
}
