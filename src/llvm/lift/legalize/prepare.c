/* Puts functions in the shape that the other passes count on. Blocks are sorted into reverse postorder, so a walk meets
 * each value before its uses (but for those in phis), and constant expressions become instructions. */
#include "llvm/lift/backend/backend.h"
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/flow.h"
#include "llvm/lir/spir.h"

typedef struct Expander {
    LirLegalizer *l;
    Arena *arena; /* Cleared for each function. */
    LirBuilder b; /* At the function's start, which dominates every use. */
    Map index;    /* From a constant's id to `made`. */
    LirValues made;
    bool has_loop_tokens;
} Expander;

static void sort_blocks(Arena *arena, LirFunction *function)
{
    LirBlocks order = lir_flow(arena, function).order;
    if (order.count < function->block_count)
        lir_remove_unreachable(arena, function);
    for (uint32_t i = 0; i < order.count; i++) {
        order.items[i]->previous = i ? order.items[i - 1] : NULL;
        order.items[i]->next = i + 1 < order.count ? order.items[i + 1] : NULL;
    }
    function->last = vec_last(&order);
}

/* The reader has bounded the depth of constants. */
static LirValue *expand(Expander *e, LirValue *value)
{
    if (value->block || (value->op != LIR_AGGREGATE && value->op <= LIR_PARAMETER))
        return value;
    uint32_t known = map_get(&e->index, value->id);
    if (known)
        return e->made.items[known - 1];
    LirValue **operands = NEW_UNSET(e->arena, LirValue *, value->count);
    bool is_plain = true;
    for (uint32_t i = 0; i < value->count; i++) {
        operands[i] = expand(e, lir_operand(value, i));
        is_plain = is_plain && lir_is_constant(operands[i]);
    }
    LirValue *result = value;
    if (value->op != LIR_AGGREGATE) {
        result = lir_clone(e->l->module, value);
        memcpy(result->operands, operands, value->count * sizeof *operands);
        lir_insert(e->b.block, e->b.before, result);
    } else if (!is_plain) {
        result = legal_compose(&e->b, value->type, operands);
    }
    vec_push(e->arena, &e->made, result);
    *map_at(e->arena, &e->index, value->id) = e->made.count;
    return result;
}

static void survey(Expander *e, const LirValue *inst)
{
    e->l->has_atomics |= legal_is_atomic(inst);
    if (inst->op != LIR_INTRINSIC)
        return;
    e->l->has_intrinsics = true;
    e->l->has_backend_intrinsics |= str_starts_with(*inst->text, BACKEND_PREFIX);
    e->l->has_traps |= legal_is_trap(inst);
    e->has_loop_tokens |= lir_is_intrinsic(inst, SPIR_LOOP_TOKEN);
}

static void apply_contraction_options(const WhorlLlvmReadOptions *options, LirValue *inst)
{
    bool never = options->contraction == WHORL_LLVM_CONTRACT_NEVER;
    if (lir_is_intrinsic(inst, "llvm.fmuladd") && (never || options->features & WHORL_LLVM_SPLIT_MULTIPLY_ADD)) {
        LirBuilder b = lir_before(inst);
        LirValue *product = lir_binary(&b, LIR_FMUL, lir_operand(inst, 0), lir_operand(inst, 1));
        LirValue *sum = lir_binary(&b, LIR_FADD, product, lir_operand(inst, 2));
        product->flags = sum->flags = never ? inst->flags & ~(uint32_t)LIR_CONTRACT : inst->flags | LIR_CONTRACT;
        lir_replace(inst, sum);
    } else if (inst->op >= LIR_FADD && inst->op <= LIR_FMUL && options->contraction) {
        inst->flags = never ? inst->flags & ~(uint32_t)LIR_CONTRACT : inst->flags | LIR_CONTRACT;
    }
}

static void prepare_function(LirLegalizer *l, Arena *arena, LirFunction *function)
{
    if (function->first != function->last)
        sort_blocks(arena, function);
    Expander e = {.l = l, .arena = arena, .b = {l->module, function->first, function->first->first}};
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            for (uint32_t i = 0; i < inst->count; i++)
                inst->operands[i] = expand(&e, lir_operand(inst, i));
            if (inst->op == LIR_CALL)
                inst->callee = expand(&e, lir_current(inst->callee));
            survey(&e, inst);
            legalize_annotations(l, inst);
            if (l->options->read.contraction || l->options->read.features & WHORL_LLVM_SPLIT_MULTIPLY_ADD)
                apply_contraction_options(&l->options->read, inst);
        }
    }
    if (e.has_loop_tokens)
        legalize_convergence(arena, function);
}

void legalize_prepare(LirLegalizer *l)
{
    legalize_record_modes(l);
    backend_state_entries(l);
    legalize_constructors(l);
    legalize_kernel_modes(l);
    l->first_new_value = l->module->value_count;
    Arena *arena = arena_new(l->job);
    VEC_EACH(LirFunction *, function, &l->module->functions) {
        if ((*function)->first)
            prepare_function(l, arena, *function);
        arena_clear(arena);
    }
    if (l->has_traps && !legalize_allows(l, SPV_KHR_abort)) {
        legalize_traps(l);
        VEC_EACH(LirFunction *, function, &l->module->functions) {
            if ((*function)->first)
                sort_blocks(arena, *function);
            arena_clear(arena);
        }
    }
    arena_free(arena);
}
