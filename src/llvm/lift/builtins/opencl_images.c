/* OpenCL C's functions on images, and its samplers. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/builtins/opencl_names.h"
#include "llvm/lir/spir.h"

/* The bits of a sampler's initializer. */
enum { SAMPLER_NORMALIZED = 1, SAMPLER_ADDRESSING = 0xe, SAMPLER_LINEAR = 0x20 };

static LirValue *constant_sampler(const BuiltinCall *c, const LirValue *bits)
{
    if (bits->op != LIR_INT)
        legalize_refuse(c->l, c->inst, "in SPIR-V a sampler is a constant or a kernel's argument");
    LirValue *operands[3] = {lir_i32(c->module, (bits->bits & SAMPLER_ADDRESSING) >> 1)};
    operands[1] = lir_i32(c->module, bits->bits & SAMPLER_NORMALIZED);
    operands[2] = lir_i32(c->module, bits->bits & SAMPLER_LINEAR ? SamplerFilterModeLinear : SamplerFilterModeNearest);
    LirType type = opencl_handle_type(c->module, OpTypeSampler, 0);
    return lir_spirv(c->b, KindOp, OpConstantSampler, type, operands, COUNT_OF(operands));
}

/* In SPIR 1.2 a sampler is an integer: a constant, a constant variable's value, or a kernel's argument. */
static LirValue *sampler_of_integer(const BuiltinCall *c, LirValue *bits)
{
    const LirGlobal *variable = bits->op == LIR_LOAD ? lir_as_global(lir_operand(bits, 0)) : NULL;
    if (variable && variable->constant && variable->initializer)
        return constant_sampler(c, variable->initializer);
    if (bits->op != LIR_PARAMETER || c->inst->block->function->convention != LIR_SPIR_KERNEL)
        return constant_sampler(c, bits);
    bits->type = opencl_handle_type(c->module, OpTypeSampler, 0);
    return bits;
}

static LirValue *image_of(const BuiltinCall *c)
{
    LirValue *image = call_handle(c, c->arguments[0], c->mangled[0].base);
    call_expect(c, image->type->number_count > IMAGE_FORMAT);
    return image;
}

/* SPIR-V's integers have no sign, and only from 1.4 on can an access say how a narrow channel is extended. */
static uint32_t extension_operand(const BuiltinCall *c)
{
    if (!str_ends_with(c->name, "i") || c->l->most_minor_version < 4)
        return ImageOperandsNone;
    return str_ends_with(c->name, "ui") ? ImageOperandsZeroExtend : ImageOperandsSignExtend;
}

/* The mask goes between the two runs of operands, unless it is empty. */
static LirValue *access(const BuiltinCall *c, Opcode opcode, LirType type, LirValue *const *before, uint32_t count,
                        uint32_t mask, LirValue *const *after, uint32_t after_count)
{
    LirValues operands = {0};
    vec_append(c->l->arena, &operands, before, count);
    mask |= extension_operand(c);
    if (mask)
        vec_push(c->l->arena, &operands, lir_i32(c->module, mask));
    vec_append(c->l->arena, &operands, after, after_count);
    return lir_spirv(c->b, KindOp, opcode, type, operands.items, operands.count);
}

/* After the image, the sampler and the coordinate may come a level of detail, or two gradients. */
static LirValue *translate_sample(const BuiltinCall *c)
{
    enum { IMAGE, SAMPLER, COORDINATE, EXTRA };
    LirValue *image = image_of(c), *sampler = c->arguments[SAMPLER];
    sampler = sampler->type->kind == LIR_TYPE_INT ? sampler_of_integer(c, sampler)
                                                  : call_handle(c, sampler, c->mangled[SAMPLER].base);
    LirTypeInfo combined = *image->type;
    combined.name = spir_type_name(c->module->arena, OpTypeSampledImage);
    LirValue *sampled = LEGAL_OP(c->b, OpSampledImage, lir_type(c->module, combined), image, sampler);
    LirValue *top_level = lir_zero(c->module, c->module->f32);
    uint32_t extra = c->count - EXTRA;
    /* OpenCL C gives a 3D image's gradients a fourth component. */
    for (uint32_t i = EXTRA; i < c->count; i++)
        if (lir_lanes_of(c->arguments[i]->type) == 4)
            c->arguments[i] = lir_shuffle(c->b, c->arguments[i], NULL, (const int32_t[]){0, 1, 2}, 3);
    LirType texel = lir_vector_type(c->module, lir_scalar_of(c->type), 4);
    LirValue *result = access(c, OpImageSampleExplicitLod, texel, LIR_LIST(sampled, c->arguments[COORDINATE]),
                              extra > 1 ? ImageOperandsGrad : ImageOperandsLod,
                              extra ? c->arguments + EXTRA : &top_level, MAX(extra, 1));
    return lir_is_vector(c->type) ? result : lir_extract(c->b, result, 0);
}

static uint32_t index_operand(const LirValue *image, bool is_given)
{
    if (!is_given)
        return ImageOperandsNone;
    return image->type->numbers[IMAGE_MS] ? ImageOperandsSample : ImageOperandsLod;
}

static LirValue *translate_read(const BuiltinCall *c)
{
    call_expect(c, c->count >= 2 && (is_integral(c->type) || is_floating(c->type)));
    if (c->count > 2 && c->mangled[1].base && c->mangled[1].base->kind == LIR_TYPE_TARGET)
        return translate_sample(c);
    LirValue *image = image_of(c);
    return access(c, OpImageRead, c->type, LIR_LIST(image, c->arguments[1]), index_operand(image, c->count > 2),
                  c->arguments + 2, c->count - 2);
}

static LirValue *translate_write(const BuiltinCall *c)
{
    call_expect(c, c->count >= 3);
    LirValue *image = image_of(c);
    return access(c, OpImageWrite, c->type, LIR_LIST(image, c->arguments[1], c->arguments[c->count - 1]),
                  index_operand(image, c->count > 3), c->arguments + 2, c->count - 3);
}

/* The width, any height and depth, and last any number of layers. */
static LirValue *query_size(const BuiltinCall *c, LirValue *image)
{
    const uint32_t *numbers = image->type->numbers;
    uint32_t dim = numbers[IMAGE_DIM],
             count = 1u + (dim == Dim2D || dim == Dim3D) + (dim == Dim3D) + !!numbers[IMAGE_ARRAYED];
    LirType type = count == 1 ? c->module->i32 : lir_vector_type(c->module, c->module->i32, count);
    if (dim == DimBuffer || numbers[IMAGE_MS])
        return LEGAL_OP(c->b, OpImageQuerySize, type, image);
    return LEGAL_OP(c->b, OpImageQuerySizeLod, type, image, lir_i32(c->module, 0));
}

static LirValue *size_component(const BuiltinCall *c, LirValue *size, uint32_t index)
{
    if (index >= lir_lanes_of(size->type))
        return lir_i32(c->module, 0);
    return lir_is_vector(size->type) ? lir_extract(c->b, size, index) : size;
}

/* The name goes on after "get_image_". */
static LirValue *translate_query(const BuiltinCall *c, Str name)
{
    static const char SIDES[][8] = {"width", "height", "depth"};
    EACH_ROW(property, opencl_image_properties)
    if (str_is(name, property->name))
        return lir_binary_int(c->b, LIR_ADD, LEGAL_OP(c->b, property->opcode, c->module->i32, image_of(c)),
                              property->first);
    for (uint32_t side = 0; side < COUNT_OF(SIDES); side++)
        if (str_is(name, SIDES[side]))
            return size_component(c, query_size(c, image_of(c)), side);
    if (!str_is(name, "array_size") && !str_is(name, "dim"))
        return NULL;
    LirValue *size = query_size(c, image_of(c)), *sides[4];
    if (str_is(name, "array_size"))
        return size_component(c, size, lir_lanes_of(size->type) - 1);
    call_expect(c, lir_is_vector(c->type) && c->type->element == c->module->i32 && c->type->count <= COUNT_OF(sides));
    for (uint32_t i = 0; i < c->type->count; i++)
        sides[i] = size_component(c, size, i);
    return legal_compose(c->b, c->type, sides);
}

LirValue *translate_opencl_image(BuiltinCall *c)
{
    Str name = c->name;
    if (str_is(name, SPIR_SAMPLER_INITIALIZER) && c->count == 1)
        return constant_sampler(c, c->arguments[0]);
    if (!c->count || !c->mangled[0].base || c->mangled[0].base->kind != LIR_TYPE_TARGET)
        return NULL;
    if (take_prefix(&name, "get_image_"))
        return translate_query(c, name);
    bool is_read = take_prefix(&name, "read_image");
    if (!is_read && !take_prefix(&name, "write_image"))
        return NULL;
    if (!str_is(name, "f") && !str_is(name, "h") && !str_is(name, "i") && !str_is(name, "ui"))
        return NULL;
    return is_read ? translate_read(c) : translate_write(c);
}
