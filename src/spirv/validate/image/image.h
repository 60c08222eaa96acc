/* An image's type, and what an instruction does with the image. */
#ifndef WHORL_SPIRV_VALIDATE_IMAGE_IMAGE_H
#define WHORL_SPIRV_VALIDATE_IMAGE_IMAGE_H

#include "spirv/validate/core/core.h"
#include "spirv/validate/memory/memory.h"

typedef uint32_t DimSet;
enum {
    DIM_1D = 1 << Dim1D,
    DIM_2D = 1 << Dim2D,
    DIM_3D = 1 << Dim3D,
    DIM_CUBE = 1 << DimCube,
    DIM_RECT = 1 << DimRect,
    DIM_BUFFER = 1 << DimBuffer,
    DIM_SUBPASS = 1 << DimSubpassData,
    DIM_TILE = DIM_SUBPASS << 1,
    DIMS_WITH_LEVELS = DIM_1D | DIM_2D | DIM_3D | DIM_CUBE,
    DIMS_IN_MEMORY = DIMS_WITH_LEVELS | DIM_RECT | DIM_BUFFER,
    DIMS_BUT_CUBE = (DIMS_IN_MEMORY | DIM_SUBPASS | DIM_TILE) & ~DIM_CUBE,
};

typedef struct Image {
    Inst inst;
    Type component; /* Its Sampled Type. */
    DimSet dim;
    uint32_t depth, arrayed, multisampled, sampled, format;
    uint32_t axes; /* How many coordinates address a texel, or a direction, within one layer. */
} Image;

/* `type` is an image or a sampled image. */
Image image_of(Type type);

/* Whether an image format holds floats, unsigned or signed integers. */
ScalarKind format_kind(uint32_t format);

/* What an instruction does. */
enum {
    IMPLICIT_LOD = 1 << 0,
    EXPLICIT_LOD = 1 << 1,
    FETCHES = 1 << 2,
    GATHERS = 1 << 3,
    READS = 1 << 4,
    WRITES = 1 << 5,
    COMPARES = 1 << 6,
    PROJECTS = 1 << 7,
    SPARSE = 1 << 8,
    USES_SAMPLER = IMPLICIT_LOD | EXPLICIT_LOD | GATHERS,
};

typedef struct ImageUse {
    Inst inst;
    uint32_t traits;
    uint32_t operand; /* The image's. The coordinate is the next. */
    Image image;
} ImageUse;

/* Each of these reports if the image is not so. `what` asks it; NULL stands for the instruction. */
bool expect_dim(Checker *c, const ImageUse *use, DimSet dims, const char *what);
bool expect_multisampled(Checker *c, const ImageUse *use, const char *what);
bool expect_single_sampled(Checker *c, const ImageUse *use, const char *what);

/* The Image Operands at `mask`, which may be absent. */
void check_image_operands(Checker *c, const ImageUse *use, uint32_t mask);

#endif
