/* Decoration groups are applied to their targets. Validators do not ask whether a group's decoration suits each target,
 * as they do of OpDecorate, nor whether it repeats or contradicts an earlier one. Such a one has no meaning there, and
 * is dropped so that the module stays valid. */
#include "spirv/transform/groups.h"

#include "spirv/validate/interface/decorations.h"

/* `target` is NO_INST for a member. */
static bool suits(const Module *module, const Annotation *decoration, Inst target)
{
    DecorationRule rule = decoration_rule_of(decoration->kind);
    if (target == NO_INST)
        return !(rule.flags & NO_MEMBER);
    if (decoration->kind == DecorationBuiltIn)
        return inst_is_variable(target) ||
               (annotation_value(decoration, 0) == BuiltInWorkgroupSize && opcode_is_constant(inst_opcode(target)));
    return !wanted_target(module, (Target)rule.target, target);
}

static bool clashes(const AnnotationList *list, const Annotation *decoration)
{
    DecorationRule rule = decoration_rule_of(decoration->kind);
    if (rule.flags & REPEATS || inst_opcode(decoration->inst) != OpDecorate)
        return false;
    for (const Annotation *earlier = list->first; earlier != decoration; earlier = earlier->next) {
        uint32_t excluded = decoration_rule_of(earlier->kind).excludes;
        if (earlier->kind == decoration->kind || (rule.excludes && rule.excludes == earlier->kind) ||
            (excluded && excluded == decoration->kind))
            return true;
    }
    return false;
}

static void drop_from(const Module *module, AnnotationList *list, Inst target)
{
    list->last = NULL;
    for (Annotation **link = &list->first; *link;) {
        bool is_of_group = id_opcode(module, (*link)->inst[Decorate_Target]) == OpDecorationGroup;
        if (is_of_group && (!suits(module, *link, target) || clashes(list, *link))) {
            *link = (*link)->next;
        } else {
            list->last = *link;
            link = &(*link)->next;
        }
    }
}

void drop_misplaced_group_decorations(const Annotations *annotations, Inst first)
{
    const Module *module = annotations->module;
    VEC_EACH(Annotated, target, &annotations->targets) {
        if (id_def(module, target->id) == NO_INST || id_def(module, target->id) < first)
            continue;
        drop_from(module, &target->decorations, id_def(module, target->id));
        for (uint32_t i = 0; target->members && i < target->member_count; i++)
            drop_from(module, &target->members[i].decorations, NO_INST);
    }
}
