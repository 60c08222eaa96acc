/* Measures each type, and checks the offsets and strides within blocks.
 *
 * A struct's verdict depends only on the rules, and on its offset modulo 16, which decides whether a vector straddles.
 * So each is checked at most once for each of those, however many paths lead to it. */
#include "spirv/validate/interface/blocks.h"

#include "base/sort.h"
#include "spirv/analysis/layout.h"

#include <inttypes.h>

enum { STRADDLE = 16, EXTENDED_ALIGNMENT = 16 };

/* Vulkan's three alignments of a type. */
typedef enum Alignment { ALIGN_SCALAR, ALIGN_BASE, ALIGN_EXTENDED, ALIGN_COUNT } Alignment;

/* A decoration that a member within a type lacks. */
typedef struct Lack {
    Type structure; /* NULL if none is lacking. */
    uint32_t member;
    const char *decoration;
} Lack;

typedef struct Extent {
    uint32_t alignments[ALIGN_COUNT][2]; /* For column-major and row-major matrices. */
    uint64_t size;  /* Up to the last byte of data, but without `matrix`. An array of unknown length has none. */
    Type matrix;    /* The matrix that an array ends in, whose size is up to the member; or NULL. */
    Type innermost; /* The type within all arrays. */
    Lack offset, stride;
    uint64_t checked; /* A bit for each Alignment and offset modulo 16. */
} Extent;

struct Blocks {
    Extent *extents; /* By type. */
};

typedef struct Member {
    Type structure; /* NULL for a type that is in no struct. */
    uint32_t index;
    Type type;
    const Annotation *offset;
    uint32_t matrix_stride;
    bool row_major;
} Member;

typedef struct LayoutWalk {
    Checker *c;
    const Blocks *blocks;
    Alignment rules;
    bool relaxed;
    uint32_t storage;
    Inst user;
} LayoutWalk;

static Extent *extent_of(const Checker *c, const Blocks *blocks, Type type)
{
    return &blocks->extents[type_index(c, type)];
}

static Member member_of(const Checker *c, Type structure, uint32_t index)
{
    Member member = {.structure = structure, .index = index, .type = member_type(c, structure, index)};
    EACH_ANNOTATION(decoration, member_decorations_of(c->annotations, structure->id, index)) {
        if (decoration->kind == DecorationOffset && decoration->operands[0] != UINT32_MAX)
            member.offset = decoration;
        else if (decoration->kind == DecorationMatrixStride)
            member.matrix_stride = decoration->operands[0];
        else if (decoration->kind == DecorationRowMajor)
            member.row_major = true;
    }
    return member;
}

static uint32_t stride_of(const Checker *c, Type array)
{
    return decoration_value(c->annotations, array->id, DecorationArrayStride, 0);
}

static void set_alignments(Extent *extent, uint32_t scalar, uint32_t column_major, uint32_t row_major)
{
    for (int order = 0; order < 2; order++) {
        uint32_t base = MAX(order ? row_major : column_major, 1);
        extent->alignments[ALIGN_SCALAR][order] = MAX(scalar, 1);
        extent->alignments[ALIGN_BASE][order] = extent->alignments[ALIGN_EXTENDED][order] = base;
    }
}

/* For a matrix, an array or a struct. */
static void extend_alignments(Extent *extent)
{
    for (int order = 0; order < 2; order++)
        extent->alignments[ALIGN_EXTENDED][order] =
            (uint32_t)align_up(extent->alignments[ALIGN_BASE][order], EXTENDED_ALIGNMENT);
}

static uint32_t vector_alignment(uint32_t scalar, uint32_t count)
{
    return scalar * (count > 2 ? 4 : count);
}

static bool member_has(const Checker *c, Type structure, uint32_t member, uint32_t decoration, uint32_t alternative)
{
    const AnnotationList *list = member_decorations_of(c->annotations, structure->id, member);
    return annotation_find(list, decoration) || annotation_find(list, alternative);
}

/* What a member lacks other than its Offset, or NULL. */
static const char *lacking_stride(const Checker *c, const Blocks *blocks, const Member *member)
{
    Type type = member->type;
    if (type->opcode == OpTypeArray && !decorated(c, type->id, DecorationArrayStride) &&
        !decorated(c, type->id, DecorationArrayStrideIdEXT))
        return "an ArrayStride on its type";
    if (extent_of(c, blocks, type)->innermost->opcode != OpTypeMatrix)
        return NULL;
    if (!find_member_decoration(c->annotations, member->structure->id, member->index, DecorationMatrixStride))
        return "a MatrixStride";
    return member_has(c, member->structure, member->index, DecorationRowMajor, DecorationColMajor)
               ? NULL
               : "RowMajor or ColMajor";
}

/* From the first byte of a matrix in that member to its last. 0 for NULL. */
static uint64_t matrix_span(Type matrix, const Member *member)
{
    if (!matrix)
        return 0;
    uint32_t vectors = member->row_major ? matrix->element->count : matrix->count;
    uint32_t length = member->row_major ? matrix->count : matrix->element->count;
    return layout_times(vectors - 1, member->matrix_stride) + layout_times(length, matrix->width / 8);
}

static void measure_struct(const Checker *c, const Blocks *blocks, Type type, Extent *extent)
{
    uint32_t scalar = 1, base = 1;
    for (uint32_t i = 0; i < type->count; i++) {
        Member member = member_of(c, type, i);
        const Extent *part = extent_of(c, blocks, member.type);
        scalar = MAX(scalar, part->alignments[ALIGN_SCALAR][member.row_major]);
        base = MAX(base, part->alignments[ALIGN_BASE][member.row_major]);
        /* spirv-val counts a matrix in an inner struct as empty, and so accepts what overlaps the last one. */
        uint64_t end =
            annotation_value(member.offset, 0) + part->size + (is_pedantic(c) ? matrix_span(part->matrix, &member) : 0);
        extent->size = MIN(MAX(extent->size, end), LAYOUT_HUGE);
        if (!extent->offset.structure) {
            bool placed = member.offset || find_member_decoration(c->annotations, type->id, i, DecorationOffsetIdEXT);
            extent->offset = placed ? part->offset : (Lack){type, i, "an Offset"};
        }
        if (!extent->stride.structure) {
            const char *lacking = lacking_stride(c, blocks, &member);
            extent->stride = lacking ? (Lack){type, i, lacking} : part->stride;
        }
    }
    set_alignments(extent, scalar, base, base);
    extend_alignments(extent);
}

static void measure_array(const Checker *c, const Blocks *blocks, Type type, Extent *extent)
{
    const Extent *element = extent_of(c, blocks, type->element);
    const uint32_t *base = element->alignments[ALIGN_BASE];
    set_alignments(extent, element->alignments[ALIGN_SCALAR][0], base[0], base[1]);
    extend_alignments(extent);
    extent->innermost = element->innermost;
    extent->offset = element->offset;
    if (type->count) {
        extent->size = MIN(layout_times(type->count - 1, stride_of(c, type)) + element->size, LAYOUT_HUGE);
        extent->matrix = element->matrix;
    }
}

/* Of a scalar, a pointer or a bindless handle. */
static uint32_t leaf_size(const Checker *c, Type type, uint32_t handle_size)
{
    if (type_is(type, POINTER_TYPE))
        return c->addressing_model == AddressingModelPhysical32 ? sizeof(uint32_t) : sizeof(uint64_t);
    return type_is(type, IMAGE_TYPE | SAMPLER_TYPE | SAMPLED_IMAGE_TYPE) ? handle_size : type->width / 8;
}

/* As in spirv-val, a descriptor in a heap counts as one byte. */
static uint32_t handle_size_of(const Checker *c)
{
    if (!uses_opcode(c, OpSamplerImageAddressingModeNV))
        return has_capability(c, CapabilityDescriptorHeapEXT) ? 1 : 0;
    Inst mode = inst_next(c->annotations->memory_model);
    return MIN(mode[SamplerImageAddressingModeNV_BitWidth] / 8, sizeof(uint64_t));
}

/* All of a type that is no array or struct. */
static Extent measure_leaf(Type type, uint32_t size)
{
    Extent extent = {.innermost = type};
    if (type_is(type, VECTOR_TYPE)) {
        uint32_t alignment = vector_alignment(size, type->count);
        extent.size = layout_times(type->count, size);
        set_alignments(&extent, size, alignment, alignment);
    } else if (type->opcode == OpTypeMatrix) {
        extent.matrix = type;
        set_alignments(&extent, size, vector_alignment(size, type->element->count),
                       vector_alignment(size, type->count));
        extend_alignments(&extent);
    } else {
        extent.size = type_is(type, ARRAY_TYPE | RUNTIME_ARRAY_TYPE | COOPERATIVE_MATRIX_TYPE | TENSOR_TYPE) ? 0 : size;
        set_alignments(&extent, size, size, size);
    }
    return extent;
}

Blocks *blocks_new(Checker *c)
{
    Blocks *blocks = NEW(c->arena, Blocks);
    blocks->extents = NEW_UNSET(c->arena, Extent, c->type_count + 1);
    uint32_t handle_size = handle_size_of(c);
    /* Composites come second, since a struct may hold a pointer that is declared later. */
    for (uint32_t i = 0; i <= c->type_count; i++) {
        Type type = i < c->type_count ? &c->types[i] : NO_TYPE;
        blocks->extents[i] = measure_leaf(type, leaf_size(c, type, handle_size));
    }
    for (uint32_t i = 0; i < c->type_count; i++) {
        if (c->types[i].opcode == OpTypeStruct)
            measure_struct(c, blocks, &c->types[i], &blocks->extents[i]);
        else if (is_any_array(&c->types[i]))
            measure_array(c, blocks, &c->types[i], &blocks->extents[i]);
    }
    return blocks;
}

bool expect_laid_out(Checker *c, const Blocks *blocks, Type block)
{
    const Extent *extent = extent_of(c, blocks, block);
    const Lack *lack = extent->offset.structure ? &extent->offset : &extent->stride;
    if (!lack->structure)
        return true;
    return reject(c, lack->structure->inst, TypeStruct_Members + lack->member,
                  "%s needs %s, since it is in the block %s", member_text(c, lack->structure, lack->member),
                  lack->decoration, id_name(c, block->id));
}

/* The option that would allow more. */
static const char *looser_rules(const LayoutWalk *walk)
{
    if (walk->rules == ALIGN_SCALAR)
        return "";
    if (walk->storage == StorageClassWorkgroup)
        return "; see --workgroup-scalar-block-layout";
    if (!walk->relaxed)
        return "; see --relax-block-layout";
    return walk->rules == ALIGN_EXTENDED ? "; see --uniform-buffer-standard-layout" : "; see --scalar-block-layout";
}

/* Always returns false. */
COLD PRINTF_LIKE(3) static bool reject_member(const LayoutWalk *walk, const Member *member, const char *format, ...)
{
    static const char names[ALIGN_COUNT][16] = {"scalar", "storage buffer", "uniform buffer"};
    Checker *c = walk->c;
    va_list arguments;
    va_start(arguments, format);
    const char *fault = arena_vformat(c->arena, format, arguments);
    va_end(arguments);
    if (member->structure)
        reject(c, member->structure->inst, TypeStruct_Members + member->index, "%s %s",
               member_text(c, member->structure, member->index), fault);
    else
        reject(c, member->type->inst, WHOLE_INST, "%s %s", type_text(c, member->type), fault);
    add_note(c, walk->user, "it is in %s here, and so has the %s%s layout%s", storage_name(walk->storage),
             walk->relaxed ? "relaxed " : "", names[walk->rules], looser_rules(walk));
    return false;
}

static uint32_t alignment_of(const LayoutWalk *walk, const Member *member, Type type)
{
    return extent_of(walk->c, walk->blocks, type)->alignments[walk->rules][member->row_major];
}

static uint64_t size_of(const LayoutWalk *walk, const Member *member, Type type)
{
    const Extent *extent = extent_of(walk->c, walk->blocks, type);
    /* As in spirv-val, the padding after a member's last column counts, and that after its last row does not. */
    if (extent->matrix && !member->row_major)
        return extent->size + layout_times(extent->matrix->count, member->matrix_stride);
    return extent->size + matrix_span(extent->matrix, member);
}

static bool check_struct(const LayoutWalk *walk, Type structure, uint64_t start);

static bool check_array(const LayoutWalk *walk, const Member *member, Type array, uint64_t offset)
{
    uint32_t stride = stride_of(walk->c, array), alignment = alignment_of(walk, member, array);
    uint64_t element_size = size_of(walk, member, array->element);
    if (stride % alignment != 0)
        return reject_member(walk, member, "has an array stride of %u, which is no multiple of %u", stride, alignment);
    if (element_size > stride || (stride == 0 && decorated(walk->c, array->id, DecorationArrayStride)))
        return reject_member(walk, member, "has an array stride of %u, but elements of %" PRIu64 " bytes", stride,
                             element_size);
    if (array->element->opcode != OpTypeStruct)
        return true;
    /* Later elements repeat the offsets of these, modulo 16. */
    for (uint32_t i = 0; i < MIN(MAX(array->count, 1), STRADDLE); i++) {
        if (!check_struct(walk, array->element, offset + (uint64_t)i * stride))
            return false;
    }
    return true;
}

static bool straddles(uint64_t offset, uint64_t size)
{
    return size > STRADDLE ? offset % STRADDLE != 0 : offset / STRADDLE != (offset + size - 1) / STRADDLE;
}

/* `start` is the offset of its struct, as far as it matters. */
static bool check_member(const LayoutWalk *walk, const Member *member, uint64_t start, uint32_t offset)
{
    Type type = member->type;
    bool is_loose = walk->relaxed && type_is(type, VECTOR_TYPE);
    uint32_t alignment = alignment_of(walk, member, is_loose ? type->element : type);
    if (offset % alignment != 0)
        return reject_member(walk, member, "is at offset %u, which is no multiple of %u", offset, alignment);
    if (is_loose && straddles(start + offset, size_of(walk, member, type)))
        return reject_member(walk, member, "is a vector at offset %u, where it straddles a multiple of 16 bytes",
                             offset);
    if (type->opcode == OpTypeStruct)
        return check_struct(walk, type, start + offset);
    for (; is_any_array(type); type = type->element)
        if (!check_array(walk, member, type, start + offset))
            return false;
    if (type->opcode == OpTypeMatrix && member->matrix_stride % alignment != 0)
        return reject_member(walk, member, "has a matrix stride of %u, which is no multiple of %u",
                             member->matrix_stride, alignment);
    return true;
}

/* Each member's offset in the high half and its index in the low, in rising order. */
static uint64_t *members_by_offset(Checker *c, Type structure)
{
    uint64_t *order = NEW_UNSET(c->arena, uint64_t, structure->count);
    bool sorted = true;
    for (uint32_t i = 0; i < structure->count; i++) {
        order[i] = pair_key(
            annotation_value(find_member_decoration(c->annotations, structure->id, i, DecorationOffset), 0), i);
        sorted &= i == 0 || order[i - 1] < order[i];
    }
    if (!sorted)
        sort_numbers(c->arena, order, structure->count);
    return order;
}

static bool check_struct(const LayoutWalk *walk, Type structure, uint64_t start)
{
    Checker *c = walk->c;
    start = walk->relaxed ? start % STRADDLE : 0;
    if (!bits_add(&extent_of(c, walk->blocks, structure)->checked, walk->rules * STRADDLE + start))
        return true;
    const uint64_t *order = members_by_offset(c, structure);
    uint64_t end = 0;
    for (uint32_t i = 0; i < structure->count; i++) {
        Member member = member_of(c, structure, (uint32_t)order[i]);
        if (!member.offset)
            return reject_member(walk, &member, "needs an Offset");
        uint32_t offset = member.offset->operands[0];
        if (member.type->opcode == OpTypeRuntimeArray && i + 1 < structure->count) {
            citing(c, "StandaloneSpirv-OpTypeRuntimeArray-04680");
            return reject_member(walk, &member, "is a run-time array, and so must have the greatest offset");
        }
        if (offset < end)
            return reject_member(
                walk, &member, "is at offset %u, but the member before it takes the bytes up to %" PRIu64, offset, end);
        if (!check_member(walk, &member, start, offset))
            return false;
        end = offset + size_of(walk, &member, member.type);
        if (walk->rules != ALIGN_SCALAR && type_is(member.type, ARRAY_TYPE | STRUCT_TYPE))
            end = align_up(end, alignment_of(walk, &member, member.type));
    }
    return true;
}

void check_block_layout(Checker *c, Blocks *blocks, Type type, uint32_t storage, Inst user)
{
    if (has_flag(c, WHORL_SKIP_BLOCK_LAYOUT))
        return;
    LayoutWalk walk = {c, blocks, ALIGN_BASE, .storage = storage, .user = user};
    if (has_flag(c, storage == StorageClassWorkgroup ? WHORL_WORKGROUP_SCALAR_BLOCK_LAYOUT : WHORL_SCALAR_BLOCK_LAYOUT))
        walk.rules = ALIGN_SCALAR;
    else if (storage == StorageClassUniform && !decorated(c, type->id, DecorationBufferBlock) &&
             !has_flag(c, WHORL_UNIFORM_BUFFER_STANDARD_LAYOUT))
        walk.rules = ALIGN_EXTENDED;
    walk.relaxed = walk.rules != ALIGN_SCALAR &&
                   (has_flag(c, WHORL_RELAX_BLOCK_LAYOUT) || (c->vulkan && c->env->client_version > 10));
    check_member(&walk, &(Member){.type = type}, 0, 0);
}
