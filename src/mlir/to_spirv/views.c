/* Patterns for the memref ops that make one view of another, or ask about one. They touch no memory: each works out an
 * offset, sizes and strides, which stay constants where the operands are. */
#include "mlir/to_spirv/converter.h"

MemrefView *spirv_new_view(SpirvConverter *c, const MlirType *memref, MlirValue *base)
{
    spirv_spend(c, memref->rank);
    MemrefView *view = NEW(c->arena, MemrefView);
    *view = (MemrefView){.type = memref, .base = base, .origin = spirv_index(c, 0)};
    view->sizes = NEW_ARRAY(c->arena, MlirValue *, memref->rank);
    view->strides = NEW_ARRAY(c->arena, MlirValue *, memref->rank);
    return view;
}

/* Takes what the view's type says for certain, which later ops can then fold. */
static MemrefView *refined(SpirvConverter *c, MemrefView *view)
{
    const MlirType *type = view->type;
    const MlirAttr *layout = mlir_memref_layout(type);
    bool is_strided = mlir_attr_is(layout, MLIR_ATTR_STRIDED);
    if (!layout || (is_strided && (int64_t)layout->elements[type->rank] != MLIR_DYNAMIC))
        view->offset = spirv_index(c, layout ? (int64_t)layout->elements[type->rank] : 0);
    for (uint32_t i = type->rank; i--;) {
        if (type->shape[i] != MLIR_DYNAMIC)
            view->sizes[i] = spirv_index(c, type->shape[i]);
        if (is_strided && (int64_t)layout->elements[i] != MLIR_DYNAMIC)
            view->strides[i] = spirv_index(c, (int64_t)layout->elements[i]);
        else if (!layout && !view->strides[i])
            view->strides[i] =
                i + 1 == type->rank ? spirv_index(c, 1) : spirv_multiply(c, view->strides[i + 1], view->sizes[i + 1]);
    }
    return view;
}

MemrefView *spirv_view_of_type(SpirvConverter *c, const MlirType *memref, MlirValue *base, uint32_t *operand)
{
    MemrefView *view = spirv_new_view(c, memref, base);
    for (uint32_t i = 0; operand && i < memref->rank; i++)
        if (memref->shape[i] == MLIR_DYNAMIC)
            view->sizes[i] = spirv_operand(c, (*operand)++);
    return refined(c, view);
}

static MlirValue *known(SpirvConverter *c, const MemrefView *view, MlirValue *value, const char *what)
{
    if (!value)
        spirv_refuse(c,
                     "%s of %s is not known: a function is given only a memref's address, so pass the number as an "
                     "argument, and use memref.reinterpret_cast",
                     what, mlir_type_text(c->tree, view->type));
    return value;
}

MlirValue *spirv_size(SpirvConverter *c, const MemrefView *view, uint32_t axis)
{
    return known(c, view, view->sizes[axis], "a size");
}

MlirValue *spirv_stride(SpirvConverter *c, const MemrefView *view, uint32_t axis)
{
    return known(c, view, view->strides[axis], "a stride");
}

MlirValue *spirv_offset(SpirvConverter *c, const MemrefView *view)
{
    return known(c, view, view->offset, "the offset");
}

MlirValue *spirv_position_of(SpirvConverter *c, const MemrefView *view, MlirValue *const *indices)
{
    MlirValue *position = spirv_offset(c, view);
    for (uint32_t i = 0; i < view->type->rank; i++)
        position = spirv_add(c, position, spirv_multiply(c, indices[i], spirv_stride(c, view, i)));
    return position;
}

MlirValue *spirv_position(SpirvConverter *c, const MemrefView *view, uint32_t first)
{
    MlirValue **indices = NEW_UNSET(c->arena, MlirValue *, view->type->rank);
    for (uint32_t i = 0; i < view->type->rank; i++)
        indices[i] = spirv_operand(c, first + i);
    return spirv_position_of(c, view, indices);
}

/* --- Patterns --- */

static const MemrefView *source_view(SpirvConverter *c)
{
    return spirv_view(c, spirv_source_operand(c, 0));
}

/* For the op's first result: the same elements from the same offset, with its sizes and strides still to be set. */
static MemrefView *derived_view(SpirvConverter *c, const MemrefView *source)
{
    const MlirType *type = c->op->result_count ? c->op->results->type : NULL;
    if (!type || type->kind != MLIR_TYPE_MEMREF || type->element != source->type->element)
        spirv_refuse(c, "its result must be a memref with a rank, of the same elements");
    MemrefView *view = spirv_new_view(c, type, source->base);
    view->origin = source->origin;
    view->offset = source->offset;
    return view;
}

static void define_view(SpirvConverter *c, MemrefView *view)
{
    spirv_define(c, c->op->results, (ConvertedValue){.view = refined(c, view)});
}

/* Also a cast to another memory space: the view keeps the pointer that it has. */
static void convert_cast(SpirvConverter *c)
{
    const MemrefView *source = source_view(c);
    MemrefView *view = derived_view(c, source);
    if (view->type->rank != source->type->rank)
        spirv_refuse(c, "it cannot change the rank");
    for (uint32_t i = 0; i < view->type->rank; i++) {
        view->sizes[i] = source->sizes[i];
        view->strides[i] = source->strides[i];
    }
    define_view(c, view);
}

/* Whether a subview's dimension of size 1 is the next one of its result, and not one that it drops. Where the result
 * has a 1 there too, the stride decides. */
static bool keeps_unit_dimension(const MemrefView *result, uint32_t next, MlirValue *stride)
{
    const MlirAttr *layout = mlir_memref_layout(result->type);
    int64_t number;
    if (next == result->type->rank || result->type->shape[next] != 1)
        return false;
    return !mlir_attr_is(layout, MLIR_ATTR_STRIDED) || (int64_t)layout->elements[next] == MLIR_DYNAMIC || !stride ||
           !spirv_is_known(stride, &number) || number == (int64_t)layout->elements[next];
}

static void convert_subview(SpirvConverter *c)
{
    const MemrefView *source = source_view(c);
    MemrefView *view = derived_view(c, source);
    uint32_t operand = 1, next = 0, rank = source->type->rank;
    MlirValue **offsets = spirv_mixed_list(c, "static_offsets", &operand);
    MlirValue **sizes = spirv_mixed_list(c, "static_sizes", &operand);
    MlirValue **steps = spirv_mixed_list(c, "static_strides", &operand);
    const uint64_t *static_sizes = mlir_get(c->op, "static_sizes")->elements;
    for (uint32_t i = 0; i < rank; i++) {
        view->offset = spirv_add(c, view->offset, spirv_multiply(c, offsets[i], source->strides[i]));
        MlirValue *stride = spirv_multiply(c, steps[i], source->strides[i]);
        bool may_drop = static_sizes[i] == 1 && rank - i > view->type->rank - next;
        if (may_drop && !keeps_unit_dimension(view, next, stride))
            continue;
        if (next == view->type->rank)
            break;
        view->sizes[next] = sizes[i];
        view->strides[next++] = stride;
    }
    if (next != view->type->rank)
        spirv_refuse(c, "its sizes are not those of its result");
    define_view(c, view);
}

static void convert_reinterpret_cast(SpirvConverter *c)
{
    MemrefView *view = derived_view(c, source_view(c));
    uint32_t operand = 1;
    view->offset = *spirv_mixed_list(c, "static_offsets", &operand);
    view->sizes = spirv_mixed_list(c, "static_sizes", &operand);
    view->strides = spirv_mixed_list(c, "static_strides", &operand);
    define_view(c, view);
}

/* A group's stride is that of its last dimension that has more than one element. */
static void convert_collapse_shape(SpirvConverter *c)
{
    const MemrefView *source = source_view(c);
    MemrefView *view = derived_view(c, source);
    const MlirAttr *groups = mlir_get(c->op, "reassociation");
    for (uint32_t i = 0, axis = 0; i < groups->count; i++) {
        view->sizes[i] = spirv_index(c, 1);
        for (uint32_t j = 0; j < groups->items[i]->count; j++, axis++) {
            view->sizes[i] = spirv_multiply(c, view->sizes[i], source->sizes[axis]);
            if (j == 0 || source->type->shape[axis] != 1)
                view->strides[i] = source->strides[axis];
        }
    }
    define_view(c, view);
}

static void convert_expand_shape(SpirvConverter *c)
{
    const MemrefView *source = source_view(c);
    MemrefView *view = derived_view(c, source);
    const MlirAttr *groups = mlir_get(c->op, "reassociation");
    view->sizes = spirv_mixed_list(c, "static_output_shape", &(uint32_t){1});
    for (uint32_t i = groups->count, axis = view->type->rank; i--;) {
        view->strides[--axis] = source->strides[i];
        for (uint32_t j = 1; j < groups->items[i]->count; j++, axis--)
            view->strides[axis - 1] = spirv_multiply(c, view->strides[axis], view->sizes[axis]);
    }
    for (uint32_t i = 0; groups->count == 0 && i < view->type->rank; i++)
        view->strides[i] = spirv_index(c, 1);
    define_view(c, view);
}

static void convert_transpose(SpirvConverter *c)
{
    const MemrefView *source = source_view(c);
    MemrefView *view = derived_view(c, source);
    const MlirAttr *map = mlir_get(c->op, "permutation");
    for (uint32_t i = 0; i < view->type->rank; i++) {
        if (!mlir_is_projection(map, source->type->rank, view->type->rank) ||
            mlir_projected_axis(map, i) == MLIR_BROADCAST_AXIS)
            spirv_refuse(c, "its map is no permutation");
        view->sizes[i] = source->sizes[mlir_projected_axis(map, i)];
        view->strides[i] = source->strides[mlir_projected_axis(map, i)];
    }
    define_view(c, view);
}

/* Bytes as other elements. The survey of the module has had both held in words. */
static void convert_view(SpirvConverter *c)
{
    enum { BYTE = 8 };
    const MemrefView *source = source_view(c);
    const MlirType *type = c->op->results->type;
    uint32_t width = spirv_memory_width(c, spirv_source_scalar(type->element));
    if (source->type->element->width != BYTE || source->type->element->kind != MLIR_TYPE_INTEGER)
        spirv_refuse(c, "its source must hold i8");
    MlirValue *bytes = spirv_add(c, source->origin, spirv_operand(c, 1));
    MemrefView *view = spirv_view_of_type(c, type, source->base, &(uint32_t){2});
    view->origin = width <= BYTE ? spirv_multiply(c, bytes, spirv_index(c, BYTE / width))
                                 : spirv_with_bits(c, MLIR_UDiv, bytes, width / BYTE);
    define_view(c, view);
}

/* Moves dimensions between a memref and its elements. Every scalar must stay where it is, though rows are padded. */
static void convert_type_cast(SpirvConverter *c)
{
    const MemrefView *source = source_view(c);
    const MlirType *type = c->op->results->type, *from = source->type->element;
    if (type->kind != MLIR_TYPE_MEMREF || spirv_source_scalar(type->element) != spirv_source_scalar(from))
        spirv_refuse(c, "its result must be a memref of the same scalars");
    uint64_t scalars = spirv_memory_lanes(c, from), result_scalars = spirv_memory_lanes(c, type->element);
    if (mlir_element_count(source->type) * scalars != mlir_element_count(type) * result_scalars)
        spirv_refuse(c, "its vectors' rows are padded to a power of two, so the two memrefs differ in memory");
    if (spirv_slot_of(source)->kind == MLIR_TYPE_VECTOR && from != type->element)
        spirv_refuse(c, "it cannot regroup the elements of %s", mlir_type_text(c->tree, source->type));
    MemrefView *view = spirv_view_of_type(c, type, source->base, NULL);
    view->origin =
        spirv_add(c, source->origin, spirv_multiply(c, spirv_offset(c, source), spirv_index(c, (int64_t)scalars)));
    define_view(c, view);
}

static void convert_dim(SpirvConverter *c)
{
    const MemrefView *view = source_view(c);
    MlirValue *axis = spirv_operand(c, 1), *size = spirv_undefined(c, c->index_type);
    int64_t number;
    if (spirv_is_known(axis, &number) && number >= 0 && number < view->type->rank)
        size = spirv_size(c, view, (uint32_t)number);
    else
        for (uint32_t i = 0; i < view->type->rank; i++)
            size = spirv_select(c, spirv_test(c, MLIR_IEqual, axis, spirv_index(c, i)), spirv_size(c, view, i), size);
    spirv_result(c, size);
}

static void convert_rank(SpirvConverter *c)
{
    spirv_result(c, spirv_index(c, source_view(c)->type->rank));
}

static void convert_strided_metadata(SpirvConverter *c)
{
    const MemrefView *source = source_view(c);
    const MlirValue *results = c->op->results;
    uint32_t rank = source->type->rank;
    if (c->op->result_count != 2 + 2 * rank)
        spirv_refuse(c, "it needs a base, an offset, and a size and a stride for each dimension");
    define_view(c, derived_view(c, source));
    for (uint32_t i = 0; i <= 2 * rank; i++) {
        MlirValue *number = i == 0 ? source->offset : i <= rank ? source->sizes[i - 1] : source->strides[i - 1 - rank];
        if (number) /* Most of these results are never used. */
            spirv_define_splat(c, &results[1 + i], number);
        else
            spirv_define(c, &results[1 + i], (ConvertedValue){0});
    }
}

static void convert_aligned_pointer(SpirvConverter *c)
{
    const MemrefView *view = source_view(c);
    int64_t origin;
    if (c->op->result_count != 1 || !spirv_is_known(view->origin, &origin) || origin)
        spirv_refuse(c, "it needs a memref that is no memref.view");
    spirv_result(c, spirv_op(c, MLIR_ConvertPtrToU, c->index_type, &view->base, 1)->results);
}

const SpirvPattern spirv_view_patterns[] = {
    PATTERNS(memref_cast, memref_assume_alignment, convert_cast),
    PATTERN(memref_subview, convert_subview),
    PATTERN(memref_reinterpret_cast, convert_reinterpret_cast),
    PATTERN(memref_collapse_shape, convert_collapse_shape),
    PATTERN(memref_expand_shape, convert_expand_shape),
    PATTERN(memref_transpose, convert_transpose),
    PATTERN(memref_view, convert_view),
    PATTERN(vector_type_cast, convert_type_cast),
    PATTERN(memref_dim, convert_dim),
    PATTERN(memref_rank, convert_rank),
    PATTERN(memref_extract_strided_metadata, convert_strided_metadata),
    PATTERN(memref_extract_aligned_pointer_as_index, convert_aligned_pointer),
    {0},
};
