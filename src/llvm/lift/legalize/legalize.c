/* Brings LIR into the subset that SPIR-V can express, by a fixed order of passes. Each removes one kind of thing, and
 * may make what only a later one removes. A last backward sweep erases what they have left unused. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

#include <whorl/limits.h>

const char *legalize_describe(const LirLegalizer *l, const LirValue *at)
{
    Text text = text_in(l->arena);
    if (at->op == LIR_GLOBAL || at->op == LIR_FUNCTION)
        return arena_format(l->arena, "@%.*s", STR_ARG(at->name));
    if (at->word && l->options->describe)
        return l->options->describe(l->options->input, at->word);
    if (at->block)
        put_format(&text, "in @%.*s, ", STR_ARG(at->block->function->value.name));
    put(&text, "at `");
    lir_put_inst(&text, at);
    put_char(&text, '`');
    return text_str(&text).data;
}

void legalize_refuse(const LirLegalizer *l, const LirValue *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(l->arena, format, arguments);
    va_end(arguments);
    Place place = place_of_file(l->module->source);
    if (!at)
        fail_unsupported(l->job, place, "%s", reason);
    if (at->line.line) {
        place.origin_file = l->module->files.items[at->line.file];
        place.origin_line = at->line.line;
        place.origin_column = at->line.column;
    }
    fail_unsupported(l->job, place, "%s: %s", legalize_describe(l, at), reason);
}

void legalize_warn(LirLegalizer *l, const LirValue *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(l->arena, format, arguments);
    va_end(arguments);
    const LirValue *symbol = at->block ? &at->block->function->value : at;
    if (!(*str_map_at(l->arena, &l->warnings, str_of(text)))++)
        warn(l->job, place_of_file(l->module->source), "in @%.*s: %s", STR_ARG(symbol->name), text);
}

void legalize_check_size(const LirLegalizer *l, const LirValue *at, uint32_t count)
{
    uint64_t most = WHORL_MAX_LOWERED_VALUES + (uint64_t)l->first_new_value * WHORL_MAX_EXPANSION;
    if (count > most)
        fail_with(l->job, WHORL_TOO_LARGE, place_of_file(l->module->source),
                  "%s: taken apart, the module would have more than %llu instructions", legalize_describe(l, at),
                  (unsigned long long)most);
}

bool legalize_states(const LirLegalizer *l, uint32_t capability)
{
    LirNamedMeta listed = lir_named_meta(l->module, SPIR_CAPABILITY);
    VEC_EACH(const LirMeta *, tuple, &listed.tuples)
        if (spir_capability_gives((uint32_t)lir_meta_int_at(*tuple, 0), capability))
            return true;
    return false;
}

static void mark_uses(uint64_t *used, const LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        bits_add(used, lir_operand(inst, i)->id);
    if (inst->op == LIR_CALL)
        bits_add(used, lir_current(inst->callee)->id);
}

static bool is_leftover(const LirLegalizer *l, const LirValue *inst)
{
    if (inst->op == LIR_GEP || (lir_is_cast(inst->op) && inst->type->kind == LIR_TYPE_POINTER))
        return true;
    if (inst->id < l->first_new_value)
        return false;
    return lir_is_spirv(inst, KindOp, OpCompositeConstruct) || inst->op == LIR_EXTRACT_VALUE ||
           inst->op == LIR_EXTRACT_ELEMENT || lir_is_binary(inst->op) || inst->op == LIR_ICMP ||
           inst->op == LIR_SELECT || lir_is_spirv(inst, KindOp, OpUMulExtended);
}

/* Erases the unused parts and addresses that the passes leave behind. The author's own unused code stays. */
static void sweep(const LirLegalizer *l, uint64_t *used, LirFunction *function)
{
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_PHI(phi, block)
            mark_uses(used, phi);
    for (LirBlock *block = function->last; block; block = block->previous) {
        for (LirValue *inst = block->last, *previous; inst; inst = previous) {
            previous = inst->previous;
            if (!bits_has(used, inst->id) && is_leftover(l, inst))
                lir_erase(inst);
            else
                mark_uses(used, inst);
        }
    }
}

void legalize(LirLegalizer *l)
{
    if (l->is_shader) {
        legalize_find_lacking_widths(l);
        LEGAL_RUN_PASS(l, legalize_physical_pointers);
    }
    if (l->has_atomics)
        LEGAL_RUN_PASS(l, legalize_atomic_updates);
    if (l->has_atomics || l->has_intrinsics)
        LEGAL_RUN_PASS(l, legalize_intrinsics);
    if (l->is_shader)
        LEGAL_RUN_PASS(l, legalize_remainders);
    LEGAL_RUN_PASS(l, legalize_globals);
    if (l->has_atomics)
        LEGAL_RUN_PASS(l, legalize_atomics);
    LEGAL_RUN_PASS(l, legalize_memory);
    LEGAL_RUN_PASS(l, legalize_vectors);
    LEGAL_RUN_PASS(l, legalize_wide_operations);
    LEGAL_RUN_PASS(l, legalize_integers);
    LEGAL_RUN_PASS(l, legalize_operations);
    uint64_t *used = bits_new(l->arena, l->module->value_count);
    VEC_EACH(LirFunction *, function, &l->module->functions)
        sweep(l, used, *function);
}
