/* Joining an image with a sampler, and what may use the result: SPIR-V 2.16.1 and 3.3.10, and Qualcomm's
 * SPV_QCOM_image_processing and SPV_QCOM_image_processing2. */
#include "spirv/validate/image/image.h"

/* The two may differ in Depth alone. */
static bool images_match(Type a, Type b)
{
    if (a->opcode != OpTypeImage || b->opcode != OpTypeImage || inst_size(a->inst) != inst_size(b->inst))
        return false;
    for (uint32_t i = TypeImage_SampledType; i < inst_size(a->inst); i++) {
        if (a->inst[i] != b->inst[i] && i != TypeImage_Depth)
            return false;
    }
    return true;
}

static void check_sampled_image(Checker *c, Inst inst)
{
    if (!expect_result(c, inst, SAMPLED_IMAGE_TYPE) || !expect_operand(c, inst, SampledImage_Image, IMAGE_TYPE))
        return;
    Type image = operand_type(c, inst, SampledImage_Image), wanted = result_type(c, inst)->element;
    if (image != wanted && !images_match(image, wanted))
        expect_operand_type(c, inst, SampledImage_Image, wanted);
    if (image_of(image).sampled == SAMPLED_AS_STORAGE)
        reject(citing(c, "StandaloneSpirv-OpTypeSampledImage-06671"), inst, SampledImage_Image,
               "%s is a storage image (its Sampled is 2), which cannot have a sampler",
               id_name(c, inst[SampledImage_Image]));
    expect_operand(c, inst, SampledImage_Sampler, SAMPLER_TYPE);
}

static void check_image_of_sampled_image(Checker *c, Inst inst)
{
    if (expect_operand(c, inst, Image_SampledImage, SAMPLED_IMAGE_TYPE))
        expect_result_type(c, inst, operand_type(c, inst, Image_SampledImage)->element);
}

static bool is_image_processing(Opcode opcode)
{
    return (opcode >= OpImageSampleWeightedQCOM && opcode <= OpImageBlockMatchSADQCOM) ||
           (opcode >= OpImageBlockMatchWindowSSDQCOM && opcode <= OpImageBlockMatchGatherSADQCOM);
}

/* The variable from which a sampled image's part is loaded, or 0. `part` is an operand of OpSampledImage. */
static Id variable_behind(const Checker *c, Inst inst, uint32_t operand, uint32_t part)
{
    Inst source = operand_def(c, inst, operand);
    if (inst_opcode(source) == OpSampledImage)
        source = operand_def(c, source, part);
    return inst_opcode(source) == OpLoad ? source[Load_Pointer] : 0;
}

static void expect_loaded_from(Checker *c, Inst inst, uint32_t operand, uint32_t part, uint32_t decoration)
{
    if (!decorated(c, variable_behind(c, inst, operand, part), decoration))
        reject(c, inst, operand, "%s must be loaded from a variable that is decorated %s", id_name(c, inst[operand]),
               value_name(KindDecoration, decoration));
}

static void check_block_match(Checker *c, Inst inst)
{
    enum { TARGET = ImageBlockMatchSSDQCOM_Target, REFERENCE = ImageBlockMatchSSDQCOM_Reference };
    Opcode opcode = inst_opcode(inst);
    for (uint32_t operand = TARGET; operand <= REFERENCE; operand += REFERENCE - TARGET) {
        expect_loaded_from(c, inst, operand, SampledImage_Image, DecorationBlockMatchTextureQCOM);
        if (opcode == OpImageBlockMatchWindowSSDQCOM || opcode == OpImageBlockMatchWindowSADQCOM)
            expect_loaded_from(c, inst, operand, SampledImage_Sampler, DecorationBlockMatchSamplerQCOM);
    }
}

static void check_weighted_sample(Checker *c, Inst inst)
{
    expect_loaded_from(c, inst, ImageSampleWeightedQCOM_Weights, SampledImage_Image, DecorationWeightTextureQCOM);
}

static void check_ordinary_use(Checker *c, Inst inst)
{
    static const uint32_t marks[] = {DecorationWeightTextureQCOM, DecorationBlockMatchTextureQCOM,
                                     DecorationBlockMatchSamplerQCOM};
    uint32_t operand = inst_first_operand(inst);
    Id variable = variable_behind(c, inst, operand, SampledImage_Image);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (decorated(c, variable, marks[i]))
            reject(c, inst, operand, "%s is decorated %s, so only image processing instructions may use it",
                   id_name(c, variable), value_name(KindDecoration, marks[i]));
    }
}

Rule *sampled_image_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    if (opcode == OpSampledImage || opcode == OpImage)
        return opcode == OpImage ? check_image_of_sampled_image : check_sampled_image;
    if (!is_image_processing(opcode) || opcode == OpImageBoxFilterQCOM)
        return NULL;
    return opcode == OpImageSampleWeightedQCOM ? check_weighted_sample : check_block_match;
}

Rule *image_processing_rule(const Checker *c, Opcode opcode)
{
    bool is_ordinary = (opcode >= OpImageSampleImplicitLod && opcode <= OpImageQuerySamples) ||
                       (opcode >= OpImageSparseSampleImplicitLod && opcode <= OpImageSparseDrefGather) ||
                       opcode == OpImageSparseRead;
    return is_ordinary && (has_extension(c, SPV_QCOM_image_processing) || has_extension(c, SPV_QCOM_image_processing2))
               ? check_ordinary_use
               : NULL;
}

static bool takes_sampled_image(const Checker *c, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpStore)
        return has_capability(c, CapabilityBindlessTextureNV);
    return inst_entry(inst)->inst_class == ClassImage || opcode == OpCopyObject || is_image_processing(opcode);
}

void check_sampled_image_uses(Checker *c)
{
    if (!uses_opcode(c, OpSampledImage))
        return;
    Inst block = NULL;
    bool has_met_one = false;
    EACH_INST_IN(inst, c->module->code, module_end(c->module)) {
        if (inst_opcode(inst) == OpLabel)
            block = inst;
        has_met_one |= inst_opcode(inst) == OpSampledImage;
        if (!has_met_one)
            continue;
        EACH_ID_USE(i, c->module, inst) {
            Inst definition = operand_def(c, inst, i);
            if (inst_opcode(definition) != OpSampledImage || definition > inst || is_broken(c, definition))
                continue;
            if (!takes_sampled_image(c, inst))
                reject(c, inst, i, "it cannot take %s, the result of an OpSampledImage", id_name(c, inst[i]));
            else if (definition < block)
                reject(c, inst, i, "%s comes from an OpSampledImage, so it can be used only in its own block",
                       id_name(c, inst[i]));
        }
    }
}
