/* What each target environment is. */
#ifndef WHORL_SPIRV_GRAMMAR_ENVIRONMENT_H
#define WHORL_SPIRV_GRAMMAR_ENVIRONMENT_H

#include "spirv/grammar/grammar.h"

#include <whorl/grammar.h>

typedef enum Client { CLIENT_NONE, CLIENT_VULKAN, CLIENT_OPENCL, CLIENT_OPENGL } Client;

typedef struct Environment {
    char name[20];
    Client client;
    uint8_t client_version; /* 12 for 1.2. */
    uint8_t spirv_minor;    /* It takes SPIR-V up to 1.N. */
    bool embedded;          /* OpenCL's embedded profile. */
} Environment;

enum { ENVIRONMENT_COUNT = WHORL_ENV_OPENGL_4_5 + 1 };

/* The default environment stands for a value that is none. */
const Environment *environment_of(WhorlEnv env);

/* One thing that lets a client's device take a capability or an extension. Names are offsets into grammar_text. */
typedef struct Enabler {
    uint32_t name, structure;
    uint16_t entry;
    uint8_t client, client_version, type; /* A Client, its first version that has this, and a WhorlEnablerType. */
} Enabler;

#pragma GCC visibility push(hidden)
extern const Enabler grammar_enablers[];
extern const uint32_t grammar_enabler_count;
#pragma GCC visibility pop

/* The entry's `index`th enabler in the environment, or NULL. */
const Enabler *environment_enabler(WhorlEnv env, const Entry *entry, size_t index);

/* Whether a module for the environment may use what the entry names, on a device with every option. */
bool environment_allows(WhorlEnv env, const Entry *entry);

static inline WhorlKind public_kind(Kind kind)
{
    return (WhorlKind)grammar_public_kinds[kind];
}

/* A version of the grammar as a module's header holds it; 0 for NO_VERSION. */
static inline uint32_t version_of_minor(uint32_t minor)
{
    return minor == NO_VERSION ? 0 : WHORL_SPIRV_VERSION(1, minor);
}

static inline uint32_t version_minor(uint32_t version)
{
    return version >> 8 & 0xff;
}

#endif
