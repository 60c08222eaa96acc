/* The growth of a table, which the header leaves out of line. */
#include "llvm/lir/table.h"

enum { FIRST_CAPACITY = 8 };

static void grow(Arena *arena, LirPages *pages)
{
    LirPages grown = {.count = pages->count, .capacity = MAX(2 * pages->capacity, FIRST_CAPACITY)};
    grown.cells = NEW_ARRAY(arena, LirPage, grown.capacity);
    for (uint32_t i = 0; i < pages->capacity; i++)
        if (pages->cells[i].entries)
            *lir_page_cell(&grown, pages->cells[i].number) = pages->cells[i];
    *pages = grown;
}

char *lir_add_page(Arena *arena, LirPages *pages, uint32_t id, size_t entry_size)
{
    if (2 * pages->count >= pages->capacity)
        grow(arena, pages);
    LirPage page = {arena_zeroed(arena, LIR_PAGE_ENTRIES * entry_size), id / LIR_PAGE_ENTRIES};
    *lir_page_cell(pages, page.number) = page;
    pages->count++;
    return page.entries;
}
