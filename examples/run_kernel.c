/* Compiles the shader of build_shader.c once, and dispatches it twice on all cores. It needs libwhorl-llvm.
 *
 *     run_kernel collatz.spv
 */
#include "collatz.h"

#include <whorl/compile.h>

int main(int count, char **arguments)
{
    WhorlContext *context = count == 2 ? whorl_context_new(NULL) : NULL;
    if (!context) {
        fputs("usage: run_kernel SHADER\n", stderr);
        return 2;
    }
    WhorlModule *module = load_module(context, arguments[1]);
    WhorlKernel *kernel = NULL;
    WhorlPool *pool = NULL;
    require(context, whorl_kernel_compile(context, module, NULL, &kernel));
    require(context, whorl_pool_new(context, 0, &pool));
    print_longest_sequence(context, kernel, pool, 1);
    print_longest_sequence(context, kernel, pool, 1 + NUMBER_COUNT);
    whorl_pool_free(pool);
    whorl_kernel_free(kernel);
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
