/* SPIR-V 3.3.10: instructions that sample, fetch, gather, read, write and query images. */
#include "spirv/validate/image/image.h"

static uint32_t traits_of(Opcode opcode)
{
    switch (opcode) {
#define WITH_SPARSE_FORM(name, traits)                                                                                 \
    case OpImage##name: return traits;                                                                                 \
    case OpImageSparse##name: return (traits) | SPARSE;
        WITH_SPARSE_FORM(SampleImplicitLod, IMPLICIT_LOD)
        WITH_SPARSE_FORM(SampleExplicitLod, EXPLICIT_LOD)
        WITH_SPARSE_FORM(SampleDrefImplicitLod, IMPLICIT_LOD | COMPARES)
        WITH_SPARSE_FORM(SampleDrefExplicitLod, EXPLICIT_LOD | COMPARES)
        WITH_SPARSE_FORM(SampleProjImplicitLod, IMPLICIT_LOD | PROJECTS)
        WITH_SPARSE_FORM(SampleProjExplicitLod, EXPLICIT_LOD | PROJECTS)
        WITH_SPARSE_FORM(SampleProjDrefImplicitLod, IMPLICIT_LOD | PROJECTS | COMPARES)
        WITH_SPARSE_FORM(SampleProjDrefExplicitLod, EXPLICIT_LOD | PROJECTS | COMPARES)
        WITH_SPARSE_FORM(Fetch, FETCHES)
        WITH_SPARSE_FORM(Gather, GATHERS)
        WITH_SPARSE_FORM(DrefGather, GATHERS | COMPARES)
        WITH_SPARSE_FORM(Read, READS)
    case OpImageWrite: return WRITES;
    default: return 0;
    }
}

COLD static bool reject_image(Checker *c, const ImageUse *use, const char *what, const char *wanted)
{
    reject(c, use->inst, use->operand, "%s%sneeds an image %s, and %s is not one", what ? what : "", what ? " " : "it ",
           wanted, id_name(c, use->inst[use->operand]));
    Type type = operand_type(c, use->inst, use->operand);
    note_defined(c, type->opcode == OpTypeImage ? type->id : type->element->id);
    return false;
}

bool expect_dim(Checker *c, const ImageUse *use, DimSet dims, const char *what)
{
    if (LIKELY(use->image.dim & dims))
        return expectation_met(c);
    Text wanted = text_in(c->arena);
    put(&wanted, "whose Dim is ");
    EACH_ENTRY(dim, KindDim) {
        DimSet bit = 1u << entry_index(dim);
        if (dims & bit) {
            put_list_separator(&wanted, (dims & (bit - 1)) == 0, dims < 2 * bit);
            put(&wanted, entry_name(dim));
        }
    }
    return reject_image(c, use, what, text_str(&wanted).data);
}

bool expect_multisampled(Checker *c, const ImageUse *use, const char *what)
{
    return use->image.multisampled || reject_image(c, use, what, "that is multisampled");
}

bool expect_single_sampled(Checker *c, const ImageUse *use, const char *what)
{
    return !use->image.multisampled || reject_image(c, use, what, "that is not multisampled");
}

static void expect_sampled(Checker *c, const ImageUse *use, const char *rule)
{
    if (use->image.sampled != SAMPLED_WITH_SAMPLER)
        reject_image(citing(c, rule), use, NULL, "whose Sampled is 1");
}

/* Returns false if the instruction's first operand is not of the set. */
static bool begin_use(Checker *c, Inst inst, TypeSet set, ImageUse *use)
{
    uint32_t operand = inst_first_operand(inst);
    *use = (ImageUse){inst, traits_of(inst_opcode(inst)), operand, image_of(operand_type(c, inst, operand))};
    return expect_operand(c, inst, operand, set);
}

static void check_coordinate(Checker *c, const ImageUse *use, TypeSet set, uint32_t count)
{
    bool exactly = inst_opcode(use->inst) == OpImageTexelPointer;
    uint32_t operand = use->operand + 1, given = operand_type(c, use->inst, operand)->count;
    if (expect_operand(c, use->inst, operand, set | BITS_32) && (exactly ? given != count : given < count))
        reject_type(c, use->inst, operand, "of %s%u component%s for this image", exactly ? "" : "at least ", count,
                    count == 1 ? "" : "s");
}

/* A sparse instruction gives a struct of a residency code and the texel. */
static Type texel_type(Checker *c, const ImageUse *use)
{
    if (use->traits & WRITES)
        return operand_type(c, use->inst, ImageWrite_Texel);
    Type result = result_type(c, use->inst);
    if (!(use->traits & SPARSE))
        return result;
    if (result->count != 2 || !type_is(member_type(c, result, 0), INT_SCALAR))
        reject_type(c, use->inst, RESULT_TYPE, "a struct of an integer and the texel");
    return member_type(c, result, 1);
}

static TypeSet texel_set(const Checker *c, const ImageUse *use)
{
    if (use->traits & COMPARES && !(use->traits & GATHERS))
        return NUMBER_SCALAR;
    if (use->traits & READS && c->opencl && use->image.depth)
        return FLOAT_SCALAR;
    bool is_free = use->traits & WRITES || (use->traits & READS && !c->vulkan && !c->opencl);
    return is_free ? NUMBERS : NUMBER_VECTOR | COUNT_4;
}

static void check_texel(Checker *c, const ImageUse *use, Type texel, TypeSet set)
{
    uint32_t operand = use->traits & WRITES ? ImageWrite_Texel : RESULT_TYPE;
    const char *holder = use->traits & SPARSE ? "a struct whose second member is " : "";
    Type component = use->image.component;
    if (!type_is(texel, set))
        reject_type(citing(c, use->traits & READS ? "StandaloneSpirv-Result-04780" : NULL), use->inst, operand, "%s%s",
                    holder, type_set_text(c, set));
    if (texel->scalar != component && (component->opcode != OpTypeVoid || use->traits & COMPARES))
        reject_type(c, use->inst, operand, "%smade of the image's Sampled Type, %s", holder, type_text(c, component));
}

static void check_sampling(Checker *c, const ImageUse *use)
{
    enum { THIRD = ImageGather_Component };
    Inst inst = use->inst;
    expect_single_sampled(c, use, NULL);
    if (use->traits & PROJECTS) {
        expect_dim(c, use, DIM_1D | DIM_2D | DIM_3D | DIM_RECT, NULL);
        if (use->image.arrayed)
            reject_image(c, use, NULL, "that is not arrayed");
    }
    if (use->traits & GATHERS)
        expect_dim(citing(c, "StandaloneSpirv-OpImage-04777"), use, DIM_2D | DIM_CUBE | DIM_RECT, NULL);
    if (use->traits & COMPARES) {
        expect_operand(c, inst, THIRD, FLOAT_SCALAR | BITS_32);
        if (c->vulkan && use->image.dim == DIM_3D)
            reject_image(citing(c, "StandaloneSpirv-OpImage-04777"), use, "in Vulkan a depth comparison",
                         "that is not 3D");
    } else if (use->traits & GATHERS && expect_operand(c, inst, THIRD, INT_SCALAR | BITS_32) && c->vulkan) {
        expect_constant(citing(c, "StandaloneSpirv-OpImageGather-04664"), inst, THIRD, INT_SCALAR);
    }
    if (use->traits & IMPLICIT_LOD)
        require_derivatives(c, inst);
}

/* A subpass input is read at the fragment's own place. */
static void check_subpass_read(Checker *c, const ImageUse *use)
{
    Inst coordinate = operand_def(c, use->inst, ImageRead_Coordinate);
    const uint32_t *parts = &coordinate[ConstantComposite_Constituents];
    bool is_zero = inst_opcode(coordinate) == OpConstantNull ||
                   (inst_opcode(coordinate) == OpConstantComposite && inst_next(coordinate) == parts + 2 &&
                    known_to_be(c, parts[0], 0) && known_to_be(c, parts[1], 0));
    if (!is_zero)
        reject(citing(c, "StandaloneSpirv-SubpassData-04660"), use->inst, ImageRead_Coordinate,
               "the Coordinate of a SubpassData image must be the constant (0, 0)");
    require_models(c, use->inst, MODEL_FRAGMENT, "a SubpassData image");
}

static void check_storage_access(Checker *c, const ImageUse *use)
{
    Image image = use->image;
    bool writes = use->traits & WRITES;
    expect_dim(c, use, DIMS_IN_MEMORY | (use->traits == READS ? DIM_SUBPASS : 0), NULL);
    if (image.sampled == SAMPLED_WITH_SAMPLER)
        reject_image(c, use, NULL, "whose Sampled is 0 or 2");
    expect_enabled(c, use->inst, use->operand, rule_for_image_shape(image.inst));
    expect_enabled(c, use->inst, use->operand, rule_for_multisampled_layers(image.inst));
    if (image.dim == DIM_SUBPASS && !writes)
        check_subpass_read(c, use);
    else if (c->vulkan)
        expect_enabled(c, use->inst, use->operand, rule_for_image_format(image.inst, writes));
    /* OpenCL 3.0's specification has since given writes the rule of reads. spirv-val has only the older versions. */
    if (writes && c->opencl && c->options.env != WHORL_ENV_OPENCL_3_0 &&
        has_operand(use->inst, ImageWrite_ImageOperands))
        reject(c, use->inst, ImageWrite_ImageOperands, "before 3.0, OpenCL allows no image operands here");
}

static TypeSet coordinate_set(uint32_t traits)
{
    if (traits & (READS | WRITES) || (traits & ~(uint32_t)SPARSE) == EXPLICIT_LOD)
        return NUMBERS;
    return traits & FETCHES ? INTS : FLOATS;
}

static void check_access(Checker *c, Inst inst)
{
    ImageUse use;
    if (!begin_use(c, inst, traits_of(inst_opcode(inst)) & USES_SAMPLER ? SAMPLED_IMAGE_TYPE : IMAGE_TYPE, &use))
        return;
    uint32_t traits = use.traits;
    check_texel(c, &use, texel_type(c, &use), texel_set(c, &use));
    if (traits & USES_SAMPLER) {
        check_sampling(c, &use);
    } else if (traits & FETCHES) {
        expect_dim(c, &use, DIMS_BUT_CUBE, NULL);
        expect_sampled(c, &use, NULL);
    } else {
        check_storage_access(c, &use);
    }

    /* A cube's layer and face are one coordinate where it is read or written. */
    bool has_layer = use.image.arrayed && !(use.image.dim == DIM_CUBE && traits & (READS | WRITES));
    check_coordinate(c, &use, coordinate_set(traits), use.image.axes + has_layer + !!(traits & PROJECTS));
    /* The mask follows the coordinate, and then the reference, the component or the texel if there is one. */
    uint32_t coordinate = use.operand + 1;
    check_image_operands(c, &use, coordinate + 1 + !!(traits & (COMPARES | GATHERS | WRITES)));
}

static void check_size_query(Checker *c, Inst inst)
{
    ImageUse use;
    if (!expect_result(c, inst, INTS) || !begin_use(c, inst, IMAGE_TYPE, &use))
        return;
    Image image = use.image;
    if (inst_opcode(inst) == OpImageQuerySizeLod) {
        expect_dim(c, &use, DIMS_WITH_LEVELS, NULL);
        expect_single_sampled(c, &use, NULL);
        if (c->vulkan)
            expect_sampled(c, &use, "StandaloneSpirv-OpImageQuerySizeLod-04659");
        expect_operand(c, inst, ImageQuerySizeLod_LevelOfDetail, INT_SCALAR | BITS_32);
    } else if (expect_dim(c, &use, DIMS_IN_MEMORY, NULL) && image.dim & DIMS_WITH_LEVELS && !image.multisampled &&
               image.sampled == SAMPLED_WITH_SAMPLER) {
        reject_image(c, &use, NULL, "without levels of detail (use OpImageQuerySizeLod)");
    }
    uint32_t count = image.axes - (image.dim == DIM_CUBE) + image.arrayed;
    if (result_type(c, inst)->count != count)
        reject_type(c, inst, RESULT_TYPE, "of %u component%s for this image", count, count == 1 ? "" : "s");
}

static void check_property_query(Checker *c, Inst inst)
{
    ImageUse use;
    if (!expect_result(c, inst, INT_SCALAR) || !begin_use(c, inst, IMAGE_TYPE, &use))
        return;
    if (inst_opcode(inst) == OpImageQueryLevels) {
        expect_dim(c, &use, DIMS_WITH_LEVELS, NULL);
        if (c->vulkan)
            expect_sampled(c, &use, "StandaloneSpirv-OpImageQuerySizeLod-04659");
    } else if (inst_opcode(inst) == OpImageQuerySamples) {
        expect_dim(c, &use, DIM_2D, NULL);
        expect_multisampled(c, &use, NULL);
    } else {
        expect_dim(c, &use, DIMS_IN_MEMORY | DIM_SUBPASS, NULL);
    }
}

static void check_lod_query(Checker *c, Inst inst)
{
    ImageUse use;
    if (!expect_result(c, inst, FLOAT_VECTOR | COUNT_2) || !begin_use(c, inst, SAMPLED_IMAGE_TYPE, &use))
        return;
    expect_dim(c, &use, DIMS_WITH_LEVELS, NULL);
    check_coordinate(c, &use, FLOATS, use.image.axes);
    require_derivatives(c, inst);
}

static void check_attachment_read(Checker *c, Inst inst)
{
    ImageUse use;
    if (begin_use(c, inst, IMAGE_TYPE, &use) && expect_dim(c, &use, DIM_TILE, NULL))
        check_texel(c, &use, result_type(c, inst), NUMBERS);
}

/* SPV_NV_shader_atomic_fp16_vector: how many halves of a texel can be accessed at once, or 0. */
static uint32_t atomic_halves(const Checker *c, uint32_t format)
{
    if (!has_capability(c, CapabilityAtomicFloat16VectorNV))
        return 0;
    switch (format) {
    case ImageFormatRg16f: return 2;
    case ImageFormatRgba16f: return 4;
    default: return 0;
    }
}

static void check_texel_pointer(Checker *c, Inst inst)
{
    bool untyped = inst_opcode(inst) == OpUntypedImageTexelPointerEXT;
    uint32_t operand = untyped ? UntypedImageTexelPointerEXT_Image : ImageTexelPointer_Image;
    uint32_t sample = untyped ? UntypedImageTexelPointerEXT_Sample : ImageTexelPointer_Sample;
    Type result = result_type(c, inst), texel = result->element;
    Type type =
        untyped ? type_by_id(c, inst[UntypedImageTexelPointerEXT_ImageType]) : operand_type(c, inst, operand)->element;
    if (result->storage != StorageClassImage)
        reject_type(c, inst, RESULT_TYPE, "a pointer into the Image storage class");
    expect_operand(c, inst, operand, untyped ? UNTYPED_POINTER_TYPE : TYPED_POINTER_TYPE);
    if (type->opcode != OpTypeImage) {
        reject_type(c, inst, operand, "a pointer to an image");
        return;
    }
    ImageUse use = {inst, 0, operand, image_of(type)};
    uint32_t format = use.image.format, halves = atomic_halves(c, format);
    bool is_halves =
        type_is(texel, FLOAT_VECTOR | BITS_16) && texel->count == halves && type_is(use.image.component, FLOAT_SCALAR);
    if (result->opcode == OpTypePointer && texel != use.image.component && !is_halves)
        reject_type(c, inst, RESULT_TYPE, "a pointer to the image's Sampled Type, %s",
                    type_text(c, use.image.component));
    expect_dim(c, &use, DIMS_IN_MEMORY, NULL);
    bool has_layer = use.image.arrayed && (untyped || use.image.dim != DIM_CUBE);
    check_coordinate(c, &use, INTS, use.image.axes + has_layer);
    if (expect_operand(c, inst, sample, INT_SCALAR) && !use.image.multisampled && !known_to_be(c, inst[sample], 0))
        reject(c, inst, sample, "the image is not multisampled, so Sample must be the constant 0");
    bool is_atomic = format == ImageFormatR32f || format == ImageFormatR32i || format == ImageFormatR32ui ||
                     format == ImageFormatR64i || format == ImageFormatR64ui;
    if (c->vulkan && !is_atomic && !halves)
        reject_image(citing(c, untyped ? "StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416"
                                       : "StandaloneSpirv-OpImageTexelPointer-04658"),
                     &use, NULL, "of the format R32f, R32i, R32ui, R64i or R64ui");
}

Rule *image_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpImageQuerySize:
    case OpImageQuerySizeLod: return check_size_query;
    case OpImageQueryFormat:
    case OpImageQueryOrder:
    case OpImageQueryLevels:
    case OpImageQuerySamples: return check_property_query;
    case OpImageQueryLod: return check_lod_query;
    case OpColorAttachmentReadEXT: return check_attachment_read;
    case OpImageTexelPointer:
    case OpUntypedImageTexelPointerEXT: return check_texel_pointer;
    default: return traits_of(opcode) ? check_access : NULL;
    }
}
