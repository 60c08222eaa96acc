/* whorl as and whorl dis, with the flags and defaults of spirv-as and spirv-dis. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <whorl/assembly.h>

static WhorlInput only_input(Cli *cli)
{
    return cli_input(cli, cli->file_count ? cli->files[0] : "-");
}

static int run_as(Cli *cli)
{
    WhorlAssembleOptions options = {
        .size = sizeof options,
        .env = cli_env(cli),
        .preserve_numeric_ids = cli_flag(cli, "--preserve-numeric-ids"),
    };
    const char *path = cli_value_or(cli, "-o", "out.spv");
    cli_require(cli, whorl_assemble(cli->context, only_input(cli), &options, cli_output(cli, path)));
    cli_commit(cli);
    return 0;
}

/* As in spirv-dis, a file named by -o never gets colour, and --no-color always wins. */
static bool wants_color(const Cli *cli, const char *path)
{
    const char *no_color = getenv("NO_COLOR");
    if (strcmp(path, "-") != 0 || cli_flag(cli, "--no-color"))
        return false;
    return cli_flag(cli, "--color") || (!(no_color && *no_color) && isatty(STDOUT_FILENO));
}

static int run_dis(Cli *cli)
{
    const char *path = cli_value_or(cli, "-o", "-");
    WhorlDisassembleOptions options = {
        .size = sizeof options,
        .raw_ids = cli_flag(cli, "--raw-id"),
        .no_header = cli_flag(cli, "--no-header"),
        .no_indent = cli_flag(cli, "--no-indent"),
        .nested_indent = cli_flag(cli, "--nested-indent"),
        .reorder_blocks = cli_flag(cli, "--reorder-blocks"),
        .offsets = cli_flag(cli, "--offsets"),
        .comments = cli_flag(cli, "--comment"),
        .color = wants_color(cli, path),
        .unknown_opcodes = cli_flag(cli, "--handle-unknown-opcodes"),
    };
    cli_require(cli, whorl_disassemble(cli->context, only_input(cli), &options, cli_output(cli, path)));
    cli_commit(cli);
    return 0;
}

static const Flag as_flags[] = {
    {"-o", "FILE", "where to write (out.spv)"},
    {"--target-env", "ENV", "picks the SPIR-V version"},
    {"--preserve-numeric-ids", NULL, "%7 is id 7, and names fill the gaps"},
    {0},
};

const Command as_command = {
    .name = "as",
    .arguments = "[IN] [FLAGS]",
    .summary = "Assemble, as spirv-as does",
    .example = "whorl as blur.spvasm -o blur.spv --target-env vulkan1.1",
    .flags = {as_flags},
    .max_files = 1,
    .run = run_as,
};

static const Flag dis_flags[] = {
    {"-o", "FILE", "where to write (standard output)"},
    {"--raw-id", NULL, "write numbers in place of names"},
    {"--no-header", NULL, "leave out the header's comments"},
    {"--no-indent", NULL, "do not line up the opcodes"},
    {"--nested-indent", NULL, "indent by the nesting of control flow"},
    {"--reorder-blocks", NULL, "order blocks by structured control flow"},
    {"--offsets", NULL, "give each instruction's offset in bytes"},
    {"--comment", NULL, "title the sections and repeat decorations"},
    {"--color", NULL, "colour standard output, terminal or not"},
    {"--no-color", NULL, "never colour"},
    {"--handle-unknown-opcodes", NULL, "write what the grammar lacks as OpUnknown"},
    {0},
};

const Command dis_command = {
    .name = "dis",
    .arguments = "[IN] [FLAGS]",
    .summary = "Disassemble, as spirv-dis does",
    .example = "whorl dis blur.spv --nested-indent --comment",
    .flags = {dis_flags},
    .max_files = 1,
    .run = run_dis,
};
