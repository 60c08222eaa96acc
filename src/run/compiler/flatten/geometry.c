/* How a workgroup's invocations are dealt to lanes, and the built-in variables that follow from that.
 *
 * Lanes run along x wherever they can, since that is what makes accesses contiguous. All of it is plain arithmetic on
 * the lane and the chunk, from which the vectorizer finds out the rest. */
#include "run/compiler/flatten/flatten.h"

enum { LANE_BITS = 32, FEWEST_LANES = 4, FEWEST_ROW_LANES = 8 };
/* In a row of this many vectors, the last one's idle lanes hardly count. */
enum { LONG_ROW = 4 };

uint32_t flat_invocation_count(const Flattener *f)
{
    const uint32_t *size = f->k->options.local_size;
    return size[0] * size[1] * size[2];
}

static uint32_t divide_up(uint32_t count, uint32_t each)
{
    return (count + each - 1) / each;
}

/* Invocations of different workgroups may then share a vector, or run far apart. */
static bool are_independent(const Flattener *f)
{
    return !f->shares_memory && !f->uses_subgroups && !f->k->options.check;
}

/* For compile.c: by what factor the vector could grow, and still be well filled. */
static uint32_t most_growth(const Flattener *f, uint32_t lanes)
{
    uint32_t width = f->k->options.local_size[0], factor = 1;
    if (f->uses_subgroups || f->k->options.check)
        return factor;
    for (uint32_t wide = lanes * 2; wide <= CPU_MAX_LANES; wide *= 2)
        if (width % wide == 0 || (are_independent(f) && wide % width == 0) || width > LONG_ROW * wide)
            factor = wide / lanes;
    return factor;
}

/* Fewer lanes, if a small workgroup or short rows would leave many idle. */
static uint32_t fitted_lanes(const Flattener *f, uint32_t lanes)
{
    uint32_t width = f->k->options.local_size[0], count = flat_invocation_count(f);
    while (lanes > FEWEST_LANES && count <= lanes / 2)
        lanes /= 2;
    return count > width && width % lanes && width % FEWEST_ROW_LANES == 0 ? MIN(lanes, FEWEST_ROW_LANES) : lanes;
}

static void choose_lanes(Flattener *f)
{
    Kernel *k = f->k;
    CpuDescription *shape = &k->description;
    uint32_t width = k->options.local_size[0], count = flat_invocation_count(f), rows = count / width;
    uint32_t lanes = MAX(k->options.vector_bits / LANE_BITS * k->registers, 1);
    k->may_be_scalar = are_independent(f);
    k->most_registers = most_growth(f, lanes);
    shape->packed_groups = 1;
    if (f->uses_subgroups)
        lanes = k->options.subgroup_size ? k->options.subgroup_size : lanes;
    else if (are_independent(f) && lanes % width == 0)
        shape->packed_groups = lanes / width;
    else
        lanes = fitted_lanes(f, lanes);
    /* A subgroup may have no gaps. Otherwise up to half of the lanes are worth leaving idle. */
    bool by_rows =
        rows == 1 || width % lanes == 0 || shape->packed_groups > 1 || (!f->uses_subgroups && width * 2 > lanes);
    shape->lanes = lanes;
    shape->row_chunks = by_rows ? divide_up(width, lanes) : 0;
    shape->chunks = by_rows ? shape->row_chunks * rows : divide_up(count, lanes);
}

/* `total` bounds the number, which spares most of the arithmetic of small sizes. */
static LirValue *digit(LirBuilder *b, LirValue *number, uint32_t unit, uint32_t base, uint32_t total)
{
    if (base == 1)
        return lir_i32(b->module, 0);
    number = lir_binary_int(b, LIR_UDIV, number, unit);
    return (uint64_t)unit * base >= total ? number : lir_binary_int(b, LIR_UREM, number, base);
}

static LirValue *scaled_sum(LirBuilder *b, LirValue *high, uint32_t factor, LirValue *low)
{
    return lir_binary(b, LIR_ADD, lir_binary_int(b, LIR_MUL, high, factor), low);
}

LirValue *flat_place_invocation(Flattener *f)
{
    choose_lanes(f);
    LirBuilder *b = &f->b;
    InvocationIds *at = &f->position;
    const CpuDescription *shape = &f->k->description;
    const uint32_t *size = shape->local_size;
    LirValue *lane = shape->lanes > 1 ? cpu_input(b, CPU_LANE) : lir_i32(b->module, 0);
    LirValue *chunk = shape->chunks > 1 ? cpu_input(b, CPU_CHUNK) : lir_i32(b->module, 0);
    LirValue *exists = lir_int(b->module, b->module->i1, true), *number = chunk;
    uint32_t unit = shape->row_chunks, total = shape->chunks;
    if (shape->row_chunks) {
        at->local[0] = scaled_sum(b, digit(b, chunk, 1, unit, total), shape->lanes, lane);
        if (size[0] % shape->lanes)
            exists = cpu_compare_int(b, LIR_ULT, at->local[0], size[0]);
    } else {
        number = scaled_sum(b, chunk, shape->lanes, lane);
        unit = size[0];
        total *= shape->lanes;
        at->local[0] = digit(b, number, 1, unit, total);
        if (total != flat_invocation_count(f))
            exists = cpu_compare_int(b, LIR_ULT, number, flat_invocation_count(f));
    }
    at->local[1] = digit(b, number, unit, size[1], total);
    at->local[2] = digit(b, number, unit * size[1], size[2], total);
    for (uint32_t i = 0; i < 3; i++) {
        at->group[i] = cpu_input(b, CPU_GROUP_X + i);
        at->global[i] = scaled_sum(b, at->group[i], size[i], at->local[i]);
    }
    if (shape->packed_groups > 1) {
        at->local[0] = lir_binary_int(b, LIR_UREM, lane, size[0]);
        at->group[0] = lir_binary(b, LIR_ADD, at->group[0], lir_binary_int(b, LIR_UDIV, lane, size[0]));
        exists = lir_compare(b, LIR_ULT, at->group[0], cpu_input(b, CPU_GROUP_END));
    }
    bool is_dense = shape->packed_groups == 1 && (!shape->row_chunks || size[0] % shape->lanes == 0);
    at->index = is_dense ? scaled_sum(b, chunk, shape->lanes, lane)
                         : scaled_sum(b, scaled_sum(b, at->local[2], size[1], at->local[1]), size[0], at->local[0]);
    return exists;
}

static LirValue *global_size(Flattener *f, uint32_t axis)
{
    return lir_binary_int(&f->b, LIR_MUL, cpu_input(&f->b, CPU_GROUP_COUNT + axis), f->k->options.local_size[axis]);
}

static LirValue *global_index(Flattener *f)
{
    LirBuilder *b = &f->b;
    LirValue *index = lir_zero(b->module, b->module->i64);
    for (uint32_t axis = 3; axis-- > 0;) {
        index = lir_binary(b, LIR_MUL, index, lir_cast(b, LIR_ZEXT, global_size(f, axis), index->type));
        index = lir_binary(b, LIR_ADD, index, lir_cast(b, LIR_ZEXT, f->position.global[axis], index->type));
    }
    return index;
}

static LirValue *subgroup_mask(Flattener *f, uint32_t built_in, uint32_t word)
{
    LirBuilder *b = &f->b;
    LirType i64 = b->module->i64;
    LirValue *own =
        lir_binary(b, LIR_SHL, lir_int(b->module, i64, 1), lir_cast(b, LIR_ZEXT, cpu_input(b, CPU_LANE), i64));
    LirValue *below = lir_binary_int(b, LIR_SUB, own, 1), *through = lir_binary(b, LIR_OR, below, own);
    LirValue *mask;
    switch (built_in) {
    case BuiltInSubgroupEqMask: mask = own; break;
    case BuiltInSubgroupLtMask: mask = below; break;
    case BuiltInSubgroupLeMask: mask = through; break;
    case BuiltInSubgroupGeMask: mask = lir_not(b, below); break;
    default: mask = lir_not(b, through); break;
    }
    mask = lir_binary_int(b, LIR_AND, mask, word < 2 ? low_bits(f->k->description.lanes) : 0);
    return lir_binary_int(b, LIR_LSHR, mask, word % 2 * 32);
}

/* OpenCL counts the invocations that the subgroup has, and Vulkan those that it could have. */
static LirValue *subgroup_size(Flattener *f)
{
    LirBuilder *b = &f->b;
    const CpuDescription *shape = &f->k->description;
    uint32_t last = flat_invocation_count(f) - (shape->chunks - 1) * shape->lanes;
    LirValue *is_last = cpu_compare_int(b, LIR_EQ, cpu_input(b, CPU_CHUNK), shape->chunks - 1);
    return lir_select(b, is_last, lir_i32(b->module, shape->is_opencl ? last : shape->lanes),
                      lir_i32(b->module, shape->lanes));
}

static LirValue *built_in_value(Flattener *f, uint32_t built_in, uint32_t part)
{
    const CpuDescription *shape = &f->k->description;
    uint32_t axis = MIN(part, 2);
    switch (built_in) {
    case BuiltInLocalInvocationId: return f->position.local[axis];
    case BuiltInWorkgroupId: return f->position.group[axis];
    case BuiltInGlobalInvocationId: return f->position.global[axis];
    case BuiltInLocalInvocationIndex: return f->position.index;
    case BuiltInGlobalLinearId: return global_index(f);
    case BuiltInNumWorkgroups: return cpu_input(&f->b, CPU_GROUP_COUNT + axis);
    case BuiltInGlobalSize: return global_size(f, axis);
    case BuiltInWorkDim: return cpu_input(&f->b, CPU_DIMENSIONS);
    case BuiltInWorkgroupSize:
    case BuiltInEnqueuedWorkgroupSize: return lir_i32(f->module, shape->local_size[axis]);
    case BuiltInGlobalOffset:
    case BuiltInDeviceIndex: return lir_i32(f->module, 0);
    case BuiltInSubgroupSize: return subgroup_size(f);
    case BuiltInSubgroupMaxSize: return lir_i32(f->module, shape->lanes);
    case BuiltInNumSubgroups:
    case BuiltInNumEnqueuedSubgroups: return lir_i32(f->module, shape->chunks);
    case BuiltInSubgroupId: return cpu_input(&f->b, CPU_CHUNK);
    case BuiltInSubgroupLocalInvocationId: return cpu_input(&f->b, CPU_LANE);
    case BuiltInSubgroupEqMask:
    case BuiltInSubgroupGeMask:
    case BuiltInSubgroupGtMask:
    case BuiltInSubgroupLeMask:
    case BuiltInSubgroupLtMask: return subgroup_mask(f, built_in, part);
    default: return NULL;
    }
}

void flat_set_built_in(Flattener *f, LirValue *variable, const LirValue *global, uint32_t built_in)
{
    LirType scalar = lir_scalar_of(global->pointee);
    Parts parts = flat_new_parts(f, lir_lanes_of(global->pointee));
    for (uint32_t i = 0; i < parts.count; i++) {
        LirValue *value = scalar->kind == LIR_TYPE_INT ? built_in_value(f, built_in, i) : NULL;
        if (!value)
            flat_refuse(f, global->word, "this input");
        parts.items[i] = lir_resize(&f->b, value, scalar, false);
    }
    flat_store_parts(f, global->pointee, variable, parts, 0);
}
