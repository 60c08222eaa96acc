/* Internal functions for the expansions that need a loop or a branch. A call leaves its block whole, so a pass can go
 * on walking it, and code that is needed in many places stands once. */
#include "llvm/lift/legalize/helpers.h"

#include <assert.h>

LirType legal_signature(const LirLegalizer *l, LirType result, LirValue *const *arguments, uint32_t count)
{
    LirType *parameters = NEW_UNSET(l->arena, LirType, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = lir_current(arguments[i])->type;
    return lir_function_type(l->module, result, parameters, count);
}

LirValue *legal_call_helper(LirLegalizer *l, LirBuilder *b, const char *name, LegalHelper *define,
                            const LirValue *original, LirValue *const *arguments, uint32_t count)
{
    LirType signature = legal_signature(l, original->type, arguments, count);
    Str key = str_of(arena_format(l->module->arena, "whorl.%s.%u", name, signature->id));
    uint32_t *known = str_map_at(l->arena, &l->helpers, key);
    if (!*known) {
        LirFunction *helper = lir_function_new(l->module, key, signature);
        *known = l->module->functions.count;
        helper->linkage = LIR_INTERNAL;
        LirBuilder body = lir_at_end(lir_block_new(helper, NULL));
        define(&body, helper->parameters, original);
        assert(helper->last->last && lir_is_terminator(helper->last->last->op));
    }
    return lir_call(b, l->module->functions.items[*known - 1], arguments, count);
}

LegalLoop legal_begin_loop(LirBuilder *b, LirValue *count)
{
    LirFunction *function = b->block->function;
    LegalLoop loop = {.before = b->block, .header = lir_block_new(function, NULL)};
    LirBlock *body = lir_block_new(function, NULL);
    loop.exit = lir_block_new(function, NULL);
    lir_br(b, loop.header);
    b->block = loop.header;
    loop.index = lir_phi(b, count->type);
    lir_add_edge(b->module, loop.index, lir_zero(b->module, count->type), loop.before);
    lir_cond_br(b, lir_compare(b, LIR_ULT, loop.index, count), body, loop.exit);
    b->block = body;
    return loop;
}

void legal_end_loop(LirBuilder *b, const LegalLoop *loop)
{
    lir_add_edge(b->module, loop->index, lir_binary_int(b, LIR_ADD, loop->index, 1), b->block);
    lir_br(b, loop->header);
    b->block = loop->exit;
}
