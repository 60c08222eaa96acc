/* What the files that apply primitives and formulas share. */
#ifndef WHORL_SPIRV_SEMANTICS_INTERNAL_H
#define WHORL_SPIRV_SEMANTICS_INTERNAL_H

#include "spirv/semantics/meaning.h"

/* A matrix's columns, or a vector's components. A scalar is its own one part. */
static inline uint32_t part_count(ExprType type)
{
    return type.columns ? type.columns : MAX(type.lanes, 1);
}

/* meaning.c: the formulas of the tables, or NULL. */
const char *twin_guard(Primitive primitive);
const char *twin_mend(Primitive primitive);
const char *expansion_formula(Primitive primitive);
const char *shader_formula(Primitive primitive);

/* formula.c. Gives the number of results, or 0 for a failure. */
uint32_t formula_apply(Emitter *e, const char *formula, ExprType result, const Expr *operands, uint32_t count,
                       Expr results[MOST_RESULTS]);
Expr formula_of_primitive(Emitter *e, Primitive primitive, const char *formula, ExprType result, const Expr *arguments);

/* bits.c: the expansions whose length depends on the width. A failure for any other primitive. */
Expr expand_bits(Emitter *e, Primitive primitive, Expr x);

/* vectors.c: the functions of formulas that work across components. False if none has that name. */
bool apply_across(Emitter *e, Str name, const Expr *x, uint32_t count, Expr *result);

#endif
