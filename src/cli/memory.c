/* The command's own memory, which it holds until it ends. */
#include "cli.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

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
