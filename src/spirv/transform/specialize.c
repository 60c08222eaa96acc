/* Turns specialization constants into plain ones, and then each that depends only on plain ones. */
#include "spirv/analysis/constants.h"
#include "spirv/analysis/types.h"
#include "spirv/builder/builder.h"
#include "spirv/transform/passes.h"

#include <whorl/limits.h>

typedef struct Specializer {
    Job *job;
    const Module *module;
    const Annotations *annotations;
    Builder *b;
    const Constants *constants;
    Map made; /* By a value's address: its plain constant. */
} Specializer;

static bool parse_integer(Str text, uint32_t width, bool may_be_negative, uint64_t *bits)
{
    bool is_negative = str_starts_with(text, "-");
    if (!parse_unsigned(str_skip(text, is_negative), bits))
        return false;
    bool fits = is_negative ? may_be_negative && *bits <= low_bits(width - 1) + 1 : *bits <= low_bits(width);
    *bits = is_negative ? 0 - *bits : *bits;
    return fits;
}

/* A kernel's integers have no sign, so there a negative value stands for its bits. */
static uint64_t bits_of(const Specializer *s, const WhorlSpecValue *value, Inst constant)
{
    const Module *module = s->module;
    Id type = inst_type(constant);
    Str text = str_of(value->text);
    uint32_t width = type_width(module, type);
    uint64_t bits = value->bits;
    if (!type_is_scalar(module, type) || width == 0 || width > 64)
        fail_unsupported(s->job, module_place(module, constant), "SpecId %u is not a scalar of up to 64 bits",
                         value->spec_id);
    if (!value->text)
        return bits;
    if (type_is_bool(module, type)) {
        bits = str_is(text, "true") || str_is(text, "1");
        if (!bits && !str_is(text, "false") && !str_is(text, "0"))
            fail(s->job, module_place(module, constant), "SpecId %u takes true or false, not \"%s\"", value->spec_id,
                 value->text);
        return bits;
    }
    bool is_float = type_is_float(module, type);
    bool is_kernel = s->annotations->memory_model[MemoryModel_MemoryModel] == MemoryModelOpenCL;
    bool is_signed = type_is_signed(module, type) || is_kernel;
    const char *integer = is_signed ? "an integer" : "an unsigned integer";
    if (!(is_float ? parse_float_in_range(s->job->arena, text, type_float_format(module, type), &bits)
                   : parse_integer(text, width, is_signed, &bits)))
        fail(s->job, module_place(module, constant), "SpecId %u takes %s of %u bits, not \"%s\"", value->spec_id,
             is_float ? "a floating-point number" : integer, width, value->text);
    return bits;
}

static void fix_scalar(Specializer *s, Inst constant, uint64_t bits)
{
    Id type = inst_type(constant);
    BuildNode *node = built_node(s->b, inst_result(constant));
    uint32_t words[2];
    if (type_is_bool(s->module, type))
        build_rewrite(s->b, node, bits ? OpConstantTrue : OpConstantFalse, type, NULL, 0);
    else
        build_rewrite(s->b, node, OpConstant, type, words, build_literal(s->b, type, bits, words));
}

/* Returns the values as constants_evaluate takes them. */
static WhorlSpecBits *fix_given(Specializer *s, const WhorlSpecValue *values, size_t count)
{
    Arena *arena = s->job->arena;
    WhorlSpecBits *overrides = NEW_ARRAY(arena, WhorlSpecBits, count);
    bool *is_used = NEW_ARRAY(arena, bool, count);
    Map last_value = {0};
    for (size_t i = 0; i < count; i++) {
        *map_at(arena, &last_value, values[i].spec_id) = (uint32_t)i + 1;
        overrides[i].spec_id = values[i].spec_id;
    }
    EACH_GLOBAL(inst, s->module) {
        const Annotation *spec_id = find_decoration(s->annotations, inst_result(inst), DecorationSpecId);
        uint32_t found =
            spec_id && opcode_is_spec_constant(inst_opcode(inst)) ? map_get(&last_value, spec_id->operands[0]) : 0;
        if (!found)
            continue;
        is_used[found - 1] = true;
        overrides[found - 1].bits = bits_of(s, &values[found - 1], inst);
        fix_scalar(s, inst, overrides[found - 1].bits);
    }
    EACH_NODE(node, s->b, SECTION_ANNOTATIONS) {
        Inst inst = node->words;
        if (inst_opcode(inst) == OpDecorate && inst[Decorate_Decoration] == DecorationSpecId &&
            map_get(&last_value, inst[Decorate_Decoration + 1]))
            build_erase(s->b, node);
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_used[map_get(&last_value, values[i].spec_id) - 1])
            report(s->job, place_of_file(&s->module->map.source), "no constant has SpecId %u", values[i].spec_id);
    }
    job_stop_if_failed(s->job);
    return overrides;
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
        fix_scalar(s, inst, value->bits);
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
    s.constants = constants_evaluate(job->arena, s.annotations, fix_given(&s, values, count), count);
    EACH_GLOBAL(inst, module)
        fix_derived(&s, inst);
    return builder_finish(s.b, NULL);
}
