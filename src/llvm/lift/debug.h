/* What the files that lift debug information share. If none is written, the lifter has no LiftedDebug. */
#ifndef WHORL_LLVM_LIFT_DEBUG_H
#define WHORL_LLVM_LIFT_DEBUG_H

#include "llvm/lift/lifter.h"
#include "llvm/lir/debug_forms.h"
#include "llvm/lir/flow.h"

typedef struct LiftedNode {
    Id id;
    Id bare;                /* A composite that has the same name and no members. */
    Id promised;            /* The id by which a composite has named a member that is still to come. */
    const LirValue *symbol; /* The function or the global that it describes. */
    bool is_open;           /* Its operands are being lifted. */
} LiftedNode;

typedef struct LiftedDebug {
    Kind set;
    LIR_TABLE(LiftedNode) nodes;
    LirDebug *first_unit;
    Id none, void_type;
    uint32_t depth;
    bool has_generic_pointers; /* In the code. */

    /* Of the current function. */
    LirRecords records;
    LirFlow flow;
} LiftedDebug;

/* debug_nodes.c */

/* Before any function. It picks the set, or warns that the target has none. */
void lift_debug_begin(Lifter *f);
/* After all symbols: the nodes that no code has asked for. */
void lift_debug_end(Lifter *f);
/* The instruction for a node. For a scope or a type that has none, it is the one for what that lies in or refines. */
Id lift_debug_node(Lifter *f, LirDebug *node);
/* A literal, or in the shaders' set a constant. */
uint32_t lift_debug_number(Lifter *f, uint64_t number);
/* Adds an instruction to the globals, wherever the cursor is. `id` is 0 for a new one. */
Id lift_debug_global(Lifter *f, Id id, uint32_t instruction, const Words *operands);

/* lines.c: these also serve a lifter with no LiftedDebug. */

Id lift_file_name(Lifter *f, uint32_t file);
/* At the start of the function's first block. */
void lift_debug_function(Lifter *f, const LirFunction *function);
/* Writes what comes just before the instruction: variables' places, its scope and its line. */
void lift_debug_instruction(Lifter *f, const LirValue *inst);

#endif
