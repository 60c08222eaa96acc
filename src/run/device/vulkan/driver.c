/* Runs a compute shader on Vulkan: finds a device, keeps each buffer in memory that the host can map, and submits. */
#include "run/device/vulkan/vulkan.h"

enum { NANOSECONDS_PER_MS = 1000000 };

void vulkan_require(Job *job, VkResult result, const char *function)
{
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        fail_with(job, WHORL_NO_MEMORY, NOWHERE, "the driver ran out of memory in %s", function);
    if (result == VK_ERROR_DEVICE_LOST)
        fail_with(job, WHORL_FAULT, NOWHERE, "the device was lost in %s", function);
    if (result < 0)
        fail_unsupported(job, NOWHERE, "the driver failed in %s, with VkResult %d", function, (int)result);
}

static bool find_compute_family(Arena *arena, Vulkan *v)
{
    uint32_t count = 0;
    v->vk.GetPhysicalDeviceQueueFamilyProperties(v->physical, &count, NULL);
    VkQueueFamilyProperties *families = NEW_ARRAY(arena, VkQueueFamilyProperties, count);
    v->vk.GetPhysicalDeviceQueueFamilyProperties(v->physical, &count, families);
    for (v->family = 0; v->family < count; v->family++) {
        if (families[v->family].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return true;
    }
    return false;
}

static void find_device(Job *job, Vulkan *v)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "whorl",
                                     .apiVersion = VK_MAKE_API_VERSION(0, 1, 4, 0)};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkResult result = v->vk.CreateInstance(&info, NULL, &v->instance);
    uint32_t count = 0;
    if (result != VK_ERROR_INCOMPATIBLE_DRIVER)
        vulkan_require(job, result, "vkCreateInstance");
    /* The loader calls it a failure when none of its drivers finds hardware. */
    if (result != VK_SUCCESS || v->vk.EnumeratePhysicalDevices(v->instance, &count, NULL) != VK_SUCCESS || !count)
        fail_unsupported(job, NOWHERE,
                         "no Vulkan driver was found: install one, such as Debian's mesa-vulkan-drivers, or name it in "
                         "VK_DRIVER_FILES");
    VkPhysicalDevice *devices = NEW_ARRAY(job->arena, VkPhysicalDevice, count);
    VULKAN_CALL(job, v, EnumeratePhysicalDevices, v->instance, &count, devices);
    VkPhysicalDeviceProperties *properties = &v->properties.core.properties;
    for (uint32_t i = 0; i < count; i++) {
        v->physical = devices[i];
        v->vk.GetPhysicalDeviceProperties(v->physical, properties);
        if (properties->apiVersion >= VK_API_VERSION_1_2 && find_compute_family(job->arena, v))
            return;
    }
    fail_unsupported(job, NOWHERE, "no device has Vulkan 1.2 and a compute queue; the last was %s",
                     properties->deviceName);
}

static void open_vulkan(Job *job, WhorlDevice *device, const CpuSource *source)
{
    Vulkan *v = NEW(device->arena, Vulkan);
    v->resources = NEW_ARRAY(device->arena, VulkanResource, device->slots.count);
#define NAME(name) "vk" #name "\0"
    device_load(job, "libvulkan.so.1", "libvulkan1", VULKAN_FUNCTIONS(NAME), &v->vk);
#undef NAME
    device->state = v;
    find_device(job, v);
    device->report.name = v->properties.core.properties.deviceName;
    vulkan_create_device(job, device, source->module);
    v->vk.GetDeviceQueue(v->device, v->family, 0, &v->queue);
}

/* The device's own memory is the fastest, but the part of it that the host can map may be small. */
VkDeviceMemory vulkan_allocate_memory(Job *job, const WhorlDevice *device, VkMemoryRequirements requirements,
                                      VkMemoryPropertyFlags required)
{
    const Vulkan *v = device->state;
    const VkMemoryPropertyFlags choices[] = {required | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, required};
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceMemory allocated;
    v->vk.GetPhysicalDeviceMemoryProperties(v->physical, &memory);
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    for (size_t choice = 0; choice < COUNT_OF(choices); choice++) {
        for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, device->has_addresses ? &flags : NULL,
                                         requirements.size, type};
            bool fits = requirements.memoryTypeBits >> type & 1 &&
                        (memory.memoryTypes[type].propertyFlags & choices[choice]) == choices[choice];
            if (fits && v->vk.AllocateMemory(v->device, &info, NULL, &allocated) == VK_SUCCESS)
                return allocated;
        }
    }
    vulkan_require(job, VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkAllocateMemory");
    return VK_NULL_HANDLE;
}

static VkBufferUsageFlags usage_of(const DeviceSlot *slot)
{
    switch (slot->descriptor) {
    case WHORL_DESCRIPTOR_UNIFORM_BUFFER: return VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
    case WHORL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER: return VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    case WHORL_DESCRIPTOR_STORAGE_TEXEL_BUFFER: return VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
    default:
        return slot_has_image(slot) ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT
                                    : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    }
}

/* No buffer may be empty, and no descriptor may be without one. */
static void create_buffer(Job *job, const WhorlDevice *device, DeviceSlot *slot, VulkanResource *buffer)
{
    const Vulkan *v = device->state;
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = MAX(MAX(slot->size, slot->parameter.least_size), 1),
        .usage = usage_of(slot) | (device->has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0)};
    VULKAN_CALL(job, v, CreateBuffer, v->device, &info, NULL, &buffer->buffer);
    VkMemoryRequirements requirements;
    v->vk.GetBufferMemoryRequirements(v->device, buffer->buffer, &requirements);
    buffer->memory = vulkan_allocate_memory(job, device, requirements,
                                            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VULKAN_CALL(job, v, BindBufferMemory, v->device, buffer->buffer, buffer->memory, 0);
    VULKAN_CALL(job, v, MapMemory, v->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
    memset(buffer->mapped, 0, info.size);
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer->buffer};
    slot->parameter.address = device->has_addresses ? v->vk.GetBufferDeviceAddress(v->device, &address) : 0;
}

static void allocate(Job *job, WhorlDevice *device)
{
    Vulkan *v = device->state;
    for (uint32_t i = 0; i < device->slots.count; i++) {
        DeviceSlot *slot = &device->slots.items[i];
        bool has_descriptor = vulkan_has_descriptor(device, slot);
        if (slot_has_buffer(slot) || (has_descriptor && slot->parameter.kind != WHORL_PARAMETER_SAMPLER))
            create_buffer(job, device, slot, &v->resources[i]);
        if (has_descriptor)
            vulkan_create_handles(job, device, slot, &v->resources[i]);
    }
    vulkan_write_descriptors(job, device);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, v->family};
    VULKAN_CALL(job, v, CreateCommandPool, v->device, &pool, NULL, &v->command_pool);
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, v->command_pool,
                                            VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VULKAN_CALL(job, v, AllocateCommandBuffers, v->device, &commands, &v->commands);
    VULKAN_CALL(job, v, CreateFence, v->device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                &v->fence);
}

static void begin_commands(Job *job, const Vulkan *v)
{
    VULKAN_CALL(job, v, BeginCommandBuffer, v->commands,
                &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
}

/* What the commands write is then visible to the host and to later ones. Returns false if the time ran out. */
static bool submit_commands(Job *job, const Vulkan *v, uint64_t timeout_ms)
{
    VkMemoryBarrier written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    v->vk.CmdPipelineBarrier(v->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &written, 0, NULL,
                             0, NULL);
    VULKAN_CALL(job, v, EndCommandBuffer, v->commands);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &v->commands};
    VULKAN_CALL(job, v, ResetFences, v->device, 1, &v->fence);
    VULKAN_CALL(job, v, QueueSubmit, v->queue, 1, &submit, v->fence);
    uint64_t timeout = timeout_ms ? layout_times(timeout_ms, NANOSECONDS_PER_MS) : UINT64_MAX;
    VkResult result = v->vk.WaitForFences(v->device, 1, &v->fence, VK_TRUE, timeout);
    vulkan_require(job, result, "vkWaitForFences");
    return result != VK_TIMEOUT;
}

static void transfer_images(Job *job, const WhorlDevice *device, bool to_device)
{
    const Vulkan *v = device->state;
    for (uint32_t i = 0; i < device->slots.count; i++) {
        if (!v->resources[i].image || !(to_device || device->slots.items[i].parameter.written))
            continue;
        begin_commands(job, v);
        vulkan_record_transfer(v, &device->slots.items[i], &v->resources[i], to_device);
        submit_commands(job, v, 0);
    }
}

static void copy_buffers(Job *job, WhorlDevice *device, bool to_device)
{
    const Vulkan *v = device->state;
    if (!to_device)
        transfer_images(job, device, false);
    for (uint32_t i = 0; i < device->slots.count; i++) {
        const DeviceSlot *slot = &device->slots.items[i];
        if (v->resources[i].mapped && slot->size && to_device)
            memcpy(v->resources[i].mapped, slot->data, slot->size);
        else if (v->resources[i].mapped && slot->size && slot->parameter.written)
            memcpy(slot->data, v->resources[i].mapped, slot->size);
    }
    if (to_device)
        transfer_images(job, device, true);
}

static void record(Job *job, const WhorlDevice *device, const uint32_t groups[3])
{
    const Vulkan *v = device->state;
    begin_commands(job, v);
    v->vk.CmdBindPipeline(v->commands, VK_PIPELINE_BIND_POINT_COMPUTE, v->pipeline);
    if (v->set_count)
        v->vk.CmdBindDescriptorSets(v->commands, VK_PIPELINE_BIND_POINT_COMPUTE, v->layout, 0, v->set_count, v->sets, 0,
                                    NULL);
    VEC_EACH(const DeviceSlot, slot, &device->slots) {
        uint32_t size = vulkan_push_size(slot);
        if (size)
            v->vk.CmdPushConstants(v->commands, v->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, size,
                                   memcpy(arena_zeroed(job->arena, size), slot->data, slot->parameter.least_size));
    }
    v->vk.CmdDispatch(v->commands, groups[0], groups[1], groups[2]);
}

static bool run(Job *job, WhorlDevice *device, const WhorlDispatch *dispatch)
{
    const Vulkan *v = device->state;
    const uint32_t *most = v->properties.core.properties.limits.maxComputeWorkGroupCount;
    for (int axis = 0; axis < 3; axis++) {
        if (dispatch->groups[axis] > most[axis])
            device_lacks(job, device, "%s allows %u workgroups in dimension %d, not %u", device->report.name,
                         most[axis], axis, dispatch->groups[axis]);
    }
    record(job, device, dispatch->groups);
    return submit_commands(job, v, dispatch->timeout_ms);
}

/* Each of these functions takes a null handle. */
static void close_vulkan(WhorlDevice *device)
{
    const Vulkan *v = device->state;
    if (v->device) {
        v->vk.DestroyFence(v->device, v->fence, NULL);
        v->vk.DestroyCommandPool(v->device, v->command_pool, NULL);
        v->vk.DestroyDescriptorPool(v->device, v->descriptor_pool, NULL);
        for (uint32_t i = 0; i < device->slots.count; i++) {
            vulkan_destroy_handles(v, &v->resources[i]);
            v->vk.DestroyBuffer(v->device, v->resources[i].buffer, NULL);
            v->vk.FreeMemory(v->device, v->resources[i].memory, NULL);
        }
        v->vk.DestroyPipeline(v->device, v->pipeline, NULL);
        v->vk.DestroyPipelineLayout(v->device, v->layout, NULL);
        for (uint32_t set = 0; set < v->set_count; set++)
            v->vk.DestroyDescriptorSetLayout(v->device, v->set_layouts[set], NULL);
        v->vk.DestroyShaderModule(v->device, v->shader, NULL);
    }
    v->vk.DestroyDevice(v->device, NULL);
    v->vk.DestroyInstance(v->instance, NULL);
}

const Driver vulkan_driver = {open_vulkan, vulkan_compile, allocate, copy_buffers, run, close_vulkan};
