/* The parser's fast path, for the lines that make up most of any text: an opcode and then ids, small numbers,
 * enumerants or a plain string, with single spaces between them. It keeps its state in registers and reports nothing.
 * At anything else it stops, and leaves that whole instruction to the parser, which gives the same words for what this
 * takes. */
#include "spirv/asm/lexer.h"
#include "spirv/asm/parse.h"

/* No instruction here has more words, and no scan reads further past the end of its line. */
enum { MOST_WORDS = 128, LOOKAHEAD = 32, RECENT_ENTRIES = sizeof((Assembly){0}.recent_entries) / sizeof(void *) };

/* The processor does not look past the end of a page by itself. */
enum { READ_AHEAD = 1024 };

/* Each line here has its line feed, which ends every scan. The limit is the last of them. */
typedef struct LineCursor {
    const char *at, *limit;
    uint32_t *start, *next; /* Its words. */
} LineCursor;

/* The first byte from `at` on that is a space, a quote or the like. A word that this makes too long is no name, and is
 * refused when it is looked up. */
ALWAYS_INLINE const char *word_end(const char *at)
{
#ifdef __SSE2__
    for (;; at += 16) {
        unsigned ends = (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(sixteen_bytes(at), _mm_set1_epi8('#')));
        if (LIKELY(ends))
            return at + __builtin_ctz(ends);
    }
#else
    while ((signed char)*at >= '#')
        at++;
    return at;
#endif
}

ALWAYS_INLINE Str take_word(LineCursor *line)
{
    const char *start = line->at;
    line->at = word_end(start);
    return (Str){start, (size_t)(line->at - start)};
}

ALWAYS_INLINE const Entry *find_entry(Assembly *a, Kind kind, Str name)
{
    const unsigned char *letters = (const unsigned char *)name.data;
    if (name.size < sizeof "OpX")
        return entry_by_name(kind, name);
    size_t hash = 31 * name.size + 7u * letters[2] + 13u * letters[3] + letters[name.size - 1];
    const Entry **recent = &a->recent_entries[hash % RECENT_ENTRIES];
    if (LIKELY(*recent && (*recent)->kind == kind && str_equal(entry_str(*recent), name)))
        return *recent;
    const Entry *entry = entry_by_name(kind, name);
    if (!entry || (kind == KindOp && (entry->value == OpExtInstImport || !is_in_version(entry, a->minor_version))))
        return NULL;
    return *recent = entry;
}

ALWAYS_INLINE bool push_id(Assembly *a, LineCursor *line, Str name)
{
    if (a->records_id_words)
        a->id_words.items[a->id_words.count++] = (uint32_t)(line->next - a->words.items);
    return (*line->next++ = symbol_with_head(&a->symbols, name, padded_head_of(name))) != 0;
}

ALWAYS_INLINE bool is_at_id(const LineCursor *line)
{
    return memcmp(line->at, " %", 2) == 0;
}

/* A name is looked up only once it is known to be a whole operand, since that may give it a number. Before '=' it is
 * the result of another instruction on the same line. */
ALWAYS_INLINE bool take_id(Assembly *a, LineCursor *line)
{
    line->at += 2;
    Str name = take_word(line);
    if (UNLIKELY(!((*line->at == '\n') | is_at_id(line))) &&
        (char_class(*line->at) != CHAR_SPACE || line->at[1] == '=' ||
         (char_class(line->at[1]) == CHAR_SPACE && *skip_blanks(line->at, line->limit) == '=')))
        return false;
    return push_id(a, line, name);
}

/* Stops at a quote, a backslash or a control code up to the line feed, or near `most`. Returns how many it copied. */
ALWAYS_INLINE size_t copy_plain_bytes(char *copy, const char *text, size_t most)
{
    size_t size = 0;
#ifdef __SSE2__
    for (unsigned stops = 0; !stops && size + 16 <= most; size += (size_t)__builtin_ctz(stops | 1u << 16)) {
        __m128i bytes = sixteen_bytes(text + size);
        memcpy(copy + size, &bytes, sizeof bytes);
        stops = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) |
                                            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')) |
                                            _mm_cmpeq_epi8(bytes, _mm_min_epu8(bytes, _mm_set1_epi8('\n'))));
    }
#else
    for (; size < most && text[size] != '"' && text[size] != '\\' && (unsigned char)text[size] > '\n'; size++)
        copy[size] = text[size];
#endif
    return size;
}

ALWAYS_INLINE bool take_string(LineCursor *line)
{
    char *copy = (char *)line->next;
    if (*line->at++ != '"')
        return false;
    size_t size = copy_plain_bytes(copy, line->at, (size_t)((char *)(line->start + MOST_WORDS - 1) - copy));
    memset(copy + size, 0, sizeof(uint32_t));
    line->next += size / 4 + 1;
    line->at += size;
    return *line->at++ == '"';
}

ALWAYS_INLINE bool take_small_number(LineCursor *line)
{
    Str word = take_word(line);
    return (*line->next++ = str_is(word, "0") ? 0 : decimal_of(padded_head_of(word), word.size)) != UINT32_MAX;
}

ALWAYS_INLINE bool take_literal(Assembly *a, LineCursor *line, Kind kind, const Entry **enumerant)
{
    line->at++;
    if (kind == KindLiteralString)
        return take_string(line);
    if (kind == KindLiteralInteger)
        return take_small_number(line);
    *enumerant = grammar_kinds[kind].entries.count ? find_entry(a, kind, take_word(line)) : NULL;
    if (*enumerant)
        *line->next++ = (*enumerant)->value;
    return *enumerant != NULL;
}

ALWAYS_INLINE bool take_operands(Assembly *a, LineCursor *line, const Entry *entry, Str result)
{
    bool has_type = entry->flags & ENTRY_HAS_TYPE, has_result = result.data != NULL;
    if ((has_type && !(is_at_id(line) && take_id(a, line))) || (has_result && !push_id(a, line, result)))
        return false;
    const OperandInfo *operand = entry_operands(entry), *end = operand + entry->operands.count;
    for (operand += has_type + has_result; operand < end;) {
        Kind kind = (Kind)operand->kind;
        const Entry *enumerant = NULL;
        if (line->next >= line->start + MOST_WORDS - 2)
            return false;
        if (is_at_id(line)) {
            if (!(kind_is_id(kind) || kind == KindPairIdRefIdRef) || !take_id(a, line))
                return false;
        } else if (line->at[0] != ' ' || char_class(line->at[1]) >= CHAR_SPACE) {
            return operand->quantifier != QUANTIFIER_ONE;
        } else if (!take_literal(a, line, kind, &enumerant)) {
            return false;
        }
        if (!enumerant || !enumerant->operands.count) {
            operand += operand->quantifier != QUANTIFIER_MANY;
            continue;
        }
        /* An enumerant's parameters take the place of the list, which it must therefore end. */
        if (operand + 1 < end || operand->quantifier == QUANTIFIER_MANY)
            return false;
        operand = entry_operands(enumerant);
        end = operand + enumerant->operands.count;
    }
    return true;
}

/* The start of the next instruction, or NULL if what follows might belong to this one. */
ALWAYS_INLINE const char *next_instruction(const char *at, const char *limit)
{
    if (UNLIKELY(char_class(*at) != CHAR_SPACE))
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
    return memcmp(word_end(at), " =", 2) == 0 ? at : NULL;
}

ALWAYS_INLINE const char *take_instruction(Assembly *a, const char *at, const char *limit)
{
    LineCursor line = {at, limit, &a->words.items[a->words.count], &a->words.items[a->words.count + 1]};
    Str result = {0}, name = take_word(&line);
    if (*at == '%') {
        if (memcmp(line.at, " = ", 3) != 0)
            return NULL;
        line.at += 3;
        result = (Str){name.data + 1, name.size - 1};
        name = take_word(&line);
    }
    const Entry *entry = find_entry(a, KindOp, name);
    if (!entry || !(entry->flags & ENTRY_HAS_RESULT) != !result.data || !take_operands(a, &line, entry, result))
        return NULL;
    const char *next = next_instruction(line.at, limit);
    if (!next)
        return NULL;
    if (result.data) {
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

const char *asm_fast_limit(Str text)
{
    size_t place = text.size - MIN(text.size, LOOKAHEAD);
    while (place && text.data[place] != '\n')
        place--;
    return text.data + place;
}

const char *asm_fast_path(Arena *scratch, Assembly *a, const char *at, const char *limit)
{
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
