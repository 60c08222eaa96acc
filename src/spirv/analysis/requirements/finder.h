/* What the rules that find requirements share. */
#ifndef WHORL_SPIRV_ANALYSIS_REQUIREMENTS_FINDER_H
#define WHORL_SPIRV_ANALYSIS_REQUIREMENTS_FINDER_H

#include "base/bits.h"
#include "spirv/analysis/constants.h"
#include "spirv/analysis/requirements/list.h"
#include "spirv/analysis/requirements/rules.h"
#include "spirv/analysis/types.h"

/* The scalars that a type holds, of those that may be stored without the capability to compute with them. */
enum { HAS_INT8 = 1, HAS_INT16 = 2, HAS_HALF = 4, HAS_16_BITS = HAS_INT16 | HAS_HALF };

struct RequirementFinder {
    Arena *arena;
    const Module *module;
    const Annotations *annotations;
    Inst inst;
    bool is_kernel, is_logical, has_vulkan_memory, has_untyped_pointers;
    uint64_t *varying;                   /* By slot: what a NonUniform value is derived from. */
    uint8_t *narrow;                     /* By a type's slot. */
    uint8_t narrow_types, narrow_stored; /* In the whole module. */
    bool has_met_point_size;
    RequirementList list;
    uint64_t entries_met[BITS_WORDS(ENTRY_COUNT)];
};

static inline uint8_t narrow_in(const RequirementFinder *f, Id type)
{
    return f->narrow[id_slot(f->module, type)];
}

static inline bool is_block(const RequirementFinder *f, Id type, uint32_t decoration)
{
    return has_decoration(f->annotations, type_without_arrays(f->module, type), decoration);
}

/* list.c: each of these adds a requirement of the instruction at hand. */
void require_entry(RequirementFinder *f, const Entry *entry);
void require_capability(RequirementFinder *f, uint32_t capability);
void require_mask(RequirementFinder *f, Kind kind, uint32_t mask);
void require_version(RequirementFinder *f, uint8_t minor);
/* The extension, or else the version that took it in. */
void require_extension(RequirementFinder *f, uint32_t extension, uint8_t core_version);
/* The rule may be NULL. */
void require_rule(RequirementFinder *f, const CapabilityRule *rule);
void require_extension_rule(RequirementFinder *f, const ExtensionRule *rule);
/* `capabilities` must be static. */
void require_one_of(RequirementFinder *f, const uint32_t *capabilities, size_t count);

/* narrow.c */
void find_narrow_types(RequirementFinder *f);
/* SPV_KHR_8bit_storage and SPV_KHR_16bit_storage. */
void require_narrow_memory(RequirementFinder *f, uint32_t storage_class, Id type);
void require_for_narrow_values(RequirementFinder *f, Inst inst);
/* A type that is neither computed with nor stored still needs a capability to be declared. */
void require_for_narrow_declaration(RequirementFinder *f, Id type);

/* instructions.c */
void require_for_instruction(RequirementFinder *f, Inst inst);

/* memory.c */
/* Front ends put NonUniform on the index, on the pointer, or only on what is loaded through it. */
void mark_varying(RequirementFinder *f, Id id);
void require_for_access_chain(RequirementFinder *f, Inst chain);
void require_for_variable(RequirementFinder *f, Inst variable);
/* SPIR-V 2.16.1: under logical addressing, a pointer that is chosen as the program runs is a variable pointer. */
void require_for_variable_pointer(RequirementFinder *f, Id type);
/* An argument must otherwise be a whole variable, and not one in a storage buffer. */
void require_for_call(RequirementFinder *f, Inst call);
/* VariablePointersStorageBuffer allows a choice only within one buffer. */
void require_for_choice(RequirementFinder *f, Inst inst, uint32_t first, uint32_t step);

#endif
