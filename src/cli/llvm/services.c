/* In `whorl-llvm`, the work that `whorl` hands over. */
#include "run.h"

#include <string.h>
#include <whorl/llvm.h>

const bool cli_has_llvm = true;

void cli_guard_driver(const Cli *cli)
{
    (void)cli;
}

void cli_need_llvm(const Cli *cli)
{
    (void)cli;
}

static bool runs_on_cpu(const Cli *cli)
{
    return strcmp(cli->command->name, "compile") == 0 ||
           (strcmp(cli->command->name, "run") == 0 && strcmp(cli_value_or(cli, "--device", "cpu"), "cpu") == 0);
}

/* Several --spirv-ext flags add up. On the CPU a trap must stop the run, and so has to become an OpAbortKHR. */
static const char *extension_list(const Cli *cli)
{
    const char *list = runs_on_cpu(cli) ? "+SPV_KHR_abort," : NULL;
    EACH_GIVEN(given, cli) {
        if (is_flag(given, "--spirv-ext"))
            list = cli_format(cli, "%s%s,", list ? list : "", given->value);
    }
    return list;
}

/* A command of one input reads and writes LLVM IR at most once each. A leak checker would take that for a leak. */
static uint64_t promise_to_exit(const Cli *cli)
{
#ifdef WHORL_SANITIZED
    (void)cli;
    return 0;
#else
    bool takes_folders = cli_flag(cli, "--out-dir") || strcmp(cli->command->name, "val") == 0;
    return cli->file_count == 1 && !takes_folders ? WHORL_LLVM_EXITS_SOON : 0;
#endif
}

WhorlStatus cli_read_llvm(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module)
{
    WhorlLlvmReadOptions options =
        cli->llvm_reading ? *cli->llvm_reading : (WhorlLlvmReadOptions){sizeof options, cli_env(cli)};
    options.extensions = extension_list(cli);
    options.dump = cli_flag(cli, "--dump-lir") ? cli_standard_error() : (WhorlSink){0};
    options.promises = promise_to_exit(cli);
    return whorl_llvm_read(context, input, &options, module);
}

WhorlStatus cli_write_llvm(const Cli *cli, WhorlContext *context, const WhorlModule *module, WhorlSink sink)
{
    WhorlLlvmWriteOptions options = {.size = sizeof options};
    bool is_validated = strcmp(cli->command->name, "convert") == 0 && !cli_flag(cli, "--no-validate");
    options.promises = promise_to_exit(cli) | (is_validated ? WHORL_LLVM_VALIDATED : 0);
    return whorl_llvm_write(context, module, &options, sink);
}
