/* What the optimizer knows of pointers: where they point, and which of them overlap. */
#ifndef WHORL_SPIRV_OPTIMIZE_MEMORY_H
#define WHORL_SPIRV_OPTIMIZE_MEMORY_H

#include "spirv/optimize/globals.h"

/* No write to one space changes another. */
typedef enum MemorySpace {
    SPACE_FUNCTION,
    SPACE_PRIVATE,
    SPACE_OUTPUT,
    SPACE_WORKGROUP,
    SPACE_SHARED, /* Buffers, images and all else. */
    SPACE_COUNT,
    SPACE_READ_ONLY = SPACE_COUNT,
    SPACE_UNKNOWN, /* A generic pointer may point into any. */
} MemorySpace;

enum { ALL_SPACES = (1 << SPACE_COUNT) - 1 };

/* What the access chains and casts start from: a variable, if that is known. */
const OptNode *opt_root_of(const Optimizer *o, const OptNode *pointer);
MemorySpace opt_space_of(const Optimizer *o, const OptNode *pointer);

/* Of an OpLoad or an OpStore. */
static inline OptNode *opt_pointer_of(const Optimizer *o, const OptNode *access)
{
    return opt_operand(o, access, access->opcode == OpLoad ? Load_Pointer : Store_Pointer);
}

/* Whether a load or a store may be merged with others, or dropped: it is neither volatile nor coherent. */
bool opt_is_plain_access(const Optimizer *o, const OptNode *access);
/* Whether the instruction has an effect, or reads what may be volatile. */
bool opt_must_stay(const Optimizer *o, const OptNode *node);
/* A mask of the spaces in which a load may give something else after the instruction than before it. */
unsigned opt_spaces_written(const Optimizer *o, const OptNode *node);

typedef enum Overlap { OVERLAP_NONE, OVERLAP_SAME, OVERLAP_CONTAINS, OVERLAP_UNKNOWN } Overlap;

/* OVERLAP_CONTAINS: `b` is an access chain that goes on from where `a` ends. */
Overlap opt_overlap(const Optimizer *o, const OptNode *a, const OptNode *b);

static inline uint32_t opt_index_count(const OptNode *pointer)
{
    return opt_is_chain(pointer) ? opt_size(pointer) - AccessChain_Indexes : 0;
}

static inline OptNode *opt_base_of(const Optimizer *o, const OptNode *pointer)
{
    return opt_is_chain(pointer) ? opt_operand(o, pointer, AccessChain_Base) : (OptNode *)pointer;
}

/* The type that a pointer's first `count` indices select. */
Id opt_type_after(const Optimizer *o, const OptNode *pointer, uint32_t count);
/* Pushes as literals a pointer's indices from `first` up to `end`. False if one is not known to be within its type. */
bool opt_push_path(Optimizer *o, const OptNode *pointer, uint32_t first, uint32_t end);
/* A new pointer, put before `place`, by a pointer's first `count` indices. */
OptNode *opt_add_prefix(Optimizer *o, OptNode *place, const OptNode *pointer, uint32_t count);
/* A new pointer to the part that an extract takes of what `pointer` points to. */
OptNode *opt_add_part_pointer(Optimizer *o, OptNode *place, const OptNode *pointer, const OptNode *extract);
/* Makes an access chain on another start where that one does, and gives it its base's storage class. */
bool opt_combine_chain(Optimizer *o, OptNode *chain);

#endif
