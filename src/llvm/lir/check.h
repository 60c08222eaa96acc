/* The rules of LIR's types. LLVM's C API checks nothing as it builds, and may crash on what breaks them. */
#ifndef WHORL_LLVM_LIR_CHECK_H
#define WHORL_LLVM_LIR_CHECK_H

#include "llvm/lir/lir.h"

typedef struct LirFault {
    const char *message; /* NULL if there is no fault. */
    uint32_t word;       /* That of the value at fault, or 0. */
} LirFault;

/* The first type, constant or instruction that is ill-formed. Dominance is left to LLVM's verifier. */
LirFault lir_check(Arena *arena, const LirModule *module);

#endif
