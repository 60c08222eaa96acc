/* --timeout, as one deadline for reading, compiling and every dispatch. A dispatch stops by itself. Nothing can stop
 * LLVM or a driver's compiler, so there a timer ends the process. */
#include "run.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

/* For a dispatch to stop, before the timer takes it for stuck. */
enum { GRACE_MILLISECONDS = 1000 };

/* Rendered beforehand, for the signal handler. */
static WhorlInput message;

static void end_process(int number)
{
    (void)number;
    cli_remove_temporaries();
    ssize_t written = write(STDERR_FILENO, message.data, message.size);
    (void)written;
    _Exit(EXIT_BAD_DATA);
}

/* 0 stops the timer. */
static void set_timer(uint64_t milliseconds)
{
    struct timeval wait = {(time_t)(milliseconds / 1000), (suseconds_t)(milliseconds % 1000 * 1000)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = wait}, NULL);
}

void cli_start_timeout(Run *run)
{
    const Cli *cli = run->cli;
    if (!run->timeout_ms)
        return;
    const char *text = cli_format(cli, "timeout: it was not compiled and run within %s s", cli_value(cli, "--timeout"));
    WhorlBuffer *rendered = cli_buffer(cli);
    if (whorl_render_error(cli->context, cli->files[0], text, cli->style, whorl_buffer_sink(rendered)))
        cli_fail(cli, NULL, "out of memory");
    message = (WhorlInput){whorl_buffer_data(rendered), whorl_buffer_size(rendered)};
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_process}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    run->deadline_ms = cli_milliseconds() + (double)run->timeout_ms;
    set_timer(run->timeout_ms);
}

void cli_limit_dispatch(Run *run)
{
    if (!run->timeout_ms)
        return;
    double left = run->deadline_ms - cli_milliseconds();
    if (left <= 0)
        end_process(SIGALRM);
    run->dispatch.timeout_ms = (uint64_t)left + 1;
    set_timer(run->dispatch.timeout_ms + GRACE_MILLISECONDS);
}

void cli_end_timeout(const Run *run)
{
    if (run->timeout_ms)
        set_timer(0);
}
