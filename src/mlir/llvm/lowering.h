/* What the files of the lowering to the llvm dialect share.
 *
 * A pattern appends llvm ops, and names the value that replaces the spirv op's result. It may give them the old op's
 * operands as they are: once all is lowered, every operand is exchanged for its replacement. So the order of blocks
 * does not matter, and a pattern still sees signedness and pointee types. */
#ifndef WHORL_MLIR_LLVM_LOWERING_H
#define WHORL_MLIR_LLVM_LOWERING_H

#include "mlir/dialect/enums.h"
#include "mlir/print/print.h"
#include "mlir/tree/symbols.h"

typedef struct LoweredType {
    const MlirType *type;
    uint64_t size, alignment; /* As LLVM lays it out by default. */
} LoweredType;

typedef struct LoweredModule {
    Str name;               /* Of a spirv.module. */
    MlirSymbols symbols;    /* Those of the input, and then the functions that are declared. */
    MlirBlock declarations; /* They go before all else, the latest first. */
} LoweredModule;

typedef struct Lowering {
    MlirTree *tree;
    Arena *scratch;
    const MlirOp *op; /* Is being lowered. */
    MlirBlock *block; /* Takes the new ops. */
    LoweredModule *module;

    LoweredType *types;       /* By the input's types. */
    MlirValue **replacements; /* By the input's values. */
    uint32_t type_count, value_count, type_depth;
} Lowering;

/* Fails on the op that is being lowered. */
COLD PRINTF_LIKE(2) _Noreturn void mlir_cannot_lower(const Lowering *l, const char *format, ...);

const MlirType *mlir_llvm_type(Lowering *l, const MlirType *type);

/* Appends an op. `result` is a type of the input or NULL; the result is returned, or NULL. */
MlirValue *mlir_emit(Lowering *l, MlirCode code, const MlirType *result, MlirValue *const *operands, uint32_t count);
#define emit(l, code, result, ...)                                                                                     \
    mlir_emit(l, code, result, (MlirValue *[]){__VA_ARGS__}, sizeof((MlirValue *[]){__VA_ARGS__}) / sizeof(MlirValue *))

/* Sets an attribute of the op that was appended last. */
static inline void set_last(Lowering *l, const char *name, const MlirAttr *value)
{
    mlir_set(l->tree, l->block->last, name, value);
}

/* A scalar, or a vector of it. */
MlirValue *mlir_emit_constant(Lowering *l, const MlirType *type, uint64_t bits);
MlirValue *mlir_emit_insert(Lowering *l, MlirValue *whole, MlirValue *part, const uint64_t *position, uint32_t count);
/* An array of i32 as an array<i32>. */
const MlirAttr *mlir_dense_numbers(Lowering *l, const MlirAttr *array);

/* Lowers an op that has no region, and returns its result's replacement if it has a result. */
MlirValue *mlir_lower_instruction(Lowering *l);
/* Its parts in other files. */
MlirValue *mlir_lower_composite(Lowering *l);
MlirValue *mlir_lower_memory(Lowering *l);
MlirValue *mlir_lower_to_call(Lowering *l);
void mlir_lower_execution_mode(Lowering *l);
void mlir_lower_global_variable(Lowering *l);
/* A global variable's name, with its binding folded in. */
Str mlir_global_name(Lowering *l, const MlirOp *variable);

static inline const MlirType *result_type(const Lowering *l)
{
    return l->op->result_count ? l->op->results[0].type : NULL;
}

#endif
