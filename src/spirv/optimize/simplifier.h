/* What the files of the simplifying pass share. simplify.c describes the pass.
 *
 * A function here that takes an instruction gives a value with which to replace it, or NULL. */
#ifndef WHORL_SPIRV_OPTIMIZE_SIMPLIFIER_H
#define WHORL_SPIRV_OPTIMIZE_SIMPLIFIER_H

#include "spirv/optimize/memory.h"

/* A state of one space of memory. Version 0 is that of memory which nothing writes. */
typedef struct MemoryVersion {
    uint32_t previous;
    const OptNode *store; /* The plain store that made it from the previous one; or NULL, if it is unknown. */
} MemoryVersion;

typedef struct MemoryState {
    uint32_t versions[SPACE_COUNT];
} MemoryState;

typedef struct NumberedValue {
    Id id;
    uint32_t hash, version;
} NumberedValue;

typedef struct Simplifier {
    Optimizer *o;
    OptFunction *function;
    OptNode *current; /* New instructions go before it. */
    uint32_t depth;   /* Of rewrites of what rewrites made. */

    NumberedValue *values;
    uint32_t value_count, value_capacity;

    VEC(MemoryVersion) versions;
    MemoryState memory; /* Before the current instruction. */
} Simplifier;

/* simplify.c: a new instruction, or whatever that simplifies to. */
OptNode *opt_make(Simplifier *s, Opcode opcode, Id type, const uint32_t *operands, size_t count);
/* An integer as one of the other signedness; NULL if the types differ in more. */
OptNode *opt_as_type(Simplifier *s, OptNode *value, Id type);

/* numbering.c: an equal instruction that is there already. `version` stands for all else that its result depends on. */
OptNode *opt_find_equal(Simplifier *s, OptNode *node, uint32_t version);

/* loads.c */
OptNode *opt_simplify_load(Simplifier *s, OptNode *load);
/* Whether the store writes what the memory already holds. */
bool opt_is_redundant_store(Simplifier *s, const OptNode *store);
/* Starts new versions of those spaces. `store` may be NULL. */
void opt_write_memory(Simplifier *s, unsigned spaces, const OptNode *store);

/* rules.c */
void opt_index_rules(Optimizer *o);
bool opt_is_commutative(const OptNode *node);
OptNode *opt_apply_rules(Simplifier *s, OptNode *node);

/* signs.c */
OptNode *opt_skip_sign_casts(Simplifier *s, OptNode *node);

/* vectors.c */
OptNode *opt_simplify_vector(Simplifier *s, OptNode *node);
OptNode *opt_simplify_lane(Simplifier *s, OptNode *extract);
/* Of an operation with a vector of equal components, for which it has a form with a scalar. */
OptNode *opt_simplify_splat(Simplifier *s, OptNode *node);
/* Whether each component of a vector result depends only on the same component of its vector operands. */
bool opt_is_componentwise(const Optimizer *o, const OptNode *node);

/* aggregates.c */
OptNode *opt_simplify_extract(Simplifier *s, OptNode *extract);
OptNode *opt_simplify_insert(Simplifier *s, OptNode *insert);
OptNode *opt_simplify_construct(Simplifier *s, OptNode *construct);

#endif
