/* Text or bytes being written: gathered in an arena, or passed on to a sink whenever the buffer is full. */
#ifndef WHORL_BASE_TEXT_H
#define WHORL_BASE_TEXT_H

#include "base/arena.h"

typedef struct Text {
    char *start, *next, *end;
    Arena *arena;
    WhorlSink sink;
} Text;

static inline Text text_in(Arena *arena)
{
    return (Text){.arena = arena};
}

/* Call text_flush at the end. A sink that fails ends the job. */
static inline Text text_to(Arena *arena, WhorlSink sink)
{
    return (Text){.arena = arena, .sink = sink};
}

void text_flush(Text *text);
/* Passes bytes straight to a sink. */
void sink_write(Job *job, WhorlSink sink, const void *bytes, size_t size);

void text_make_room(Text *text, size_t size);

/* Returns room for `size` bytes. After writing there, set `text->next` past the last byte written. */
static inline char *text_reserve(Text *text, size_t size)
{
    if (UNLIKELY(size >= (size_t)(text->end - text->next)))
        text_make_room(text, size);
    return text->next;
}

static inline size_t text_size(const Text *text)
{
    return (size_t)(text->next - text->start);
}

/* What has been gathered, followed by a zero byte. */
static inline Str text_str(Text *text)
{
    *text_reserve(text, 1) = '\0';
    return (Str){text->start, text_size(text)};
}

static inline void put_char(Text *text, char c)
{
    *text_reserve(text, 1) = c;
    text->next++;
}

static inline void put_str(Text *text, Str bytes)
{
    if (bytes.size)
        text->next = (char *)memcpy(text_reserve(text, bytes.size), bytes.data, bytes.size) + bytes.size;
}

static inline void put(Text *text, const char *string)
{
    put_str(text, (Str){string, strlen(string)});
}

static inline void put_repeated(Text *text, char c, size_t count)
{
    text->next = (char *)memset(text_reserve(text, count), c, count) + count;
}

void put_unsigned(Text *text, uint64_t number);
void put_signed(Text *text, int64_t number);
/* At least `digits` digits, in lower case, with no prefix. */
void put_hex(Text *text, uint64_t number, unsigned digits);
/* What goes before an item of a list such as "A, B or C". */
void put_list_separator(Text *text, bool is_first, bool is_last);
/* Slow, and not for floating-point numbers: see number.h. */
PRINTF_LIKE(2) void put_format(Text *text, const char *format, ...);

/* For a terminal: control characters and bytes that are no UTF-8 become \xNN. */
void put_printable(Text *text, Str bytes);
/* A JSON string, with its quotes. Bytes that are no UTF-8 become U+FFFD. */
void put_json_string(Text *text, Str bytes);

/* The size of the UTF-8 character that `bytes` starts with, or 0 if it starts with none. */
size_t utf8_character_size(Str bytes);
/* Whether the character that it starts with is one of C0, DEL and C1. */
bool utf8_is_control(Str bytes);

#endif
