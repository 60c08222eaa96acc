/* Images and samplers for <whorl/run.h>. None of this needs LLVM.
 *
 * A kernel is compiled for its images' formats and for its samplers: see WhorlCompileOptions. An image's size may
 * change with each dispatch. Its texels are the data of a WhorlBinding, tightly packed: level after level, in a level
 * layer after layer, and in a layer row after row. A texel's samples lie together. */
#ifndef WHORL_IMAGE_H
#define WHORL_IMAGE_H

#include <whorl/run.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Only the library makes these, and later releases may add fields at the end. */
typedef struct WhorlTexelFormat {
    char name[16];      /* GLSL's, as "rgba8" and "r32f"; or "srgba8" or "d32f". */
    uint32_t size;      /* In bytes. */
    uint32_t channels;  /* 1 to 4. */
    WhorlScalar scalar; /* What holds each channel; WHORL_MIXED if they are packed into one word. */
    bool is_integer;    /* A kernel sees integers, and not floats. */
} WhorlTexelFormat;

/* NULL if there is none of that name. */
WHORL_API const WhorlTexelFormat *whorl_texel_format(const char *name);
/* Counts from 1, and starts with SPIR-V's ImageFormats in their order. NULL for 0, and past the last. */
WHORL_API const char *whorl_texel_format_name(uint32_t index);

/* An image or a texel buffer, of the dimensionality that the module states. A count of 0 stands for 1. */
typedef struct WhorlImage {
    uint32_t set, binding, element;
    const char *format; /* A WhorlTexelFormat's name. In a dispatch, NULL stands for the kernel's. */
    uint32_t extent[3];
    uint32_t layers; /* Six for each cube. */
    uint32_t levels; /* Each has half the extent of the last, rounded down, and at least 1. */
    uint32_t samples;
} WhorlImage;

/* The bytes that its texels take. It fails for an unknown format, and past a limit of <whorl/limits.h>. */
WHORL_API WhorlStatus whorl_image_size(WhorlContext *context, const WhorlImage *image, size_t *size);

typedef enum WhorlAddressMode {
    WHORL_ADDRESS_CLAMP = 0, /* To the edge. */
    WHORL_ADDRESS_REPEAT = 1,
    WHORL_ADDRESS_MIRROR = 2,
    WHORL_ADDRESS_BORDER = 3, /* Zeros, with an alpha of 1 where the format has none. */
} WhorlAddressMode;

/* The reference stands on the left, and the texel on the right. */
typedef enum WhorlCompare {
    WHORL_COMPARE_NONE = 0,
    WHORL_COMPARE_NEVER = 1,
    WHORL_COMPARE_LESS = 2,
    WHORL_COMPARE_EQUAL = 3,
    WHORL_COMPARE_LESS_EQUAL = 4,
    WHORL_COMPARE_GREATER = 5,
    WHORL_COMPARE_NOT_EQUAL = 6,
    WHORL_COMPARE_GREATER_EQUAL = 7,
    WHORL_COMPARE_ALWAYS = 8,
} WhorlCompare;

/* A sampler, alone or combined with an image. One that is not described has all zeros. */
typedef struct WhorlSampler {
    uint32_t set, binding, element;
    bool linear;     /* Blend the texels around a point, or else take the nearest. */
    bool mip_linear; /* The same for the levels around a level of detail. */
    bool unnormalized;
    WhorlAddressMode address;
    WhorlCompare compare;
} WhorlSampler;

/* These two convert between an array, whose last dimension counts 1 to 4 channels, and as many texels as it has.
 *
 * A float in the array is the channel's value. So is an integer, unless it has 8 or 16 bits and the format is not one
 * of integers: then its type's largest stands for 1. No transfer function is applied, so bytes stay as they are in
 * "srgba8". A missing channel is 0, or 1 for alpha. A fraction is clamped to its range; an integer that does not fit is
 * an error. */
WHORL_API WhorlStatus whorl_texels_from_array(WhorlContext *context, const WhorlArray *array, const char *format,
                                              void *texels);
/* It writes `array->size` bytes at `numbers`, and does not read `array->data`. */
WHORL_API WhorlStatus whorl_texels_to_array(WhorlContext *context, const void *texels, const char *format,
                                            const WhorlArray *array, void *numbers);

#ifdef __cplusplus
}
#endif

#endif
