/* The smallest parts of the text: white space, words, strings, numbers and enumerants. */
#include "mlir/parse/parser.h"

#include <whorl/limits.h>

void mlir_error_at(const Parser *p, Str where, const char *format, ...)
{
    if (p->retry)
        longjmp(*p->retry, 1);
    va_list arguments;
    va_start(arguments, format);
    Place place = place_in_text(p->tree->source, (size_t)(where.data - p->start), where.size);
    vreport(p->tree->job, WHORL_ERROR, WHORL_INVALID, place, format, arguments);
    va_end(arguments);
    job_stop(p->tree->job);
}

/* The end of the last token before `at`, if no token stands between the start of the line and `at`; or else `at`. */
static const char *end_of_last_line(const Parser *p, const char *at)
{
    const char *end = at;
    for (bool has_left_line = false;; has_left_line = true) {
        while (end > p->start && end[-1] != '\n' && is_space(end[-1]))
            end--;
        if (end == p->start || end[-1] != '\n')
            return has_left_line && end > p->start ? end : at;
        const char *line = --end;
        while (line > p->start && line[-1] != '\n')
            line--;
        for (; line + 1 < end; line++)
            if (line[0] == '/' && line[1] == '/')
                end = line;
    }
}

void mlir_expected(const Parser *p, const char *what)
{
    if (p->retry)
        longjmp(*p->retry, 1);
    const char *at = end_of_last_line(p, p->at);
    if (at != p->at || at == p->end)
        mlir_error_at(p, (Str){at, 0}, "expected %s", what);
    Str found = mlir_peek_word(p, MAX(utf8_character_size((Str){at, (size_t)(p->end - at)}), 1));
    mlir_error_at(p, found, "expected %s, but found '%.*s'", what, STR_ARG(found));
}

void mlir_expected_char(const Parser *p, char c)
{
    mlir_expected(p, (const char[]){'\'', c, '\'', '\0'});
}

void mlir_skip_space(Parser *p)
{
    const char *at = p->at, *end = p->end;
    for (;;) {
        while (at < end && is_space(*at))
            at++;
        if (end - at < 2 || at[0] != '/' || at[1] != '/')
            break;
        while (at < end && *at != '\n' && *at != '\r')
            at++;
    }
    p->at = at;
}

void mlir_descend(Parser *p)
{
    if (++p->depth <= p->deepest)
        return;
    p->deepest = p->depth;
    if (p->depth > WHORL_MAX_MLIR_DEPTH)
        fail_with(p->tree->job, WHORL_TOO_LARGE, place_in_text(p->tree->source, (size_t)(p->at - p->start), 1),
                  "regions, types and attributes nest more than %u deep", WHORL_MAX_MLIR_DEPTH);
}

Str mlir_peek_word(const Parser *p, size_t skip)
{
    const char *at = p->at + skip;
    if (at < p->end && (is_letter(*at) || *at == '_'))
        while (at < p->end && mlir_is_word_char(*at))
            at++;
    return (Str){p->at, (size_t)(at - p->at)};
}

Str mlir_parse_word(Parser *p, const char *what)
{
    Str word = mlir_peek_word(p, 0);
    if (!word.size)
        mlir_expected(p, what);
    advance(p, word.size);
    return word;
}

bool mlir_accept_word(Parser *p, const char *word)
{
    if (peek(p) != word[0] || !str_is(mlir_peek_word(p, 0), word))
        return false;
    advance(p, strlen(word));
    return true;
}

void mlir_expect_word(Parser *p, const char *word)
{
    if (!mlir_accept_word(p, word))
        mlir_expected(p, arena_format(p->scratch, "'%s'", word));
}

bool mlir_accept_arrow(Parser *p)
{
    if (p->end - p->at < 2 || p->at[0] != '-' || p->at[1] != '>')
        return false;
    advance(p, 2);
    return true;
}

Str mlir_parse_local_name(Parser *p, char sigil)
{
    const char *start = p->at, *at = peek(p) == sigil ? mlir_end_of_local_name(start, p->end) : start + 1;
    if (at == start + 1)
        mlir_expected(p, sigil == '%' ? "a value, such as %x" : "a block, such as ^next");
    advance(p, (size_t)(at - start));
    return (Str){start, (size_t)(at - start)};
}

static Str unescape(Parser *p, Str text)
{
    char *bytes = arena_alloc(p->tree->arena, text.size), *next = bytes;
    for (const char *at = text.data, *end = at + text.size; at < end; at++) {
        if (*at != '\\') {
            *next++ = *at;
        } else if (at[1] == '"' || at[1] == '\\') {
            *next++ = *++at;
        } else if (at[1] == 'n' || at[1] == 't') {
            *next++ = *++at == 'n' ? '\n' : '\t';
        } else if (end - at > 2 && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0) {
            *next++ = (char)(hex_digit(at[1]) << 4 | hex_digit(at[2]));
            at += 2;
        } else {
            mlir_error_at(p, (Str){at, 2}, "a string's escapes are \\\", \\\\, \\n, \\t and two hexadecimal digits");
        }
    }
    return (Str){bytes, (size_t)(next - bytes)};
}

const char *mlir_end_of_string(const Parser *p, const char *start)
{
    for (const char *at = start + 1; at < p->end && *at != '\n'; at++) {
        if (*at == '"')
            return at;
        at += *at == '\\' && at + 1 < p->end;
    }
    mlir_error_at(p, (Str){start, 1}, "the string does not end on its line");
}

Str mlir_parse_string(Parser *p)
{
    if (peek(p) != '"')
        mlir_expected(p, "a string");
    Str text = {p->at + 1, (size_t)(mlir_end_of_string(p, p->at) - p->at) - 1};
    advance(p, text.size + 2);
    return memchr(text.data, '\\', text.size) ? unescape(p, text) : text;
}

Str mlir_parse_symbol(Parser *p)
{
    if (peek(p) != '@')
        mlir_expected(p, "a symbol, such as @name");
    p->at++;
    /* Later passes hash it, and find a copy beside its op in the cache, where the text no longer is. */
    return arena_copy_str(p->tree->arena,
                          peek(p) == '"' ? mlir_parse_string(p) : mlir_parse_word(p, "a symbol's name"));
}

static const char *skip_digits(const Parser *p, const char *at)
{
    while (at < p->end && is_digit(*at))
        at++;
    return at;
}

Str mlir_parse_literal(Parser *p)
{
    const char *start = p->at, *digits = start + (peek(p) == '-'), *at = skip_digits(p, digits);
    if (at == digits)
        mlir_expected(p, "a number");
    if (p->end - at >= 2 && at == digits + 1 && *digits == '0' && *at == 'x' && hex_digit(at[1]) >= 0) {
        for (at++; at < p->end && hex_digit(*at) >= 0;)
            at++;
    } else if (at < p->end && *at == '.') {
        at = skip_digits(p, at + 1);
        if (p->end - at >= 2 && (*at == 'e' || *at == 'E')) {
            const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
            at = skip_digits(p, exponent) > exponent ? skip_digits(p, exponent) : at;
        }
    }
    advance(p, (size_t)(at - start));
    return (Str){start, (size_t)(at - start)};
}

static uint64_t float_bits(Parser *p, Str literal, const MlirType *type)
{
    uint64_t bits;
    if (memchr(literal.data, '.', literal.size) && parse_float(p->scratch, literal, FLOAT_DOUBLE, &bits))
        return float_from_double((FloatFormat)type->format, float_to_double(FLOAT_DOUBLE, bits));
    if (!str_starts_with(literal, "0x"))
        mlir_error_at(p, literal, "a float needs a point, as in %.*s.0, or is given as bits after 0x",
                      STR_ARG(literal));
    if (!parse_unsigned(literal, &bits) || bits > low_bits(type->width))
        mlir_error_at(p, literal, "%.*s has more bits than an %s", STR_ARG(literal), mlir_type_text(p->tree, type));
    return bits;
}

/* A signless integer may be written as a signed or an unsigned one. */
static uint64_t largest_magnitude(const MlirType *type, bool is_negative)
{
    uint64_t all = low_bits(mlir_number_width(type));
    if (is_negative)
        return type->signedness == MLIR_UNSIGNED ? 0 : all / 2 + 1;
    return type->signedness == MLIR_SIGNED || type->kind == MLIR_TYPE_INDEX ? all / 2 : all;
}

uint64_t mlir_literal_bits(Parser *p, Str literal, const MlirType *type)
{
    if (type->kind == MLIR_TYPE_FLOAT)
        return float_bits(p, literal, type);
    bool is_negative = literal.data[0] == '-';
    uint64_t magnitude;
    if ((type->kind != MLIR_TYPE_INTEGER && type->kind != MLIR_TYPE_INDEX) ||
        !parse_unsigned(str_skip(literal, is_negative), &magnitude) || magnitude > largest_magnitude(type, is_negative))
        mlir_error_at(p, literal, "%.*s is no value of type %s", STR_ARG(literal), mlir_type_text(p->tree, type));
    return (is_negative ? -magnitude : magnitude) & low_bits(mlir_number_width(type));
}

uint32_t mlir_parse_u32(Parser *p)
{
    return (uint32_t)mlir_literal_bits(p, mlir_parse_literal(p), mlir_i32_type(p->tree));
}

/* Text that is passed on is printed without the input's aliases, so it cannot use one; but beside host code they are
 * kept in any case. */
static void check_for_alias(Parser *p, const char *sigil)
{
    Str name = str_skip(mlir_peek_word(p, (size_t)(sigil - p->at) + 1), (size_t)(sigil - p->at));
    if (!str_map_get(&p->alias_names, name))
        return;
    if (!mlir_has_host_code(p))
        mlir_error_at(p, name, "whorl only passes this text on, and cannot expand %.*s in it", STR_ARG(name));
    p->tree->needs_aliases = true;
}

Str mlir_skip_brackets(Parser *p, const char *from)
{
    const char *at = p->at;
    for (size_t depth = 0; at < p->end; at++) {
        if (*at == '"')
            at = mlir_end_of_string(p, at);
        else if (*at == '!' || *at == '#')
            check_for_alias(p, at);
        else if (*at == '<' || *at == '(' || *at == '[' || *at == '{')
            depth++;
        else if (((*at == '>' && at[-1] != '-') || *at == ')' || *at == ']' || *at == '}') && --depth == 0)
            break;
    }
    if (at == p->end)
        mlir_error_at(p, here(p), "this bracket is not closed");
    advance(p, (size_t)(at + 1 - p->at));
    return (Str){from, (size_t)(at + 1 - from)};
}

static uint32_t enum_value(Parser *p, Kind kind, Str name, Str where)
{
    uint32_t value;
    if (mlir_enum_value(kind, name, &value))
        return value;
    Suggestion suggestion = suggestion_for(name);
    mlir_suggest_enum(&suggestion, kind);
    mlir_error_at(p, where, "MLIR has no %s '%.*s'%s", kind < MLIR_KIND(0) ? kind_name(kind) : "such word as",
                  STR_ARG(name), suggestion_text(p->scratch, &suggestion, ""));
}

uint32_t mlir_parse_enum_word(Parser *p, Kind kind)
{
    uint32_t value = 0;
    do {
        Str word = mlir_parse_word(p, kind < MLIR_KIND(0) ? kind_name(kind) : "a word");
        value |= enum_value(p, kind, word, word);
    } while (mlir_enum_is_mask(kind) && accept(p, kind < MLIR_KIND(0) ? '|' : ','));
    return value;
}

uint32_t mlir_parse_enum_string(Parser *p, Kind kind)
{
    const char *start = p->at;
    if (peek(p) != '"')
        mlir_expected(p, arena_format(p->scratch, "%s in quotes", kind_name(kind)));
    Str name = mlir_parse_string(p);
    return enum_value(p, kind, name, (Str){start, name.size + 2});
}
