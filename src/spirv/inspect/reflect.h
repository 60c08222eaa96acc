/* A module's reflection, with the analyses from which it was made. */
#ifndef WHORL_SPIRV_INSPECT_REFLECT_H
#define WHORL_SPIRV_INSPECT_REFLECT_H

#include "spirv/analysis/layout.h"
#include "spirv/asm/describe.h"
#include "spirv/inspect/usage.h"

#include <whorl/reflect.h>

typedef struct Reflection {
    WhorlReflection result; /* First, so that the caller's pointer is this struct's. */
    Arena *arena;           /* Owns the result. */

    /* These last only as long as the job. */
    const Module *module;
    const Annotations *annotations;
    const Constants *constants;
    const Layouts *layouts;
    Functions functions;
    const uint32_t *stages;
    Describer describer;
    bool is_kernel;
    void **made; /* By slot: a type's text is in `type_texts`, and its WhorlStruct or a WhorlVariable here. */
    const char **type_texts;
    VEC(WhorlStruct *) structs;
} Reflection;

Reflection *reflect(Job *job, const Module *module);

#endif
