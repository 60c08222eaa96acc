/* From LIR that was read from LLVM to a module. docs/llvm.md says what is taken and what it becomes. */
#ifndef WHORL_LLVM_LIFT_LIFT_H
#define WHORL_LLVM_LIFT_LIFT_H

#include "spirv/module/module.h"
#include "llvm/lir/lir.h"

#include <whorl/target.h>

/* `extensions` is NULL or a list such as "+all,-SPV_KHR_abort". The LIR is used up. The module has an arena of its own,
 * and is not validated. */
const Module *lift_module(Job *job, LirModule *lir, WhorlEnv env, const char *extensions);

#endif
