/* What the vectorizer cannot do for all lanes at once: atomic updates, scatters that the CPU lacks, and calls to the
 * runtime. Lanes take their turns in order, which the workgroup's scans rely on. */
#include "run/compiler/vectorize/vectorize.h"

/* In the exchange room. */
enum { OFFSETS, VALUES, EXPECTED, RESULTS, ROW_COUNT };

static LirValue *row_of(Vectorizer *v, LirValue *room, uint32_t row)
{
    return cpu_offset_by(&v->b, room, row * v->lanes * sizeof(uint64_t));
}

static LirValue *cell_of(Vectorizer *v, LirValue *room, uint32_t row, LirValue *lane, LirType type)
{
    return lir_offset(&v->b, row_of(v, room, row), lir_binary_int(&v->b, LIR_MUL, lane, type->size), 1);
}

/* One thread runs a whole workgroup, so only a buffer needs atomic instructions. */
static LirValue *update(Vectorizer *v, const LirValue *access, LirValue *address, LirValue *value, LirValue *expected)
{
    LirBuilder *b = &v->b;
    const CpuRegion *region = cpu_region_of(v->k, access);
    if (v->owns_sums || cpu_is_own(region) || (region && region->kind == CPU_SHARED_ARGUMENT)) {
        LirValue *old = lir_load(b, access->type, address, 1);
        value = expected ? lir_select(b, lir_compare(b, LIR_EQ, old, expected), value, old)
                         : cpu_combine(b, access->rmw, old, value);
        lir_store(b, address, value, 1);
        return old;
    }
    LirType outcome = lir_struct_type(b->module, (LirType[]){access->type, b->module->i1}, 2);
    LirValue *atomic = expected ? lir_emit(b, LIR_CMPXCHG, outcome, LIR_LIST(address, expected, value))
                                : lir_emit(b, LIR_ATOMIC_RMW, access->type, LIR_LIST(address, value));
    atomic->rmw = expected ? 0 : access->rmw;
    atomic->ordering = atomic->failure_ordering = LIR_MONOTONIC;
    atomic->alignment = (uint32_t)access->type->size;
    return expected ? lir_extract(b, atomic, 0) : atomic;
}

static bool is_used(const Vectorizer *v, const LirValue *inst)
{
    return lir_get(&v->plan.values, inst).used;
}

static LirValue *lane_operand(Vectorizer *v, const LirValue *access, uint32_t operand, LirValue *room, LirValue *lane)
{
    if (operand >= access->count)
        return NULL;
    LirValue *value = lir_operand(access, operand);
    if (is_uniform(cpu_shape_of(&v->plan, value)))
        return simd_scalar(v, value);
    return lir_load(&v->b, value->type, cell_of(v, room, operand - ACCESS_VALUE + VALUES, lane, value->type), 0);
}

static void access_lane(Vectorizer *v, LirValue *access, LirValue *base, LirType offset_type, LirValue *room,
                        LirValue *lane)
{
    LirBuilder *b = &v->b;
    LirValue *offset = lir_load(b, offset_type, cell_of(v, room, OFFSETS, lane, offset_type), 0);
    LirValue *address = lir_offset(b, base, lir_cast(b, LIR_ZEXT, offset, b->module->i64), 1);
    LirValue *value = lane_operand(v, access, ACCESS_VALUE, room, lane);
    if (access->op == CPU_WRITE) {
        lir_store(b, address, value, 1);
        return;
    }
    LirValue *result = access->op == CPU_READ
                           ? lir_load(b, access->type, address, 1)
                           : update(v, access, address, value, lane_operand(v, access, ACCESS_EXPECTED, room, lane));
    if (is_used(v, access))
        lir_store(b, cell_of(v, room, RESULTS, lane, access->type), result, 0);
}

static void loop_over_lanes(Vectorizer *v, LirValue *access, LirValue *base, LirType offset_type, LirValue *room,
                            LirValue *mask)
{
    LirBuilder *b = &v->b;
    LirType i64 = b->module->i64;
    LirValue *variable = lir_alloca(b, i64);
    lir_store(b, variable, simd_mask_bits(v, mask), 0);
    LirBlock *after = simd_begin_if(v, simd_any(v, mask)), *loop = simd_next_block(v);
    simd_end_if(v, loop);
    LirValue *left = lir_load(b, i64, variable, 0);
    LirValue *lane = cpu_lowest_bit(b, left);
    access_lane(v, access, base, offset_type, room, lane);
    left = lir_binary(b, LIR_AND, left, lir_binary_int(b, LIR_SUB, left, 1));
    lir_store(b, variable, left, 0);
    lir_cond_br(b, cpu_compare_int(b, LIR_NE, left, 0), loop, after);
    b->block = after;
}

LirValue *simd_access_each_lane(Vectorizer *v, LirValue *access, LirValue *base, LirValue *offsets, LirValue *mask)
{
    LirBuilder *b = &v->b;
    LirValue *room = simd_exchange_room(v, ROW_COUNT);
    LirType results = is_used(v, access) ? simd_type(v, access->type) : NULL;
    lir_store(b, row_of(v, room, OFFSETS), offsets, 1)->flags = LIR_VOLATILE;
    for (uint32_t i = ACCESS_VALUE; i < access->count; i++)
        if (!is_uniform(cpu_shape_of(&v->plan, lir_operand(access, i))))
            lir_store(b, row_of(v, room, i - ACCESS_VALUE + VALUES), simd_vector(v, lir_operand(access, i)), 1);
    if (results)
        lir_store(b, row_of(v, room, RESULTS), lir_zero(b->module, results), 1);
    if (lir_is_constant(mask))
        for (uint32_t lane = 0; lane < v->lanes; lane++)
            access_lane(v, access, base, offsets->type->element, room, lir_int(b->module, b->module->i64, lane));
    else
        loop_over_lanes(v, access, base, offsets->type->element, room, mask);
    return results ? lir_load(b, results, row_of(v, room, RESULTS), 1) : NULL;
}

bool simd_can_update_once(const LirValue *update)
{
    return update->rmw >= LIR_RMW_ADD && update->rmw <= LIR_RMW_UMIN;
}

/* Each lane takes the value from `distance` lanes before it, and the first lanes take `filler`'s. */
static LirValue *shift_lanes(Vectorizer *v, LirValue *vector, uint32_t distance, LirValue *filler)
{
    int32_t sources[CPU_MAX_LANES];
    for (uint32_t lane = 0; lane < v->lanes; lane++)
        sources[lane] = (int32_t)(lane < distance ? v->lanes + lane : lane - distance);
    return lir_shuffle(&v->b, vector, filler, sources, v->lanes);
}

LirValue *simd_update_once(Vectorizer *v, LirValue *access, LirValue *address)
{
    LirBuilder *b = &v->b;
    uint32_t rmw = access->rmw == LIR_RMW_SUB ? LIR_RMW_ADD : access->rmw;
    LirValue *sums = simd_vector(v, lir_operand(access, ACCESS_VALUE));
    LirValue *identity = cpu_identity(b->module, rmw, sums->type);
    sums = lir_select(b, v->mask, sums, identity);
    for (uint32_t distance = 1; distance < v->lanes; distance *= 2)
        sums = cpu_combine(b, rmw, sums, shift_lanes(v, sums, distance, identity));
    LirValue *old = simd_splat(v, update(v, access, address, lir_extract(b, sums, v->lanes - 1), NULL), v->lanes);
    return cpu_combine(b, access->rmw, old, shift_lanes(v, sums, 1, identity));
}

LirValue *simd_hook(Vectorizer *v, LirValue *hook)
{
    LirBuilder *b = &v->b;
    LirModule *module = b->module;
    LirType row_type = simd_type(v, module->i64);
    LirValue *room = simd_exchange_room(v, hook->count);
    LirValue *mask = lir_binary(b, LIR_AND, v->mask, simd_vector(v, lir_operand(hook, 0)));
    LirBlock *after = NULL;
    if (lir_operand(hook, 0)->block) {
        after = simd_next_block(v);
        LirBlock *call = lir_block_new(b->block->function, NULL);
        cpu_branch_likely(b, lir_not(b, simd_any(v, mask)), after, call);
        b->block = call;
    }
    for (uint32_t i = 1; i < hook->count; i++)
        lir_store(b, row_of(v, room, i - 1), lir_cast(b, LIR_ZEXT, simd_vector(v, lir_operand(hook, i)), row_type), 1);
    LirValue *arguments[] = {simd_worker_field(v, 0), lir_i32(module, hook->index), cpu_input(b, CPU_CHUNK),
                             simd_mask_bits(v, mask), room};
    cpu_emit(b, CPU_CALL_HOOK, module->void_type, arguments, COUNT_OF(arguments));
    if (after)
        simd_end_if(v, after);
    return lir_cast(b, LIR_TRUNC, lir_load(b, row_type, room, 1), simd_type(v, hook->type));
}
