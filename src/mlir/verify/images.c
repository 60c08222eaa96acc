/* The rules of image instructions. */
#include "mlir/verify/verifier.h"

enum { SAMPLER_UNKNOWN, NEEDS_SAMPLER, HAS_NO_SAMPLER };

enum {
    MIPMAPPED_DIMS = 1 << Dim1D | 1 << Dim2D | 1 << Dim3D | 1 << DimCube,
    GATHER_DIMS = 1 << Dim2D | 1 << DimCube | 1 << DimRect,
    ALL_DIMS = MIPMAPPED_DIMS | 1 << DimRect | 1 << DimBuffer | 1 << DimSubpassData,
};

static bool check_dim(const Verifier *v, const MlirType *image, uint32_t dims)
{
    return (image->image.dim <= DimSubpassData && dims >> image->image.dim & 1) ||
           refuse(v, "it cannot be used so on an image of %.*s", STR_ARG(mlir_enum_name(KindDim, image->image.dim)));
}

static bool check_single_sampled(const Verifier *v, const MlirType *image)
{
    return !image->image.multisampled || refuse(v, "its image must be SingleSampled");
}

static bool check_level(const Verifier *v, const MlirType *image, const MlirType *level)
{
    if (level->kind != MLIR_TYPE_FLOAT)
        return refuse(v, "its Bias or Lod must be a float");
    return check_dim(v, image, MIPMAPPED_DIMS) && check_single_sampled(v, image);
}

static bool check_gradient(const Verifier *v, const MlirType *image, const MlirType *gradient)
{
    uint32_t components = mlir_lanes_of(type_of_operand(v, 1)) - image->image.arrayed;
    if (mlir_scalar_of(gradient)->kind != MLIR_TYPE_FLOAT || mlir_lanes_of(gradient) != components)
        return refuse(v, "each of Grad's values must have %u float components", components);
    return check_single_sampled(v, image);
}

/* MLIR 22 takes values for Bias, Lod and Grad alone, and no Lod on a fetch. */
static bool check_image_operands(const Verifier *v, const MlirType *image, uint32_t next)
{
    uint32_t mask = word_of(v, "image_operands"), code = v->op->code;
    bool bias = mask & ImageOperandsBias, lod = mask & ImageOperandsLod, grad = mask & ImageOperandsGrad;
    bool is_explicit = code == MLIR_ImageSampleExplicitLod;
    if (is_explicit && lod == grad)
        return refuse(v, "it needs one of Lod and Grad");
    if (bias && code != MLIR_ImageSampleImplicitLod && code != MLIR_ImageSampleProjDrefImplicitLod)
        return refuse(v, "only sampling with an implicit level of detail takes a Bias");
    if (!is_explicit && (grad || lod))
        return refuse(v, "it takes no %s", grad ? "Grad" : "Lod");
    uint32_t wanted = bias + lod + 2u * grad, given = v->op->operand_count - next;
    if (given != wanted)
        return refuse(v, "the number of values after its image operands is %u, but must be %u", given, wanted);
    if (grad)
        return check_gradient(v, image, type_of_operand(v, next)) &&
               check_gradient(v, image, type_of_operand(v, next + 1));
    return !wanted || check_level(v, image, type_of_operand(v, next));
}

static bool check_size_query(const Verifier *v, const MlirType *image)
{
    uint32_t dim = image->image.dim;
    if (!check_dim(v, image, ALL_DIMS & ~(1 << DimSubpassData)))
        return false;
    if (MIPMAPPED_DIMS >> dim & 1 && !image->image.multisampled && image->image.sampled == NEEDS_SAMPLER)
        return refuse(v, "the size of an image that may have levels of detail depends on the level");
    static const uint8_t axes[] = {[Dim1D] = 1,   [Dim2D] = 2,   [Dim3D] = 3,
                                   [DimCube] = 2, [DimRect] = 2, [DimBuffer] = 1};
    uint32_t components = axes[dim] + image->image.arrayed;
    return mlir_lanes_of(type_of_result(v)) == components ||
           refuse(v, "the result must have %u components", components);
}

static bool check_image_type(const Verifier *v, const MlirType *image)
{
    switch (v->op->code) {
    case MLIR_ImageDrefGather: return check_dim(v, image, GATHER_DIMS) && check_single_sampled(v, image);
    case MLIR_ImageFetch:
        return check_dim(v, image, ALL_DIMS & ~(1 << DimCube)) &&
               (image->image.sampled == NEEDS_SAMPLER || refuse(v, "its image must be of NeedSampler"));
    case MLIR_ImageWrite:
        if (!check_dim(v, image, ALL_DIMS & ~(1 << DimSubpassData)))
            return false;
        FALLTHROUGH;
    case MLIR_ImageRead:
        return image->image.sampled != NEEDS_SAMPLER || refuse(v, "its image cannot be of NeedSampler");
    default: return check_dim(v, image, ALL_DIMS & ~(1 << DimBuffer)) && check_single_sampled(v, image);
    }
}

bool mlir_check_image(const Verifier *v)
{
    uint32_t code = v->op->code;
    const MlirType *image = type_of_operand(v, 0);
    if (image->kind == MLIR_TYPE_SAMPLED_IMAGE)
        image = image->element;
    if (code == MLIR_ImageQuerySize)
        return check_size_query(v, image);
    const MlirType *texel = code == MLIR_ImageWrite ? type_of_operand(v, 2) : type_of_result(v);
    bool has_third =
        code == MLIR_ImageWrite || code == MLIR_ImageDrefGather || code == MLIR_ImageSampleProjDrefImplicitLod;
    return check_image_type(v, image) &&
           mlir_expect_type(v, "the texel's component", mlir_scalar_of(texel), image->element) &&
           check_image_operands(v, image, has_third ? 3 : 2);
}
