/* Writing a file so that any failure leaves the old one whole: the bytes go to a temporary file beside it, which takes
 * its place at the end. Devices, pipes and open descriptors cannot be replaced, and are written directly. Nothing is
 * opened before there is something to write.
 *
 * Replacing a small file costs more than making its bytes, and most of a rebuild's outputs are as they were. So an old
 * file that holds the same bytes stays, and only gets the time of day. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_TEMPORARY_NAMES = 100, PERMISSIONS = 0777, LARGEST_COMPARED = 64 << 10 };

struct Output {
    Output *earlier;
    const char *path; /* NULL once it is closed. */
    int file, error;
    bool is_inherited; /* The file is a descriptor of the caller's. */
    atomic_bool has_temporary;
    bool is_found, replaces; /* `target` is known; it is a regular file, which `old` describes. */
    struct stat old;
    WhorlInput old_bytes; /* While all that was written, which is `matched` bytes, is their start. */
    size_t matched;
    char target[PATH_MAX], temporary[PATH_MAX + 32];
};

/* All that there are, for the signal handler. */
static Output *_Atomic outputs;

void cli_remove_temporaries(void)
{
    for (const Output *output = outputs; output; output = output->earlier) {
        if (output->has_temporary)
            unlink(output->temporary);
    }
}

static void die_of_signal(int number)
{
    cli_remove_temporaries();
    (void)raise(number);
}

static void remove_temporaries_at_any_end(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGABRT, SIGSEGV, SIGBUS};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        cli_on_signal(signals[i], die_of_signal);
    (void)atexit(cli_remove_temporaries);
}

static size_t folder_size(const char *path)
{
    return (size_t)(cli_base_name(path) - path);
}

/* The number in /dev/fd/3 and the like, or -1. */
static int descriptor_named(const char *path)
{
    static const char folders[][16] = {"/dev/fd/", "/proc/self/fd/"};
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        const char *rest = cli_after(path, folders[i]);
        uint64_t number;
        if (rest && cli_take_number(&rest, INT_MAX, &number) && !*rest)
            return (int)number;
    }
    return -1;
}

/* A link such as /proc/12/fd/3 stands for an open file, whose name may be gone or by now another's. */
static bool names_open_file(const char *path)
{
    const char *folder = strstr(path, "/fd/");
    return (cli_after(path, "/proc/") || cli_after(path, "/dev/fd/")) && folder &&
           cli_after(folder, "/fd/") == cli_base_name(path);
}

/* Finds the name to replace, so that a symbolic link stays one. */
static bool follow_links(Output *output)
{
    char link[PATH_MAX];
    size_t kept = 0;
    ssize_t size = (ssize_t)strlen(output->path);
    for (int i = 0; i < MAX_LINKS && kept + (size_t)size < PATH_MAX; i++) {
        memcpy(output->target + kept, i ? link : output->path, (size_t)size);
        output->target[kept + (size_t)size] = '\0';
        size = names_open_file(output->target) ? 0 : readlink(output->target, link, sizeof link);
        if (size <= 0)
            return true;
        kept = link[0] == '/' ? 0 : folder_size(output->target);
    }
    errno = kept + (size_t)size < PATH_MAX ? ELOOP : ENAMETOOLONG;
    return false;
}

/* As far as the user's rights and the file system allow: only root can give a file away. */
static void copy_owner_and_mode(int file, const struct stat *old)
{
    bool has_group = fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    (void)has_group;
    (void)fchmod(file, old->st_mode & PERMISSIONS);
}

static int open_temporary(Output *output)
{
    static pthread_once_t arranged = PTHREAD_ONCE_INIT;
    static atomic_uint serial;
    pthread_once(&arranged, remove_temporaries_at_any_end);
    for (int i = 0; i < MAX_TEMPORARY_NAMES; i++) {
        (void)snprintf(output->temporary, sizeof output->temporary, "%.*s.whorl-%ld-%u",
                       (int)folder_size(output->target), output->target, (long)getpid(), serial++);
        int file = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, output->replaces ? 0600 : 0666);
        output->has_temporary = file >= 0;
        if (file >= 0 && output->replaces)
            copy_owner_and_mode(file, &output->old);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

/* Opens what is written directly, and reads a small file that is to be replaced. False if it cannot be written. */
static bool find_target(Output *output)
{
    output->file = descriptor_named(output->path);
    if (output->file < 0 && !follow_links(output))
        return false;
    if (output->file < 0 && names_open_file(output->target))
        output->file = descriptor_named(output->target);
    output->is_inherited = output->file >= 0;
    if (output->is_inherited || stat(output->target, &output->old) != 0)
        return true;
    if (!S_ISREG(output->old.st_mode) || names_open_file(output->target)) {
        output->file = open(output->target, O_WRONLY | O_TRUNC | O_CLOEXEC);
        return output->file >= 0;
    }
    output->replaces = true;
    if (output->old.st_size < LARGEST_COMPARED && cli_open_input(output->target, &output->old_bytes) != 0)
        output->old_bytes = (WhorlInput){0};
    return access(output->target, W_OK) == 0;
}

static bool ensure_found(Output *output)
{
    if (!output->is_found && !find_target(output))
        output->error = errno;
    output->is_found = true;
    return !output->error;
}

static void write_all(Output *output, const char *next, size_t size)
{
    while (size && !output->error) {
        ssize_t count = write(output->file, next, size);
        if (count >= 0) {
            next += count;
            size -= (size_t)count;
        } else if (errno != EINTR) {
            output->error = errno;
        }
    }
}

static void ensure_open(Output *output)
{
    if (!ensure_found(output) || output->file >= 0)
        return;
    output->file = open_temporary(output);
    output->error = output->file < 0 ? errno : 0;
    write_all(output, output->old_bytes.data, output->matched);
}

static bool is_as_before(const Output *output)
{
    return output->file < 0 && output->old_bytes.data;
}

static bool write_output(void *user, const void *bytes, size_t size)
{
    Output *output = user;
    if (ensure_found(output) && is_as_before(output) && size <= output->old_bytes.size - output->matched &&
        (!size || memcmp((const char *)output->old_bytes.data + output->matched, bytes, size) == 0)) {
        output->matched += size;
        return true;
    }
    ensure_open(output);
    write_all(output, bytes, size);
    return !output->error;
}

Output *cli_new_output(const Cli *cli)
{
    Output *output = cli_allocate(cli, 1, sizeof *output);
    output->earlier = outputs;
    outputs = output;
    return output;
}

WhorlSink cli_open_output(Output *output, const char *path)
{
    output->path = path;
    output->file = -1;
    output->error = 0;
    output->is_found = output->replaces = false;
    output->old_bytes = (WhorlInput){0};
    output->matched = 0;
    return (WhorlSink){write_output, output};
}

int cli_close_output(Output *output, bool keep)
{
    bool stays = keep && ensure_found(output) && is_as_before(output) && output->matched == output->old_bytes.size &&
                 utimensat(AT_FDCWD, output->target, NULL, 0) == 0;
    if (keep && !stays)
        ensure_open(output);
    cli_close_input(output->old_bytes);
    if (output->file >= 0 && !output->is_inherited && close(output->file) != 0 && !output->error)
        output->error = errno;
    if (output->has_temporary && keep && !output->error && rename(output->temporary, output->target) != 0)
        output->error = errno;
    if (output->has_temporary && (!keep || output->error))
        unlink(output->temporary);
    output->has_temporary = false;
    output->path = NULL;
    return output->error;
}

void cli_output_error(const Cli *cli, const char *path, int error)
{
    cli_error(cli, strcmp(path, "-") == 0 ? "<stdout>" : path, "cannot write: %s", strerror(error));
}

static void require_written(const Cli *cli, const char *path, int error)
{
    if (error) {
        cli_output_error(cli, path, error);
        exit(EXIT_BAD_DATA);
    }
}

WhorlSink cli_output(const Cli *cli, const char *path)
{
    if (!*path)
        cli_usage_error(cli, "the output's name is empty");
    Output *output = outputs;
    return cli_open_output(output && !output->path ? output : cli_new_output(cli), path);
}

void cli_check_output(const Cli *cli)
{
    for (const Output *output = outputs; output; output = output->earlier)
        require_written(cli, output->path, output->path ? output->error : 0);
}

void cli_commit(const Cli *cli)
{
    cli_check_output(cli);
    for (Output *output = outputs; output; output = output->earlier) {
        const char *path = output->path;
        require_written(cli, path, path ? cli_close_output(output, true) : 0);
    }
}

int cli_finish_printing(const Cli *cli)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(cli, "<stdout>", "cannot write: %s", strerror(errno));
    return 0;
}
