/* What the steps of the removal of chosen pointers share. choices.c explains it. */
#ifndef WHORL_LLVM_LIFT_SHADER_CHOICES_H
#define WHORL_LLVM_LIFT_SHADER_CHOICES_H

#include "llvm/lift/shader/shader.h"
#include "llvm/lir/table.h"

typedef enum RecipeKind {
    RECIPE_FIXED,   /* `source` itself, which can be used anywhere: a variable, a parameter or a constant. */
    RECIPE_INPUT,   /* A value that phis carry to where it is needed. */
    RECIPE_DERIVED, /* A copy of the instruction `source`, with a recipe for each operand. */
} RecipeKind;

/* How to compute a pointer or a handle again. Equal recipes are the same pointer. */
typedef struct Recipe {
    RecipeKind kind;
    LirValue *source;
    const struct Recipe **operands;
    uint32_t id, depth, input_count;
} Recipe;

/* One thing that a value may be. */
typedef struct Alternative {
    const Recipe *recipe;
    LirValue *is_chosen;
    LirValue **inputs; /* One for each RECIPE_INPUT in the recipe, from left to right. */
} Alternative;

typedef VEC(Alternative) Alternatives;

typedef struct TrackedValue {
    Alternatives alternatives;
    LirValues constants; /* Of an offset that can only be one of a few. */
    bool is_tracked;
    bool is_rebuilt;    /* Each user computes it for itself, and it is erased. */
    bool splits_offset; /* A getelementptr whose offset is tracked. */
} TrackedValue;

typedef struct ChoiceRemover {
    Lifter *f;
    LirModule *lir;
    Arena *arena;
    LIR_TABLE(TrackedValue) values;
    LirValues tracked; /* In the function's order. */
    VEC(const Recipe *) recipes;
    StrMap recipe_index;
    bool is_too_large;
} ChoiceRemover;

/* Fills `tracked`. False if there is nothing to rebuild, or it cannot be done. */
bool choices_find_tracked(ChoiceRemover *c, const LirFunction *function);

/* Finds the recipes of each tracked value. False if they are without end, as for a pointer that walks in a loop. */
bool choices_find_recipes(ChoiceRemover *c);
/* Then gives each alternative its inputs and its condition, by new instructions. */
void choices_compute_inputs(ChoiceRemover *c);

/* Replaces the user by a copy for each alternative of its operand, in a block of its own, and adds those to `pending`.
 * The last alternative needs no condition. */
void choices_branch_on(ChoiceRemover *c, LirValue *user, uint32_t index, const Alternatives *alternatives,
                       LirValues *pending);

static inline bool is_choice(const LirValue *value)
{
    return value->op == LIR_PHI || value->op == LIR_SELECT;
}

/* A select's condition is none of the things that it chooses among. */
static inline uint32_t first_option(const LirValue *choice)
{
    return choice->op == LIR_SELECT;
}

#endif
