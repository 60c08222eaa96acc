/* SPIR-V 2.2.2: whether two types match logically. */
#include "spirv/validate/checker.h"

static bool has_each_decoration(const AnnotationList *list, const AnnotationList *wanted)
{
    EACH_ANNOTATION(decoration, wanted) {
        const Annotation *found = annotation_find(list, decoration->kind);
        while (found && !annotations_equal(found, decoration))
            found = found->next;
        if (!found)
            return false;
    }
    return true;
}

bool has_decorations_of(const Checker *c, Id a, Id b)
{
    return has_each_decoration(decorations_of(c->annotations, a), decorations_of(c->annotations, b));
}

/* It recurses no deeper than WHORL_MAX_TYPE_DEPTH, and remembers its answers, since types share their parts. */
bool types_match_logically(Checker *c, Type a, Type b, Matching matching)
{
    enum { DIFFERENT = 1, MATCHING = 2 };
    if (a->opcode != b->opcode || !type_is(a, ARRAY_TYPE | STRUCT_TYPE) || a->count != b->count)
        return false;
    bool compares_decorations = matching == MATCH_DECORATIONS;
    Map *answers = compares_decorations ? &c->decorated_matches : &c->logical_matches;
    uint32_t known = map_get(answers, pair_key(a->id, b->id));
    if (known)
        return known == MATCHING;

    const Annotations *annotations = c->annotations;
    bool match = !compares_decorations || has_decorations_of(c, a->id, b->id);
    if (a->opcode == OpTypeArray)
        match = match && a->inst[TypeArray_Length] == b->inst[TypeArray_Length] &&
                (a->element == b->element || types_match_logically(c, a->element, b->element, matching));
    for (uint32_t index = 0; match && a->opcode == OpTypeStruct && index < a->count; index++) {
        Type in_a = member_type(c, a, index), in_b = member_type(c, b, index);
        match = (in_a == in_b || types_match_logically(c, in_a, in_b, matching)) &&
                (!compares_decorations || has_each_decoration(member_decorations_of(annotations, a->id, index),
                                                              member_decorations_of(annotations, b->id, index)));
    }
    *map_at(c->arena, answers, pair_key(a->id, b->id)) = match ? MATCHING : DIFFERENT;
    return match;
}
