/* Compiling a compute shader or an OpenCL kernel for the CPU. These functions are in libwhorl-llvm: what
 * <whorl/llvm.h> says of LLVM's state and memory holds for them too. */
#ifndef WHORL_COMPILE_H
#define WHORL_COMPILE_H

#include <whorl/image.h>
#include <whorl/validate.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WhorlCompileOptions {
    size_t size;
    const char *entry; /* Needed if the module has several that compute. */
    /* For a kernel that states no size; a 0 after the first stands for 1. It must agree with a size that is stated. */
    uint32_t local_size[3];
    const WhorlSpecBits *specs;
    size_t spec_count;
    /* A power of two up to 64. By default the module's own, or else the floats that a vector register holds. */
    uint32_t subgroup_size;
    /* Stop at an access out of bounds, a data race, a divergent barrier, an uninitialized value, an undefined division
     * or unreachable code. Such a kernel is far slower. From whorl_kernel_compile, it needs its module for as long as
     * it lives. */
    bool check;
    bool large_buffers;                     /* Allow buffers of 2 GiB or more, at some cost in speed. */
    const WhorlValidateOptions *validation; /* The module is always validated. */
    /* For work on whorl itself: takes its intermediate code after each pass, which is then also verified. */
    WhorlSink dump;
    /* The CPU takes only their formats, and a device their sizes too. An image that has none has the format that the
     * module states, or else four channels of 32 bits. */
    const WhorlImage *images;
    size_t image_count;
    const WhorlSampler *samplers;
    size_t sampler_count;
} WhorlCompileOptions;

/* Compiles for this host. For a trap in LLVM IR to end a dispatch, read the IR with the extension SPV_KHR_abort.
 * Free the kernel with whorl_kernel_free. What cannot run on a CPU, such as a ray query, gives
 * WHORL_UNSUPPORTED. */
WHORL_API WhorlStatus whorl_kernel_compile(WhorlContext *context, const WhorlModule *module,
                                           const WhorlCompileOptions *options, WhorlKernel **kernel);

typedef enum WhorlCodeForm {
    WHORL_CODE_OBJECT = 0,
    WHORL_CODE_ASSEMBLY = 1,
    WHORL_CODE_LLVM = 2,
} WhorlCodeForm;

typedef struct WhorlObjectOptions {
    size_t size;
    /* The start of each name that the object and the header define: a C identifier. By default "kernel". */
    const char *name;
    /* "native", the default; or one of "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4" and the common models by LLVM's
     * names; or "generic" on any host. */
    const char *cpu;
    WhorlCodeForm form;
} WhorlObjectOptions;

/* Writes the same code for a program to link, with libwhorl and SLEEF, and a C header for it unless `header.write` is
 * NULL. */
WHORL_API WhorlStatus whorl_kernel_write(WhorlContext *context, const WhorlModule *module,
                                         const WhorlCompileOptions *options, const WhorlObjectOptions *object_options,
                                         WhorlSink object, WhorlSink header);

#ifdef __cplusplus
}
#endif

#endif
