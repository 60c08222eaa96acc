/* The words of assembly text. A word ends at a space, a comment or one of `,()`, unless that is quoted or escaped. */
#ifndef WHORL_ASM_LEXER_H
#define WHORL_ASM_LEXER_H

#include "base/common.h"

typedef struct Lexer {
    Str word;         /* The current word; empty at the end of the text. */
    const char *next; /* The start of the word after it. */
    const char *end;
} Lexer;

enum { CHAR_PLAIN, CHAR_NAME, CHAR_SPACE, CHAR_COMMENT, CHAR_PUNCTUATION, CHAR_QUOTING };
extern const uint8_t lexer_classes[256] __attribute__((visibility("hidden")));

static inline unsigned char_class(char c)
{
    return lexer_classes[(unsigned char)c];
}

const char *skip_comment(const char *at, const char *end);
/* The end of a word, from its first quote or backslash on. */
const char *skip_quoted(const char *at, const char *end);

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end) {
        if (char_class(*at) == CHAR_SPACE)
            at++;
        else if (char_class(*at) == CHAR_COMMENT)
            at = skip_comment(at, end);
        else
            break;
    }
    return at;
}

static inline void lexer_advance(Lexer *lexer)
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

/* A lexer whose current word is the first from `offset` on. */
Lexer lexer_at(Str text, size_t offset);

static inline bool is_opcode_word(Str word)
{
    return word.size > 2 && word.data[0] == 'O' && word.data[1] == 'p' && word.data[2] >= 'A' && word.data[2] <= 'Z';
}

/* Whether the current word is followed by '='. */
static inline bool lexer_at_result(const Lexer *lexer)
{
    return lexer->next < lexer->end && *lexer->next == '=';
}

/* Lines mean nothing: an instruction ends where the next one starts. */
static inline bool lexer_at_instruction_end(const Lexer *lexer)
{
    return lexer->word.size == 0 || lexer_at_result(lexer) || is_opcode_word(lexer->word);
}

#endif
