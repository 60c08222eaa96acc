/* Changing what is built, and the lists of uses that editing needs.
 *
 * A use is never taken out of its list when its instruction changes, since that would need a link from every operand.
 * It is dropped when the list is next read and the use is found to be out of date.
 *
 * Replacing a name or a decoration needs only the uses before the types. So the lists leave out all later instructions,
 * which would cost several times what building them does, until something asks for those too. */
#include "spirv/builder/internal.h"

typedef struct UseLink {
    BuildNode *node;
    const uint32_t *word;
    uint32_t next; /* An index into `links`, where 0 ends the list. */
} UseLink;

typedef struct UseLists {
    VEC(UseLink) links;
    Map first_link;  /* By id. */
    Map latest_link; /* By the address of a word that was changed in place, which may get an earlier value back. */
    BuildUses found;
    bool are_complete;
} UseLists;

static uint32_t add_use(Builder *b, BuildNode *node, uint32_t index)
{
    UseLists *uses = b->uses;
    uint32_t *first = map_at(b->arena, &uses->first_link, node->words[index]);
    vec_push(b->arena, &uses->links, (UseLink){node, &node->words[index], *first});
    *first = uses->links.count - 1;
    return *first;
}

/* For a word that has just been changed in place. */
static void add_latest_use(Builder *b, BuildNode *node, uint32_t index)
{
    uint32_t link = add_use(b, node, index);
    *map_at(b->arena, &b->uses->latest_link, (uintptr_t)&node->words[index]) = link;
}

void build_record_uses(Builder *b, BuildNode *node)
{
    if (node->list >= SECTION_GLOBALS && !b->uses->are_complete)
        return;
    const uint8_t *kinds = built_kinds(b, node);
    for (uint32_t i = 1; i < inst_size(node->words); i++) {
        if (kind_is_id_use((Kind)kinds[i]))
            add_use(b, node, i);
    }
}

static void need_use_lists(Builder *b, bool complete)
{
    if (b->uses && (b->uses->are_complete || !complete))
        return;
    b->uses = NEW(b->arena, UseLists);
    b->uses->are_complete = complete;
    vec_push(b->arena, &b->uses->links, (UseLink){0});
    for (uint32_t list = 0; list < (complete ? b->lists.count : SECTION_GLOBALS); list++) {
        EACH_NODE(node, b, list)
            build_record_uses(b, node);
    }
}

static bool is_current(const UseLists *uses, uint32_t number, Id id)
{
    const UseLink *link = &uses->links.items[number];
    Inst inst = link->node->words;
    uint32_t latest = map_get(&uses->latest_link, (uintptr_t)link->word);
    bool is_within = (uintptr_t)link->word - (uintptr_t)inst < inst_size(inst) * sizeof *inst;
    return !link->node->erased && is_within && *link->word == id && (!latest || latest == number);
}

static void collect_uses(Builder *b, Id id, BuildUses *found)
{
    UseLists *uses = b->uses;
    found->count = 0;
    for (uint32_t *at = map_at(b->arena, &uses->first_link, id); *at;) {
        UseLink *link = &uses->links.items[*at];
        if (is_current(uses, *at, id)) {
            vec_push(b->arena, found, (BuildUse){link->node, (uint32_t)(link->word - link->node->words)});
            at = &link->next;
        } else {
            *at = link->next;
        }
    }
    /* The lists hold the latest use first. */
    for (uint32_t i = 0; i < found->count / 2; i++) {
        BuildUse use = found->items[i];
        found->items[i] = found->items[found->count - 1 - i];
        found->items[found->count - 1 - i] = use;
    }
}

void built_uses(Builder *b, Id id, BuildUses *found)
{
    need_use_lists(b, true);
    collect_uses(b, id, found);
}

void built_annotation_uses(Builder *b, Id id, BuildUses *found)
{
    need_use_lists(b, false);
    collect_uses(b, id, found);
}

/* The node keeps its own links, so that a loop or a cursor that stands on it can go on. */
static void unlink_node(BuildNode *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
}

static void erase_one(Builder *b, BuildNode *node)
{
    unlink_node(node);
    node->erased = true;
    b->definitions.items[build_slot(b, inst_result(node->words))] = NULL;
}

void build_erase(Builder *b, BuildNode *node)
{
    if (node->erased)
        return;
    BuildList *list = b->lists.items[node->list];
    if (inst_opcode(node->words) == OpFunction && node->list >= SECTION_COUNT) {
        while (!list->head.previous->is_head)
            erase_one(b, list->head.previous);
        list->last_parameter = NULL;
        return;
    }
    Opcode continuation =
        inst_opcode(node->words) == OpSource ? OpSourceContinued : opcode_continuation(inst_opcode(node->words));
    while (continuation != OpNop && inst_opcode(node->next->words) == continuation)
        erase_one(b, node->next);
    erase_one(b, node);
}

void build_move_after(Builder *b, BuildNode *node, BuildNode *previous)
{
    previous = build_live_place(previous);
    if (node == previous)
        return;
    BuildList *list = b->lists.items[node->list];
    if (list->last_variable == node)
        list->last_variable = node->previous;
    node->hoisted = false;
    unlink_node(node);
    build_link(node, previous);
}

void build_set_word(Builder *b, BuildNode *node, uint32_t index, uint32_t word)
{
    if (node->words[index] == word)
        return;
    node->words[index] = word;
    node->shared = false;
    if (b->uses && kind_is_id_use((Kind)built_kinds(b, node)[index]))
        add_latest_use(b, node, index);
}

void build_rewrite(Builder *b, BuildNode *node, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    Id old_result = inst_result(node->words);
    node->words = build_words(b, opcode, type, old_result, operands, count);
    node->shared = false;
    b->definitions.items[build_slot(b, old_result)] = NULL;
    if (inst_result(node->words))
        build_define(b, inst_result(node->words), node);
    if (b->uses)
        build_record_uses(b, node);
}

/* Whether the word says what a name or decoration is about. */
static bool is_annotated(BuildUse use)
{
    if (inst_group_target_words(use.node->words))
        return use.index >= GroupDecorate_Targets;
    bool annotates = use.node->list == SECTION_NAMES || inst_entry(use.node->words)->inst_class == ClassAnnotation;
    return annotates && use.index == Decorate_Target;
}

static BuildUses *find_uses(Builder *b, Id id, bool complete)
{
    need_use_lists(b, complete);
    collect_uses(b, id, &b->uses->found);
    return &b->uses->found;
}

/* As build_set_word, for a word that is known to be an id: a long instruction is not decoded once for each. */
static void redirect(Builder *b, BuildUse use, Id id)
{
    use.node->words[use.index] = id;
    use.node->shared = false;
    add_latest_use(b, use.node, use.index);
}

void build_replace_uses(Builder *b, Id old, Id replacement)
{
    const BuildUses *uses = find_uses(b, old, true);
    VEC_EACH(const BuildUse, use, uses) {
        if (!is_annotated(*use))
            redirect(b, *use, replacement);
    }
}

void build_leave_group(Builder *b, BuildNode *node, Id target, const uint32_t *member)
{
    Inst inst = node->words;
    uint32_t step = inst_group_target_words(inst);
    b->scratch.count = 0;
    vec_push(b->arena, &b->scratch, inst[GroupDecorate_DecorationGroup]);
    for (uint32_t i = GroupDecorate_Targets; i + step <= inst_size(inst); i += step) {
        if (inst[i] != target || (member && inst[i + 1] != *member))
            vec_append(b->arena, &b->scratch, inst + i, step);
    }
    build_rewrite(b, node, inst_opcode(inst), 0, b->scratch.items, b->scratch.count);
}

void build_move_annotations(Builder *b, Id from, Id to)
{
    const BuildUses *uses = find_uses(b, from, false);
    VEC_EACH(const BuildUse, use, uses) {
        if (!is_annotated(*use))
            continue;
        if (to)
            redirect(b, *use, to);
        else if (inst_group_target_words(use->node->words))
            build_leave_group(b, use->node, from, NULL);
        else
            build_erase(b, use->node);
    }
}
