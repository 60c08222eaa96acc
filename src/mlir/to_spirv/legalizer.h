/* What the patterns share.
 *
 * A pattern builds the ops that replace one op, in a block of their own. If MLIR would refuse any of them the block is
 * dropped and the op stays, so a pattern need not know which types each spirv op takes. */
#ifndef WHORL_MLIR_TO_SPIRV_LEGALIZER_H
#define WHORL_MLIR_TO_SPIRV_LEGALIZER_H

#include "mlir/tree/tree.h"

typedef struct Legalizer {
    MlirTree *tree;
    Arena *arena;
    bool is_kernel; /* OpenCL.std and a 64-bit index, not GLSL.std.450 and a 32-bit one. */
    bool has_free_branches;
    MlirOp *op;     /* The one being replaced. */
    MlirBlock *out; /* Where new ops go. */
    bool is_refused;
    VEC(MlirValue *) results;      /* For those of `op`. */
    VEC(MlirValue *) replacements; /* By a value's number. */
    VEC(MlirOp *) casts;           /* Between a type and its legal form. Most cancel at the end. */
    Map tried_regions;             /* For their branches; by the number of the first block. */
} Legalizer;

/* How an integer that SPIR-V holds in a wider type fills that type's upper bits. */
typedef enum Fill { FILL_ZEROS, FILL_SIGN } Fill;

/* --- build.c --- */

/* The type that stands for it in SPIR-V, or NULL. */
const MlirType *legal_type(Legalizer *l, const MlirType *type);
/* The value as one of its legal type, which it must have. */
MlirValue *legal_value(Legalizer *l, MlirValue *value);
/* Has `value`, of the legal type, take the place of `old`. A cast back goes to `out` if the types differ. */
void legal_replace(Legalizer *l, MlirValue *old, MlirValue *value);
/* Empties a block, and puts its ops before `position`. */
void legal_move_ops(MlirBlock *from, MlirOp *position);

MlirOp *legal_op(Legalizer *l, uint32_t code, const MlirType *result, MlirValue *const *operands, uint32_t count);
/* The result of an op that has all its attributes. The pattern is refused if MLIR would not take the op. */
MlirValue *legal_checked(Legalizer *l, MlirOp *op);
MlirValue *legal_unary(Legalizer *l, MlirCode code, const MlirType *result, MlirValue *a);
/* Of the first operand's type. */
MlirValue *legal_binary(Legalizer *l, MlirCode code, MlirValue *a, MlirValue *b);
/* A boolean for each lane. `b` may be NULL. */
MlirValue *legal_test(Legalizer *l, MlirCode code, MlirValue *a, MlirValue *b);
MlirValue *legal_select(Legalizer *l, MlirValue *condition, MlirValue *a, MlirValue *b);
MlirValue *legal_extract(Legalizer *l, MlirValue *composite, uint32_t index);
/* An instruction of the target's extended set, of the first operand's type. An escape if MLIR lacks the op. */
MlirValue *legal_extended(Legalizer *l, uint32_t instruction, MlirValue *const *operands, uint32_t count);
/* The same bits, or the same number, in each lane. */
MlirValue *legal_bits(Legalizer *l, const MlirType *type, uint64_t bits);
MlirValue *legal_number(Legalizer *l, const MlirType *type, double number);

/* The width of an integer or an index, or of a vector's lane. */
uint32_t legal_width(const Legalizer *l, const MlirType *original);
/* An integer as one that SPIR-V can compute with: a boolean becomes an i32, and the bits above an odd width are set. */
MlirValue *legal_integer(Legalizer *l, MlirValue *original, Fill fill);
/* The type that legal_integer gives. */
const MlirType *legal_integer_type(Legalizer *l, const MlirType *original);
/* The way back: such an integer as the legal form of `original`. The bits above an odd width may be any. */
MlirValue *legal_narrow(Legalizer *l, MlirValue *value, const MlirType *original);

/* Whether the number is the same in so many bits, as an unsigned or a signed one. */
static inline bool legal_fits(uint64_t bits, uint32_t width)
{
    return bits <= low_bits(width) || (uint64_t)sign_extend(bits, width) == bits;
}

static inline MlirValue *legal_operand(Legalizer *l, uint32_t index)
{
    return legal_value(l, l->op->operands[index]);
}

/* Gives the next result of the op being replaced. */
static inline void legal_result(Legalizer *l, MlirValue *value)
{
    vec_push(l->arena, &l->results, value);
}

/* --- Each tries its patterns on `l->op`, whose operands and results all have legal types. False if it has none. --- */

bool legalize_arithmetic(Legalizer *l);
bool legalize_math(Legalizer *l);
bool legalize_control(Legalizer *l);

/* Rewrites the region's branches and the arguments of the blocks that they go to: all of them, or none. */
void legalize_branches(Legalizer *l, MlirRegion *region);

#endif
