/* The tables behind prose.h. */
#include "spirv/semantics/capabilities.h"

uint32_t extension_least_minor(uint32_t extension)
{
    switch (extension) {
    case SPV_KHR_vulkan_memory_model:
    case SPV_QCOM_cooperative_matrix_conversion: return 3;
    case SPV_KHR_ray_tracing:
    case SPV_KHR_workgroup_memory_explicit_layout:
    case SPV_EXT_mesh_shader:
    case SPV_EXT_shader_invocation_reorder:
    case SPV_NV_shader_invocation_reorder:
    case SPV_NV_cluster_acceleration_structure:
    case SPV_NV_linear_swept_spheres:
    case SPV_QCOM_image_processing:
    case SPV_QCOM_image_processing2: return 4;
    default: return 0;
    }
}

uint32_t narrow_storage_capability(uint32_t storage_class, uint32_t width)
{
    static const struct {
        uint16_t storage_class, for_8_bits, for_16_bits;
    } rows[] = {
        {StorageClassStorageBuffer, CapabilityStorageBuffer8BitAccess, CapabilityStorageBuffer16BitAccess},
        {StorageClassPhysicalStorageBuffer, CapabilityStorageBuffer8BitAccess, CapabilityStorageBuffer16BitAccess},
        {StorageClassUniform, CapabilityUniformAndStorageBuffer8BitAccess,
         CapabilityUniformAndStorageBuffer16BitAccess},
        {StorageClassPushConstant, CapabilityStoragePushConstant8, CapabilityStoragePushConstant16},
        {StorageClassWorkgroup, CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
         CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR},
        {StorageClassInput, NO_CAPABILITY, CapabilityStorageInputOutput16},
        {StorageClassOutput, NO_CAPABILITY, CapabilityStorageInputOutput16},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].storage_class == storage_class)
            return width == 8 ? rows[i].for_8_bits : rows[i].for_16_bits;
    }
    return NO_CAPABILITY;
}
