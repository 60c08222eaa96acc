/* Where a texel lies, and how its bits become channels and back: Vulkan's "Format Conversion" in both directions. */
#include "run/compiler/images/images.h"

enum { WORD_BITS = 32, MOST_WORDS = 4, HALF_MAGNITUDE_BITS = 15, HALF_EXPONENT_BITS = 5, SRGB_CODES = 256 };

static LirValue *shape_pointer(const ImageAccess *a, uint32_t offset)
{
    Flattener *f = a->f;
    LirValue *shapes = flat_region_pointer(f, lir_i32(f->module, f->image_shapes));
    return flat_offset_pointer(f, flat_element_pointer(f, shapes, a->region, sizeof(CpuImageShape)), offset);
}

LirValue *image_shape(const ImageAccess *a, uint32_t offset)
{
    return lir_load(a->b, a->b->module->i32, shape_pointer(a, offset), 0);
}

MipLevel image_level(const ImageAccess *a, LirValue *level)
{
    LirBuilder *b = a->b;
    MipLevel result = {lir_i32(b->module, 0)};
    for (uint32_t axis = 0; axis < a->axes; axis++)
        result.limits[axis] = image_shape(a, (uint32_t)(offsetof(CpuImageShape, extent) + axis * sizeof(uint32_t)));
    result.limits[a->axes] = image_shape(a, offsetof(CpuImageShape, layers));
    if (!level || (level->op == LIR_INT && level->bits == 0))
        return result;
    level = apply_two(b, "llvm.umin", level, lir_i32(b->module, CPU_MAX_LEVELS - 1));
    for (uint32_t axis = 0; axis < a->axes; axis++)
        result.limits[axis] =
            apply_two(b, "llvm.umax", lir_binary(b, LIR_LSHR, result.limits[axis], level), lir_i32(b->module, 1));
    LirValue *starts = shape_pointer(a, offsetof(CpuImageShape, starts));
    result.start = lir_load(b, level->type, flat_element_pointer(a->f, starts, level, sizeof(uint32_t)), 0);
    return result;
}

LirValue *image_texel_number(const ImageAccess *a, const MipLevel *level, LirValue *const *coordinates)
{
    LirValue *sum = coordinates[a->coordinate_count - 1];
    for (uint32_t i = a->coordinate_count - 1; i-- > 0;)
        sum = lir_binary(a->b, LIR_ADD, lir_binary(a->b, LIR_MUL, sum, level->limits[i]), coordinates[i]);
    return lir_binary(a->b, LIR_ADD, sum, level->start);
}

LirValue *image_texel_pointer(const ImageAccess *a, LirValue *texel_number)
{
    return flat_element_pointer(a->f, flat_region_pointer(a->f, a->region), texel_number, a->format->about.size);
}

/* No channel lies in two words. */
static LirType word_type(const ImageAccess *a)
{
    return lir_int_type(a->b->module, MAX(a->format->bits[0], WORD_BITS));
}

/* --- Loads --- */

/* A gather costs by the element, so a texel of eight bytes is read at once. */
static void load_words(const ImageAccess *a, LirValue *pointer, LirValue *inside, LirValue **words)
{
    LirBuilder *b = a->b;
    uint32_t size = a->format->about.size;
    LirType word = word_type(a), piece = size > sizeof(uint64_t) ? word : lir_int_type(b->module, 8 * size);
    for (uint64_t at = 0; at < size; at += piece->size) {
        LirValue *bits = lir_load(b, piece, flat_offset_pointer(a->f, pointer, at), 0);
        for (uint32_t shift = 0; shift < piece->width; shift += word->width) {
            LirValue *part = lir_resize(b, lir_binary_int(b, LIR_LSHR, bits, shift), word, false);
            *words++ = inside ? lir_select(b, inside, part, lir_zero(b->module, word)) : part;
        }
    }
}

static LirValue *bit_field(LirBuilder *b, LirValue *word, uint32_t at, uint32_t bits, bool is_signed)
{
    uint32_t width = word->type->width;
    if (is_signed)
        return lir_binary_int(b, LIR_ASHR, lir_binary_int(b, LIR_SHL, word, width - at - bits), width - bits);
    return lir_binary_int(b, LIR_AND, lir_binary_int(b, LIR_LSHR, word, at), low_bits(bits));
}

static Real from_half(LirBuilder *b, LirValue *bits)
{
    return widened(b, lir_cast(b, LIR_BITCAST, lir_cast(b, LIR_TRUNC, bits, b->module->i16), b->module->f16));
}

static Real from_srgb(Flattener *f, LirValue *code)
{
    LirModule *module = f->module;
    if (!f->srgb_table) {
        LirValue *values[SRGB_CODES];
        for (uint32_t i = 0; i < SRGB_CODES; i++) {
            double x = i / (SRGB_CODES - 1.0);
            values[i] = lir_float(module, module->f32, x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
        }
        f->srgb_table = lir_aggregate(module, lir_array_type(module, module->f32, SRGB_CODES), values);
    }
    LirValue *entry = flat_element_pointer(f, flat_data_pointer(f, f->srgb_table), code, module->f32->size);
    return lir_load(&f->b, module->f32, entry, 0);
}

/* sRGB's alpha is linear. */
static TexelEncoding encoding_of(const TexelFormat *format, uint32_t channel)
{
    return format->encoding == TEXEL_SRGB && channel == ALPHA ? TEXEL_UNORM : format->encoding;
}

static LirValue *decode(const ImageAccess *a, uint32_t channel, LirValue *code)
{
    LirBuilder *b = a->b;
    uint32_t bits = a->format->bits[channel];
    switch (encoding_of(a->format, channel)) {
    case TEXEL_UNORM: return as_real(b, code);
    case TEXEL_SNORM:
        return as_real(b, apply_two(b, "llvm.smax", code,
                                    lir_int(b->module, code->type, 0 - format_largest_code(a->format, channel))));
    case TEXEL_SRGB: return from_srgb(a->f, code);
    case TEXEL_SFLOAT: return bits == WORD_BITS ? lir_cast(b, LIR_BITCAST, code, b->module->f32) : from_half(b, code);
    case TEXEL_UFLOAT: return from_half(b, lir_binary_int(b, LIR_SHL, code, HALF_MAGNITUDE_BITS - bits));
    default: return code;
    }
}

Texel image_load(const ImageAccess *a, LirValue *pointer, LirValue *inside)
{
    const TexelFormat *format = a->format;
    LirValue *words[MOST_WORDS];
    load_words(a, pointer, inside, words);
    Texel texel = {0};
    for (uint32_t i = 0, at = 0; i < format->about.channels; at += format->bits[i++])
        texel.channels[i] = decode(
            a, i, bit_field(a->b, words[at / WORD_BITS], at % WORD_BITS, format->bits[i], format_is_signed(format)));
    return texel;
}

static LirValue *missing_channel(LirModule *module, LirType type, uint32_t channel)
{
    return type->kind == LIR_TYPE_FLOAT ? lir_float(module, type, channel == ALPHA)
                                        : lir_int(module, type, channel == ALPHA);
}

Texel image_complete(const ImageAccess *a, Texel texel)
{
    for (uint32_t i = 0; i < CHANNELS; i++) {
        if (i >= a->format->about.channels)
            texel.channels[i] = missing_channel(a->b->module, texel.channels[0]->type, i);
        else if (encoding_of(a->format, i) <= TEXEL_SNORM)
            texel.channels[i] = scaled(a->b, texel.channels[i], 1.0 / (double)format_largest_code(a->format, i));
    }
    return texel;
}

/* --- Stores --- */

/* Rounded to nearest, in the low bits. A NaN gives 0. */
static LirValue *to_normalized(LirBuilder *b, Real x, bool is_signed, uint64_t largest)
{
    if (is_signed)
        x = lir_select(b, lir_compare(b, LIR_ORD, x, x), x, number(b, x, 0));
    /* With a plain zero, LLVM would make two instructions of the maximum. */
    x = bounded(b, x, number(b, x, is_signed ? -1 : -0.0), number(b, x, 1));
    return bits_of(b, multiply_add(b, x, number(b, x, (double)largest), number(b, x, ROUNDER)));
}

static Real to_srgb(LirBuilder *b, Real x)
{
    Real root = real_exp(b, scaled(b, real_log(b, x, true), 1 / 2.4), true);
    return lir_select(b, is(b, x, LIR_OGT, 0.0031308), multiply_add(b, root, number(b, x, 1.055), number(b, x, -0.055)),
                      scaled(b, x, 12.92));
}

static LirValue *to_half(LirBuilder *b, Real x)
{
    return lir_cast(b, LIR_ZEXT, bits_of(b, lir_cast(b, LIR_FPTRUNC, x, b->module->f16)), b->module->i32);
}

/* What is finite stays so, and what is negative becomes 0. */
static LirValue *to_unsigned_float(LirBuilder *b, Real x, uint32_t bits)
{
    uint32_t dropped = HALF_MAGNITUDE_BITS - bits, fraction_bits = bits - HALF_EXPONENT_BITS;
    double largest = 0x1p16 - 0x1p15 / (1u << fraction_bits);
    LirValue *code = to_half(b, bounded(b, x, number(b, x, 0), number(b, x, largest)));
    code = lir_binary_int(b, LIR_LSHR, lir_binary_int(b, LIR_ADD, code, 1u << (dropped - 1)), dropped);
    LirValue *infinity = lir_int(b->module, code->type, low_bits(HALF_EXPONENT_BITS) << fraction_bits);
    code = lir_select(b, is(b, x, LIR_OEQ, INFINITY), infinity, code);
    return lir_select(b, lir_compare(b, LIR_ORD, x, x), code, lir_int(b->module, code->type, low_bits(bits)));
}

/* OpenCL saturates. Vulkan leaves open what becomes of a number that is too large, and here it loses its high bits. */
static LirValue *to_integer(const ImageAccess *a, uint32_t channel, LirValue *x)
{
    LirBuilder *b = a->b;
    if (!a->f->k->description.is_opencl)
        return x;
    uint64_t largest = format_largest_code(a->format, channel);
    if (!format_is_signed(a->format))
        return apply_two(b, "llvm.umin", x, lir_int(b->module, x->type, largest));
    x = apply_two(b, "llvm.smin", x, lir_int(b->module, x->type, largest));
    return apply_two(b, "llvm.smax", x, lir_int(b->module, x->type, ~largest));
}

/* The code is in the low bits. */
static LirValue *encode(const ImageAccess *a, uint32_t channel, LirValue *x)
{
    LirBuilder *b = a->b;
    const TexelFormat *format = a->format;
    uint32_t bits = format->bits[channel];
    x = lir_resize(b, x, format->about.is_integer ? word_type(a) : b->module->f32, format_is_signed(format));
    switch (encoding_of(format, channel)) {
    case TEXEL_UNORM:
    case TEXEL_SNORM: return to_normalized(b, x, format_is_signed(format), format_largest_code(format, channel));
    case TEXEL_SRGB: return to_normalized(b, to_srgb(b, x), false, format_largest_code(format, channel));
    case TEXEL_SFLOAT: return bits == WORD_BITS ? bits_of(b, x) : to_half(b, x);
    case TEXEL_UFLOAT: return to_unsigned_float(b, x, bits);
    default: return to_integer(a, channel, x);
    }
}

void image_store(const ImageAccess *a, LirValue *pointer, Parts texel)
{
    LirBuilder *b = a->b;
    const TexelFormat *format = a->format;
    LirType word = word_type(a), piece = lir_int_type(b->module, MIN(8 * format->about.size, word->width));
    LirValue *words[MOST_WORDS];
    for (uint32_t i = 0, at = 0; i < format->about.channels; at += format->bits[i++]) {
        LirValue *x = i < texel.count ? texel.items[i] : missing_channel(b->module, texel.items[0]->type, i);
        LirValue *code = lir_binary_int(b, LIR_AND, encode(a, i, x), low_bits(format->bits[i]));
        code = lir_binary_int(b, LIR_SHL, code, at % WORD_BITS);
        words[at / WORD_BITS] = at % WORD_BITS ? lir_binary(b, LIR_OR, words[at / WORD_BITS], code) : code;
    }
    for (uint64_t i = 0; i < format->about.size / piece->size; i++)
        lir_store(b, flat_offset_pointer(a->f, pointer, i * piece->size), lir_resize(b, words[i], piece, false), 0);
}
