/* Makes imports of the intrinsics that whorl cannot translate, where the caller says that the driver knows them. */
#include "llvm/lift/legalize/passes.h"

bool legalize_imports(const LirLegalizer *l, Str name)
{
    for (const char *prefix = l->options->read.imported_intrinsics; prefix;) {
        size_t size = strcspn(prefix, ",");
        if (size <= name.size && memcmp(name.data, prefix, size) == 0)
            return true;
        prefix = prefix[size] ? prefix + size + 1 : NULL;
    }
    return false;
}

LirValue *legal_import_intrinsic(LirLegalizer *l, LirBuilder *b, const LirValue *call)
{
    Str symbol = lir_meta_string_at(lir_attachment(call, LIFT_SYMBOL), 0);
    if (!symbol.size || !legalize_imports(l, symbol))
        return NULL;
    uint32_t *known = str_map_at(l->arena, &l->helpers, symbol);
    if (!*known) {
        lir_function_new(l->module, symbol, legal_signature(l, call->type, call->operands, call->count));
        *known = l->module->functions.count;
    }
    return lir_call(b, l->module->functions.items[*known - 1], call->operands, call->count);
}
