/* The rules of LIR's types. The passes and the writer of bitcode rely on them. */
#ifndef WHORL_LLVM_LIR_CHECK_H
#define WHORL_LLVM_LIR_CHECK_H

#include "llvm/lir/lir.h"

typedef struct LirFault {
    const char *message; /* NULL if there is no fault. */
    uint32_t word;       /* That of the value at fault, or 0. */
} LirFault;

/* The first type, constant or instruction that is ill-formed. Dominance is not checked. */
LirFault lir_check(Arena *arena, const LirModule *module);

#endif
