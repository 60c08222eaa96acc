/* From LIR to LLVM. */
#ifndef WHORL_BRIDGE_WRITE_H
#define WHORL_BRIDGE_WRITE_H

#include "llvm/lir/lir.h"

#include <llvm-c/Types.h>

/* The new module belongs to the context, which frees it if the job fails. It has the LIR's triple and data layout, and
 * debug information if the LIR has files. Blocks that are not reached are left out.
 *
 * The LIR must pass lir_check, and hold no LIR_SPIRV. A LIR_INTRINSIC's alignment is that of its pointer operands. */
LLVMModuleRef llvm_from_lir(Job *job, LLVMContextRef context, const LirModule *lir);

/* The same in two steps. Between them the module is whole, but each function's body is one `unreachable`. */
typedef struct LlvmWriter LlvmWriter;
LlvmWriter *llvm_write_symbols(Job *job, LLVMContextRef context, const LirModule *lir, LLVMModuleRef *module);
void llvm_write_bodies(LlvmWriter *w);

#endif
