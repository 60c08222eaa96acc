/* What LLVM IR has no form for, as metadata: decorations, exact types and requests to unroll. See
 * docs/llvm-representation.md. */
#include "llvm/lower/metadata.h"

#include "llvm/lower/carriers.h"

#include <whorl/limits.h>

static const LirMeta *describe(Lowering *l, Id id, uint32_t depth);

static void add_operands(Lowering *l, MetaItems *items, Inst inst, uint32_t first, uint32_t end, uint32_t depth)
{
    const uint8_t *kinds = inst_kinds(l->module, inst);
    for (uint32_t at = first; at < end; at++) {
        if (kinds[at] == KindLiteralString) {
            add_text(l, items, inst_string(inst, at));
            at += string_words(inst_string(inst, at)) - 1;
        } else if (kind_is_id_use((Kind)kinds[at])) {
            add(l, items, describe(l, inst[at], depth + 1));
        } else if (kinds[at] != KindIdResult) {
            add_number(l, items, inst[at]);
        }
    }
}

const LirMeta *lower_operands_meta(Lowering *l, Inst inst, uint32_t first, uint32_t end)
{
    MetaItems items = {0};
    if (inst < module_begin(l->module) || inst >= module_end(l->module))
        lower_refuse(l, "it cannot be a constant's operation");
    add_operands(l, &items, inst, first, MIN(end, inst_size(inst)), 0);
    return tuple_of(l, &items);
}

void lower_add_annotation(Lowering *l, MetaItems *items, const Annotation *annotation, uint32_t depth)
{
    uint32_t first = (uint32_t)(annotation->operands - annotation->inst);
    add_number(l, items, annotation->kind);
    add_operands(l, items, annotation->inst, first, first + annotation->operand_count, depth);
}

/* `member` is UINT32_MAX for the id itself. */
static void add_annotations(Lowering *l, MetaItems *annotations, Id id, uint32_t member, uint32_t depth)
{
    bool is_member = member != UINT32_MAX;
    const Annotated *annotated =
        is_member ? annotated_member(l->annotations, id, member) : annotated_id(l->annotations, id);
    Inst name = is_member ? annotated->member_name : name_inst_of(l->annotations, id);
    if (name) {
        MetaItems items = {0};
        add_number(l, &items, inst_opcode(name));
        add_operands(l, &items, name, Name_Target + 1, inst_size(name), depth);
        add(l, annotations, tuple_of(l, &items));
    }
    EACH_ANNOTATION(decoration, &annotated->decorations) {
        if (carrier_of_decoration(decoration->kind) == DROPPED)
            continue;
        MetaItems items = {0};
        add_number(l, &items, is_member ? OpMemberDecorate : OpDecorate);
        if (is_member)
            add_number(l, &items, member);
        lower_add_annotation(l, &items, decoration, depth);
        add(l, annotations, tuple_of(l, &items));
    }
}

static const LirMeta *describe_instruction(Lowering *l, Inst inst, uint32_t depth)
{
    Id id = inst_result(inst);
    MetaItems items = {0}, annotations = {0};
    add_annotations(l, &annotations, id, UINT32_MAX, depth);
    for (uint32_t member = 0; member < type_member_count(l->module, id); member++)
        add_annotations(l, &annotations, id, member, depth);
    add_number(l, &items, inst_opcode(inst));
    add(l, &items, tuple_of(l, &annotations));
    add_operands(l, &items, inst, 1, inst_size(inst), depth);
    return tuple_of(l, &items);
}

static const LirMeta *describe(Lowering *l, Id id, uint32_t depth)
{
    Inst inst = id_def(l->module, id);
    Opcode opcode = inst_opcode(inst);
    Lowered *found = lowered(l, id);
    if (opcode == OpString)
        return lir_meta_string(l->lir, string_of(l->module, id));
    if (inst == NO_INST || inst >= l->module->code || inst_is_variable(inst))
        return found->value && (!found->owner || found->deferred) ? lir_meta_value(l->lir, found->value) : NULL;
    LoweredDetails *details = own_details(l, found);
    if (details->description)
        return details->description;
    if (opcode == OpTypePointer && (found->describing || depth > WHORL_MAX_TYPE_DEPTH / 4)) {
        const LirMeta *items[] = {lir_meta_i32(l->lir, OpTypeForwardPointer), lir_meta_tuple(l->lir, NULL, 0),
                                  lir_meta_i32(l->lir, inst[TypePointer_StorageClass])};
        return lir_meta_tuple(l->lir, items, COUNT_OF(items));
    }
    if (depth > WHORL_MAX_TYPE_DEPTH)
        lower_fail(l, WHORL_TOO_LARGE, "types and constants are nested more than %u deep", WHORL_MAX_TYPE_DEPTH);
    found->describing = true;
    return details->description = describe_instruction(l, inst, depth);
}

const LirMeta *lower_describe(Lowering *l, Id id)
{
    return describe(l, id, 0);
}

void lower_attach_type(Lowering *l, LirValue *value, Id type)
{
    if (!l->for_cpu && !lir_attachment(value, SPIR_TYPE))
        lir_attach(l->lir, value, STR(SPIR_TYPE), lower_describe(l, type));
}

void lower_attach_variable_type(Lowering *l, LirValue *pointer)
{
    enum { MOST_STEPS = 64 };
    for (unsigned step = 0; pointer->op == LIR_GEP && step < MOST_STEPS; step++)
        pointer = lir_operand(pointer, 0);
    if (pointer->op == LIR_ALLOCA && l->is_shader && inst_is_variable(l->module->words + pointer->word))
        lower_attach_type(l, pointer, variable_data_type(l->module, l->module->words + pointer->word));
}

/* Whether the value itself says what the decoration does. */
static bool is_expressed(Lowering *l, const Annotation *decoration, const LirValue *value, Id id)
{
    switch (decoration->kind) {
    case DecorationLinkageAttributes:
        return str_equal(linkage_of(l->annotations, id).name, value->name) ||
               has_decoration(l->annotations, id, DecorationBuiltIn);
    case DecorationBuiltIn:
        return str_starts_with(value->name, SPIR_BUILT_IN_PREFIX) && !memchr(value->name.data, '.', value->name.size);
    case DecorationFuncParamAttr: return spir_parameter_attribute(annotation_value(decoration, 0)) != NULL;
    case DecorationAlignment: return value->op == LIR_GLOBAL || value->op == LIR_PARAMETER || value->op == LIR_ALLOCA;
    /* LLVM's SPIR-V target reads only one of the two from a conversion's name. */
    case DecorationFPRoundingMode:
    case DecorationSaturatedConversion:
        return inst_entry(id_def(l->module, id))->inst_class == ClassConversion &&
               !(has_decoration(l->annotations, id, DecorationFPRoundingMode) &&
                 has_decoration(l->annotations, id, DecorationSaturatedConversion));
    case DecorationFPFastMathMode:
    case DecorationNoContraction:
        return value->op != LIR_CALL && value->op != LIR_FUNCTION && value->op != LIR_INTRINSIC &&
               value->op != LIR_FCMP;
    case DecorationConstant:
    case DecorationNoSignedWrap:
    case DecorationNoUnsignedWrap: return true;
    default: return false;
    }
}

static MetaItems decorations_left(Lowering *l, const LirValue *value, Id id)
{
    MetaItems list = {0};
    EACH_ANNOTATION(decoration, decorations_of(l->annotations, id)) {
        if (carrier_of_decoration(decoration->kind) == DROPPED || is_expressed(l, decoration, value, id))
            continue;
        MetaItems items = {0};
        lower_add_annotation(l, &items, decoration, 0);
        add(l, &list, tuple_of(l, &items));
    }
    return list;
}

static bool takes_fast_math_flags(const LirValue *inst)
{
    bool computes = lir_is_binary(inst->op) || inst->op == LIR_FNEG || inst->op == LIR_INTRINSIC;
    return inst->op == LIR_FCMP || (computes && lir_scalar_of(inst->type)->kind == LIR_TYPE_FLOAT);
}

void lower_attach_decorations(Lowering *l, LirValue *value, Id id, const char *kind)
{
    MetaItems list = decorations_left(l, value, id);
    if (list.count)
        lir_attach(l->lir, value, str_of(kind), tuple_of(l, &list));
    if (has_decoration(l->annotations, id, DecorationRelaxedPrecision) && takes_fast_math_flags(value))
        value->flags |= LIR_APPROXIMATE;
}

void lower_attach_parameters(Lowering *l, LirFunction *lir_function, const Function *function)
{
    MetaItems lists = {0};
    bool any = false;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        MetaItems list = decorations_left(l, lir_function->parameters[i], inst_result(function->parameters[i]));
        any |= list.count;
        add(l, &lists, tuple_of(l, &list));
    }
    if (any)
        lir_attach(l->lir, &lir_function->value, STR(SPIR_PARAMETER_DECORATIONS), tuple_of(l, &lists));
    Id type = function->inst[Function_FunctionType];
    if (lowered(l, type)->has_pointer)
        lower_attach_type(l, &lir_function->value, type);
    else if (!any)
        return;
    /* LLVM drops and replaces an internal function's parameters, and leaves these lists as they are. */
    for (uint32_t i = 0; i < function->parameter_count && lir_function->linkage == LIR_INTERNAL; i++) {
        LirAttribute place = {.name = STR(SPIR_PARAMETER), .text = str_of(arena_format(l->arena, "%u", i))};
        lir_add_attribute(l->lir, &lir_function->parameters[i]->attributes, place);
    }
}

void lower_attach_loop_control(Lowering *l, LirValue *branch, Inst merge)
{
    enum {
        BEFORE_PARTIAL_COUNT = LoopControlDependencyLength | LoopControlMinIterations | LoopControlMaxIterations |
                               LoopControlIterationMultiple | LoopControlPeelCount
    };
    uint32_t control = merge[LoopMerge_LoopControl];
    MetaItems hint = {0};
    if (control & LoopControlDontUnroll) {
        add_text(l, &hint, STR("llvm.loop.unroll.disable"));
    } else if (control & LoopControlPartialCount) {
        add_text(l, &hint, STR("llvm.loop.unroll.count"));
        add_number(l, &hint, merge[LoopMerge_LoopControl + 1 + __builtin_popcount(control & BEFORE_PARTIAL_COUNT)]);
    } else if (control & LoopControlUnroll) {
        add_text(l, &hint, STR("llvm.loop.unroll.enable"));
    }
    if (hint.count && !l->for_cpu)
        lir_attach(l->lir, branch, STR("llvm.loop"),
                   lir_meta_tuple(l->lir, (const LirMeta *[]){tuple_of(l, &hint)}, 1));
}
