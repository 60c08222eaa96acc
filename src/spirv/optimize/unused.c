/* Removes the functions, variables, types and constants that nothing reaches, and writes the module.
 *
 * The roots are the entry points, the exports, and what an application or another stage can see though the shader does
 * not use it. Debug information stays, but does not keep alive the functions and variables that it describes. */
#include "base/bits.h"
#include "spirv/optimize/passes.h"

typedef struct UseMarker {
    Optimizer *o;
    OptNodes pending;
} UseMarker;

static inline void mark_node(UseMarker *m, OptNode *node)
{
    if (node->is_used || node->block || !node->id)
        return;
    node->is_used = true;
    vec_push(m->o->pass_arena, &m->pending, node);
}

static void mark(UseMarker *m, Id id)
{
    mark_node(m, opt_node(m->o, id));
}

static void mark_words(UseMarker *m, Inst inst, const uint8_t *kinds)
{
    for (uint32_t index = 1; index < inst_size(inst); index++) {
        if (kind_is_id_use((Kind)kinds[index]))
            mark(m, inst[index]);
    }
}

static void mark_decoration_ids(UseMarker *m, const AnnotationList *decorations)
{
    EACH_ANNOTATION(annotation, decorations) {
        const uint8_t *kinds = inst_kinds(m->o->module, annotation->inst) + (annotation->operands - annotation->inst);
        for (uint32_t at = 0; at < annotation->operand_count; at++) {
            if (kind_is_id_use((Kind)kinds[at]))
                mark(m, annotation->operands[at]);
        }
    }
}

static void mark_code(UseMarker *m, OptNode *node)
{
    Optimizer *o = m->o;
    mark_node(m, o->nodes.items[node->type]);
    OPT_EACH_OPERAND(index, node) {
        OptNode *operand = opt_operand(o, node, index);
        node->words[index] = operand->id;
        mark_node(m, operand);
    }
    if (node->location)
        mark(m, o->locations.items[node->location].inlined_at);
    if (opt_is_decorated(node))
        mark_decoration_ids(m, decorations_of(o->annotations, opt_decorated_as(o, node)));
}

static void mark_function(UseMarker *m, OptFunction *function)
{
    if (function->entry && !function->is_frozen && !function->is_finished)
        opt_analyze(m->o, function);
    VEC_EACH(OptNode *, parameter, &function->parameters)
        mark_code(m, *parameter);
    OPT_EACH_BLOCK(block, function) {
        mark_code(m, &block->label);
        OPT_EACH_NODE(node, block)
            mark_code(m, node);
        if (block->merge)
            opt_resolve_operands(m->o, block->merge);
    }
}

static bool is_described(const OptNode *description, const OptNode *operand)
{
    return set_is_debug((Kind)description->set) && (operand->opcode == OpFunction || inst_is_variable(operand->words));
}

static void mark_operands(UseMarker *m, const OptNode *node)
{
    Optimizer *o = m->o;
    mark(m, node->type);
    OPT_EACH_OPERAND(index, node) {
        if (!is_described(node, opt_operand(o, node, index)))
            mark(m, node->words[index]);
    }
    const Annotated *annotated = annotated_id(o->annotations, node->id);
    mark_decoration_ids(m, &annotated->decorations);
    for (uint32_t member = 0; member < annotated->member_count; member++)
        mark_decoration_ids(m, &annotated->members[member].decorations);
    if (node->opcode == OpFunction)
        mark_function(m, opt_function(o, node->id));
}

/* Such an input makes the shader run once for each sample. */
static bool asks_for_sample_shading(const Optimizer *o, const OptNode *variable)
{
    uint32_t built_in = decoration_value(o->annotations, variable->id, DecorationBuiltIn, UINT32_MAX);
    return built_in == BuiltInSampleId || built_in == BuiltInSamplePosition ||
           has_decoration(o->annotations, variable->id, DecorationSample) ||
           has_decoration_anywhere(o->annotations, type_without_arrays(o->module, opt_pointee(o, variable->type)),
                                   DecorationSample);
}

static bool is_seen_from_outside(const Optimizer *o, const OptNode *variable)
{
    const AnnotationList *decorations = decorations_of(o->annotations, variable->id);
    switch (variable->words[Variable_StorageClass]) {
    case StorageClassInput: return asks_for_sample_shading(o, variable);
    case StorageClassRayPayloadKHR:
    case StorageClassCallableDataKHR: return opt_declares(o, CapabilityRayTracingNV); /* That names them by location. */
    case StorageClassIncomingRayPayloadKHR:
    case StorageClassIncomingCallableDataKHR:
    case StorageClassHitAttributeKHR:
    case StorageClassPrivate:
    case StorageClassWorkgroup: return false;
    case StorageClassCrossWorkgroup:
        return decorations->filter & ~(annotation_bit(DecorationAlignment) | annotation_bit(DecorationConstant));
    case StorageClassUniform:
    case StorageClassUniformConstant:
    case StorageClassStorageBuffer:
    case StorageClassShaderRecordBufferKHR:
    case StorageClassPushConstant: return o->options->preserve_bindings;
    default: return true;
    }
}

static bool is_root(const Optimizer *o, const OptNode *node)
{
    const AnnotationList *decorations = decorations_of(o->annotations, node->id);
    Linkage linkage = linkage_of(o->annotations, node->id);
    if (opcode_is_extended(node->opcode))
        return !opt_is_debug(node, ShaderDebug_DebugInlinedAt);
    if (linkage.present && linkage.type != LinkageTypeImport)
        return true;
    if (inst_is_variable(node->words))
        return !linkage.present && is_seen_from_outside(o, node);
    /* OpenCL makes it an error to set a constant that the module lacks. */
    bool keeps_spec_ids = o->options->preserve_spec_constants || !o->is_structured;
    return opcode_is_constant(node->opcode) && (annotation_find(decorations, DecorationBuiltIn) ||
                                                (keeps_spec_ids && annotation_find(decorations, DecorationSpecId)));
}

static void mark_roots(UseMarker *m)
{
    Optimizer *o = m->o;
    VEC_EACH(const EntryPoint, entry, &o->annotations->entry_points) {
        mark(m, entry->function);
        for (uint32_t at = 0; o->options->preserve_interface && at < entry->interface_count; at++)
            mark(m, entry->interface[at]);
    }
    VEC_EACH(OptFunction *, function, &o->functions) {
        if (is_root(o, &(*function)->node))
            mark_node(m, &(*function)->node);
    }
    for (Section section = SECTION_EXECUTION_MODES; section <= SECTION_TRAILER; section++) {
        if (section == SECTION_NAMES)
            continue;
        EACH_NODE(global, o->b, section) {
            Inst inst = global->words;
            Id id = inst_result(inst);
            if (id && (section < SECTION_GLOBALS || opcode_is_continuation(inst_opcode(global->next->words)) ||
                       is_root(o, opt_node(o, id))))
                mark(m, id);
            else if (!id && section != SECTION_ANNOTATIONS && inst_opcode(inst) != OpTypeForwardPointer)
                mark_words(m, inst, built_kinds(o->b, global));
        }
    }
    /* The writer makes the instructions of these locations anew. */
    for (uint32_t at = 1; at < o->locations.count; at++) {
        const OptLocation *location = &o->locations.items[at];
        if (location->debug_line)
            mark_words(m, location->debug_line, inst_kinds(o->module, location->debug_line));
        if (location->scope)
            mark_words(m, location->scope, inst_kinds(o->module, location->scope));
    }
}

void opt_mark_used(Optimizer *o)
{
    UseMarker m = {o};
    VEC_EACH(OptNode *, node, &o->used)
        (*node)->is_used = false;
    o->used.count = 0;
    mark_roots(&m);
    while (m.pending.count) {
        vec_push(o->arena, &o->used, vec_last(&m.pending));
        mark_operands(&m, vec_pop(&m.pending));
    }
}

static void forget_described(Optimizer *o, OptNode *description, Map *nothing)
{
    OPT_EACH_OPERAND(index, description) {
        const OptNode *operand = opt_operand(o, description, index);
        if (operand->is_used || !is_described(description, operand))
            continue;
        Id set = description->words[ExtInst_Set];
        uint32_t *none = map_at(o->pass_arena, nothing, set);
        BuildNode *node = built_node(o->b, description->id);
        if (!*none) {
            BuildNode *made = build_inst_after(o->b, node->previous, OpExtInst, description->type, 0,
                                               WORDS(set, ShaderDebug_DebugInfoNone));
            *none = inst_result(made->words);
        }
        build_set_word(o->b, node, index, *none);
    }
}

/* Keeps the words from `first` on, in groups of `step`, whose first is a global that stays. */
static void keep_live_words(Optimizer *o, BuildNode *node, uint32_t first, uint32_t step)
{
    opt_begin(o);
    vec_append(o->arena, &o->operands, node->words + 1, first - 1);
    for (uint32_t index = first; index < inst_size(node->words); index += step) {
        if (built_node(o->b, node->words[index]))
            vec_append(o->arena, &o->operands, node->words + index, step);
    }
    build_rewrite(o->b, node, inst_opcode(node->words), 0, PUSHED(o));
}

static void erase_dead_globals(Optimizer *o)
{
    static const Section sections[] = {SECTION_IMPORTS, SECTION_GLOBALS};
    Map nothing = {0};
    for (size_t at = 0; at < COUNT_OF(sections); at++) {
        EACH_NODE(global, o->b, sections[at]) {
            Inst inst = global->words;
            Id id =
                inst_opcode(inst) == OpTypeForwardPointer ? inst[TypeForwardPointer_PointerType] : inst_result(inst);
            if (id && !opt_node(o, id)->is_used)
                build_erase(o->b, global);
            else if (opcode_is_extended(inst_opcode(inst)))
                forget_described(o, opt_node(o, id), &nothing);
        }
    }
}

/* An instruction for strings may hold another decoration. That has no meaning, so its ids have not been marked. */
static bool has_lost_operand(Optimizer *o, const BuildNode *annotation)
{
    Inst inst = annotation->words;
    if (inst_opcode(inst) != OpDecorateString && inst_opcode(inst) != OpMemberDecorateString)
        return false;
    const uint8_t *kinds = built_kinds(o->b, annotation);
    for (uint32_t index = Decorate_Decoration; index < inst_size(inst); index++) {
        if (kind_is_id_use((Kind)kinds[index]) && !built_node(o->b, inst[index]))
            return true;
    }
    return false;
}

/* `written` has the ids of the code, or is NULL. */
static bool is_kept(const Optimizer *o, Id id, const uint64_t *written)
{
    return (written && bits_has(written, id)) || built_node(o->b, id);
}

static void erase_dangling(Optimizer *o, Section section, const uint64_t *written)
{
    EACH_NODE(node, o->b, section) {
        uint32_t step = inst_group_target_words(node->words);
        if (step)
            keep_live_words(o, node, GroupDecorate_Targets, step);
        else if (!inst_result(node->words) &&
                 (!is_kept(o, node->words[Name_Target], written) || has_lost_operand(o, node)))
            build_erase(o->b, node);
    }
}

/* The decorations of functions and their code go with the dead ones, and the writer adds those that stay. */
void opt_finish(Optimizer *o)
{
    opt_mark_used(o);
    erase_dead_globals(o);
    erase_dangling(o, SECTION_ANNOTATIONS, NULL);
    EACH_NODE(entry, o->b, SECTION_ENTRY_POINTS)
        keep_live_words(o, entry, EntryPoint_Name + string_words(inst_string(entry->words, EntryPoint_Name)), 1);
    erase_dangling(o, SECTION_NAMES, opt_write_functions(o));
}
