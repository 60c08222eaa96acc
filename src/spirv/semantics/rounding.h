/* Arithmetic that rounds in a direction, made of arithmetic that rounds to nearest. A mode is an FPRoundingMode other
 * than RTE. */
#ifndef WHORL_SPIRV_SEMANTICS_ROUNDING_H
#define WHORL_SPIRV_SEMANTICS_ROUNDING_H

#include "spirv/semantics/expr.h"

/* `near` is the exact result or a neighbour of it. The Booleans say how its magnitude differs from the exact one. */
Expr expr_redirect(Emitter *e, Expr near, Expr grew, Expr shrank, uint32_t mode);

/* A failure, with nothing emitted, for any primitive but fadd, fsub, fmul, fdiv, sqrt and fmuladd. `error` is the
 * number of steps by which the emitter's quotient or root may miss the nearest result. */
Expr expr_apply_directed(Emitter *e, Primitive primitive, const Expr *arguments, uint32_t mode, uint32_t error);

#endif
