/* Making instructions, and putting each where it belongs. */
#include "spirv/analysis/types.h"
#include "spirv/builder/internal.h"

enum { MAX_LISTS = 1 << 27, MAX_ID_GAP = 1024, RUN_WORDS = 512 };

uint32_t build_new_list(Builder *b)
{
    if (b->lists.count == MAX_LISTS)
        fail_with(b->job, WHORL_TOO_LARGE, NOWHERE, "the module has too many functions");
    BuildList *list = NEW(b->arena, BuildList);
    list->head = (BuildNode){.previous = &list->head,
                             .next = &list->head,
                             .words = (uint32_t *)NO_INST,
                             .list = b->lists.count & (MAX_LISTS - 1),
                             .is_head = true};
    vec_push(b->arena, &b->lists, list);
    return list->head.list;
}

Builder *builder_new(Job *job)
{
    Arena *arena = arena_new(job);
    Builder *b = NEW(arena, Builder);
    *b = (Builder){.job = job,
                   .arena = arena,
                   .bound = 1,
                   .version = WHORL_SPIRV_VERSION(1, 0),
                   .generator = WHORL_GENERATOR << 16,
                   .dense_count = 1};
    vec_push(arena, &b->definitions, NULL);
    while (b->lists.count < SECTION_COUNT)
        build_new_list(b);
    return b;
}

void builder_free(Builder *b)
{
    arena_free(b->arena);
}

Place build_place(const Builder *b, uint32_t origin)
{
    return origin && b->map.source.text.data ? place_in_text(&b->map.source, origin - 1, 0)
                                             : place_of_file(&b->map.source);
}

/* The array of definitions follows the bound until an id far past it needs a slot from the hash table. */
static bool is_dense(const Builder *b)
{
    return b->dense_count == b->bound && b->definitions.count == b->bound;
}

Id build_id(Builder *b)
{
    if (UNLIKELY(b->bound == UINT32_MAX))
        fail_with(b->job, WHORL_TOO_LARGE, build_place(b, b->origin), "the module has no ids left; compact its ids");
    if (LIKELY(is_dense(b))) {
        vec_push(b->arena, &b->definitions, NULL);
        b->dense_count++;
    }
    return b->bound++;
}

COLD static uint32_t add_slot(Builder *b, Id id)
{
    while (is_dense(b) && id >= b->bound && id - b->bound < MAX_ID_GAP)
        build_id(b);
    if (id < b->dense_count)
        return id;
    uint32_t *slot = map_at(b->arena, &b->sparse_slots, id);
    if (!*slot) {
        *slot = b->definitions.count;
        vec_push(b->arena, &b->definitions, NULL);
    }
    if (id >= b->bound)
        b->bound = id == UINT32_MAX ? id : id + 1;
    return *slot;
}

void build_define(Builder *b, Id id, BuildNode *node)
{
    uint32_t slot = LIKELY(id < b->dense_count) ? id : add_slot(b, id);
    if (UNLIKELY(b->definitions.items[slot]))
        fail(b->job, build_place(b, node->origin), "%s: %%%u is already defined, by %s", inst_name(node->words), id,
             inst_name(b->definitions.items[slot]->words));
    b->definitions.items[slot] = node;
}

uint32_t build_section_of(Inst inst)
{
    if (inst_is_variable(inst) && inst_at(inst, Variable_StorageClass) == StorageClassFunction)
        return NO_SECTION;
    Section section = opcode_section(inst_opcode(inst));
    return section == SECTION_FUNCTIONS ? NO_SECTION : section;
}

static const Entry *known_opcode(Builder *b, Opcode opcode)
{
    const Entry *entry = opcode_entry(opcode);
    if (UNLIKELY(!entry))
        fail_with(b->job, WHORL_MISUSE, build_place(b, b->origin), "%u is no opcode of SPIR-V", opcode);
    return entry;
}

static size_t leading_words(const Entry *entry)
{
    return 1u + !!(entry->flags & ENTRY_HAS_TYPE) + !!(entry->flags & ENTRY_HAS_RESULT);
}

/* Returns their end. */
ALWAYS_INLINE uint32_t *write_words(Builder *b, uint32_t *at, const Entry *entry, Id type, Id *result,
                                    const uint32_t *operands, size_t count)
{
    *at++ = inst_header(entry->value, (uint32_t)(leading_words(entry) + count));
    if (entry->flags & ENTRY_HAS_TYPE)
        *at++ = type;
    if (entry->flags & ENTRY_HAS_RESULT)
        *at++ = *result = *result ? *result : build_id(b);
    for (size_t i = 0; i < count; i++)
        at[i] = operands[i];
    return at + count;
}

uint32_t *build_words(Builder *b, Opcode opcode, Id type, Id result, const uint32_t *operands, size_t count)
{
    const Entry *entry = known_opcode(b, opcode);
    size_t first = leading_words(entry);
    if (UNLIKELY(count > MAX_INST_WORDS - first))
        fail_with(b->job, WHORL_TOO_LARGE, build_place(b, b->origin),
                  "%s would take %zu words, but an instruction holds at most %d", entry_name(entry), first + count,
                  MAX_INST_WORDS);
    uint32_t *words = NEW_UNSET(b->arena, uint32_t, first + count);
    write_words(b, words, entry, type, &result, operands, count);
    return words;
}

static BuildNode *new_node(Builder *b, Opcode opcode, Id type, Id result, const uint32_t *operands, size_t count)
{
    BuildNode *node = NEW_UNSET(b->arena, BuildNode, 1);
    *node = (BuildNode){.words = build_words(b, opcode, type, result, operands, count), .origin = b->origin};
    return node;
}

static void insert(Builder *b, BuildNode *node, BuildNode *previous)
{
    Id result = inst_result(node->words);
    if (result)
        build_define(b, result, node);
    build_link(node, build_live_place(previous));
    if (UNLIKELY(b->uses))
        build_record_uses(b, node);
}

static BuildNode *append(Builder *b, BuildNode *node, uint32_t list)
{
    insert(b, node, built_last(b, list));
    return node;
}

static BuildList *open_function(Builder *b, const BuildNode *node)
{
    BuildList *list = b->cursor ? b->lists.items[b->cursor->list] : NULL;
    if (!list || !list->last_parameter)
        fail_with(b->job, WHORL_MISUSE, build_place(b, b->origin), "%s must be in a function, but none is open",
                  inst_name(node->words));
    return list;
}

static void start_function(Builder *b, BuildNode *node)
{
    uint32_t list = build_new_list(b);
    b->cursor = b->lists.items[list]->last_parameter = append(b, node, list);
    append(b, new_node(b, OpFunctionEnd, 0, 0, NULL, 0), list);
}

static void start_block(Builder *b, BuildNode *label)
{
    BuildList *function = open_function(b, label);
    if (function->entry_label && !function->entry_label->erased) {
        BuildNode *last = function->head.previous;
        insert(b, label, inst_opcode(last->words) == OpFunctionEnd ? last->previous : last);
    } else {
        insert(b, label, function->last_parameter);
        function->entry_label = label;
    }
    b->cursor = label;
}

static void add_parameter(Builder *b, BuildNode *parameter)
{
    BuildList *function = open_function(b, parameter);
    insert(b, parameter, function->last_parameter);
    function->last_parameter = parameter;
}

static void add_variable(Builder *b, BuildNode *variable)
{
    BuildList *function = open_function(b, variable);
    BuildNode *top = function->entry_label ? function->entry_label : function->last_parameter;
    insert(b, variable, function->last_variable ? function->last_variable : top);
    variable->hoisted = true;
    function->last_variable = variable;
}

static void add_at_cursor(Builder *b, BuildNode *node)
{
    Opcode opcode = inst_opcode(node->words);
    if (UNLIKELY(!b->cursor)) {
        if (!opcode_is_line(opcode) && !opcode_is_extended(opcode))
            fail_with(b->job, WHORL_MISUSE, build_place(b, b->origin), "%s must be in a block, but none is open",
                      inst_name(node->words));
        append(b, node, SECTION_GLOBALS);
        return;
    }
    BuildNode *previous = build_live_place(b->cursor);
    /* Variables that were put at the top of the block since the cursor was there must stay at the top. */
    if (UNLIKELY(previous->next->hoisted))
        previous = b->lists.items[previous->list]->last_variable;
    insert(b, node, previous);
    b->cursor = opcode == OpGraphEndARM ? NULL : node;
}

static BuildNode *place(Builder *b, BuildNode *node)
{
    Opcode opcode = inst_opcode(node->words);
    uint32_t section = build_section_of(node->words);
    /* spirv-val wants a conditional capability after the one that allows it. */
    if (opcode == OpCapability && !built_last(b, section)->is_head &&
        inst_opcode(built_last(b, section)->words) == OpConditionalCapabilityINTEL) {
        insert(b, node, &b->lists.items[section]->head);
        return node;
    }
    if (section != NO_SECTION) {
        append(b, node, section);
        if (opcode == OpGraphARM)
            b->cursor = node;
        return node;
    }
    switch (opcode) {
    case OpFunction: start_function(b, node); break;
    case OpFunctionParameter: add_parameter(b, node); break;
    case OpLabel: start_block(b, node); break;
    case OpVariable:
    case OpUntypedVariableKHR: add_variable(b, node); break;
    case OpFunctionEnd:
        node = open_function(b, node)->head.previous;
        b->cursor = NULL;
        break;
    default: add_at_cursor(b, node);
    }
    return node;
}

/* Puts the instruction after `previous`, or else where it belongs. */
COLD static BuildNode *add_continued(Builder *b, BuildNode *previous, Opcode opcode, Id type, Id result,
                                     const uint32_t *operands, size_t count)
{
    BuildNode *first = NULL;
    for (size_t done = 0; done < count; opcode = opcode_continuation(opcode), result = 0) {
        size_t part = MIN(count - done, MAX_INST_WORDS - leading_words(opcode_entry(opcode)));
        BuildNode *node = new_node(b, opcode, type, result, operands + done, part);
        if (previous) {
            insert(b, node, previous);
            previous = node;
        } else {
            place(b, node);
        }
        first = first ? first : node;
        done += part;
    }
    return first;
}

static bool needs_continuing(Opcode opcode, size_t count)
{
    enum { MOST_LEADING_WORDS = 3 };
    return UNLIKELY(count > MAX_INST_WORDS - MOST_LEADING_WORDS) && opcode_continuation(opcode) != OpNop;
}

BuildNode *build_inst(Builder *b, Opcode opcode, Id type, Id result, const uint32_t *operands, size_t count)
{
    if (needs_continuing(opcode, count))
        return add_continued(b, NULL, opcode, type, result, operands, count);
    return place(b, new_node(b, opcode, type, result, operands, count));
}

BuildNode *build_inst_after(Builder *b, BuildNode *previous, Opcode opcode, Id type, Id result,
                            const uint32_t *operands, size_t count)
{
    if (needs_continuing(opcode, count))
        return add_continued(b, previous, opcode, type, result, operands, count);
    BuildNode *node = new_node(b, opcode, type, result, operands, count);
    insert(b, node, previous);
    return node;
}

static void start_run(Builder *b, ptrdiff_t room)
{
    if (b->run && b->run_end - b->run_next > room) {
        b->run_next++;
    } else {
        b->run_next = NEW_UNSET(b->arena, uint32_t, RUN_WORDS);
        b->run_end = b->run_next + RUN_WORDS;
    }
    b->run = NEW_UNSET(b->arena, BuildNode, 1);
    *b->run = (BuildNode){.words = (uint32_t *)NO_INST, .is_run = true};
    add_at_cursor(b, b->run);
    b->run->words = b->run_next;
}

Id build_final(Builder *b, Opcode opcode, Id type, Id result, const uint32_t *operands, size_t count)
{
    enum { ORIGIN_AND_ZERO = 2 };
    const Entry *entry = known_opcode(b, opcode);
    ptrdiff_t room = (ptrdiff_t)(leading_words(entry) + count) + ORIGIN_AND_ZERO;
    if (UNLIKELY(room > RUN_WORDS))
        return inst_result(build_inst(b, opcode, type, result, operands, count)->words);
    if (b->cursor != b->run || b->run_end - b->run_next < room)
        start_run(b, room);
    uint32_t *end = write_words(b, b->run_next, entry, type, &result, operands, count);
    *end++ = b->origin;
    *(b->run_next = end) = 0;
    return result;
}

void build_string_operand(Builder *b, Opcode opcode, const uint32_t *before, size_t before_count, Str string)
{
    if (string.size && memchr(string.data, 0, string.size))
        fail(b->job, build_place(b, b->origin), "%s: a string of SPIR-V cannot hold a zero byte", opcode_name(opcode));
    b->scratch.count = 0;
    vec_append(b->arena, &b->scratch, before, before_count);
    words_push_string(b->arena, &b->scratch, string);
}

BuildNode *build_with_string(Builder *b, Opcode opcode, const uint32_t *before, size_t before_count, Str string,
                             const uint32_t *after, size_t after_count)
{
    build_string_operand(b, opcode, before, before_count, string);
    vec_append(b->arena, &b->scratch, after, after_count);
    return build_inst(b, opcode, 0, 0, b->scratch.items, b->scratch.count);
}

static DecodeHints hints_for(const Builder *b, Inst inst)
{
    DecodeHints hints = {0};
    if (inst_opcode(inst) == OpSwitch) {
        Inst type = built_def(b, built_type(b, inst_at(inst, Switch_Selector)));
        hints.number_words = inst_opcode(type) == OpTypeInt ? (inst_at(type, TypeInt_Width) + 31) / 32 : 1;
    } else if (opcode_is_extended(inst_opcode(inst))) {
        Inst import = built_def(b, inst_at(inst, ExtInst_Set));
        bool is_import = inst_opcode(import) == OpExtInstImport && inst_size(import) > ExtInstImport_Name &&
                         memchr(&import[inst_size(import) - 1], '\0', sizeof *import);
        hints.set = is_import ? set_of_import(inst_string(import, ExtInstImport_Name)) : KindUnknown;
    }
    return hints;
}

Decoded build_decode(Builder *b, Inst inst)
{
    vec_reserve(b->arena, &b->kinds, inst_size(inst));
    memset(b->kinds.items, KindUnknown, inst_size(inst));
    return inst_decode(inst, hints_for(b, inst), b->kinds.items);
}

const uint8_t *built_kinds(Builder *b, const BuildNode *node)
{
    build_decode(b, node->words);
    return b->kinds.items;
}
