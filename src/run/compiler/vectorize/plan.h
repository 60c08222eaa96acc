/* The vectorizer's plan: how each value differs between lanes, and the path that a vector takes through the blocks.
 * Each depends on the other, so they are found together. */
#ifndef WHORL_RUN_COMPILER_VECTORIZE_PLAN_H
#define WHORL_RUN_COMPILER_VECTORIZE_PLAN_H

#include "run/compiler/scalar/loops.h"

typedef enum ShapeKind { SHAPE_UNKNOWN, SHAPE_LINEAR, SHAPE_VARYING } ShapeKind;

enum { ALL_BITS = 64 };

/* In a linear value, lane n holds lane 0's number plus n strides. That may be known only of the low bits, as after an
 * extension, which is enough for an offset that is cut to them again. */
typedef struct LaneShape {
    uint8_t kind;
    uint8_t bits;  /* For how many it holds; ALL_BITS if for all. */
    uint8_t zeros; /* How many of lane 0's low bits are zero. */
    int64_t stride;
} LaneShape;

static inline bool is_exact(LaneShape shape)
{
    return shape.kind == SHAPE_LINEAR && shape.bits == ALL_BITS;
}

static inline bool is_uniform(LaneShape shape)
{
    return is_exact(shape) && shape.stride == 0;
}

/* Blocks that lanes may be waiting at, by ascending position. Lists share their tails. */
typedef struct Waiting {
    uint32_t position;
    const struct Waiting *next;
} Waiting;

typedef struct Route {
    LirBlock *next[2];      /* Where the vector goes: by each target of a uniform branch, and else by the first. */
    LirBlock *skip;         /* If not NULL, where it goes instead of running the block with no active lane. */
    LirBlock *same_as;      /* An earlier block that has the same active lanes, or NULL. */
    bool blends;            /* Lanes may arrive by different edges. */
    bool may_be_empty;      /* It may run with no active lane. */
    bool keeps_parent;      /* All lanes that pass its parent come here. */
    const Waiting *waiting; /* Only those that began to wait in the block's own loop. */

    /* Of a loop's header. */
    bool diverges; /* Lanes may leave in different iterations. */
    const Waiting *outside, *exits;
} Route;

/* What the plan and the vectorizer know of an instruction. */
typedef struct VectorValue {
    LaneShape shape;
    bool used;
    LirValue *scalar, *vector; /* Lane 0 and all lanes; for a phi or a LIVE_OUT, the variables that hold them. */
    LirValue *usual;           /* Of a phi that blends: the value that its variable starts with, or NULL. */
} VectorValue;

typedef struct VectorPlan {
    Kernel *k;
    CpuLoops loops;
    Route *routes; /* By block id. */
    LIR_TABLE(VectorValue) values;
    bool changed;
} VectorPlan;

/* plan.c. It adds a LIVE_OUT for each value that leaves a loop. */
VectorPlan cpu_plan(Kernel *k);

/* width.c */
typedef struct CpuProfile {
    uint32_t registers;          /* That a vector is best made to span; 0 for scalar code. */
    uint32_t scattered_accesses; /* Those that are neither at one address nor contiguous. */
} CpuProfile;

CpuProfile cpu_profile(const VectorPlan *plan);
bool cpu_is_scattered(const VectorPlan *plan, const LirValue *inst);

/* guess.c. Whether neighbouring lanes of a scattered access will mostly have neighbouring elements. */
bool cpu_seems_contiguous(const VectorPlan *plan, const LirValue *access);

/* tails.c. Returns whether it changed the function, which then needs a new plan. */
bool cpu_split_tails(const VectorPlan *plan);

/* fission.c. The plan still holds after it. */
void cpu_split_chains(const VectorPlan *plan);

/* vectorize.c */
void cpu_vectorize(VectorPlan plan);

/* shapes.c */
LaneShape cpu_shape_of(const VectorPlan *plan, const LirValue *value);
/* Lowers the instruction's shape to what its operands now allow. */
void cpu_update_shape(VectorPlan *plan, LirValue *inst);

static inline Route *route_of(const VectorPlan *plan, const LirBlock *block)
{
    return &plan->routes[block->id];
}

static inline bool branches_uniformly(const VectorPlan *plan, const LirBlock *block)
{
    return block->last->op != LIR_COND_BR || is_uniform(cpu_shape_of(plan, lir_operand(block->last, 0)));
}

#endif
