/* Stores a whole vector under a mask.
 *
 * Before AVX-512 the instruction for that is many times slower than a plain store, or is made of branches. In the
 * worker's own memory idle lanes can write what they find. In a buffer their elements may be another thread's, but the
 * mask is mostly full. */
#include "run/compiler/vectorize/vectorize.h"

void simd_store_masked(Vectorizer *v, LirValue *address, LirValue *value, LirValue *mask)
{
    lir_intrinsic(&v->b, "llvm.masked.store", v->b.module->void_type, LIR_LIST(value, address, mask));
}

void simd_store_inside(Vectorizer *v, const LirValue *access, LirValue *address, LirValue *value, LirValue *mask,
                       bool has_gaps)
{
    LirBuilder *b = &v->b;
    bool is_own = cpu_is_own(cpu_region_of(v->k, access));
    if (v->k->options.has_avx512 || lir_is_constant(mask) || (has_gaps && !is_own)) {
        simd_store_masked(v, address, value, mask);
    } else if (is_own) {
        /* Volatile, or LLVM would make a masked store of it again. */
        value = lir_select(b, mask, value, lir_load(b, value->type, address, 1));
        lir_store(b, address, value, 1)->flags = LIR_VOLATILE;
    } else {
        LirBlock *after = simd_next_block(v), *partly = simd_next_block(v), *whole = simd_next_block(v);
        lir_cond_br(b, simd_all(v, v->mask), whole, partly);
        b->block = whole;
        lir_store(b, address, value, 1);
        lir_br(b, after);
        b->block = partly;
        simd_store_masked(v, address, value, mask);
        simd_end_if(v, after);
    }
}
