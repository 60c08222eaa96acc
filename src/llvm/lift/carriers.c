/* Reads back what lower/carriers.h has put out of the optimizer's reach, and distrusts what it could not.
 *
 * It runs first, so that the rest of the lifter finds each fact on the instruction or the parameter that it is about.
 */
#include "llvm/lift/shader/shader.h"

#include <stdlib.h>

/* Calls. */

static void inherit(LirModule *lir, LirValue *call, const LirFunction *callee, const char *kind)
{
    const LirMeta *meta = lir_attachment(&callee->value, kind);
    if (meta)
        lir_attach(lir, call, str_of(kind), meta);
}

/* Decorations of instructions. */

static bool is_relaxed(const LirValue *value)
{
    return spir_has_decoration(value, SPIR_DECORATIONS, DecorationRelaxedPrecision) ||
           spir_has_decoration(value, SPIR_RESULT_DECORATIONS, DecorationRelaxedPrecision);
}

/* Of two equal instructions LLVM keeps one, with its metadata, but with only the flags that both have. One that has no
 * flags may still be relaxed if it only passes on what is relaxed already. */
static bool may_be_relaxed(const LirValue *inst)
{
    enum { MOST_STEPS = 8 };
    if (inst->flags & LIR_APPROXIMATE || inst->op == LIR_ALLOCA)
        return true;
    if (inst->op == LIR_LOAD) {
        const LirValue *variable = lir_operand(inst, 0);
        for (unsigned step = 0; variable->op == LIR_GEP && step < MOST_STEPS; step++)
            variable = lir_operand(variable, 0);
        return is_relaxed(variable);
    }
    bool moves = inst->op == LIR_SELECT || (inst->op >= LIR_EXTRACT_ELEMENT && inst->op <= LIR_INSERT_VALUE);
    for (uint32_t i = inst->op == LIR_SELECT; moves && i < inst->count; i++)
        moves = is_relaxed(lir_operand(inst, i)) || lir_is_undefined(lir_operand(inst, i)) ||
                lir_operand(inst, i)->op == LIR_INT;
    return moves && lir_scalar_of(inst->type)->kind == LIR_TYPE_FLOAT;
}

static void drop_decoration(LirLegalizer *l, LirValue *inst, uint32_t decoration)
{
    const LirMeta *list = lir_attachment(inst, SPIR_DECORATIONS);
    VEC(const LirMeta *) kept = {0};
    for (uint32_t i = 0; i < lir_meta_count(list); i++)
        if (lir_meta_int_at(lir_meta_item(list, i), 0) != decoration)
            vec_push(l->arena, &kept, lir_meta_item(list, i));
    lir_attach(l->module, inst, STR(SPIR_DECORATIONS), lir_meta_tuple(l->module, kept.items, kept.count));
}

/* Parameters. */

/* Puts the items of a function's list, from `first` on, in the order of the parameters that it has now. */
static void renumber_list(LirLegalizer *l, LirFunction *function, const char *kind, uint32_t first)
{
    const LirMeta *list = lir_attachment(&function->value, kind);
    if (!list)
        return;
    uint32_t count = first + (uint32_t)function->signature->count;
    const LirMeta **items = NEW_ARRAY(l->arena, const LirMeta *, count);
    bool is_numbered = false;
    for (uint32_t i = first; i < count; i++) {
        const LirAttribute *place = lir_attribute(function->parameters[i - first]->attributes, SPIR_PARAMETER);
        items[i] = place ? lir_meta_item(list, first + (uint32_t)strtoul(place->text.data, NULL, 10)) : NULL;
        is_numbered |= place != NULL;
    }
    for (uint32_t i = 0; i < first; i++)
        items[i] = lir_meta_item(list, i);
    if (is_numbered || (count != lir_meta_count(list) && lir_is_local(function->linkage)))
        lir_attach(l->module, &function->value, str_of(kind), lir_meta_tuple(l->module, items, count));
}

void lift_read_carriers(LirLegalizer *l)
{
    LirModule *lir = l->module;
    if (l->is_shader) {
        shader_flag_hidden_indices(l);
        shader_flatten_variables(l);
    }
    LEGAL_EACH_INST(inst, lir) {
        const LirFunction *callee = lir_callee(inst);
        if (callee && is_opaque_copy(callee) && inst->count == 1 && inst->type == lir_operand(inst, 0)->type) {
            lir_replace(inst, lir_operand(inst, 0));
            continue;
        }
        if (inst->attachments && is_relaxed(inst) && !may_be_relaxed(inst))
            drop_decoration(l, inst, DecorationRelaxedPrecision);
        /* Its initializer has become a store. */
        if (inst->op == LIR_ALLOCA && spir_has_decoration(inst, SPIR_DECORATIONS, DecorationNonWritable))
            drop_decoration(l, inst, DecorationNonWritable);
        if (callee && !callee->first && callee->value.attachments) {
            inherit(lir, inst, callee, SPIR_SIGNATURE);
            inherit(lir, inst, callee, SPIR_RESULT_DECORATIONS);
        }
    }
    uint32_t kept = 0;
    VEC_EACH(LirFunction *, function, &lir->functions) {
        renumber_list(l, *function, SPIR_PARAMETER_DECORATIONS, 0);
        renumber_list(l, *function, SPIR_TYPE, SPIR_NODE_OPERANDS + 1);
        if (!is_opaque_copy(*function))
            lir->functions.items[kept++] = *function;
    }
    lir->functions.count = kept;
}
