/* Indexes names, decorations, entry points and modes by their targets.
 *
 * Decoration groups are copied to their targets, so that no reader need know of them. A group of n decorations with n
 * targets would then cost n * n, so the copies have a budget in step with the module's size. */
#include "spirv/analysis/annotations.h"

#include "spirv/analysis/parts.h"

#include <whorl/limits.h>

typedef struct Indexer {
    Arena *arena;
    Annotations *annotations;
    size_t copies_left;
} Indexer;

/* NULL if the id is not defined. The pointer holds until the next call. */
static Annotated *target_at(Indexer *indexer, Id id)
{
    Annotations *annotations = indexer->annotations;
    if (id_def(annotations->module, id) == NO_INST)
        return NULL;
    uint32_t *index = &annotations->indices[id_slot(annotations->module, id)];
    if (!*index) {
        *index = annotations->targets.count;
        vec_push(indexer->arena, &annotations->targets, (Annotated){.id = id});
    }
    return &annotations->targets.items[*index];
}

/* NULL if there is no such member. */
static Annotated *member_at(Indexer *indexer, Id structure, uint32_t member)
{
    const Module *module = indexer->annotations->module;
    if (id_opcode(module, structure) != OpTypeStruct)
        return NULL;
    Annotated *target = target_at(indexer, structure);
    if (!target->members) {
        target->member_count = part_count(module, id_def(module, structure));
        target->members = NEW_ARRAY(indexer->arena, Annotated, target->member_count);
    }
    return member < target->member_count ? &target->members[member] : NULL;
}

static void append(Indexer *indexer, AnnotationList *list, Inst inst, const uint32_t *kind)
{
    Annotation *annotation = NEW_UNSET(indexer->arena, Annotation, 1);
    *annotation = (Annotation){*kind, (uint32_t)(inst_next(inst) - kind - 1), kind + 1, inst, NULL};
    if (list->last)
        list->last->next = annotation;
    else
        list->first = annotation;
    list->last = annotation;
    list->filter |= annotation_bit(*kind);
}

/* The two instructions for strings decorate with nothing else. */
static void decorate(Indexer *indexer, Annotated *target, Inst inst, uint32_t index)
{
    bool for_strings = inst_opcode(inst) == OpDecorateString || inst_opcode(inst) == OpMemberDecorateString;
    bool has_string =
        index + 1 < inst_size(inst) && inst_kinds(indexer->annotations->module, inst)[index + 1] == KindLiteralString;
    if (target && (has_string || !for_strings))
        append(indexer, &target->decorations, inst, &inst[index]);
}

static void name_id(Indexer *indexer, Inst inst)
{
    Annotations *annotations = indexer->annotations;
    const Module *module = annotations->module;
    if (id_def(module, inst[Name_Target]) == NO_INST)
        return;
    if (!annotations->names)
        annotations->names = NEW_ARRAY(indexer->arena, uint32_t, module->slot_count);
    uint32_t *word = &annotations->names[id_slot(module, inst[Name_Target])];
    *word = *word ? *word : module_offset(module, inst);
}

static void name_member(Indexer *indexer, Inst inst)
{
    Annotated *member = member_at(indexer, inst[MemberName_Type], inst[MemberName_Member]);
    if (member && !member->member_name)
        member->member_name = inst;
}

static void add_mode(Indexer *indexer, Inst inst)
{
    Annotated *function = target_at(indexer, inst[ExecutionMode_EntryPoint]);
    if (!function)
        return;
    if (!function->modes)
        function->modes = NEW(indexer->arena, AnnotationList);
    append(indexer, function->modes, inst, &inst[ExecutionMode_Mode]);
}

/* The operands of an OpConditionalEntryPointINTEL stand one word later, after its condition. */
static void add_entry_point(Indexer *indexer, Inst inst)
{
    const uint32_t *words = inst + (inst_opcode(inst) == OpConditionalEntryPointINTEL);
    EntryPoint entry = {
        .inst = inst,
        .model = words[EntryPoint_ExecutionModel],
        .function = words[EntryPoint_EntryPoint],
        .name = inst_string(words, EntryPoint_Name),
    };
    entry.interface = &words[EntryPoint_Name + string_words(entry.name)];
    entry.interface_count = (uint32_t)(inst_next(inst) - entry.interface);
    vec_push(indexer->arena, &indexer->annotations->entry_points, entry);
}

static void apply_group(Indexer *indexer, Inst inst)
{
    const Module *module = indexer->annotations->module;
    Id group = inst[GroupDecorate_DecorationGroup];
    bool to_members = inst_opcode(inst) == OpGroupMemberDecorate;
    if (id_opcode(module, group) != OpDecorationGroup)
        return;
    AnnotationList decorations = *decorations_of(indexer->annotations, group);
    for (uint32_t i = GroupDecorate_Targets; i < inst_size(inst); i += to_members ? 2 : 1) {
        Annotated *target = to_members ? member_at(indexer, inst[i], inst[i + 1]) : target_at(indexer, inst[i]);
        if (!target || id_opcode(module, inst[i]) == OpDecorationGroup)
            continue;
        EACH_ANNOTATION(decoration, &decorations) {
            if (indexer->copies_left-- == 0)
                fail_with(indexer->arena->job, WHORL_TOO_LARGE, module_place(module, inst),
                          "decoration groups stand for more than %u decorations for each word of the module",
                          WHORL_MAX_EXPANSION);
            append(indexer, &target->decorations, decoration->inst, decoration->operands - 1);
        }
    }
}

static const Annotations *index_annotations(Arena *arena, const Module *module, bool takes_names)
{
    Annotations *annotations = NEW(arena, Annotations);
    annotations->module = module;
    annotations->memory_model = NO_INST;
    annotations->indices = NEW_ARRAY(arena, uint32_t, module->slot_count);
    vec_push(arena, &annotations->targets, (Annotated){0});

    Indexer indexer = {arena, annotations, (size_t)module->word_count * WHORL_MAX_EXPANSION};
    VEC(Inst) group_uses = {0};
    for (Inst inst = module_begin(module); inst < module->code;
         inst = takes_names ? inst_next(inst) : module_skip_names(module, inst_next(inst))) {
        switch (inst_opcode(inst)) {
        case OpName:
            if (takes_names)
                name_id(&indexer, inst);
            break;
        case OpMemberName:
            if (takes_names)
                name_member(&indexer, inst);
            break;
        case OpDecorate:
        case OpDecorateId:
        case OpDecorateString:
            decorate(&indexer, target_at(&indexer, inst[Decorate_Target]), inst, Decorate_Decoration);
            break;
        case OpMemberDecorate:
        case OpMemberDecorateIdEXT:
        case OpMemberDecorateString:
            decorate(&indexer, member_at(&indexer, inst[MemberDecorate_StructureType], inst[MemberDecorate_Member]),
                     inst, MemberDecorate_Decoration);
            break;
        case OpGroupDecorate:
        case OpGroupMemberDecorate: vec_push(arena, &group_uses, inst); break;
        case OpExecutionMode:
        case OpExecutionModeId: add_mode(&indexer, inst); break;
        case OpEntryPoint:
        case OpConditionalEntryPointINTEL: add_entry_point(&indexer, inst); break;
        case OpMemoryModel:
            if (annotations->memory_model == NO_INST)
                annotations->memory_model = inst;
            break;
        default: break;
        }
    }
    VEC_EACH(Inst, use, &group_uses)
        apply_group(&indexer, *use);
    VEC_EACH(Annotated, target, &annotations->targets)
        for (uint32_t i = 0; i < target->member_count; i++)
            target->member_filter |= target->members[i].decorations.filter;
    return annotations;
}

const Annotations *annotations_of(Arena *arena, const Module *module)
{
    return index_annotations(arena, module, true);
}

const Annotations *nameless_annotations_of(Arena *arena, const Module *module)
{
    return index_annotations(arena, module, false);
}

const Annotated *annotated_member(const Annotations *annotations, Id structure, uint32_t member)
{
    const Annotated *target = annotated_id(annotations, structure);
    return member < target->member_count ? &target->members[member] : &annotations->targets.items[0];
}

bool has_decoration_anywhere(const Annotations *annotations, Id id, uint32_t decoration)
{
    const Annotated *target = annotated_id(annotations, id);
    if (target->member_filter & annotation_bit(decoration))
        for (uint32_t i = 0; i < target->member_count; i++)
            if (annotation_find(&target->members[i].decorations, decoration))
                return true;
    return annotation_find(&target->decorations, decoration) != NULL;
}

Str name_of(const Annotations *annotations, Id id)
{
    Inst name = name_inst_of(annotations, id);
    return name ? inst_string(name, Name_Name) : STR("");
}

Str member_name_of(const Annotations *annotations, Id structure, uint32_t member)
{
    Inst name = annotated_member(annotations, structure, member)->member_name;
    return name ? inst_string(name, MemberName_Name) : STR("");
}

Linkage linkage_of(const Annotations *annotations, Id id)
{
    const Annotation *linkage = find_decoration(annotations, id, DecorationLinkageAttributes);
    if (!linkage)
        return (Linkage){.name = STR("")};
    return (Linkage){true, linkage->operands[linkage->operand_count - 1], inst_string(linkage->operands, 0)};
}

const AnnotationList *modes_of(const Annotations *annotations, Id function)
{
    const AnnotationList *modes = annotated_id(annotations, function)->modes;
    return modes ? modes : &annotations->targets.items[0].decorations;
}
