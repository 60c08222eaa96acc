/* The words of assembly text. A word ends at a space, a comment or one of `,()`, unless that is quoted or escaped. */
#ifndef WHORL_SPIRV_ASM_LEXER_H
#define WHORL_SPIRV_ASM_LEXER_H

#include "base/common.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct Lexer {
    Str word;         /* The current word; empty at the end of the text. */
    const char *next; /* The start of the word after it. */
    const char *end;
} Lexer;

/* Ranges of these are tested, and CHAR_NAME alone is odd. */
enum { CHAR_PLAIN = 0, CHAR_NAME = 1, CHAR_PUNCTUATION = 2, CHAR_QUOTING = 4, CHAR_SPACE = 6, CHAR_COMMENT = 8 };
extern const uint8_t lexer_classes[256] __attribute__((visibility("hidden")));

static inline unsigned char_class(char c)
{
    return lexer_classes[(unsigned char)c];
}

const char *skip_comment(const char *at, const char *end);

const char *skip_blanks(const char *at, const char *end);
void lexer_advance_slowly(Lexer *lexer);

#ifdef __SSE2__
enum { LEXER_LOOKAHEAD = 64 };

static inline __m128i sixteen_bytes(const char *at)
{
    return _mm_loadu_si128((const __m128i *)(const void *)at);
}

/* A bit for each byte that may end a word. */
static inline unsigned possible_ends(const char *at)
{
    __m128i bytes = sixteen_bytes(at);
    return (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(bytes, _mm_set1_epi8('-')) |
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8(';')) |
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
}

/* Nearly every word is short, and is followed by one space or by the next line's indentation. Those take no loop. */
ALWAYS_INLINE void lexer_advance(Lexer *lexer)
{
    const char *start = lexer->next;
    if (LIKELY(lexer->end - start > LEXER_LOOKAHEAD && (char_class(*start) <= CHAR_NAME || *start == '"'))) {
        unsigned ends = possible_ends(start + 1);
        if (UNLIKELY(!ends))
            ends = (possible_ends(start + 17) | 1u << 15) << 16;
        const char *end = start + 1 + __builtin_ctz(ends);
        bool is_whole = (*start == '"') == (*end == '"');
        end += *end == '"';
        const char *next = end + 1;
        if (*end == '\n')
            next +=
                __builtin_ctz(~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(sixteen_bytes(next), _mm_set1_epi8(' '))));
        if (LIKELY(is_whole && char_class(*end) == CHAR_SPACE)) {
            lexer->word = (Str){start, (size_t)(end - start)};
            lexer->next = LIKELY(char_class(*next) < CHAR_SPACE) ? next : skip_blanks(next, lexer->end);
            return;
        }
    }
    lexer_advance_slowly(lexer);
}
#else
#define lexer_advance lexer_advance_slowly
#endif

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
