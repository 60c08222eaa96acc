/* The optimizer's passes. Each takes a function with a body that is not frozen, analyzes it as it needs, and says
 * whether it changed it. optimize.c has their order. */
#ifndef WHORL_SPIRV_OPTIMIZE_PASSES_H
#define WHORL_SPIRV_OPTIMIZE_PASSES_H

#include "spirv/optimize/globals.h"

typedef bool OptPass(Optimizer *o, OptFunction *function);

OptPass opt_inline_calls;
OptPass opt_promote_variables;
OptPass opt_simplify;
OptPass opt_combine_stores;
OptPass opt_remove_dead_code;
OptPass opt_make_selects;
OptPass opt_simplify_branches;
OptPass opt_dissolve_constructs;
OptPass opt_unroll_loops;
OptPass opt_hoist_invariants;
OptPass opt_narrow_loads;
OptPass opt_place_sampled_images;
OptPass opt_take_values_of_copies;
OptPass opt_restore_addresses;
OptPass opt_resolve_resource_phis;

/* --- On the whole module. --- */

/* calls.c: appends the node's operands that are functions to the optimizer's references. */
void opt_add_references(Optimizer *o, const OptNode *node);
/* Finds the functions that are used and counts their calls. Returns them, each after those that it calls. */
OptFunctions opt_survey_calls(Optimizer *o);
/* Whether a call of the function has no effect but its result. */
bool opt_only_reads(Optimizer *o, OptFunction *function);
/* members.c */
void opt_remove_dead_members(Optimizer *o);
/* privates.c */
void opt_localize_privates(Optimizer *o);
/* unused.c: sets `is_used` in the globals and functions that the entry points and exports reach. The operands
 * of their code then need no forwarding. */
void opt_mark_used(Optimizer *o);
/* Leaves those alone in the builder, which then needs no more of the optimizer's memory. */
void opt_finish(Optimizer *o);

/* --- What passes share. --- */

/* inline.c: whether its one call will take in its body as it is. */
bool opt_will_be_moved(const OptFunction *function);
/* Whether it is worth a copy at each of its calls, now that it is optimized. */
bool opt_will_be_copied(Optimizer *o, OptFunction *function);

/* returns.c: leaves at most one return, outside all constructs. False, with no change, if that cannot be done. */
bool opt_merge_returns(Optimizer *o, OptFunction *function);

/* repair.c */
/* Takes a value through a variable, or computes it again, wherever new edges let a use be reached without it. */
void opt_repair_dominance(Optimizer *o, OptFunction *function);
/* The same wherever a value is used outside its region. Each block has the first of its region, or NULL. */
void opt_close_regions(Optimizer *o, OptFunction *function, const OptBlock *const *regions);
/* Takes a block's phis through variables, so that its edges can be changed freely. */
void opt_demote_phis(Optimizer *o, OptFunction *function, OptBlock *block);
bool opt_has_opaque_phi(const Optimizer *o, const OptBlock *block);

/* clone.c: copies blocks, in which each node that has a copy is replaced by that. Afterwards each of their nodes has
 * one, until opt_forget_copies. */
OptBlock **opt_clone_blocks(Optimizer *o, OptBlock *const *blocks, uint32_t count);
/* Says what stands for the node in the code that is being cloned; or with NULL, that nothing does. */
void opt_set_copy(Optimizer *o, const OptNode *node, const OptNode *copy);
bool opt_has_copy(const Optimizer *o, const OptNode *node);
/* The node itself if it has none. */
OptNode *opt_copy_of(const Optimizer *o, OptNode *node);
void opt_forget_copies(Optimizer *o, OptBlock *const *blocks, uint32_t count);
/* Their instructions, debug information apart. */
uint32_t opt_code_size(OptBlock *const *blocks, uint32_t count);

/* branches.c: makes a branch unconditional if its target is known, as far as the rules of structure allow. */
bool opt_fold_branch(Optimizer *o, OptBlock *block);
/* Puts all of `next`, which no other block reaches, in place of the terminator of `block`. */
void opt_absorb(Optimizer *o, OptBlock *block, OptBlock *next);

/* dissolve.c: whether the body reaches the continue target otherwise than by ending. */
bool opt_has_continues(const Optimizer *o, const OptBlock *loop);
/* Whether a switch in the loop has a branch to its merge block or continue target. */
bool opt_has_exit_from_switch(const OptBlock *loop, const OptBlock *target);

/* hoist.c: whether the instruction may run where it would not have: it has no effect, and no undefined behaviour. */
bool opt_may_speculate(const Optimizer *o, const OptNode *node);

#endif
