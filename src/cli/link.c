/* whorl link. */
#include "passes.h"

static int run_link(Cli *cli)
{
    const char *path = cli_value_or(cli, "-o", "out.spv");
    if (cli_flag(cli, "--fnvar-targets") || cli_flag(cli, "--fnvar-architectures") ||
        cli_flag(cli, "--fnvar-capabilities"))
        cli_usage_error(cli,
                        "whorl cannot combine modules as variants for several targets (SPV_INTEL_function_variants)");
    Work work = cli_lone_work(cli, path, cli_output_form(cli, path, WHORL_FORM_BINARY));
    const WhorlValidateOptions *validation = cli_validation_unless_skipped(cli);
    const WhorlModule **modules = cli_allocate(cli, (size_t)cli->file_count, sizeof(WhorlModule *));
    for (int i = 0; i < cli->file_count; i++) {
        modules[i] = cli_module(cli, cli->files[i]);
        if (!cli_validate(&work, modules[i], validation))
            return EXIT_BAD_DATA;
    }
    WhorlLinkOptions options = {
        .size = sizeof options,
        .create_library = cli_flag(cli, "--create-library"),
        .allow_partial_linkage = cli_flag(cli, "--allow-partial-linkage"),
        .allow_pointer_mismatch = cli_flag(cli, "--allow-pointer-mismatch"),
        .use_highest_version = cli_flag(cli, "--use-highest-version"),
    };
    WhorlModule *linked = NULL;
    cli_require(cli, whorl_link(cli->context, modules, (size_t)cli->file_count, &options, &linked));
    return cli_end_lone_work(cli,
                             cli_validate(&work, cli_keep(cli, linked), validation) && cli_write_module(&work, linked));
}

static const Flag link_flags[] = {
    {"-o", "FILE", "where to write (out.spv)"},
    {"--create-library", NULL, "keep the exports"},
    {"--allow-partial-linkage", NULL, "keep imports that nothing exports"},
    {"--allow-pointer-mismatch", NULL, "cast pointer arguments of other types"},
    {"--use-highest-version", NULL, "let the modules' SPIR-V versions differ"},
    {"--verify-ids", NULL, "check that ids are unique (always done)"},
    {"--no-validate", NULL, "do not validate the SPIR-V"},
    {"--fnvar-targets", "FILE", "not supported"},
    {"--fnvar-architectures", "FILE", "not supported"},
    {"--fnvar-capabilities", NULL, "not supported"},
    {0},
};

const Command link_command = {
    .name = "link",
    .arguments = "IN... -o OUT [FLAGS]",
    .summary = "Link modules, as spirv-link does",
    .example = "whorl link kernel.spv library.spv -o program.spv",
    .flags = {link_flags, validation_flags},
    .min_files = 1,
    .max_files = ANY_NUMBER,
    .run = run_link,
};
