/* Instructions on images, as OpenCL C's functions. */
#include "llvm/driver/rewriter.h"

/* The call that made a sampled image, which SPIR-V keeps in its user's block; or NULL. */
static const LirValue *combination_of(const LirValue *sampled)
{
    return driver_is_instruction(lir_callee(sampled)) && sampled->count == 2 ? sampled : NULL;
}

static bool is_image(const LirValue *value)
{
    return value->type->kind == LIR_TYPE_TARGET && value->type->number_count > IMAGE_FORMAT;
}

/* An access's arguments so far, and what its image operands say. */
typedef struct ImageCall {
    LirValue *arguments[6];
    uint32_t count;
    bool is_unsigned;
} ImageCall;

/* OpenCL C gives a 3D image's gradients a fourth component. */
static LirValue *as_gradient(DriverCall *c, LirValue *value)
{
    return lir_lanes_of(value->type) == 3 ? lir_shuffle(&c->b, value, NULL, (const int32_t[]){0, 1, 2, 2}, 4) : value;
}

/* Adds a level of detail, a sample's number or two gradients. The top level needs no extension, so it is left out. */
static void add_image_operands(DriverCall *c, ImageCall *access, uint32_t mask_at)
{
    uint64_t mask = driver_constant(c, mask_at, ImageOperandsNone);
    access->is_unsigned = mask & ImageOperandsZeroExtend;
    mask &= ~(uint64_t)(ImageOperandsSignExtend | ImageOperandsZeroExtend | ImageOperandsNontemporal);
    c->has_failed |= mask && mask != ImageOperandsLod && mask != ImageOperandsGrad && mask != ImageOperandsSample;
    for (uint32_t i = mask_at + 1; i < c->count && !c->has_failed; i++)
        if (mask != ImageOperandsLod || c->operands[i] != lir_zero(c->lir, c->operands[i]->type))
            access->arguments[access->count++] = as_gradient(c, c->operands[i]);
}

static const char *texel_suffix(const DriverCall *c, LirType texel, bool is_unsigned)
{
    if (lir_scalar_of(texel)->kind == LIR_TYPE_FLOAT)
        return lir_scalar_of(texel) == c->lir->f16 ? "h" : "f";
    return is_unsigned ? "ui" : "i";
}

/* A depth image gives one number. */
static LirValue *read_image(DriverCall *c, ImageCall access)
{
    enum { MASK = 2 };
    if (!is_image(access.arguments[0]))
        return NULL;
    add_image_operands(c, &access, MASK);
    LirType scalar = lir_scalar_of(c->type);
    LirType type = access.arguments[0]->type->numbers[IMAGE_DEPTH] == 1 ? scalar : lir_vector_type(c->lir, scalar, 4);
    const char *name = driver_name(c, "read_image%s", texel_suffix(c, type, access.is_unsigned));
    LirValue *texel = driver_call(c, name, type, ".", access.arguments, access.count);
    if (!lir_is_vector(type) && lir_is_vector(c->type))
        return lir_insert_at(&c->b, lir_zero(c->lir, c->type), texel, 0);
    return lir_is_vector(type) && !lir_is_vector(c->type) ? lir_extract(&c->b, texel, 0) : texel;
}

static LirValue *write_image(DriverCall *c)
{
    enum { IMAGE, COORDINATE, TEXEL, MASK };
    ImageCall access = {{c->operands[IMAGE], c->operands[COORDINATE]}, 2};
    add_image_operands(c, &access, MASK);
    access.arguments[access.count++] = c->operands[TEXEL];
    const char *name = driver_name(c, "write_image%s", texel_suffix(c, c->operands[TEXEL]->type, access.is_unsigned));
    const char *unsigned_last = access.count > MASK ? "...u" : "..u";
    return driver_call(c, name, c->type, access.is_unsigned ? unsigned_last : ".", access.arguments, access.count);
}

static LirValue *side_at_level(DriverCall *c, LirValue *side, LirValue *level)
{
    LirValue *one = lir_i32(c->lir, 1);
    side = lir_binary(&c->b, LIR_LSHR, side, lir_resize(&c->b, level, side->type, false));
    return lir_select(&c->b, lir_compare(&c->b, LIR_UGT, side, one), side, one);
}

/* The width, any height and depth, and last any number of layers. Each level halves all but the last. */
static LirValue *query_size(DriverCall *c)
{
    LirValue *image = c->operands[0], *sides[4];
    if (!is_image(image))
        return NULL;
    uint32_t dim = image->type->numbers[IMAGE_DIM], count = 1u + (dim == Dim2D || dim == Dim3D) + (dim == Dim3D);
    LirType all = count == 1 ? c->lir->i32 : lir_vector_type(c->lir, c->lir->i32, count == 2 ? 2 : 4);
    LirValue *size = driver_call(c, count == 1 ? "get_image_width" : "get_image_dim", all, ".", &image, 1);
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = count == 1 ? size : lir_extract(&c->b, size, i);
        if (c->count > 1 && driver_constant(c, 1, 1) != 0)
            sides[i] = side_at_level(c, sides[i], c->operands[1]);
    }
    if (image->type->numbers[IMAGE_ARRAYED])
        sides[count++] = driver_call(c, "get_image_array_size", lir_size_type(c->lir), ".", &image, 1);
    if (count != lir_lanes_of(c->type))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        sides[i] = lir_resize(&c->b, sides[i], lir_scalar_of(c->type), false);
    return count == 1 ? sides[0] : lir_compose(&c->b, c->type, sides);
}

LirValue *driver_rewrite_image(DriverCall *c)
{
    const LirValue *combination = c->count ? combination_of(c->operands[0]) : NULL;
    switch (c->op.opcode) {
    case OpImage: return combination ? lir_operand(combination, 0) : NULL;
    case OpImageSampleExplicitLod:
        if (!combination)
            return NULL;
        return read_image(c,
                          (ImageCall){{lir_operand(combination, 0), lir_operand(combination, 1), c->operands[1]}, 3});
    case OpImageRead: return read_image(c, (ImageCall){{c->operands[0], c->operands[1]}, 2});
    case OpImageWrite: return write_image(c);
    case OpImageQuerySize:
    case OpImageQuerySizeLod: return query_size(c);
    default: break;
    }
    EACH_ROW(property, opencl_image_properties)
    {
        if (property->opcode != c->op.opcode)
            continue;
        LirValue *value =
            driver_call(c, driver_name(c, "get_image_%s", property->name), c->lir->i32, ".", c->operands, 1);
        return lir_resize(&c->b, lir_binary_int(&c->b, LIR_SUB, value, property->first), c->type, false);
    }
    return NULL;
}
