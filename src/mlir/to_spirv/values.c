/* The types that stand for source types within the target, and the table of what stands for each source value. */
#include "mlir/to_spirv/converter.h"

#include "mlir/verify/verify.h"

#include <whorl/limits.h>

enum { LONGEST_PART = 16 };

/* --- Types --- */

static const MlirType *integer_lane_type(SpirvConverter *c, const MlirType *type)
{
    uint32_t width = type->width;
    if (width == 0 || width > 64 || (width > 32 && !spirv_target_allows(&c->target, CapabilityInt64)))
        return NULL;
    bool is_native = width == 1 || width == 32 || width == 64 ||
                     (width == 8 && spirv_target_allows(&c->target, CapabilityInt8)) ||
                     (width == 16 && spirv_target_allows(&c->target, CapabilityInt16));
    return is_native ? type : mlir_integer_type(c->tree, width > 32 ? 64 : 32, MLIR_SIGNLESS);
}

/* A kernel has no instruction that would round to f16 without the capability. */
static const MlirType *float_lane_type(SpirvConverter *c, const MlirType *type)
{
    const MlirType *single = mlir_float_type(c->tree, FLOAT_SINGLE);
    switch (type->format) {
    case FLOAT_SINGLE: return type;
    case FLOAT_DOUBLE: return spirv_target_allows(&c->target, CapabilityFloat64) ? type : NULL;
    case FLOAT_BFLOAT16: return spirv_target_allows(&c->target, CapabilityBFloat16TypeKHR) ? type : single;
    case FLOAT_HALF:
        if (spirv_target_allows(&c->target, CapabilityFloat16))
            return type;
        return c->target.is_kernel ? NULL : single;
    default: return NULL;
    }
}

/* NULL if there is none. */
static const MlirType *lane_type(SpirvConverter *c, const MlirType *scalar)
{
    switch (scalar->kind) {
    case MLIR_TYPE_INDEX: return c->index_type;
    case MLIR_TYPE_INTEGER: return integer_lane_type(c, scalar);
    case MLIR_TYPE_FLOAT: return float_lane_type(c, scalar);
    case MLIR_TYPE_MMA_MATRIX: {
        MlirType model = *scalar;
        model.kind = MLIR_TYPE_COOPERATIVE_MATRIX;
        if (scalar->element->kind == MLIR_TYPE_INTEGER)
            model.element = mlir_integer_type(c->tree, scalar->element->width, MLIR_SIGNLESS);
        return mlir_is_number(model.element) ? mlir_type(c->tree, &model) : NULL;
    }
    default: return mlir_is_spirv_type(scalar) ? scalar : NULL;
    }
}

const char *spirv_type_fault(SpirvConverter *c, const MlirType *type)
{
    if (type->kind == MLIR_TYPE_MEMREF) {
        type = type->element;
        if (!(spirv_source_scalar(type)->traits & MLIR_SCALAR))
            return "a memref must hold numbers, or vectors of them";
    }
    const MlirType *scalar = spirv_source_scalar(type);
    if (scalar != type && mlir_element_count(type) > WHORL_MAX_VECTOR_LANES)
        return arena_format(c->arena, "a vector must have a fixed number of elements, %u at most",
                            WHORL_MAX_VECTOR_LANES);
    if (lane_type(c, scalar))
        return NULL;
    const char *name = mlir_type_text(c->tree, scalar);
    if (!mlir_is_number(scalar) || scalar->width > 64 || scalar->width < 16)
        return arena_format(c->arena, "SPIR-V has no type for %s", name);
    return arena_format(c->arena, "%s needs the capability %s%u, which the spirv.target_env lacks", name,
                        scalar->kind == MLIR_TYPE_FLOAT ? "Float" : "Int", scalar->width == 16 ? 16 : 64);
}

const MlirType *spirv_lane_type(SpirvConverter *c, const MlirType *type)
{
    const MlirType *found = lane_type(c, spirv_source_scalar(type));
    if (!found)
        spirv_refuse(c, "%s",
                     type->kind == MLIR_TYPE_MEMREF ? "it cannot take a memref there" : spirv_type_fault(c, type));
    return found;
}

uint32_t spirv_lane_count(SpirvConverter *c, const MlirType *type)
{
    uint64_t count = mlir_is_vector(type) ? mlir_element_count(type) : 1;
    if (count > WHORL_MAX_VECTOR_LANES)
        spirv_refuse(c, "%s", spirv_type_fault(c, type));
    return (uint32_t)count;
}

uint32_t spirv_part_width(const SpirvConverter *c, const MlirType *type)
{
    if (!mlir_is_vector(type) || !mlir_rank(type))
        return 1;
    int64_t row = mlir_dimension(type, mlir_rank(type) - 1);
    bool may_be_long = c->target.is_kernel && spirv_target_allows(&c->target, CapabilityVector16);
    static const uint8_t widths[] = {LONGEST_PART, 8, 4, 3, 2};
    for (size_t i = may_be_long ? 0 : 2; i < COUNT_OF(widths); i++)
        if (row % widths[i] == 0)
            return widths[i];
    return 1;
}

const MlirType *spirv_type_in_lanes(SpirvConverter *c, const MlirType *scalar, uint32_t lanes)
{
    return lanes == 1 ? scalar : mlir_vector_type(c->tree, scalar, lanes);
}

/* --- Lanes --- */

VectorLane *spirv_new_lanes(SpirvConverter *c, uint32_t count)
{
    spirv_spend(c, count);
    return NEW_ARRAY(c->arena, VectorLane, count);
}

void spirv_split(MlirValue *value, VectorLane *lanes)
{
    for (uint32_t i = 0; i < mlir_lanes_of(value->type); i++)
        lanes[i] = (VectorLane){value, i};
}

/* NULL unless each lane is a constant. */
static MlirValue *join_constants(SpirvConverter *c, const MlirType *type, const VectorLane *lanes)
{
    uint64_t bits[LONGEST_PART];
    bool is_splat = true;
    for (uint32_t i = 0; i < type->count; i++) {
        int64_t number;
        if (!spirv_is_known(lanes[i].value, &number))
            return NULL;
        bits[i] = (uint64_t)number & low_bits(type->element->width);
        is_splat &= bits[i] == bits[0];
    }
    if (is_splat)
        return spirv_bits(c, type, bits[0]);
    const uint64_t *elements = arena_copy(c->tree->arena, bits, type->count * sizeof *bits);
    return spirv_constant(c, type, mlir_dense_attr(c->tree, type, elements, type->count));
}

/* NULL unless the lanes come from one or two vectors. */
static MlirValue *join_by_shuffle(SpirvConverter *c, const MlirType *type, const VectorLane *lanes)
{
    MlirValue *first = lanes->value, *second = first;
    uint32_t components[LONGEST_PART];
    bool is_first = first->type == type;
    for (uint32_t i = 0; i < type->count; i++) {
        MlirValue *from = lanes[i].value;
        if (from->type->kind != MLIR_TYPE_VECTOR || (from != first && from != second && second != first))
            return NULL;
        second = from == first ? second : from;
        components[i] = lanes[i].index + (from == first ? 0 : first->type->count);
        is_first &= components[i] == i;
    }
    if (is_first)
        return first;
    MlirOp *shuffle = spirv_op(c, MLIR_VectorShuffle, type, (MlirValue *[]){first, second}, 2);
    mlir_set(c->tree, shuffle, "components", mlir_i32_array_attr(c->tree, components, type->count));
    return spirv_checked(c, shuffle);
}

MlirValue *spirv_join(SpirvConverter *c, const VectorLane *lanes, uint32_t count)
{
    assert(count >= 1 && count <= LONGEST_PART);
    MlirValue *first = lanes->value;
    if (count == 1)
        return first->type->kind == MLIR_TYPE_VECTOR ? spirv_extract(c, first, lanes->index) : first;
    const MlirType *type = mlir_vector_type(c->tree, mlir_scalar_of(first->type), count);
    MlirValue *joined = join_by_shuffle(c, type, lanes), *scalars[LONGEST_PART];
    if (joined || (joined = join_constants(c, type, lanes)))
        return joined;
    for (uint32_t i = 0; i < count; i++) {
        bool repeats = i && lanes[i].value == lanes[i - 1].value && lanes[i].index == lanes[i - 1].index;
        scalars[i] = repeats ? scalars[i - 1] : spirv_scalar(c, lanes[i]);
    }
    return spirv_construct(c, type, scalars, count);
}

VectorLane *spirv_define_lanes(SpirvConverter *c, const MlirValue *source)
{
    spirv_lane_type(c, source->type);
    VectorLane *lanes = spirv_new_lanes(c, spirv_lane_count(c, source->type));
    spirv_define(c, source, (ConvertedValue){.lanes = lanes});
    return lanes;
}

void spirv_define_splat(SpirvConverter *c, const MlirValue *source, MlirValue *value)
{
    if (value->type != spirv_lane_type(c, source->type))
        spirv_refuse(c, "a value of %s cannot be made of its operands", mlir_type_text(c->tree, source->type));
    VectorLane *lanes = spirv_define_lanes(c, source);
    for (uint32_t i = spirv_lane_count(c, source->type); i--;)
        lanes[i].value = value;
}

/* --- Source values --- */

const MlirValue *spirv_source_operand(SpirvConverter *c, uint32_t index)
{
    if (index >= c->op->operand_count)
        spirv_refuse(c, "it has too few operands");
    return mlir_operands(c->op)[index];
}

static const ConvertedValue *converted(SpirvConverter *c, const MlirValue *source)
{
    const ConvertedValue *value = &c->values[source->id];
    if (!value->lanes && !value->view && !value->kept)
        spirv_refuse(c, "%.*s has no value here: it is defined later, or is a size or a stride that is not known",
                     STR_ARG(mlir_value_name(c->tree, source)));
    return value;
}

static MlirOp *unrealized_cast(SpirvConverter *c, MlirValues from, const MlirType *type, uint32_t count)
{
    MlirOp *cast = mlir_op_new(c->tree, MLIR_builtin_unrealized_conversion_cast, from.count, count);
    for (uint32_t i = 0; i < from.count; i++)
        mlir_operands(cast)[i] = spirv_use(c, from.items[i]);
    for (uint32_t i = 0; i < count; i++)
        cast->results[i].type = type;
    cast->offset = c->op->offset;
    mlir_append(c->out, cast);
    return cast;
}

const VectorLane *spirv_lanes(SpirvConverter *c, const MlirValue *source)
{
    const ConvertedValue *value = converted(c, source);
    if (LIKELY(value->lanes))
        return value->lanes;
    const MlirType *scalar = spirv_lane_type(c, source->type);
    uint32_t count = spirv_lane_count(c, source->type), width = spirv_part_width(c, source->type);
    VectorLane *lanes = spirv_new_lanes(c, count);
    if (mlir_is_spirv_type(source->type)) {
        spirv_split(spirv_convert_number(c, value->kept, scalar), lanes);
        return lanes;
    }
    MlirOp *cast = unrealized_cast(c, spirv_list(c, value->kept), spirv_type_in_lanes(c, scalar, width), count / width);
    for (uint32_t i = 0; i < cast->result_count; i++)
        spirv_split(&cast->results[i], lanes + (size_t)i * width);
    return lanes;
}

const MemrefView *spirv_view(SpirvConverter *c, const MlirValue *source)
{
    const MlirType *type = source->type;
    const ConvertedValue *value = converted(c, source);
    if (value->view)
        return value->view;
    if (type->kind != MLIR_TYPE_MEMREF)
        spirv_refuse(c, "it needs a memref with a rank, not %s", mlir_type_text(c->tree, type));
    const MlirType *base = spirv_base_type(c, type, spirv_storage_class(c, type));
    return spirv_view_of_type(c, type, unrealized_cast(c, spirv_list(c, value->kept), base, 1)->results, NULL);
}

MlirValue *spirv_operand(SpirvConverter *c, uint32_t index)
{
    return spirv_scalar(c, *spirv_sized_lanes(c, spirv_source_operand(c, index), 1));
}

const VectorLane *spirv_sized_lanes(SpirvConverter *c, const MlirValue *source, uint32_t count)
{
    if (spirv_lane_count(c, source->type) != count)
        spirv_refuse(c, "it needs %u elements where it has %s", count, mlir_type_text(c->tree, source->type));
    return spirv_lanes(c, source);
}

MlirValue *spirv_restore(SpirvConverter *c, const MlirValue *source)
{
    const ConvertedValue *value = converted(c, source);
    if (value->kept)
        return value->kept;
    if (mlir_is_spirv_type(source->type))
        return spirv_convert_number(c, spirv_join(c, value->lanes, mlir_lanes_of(source->type)),
                                    mlir_scalar_of(source->type));
    MlirValues parts = {0};
    if (value->view)
        parts = spirv_list(c, value->view->base);
    else
        spirv_flatten(c, (MlirValue *[]){(MlirValue *)source}, 1, &parts);
    int64_t offset;
    if (value->view && value->view->offset && !spirv_is_known(value->view->offset, &offset))
        vec_push(c->tree->arena, &parts, value->view->offset);
    return unrealized_cast(c, parts, source->type, 1)->results;
}

/* --- Through branches --- */

/* A variable of the function is made once, though the source may allocate anew in each iteration of a loop. */
void spirv_check_choice(SpirvConverter *c, const MlirValue *value)
{
    const MlirType *type = value->type;
    if (type->kind != MLIR_TYPE_POINTER)
        return;
    if (spirv_is_private(value) && type->element->kind == MLIR_TYPE_ARRAY)
        spirv_refuse(c, "it chooses among allocations of an invocation's own memory");
    if (c->target.is_kernel ||
        (type->storage_class != StorageClassStorageBuffer && type->storage_class != StorageClassWorkgroup))
        return;
    if (c->writes_spirv && !spirv_target_allows(&c->target, CapabilityVariablePointers))
        spirv_refuse(c,
                     "choosing among buffers needs the capability VariablePointers, which the spirv.target_env lacks");
    c->module.has_variable_pointers = true;
}

static void flatten_view(SpirvConverter *c, const MemrefView *view, MlirValues *parts)
{
    Arena *arena = c->tree->arena;
    vec_push(arena, parts, view->base);
    vec_push(arena, parts, view->origin);
    vec_push(arena, parts, spirv_offset(c, view));
    for (uint32_t i = 0; i < view->type->rank; i++) {
        vec_push(arena, parts, spirv_size(c, view, i));
        vec_push(arena, parts, spirv_stride(c, view, i));
    }
}

void spirv_flatten(SpirvConverter *c, MlirValue *const *sources, uint32_t count, MlirValues *parts)
{
    for (uint32_t i = 0; i < count; i++) {
        const MlirType *type = sources[i]->type;
        if (type->kind == MLIR_TYPE_MEMREF) {
            flatten_view(c, spirv_view(c, sources[i]), parts);
            continue;
        }
        const VectorLane *lanes = spirv_lanes(c, sources[i]);
        uint32_t width = spirv_part_width(c, type);
        for (uint32_t lane = 0, end = spirv_lane_count(c, type); lane < end; lane += width) {
            MlirValue *part = spirv_join(c, lanes + lane, width);
            vec_push(c->tree->arena, parts, part);
        }
    }
}

uint32_t spirv_unflatten(SpirvConverter *c, const MlirValue *source, MlirValue *const *parts)
{
    const MlirType *type = source->type;
    uint32_t taken = 0;
    if (type->kind == MLIR_TYPE_MEMREF) {
        MemrefView *view = spirv_new_view(c, type, parts[taken++]);
        view->origin = parts[taken++];
        view->offset = parts[taken++];
        for (uint32_t i = 0; i < type->rank; i++) {
            view->sizes[i] = parts[taken++];
            view->strides[i] = parts[taken++];
        }
        spirv_define(c, source, (ConvertedValue){.view = view});
        return taken;
    }
    VectorLane *lanes = spirv_define_lanes(c, source);
    uint32_t width = spirv_part_width(c, type);
    for (uint32_t lane = 0, end = spirv_lane_count(c, type); lane < end; lane += width)
        spirv_split(parts[taken++], lanes + lane);
    return taken;
}
