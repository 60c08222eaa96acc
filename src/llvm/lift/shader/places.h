/* The places in a variable that a computed address may lead to. strays.c says why they are needed. */
#ifndef WHORL_LLVM_LIFT_SHADER_PLACES_H
#define WHORL_LLVM_LIFT_SHADER_PLACES_H

#include "llvm/lift/shader/descent.h"

/* Elements that take `extent` bytes in all, from `offset` on in the element of the level before. */
typedef struct PlaceLevel {
    const struct PlaceLevel *previous;
    uint64_t offset, extent, stride;
    bool is_computed; /* Otherwise the index is a constant, which counts towards the next offset. */
} PlaceLevel;

typedef struct VariablePlace {
    const PlaceLevel *levels; /* The innermost comes first. */
    uint64_t offset;          /* In the element of the innermost computed level. */
    uint64_t start;           /* In the variable, where all computed indices are zero. */
} VariablePlace;

typedef VEC(VariablePlace) VariablePlaces;

typedef struct PlaceQuery {
    Descent variable;
    LogicalAddress address; /* Only its terms and its offset. */
    uint64_t step;          /* Divides each term. */
    uint64_t limit;         /* Of any offset. */
    bool is_described, is_shared;
    /* The access: what it needs there, and how many bytes it takes, or 0 if it takes just what it needs. */
    Wanted wanted;
    uint64_t size;
    bool writes;
} PlaceQuery;

/* None if the variable's offsets are not known. */
VariablePlaces shader_find_places(Arena *arena, const PlaceQuery *query);
uint64_t shader_common_step(const AddressTerm *terms);

#endif
