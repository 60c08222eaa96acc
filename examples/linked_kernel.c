/* Runs a shader that was compiled beforehand, in a program that has no LLVM.
 *
 *     whorl compile collatz.spv -o steps.o --header steps.h --name steps
 *     cc linked_kernel.c steps.o -I. -lwhorl -lsleef -lm
 */
#include "collatz.h"
#include "steps.h"

int main(void)
{
    WhorlContext *context = whorl_context_new(NULL);
    if (!context)
        return 1;
    WhorlKernel *kernel = NULL;
    require(context, steps_load(context, &kernel));
    print_longest_sequence(context, kernel, NULL, 1);
    whorl_kernel_free(kernel);
    whorl_context_free(context);
    return 0;
}
