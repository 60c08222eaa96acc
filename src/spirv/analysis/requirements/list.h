/* What instructions ask of a module's version, capabilities and extensions, before any choice is made among them. */
#ifndef WHORL_SPIRV_ANALYSIS_REQUIREMENTS_LIST_H
#define WHORL_SPIRV_ANALYSIS_REQUIREMENTS_LIST_H

#include "spirv/analysis/annotations.h"

/* One of the capabilities, if there are any; and SPIR-V 1.`min_version`, or else one of the extensions. */
typedef struct Need {
    Inst inst;          /* The first that asks. */
    const Entry *entry; /* What the grammar says this of. NULL for a rule of the specification's prose. */
    const uint32_t *capabilities, *extensions;
    uint8_t capability_count, extension_count;
    uint8_t min_version; /* Or NO_VERSION, if no version will do. */
} Need;

typedef VEC(Need) Needs;
typedef struct NeedFinder NeedFinder;

/* It is safe on any module, and never changes. */
const NeedFinder *need_finder_new(Arena *arena, const Annotations *annotations);
/* A need of the grammar is listed only for the first instruction that has it. */
Needs needs_of_module(Arena *arena, const NeedFinder *finder);
Needs needs_of_inst(Arena *arena, const NeedFinder *finder, Inst inst);

static inline Need need_of_entry(const Entry *entry, Inst inst)
{
    return (Need){inst,
                  entry,
                  entry_list(entry->capabilities),
                  entry_list(entry->extensions),
                  (uint8_t)entry->capabilities.count,
                  (uint8_t)entry->extensions.count,
                  entry->min_version};
}

#endif
