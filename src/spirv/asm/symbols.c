/* The table of a text's names, and the numbering of its ids once all are known. */
#include "spirv/asm/symbols.h"

#include "base/bits.h"
#include "spirv/asm/lexer.h"
#include "spirv/asm/literals.h"

/* Typical text has a new name in about so many bytes, and no number above its size over so many. */
enum { TEXT_PER_NAME = 80, TEXT_PER_DECIMAL = 32, FEWEST_CELLS = 64, DECIMALS_AT_ONCE = 256 };

static void resize_table(Symbols *symbols, size_t capacity)
{
    uint32_t *cells = NEW_ARRAY(symbols->arena, uint32_t, capacity);
    for (size_t i = 0; symbols->cells && i <= symbols->mask; i++) {
        if (!symbols->cells[i])
            continue;
        Str name = symbol_name(symbols, symbols->cells[i] & symbols->number_bits);
        size_t at = symbol_hash(symbols, name, head_of(symbols, name));
        while (cells[at & (capacity - 1)])
            at++;
        cells[at & (capacity - 1)] = symbols->cells[i];
    }
    /* It is kept at most three quarters full. */
    symbols->room = (uint32_t)(symbols->cells ? capacity / 8 * 3 : capacity / 4 * 3);
    symbols->cells = cells;
    symbols->mask = (uint32_t)capacity - 1;
}

Symbols symbols_new(Arena *arena, Str text)
{
    Symbols symbols = {.arena = arena, .text = text};
    vec_reserve(arena, &symbols.list, text.size / TEXT_PER_NAME + 1);
    vec_push(arena, &symbols.list, (Symbol){0});
    symbols.decimal_limit = (uint32_t)(text.size / TEXT_PER_DECIMAL + FEWEST_CELLS);
    symbols.by_decimal = NEW_UNSET(arena, Id, symbols.decimal_limit);
    while (symbols.number_bits < text.size)
        symbols.number_bits = 2 * symbols.number_bits + 1;
    size_t capacity = FEWEST_CELLS;
    while (capacity < text.size / TEXT_PER_NAME)
        capacity *= 2;
    resize_table(&symbols, capacity);
    return symbols;
}

static Id add_symbol(Symbols *symbols, Str name)
{
    vec_push(symbols->arena, &symbols->list, (Symbol){(uint32_t)(name.data - symbols->text.data), (uint32_t)name.size});
    return symbols->list.count - 1;
}

Id symbols_add_decimal(Symbols *symbols, Str name, uint32_t decimal)
{
    if (decimal >= symbols->decimal_count) {
        uint32_t count = MIN(decimal + DECIMALS_AT_ONCE, symbols->decimal_limit);
        memset(&symbols->by_decimal[symbols->decimal_count], 0, (count - symbols->decimal_count) * sizeof(Id));
        symbols->decimal_count = count;
    }
    return symbols->by_decimal[decimal] = add_symbol(symbols, name);
}

Id symbols_add_to_cell(Symbols *symbols, Str name, uint32_t *cell, uint32_t tag)
{
    unsigned in_all = name.size ? CHAR_NAME : 0;
    for (size_t i = 0; i < name.size; i++)
        in_all &= char_class(name.data[i]);
    if (!in_all)
        return 0;
    Id symbol = add_symbol(symbols, name);
    *cell = tag | symbol;
    if (--symbols->room == 0)
        resize_table(symbols, 2 * ((size_t)symbols->mask + 1));
    return symbol;
}

void symbols_mark(Symbols *symbols, Id symbol, Id number)
{
    vec_extend(symbols->arena, &symbols->marks, (size_t)symbol + 1);
    symbols->marks.items[symbol] = number;
}

/* A set of numbers: bits for the small ones, and a table for the rest. */
typedef struct Taken {
    uint64_t *bits;
    size_t bit_count;
    Map others;
} Taken;

static bool take(Arena *arena, Taken *taken, Id id)
{
    return id < taken->bit_count ? bits_add(taken->bits, id) : (*map_at(arena, &taken->others, id))++ == 0;
}

Id *symbols_renumber(const Symbols *symbols, Id first_free)
{
    Arena *arena = symbols->arena;
    uint32_t count = symbols->list.count;
    Id *numbers = NEW_UNSET(arena, Id, count);
    uint64_t *settled = bits_new(arena, count);
    Taken taken = {bits_new(arena, symbols->text.size), symbols->text.size};
    for (Id i = 1; i < count; i++) {
        uint64_t number;
        if (parse_c_integer(symbol_name(symbols, i), &number) && number <= UINT32_MAX) {
            take(arena, &taken, numbers[i] = (Id)number);
            bits_add(settled, i);
        }
    }
    for (Id i = 1; i < symbols->marks.count; i++) {
        Id marked = symbols->marks.items[i];
        if (marked && !bits_has(settled, i) && take(arena, &taken, marked)) {
            numbers[i] = marked;
            bits_add(settled, i);
        }
    }
    for (Id i = 1, next = first_free; i < count; i++) {
        if (bits_has(settled, i))
            continue;
        while (next == 0 || !take(arena, &taken, next))
            next++;
        numbers[i] = next;
    }
    return numbers;
}
