/* The symbols of one module, by name. */
#include "mlir/tree/symbols.h"

bool mlir_add_symbol(Arena *arena, MlirSymbols *symbols, MlirOp *op)
{
    Str name = mlir_symbol_name(op);
    if (!name.data)
        return true;
    /* Copies lie close together, where a lookup in a large source would miss the cache. */
    uint32_t *entry = str_map_intern(arena, &symbols->names, &name);
    if (*entry) {
        symbols->has_duplicates = true;
        return false;
    }
    vec_push(arena, &symbols->ops, op);
    *entry = symbols->ops.count;
    return true;
}

MlirSymbols mlir_symbols_of(Arena *arena, const MlirBlock *body)
{
    MlirSymbols symbols = {0};
    MLIR_EACH_OP(op, body)
        mlir_add_symbol(arena, &symbols, op);
    return symbols;
}
