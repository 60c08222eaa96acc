/* A buffer as text, by the type that the module gives it. */
#include "run/compiler/compile.h"
#include "run/runtime/numbers.h"
#include "spirv/analysis/layout.h"
#include "spirv/analysis/types.h"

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
    if (scalar == WHORL_MIXED)
        scalar = type_is_pointer(p->module, type) ? WHORL_U64 : WHORL_U8;
    put_scalar_at(&p->text, scalar, p->bytes, offset);
}

/* Of a vector, a matrix or an array; with a count of 0, as many as the buffer holds. */
static void put_elements(BufferPrinter *p, Id element, uint64_t count, uint64_t stride, uint64_t offset,
                         MemberLayout member)
{
    uint64_t size = MAX(layout_of_type(p->layouts, element).size, 1);
    if (count == 0 && stride && offset + size <= p->bytes.size)
        count = (p->bytes.size - offset - size) / stride + 1;
    for (uint64_t i = 0; i < count; i++, offset += stride) {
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
    if (p->budget-- == 0)
        fail_with(p->text.arena->job, WHORL_TOO_LARGE, place_of_file(&p->module->map.source),
                  "the buffer's type has more than %u parts for each of its bytes: print it as plain numbers",
                  WHORL_MAX_EXPANSION);
    if (++p->depth > WHORL_MAX_TYPE_DEPTH)
        fail_with(p->text.arena->job, WHORL_TOO_LARGE, NOWHERE, "types are nested more than %u deep",
                  WHORL_MAX_TYPE_DEPTH);
    if (id_opcode(p->module, type) == OpTypeStruct) {
        put_char(&p->text, '{');
        for (uint32_t i = 0; i < type_member_count(p->module, type); i++) {
            put(&p->text, i ? ", " : "");
            put_member(p, type, i, offset);
        }
        put_char(&p->text, '}');
    } else if (type_element(p->module, type)) {
        /* The outermost array has a line to itself. */
        bool is_vector = type_is_vector(p->module, type), is_bare = p->depth == 1 && !is_vector;
        if (!is_bare)
            put_char(&p->text, is_vector ? '(' : '[');
        put_elements(p, type_element(p->module, type), constants_part_count(p->constants, type),
                     stride_of(p, type, member), offset, member);
        if (!is_bare)
            put_char(&p->text, is_vector ? ')' : ']');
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
