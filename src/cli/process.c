/* Child processes for work that may crash. None outlives the command. */
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void cli_on_signal(int number, void (*handler)(int))
{
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = (int)SA_RESETHAND};
    if (sigaction(number, &action, &old) == 0 && old.sa_handler != SIG_DFL)
        sigaction(number, &old, NULL);
}

static volatile sig_atomic_t child;

/* Told to end, the command lets its child remove its temporary files first. */
static void pass_on(int number)
{
    kill(child, number);
    waitpid(child, NULL, 0);
    (void)raise(number);
}

static ChildEnd wait_for_child(const Cli *cli)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction before[sizeof signals / sizeof *signals];
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        sigaction(signals[i], NULL, &before[i]);
        cli_on_signal(signals[i], pass_on);
    }
    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            cli_fail(cli, NULL, "cannot wait for a process: %s", strerror(errno));
    }
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &before[i], NULL);
    return (ChildEnd){WIFEXITED(status) && WEXITSTATUS(status) <= EXIT_BAD_USAGE ? WEXITSTATUS(status) : EXIT_BAD_DATA,
                      WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE ? WTERMSIG(status) : 0};
}

bool cli_fork(const Cli *cli, ChildEnd *end)
{
    /* A caller that ignores SIGCHLD passes that on, and the child's status would be lost. */
    (void)signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    child = fork();
    if (child < 0)
        cli_fail(cli, NULL, "cannot start a process: %s", strerror(errno));
    if (child > 0) {
        *end = wait_for_child(cli);
        return false;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _Exit(EXIT_BAD_DATA);
    return true;
}

void cli_exit_as(const Cli *cli, ChildEnd end, const char *name, const char *suspicion)
{
    if (end.signal)
        cli_fail(cli, cli->file_count == 1 ? cli->files[0] : NULL, "%s crashed (%s); %s", name, strsignal(end.signal),
                 suspicion);
    exit(end.status);
}
