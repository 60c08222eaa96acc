/* In `whorl`, all that needs LLVM runs in `whorl-llvm`, which lies beside it. Loading LLVM takes longer than most jobs
 * do, and its readers crash on damaged IR: here that becomes a message and status 1. */
#define _GNU_SOURCE /* memfd_create */
#include "run.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const bool cli_has_llvm = false;

static const char helper_name[] = "whorl-llvm";

static void find_helper(const Cli *cli, char path[PATH_MAX])
{
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - sizeof helper_name);
    while (size > 0 && path[size - 1] != '/')
        size--;
    memcpy(path + (size > 0 ? size : 0), helper_name, sizeof helper_name);
    if (size > 0 && access(path, X_OK) != 0)
        cli_fail(cli, NULL,
                 "LLVM IR, running and pictures need %s, which is missing: install LLVM 22 (Debian's llvm-22-dev, "
                 "libsleef-dev and libpng-dev) and build whorl again",
                 path);
}

/* Puts an input's bytes where the helper will look for them. */
static void pass_drained(const Cli *cli, const DrainedInput *drained)
{
    int file = memfd_create(helper_name, 0);
    bool passed = file >= 0;
    for (size_t done = 0; passed && done < drained->input.size;) {
        ssize_t count = pwrite(file, (const char *)drained->input.data + done, drained->input.size - done, (off_t)done);
        passed = count > 0;
        done += (size_t)count;
    }
    bool is_standard = strcmp(drained->path, "-") == 0;
    if (!passed || (is_standard && dup2(file, STDIN_FILENO) < 0))
        cli_fail(cli, drained->input.name, "cannot pass it to %s: %s", helper_name, strerror(errno));
    for (char **word = cli->arguments; *word && !is_standard; word++)
        *word = *word == drained->path ? cli_format(cli, "/proc/self/fd/%d", file) : *word;
}

static _Noreturn void hand_over(const Cli *cli)
{
    char path[PATH_MAX];
    find_helper(cli, path);
    for (const DrainedInput *drained = cli_drained_inputs(); drained; drained = drained->earlier)
        pass_drained(cli, drained);
    ChildEnd end;
    if (!cli_fork(cli, &end))
        cli_exit_as(cli, end, helper_name, "the input may be damaged");
    execvp(path, cli->arguments);
    cli_fail(cli, NULL, "cannot start %s: %s", path, strerror(errno));
}

void cli_guard_driver(const Cli *cli)
{
    ChildEnd end;
    if (!cli_fork(cli, &end))
        cli_exit_as(cli, end, "the driver", "--device cpu --check may tell why");
}

void cli_need_llvm(const Cli *cli)
{
    hand_over(cli);
}

WhorlStatus cli_read_llvm(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module)
{
    (void)context, (void)input, (void)module;
    hand_over(cli);
}

WhorlStatus cli_write_llvm(const Cli *cli, WhorlContext *context, const WhorlModule *module, WhorlSink sink)
{
    (void)context, (void)module, (void)sink;
    hand_over(cli);
}

WhorlArray cli_read_png(const Cli *cli, WhorlInput input)
{
    (void)input;
    hand_over(cli);
}

void cli_write_png(const Cli *cli, const WhorlArray *picture, const char *path)
{
    (void)picture, (void)path;
    hand_over(cli);
}

int cli_run_on_cpu(Run *run)
{
    hand_over(run->cli);
}

int cli_compile_object(Cli *cli)
{
    hand_over(cli);
}
