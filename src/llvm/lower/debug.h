/* What the files that lower debug information share. A module that has none has no LoweredDebug. */
#ifndef WHORL_LLVM_LOWER_DEBUG_H
#define WHORL_LLVM_LOWER_DEBUG_H

#include "llvm/lir/debug_forms.h"
#include "llvm/lower/lowering.h"

/* What is known of a node beyond its fields. */
typedef struct DebugFacts {
    LirDebug *subprogram; /* That of a local scope or variable. For a location, the one that all was inlined into. */
    bool is_attached;     /* A subprogram that a function has taken. */
    bool is_fitted;       /* A type that lower_debug_layout has seen. */
} DebugFacts;

typedef struct LoweredDebug {
    LirDebug **nodes; /* By slot. NULL for what LLVM has no node for. */
    LIR_TABLE(DebugFacts) facts;
    Map functions; /* From an OpFunction's id to that of its DebugFunction. */
    Map arguments; /* The pairs of a subprogram's id and a parameter's number that are taken. */
    LirDebug *first_unit, *no_operations;
} LoweredDebug;

static inline LirDebug *lowered_node(const Lowering *l, Id id)
{
    return l->debug->nodes[id_slot(l->module, id)];
}

static inline LirDebug *subprogram_of(const Lowering *l, const LirDebug *node)
{
    return node ? lir_get(&l->debug->facts, node).subprogram : NULL;
}

/* Its number in one of the two sets that are lowered, or else DebugInfoNone's. */
static inline uint32_t debug_instruction(const Module *module, Inst inst)
{
    Kind set = opcode_is_extended(inst_opcode(inst)) ? id_set(module, inst[ExtInst_Set]) : KindNone;
    return set == KindClDebug || set == KindShaderDebug ? inst[ExtInst_Instruction] : ShaderDebug_DebugInfoNone;
}

/* debug_nodes.c */

/* The operand's value, be it a literal or a constant; 0 if it has none. */
uint64_t lower_debug_number(const Lowering *l, Inst inst, uint32_t operand);
/* After the globals. */
void lower_debug_nodes(Lowering *l);

/* debug_layout.c */

/* Where a variable's debug type does not say how it is laid out, takes that from the type of its memory. */
void lower_debug_layout(Lowering *l, LirDebug *described, Id variable);

/* debug_code.c */

void lower_debug_function(Lowering *l, const Function *function);
/* Follows DebugScope, and records DebugDeclare and DebugValue. It takes each instruction of a block, and the label. */
void lower_debug_instruction(Lowering *l, Inst inst);
void lower_debug_function_end(Lowering *l);

#endif
