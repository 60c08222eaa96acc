/* What each target environment is. */
#ifndef WHORL_GRAMMAR_ENVIRONMENT_H
#define WHORL_GRAMMAR_ENVIRONMENT_H

#include "grammar/grammar.h"

#include <whorl/target.h>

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

/* Whether a module for the environment may use what the entry names, on a device with every option. */
bool environment_allows(WhorlEnv env, const Entry *entry);

static inline uint32_t version_minor(uint32_t version)
{
    return version >> 8 & 0xff;
}

#endif
