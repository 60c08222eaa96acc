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

/* The two loops below look at eight bytes at once, to spare a mispredicted branch at the end of each word. */
#define EACH_BYTE(value) ((uint64_t)(value) * 0x0101010101010101u)

static inline uint64_t eight_bytes(const char *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* A word's end, or a place before it: the first byte that is below '-', a ';' or a backslash. */
static inline const char *skip_most_of_word(const char *at, const char *end)
{
    for (; end - at >= 8; at += 8) {
        uint64_t bytes = eight_bytes(at), semicolons = bytes ^ EACH_BYTE(';'), backslashes = bytes ^ EACH_BYTE('\\');
        uint64_t borrows = (bytes - EACH_BYTE('-')) | (semicolons - EACH_BYTE(1)) | (backslashes - EACH_BYTE(1));
        uint64_t stops = borrows & ~bytes & EACH_BYTE(0x80);
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
    return at;
}

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && char_class(*at) >= CHAR_SPACE) {
        if (char_class(*at) == CHAR_COMMENT) {
            at = skip_comment(at, end);
        } else if (char_class(*at) != CHAR_SPACE) {
            break;
        } else if (*at++ == '\n' && end - at >= 16) {
            uint64_t first = eight_bytes(at) ^ EACH_BYTE(' '), second = eight_bytes(at + 8) ^ EACH_BYTE(' ');
            at += first ? __builtin_ctzll(first) / 8 : 8 + __builtin_ctzll(second | (uint64_t)1 << 63) / 8;
        }
    }
    return at;
}

__attribute__((always_inline)) static inline void lexer_advance(Lexer *lexer)
{
    const char *start = lexer->next, *at = start, *end = lexer->end;
    if (LIKELY(at < end && char_class(*at) <= CHAR_NAME))
        at = skip_most_of_word(at + 1, end);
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
