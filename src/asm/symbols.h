/* The ids of a text that is being assembled.
 *
 * Each name gets the next number when it is first seen, as in spirv-as. Where the text's own numbers are to be kept,
 * the words that hold ids are noted and renumbered at the end, so that the text is still read only once. */
#ifndef WHORL_ASM_SYMBOLS_H
#define WHORL_ASM_SYMBOLS_H

#include "ir/module.h"

enum { BROKEN_DEFINITION = 1 };

typedef struct Symbol {
    uint32_t name;       /* Its offset in the text, after the '%'. */
    uint32_t definition; /* The word at which it is defined, 0, or BROKEN_DEFINITION after an error there. */
    Id marked;           /* The number that a comment gives it, or 0. */
} Symbol;

typedef struct Symbols {
    Arena *arena;
    Str text;
    VEC(Symbol) list; /* By first number; 0 is none. */
    Words by_decimal; /* Most names are small numbers, and need no hashing. */
    StrMap by_name;
} Symbols;

Symbols symbols_new(Arena *arena, Str text);
Id symbol_of_name(Symbols *symbols, Str name);

/* The first number of a name in the text, or 0 if it is not made of letters, digits and '_'. */
static inline Id symbol_of(Symbols *symbols, Str name)
{
    enum { LONGEST_DECIMAL = 8 };
    uint32_t decimal = 0;
    size_t size = 0;
    for (; size < name.size && is_digit(name.data[size]); size++)
        decimal = 10 * decimal + (uint32_t)(name.data[size] - '0');
    bool is_decimal = size == name.size && size - 1 < LONGEST_DECIMAL && name.data[0] != '0';
    if (is_decimal && decimal < symbols->by_decimal.count && symbols->by_decimal.items[decimal])
        return symbols->by_decimal.items[decimal];
    return symbol_of_name(symbols, name);
}

Str symbol_name(const Symbols *symbols, Id symbol);

/* Final numbers by first number. A name that is a number keeps it, and so does one that is marked with a number that is
 * still free. The others take the free numbers from `first_free` up. */
Id *symbols_renumber(const Symbols *symbols, Id first_free);

#endif
