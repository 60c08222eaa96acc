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
    uint32_t module_index;
    struct Reflection **parts; /* Of a pipeline, which has none of the other fields: one for each module. */
    const Annotations *annotations;
    const Constants *constants;
    const Layouts *layouts;
    Functions functions;
    const uint32_t *stages;
    Describer describer;
    bool is_kernel;
    WhorlVariable **variable_at; /* These three are by slot. */
    WhorlTypeInfo **type_at;
    uint32_t *location_counts;
    VEC(WhorlTypeInfo *) types;
    VEC(const WhorlStruct *) structs;
    uint32_t finished_types;
    uint64_t interface_members;
} Reflection;

typedef VEC(const WhorlVariable *) Variables;

/* reflect.c */
Reflection *reflect(Job *job, const Module *module);
/* The same as one of several, in an arena that they share. */
Reflection *reflect_part(Job *job, Arena *arena, const Module *module, uint32_t module_index);
/* With what all kinds of variable have. */
WhorlVariable *new_reflected_variable(Reflection *r, Id id, Id type, uint32_t storage_class);
/* "storage_buffer" and the like. */
const char *descriptor_name(WhorlDescriptorType type);
/* Makes the result's push ranges from its push constants. */
void reflect_push_ranges(Reflection *r);

/* reflect_types.c */
void count_locations(Reflection *r, Inst type);
/* Its `element`, and its struct's members, are filled in by finish_types. */
const WhorlTypeInfo *reflect_type(Reflection *r, Id type);
/* The struct inside a type's arrays, or NULL. */
const WhorlStruct *reflect_struct_in(Reflection *r, Id type);
void finish_types(Reflection *r);

/* reflect_interface.c */
Variables reflect_interface(Reflection *r, const EntryPoint *entry, uint32_t storage_class);

/* pipeline.c */
Reflection *reflect_pipeline(Job *job, const Module *const *modules, size_t count);
/* For a message: the variable's name, or else its block's or its id. */
const char *pipeline_name(const Reflection *pipeline, const WhorlVariable *variable);
Place pipeline_place(const Reflection *pipeline, const WhorlVariable *variable);

/* pipeline_interfaces.c */
/* Reports each input that the stage before does not feed. */
void match_interfaces(Job *job, const Reflection *pipeline);

static inline const char *reflection_keep(Reflection *r, Str text)
{
    return arena_copy_str(r->arena, text).data;
}

#endif
