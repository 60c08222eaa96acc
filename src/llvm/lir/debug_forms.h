/* How the nodes of debug information stand in SPIR-V, for both directions.
 *
 * NonSemantic.Shader.DebugInfo is OpenCL.DebugInfo.100 with each literal turned into a constant, and without the
 * operands that refer forward. So one table serves both. Later revisions only add instructions, and operands at the
 * end. */
#ifndef WHORL_LLVM_LIR_DEBUG_FORMS_H
#define WHORL_LLVM_LIR_DEBUG_FORMS_H

#include "llvm/lir/debug.h"

typedef enum DebugRole {
    DEBUG_END,
    DEBUG_FIXED,  /* A number that a node does not hold. `at` is the one to write. */
    DEBUG_NUMBER, /* A literal, or in the shaders' set a constant. */
    DEBUG_SIZE,   /* A constant in both sets, or DebugInfoNone. */
    DEBUG_STRING,
    DEBUG_SOURCE,
    DEBUG_TYPE,
    DEBUG_SCOPE,
    DEBUG_INLINED_AT,
    DEBUG_SYMBOL,  /* The OpFunction or the OpVariable that the node describes, or DebugInfoNone. */
    DEBUG_FLAGS,   /* A number for the node's flags and traits. */
    DEBUG_STORAGE, /* A storage class, for a pointer's address space. */
    /* Numbers that debug_names translates. */
    DEBUG_LANGUAGE,
    DEBUG_ENCODING,
    DEBUG_QUALIFIER,
    DEBUG_COMPOSITE,
    /* These only pick a list of debug_names. */
    DEBUG_TRAITS,
    DEBUG_OPERATION,
} DebugRole;

typedef struct DebugOperand {
    uint8_t role;
    uint8_t at;   /* The offset of its field in a LirDebug. */
    uint8_t only; /* KindClDebug or KindShaderDebug if the other set lacks it, or else 0. */
    bool is_optional;
} DebugOperand;

/* A list, such as a composite's members, follows the operands. */
typedef struct DebugForm {
    uint8_t instruction, kind;
    uint8_t tag; /* 0 if it has none, or if an operand tells it. */
    DebugOperand operands[12];
} DebugForm;

/* NULL if the instruction makes no node. */
const DebugForm *debug_form_of_instruction(uint32_t instruction);
/* NULL if no instruction stands for the node. */
const DebugForm *debug_form_of_node(const LirDebug *node);

/* The first from this one on that the set has, or NULL. */
static inline const DebugOperand *debug_operand_from(const DebugOperand *operand, Kind set)
{
    while (operand->only && operand->only != set)
        operand++;
    return operand->role == DEBUG_END ? NULL : operand;
}

/* The operand's field, of that type, in a node. */
#define DEBUG_FIELD(Type, node, operand) (*(Type *)(void *)((char *)(node) + (operand)->at))

/* One number in SPIR-V and in LLVM, and its name in LLVM's text. */
typedef struct DebugName {
    uint8_t role;
    uint8_t operand_count; /* Of an operation. */
    uint16_t spirv;
    uint32_t llvm;
    char name[24];
} DebugName;

/* Each gives NULL if the role has no such number or name. */
const DebugName *debug_name_of_spirv(DebugRole role, uint64_t number);
const DebugName *debug_name_of_llvm(DebugRole role, uint64_t number);
const DebugName *debug_name_of_text(DebugRole role, Str name);

uint32_t debug_flags_of_node(const LirDebug *node);
void debug_set_flags(LirDebug *node, uint64_t spirv_flags);

#endif
