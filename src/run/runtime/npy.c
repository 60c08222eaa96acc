/* NumPy's .npy files: a magic string, a version, the size of a header, the header as a Python dictionary, the data. */
#include "base/number.h"
#include "run/runtime/numbers.h"
#include "spirv/analysis/layout.h"

#include <inttypes.h>

#define MAGIC "\x93NUMPY"

enum { VERSION_AT = sizeof MAGIC - 1, SIZE_AT = VERSION_AT + 2, DATA_ALIGNMENT = 64, LATEST_VERSION = 3 };

static char letter_of(WhorlScalar scalar)
{
    if (scalar >= WHORL_F16)
        return 'f';
    return scalar >= WHORL_U8 ? 'u' : 'i';
}

static Str skip_spaces(Str text)
{
    while (text.size && is_space(*text.data))
        text = str_skip(text, 1);
    return text;
}

/* What follows the key and its colon, or "". */
static Str value_of(Str header, const char *quoted_key)
{
    while (header.size && !str_starts_with(header, quoted_key))
        header = str_skip(header, 1);
    header = skip_spaces(str_skip(header, strlen(quoted_key)));
    return skip_spaces(str_skip(header, 1));
}

/* descr: quote order letter size quote. Booleans are bytes, and a byte is the same in any order. */
static WhorlScalar read_scalar(Arena *arena, Str description)
{
    Str type = str_skip(description, strlen("'<"));
    for (WhorlScalar scalar = WHORL_I8; whorl_scalar_name(scalar); scalar++) {
        if (str_starts_with(type, arena_format(arena, "%c%u'", letter_of(scalar), scalar_size(scalar))))
            return scalar_size(scalar) == 1 || str_starts_with(description, "'<") ? scalar : WHORL_MIXED;
    }
    return str_starts_with(type, "b1'") ? WHORL_U8 : WHORL_MIXED;
}

/* shape: "(" (number ","?)* ")" */
static void read_shape(Job *job, Place place, Str text, WhorlArray *array)
{
    if (!str_starts_with(text, "("))
        fail(job, place, "its header gives no shape");
    for (text = skip_spaces(str_skip(text, 1)); !str_starts_with(text, ")"); array->rank++) {
        Str digits = {text.data, 0};
        while (digits.size < text.size && is_digit(text.data[digits.size]))
            digits.size++;
        uint64_t length;
        if (!parse_digits(digits, 10, &length))
            fail(job, place, "the shape in its header is no tuple of numbers");
        if (array->rank == WHORL_MAX_ARRAY_RANK)
            fail_with(job, WHORL_TOO_LARGE, place, "it has more than %d dimensions", WHORL_MAX_ARRAY_RANK);
        array->shape[array->rank] = length;
        text = skip_spaces(str_skip(text, digits.size));
        text = skip_spaces(str_skip(text, str_starts_with(text, ",")));
    }
}

static uint64_t size_by_shape(const WhorlArray *array)
{
    uint64_t size = scalar_size(array->scalar);
    for (uint32_t i = 0; i < array->rank; i++)
        size = layout_times(size, array->shape[i]);
    return size;
}

static WhorlArray read_array(Job *job, Str file, Place place)
{
    uint32_t header_size = 0;
    size_t size_bytes = file.size > VERSION_AT && file.data[VERSION_AT] == 1 ? 2 : 4;
    if (!str_starts_with(file, MAGIC) || file.size < SIZE_AT + size_bytes)
        fail(job, place, "it does not start as a .npy file does");
    if (file.data[VERSION_AT] < 1 || file.data[VERSION_AT] > LATEST_VERSION)
        fail_unsupported(job, place, "it is a .npy file of version %u, and whorl reads 1 to %d",
                         (uint8_t)file.data[VERSION_AT], LATEST_VERSION);
    memcpy(&header_size, file.data + SIZE_AT, size_bytes);
    file = str_skip(file, SIZE_AT + size_bytes);
    if (header_size > file.size)
        fail(job, place, "it ends inside its header");
    Str header = {file.data, header_size}, data = {file.data + header_size, file.size - header_size};
    WhorlArray array = {read_scalar(job->arena, value_of(header, "'descr'")), .data = data.data, .size = data.size};
    read_shape(job, place, value_of(header, "'shape'"), &array);
    if (array.scalar == WHORL_MIXED)
        fail_unsupported(job, place, "its dtype is not one of little-endian integers or floats of up to 64 bits");
    if (array.rank > 1 && !str_starts_with(value_of(header, "'fortran_order'"), "False"))
        fail_unsupported(job, place, "it is in Fortran order: save numpy.ascontiguousarray of it");
    if (size_by_shape(&array) != data.size)
        fail(job, place, "its shape needs %" PRIu64 " bytes of data, but it has %zu", size_by_shape(&array), data.size);
    return array;
}

WhorlStatus whorl_npy_read(WhorlContext *context, WhorlInput input, WhorlArray *array)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        *array = read_array(&job, (Str){input.data, input.size}, place_of_file(&(Source){input.name}));
    }
    return job_end(&job);
}

static void write_array(Job *job, WhorlArray array, WhorlSink sink)
{
    array.scalar = whorl_scalar_name(array.scalar) ? array.scalar : WHORL_U8;
    uint32_t each = scalar_size(array.scalar);
    if (!array.rank)
        array.shape[array.rank++] = array.size / each;
    if (array.rank > WHORL_MAX_ARRAY_RANK)
        fail_with(job, WHORL_TOO_LARGE, NOWHERE, "the array has more than %d dimensions", WHORL_MAX_ARRAY_RANK);
    if (size_by_shape(&array) != array.size)
        fail_with(job, WHORL_MISUSE, NOWHERE, "%zu bytes do not make an array of %s of that shape", array.size,
                  whorl_scalar_name(array.scalar));
    Text text = text_in(job->arena);
    put_str(&text, STR(MAGIC "\1\0\0\0"));
    put_format(&text, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (", each > 1 ? '<' : '|',
               letter_of(array.scalar), each);
    for (uint32_t i = 0; i < array.rank; i++)
        put_format(&text, "%s%" PRIu64, i ? ", " : "", array.shape[i]);
    put(&text, array.rank == 1 ? ",), }" : "), }");
    put_repeated(&text, ' ', align_up(text_size(&text) + 1, DATA_ALIGNMENT) - text_size(&text) - 1);
    put_char(&text, '\n');
    uint16_t header_size = (uint16_t)(text_size(&text) - SIZE_AT - sizeof header_size);
    memcpy(text.start + SIZE_AT, &header_size, sizeof header_size);
    sink_write(job, sink, text.start, text_size(&text));
    sink_write(job, sink, array.data, array.size);
}

WhorlStatus whorl_npy_write(WhorlContext *context, const WhorlArray *array, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        write_array(&job, *array, sink);
    }
    return job_end(&job);
}
