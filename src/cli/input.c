/* Reading files, and modules from them. */
#define _DEFAULT_SOURCE /* MAP_POPULATE, MAP_ANONYMOUS */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <whorl/limits.h>

/* Mapping a file beats copying it from this size on. The size of an input thus tells how to release it. */
enum { MAPPED_SIZE = 64 << 10 };

static const char standard_input_name[] = "<stdin>";

/* Moves what was read from a stream into a mapping, if an input of its size has to be one. */
static int settle(char *bytes, size_t size, WhorlInput *input)
{
    input->data = bytes;
    input->size = size;
    if (size < MAPPED_SIZE)
        return 0;
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped != MAP_FAILED)
        input->data = memcpy(mapped, bytes, size);
    free(bytes);
    return mapped == MAP_FAILED ? ENOMEM : 0;
}

/* `expected` is a regular file's size, at which one read is enough, or 0. */
static int read_all(int file, size_t expected, WhorlInput *input)
{
    char *bytes = NULL;
    int error = 0;
    size_t first_capacity = expected ? expected + 1 : MAPPED_SIZE;
    for (size_t size = 0, capacity = 0; !error;) {
        if (size == capacity) {
            capacity = size ? 2 * size : first_capacity;
            char *grown = realloc(bytes, capacity);
            if (!grown) {
                error = ENOMEM;
                break;
            }
            bytes = grown;
        }
        ssize_t count = read(file, bytes + size, capacity - size);
        size += count > 0 ? (size_t)count : 0;
        if (count == 0 || (count > 0 && size == expected))
            return settle(bytes, size, input);
        if (size > WHORL_MAX_INPUT_SIZE)
            error = EFBIG;
        else if (count < 0 && errno != EINTR)
            error = errno;
    }
    free(bytes);
    return error;
}

static int read_file(int file, WhorlInput *input, bool *drained)
{
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return errno;
    *drained = !S_ISREG(facts.st_mode) || input->name == standard_input_name;
    if (*drained)
        return read_all(file, 0, input);
    if (facts.st_size > WHORL_MAX_INPUT_SIZE)
        return EFBIG;
    input->size = (size_t)facts.st_size;
    if (input->size < MAPPED_SIZE)
        return read_all(file, input->size, input);
    input->data = mmap(NULL, input->size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    return input->data == MAP_FAILED ? errno : 0;
}

static int open_input(const char *path, WhorlInput *input, bool *drained)
{
    bool standard = strcmp(path, "-") == 0;
    *input = (WhorlInput){.name = standard ? standard_input_name : path};
    int file = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = read_file(file, input, drained);
    if (!standard)
        close(file);
    return error;
}

int cli_open_input(const char *path, WhorlInput *input)
{
    bool drained;
    return open_input(path, input, &drained);
}

void cli_close_input(WhorlInput input)
{
    if (input.size < MAPPED_SIZE)
        free((void *)input.data);
    else
        munmap((void *)input.data, input.size);
}

void cli_input_error(const Cli *cli, const char *name, int error)
{
    if (error == EFBIG)
        cli_error(cli, name, "the input is larger than %u MiB", WHORL_MAX_INPUT_SIZE >> 20);
    else
        cli_error(cli, name, "cannot read: %s", strerror(error));
}

static const DrainedInput *drained_inputs;

WhorlInput cli_data_input(Cli *cli, const char *path)
{
    WhorlInput *input = cli_allocate(cli, 1, sizeof *input);
    bool drained = false;
    for (const DrainedInput *earlier = drained_inputs; earlier; earlier = earlier->earlier) {
        if (strcmp(path, "-") == 0 && strcmp(earlier->path, "-") == 0)
            cli_usage_error(cli, "'-' is given twice, but standard input can be read only once");
    }
    int error = open_input(path, input, &drained);
    if (error) {
        cli_input_error(cli, input->name, error);
        exit(EXIT_BAD_DATA);
    }
    if (drained) {
        DrainedInput *latest = cli_allocate(cli, 1, sizeof *latest);
        *latest = (DrainedInput){drained_inputs, path, *input};
        drained_inputs = latest;
    }
    return *input;
}

WhorlInput cli_input(Cli *cli, const char *path)
{
    WhorlInput input = cli_data_input(cli, path);
    cli_prepare_heap(input);
    return input;
}

const DrainedInput *cli_drained_inputs(void)
{
    return drained_inputs;
}

/* The commands that work on a module's code. The others show a module as it is. */
static bool drops_faulty_debug_info(const Cli *cli)
{
    static const char names[][10] = {"convert", "opt", "link", "run", "compile", "translate"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(cli->command->name, names[i]) == 0)
            return !cli_flag(cli, "--no-validate");
    return false;
}

WhorlStatus cli_read_module(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module)
{
    if (is_llvm_form(whorl_form_of(input)))
        return cli_read_llvm(cli, context, input, module);
    WhorlReadOptions options = {
        .size = sizeof options, .env = cli_env(cli), .borrow = true, .mlir_module = cli_value(cli, "--module")};
    options.drop_faulty_debug_info = drops_faulty_debug_info(cli) ? cli_validation(cli) : NULL;
    return whorl_read(context, input, &options, module);
}

WhorlModule *cli_keep(const Cli *cli, WhorlModule *module)
{
    *(WhorlModule **)cli_allocate(cli, 1, sizeof(WhorlModule *)) = module;
    return module;
}

WhorlModule *cli_module(Cli *cli, const char *path)
{
    WhorlModule *module = NULL;
    cli_require(cli, cli_read_module(cli, cli->context, cli_input(cli, path), &module));
    return cli_keep(cli, module);
}
