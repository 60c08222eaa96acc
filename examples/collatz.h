/* What the examples that run a kernel share: one dispatch of the shader of build_shader.c. */
#ifndef EXAMPLE_COLLATZ_H
#define EXAMPLE_COLLATZ_H

#include "files.h"

#include <whorl/run.h>

enum { WORKGROUP_SIZE = 64, NUMBER_COUNT = 64 * WORKGROUP_SIZE };

static inline void print_longest_sequence(WhorlContext *context, const WhorlKernel *kernel, WhorlPool *pool,
                                          uint32_t first)
{
    uint32_t numbers[NUMBER_COUNT], longest = 0;
    for (uint32_t i = 0; i < NUMBER_COUNT; i++)
        numbers[i] = first + i;

    WhorlBinding binding = {.set = 0, .binding = 0, .data = numbers, .size = sizeof numbers};
    WhorlDispatch dispatch = {.size = sizeof dispatch,
                              .groups = {NUMBER_COUNT / WORKGROUP_SIZE},
                              .bindings = &binding,
                              .binding_count = 1,
                              .pool = pool};
    require(context, whorl_dispatch(context, kernel, &dispatch));

    for (uint32_t i = 0; i < NUMBER_COUNT; i++)
        longest = numbers[i] > numbers[longest] ? i : longest;
    printf("%u takes %u steps\n", first + longest, numbers[longest]);
}

#endif
