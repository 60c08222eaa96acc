/* The static call graph. Its nodes are indexes of functions, and it is safe on any module. */
#ifndef WHORL_SPIRV_ANALYSIS_CALLS_H
#define WHORL_SPIRV_ANALYSIS_CALLS_H

#include "spirv/analysis/cfg.h"

typedef struct CallGraph {
    /* By OpFunctionCall. An edge stands once, and a call of what is no function makes none. */
    Digraph callees, callers;
    /* Every function, each after those that it calls. Only the last `count - acyclic_count` cannot be put so, because
     * they are recursive or call a function that is. */
    const uint32_t *order;
    uint32_t acyclic_count;
} CallGraph;

CallGraph call_graph_of(Arena *arena, const Functions *functions);

/* For each function, whether it is `root` or is called from it, directly or not. */
bool *functions_reached(Arena *arena, const CallGraph *graph, uint32_t root);

#endif
