/* SPIR-V 2.11: the structured constructs of a function, as a tree, found in one walk down the structural dominators.
 *
 * It is safe on any function. A merge instruction makes a construct only if its block is structurally reachable and
 * immediately dominates its merge block, and its continue target unless it is that itself. */
#ifndef WHORL_SPIRV_ANALYSIS_CONSTRUCTS_H
#define WHORL_SPIRV_ANALYSIS_CONSTRUCTS_H

#include "spirv/analysis/cfg.h"

typedef enum ConstructKind {
    CONSTRUCT_FUNCTION, /* The root. */
    CONSTRUCT_SELECTION,
    CONSTRUCT_SWITCH,
    CONSTRUCT_LOOP,     /* Unlike the specification's, it holds its continue construct. */
    CONSTRUCT_CONTINUE, /* A loop whose header is its own continue target has none. */
} ConstructKind;

typedef struct Construct {
    ConstructKind kind;
    /* Blocks, or NO_NODE. A continue construct starts at `entry`, and has its loop's `merge` and `continue_target`. */
    uint32_t entry, merge, continue_target;
    uint32_t depth; /* How many headers enclose its blocks. */
    const struct Construct *parent;
    /* The innermost loop, and the innermost switch within that loop, that it is or lies in; or NULL. */
    const struct Construct *loop, *breakable_switch;
    bool in_continue; /* It is or lies in a continue construct, of any loop. */
} Construct;

typedef struct Constructs {
    const Cfg *cfg;
    /* By block, and NULL for one that is not structurally reachable: the innermost construct that holds it, and the
     * innermost of which it is not the first block. */
    const Construct **innermost, **around;
} Constructs;

/* `cfg` has EDGES_STRUCTURAL, and must outlast the result. */
Constructs constructs_of(Arena *arena, const Functions *functions, const Cfg *cfg);

static inline bool construct_holds(const Constructs *constructs, const Construct *construct, uint32_t block)
{
    const Dominators *tree = &constructs->cfg->dominators;
    return dominates(tree, construct->entry, block) &&
           (construct->merge == NO_NODE || !dominates(tree, construct->merge, block));
}

/* The selection, switch or loop that a block heads, or NULL. */
static inline const Construct *construct_headed_by(const Constructs *constructs, uint32_t block)
{
    const Construct *construct = constructs->innermost[block];
    bool has_header = construct && construct->kind != CONSTRUCT_FUNCTION && construct->kind != CONSTRUCT_CONTINUE;
    return has_header && construct->entry == block ? construct : NULL;
}

#endif
