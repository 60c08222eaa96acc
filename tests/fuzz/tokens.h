/* A mutator for text. Most changes of bytes end in a syntax error, so this one changes tokens and lines. */
#ifndef WHORL_TESTS_FUZZ_TOKENS_H
#define WHORL_TESTS_FUZZ_TOKENS_H

#include "base/common.h"
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t capacity, unsigned seed);

enum { TRIES_FOR_A_MATCH = 30 };

static bool in_token(char c)
{
    return is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c && strchr("_.%@^!#", c));
}

static bool in_line(char c)
{
    return c != '\n';
}

/* The longest run of such characters from a random place, or after it. */
static Str pick(Str text, bool (*belongs)(char), unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % (text.size + 1);
    while (start < text.size && !belongs(text.data[start]))
        start++;
    size_t end = start;
    while (start && belongs(text.data[start - 1]))
        start--;
    while (end < text.size && belongs(text.data[end]))
        end++;
    return (Str){text.data + start, end - start};
}

static Str pick_line(Str text, unsigned *seed)
{
    Str line = pick(text, in_line, seed);
    line.size += line.data + line.size < text.data + text.size;
    return line;
}

/* A token with the brackets that follow it, such as a whole type. */
static Str with_brackets(Str text, Str token)
{
    const char *end = text.data + text.size;
    for (int depth = 0; token.data + token.size < end && (depth || token.data[token.size] == '<'); token.size++)
        depth += (token.data[token.size] == '<') - (token.data[token.size] == '>');
    return token;
}

/* Values, symbols, blocks and ops are each of one sort, as are numbers and types. */
static int sort_of(Str token)
{
    char first = token.size ? token.data[0] : '\0';
    bool is_type = first == '!' || first == 'v' || (token.size > 1 && is_digit(token.data[token.size - 1]));
    return is_digit(first)          ? '0'
           : strchr("%@^#O", first) ? first
           : is_type                ? '!'
                                    : !memchr(token.data, '.', token.size);
}

/* `text` lies in `data`, and `with` anywhere. */
static size_t replace(uint8_t *data, Str text, size_t capacity, Str old, Str with)
{
    size_t at = (size_t)(old.data - text.data), size = text.size - old.size + with.size;
    char *copy = size <= capacity ? malloc(with.size + 1) : NULL;
    if (!copy)
        return text.size;
    memcpy(copy, with.data, with.size);
    memmove(data + at + with.size, data + at + old.size, text.size - at - old.size);
    memcpy(data + at, copy, with.size);
    free(copy);
    return size;
}

/* Puts a line or a token of the donor in the text. */
static size_t graft(uint8_t *data, Str text, size_t capacity, Str donor, unsigned *seed)
{
    if (rand_r(seed) % 4 == 0)
        return replace(data, text, capacity, (Str){pick_line(text, seed).data, 0}, pick_line(donor, seed));
    Str old = pick(text, in_token, seed), with = pick(donor, in_token, seed);
    for (int i = 0; i < TRIES_FOR_A_MATCH && (sort_of(with) != sort_of(old) || str_equal(with, old)); i++)
        with = pick(donor, in_token, seed);
    old = with_brackets(text, old);
    with = with_brackets(donor, with);
    if (rand_r(seed) % 2 || !old.size || old.size + with.size > capacity / 4)
        return replace(data, text, capacity, old, with);

    /* Everywhere, which keeps the types of definitions and uses in agreement. */
    char *both = malloc(old.size + with.size);
    if (!both)
        return text.size;
    old.data = memcpy(both, old.data, old.size);
    with.data = memcpy(both + old.size, with.data, with.size);
    for (size_t at = 0; at + old.size <= text.size; at++) {
        if (memcmp(text.data + at, old.data, old.size) == 0) {
            text.size = replace(data, text, capacity, (Str){text.data + at, old.size}, with);
            at += with.size;
        }
    }
    free(both);
    return text.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const char edges[] = "0 1 2 3 5 16 65 65536 2147483648 4294967295 4294967296 18446744073709551615 1.0e999 "
                                "i0 i1 i8 i64 i128 si7 ui16 f16 bf16 f64 f80 index none vector<1xi1> vector<2x2xf32> "
                                "vector<[4]xi32> tensor<0xi32> !spirv.struct<()> !spirv.rtarray<i32>";
    Str text = {(const char *)data, size};
    switch (rand_r(&seed) % 8) {
    case 0:
    case 1: return LLVMFuzzerMutate(data, size, capacity);
    case 2: return replace(data, text, capacity, pick_line(text, &seed), STR(""));
    case 3: return replace(data, text, capacity, with_brackets(text, pick(text, in_token, &seed)), STR(""));
    case 4:
    case 5: return graft(data, text, capacity, str_of(edges), &seed);
    default: return graft(data, text, capacity, text, &seed);
    }
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t capacity, unsigned seed)
{
    Str text = {memcpy(out, first, MIN(first_size, capacity)), MIN(first_size, capacity)};
    return graft(out, text, capacity, (Str){(const char *)second, second_size}, &seed);
}

#endif
