/* In `whorl-llvm`, the work that `whorl` hands over. */
#include "run.h"

#include <whorl/llvm.h>

void cli_guard_driver(const Cli *cli)
{
    (void)cli;
}

void cli_need_llvm(const Cli *cli)
{
    (void)cli;
}

WhorlStatus cli_read_llvm(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module)
{
    WhorlLlvmReadOptions options = {sizeof options, cli_env(cli), cli_value(cli, "--spirv-ext")};
    return whorl_llvm_read(context, input, &options, module);
}

WhorlStatus cli_write_llvm(const Cli *cli, const WhorlModule *module, WhorlForm form, WhorlSink sink)
{
    WhorlLlvmWriteOptions options = {.size = sizeof options, .bitcode = form == WHORL_FORM_LLVM_BITCODE};
    return whorl_llvm_write(cli->context, module, &options, sink);
}
