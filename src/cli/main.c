/* The command: picks what to do by its first argument, or by the name of the link that it was called through. */
#include "cli.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Command *find_command(const char *name)
{
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
    }
    return NULL;
}

const Command *cli_command_named(const Cli *cli, const char *name)
{
    if (find_command(name))
        return find_command(name);
    char known[256] = "";
    for (const Command *const *command = commands; *command; command++)
        cli_append(known, sizeof known, " %s", (*command)->name);
    cli_usage_error(cli, "there is no command '%s'; these are known:%s", name, known);
}

/* spirv-as, spirv-dis and their like; and llvm-spirv, perhaps with a version after it. */
static const Command *command_of_link(const char *path)
{
    const char *name = cli_base_name(path), *tool = cli_after(name, "spirv-");
    if (cli_after(name, "llvm-spirv"))
        return find_command("translate");
    return tool ? find_command(tool) : NULL;
}

/* A command that returns has written all that it had to, so the exit handlers would only free what the process's end
 * frees anyway. A leak checker needs them. */
static int leave(int status)
{
#ifndef WHORL_SANITIZED
    (void)fflush(stdout);
    _Exit(status);
#endif
    return status;
}

int main(int count, char **arguments)
{
    static Cli cli;
    cli.context = whorl_context_new(cli_allocator);
    if (count < 1 || !cli.context)
        return EXIT_BAD_DATA;
    /* A limit on the size of files is then an error of write(), like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);

    char **words = arguments + 1;
    cli.arguments = arguments;
    cli.command = command_of_link(arguments[0]);
    if (!cli.command && *words && **words != '-')
        cli.command = cli_command_named(&cli, *words++);
    cli_parse(&cli, words);
    if (cli_flag(&cli, "--help") || cli_flag(&cli, "--version"))
        return cli_print_help(&cli);
    if (!cli.command)
        cli_usage_error(&cli, "no command is given");
    if (cli.file_count < cli.command->min_files)
        cli_usage_error(&cli, "no input is given");
    if (cli.file_count > cli.command->max_files)
        cli_usage_error(&cli, "'%s' is one argument too many", cli.files[cli.command->max_files]);
    return leave(cli.command->run(&cli));
}
