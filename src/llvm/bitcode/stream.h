/* LLVM's bitstream container: nested blocks of records, each a code and a list of numbers (docs/BitCodeFormat.rst).
 *
 * Only blobs and names have abbreviations. Others would save bytes, but no time for the writer or the reader. */
#ifndef WHORL_LLVM_BITCODE_STREAM_H
#define WHORL_LLVM_BITCODE_STREAM_H

#include "base/vec.h"

typedef VEC(uint64_t) RecordOperands;

typedef struct Bitstream {
    Arena *arena;
    Words words;
    uint64_t pending; /* The bits that fill no word yet. */
    uint32_t pending_count;
    Words blocks;            /* For each open one, the index of the word that will hold its length. */
    RecordOperands operands; /* Of the record being made. */
} Bitstream;

void stream_put_bits(Bitstream *s, uint32_t bits, uint32_t count);
/* In chunks of six bits, of which the highest says that more follow. */
void stream_put_number(Bitstream *s, uint64_t number);
/* Pads to a whole word, and gives all that has been written. */
Str stream_bytes(Bitstream *s);

void stream_open_block(Bitstream *s, uint32_t id);
void stream_close_block(Bitstream *s);

static inline void stream_add(Bitstream *s, uint64_t operand)
{
    vec_push(s->arena, &s->operands, operand);
}

/* The sign goes in the lowest bit. */
static inline void stream_add_signed(Bitstream *s, int64_t operand)
{
    stream_add(s, operand < 0 ? -(uint64_t)operand << 1 | 1 : (uint64_t)operand << 1);
}

void stream_add_all(Bitstream *s, const uint64_t *operands, size_t count);
#define STREAM_ADD(s, ...)                                                                                             \
    stream_add_all(s, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
/* One operand for each byte. */
void stream_add_text(Bitstream *s, Str text);

/* Writes a record of the operands that have been added. */
void stream_record(Bitstream *s, uint32_t code);
/* The same with bytes after the operands. A block can have one such record. */
void stream_blob(Bitstream *s, uint32_t code, Str bytes);

/* In a block that has no blob, allows records of a code below eight, a number and a text. They take fewer bits. */
void stream_allow_names(Bitstream *s);
void stream_name_record(Bitstream *s, uint32_t code, uint32_t number, Str name);

static inline void stream_text_record(Bitstream *s, uint32_t code, Str text)
{
    stream_add_text(s, text);
    stream_record(s, code);
}

#endif
