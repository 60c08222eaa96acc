/* What the rules on types, values and control flow share, with each other and with other families. */
#ifndef WHORL_SPIRV_VALIDATE_CORE_CORE_H
#define WHORL_SPIRV_VALIDATE_CORE_CORE_H

#include "spirv/analysis/structure.h"
#include "spirv/validate/checker.h"

enum { MOST_REMEMBERED_OPERANDS = 3 };

/* Types that have satisfied a signature, with no need to look at the instruction itself. */
typedef struct SatisfiedSignature {
    uintptr_t key; /* The signature's address, or an opcode that has it. */
    uint32_t operand_count;
    Id result, operands[MOST_REMEMBERED_OPERANDS];
} SatisfiedSignature;

typedef struct CoreState {
    StrMap declarations;               /* From the words of a type that may not be declared twice, to its id. */
    bool has_images;                   /* An OpCapability ImageBasic has been passed. */
    SatisfiedSignature satisfied[128]; /* The latest, by a hash: a module repeats a few operations on a few types. */
} CoreState;

/* An OpSpecConstantOp follows the rule of its operation, whose operands then stand one word later. */
static inline uint32_t operand_shift(Inst inst)
{
    return inst_opcode(inst) == OpSpecConstantOp;
}

static inline Opcode operation_of(Inst inst)
{
    return inst_opcode(inst) == OpSpecConstantOp ? inst[SpecConstantOp_Opcode] : inst_opcode(inst);
}

/* Checks the types of an instruction whose operands start at the word `first`. */
bool expect_signature(Checker *c, Inst inst, const Clause *signature, uint32_t first);

typedef enum ShapeMatch {
    SHAPE_EQUAL,
    SHAPE_CONVERTED,  /* With CooperativeMatrixConversionsNV, an accumulator may take another use. */
    SHAPE_TRANSPOSED, /* The same, and rows become columns. */
} ShapeMatch;

/* The operand is a cooperative matrix with the scope, rows, columns and use of the result, as far as they are known. */
bool expect_same_matrix_shape(Checker *c, Inst inst, uint32_t operand, ShapeMatch match);

/* The literal that starts at the word `first` is a well-formed number of the type. */
void check_literal(Checker *c, Inst inst, uint32_t first, Type type);

/* The operand, or with RESULT_TYPE the result, is a u64 or a vec2<u32>. */
void expect_64_bit_handle(Checker *c, Inst inst, uint32_t operand);

/* The instruction must be reached only where derivatives exist. */
void require_derivatives(Checker *c, Inst inst);

/* The operands, with those of its continuations, are one for each part of the result. */
void expect_constituents(Checker *c, Inst inst);
/* The operand can be each part of the result. */
void check_replicate(Checker *c, Inst inst);

COLD void reject_flow(Checker *c, const Function *function, FlowFault fault);

#endif
