/* One task on many files, on all cores. Each file's diagnostics are kept until the end and then printed in order, so
 * the output does not depend on the threads, and an input of LLVM IR can still send the whole command to whorl-llvm. */
#define _DEFAULT_SOURCE /* DT_DIR */
#include "cli.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <whorl/limits.h>

enum { PROGRESS_MILLISECONDS = 100 };

typedef struct Item {
    const char *path;
    WhorlInput stream; /* A pipe's bytes, which the main thread has read. */
    int error;         /* An errno. */
    bool failed, needs_llvm;
    WhorlBuffer *said;
} Item;

typedef struct Batch {
    Cli *cli;
    InputTask *task;
    const void *data;
    Item *items;
    size_t count, capacity;
    atomic_size_t next;
} Batch;

static Item *add_item(Batch *batch, const char *path, int error)
{
    if (batch->count == batch->capacity) {
        batch->capacity *= 2;
        Item *grown = cli_allocate(batch->cli, batch->capacity, sizeof *grown);
        batch->items = memcpy(grown, batch->items, batch->count * sizeof *grown);
    }
    batch->items[batch->count] = (Item){.path = path, .error = error};
    return &batch->items[batch->count++];
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Adds each .spv file below a folder. Links to folders are not followed, so the longest path bounds the recursion. */
static void add_folder(Batch *batch, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0) {
        add_item(batch, folder, errno);
        return;
    }
    for (int index = 0; index < count; free(entries[index++])) {
        const char *name = entries[index]->d_name, *extension = strrchr(name, '.');
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        size_t size = strlen(folder) + strlen(name) + 2;
        char *path = cli_allocate(batch->cli, size, 1);
        (void)snprintf(path, size, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
        struct stat facts;
        unsigned char type = entries[index]->d_type;
        if (type == DT_DIR || (type == DT_UNKNOWN && lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
            add_folder(batch, path);
        else if (extension && strcmp(extension, ".spv") == 0 &&
                 (type == DT_REG || (stat(path, &facts) == 0 && S_ISREG(facts.st_mode))))
            add_item(batch, path, 0);
    }
    free((void *)entries);
}

static void add_argument(Batch *batch, const char *path)
{
    struct stat facts = {0};
    if (strcmp(path, "-") != 0 && stat(path, &facts) != 0)
        add_item(batch, path, errno);
    else if (S_ISDIR(facts.st_mode))
        add_folder(batch, path);
    else if (S_ISREG(facts.st_mode))
        add_item(batch, path, 0);
    else
        add_item(batch, path, 0)->stream = cli_input(batch->cli, path);
}

static void keep_diagnostics(Item *item, const WhorlContext *context, WhorlDiagnosticStyle style)
{
    item->said = whorl_buffer_new(context);
    if (!item->said || whorl_render_diagnostics(context, style, whorl_buffer_sink(item->said)) != WHORL_OK)
        item->error = ENOMEM;
}

/* `may_use_llvm` is only for the main thread, once the others have ended. */
static void run_item(const Batch *batch, Item *item, WhorlContext *context, bool may_use_llvm)
{
    WhorlInput input = item->stream;
    if (!item->error && !input.name)
        item->error = cli_open_input(item->path, &input);
    if (item->error)
        return;
    item->needs_llvm = !may_use_llvm && is_llvm_form(whorl_form_of(input));
    if (!item->needs_llvm) {
        item->failed = batch->task(batch->cli, context, input, batch->data) != WHORL_OK;
        if (whorl_diagnostic_count(context))
            keep_diagnostics(item, context, batch->cli->style);
    }
    if (!item->stream.name)
        cli_close_input(input);
}

static void *work(void *shared)
{
    Batch *batch = shared;
    /* With no memory for a context, the other threads take this one's share. */
    WhorlContext *context = whorl_context_new(NULL);
    if (!context)
        return NULL;
    whorl_context_set_max_errors(context, batch->cli->max_errors);
    for (size_t index; (index = batch->next++) < batch->count;)
        run_item(batch, &batch->items[index], context, false);
    whorl_context_free(context);
    return NULL;
}

double cli_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void work_and_show_progress(Batch *batch)
{
    bool shows = batch->count > 1 && batch->cli->style != WHORL_DIAGNOSTICS_JSON && isatty(STDERR_FILENO);
    bool shown = false;
    double last = shows ? cli_milliseconds() : 0;
    for (size_t index; (index = batch->next++) < batch->count;) {
        if (shows && cli_milliseconds() - last >= PROGRESS_MILLISECONDS) {
            (void)fprintf(stderr, "\r%zu of %zu files", index, batch->count);
            last = cli_milliseconds();
            shown = true;
        }
        run_item(batch, &batch->items[index], batch->cli->context, false);
    }
    if (shown)
        (void)fputs("\r\033[K", stderr);
}

static void run_items(Batch *batch)
{
    size_t wanted = (size_t)cli_number(batch->cli, "-j", 0, WHORL_MAX_THREADS), started = 0;
    if (wanted == 0)
        wanted = batch->count > 1 ? (size_t)labs(sysconf(_SC_NPROCESSORS_ONLN)) : 1;
    pthread_t *threads = cli_allocate(batch->cli, wanted, sizeof *threads);
    while (started + 1 < wanted && started + 1 < batch->count &&
           pthread_create(&threads[started], NULL, work, batch) == 0)
        started++;
    work_and_show_progress(batch);
    while (started)
        pthread_join(threads[--started], NULL);
    for (Item *item = batch->items; item < batch->items + batch->count; item++) {
        if (item->needs_llvm)
            run_item(batch, item, batch->cli->context, true);
    }
}

int cli_each_input(Cli *cli, InputTask *task, const void *data)
{
    Batch batch = {cli, task, data, .items = cli_allocate(cli, 1, sizeof(Item)), .capacity = 1};
    if (cli->file_count == 0)
        add_argument(&batch, "-");
    for (int index = 0; index < cli->file_count; index++)
        add_argument(&batch, cli->files[index]);
    run_items(&batch);

    size_t failures = 0;
    for (const Item *item = batch.items; item < batch.items + batch.count; item++) {
        if (item->said)
            (void)fwrite(whorl_buffer_data(item->said), 1, whorl_buffer_size(item->said), stderr);
        whorl_buffer_free(item->said);
        if (item->error)
            cli_input_error(cli, item->path, item->error);
        failures += item->failed || item->error;
    }
    if (failures && batch.count > 1 && cli->style != WHORL_DIAGNOSTICS_JSON)
        (void)fprintf(stderr, "%zu of %zu files failed\n", failures, batch.count);
    return failures ? EXIT_BAD_DATA : 0;
}
