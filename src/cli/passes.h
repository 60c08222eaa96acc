/* What the files of `opt` and `link` share. */
#ifndef WHORL_CLI_PASSES_H
#define WHORL_CLI_PASSES_H

#include "cli.h"

#include <whorl/validate.h>

/* NULL with --no-validate. */
static inline const WhorlValidateOptions *cli_validation_unless_skipped(const Cli *cli)
{
    const WhorlValidateOptions *validation = cli_validation(cli);
    return cli_flag(cli, "--no-validate") ? NULL : validation;
}

static inline bool cli_validate(const Work *work, const WhorlModule *module, const WhorlValidateOptions *validation)
{
    return !validation || cli_step(work, whorl_validate(work->context, module, validation));
}

/* opt_spelling.c */
char **cli_respell_opt(const Cli *cli, char **words);

#endif
