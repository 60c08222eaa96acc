/* Converts between arrays of numbers and texels, on the host. Each side is a list of channels with an encoding and a
 * width, so one conversion serves both directions. */
#include "run/compiler/images/formats.h"
#include "run/runtime/numbers.h"

enum { HALF_MAGNITUDE_BITS = 15, HALF_EXPONENT_BITS = 5 };

/* A double would lose the low bits of a 64-bit integer. */
typedef long double Value;

static FloatFormat float_format_of(uint32_t bits)
{
    return scalar_float_format((WhorlScalar)(WHORL_F16 + __builtin_ctz(bits / 16)));
}

static TexelEncoding encoding_of_numbers(WhorlScalar scalar, const TexelFormat *texels)
{
    if (scalar_is_float(scalar))
        return TEXEL_SFLOAT;
    if (texels->about.is_integer || scalar_size(scalar) > sizeof(uint16_t))
        return scalar_is_signed(scalar) ? TEXEL_SINT : TEXEL_UINT;
    return scalar_is_signed(scalar) ? TEXEL_SNORM : TEXEL_UNORM;
}

static TexelFormat format_of_array(Job *job, const WhorlArray *array, const TexelFormat *texels)
{
    uint64_t channels = array->rank && array->rank <= WHORL_MAX_ARRAY_RANK ? array->shape[array->rank - 1] : 0;
    if (!whorl_scalar_name(array->scalar) || channels < 1 || channels > CHANNELS)
        fail_with(job, WHORL_MISUSE, NOWHERE, "an array of texels has one type of number, and last 1 to 4 channels");
    uint32_t size = scalar_size(array->scalar);
    TexelFormat format = {{.size = size * (uint32_t)channels, (uint32_t)channels},
                          encoding_of_numbers(array->scalar, texels)};
    memcpy(format.about.name, whorl_scalar_name(array->scalar), strlen(whorl_scalar_name(array->scalar)));
    memset(format.bits, (int)(8 * size), channels);
    return format;
}

static Value decode(const TexelFormat *format, uint32_t channel, uint64_t code)
{
    uint32_t bits = format->bits[channel];
    Value number = format_is_signed(format) ? (Value)sign_extend(code, bits) : (Value)code;
    switch (format->encoding) {
    case TEXEL_SFLOAT: return float_to_double(float_format_of(bits), code);
    case TEXEL_UFLOAT: return float_to_double(FLOAT_HALF, code << (HALF_MAGNITUDE_BITS - bits));
    case TEXEL_UINT:
    case TEXEL_SINT: return number;
    default: return MAX(number / (Value)format_largest_code(format, channel), -1);
    }
}

static uint64_t encode_unsigned_float(uint32_t bits, Value value)
{
    uint32_t dropped = HALF_MAGNITUDE_BITS - bits;
    uint64_t infinity = low_bits(HALF_EXPONENT_BITS) << (bits - HALF_EXPONENT_BITS);
    if (!(value > 0))
        return value <= 0 ? 0 : low_bits(bits);
    uint64_t code = (float_from_double(FLOAT_HALF, (double)value) + (1u << (dropped - 1))) >> dropped;
    return __builtin_isinf(value) ? infinity : MIN(code, infinity - 1);
}

/* False if it is an integer that does not fit. */
static bool encode(const TexelFormat *format, uint32_t channel, Value value, uint64_t *code)
{
    uint32_t bits = format->bits[channel];
    Value largest = (Value)format_largest_code(format, channel), least = format_is_signed(format) ? -largest : 0;
    if (format->encoding == TEXEL_SFLOAT) {
        *code = float_from_double(float_format_of(bits), (double)value);
    } else if (format->encoding == TEXEL_UFLOAT) {
        *code = encode_unsigned_float(bits, value);
    } else if (format->encoding < TEXEL_SFLOAT) {
        value = __builtin_isnan(value) ? 0 : MAX(MIN(value * largest, largest), least);
        *code = (uint64_t)(int64_t)(value + (value < 0 ? -0.5 : 0.5));
    } else {
        if (!(value >= least - format_is_signed(format) && value <= largest))
            return false;
        *code = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        return decode(format, channel, *code & low_bits(bits)) == value;
    }
    return true;
}

/* No channel lies in two of the words. */
static void convert_texel(Job *job, const TexelFormat *from, const uint64_t *in, const TexelFormat *to, uint64_t *out)
{
    for (uint32_t i = 0, in_at = 0, out_at = 0; i < to->about.channels;
         in_at += from->bits[i], out_at += to->bits[i++]) {
        Value value = i == ALPHA;
        if (i < from->about.channels)
            value = decode(from, i, in[in_at / 64] >> in_at % 64 & low_bits(from->bits[i]));
        uint64_t code;
        if (!encode(to, i, value, &code))
            fail(job, NOWHERE, "a channel has the value %Lg, which does not fit %s", value, to->about.name);
        out[out_at / 64] |= (code & low_bits(to->bits[i])) << out_at % 64;
    }
}

static TexelEncoding without_transfer(TexelEncoding encoding)
{
    return encoding == TEXEL_SRGB ? TEXEL_UNORM : encoding;
}

static void convert(Job *job, const TexelFormat *from, const char *in, const TexelFormat *to, char *out, size_t count)
{
    if (count && without_transfer(from->encoding) == without_transfer(to->encoding) &&
        memcmp(from->bits, to->bits, sizeof to->bits) == 0) {
        memcpy(out, in, count * to->about.size);
        return;
    }
    for (size_t i = 0; i < count; i++, in += from->about.size, out += to->about.size) {
        uint64_t given[CHANNELS] = {0}, made[CHANNELS] = {0};
        memcpy(given, in, from->about.size);
        convert_texel(job, from, given, to, made);
        memcpy(out, made, to->about.size);
    }
}

WhorlStatus whorl_texels_from_array(WhorlContext *context, const WhorlArray *array, const char *format, void *texels)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        const TexelFormat *to = &texel_formats[format_named(&job, format)], from = format_of_array(&job, array, to);
        convert(&job, &from, array->data, to, texels, array->size / from.about.size);
    }
    return job_end(&job);
}

WhorlStatus whorl_texels_to_array(WhorlContext *context, const void *texels, const char *format,
                                  const WhorlArray *array, void *numbers)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        const TexelFormat *from = &texel_formats[format_named(&job, format)], to = format_of_array(&job, array, from);
        convert(&job, from, texels, &to, numbers, array->size / to.about.size);
    }
    return job_end(&job);
}
