/* What an op is apart from its values: its code, its attributes and its types. A file repeats a few of these many
 * times, so the verifier and the printer keep what they have worked out for each in small caches. */
#ifndef WHORL_MLIR_TREE_KEY_H
#define WHORL_MLIR_TREE_KEY_H

#include "mlir/tree/tree.h"

enum { MLIR_KEY_OPERANDS = 4 };

struct MlirOpKey {
    uint32_t code, operand_count;
    const MlirAttrList *attrs; /* Equal lists are mostly the same one. */
    const MlirType *result, *operands[MLIR_KEY_OPERANDS];
};

static inline bool mlir_has_key(const MlirOp *op)
{
    return op->operand_count <= MLIR_KEY_OPERANDS && op->result_count <= 1 && op->control == &mlir_no_control;
}

static inline const MlirType *mlir_key_result(const MlirOp *op)
{
    return op->result_count ? op->results[0].type : NULL;
}

static inline uint32_t mlir_key_hash(const MlirOp *op)
{
    uintptr_t first = op->operand_count ? (uintptr_t)mlir_operands(op)[0]->type : 0;
    return (uint32_t)hash_mix(op->code + (uintptr_t)op->attrs, (uintptr_t)mlir_key_result(op) * 3 + first);
}

static inline bool mlir_key_matches(const MlirOpKey *key, const MlirOp *op)
{
    if (key->code != op->code || key->operand_count != op->operand_count || key->attrs != op->attrs ||
        key->result != mlir_key_result(op))
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (key->operands[i] != mlir_operands(op)[i]->type)
            return false;
    return true;
}

static inline void mlir_key_set(MlirOpKey *key, const MlirOp *op)
{
    *key = (MlirOpKey){op->code, op->operand_count, op->attrs, mlir_key_result(op)};
    for (uint32_t i = 0; i < op->operand_count; i++)
        key->operands[i] = mlir_operands(op)[i]->type;
}

#endif
