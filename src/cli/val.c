/* whorl val */
#include "cli.h"

#include <whorl/validate.h>

const Flag validation_flags[] = {
    {"--target-env", "ENV", "vulkan1.3, opencl2.0, spv1.5, ..."},
    {0},
};

const WhorlValidateOptions *cli_validation(const Cli *cli)
{
    WhorlValidateOptions *options = cli_allocate(cli, 1, sizeof *options);
    *options = (WhorlValidateOptions){.size = sizeof *options, .env = cli_env(cli)};
    return options;
}

static int run_val(Cli *cli)
{
    WhorlModule *module = cli_module(cli, cli->file_count ? cli->files[0] : "-");
    cli_require(cli, whorl_validate(cli->context, module, cli_validation(cli)));
    return 0;
}

const Command val_command = {
    .name = "val",
    .arguments = "[FILE] [FLAGS]",
    .summary = "Validate modules, as spirv-val does",
    .example = "whorl val blur.spv --target-env vulkan1.3",
    .flags = {validation_flags},
    .max_files = 1,
    .run = run_val,
};
