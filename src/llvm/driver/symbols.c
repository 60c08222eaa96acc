/* Tidies a module's functions for a driver, which links them by name and wants every callee defined. */
#include "llvm/driver/rewriter.h"

/* Khronos' translator writes a kernel as an exported function and an entry point of the same name that calls it. The
 * kernel has taken the name, so the function is only its body. */
static void hide_kernel_body(DriverRewriter *r, LirFunction *function)
{
    Linkage linkage = linkage_of(r->annotations, driver_id_of(r, function));
    uint32_t index = linkage.present ? str_map_get(&r->functions, linkage.name) : 0;
    const LirFunction *owner = index ? r->lir->functions.items[index - 1] : function;
    if (owner == function || owner->convention != LIR_SPIR_KERNEL)
        return;
    function->linkage = LIR_INTERNAL;
    const LirMeta *decorations = lir_attachment(&function->value, SPIR_DECORATIONS);
    VEC(const LirMeta *) kept = {0};
    for (uint32_t i = 0; i < lir_meta_count(decorations); i++)
        if (lir_meta_int_at(lir_meta_item(decorations, i), 0) != DecorationLinkageAttributes)
            vec_push(r->arena, &kept, lir_meta_item(decorations, i));
    driver_replace_attachment(&function->value, SPIR_DECORATIONS, lir_meta_tuple(r->lir, kept.items, kept.count));
}

static bool takes_addresses(const Module *module)
{
    EACH_GLOBAL(inst, module)
        if (inst_opcode(inst) == OpConstantFunctionPointerINTEL)
            return true;
    return false;
}

/* Such a function may import what no driver has. */
static void drop_uncalled_functions(DriverRewriter *r)
{
    uint64_t *used = bits_new(r->arena, r->lir->value_count);
    LEGAL_EACH_INST(inst, r->lir) {
        if (lir_callee(inst))
            bits_add(used, lir_callee(inst)->value.id);
        for (uint32_t i = 0; inst->op == LIR_CALL && i < inst->count; i++)
            bits_add(used, lir_without_casts(lir_operand(inst, i))->id);
    }
    uint32_t kept = 0;
    VEC_EACH(LirFunction *, function, &r->lir->functions)
        if ((*function)->linkage != LIR_INTERNAL || bits_has(used, (*function)->value.id))
            r->lir->functions.items[kept++] = *function;
    r->lir->functions.count = kept;
}

void driver_index_functions(DriverRewriter *r)
{
    if (!takes_addresses(r->annotations->module))
        drop_uncalled_functions(r);
    for (uint32_t i = 0; i < r->lir->functions.count; i++)
        *str_map_at(r->arena, &r->functions, r->lir->functions.items[i]->value.name) = i + 1;
    VEC_EACH(LirFunction *, function, &r->lir->functions)
        if ((*function)->first && (*function)->convention != LIR_SPIR_KERNEL)
            hide_kernel_body(r, *function);
    r->callers = bits_new(r->arena, r->lir->value_count);
    LEGAL_EACH_INST(inst, r->lir)
        if (lir_callee(inst) && lir_callee(inst)->first)
            bits_add(r->callers, inst->block->function->value.id);
}

/* To a driver's linker, an export with a built-in's name is that built-in. It may be written with the very instruction,
 * though, and must not come to call itself. */
bool driver_may_call(const DriverCall *c, const LirFunction *callee)
{
    return !callee->first || (callee->linkage != LIR_INTERNAL && callee != c->b.block->function &&
                              !bits_has(c->r->callers, callee->value.id));
}
