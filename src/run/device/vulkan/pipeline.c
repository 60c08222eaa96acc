/* The compute pipeline and its descriptor sets. Vulkan leaves it to the caller to keep within a device's limits, so
 * they are checked here. */
#include "run/device/vulkan/vulkan.h"

#include <inttypes.h>

static void require_within(Job *job, const WhorlDevice *device, const char *what, uint64_t wanted, uint64_t most)
{
    if (wanted > most)
        device_lacks(job, device, "%s needs %" PRIu64 " %s, but %s allows %" PRIu64, device->entry, wanted, what,
                     device->report.name, most);
}

/* A run-time array ends with the last element that is bound, and has at least one. */
bool vulkan_has_descriptor(const WhorlDevice *device, const DeviceSlot *slot)
{
    if (slot->parameter.kind == WHORL_PARAMETER_PUSH_CONSTANTS || !slot->is_used)
        return false;
    if (slot->is_bound || slot->parameter.element == 0)
        return true;
    for (slot++; slot < device->slots.items + device->slots.count && slot->parameter.element; slot++) {
        if (slot->is_bound)
            return true;
    }
    return false;
}

enum { DESCRIPTOR_TYPES = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1 };

static VkDescriptorType descriptor_type(const DeviceSlot *slot)
{
    return (VkDescriptorType)slot->descriptor;
}

static void check_counts(Job *job, const WhorlDevice *device, const uint64_t counts[DESCRIPTOR_TYPES])
{
    const Vulkan *v = device->state;
    const VkPhysicalDeviceLimits *limits = &v->properties.core.properties.limits;
    uint64_t combined = counts[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
    require_within(job, device, "uniform buffers", counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER],
                   limits->maxPerStageDescriptorUniformBuffers);
    require_within(job, device, "storage buffers", counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER],
                   limits->maxPerStageDescriptorStorageBuffers);
    require_within(job, device, "samplers", counts[VK_DESCRIPTOR_TYPE_SAMPLER] + combined,
                   limits->maxPerStageDescriptorSamplers);
    require_within(job, device, "sampled images",
                   counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] + counts[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER] +
                       combined,
                   limits->maxPerStageDescriptorSampledImages);
    require_within(job, device, "storage images",
                   counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + counts[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER],
                   limits->maxPerStageDescriptorStorageImages);
}

static void check_limits(Job *job, const WhorlDevice *device)
{
    const Vulkan *v = device->state;
    const VkPhysicalDeviceLimits *limits = &v->properties.core.properties.limits;
    const uint32_t *size = device->local_size;
    uint64_t invocations = (uint64_t)size[0] * size[1] * size[2], counts[DESCRIPTOR_TYPES] = {0};
    require_within(job, device, "invocations in a workgroup", invocations, limits->maxComputeWorkGroupInvocations);
    for (int axis = 0; axis < 3; axis++)
        require_within(job, device, "invocations in one dimension of a workgroup", size[axis],
                       limits->maxComputeWorkGroupSize[axis]);
    if (v->requires_subgroup_size)
        require_within(job, device, "subgroups in a workgroup",
                       (invocations + device->subgroup_size - 1) / device->subgroup_size,
                       v->properties.subgroups.maxComputeWorkgroupSubgroups);
    require_within(job, device, "bytes of workgroup memory", device->workgroup_memory,
                   limits->maxComputeSharedMemorySize);
    VEC_EACH(const DeviceSlot, slot, &device->slots) {
        require_within(job, device, "bytes of push constants", vulkan_push_size(slot), limits->maxPushConstantsSize);
        if (!vulkan_has_descriptor(device, slot))
            continue;
        counts[slot->descriptor]++;
        require_within(job, device, "descriptor sets", slot->parameter.set + (uint64_t)1,
                       MIN(limits->maxBoundDescriptorSets, VULKAN_MAX_SETS));
        if (slot_has_buffer(slot))
            require_within(job, device,
                           arena_format(job->arena, "bytes in %s", describe_slot(job->arena, device, slot)), slot->size,
                           slot->descriptor == WHORL_DESCRIPTOR_UNIFORM_BUFFER ? limits->maxUniformBufferRange
                                                                               : limits->maxStorageBufferRange);
    }
    check_counts(job, device, counts);
}

static void create_set_layout(Job *job, const WhorlDevice *device, uint32_t set)
{
    Vulkan *v = device->state;
    VEC(VkDescriptorSetLayoutBinding) bindings = {0};
    VEC_EACH(const DeviceSlot, slot, &device->slots) {
        if (slot->parameter.set != set || !vulkan_has_descriptor(device, slot))
            continue;
        if (slot->parameter.element == 0)
            vec_push(job->arena, &bindings,
                     (VkDescriptorSetLayoutBinding){slot->parameter.binding, descriptor_type(slot), 0,
                                                    VK_SHADER_STAGE_COMPUTE_BIT});
        vec_last(&bindings).descriptorCount++;
    }
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = bindings.count, .pBindings = bindings.items};
    VULKAN_CALL(job, v, CreateDescriptorSetLayout, v->device, &info, NULL, &v->set_layouts[set]);
}

static void create_layout(Job *job, const WhorlDevice *device)
{
    Vulkan *v = device->state;
    VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT};
    VEC_EACH(const DeviceSlot, slot, &device->slots) {
        pushed.size += vulkan_push_size(slot);
        if (vulkan_has_descriptor(device, slot))
            v->set_count = MAX(v->set_count, slot->parameter.set + 1);
    }
    for (uint32_t set = 0; set < v->set_count; set++)
        create_set_layout(job, device, set);
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = v->set_count,
                                       .pSetLayouts = v->set_layouts, .pushConstantRangeCount = pushed.size != 0,
                                       .pPushConstantRanges = &pushed};
    VULKAN_CALL(job, v, CreatePipelineLayout, v->device, &info, NULL, &v->layout);
}

static VkSpecializationInfo specialization_of(Arena *arena, const WhorlDevice *device)
{
    VkSpecializationMapEntry *entries = NEW_ARRAY(arena, VkSpecializationMapEntry, device->specs.count);
    for (uint32_t i = 0; i < device->specs.count; i++) {
        const DeviceSpec *spec = &device->specs.items[i];
        entries[i] = (VkSpecializationMapEntry){spec->spec_id,
                                                (uint32_t)(i * sizeof *spec + offsetof(DeviceSpec, bits)), spec->size};
    }
    return (VkSpecializationInfo){device->specs.count, entries, device->specs.count * sizeof(DeviceSpec),
                                  device->specs.items};
}

void vulkan_compile(Job *job, WhorlDevice *device)
{
    Vulkan *v = device->state;
    check_limits(job, device);
    create_layout(job, device);
    VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = device->code.count * sizeof(uint32_t), .pCode = device->code.items};
    VULKAN_CALL(job, v, CreateShaderModule, v->device, &shader, NULL, &v->shader);
    VkSpecializationInfo specialization = specialization_of(job->arena, device);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = device->subgroup_size};
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             v->requires_subgroup_size ? &subgroups : NULL,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .module = v->shader,
                                             .pName = device->entry,
                                             .pSpecializationInfo = &specialization};
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage,
                                        .layout = v->layout};
    VULKAN_CALL(job, v, CreateComputePipelines, v->device, VK_NULL_HANDLE, 1, &info, NULL, &v->pipeline);
}

void vulkan_write_descriptors(Job *job, WhorlDevice *device)
{
    Vulkan *v = device->state;
    if (!v->set_count)
        return;
    VkDescriptorPoolSize sizes[DESCRIPTOR_TYPES];
    for (int type = 0; type < DESCRIPTOR_TYPES; type++)
        sizes[type] = (VkDescriptorPoolSize){(VkDescriptorType)type, device->slots.count};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = v->set_count,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    VULKAN_CALL(job, v, CreateDescriptorPool, v->device, &pool, NULL, &v->descriptor_pool);
    VkDescriptorSetAllocateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, v->descriptor_pool,
                                        v->set_count, v->set_layouts};
    VULKAN_CALL(job, v, AllocateDescriptorSets, v->device, &sets, v->sets);
    for (uint32_t i = 0; i < device->slots.count; i++) {
        const DeviceSlot *slot = &device->slots.items[i];
        if (!vulkan_has_descriptor(device, slot))
            continue;
        VkDescriptorBufferInfo buffer = {v->resources[i].buffer, 0, VK_WHOLE_SIZE};
        VkDescriptorImageInfo image = {v->resources[i].sampler, v->resources[i].view, VK_IMAGE_LAYOUT_GENERAL};
        VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      NULL,
                                      v->sets[slot->parameter.set],
                                      slot->parameter.binding,
                                      slot->parameter.element,
                                      1,
                                      descriptor_type(slot),
                                      &image,
                                      &buffer,
                                      &v->resources[i].buffer_view};
        v->vk.UpdateDescriptorSets(v->device, 1, &write, 0, NULL);
    }
}
