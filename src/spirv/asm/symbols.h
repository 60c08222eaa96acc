/* The ids of a text that is being assembled.
 *
 * Each name gets the next number when it is first seen, as in spirv-as. Where the text's own numbers are to be kept,
 * the words that hold ids are noted and renumbered at the end, so that the text is still read only once. */
#ifndef WHORL_SPIRV_ASM_SYMBOLS_H
#define WHORL_SPIRV_ASM_SYMBOLS_H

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

/* The value of a name that is a decimal number of up to seven digits, with no leading zero; else UINT32_MAX. */
static inline uint32_t decimal_of(Str name)
{
    uint32_t value = 0;
    if (name.size - 1 >= 7 || name.data[0] < '1' || name.data[0] > '9')
        return UINT32_MAX;
    for (size_t i = 0; i < name.size; i++) {
        if (!is_digit(name.data[i]))
            return UINT32_MAX;
        value = 10 * value + (uint32_t)(name.data[i] - '0');
    }
    return value;
}

static inline Str symbol_name(const Symbols *symbols, Id symbol)
{
    return (Str){symbols->text.data + symbols->list.items[symbol].name, symbols->list.items[symbol].name_size};
}

ALWAYS_INLINE uint64_t symbol_hash(const Symbols *symbols, Str name)
{
    return hash_bytes((uintptr_t)symbols->arena, name.data, name.size);
}

/* The first number of a name in the text, or 0 if it is not made of letters, digits and '_'. */
ALWAYS_INLINE Id symbol_of(Symbols *symbols, Str name)
{
    uint32_t decimal = decimal_of(name);
    if (decimal < symbols->decimal_limit) {
        if (decimal < symbols->decimal_count && symbols->by_decimal[decimal])
            return symbols->by_decimal[decimal];
        return symbols_add_decimal(symbols, name, decimal);
    }
    uint64_t hash = symbol_hash(symbols, name);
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

/* Final numbers by first number. A name that is a number keeps it, and so does one that is marked with a number that is
 * still free. The others take the free numbers from `first_free` up. */
Id *symbols_renumber(const Symbols *symbols, Id first_free);

#endif
