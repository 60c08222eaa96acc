/* Vulkan's images, texel buffers and samplers. An image's texels pass through its slot's buffer, which the host maps;
 * a texel buffer is that buffer itself. */
#include "run/device/vulkan/vulkan.h"

static const VkFormat formats[FORMAT_COUNT] = {
#define FORMAT(number, name, encoding, scalar, r, g, b, a, vulkan) [number] = VK_FORMAT_##vulkan,
#include "run/compiler/images/formats.def"
#undef FORMAT
};

static VkImageAspectFlags aspect_of(const DeviceSlot *slot)
{
    return slot->image.format == FORMAT_D32F ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static VkImageSubresourceRange whole_of(const DeviceSlot *slot)
{
    return (VkImageSubresourceRange){aspect_of(slot), 0, slot->shape.levels, 0, slot->shape.layers};
}

static _Noreturn void refuse(Job *job, const WhorlDevice *device, const DeviceSlot *slot)
{
    device_lacks(job, device, "%s cannot take %s as %s of %s", device->report.name,
                 describe_slot(job->arena, device, slot), describe_shape(job->arena, slot->image, &slot->shape),
                 slot->parameter.format);
}

static void create_buffer_view(Job *job, const WhorlDevice *device, const DeviceSlot *slot, VulkanResource *resource)
{
    const Vulkan *v = device->state;
    VkFormatProperties properties;
    v->vk.GetPhysicalDeviceFormatProperties(v->physical, formats[slot->image.format], &properties);
    VkFormatFeatureFlags needed = slot->descriptor == WHORL_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                                      ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                      : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
    if (!(properties.bufferFeatures & needed) ||
        slot->shape.texel_count > v->properties.core.properties.limits.maxTexelBufferElements)
        refuse(job, device, slot);
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = resource->buffer,
                                   .format = formats[slot->image.format],
                                   .range = (VkDeviceSize)slot->shape.texel_count * slot_texel_size(slot)};
    VULKAN_CALL(job, v, CreateBufferView, v->device, &info, NULL, &resource->buffer_view);
}

/* No command copies texels to a multisampled image. */
static bool can_create(const Vulkan *v, const DeviceSlot *slot, const VkImageCreateInfo *info)
{
    VkImageFormatProperties most;
    return !slot->image.multisampled &&
           v->vk.GetPhysicalDeviceImageFormatProperties(v->physical, info->format, info->imageType, info->tiling,
                                                        info->usage, info->flags, &most) == VK_SUCCESS &&
           info->extent.width <= most.maxExtent.width && info->extent.height <= most.maxExtent.height &&
           info->extent.depth <= most.maxExtent.depth && info->mipLevels <= most.maxMipLevels &&
           info->arrayLayers <= most.maxArrayLayers;
}

static VkImageViewType view_type_of(CpuImageType type)
{
    switch (type.dim) {
    case Dim1D: return type.arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case Dim3D: return VK_IMAGE_VIEW_TYPE_3D;
    case DimCube: return type.arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default: return type.arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

static void create_image(Job *job, const WhorlDevice *device, const DeviceSlot *slot, VulkanResource *resource)
{
    const Vulkan *v = device->state;
    const CpuImageShape *shape = &slot->shape;
    bool is_storage = slot->descriptor == WHORL_DESCRIPTOR_STORAGE_IMAGE;
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .flags = slot->image.dim == DimCube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = (VkImageType)(VK_IMAGE_TYPE_1D + image_axes(slot->image) - 1),
                              .format = formats[slot->image.format],
                              .extent = {shape->extent[0], shape->extent[1], shape->extent[2]},
                              .mipLevels = shape->levels,
                              .arrayLayers = shape->layers,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                       (is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT)};
    if (!can_create(v, slot, &info))
        refuse(job, device, slot);
    VULKAN_CALL(job, v, CreateImage, v->device, &info, NULL, &resource->image);
    VkMemoryRequirements requirements;
    v->vk.GetImageMemoryRequirements(v->device, resource->image, &requirements);
    resource->image_memory = vulkan_allocate_memory(job, device, requirements, 0);
    VULKAN_CALL(job, v, BindImageMemory, v->device, resource->image, resource->image_memory, 0);
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = resource->image,
                                  .viewType = view_type_of(slot->image), .format = info.format,
                                  .subresourceRange = whole_of(slot)};
    VULKAN_CALL(job, v, CreateImageView, v->device, &view, NULL, &resource->view);
}

static void create_sampler(Job *job, const Vulkan *v, const DeviceSlot *slot, VulkanResource *resource)
{
    static const VkSamplerAddressMode modes[] = {[WHORL_ADDRESS_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                 [WHORL_ADDRESS_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                 [WHORL_ADDRESS_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                                                 [WHORL_ADDRESS_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    const WhorlSampler *sampler = &slot->sampler;
    VkFilter filter = sampler->linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .mipmapMode = sampler->mip_linear && !sampler->unnormalized ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                                    : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = modes[sampler->address],
        .addressModeV = modes[sampler->address],
        .addressModeW = modes[sampler->address],
        .compareEnable = sampler->compare != WHORL_COMPARE_NONE,
        .compareOp = (VkCompareOp)(MAX(sampler->compare, WHORL_COMPARE_NEVER) - WHORL_COMPARE_NEVER),
        .maxLod = sampler->unnormalized ? 0 : VK_LOD_CLAMP_NONE,
        .borderColor = texel_formats[slot->image.format].about.is_integer ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK
                                                                          : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK,
        .unnormalizedCoordinates = sampler->unnormalized};
    VULKAN_CALL(job, v, CreateSampler, v->device, &info, NULL, &resource->sampler);
}

void vulkan_create_handles(Job *job, const WhorlDevice *device, const DeviceSlot *slot, VulkanResource *resource)
{
    if (slot->descriptor <= WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER)
        create_sampler(job, device->state, slot, resource);
    if (slot->parameter.kind != WHORL_PARAMETER_IMAGE)
        return;
    if (!slot->is_bound)
        fail_with(job, WHORL_MISUSE, place_of_file(&device->source), "%s is not bound, and its array may have no gaps",
                  describe_slot(job->arena, device, slot));
    (slot->image.dim == DimBuffer ? create_buffer_view : create_image)(job, device, slot, resource);
}

void vulkan_record_transfer(const Vulkan *v, const DeviceSlot *slot, const VulkanResource *resource, bool to_device)
{
    const CpuImageShape *shape = &slot->shape;
    VkBufferImageCopy levels[CPU_MAX_LEVELS];
    for (uint32_t i = 0; i < shape->levels; i++)
        levels[i] = (VkBufferImageCopy){
            (VkDeviceSize)shape->starts[i] * slot_texel_size(slot),
            .imageSubresource = {aspect_of(slot), i, 0, shape->layers},
            .imageExtent = {level_extent(shape, i, 0), level_extent(shape, i, 1), level_extent(shape, i, 2)}};
    if (!to_device) {
        v->vk.CmdCopyImageToBuffer(v->commands, resource->image, VK_IMAGE_LAYOUT_GENERAL, resource->buffer,
                                   shape->levels, levels);
        return;
    }
    VkImageMemoryBarrier anew = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                 .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = resource->image,
                                 .subresourceRange = whole_of(slot)};
    v->vk.CmdPipelineBarrier(v->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                             NULL, 0, NULL, 1, &anew);
    v->vk.CmdCopyBufferToImage(v->commands, resource->buffer, resource->image, VK_IMAGE_LAYOUT_GENERAL, shape->levels,
                               levels);
}

void vulkan_destroy_handles(const Vulkan *v, const VulkanResource *resource)
{
    v->vk.DestroySampler(v->device, resource->sampler, NULL);
    v->vk.DestroyBufferView(v->device, resource->buffer_view, NULL);
    v->vk.DestroyImageView(v->device, resource->view, NULL);
    v->vk.DestroyImage(v->device, resource->image, NULL);
    v->vk.FreeMemory(v->device, resource->image_memory, NULL);
}
