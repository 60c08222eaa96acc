/* Writes LLVM 17's bitcode, which every later release reads too. It needs no LLVM. */
#ifndef WHORL_LLVM_BITCODE_BITCODE_H
#define WHORL_LLVM_BITCODE_BITCODE_H

#include "spirv/module/module.h"
#include "llvm/lir/check.h"

#include <whorl/llvm.h>

/* The bytes lie in `arena`. The LIR must pass lir_check, and hold no LIR_SPIRV. It loses the blocks that are not
 * reached, and gains constants and scopes. A LIR_INTRINSIC's alignment is that of its pointer operands. */
Str bitcode_of_lir(Arena *arena, LirModule *lir);

/* Lowers a module, valid or not, and writes that. What LLVM's verifier would refuse is an error. */
Str bitcode_of_module(Arena *arena, const Module *module, const WhorlLlvmWriteOptions *options);

#endif
