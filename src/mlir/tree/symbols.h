/* The symbols of one module, by name. */
#ifndef WHORL_MLIR_TREE_SYMBOLS_H
#define WHORL_MLIR_TREE_SYMBOLS_H

#include "mlir/tree/tree.h"

typedef struct MlirSymbols {
    StrMap names;
    VEC(MlirOp *) ops;
    bool has_duplicates;
} MlirSymbols;

/* Of the ops in a module's block. Of two with one name, the first counts. */
MlirSymbols mlir_symbols_of(Arena *arena, const MlirBlock *body);
/* False if the name is taken. */
bool mlir_add_symbol(Arena *arena, MlirSymbols *symbols, MlirOp *op);

/* NULL if there is none. */
static inline MlirOp *mlir_find_symbol(const MlirSymbols *symbols, Str name)
{
    uint32_t entry = str_map_get(&symbols->names, name);
    return entry ? symbols->ops.items[entry - 1] : NULL;
}

static inline bool mlir_is_module(const MlirOp *op)
{
    return op->code == MLIR_module || op->code == MLIR_builtin_module || op->code == MLIR_gpu_module;
}

#endif
