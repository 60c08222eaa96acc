/* One task on one file, or on many on all cores. Each file's diagnostics are kept until the end and then printed in
 * order, so the output does not depend on the threads.
 *
 * An input of LLVM IR sends the whole command to whorl-llvm, which starts afresh. So a task that writes files begins
 * only once all inputs are known to need no LLVM: an output may be its own input.
 *
 * LLVM's readers can crash on damaged IR. So whorl-llvm works in a child, with the files' states in shared memory, and
 * after a crash another child does what is left. */
#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */
#include "batch.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <whorl/limits.h>

enum { PROGRESS_MILLISECONDS = 100 };

typedef struct Batch {
    Cli *cli;
    Task *task; /* NULL while it only looks for LLVM IR. */
    const void *options;
    Items items;
    size_t thread_count;
    atomic_size_t next;
    atomic_bool needs_llvm;
} Batch;

typedef struct Worker {
    Batch *batch;
    pthread_t thread;
    WhorlContext *context;
    Output *output;
    Item *item; /* The one in hand. */
} Worker;

bool cli_step(const Work *work, WhorlStatus status)
{
    /* The output has a better message for a failed write. */
    if (status != WHORL_SINK_FAILED)
        cli_render_diagnostics(work->cli, work->context, work->diagnostics);
    return status == WHORL_OK;
}

static bool keep_diagnostics(void *user, const void *bytes, size_t size)
{
    const Worker *worker = user;
    Item *item = worker->item;
    if (!item->diagnostics)
        item->diagnostics = whorl_buffer_new(worker->context);
    WhorlSink sink = item->diagnostics ? whorl_buffer_sink(item->diagnostics) : (WhorlSink){0};
    if (!sink.write || !sink.write(sink.user, bytes, size))
        item->input_error = ENOMEM;
    return !item->input_error;
}

static void run_task(Worker *worker, Item *item, WhorlInput input)
{
    const Batch *batch = worker->batch;
    Work work = {batch->cli, worker->context, input, {keep_diagnostics, worker}, item->output_path};
    worker->item = item;
    if (item->output_path) {
        cli_make_folders(item->output_path);
        work.form = cli_form_beside(batch->cli, item->output_path, input);
        work.output = cli_open_output(worker->output, item->output_path);
    }
    item->state = ITEM_STARTED;
    item->failed = !batch->task(&work, batch->options);
    if (item->output_path)
        item->output_error = cli_close_output(worker->output, !item->failed);
    item->state = ITEM_DONE;
}

static void run_item(Worker *worker, Item *item)
{
    Batch *batch = worker->batch;
    WhorlInput input = item->stream;
    if (item->state != ITEM_WAITING)
        return;
    if (item_is_readable(item) && !input.name)
        item->input_error = cli_open_input(item->path, &input);
    if (!item_is_readable(item))
        return;
    if (!cli_has_llvm &&
        (is_llvm_form(whorl_form_of(input)) ||
         (item->output_path && cli_form_beside(batch->cli, item->output_path, input) == WHORL_FORM_LLVM_TEXT)))
        batch->needs_llvm = true;
    else if (batch->task)
        run_task(worker, item, input);
    if (!item->stream.name)
        cli_close_input(input);
}

/* NULL when there is no more to do. */
static Item *take_item(Batch *batch)
{
    size_t index = batch->next++;
    return index < batch->items.count && !batch->needs_llvm ? &batch->items.all[index] : NULL;
}

static void *run_items(void *data)
{
    Worker *worker = data;
    for (Item *item; (item = take_item(worker->batch));)
        run_item(worker, item);
    return NULL;
}

double cli_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void run_items_and_show_progress(Worker *worker)
{
    Batch *batch = worker->batch;
    bool shows = batch->items.count > 1 && batch->cli->style != WHORL_DIAGNOSTICS_JSON && isatty(STDERR_FILENO);
    bool shown = false;
    double last = shows ? cli_milliseconds() : 0;
    for (Item *item; (item = take_item(batch));) {
        if (shows && cli_milliseconds() - last >= PROGRESS_MILLISECONDS) {
            (void)fprintf(stderr, "\r%td of %zu files", item - batch->items.all, batch->items.count);
            last = cli_milliseconds();
            shown = true;
        }
        run_item(worker, item);
    }
    if (shown)
        (void)fputs("\r\033[K", stderr);
}

/* The calling thread is the first worker. If another cannot start, the rest take its share. */
static void run_workers(Batch *batch)
{
    Cli *cli = batch->cli;
    size_t count = 1;
    Worker *workers = cli_allocate(cli, batch->thread_count, sizeof *workers);
    workers[0] = (Worker){batch, .context = cli->context, .output = cli_new_output(cli)};
    batch->next = 0;
    if (batch->items.count > 1)
        cli_keep_heap();
    for (; count < batch->thread_count && count < batch->items.count; count++) {
        Worker *worker = &workers[count];
        *worker = (Worker){batch, .context = whorl_context_new(NULL), .output = cli_new_output(cli)};
        if (worker->context)
            whorl_context_set_max_errors(worker->context, cli->max_errors);
        if (!worker->context || pthread_create(&worker->thread, NULL, run_items, worker) != 0) {
            whorl_context_free(worker->context);
            break;
        }
    }
    run_items_and_show_progress(&workers[0]);
    while (--count) {
        pthread_join(workers[count].thread, NULL);
        whorl_context_free(workers[count].context);
    }
    if (batch->needs_llvm)
        cli_need_llvm(cli);
}

/* Returns whether the child ended in the middle of a file. With several threads it is not known which file was the
 * cause, so theirs wait again, for one thread. The child's diagnostics are gone, so the files that failed do too; and
 * as it died it removed the temporary files, which another thread may just have been about to rename. */
static bool recover(Batch *batch)
{
    bool crashed = false;
    EACH_ITEM(item, batch->items) {
        crashed |= item->state == ITEM_STARTED;
        if (item->state == ITEM_STARTED && batch->thread_count == 1)
            item->state = ITEM_CRASHED;
        else if (item->state == ITEM_STARTED || (item->state == ITEM_DONE && (item->failed || item->output_error)))
            item->state = ITEM_WAITING;
        item->diagnostics = NULL;
    }
    batch->thread_count = 1;
    return crashed;
}

/* Returns only in a child. */
static void guard_against_crashes(Batch *batch)
{
    size_t size = batch->items.count * sizeof(Item);
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        cli_fail(batch->cli, NULL, "out of memory");
    batch->items.all = memcpy(shared, batch->items.all, size);
    for (ChildEnd end; !cli_fork(batch->cli, &end);) {
        if (!recover(batch))
            cli_exit_as(batch->cli, end, "LLVM", "an input may be damaged");
    }
}

/* Returns whether the item failed. */
static bool report_item(const Cli *cli, const Item *item)
{
    if (item->diagnostics)
        (void)fwrite(whorl_buffer_data(item->diagnostics), 1, whorl_buffer_size(item->diagnostics), stderr);
    whorl_buffer_free(item->diagnostics);
    if (item->is_empty_folder)
        cli_warn(cli, item->path, "there is no .spv file below this folder");
    if (item->state == ITEM_CRASHED)
        cli_error(cli, item->path, "whorl-llvm crashed; the input may be damaged");
    if (item->input_error)
        cli_input_error(cli, item->path, item->input_error);
    if (item->output_error)
        cli_output_error(cli, item->output_path, item->output_error);
    return item->failed || item->state == ITEM_CRASHED || item->input_error || item->output_error;
}

int cli_each_input(Cli *cli, Task *task, const void *options)
{
    Batch batch = {cli, NULL, options, cli_list_items(cli)};
    batch.thread_count = (size_t)cli_number(cli, "-j", 0, WHORL_MAX_THREADS);
    if (batch.thread_count == 0)
        batch.thread_count = batch.items.count > 1 ? (size_t)labs(sysconf(_SC_NPROCESSORS_ONLN)) : 1;
    if (cli_has_llvm && batch.items.count > 1)
        guard_against_crashes(&batch);
    if (!cli_has_llvm && cli_flag(cli, "--out-dir"))
        run_workers(&batch);
    batch.task = task;
    run_workers(&batch);

    size_t failures = 0;
    EACH_ITEM(item, batch.items)
        failures += report_item(cli, item);
    if (failures && batch.items.count > 1 && cli->style != WHORL_DIAGNOSTICS_JSON)
        (void)fprintf(stderr, "%zu of %zu files failed\n", failures, batch.items.count);
    return failures ? EXIT_BAD_DATA : 0;
}

int cli_each_conversion(Cli *cli, Task *task, const void *options, WhorlForm otherwise)
{
    bool has_out_dir = cli_flag(cli, "--out-dir");
    if (has_out_dir && cli_flag(cli, "-o"))
        cli_usage_error(cli, "-o and --out-dir both say where to write: give one");
    if (!has_out_dir && cli->file_count > 1)
        cli_usage_error(cli, "'%s' is one argument too many: several inputs need --out-dir", cli->files[1]);
    if (!has_out_dir && !cli_flag(cli, "-o") && !cli_flag(cli, "--to"))
        cli_usage_error(cli, "say where to write with -o or --out-dir, or in which form with --to");
    const char *path = cli_value_or(cli, "-o", "-");
    WhorlForm form = cli_output_form(cli, path, otherwise);
    if (has_out_dir)
        return cli_each_input(cli, task, options);
    if (!form)
        cli_usage_error(cli, "the name '%s' does not tell which form to write: add --to", path);
    Work work = cli_lone_work(cli, path, form);
    work.input = cli_input(cli, cli->files[0]);
    return cli_end_lone_work(cli, task(&work, options));
}

Work cli_lone_work(Cli *cli, const char *path, WhorlForm form)
{
    return (Work){cli, cli->context, {0}, cli_standard_error(), path, form, cli_output(cli, path)};
}

int cli_end_lone_work(const Cli *cli, bool succeeded)
{
    cli_check_output(cli);
    if (!succeeded)
        exit(EXIT_BAD_DATA);
    cli_commit(cli);
    return 0;
}
