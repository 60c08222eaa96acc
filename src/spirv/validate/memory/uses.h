/* Who uses the global variables and the built-ins, directly or through other globals and calls. */
#ifndef WHORL_SPIRV_VALIDATE_MEMORY_USES_H
#define WHORL_SPIRV_VALIDATE_MEMORY_USES_H

#include "spirv/validate/memory/state.h"

/* Further bits of a Reach's models. */
enum {
    USED_OUTSIDE_MESH_EXT = 1 << 20, /* By a function that no MeshEXT entry point reaches, if any does at all. */
    USED_WITHOUT_DEPTH_REPLACING = 1 << 21,
    USED_WITH_FAST_MATH_DEFAULT = 1 << 22,
};

typedef struct Reach {
    ModelSet models;              /* Of the entry points that use it. */
    ModelSet as_input, as_output; /* Those that use it in that storage class. */
    StorageSet storage;           /* Its own, and those of the pointer types and variables made of it. */
} Reach;

/* Of an instruction in a function; or of a global that is a variable, has a built-in, or has a decoration on how floats
 * are computed. check_uses must have run. */
Reach reach_of(Checker *c, Inst inst);

/* Whether an entry point that uses the variable must list it. */
static inline bool is_interface_variable(const Checker *c, Inst variable)
{
    return c->minor >= 4 || storage_in(variable[Variable_StorageClass], IN_INPUT_OR_OUTPUT);
}

typedef VEC(Inst) VariableList;

/* Replaces `variables` by the interface variables and push constants that the function uses. */
void find_used_variables(Checker *c, const Function *function, VariableList *variables);

/* The rules that the walk applies at each use. */
void check_pointer_use(Checker *c, Inst inst, uint32_t operand);
void check_pointer_result(Checker *c, Inst inst);
void check_rounded_use(Checker *c, Inst inst, uint32_t operand);
void check_group_use(Checker *c, Inst inst, uint32_t operand);
/* The execution models that may use a storage class, and the rule that says so. */
ModelSet storage_models(const Checker *c, uint32_t storage, const char **rule);

#endif
