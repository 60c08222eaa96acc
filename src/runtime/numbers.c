/* Buffers as text: lists of numbers in and out, and a buffer by its own type. */
#include "runtime/runtime.h"

#include "analysis/layout.h"
#include "analysis/types.h"

#include <whorl/limits.h>

static const char scalar_names[][4] = {"", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"};

const char *whorl_scalar_name(WhorlScalar scalar)
{
    return scalar != WHORL_MIXED && (unsigned)scalar < COUNT_OF(scalar_names) ? scalar_names[scalar] : NULL;
}

uint32_t scalar_size(WhorlScalar scalar)
{
    return !whorl_scalar_name(scalar) ? 1
           : scalar >= WHORL_F16      ? 2u << (scalar - WHORL_F16)
                                      : 1u << (scalar - WHORL_I8) % 4;
}

static FloatFormat format_of(WhorlScalar scalar)
{
    return scalar == WHORL_F16 ? FLOAT_HALF : scalar == WHORL_F32 ? FLOAT_SINGLE : FLOAT_DOUBLE;
}

static bool is_signed_scalar(WhorlScalar scalar)
{
    return scalar >= WHORL_I8 && scalar <= WHORL_I64;
}

static void put_scalar(Text *text, WhorlScalar scalar, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, scalar_size(scalar));
    if (scalar >= WHORL_F16 && float_is_finite(format_of(scalar), bits))
        put_shortest_float(text, format_of(scalar), bits);
    else if (scalar >= WHORL_F16)
        put_double(text, float_to_double(format_of(scalar), bits), 'g', 1);
    else if (is_signed_scalar(scalar))
        put_signed(text, sign_extend(bits, 8 * scalar_size(scalar)));
    else
        put_unsigned(text, bits);
}

/* A hexadecimal integer gives the bits, whatever the sign. */
static bool parse_scalar(Arena *arena, WhorlScalar scalar, Str text, uint64_t *bits)
{
    if (scalar >= WHORL_F16)
        return parse_float(arena, text, format_of(scalar), bits);
    bool negative = is_signed_scalar(scalar) && str_starts_with(text, "-");
    bool has_sign = is_signed_scalar(scalar) && !str_starts_with(text, "0x");
    if (!parse_unsigned(str_skip(text, negative), bits) ||
        *bits > low_bits(8 * scalar_size(scalar) - has_sign) + negative)
        return false;
    *bits = negative ? 0 - *bits : *bits;
    return true;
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
        for (size_t at = 0; at + scalar_size(scalar) <= array->size; at += scalar_size(scalar)) {
            put(&text, at ? " " : "");
            put_scalar(&text, scalar, (const char *)array->data + at);
        }
        put_char(&text, '\n');
        text_flush(&text);
    }
    return job_end(&job);
}

typedef struct BufferPrinter {
    const Module *module;
    const Annotations *annotations;
    const Constants *constants;
    const Layouts *layouts;
    bool is_opencl;
    Str bytes;
    Text text;
    uint64_t budget; /* Parts that take no room could otherwise go on for ever. */
    uint32_t depth;
} BufferPrinter;

static void put_value(BufferPrinter *p, Id type, uint64_t offset, MemberLayout member);

static void put_number(BufferPrinter *p, Id type, uint64_t offset)
{
    WhorlScalar scalar = cpu_scalar_kind(p->module, type, !p->is_opencl);
    scalar = scalar ? scalar : type_is_pointer(p->module, type) ? WHORL_U64 : WHORL_U8;
    if (offset + scalar_size(scalar) <= p->bytes.size)
        put_scalar(&p->text, scalar, p->bytes.data + offset);
    else
        put_char(&p->text, '?');
}

/* Of a vector, a matrix or an array; with a count of 0, as many as the buffer holds. */
static void put_elements(BufferPrinter *p, Id element, uint64_t count, uint64_t stride, uint64_t offset,
                         MemberLayout member)
{
    uint64_t size = MAX(layout_of_type(p->layouts, element).size, 1);
    for (uint64_t i = 0; p->budget && (count ? i < count : stride && offset + size <= p->bytes.size);
         i++, offset += stride) {
        put(&p->text, i ? " " : "");
        put_value(p, element, offset, member);
    }
}

static uint64_t stride_of(const BufferPrinter *p, Id type, MemberLayout member)
{
    bool is_matrix = id_opcode(p->module, type) == OpTypeMatrix;
    if (!member.matrix_stride || !(is_matrix || type_is_vector(p->module, type)))
        return layout_of_type(p->layouts, type).stride;
    return is_matrix == member.row_major ? type_width(p->module, type) / 8 : member.matrix_stride;
}

static void put_member(BufferPrinter *p, Id structure, uint32_t index, uint64_t offset)
{
    Str name = member_name_of(p->annotations, structure, index);
    MemberLayout member = layout_of_member(p->layouts, structure, index);
    put_printable(&p->text, name);
    put(&p->text, name.size ? " = " : "");
    put_value(p, type_member(p->module, structure, index), offset + member.offset, member);
}

static void put_value(BufferPrinter *p, Id type, uint64_t offset, MemberLayout member)
{
    p->budget -= p->budget != 0;
    if (++p->depth > WHORL_MAX_TYPE_DEPTH)
        fail_with(p->text.arena->job, WHORL_TOO_LARGE, NOWHERE, "types are nested more than %u deep",
                  WHORL_MAX_TYPE_DEPTH);
    if (id_opcode(p->module, type) == OpTypeStruct) {
        put_char(&p->text, '{');
        for (uint32_t i = 0; p->budget && i < type_member_count(p->module, type); i++) {
            put(&p->text, i ? ", " : "");
            put_member(p, type, i, offset);
        }
        put_char(&p->text, '}');
    } else if (type_element(p->module, type)) {
        bool is_vector = type_is_vector(p->module, type), bare = p->depth == 1 && !is_vector;
        put(&p->text, bare ? "" : is_vector ? "(" : "[");
        put_elements(p, type_element(p->module, type), constants_part_count(p->constants, type),
                     stride_of(p, type, member), offset, member);
        put(&p->text, bare ? "" : is_vector ? ")" : "]");
    } else {
        put_number(p, type, offset);
    }
    p->depth--;
}

/* A block has a line for each member, and OpenCL's pointer is to any number of elements. */
static void put_buffer(BufferPrinter *p, Id id)
{
    Id type = id_type(p->module, id);
    type = type_is_pointer(p->module, type) ? type_pointee(p->module, type) : type;
    Id block = type_without_arrays(p->module, type);
    if (p->is_opencl || !type_member_count(p->module, block)) {
        put_elements(p, type, 0, MAX(layout_of_type(p->layouts, type).size, 1), 0, (MemberLayout){0});
        put_char(&p->text, '\n');
        return;
    }
    for (uint32_t i = 0; i < type_member_count(p->module, block); i++) {
        put_member(p, block, i, 0);
        put_char(&p->text, '\n');
    }
}

WhorlStatus whorl_print_buffer(WhorlContext *context, const WhorlModule *module, uint32_t id,
                               const WhorlSpecBits *specs, size_t spec_count, WhorlInput bytes, WhorlSink sink)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        BufferPrinter p = {module, annotations_of(job.arena, module), .bytes = {bytes.data, bytes.size},
                           .text = text_to(job.arena, sink)};
        p.constants = constants_evaluate(job.arena, p.annotations, specs, spec_count);
        p.is_opencl = inst_at(p.annotations->memory_model, MemoryModel_MemoryModel) == MemoryModelOpenCL;
        p.layouts = layouts_of(job.arena, p.annotations, p.constants, p.is_opencl ? LAYOUT_OPENCL : LAYOUT_EXPLICIT);
        p.budget = (bytes.size + module->word_count) * WHORL_MAX_EXPANSION;
        put_buffer(&p, id);
        text_flush(&p.text);
    }
    return job_end(&job);
}
