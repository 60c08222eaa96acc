/* --help and --version. */
#include "cli.h"

#include <stdio.h>
#include <string.h>

enum { FLAG_COLUMNS = 30 };

static void print_flags(const Flag *table)
{
    for (const Flag *flag = table; flag && flag->name; flag++) {
        int used = printf("  %s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s\n", used < FLAG_COLUMNS ? FLAG_COLUMNS - used : 1, "", flag->help);
    }
}

static void print_overview(void)
{
    printf("whorl converts, validates, inspects and runs SPIR-V.\n\nusage: whorl COMMAND [FLAGS] FILE...\n\n");
    for (const Command *const *command = commands; *command; command++) {
        if ((*command)->summary)
            printf("  %-9s%s\n", (*command)->name, (*command)->summary);
    }
    printf("\n`whorl COMMAND --help` lists a command's flags. '-' is standard input or output.\n"
           "The status is 0 when done, 1 for a bad input or output, and 2 for a bad command line.\n\n"
           "example: %s\n",
           commands[0]->example);
}

static void print_command(const Command *command)
{
    printf("usage: whorl %s %s\n%s.\n\n", command->name, command->arguments, command->summary ? command->summary : "");
    for (int i = 0; i < MAX_FLAG_TABLES; i++) {
        if (command->flags[i] == validation_flags && strcmp(command->name, "val") != 0)
            printf("  %-*s%s\n", FLAG_COLUMNS - 2, "--target-env ENV", "and the other flags of `whorl val`");
        else
            print_flags(command->flags[i]);
    }
    print_flags(common_flags);
    printf("\nexample: %s\n", command->example);
}

int cli_print_help(Cli *cli)
{
    if (!cli_flag(cli, "--help"))
        printf("whorl %s (SPIR-V 1.6, grammar of spirv-headers %s)\n", whorl_version(), whorl_grammar_version());
    else if (cli->command)
        print_command(cli->command);
    else
        print_overview();
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(cli, NULL, "cannot write to standard output");
    return 0;
}
