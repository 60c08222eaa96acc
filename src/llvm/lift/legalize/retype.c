/* The frame of a pass that changes values' types: see Retyper.
 *
 * lir_replace will not do for that, since a user must still see its operand's old type (how many bits a `sext` starts
 * from, say). So a table maps each old value to its stand-in, and its users are rewritten in turn. */
#include "llvm/lift/legalize/passes.h"

#include <assert.h>

static LirType retype_members(Retyper *r, LirType type)
{
    LirTypeInfo info = *type;
    LirType *members = NEW_UNSET(r->l->arena, LirType, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = retyped(r, type->members[i]);
    info.members = members;
    info.element = type->element ? retyped(r, type->element) : NULL;
    return lir_type(r->l->module, info);
}

LirType retyped(Retyper *r, LirType type)
{
    vec_extend(r->l->arena, &r->types, (size_t)type->id + 1);
    if (r->types.items[type->id])
        return r->types.items[type->id];
    LirType result;
    if (type->kind == LIR_TYPE_ARRAY)
        result = lir_array_type(r->l->module, retyped(r, type->element), type->count);
    else if (type->kind == LIR_TYPE_STRUCT || type->kind == LIR_TYPE_FUNCTION)
        result = retype_members(r, type);
    else
        result = r->leaf_type(r, type);
    return r->types.items[type->id] = result;
}

static LirValue *retype_constant(Retyper *r, LirValue *constant, LirType type)
{
    if (constant->op == LIR_ZERO)
        return lir_zero(r->l->module, type);
    if (lir_is_undefined(constant))
        return r->receive ? lir_zero(r->l->module, type) : lir_undef(r->l->module, type);
    if (!lir_is_aggregate(constant->type))
        return r->leaf_constant(r, constant);
    LirValue **elements = NEW_UNSET(r->l->arena, LirValue *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        elements[i] = retyped_value(r, lir_operand(constant, i));
    return lir_aggregate(r->l->module, type, elements);
}

LirValue *retyped_value(Retyper *r, LirValue *value)
{
    LirType type = retyped(r, value->type);
    if (type == value->type)
        return value;
    LirValue **stand_in = lir_at(&r->stand_ins, value);
    if (!*stand_in && lir_is_constant(value))
        *stand_in = retype_constant(r, value, type);
    assert(*stand_in); /* Blocks are sorted, so a definition is met before its uses. */
    return lir_current(*stand_in);
}

static bool changes(Retyper *r, const LirValue *value)
{
    return retyped(r, value->type) != value->type;
}

static bool is_affected(Retyper *r, const LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        if (changes(r, lir_operand(inst, i)))
            return true;
    return changes(r, inst);
}

static LirValue *received(Retyper *r, LirValue *stand_in, LirType original)
{
    return r->receive && stand_in->type != original ? r->receive(r, stand_in, original) : stand_in;
}

static void retype_operands(Retyper *r, LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        inst->operands[i] = retyped_operand(r, inst, i);
}

/* A phi's operands may not have their stand-ins yet, so they wait for the end of the function. */
static LirValue *copy_retyped(Retyper *r, const LirValue *inst)
{
    LirValue *copy = lir_clone(r->l->module, inst);
    copy->type = retyped(r, inst->type);
    if (inst->op != LIR_PHI)
        retype_operands(r, copy);
    lir_insert(r->b.block, r->b.before, copy);
    return inst->op == LIR_CALL ? received(r, copy, inst->type) : copy;
}

static void retype_parameters(Retyper *r, LirFunction *function)
{
    function->signature = retyped(r, function->signature);
    for (uint32_t i = 0; i < function->signature->count; i++) {
        LirValue *old = function->parameters[i];
        if (!changes(r, old))
            continue;
        LirValue *parameter = lir_value_new(r->l->module, LIR_PARAMETER, retyped(r, old->type), NULL, 0);
        parameter->name = old->name;
        function->parameters[i] = parameter;
        if (function->first) {
            r->b = lir_before(function->first->first);
            *lir_at(&r->stand_ins, old) = received(r, parameter, old->type);
        }
    }
}

static void retype_function(Retyper *r, LirFunction *function)
{
    retype_parameters(r, function);
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            if (!is_affected(r, inst))
                continue;
            legalize_check_size(r->l, inst, r->l->module->value_count);
            r->b = lir_before(inst);
            LirValue *stand_in = inst->op == LIR_PHI ? NULL : r->rewrite(r, inst);
            stand_in = stand_in ? stand_in : copy_retyped(r, inst);
            if (changes(r, inst)) {
                *lir_at(&r->stand_ins, inst) = stand_in;
                lir_erase(inst);
            } else {
                lir_replace(inst, stand_in);
            }
        }
    }
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_PHI(phi, block)
            retype_operands(r, phi);
}

void retype_module(Retyper *r)
{
    LirModule *module = r->l->module;
    r->stand_ins.arena = r->l->arena;
    bool has_work = false;
    for (uint32_t i = 0; i < module->types.count && !has_work; i++) {
        LirType type = module->types.items[i];
        has_work = type->kind <= LIR_TYPE_VECTOR && retyped(r, type) != type;
    }
    for (uint32_t i = 0; has_work && i < module->functions.count; i++)
        retype_function(r, module->functions.items[i]);
}
