/* The call graph, and an order of functions in which callees come first: Kahn's topological sort, which leaves over the
 * functions that reach a cycle. */
#include "spirv/analysis/calls.h"

#include <assert.h>

static Digraph find_callees(Arena *arena, const Functions *functions)
{
    size_t most = 0;
    EACH_FUNCTION(function, functions)
        most += function->call_count;
    uint32_t *first = NEW_UNSET(arena, uint32_t, (size_t)functions->count + 1), count = 0;
    uint32_t *targets = NEW_UNSET(arena, uint32_t, most), *last_caller = NEW_ARRAY(arena, uint32_t, functions->count);
    EACH_FUNCTION(caller, functions) {
        first[caller->index] = count;
        for (uint32_t i = 0; i < caller->call_count; i++) {
            const Function *callee = function_by_id(functions, caller->calls[i][FunctionCall_Function]);
            if (callee && last_caller[callee->index] != caller->index + 1) {
                last_caller[callee->index] = caller->index + 1;
                targets[count++] = callee->index;
            }
        }
    }
    first[functions->count] = count;
    return (Digraph){functions->count, first, targets};
}

CallGraph call_graph_of(Arena *arena, const Functions *functions)
{
    uint32_t *order = NEW_UNSET(arena, uint32_t, functions->count), placed = 0;
    uint32_t *waiting = NEW_UNSET(arena, uint32_t, functions->count); /* For how many callees. */
    CallGraph graph = {.callees = find_callees(arena, functions), .order = order};
    graph.callers = digraph_reversed(arena, &graph.callees);
    for (uint32_t function = 0; function < functions->count; function++) {
        waiting[function] = edge_count(&graph.callees, function);
        if (waiting[function] == 0)
            order[placed++] = function;
    }
    for (uint32_t at = 0; at < placed; at++) {
        EACH_EDGE(caller, &graph.callers, order[at]) {
            if (--waiting[caller] == 0)
                order[placed++] = caller;
        }
    }
    graph.acyclic_count = placed;
    for (uint32_t function = 0; function < functions->count; function++) {
        if (waiting[function])
            order[placed++] = function;
    }
    assert(placed == functions->count);
    return graph;
}

bool *functions_reached(Arena *arena, const CallGraph *graph, uint32_t root)
{
    bool *reached = NEW_ARRAY(arena, bool, graph->callees.count);
    uint32_t *stack = NEW_UNSET(arena, uint32_t, graph->callees.count), depth = 0;
    reached[root] = true;
    stack[depth++] = root;
    while (depth) {
        uint32_t caller = stack[--depth];
        EACH_EDGE(callee, &graph->callees, caller) {
            if (!reached[callee])
                stack[depth++] = callee;
            reached[callee] = true;
        }
    }
    return reached;
}
