/* Asks for the memory that a later workgroup will access, or a later iteration of a loop.
 *
 * The CPU's own prefetcher follows a few plain streams, and only within a page. It cannot foresee the rows of a tile,
 * nor look past the phases of a workgroup that touch no buffer. But a thread runs workgroups in order along x, and an
 * offset's formula tells how far it moves from one to the next. A wrong guess costs only time. */
#include "run/compiler/vectorize/vectorize.h"

enum { INVOCATIONS_AHEAD = 512, MOST_VISITS = 48 };

typedef struct Slopes {
    Vectorizer *v;
    const CpuLoop *loop; /* Whose iterations count; with none, workgroups do. */
    LirValue *zero;
    uint32_t visits;
} Slopes;

/* NULL for one that differs between lanes. */
static LirValue *as_factor(const Slopes *s, LirValue *value)
{
    if (!value || !is_uniform(cpu_shape_of(&s->v->plan, value)))
        return NULL;
    return lir_resize(&s->v->b, simd_scalar(s->v, value), s->zero->type, true);
}

/* By how much an integer grows each time, as an i64. What is not a sum or a product counts as fixed. */
static LirValue *slope_of(Slopes *s, const LirValue *value)
{
    LirBuilder *b = &s->v->b;
    if (++s->visits > MOST_VISITS)
        return s->zero;
    switch (value->op) {
    case CPU_INPUT: return lir_int(b->module, s->zero->type, !s->loop && value->index == CPU_GROUP_X);
    case LIR_PHI: {
        LirValue *step = s->loop ? as_factor(s, cpu_step_of(&s->v->plan.loops, s->loop, value)) : NULL;
        return step ? step : s->zero;
    }
    case LIR_TRUNC:
    case LIR_ZEXT:
    case LIR_SEXT: return slope_of(s, lir_operand(value, 0));
    case LIR_ADD:
    case LIR_OR:
    case LIR_SUB: {
        LirValue *left = slope_of(s, lir_operand(value, 0));
        return lir_binary(b, value->op == LIR_SUB ? LIR_SUB : LIR_ADD, left, slope_of(s, lir_operand(value, 1)));
    }
    case LIR_MUL:
        for (uint32_t i = 0; i < value->count; i++) {
            LirValue *slope = slope_of(s, lir_operand(value, i));
            LirValue *factor = slope != s->zero ? as_factor(s, lir_operand(value, 1 - i)) : NULL;
            if (factor)
                return lir_binary(b, LIR_MUL, slope, factor);
        }
        return s->zero;
    default: return s->zero;
    }
}

bool simd_leaps(Vectorizer *v, const Records *records)
{
    return !lir_is_constant(
        slope_of(&(Slopes){v, .zero = lir_zero(v->k->module, v->k->module->i64)}, records->variable));
}

/* How many earlier accesses to the region have had this value in their offset. */
static uint32_t count_access(Vectorizer *v, const CpuRegion *region, const LirValue *value)
{
    uint32_t index = (uint32_t)(region - v->k->regions.items);
    return (*map_at(v->k->scratch, &v->prefetched, pair_key(index, value->id)))++;
}

/* Of neighbouring accesses to a buffer, the first stands for all. */
static bool is_first_to_buffer(Vectorizer *v, const Records *records)
{
    const CpuRegion *region = cpu_region_of(v->k, records->access);
    return region && region->kind == CPU_BUFFER && count_access(v, region, records->variable) == 0;
}

static void prefetch(LirBuilder *b, LirValue *address, uint64_t size)
{
    enum { FOR_READING = 0, INTO_ALL_CACHES = 3, AS_DATA = 1 };
    LirModule *module = b->module;
    for (uint64_t at = 0; at < size; at += CACHE_LINE)
        lir_intrinsic(b, "llvm.prefetch", module->void_type,
                      LIR_LIST(cpu_offset_by(b, address, at), lir_i32(module, FOR_READING),
                               lir_i32(module, INTO_ALL_CACHES), lir_i32(module, AS_DATA)));
}

void simd_prefetch(Vectorizer *v, const Records *records, LirValue *address, uint64_t size)
{
    LirBuilder *b = &v->b;
    LirModule *module = b->module;
    const CpuLoop *loop = cpu_loop_of(&v->plan.loops, records->access->block);
    /* Without barriers a loop's iterations are short, and workgroups of one row make plain streams. The CPU then runs
     * far enough ahead by itself, and asking would slow it by a quarter. */
    const CpuDescription *shape = &v->k->description;
    bool is_foreseen = !v->k->has_barriers && (loop || shape->local_size[1] * shape->local_size[2] == 1);
    if (v->k->options.check || is_foreseen || !is_first_to_buffer(v, records))
        return;
    Slopes slopes = {v, loop, lir_zero(module, module->i64)};
    LirValue *slope = slope_of(&slopes, records->variable);
    if (slope == slopes.zero)
        return;
    /* A vector runs a loop without barriers to its end, before the next one starts. */
    uint32_t vectors = loop && !loop->has_barrier ? 1 : shape->chunks;
    uint32_t ahead = MAX(INVOCATIONS_AHEAD / (vectors * shape->lanes), 1) * shape->packed_groups;
    prefetch(b, lir_offset(b, address, lir_binary_int(b, LIR_MUL, slope, ahead), 1), size);
}

/* A slanted row of lanes crosses several lines, so a filter's taps take turns to start from its first and its middle.
 */
void simd_prefetch_texels(Vectorizer *v, const LirValue *read, LirValue *base, LirValue *offsets)
{
    enum { WORKGROUPS_AHEAD = 2, MOST_TAPS = 4 };
    LirBuilder *b = &v->b;
    const CpuDescription *shape = &v->k->description;
    const CpuRegion *region = cpu_region_of(v->k, read);
    if (v->k->options.check || !shape->row_chunks || !region || !region->image.format)
        return;
    uint32_t tap = count_access(v, region, lir_operand(read, ACCESS_REGION));
    if (tap >= MOST_TAPS)
        return;
    LirValue *span = lir_binary(b, LIR_SUB, lir_extract(b, offsets, v->lanes - 1), lir_extract(b, offsets, 0));
    LirValue *later = lir_binary(b, LIR_ADD, lir_extract(b, offsets, tap % 2 * v->lanes / 2),
                                 lir_binary_int(b, LIR_MUL, span, (uint64_t)shape->row_chunks * WORKGROUPS_AHEAD));
    prefetch(b, lir_offset(b, base, lir_resize(b, later, b->module->i64, true), 1), 1);
}
