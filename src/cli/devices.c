/* `whorl run` on a Vulkan or OpenCL driver. It needs no LLVM, and is better off without: a driver brings its own, and
 * may need a newer C++ library than the one that whorl's LLVM has loaded. */
#include "run.h"

#include <stdio.h>
#include <stdlib.h>

static void list_parameters(Run *run, const WhorlDevice *device)
{
    size_t count = 0;
    while (whorl_device_parameter(device, count))
        count++;
    run->parameters = cli_allocate(run->cli, count + 1, sizeof *run->parameters);
    while (count--)
        run->parameters[count] = whorl_device_parameter(device, count);
}

/* Returns the milliseconds that it took. */
static double dispatch_once(Run *run, WhorlDevice *device)
{
    Cli *cli = run->cli;
    cli_refill(run);
    cli_limit_dispatch(run);
    WhorlStatus status = whorl_device_dispatch(cli->context, device, &run->dispatch);
    if (status == WHORL_FAULT) {
        /* The driver's exit handlers would wait for the work that is still running. */
        whorl_render_diagnostics(cli->context, cli->style, cli_standard_error());
        _Exit(EXIT_BAD_DATA);
    }
    cli_require(cli, status);
    return whorl_device_report(device)->dispatch_ms;
}

int cli_run_on_device(Run *run, WhorlDeviceApi api)
{
    /* In reach of a leak checker when an error ends the command. */
    static WhorlDevice *device;
    Cli *cli = run->cli;
    run->module = cli_kernel_module(cli, &run->options);
    cli_describe_images(run);
    cli_guard_driver(cli);
    cli_start_timeout(run);
    cli_require(cli, whorl_device_open(cli->context, api, run->module, &run->options, &device));
    list_parameters(run, device);
    cli_bind(run);
    cli_require(cli, whorl_device_bind(cli->context, device, run->dispatch.bindings, run->dispatch.binding_count));
    cli_renew_addresses(run);
    double first = dispatch_once(run, device), best = first;
    for (uint64_t i = 1; i < run->repeats; i++) {
        double time = dispatch_once(run, device);
        best = time < best ? time : best;
    }
    cli_end_timeout(run);
    cli_write_results(run);
    /* Drivers make machine code when it is first needed, so what the first run took beyond the best was compiling. */
    cli_report_times(run, whorl_device_report(device)->compile_ms + first - best, best);
    if (run->repeats)
        (void)fprintf(stderr, "device=%s\n", whorl_device_report(device)->name);
    whorl_device_free(device);
    /* Returning would skip the driver's exit handlers. */
    exit(0);
}
