/* The buffers and values that the flags of `whorl run` bind, and what becomes of them afterwards. */
#define _DEFAULT_SOURCE /* madvise */
#include "run.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static const char flags_by_kind[][16] = {[WHORL_PARAMETER_BUFFER] = "--in or --zeros",
                                         [WHORL_PARAMETER_PUSH_CONSTANTS] = "--push",
                                         [WHORL_PARAMETER_VALUE] = "--scalar",
                                         [WHORL_PARAMETER_SHARED] = "--shared"};

static bool is_npy(const char *path)
{
    return strlen(path) > 4 && strcmp(path + strlen(path) - 4, ".npy") == 0;
}

static Bound *bound_at(const Run *run, WhorlBinding at)
{
    for (Bound *bound = run->bound; bound < run->bound + run->bound_count; bound++) {
        if (bound->binding.set == at.set && bound->binding.binding == at.binding &&
            bound->binding.element == at.element)
            return bound;
    }
    return NULL;
}

/* What follows the '=' of a flag's AT=VALUE. */
static const char *assigned_value(const Cli *cli, const GivenFlag *given)
{
    const char *equals = strchr(given->value, '=');
    if (!equals)
        cli_usage_error(cli, "%s takes %s, not '%s'", given->flag->name, given->flag->value, given->value);
    return equals + 1;
}

static const char *assigned_place(const Cli *cli, const GivenFlag *given)
{
    return cli_copy_text(cli, given->value, (size_t)(assigned_value(cli, given) - 1 - given->value));
}

static size_t read_byte_count(const Cli *cli, const GivenFlag *given)
{
    const char *text = assigned_value(cli, given), *rest = text;
    uint64_t size;
    if (!cli_take_number(&rest, SIZE_MAX / 2, &size) || *rest)
        cli_usage_error(cli, "%s takes a number of bytes, not '%s'", given->flag->name, text);
    return (size_t)size;
}

bool cli_has_large_buffer(const Cli *cli)
{
    bool found = false;
    EACH_GIVEN(given, cli) {
        struct stat file;
        found |= is_flag(given, "--zeros") && read_byte_count(cli, given) > WHORL_MAX_SMALL_BUFFER;
        found |= is_flag(given, "--in") && stat(assigned_value(cli, given), &file) == 0 &&
                 file.st_size > WHORL_MAX_SMALL_BUFFER;
    }
    return found;
}

static bool is_spelt_out(const Cli *cli, const GivenFlag *given)
{
    return is_flag(given, "--scalar") || (is_flag(given, "--in") && cli_is_typed_value(assigned_value(cli, given)));
}

static WhorlArray read_input(const Run *run, const GivenFlag *given)
{
    Cli *cli = run->cli;
    const char *text = assigned_value(cli, given);
    if (is_flag(given, "--zeros") || is_flag(given, "--shared"))
        return (WhorlArray){.size = read_byte_count(cli, given)};
    if (is_spelt_out(cli, given))
        return cli_value_bytes(cli, run, given->flag->name, text);
    if (*text && !text[strspn(text, "0123456789.,+-")] && access(text, F_OK) != 0)
        cli_fail(cli, text, "there is no such file; a list of numbers needs its type, as in f32:%s", text);
    WhorlInput file = cli_input(cli, text);
    WhorlArray array = {.data = file.data, .size = file.size};
    if (is_npy(text))
        cli_require(cli, whorl_npy_read(cli->context, file, &array));
    return array;
}

/* Large buffers get huge pages. Each starts at another place in its page, or else the same element of all of them would
 * compete for one set of the cache. */
static void *allocate_buffer(const Run *run, size_t size)
{
    bool is_large = size >= HUGE_PAGE / 4;
    size_t alignment = is_large ? HUGE_PAGE : CACHE_LINE;
    size_t stagger = is_large ? run->bound_count * (PAGE + 5 * CACHE_LINE) : 0;
    size_t room = (size + stagger + alignment - 1) / alignment * alignment;
    char *memory = cli_allocate(run->cli, room + alignment, 1);
    memory += alignment - (uintptr_t)memory % alignment;
    if (is_large)
        madvise(memory, room, MADV_HUGEPAGE);
    return memory + stagger;
}

static void add_bound(Run *run, WhorlBinding at, WhorlArray input, WhorlParameterKind kind, const char *text)
{
    at.size = input.size;
    at.data = kind == WHORL_PARAMETER_SHARED ? NULL : allocate_buffer(run, input.size);
    run->bound[run->bound_count++] = (Bound){cli_parameter_at(run, at), at, input, text};
}

static void bind_flag(Run *run, const GivenFlag *given, WhorlParameterKind kind)
{
    Cli *cli = run->cli;
    const char *place = assigned_place(cli, given);
    WhorlBinding at = cli_place(run, place);
    const WhorlParameter *parameter = cli_parameter_at(run, at);
    if (bound_at(run, at))
        cli_usage_error(cli, "%s is bound twice", place);
    if (parameter && parameter->kind != kind)
        cli_fail(cli, cli->files[0], "%s needs %s, not %s", place, flags_by_kind[parameter->kind], given->flag->name);
    add_bound(run, at, read_input(run, given), kind, is_spelt_out(cli, given) ? assigned_value(cli, given) : NULL);
}

/* The buffer that --out or --print names. */
static const Bound *result_of(const Run *run, const GivenFlag *given)
{
    Cli *cli = run->cli;
    const char *place = is_flag(given, "--print") ? cli_copy_text(cli, given->value, strcspn(given->value, ":"))
                                                  : assigned_place(cli, given);
    const Bound *bound = bound_at(run, cli_place(run, place));
    if (!bound || !bound->binding.data)
        cli_usage_error(cli, "%s names %s, which no --in or --zeros binds", given->flag->name, place);
    return bound;
}

/* The TYPE of --print AT:TYPE, or WHORL_MIXED if there is none. */
static WhorlScalar printed_scalar(const Cli *cli, const GivenFlag *print)
{
    const char *colon = strchr(print->value, ':');
    WhorlScalar scalar = colon ? cli_scalar_named(colon + 1, strlen(colon + 1)) : WHORL_MIXED;
    if (colon && !scalar)
        cli_usage_error(cli, "'%s' is no type: use one such as u8, i32 or f64", colon + 1);
    return scalar;
}

/* A mistake in these flags is better found before a long run than after it. */
static void check_results(const Run *run)
{
    EACH_GIVEN(given, run->cli) {
        if (is_flag(given, "--print"))
            printed_scalar(run->cli, given);
        if (is_flag(given, "--out") || is_flag(given, "--print"))
            result_of(run, given);
    }
}

/* NULL if all that the kernel needs is bound. The library reports what is not, along with what is too short. */
static const char *advice_on_unbound(const Run *run)
{
    enum { ROOM = 128 };
    char *advice = cli_allocate(run->cli, ROOM, 1);
    for (const WhorlParameter **next = run->parameters; *next; next++) {
        const char *flags = flags_by_kind[(*next)->kind];
        WhorlBinding at = {(*next)->set, (*next)->binding, (*next)->element};
        if ((*next)->required && !bound_at(run, at) && !strstr(advice, flags))
            cli_append(advice, ROOM, "%s%s", *advice ? ", " : "To bind, see `whorl run --help` on ", flags);
    }
    if (!*advice)
        return NULL;
    cli_append(advice, ROOM, ".");
    return advice;
}

void cli_bind(Run *run)
{
    Cli *cli = run->cli;
    run->bound = cli_allocate(cli, (size_t)cli->given_count, sizeof *run->bound);
    const char *pushed = cli_value(cli, "--push");
    if (pushed)
        add_bound(run, (WhorlBinding){WHORL_SET_PUSH_CONSTANTS}, cli_value_bytes(cli, run, "--push", pushed),
                  WHORL_PARAMETER_PUSH_CONSTANTS, pushed);
    EACH_GIVEN(given, cli) {
        if (is_flag(given, "--in") || is_flag(given, "--zeros"))
            bind_flag(run, given, WHORL_PARAMETER_BUFFER);
        else if (is_flag(given, "--scalar"))
            bind_flag(run, given, WHORL_PARAMETER_VALUE);
        else if (is_flag(given, "--shared"))
            bind_flag(run, given, WHORL_PARAMETER_SHARED);
    }
    check_results(run);
    cli->advice = advice_on_unbound(run);
    WhorlBinding *bindings = cli_allocate(cli, run->bound_count + 1, sizeof *bindings);
    for (size_t i = 0; i < run->bound_count; i++)
        bindings[i] = run->bound[i].binding;
    run->dispatch.bindings = bindings;
    run->dispatch.binding_count = run->bound_count;
}

void cli_renew_addresses(const Run *run)
{
    for (Bound *bound = run->bound; bound < run->bound + run->bound_count; bound++) {
        if (bound->text)
            bound->input = cli_value_bytes(run->cli, run, "", bound->text);
    }
}

void cli_refill(const Run *run)
{
    for (const Bound *bound = run->bound; bound < run->bound + run->bound_count; bound++) {
        if (bound->input.data)
            memcpy(bound->binding.data, bound->input.data, bound->input.size);
        else if (bound->binding.data)
            memset(bound->binding.data, 0, bound->binding.size);
    }
}

/* In the type and the shape that it was given in, or else in the module's type. */
static WhorlArray result_array(const Bound *bound)
{
    WhorlArray array = bound->input;
    array.data = bound->binding.data;
    if (!array.scalar && bound->parameter)
        array.scalar = bound->parameter->scalar;
    return array;
}

static void write_buffer(const Run *run, const Bound *bound, const char *path)
{
    WhorlArray array = result_array(bound);
    WhorlSink sink = cli_output(run->cli, path);
    if (is_npy(path))
        cli_require(run->cli, whorl_npy_write(run->cli->context, &array, sink));
    else
        sink.write(sink.user, array.data, array.size);
    cli_commit(run->cli);
}

static void print_buffer(const Run *run, const Bound *bound, WhorlScalar scalar)
{
    WhorlArray array = result_array(bound);
    WhorlSink sink = cli_output(run->cli, "-");
    /* OpenCL's integers have no sign, and LLVM often leaves its pointers no more than a type of bytes. */
    bool trusts_input =
        bound->input.scalar && bound->parameter && bound->parameter->scalar && !*bound->parameter->block_name;
    array.scalar = scalar ? scalar : array.scalar;
    if (scalar || trusts_input || !bound->parameter || !bound->parameter->id)
        cli_require(run->cli, whorl_print_numbers(run->cli->context, &array, sink));
    else
        cli_require(run->cli,
                    whorl_print_buffer(run->cli->context, run->module, bound->parameter->id, run->options.specs,
                                       run->options.spec_count, (WhorlInput){array.data, array.size}, sink));
    cli_commit(run->cli);
}

void cli_write_results(const Run *run)
{
    EACH_GIVEN(given, run->cli) {
        if (is_flag(given, "--out"))
            write_buffer(run, result_of(run, given), assigned_value(run->cli, given));
        else if (is_flag(given, "--print"))
            print_buffer(run, result_of(run, given), printed_scalar(run->cli, given));
    }
}
