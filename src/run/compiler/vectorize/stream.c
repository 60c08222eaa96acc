/* Writes a large result past the caches, with non-temporal stores.
 *
 * An ordinary store first reads its line from memory, which is a third of the traffic of a kernel that copies. That
 * is waste if the line is written whole and only once, and the buffer is too large to stay in the cache anyway. */
#include "run/compiler/vectorize/vectorize.h"

enum { SMALLEST_STREAMED = 32 << 20, NARROWEST_STREAMING_VECTOR = 256 };

/* Other cores see such stores in no set order until the runtime's next atomic operation. So none may synchronize. */
static bool forbids_streaming(const Kernel *k, const LirValue *inst)
{
    return inst->op == CPU_UPDATE || inst->op == LIR_FENCE ||
           (cpu_is_access(inst) && (inst->flags & (CPU_ATOMIC | LIR_VOLATILE) || !cpu_region_of(k, inst)));
}

void simd_count_accesses(Vectorizer *v)
{
    const Kernel *k = v->k;
    if (k->options.check || k->options.vector_bits < NARROWEST_STREAMING_VECTOR)
        return;
    uint32_t *counts = NEW_ARRAY(k->scratch, uint32_t, k->regions.count);
    CPU_EACH_INST(inst, k->function) {
        if (forbids_streaming(k, inst))
            return;
        if (cpu_is_access(inst))
            counts[cpu_region_of(k, inst) - k->regions.items]++;
    }
    v->access_counts = counts;
}

bool simd_may_stream(Vectorizer *v, const Records *records, uint64_t size)
{
    const CpuRegion *region = cpu_region_of(v->k, records->access);
    if (!v->access_counts || region->kind != CPU_BUFFER || size % CACHE_LINE ||
        cpu_loop_of(&v->plan.loops, records->access->block))
        return false;
    /* Without AVX-512, lines that lie far apart are a quarter slower that way. */
    if (!v->k->options.has_avx512 && simd_leaps(v, records))
        return false;
    return v->access_counts[region - v->k->regions.items] == records->count;
}

LirBlock *simd_stream_or_else(Vectorizer *v, const Records *records, LirValue *address, LirValue *value,
                              LirValue *inside)
{
    LirBuilder *b = &v->b;
    LirValue *room =
        simd_region_field(v, lir_operand(records->access, ACCESS_REGION), offsetof(CpuSpan, size), v->k->offset_type);
    LirValue *excess = lir_binary_int(b, LIR_AND, lir_cast(b, LIR_PTRTOINT, address, b->module->i64), CACHE_LINE - 1);
    LirValue *is_whole = lir_binary(b, LIR_AND, cpu_compare_int(b, LIR_EQ, excess, 0), simd_all(v, v->mask));
    LirValue *suits = lir_binary(b, LIR_AND, cpu_compare_int(b, LIR_UGE, room, SMALLEST_STREAMED), inside);
    LirBlock *after = simd_next_block(v), *otherwise = simd_next_block(v), *streams = simd_next_block(v);
    lir_cond_br(b, lir_binary(b, LIR_AND, suits, is_whole), streams, otherwise);
    b->block = streams;
    lir_store(b, address, value, CACHE_LINE)->flags = LIR_NONTEMPORAL;
    lir_br(b, after);
    b->block = otherwise;
    return after;
}
