/* The sizes of images, for the CPU and for devices. */
#ifndef WHORL_RUN_RUNTIME_IMAGES_H
#define WHORL_RUN_RUNTIME_IMAGES_H

#include "run/compiler/images/formats.h"

/* An image that is about to be bound to a parameter. */
typedef struct ImageBinding {
    const char *name; /* "image 0.1 (photo)" */
    Place place;
    CpuImageType type;
    const WhorlImage *image; /* NULL if the caller has described none. */
    size_t size;             /* Of its data. */
} ImageBinding;

/* Ends the job unless the image suits the type and has its data. */
CpuImageShape image_shape_for(Job *job, ImageBinding binding);
/* "16x8, 6 layers" */
const char *describe_shape(Arena *arena, CpuImageType type, const CpuImageShape *shape);

static inline uint32_t level_extent(const CpuImageShape *shape, uint32_t level, uint32_t axis)
{
    return MAX(shape->extent[axis] >> level, 1);
}

#endif
