/* Watching the passes on LIR, to find the one that goes wrong. */
#ifndef WHORL_LLVM_LIR_TRACE_H
#define WHORL_LLVM_LIR_TRACE_H

#include "llvm/lir/lir.h"

/* Does nothing unless the module has a `trace`. Then it writes the function there, or all functions if that is NULL,
 * and verifies their types, control flow and dominance. A fault ends the job, and names the pass. */
void lir_trace(const LirModule *module, const LirFunction *function, const char *pass);

#endif
