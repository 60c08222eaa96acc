/* Whether a shader may write through a pointer, and whether what it points to may change. */
#ifndef WHORL_LLVM_LIFT_LEGALIZE_WRITABLE_H
#define WHORL_LLVM_LIFT_LEGALIZE_WRITABLE_H

#include "llvm/lir/lir.h"

/* Each holds if it may be so for any of the memory that the pointer may reach. */
enum { LEGAL_READ_ONLY = 1, LEGAL_CHANGES = 2 };

/* The caller sets the first two fields. The others are filled on first use. */
typedef struct Writables {
    Arena *arena;
    const LirModule *module;
    bool is_surveyed;
    Map of_types, of_bindings, of_spaces, of_pointers;
} Writables;

uint32_t legal_writability(Writables *w, const LirValue *pointer);

#endif
