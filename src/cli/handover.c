/* In `whorl`, all that needs LLVM runs in `whorl-llvm`, which lies beside it. Loading LLVM takes longer than most jobs
 * do, and its readers crash on damaged IR: here that becomes a message and status 1. */
#include "run.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static const char helper_name[] = "whorl-llvm";

static void find_helper(const Cli *cli, char path[PATH_MAX])
{
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - sizeof helper_name);
    while (size > 0 && path[size - 1] != '/')
        size--;
    memcpy(path + (size > 0 ? size : 0), helper_name, sizeof helper_name);
    if (size > 0 && access(path, X_OK) != 0)
        cli_fail(cli, NULL,
                 "LLVM IR and running need %s, which is missing: install LLVM 22 (Debian's llvm-22-dev and "
                 "libsleef-dev) and build whorl again",
                 path);
}

/* The child may stop reading at any point, and its status then says why. */
static void feed(int pipe_end, WhorlInput input)
{
    (void)signal(SIGPIPE, SIG_IGN);
    for (size_t done = 0; done < input.size;) {
        ssize_t count = write(pipe_end, (const char *)input.data + done, input.size - done);
        if (count < 0 && errno != EINTR)
            break;
        done += count > 0 ? (size_t)count : 0;
    }
    close(pipe_end);
}

static pid_t start_helper(const Cli *cli)
{
    char path[PATH_MAX];
    find_helper(cli, path);
    WhorlInput drained;
    const char *drained_path = cli_drained_input(cli, &drained);
    int ends[2];
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (!error && drained_path) {
        for (char **word = cli->arguments; *word; word++)
            *word = *word == drained_path ? "-" : *word;
        error = pipe(ends) != 0 ? errno : posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
        error = error ? error : posix_spawn_file_actions_addclose(&actions, ends[1]);
    }
    pid_t child;
    if (!error)
        error = posix_spawnp(&child, path, &actions, NULL, cli->arguments, environ);
    if (error)
        cli_fail(cli, NULL, "cannot start %s: %s", path, strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    if (drained_path) {
        close(ends[0]);
        feed(ends[1], drained);
    }
    return child;
}

static volatile sig_atomic_t helper;

static void pass_on(int number)
{
    kill(helper, number);
    (void)raise(number);
}

/* The helper must not outlive a command that is told to end. */
static void pass_on_signals(pid_t child)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    helper = child;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction old, action = {.sa_handler = pass_on, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(signals[i], &action, &old) == 0 && old.sa_handler != SIG_DFL)
            sigaction(signals[i], &old, NULL);
    }
}

static _Noreturn void exit_as(const Cli *cli, pid_t child, const char *name, const char *suspicion)
{
    pass_on_signals(child);
    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            cli_fail(cli, NULL, "cannot wait for %s: %s", name, strerror(errno));
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
        cli_fail(cli, cli->file_count == 1 ? cli->files[0] : NULL, "%s crashed (%s); %s", name,
                 strsignal(WTERMSIG(status)), suspicion);
    exit(WIFEXITED(status) && WEXITSTATUS(status) <= EXIT_BAD_USAGE ? WEXITSTATUS(status) : EXIT_BAD_DATA);
}

static _Noreturn void hand_over(const Cli *cli)
{
    exit_as(cli, start_helper(cli), helper_name, "the input may be damaged");
}

void cli_guard_driver(const Cli *cli)
{
    pid_t child = fork();
    if (child < 0)
        cli_fail(cli, NULL, "cannot start a process for the driver: %s", strerror(errno));
    if (child > 0)
        exit_as(cli, child, "the driver", "--device cpu --check may tell why");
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

WhorlStatus cli_write_llvm(const Cli *cli, const WhorlModule *module, WhorlForm form, WhorlSink sink)
{
    (void)module, (void)form, (void)sink;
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
