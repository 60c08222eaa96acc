/* Turns specialization constants into plain ones, and then each that depends only on plain ones. That is
 * constant propagation in one pass, since a constant comes after its operands. Each keeps its id, so no use changes. */
#include "spirv/analysis/constants.h"
#include "spirv/analysis/types.h"
#include "spirv/builder/builder.h"
#include "spirv/transform/passes.h"
#include "spirv/transform/spec_values.h"

#include <whorl/limits.h>

typedef struct Specializer {
    Job *job;
    const Module *module;
    const Annotations *annotations;
    Builder *b;
    const Constants *constants;
    Map made; /* By a value's address: its plain constant. */
} Specializer;

static void set_scalar(Specializer *s, Inst constant, uint64_t bits, bool stays_open)
{
    Opcode yes = stays_open ? OpSpecConstantTrue : OpConstantTrue,
           no = stays_open ? OpSpecConstantFalse : OpConstantFalse;
    Id type = inst_type(constant);
    BuildNode *node = built_node(s->b, inst_result(constant));
    uint32_t words[2];
    if (type_is_bool(s->module, type))
        build_rewrite(s->b, node, bits ? yes : no, type, NULL, 0);
    else
        build_rewrite(s->b, node, stays_open ? OpSpecConstant : OpConstant, type, words,
                      build_literal(s->b, type, bits, words));
}

/* Returns the values of all constants, with the settings in force. */
static const Constants *fix_given(Specializer *s, SpecSettings settings)
{
    Arena *arena = s->job->arena;
    WhorlSpecBits *overrides = NEW_ARRAY(arena, WhorlSpecBits, settings.count);
    Map is_fixed = {0};
    for (uint32_t i = 0; i < settings.count; i++) {
        const SpecSetting *setting = &settings.items[i];
        overrides[i] = (WhorlSpecBits){setting->value->spec_id, setting->bits};
        *map_at(arena, &is_fixed, setting->value->spec_id) = true;
        set_scalar(s, setting->constant, setting->bits, false);
    }
    EACH_NODE(node, s->b, SECTION_ANNOTATIONS) {
        Inst inst = node->words;
        if (inst_opcode(inst) == OpDecorate && inst[Decorate_Decoration] == DecorationSpecId &&
            map_get(&is_fixed, inst[Decorate_Decoration + 1]))
            build_erase(s->b, node);
    }
    return constants_evaluate(arena, s->annotations, overrides, settings.count);
}

static bool has_plain_operands(const Specializer *s, Inst inst)
{
    EACH_ID_USE(index, s->module, inst) {
        Opcode opcode = built_opcode(s->b, inst[index]);
        if (index >= inst_first_operand(inst) && (!opcode_is_constant(opcode) || opcode_is_spec_constant(opcode)))
            return false;
    }
    return true;
}

static Id plain_constant(Specializer *s, const Constant *value, uint32_t depth);

/* A plain constant for each part, or NULL if some part cannot be one, or would make the module much larger. */
static const Id *plain_parts(Specializer *s, const Constant *value, uint32_t depth)
{
    if (value->repeated || value->count > MAX_INST_WORDS / 2 || depth > WHORL_MAX_TYPE_DEPTH)
        return NULL;
    Id *parts = NEW_UNSET(s->job->arena, Id, value->count);
    for (uint32_t i = 0; i < value->count; i++) {
        parts[i] = plain_constant(s, value->parts[i], depth + 1);
        if (!parts[i])
            return NULL;
    }
    return parts;
}

static bool is_plain_scalar(const Specializer *s, const Constant *value)
{
    uint32_t width = type_width(s->module, value->type);
    return type_is_scalar(s->module, value->type) && width > 0 && width <= 64;
}

/* 0 if there can be none. Values share their parts, so each is made only once. */
static Id plain_constant(Specializer *s, const Constant *value, uint32_t depth)
{
    Id id = value ? map_get(&s->made, (uintptr_t)value) : 0;
    if (id || !value)
        return id;
    const Id *parts = value->is_zero || value->count == 0 ? NULL : plain_parts(s, value, depth);
    if (is_plain_scalar(s, value))
        id = build_number(s->b, value->type, value->bits);
    else if (parts || value->is_zero)
        id = build_op(s->b, parts ? OpConstantComposite : OpConstantNull, value->type, parts, parts ? value->count : 0);
    *map_at(s->job->arena, &s->made, (uintptr_t)value) = id;
    return id;
}

static void fix_operation(Specializer *s, Inst inst)
{
    const Constant *value = constant_of(s->constants, inst_result(inst));
    if (!value)
        return;
    BuildNode *node = built_node(s->b, inst_result(inst));
    const Id *parts = value->is_zero || value->count == 0 ? NULL : plain_parts(s, value, 0);
    if (is_plain_scalar(s, value) && value->type == inst_type(inst))
        set_scalar(s, inst, value->bits, false);
    else if (parts || value->is_zero)
        build_rewrite(s->b, node, parts ? OpConstantComposite : OpConstantNull, inst_type(inst), parts,
                      parts ? value->count : 0);
}

static void fix_derived(Specializer *s, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    bool is_composite = opcode == OpSpecConstantComposite || opcode == OpSpecConstantCompositeReplicateEXT;
    if ((!is_composite && opcode != OpSpecConstantOp) || !has_plain_operands(s, inst))
        return;
    BuildNode *node = built_node(s->b, inst_result(inst));
    uint32_t first = inst_first_operand(inst);
    if (!is_composite)
        fix_operation(s, inst);
    else if (inst_opcode(node->next->words) != OpSpecConstantCompositeContinuedINTEL)
        build_rewrite(s->b, node,
                      opcode == OpSpecConstantComposite ? OpConstantComposite : OpConstantCompositeReplicateEXT,
                      inst_type(inst), inst + first, inst_size(inst) - first);
}

Module *specialize(Job *job, const Module *module, const WhorlSpecValue *values, size_t count)
{
    Specializer s = {job, module, annotations_of(job->arena, module), builder_from_module(job, module)};
    s.constants = fix_given(&s, spec_settings(job, s.annotations, values, count));
    EACH_GLOBAL(inst, module)
        fix_derived(&s, inst);
    return builder_finish(s.b, NULL);
}

Module *freeze_spec_constants(Job *job, const Module *module)
{
    Specializer s = {job, module, annotations_of(job->arena, module), builder_from_module(job, module)};
    s.constants = constants_evaluate(job->arena, s.annotations, NULL, 0);
    EACH_NODE(node, s.b, SECTION_ANNOTATIONS) {
        if (inst_opcode(node->words) == OpDecorate && node->words[Decorate_Decoration] == DecorationSpecId)
            build_erase(s.b, node);
    }
    EACH_GLOBAL(inst, module) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpSpecConstant)
            build_rewrite(s.b, built_node(s.b, inst_result(inst)), OpConstant, inst_type(inst), inst + Constant_Value,
                          inst_size(inst) - Constant_Value);
        else if (opcode == OpSpecConstantTrue || opcode == OpSpecConstantFalse)
            set_scalar(&s, inst, opcode == OpSpecConstantTrue, false);
        else
            fix_derived(&s, inst);
    }
    return builder_finish(s.b, NULL);
}

Module *set_spec_defaults(Job *job, const Module *module, const WhorlSpecValue *values, size_t count)
{
    Specializer s = {job, module, annotations_of(job->arena, module), builder_from_module(job, module)};
    SpecSettings settings = spec_settings(job, s.annotations, values, count);
    VEC_EACH(const SpecSetting, setting, &settings)
        set_scalar(&s, setting->constant, setting->bits, true);
    return builder_finish(s.b, NULL);
}
