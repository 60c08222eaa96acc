/* A function's variables and their uses, for the files that promote them. locals.c describes the pass. */
#ifndef WHORL_SPIRV_OPTIMIZE_LOCALS_H
#define WHORL_SPIRV_OPTIMIZE_LOCALS_H

#include "spirv/optimize/memory.h"

typedef struct LocalVariable {
    OptNode *node;
    OptNodes accesses; /* Its loads and stores, direct or through one access chain, in the order of the code. */
    OptNodes markers;  /* Its DebugDeclare and lifetime instructions. */
    bool is_exposed;   /* Something else has its address, or an access is volatile. */
    bool is_promoted;
    OptNode *value; /* While renaming: what it holds. */
} LocalVariable;

typedef struct Locals {
    Optimizer *o;
    OptFunction *function;
    VEC(LocalVariable *) items;
    Map indices; /* By id, plus one. */
} Locals;

/* locals.c */
LocalVariable *opt_add_local(Locals *l, OptNode *variable);

static inline LocalVariable *opt_local_of(const Locals *l, const OptNode *variable)
{
    uint32_t index = variable->opcode == OpVariable && variable->block ? map_get(&l->indices, variable->id) : 0;
    return index ? l->items.items[index - 1] : NULL;
}

static inline Id opt_local_type(const Locals *l, const LocalVariable *local)
{
    return opt_pointee(l->o, local->node->type);
}

/* Erases the variable and its markers. */
void opt_drop_local(LocalVariable *local);
/* Whether its first access sets all of it, on every path to the others. */
bool opt_is_set_first(const Optimizer *o, const LocalVariable *local);

/* split.c: replaces a struct or an array by a new local for each part that is used. */
bool opt_split_local(Locals *l, LocalVariable *local);
/* tables.c: for a variable that is only read once it is set. `shared` remembers the function's constant ones. */
bool opt_forward_table(Locals *l, LocalVariable *local, Map *shared);
/* ssa.c: promotes those that it can of these. */
bool opt_build_ssa(Locals *l, LocalVariable *const *candidates, uint32_t count);

#endif
