/* The extensions that a lifted module may use. */
#ifndef WHORL_LLVM_LIFT_EXTENSIONS_H
#define WHORL_LLVM_LIFT_EXTENSIONS_H

#include "llvm/lift/legalize/legalize.h"

/* Those that the IR's metadata names, changed by a list such as "+all,-SPV_KHR_abort", which may be NULL. */
ExtensionBits lift_allowed_extensions(Job *job, const LirModule *lir, const char *list);

#endif
