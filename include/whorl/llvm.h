/* LLVM IR, both ways. These functions are in libwhorl-llvm, which needs LLVM 22 or later.
 *
 * They share LLVM's global state with the rest of the process, and LLVM takes its memory from malloc, not from the
 * context's allocator. Threads may call them at once, each with a context of its own. */
#ifndef WHORL_LLVM_H
#define WHORL_LLVM_H

#include <whorl/target.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Promises of the caller that save time, as bits for the options' `promises`. */
typedef enum WhorlLlvmPromise {
    /* The process ends soon. LLVM's memory, which takes a tenth of the time to free, is then never freed. */
    WHORL_LLVM_EXITS_SOON = 1,
    /* The module to write has passed whorl_validate, which checks of its code all that LLVM's verifier would. Then the
     * verifier sees only the declarations. */
    WHORL_LLVM_VALIDATED = 2,
} WhorlLlvmPromise;

typedef struct WhorlLlvmWriteOptions {
    size_t size;
    bool bitcode; /* Else text. */
    uint64_t promises;
} WhorlLlvmWriteOptions;

/* Writes a module of any execution model as LLVM IR. An invalid module gives an error, or IR that LLVM verifies.
 * What has no form in LLVM IR, such as a tensor graph, gives WHORL_UNSUPPORTED. */
WHORL_API WhorlStatus whorl_llvm_write(WhorlContext *context, const WhorlModule *module,
                                       const WhorlLlvmWriteOptions *options, WhorlSink sink);

typedef struct WhorlLlvmReadOptions {
    size_t size;
    /* Bounds the SPIR-V version and the capabilities. By default the module gets the lowest version that serves. */
    WhorlEnv env;
    /* The extensions that may be used, as in "+all,-SPV_KHR_bit_instructions". Those that the IR's own metadata names
     * are allowed too. A name that whorl does not know is a warning. */
    const char *extensions;
    uint64_t promises;
} WhorlLlvmReadOptions;

/* Reads LLVM IR, as text or bitcode, into a module that the caller frees. It is not validated.
 *
 * Give it trusted IR only: LLVM's readers can crash the process on damaged input. */
WHORL_API WhorlStatus whorl_llvm_read(WhorlContext *context, WhorlInput input, const WhorlLlvmReadOptions *options,
                                      WhorlModule **module);

#ifdef __cplusplus
}
#endif

#endif
