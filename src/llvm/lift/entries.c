/* Entry points and their execution modes, from `spir_kernel`, whorl's and the translator's metadata, and clang's. */
#include "llvm/lift/lifter.h"

static LiftedFunction *facts_of(Lifter *f, const LirFunction *function)
{
    return lir_at(&f->functions, &function->value);
}

static LirFunction *function_at(const LirMeta *tuple, uint32_t index)
{
    LirValue *value = lir_meta_value_at(tuple, index);
    return value ? lir_as_function(value) : NULL;
}

/* A driver sees through selections, lanes, memory and calls, so all that is not plainly something else may be one. */
static bool may_be_product(const LirValue *term)
{
    bool is_other_arithmetic = lir_is_binary(term->op) && term->op != LIR_FMUL;
    return !lir_is_constant(term) && !is_other_arithmetic && term->op != LIR_SITOFP && term->op != LIR_UITOFP;
}

static bool is_exact_product(const LirValue *inst)
{
    return inst->op == LIR_FMUL && !(inst->flags & LIR_CONTRACT);
}

/* LLVM fuses a product with a sum only if both say `contract`. A kernel's driver may, unless told not to. */
static bool forbids_contraction(const LirValue *inst, bool has_exact_products)
{
    for (uint32_t i = 0; (inst->op == LIR_FADD || inst->op == LIR_FSUB) && i < inst->count; i++) {
        const LirValue *term = lir_operand(inst, i);
        bool may_be_exact = term->op == LIR_FMUL ? is_exact_product(term) : has_exact_products;
        if (may_be_product(term) && (may_be_exact || !(inst->flags & LIR_CONTRACT)))
            return true;
    }
    return false;
}

/* Finds the functions that are called, and by a walk up the call graph those from which such a sum is reached. */
static void survey_calls(Lifter *f)
{
    typedef VEC(LirFunction *) Functions;
    LIR_TABLE(Functions) callers = {.arena = f->arena};
    Functions exact = {0};
    bool has_exact_products = false;
    LEGAL_EACH_INST(inst, f->lir)
        has_exact_products |= is_exact_product(inst);
    LEGAL_EACH_INST(inst, f->lir) {
        LirFunction *function = inst->block->function, *callee = lir_callee(inst);
        if (callee) {
            facts_of(f, callee)->is_called = true;
            vec_push(f->arena, lir_at(&callers, &callee->value), function);
        } else if (forbids_contraction(inst, has_exact_products) && !facts_of(f, function)->needs_exact_products) {
            facts_of(f, function)->needs_exact_products = true;
            vec_push(f->arena, &exact, function);
        }
    }
    while (exact.count) {
        const Functions *list = lir_at(&callers, &vec_pop(&exact)->value);
        VEC_EACH(LirFunction *, caller, list) {
            if (!facts_of(f, *caller)->needs_exact_products)
                vec_push(f->arena, &exact, *caller);
            facts_of(f, *caller)->needs_exact_products = true;
        }
    }
}

void lift_find_entry_points(Lifter *f)
{
    survey_calls(f);
    LirNamedMeta listed = lir_named_meta(f->lir, SPIR_ENTRY_POINT), modes = lir_named_meta(f->lir, SPIR_EXECUTION_MODE);
    VEC_EACH(const LirMeta *, tuple, &listed.tuples)
        if (function_at(*tuple, SPIR_ENTRY_FUNCTION))
            facts_of(f, function_at(*tuple, SPIR_ENTRY_FUNCTION))->is_listed = true;
    VEC_EACH(const LirMeta *, tuple, &modes.tuples)
        f->has_float_defaults |= lir_meta_int_at(*tuple, SPIR_MODE_MODE) == ExecutionModeFPFastMathDefault;
    VEC_EACH(LirFunction *, each, &f->lir->functions) {
        const LirFunction *function = *each;
        if (!function->first || (function->convention != LIR_SPIR_KERNEL && !facts_of(f, function)->is_listed))
            continue;
        if (function->signature->element != f->lir->void_type)
            legalize_refuse(f->l, &function->value, "an entry point must return void");
        LiftedFunction *facts = facts_of(f, function);
        facts->entry = facts->is_called ? build_id(f->b) : lift_function_id(f, function);
    }
}

/* Notes that the entry point has the mode, and says whether that is new. */
static bool is_new_mode(Lifter *f, Id entry, uint32_t mode)
{
    uint32_t *is_known = map_at(f->arena, &f->annotations, pair_key(entry, ~mode));
    bool is_new = !*is_known;
    *is_known = true;
    return is_new;
}

static void lift_stated_mode(Lifter *f, const LirMeta *tuple)
{
    const LirFunction *function = function_at(tuple, SPIR_MODE_FUNCTION);
    Id entry = function ? facts_of(f, function)->entry : 0;
    if (!entry)
        return;
    f->at = &function->value;
    const Entry *mode = entry_by_value(KindExecutionMode, (uint32_t)lir_meta_int_at(tuple, SPIR_MODE_MODE));
    if (!mode)
        lift_refuse(f, "SPIR-V has no execution mode %u", (uint32_t)lir_meta_int_at(tuple, SPIR_MODE_MODE));
    Words operands = lift_meta_operands(f, mode, tuple, SPIR_MODE_OPERANDS);
    is_new_mode(f, entry, mode->value);
    build_execution_mode(f->b, entry, mode->value, operands.items, operands.count);
}

/* The low half numbers the component type, from 8-bit integers to doubles, and the high half counts the components. */
static uint32_t vector_hint(LirType type)
{
    enum { FIRST_FLOAT = 4 };
    LirType scalar = lir_scalar_of(type);
    uint32_t doublings = (uint32_t)__builtin_ctzll(scalar->size | 8);
    return (scalar->kind == LIR_TYPE_FLOAT ? FIRST_FLOAT + doublings - 1 : doublings) | lir_lanes_of(type) << 16;
}

static void lift_kernel_modes(Lifter *f, const LirFunction *function, Id entry)
{
    static const struct {
        char kind[28];
        uint16_t mode, by_id, count;
    } SIZES[] = {
        {"reqd_work_group_size", ExecutionModeLocalSize, ExecutionModeLocalSizeId, 3},
        {"work_group_size_hint", ExecutionModeLocalSizeHint, ExecutionModeLocalSizeHintId, 3},
        {"intel_reqd_sub_group_size", ExecutionModeSubgroupSize, 0, 1},
        {"reqd_sub_group_size", ExecutionModeSubgroupSize, 0, 1},
    };
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        const LirMeta *tuple = lir_attachment(&function->value, SIZES[i].kind);
        if (!lir_meta_int_at(tuple, 0) || !is_new_mode(f, entry, SIZES[i].mode) ||
            (SIZES[i].by_id && !is_new_mode(f, entry, SIZES[i].by_id)))
            continue;
        uint32_t sizes[3];
        for (uint32_t axis = 0; axis < SIZES[i].count; axis++)
            sizes[axis] = axis < lir_meta_count(tuple) ? (uint32_t)lir_meta_int_at(tuple, axis) : 1;
        build_execution_mode(f->b, entry, SIZES[i].mode, sizes, SIZES[i].count);
    }
    const LirValue *hint = lir_meta_value_at(lir_attachment(&function->value, "vec_type_hint"), 0);
    if (hint && is_new_mode(f, entry, ExecutionModeVecTypeHint))
        build_execution_mode(f->b, entry, ExecutionModeVecTypeHint, WORDS(vector_hint(hint->type)));
    if (facts_of(f, function)->needs_exact_products && !f->has_float_defaults &&
        is_new_mode(f, entry, ExecutionModeContractionOff))
        build_execution_mode(f->b, entry, ExecutionModeContractionOff, NULL, 0);
}

static void lift_listed_entry(Lifter *f, const LirMeta *tuple)
{
    const LirFunction *function = function_at(tuple, SPIR_ENTRY_FUNCTION);
    if (!function || !function->first)
        legalize_refuse(f->l, NULL, "!" SPIR_ENTRY_POINT " names no function that the module defines");
    f->at = &function->value;
    Words interface = {0};
    for (uint32_t i = SPIR_ENTRY_INTERFACE; f->is_shader && i < lir_meta_count(tuple); i++) {
        LirValue *variable = lir_meta_value_at(tuple, i);
        Id id = variable && variable->op == LIR_GLOBAL ? lift_value(f, variable) : 0;
        if (id)
            vec_push(f->arena, &interface, id);
    }
    build_entry_point(f->b, (uint32_t)lir_meta_int_at(tuple, SPIR_ENTRY_MODEL), facts_of(f, function)->entry,
                      lir_meta_string_at(tuple, SPIR_ENTRY_NAME), interface.items, interface.count);
}

void lift_entry_points(Lifter *f)
{
    LirNamedMeta listed = lir_named_meta(f->lir, SPIR_ENTRY_POINT), modes = lir_named_meta(f->lir, SPIR_EXECUTION_MODE);
    VEC_EACH(const LirMeta *, tuple, &listed.tuples)
        lift_listed_entry(f, *tuple);
    VEC_EACH(const LirMeta *, tuple, &modes.tuples)
        lift_stated_mode(f, *tuple);
    VEC_EACH(LirFunction *, each, &f->lir->functions) {
        const LirValue *symbol = f->at = &(*each)->value;
        Id entry = facts_of(f, *each)->entry;
        if (entry && !facts_of(f, *each)->is_listed)
            build_entry_point(f->b, ExecutionModelKernel, entry, symbol->name, NULL, 0);
        if (entry && !f->is_shader)
            lift_kernel_modes(f, *each, entry);
    }
}
