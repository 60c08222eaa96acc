/* A pass's own state for each value, or for each block of one function.
 *
 *     LIR_TABLE(uint32_t) depths = {.arena = scratch};
 *     *lir_at(&depths, inst) = lir_get(&depths, lir_operand(inst, 0)) + 1;
 *
 * Every entry starts as zero, also that of a value which is made later, and an entry never moves. A table's cost grows
 * with the keys that are used and not with the module, so each function may have its own. One table takes keys of one
 * kind: values, the blocks of one function, types or metadata. */
#ifndef WHORL_LLVM_LIR_TABLE_H
#define WHORL_LLVM_LIR_TABLE_H

#include "base/arena.h"

#define LIR_TABLE(Type)                                                                                                \
    struct {                                                                                                           \
        Arena *arena;                                                                                                  \
        LirPages pages;                                                                                                \
        Type *typed; /* Only its type is used. */                                                                      \
    }

/* A pointer to the key's entry. These macros evaluate `table` more than once, and `key` once. */
#define lir_at(table, key)                                                                                             \
    ((__typeof__((table)->typed))lir_entry_at((table)->arena, &(table)->pages, (key)->id, sizeof *(table)->typed))

/* A copy of the key's entry. It allocates nothing, so the table may be constant. */
#define lir_get(table, key)                                                                                            \
    (*(const __typeof__(*(table)->typed) *)lir_entry_or(&(table)->pages, (key)->id, sizeof *(table)->typed,            \
                                                        &(__typeof__(*(table)->typed)){0}))

/* Makes every entry zero again. */
#define lir_forget(table) ((void)((table)->pages = (LirPages){0}))

/* Ids that are made together are used together, so entries lie in pages of neighbouring ids, found by their hash. */

enum { LIR_PAGE_ENTRIES = 32 };

typedef struct LirPage {
    char *entries; /* NULL in a free cell. */
    uint32_t number;
} LirPage;

typedef struct LirPages {
    LirPage *cells;
    uint32_t count, capacity;
} LirPages;

/* The page's cell, or the free one where it belongs. Fibonacci hashing spreads a run of numbers evenly. */
static inline LirPage *lir_page_cell(const LirPages *pages, uint32_t number)
{
    uint32_t at = (uint32_t)((uint64_t)(number * 0x9e3779b9u) * pages->capacity >> 32);
    while (pages->cells[at].number != number && pages->cells[at].entries)
        at = (at + 1) & (pages->capacity - 1);
    return &pages->cells[at];
}

static inline char *lir_find_page(const LirPages *pages, uint32_t id)
{
    return pages->count ? lir_page_cell(pages, id / LIR_PAGE_ENTRIES)->entries : NULL;
}

char *lir_add_page(Arena *arena, LirPages *pages, uint32_t id, size_t entry_size) __attribute__((returns_nonnull));

static inline void *lir_entry_at(Arena *arena, LirPages *pages, uint32_t id, size_t entry_size)
{
    char *page = lir_find_page(pages, id);
    return (page ? page : lir_add_page(arena, pages, id, entry_size)) + id % LIR_PAGE_ENTRIES * entry_size;
}

static inline const void *lir_entry_or(const LirPages *pages, uint32_t id, size_t entry_size, const void *zero)
{
    const char *page = lir_find_page(pages, id);
    return page ? page + id % LIR_PAGE_ENTRIES * entry_size : zero;
}

#endif
