/* The table of commands, in the order of --help. */
#include "cli.h"

extern const Command convert_command;
extern const Command as_command;
extern const Command dis_command;
extern const Command val_command;
extern const Command translate_command;
extern const Command query_command;
extern const Command info_command;
extern const Command graph_command;
extern const Command diff_command;
extern const Command opt_command;
extern const Command link_command;
extern const Command run_command;
extern const Command compile_command;
extern const Command help_command;

const Command *const commands[] = {
    &convert_command, &as_command,   &dis_command,     &val_command,  &translate_command,
    &query_command,   &info_command, &graph_command,   &diff_command, &opt_command,
    &link_command,    &run_command,  &compile_command, &help_command, NULL,
};

const Flag common_flags[] = {
    {"--diagnostics", "text|json", "how errors are written"},
    {"--max-errors", "N", "stop after N errors (20; 0 for no limit)"},
    {"--help", NULL, "describe the command (also -h)"},
    {"--version", NULL, "print whorl's version and the grammar's"},
    {0},
};
