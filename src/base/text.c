/* Growing and flushing text, and writing numbers, UTF-8 and JSON into it. */
#include "base/text.h"

#include "base/number.h"
#include "base/report.h"

#include <stdio.h>

/* A file takes pieces of this size, each at a multiple of it, in little more than half the time of others. */
enum { SINK_PIECE = 64 << 10 };
enum { FIRST_CAPACITY = 128, SINK_CAPACITY = SINK_PIECE + (8 << 10) };

void sink_write(Job *job, WhorlSink sink, const void *bytes, size_t size)
{
    if (size && !sink.write(sink.user, bytes, size))
        fail_with(job, WHORL_SINK_FAILED, NOWHERE, "the output could not be written");
}

void text_flush(Text *text)
{
    sink_write(text->arena->job, text->sink, text->start, text_size(text));
    text->next = text->start;
}

void text_make_room(Text *text, size_t size)
{
    size_t capacity = (size_t)(text->end - text->start);
    if (text->sink.write) {
        size_t rest = text_size(text) < SINK_PIECE ? 0 : text_size(text) % SINK_PIECE;
        text->next -= rest;
        const char *kept = text->next;
        text_flush(text);
        put_str(text, (Str){kept, rest});
        if (rest + size < capacity)
            return;
    }
    size_t used = text_size(text), least = text->sink.write ? SINK_CAPACITY : FIRST_CAPACITY;
    size_t grown = size < PTRDIFF_MAX ? MAX(used + size + 1, MAX(2 * capacity, least)) : SIZE_MAX;
    text->start = arena_grow(text->arena, text->start, capacity, grown);
    text->next = text->start + used;
    text->end = text->start + grown;
}

void put_unsigned(Text *text, uint64_t number)
{
    text->next = write_decimal(text_reserve(text, DECIMAL_SIZE), number);
}

void put_signed(Text *text, int64_t number)
{
    if (number < 0)
        put_char(text, '-');
    put_unsigned(text, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void put_hex(Text *text, uint64_t number, unsigned digits)
{
    unsigned needed = (unsigned)(67 - __builtin_clzll(number | 1)) / 4;
    for (unsigned i = MAX(needed, digits); i-- > 0;)
        put_char(text, "0123456789abcdef"[i < needed ? number >> 4 * i & 15 : 0]);
}

void put_list_separator(Text *text, bool is_first, bool is_last)
{
    if (!is_first)
        put(text, is_last ? " or " : ", ");
}

void put_format(Text *text, const char *format, ...)
{
    for (size_t room = FIRST_CAPACITY / 2;;) {
        char *at = text_reserve(text, room);
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(at, room, format, arguments);
        va_end(arguments);
        if (length < (int)room) {
            text->next += MAX(length, 0);
            return;
        }
        room = (size_t)length + 1;
    }
}

size_t utf8_character_size(Str bytes)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)bytes.data;
    if (bytes.size == 0 || at[0] < 0x80)
        return bytes.size != 0;
    /* The first byte starts with as many ones as the character has bytes. */
    size_t size = (size_t)__builtin_clz(~((uint32_t)at[0] << 24));
    if (size == 1 || size >= COUNT_OF(least) || size > bytes.size)
        return 0;
    uint32_t code = at[0] & 0x7fu >> size;
    for (size_t i = 1; i < size; i++) {
        if (!utf8_continues(bytes.data[i]))
            return 0;
        code = code << 6 | (at[i] & 0x3fu);
    }
    return code >= least[size] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? size : 0;
}

bool utf8_is_control(Str bytes)
{
    const unsigned char *character = (const unsigned char *)bytes.data;
    return character[0] < 0x20 || character[0] == 0x7f || (character[0] == 0xc2 && character[1] < 0xa0);
}

void put_printable(Text *text, Str bytes)
{
    for (size_t size; bytes.size; bytes = str_skip(bytes, size)) {
        const unsigned char *character = (const unsigned char *)bytes.data;
        size = utf8_character_size(bytes);
        if (size && !utf8_is_control(bytes)) {
            put_str(text, (Str){bytes.data, size});
            continue;
        }
        put(text, "\\x");
        put_hex(text, character[0], 2);
        size = 1;
    }
}

void put_json_string(Text *text, Str bytes)
{
    put_char(text, '"');
    for (size_t size; bytes.size; bytes = str_skip(bytes, MAX(size, 1))) {
        const unsigned char *character = (const unsigned char *)bytes.data;
        size = utf8_character_size(bytes);
        if (size == 0 || utf8_is_control(bytes)) {
            put(text, "\\u");
            put_hex(text, size ? character[size - 1] : 0xfffd, 4);
            continue;
        }
        if (character[0] == '"' || character[0] == '\\')
            put_char(text, '\\');
        put_str(text, (Str){bytes.data, size});
    }
    put_char(text, '"');
}
