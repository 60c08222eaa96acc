/* A mutator for binaries. Most changes of bytes break the grammar, so this one changes operands and instructions. */
#ifndef WHORL_TESTS_FUZZ_WORDS_H
#define WHORL_TESTS_FUZZ_WORDS_H

#include "invent.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

enum { HEADER_WORDS_BEFORE_CODE = 5 };

/* The start of the instruction that holds a word, or 0. */
static size_t instruction_at(const uint32_t *words, size_t count, size_t word)
{
    for (size_t at = HEADER_WORDS_BEFORE_CODE, size; at < count && (size = words[at] >> 16) && size <= count - at;
         at += size) {
        if (word < at + size)
            return at;
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const uint32_t edges[] = {0, 1, 2, 3, 4, 8, 16, 32, 64, 255, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff};
    size_t invented = rand_r(&seed) % 6 == 0 ? invent_instruction(data, size, capacity, seed) : 0;
    if (invented)
        return invented;
    uint32_t *words = (void *)data;
    size_t count = size / 4, at = (size_t)rand_r(&seed) % (count + 1), other = (size_t)rand_r(&seed) % (count + 1);
    size_t start = instruction_at(words, count, at), source = instruction_at(words, count, other);
    int choice = rand_r(&seed) % 10;
    if (!start || !source || choice == 0)
        return LLVMFuzzerMutate(data, size, capacity) / 4 * 4;
    size_t length = words[start] >> 16, added = words[source] >> 16;
    if (choice == 1) {
        memmove(words + start, words + start + length, 4 * (count - start - length));
        return 4 * (count - length);
    }
    if (choice == 2 && 4 * (count + added) <= capacity) {
        /* A copy of an instruction, in which one of the first two operands is a new id. */
        memmove(words + start + added, words + start, 4 * (count - start));
        memmove(words + start, words + source + (source >= start ? added : 0), 4 * added);
        size_t result = 1 + (size_t)rand_r(&seed) % 3;
        if (result < added && result < 3)
            words[start + result] = words[3]++;
        return 4 * (count + added);
    }
    if (choice == 9 && at != start) {
        /* The same operand of a like instruction, which often keeps a module valid. */
        for (size_t i = source; i < count && words[i] >> 16; i += words[i] >> 16) {
            if (i != start && words[i] == words[start] && length <= count - i) {
                words[at] = words[i + at - start];
                return 4 * count;
            }
        }
    }
    if (at == start)
        words[at] += choice % 2 ? 1 + (uint32_t)rand_r(&seed) % 8 : -1 - (uint32_t)rand_r(&seed) % 8;
    else if (choice < 5)
        words[at] = edges[(size_t)rand_r(&seed) % (sizeof edges / sizeof *edges)];
    else
        words[at] = choice < 7 ? words[at] + (uint32_t)rand_r(&seed) % 7 - 3 : words[other];
    return 4 * count;
}

#endif
