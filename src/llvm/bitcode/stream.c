/* Bits, records and blocks. */
#include "llvm/bitcode/stream.h"

/* What comes next in the stream. */
enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
/* The widths of that number, outside all blocks and in one. */
enum { OUTER_WIDTH = 2, INNER_WIDTH = 3 };
enum { CHUNK_BITS = 6, CHUNK_CONTINUES = 1 << (CHUNK_BITS - 1) };

ALWAYS_INLINE void put_bits(Bitstream *s, uint32_t bits, uint32_t count)
{
    s->pending |= (uint64_t)bits << s->pending_count;
    s->pending_count += count;
    if (s->pending_count < 32)
        return;
    vec_push(s->arena, &s->words, (uint32_t)s->pending);
    s->pending >>= 32;
    s->pending_count -= 32;
}

ALWAYS_INLINE void put_number(Bitstream *s, uint64_t number)
{
    for (; number >= CHUNK_CONTINUES; number /= CHUNK_CONTINUES)
        put_bits(s, number % CHUNK_CONTINUES | CHUNK_CONTINUES, CHUNK_BITS);
    put_bits(s, (uint32_t)number, CHUNK_BITS);
}

void stream_put_bits(Bitstream *s, uint32_t bits, uint32_t count)
{
    put_bits(s, bits, count);
}

void stream_put_number(Bitstream *s, uint64_t number)
{
    put_number(s, number);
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
    enum { ID_BITS = 8, WIDTH_BITS = 4 };
    stream_put_bits(s, ENTER_BLOCK, s->blocks.count ? INNER_WIDTH : OUTER_WIDTH);
    stream_put_bits(s, id, ID_BITS);
    stream_put_bits(s, INNER_WIDTH, WIDTH_BITS);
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

static void put_operands(Bitstream *s)
{
    VEC_EACH(uint64_t, operand, &s->operands)
        put_number(s, *operand);
    s->operands.count = 0;
}

void stream_record(Bitstream *s, uint32_t code)
{
    put_bits(s, PLAIN_RECORD, INNER_WIDTH);
    put_number(s, code);
    put_number(s, s->operands.count);
    put_operands(s);
}

/* The record's code as a literal, a number for each operand, and the blob. */
static void define_blob(Bitstream *s, uint32_t code)
{
    enum { COUNT_BITS = 5, LITERAL_BITS = 8, ENCODING_BITS = 3, WIDTH_BITS = 5, IN_CHUNKS = 2, BLOB = 5 };
    stream_put_bits(s, DEFINE_ABBREVIATION, INNER_WIDTH);
    stream_put_bits(s, s->operands.count + 2, COUNT_BITS);
    stream_put_bits(s, true, 1);
    stream_put_bits(s, code, LITERAL_BITS);
    for (uint32_t i = 0; i < s->operands.count; i++) {
        stream_put_bits(s, false, 1);
        stream_put_bits(s, IN_CHUNKS, ENCODING_BITS);
        stream_put_bits(s, CHUNK_BITS, WIDTH_BITS);
    }
    stream_put_bits(s, false, 1);
    stream_put_bits(s, BLOB, ENCODING_BITS);
}

void stream_blob(Bitstream *s, uint32_t code, Str bytes)
{
    define_blob(s, code);
    stream_put_bits(s, FIRST_ABBREVIATION, INNER_WIDTH);
    put_operands(s);
    stream_put_number(s, bytes.size);
    align(s);
    for (size_t i = 0; i < bytes.size; i++)
        put_bits(s, (unsigned char)bytes.data[i], 8);
    align(s);
}
