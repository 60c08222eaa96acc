/* The one way into LLVM: it parses the bitcode that llvm/bitcode writes. */
#ifndef WHORL_BRIDGE_WRITE_H
#define WHORL_BRIDGE_WRITE_H

#include "llvm/bitcode/bitcode.h"

#include <llvm-c/Types.h>

/* The module belongs to the context. If LLVM refuses it, the result is NULL and `*reason` lasts as long as the job. */
LLVMModuleRef llvm_parse(Job *job, LLVMContextRef context, Str bitcode, bool verifies, const char **reason);

#endif
