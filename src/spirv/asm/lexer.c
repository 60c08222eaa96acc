/* The lexer's slow path: comments, quotes and escapes. The common word is read in lexer.h. */
#include "spirv/asm/lexer.h"

const uint8_t lexer_classes[256] = {
    ['a' ... 'z'] = CHAR_NAME, ['A' ... 'Z'] = CHAR_NAME, ['0' ... '9'] = CHAR_NAME, ['_'] = CHAR_NAME,
    [' '] = CHAR_SPACE,        ['\t'] = CHAR_SPACE,       ['\r'] = CHAR_SPACE,       ['\n'] = CHAR_SPACE,
    [';'] = CHAR_COMMENT,      [','] = CHAR_PUNCTUATION,  ['('] = CHAR_PUNCTUATION,  [')'] = CHAR_PUNCTUATION,
    ['"'] = CHAR_QUOTING,      ['\\'] = CHAR_QUOTING,
};

const char *skip_comment(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && char_class(*at) >= CHAR_SPACE) {
        if (end - at >= 8 && memcmp(at, "        ", 8) == 0)
            at += 8;
        else
            at = char_class(*at) == CHAR_SPACE ? at + 1 : skip_comment(at, end);
    }
    return at;
}

/* The end of a word, from its first quote or backslash on. */
static const char *skip_quoted(const char *at, const char *end)
{
    for (bool quoted = false; at < end; at++) {
        /* Most strings have no backslash, and end at the next quote. */
        const char *quote = quoted && at[-1] == '"' ? memchr(at, '"', (size_t)(end - at)) : NULL;
        if (quote && !memchr(at, '\\', (size_t)(quote - at)))
            at = quote;
        if (*at == '\\' && at + 1 < end)
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && char_class(*at) > CHAR_NAME && *at != '\\')
            break;
    }
    return at;
}

void lexer_advance_slowly(Lexer *lexer)
{
    const char *start = lexer->next, *at = start, *end = lexer->end;
    while (at < end && char_class(*at) <= CHAR_NAME)
        at++;
    if (at < end && char_class(*at) == CHAR_QUOTING)
        at = skip_quoted(at, end);
    else if (at == start && at < end)
        at++;
    lexer->word = (Str){start, (size_t)(at - start)};
    lexer->next = skip_blanks(at, end);
}

Lexer lexer_at(Str text, size_t offset)
{
    Lexer lexer = {.end = text.data + text.size};
    lexer.next = skip_blanks(text.data + offset, lexer.end);
    lexer_advance(&lexer);
    return lexer;
}
