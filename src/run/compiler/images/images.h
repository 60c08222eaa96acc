/* What the files that expand image instructions share.
 *
 * An image is a region, and each instruction on it becomes scalar arithmetic and ordinary accesses. So the later passes
 * vectorize it, bound it and check it like any other code. */
#ifndef WHORL_RUN_COMPILER_IMAGES_IMAGES_H
#define WHORL_RUN_COMPILER_IMAGES_IMAGES_H

#include "run/compiler/builtins/real.h"
#include "run/compiler/images/formats.h"

/* An image, a sampler or both are a handle: an i32 with these fields. All above the region is its variant, for which
 * code is specialized. */
enum {
    HANDLE_REGION = 0xffff,
    HANDLE_FORMAT_SHIFT = 16,
    HANDLE_FORMAT = 0x3f << HANDLE_FORMAT_SHIFT,
    HANDLE_IMAGE = HANDLE_REGION | HANDLE_FORMAT,
    HANDLE_LINEAR = 1 << 22,
    HANDLE_MIP_LINEAR = 1 << 23,
    HANDLE_UNNORMALIZED = 1 << 24,
    HANDLE_ADDRESS_SHIFT = 25,
    HANDLE_COMPARE_SHIFT = 27,
};

enum { MOST_AXES = 3, MOST_COORDINATES = MOST_AXES + 1 };

/* An instruction on an image, for one variant. */
typedef struct ImageAccess {
    Flattener *f;
    LirBuilder *b;
    Call call;
    CpuImageType type;
    const TexelFormat *format;
    WhorlSampler sampler;
    LirValue *region;
    uint32_t axes, coordinate_count; /* The layer, if there is one, follows the axes. A cube's faces are layers. */
    uint32_t mask_at;                /* Of its image operands, among the call's arguments. */
} ImageAccess;

/* As i32s: its first texel's number in the image, and the bound of each coordinate. */
typedef struct MipLevel {
    LirValue *start, *limits[MOST_COORDINATES];
} MipLevel;

typedef struct Texel {
    LirValue *channels[CHANNELS];
} Texel;

/* descriptors.c */
/* One handle for each variant that a value of this image's type may have. */
Words image_variants(Flattener *f, LirValue *handle, Id type);
/* OpSampledImage, OpImage and OpConstantSampler; NULL for any other. */
LirValue *image_make_handle(Flattener *f, Call call);
WhorlSampler image_sampler_of(uint32_t handle);
/* "image 0.1 (photo)" */
const char *image_name(Flattener *f, uint32_t handle);

/* instructions.c. What follows that bit of the image operands, or NULL. */
const Parts *image_operand(const ImageAccess *a, uint32_t bit);

/* texels.c */
/* A field of its CpuImageShape. */
LirValue *image_shape(const ImageAccess *a, uint32_t offset);
/* `level` is NULL for the first. */
MipLevel image_level(const ImageAccess *a, LirValue *level);
LirValue *image_texel_number(const ImageAccess *a, const MipLevel *level, LirValue *const *coordinates);
LirValue *image_texel_pointer(const ImageAccess *a, LirValue *texel_number);
/* The format's channels, all zero unless `inside` holds or is NULL. A normalized one is still in units of its code,
 * since it is cheaper to scale it after filtering. */
Texel image_load(const ImageAccess *a, LirValue *pointer, LirValue *inside);
/* Scales them, and adds the channels that the format lacks. */
Texel image_complete(const ImageAccess *a, Texel loaded);
void image_store(const ImageAccess *a, LirValue *pointer, Parts texel);

/* sampling.c. `reference` is NULL unless depths are compared. */
Texel image_sample(const ImageAccess *a, Real reference, bool projects);
Texel image_gather(const ImageAccess *a, Real reference, LirValue *channel);

/* cubes.c */
typedef struct CubeFace {
    LirValue *is_y, *is_z; /* Its axis. */
    Real sign;
} CubeFace;

/* The face that a direction points at. */
CubeFace cube_face(LirBuilder *b, const Real direction[3]);
LirValue *cube_face_number(LirBuilder *b, CubeFace face);
/* Gives the face's coordinates of a direction, from 0 to 1. */
void cube_project(LirBuilder *b, CubeFace face, const Real direction[3], Real place[2]);
/* Replaces a derivative of the direction by that of the face's two coordinates. */
void cube_project_gradient(LirBuilder *b, CubeFace face, const Real direction[3], Real gradient[3]);
/* Moves a texel that lies one step outside its face to the face beside it, and returns that. */
CubeFace cube_cross_edge(LirBuilder *b, CubeFace face, LirValue *size, LirValue *texel[2]);

/* A NaN becomes the least. */
static inline Real bounded(LirBuilder *b, Real x, Real least, Real most)
{
    return at_most(b, at_least(b, least, x), most);
}

static inline Real as_real(LirBuilder *b, LirValue *integer)
{
    return lir_cast(b, LIR_SITOFP, integer, b->module->f32);
}

/* Of a number that an i32 holds. */
static inline LirValue *as_whole(LirBuilder *b, Real x)
{
    return lir_cast(b, LIR_FPTOSI, x, b->module->i32);
}

/* A condition that is NULL always holds. */
static inline LirValue *both(LirBuilder *b, LirValue *one, LirValue *other)
{
    if (!one || !other)
        return one ? one : other;
    return lir_binary(b, LIR_AND, one, other);
}

#endif
