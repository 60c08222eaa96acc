/* What instructions ask of a module's version, capabilities and extensions, before any choice is made among them. */
#ifndef WHORL_SPIRV_ANALYSIS_REQUIREMENTS_LIST_H
#define WHORL_SPIRV_ANALYSIS_REQUIREMENTS_LIST_H

#include "spirv/analysis/annotations.h"

/* One of the capabilities, if there are any; and SPIR-V 1.`min_version`, or else one of the extensions. */
typedef struct Requirement {
    Inst inst;          /* The first that asks. */
    const Entry *entry; /* What the grammar says this of. NULL for a rule of the specification's prose. */
    const uint32_t *capabilities, *extensions;
    uint8_t capability_count, extension_count;
    uint8_t min_version; /* Or NO_VERSION, if no version will do. */
} Requirement;

typedef VEC(Requirement) RequirementList;
typedef struct RequirementFinder RequirementFinder;

/* It is safe on any module, and never changes. */
const RequirementFinder *requirement_finder_new(Arena *arena, const Annotations *annotations);
/* A requirement of the grammar is listed only for the first instruction that has it. */
RequirementList requirements_of_module(Arena *arena, const RequirementFinder *finder);
RequirementList requirements_of_inst(Arena *arena, const RequirementFinder *finder, Inst inst);

static inline Requirement requirement_of_entry(const Entry *entry, Inst inst)
{
    return (Requirement){inst,
                         entry,
                         entry_list(entry->capabilities),
                         entry_list(entry->extensions),
                         (uint8_t)entry->capabilities.count,
                         (uint8_t)entry->extensions.count,
                         entry->min_version};
}

#endif
