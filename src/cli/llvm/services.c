/* In `whorl-llvm`, the work that `whorl` hands over. */
#include "cli.h"

void cli_need_llvm(const Cli *cli)
{
    (void)cli;
}

WhorlStatus cli_read_llvm(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module)
{
    (void)context, (void)module;
    cli_fail(cli, input.name, "whorl cannot read LLVM IR yet");
}

WhorlStatus cli_write_llvm(const Cli *cli, const WhorlModule *module, WhorlForm form, WhorlSink sink)
{
    (void)module, (void)form, (void)sink;
    cli_fail(cli, NULL, "whorl cannot write LLVM IR yet");
}
