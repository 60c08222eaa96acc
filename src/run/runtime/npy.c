/* NumPy's .npy files: a magic string, a version, the size of a header, the header as a Python dictionary, the data. */
#include "run/runtime/npy.h"

#include "spirv/analysis/layout.h"

#include <inttypes.h>

#define MAGIC "\x93NUMPY"
#define ZIP_MAGIC "PK"

enum { VERSION_AT = sizeof MAGIC - 1, SIZE_AT = VERSION_AT + 2, DATA_ALIGNMENT = 64, LATEST_VERSION = 3 };

static char letter_of(WhorlScalar scalar)
{
    if (scalar_is_float(scalar))
        return 'f';
    return scalar_is_signed(scalar) ? 'i' : 'u';
}

static Str skip_spaces(Str text)
{
    while (text.size && is_space(*text.data))
        text = str_skip(text, 1);
    return text;
}

static bool starts_with_quote(Str text)
{
    return str_starts_with(text, "'") || str_starts_with(text, "\"");
}

/* What follows the quoted key and its colon, or "". */
static Str value_of(Str header, const char *key)
{
    while (header.size && !(starts_with_quote(header) && str_starts_with(str_skip(header, 1), key)))
        header = str_skip(header, 1);
    header = skip_spaces(str_skip(header, strlen(key) + strlen("''")));
    return skip_spaces(str_skip(header, 1));
}

/* descr: quote order? letter size quote, or the list of a structure's fields. Booleans are bytes. */
static void read_dtype(Arena *arena, Str text, NpyFile *file)
{
    if (!starts_with_quote(text)) {
        file->dtype = STR("structures");
        return;
    }
    text = str_skip(text, 1);
    file->is_big_endian = str_starts_with(text, ">");
    text = str_skip(text, text.size && !is_letter(text.data[0]));
    file->dtype = (Str){text.data, 0};
    while (file->dtype.size < text.size && !starts_with_quote(str_skip(text, file->dtype.size)))
        file->dtype.size++;
    file->array.scalar = str_is(file->dtype, "b1") ? WHORL_U8 : WHORL_MIXED;
    for (WhorlScalar scalar = WHORL_I8; whorl_scalar_name(scalar); scalar++) {
        if (str_is(file->dtype, arena_format(arena, "%c%u", letter_of(scalar), scalar_size(scalar))))
            file->array.scalar = scalar;
    }
    file->is_big_endian &= scalar_size(file->array.scalar) > 1;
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

NpyFile npy_parse(Job *job, WhorlInput input)
{
    Str file = {input.data, input.size};
    Place place = place_of_file(&(Source){input.name});
    if (str_starts_with(file, ZIP_MAGIC))
        fail_unsupported(job, place, "it is an .npz archive of arrays: save the one that is wanted with numpy.save");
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
    NpyFile npy = {{.data = data.data, .size = data.size}};
    read_dtype(job->arena, value_of(header, "descr"), &npy);
    if (npy.array.scalar == WHORL_MIXED)
        return npy;
    read_shape(job, place, value_of(header, "shape"), &npy.array);
    npy.is_fortran = npy.array.rank > 1 && str_starts_with(value_of(header, "fortran_order"), "True");
    if (size_by_shape(&npy.array) != data.size)
        fail(job, place, "its shape needs %" PRIu64 " bytes of data, but it has %zu", size_by_shape(&npy.array),
             data.size);
    return npy;
}

static WhorlArray read_in_place(Job *job, WhorlInput input)
{
    Place place = place_of_file(&(Source){input.name});
    NpyFile file = npy_parse(job, input);
    if (file.array.scalar == WHORL_MIXED || file.is_big_endian)
        fail_unsupported(job, place, "its dtype is not one of little-endian integers or floats of up to 64 bits");
    if (file.is_fortran)
        fail_unsupported(job, place, "it is in Fortran order: save numpy.ascontiguousarray of it");
    return file.array;
}

WhorlStatus whorl_npy_read(WhorlContext *context, WhorlInput input, WhorlArray *array)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        *array = read_in_place(&job, input);
    }
    return job_end(&job);
}

static bool holds_only_booleans(const WhorlArray *array)
{
    const uint8_t *bytes = array->data;
    uint8_t all = 0;
    for (size_t i = 0; i < array->size; i++)
        all |= bytes[i];
    return all <= 1;
}

/* `original` is NULL, or the file that the array was read from. */
static void write_array(Job *job, WhorlArray array, const NpyFile *original, WhorlSink sink)
{
    array.scalar = whorl_scalar_name(array.scalar) ? array.scalar : WHORL_U8;
    bool is_boolean =
        original && str_is(original->dtype, "b1") && array.scalar == WHORL_U8 && holds_only_booleans(&array);
    uint32_t each = scalar_size(array.scalar);
    if (!array.rank && !original)
        array.shape[array.rank++] = array.size / each;
    if (array.rank > WHORL_MAX_ARRAY_RANK)
        fail_with(job, WHORL_TOO_LARGE, NOWHERE, "the array has more than %d dimensions", WHORL_MAX_ARRAY_RANK);
    if (size_by_shape(&array) != array.size)
        fail_with(job, WHORL_MISUSE, NOWHERE, "%zu bytes do not make an array of %s of that shape", array.size,
                  whorl_scalar_name(array.scalar));
    Text text = text_in(job->arena);
    put_str(&text, STR(MAGIC "\1\0\0\0"));
    put_format(&text, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (", each > 1 ? '<' : '|',
               is_boolean ? 'b' : letter_of(array.scalar), each);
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
        write_array(&job, *array, NULL, sink);
    }
    return job_end(&job);
}

WhorlStatus whorl_npy_write_back(WhorlContext *context, const WhorlArray *array, WhorlInput original, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        NpyFile file = npy_parse(&job, original);
        write_array(&job, *array, &file, sink);
    }
    return job_end(&job);
}
