/* A place within a variable's type, and the steps down from it that chains.c shares with strays.c. */
#ifndef WHORL_LLVM_LIFT_SHADER_DESCENT_H
#define WHORL_LLVM_LIFT_SHADER_DESCENT_H

#include "llvm/lift/shader/shader.h"

typedef VEC(AddressTerm) Terms;

/* One index of the chain: a constant, plus terms in bytes that are divided by `stride`. */
typedef struct Index {
    int64_t constant;
    uint32_t first_term, term_count;
    uint64_t stride;
} Index;

typedef struct Descent {
    Lifter *f;
    Id type;
    bool is_explicit, row_major, has_element;
    bool is_exact;    /* The address may lie inside a scalar, so that a term must be known to step by whole ones. */
    bool is_past_end; /* A constant index has left its composite. */
    uint32_t matrix_stride;
    int64_t offset;
    Terms terms; /* Those before `taken` belong to indices. */
    uint32_t taken;
    VEC(Index) indices;
    Id element; /* The last element of an array that starts at the address, and its stride. */
    uint32_t element_stride;
} Descent;

/* A number of bytes that the term is always a multiple of. */
uint64_t descent_term_step(const AddressTerm *term);

/* `stored` is the stored type of `d->type`. */
int64_t descent_member_offset(const Descent *d, LirType stored, uint32_t member);
uint64_t descent_stride(const Descent *d, LirType stored);
bool descent_has_fixed_length(const Descent *d);
/* Changes only the type and the layout of matrices. */
void descent_select_member(Descent *d, uint32_t member);
Innermost descent_innermost(Descent d);
/* Whether steps of so many bytes lead from any part of the type to the same part of another element. */
bool descent_moves_by_elements(Descent d, uint64_t step);

#endif
