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

typedef WhorlStatus Renderer(const WhorlContext *context, const char *file, const char *message,
                             WhorlDiagnosticStyle style, WhorlSink sink);

__attribute__((format(printf, 4, 0))) static void print_message(const Cli *cli, Renderer *render, const char *file,
                                                                const char *format, va_list arguments)
{
    char message[2048];
    (void)vsnprintf(message, sizeof message, format, arguments);
    if (render(cli->context, file, message, cli->style, cli_standard_error()) == WHORL_NO_MEMORY)
        out_of_memory();
}

#define PRINT_MESSAGE(render, file)                                                                                    \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    print_message(cli, render, file, format, arguments);                                                               \
    va_end(arguments)

void cli_usage_error(const Cli *cli, const char *format, ...)
{
    PRINT_MESSAGE(whorl_render_error, NULL);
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
    PRINT_MESSAGE(whorl_render_error, file);
}

void cli_fail(const Cli *cli, const char *file, const char *format, ...)
{
    PRINT_MESSAGE(whorl_render_error, file);
    exit(EXIT_BAD_DATA);
}

void cli_warn(const Cli *cli, const char *file, const char *format, ...)
{
    PRINT_MESSAGE(whorl_render_warning, file);
}

void cli_render_diagnostics(const Cli *cli, const WhorlContext *context, WhorlSink sink)
{
    if (whorl_diagnostic_count(context) && whorl_render_diagnostics(context, cli->style, sink) == WHORL_NO_MEMORY)
        out_of_memory();
}

void cli_require(const Cli *cli, WhorlStatus status)
{
    if (status == WHORL_SINK_FAILED)
        cli_check_output(cli);
    cli_render_diagnostics(cli, cli->context, cli_standard_error());
    if (status == WHORL_MISUSE && cli->advice && cli->style != WHORL_DIAGNOSTICS_JSON)
        (void)fprintf(stderr, "%s\n", cli->advice);
    if (status != WHORL_OK)
        exit(EXIT_BAD_DATA);
}
