/* The formats of texels, and the types of images. */
#ifndef WHORL_RUN_COMPILER_IMAGES_FORMATS_H
#define WHORL_RUN_COMPILER_IMAGES_FORMATS_H

#include "run/compiler/abi.h"
#include "spirv/module/module.h"

#include <whorl/image.h>

/* A format's number is SPIR-V's ImageFormat, or one of these. Object files hold them. */
enum { FORMAT_SRGBA8 = ImageFormatR64i + 1, FORMAT_D32F, FORMAT_COUNT };

enum { CHANNELS = 4, ALPHA = 3, CUBE_FACES = 6 };

/* Vulkan's numeric formats. */
typedef enum TexelEncoding {
    TEXEL_UNORM,
    TEXEL_SNORM,
    TEXEL_SRGB,
    TEXEL_SFLOAT,
    TEXEL_UFLOAT, /* A half without its sign and its lowest bits. */
    TEXEL_UINT,
    TEXEL_SINT,
} TexelEncoding;

typedef struct TexelFormat {
    WhorlTexelFormat about;
    TexelEncoding encoding;
    uint8_t bits[CHANNELS];
} TexelFormat;

extern const TexelFormat texel_formats[FORMAT_COUNT];

static inline bool format_is_signed(const TexelFormat *format)
{
    return format->encoding == TEXEL_SNORM || format->encoding == TEXEL_SINT;
}

/* For a normalized channel, the code that stands for 1. */
static inline uint64_t format_largest_code(const TexelFormat *format, uint32_t channel)
{
    return low_bits(format->bits[channel] - format_is_signed(format));
}

/* Ends the job if there is no such format. */
uint32_t format_named(Job *job, const char *name);
/* SPIR-V's ImageChannelOrder and ImageChannelDataType, which are OpenCL's less a constant. False if it has none. */
bool format_in_opencl(uint32_t format, uint32_t *order, uint32_t *data_type);

/* The OpTypeImage of an image or a sampled image; NULL for any other type. */
Inst image_declaration(const Module *module, Id type);
/* With the format that the declaration states, which may be 0. */
CpuImageType image_type_of(Inst declaration);
/* How many coordinates name a texel in a layer. */
uint32_t image_axes(CpuImageType type);
/* Whether a shader can see texels of the format through an image of this type. */
bool image_suits(const Module *module, Inst declaration, uint32_t format);

/* The last of the list that has this place, or NULL. */
const WhorlImage *find_image(const WhorlImage *images, size_t count, WhorlBinding at);
/* The same, or else the default. It ends the job at a value that is out of range. */
WhorlSampler find_sampler(Job *job, const WhorlSampler *samplers, size_t count, WhorlBinding at);

#endif
