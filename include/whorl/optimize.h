/* The optimizer. docs/optimizing.md says what it does, and what it keeps. */
#ifndef WHORL_OPTIMIZE_H
#define WHORL_OPTIMIZE_H

#include <whorl/validate.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WhorlOptimizeOptions {
    size_t size;
    /* The input is always validated, since the optimizer relies on the rules. With NULL that is under its own version,
     * and without checking the layout of blocks. */
    const WhorlValidateOptions *validation;

    bool for_size;   /* As spirv-opt's -Os. Otherwise as its -O. */
    bool inline_all; /* Large functions with several calls too, as far as the budget of whorl/limits.h goes. */
    /* The module need only be valid under WHORL_BEFORE_HLSL_LEGALIZATION, and resources are to be traced to their
     * bindings. Where the shader chooses one at run time that cannot be done, and the result is not valid for Vulkan
     * either. */
    bool legalize_hlsl;

    /* What stays though nothing uses it: resources, all that an entry point lists, and constants with a SpecId. */
    bool preserve_bindings, preserve_interface, preserve_spec_constants;

    /* For finding a fault: is given the module as it is after each pass that changes a function. The module lasts only
     * for the call, which must not use the optimizer's context. This takes time that grows with the square of the size.
     */
    void (*trace)(void *user, const char *pass, const WhorlModule *module);
    void *trace_user;
} WhorlOptimizeOptions;

/* Gives a new module that means the same and needs no more of a device. It owes nothing to the input, and is freed with
 * whorl_module_free. The same input gives the same words. `options` may be NULL. */
WHORL_API WhorlStatus whorl_optimize(WhorlContext *context, const WhorlModule *module,
                                     const WhorlOptimizeOptions *options, WhorlModule **result);

#ifdef __cplusplus
}
#endif

#endif
