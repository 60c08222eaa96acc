/* whorl info, graph and diff: what a module is, for a person or a program. */
#include "cli.h"

#include <whorl/inspect.h>
#include <whorl/reflect.h>

static WhorlSink output(const Cli *cli)
{
    return cli_output(cli, cli_value_or(cli, "-o", "-"));
}

static int run_info(Cli *cli)
{
    size_t count = (size_t)cli->file_count;
    const WhorlModule **modules = cli_allocate(cli, count, sizeof(WhorlModule *));
    for (size_t i = 0; i < count; i++)
        modules[i] = cli_module(cli, cli->files[i]);
    bool json = cli_flag(cli, "--json");
    cli_require(cli, count == 1 ? whorl_write_info(cli->context, modules[0], json, output(cli))
                                : whorl_write_pipeline_info(cli->context, modules, count, json, output(cli)));
    cli_commit(cli);
    return 0;
}

static const Flag info_flags[] = {
    {"--json", NULL, "print one JSON object"},
    {"-o", "FILE", "where to write (standard output)"},
    {0},
};

const Command info_command = {
    .name = "info",
    .arguments = "IN... [--json]",
    .summary = "Say what a module needs, or merge several stages into one layout",
    .example = "whorl info mesh.vert.spv mesh.frag.spv --json",
    .flags = {info_flags},
    .min_files = 1,
    .max_files = ANY_NUMBER,
    .run = run_info,
};

static int run_graph(Cli *cli)
{
    const char *function = cli_value(cli, "--function");
    bool calls = cli_flag(cli, "--calls");
    if (function && calls)
        cli_usage_error(cli, "give --function or --calls, but not both");
    const WhorlModule *module = cli_module(cli, cli->files[0]);
    cli_require(cli, calls ? whorl_write_call_graph(cli->context, module, output(cli))
                           : whorl_write_flow_graph(cli->context, module, function, output(cli)));
    cli_commit(cli);
    return 0;
}

static const Flag graph_flags[] = {
    {"--function", "NAME", "draw only this function's control flow"},
    {"--calls", NULL, "draw the call graph"},
    {"-o", "FILE", "where to write (standard output)"},
    {0},
};

const Command graph_command = {
    .name = "graph",
    .arguments = "IN [--function NAME | --calls] [-o OUT.dot]",
    .summary = "Write the control flow or the call graph for Graphviz",
    .example = "whorl graph blur.spv --function main | dot -Tsvg -o blur.svg",
    .flags = {graph_flags},
    .min_files = 1,
    .max_files = 1,
    .run = run_graph,
};

static int run_diff(Cli *cli)
{
    const WhorlModule *before = cli_module(cli, cli->files[0]), *after = cli_module(cli, cli->files[1]);
    bool differ = false;
    cli_require(cli, whorl_write_diff(cli->context, before, after, output(cli), &differ));
    cli_commit(cli);
    return differ ? EXIT_BAD_DATA : 0;
}

static const Flag diff_flags[] = {
    {"-o", "FILE", "where to write (standard output)"},
    {0},
};

const Command diff_command = {
    .name = "diff",
    .arguments = "A B [-o OUT.diff]",
    .summary = "Show what differs between two modules, whatever their ids' numbers",
    .example = "whorl diff old.spv new.spv",
    .flags = {diff_flags},
    .min_files = 2,
    .max_files = 2,
    .run = run_diff,
};
