/* In `whorl-llvm`: the work of `whorl run` on the CPU, and of `whorl compile`. */
#include "run.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Progress appears on a terminal once a dispatch has taken this many reports' time. */
enum { QUIET_REPORTS = 10 };

static bool show_progress(void *user, uint64_t done, uint64_t total)
{
    unsigned *reports = user;
    if (++*reports > QUIET_REPORTS)
        (void)fprintf(stderr, "\r%" PRIu64 " of %" PRIu64 " workgroups", done, total);
    return true;
}

static void list_parameters(Run *run, const WhorlKernel *kernel)
{
    size_t count = 0;
    while (whorl_kernel_parameter(kernel, count))
        count++;
    run->parameters = cli_allocate(run->cli, count + 1, sizeof *run->parameters);
    for (size_t i = 0; i < count; i++)
        run->parameters[i] = whorl_kernel_parameter(kernel, i);
}

/* Returns the milliseconds that it took. */
static double dispatch_once(Run *run, const WhorlKernel *kernel)
{
    unsigned reports = 0;
    run->dispatch.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    run->dispatch.progress_user = &reports;
    run->dispatch.print = cli_output(run->cli, "-");
    cli_refill(run);
    cli_limit_dispatch(run);
    double start = cli_milliseconds();
    WhorlStatus status = whorl_dispatch(run->cli->context, kernel, &run->dispatch);
    double time = cli_milliseconds() - start;
    if (reports > QUIET_REPORTS)
        (void)fputs("\r\033[K", stderr);
    cli_commit(run->cli);
    cli_require(run->cli, status);
    return time;
}

int cli_run_on_cpu(Run *run)
{
    /* In reach of a leak checker when an error ends the command. */
    static WhorlKernel *kernel;
    static WhorlPool *pool;
    Cli *cli = run->cli;
    unsigned threads = (unsigned)cli_number(cli, "-j", 0, WHORL_MAX_THREADS);
    run->options.large_buffers = cli_has_large_buffer(cli);
    cli_start_timeout(run);
    double start = cli_milliseconds();
    run->module = cli_kernel_module(cli, &run->options);
    double pictures_start = cli_milliseconds();
    cli_describe_images(run);
    start += cli_milliseconds() - pictures_start;
    cli_require(cli, whorl_kernel_compile(cli->context, run->module, &run->options, &kernel));
    double compile_ms = cli_milliseconds() - start, dispatch_ms = INFINITY;
    list_parameters(run, kernel);
    cli_bind(run);
    cli_require(cli, whorl_pool_new(cli->context, threads, &pool));
    run->dispatch.pool = pool;
    for (uint64_t i = 0; i == 0 || i < run->repeats; i++)
        dispatch_ms = fmin(dispatch_ms, dispatch_once(run, kernel));
    cli_end_timeout(run);
    cli_write_results(run);
    cli_report_times(run, compile_ms, dispatch_ms);
    whorl_pool_free(pool);
    whorl_kernel_free(kernel);
    return 0;
}

static WhorlCodeForm form_of_path(const char *path)
{
    if (cli_has_extension(path, "s"))
        return WHORL_CODE_ASSEMBLY;
    return cli_has_extension(path, "ll") ? WHORL_CODE_LLVM : WHORL_CODE_OBJECT;
}

int cli_compile_object(Cli *cli)
{
    const char *path = cli_value(cli, "-o"), *header_path = cli_value(cli, "--header");
    if (!path)
        cli_usage_error(cli, "-o is missing: say where the object file goes");
    Run run = {cli, .options = cli_compile_options(cli)};
    run.options.large_buffers = cli_flag(cli, "--large-buffers");
    WhorlObjectOptions object = {sizeof object, cli_value(cli, "--name"), cli_value(cli, "--cpu"), form_of_path(path)};
    run.module = cli_kernel_module(cli, &run.options);
    cli_describe_images(&run);
    WhorlBuffer *header = cli_buffer(cli);
    cli_require(cli, whorl_kernel_write(cli->context, run.module, &run.options, &object, cli_output(cli, path),
                                        whorl_buffer_sink(header)));
    if (header_path) {
        WhorlSink sink = cli_output(cli, header_path);
        sink.write(sink.user, whorl_buffer_data(header), whorl_buffer_size(header));
    }
    cli_commit(cli);
    return 0;
}
