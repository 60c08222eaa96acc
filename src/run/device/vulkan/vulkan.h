/* The state of a Vulkan device, and the loader's functions. */
#ifndef WHORL_RUN_DEVICE_VULKAN_VULKAN_H
#define WHORL_RUN_DEVICE_VULKAN_VULKAN_H

#include "run/device/device.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* clang-format off */
#define VULKAN_FUNCTIONS(F)                                                                                            \
    F(CreateInstance) F(DestroyInstance) F(EnumeratePhysicalDevices) F(EnumerateDeviceExtensionProperties)             \
    F(GetPhysicalDeviceProperties) F(GetPhysicalDeviceProperties2) F(GetPhysicalDeviceFeatures2)                       \
    F(GetPhysicalDeviceQueueFamilyProperties) F(GetPhysicalDeviceMemoryProperties)                                     \
    F(CreateDevice) F(DestroyDevice) F(GetDeviceQueue)                                                                 \
    F(CreateShaderModule) F(DestroyShaderModule) F(CreateDescriptorSetLayout) F(DestroyDescriptorSetLayout)            \
    F(CreatePipelineLayout) F(DestroyPipelineLayout) F(CreateComputePipelines) F(DestroyPipeline)                      \
    F(CreateBuffer) F(DestroyBuffer) F(GetBufferMemoryRequirements) F(GetBufferDeviceAddress)                          \
    F(AllocateMemory) F(FreeMemory) F(BindBufferMemory) F(MapMemory)                                                   \
    F(CreateDescriptorPool) F(DestroyDescriptorPool) F(AllocateDescriptorSets) F(UpdateDescriptorSets)                 \
    F(CreateCommandPool) F(DestroyCommandPool) F(AllocateCommandBuffers) F(BeginCommandBuffer) F(EndCommandBuffer)     \
    F(CmdBindPipeline) F(CmdBindDescriptorSets) F(CmdPushConstants) F(CmdDispatch) F(CmdPipelineBarrier)               \
    F(GetPhysicalDeviceFormatProperties) F(GetPhysicalDeviceImageFormatProperties) F(GetImageMemoryRequirements)       \
    F(CreateImage) F(DestroyImage) F(BindImageMemory) F(CreateImageView) F(DestroyImageView) F(CreateBufferView)       \
    F(DestroyBufferView) F(CreateSampler) F(DestroySampler) F(CmdCopyBufferToImage) F(CmdCopyImageToBuffer)            \
    F(CreateFence) F(DestroyFence) F(ResetFences) F(WaitForFences) F(QueueSubmit)
/* clang-format on */

typedef struct VulkanFunctions {
#define DECLARE(name) PFN_vk##name name;
    VULKAN_FUNCTIONS(DECLARE)
#undef DECLARE
} VulkanFunctions;

typedef struct VulkanProperties {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroups; /* Zeros if the size cannot be chosen. */
} VulkanProperties;

typedef struct VulkanResource {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    VkBufferView buffer_view;
    VkImage image;
    VkDeviceMemory image_memory;
    VkImageView view;
    VkSampler sampler;
} VulkanResource;

enum { VULKAN_MAX_SETS = 32 };

typedef struct Vulkan {
    VulkanFunctions vk;
    VkInstance instance;
    VkPhysicalDevice physical;
    VulkanProperties properties;
    uint32_t family;
    bool requires_subgroup_size;
    VkDevice device;
    VkQueue queue;

    VkShaderModule shader;
    uint32_t set_count;
    VkDescriptorSetLayout set_layouts[VULKAN_MAX_SETS];
    VkPipelineLayout layout;
    VkPipeline pipeline;

    VulkanResource *resources; /* One for each slot. */
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet sets[VULKAN_MAX_SETS];
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
} Vulkan;

/* driver.c */
void vulkan_require(Job *job, VkResult result, const char *function);
#define VULKAN_CALL(job, v, name, ...) vulkan_require(job, (v)->vk.name(__VA_ARGS__), "vk" #name)

/* It has the properties that are required, and is the device's own if that can be. */
VkDeviceMemory vulkan_allocate_memory(Job *job, const WhorlDevice *device, VkMemoryRequirements requirements,
                                      VkMemoryPropertyFlags required);

/* images.c. Handles are what a descriptor needs beside its buffer, which comes first. */
void vulkan_create_handles(Job *job, const WhorlDevice *device, const DeviceSlot *slot, VulkanResource *resource);
void vulkan_destroy_handles(const Vulkan *v, const VulkanResource *resource);
/* Between the resource's buffer and its image. */
void vulkan_record_transfer(const Vulkan *v, const DeviceSlot *slot, const VulkanResource *resource, bool to_device);

/* features.c. Makes `device` of `physical`, with what the module needs. */
void vulkan_create_device(Job *job, WhorlDevice *device, const Module *module);

/* pipeline.c */
void vulkan_compile(Job *job, WhorlDevice *device);
/* Whether the slot is a descriptor of the pipeline. */
bool vulkan_has_descriptor(const WhorlDevice *device, const DeviceSlot *slot);
void vulkan_write_descriptors(Job *job, WhorlDevice *device);

/* The bytes of push constants that the entry point reads, in whole words. */
static inline uint32_t vulkan_push_size(const DeviceSlot *slot)
{
    bool is_pushed = slot->parameter.kind == WHORL_PARAMETER_PUSH_CONSTANTS;
    return is_pushed ? (uint32_t)align_up(MIN(slot->parameter.least_size, INT32_MAX), sizeof(uint32_t)) : 0;
}

#endif
