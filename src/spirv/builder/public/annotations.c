/* The public builder's calls on names, decorations, execution modes and the source's description. */
#include "spirv/builder/public/handle.h"

/* The uses of an id that is being annotated. */
static const BuildUses *uses_of(WhorlBuilder *handle, Id id)
{
    builder_require_id(handle, id);
    built_annotation_uses(handle->b, id, &handle->uses);
    return &handle->uses;
}

static void check_last(WhorlBuilder *handle, Section section)
{
    builder_check_node(handle, built_last(handle->b, section));
}

void whorl_set_name(WhorlBuilder *handle, WhorlId id, uint32_t member, const char *name)
{
    BUILDER_CALL(handle) {
        const BuildUses *uses = uses_of(handle, id);
        VEC_EACH(const BuildUse, use, uses) {
            Inst inst = use->node->words;
            if (member == WHORL_NO_MEMBER ? inst_opcode(inst) == OpName
                                          : inst_opcode(inst) == OpMemberName && inst[MemberName_Member] == member)
                build_erase(handle->b, use->node);
        }
        if (name && member == WHORL_NO_MEMBER)
            build_name(handle->b, id, str_of(name));
        else if (name)
            build_member_name(handle->b, id, member, str_of(name));
    }
}

/* The index of the Decoration in an instruction that decorates this member or the id itself; else 0. */
static uint32_t decoration_index(BuildUse use, uint32_t member)
{
    Inst inst = use.node->words;
    if (use.index != Decorate_Target)
        return 0;
    switch (inst_opcode(inst)) {
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString: return member == WHORL_NO_MEMBER ? Decorate_Decoration : 0;
    case OpMemberDecorate:
    case OpMemberDecorateIdEXT:
    case OpMemberDecorateString: return inst[MemberDecorate_Member] == member ? MemberDecorate_Decoration : 0;
    default: return 0;
    }
}

static void decorate(WhorlBuilder *handle, Id id, uint32_t member, uint32_t decoration, const uint32_t *operands,
                     size_t count)
{
    BuildNode *target = built_node(handle->b, id);
    if (target && build_may_be_distinct(inst_opcode(target->words)))
        target->shared = false;
    if (member == WHORL_NO_MEMBER)
        build_decoration(handle->b, id, decoration, operands, count);
    else
        build_member_decoration(handle->b, id, member, decoration, operands, count);
    check_last(handle, SECTION_ANNOTATIONS);
}

static bool applies_group(BuildUse use, uint32_t member)
{
    Inst inst = use.node->words;
    if (use.index < GroupDecorate_Targets)
        return false;
    return member == WHORL_NO_MEMBER ? inst_opcode(inst) == OpGroupDecorate
                                     : inst_opcode(inst) == OpGroupMemberDecorate && inst[use.index + 1] == member;
}

/* If the group has the decoration, gives the target the group's others as its own and takes it out of the group. */
static void leave_group(WhorlBuilder *handle, BuildNode *application, Id id, uint32_t member, uint32_t decoration)
{
    BuildUses uses = {0};
    built_annotation_uses(handle->b, application->words[GroupDecorate_DecorationGroup], &uses);
    bool has_it = false;
    VEC_EACH(const BuildUse, use, &uses)
        has_it |= decoration_index(*use, WHORL_NO_MEMBER) && use->node->words[Decorate_Decoration] == decoration;
    if (!has_it)
        return;
    VEC_EACH(const BuildUse, use, &uses) {
        Inst inst = use->node->words;
        if (decoration_index(*use, WHORL_NO_MEMBER) && inst[Decorate_Decoration] != decoration)
            decorate(handle, id, member, inst[Decorate_Decoration], inst + Decorate_Decoration + 1,
                     inst_size(inst) - Decorate_Decoration - 1);
    }
    build_leave_group(handle->b, application, id, member == WHORL_NO_MEMBER ? NULL : &member);
}

static void remove_decoration(WhorlBuilder *handle, Id id, uint32_t member, uint32_t decoration)
{
    const BuildUses *uses = uses_of(handle, id);
    const BuildNode *left = NULL;
    VEC_EACH(const BuildUse, use, uses) {
        if (use->node == left)
            continue;
        uint32_t index = decoration_index(*use, member);
        if (index && use->node->words[index] == decoration) {
            build_erase(handle->b, use->node);
        } else if (applies_group(*use, member)) {
            leave_group(handle, use->node, id, member, decoration);
            left = use->node;
        }
    }
}

void whorl_set_decoration(WhorlBuilder *handle, WhorlId id, uint32_t member, uint32_t decoration,
                          const uint32_t *operands, size_t count)
{
    BUILDER_CALL(handle) {
        remove_decoration(handle, id, member, decoration);
        decorate(handle, id, member, decoration, operands, operands ? count : 0);
    }
}

void whorl_remove_decoration(WhorlBuilder *handle, WhorlId id, uint32_t member, uint32_t decoration)
{
    BUILDER_CALL(handle)
        remove_decoration(handle, id, member, decoration);
}

void whorl_set_linkage(WhorlBuilder *handle, WhorlId id, const char *name, uint32_t linkage_type)
{
    BUILDER_CALL(handle) {
        remove_decoration(handle, id, WHORL_NO_MEMBER, DecorationLinkageAttributes);
        if (name) {
            build_linkage(handle->b, id, str_of(name), linkage_type);
            check_last(handle, SECTION_ANNOTATIONS);
        }
    }
}

void whorl_move_annotations(WhorlBuilder *handle, WhorlId from, WhorlId to)
{
    BUILDER_CALL(handle) {
        builder_require_id(handle, to);
        build_move_annotations(handle->b, from, to);
    }
}

void whorl_remove_mode(WhorlBuilder *handle, WhorlId function, uint32_t mode)
{
    BUILDER_CALL(handle) {
        const BuildUses *uses = uses_of(handle, function);
        VEC_EACH(const BuildUse, use, uses) {
            if (use->node->list == SECTION_EXECUTION_MODES && use->index == ExecutionMode_EntryPoint &&
                use->node->words[ExecutionMode_Mode] == mode)
                build_erase(handle->b, use->node);
        }
    }
}

void whorl_set_mode(WhorlBuilder *handle, WhorlId function, uint32_t mode, const uint32_t *operands, size_t count)
{
    whorl_remove_mode(handle, function, mode);
    BUILDER_CALL(handle) {
        build_execution_mode(handle->b, function, mode, operands, operands ? count : 0);
        check_last(handle, SECTION_EXECUTION_MODES);
    }
}

void whorl_remove_source(WhorlBuilder *handle)
{
    BUILDER_CALL(handle) {
        EACH_NODE(node, handle->b, SECTION_SOURCES) {
            if (inst_opcode(node->words) == OpSource)
                build_erase(handle->b, node);
        }
    }
}

void whorl_set_source(WhorlBuilder *handle, uint32_t language, uint32_t version, const char *file, const char *text)
{
    whorl_remove_source(handle);
    BUILDER_CALL(handle) {
        if (!entry_by_value(KindSourceLanguage, language))
            misuse(handle, "%u is no SourceLanguage", language);
        build_source(handle->b, language, version, file ? build_string(handle->b, str_of(file)) : 0, str_of(text));
    }
}
