/* The vectorizer's reads and writes, each with its test of bounds. What lies outside a region reads as zero, and is
 * not written.
 *
 * By the shape of its offset an access is a scalar one, a move of whole vectors, or a gather or a scatter. Whole
 * vectors are tested once, with a scalar comparison; only one that crosses a region's edge is tested lane by lane.
 * Where guess.c expects a whole vector but cannot be sure, the code looks at the offsets first. */
#include "run/compiler/vectorize/vectorize.h"

static LirValue *offset_by(Vectorizer *v, LirValue *pointer, LirValue *bytes)
{
    return lir_offset(&v->b, pointer,
                      lir_is_vector(bytes->type) ? bytes : lir_resize(&v->b, bytes, v->k->module->i64, true), 1);
}

static LirValue *like(Vectorizer *v, LirValue *value, const LirValue *shape)
{
    return lir_is_vector(value->type) ? value : lir_splat(&v->b, value, shape->type);
}

static LirValue *gather(Vectorizer *v, LirType type, LirValue *addresses, LirValue *mask)
{
    type = simd_type(v, type);
    return lir_intrinsic(&v->b, "llvm.masked.gather", type, LIR_LIST(addresses, mask, lir_zero(v->k->module, type)));
}

LirValue *simd_region_field(Vectorizer *v, LirValue *region, uint32_t field, LirType type)
{
    LirBuilder *b = &v->b;
    LirValue *index = is_uniform(cpu_shape_of(&v->plan, region)) ? simd_scalar(v, region) : simd_vector(v, region);
    LirValue *exists = cpu_compare_int(b, LIR_ULT, index, v->k->regions.count);
    index = lir_select(b, exists, index, lir_zero(b->module, index->type));
    LirValue *address = offset_by(v, simd_worker_field(v, offsetof(CpuWorker, spans) + field),
                                  lir_binary_int(b, LIR_MUL, index, sizeof(CpuSpan)));
    if (lir_is_vector(index->type))
        return gather(v, type, address, lir_int(b->module, v->mask->type, 1));
    LirValue *value = lir_load(b, type, address, 0);
    value->flags = CPU_INVARIANT;
    return value;
}

static LirValue *base_of(Vectorizer *v, const LirValue *access)
{
    const CpuRegion *region = cpu_region_of(v->k, access);
    if (cpu_is_own(region))
        return cpu_offset_by(&v->b, v->b.block->function->parameters[CPU_MEMORY], region->place);
    return simd_region_field(v, lir_operand(access, ACCESS_REGION), offsetof(CpuSpan, base), v->k->pointer_type);
}

/* Whether `size` bytes from each offset lie in the region. */
static LirValue *is_inside(Vectorizer *v, const LirValue *access, LirValue *offsets, uint64_t size)
{
    LirBuilder *b = &v->b;
    const CpuRegion *region = cpu_region_of(v->k, access);
    if (cpu_is_own(region)) {
        uint64_t room = cpu_span_size(v->k, region);
        return cpu_compare_int(b, LIR_ULT, offsets, room < size ? 0 : room - size + 1);
    }
    LirValue *room =
        simd_region_field(v, lir_operand(access, ACCESS_REGION), offsetof(CpuSpan, size), v->k->offset_type);
    LirValue *limit =
        lir_intrinsic(b, "llvm.usub.sat", room->type, LIR_LIST(room, lir_int(b->module, room->type, size - 1)));
    return lir_compare(b, LIR_ULT, offsets, like(v, limit, offsets));
}

static uint64_t whole_size(const LirValue *access)
{
    return cpu_bytes_before(access) + cpu_accessed_type(access)->size + cpu_bytes_after(access);
}

/* Parts an offset into a value and a constant that is small enough to be added after an extension. */
static LirValue *split_offset(const LirValue *access, int64_t *constant)
{
    enum { NEAR = 1 << 24 };
    LirValue *offset = lir_operand(access, ACCESS_OFFSET);
    bool sum = offset->op == LIR_ADD && lir_operand(offset, 1)->op == LIR_INT;
    *constant = sum ? sign_extend(lir_operand(offset, 1)->bits, offset->type->width) : 0;
    if (sum && *constant >= 0 && *constant < NEAR)
        return lir_operand(offset, 0);
    *constant = 0;
    return offset;
}

static LirValue *address_of(Vectorizer *v, const LirValue *access, LirValue *variable, int64_t constant)
{
    const CpuRegion *region = cpu_region_of(v->k, access);
    LirValue *base = cpu_is_own(region) ? v->b.block->function->parameters[CPU_MEMORY] : base_of(v, access);
    uint64_t place = cpu_is_own(region) ? region->place : 0;
    return cpu_offset_by(&v->b, offset_by(v, base, simd_scalar(v, variable)), place + (uint64_t)constant);
}

/* Any active lane's will do. */
static LirValue *one_value(Vectorizer *v, LirValue *value)
{
    if (is_uniform(cpu_shape_of(&v->plan, value)))
        return simd_scalar(v, value);
    LirValue *lane = cpu_lowest_bit(&v->b, simd_mask_bits(v, v->mask));
    return lir_emit(&v->b, LIR_EXTRACT_ELEMENT, value->type, LIR_LIST(simd_vector(v, value), lane));
}

/* In scalar code a branch is worth its blocks: it takes fewer instructions than a choice of address, and no latency. */
static LirValue *read_if_inside(Vectorizer *v, LirValue *read)
{
    LirBuilder *b = &v->b;
    LirValue *offset = simd_scalar(v, lir_operand(read, ACCESS_OFFSET)), *base = base_of(v, read);
    LirValue *variable = lir_alloca(b, read->type);
    LirValue *address = offset_by(v, base, lir_cast(b, LIR_ZEXT, offset, b->module->i64));
    LirBlock *after = simd_next_block(v), *outside = simd_next_block(v), *inside = simd_next_block(v);
    cpu_branch_likely(b, is_inside(v, read, offset, read->type->size), inside, outside);
    b->block = inside;
    lir_store(b, variable, lir_load(b, read->type, address, 1), 0);
    lir_br(b, after);
    b->block = outside;
    lir_store(b, variable, lir_zero(b->module, read->type), 0);
    simd_end_if(v, after);
    return lir_load(b, read->type, variable, 0);
}

static LirValue *access_shared_address(Vectorizer *v, LirValue *access)
{
    LirBuilder *b = &v->b;
    bool is_scalar = access->flags & CPU_IN_TAIL || v->lanes == 1;
    if (access->op == CPU_READ && is_scalar && !(access->flags & LIR_INBOUNDS) &&
        whole_size(access) == access->type->size)
        return read_if_inside(v, access);
    int64_t constant, before = access->flags & LIR_INBOUNDS ? 0 : cpu_bytes_before(access);
    LirValue *variable = split_offset(access, &constant), *address = address_of(v, access, variable, constant - before);
    LirValue *inside = lir_int(b->module, b->module->i1, true);
    if (!(access->flags & LIR_INBOUNDS))
        inside =
            is_inside(v, access, lir_binary_int(b, LIR_ADD, simd_scalar(v, variable), (uint64_t)(constant - before)),
                      whole_size(access));
    if (access->op == CPU_READ) {
        address = lir_select(b, inside, address, simd_worker_field(v, offsetof(CpuWorker, zeros)));
        LirValue *value = lir_load(b, access->type, cpu_offset_by(b, address, (uint64_t)before), 1);
        value->flags = access->flags & (CPU_INVARIANT | LIR_VOLATILE);
        return value;
    }
    address = lir_select(b, inside, address, simd_worker_field(v, offsetof(CpuWorker, waste)));
    address = cpu_offset_by(b, address, (uint64_t)before);
    if (access->op == CPU_UPDATE)
        return simd_update_once(v, access, address);
    lir_store(b, address, one_value(v, lir_operand(access, ACCESS_VALUE)), 1);
    return NULL;
}

static uint32_t element_count(const Vectorizer *v, const Records *records)
{
    return records->count * v->lanes;
}

/* Where in memory a lane's field is, in elements. */
static uint32_t element_of(const Vectorizer *v, const Records *records, uint32_t lane, uint32_t field)
{
    return (records->backward ? v->lanes - 1 - lane : lane) * records->count + field;
}

/* A store of `value` in the elements of `mask`, or else a load of all elements into `variable`. */
typedef struct VectorMove {
    const LirValue *access;
    LirValue *variable, *value, *mask;
    bool has_gaps; /* Some elements belong to no lane's store. */
} VectorMove;

/* `valid` is a mask of the elements, or NULL if all are in bounds. */
static void move_records(Vectorizer *v, VectorMove move, LirValue *address, LirValue *valid)
{
    LirBuilder *b = &v->b;
    if (move.value && valid) {
        simd_store_masked(v, address, move.value, lir_binary(b, LIR_AND, valid, move.mask));
    } else if (move.value) {
        simd_store_inside(v, move.access, address, move.value, move.mask, move.has_gaps);
    } else {
        LirType type = move.variable->pointee;
        LirValue *value =
            valid ? lir_intrinsic(b, "llvm.masked.load", type, LIR_LIST(address, valid, lir_zero(b->module, type)))
                  : lir_load(b, type, address, 1);
        lir_store(b, move.variable, value, 0);
    }
}

/* Stores the value in the elements of the mask; or with no value, loads all the elements. */
static LirValue *access_records(Vectorizer *v, const Records *records, LirValue *value, LirValue *mask)
{
    LirBuilder *b = &v->b;
    LirType type = cpu_accessed_type(records->access);
    uint32_t count = element_count(v, records);
    int64_t start = records->start - (records->backward ? (int64_t)((count - records->count) * type->size) : 0);
    LirValue *address = address_of(v, records->access, records->variable, start);
    LirValue *first = lir_binary_int(b, LIR_ADD, simd_scalar(v, records->variable), (uint64_t)start);
    LirValue *inside = records->in_bounds ? lir_int(b->module, b->module->i1, true)
                                          : is_inside(v, records->access, first, count * type->size);
    bool has_gaps = false;
    for (uint32_t field = 0; field < records->count; field++)
        has_gaps |= !records->fields[field];
    bool may_stream = value && !has_gaps && simd_may_stream(v, records, count * type->size);
    LirBlock *streamed = may_stream ? simd_stream_or_else(v, records, address, value, inside) : NULL;
    simd_prefetch(v, records, address, count * type->size);
    LirValue *variable = value ? NULL : lir_alloca(b, lir_vector_type(b->module, type, count));
    VectorMove move = {records->access, variable, value, mask, has_gaps};
    if (records->in_bounds) {
        move_records(v, move, address, NULL);
    } else {
        LirBlock *after = simd_next_block(v), *edge = simd_next_block(v), *whole = simd_next_block(v);
        cpu_branch_likely(b, inside, whole, edge);
        b->block = whole;
        move_records(v, move, address, NULL);
        lir_br(b, after);
        b->block = edge;
        LirValue *offsets = simd_row(v, first, count, type->size);
        /* Here the offset may have wrapped, so it is extended whole. */
        address = offset_by(v, base_of(v, records->access), first);
        move_records(v, move, address, is_inside(v, records->access, offsets, type->size));
        simd_end_if(v, after);
    }
    if (streamed)
        simd_end_if(v, streamed);
    return value ? NULL : lir_load(b, variable->pointee, variable, 0);
}

static void store_records(Vectorizer *v, const Records *records)
{
    LirModule *module = v->k->module;
    LirValue *fields[MOST_FIELDS], *value = records->fields[0], *mask = v->mask;
    if (records->count > 1 || records->backward) {
        int32_t values[CPU_MAX_LANES * MOST_FIELDS], masks[CPU_MAX_LANES * MOST_FIELDS];
        LirValue *zero = lir_zero(module, simd_type(v, cpu_accessed_type(records->access)));
        for (uint32_t field = 0; field < MOST_FIELDS; field++)
            fields[field] = records->fields[field] ? records->fields[field] : zero;
        for (uint32_t field = 0; field < records->count; field++)
            for (uint32_t lane = 0; lane < v->lanes; lane++) {
                values[element_of(v, records, lane, field)] = (int32_t)(field * v->lanes + lane);
                masks[element_of(v, records, lane, field)] = (int32_t)(records->fields[field] ? lane : v->lanes);
            }
        if (records->count > 2) {
            fields[0] = cpu_concatenate(&v->b, fields[0], fields[1]);
            fields[1] = cpu_concatenate(&v->b, fields[2], fields[3]);
        }
        value = lir_shuffle(&v->b, fields[0], fields[1], values, element_count(v, records));
        mask = lir_shuffle(&v->b, mask, lir_zero(module, mask->type), masks, element_count(v, records));
    }
    access_records(v, records, value, mask);
}

static void finish_stores(Vectorizer *v)
{
    if (v->stored.access)
        store_records(v, &v->stored);
    v->stored = (Records){0};
}

void simd_settle_memory(Vectorizer *v)
{
    finish_stores(v);
    v->loaded = (Records){0};
}

/* Whether the access is to a field of records, and to which. */
static bool find_records(const Vectorizer *v, const LirValue *access, Records *records, uint32_t *field)
{
    LaneShape shape = cpu_shape_of(&v->plan, lir_operand(access, ACCESS_OFFSET));
    int64_t size = (int64_t)cpu_accessed_type(access)->size, most = size * MOST_FIELDS, constant;
    if (access->op == CPU_UPDATE || !is_exact(shape) || !shape.stride || shape.stride % size || shape.stride > most ||
        shape.stride < -most)
        return false;
    int64_t stride = shape.stride < 0 ? -shape.stride : shape.stride;
    *records = (Records){access, split_offset(access, &constant), .count = (uint32_t)(stride / size)};
    *field = (uint32_t)(constant % stride / size);
    records->start = constant - *field * size;
    records->backward = shape.stride < 0;
    /* A worker's memory has a margin for the fields that are not accessed. */
    records->in_bounds = access->flags & LIR_INBOUNDS && (stride == size || cpu_is_own(cpu_region_of(v->k, access)));
    return true;
}

static bool are_same(const Records *one, const Records *other)
{
    return one->access && one->variable == other->variable && one->start == other->start &&
           one->in_bounds == other->in_bounds && cpu_accessed_type(one->access) == cpu_accessed_type(other->access) &&
           lir_operand(one->access, ACCESS_REGION) == lir_operand(other->access, ACCESS_REGION);
}

static LirValue *access_field(Vectorizer *v, LirValue *access, Records *records, uint32_t field)
{
    if (access->op == CPU_WRITE) {
        if (!are_same(&v->stored, records)) {
            simd_settle_memory(v);
            v->stored = *records;
        }
        v->stored.fields[field] = simd_vector(v, lir_operand(access, ACCESS_VALUE));
        return NULL;
    }
    finish_stores(v);
    if (!are_same(&v->loaded, records) || access->flags & LIR_VOLATILE) {
        records->loaded = access_records(v, records, NULL, NULL);
        v->loaded = *records;
    }
    if (records->count == 1 && !records->backward)
        return v->loaded.loaded;
    int32_t elements[CPU_MAX_LANES];
    for (uint32_t lane = 0; lane < v->lanes; lane++)
        elements[lane] = (int32_t)element_of(v, records, lane, field);
    return lir_shuffle(&v->b, v->loaded.loaded, NULL, elements, v->lanes);
}

/* Nothing gathers bytes, so this gathers the aligned words that hold them. Such a word never leaves its byte's page. */
static LirValue *gather_bytes(Vectorizer *v, LirValue *base, LirValue *offsets, LirValue *mask)
{
    LirBuilder *b = &v->b;
    LirType word = b->module->i32;
    LirValue *excess = lir_binary_int(b, LIR_AND, lir_cast(b, LIR_PTRTOINT, base, v->k->offset_type), word->size - 1);
    base = offset_by(v, base, lir_binary(b, LIR_SUB, lir_zero(b->module, excess->type), excess));
    offsets = lir_binary(b, LIR_ADD, offsets, like(v, excess, offsets));
    LirValue *words = gather(v, word, offset_by(v, base, lir_binary_int(b, LIR_AND, offsets, 0 - word->size)), mask);
    LirValue *byte = lir_binary_int(b, LIR_AND, lir_cast(b, LIR_TRUNC, offsets, words->type), word->size - 1);
    words = lir_binary(b, LIR_LSHR, words, lir_binary_int(b, LIR_MUL, byte, 8));
    return lir_cast(b, LIR_TRUNC, words, simd_type(v, b->module->i8));
}

static LirValue *access_scattered(Vectorizer *v, LirValue *access)
{
    LirBuilder *b = &v->b;
    LirType type = cpu_accessed_type(access);
    LirValue *base = base_of(v, access), *offsets = simd_vector(v, lir_operand(access, ACCESS_OFFSET)), *mask = v->mask;
    if (!(access->flags & LIR_INBOUNDS)) {
        LirValue *first = lir_binary_int(b, LIR_SUB, offsets, cpu_bytes_before(access));
        mask = lir_binary(b, LIR_AND, is_inside(v, access, first, whole_size(access)), mask);
    }
    if (access->op == CPU_READ)
        simd_prefetch_texels(v, access, base, offsets);
    if (access->op == CPU_READ && type == b->module->i8 && !lir_is_vector(base->type))
        return gather_bytes(v, base, offsets, mask);
    if (access->op == CPU_READ && type->size >= 4)
        return gather(v, type, offset_by(v, base, offsets), mask);
    if (access->op == CPU_WRITE && type->size >= 4 && v->k->options.has_avx512) {
        LirValue *values = simd_vector(v, lir_operand(access, ACCESS_VALUE)), *addresses = offset_by(v, base, offsets);
        lir_intrinsic(b, "llvm.masked.scatter", b->module->void_type, LIR_LIST(values, addresses, mask));
        return NULL;
    }
    if (lir_is_vector(base->type)) {
        offsets = lir_cast(b, LIR_PTRTOINT, offset_by(v, base, offsets), simd_type(v, b->module->i64));
        base = lir_zero(b->module, v->k->pointer_type);
    }
    return simd_access_each_lane(v, access, base, offsets, mask);
}

/* Moves a whole vector if the active lanes turn out to follow lane 0, and all lie inside. */
static LirValue *access_by_guess(Vectorizer *v, LirValue *access)
{
    LirBuilder *b = &v->b;
    LirType type = cpu_accessed_type(access);
    LaneRow row = simd_test_row(v, lir_operand(access, ACCESS_OFFSET), type->size);
    LirValue *first = row.first;
    LirValue *holds = lir_binary(b, LIR_AND, row.holds, is_inside(v, access, first, v->lanes * type->size));
    LirValue *variable = access->op == CPU_READ ? lir_alloca(b, simd_type(v, type)) : NULL;
    LirBlock *after = simd_next_block(v), *scattered = simd_next_block(v), *whole = simd_next_block(v);
    cpu_branch_likely(b, holds, whole, scattered);

    b->block = whole;
    LirValue *value = variable ? NULL : simd_vector(v, lir_operand(access, ACCESS_VALUE));
    move_records(v, (VectorMove){access, variable, value, v->mask}, offset_by(v, base_of(v, access), first), NULL);
    lir_br(b, after);

    b->block = scattered;
    value = access_scattered(v, access);
    if (variable && value)
        lir_store(b, variable, value, 0);
    simd_end_if(v, after);
    return variable ? lir_load(b, variable->pointee, variable, 0) : NULL;
}

static LirValue *access_by_shape(Vectorizer *v, LirValue *access)
{
    Records records;
    uint32_t field;
    bool one_region = is_uniform(cpu_shape_of(&v->plan, lir_operand(access, ACCESS_REGION)));
    if (one_region && find_records(v, access, &records, &field))
        return access_field(v, access, &records, field);
    if (access->op == CPU_READ)
        finish_stores(v);
    else
        simd_settle_memory(v);
    bool one_address = one_region && is_uniform(cpu_shape_of(&v->plan, lir_operand(access, ACCESS_OFFSET)));
    if (one_address && (access->op != CPU_UPDATE || simd_can_update_once(access)))
        return access_shared_address(v, access);
    if (one_region && access->op != CPU_UPDATE && cpu_seems_contiguous(&v->plan, access))
        return access_by_guess(v, access);
    return access_scattered(v, access);
}

/* The runtime decides whether the thread has a copy of its own: see run/runtime/sums.c. */
static void add_to_sums(Vectorizer *v, LirValue *update)
{
    simd_settle_memory(v);
    LirValue *kind =
        simd_region_field(v, lir_operand(update, ACCESS_REGION), offsetof(CpuSpan, kind), v->k->module->i32);
    LirBlock *after = simd_next_block(v), *shared = simd_next_block(v), *own = simd_next_block(v);
    lir_cond_br(&v->b, cpu_compare_int(&v->b, LIR_EQ, kind, CPU_OWN_SUMS), own, shared);
    v->b.block = own;
    v->owns_sums = true;
    access_by_shape(v, update);
    v->owns_sums = false;
    lir_br(&v->b, after);
    v->b.block = shared;
    access_by_shape(v, update);
    simd_end_if(v, after);
}

LirValue *simd_access(Vectorizer *v, LirValue *access)
{
    const CpuRegion *region = cpu_region_of(v->k, access);
    if (!region || !region->sum_size)
        return access_by_shape(v, access);
    add_to_sums(v, access);
    return NULL;
}
