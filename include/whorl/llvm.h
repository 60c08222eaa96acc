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
    /* The module to write has passed whorl_validate, so LLVM's verifier need not run. */
    WHORL_LLVM_VALIDATED = 2,
} WhorlLlvmPromise;

/* What a kernel calls for the instructions that LLVM lacks. A shader's calls are always SPIR-V friendly. */
typedef enum WhorlLlvmBuiltins {
    WHORL_LLVM_SPIRV_FRIENDLY = 0, /* __spirv_ControlBarrier, __spirv_ocl_sin, ... */
    /* OpenCL C's functions, where it has one, as a driver's library defines them. Images and events are pointers. */
    WHORL_LLVM_OPENCL_1_2 = 1,
    WHORL_LLVM_OPENCL_2_0 = 2, /* The same, but atomics, barriers and fences state their order and scope. */
} WhorlLlvmBuiltins;

/* Bits for the options' `features`. */
typedef enum WhorlLlvmFeature {
    /* In writing: specialization constants become their defaults. For other values, call whorl_specialize first. */
    WHORL_LLVM_FOLD_SPEC_CONSTANTS = 1,
    /* In writing: a kernel reads built-in variables by calls, such as get_global_id. */
    WHORL_LLVM_VARIABLES_AS_CALLS = 2,
    /* In writing: a kernel has !kernel_arg_name. */
    WHORL_LLVM_ARGUMENT_NAMES = 4,
    /* Both ways: strings in the module carry !kernel_arg_type and !kernel_arg_type_qual as the source has them. */
    WHORL_LLVM_ARGUMENT_TYPE_STRINGS = 8,
    /* In reading: `env` only bounds the version, and the module gets the lowest that serves. */
    WHORL_LLVM_LOWEST_VERSION = 16,
    /* In reading: llvm.fmuladd is a product and a sum that may be fused, and not one instruction. */
    WHORL_LLVM_SPLIT_MULTIPLY_ADD = 32,
    /* In reading: a kernel's debug information is NonSemantic.Shader.DebugInfo.100, not OpenCL.DebugInfo.100. */
    WHORL_LLVM_NON_SEMANTIC_DEBUG = 64,
} WhorlLlvmFeature;

/* With WHORL_LLVM_OPENCL_1_2, this is what `llvm-spirv -r` does by default. */
#define WHORL_LLVM_FOR_A_DRIVER (WHORL_LLVM_FOLD_SPEC_CONSTANTS | WHORL_LLVM_VARIABLES_AS_CALLS)

typedef struct WhorlLlvmWriteOptions {
    size_t size;
    bool bitcode; /* LLVM 17's, as whorl_write_bitcode writes it with no LLVM; else text. */
    uint64_t promises;
    uint64_t features;
    WhorlLlvmBuiltins builtins;
} WhorlLlvmWriteOptions;

/* Writes a module of any execution model as LLVM IR. An invalid module gives an error, or IR that LLVM verifies.
 * What has no form in LLVM IR, such as a tensor graph, gives WHORL_UNSUPPORTED. */
WHORL_API WhorlStatus whorl_llvm_write(WhorlContext *context, const WhorlModule *module,
                                       const WhorlLlvmWriteOptions *options, WhorlSink sink);

/* Whether a driver may fuse a kernel's products and sums. */
typedef enum WhorlLlvmContraction {
    WHORL_LLVM_CONTRACT_AS_FLAGGED = 0, /* Where the IR's `contract` flags let it. */
    WHORL_LLVM_CONTRACT_NEVER = 1,
    WHORL_LLVM_CONTRACT_ALWAYS = 2,
} WhorlLlvmContraction;

typedef struct WhorlLlvmReadOptions {
    size_t size;
    /* Bounds the SPIR-V version and the capabilities. By default the module gets the lowest version that serves. */
    WhorlEnv env;
    /* The extensions that may be used, as in "+all,-SPV_KHR_bit_instructions". Those that the IR's own metadata names
     * are allowed too. A name that whorl does not know is a warning. */
    const char *extensions;
    uint64_t promises;
    uint64_t features;
    /* An intrinsic that whorl cannot translate becomes an import if its name starts with one of these prefixes, as in
     * "llvm.genx.,llvm.nvvm.". "" stands for every name, and NULL for none. */
    const char *imported_intrinsics;
    WhorlLlvmContraction contraction;
    /* For finding a fault in whorl: if this has a `write`, the code goes there after each pass, and is verified. */
    WhorlSink dump;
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
