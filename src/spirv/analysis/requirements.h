/* What a module needs: the version, capabilities and extensions that its instructions call for. */
#ifndef WHORL_SPIRV_ANALYSIS_REQUIREMENTS_H
#define WHORL_SPIRV_ANALYSIS_REQUIREMENTS_H

#include "base/bits.h"
#include "spirv/grammar/environment.h"
#include "spirv/module/module.h"

/* For bits_add and bits_has: by an Extension's value, such as SPV_KHR_ray_query. */
typedef struct ExtensionBits {
    uint64_t bits[BITS_WORDS(EXTENSION_COUNT)];
} ExtensionBits;

/* By the entry_index of a capability's entry. */
typedef struct CapabilityBits {
    uint64_t bits[BITS_WORDS(CAPABILITY_COUNT)];
} CapabilityBits;

bool capability_bits_has(const CapabilityBits *set, uint32_t capability);
/* Adds all that the capability implies, directly or not, but not the capability itself. */
void capability_bits_add_implied(CapabilityBits *set, uint32_t capability);

typedef struct InferTarget {
    WhorlEnv env;                 /* Bounds the version, and guides the choice where several capabilities would do. */
    bool raise_version;           /* The module's version is only the least: raise it where no extension will do. */
    bool keep_declared;           /* Only add to the capabilities and extensions that the module declares. */
    const ExtensionBits *allowed; /* NULL allows every extension. */
    const char *how_to_allow; /* For the message on one that is not allowed: "--spirv-ext=+", which its name follows. */
    CapabilityBits optional;  /* Those that are never added, since the module's author has chosen among them. */
    /* What the module's own description of its device allows, or NULL. Its extensions are not read: see `allowed`. */
    const struct Requirements *device;
    bool may_exceed_device; /* A capability or an extension that it lacks is then declared, with a warning. */
} InferTarget;

typedef struct Requirements {
    uint32_t version;
    CapabilityBits capabilities; /* Without those that others imply, unless they are kept. */
    ExtensionBits extensions;
} Requirements;

/* The module need not be valid. Fails, at the instruction, on what the target cannot have. */
Requirements infer_requirements(Job *job, const Module *module, const InferTarget *target);
/* False for NULL, and for an extension that only loosens rules: nothing in a module tells that it is needed. */
bool extension_can_be_inferred(const Entry *extension);
/* A copy of the module that declares these, in a new arena of the job. Extensions that cannot be inferred stay. */
Module *module_with_requirements(Job *job, const Module *module, const Requirements *requirements, bool keep_declared);

#endif
