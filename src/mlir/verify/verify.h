/* The rules of MLIR 22's verifier, for a whole tree or as a question about one op or type. */
#ifndef WHORL_MLIR_VERIFY_VERIFY_H
#define WHORL_MLIR_VERIFY_VERIFY_H

#include "mlir/tree/tree.h"

/* Reports each op that breaks a rule, and then fails. */
void mlir_verify(MlirTree *tree);

/* Whether MLIR would take the op's operands, results and attributes. It reports nothing, and the op need be in no
 * block: rules on its place, its regions and the symbols that it names are not tried. */
bool mlir_accepts_op(MlirTree *tree, const MlirOp *op);

/* Whether spirv.SpecConstantOperation may wrap such an op. */
bool mlir_may_be_wrapped(uint32_t code);

/* The part of `composite` to which an index of an access chain leads, or NULL. */
const MlirType *mlir_chain_step(const MlirType *composite, const MlirValue *index);

/* Why MLIR would refuse a type of the spirv dialect whose parts it takes, or NULL. */
const char *mlir_type_fault(const MlirType *type);
/* Whether the type may be that of a SPIR-V value or part: not so i4, an 8-bit float or vector<5xf32>. */
bool mlir_is_spirv_type(const MlirType *type);

#endif
