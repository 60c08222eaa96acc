/* In `whorl-llvm`, the work that `whorl` hands over. */
#include "run.h"

#include <string.h>
#include <whorl/llvm.h>

void cli_guard_driver(const Cli *cli)
{
    (void)cli;
}

void cli_need_llvm(const Cli *cli)
{
    (void)cli;
}

/* Several --spirv-ext flags add up. */
static const char *extension_list(const Cli *cli)
{
    size_t size = 1;
    for (int i = 0; i < cli->given_count; i++)
        size += strcmp(cli->given[i].flag->name, "--spirv-ext") == 0 ? strlen(cli->given[i].value) + 1 : 0;
    if (size == 1)
        return NULL;
    char *list = cli_allocate(cli, size, 1), *end = list;
    for (int i = 0; i < cli->given_count; i++)
        if (strcmp(cli->given[i].flag->name, "--spirv-ext") == 0)
            end = stpcpy(stpcpy(end, cli->given[i].value), ",");
    *end = '\0';
    return list;
}

WhorlStatus cli_read_llvm(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module)
{
    WhorlLlvmReadOptions options = {sizeof options, cli_env(cli), extension_list(cli)};
    return whorl_llvm_read(context, input, &options, module);
}

WhorlStatus cli_write_llvm(const Cli *cli, const WhorlModule *module, WhorlForm form, WhorlSink sink)
{
    WhorlLlvmWriteOptions options = {.size = sizeof options, .bitcode = form == WHORL_FORM_LLVM_BITCODE};
    return whorl_llvm_write(cli->context, module, &options, sink);
}
