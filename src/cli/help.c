/* --help, --version, the manual page and the shells' completion, all from the table of commands. */
#include "cli.h"

#include <stdio.h>
#include <string.h>

enum { FLAG_COLUMNS = 30 };

/* A command's own flags and then the common ones. The one after the last is NULL. */
static const Flag *flag_at(const Command *command, size_t index)
{
    for (int i = 0; i <= MAX_FLAG_TABLES; i++) {
        for (const Flag *flag = i < MAX_FLAG_TABLES ? command->flags[i] : common_flags; flag && flag->name; flag++) {
            if (index-- == 0)
                return flag;
        }
    }
    return NULL;
}

#define EACH_COMMAND(command) for (const Command *const *at = commands, *command; (command = *at); at++)
#define EACH_FLAG(flag, command) for (size_t index = 0; ((flag) = flag_at(command, index)); index++)

static bool is_in(const Flag *table, const Flag *flag)
{
    while (table->name && table != flag)
        table++;
    return table == flag;
}

/* To fit on a screen, the validator's many flags are listed for `val` alone. */
static bool is_left_to_val(const Command *command, const Flag *flag)
{
    return is_in(validation_flags, flag) && strcmp(flag->name, "--target-env") != 0 &&
           strcmp(command->name, "val") != 0;
}

static const char about[] = "converts, validates, inspects and runs SPIR-V";
static const char statuses[] = "The status is 0 when done, 1 for a bad input or output, and 2 for a bad command line.";

static void print_overview(void)
{
    printf("whorl %s.\n\nusage: whorl COMMAND [FLAGS] FILE...\n\n", about);
    EACH_COMMAND(command)
        printf("  %-11s%s\n", command->name, command->summary);
    printf("\n`whorl COMMAND --help` lists a command's flags. '-' is standard input or output.\n%s\n\nexample: %s\n",
           statuses, commands[0]->example);
}

static void print_command(const Command *command)
{
    printf("usage: whorl %s %s\n%s.\n\n", command->name, command->arguments, command->summary);
    const Flag *flag;
    bool left_out = false;
    EACH_FLAG(flag, command) {
        left_out = left_out || is_left_to_val(command, flag);
        if (is_left_to_val(command, flag))
            continue;
        int used = printf("  %s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s\n", used < FLAG_COLUMNS ? FLAG_COLUMNS - used : 1, "", flag->help);
    }
    printf("%s\nexample: %s\n", left_out ? "  and the flags that `whorl val` has for the validator\n" : "",
           command->example);
}

/* Each character of `special` gets a backslash before it. */
static void print_escaped(const char *before, const char *text, const char *special, const char *after)
{
    printf("%s", before);
    for (; *text; text++)
        printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    printf("%s", after);
}

static void print_manual_flag(const Flag *flag)
{
    print_escaped(".TP\n\\fB", flag->name, "-\\", "\\fR");
    print_escaped(" \\fI", flag->value ? flag->value : "", "-\\", "\\fR\n");
    print_escaped("\\&", flag->help, "-\\", "\n");
}

static void print_manual(void)
{
    printf(
        ".TH WHORL 1 \"\" \"whorl %s\"\n.SH NAME\nwhorl \\- %s\n.SH SYNOPSIS\n\\fBwhorl\\fR COMMAND [FLAGS] FILE...\n"
        ".SH DESCRIPTION\nAn input's form is told by its content. \\- is standard input or output. An output file is "
        "replaced only when all has gone well. A folder stands for every .spv file below it.\n.PP\n%s\n.SH COMMANDS\n",
        whorl_version(), about, statuses);
    const Flag *flag;
    EACH_COMMAND(command) {
        printf(".SS whorl %s", command->name);
        print_escaped(" ", command->arguments, "-\\", "\n");
        print_escaped("", command->summary, "-\\", ".\n");
        print_escaped(".PP\n.EX\n", command->example, "-\\", "\n.EE\n");
        EACH_FLAG(flag, command) {
            if (!is_in(common_flags, flag) && !is_left_to_val(command, flag))
                print_manual_flag(flag);
        }
    }
    printf(".SH FLAGS OF EVERY COMMAND\nA command that validates also takes the flags of \\fBwhorl val\\fR.\n");
    for (flag = common_flags; flag->name; flag++)
        print_manual_flag(flag);
    printf(".SH ENVIRONMENT\n.TP\n\\fBNO_COLOR\\fR\nIf it is set, nothing is coloured unasked.\n");
}

static bool has_choices(const Flag *flag)
{
    return flag->value && (strchr(flag->value, '|') || strcmp(flag->value, "ENV") == 0);
}

static void print_choices(const Flag *flag)
{
    if (strchr(flag->value, '|')) {
        for (const char *at = flag->value; *at; at++)
            putchar(*at == '|' ? ' ' : *at);
    } else {
        for (WhorlEnv env = WHORL_ENV_DEFAULT + 1; whorl_env_name(env); env++)
            printf("%s ", whorl_env_name(env));
    }
}

static void print_bash_completion(void)
{
    const Flag *flag;
    printf("_whorl() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n  if ((COMP_CWORD == 1)); then\n    words='");
    EACH_COMMAND(command)
        printf("%s ", command->name);
    printf("'\n  else\n    case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} $word\" in\n");
    EACH_COMMAND(command) {
        EACH_FLAG(flag, command) {
            if (has_choices(flag)) {
                printf("    '%s %s '*) words='", command->name, flag->name);
                print_choices(flag);
                printf("' ;;\n");
            }
        }
        printf("    '%s '*' -'*) words='", command->name);
        EACH_FLAG(flag, command)
            printf("%s ", flag->name);
        printf("' ;;\n");
    }
    printf("    esac\n  fi\n  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete -o default -F _whorl "
           "whorl\n");
}

static void print_fish_completion(void)
{
    const Flag *flag;
    EACH_COMMAND(command) {
        printf("complete -c whorl -n __fish_use_subcommand -f -a %s", command->name);
        print_escaped(" -d '", command->summary, "'\\", "'\n");
        EACH_FLAG(flag, command) {
            printf("complete -c whorl -n '__fish_seen_subcommand_from %s' %s %s", command->name,
                   flag->name[1] == '-' ? "-l" : "-s", flag->name + strspn(flag->name, "-"));
            if (has_choices(flag)) {
                printf(" -x -a '");
                print_choices(flag);
                putchar('\'');
            } else if (flag->value) {
                printf(" -r");
            }
            print_escaped(" -d '", flag->help, "'\\", "'\n");
        }
    }
}

int cli_print_help(Cli *cli)
{
    if (!cli_flag(cli, "--help"))
        printf("whorl %s (SPIR-V 1.6, grammar of spirv-headers %s)\n", whorl_version(), whorl_grammar_version());
    else if (cli->command)
        print_command(cli->command);
    else
        print_overview();
    if (!cli_flag(cli, "--help") && cli->command && cli->command->add_to_version)
        cli->command->add_to_version(cli);
    return cli_finish_printing(cli);
}

static int run_help(Cli *cli)
{
    const char *shell = cli_value(cli, "--completion");
    if (shell && strcmp(shell, "bash") == 0)
        print_bash_completion();
    else if (shell && strcmp(shell, "fish") == 0)
        print_fish_completion();
    else if (shell)
        cli_usage_error(cli, "--completion is for bash or fish, not '%s'; zsh reads bash's after `bashcompinit`",
                        shell);
    else if (cli_flag(cli, "--man"))
        print_manual();
    else if (cli->file_count)
        print_command(cli_command_named(cli, cli->files[0]));
    else
        print_overview();
    return cli_finish_printing(cli);
}

static const Flag flags[] = {
    {"--man", NULL, "write the manual page, in roff"},
    {"--completion", "bash|fish", "write a shell's completion script"},
    {0},
};

const Command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .summary = "Describe a command, or write the manual page or completion",
    .example = "whorl help convert",
    .flags = {flags},
    .max_files = 1,
    .run = run_help,
};
