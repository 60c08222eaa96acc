/* IR that is meant for LLVM's own SPIR-V back end, as clang emits it for HLSL and for `__builtin_spirv_*`, brought into
 * the form that the rest of the lifter reads. docs/hlsl.md says what it becomes. */
#ifndef WHORL_LLVM_LIFT_BACKEND_BACKEND_H
#define WHORL_LLVM_LIFT_BACKEND_BACKEND_H

#include "llvm/lift/legalize/legalize.h"

#define BACKEND_PREFIX "llvm.spv."

/* Whether clang has marked a function as an entry point of HLSL. */
bool backend_has_entries(const LirModule *module);
/* Before legalize_prepare: states those in the metadata that the lifter reads. */
void backend_state_entries(LirLegalizer *l);
/* After it: all the rest. */
void backend_translate(LirLegalizer *l);

/* The description of a target("spirv.Type", ...), or NULL for any other type. */
const LirMeta *backend_describe_inline_type(LirModule *module, LirType type);

#endif
