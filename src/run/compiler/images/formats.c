/* The table of formats, and questions on the types of images. */
#include "run/compiler/images/formats.h"

#include "spirv/analysis/types.h"

const TexelFormat texel_formats[FORMAT_COUNT] = {
#define FORMAT(number, name, encoding, scalar, r, g, b, a, vulkan)                                                     \
    [number] = {{name, ((r) + (g) + (b) + (a)) / 8, 1 + ((g) > 0) + ((b) > 0) + ((a) > 0), WHORL_##scalar,             \
                 TEXEL_##encoding >= TEXEL_UINT},                                                                      \
                TEXEL_##encoding,                                                                                      \
                {r, g, b, a}},
#include "run/compiler/images/formats.def"
#undef FORMAT
};

static uint32_t find_format(const char *name)
{
    uint32_t format = name ? FORMAT_COUNT - 1 : 0;
    while (format && strcmp(texel_formats[format].about.name, name) != 0)
        format--;
    return format;
}

const WhorlTexelFormat *whorl_texel_format(const char *name)
{
    uint32_t format = find_format(name);
    return format ? &texel_formats[format].about : NULL;
}

const char *whorl_texel_format_name(uint32_t index)
{
    return index && index < FORMAT_COUNT ? texel_formats[index].about.name : NULL;
}

uint32_t format_named(Job *job, const char *name)
{
    uint32_t format = find_format(name);
    if (!format)
        fail_with(job, WHORL_MISUSE, NOWHERE, "'%s' is no format of texels, as rgba8 and r32f are", name ? name : "");
    return format;
}

bool format_in_opencl(uint32_t number, uint32_t *order, uint32_t *data_type)
{
    static const uint8_t orders[] = {[1] = ImageChannelOrderR, ImageChannelOrderRG, [4] = ImageChannelOrderRGBA};
    /* For 8 bits. Each doubling of the width is the next enumerant. */
    static const uint8_t data_types[] = {
        [TEXEL_UNORM] = ImageChannelDataTypeUnormInt8,   [TEXEL_SNORM] = ImageChannelDataTypeSnormInt8,
        [TEXEL_SRGB] = ImageChannelDataTypeUnormInt8,    [TEXEL_SFLOAT] = ImageChannelDataTypeHalfFloat - 1,
        [TEXEL_UINT] = ImageChannelDataTypeUnsignedInt8, [TEXEL_SINT] = ImageChannelDataTypeSignedInt8};
    const TexelFormat *format = &texel_formats[number];
    if (format->about.scalar == WHORL_MIXED || format->bits[0] > 32)
        return false;
    *order = orders[format->about.channels];
    if (number >= FORMAT_SRGBA8)
        *order = number == FORMAT_D32F ? ImageChannelOrderDepth : ImageChannelOrdersRGBA;
    *data_type = data_types[format->encoding] + (uint32_t)__builtin_ctz(format->bits[0] / 8u);
    return true;
}

Inst image_declaration(const Module *module, Id type)
{
    Id sampled = type_operand(module, type, OpTypeSampledImage, TypeSampledImage_ImageType);
    Inst inst = id_def(module, sampled ? sampled : type);
    return inst_opcode(inst) == OpTypeImage ? inst : NULL;
}

CpuImageType image_type_of(Inst declaration)
{
    uint32_t format = declaration[TypeImage_ImageFormat];
    return (CpuImageType){(uint8_t)(format < FORMAT_SRGBA8 ? format : 0),
                          (uint8_t)MIN(declaration[TypeImage_Dim], DimSubpassData), declaration[TypeImage_Arrayed] != 0,
                          declaration[TypeImage_MS] != 0};
}

uint32_t image_axes(CpuImageType type)
{
    if (type.dim == Dim1D || type.dim == DimBuffer)
        return 1;
    return type.dim == Dim3D ? 3 : 2;
}

bool image_suits(const Module *module, Inst declaration, uint32_t format)
{
    Id sampled = declaration[TypeImage_SampledType];
    return !type_is_scalar(module, sampled) ||
           (type_is_int(module, sampled) == texel_formats[format].about.is_integer &&
            (type_width(module, sampled) == 64) == (texel_formats[format].bits[0] == 64));
}

#define IS_AT(item, at) ((item).set == (at).set && (item).binding == (at).binding && (item).element == (at).element)

const WhorlImage *find_image(const WhorlImage *images, size_t count, WhorlBinding at)
{
    while (count && !IS_AT(images[count - 1], at))
        count--;
    return count ? &images[count - 1] : NULL;
}

WhorlSampler find_sampler(Job *job, const WhorlSampler *samplers, size_t count, WhorlBinding at)
{
    while (count && !IS_AT(samplers[count - 1], at))
        count--;
    WhorlSampler sampler = count ? samplers[count - 1] : (WhorlSampler){0};
    if ((uint32_t)sampler.address > WHORL_ADDRESS_BORDER || (uint32_t)sampler.compare > WHORL_COMPARE_ALWAYS)
        fail_with(job, WHORL_MISUSE, NOWHERE, "sampler %u.%u has an unknown address mode or comparison", at.set,
                  at.binding);
    return sampler;
}
