/* Scalar arithmetic on bits, for the operations that OpSpecConstantOp allows. */
#ifndef WHORL_SPIRV_ANALYSIS_FOLD_H
#define WHORL_SPIRV_ANALYSIS_FOLD_H

#include "spirv/analysis/constants.h"

/* Applies an operation to scalars; a unary one ignores `right`. False if it is no operation on scalars. */
bool fold_scalar(const Module *module, Opcode opcode, Id result_type, const Constant *left, const Constant *right,
                 uint64_t *bits);

#endif
