/* The rules of rules.h, from the prose of SPIR-V and of its extensions. */
#include "spirv/analysis/requirements/rules.h"

#define RULE(name, what, ...)                                                                                          \
    static const CapabilityRule name = {what, COUNT_OF(((uint32_t[]){__VA_ARGS__})), {__VA_ARGS__}}

const CapabilityRule *rule_for_scalar(const Module *module, Id type)
{
    RULE(float_64, "a width of 64", CapabilityFloat64);
    RULE(int_64, "a width of 64", CapabilityInt64);
    RULE(int_4, "a width of 4", CapabilityInt4TypeINTEL, CapabilityArbitraryPrecisionIntegersALTERA);
    RULE(int_other, "an integer of this width", CapabilityArbitraryPrecisionIntegersALTERA);
    uint32_t width = type_width(module, type);
    if (type_is_float(module, type))
        return width == 64 ? &float_64 : NULL;
    switch (width) {
    case 8:
    case 16:
    case 32: return NULL;
    case 4: return &int_4;
    case 64: return &int_64;
    default: return &int_other;
    }
}

RULE(long_vector, "a vector of this size", CapabilityLongVectorEXT);
RULE(opencl_vector, "a vector of this size", CapabilityVector16, CapabilityLongVectorEXT);

const CapabilityRule *rule_for_vector(uint32_t count)
{
    if (count >= 2 && count <= 4)
        return NULL;
    return count == 8 || count == 16 ? &opencl_vector : &long_vector;
}

const CapabilityRule *rule_for_inferred_vector(uint32_t count, bool is_kernel)
{
    RULE(opencl_size, "a vector of this size", CapabilityVector16, CapabilityVectorAnyINTEL, CapabilityLongVectorEXT);
    RULE(other_size, "a vector of this size", CapabilityVectorAnyINTEL);
    const CapabilityRule *rule = rule_for_vector(count);
    if (!rule)
        return NULL;
    if (!is_kernel)
        return &long_vector;
    return rule == &opencl_vector ? &opencl_size : &other_size;
}

const CapabilityRule *rule_for_matrix_component(const Module *module, Id type)
{
    RULE(bfloat_16, "a matrix of bfloat16", CapabilityBFloat16CooperativeMatrixKHR);
    RULE(float_8, "a matrix of 8-bit floats", CapabilityFloat8CooperativeMatrixEXT);
    RULE(int_4, "a matrix of 4-bit integers", CapabilityInt4CooperativeMatrixINTEL);
    switch (type_float_format(module, type)) {
    case FLOAT_BFLOAT16: return &bfloat_16;
    case FLOAT_E4M3:
    case FLOAT_E5M2: return &float_8;
    default: return type_width(module, type) == 4 ? &int_4 : NULL;
    }
}

const CapabilityRule *rule_for_matrix_layout(uint64_t layout)
{
    RULE(blocked, "a blocked layout", CapabilityCooperativeMatrixLayoutsARM);
    bool is_blocked = layout == CooperativeMatrixLayoutRowBlockedInterleavedARM ||
                      layout == CooperativeMatrixLayoutColumnBlockedInterleavedARM;
    return is_blocked ? &blocked : NULL;
}

const CapabilityRule *rule_for_image_component(const Module *module, Inst image)
{
    RULE(int_64, "an image of 64-bit integers", CapabilityInt64ImageEXT);
    Id type = image[TypeImage_SampledType];
    return type_is_int(module, type) && type_width(module, type) == 64 ? &int_64 : NULL;
}

static bool is_attachment(Inst image)
{
    return image[TypeImage_Dim] == DimSubpassData || image[TypeImage_Dim] == DimTileImageDataEXT;
}

const CapabilityRule *rule_for_multisampling(Inst image)
{
    RULE(multisampled, "a multisampled storage image", CapabilityStorageImageMultisample);
    bool is_storage = image[TypeImage_Sampled] == SAMPLED_AS_STORAGE && !is_attachment(image);
    return is_storage && image[TypeImage_MS] ? &multisampled : NULL;
}

const CapabilityRule *rule_for_image_shape(Inst image)
{
    RULE(line, "a 1D storage image", CapabilityImage1D);
    RULE(rectangle, "a Rect storage image", CapabilityImageRect);
    RULE(buffer, "a Buffer storage image", CapabilityImageBuffer);
    RULE(cubes, "an arrayed Cube storage image", CapabilityImageCubeArray);
    if (image[TypeImage_Sampled] != SAMPLED_AS_STORAGE)
        return NULL;
    switch (image[TypeImage_Dim]) {
    case Dim1D: return &line;
    case DimRect: return &rectangle;
    case DimBuffer: return &buffer;
    case DimCube: return image[TypeImage_Arrayed] ? &cubes : NULL;
    default: return NULL;
    }
}

const CapabilityRule *rule_for_multisampled_layers(Inst image)
{
    RULE(layers, "an arrayed multisampled storage image", CapabilityImageMSArray);
    return image[TypeImage_Sampled] == SAMPLED_AS_STORAGE && image[TypeImage_MS] && image[TypeImage_Arrayed] ? &layers
                                                                                                             : NULL;
}

const CapabilityRule *rule_for_image_format(Inst image, bool is_written)
{
    RULE(reading, "an image of Unknown format", CapabilityStorageImageReadWithoutFormat);
    RULE(writing, "an image of Unknown format", CapabilityStorageImageWriteWithoutFormat);
    if (image[TypeImage_ImageFormat] != ImageFormatUnknown || image[TypeImage_Dim] == DimSubpassData)
        return NULL;
    return is_written ? &writing : &reading;
}

const CapabilityRule *rule_for_texel_level(bool is_kernel)
{
    RULE(in_kernel, "a Lod on a read or a write", CapabilityImageMipmap);
    RULE(in_shader, "a Lod on a read or a write", CapabilityImageReadWriteLodAMD);
    return is_kernel ? &in_kernel : &in_shader;
}

const CapabilityRule *rule_for_gather_level(void)
{
    RULE(level, "a Lod or a Bias on a gather", CapabilityImageGatherBiasLodAMD);
    return &level;
}

const CapabilityRule *rule_for_descriptors(const Module *module, Id type)
{
    RULE(unbounded, "a variable that is a run-time array", CapabilityRuntimeDescriptorArray);
    return id_opcode(module, type) == OpTypeRuntimeArray ? &unbounded : NULL;
}

const CapabilityRule *rule_for_block(uint32_t storage_class)
{
    RULE(in_workgroup, "a Block in Workgroup", CapabilityWorkgroupMemoryExplicitLayoutKHR);
    return storage_class == StorageClassWorkgroup ? &in_workgroup : NULL;
}

const ExtensionRule *rule_for_import(Str name)
{
    static const ExtensionRule non_semantic = {SPV_KHR_non_semantic_info, 6};
    return str_starts_with(name, "NonSemantic.") ? &non_semantic : NULL;
}

const ExtensionRule *rule_for_spec_operation(Opcode operation)
{
    static const ExtensionRule unsigned_conversion = {SPV_AMD_gpu_shader_int16, 4};
    return operation == OpUConvert ? &unsigned_conversion : NULL;
}

const CapabilityRule *rule_for_atomic(const Module *module, Opcode opcode, Id type)
{
    RULE(half_vector, "an atomic on a vector", CapabilityAtomicFloat16VectorNV);
    RULE(int_64, "an atomic on 64-bit integers", CapabilityInt64Atomics);
    RULE(add_16, "a float of this width", CapabilityAtomicFloat16AddEXT);
    RULE(add_32, "a float of this width", CapabilityAtomicFloat32AddEXT);
    RULE(add_64, "a float of this width", CapabilityAtomicFloat64AddEXT);
    RULE(compare_16, "a float of this width", CapabilityAtomicFloat16MinMaxEXT);
    RULE(compare_32, "a float of this width", CapabilityAtomicFloat32MinMaxEXT);
    RULE(compare_64, "a float of this width", CapabilityAtomicFloat64MinMaxEXT);
    uint32_t width = type_width(module, type);
    bool adds = opcode == OpAtomicFAddEXT;
    if (type_is_vector(module, type))
        return &half_vector;
    if (!adds && opcode != OpAtomicFMinEXT && opcode != OpAtomicFMaxEXT)
        return type_is_int(module, type) && width == 64 ? &int_64 : NULL;
    switch (width) {
    case 16: return adds ? &add_16 : &compare_16;
    case 32: return adds ? &add_32 : &compare_32;
    case 64: return adds ? &add_64 : &compare_64;
    default: return NULL;
    }
}

const CapabilityRule *rule_for_dot(const Module *module, Id type)
{
    RULE(bfloat_16, "a bfloat16 result", CapabilityBFloat16DotProductKHR);
    return type_float_format(module, type) == FLOAT_BFLOAT16 ? &bfloat_16 : NULL;
}

const CapabilityRule *rule_for_integer_dot(const Module *module, Id type)
{
    RULE(packed, "a packed operand", CapabilityDotProductInput4x8BitPacked);
    RULE(four_bytes, "an operand of this type", CapabilityDotProductInput4x8Bit, CapabilityDotProductInputAll);
    RULE(any, "an operand of this type", CapabilityDotProductInputAll);
    if (!type_is_vector(module, type))
        return &packed;
    return type_component_count(module, type) == 4 && type_width(module, type) == 8 ? &four_bytes : &any;
}

const CapabilityRule *rule_for_memory_scope(uint64_t scope, bool has_vulkan_memory)
{
    RULE(device, "in Vulkan's memory model, the Device scope", CapabilityVulkanMemoryModelDeviceScope);
    return scope == ScopeDevice && has_vulkan_memory ? &device : NULL;
}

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
