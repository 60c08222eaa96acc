/* The ids of a text that is being assembled.
 *
 * Each name gets the next number when it is first seen, as in spirv-as. Where the text's own numbers are to be kept,
 * the words that hold ids are noted and renumbered at the end, so that the text is still read only once. */
#ifndef WHORL_ASM_SYMBOLS_H
#define WHORL_ASM_SYMBOLS_H

#include "ir/module.h"

enum { BROKEN_DEFINITION = 1 };

typedef struct Symbol {
    uint32_t name, name_size; /* Its place in the text, after the '%'. */
    uint32_t definition;      /* The word at which it is defined, 0, or BROKEN_DEFINITION after an error there. */
    Id marked;                /* The number that a comment gives it, or 0. */
} Symbol;

typedef struct SymbolCell {
    uint32_t hash;
    Id symbol;
} SymbolCell;

/* Looking names up is the larger part of assembling, so this is a table of its own that the parser can inline. */
typedef struct Symbols {
    Arena *arena;
    Str text;
    VEC(Symbol) list; /* By first number; 0 is none. */
    SymbolCell *cells;
    uint32_t mask, room;
} Symbols;

Symbols symbols_new(Arena *arena, Str text);
Id symbols_add(Symbols *symbols, Str name, SymbolCell *cell, uint32_t hash);

static inline Str symbol_name(const Symbols *symbols, Id symbol)
{
    return (Str){symbols->text.data + symbols->list.items[symbol].name, symbols->list.items[symbol].name_size};
}

/* The first number of a name in the text, or 0 if it is not made of letters, digits and '_'. */
ALWAYS_INLINE Id symbol_of(Symbols *symbols, Str name)
{
    uint32_t hash = (uint32_t)hash_bytes((uintptr_t)symbols->arena, name.data, name.size);
    for (uint32_t at = hash;; at++) {
        SymbolCell *cell = &symbols->cells[at & symbols->mask];
        if (cell->symbol == 0)
            return symbols_add(symbols, name, cell, hash);
        if (cell->hash == hash && str_equal(symbol_name(symbols, cell->symbol), name))
            return cell->symbol;
    }
}

/* Final numbers by first number. A name that is a number keeps it, and so does one that is marked with a number that is
 * still free. The others take the free numbers from `first_free` up. */
Id *symbols_renumber(const Symbols *symbols, Id first_free);

#endif
