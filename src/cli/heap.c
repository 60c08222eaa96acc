/* The heap from which the library takes its arenas.
 *
 * A third of the time for a large module would go into page faults, one for each 4 KiB of fresh memory. So the command
 * grows the heap ahead of the work, and asks for huge pages there. Pages that are never touched cost nothing.
 *
 * A virtual machine may hand its free huge pages back to the host within seconds, and each then costs five times as
 * much as its small pages or more. There the command takes small pages instead, many in one call. */
#define _DEFAULT_SOURCE /* madvise */
#include "cli.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(M_TOP_PAD) && defined(MADV_POPULATE_WRITE) && !defined(WHORL_SANITIZED)

/* An input is weighed as the binary that would take as much memory to convert. */
enum { BITCODE_WEIGHT = 8, ASSEMBLY_LIGHTNESS = 4 };
/* Below this, clearing one huge page costs more than the faults that it spares. */
enum { SMALLEST_INPUT = 128 << 10 };
/* LLVM takes at least so many bytes for each of its text. */
enum { LLVM_GROWTH = 3 };
enum { HUGE_PAGE = 2 << 20, SMALL_PAGES = 64 << 10, LARGEST_HEAP_BLOCK = 32 << 20, RESERVE = 30 << 20 };
/* One reserve for each so many bytes of input, since a conversion takes up to thirty times its size. */
enum { INPUT_FOR_RESERVE = 1 << 20, MOST_RESERVES = 8 };

/* The part of the reserve whose small pages are yet to be taken. */
static char *untaken, *untaken_end;

static void take_pages_below(const char *limit)
{
    if ((uintptr_t)limit <= (uintptr_t)untaken || (uintptr_t)limit > (uintptr_t)untaken_end)
        return;
    size_t size = ((size_t)(limit - untaken) + SMALL_PAGES - 1) / SMALL_PAGES * SMALL_PAGES;
    (void)madvise(untaken, size, MADV_POPULATE_WRITE);
    untaken += size;
}

static void *resize(void *user, void *block, size_t size)
{
    (void)user;
    if (!size) {
        free(block);
        return NULL;
    }
    char *resized = realloc(block, size);
    if (resized)
        take_pages_below(resized + size);
    return resized;
}

const WhorlAllocator *const cli_allocator = &(const WhorlAllocator){resize};

void cli_keep_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, (MOST_RESERVES + 1) * LARGEST_HEAP_BLOCK);
}

/* Linux's "free page reporting" gives the host all free blocks from some order on. A huge page is of order 9, and where
 * nothing is reported the order is -1 or above 9. */
static bool host_takes_huge_pages(void)
{
    char order[2] = {0};
    int file = open("/sys/module/page_reporting/parameters/page_reporting_order", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_one_digit = read(file, order, sizeof order) == sizeof order && order[1] == '\n';
    close(file);
    return is_one_digit;
}

/* LLVM does not go through cli_allocator, so its bytes are taken at once. */
static void reserve_heap(size_t weight, size_t for_llvm)
{
    cli_keep_heap();
    char *reserve = malloc(RESERVE);
    if (!reserve)
        return;
    /* The blocks adjoin, and are one again once they are free. */
    static char *volatile more[MOST_RESERVES];
    size_t count = 0;
    for (; count + 1 < MOST_RESERVES && count < weight / INPUT_FOR_RESERVE; count++) {
        more[count] = malloc(RESERVE);
        if (!more[count])
            break;
    }
    /* Keep the part before the first huge page, so that later blocks start within one. */
    size_t lead = HUGE_PAGE - (uintptr_t)reserve % HUGE_PAGE, size = (count + 1) * RESERVE - HUGE_PAGE;
    if (host_takes_huge_pages()) {
        untaken = reserve + lead;
        untaken_end = untaken + size;
        take_pages_below(untaken + for_llvm);
    } else {
        (void)madvise(reserve + lead, size, MADV_HUGEPAGE);
    }
    while (count)
        free(more[--count]);
    static void *volatile kept;
    kept = realloc(reserve, lead);
    (void)kept;
}

void cli_prepare_heap(WhorlInput input)
{
    static bool is_prepared;
    if (is_prepared || input.size < SMALLEST_INPUT / BITCODE_WEIGHT)
        return;
    WhorlForm form = whorl_form_of(input);
    size_t weight = form == WHORL_FORM_LLVM_BITCODE ? input.size * BITCODE_WEIGHT
                    : form == WHORL_FORM_ASSEMBLY   ? input.size / ASSEMBLY_LIGHTNESS
                                                    : input.size;
    is_prepared = weight >= SMALLEST_INPUT && (cli_has_llvm || !is_llvm_form(form));
    if (is_prepared)
        reserve_heap(weight, is_llvm_form(form) ? LLVM_GROWTH * weight : 0);
}

#else

const WhorlAllocator *const cli_allocator = NULL;

void cli_keep_heap(void)
{
}

void cli_prepare_heap(WhorlInput input)
{
    (void)input;
}

#endif
