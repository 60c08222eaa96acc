/* A module's ids, types and instructions as a person knows them, for diagnostics.
 *
 * Nothing is computed until it is asked for, so a Describer costs nothing on a module with no error. All of it is safe
 * on any module, and the strings last as long as the job. */
#ifndef WHORL_SPIRV_ASM_DESCRIBE_H
#define WHORL_SPIRV_ASM_DESCRIBE_H

#include "spirv/module/module.h"

typedef struct Describer {
    Job *job;
    const Module *module;
    struct IdNames *names;
    VEC(struct LineChange) lines;
} Describer;

static inline Describer describer_of(Job *job, const Module *module)
{
    return (Describer){.job = job, .module = module};
}

/* "%count": its name in the text, or else the one that `whorl dis` gives it. */
COLD const char *describe_id(Describer *d, Id id);
/* "u32", "vec3<f32>", "mat4x4<f32>", "array<u32, 8>", "ptr<Function, f32>", "image<2D, f32>", "struct %Light". */
COLD const char *describe_type(Describer *d, Id type);
/* The same after its article: "a u32", "an f32". */
COLD const char *describe_a_type(Describer *d, Id type);

/* For an id that is not defined: "; did you mean %count?", or "". */
COLD const char *describe_suggestion(Describer *d, Id id);

/* The place of the operand at an instruction's word `index`, or with 0 of the whole instruction. In a binary it comes
 * with the instruction as text, and the source line where the module has one. */
COLD Place describe_place(Describer *d, Inst inst, uint32_t index);
/* Adds the note "%id is defined here", if it is defined. */
COLD void note_definition(Describer *d, Id id);

#endif
