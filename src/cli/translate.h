/* What the files of `whorl translate` share. */
#ifndef WHORL_CLI_TRANSLATE_H
#define WHORL_CLI_TRANSLATE_H

#include "cli.h"

/* translate_flags.c */
extern const Flag translate_flags[], translate_unlisted_flags[];
char **translate_respell(const Cli *cli, char **words);
/* Exits at a value that is none of its flag's choices, and at a flag that whorl refuses. */
void translate_check_flags(const Cli *cli);

/* translate_constants.c */
/* The module with the values of --spec-const. It lasts until the command ends. */
const WhorlModule *translate_specialize(const Cli *cli, const WhorlModule *module);
void translate_print_constants(const Cli *cli, const WhorlModule *module);

#endif
