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
        size += is_flag(&cli->given[i], "--spirv-ext") ? strlen(cli->given[i].value) + 1 : 0;
    if (size == 1)
        return NULL;
    char *list = cli_allocate(cli, size, 1), *end = list;
    for (int i = 0; i < cli->given_count; i++)
        if (is_flag(&cli->given[i], "--spirv-ext"))
            end = stpcpy(stpcpy(end, cli->given[i].value), ",");
    *end = '\0';
    return list;
}

/* A command of one input reads and writes LLVM IR at most once each. A leak checker would take that for a leak. */
static uint64_t promise_to_exit(const Cli *cli)
{
#ifdef WHORL_SANITIZED
    (void)cli;
    return 0;
#else
    return cli->command->max_files == 1 ? WHORL_LLVM_EXITS_SOON : 0;
#endif
}

WhorlStatus cli_read_llvm(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module)
{
    WhorlLlvmReadOptions options = {sizeof options, cli_env(cli), extension_list(cli), promise_to_exit(cli)};
    return whorl_llvm_read(context, input, &options, module);
}

WhorlStatus cli_write_llvm(const Cli *cli, const WhorlModule *module, WhorlForm form, WhorlSink sink)
{
    WhorlLlvmWriteOptions options = {.size = sizeof options, .bitcode = form == WHORL_FORM_LLVM_BITCODE};
    bool is_validated = strcmp(cli->command->name, "convert") == 0 && !cli_flag(cli, "--no-validate");
    options.promises = promise_to_exit(cli) | (is_validated ? WHORL_LLVM_VALIDATED : 0);
    return whorl_llvm_write(cli->context, module, &options, sink);
}
