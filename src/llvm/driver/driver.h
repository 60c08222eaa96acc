/* From a module to the LIR that an OpenCL driver takes, as `llvm-spirv -r` writes it. docs/translate.md describes it.
 */
#ifndef WHORL_LLVM_DRIVER_DRIVER_H
#define WHORL_LLVM_DRIVER_DRIVER_H

#include "spirv/module/module.h"
#include "llvm/lir/lir.h"

#include <whorl/llvm.h>

/* As lower_module, by the options' `builtins` and `features`. With neither, it gives just what that does. */
LirModule *lower_for_driver(Arena *arena, const Module *module, const WhorlLlvmWriteOptions *options);

#endif
