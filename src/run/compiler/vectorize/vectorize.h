/* What the files of the vectorizer share. */
#ifndef WHORL_RUN_COMPILER_VECTORIZE_VECTORIZE_H
#define WHORL_RUN_COMPILER_VECTORIZE_VECTORIZE_H

#include "run/compiler/vectorize/plan.h"

/* The greatest stride, in elements, at which whole vectors are moved and shuffled instead of gathered. */
enum { MOST_FIELDS = 4 };

/* Memory in which each lane has a record of a few elements, and the lanes' records follow each other. */
typedef struct Records {
    const LirValue *access; /* The first, or NULL if there is none. */
    LirValue *variable;     /* An offset is this plus a constant. */
    int64_t start;          /* That constant, for lane 0's first field. */
    uint32_t count;         /* Of fields. */
    bool backward;          /* Lane 0's record is the last. */
    bool in_bounds;
    LirValue *fields[MOST_FIELDS]; /* To be stored; NULL for a field that stays as it is. */
    LirValue *loaded;
} Records;

/* What a block of the scalar function has become. */
typedef struct BlockCode {
    LirBlock *start;
    LirValue *mask, *mask_variable, *first_case_mask;
    LirValues seeded; /* The phis that get their usual value at its end. */
} BlockCode;

typedef struct Vectorizer {
    Kernel *k;
    VectorPlan plan;
    BlockCode *blocks; /* By id. */
    uint32_t lanes;
    LirBuilder b;
    LirValue *mask; /* The active lanes. */
    LirBlock *stop; /* Ends the dispatch. */

    Records loaded, stored;           /* So that the accesses to the fields of one record are done together. */
    uint64_t exchange, exchange_size; /* In the worker's memory: where vectors are taken apart. */
    bool owns_sums;                   /* The update at hand is to a span of the kind CPU_OWN_SUMS. */
    Map prefetched;                   /* By region and offset. */
    uint32_t *access_counts;          /* By region; NULL if no store may bypass the caches. */
} Vectorizer;

/* vectorize.c */
LirType simd_type(const Vectorizer *v, LirType type);
/* These two take a value of the scalar function, and give its lane 0, or all of its lanes. */
LirValue *simd_scalar(Vectorizer *v, LirValue *value);
LirValue *simd_vector(Vectorizer *v, LirValue *value);
LirValue *simd_splat(Vectorizer *v, LirValue *scalar, uint32_t lanes);
/* `first`, that plus `step`, plus twice that, and so on. */
LirValue *simd_row(Vectorizer *v, LirValue *first, uint32_t lanes, uint64_t step);
/* A mask as the bits of an i64. */
LirValue *simd_mask_bits(Vectorizer *v, LirValue *mask);
LirValue *simd_any(Vectorizer *v, LirValue *mask);
LirValue *simd_all(Vectorizer *v, LirValue *mask);
LirBlock *simd_next_block(Vectorizer *v);
/* Begins code that runs only if the condition holds, and returns the block for simd_end_if. */
LirBlock *simd_begin_if(Vectorizer *v, LirValue *condition);
void simd_end_if(Vectorizer *v, LirBlock *after);
LirValue *simd_worker_field(Vectorizer *v, uint64_t offset);
/* Room for that many vectors of i64, which lasts for one instruction. */
LirValue *simd_exchange_room(Vectorizer *v, uint32_t count);

/* access.c */
LirValue *simd_access(Vectorizer *v, LirValue *access);
LirValue *simd_region_field(Vectorizer *v, LirValue *region, uint32_t field, LirType type);
/* Does the stores that are held back, and forgets what was loaded. */
void simd_settle_memory(Vectorizer *v);

/* guess.c */
typedef struct LaneRow {
    LirValue *first; /* Lane 0's number. */
    LirValue *holds; /* Whether each active lane has that plus as many strides as its index. */
} LaneRow;

LaneRow simd_test_row(Vectorizer *v, LirValue *value, uint64_t stride);

/* prefetch.c. The running vector accesses `size` bytes at the address. */
void simd_prefetch(Vectorizer *v, const Records *records, LirValue *address, uint64_t size);
/* For an image that is sampled, whose offsets have no formula: the next workgroups go on as the vector's lanes do. */
void simd_prefetch_texels(Vectorizer *v, const LirValue *read, LirValue *base, LirValue *offsets);
/* Whether the distance to the next workgroup's records is known only when the kernel runs, like that between rows. */
bool simd_leaps(Vectorizer *v, const Records *records);

/* stores.c */
void simd_store_masked(Vectorizer *v, LirValue *address, LirValue *value, LirValue *mask);
/* The same where the elements of idle lanes are in bounds too. Unless it has gaps, the mask is full when all lanes are
 * active. */
void simd_store_inside(Vectorizer *v, const LirValue *access, LirValue *address, LirValue *value, LirValue *mask,
                       bool has_gaps);

/* stream.c */
void simd_count_accesses(Vectorizer *v);
/* Whether storing these whole records, of `size` bytes together, is all that the kernel does with their buffer. */
bool simd_may_stream(Vectorizer *v, const Records *records, uint64_t size);
/* Stores them past the caches where that pays, begins the code for where it does not, and returns the block for
 * simd_end_if. */
LirBlock *simd_stream_or_else(Vectorizer *v, const Records *records, LirValue *address, LirValue *value,
                              LirValue *inside);

/* lanes.c */
/* Does an access for each lane of the mask in turn. The addresses are `base` plus the offsets. */
LirValue *simd_access_each_lane(Vectorizer *v, LirValue *access, LirValue *base, LirValue *offsets, LirValue *mask);
/* Whether simd_update_once can do it. */
bool simd_can_update_once(const LirValue *update);
/* Does an atomic update for all active lanes, which share the address. */
LirValue *simd_update_once(Vectorizer *v, LirValue *update, LirValue *address);
LirValue *simd_hook(Vectorizer *v, LirValue *hook);

#endif
