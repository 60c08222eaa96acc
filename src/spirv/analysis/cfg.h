/* A module's functions and blocks, and each function's control flow graph. Safe on any module.
 *
 *     Functions functions = functions_of(arena, module);
 *     EACH_FUNCTION(function, &functions) {
 *         if (function->block_count == 0)
 *             continue;
 *         Cfg cfg = cfg_of(scratch, &functions, function, EDGES_BRANCHES);
 *         for (uint32_t rank = 0; rank < cfg.dominators.reached; rank++)
 *             EACH_BLOCK_INST(inst, &function->blocks[cfg.dominators.order[rank]])
 *                 ...
 *     }
 */
#ifndef WHORL_SPIRV_ANALYSIS_CFG_H
#define WHORL_SPIRV_ANALYSIS_CFG_H

#include "spirv/analysis/dominators.h"
#include "spirv/module/module.h"

typedef struct Block {
    Inst label;
    Inst merge;      /* Its OpSelectionMerge or OpLoopMerge, or NO_INST. */
    Inst terminator; /* NO_INST if it has none, which is not valid. */
    Inst end;        /* Past its last instruction. */
} Block;

typedef struct Function {
    Id id;
    uint32_t index;       /* Among the module's functions. */
    Inst inst;            /* The OpFunction. */
    Inst end;             /* Past the OpFunctionEnd. */
    const Block *blocks;  /* In the module's order, so the entry is block 0. */
    uint32_t block_count; /* 0 for a declaration. */
    uint32_t parameter_count;
    const Inst *parameters;
    const Inst *calls; /* Its OpFunctionCall instructions. */
    uint32_t call_count;
} Function;

typedef struct Functions {
    const Module *module;
    Function *items;
    uint32_t count;
    const Block *blocks;     /* Of all functions. */
    const uint32_t *by_slot; /* For a function or a label: its index in `items` or `blocks`, plus one. */
} Functions;

Functions functions_of(Arena *arena, const Module *module);

#define EACH_FUNCTION(function, functions)                                                                             \
    for (const Function *function = (functions)->items, *function##_end = function + (functions)->count;               \
         function != function##_end; function++)

/* The instructions after the label, up to and with the terminator. */
#define EACH_BLOCK_INST(inst, block) EACH_INST_IN(inst, inst_next((block)->label), (block)->end)

static inline Id block_id(const Block *block)
{
    return block->label[1];
}

/* NULL if the id is no function. */
static inline const Function *function_by_id(const Functions *functions, Id id)
{
    const Module *module = functions->module;
    return id_opcode(module, id) == OpFunction ? &functions->items[functions->by_slot[id_slot(module, id)] - 1] : NULL;
}

/* The index in `function->blocks` of the block with this label, or NO_NODE if the function has none. */
static inline uint32_t block_index(const Functions *functions, const Function *function, Id label)
{
    uint32_t index = functions->by_slot[id_slot(functions->module, label)] - 1;
    index -= (uint32_t)(function->blocks - functions->blocks);
    return index < function->block_count && block_id(&function->blocks[index]) == label ? index : NO_NODE;
}

/* The function that holds an instruction, or NULL; and the index of the block, or NO_NODE. Both search by halving. */
const Function *function_holding(const Functions *functions, Inst inst);
uint32_t block_holding(const Function *function, Inst inst);

/* Declares `index`, the place of each label in a block's terminator, in the order of its operands. */
#define EACH_TARGET(index, module, terminator)                                                                         \
    for (uint32_t index = first_target(terminator); index < inst_size(terminator); index++)                            \
        if (inst_kinds(module, terminator)[index] != KindIdRef)                                                        \
            continue;                                                                                                  \
        else

static inline uint32_t first_target(Inst terminator)
{
    switch (inst_opcode(terminator)) {
    case OpBranch: return Branch_TargetLabel;
    case OpBranchConditional: return BranchConditional_TrueLabel;
    case OpSwitch: return Switch_Default;
    default: return inst_size(terminator);
    }
}

typedef enum Edges {
    EDGES_BRANCHES,
    /* SPIR-V 2.2.5: also from a header to its merge block and then its continue target. These come before its branches,
     * so the reverse postorder has a construct's body, then its continue construct, then its merge block. */
    EDGES_STRUCTURAL,
} Edges;

/* Nodes are indexes of the function's blocks. An edge stands once, however often a terminator names its target, and a
 * target that is no block of the function makes none. */
typedef struct Cfg {
    const Function *function;
    Digraph successors, predecessors;
    Dominators dominators;
} Cfg;

/* The function must have a block. For post-dominators, pass the two graphs to post_dominators_of. */
Cfg cfg_of(Arena *arena, const Functions *functions, const Function *function, Edges edges);

#endif
