/* The buffers and values that the flags of `whorl run` bind, and what becomes of them afterwards. */
#define _DEFAULT_SOURCE /* madvise */
#include "run.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static const char flags_by_kind[][16] = {
    [WHORL_PARAMETER_BUFFER] = "--in or --zeros", [WHORL_PARAMETER_PUSH_CONSTANTS] = "--push",
    [WHORL_PARAMETER_VALUE] = "--scalar",         [WHORL_PARAMETER_SHARED] = "--shared",
    [WHORL_PARAMETER_IMAGE] = "--image",          [WHORL_PARAMETER_SAMPLER] = "--sampler"};

/* By its name, so that a damaged one is not taken for raw bytes; or else by its start, as when it comes from a pipe. An
 * .npz is a ZIP archive, and there the name of the first member follows a header of 30 bytes. */
static bool is_from_numpy(WhorlInput file)
{
    enum { NAME_SIZE_AT = 26, NAME_AT = 30, SUFFIX_SIZE = 4 };
    static const char npy[] = "\x93NUMPY", zip[] = "PK\3\4";
    const char *bytes = file.data;
    if (cli_has_extension(file.name, "npy") || cli_has_extension(file.name, "npz"))
        return true;
    if (file.size < NAME_AT || memcmp(bytes, zip, strlen(zip)) != 0)
        return file.size >= strlen(npy) && memcmp(bytes, npy, strlen(npy)) == 0;
    uint16_t size;
    memcpy(&size, bytes + NAME_SIZE_AT, sizeof size);
    return size <= file.size - NAME_AT && memcmp(bytes + NAME_AT + size - SUFFIX_SIZE, ".npy", SUFFIX_SIZE) == 0;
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

static size_t read_byte_count(const Cli *cli, const GivenFlag *given)
{
    const char *text = cli_assigned_value(cli, given), *rest = text;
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
        found |= is_flag(given, "--in") && stat(cli_assigned_value(cli, given), &file) == 0 &&
                 file.st_size > WHORL_MAX_SMALL_BUFFER;
    }
    return found;
}

static bool is_spelt_out(const Cli *cli, const GivenFlag *given)
{
    return is_flag(given, "--scalar") || (is_flag(given, "--in") && cli_is_typed_value(cli_assigned_value(cli, given)));
}

static void read_file(const Run *run, const char *path, Bound *bound)
{
    Cli *cli = run->cli;
    bool is_numbers = strpbrk(path, "0123456789") && !path[strspn(path, "0123456789.,+-")];
    if (is_numbers && access(path, F_OK) != 0)
        cli_fail(cli, path, "there is no such file; a list of numbers needs its type, as in f32:%s", path);
    WhorlInput file = cli_data_input(cli, path);
    bound->input = (WhorlArray){.data = file.data, .size = file.size};
    if (!bound->parameter || !is_from_numpy(file))
        return;
    bound->npy = file;
    cli_require(
        cli, whorl_npy_read_for(cli->context, file, run->module, bound->parameter->id, cli_buffer(cli), &bound->input));
}

static void read_input(const Run *run, const GivenFlag *given, Bound *bound)
{
    const char *text = cli_assigned_value(run->cli, given);
    if (is_flag(given, "--zeros") || is_flag(given, "--shared")) {
        bound->input.size = read_byte_count(run->cli, given);
    } else if (is_spelt_out(run->cli, given)) {
        bound->text = text;
        bound->input = cli_value_bytes(run, given->flag->name, text);
    } else {
        read_file(run, text, bound);
    }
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

static void add_bound(Run *run, Bound bound, WhorlParameterKind kind)
{
    bound.binding.size = bound.input.size;
    bound.binding.data = kind == WHORL_PARAMETER_SHARED ? NULL : allocate_buffer(run, bound.input.size);
    run->bound[run->bound_count++] = bound;
}

static void bind_push_constants(Run *run, const char *text)
{
    WhorlBinding at = {WHORL_SET_PUSH_CONSTANTS};
    Bound bound = {cli_parameter_at(run, at), at, cli_value_bytes(run, "--push", text), .text = text};
    if (!bound.parameter)
        cli_warn(run->cli, run->cli->files[0], "it has no push constants, so --push has no effect");
    add_bound(run, bound, WHORL_PARAMETER_PUSH_CONSTANTS);
}

static void bind_flag(Run *run, const GivenFlag *given, WhorlParameterKind kind)
{
    Cli *cli = run->cli;
    const char *place = cli_assigned_place(cli, given);
    WhorlBinding at = cli_place(run, place);
    const WhorlParameter *parameter = cli_parameter_at(run, at);
    if (bound_at(run, at))
        cli_usage_error(cli, "%s is bound twice", place);
    const BoundImage *image = kind == WHORL_PARAMETER_BUFFER ? cli_find_image(run, at) : NULL;
    if (parameter && parameter->kind != kind && !image)
        cli_fail(cli, cli->files[0], "%s needs %s, not %s", place, flags_by_kind[parameter->kind], given->flag->name);
    if (!parameter)
        cli_warn(cli, cli->files[0], "it has no buffer or argument %s, so that %s has no effect", place,
                 given->flag->name);
    Bound bound = {parameter, at};
    if (image && image->texels)
        bound.input = (WhorlArray){.data = image->texels, .size = image->size};
    else
        read_input(run, given, &bound);
    if (image && bound.input.size != image->size)
        cli_fail(cli, cli->files[0], "%s takes %zu bytes of texels, but its %s has %zu", place, image->size,
                 given->flag->name, bound.input.size);
    add_bound(run, bound, kind);
}

/* An image with no input starts as zeros. */
static void bind_blank_images(Run *run)
{
    for (const BoundImage *image = run->images; image < run->images + run->image_count; image++) {
        WhorlBinding at = {image->about.set, image->about.binding, image->about.element};
        if (!bound_at(run, at))
            add_bound(run, (Bound){cli_parameter_at(run, at), at, {.size = image->size}}, WHORL_PARAMETER_IMAGE);
    }
}

/* The buffer that --out or --print names. */
static const Bound *result_of(const Run *run, const GivenFlag *given)
{
    Cli *cli = run->cli;
    const char *place = is_flag(given, "--print") ? cli_copy_text(cli, given->value, strcspn(given->value, ":"))
                                                  : cli_assigned_place(cli, given);
    const Bound *bound = bound_at(run, cli_place(run, place));
    if (!bound || !bound->binding.data)
        cli_usage_error(cli, "%s names %s, which no --in, --zeros or --image binds", given->flag->name, place);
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
        if (is_flag(given, "--out") && cli_has_extension(given->value, "npz"))
            cli_usage_error(run->cli, "--out writes no .npz archive: name a .npy file");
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
    if (cli_flag(cli, "--push"))
        bind_push_constants(run, cli_value(cli, "--push"));
    EACH_GIVEN(given, cli) {
        if (is_flag(given, "--in") || is_flag(given, "--zeros"))
            bind_flag(run, given, WHORL_PARAMETER_BUFFER);
        else if (is_flag(given, "--scalar"))
            bind_flag(run, given, WHORL_PARAMETER_VALUE);
        else if (is_flag(given, "--shared"))
            bind_flag(run, given, WHORL_PARAMETER_SHARED);
    }
    bind_blank_images(run);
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
            bound->input = cli_value_bytes(run, "", bound->text);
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
    BoundImage *image = cli_find_image(run, bound->binding);
    if (image && (cli_has_extension(path, "png") || cli_has_extension(path, "npy"))) {
        cli_write_picture(run, image, bound->binding.data, path);
        return;
    }
    WhorlArray array = result_array(bound);
    WhorlSink sink = cli_output(run->cli, path);
    if (cli_has_extension(path, "npy") && bound->npy.data)
        cli_require(run->cli, whorl_npy_write_back(run->cli->context, &array, bound->npy, sink));
    else if (cli_has_extension(path, "npy"))
        cli_require(run->cli, whorl_npy_write(run->cli->context, &array, sink));
    else
        sink.write(sink.user, array.data, array.size);
}

static void print_buffer(const Run *run, const Bound *bound, WhorlScalar scalar)
{
    WhorlArray array = result_array(bound);
    WhorlSink sink = cli_output(run->cli, "-");
    /* OpenCL's integers have no sign, and LLVM often leaves its pointers no more than a type of bytes. */
    bool trusts_input =
        bound->input.scalar && bound->parameter && bound->parameter->scalar && !*bound->parameter->block_name;
    array.scalar = scalar ? scalar : array.scalar;
    const BoundImage *image = cli_find_image(run, bound->binding);
    array.scalar = image && !array.scalar ? WHORL_U32 : array.scalar;
    if (scalar || trusts_input || image || !bound->parameter || !bound->parameter->id)
        cli_require(run->cli, whorl_print_numbers(run->cli->context, &array, sink));
    else
        cli_require(run->cli,
                    whorl_print_buffer(run->cli->context, run->module, bound->parameter->id, run->options.specs,
                                       run->options.spec_count, (WhorlInput){array.data, array.size}, sink));
}

void cli_write_results(const Run *run)
{
    EACH_GIVEN(given, run->cli) {
        if (is_flag(given, "--out"))
            write_buffer(run, result_of(run, given), cli_assigned_value(run->cli, given));
        else if (is_flag(given, "--print"))
            print_buffer(run, result_of(run, given), printed_scalar(run->cli, given));
    }
    cli_commit(run->cli);
}
