/* A mutation that adds any instruction of the grammar, with the capabilities that it needs. Changes of words seldom
 * come to an extension's instructions, and those are where the validator asks least. It tries the builder too. */
#ifndef WHORL_TESTS_FUZZ_INVENT_H
#define WHORL_TESTS_FUZZ_INVENT_H

#include "fuzz.h"

#include <whorl/emit.h>

enum { MOST_KNOWN = 256, MOST_INVENTED_WORDS = 32 };

typedef struct Known {
    WhorlId ids[MOST_KNOWN];
    uint32_t count;
} Known;

typedef struct Inventor {
    WhorlBuilder *b;
    const WhorlModule *module;
    unsigned seed;
    Known types, values, all; /* Defined before the new instruction. */
    WhorlId type, favourite;  /* The result's type, and a value that operands often take. */
    uint32_t words[MOST_INVENTED_WORDS], word_count;
} Inventor;

static uint32_t roll(Inventor *in, uint32_t sides)
{
    return sides ? (uint32_t)rand_r(&in->seed) % sides : 0;
}

static WhorlId any_of(Inventor *in, const Known *known)
{
    return known->ids[roll(in, known->count)];
}

static void remember(Known *known, WhorlId id)
{
    if (known->count < MOST_KNOWN)
        known->ids[known->count++] = id;
}

static const WhorlEntry *any_entry(Inventor *in, WhorlKind kind)
{
    uint32_t count = 0;
    for (uint32_t step = 1024; step; step /= 2)
        count += whorl_entry_at(kind, count + step - 1) ? step : 0;
    return whorl_entry_at(kind, roll(in, count));
}

static void add_word(Inventor *in, uint32_t word)
{
    if (in->word_count < MOST_INVENTED_WORDS)
        in->words[in->word_count++] = word;
}

static WhorlId small_constant(Inventor *in, uint32_t value)
{
    return whorl_constant(in->b, whorl_op_type_int(in->b, 32, 0), value);
}

static WhorlId any_id(Inventor *in)
{
    switch (roll(in, 8)) {
    case 0: return any_of(in, &in->all);
    case 1: return small_constant(in, roll(in, 5));
    case 2: return whorl_op_undef(in->b, any_of(in, &in->types));
    case 3:
    case 4: return any_of(in, &in->values);
    default: return in->favourite;
    }
}

static void add_operands(Inventor *in, const WhorlEntry *entry);

static void add_operand(Inventor *in, WhorlKind kind)
{
    WhorlCategory category = whorl_kind_category(kind);
    if (kind == WhorlKindIdResultType) {
        in->type = roll(in, 2) ? whorl_type_of(in->module, in->favourite) : any_of(in, &in->types);
    } else if (kind == WhorlKindIdScope) {
        add_word(in, small_constant(in, roll(in, 2) ? WhorlScopeSubgroup : WhorlScopeWorkgroup));
    } else if (kind == WhorlKindIdMemorySemantics) {
        add_word(in, small_constant(in, 0));
    } else if (category == WHORL_CATEGORY_ENUM || category == WHORL_CATEGORY_MASK) {
        const WhorlEntry *enumerant = any_entry(in, kind);
        add_word(in, enumerant ? whorl_entry_value(enumerant) : 0);
        if (enumerant)
            add_operands(in, enumerant);
    } else if (kind != WhorlKindIdResult) {
        add_word(in, category == WHORL_CATEGORY_ID ? any_id(in) : roll(in, 5));
    }
}

static void add_operands(Inventor *in, const WhorlEntry *entry)
{
    WhorlOperandInfo operand;
    for (size_t i = 0; whorl_entry_operand(entry, i, &operand); i++) {
        uint32_t count = operand.quantifier == WHORL_ONE ? 1 : roll(in, operand.quantifier == WHORL_MANY ? 4 : 2);
        if (!count)
            return;
        while (count--)
            add_operand(in, operand.kind);
    }
}

/* Moves the cursor before some instruction that is likely to be in a block, and notes what is defined there. */
static void choose_place(Inventor *in)
{
    bool in_block = false;
    for (WhorlNode *node = whorl_first_node(in->b); node; node = whorl_next_node(in->b, node)) {
        const WhorlInst *inst = whorl_node_inst(node);
        uint32_t opcode = whorl_inst_opcode(inst), traits = whorl_opcode_traits(opcode);
        if (in_block && (opcode == WhorlOpReturn || roll(in, 8) == 0)) {
            whorl_insert_before(in->b, node);
            return;
        }
        in_block |= opcode == WhorlOpLabel;
        if (traits & WHORL_HAS_RESULT)
            remember(&in->all, whorl_inst_result(inst));
        if (traits & (WHORL_IS_TYPE | WHORL_HAS_TYPE) && opcode != WhorlOpFunction)
            remember(traits & WHORL_IS_TYPE ? &in->types : &in->values, whorl_inst_result(inst));
    }
}

static void add_instruction(Inventor *in)
{
    static const uint32_t common[] = {WhorlOpDecorate, WhorlOpMemberDecorate, WhorlOpExecutionMode};
    uint32_t choice = roll(in, 8);
    if (choice == 0) {
        WhorlKind set = roll(in, 2) ? WhorlKindGLSL : WhorlKindOpenCL;
        const WhorlEntry *entry = any_entry(in, set);
        add_operand(in, WhorlKindIdResultType);
        add_operands(in, entry);
        whorl_op_ext_inst(in->b, in->type, whorl_import(in->b, set), whorl_entry_value(entry), in->words,
                          in->word_count);
        return;
    }
    const WhorlEntry *entry =
        choice == 1 ? whorl_entry_by_value(WhorlKindOp, common[roll(in, 3)]) : any_entry(in, WhorlKindOp);
    add_operands(in, entry);
    whorl_emit(in->b, whorl_entry_value(entry), in->type, in->words, in->word_count);
}

/* Returns the new size, or 0 if nothing came of it. */
static size_t invent_instruction(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = read_form(context, data, size, WHORL_FORM_BINARY), *result = NULL;
    size_t count = 0;
    if (module) {
        Inventor in = {whorl_builder_from_module(context, module), module, seed};
        choose_place(&in);
        in.favourite = any_of(&in, &in.values);
        add_instruction(&in);
        if (whorl_builder_finish(in.b, NULL, &result) == WHORL_OK) {
            const uint32_t *words = whorl_module_words(result, &count);
            count = 4 * count <= capacity ? count : 0;
            memcpy(data, words, 4 * count);
        }
        whorl_builder_free(in.b);
    }
    whorl_module_free(result);
    whorl_module_free(module);
    whorl_context_free(context);
    return 4 * count;
}

#endif
