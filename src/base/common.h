/* Small things that every file uses. */
#ifndef WHORL_BASE_COMMON_H
#define WHORL_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define COLD __attribute__((cold))
#define FALLTHROUGH __attribute__((fallthrough))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* The least multiple of `alignment` that is `size` or more. */
static inline uint64_t align_up(uint64_t size, uint64_t alignment)
{
    return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

static inline bool has_several_bits(uint64_t bits)
{
    return bits & (bits - 1);
}

static inline bool is_power_of_two(uint64_t number)
{
    return number && !has_several_bits(number);
}

/* A mask of the low `width` bits, from 0 to 64. */
static inline uint64_t low_bits(unsigned width)
{
    return width >= 64 ? UINT64_MAX : ((uint64_t)1 << width) - 1;
}

/* The low `width` bits as a two's complement number. */
static inline int64_t sign_extend(uint64_t bits, unsigned width)
{
    return width == 0 || width >= 64 ? (int64_t)bits : (int64_t)(bits << (64 - width)) >> (64 - width);
}

/* A run of bytes that someone else owns. It need not end in a zero. */
typedef struct Str {
    const char *data;
    size_t size;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
/* The two arguments of printf's "%.*s". */
#define STR_ARG(text) (int)(text).size, (text).data ? (text).data : ""

static inline Str str_of(const char *text)
{
    return (Str){text, text ? strlen(text) : 0};
}

/* Whether the first and the last `piece` bytes are equal: for a short name, that is quicker than a call of memcmp. */
static inline bool ends_equal(const char *a, const char *b, size_t size, size_t piece)
{
    return memcmp(a, b, piece) == 0 && memcmp(a + size - piece, b + size - piece, piece) == 0;
}

static inline bool str_equal(Str a, Str b)
{
    if (a.size != b.size)
        return false;
    if (a.size >= 4 && a.size <= 16 && !__builtin_constant_p(b.size))
        return a.size >= 8 ? ends_equal(a.data, b.data, a.size, 8) : ends_equal(a.data, b.data, a.size, 4);
    return a.size == 0 || memcmp(a.data, b.data, a.size) == 0;
}

static inline bool str_is(Str a, const char *b)
{
    return str_equal(a, str_of(b));
}

static inline bool str_starts_with(Str text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && str_equal((Str){text.data, size}, (Str){prefix, size});
}

static inline bool str_ends_with(Str text, const char *suffix)
{
    size_t size = strlen(suffix);
    return size == 0 || (text.size >= size && memcmp(text.data + text.size - size, suffix, size) == 0);
}

/* The text without its first `count` bytes. */
static inline Str str_skip(Str text, size_t count)
{
    return count < text.size ? (Str){text.data + count, text.size - count} : (Str){"", 0};
}

/* ASCII classes, which no locale changes. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_name_char(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Whether the byte is one of a UTF-8 character's later ones. */
static inline bool utf8_continues(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* A hexadecimal digit's value, or -1. */
static inline int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    char lower = (char)(c | ('a' ^ 'A'));
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

enum { CACHE_LINE = 64 };

/* Asks for that many lines at `distance` bytes from a place. They may lie outside any object. */
ALWAYS_INLINE void prefetch_lines(const void *place, intptr_t distance, int count)
{
    for (intptr_t line = 0; line < count; line++)
        __builtin_prefetch((const void *)((intptr_t)place + distance + line * CACHE_LINE));
}

#endif
