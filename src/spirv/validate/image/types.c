/* SPIR-V 3.3.6: OpTypeImage and OpTypeSampledImage, with what Vulkan and OpenCL ask of them. */
#include "spirv/validate/image/image.h"

static uint32_t axes_of(DimSet dim)
{
    if (dim & (DIM_1D | DIM_BUFFER))
        return 1;
    return dim & (DIM_3D | DIM_CUBE) ? 3 : 2;
}

Image image_of(Type type)
{
    type = type->opcode == OpTypeSampledImage ? type->element : type;
    Inst inst = type->opcode == OpTypeImage ? type->inst : NO_INST;
    DimSet dim = inst[TypeImage_Dim] <= DimSubpassData ? 1u << inst[TypeImage_Dim] : DIM_TILE;
    return (Image){
        .inst = inst,
        .component = type->element,
        .dim = dim,
        .depth = inst[TypeImage_Depth],
        .arrayed = inst[TypeImage_Arrayed],
        .multisampled = inst[TypeImage_MS],
        .sampled = inst[TypeImage_Sampled],
        .format = inst[TypeImage_ImageFormat],
        .axes = axes_of(dim),
    };
}

ScalarKind format_kind(uint32_t format)
{
    Str name = str_of(value_name(KindImageFormat, format));
    if (str_ends_with(name, "ui"))
        return SCALAR_UNSIGNED;
    return str_ends_with(name, "i") ? SCALAR_SIGNED : SCALAR_FLOAT;
}

/* The literal is from `least` to `most`. `where` ends the message. */
static void expect_literal(Checker *c, Inst type, uint32_t operand, uint32_t least, uint32_t most, const char *where)
{
    if (type[operand] >= least && type[operand] <= most)
        expectation_met(c);
    else if (least == most)
        reject(c, type, operand, "%s is %u, but must be %u%s", operand_role(c, type, operand), type[operand], least,
               where);
    else
        reject(c, type, operand, "%s is %u, but must be from %u to %u%s", operand_role(c, type, operand), type[operand],
               least, most, where);
}

static void check_attachment_type(Checker *c, Inst type, Image image)
{
    bool of_subpass = image.dim == DIM_SUBPASS;
    const char *where = of_subpass ? " for SubpassData" : " for TileImageDataEXT";
    const char *rule = of_subpass ? "StandaloneSpirv-OpTypeImage-06214" : NULL;
    expect_literal(citing(c, rule), type, TypeImage_Sampled, SAMPLED_AS_STORAGE, SAMPLED_AS_STORAGE, where);
    if (image.format != ImageFormatUnknown)
        reject(c, type, TypeImage_ImageFormat, "the format must be Unknown%s", where);
    if (c->vulkan || !of_subpass)
        expect_literal(citing(c, rule), type, TypeImage_Arrayed, 0, 0, where);
    if (!of_subpass) {
        expect_type(c, type, TypeImage_SampledType, NUMBER_SCALAR);
        expect_literal(c, type, TypeImage_Depth, 0, 0, where);
    }
}

static void check_vulkan_image_type(Checker *c, Inst type, Image image)
{
    if (!type_is(image.component, NUMBER_SCALAR | BITS_32) && !type_is(image.component, INT_SCALAR | BITS_64))
        reject(citing(c, "StandaloneSpirv-OpTypeImage-04656"), type, TypeImage_SampledType,
               "Sampled Type is %s, but must be an f32 or an integer of 32 or 64 bits", type_text(c, image.component));
    expect_literal(citing(c, "StandaloneSpirv-OpTypeImage-04657"), type, TypeImage_Sampled, SAMPLED_WITH_SAMPLER,
                   SAMPLED_AS_STORAGE, " in Vulkan");
    if (image.dim == DIM_RECT)
        reject(citing(c, "StandaloneSpirv-OpTypeImage-09638"), type, TypeImage_Dim, "Vulkan has no Rect images");

    bool is_float = format_kind(image.format) == SCALAR_FLOAT;
    bool is_wide = image.format == ImageFormatR64i || image.format == ImageFormatR64ui;
    TypeSet integers = INT_SCALAR | (is_wide ? BITS_64 : BITS_32), fitting = is_float ? FLOAT_SCALAR : integers;
    if (image.format != ImageFormatUnknown && !type_is(image.component, fitting))
        reject(citing(c, "StandaloneSpirv-Image-04965"), type, TypeImage_ImageFormat,
               "the format %s needs %s as Sampled Type, not %s", value_name(KindImageFormat, image.format),
               type_set_text(c, fitting), type_text(c, image.component));
}

static void check_opencl_image_type(Checker *c, Inst type, Image image)
{
    expect_type(c, type, TypeImage_SampledType, VOID_TYPE);
    if (image.arrayed && !(image.dim & (DIM_1D | DIM_2D)))
        reject(c, type, TypeImage_Arrayed, "in OpenCL only 1D and 2D images can be arrayed");
    expect_literal(c, type, TypeImage_MS, 0, 0, " in OpenCL");
    expect_literal(c, type, TypeImage_Sampled, SAMPLED_UNKNOWN, SAMPLED_UNKNOWN, " in OpenCL");
    if (!has_operand(type, TypeImage_AccessQualifier))
        reject(c, type, WHOLE_INST, "in OpenCL an image needs an access qualifier");
    if (is_pedantic(c) && image.format != ImageFormatUnknown)
        reject(c, type, TypeImage_ImageFormat, "the format must be Unknown in OpenCL");
}

static void check_image_type(Checker *c, Inst type)
{
    Image image = image_of(type_by_id(c, inst_result(type)));
    expect_enabled(c, type, TypeImage_SampledType, rule_for_image_component(c->module, type));
    expect_literal(c, type, TypeImage_Depth, 0, 2, "");
    expect_literal(c, type, TypeImage_Arrayed, 0, 1, "");
    expect_literal(c, type, TypeImage_MS, 0, 1, "");
    expect_literal(c, type, TypeImage_Sampled, SAMPLED_UNKNOWN, SAMPLED_AS_STORAGE, "");
    if (image.dim & (DIM_SUBPASS | DIM_TILE))
        check_attachment_type(c, type, image);
    expect_enabled(c, type, TypeImage_MS, rule_for_multisampling(type));

    if (c->vulkan)
        check_vulkan_image_type(c, type, image);
    else if (c->opencl)
        check_opencl_image_type(c, type, image);
    else
        expect_type(c, type, TypeImage_SampledType, NUMBER_SCALAR | VOID_TYPE);
}

static void check_sampled_image_type(Checker *c, Inst type)
{
    if (!expect_type(c, type, TypeSampledImage_ImageType, IMAGE_TYPE))
        return;
    Image image = image_of(type_by_id(c, type[TypeSampledImage_ImageType]));
    Id id = type[TypeSampledImage_ImageType];
    if (image.sampled == SAMPLED_AS_STORAGE)
        reject(citing(c, "StandaloneSpirv-OpTypeImage-04657"), type, TypeSampledImage_ImageType,
               "%s is a storage image (its Sampled is 2), which cannot have a sampler", id_name(c, id));
    if (image.dim == DIM_BUFFER && c->minor >= 6)
        reject(c, type, TypeSampledImage_ImageType,
               "%s is a Buffer image, which since SPIR-V 1.6 cannot have a sampler", id_name(c, id));
}

Rule *image_type_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpTypeImage: return check_image_type;
    case OpTypeSampledImage: return check_sampled_image_type;
    default: return NULL;
    }
}
