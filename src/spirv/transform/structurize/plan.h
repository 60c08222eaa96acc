/* The shape that a function is to take: its new blocks, called steps, and how each ends. */
#ifndef WHORL_SPIRV_TRANSFORM_STRUCTURIZE_PLAN_H
#define WHORL_SPIRV_TRANSFORM_STRUCTURIZE_PLAN_H

#include "spirv/analysis/cfg.h"

typedef enum StepEnding {
    STEP_UNREACHABLE,
    STEP_BRANCH,     /* To `next`. */
    STEP_TERMINATOR, /* The block's own, with each edge led to its step. */
    STEP_GUARD,      /* To `next` if the key is one of `key_count` from `first_key`, else to `otherwise`. */
} StepEnding;

typedef struct Step {
    uint32_t block; /* Whose instructions it holds, or NO_NODE. */
    uint32_t edge;  /* For a case of a switch: the edge whose key it stores. Else NO_NODE. */
    StepEnding ending;
    uint32_t next, otherwise, first_key, key_count;
    uint32_t merge, continue_target; /* Steps, or NO_NODE. */
    uint32_t loop_block;             /* For a loop's header: the block that gives its controls. */
} Step;

typedef struct PlannedEdge {
    uint32_t step; /* Where it leads, if its source ends in STEP_TERMINATOR. */
    uint32_t key;  /* Its target's. */
    bool is_keyed; /* It passes a guard, so it must store the key. */
    uint32_t link; /* For the planner's lists. */
} PlannedEdge;

typedef struct StructurePlan {
    VEC(Step) steps;
    Words order;        /* The steps that are used, each after those that dominate it. Step 0 is the entry. */
    PlannedEdge *edges; /* By the edge's place in the graph's `targets`. */
} StructurePlan;

/* No edge may lead to the entry block. */
StructurePlan plan_structure(Arena *arena, const Module *module, const Cfg *cfg);

#endif
