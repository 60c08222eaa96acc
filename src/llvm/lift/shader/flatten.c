/* Makes an array of words of each variable whose parts the IR may index beyond.
 *
 * To LLVM an index may leave its array for another part of the variable, and its optimizer counts on that: it turns
 * `s.high[i - 4]` into `s.low[i]`. In SPIR-V that is out of bounds. whorl hides such indices from the optimizer, but
 * other front ends do not. A variable with no description may have any type, so it gets one in which every offset is
 * right. The accesses to any other are left to strays.c, at the cost of branches. */
#include "llvm/lift/shader/shader.h"

enum { MOST_PARTS = 1 << 12, MOST_BYTES = 1 << 20 };

typedef struct VariableUse {
    LirValue *variable; /* That a pointer leads into. */
    bool has_inner_index, needs_its_type;
} VariableUse;

typedef LIR_TABLE(VariableUse) VariableUses;

static LirValue *variable_of(const VariableUses *uses, LirValue *pointer)
{
    if (pointer->op == LIR_ALLOCA || pointer->op == LIR_GLOBAL)
        return lir_attachment(pointer, SPIR_TYPE) ? NULL : pointer;
    return pointer->op == LIR_GEP ? lir_get(uses, pointer).variable : NULL;
}

/* Whether a computed index of the getelementptr steps by anything but whole elements of the variable's own array. */
static bool has_inner_index(const LirValue *gep, LirType variable)
{
    while (variable->kind == LIR_TYPE_STRUCT && variable->count == 1)
        variable = variable->members[0];
    LirType element = variable->kind == LIR_TYPE_STRUCT ? NULL : variable->element, type = gep->pointee;
    if (element && !element->count)
        return false;
    for (uint32_t i = 1; i < gep->count; i++) {
        const LirValue *index = lir_operand(gep, i);
        type = i > 1 ? lir_member_type(type, index->bits) : type;
        const LirFunction *callee = lir_callee(index);
        bool is_plain = lir_is_constant(index) || (callee && is_opaque_copy(callee));
        if (!is_plain && (!element || !element->size || type->size % element->size))
            return true;
    }
    return false;
}

static bool takes_any_type(const LirValue *inst, uint32_t operand)
{
    if (inst->op == LIR_LOAD || inst->op == LIR_STORE || inst->op == LIR_GEP)
        return operand == 0;
    if (inst->op == LIR_ATOMIC_RMW || inst->op == LIR_CMPXCHG)
        return operand == 0 && lir_operand(inst, 1)->type->kind == LIR_TYPE_INT;
    return inst->op == LIR_INTRINSIC || inst->op == LIR_PHI || inst->op == LIR_SELECT;
}

static void find_uses(const LirLegalizer *l, VariableUses *uses, LirValues *indexed)
{
    LEGAL_EACH_INST(inst, l->module) {
        for (uint32_t i = 0; i < inst->count; i++) {
            LirValue *variable = variable_of(uses, lir_operand(inst, i));
            if (!variable)
                continue;
            VariableUse *use = lir_at(uses, variable);
            use->needs_its_type |= !takes_any_type(inst, i);
            if (inst->op != LIR_GEP || inst->type->kind != LIR_TYPE_POINTER)
                continue;
            lir_at(uses, inst)->variable = variable;
            if (!use->has_inner_index && has_inner_index(inst, variable->pointee)) {
                use->has_inner_index = true;
                vec_push(l->arena, indexed, variable);
            }
        }
    }
}

/* Types share their parts, so a walk over them needs a bound. */
static bool holds_only_words(LirType type, uint32_t *budget)
{
    if (*budget == 0)
        return false;
    --*budget;
    for (uint32_t i = 0; type->kind == LIR_TYPE_STRUCT && i < type->count; i++)
        if (!holds_only_words(type->members[i], budget))
            return false;
    if (type->kind == LIR_TYPE_ARRAY || type->kind == LIR_TYPE_VECTOR)
        return holds_only_words(type->element, budget);
    return type->kind == LIR_TYPE_STRUCT || (type->kind <= LIR_TYPE_FLOAT && type->width == 32);
}

/* The words are zero at first. False if the constant holds an address. */
static bool put_words(LirModule *lir, LirValue **words, LirValue *constant)
{
    LirType type = constant->type;
    if (constant->op <= LIR_FLOAT)
        *words = lir_i32(lir, (uint32_t)constant->bits);
    for (uint32_t i = 0; constant->op == LIR_AGGREGATE && i < constant->count; i++) {
        uint64_t offset = type->kind == LIR_TYPE_STRUCT ? type->offsets[i] : i * type->element->size;
        if (!put_words(lir, words + offset / sizeof(uint32_t), lir_operand(constant, i)))
            return false;
    }
    return lir_is_constant(constant);
}

/* NULL if it has none. */
static LirValue *as_words(LirLegalizer *l, LirValue *constant, LirType type)
{
    if (constant->op == LIR_ZERO || lir_is_undefined(constant))
        return constant->op == LIR_ZERO ? lir_zero(l->module, type) : lir_undef(l->module, type);
    LirValue **words = NEW_UNSET(l->arena, LirValue *, type->count);
    for (uint64_t i = 0; i < type->count; i++)
        words[i] = lir_i32(l->module, 0);
    return put_words(l->module, words, constant) ? lir_aggregate(l->module, type, words) : NULL;
}

static void flatten(LirLegalizer *l, LirValue *variable)
{
    uint32_t space = variable->type->space;
    uint32_t budget = MOST_PARTS;
    bool is_own = space == spir_space_of(StorageClassFunction) || space == spir_space_of(StorageClassPrivate) ||
                  space == spir_space_of(StorageClassWorkgroup);
    if (!is_own || !variable->pointee->size || variable->pointee->size > MOST_BYTES ||
        !holds_only_words(variable->pointee, &budget))
        return;
    LirType words = lir_array_type(l->module, l->module->i32, variable->pointee->size / sizeof(uint32_t));
    LirGlobal *global = lir_as_global(variable);
    if (global && global->initializer) {
        LirValue *initializer = as_words(l, global->initializer, words);
        if (!initializer)
            return;
        global->initializer = initializer;
    }
    variable->pointee = words;
    variable->attachments = NULL; /* RelaxedPrecision would cut the words short. */
}

void shader_flatten_variables(LirLegalizer *l)
{
    VariableUses uses = {.arena = l->arena};
    LirValues indexed = {0};
    find_uses(l, &uses, &indexed);
    VEC_EACH(LirValue *, variable, &indexed)
        if (!lir_get(&uses, *variable).needs_its_type)
            flatten(l, *variable);
}
