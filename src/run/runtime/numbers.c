/* Lists of numbers as text, in and out. */
#include "run/runtime/numbers.h"

#include "base/integer.h"
#include "base/report.h"

#include <assert.h>

static const struct {
    char name[4];
    uint8_t size, float_format;
} scalars[] = {
    [WHORL_I8] = {"i8", 1},
    [WHORL_I16] = {"i16", 2},
    [WHORL_I32] = {"i32", 4},
    [WHORL_I64] = {"i64", 8},
    [WHORL_U8] = {"u8", 1},
    [WHORL_U16] = {"u16", 2},
    [WHORL_U32] = {"u32", 4},
    [WHORL_U64] = {"u64", 8},
    [WHORL_F16] = {"f16", 2, FLOAT_HALF},
    [WHORL_F32] = {"f32", 4, FLOAT_SINGLE},
    [WHORL_F64] = {"f64", 8, FLOAT_DOUBLE},
};

const char *whorl_scalar_name(WhorlScalar scalar)
{
    return scalar != WHORL_MIXED && (unsigned)scalar < COUNT_OF(scalars) ? scalars[scalar].name : NULL;
}

uint32_t scalar_size(WhorlScalar scalar)
{
    return whorl_scalar_name(scalar) ? scalars[scalar].size : 1;
}

FloatFormat scalar_float_format(WhorlScalar scalar)
{
    assert(scalar_is_float(scalar));
    return (FloatFormat)scalars[scalar].float_format;
}

void put_scalar_at(Text *text, WhorlScalar scalar, Str bytes, uint64_t offset)
{
    if (offset > bytes.size || scalar_size(scalar) > bytes.size - offset) {
        put_char(text, '?');
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, bytes.data + offset, scalar_size(scalar));
    if (scalar_is_float(scalar))
        put_shortest_float(text, scalar_float_format(scalar), bits);
    else if (scalar_is_signed(scalar))
        put_signed(text, sign_extend(bits, 8 * scalar_size(scalar)));
    else
        put_unsigned(text, bits);
}

static bool parse_scalar(Arena *arena, WhorlScalar scalar, Str text, uint64_t *bits)
{
    if (scalar_is_float(scalar))
        return parse_float_in_range(arena, text, scalar_float_format(scalar), bits);
    return parse_integer_in_range(text, 8 * scalar_size(scalar),
                                  scalar_is_signed(scalar) ? SIGNS_SIGNED : SIGNS_UNSIGNED, bits);
}

WhorlStatus whorl_parse_numbers(WhorlContext *context, WhorlScalar scalar, const char *list, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        if (!whorl_scalar_name(scalar))
            fail_with(&job, WHORL_MISUSE, NOWHERE, "numbers need a scalar type");
        for (const char *next = list; next;) {
            Str item = {next, strcspn(next, ",")};
            uint64_t bits;
            if (!parse_scalar(job.arena, scalar, item, &bits))
                fail(&job, NOWHERE, "'%.*s' is no %s", STR_ARG(item), whorl_scalar_name(scalar));
            sink_write(&job, sink, &bits, scalar_size(scalar));
            next = next[item.size] ? next + item.size + 1 : NULL;
        }
    }
    return job_end(&job);
}

WhorlStatus whorl_print_numbers(WhorlContext *context, const WhorlArray *array, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Text text = text_to(job.arena, sink);
        WhorlScalar scalar = whorl_scalar_name(array->scalar) ? array->scalar : WHORL_U8;
        for (size_t at = 0; at < array->size; at += scalar_size(scalar)) {
            put(&text, at ? " " : "");
            put_scalar_at(&text, scalar, (Str){array->data, array->size}, at);
        }
        put_char(&text, '\n');
        text_flush(&text);
    }
    return job_end(&job);
}
