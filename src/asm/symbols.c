#include "asm/symbols.h"

#include "asm/lexer.h"
#include "asm/literals.h"
#include "base/bits.h"

/* The array for names that are numbers grows to one item for so many bytes of text. */
enum { TEXT_PER_DECIMAL = 8 };

Symbols symbols_new(Arena *arena, Str text)
{
    Symbols symbols = {.arena = arena, .text = text};
    vec_push(arena, &symbols.list, (Symbol){0});
    return symbols;
}

static uint32_t *find_cell(Symbols *symbols, Str name)
{
    uint64_t decimal;
    if (name.data[0] < '1' || name.data[0] > '9' || !parse_digits(name, 10, &decimal) ||
        decimal > symbols->text.size / TEXT_PER_DECIMAL)
        return str_map_at(symbols->arena, &symbols->by_name, name);
    while (symbols->by_decimal.count <= decimal)
        vec_push(symbols->arena, &symbols->by_decimal, 0);
    return &symbols->by_decimal.items[decimal];
}

Id symbol_of_name(Symbols *symbols, Str name)
{
    if (name.size == 0)
        return 0;
    uint32_t *cell = find_cell(symbols, name);
    if (*cell)
        return *cell;
    for (size_t i = 0; i < name.size; i++) {
        if (char_class(name.data[i]) != CHAR_NAME)
            return 0;
    }
    *cell = symbols->list.count;
    vec_push(symbols->arena, &symbols->list, (Symbol){.name = (uint32_t)(name.data - symbols->text.data)});
    return *cell;
}

Str symbol_name(const Symbols *symbols, Id symbol)
{
    Str rest = str_skip(symbols->text, symbols->list.items[symbol].name);
    size_t size = 0;
    while (size < rest.size && char_class(rest.data[size]) == CHAR_NAME)
        size++;
    return (Str){rest.data, size};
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
    for (Id i = 1; i < count; i++) {
        Id marked = symbols->list.items[i].marked;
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
