/* The heap from which the library takes its arenas.
 *
 * A third of the time for a large module would go into page faults, one for each 4 KiB of fresh memory. So the command
 * grows the heap ahead of the work, and asks for huge pages there. Pages that are never touched cost nothing.
 *
 * A virtual machine may have handed its free huge pages back to the host, and each then costs several times as much as
 * its small pages. So each is timed as it is first needed, and after a slow one the command takes small pages, many in
 * one call. For the largest inputs it goes on: otherwise the commands that follow in a build would each find only one
 * more huge page ready, and stay slow. */
#define _DEFAULT_SOURCE /* madvise */
#include "cli.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined(M_TOP_PAD) && defined(MADV_POPULATE_WRITE) && !defined(WHORL_SANITIZED)

/* Below these, clearing one huge page costs more than the faults that it spares. */
enum { SMALLEST_INPUT = 128 << 10, SMALLEST_ASSEMBLY = 512 << 10 };
/* One slow huge page would double the time of a frugal command, which has little to gain. */
enum { SMALLEST_FRUGAL_INPUT = 8 << 20 };
/* A byte of bitcode takes about as much memory to convert as so many of another form. */
enum { BITCODE_WEIGHT = 8 };
/* LLVM takes at least so many bytes for each of its text. */
enum { LLVM_GROWTH = 3 };
enum { HUGE_PAGE = 2 << 20, SMALL_PAGES = 256 << 10, LARGEST_HEAP_BLOCK = 32 << 20, RESERVE = 30 << 20 };
/* One reserve for each so many bytes of input, since a conversion takes up to thirty times its size. */
enum { INPUT_FOR_RESERVE = 1 << 20, MOST_RESERVES = 8 };
/* malloc itself touches the end of a block, so a page is taken when a block comes this near. */
enum { MARGIN = 320 << 10 };
/* About what a huge page's worth of small ones costs. */
static const double SLOW_MILLISECONDS = 1.5;
enum { SMALLEST_INSISTING_INPUT = 2 << 20 };

/* The part of the reserve that is not yet taken. */
static char *untaken, *untaken_end;
static bool may_give_up;

static void take_pages_below(const char *limit)
{
    static size_t step = HUGE_PAGE;
    while (untaken < limit && untaken < untaken_end) {
        double start = cli_milliseconds();
        (void)madvise(untaken, step, MADV_POPULATE_WRITE);
        untaken += step;
        if (may_give_up && step == HUGE_PAGE && cli_milliseconds() - start > SLOW_MILLISECONDS) {
            (void)madvise(untaken, (size_t)(untaken_end - untaken), MADV_NOHUGEPAGE);
            step = SMALL_PAGES;
        }
    }
}

static void *resize(void *user, void *block, size_t size)
{
    (void)user;
    if (!size) {
        free(block);
        return NULL;
    }
    char *resized = realloc(block, size);
    if (resized && (uintptr_t)resized < (uintptr_t)untaken_end)
        take_pages_below(resized + size + MARGIN);
    return resized;
}

const WhorlAllocator *const cli_allocator = &(const WhorlAllocator){resize};

void cli_keep_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, (MOST_RESERVES + 1) * LARGEST_HEAP_BLOCK);
}

/* LLVM does not go through cli_allocator, so its bytes are taken at once. */
static void reserve_heap(size_t weight, size_t for_llvm)
{
    cli_keep_heap();
    char *reserve = malloc(RESERVE);
    if (!reserve)
        return;
    /* Keep the part before the first huge page, so that later blocks start within one. */
    size_t lead = HUGE_PAGE - (uintptr_t)reserve % HUGE_PAGE;
    /* The blocks adjoin, and are one again once they are free. */
    static char *volatile more[MOST_RESERVES];
    size_t count = 0;
    for (; count + 1 < MOST_RESERVES && count < weight / INPUT_FOR_RESERVE; count++) {
        more[count] = malloc(RESERVE);
        if (!more[count])
            break;
    }
    untaken = reserve + lead;
    untaken_end = untaken + (count + 1) * RESERVE - HUGE_PAGE;
    (void)madvise(untaken, (size_t)(untaken_end - untaken), MADV_HUGEPAGE);
    while (count)
        free(more[--count]);
    take_pages_below(untaken + 1 + for_llvm);
    static void *volatile kept;
    kept = realloc(reserve, lead);
    (void)kept;
}

void cli_prepare_heap(const Cli *cli, WhorlInput input)
{
    if (untaken || input.size < (cli->command->is_frugal ? SMALLEST_FRUGAL_INPUT : SMALLEST_INPUT / BITCODE_WEIGHT))
        return;
    WhorlForm form = whorl_form_of(input);
    if (is_llvm_form(form) && !cli_has_llvm)
        return;
    may_give_up = input.size < SMALLEST_INSISTING_INPUT;
    size_t weight = input.size * (form == WHORL_FORM_LLVM_BITCODE ? BITCODE_WEIGHT : 1);
    if (weight >= (form == WHORL_FORM_ASSEMBLY ? SMALLEST_ASSEMBLY : SMALLEST_INPUT))
        reserve_heap(weight, is_llvm_form(form) ? LLVM_GROWTH * weight : 0);
}

#else

const WhorlAllocator *const cli_allocator = NULL;

void cli_keep_heap(void)
{
}

void cli_prepare_heap(const Cli *cli, WhorlInput input)
{
    (void)cli, (void)input;
}

#endif
