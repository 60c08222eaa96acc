/* `whorl run` and `whorl compile`: their flags. */
#include "run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIMENSIONS = 3 };

/* Reads X[,Y[,Z]], and returns how many numbers there are. */
static uint32_t read_sizes(const Cli *cli, const char *flag, uint32_t least, uint32_t sizes[DIMENSIONS])
{
    const char *text = cli_value(cli, flag), *next = text;
    if (!text)
        return 0;
    uint64_t size;
    for (uint32_t count = 0; count < DIMENSIONS && cli_take_number(&next, UINT32_MAX, &size) && size >= least;) {
        sizes[count++] = (uint32_t)size;
        if (!*next)
            return count;
        if (!cli_take_mark(&next, ','))
            break;
    }
    cli_usage_error(cli, "%s takes up to three counts, such as 16,16, not '%s'", flag, text);
}

WhorlCompileOptions cli_compile_options(const Cli *cli)
{
    WhorlCompileOptions options = {sizeof options, cli_value(cli, "--entry")};
    read_sizes(cli, "--local", 1, options.local_size);
    options.subgroup_size = (uint32_t)cli_number(cli, "--subgroup-size", 0, UINT32_MAX);
    options.check = cli_flag(cli, "--check");
    options.dump = cli_flag(cli, "--dump-lir") ? cli_standard_error() : (WhorlSink){0};
    options.validation = cli_validation(cli);
    return options;
}

const WhorlModule *cli_kernel_module(Cli *cli, WhorlCompileOptions *options)
{
    const WhorlSpecValue *values = cli_spec_values(cli, &options->spec_count);
    const WhorlModule *module = cli_module(cli, cli->files[0]);
    WhorlSpecBits *specs = cli_allocate(cli, options->spec_count, sizeof *specs);
    cli_require(cli, whorl_parse_spec_values(cli->context, module, values, options->spec_count, true, specs));
    options->specs = specs;
    return module;
}

static uint64_t read_timeout(const Cli *cli)
{
    const char *text = cli_value(cli, "--timeout");
    if (!text)
        return 0;
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds < UINT32_MAX))
        cli_usage_error(cli, "--timeout takes a number of seconds, not '%s'", text);
    uint64_t milliseconds = (uint64_t)(seconds * 1000);
    return milliseconds ? milliseconds : 1;
}

void cli_report_times(const Run *run, double compile_ms, double dispatch_ms)
{
    if (run->repeats)
        (void)fprintf(stderr, "compile_ms=%.3f dispatch_ms=%.3f\n", compile_ms, dispatch_ms);
}

static int run_run(Cli *cli)
{
    Run run = {cli, .options = cli_compile_options(cli), .dispatch = {sizeof run.dispatch}};
    run.dispatch.dimensions = read_sizes(cli, "--groups", 0, run.dispatch.groups);
    if (!run.dispatch.dimensions)
        cli_usage_error(cli, "--groups is missing: say how many workgroups to run");
    run.timeout_ms = read_timeout(cli);
    run.repeats = cli_number(cli, "--repeat", 0, UINT32_MAX);
    const char *device = cli_value_or(cli, "--device", "cpu");
    if (strcmp(device, "cpu") == 0)
        return cli_run_on_cpu(&run);
    if (strcmp(device, "vulkan") != 0 && strcmp(device, "opencl") != 0)
        cli_usage_error(cli, "--device takes cpu, vulkan or opencl, not '%s'", device);
    if (run.options.check)
        cli_usage_error(cli, "--check works only with --device cpu");
    return cli_run_on_device(&run, strcmp(device, "vulkan") == 0 ? WHORL_DEVICE_VULKAN : WHORL_DEVICE_OPENCL);
}

static const Flag kernel_flags[] = {
    {"--entry", "NAME", "the entry point, if there are several"},
    {"--local", "X[,Y[,Z]]", "the workgroup's size, if the kernel states none"},
    {"--spec", "ID=VALUE", "set a constant: 64, -1.5, true, u32:64, hex:40"},
    {"--subgroup-size", "N", "by default the floats in a vector register"},
    {"--image", "AT=FORMAT[,SIZE]", "such as rgba8,640x480[,layers=N][,levels=N]"},
    {"--sampler", "AT=WORD,...", "such as linear,mip-linear,repeat,compare=less"},
    {"--check", NULL, "stop at overruns, races and other faults"},
    {"--dump-lir", NULL, "print and verify the code after each pass"},
    {0},
};

static const Flag run_flags[] = {
    {"--groups", "X[,Y[,Z]]", "how many workgroups to run"},
    {"--in", "AT=FILE", "raw bytes, a .npy, a .png, or f32:1,2,3"},
    {"--zeros", "AT=BYTES", "a buffer of zeros; AT is 0.1, an index or a name"},
    {"--out", "AT=FILE", "write it afterwards: raw, as .npy or as .png"},
    {"--print", "AT[:TYPE]", "print a buffer afterwards"},
    {"--push", "VALUE", "push constants: u32:7+f32:0.5, or hex"},
    {"--scalar", "AT=VALUE", "an OpenCL argument that is passed by value"},
    {"--shared", "AT=BYTES", "an OpenCL local argument"},
    {"--repeat", "N", "run N times, and print the best time"},
    {"--timeout", "SECONDS", "stop if compiling and running take longer"},
    {"--device", "cpu|vulkan|opencl", "run on an installed driver, to compare"},
    {"-j", "N", "threads; by default one for each core"},
    {0},
};

const Command run_command = {
    .name = "run",
    .arguments = "MODULE --groups X[,Y[,Z]] [FLAGS]",
    .summary = "Run a compute shader or an OpenCL kernel on the CPU",
    .example = "whorl run scale.spv --groups 1 --in 0.0=f32:1,2,3,4 --push f32:2 --print 0.0",
    .flags = {run_flags, kernel_flags, validation_flags},
    .min_files = 1,
    .max_files = 1,
    .run = run_run,
};

static const Flag compile_flags[] = {
    {"-o", "OUT", "the object file; or a .s or a .ll, to read"},
    {"--header", "FILE", "write a C header for it"},
    {"--name", "NAME", "how its symbols start (kernel)"},
    {"--cpu", "NAME", "such as x86-64-v3; by default this host's"},
    {"--large-buffers", NULL, "allow buffers of 2 GiB or more"},
    {0},
};

const Command compile_command = {
    .name = "compile",
    .arguments = "MODULE -o OUT [FLAGS]",
    .summary = "Compile a compute shader or a kernel for a C program",
    .example = "whorl compile scale.spv -o scale.o --header scale.h --name scale",
    .flags = {compile_flags, kernel_flags, validation_flags},
    .min_files = 1,
    .max_files = 1,
    .run = cli_compile_object,
};
