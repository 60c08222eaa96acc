/* The parser's fast path, for the lines that make up most of any text: an opcode and then ids, small numbers,
 * enumerants or a plain string, with single spaces between them. It keeps its state in registers and reports nothing.
 * At anything else it stops, and leaves that whole instruction to the parser, which gives the same words for what this
 * takes. */
#include "spirv/asm/lexer.h"
#include "spirv/asm/parse.h"

/* No instruction here has more words, and no scan reads further past the place that it has tested. */
enum { MOST_WORDS = 128, LOOKAHEAD = 32, RECENT_OPCODES = sizeof((Assembly){0}.recent_opcodes) / sizeof(void *) };

/* The processor does not look past the end of a page by itself. */
enum { READ_AHEAD = 1024 };

typedef struct LineCursor {
    const char *at, *limit;
    uint32_t *start, *next; /* Its words. */
} LineCursor;

/* The first byte from `at` on that is a space, a quote or the like; or some place past the limit. A word that this
 * makes too long is no name, and is refused when it is looked up. */
ALWAYS_INLINE const char *word_end(const char *at, const char *limit)
{
#ifdef __SSE2__
    for (; at < limit; at += 16) {
        unsigned ends = (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(sixteen_bytes(at), _mm_set1_epi8('#')));
        if (LIKELY(ends))
            return at + __builtin_ctz(ends);
    }
#else
    while (at < limit && (signed char)*at >= '#')
        at++;
#endif
    return at;
}

ALWAYS_INLINE Str take_word(LineCursor *line)
{
    const char *start = line->at;
    line->at = word_end(start, line->limit);
    return (Str){start, (size_t)(line->at - start)};
}

ALWAYS_INLINE const Entry *find_opcode(Assembly *a, Str name)
{
    const unsigned char *letters = (const unsigned char *)name.data;
    if (name.size < sizeof "OpX")
        return NULL;
    size_t hash = 31 * name.size + 7u * letters[2] + 13u * letters[3] + letters[name.size - 1];
    const Entry **recent = &a->recent_opcodes[hash % RECENT_OPCODES];
    if (LIKELY(*recent && str_equal(entry_str(*recent), name)))
        return *recent;
    const Entry *entry = entry_by_name(KindOp, name);
    if (!entry || entry->value == OpExtInstImport || !is_in_version(entry, a->minor_version))
        return NULL;
    return *recent = entry;
}

/* A word is looked up only once it is known to be whole, since that may give it a number. */
ALWAYS_INLINE bool take_id(Assembly *a, LineCursor *line, Str word)
{
    const char *end = word.data + word.size;
    if (UNLIKELY(word.size == 0 || word.data[0] != '%' || end >= line->limit || char_class(*end) != CHAR_SPACE))
        return false;
    if (a->records_id_words)
        a->id_words.items[a->id_words.count++] = (uint32_t)(line->next - a->words.items);
    return (*line->next++ = symbol_of(&a->symbols, (Str){word.data + 1, word.size - 1})) != 0;
}

/* Then the last word was the result of another instruction on the same line. */
ALWAYS_INLINE bool is_before_equals(const LineCursor *line)
{
    const char *at = line->at;
    if (*at == '\n')
        return false;
    return at[1] == '=' || (char_class(at[1]) == CHAR_SPACE && *skip_blanks(at, line->limit) == '=');
}

ALWAYS_INLINE bool take_string(LineCursor *line)
{
    char *copy = (char *)line->next;
    const char *start = line->at + 1, *room_end = (const char *)(line->start + MOST_WORDS - 1);
    size_t size = 0, most = (size_t)MAX(MIN(room_end - copy, line->limit - start), 0);
    for (; size < most && start[size] != '"' && start[size] != '\\' && start[size]; size++)
        copy[size] = start[size];
    if (*line->at != '"' || start[size] != '"')
        return false;
    memset(copy + size, 0, sizeof(uint32_t));
    line->next += size / 4 + 1;
    line->at = start + size + 1;
    return true;
}

ALWAYS_INLINE bool take_small_number(const Assembly *a, LineCursor *line)
{
    Str word = take_word(line);
    return (*line->next++ =
                word.size == 1 && word.data[0] == '0' ? 0 : decimal_of(head_of(&a->symbols, word), word.size)) !=
           UINT32_MAX;
}

ALWAYS_INLINE bool take_operands(Assembly *a, LineCursor *line, const Entry *entry, Str result)
{
    for (const OperandInfo *operand = entry_operands(entry), *end = operand + entry->operands.count; operand < end;) {
        Kind kind = (Kind)operand->kind;
        if (kind != KindIdResult) {
            if (line->at[0] != ' ' || char_class(line->at[1]) >= CHAR_SPACE)
                return operand->quantifier != QUANTIFIER_ONE;
            if (++line->at >= line->limit || line->next - line->start >= MOST_WORDS - 2)
                return false;
        }
        if (kind_is_id(kind) || kind == KindPairIdRefIdRef) {
            Str word = kind == KindIdResult ? result : take_word(line);
            if ((kind != KindIdResult && is_before_equals(line)) || !take_id(a, line, word))
                return false;
        } else if (kind == KindLiteralString || kind == KindLiteralInteger) {
            if (!(kind == KindLiteralString ? take_string(line) : take_small_number(a, line)))
                return false;
        } else {
            const Entry *value = grammar_kinds[kind].entries.count ? entry_by_name(kind, take_word(line)) : NULL;
            if (!value || (value->operands.count && (operand + 1 < end || operand->quantifier == QUANTIFIER_MANY)))
                return false;
            *line->next++ = value->value;
            if (value->operands.count) {
                operand = entry_operands(value);
                end = operand + value->operands.count;
                continue;
            }
        }
        operand += operand->quantifier != QUANTIFIER_MANY;
    }
    return true;
}

/* The start of the next instruction, or NULL if what follows might belong to this one. */
ALWAYS_INLINE const char *next_instruction(const char *at, const char *limit)
{
    if (UNLIKELY(at >= limit || char_class(*at) != CHAR_SPACE))
        return NULL;
#ifdef __SSE2__
    if (*at == '\n')
        at +=
            1 + __builtin_ctz(~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(sixteen_bytes(at + 1), _mm_set1_epi8(' '))));
#endif
    if (UNLIKELY(char_class(*at) >= CHAR_SPACE))
        at = skip_blanks(at, limit);
    if (at >= limit)
        return NULL;
    if (*at != '%')
        return is_opcode_word((Str){at, sizeof "Op"}) ? at : NULL;
    return memcmp(word_end(at, limit), " =", 2) == 0 ? at : NULL;
}

ALWAYS_INLINE const char *take_instruction(Assembly *a, const char *at, const char *limit)
{
    LineCursor line = {at, limit, &a->words.items[a->words.count], &a->words.items[a->words.count + 1]};
    Str result = {0}, name = take_word(&line);
    if (*at == '%') {
        if (memcmp(line.at, " = ", 3) != 0)
            return NULL;
        line.at += 3;
        result = name;
        name = take_word(&line);
    }
    const Entry *entry = find_opcode(a, name);
    if (!entry || !(entry->flags & ENTRY_HAS_RESULT) != !result.size || !take_operands(a, &line, entry, result))
        return NULL;
    const char *next = next_instruction(line.at, limit);
    if (!next)
        return NULL;
    if (result.size) {
        Id id = line.start[entry->flags & ENTRY_HAS_TYPE ? 2 : 1];
        Symbol *symbol = &a->symbols.list.items[id];
        if (symbol->definition)
            return NULL;
        symbol->definition = a->words.count;
        if (a->reads_id_marks)
            symbols_mark(&a->symbols, id, id_mark((Str){line.at, (size_t)(next - line.at)}));
    }
    if (a->maps_instructions)
        vec_push(a->arena, &a->map.insts, (InstOrigin){a->words.count, (uint32_t)(at - a->map.source.text.data)});
    *line.start = inst_header(entry->value, (uint32_t)(line.next - line.start));
    a->words.count += (uint32_t)(line.next - line.start);
    return next;
}

const char *asm_fast_path(Arena *scratch, Assembly *a, const char *at)
{
    Str text = a->map.source.text;
    const char *limit = text.data + text.size - MIN(text.size, LOOKAHEAD);
    while (at < limit) {
        vec_reserve(a->arena, &a->words, MOST_WORDS + 1);
        if (a->records_id_words)
            vec_reserve(scratch, &a->id_words, MOST_WORDS);
        prefetch_lines(at, READ_AHEAD, 1);
        uint32_t id_word_count = a->id_words.count;
        const char *next = take_instruction(a, at, limit);
        if (!next) {
            a->id_words.count = id_word_count;
            break;
        }
        at = next;
    }
    return at;
}
