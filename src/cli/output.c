/* Writing a file so that any failure leaves the old one whole: the bytes go to a temporary file beside it, which takes
 * its place at the end. Devices and pipes cannot be replaced, and are written directly. Nothing is opened before there
 * is something to write. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_TEMPORARY_NAMES = 100 };

/* Global, for the signal handler. */
static struct {
    const char *path;
    int file, error;
    char target[PATH_MAX], temporary[PATH_MAX + 32];
    volatile sig_atomic_t has_temporary;
} output;

static void remove_temporary(void)
{
    if (output.has_temporary)
        unlink(output.temporary);
}

static void die_of_signal(int number)
{
    remove_temporary();
    (void)raise(number);
}

static void remove_temporary_at_any_end(void)
{
    static bool arranged;
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS};
    for (size_t i = 0; !arranged && i < sizeof signals / sizeof *signals; i++) {
        struct sigaction old, action = {.sa_handler = die_of_signal, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(signals[i], &action, &old) == 0 && old.sa_handler != SIG_DFL)
            sigaction(signals[i], &old, NULL);
    }
    arranged = arranged || atexit(remove_temporary) == 0;
}

static size_t folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Finds the name to replace, so that a symbolic link stays one. */
static bool follow_links(void)
{
    char link[PATH_MAX];
    size_t kept = 0;
    ssize_t size = (ssize_t)strlen(output.path);
    for (int i = 0; i < MAX_LINKS && kept + (size_t)size < PATH_MAX; i++) {
        memcpy(output.target + kept, i ? link : output.path, (size_t)size);
        output.target[kept + (size_t)size] = '\0';
        size = readlink(output.target, link, sizeof link);
        if (size <= 0)
            return true;
        kept = link[0] == '/' ? 0 : folder_size(output.target);
    }
    errno = ENAMETOOLONG;
    return false;
}

static int open_temporary(const struct stat *old)
{
    if (!follow_links() || (old && access(output.target, W_OK) != 0))
        return -1;
    remove_temporary_at_any_end();
    for (int i = 0; i < MAX_TEMPORARY_NAMES; i++) {
        (void)snprintf(output.temporary, sizeof output.temporary, "%.*s.whorl-%ld-%d", (int)folder_size(output.target),
                       output.target, (long)getpid(), i);
        int file = open(output.temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        output.has_temporary = file >= 0;
        if (file >= 0 && old)
            (void)fchmod(file, old->st_mode & 0777); /* Some file systems have no modes. */
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

static bool is_standard_output(void)
{
    return strcmp(output.path, "-") == 0 || strcmp(output.path, "/dev/stdout") == 0;
}

static bool ensure_open(void)
{
    if (output.file >= 0 || output.error)
        return !output.error;
    struct stat old;
    if (is_standard_output())
        output.file = STDOUT_FILENO;
    else if (stat(output.path, &old) != 0)
        output.file = open_temporary(NULL);
    else
        output.file = S_ISREG(old.st_mode) ? open_temporary(&old) : open(output.path, O_WRONLY | O_CLOEXEC);
    output.error = output.file < 0 ? errno : 0;
    return !output.error;
}

static bool write_output(void *user, const void *bytes, size_t size)
{
    (void)user;
    for (const char *next = bytes, *end = next + size; ensure_open() && next < end;) {
        ssize_t count = write(output.file, next, (size_t)(end - next));
        if (count >= 0)
            next += count;
        else if (errno != EINTR)
            output.error = errno;
    }
    return !output.error;
}

WhorlSink cli_output(const Cli *cli, const char *path)
{
    if (!*path)
        cli_usage_error(cli, "the output's name is empty");
    output.path = path;
    output.file = -1;
    return (WhorlSink){write_output, NULL};
}

void cli_check_output(const Cli *cli)
{
    if (output.error)
        cli_fail(cli, is_standard_output() ? "<stdout>" : output.path, "cannot write: %s", strerror(output.error));
}

int cli_finish_printing(const Cli *cli)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(cli, "<stdout>", "cannot write: %s", strerror(errno));
    return 0;
}

void cli_commit(const Cli *cli)
{
    if (ensure_open() && !is_standard_output() &&
        (close(output.file) != 0 || (output.has_temporary && rename(output.temporary, output.target) != 0)))
        output.error = errno;
    cli_check_output(cli);
    output.has_temporary = false;
}
