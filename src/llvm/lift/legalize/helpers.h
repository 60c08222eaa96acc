/* Functions that an expansion adds to the module. */
#ifndef WHORL_LLVM_LIFT_LEGALIZE_HELPERS_H
#define WHORL_LLVM_LIFT_LEGALIZE_HELPERS_H

#include "llvm/lift/legalize/legalize.h"

/* That of a function which takes these arguments. */
LirType legal_signature(const LirLegalizer *l, LirType result, LirValue *const *arguments, uint32_t count);

/* Calls an internal function that holds a loop or a branch, so that the caller's block need not be split. `define`
 * writes its body, once for each name and signature. It gives the type that `original` has. */
typedef void LegalHelper(LirBuilder *b, LirValue *const *parameters, const LirValue *original);
LirValue *legal_call_helper(LirLegalizer *l, LirBuilder *b, const char *name, LegalHelper *define,
                            const LirValue *original, LirValue *const *arguments, uint32_t count);

/* A loop that counts `index` from 0 to below `count`. Between the two calls the builder is in its body. */
typedef struct LegalLoop {
    LirBlock *before, *header, *exit;
    LirValue *index;
} LegalLoop;

LegalLoop legal_begin_loop(LirBuilder *b, LirValue *count);
void legal_end_loop(LirBuilder *b, const LegalLoop *loop);

#endif
