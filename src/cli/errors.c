/* How the command says what went wrong. */
#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool write_to_stream(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

WhorlSink cli_standard_error(void)
{
    return (WhorlSink){write_to_stream, stderr};
}

static _Noreturn void out_of_memory(void)
{
    (void)fputs("whorl: error: out of memory\n", stderr);
    exit(EXIT_BAD_DATA);
}

__attribute__((format(printf, 3, 0))) static void print_error(const Cli *cli, const char *file, const char *format,
                                                              va_list arguments)
{
    char message[2048];
    (void)vsnprintf(message, sizeof message, format, arguments);
    if (whorl_render_error(cli->context, file, message, cli->style, cli_standard_error()) == WHORL_NO_MEMORY)
        out_of_memory();
}

#define PRINT_ERROR(file)                                                                                              \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    print_error(cli, file, format, arguments);                                                                         \
    va_end(arguments)

void cli_usage_error(const Cli *cli, const char *format, ...)
{
    PRINT_ERROR(NULL);
    if (cli->style != WHORL_DIAGNOSTICS_JSON)
        (void)fprintf(stderr, "See `whorl %s%s--help`.\n", cli->command ? cli->command->name : "",
                      cli->command ? " " : "");
    exit(EXIT_BAD_USAGE);
}

void cli_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

void cli_error(const Cli *cli, const char *file, const char *format, ...)
{
    PRINT_ERROR(file);
}

void cli_fail(const Cli *cli, const char *file, const char *format, ...)
{
    PRINT_ERROR(file);
    exit(EXIT_BAD_DATA);
}

void cli_require(const Cli *cli, WhorlStatus status)
{
    if (status == WHORL_SINK_FAILED)
        cli_check_output(cli);
    if (whorl_diagnostic_count(cli->context) &&
        whorl_render_diagnostics(cli->context, cli->style, cli_standard_error()) == WHORL_NO_MEMORY)
        out_of_memory();
    if (status == WHORL_MISUSE && cli->advice && cli->style != WHORL_DIAGNOSTICS_JSON)
        (void)fprintf(stderr, "%s\n", cli->advice);
    if (status != WHORL_OK)
        exit(EXIT_BAD_DATA);
}
