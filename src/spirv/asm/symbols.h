/* The ids of a text that is being assembled.
 *
 * Each name gets the next number when it is first seen, as in spirv-as. Where the text's own numbers are to be kept,
 * the words that hold ids are recorded and renumbered at the end, so that the text is still read only once. */
#ifndef WHORL_SPIRV_ASM_SYMBOLS_H
#define WHORL_SPIRV_ASM_SYMBOLS_H

#include "base/number.h"
#include "spirv/module/module.h"

enum { BROKEN_DEFINITION = 1 };

typedef struct Symbol {
    uint32_t name, name_size; /* Its place in the text, after the '%'. */
    uint32_t definition;      /* The word at which it is defined, 0, or BROKEN_DEFINITION after an error there. */
} Symbol;

/* Looking names up is the larger part of assembling, so this is a table of its own that the parser can inline. */
typedef struct Symbols {
    Arena *arena;
    Str text;
    VEC(Symbol) list; /* By first number; 0 is none. */
    Words marks;      /* By first number, as far as any has one: the number that a comment gives it, or 0. */
    uint32_t *cells;  /* 0, or a first number in `number_bits` and the name's hash in the others. */
    uint32_t mask, room, number_bits;
    Id *by_decimal;                        /* Half of all names are small numbers, and close to the last one. */
    uint32_t decimal_count, decimal_limit; /* Only so many are set yet, since fresh memory is slow to touch. */
} Symbols;

Symbols symbols_new(Arena *arena, Str text);
/* Each gives a new name its number. */
Id symbols_add_decimal(Symbols *symbols, Str name, uint32_t decimal);
Id symbols_add_to_cell(Symbols *symbols, Str name, uint32_t *cell, uint32_t tag);
void symbols_mark(Symbols *symbols, Id symbol, Id number);

/* The first eight bytes of a part of the text, with zeros in place of those past its end. Names' lengths follow no
 * pattern, so working on this one word spares a mispredicted branch for most names. The text must have eight there. */
ALWAYS_INLINE uint64_t padded_head_of(Str name)
{
    static const uint64_t kept[] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    uint64_t head;
    memcpy(&head, name.data, sizeof head);
    return head & kept[MIN(name.size, sizeof head)];
}

/* The same for a part after which the text may end. */
ALWAYS_INLINE uint64_t head_of(const Symbols *symbols, Str name)
{
    uint64_t head = 0;
    if (LIKELY((size_t)(symbols->text.data + symbols->text.size - name.data) >= sizeof head))
        return padded_head_of(name);
    memcpy(&head, name.data, name.size);
    return head;
}

/* The value of a name that is a decimal number of up to seven digits, with no leading zero; else UINT32_MAX. */
ALWAYS_INLINE uint32_t decimal_of(uint64_t head, size_t size)
{
    const uint64_t each_byte = UINT64_MAX / 0xff;
    if ((uint8_t)(head - '1') > '9' - '1' || size >= sizeof head)
        return UINT32_MAX;
    uint64_t digits = (head ^ '0' * each_byte) << 8 * (sizeof head - size);
    if ((digits | (digits + (0x80 - 10) * each_byte)) & 0x80 * each_byte)
        return UINT32_MAX;
    return join_eight_digits(digits);
}

static inline Str symbol_name(const Symbols *symbols, Id symbol)
{
    return (Str){symbols->text.data + symbols->list.items[symbol].name, symbols->list.items[symbol].name_size};
}

ALWAYS_INLINE uint64_t symbol_hash(const Symbols *symbols, Str name, uint64_t head)
{
    uint64_t seed = (uintptr_t)symbols->arena;
    return name.size <= sizeof head ? hash_mix(hash_mix(seed, head), 0) : hash_bytes(seed, name.data, name.size);
}

/* The first number of a name in the text, or 0 if it is not made of letters, digits and '_'. */
ALWAYS_INLINE Id symbol_with_head(Symbols *symbols, Str name, uint64_t head)
{
    uint32_t decimal = decimal_of(head, name.size);
    if (decimal < symbols->decimal_limit) {
        if (decimal < symbols->decimal_count && symbols->by_decimal[decimal])
            return symbols->by_decimal[decimal];
        return symbols_add_decimal(symbols, name, decimal);
    }
    uint64_t hash = symbol_hash(symbols, name, head);
    uint32_t tag = (uint32_t)(hash >> 32) & ~symbols->number_bits;
    for (size_t at = hash;; at++) {
        uint32_t *cell = &symbols->cells[at & symbols->mask];
        if (*cell == 0)
            return symbols_add_to_cell(symbols, name, cell, tag);
        Id symbol = *cell ^ tag;
        if (symbol <= symbols->number_bits && str_equal(symbol_name(symbols, symbol), name))
            return symbol;
    }
}

ALWAYS_INLINE Id symbol_of(Symbols *symbols, Str name)
{
    return symbol_with_head(symbols, name, head_of(symbols, name));
}

/* Final numbers by first number. A name that is a number keeps it, and so does one that is marked with a number that is
 * still free. The others take the free numbers from `first_free` up. */
Id *symbols_renumber(const Symbols *symbols, Id first_free);

#endif
