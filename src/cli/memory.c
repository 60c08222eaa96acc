/* The command's own memory, which it holds until it ends, and the heap from which the library takes its arenas. */
#define _DEFAULT_SOURCE /* madvise */
#include "cli.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The process's end frees these faster than free() would. The chain keeps them in sight of a leak checker. */
typedef union Held {
    union Held *earlier;
    max_align_t alignment;
} Held;

static Held *_Atomic held;

void *cli_allocate(const Cli *cli, size_t count, size_t size)
{
    Held *block = size && count > PTRDIFF_MAX / size ? NULL : calloc(1, sizeof *block + count * size);
    if (!block)
        cli_fail(cli, NULL, "out of memory");
    block->earlier = atomic_exchange(&held, block);
    return block + 1;
}

char *cli_copy_text(const Cli *cli, const char *text, size_t size)
{
    return memcpy(cli_allocate(cli, size + 1, 1), text, size);
}

char *cli_format(const Cli *cli, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t room = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = cli_allocate(cli, room, 1);
    va_start(arguments, format);
    (void)vsnprintf(text, room, format, arguments);
    va_end(arguments);
    return text;
}

WhorlBuffer *cli_buffer(const Cli *cli)
{
    WhorlBuffer **kept = (WhorlBuffer **)cli_allocate(cli, 1, sizeof(WhorlBuffer *));
    *kept = whorl_buffer_new(cli->context);
    if (!*kept)
        cli_fail(cli, NULL, "out of memory");
    return *kept;
}

/* Below these, clearing one huge page costs more than the faults that it spares. */
enum { SMALLEST_INPUT = 128 << 10, SMALLEST_ASSEMBLY = 512 << 10 };
/* A virtual machine may have handed its free huge pages back to the host, and each then takes milliseconds to get. That
 * would double the time of a frugal command, which has little to gain. */
enum { SMALLEST_FRUGAL_INPUT = 8 << 20 };
enum { HUGE_PAGE = 2 << 20, LARGEST_HEAP_BLOCK = 32 << 20, RESERVE = 30 << 20 };
/* One reserve for each so many bytes of input, since a conversion takes up to thirty times its size. */
enum { INPUT_FOR_RESERVE = 1 << 20, MOST_RESERVES = 8 };
/* A byte of bitcode takes about as much memory to convert as so many of another form. */
enum { BITCODE_WEIGHT = 8 };

void cli_keep_heap(void)
{
#if defined(M_TOP_PAD) && !defined(WHORL_SANITIZED)
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, (MOST_RESERVES + 1) * LARGEST_HEAP_BLOCK);
#endif
}

/* A fifth of the time for a large module goes into page faults, one for each 4 KiB of fresh memory. So the command
 * grows the heap ahead of the work, and asks for huge pages there. Pages that are never touched cost nothing. */
void cli_prepare_heap(const Cli *cli, WhorlInput input)
{
#if defined(M_TOP_PAD) && defined(MADV_HUGEPAGE) && !defined(WHORL_SANITIZED)
    static bool prepared;
    if (prepared || input.size < (cli->command->is_frugal ? SMALLEST_FRUGAL_INPUT : SMALLEST_INPUT / BITCODE_WEIGHT))
        return;
    WhorlForm form = whorl_form_of(input);
    size_t weight = input.size * (form == WHORL_FORM_LLVM_BITCODE ? BITCODE_WEIGHT : 1);
    if (weight < (form == WHORL_FORM_ASSEMBLY ? SMALLEST_ASSEMBLY : SMALLEST_INPUT))
        return;
    prepared = true;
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
    (void)madvise(reserve + lead, (count + 1) * RESERVE - HUGE_PAGE, MADV_HUGEPAGE);
    while (count)
        free(more[--count]);
    static void *volatile kept;
    kept = realloc(reserve, lead);
    (void)kept;
#else
    (void)cli;
    (void)input;
#endif
}
