/* What enables an opcode or an enumerant (a capability, an extension or a version), and imports. */
#include "base/number.h"
#include "spirv/validate/frame.h"

static void declare_capability(Checker *c, uint32_t capability)
{
    if (!bits_add(c->capabilities, capability))
        return;
    Span implied = entry_by_value(KindCapability, capability)->capabilities;
    for (uint32_t index = 0; index < implied.count; index++)
        declare_capability(c, entry_list(implied)[index]);
}

void declare_capabilities(Checker *c)
{
    Span known = grammar_kinds[KindCapability].entries;
    c->capability_limit = grammar_entries[known.first + known.count - 1].value + 1;
    c->capabilities = bits_new(c->arena, c->capability_limit);
    EACH_INST(inst, c->module) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpCapability || opcode == OpConditionalCapabilityINTEL) {
            declare_capability(c, inst[inst_size(inst) - 1]);
        } else if (opcode == OpExtension || opcode == OpConditionalExtensionINTEL) {
            uint32_t name = opcode == OpExtension ? Extension_Name : ConditionalExtensionINTEL_Name;
            const Entry *extension = entry_by_name(KindExtension, inst_string(inst, name));
            if (extension)
                bits_add(c->extensions.bits, extension->value);
            else
                c->allows_equal_types |= str_is(inst_string(inst, name), "SPV_VALIDATOR_ignore_type_decl_unique");
        } else {
            break;
        }
    }
    c->shader = has_capability(c, CapabilityShader);
    if (c->shader)
        c->small_types = (has_capability(c, CapabilityInt8) ? 0 : HOLDS_INT8) |
                         (has_capability(c, CapabilityInt16) ? 0 : HOLDS_INT16) |
                         (has_capability(c, CapabilityFloat16) ? 0 : HOLDS_FLOAT16);
}

bool has_any_capability(const Checker *c, const uint32_t *capabilities, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (has_capability(c, capabilities[index]))
            return true;
    }
    return false;
}

bool meets_rule(const Checker *c, const CapabilityRule *rule)
{
    return !rule || has_any_capability(c, rule->capabilities, rule->count);
}

bool meets_extension_rule(const Checker *c, const ExtensionRule *rule)
{
    return !rule || c->minor >= rule->core_minor || has_extension(c, rule->extension);
}

bool expect_enabled(Checker *c, Inst inst, uint32_t operand, const CapabilityRule *rule)
{
    if (meets_rule(c, rule))
        return expectation_met(c);
    return expect_capability(c, inst, operand, rule->capabilities[0], rule->what);
}

bool allows_variable_pointer(const Checker *c, uint32_t storage)
{
    return storage_in(storage, IN_STORAGE_BUFFER | IN_WORKGROUP) &&
           has_capability(c, variable_pointer_capability(storage));
}

bool has_16_bit_storage(const Checker *c)
{
    return HAS_ANY_CAPABILITY(c, CapabilityStorageBuffer16BitAccess, CapabilityStoragePushConstant16,
                              CapabilityStorageInputOutput16, CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
}

static bool has_enabling_capability(const Checker *c, const Entry *entry)
{
    return entry->capabilities.count == 0 ||
           has_any_capability(c, entry_list(entry->capabilities), entry->capabilities.count);
}

bool has_enabling_extension(const Checker *c, const Entry *entry)
{
    for (uint32_t index = 0; index < entry->extensions.count; index++) {
        if (has_extension(c, entry_list(entry->extensions)[index]))
            return true;
    }
    return false;
}

static bool is_withdrawn(const Checker *c, const Entry *entry)
{
    return entry->max_version != NO_VERSION && entry->max_version < c->minor;
}

static bool is_in_version(const Checker *c, const Entry *entry)
{
    return (entry->min_version != NO_VERSION && entry->min_version <= c->minor) || has_enabling_extension(c, entry);
}

void put_choices(Text *text, Kind kind, Span list)
{
    for (uint32_t index = 0; index < list.count; index++) {
        put_list_separator(text, index == 0, index + 1u == list.count);
        put(text, value_name(kind, entry_list(list)[index]));
    }
}

static void put_missing_version(const Checker *c, Text *text, const Entry *entry)
{
    bool is_core = entry->min_version != NO_VERSION;
    put(text, "needs ");
    if (is_core)
        put_format(text, "SPIR-V 1.%u%s", entry->min_version, entry->extensions.count ? " or " : "");
    put(text, entry->extensions.count ? "the extension " : "");
    put_choices(text, KindExtension, entry->extensions);
    if (is_core)
        put_format(text, ", but the module is 1.%u", c->minor);
}

/* Says what an opcode or an enumerant lacks. */
COLD static void reject_entry(Checker *c, Inst inst, uint32_t index, const Entry *entry, bool lacks_capability)
{
    Text text = text_in(c->arena);
    if (entry->kind != KindOp)
        put_format(&text, "the %s %s ", kind_name((Kind)entry->kind), entry_name(entry));
    if (lacks_capability) {
        put(&text, "needs the capability ");
        put_choices(&text, KindCapability, entry->capabilities);
    } else if (is_withdrawn(c, entry)) {
        put_format(&text, "is gone after SPIR-V 1.%u, but the module is 1.%u", entry->max_version, c->minor);
    } else if (entry->min_version == NO_VERSION && entry->extensions.count == 0) {
        put(&text, "is reserved");
    } else {
        put_missing_version(c, &text, entry);
    }
    reject(c, inst, index, "%s", text_str(&text).data);
}

static bool is_reserved(Opcode opcode)
{
    return opcode >= OpImageSparseSampleProjImplicitLod && opcode <= OpImageSparseSampleProjDrefExplicitLod;
}

static bool opcode_has_capability(const Checker *c, const Entry *entry)
{
    bool is_amd_group = entry->value >= OpGroupIAddNonUniformAMD && entry->value <= OpGroupSMaxNonUniformAMD;
    return has_enabling_capability(c, entry) || (is_amd_group && has_extension(c, SPV_AMD_shader_ballot));
}

bool opcode_is_enabled(const Checker *c, const Entry *entry)
{
    /* The version of an opcode is that of its capability, which is checked where it is declared. */
    bool has_own_version = entry->capabilities.count == 0 || entry->value == OpTerminateInvocation;
    return opcode_has_capability(c, entry) && !is_withdrawn(c, entry) && !is_reserved(entry->value) &&
           (!has_own_version || is_in_version(c, entry));
}

void reject_opcode(Checker *c, Inst inst)
{
    if (is_reserved(inst_opcode(inst)))
        reject(c, inst, WHOLE_INST, "is reserved");
    else
        reject_entry(c, inst, WHOLE_INST, inst_entry(inst), !opcode_has_capability(c, inst_entry(inst)));
}

/* Enumerants that may be named without the capability that the grammar gives them. */
static bool is_exempt(const Checker *c, Kind kind, uint32_t value)
{
    switch (kind) {
    case KindBuiltIn: return built_in_waits_for_use(value);
    case KindGroupOperation: return value <= GroupOperationExclusiveScan && has_extension(c, SPV_AMD_shader_ballot);
    default: return false;
    }
}

static void check_enumerant(Checker *c, Inst inst, uint32_t index, Kind kind, uint32_t value)
{
    const Entry *entry = entry_by_value(kind, value);
    bool lacks_capability = kind != KindCapability && !has_enabling_capability(c, entry);
    /* An enumerant of no version and no extension is enabled by its capability, or by the instruction that takes it. */
    bool has_version = entry->min_version != NO_VERSION || entry->extensions.count;
    bool is_missing = lacks_capability || is_withdrawn(c, entry) || (has_version && !is_in_version(c, entry));
    if (is_missing && !is_exempt(c, kind, value)) {
        /* One error for each thing that is lacking is enough. */
        if ((*map_at(c->arena, &c->lacking, pair_key(kind, value)))++ == 0)
            reject_entry(c, inst, index, entry, lacks_capability);
    } else if (kind == KindDecoration && value == DecorationFPRoundingMode && c->vulkan && !has_16_bit_storage(c)) {
        reject(c, inst, index, "in Vulkan, FPRoundingMode needs a capability for 16-bit storage");
    }
}

void check_enumerants(Checker *c, Inst inst)
{
    const uint8_t *kinds = inst_kinds(c->module, inst);
    for (uint32_t index = 1; index < inst_size(inst); index++) {
        Kind kind = (Kind)kinds[index];
        if (kind <= KindUnknown)
            continue;
        if (kind_category(kind) == CATEGORY_ENUM) {
            check_enumerant(c, inst, index, kind, inst[index]);
        } else if (kind_category(kind) == CATEGORY_MASK) {
            for (uint32_t mask = inst[index]; mask; mask &= mask - 1)
                check_enumerant(c, inst, index, kind, mask & -mask);
        }
    }
}

static void check_extension(Checker *c, Inst inst)
{
    const Entry *entry = inst_declared_entry(inst);
    /* spirv-val takes SPV_KHR_ray_tracing in any version. */
    if (!entry || (entry->value == SPV_KHR_ray_tracing && !is_pedantic(c)))
        return;
    if (c->minor < extension_least_minor(entry->value))
        reject(c, inst, Extension_Name, "%s needs SPIR-V 1.%u, but the module is 1.%u", entry_name(entry),
               extension_least_minor(entry->value), c->minor);
}

static void check_import(Checker *c, Inst inst)
{
    enum { FIRST_DEBUG_REVISION = 100 };
    Str name = inst_string(inst, ExtInstImport_Name);
    Kind set = id_set(c->module, inst_result(inst));
    const ExtensionRule *rule = rule_for_import(name);
    uint64_t revision;
    if (set == KindUnknown)
        reject(c, inst, ExtInstImport_Name, "\"%s\" is no known instruction set", name.data);
    else if (!meets_extension_rule(c, rule))
        reject(c, inst, ExtInstImport_Name, "a non-semantic set needs SPIR-V 1.%u or %s", rule->core_minor,
               value_name(KindExtension, rule->extension));
    else if (set == KindShaderDebug &&
             (!parse_digits(str_of(strrchr(name.data, '.') + 1), 10, &revision) || revision < FIRST_DEBUG_REVISION))
        reject(c, inst, ExtInstImport_Name, "the name must end in a revision of %d or later", FIRST_DEBUG_REVISION);
}

static void check_addressing_mode(Checker *c, Inst inst)
{
    uint32_t width = inst[SamplerImageAddressingModeNV_BitWidth];
    if (width != 32 && width != 64)
        reject(c, inst, SamplerImageAddressingModeNV_BitWidth, "the width is %u, but must be 32 or 64", width);
}

Rule *capability_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpExtension: return check_extension;
    case OpExtInstImport: return check_import;
    case OpSamplerImageAddressingModeNV: return check_addressing_mode;
    default: return NULL;
    }
}
