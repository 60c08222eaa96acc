/* SPIR-V 2.11: whether a function's control flow is structured, and if not, where. It takes linear time. */
#ifndef WHORL_SPIRV_ANALYSIS_STRUCTURE_H
#define WHORL_SPIRV_ANALYSIS_STRUCTURE_H

#include "spirv/analysis/constructs.h"

typedef enum FlowFaultKind {
    FLOW_SOUND,
    /* Of any function. */
    FLOW_BEFORE_DOMINATOR, /* `block` stands before its dominator `other`. */
    FLOW_SHARED_MERGE,     /* The headers `block` and `other` have one merge block. */
    /* Of the header `block`. */
    FLOW_MERGE_NOT_DOMINATED,
    FLOW_CONTINUE_NOT_DOMINATED,
    FLOW_TOO_DEEP,
    FLOW_NO_BACK_EDGE,
    /* Of the terminator of `block`. */
    FLOW_NO_SELECTION_MERGE,
    FLOW_END_IN_CONTINUE,
    /* Of the branch from `block` to `other`. */
    FLOW_NO_LOOP_MERGE,
    FLOW_SECOND_BACK_EDGE,
    FLOW_BACK_EDGE_OUTSIDE_CONTINUE,
    FLOW_STRAY_LATCH,
    FLOW_BAD_EXIT,
    FLOW_BAD_ENTRY,
    FLOW_BREAK_IN_CONTINUE,
    FLOW_CASE_OUTSIDE,
    FLOW_BAD_CASE_EXIT,
    FLOW_FALLS_TWICE,
    FLOW_FALLEN_INTO_TWICE,
    FLOW_CASE_ORDER,
} FlowFaultKind;

typedef struct FlowFault {
    FlowFaultKind kind;
    uint32_t block, other;
    const Construct *construct; /* The one whose rule is broken, or NULL. */
} FlowFault;

/* Whether each branch and merge instruction names blocks of the function, and no branch its first. */
bool function_has_sound_targets(const Functions *functions, const Function *function);

/* The first fault in a function that has sound targets. `cfg` has EDGES_BRANCHES. The first of these applies the rules
 * that kernels share with shaders, and the second, once those hold, the rest. */
FlowFault find_block_fault(Arena *arena, const Functions *functions, const Cfg *cfg);
FlowFault find_structure_fault(Arena *arena, const Functions *functions, const Cfg *cfg, uint32_t max_depth);

/* All three, at any depth. */
bool function_is_structured(Arena *arena, const Functions *functions, const Function *function);

#endif
