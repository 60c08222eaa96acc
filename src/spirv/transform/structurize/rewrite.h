/* What the two halves of rewriting a function share: laying out its steps, and then repairing its values. */
#ifndef WHORL_SPIRV_TRANSFORM_STRUCTURIZE_REWRITE_H
#define WHORL_SPIRV_TRANSFORM_STRUCTURIZE_REWRITE_H

#include "spirv/analysis/annotations.h"
#include "spirv/builder/builder.h"
#include "spirv/transform/structurize/plan.h"

typedef struct LaidStep {
    Id label;
    BuildNode *ending; /* Its merge instruction, or else its terminator. */
} LaidStep;

/* Of an id of the module as it was. */
typedef struct ValueHome {
    uint32_t step; /* Where it is defined, plus one; 0 outside the blocks of the functions that change. */
    Id variable;   /* Carries it to the steps that its own no longer dominates. */
    Id copy;       /* Its latest load or recomputation, and the label of the step that holds that. */
    Id copy_label;
} ValueHome;

typedef struct Rewriter {
    Builder *b;
    const Module *module;
    const Annotations *annotations;
    const Functions *functions;
    ValueHome *homes; /* By the module's slot. */

    /* Of the function at hand. */
    Arena *arena;
    Cfg cfg;
    StructurePlan plan;
    LaidStep *laid;                   /* By step. */
    uint32_t *step_of_block;          /* NO_NODE for a block that is not reached. */
    Digraph successors, predecessors; /* Of the steps. */
    Id key_variable;
    Words operands;
} Rewriter;

/* A new variable at the top of the function. */
Id structurize_variable(Rewriter *r, Id type);
/* Once the steps are laid out, makes phis and all other uses of values right for the new graph. */
void structurize_repair_values(Rewriter *r);

#endif
