/* SPIR-V 3.2.14: the Image Operands. Each bit's operands follow in the order of the bits. */
#include "spirv/validate/image/image.h"

enum {
    ANY_OFFSET = ImageOperandsOffset | ImageOperandsConstOffset | ImageOperandsOffsets | ImageOperandsConstOffsets,
    GATHERED_TEXELS = 4,
};

/* The instructions that may have a bit, or 0 for all. */
static uint32_t users_of(const Checker *c, const ImageUse *use, uint32_t bit, uint32_t mask)
{
    bool amd_gather = bit <= ImageOperandsLod && !(use->traits & COMPARES) && use->traits & GATHERS &&
                      meets_rule(c, rule_for_gather_level());
    switch (bit) {
    case ImageOperandsBias: return amd_gather ? GATHERS : IMPLICIT_LOD;
    case ImageOperandsLod:
        /* spirv-val knows only the shader's capability, and asks for it in a kernel too. */
        if (use->traits & (READS | WRITES) && meets_rule(c, rule_for_texel_level(false)))
            return READS | WRITES;
        return amd_gather ? GATHERS : EXPLICIT_LOD | FETCHES;
    case ImageOperandsGrad: return EXPLICIT_LOD;
    case ImageOperandsConstOffsets: return GATHERS;
    case ImageOperandsSample: return FETCHES | READS | WRITES;
    case ImageOperandsMinLod: return mask & ImageOperandsGrad ? EXPLICIT_LOD : IMPLICIT_LOD;
    case ImageOperandsMakeTexelAvailable: return WRITES;
    case ImageOperandsMakeTexelVisible: return READS;
    default: return 0;
    }
}

/* One 32-bit number for each of the image's axes. */
static void expect_per_axis(Checker *c, const ImageUse *use, uint32_t operand, TypeSet kind)
{
    TypeSet shape = use->image.axes == 1 ? SCALAR_TYPE : VECTOR_TYPE;
    expect_operand(c, use->inst, operand, (kind & shape) | BITS_32 | COUNT_1 << (use->image.axes - 1));
}

static void check_level(Checker *c, const ImageUse *use, uint32_t operand, uint32_t bit, const char *name)
{
    bool is_whole = bit == ImageOperandsLod && !(use->traits & USES_SAMPLER);
    expect_operand(c, use->inst, operand, (is_whole ? INT_SCALAR : FLOAT_SCALAR) | BITS_32);
    expect_dim(c, use, DIMS_WITH_LEVELS, name);
    expect_single_sampled(c, use, name);
}

static void check_offset(Checker *c, const ImageUse *use, uint32_t operand, uint32_t bit, const char *name)
{
    Inst inst = use->inst;
    Type type = operand_type(c, inst, operand);
    expect_dim(c, use, DIMS_BUT_CUBE, name);
    if (bit != ImageOperandsConstOffsets)
        expect_per_axis(c, use, operand, OF_INT);
    else if (type->opcode != OpTypeArray || type->count != GATHERED_TEXELS ||
             !type_is(type->element, INT_VECTOR | BITS_32 | COUNT_2))
        reject_type(c, inst, operand, "an array of 4 vectors of two 32-bit integers");
    if (bit != ImageOperandsOffset)
        expect_constant(c, inst, operand, ANY_TYPE);
    else if (c->vulkan && !(use->traits & GATHERS) && !has_flag(c, WHORL_ALLOW_OFFSET_TEXTURE_OPERAND) &&
             !has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION))
        reject(citing(c, "RuntimeSpirv-Offset-10213"), inst, operand,
               "in Vulkan only gathers take an Offset, unless --allow-offset-texture-operand is given");
    if (bit == ImageOperandsConstOffset && c->opencl &&
        (inst_opcode(inst) == OpImageSampleExplicitLod || use->traits & (READS | WRITES)))
        reject(c, inst, operand, "OpenCL does not allow a ConstOffset here");
    if (c->vulkan && is_pedantic(c) && use->image.sampled != SAMPLED_WITH_SAMPLER)
        reject(citing(c, "StandaloneSpirv-Offset-04865"), inst, operand, "in Vulkan a storage image takes no %s", name);
}

/* Checks the operands of one bit, which start at `operand`. */
static void check_bit(Checker *c, const ImageUse *use, uint32_t operand, const Entry *bit, uint32_t mask)
{
    Inst inst = use->inst;
    const char *name = entry_name(bit);
    switch (bit->value) {
    case ImageOperandsBias:
    case ImageOperandsLod:
    case ImageOperandsMinLod: check_level(c, use, operand, bit->value, name); break;
    case ImageOperandsGrad:
        if (mask & ImageOperandsLod)
            reject(c, inst, operand, "Lod and Grad exclude each other");
        expect_per_axis(c, use, operand, OF_FLOAT);
        expect_per_axis(c, use, operand + 1, OF_FLOAT);
        break;
    case ImageOperandsConstOffset:
    case ImageOperandsOffset:
    case ImageOperandsConstOffsets: check_offset(c, use, operand, bit->value, name); break;
    case ImageOperandsSample:
        expect_multisampled(c, use, name);
        expect_operand(c, inst, operand, INT_SCALAR | BITS_32);
        break;
    case ImageOperandsMakeTexelAvailable:
    case ImageOperandsMakeTexelVisible:
        if (!(mask & ImageOperandsNonPrivateTexel))
            reject(c, inst, operand, "%s needs NonPrivateTexel too", name);
        check_memory_scope(c, inst, operand);
        break;
    case ImageOperandsSignExtend:
    case ImageOperandsZeroExtend:
        if (!(use->traits & (WRITES | SPARSE)))
            expect_result(c, inst, bit->value == ImageOperandsSignExtend ? INTS : UNSIGNEDS);
        break;
    default: break;
    }
}

/* An integer image is accessed with the signedness of its format. */
static void check_signedness(Checker *c, const ImageUse *use, uint32_t mask)
{
    Image image = use->image;
    if (image.format == ImageFormatUnknown || !type_is(image.component, INT_SCALAR))
        return;
    bool is_signed = mask & ImageOperandsSignExtend ||
                     (!(mask & ImageOperandsZeroExtend) && type_is(image.component, SIGNED_SCALAR));
    if (is_signed != (format_kind(image.format) == SCALAR_SIGNED))
        reject(citing(c, "StandaloneSpirv-Image-04965"), use->inst, use->operand,
               "the access is %s, but the format %s is not", is_signed ? "signed" : "unsigned",
               value_name(KindImageFormat, image.format));
}

void check_image_operands(Checker *c, const ImageUse *use, uint32_t at)
{
    uint32_t mask = inst_at(use->inst, at), operand = at + 1;
    if (use->image.multisampled && !(mask & ImageOperandsSample))
        reject(c, use->inst, use->operand, "the image is multisampled, so the Sample image operand is needed");
    if (c->vulkan)
        check_signedness(c, use, mask);
    if (has_several_bits(mask & ANY_OFFSET))
        reject(c, use->inst, at, "only one of Offset, ConstOffset, Offsets and ConstOffsets can be given");
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        const Entry *bit = entry_by_value(KindImageOperands, rest & -rest);
        uint32_t users = users_of(c, use, bit->value, mask);
        if (users && !(users & use->traits))
            reject(c, use->inst, at, "it cannot have the image operand %s", entry_name(bit));
        check_bit(c, use, operand, bit, mask);
        operand += bit->operands.count;
    }
}
