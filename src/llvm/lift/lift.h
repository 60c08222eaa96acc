/* From LIR that was read from LLVM to a module. docs/llvm.md says what is taken and what it becomes. */
#ifndef WHORL_LLVM_LIFT_LIFT_H
#define WHORL_LLVM_LIFT_LIFT_H

#include "spirv/module/module.h"
#include "llvm/lir/lir.h"

#include <whorl/llvm.h>

/* Attachments by which LLVM's reader tells the lifter what LIR has no field for. */
#define LIFT_SYMBOL "whorl.symbol"           /* Of an intrinsic's call: its whole name, if it may become an import. */
#define LIFT_ERROR_BOUND "whorl.error_bound" /* Of a call of llvm.fpbuiltin: its "fpbuiltin-max-error", as a float. */
#define LIFT_ASSEMBLY "whorl.assembly"       /* Of a declaration that stands for inline assembly. */
enum { LIFT_ASSEMBLY_TEXT, LIFT_ASSEMBLY_CONSTRAINTS, LIFT_ASSEMBLY_HAS_EFFECTS };
/* An attribute of a function with hidden visibility. */
#define LIFT_HIDDEN "whorl.hidden"
/* SYCL's own. */
#define LIFT_CACHE_CONTROLS "spirv.DecorationCacheControlINTEL"
/* clang's, for HLSL's [branch] and [flatten]. */
#define LIFT_SELECTION_HINT "hlsl.controlflow.hint"

typedef struct LiftOptions {
    WhorlLlvmReadOptions read;
    /* May be NULL. For a message, it gives "in @f, at `...`" for the input's instruction of this number, which is the
     * `word` of those that were made for it. */
    const char *(*describe)(void *input, uint32_t number);
    void *input;
} LiftOptions;

/* The LIR is used up. The module has an arena of its own, and is not validated. */
const Module *lift_module(Job *job, LirModule *lir, const LiftOptions *options);

#endif
