/* Which ids and instructions of two modules are the same, whatever the ids' numbers. Safe on any module. */
#ifndef WHORL_SPIRV_INSPECT_DIFF_MATCH_H
#define WHORL_SPIRV_INSPECT_DIFF_MATCH_H

#include "spirv/inspect/diff/align.h"
#include "spirv/module/module.h"

/* A module as lines. Line 0 is its version, and has NO_INST. */
typedef struct Listing {
    const Module *module;
    Inst *lines;
    uint32_t count;
    Id *counterparts; /* By slot: the id in the other module, or 0. */
} Listing;

typedef struct Comparison {
    Listing before, after;
    uint32_t *partners; /* Of each line before: the equal line after, or NO_PARTNER. These rise. */
} Comparison;

Comparison compare_modules(Arena *arena, const Module *before, const Module *after);

#endif
