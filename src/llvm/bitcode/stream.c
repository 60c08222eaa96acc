/* Bits, records and blocks. */
#include "llvm/bitcode/stream.h"

/* What comes next in the stream. */
enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
/* The widths of that number, outside all blocks and in one. */
enum { OUTER_WIDTH = 2, INNER_WIDTH = 3 };
enum { CHUNK_BITS = 6, CHUNK_CONTINUES = 1 << (CHUNK_BITS - 1) };

/* Where the next bits go. A copy in registers serves for a whole record, with no test for room and no branch. */
typedef struct BitCursor {
    uint32_t *word;
    uint64_t pending;
    uint32_t count;
} BitCursor;

enum { MOST_WORDS_IN_NUMBER = 3 };

ALWAYS_INLINE BitCursor open_cursor(Bitstream *s, size_t most_words)
{
    vec_reserve(s->arena, &s->words, most_words + 1);
    return (BitCursor){s->words.items + s->words.count, s->pending, s->pending_count};
}

ALWAYS_INLINE void close_cursor(Bitstream *s, BitCursor at)
{
    s->words.count = (uint32_t)(at.word - s->words.items);
    s->pending = at.pending;
    s->pending_count = at.count;
}

ALWAYS_INLINE void put_bits(BitCursor *at, uint32_t bits, uint32_t count)
{
    at->pending |= (uint64_t)bits << at->count;
    at->count += count;
    *at->word = (uint32_t)at->pending;
    at->word += at->count / 32;
    at->pending >>= at->count & 32;
    at->count %= 32;
}

/* Up to four chunks are made at once, since no processor could predict their count. */
ALWAYS_INLINE void put_number(BitCursor *at, uint64_t number)
{
    enum { DIGIT_BITS = CHUNK_BITS - 1, FOUR_DIGITS = 1 << 4 * DIGIT_BITS, ALL_CONTINUE = 0x820820 };
    for (; UNLIKELY(number >= FOUR_DIGITS); number /= CHUNK_CONTINUES)
        put_bits(at, number % CHUNK_CONTINUES | CHUNK_CONTINUES, CHUNK_BITS);
    uint32_t pairs = (uint32_t)(number & 0x3ff) | (uint32_t)(number & 0xffc00) << 2;
    uint32_t chunks = (pairs & 0x1f01f) | (pairs & 0x3e03e0) << 1;
    uint32_t last = (uint32_t)(31 - __builtin_clz(chunks | 1)) / CHUNK_BITS * CHUNK_BITS;
    put_bits(at, chunks | (ALL_CONTINUE & ((1u << last) - 1)), last + CHUNK_BITS);
}

ALWAYS_INLINE void put_bytes(BitCursor *at, Str bytes)
{
    size_t done = 0;
    for (uint32_t word; done + sizeof word <= bytes.size; done += sizeof word) {
        memcpy(&word, bytes.data + done, sizeof word);
        put_bits(at, word, 32);
    }
    for (; done < bytes.size; done++)
        put_bits(at, (unsigned char)bytes.data[done], 8);
}

void stream_put_bits(Bitstream *s, uint32_t bits, uint32_t count)
{
    BitCursor at = open_cursor(s, 1);
    put_bits(&at, bits, count);
    close_cursor(s, at);
}

void stream_put_number(Bitstream *s, uint64_t number)
{
    BitCursor at = open_cursor(s, MOST_WORDS_IN_NUMBER);
    put_number(&at, number);
    close_cursor(s, at);
}

static void align(Bitstream *s)
{
    stream_put_bits(s, 0, -s->pending_count % 32);
}

Str stream_bytes(Bitstream *s)
{
    align(s);
    return (Str){(const char *)s->words.items, s->words.count * sizeof(uint32_t)};
}

void stream_open_block(Bitstream *s, uint32_t id)
{
    enum { ID_BITS = 8, BLOCK_WIDTH_BITS = 4 };
    stream_put_bits(s, ENTER_BLOCK, s->blocks.count ? INNER_WIDTH : OUTER_WIDTH);
    stream_put_bits(s, id, ID_BITS);
    stream_put_bits(s, INNER_WIDTH, BLOCK_WIDTH_BITS);
    align(s);
    vec_push(s->arena, &s->blocks, s->words.count);
    vec_push(s->arena, &s->words, 0);
}

void stream_close_block(Bitstream *s)
{
    stream_put_bits(s, END_BLOCK, INNER_WIDTH);
    align(s);
    uint32_t length_at = vec_pop(&s->blocks);
    s->words.items[length_at] = s->words.count - length_at - 1;
}

void stream_add_all(Bitstream *s, const uint64_t *operands, size_t count)
{
    vec_append(s->arena, &s->operands, operands, count);
}

void stream_add_text(Bitstream *s, Str text)
{
    for (size_t i = 0; i < text.size; i++)
        stream_add(s, (unsigned char)text.data[i]);
}

void stream_record(Bitstream *s, uint32_t code)
{
    BitCursor at = open_cursor(s, MOST_WORDS_IN_NUMBER * ((size_t)s->operands.count + 2));
    if (code < CHUNK_CONTINUES && s->operands.count < CHUNK_CONTINUES) {
        put_bits(&at, PLAIN_RECORD | (code | s->operands.count << CHUNK_BITS) << INNER_WIDTH,
                 INNER_WIDTH + 2 * CHUNK_BITS);
    } else {
        put_bits(&at, PLAIN_RECORD, INNER_WIDTH);
        put_number(&at, code);
        put_number(&at, s->operands.count);
    }
    VEC_EACH(uint64_t, operand, &s->operands)
        put_number(&at, *operand);
    s->operands.count = 0;
    close_cursor(s, at);
}

/* The widths of an abbreviation's own fields, and the encodings of its operands. */
enum { COUNT_BITS = 5, LITERAL_BITS = 8, ENCODING_BITS = 3, WIDTH_BITS = 5 };
enum { FIXED = 1, IN_CHUNKS = 2, ARRAY = 3, BLOB = 5 };

static void start_abbreviation(Bitstream *s, uint32_t operand_count)
{
    stream_put_bits(s, DEFINE_ABBREVIATION | operand_count << INNER_WIDTH, INNER_WIDTH + COUNT_BITS);
}

/* `width` is 0 for an encoding that has none. */
static void define_operand(Bitstream *s, uint32_t encoding, uint32_t width)
{
    stream_put_bits(s, (encoding | width << ENCODING_BITS) << 1, 1 + ENCODING_BITS + (width ? WIDTH_BITS : 0));
}

enum { NAME_CODE_BITS = 3 };

void stream_allow_names(Bitstream *s)
{
    start_abbreviation(s, 4);
    define_operand(s, FIXED, NAME_CODE_BITS);
    define_operand(s, IN_CHUNKS, CHUNK_BITS);
    define_operand(s, ARRAY, 0);
    define_operand(s, FIXED, 8);
}

void stream_name_record(Bitstream *s, uint32_t code, uint32_t number, Str name)
{
    BitCursor at = open_cursor(s, (size_t)3 * MOST_WORDS_IN_NUMBER + name.size / sizeof(uint32_t));
    put_bits(&at, FIRST_ABBREVIATION | code << INNER_WIDTH, INNER_WIDTH + NAME_CODE_BITS);
    put_number(&at, number);
    put_number(&at, name.size);
    put_bytes(&at, name);
    close_cursor(s, at);
}

/* The record's code as a literal, a number for each operand, and the blob. */
static void define_blob(Bitstream *s, uint32_t code)
{
    start_abbreviation(s, s->operands.count + 2);
    stream_put_bits(s, true, 1);
    stream_put_bits(s, code, LITERAL_BITS);
    for (uint32_t i = 0; i < s->operands.count; i++)
        define_operand(s, IN_CHUNKS, CHUNK_BITS);
    define_operand(s, BLOB, 0);
}

void stream_blob(Bitstream *s, uint32_t code, Str bytes)
{
    define_blob(s, code);
    stream_put_bits(s, FIRST_ABBREVIATION, INNER_WIDTH);
    VEC_EACH(uint64_t, operand, &s->operands)
        stream_put_number(s, *operand);
    s->operands.count = 0;
    stream_put_number(s, bytes.size);
    align(s);
    BitCursor at = open_cursor(s, bytes.size / sizeof(uint32_t) + 1);
    put_bytes(&at, bytes);
    close_cursor(s, at);
    align(s);
}
