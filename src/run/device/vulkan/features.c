/* Makes a Vulkan device that can take a module, or says what is missing.
 *
 * The grammar's tables say which feature, property or extension gives each capability. But a module does not declare
 * all that it relies on (scalar block layout, subgroup operations on small types), so every feature of compute shaders
 * that the device offers is enabled, and the module's declarations are then checked against those. */
#include "run/device/vulkan/vulkan.h"

#include "spirv/grammar/environment.h"

/* Features that stand in a row in one struct. Any such struct is a header and then Booleans. */
typedef struct FeatureRow {
    VkStructureType type;
    uint32_t first;        /* Among the struct's Booleans. */
    uint32_t since;        /* The minor version from which the struct needs no extension. */
    const char *extension; /* That has the struct. */
    const char *names;
} FeatureRow;

enum { MOST_BOOLEANS = sizeof(VkPhysicalDeviceFeatures) / sizeof(VkBool32), NEVER = 255, LATEST_MINOR = 4 };

typedef struct FeatureStruct {
    VkStructureType type;
    void *next;
    VkBool32 values[MOST_BOOLEANS];
} FeatureStruct;

#define FROM(Struct, member) (uint32_t)((offsetof(Struct, member) - offsetof(FeatureStruct, values)) / sizeof(VkBool32))
#define IN_1_0(member, more)                                                                                           \
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, FROM(VkPhysicalDeviceFeatures2, features.member), 0, "",            \
     #member more}
#define IN_1_1(member, more)                                                                                           \
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, FROM(VkPhysicalDeviceVulkan11Features, member), 0, "",     \
     #member more}
#define IN_1_2(member, more)                                                                                           \
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, FROM(VkPhysicalDeviceVulkan12Features, member), 0, "",     \
     #member more}
/* The registry numbers a struct by its extension, so the headers may be older than the driver. */
#define IN_EXTENSION(number, offset, since, extension, names)                                                          \
    {(VkStructureType)(1000000000 + ((number) - 1) * 1000 + (offset)), 0, since, extension, names}

static const FeatureRow rows[] = {
    IN_1_0(robustBufferAccess, ""),
    IN_1_0(imageCubeArray, ""),
    IN_1_0(shaderImageGatherExtended, " shaderStorageImageExtendedFormats shaderStorageImageMultisample "
                                      "shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat"),
    IN_1_0(shaderUniformBufferArrayDynamicIndexing, " shaderSampledImageArrayDynamicIndexing"),
    IN_1_0(shaderStorageBufferArrayDynamicIndexing, " shaderStorageImageArrayDynamicIndexing"),
    IN_1_0(shaderResourceMinLod, ""),
    IN_1_0(shaderFloat64, " shaderInt64 shaderInt16"),
    IN_1_1(storageBuffer16BitAccess, " uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16"),
    IN_1_1(variablePointersStorageBuffer, " variablePointers"),
    IN_1_2(storageBuffer8BitAccess, " uniformAndStorageBuffer8BitAccess storagePushConstant8"),
    IN_1_2(shaderBufferInt64Atomics, " shaderSharedInt64Atomics shaderFloat16 shaderInt8"),
    IN_1_2(shaderUniformTexelBufferArrayDynamicIndexing, " shaderStorageTexelBufferArrayDynamicIndexing"),
    IN_1_2(shaderUniformBufferArrayNonUniformIndexing, " shaderSampledImageArrayNonUniformIndexing"),
    IN_1_2(shaderStorageBufferArrayNonUniformIndexing, " shaderStorageImageArrayNonUniformIndexing"),
    IN_1_2(shaderUniformTexelBufferArrayNonUniformIndexing, " shaderStorageTexelBufferArrayNonUniformIndexing"),
    IN_1_2(runtimeDescriptorArray, ""),
    IN_1_2(scalarBlockLayout, ""),
    IN_1_2(uniformBufferStandardLayout, " shaderSubgroupExtendedTypes"),
    IN_1_2(bufferDeviceAddress, ""),
    IN_1_2(vulkanMemoryModel, " vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"),
    IN_1_2(subgroupBroadcastDynamicId, ""),
    IN_EXTENSION(226, 2, 3, "VK_EXT_subgroup_size_control", "subgroupSizeControl"),
    IN_EXTENSION(281, 0, 3, "VK_KHR_shader_integer_dot_product", "shaderIntegerDotProduct"),
    IN_EXTENSION(326, 0, 3, "VK_KHR_zero_initialize_workgroup_memory", "shaderZeroInitializeWorkgroupMemory"),
    IN_EXTENSION(336, 0, 3, "VK_EXT_image_robustness", "robustImageAccess"),
    IN_EXTENSION(414, 0, 3, "VK_KHR_maintenance4", "maintenance4"),
    IN_EXTENSION(417, 0, 4, "VK_KHR_shader_subgroup_rotate", "shaderSubgroupRotate shaderSubgroupRotateClustered"),
    IN_EXTENSION(529, 0, 4, "VK_KHR_shader_float_controls2", "shaderFloatControls2"),
    IN_EXTENSION(545, 0, 4, "VK_KHR_shader_expect_assume", "shaderExpectAssume"),
    IN_EXTENSION(142, 0, NEVER, "VK_KHR_shader_bfloat16",
                 "shaderBFloat16Type shaderBFloat16DotProduct shaderBFloat16CooperativeMatrix"),
    IN_EXTENSION(182, 0, NEVER, "VK_KHR_shader_clock", "shaderSubgroupClock shaderDeviceClock"),
    IN_EXTENSION(202, 0, NEVER, "VK_KHR_compute_shader_derivatives",
                 "computeDerivativeGroupQuads computeDerivativeGroupLinear"),
    IN_EXTENSION(210, 0, NEVER, "VK_INTEL_shader_integer_functions2", "shaderIntegerFunctions2"),
    IN_EXTENSION(235, 0, NEVER, "VK_EXT_shader_image_atomic_int64", "shaderImageInt64Atomics"),
    IN_EXTENSION(236, 0, NEVER, "VK_KHR_shader_quad_control", "shaderQuadControl"),
    IN_EXTENSION(261, 0, NEVER, "VK_EXT_shader_atomic_float",
                 "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics "
                 "shaderBufferFloat64AtomicAdd "
                 "shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat64Atomics "
                 "shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics shaderImageFloat32AtomicAdd"),
    IN_EXTENSION(274, 0, NEVER, "VK_EXT_shader_atomic_float2",
                 "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax "
                 "shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics "
                 "shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax "
                 "shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax"),
    IN_EXTENSION(324, 0, NEVER, "VK_KHR_shader_subgroup_uniform_control_flow", "shaderSubgroupUniformControlFlow"),
    IN_EXTENSION(337, 0, NEVER, "VK_KHR_workgroup_memory_explicit_layout",
                 "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout "
                 "workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"),
    IN_EXTENSION(388, 0, NEVER, "VK_KHR_shader_untyped_pointers", "shaderUntypedPointers"),
    IN_EXTENSION(435, 0, NEVER, "VK_KHR_shader_maximal_reconvergence", "shaderMaximalReconvergence"),
    IN_EXTENSION(507, 0, NEVER, "VK_KHR_cooperative_matrix", "cooperativeMatrix"),
    IN_EXTENSION(556, 0, NEVER, "VK_NV_raw_access_chains", "shaderRawAccessChains"),
    IN_EXTENSION(559, 0, NEVER, "VK_KHR_shader_relaxed_extended_instruction", "shaderRelaxedExtendedInstruction"),
    IN_EXTENSION(564, 0, NEVER, "VK_NV_shader_atomic_float16_vector", "shaderFloat16VectorAtomics"),
    IN_EXTENSION(565, 0, NEVER, "VK_EXT_shader_replicated_composites", "shaderReplicatedComposites"),
    IN_EXTENSION(568, 0, NEVER, "VK_EXT_shader_float8", "shaderFloat8 shaderFloat8CooperativeMatrix"),
    IN_EXTENSION(580, 0, NEVER, "VK_KHR_shader_fma", "shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64"),
    IN_EXTENSION(636, 0, NEVER, "VK_EXT_shader_long_vector", "longVector"),
};

/* The properties that give capabilities, by the names that the grammar's tables use. */
typedef struct Property {
    const char *name;
    uint32_t offset, mask;
} Property;

#define SUBGROUPS(kind)                                                                                                \
    {"subgroupSupportedOperations & VK_SUBGROUP_FEATURE_" #kind "_BIT",                                                \
     offsetof(VulkanProperties, v11.subgroupSupportedOperations), VK_SUBGROUP_FEATURE_##kind##_BIT}
#define FLOAT(member) {#member, offsetof(VulkanProperties, v12.member), VK_TRUE}
#define FLOATS(control) FLOAT(control##Float16), FLOAT(control##Float32), FLOAT(control##Float64)

static const Property properties[] = {
    SUBGROUPS(BASIC),
    SUBGROUPS(VOTE),
    SUBGROUPS(ARITHMETIC),
    SUBGROUPS(BALLOT),
    SUBGROUPS(SHUFFLE),
    SUBGROUPS(SHUFFLE_RELATIVE),
    SUBGROUPS(CLUSTERED),
    SUBGROUPS(QUAD),
    FLOATS(shaderDenormPreserve),
    FLOATS(shaderDenormFlushToZero),
    FLOATS(shaderSignedZeroInfNanPreserve),
    FLOATS(shaderRoundingModeRTE),
    FLOATS(shaderRoundingModeRTZ),
};

typedef struct Offer {
    Job *job;
    WhorlDevice *device;
    Vulkan *v;
    uint32_t minor, extension_count;
    VkExtensionProperties *extensions;
    VEC(const char *) enabled_extensions;
    Text features; /* The names of those that are enabled. */
    /* Chains, which start with VkPhysicalDeviceFeatures2. */
    FeatureStruct offered[COUNT_OF(rows)], enabled[COUNT_OF(rows)];
} Offer;

/* Returns whether the device has it. */
static bool enable_extension(Offer *o, const char *name)
{
    VEC_EACH(const char *, enabled, &o->enabled_extensions) {
        if (strcmp(*enabled, name) == 0)
            return true;
    }
    for (uint32_t i = 0; i < o->extension_count; i++) {
        if (strcmp(o->extensions[i].extensionName, name) == 0) {
            vec_push(o->job->arena, &o->enabled_extensions, name);
            return true;
        }
    }
    return false;
}

/* Adds the struct if the chain does not have it yet. */
static FeatureStruct *struct_in_chain(FeatureStruct *chain, VkStructureType type)
{
    FeatureStruct *link = chain;
    while (link->type && link->type != type)
        link++;
    if (link > chain)
        link[-1].next = link;
    link->type = type;
    return link;
}

static void enable_row(Offer *o, const FeatureRow *row)
{
    const VkBool32 *offered = struct_in_chain(o->offered, row->type)->values + row->first;
    VkBool32 *enabled = struct_in_chain(o->enabled, row->type)->values + row->first;
    for (const char *name = row->names; *name; name += *name == ' ') {
        int size = (int)strcspn(name, " ");
        *enabled = *offered++;
        if (*enabled++)
            put_format(&o->features, "%.*s ", size, name);
        name += size;
    }
}

static void enable_features(Offer *o)
{
    bool known[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        known[i] = o->minor >= rows[i].since || enable_extension(o, rows[i].extension);
        if (known[i])
            struct_in_chain(o->offered, rows[i].type);
    }
    o->v->vk.GetPhysicalDeviceFeatures2(o->v->physical, (VkPhysicalDeviceFeatures2 *)o->offered);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (known[i])
            enable_row(o, &rows[i]);
    }
}

static bool has_feature(Offer *o, const char *name)
{
    return device_lists(text_str(&o->features).data, name);
}

static void read_properties(Offer *o)
{
    VulkanProperties *p = &o->v->properties;
    p->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    p->core.pNext = &p->v11;
    p->v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
    p->v11.pNext = &p->v12;
    p->v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    p->v12.pNext = has_feature(o, "subgroupSizeControl") ? &p->subgroups : NULL;
    p->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    o->v->vk.GetPhysicalDeviceProperties2(o->v->physical, &p->core);
}

static bool has_property(const Offer *o, const char *name)
{
    for (const Property *property = properties; property < properties + COUNT_OF(properties); property++) {
        if (strcmp(property->name, name) == 0)
            return *(const uint32_t *)((const char *)&o->v->properties + property->offset) & property->mask;
    }
    return false;
}

static bool enable(Offer *o, const Enabler *enabler)
{
    const char *name = &grammar_text[enabler->name];
    switch ((WhorlEnablerType)enabler->type) {
    case WHORL_BY_EXTENSION: return enable_extension(o, name);
    case WHORL_BY_FEATURE: return has_feature(o, name);
    case WHORL_BY_PROPERTY: return has_property(o, name);
    default: return enabler->client_version % 10 <= o->minor;
    }
}

/* Any one of its enablers will do, and they are tried in the registry's order. */
static void require_entry(Offer *o, const Entry *entry)
{
    const char *kind = entry->kind == KindCapability ? "capability" : "extension";
    Text wanted = text_in(o->job->arena);
    const Enabler *enabler;
    for (size_t i = 0; (enabler = environment_enabler(WHORL_ENV_VULKAN_1_4, entry, i)); i++) {
        const char *name = &grammar_text[enabler->name];
        if (enable(o, enabler))
            return;
        if (!device_lists(text_str(&wanted).data, name))
            put_format(&wanted, "%s%s", i ? " or " : "", name);
    }
    if (!text_size(&wanted))
        device_lacks(o->job, o->device, "no Vulkan device takes the %s %s", kind, entry_name(entry));
    device_lacks(o->job, o->device, "the %s %s needs %s, which cannot be enabled on %s", kind, entry_name(entry),
                 text_str(&wanted).data, o->device->report.name);
}

static void choose_subgroup_size(Offer *o)
{
    const VulkanProperties *p = &o->v->properties;
    bool can_choose = p->subgroups.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    uint32_t size = o->device->subgroup_size, least = can_choose ? p->subgroups.minSubgroupSize : p->v11.subgroupSize,
             most = can_choose ? p->subgroups.maxSubgroupSize : p->v11.subgroupSize;
    if (size && (size < least || size > most))
        device_lacks(o->job, o->device, "%s has subgroups of %s%u invocations, not %u", o->device->report.name,
                     least < most ? arena_format(o->job->arena, "%u to ", least) : "", most, size);
    o->v->requires_subgroup_size = size && can_choose;
}

static void list_relaxations(Offer *o)
{
    static const struct {
        const char *feature;
        WhorlValidateFlag flag;
    } relaxations[] = {
        {"scalarBlockLayout", WHORL_SCALAR_BLOCK_LAYOUT},
        {"uniformBufferStandardLayout", WHORL_UNIFORM_BUFFER_STANDARD_LAYOUT},
        {"workgroupMemoryExplicitLayoutScalarBlockLayout", WHORL_WORKGROUP_SCALAR_BLOCK_LAYOUT},
        {"maintenance4", WHORL_ALLOW_LOCALSIZEID},
    };
    for (size_t i = 0; i < COUNT_OF(relaxations); i++)
        o->device->relaxations |= has_feature(o, relaxations[i].feature) ? (uint32_t)relaxations[i].flag : 0;
}

void vulkan_create_device(Job *job, WhorlDevice *device, const Module *module)
{
    Vulkan *v = device->state;
    Offer *o = NEW(job->arena, Offer);
    *o = (Offer){job, device, v, MIN(VK_API_VERSION_MINOR(v->properties.core.properties.apiVersion), LATEST_MINOR),
                 .features = text_in(job->arena)};
    device->env = (WhorlEnv)(WHORL_ENV_VULKAN_1_2 + o->minor - 2);
    uint32_t latest = whorl_env_spirv_version(device->env);
    if (module->version > latest)
        device_lacks(job, device, "the module is SPIR-V 1.%u, but %s takes up to 1.%u", version_minor(module->version),
                     device->report.name, version_minor(latest));
    VULKAN_CALL(job, v, EnumerateDeviceExtensionProperties, v->physical, NULL, &o->extension_count, NULL);
    o->extensions = NEW_ARRAY(job->arena, VkExtensionProperties, o->extension_count);
    VULKAN_CALL(job, v, EnumerateDeviceExtensionProperties, v->physical, NULL, &o->extension_count, o->extensions);
    enable_features(o);
    list_relaxations(o);
    read_properties(o);
    EACH_GLOBAL(inst, module) {
        if (inst_declared_entry(inst))
            require_entry(o, inst_declared_entry(inst));
    }
    choose_subgroup_size(o);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = v->family,
                                     .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               o->enabled,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = o->enabled_extensions.count,
                               .ppEnabledExtensionNames = o->enabled_extensions.items};
    VULKAN_CALL(job, v, CreateDevice, v->physical, &info, NULL, &v->device);
}
