/* The buffers and values that the flags of `whorl run` bind, and what becomes of them afterwards. */
#define _DEFAULT_SOURCE /* madvise */
#include "run.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <whorl/limits.h>

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static const char address_prefix[] = "address:";

static char *copy_text(const Cli *cli, const char *text, size_t size)
{
    return memcpy(cli_allocate(cli, size + 1, 1), text, size);
}

static bool is_npy(const char *path)
{
    return strlen(path) > 4 && strcmp(path + strlen(path) - 4, ".npy") == 0;
}

static WhorlScalar scalar_named(const char *text, size_t size)
{
    for (WhorlScalar scalar = WHORL_I8; whorl_scalar_name(scalar); scalar++) {
        if (strlen(whorl_scalar_name(scalar)) == size && memcmp(whorl_scalar_name(scalar), text, size) == 0)
            return scalar;
    }
    return WHORL_MIXED;
}

/* The type before a colon, if the text starts with one. */
static WhorlScalar leading_scalar(const char *text)
{
    return strchr(text, ':') ? scalar_named(text, strcspn(text, ":")) : WHORL_MIXED;
}

/* Whether a buffer's value is its contents, and not a file's name. */
static bool is_written_out(const char *text)
{
    return leading_scalar(text) || strncmp(text, address_prefix, strlen(address_prefix)) == 0;
}

static bool take_number(const char **text, uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || value > INT32_MAX)
        return false;
    *number = (uint32_t)value;
    *text = end;
    return true;
}

static bool take_mark(const char **text, char mark)
{
    return **text == mark && ++*text;
}

static bool take_name(const Run *run, const char **text, WhorlBinding *at)
{
    size_t size = strcspn(*text, "[");
    for (const WhorlParameter **parameter = run->parameters; size && *parameter; parameter++) {
        const char *names[] = {(*parameter)->name, (*parameter)->block_name};
        for (int i = 0; i < 2; i++) {
            if (strlen(names[i]) != size || memcmp(names[i], *text, size) != 0)
                continue;
            *at = (WhorlBinding){(*parameter)->set, (*parameter)->binding};
            *text += size;
            return true;
        }
    }
    return false;
}

/* SET.BINDING, an argument's index, @NUMBER or a name; then perhaps [ELEMENT]. */
static WhorlBinding read_place(const Run *run, const char *text)
{
    WhorlBinding at = {0};
    const char *next = text;
    bool valid = true;
    if (take_mark(&next, '@')) {
        at.set = WHORL_SET_ADDRESSED;
        valid = take_number(&next, &at.binding);
    } else if (take_number(&next, &at.binding)) {
        if (take_mark(&next, '.')) {
            at.set = at.binding;
            valid = take_number(&next, &at.binding);
        }
    } else if (!take_name(run, &next, &at)) {
        cli_fail(run->cli, run->cli->files[0], "it has no buffer or argument named '%s'", text);
    }
    if (take_mark(&next, '['))
        valid = valid && take_number(&next, &at.element) && take_mark(&next, ']');
    if (!valid || *next)
        cli_usage_error(run->cli, "'%s' is not SET.BINDING, an argument's index or a name", text);
    return at;
}

static const WhorlParameter *parameter_at(const Run *run, WhorlBinding at)
{
    const WhorlParameter **next = run->parameters;
    while (*next && ((*next)->set != at.set || (*next)->binding != at.binding || (*next)->element != at.element))
        next++;
    return *next;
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

typedef struct Bytes {
    char *data;
    size_t size;
} Bytes;

static bool append(void *user, const void *data, size_t size)
{
    Bytes *bytes = user;
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

static void append_piece(const Cli *cli, const Run *run, const char *flag, const char *piece, Bytes *bytes)
{
    if (leading_scalar(piece)) {
        if (whorl_parse_numbers(cli->context, leading_scalar(piece), strchr(piece, ':') + 1,
                                (WhorlSink){append, bytes}) != WHORL_OK)
            cli_usage_error(cli, "%s: %s", flag, whorl_diagnostic(cli->context, 0)->message);
    } else if (run && strncmp(piece, address_prefix, strlen(address_prefix)) == 0) {
        const WhorlParameter *parameter = parameter_at(run, read_place(run, piece + strlen(address_prefix)));
        if (!parameter)
            cli_fail(cli, cli->files[0], "it has no buffer for '%s'", piece);
        append(bytes, &parameter->address, sizeof parameter->address);
    } else {
        if (strlen(piece) % 2 || piece[strspn(piece, "0123456789abcdefABCDEF")])
            cli_usage_error(cli, "%s takes typed numbers, such as u32:7, or bytes in hex, not '%s'", flag, piece);
        for (; *piece; piece += 2)
            bytes->data[bytes->size++] = (char)strtoul((char[]){piece[0], piece[1], '\0'}, NULL, 16);
    }
}

WhorlArray cli_value_bytes(const Cli *cli, const Run *run, const char *flag, const char *text)
{
    Bytes bytes = {cli_allocate(cli, strlen(text) + 1, sizeof(uint64_t))};
    WhorlScalar scalar = leading_scalar(text);
    for (const char *piece = text; piece;) {
        /* The sign of an exponent is followed by no type. */
        const char *plus = strchr(piece, '+');
        while (plus && strchr(piece, ':') && strchr(piece, ':') < plus && !isalpha((unsigned char)plus[1]))
            plus = strchr(plus + 1, '+');
        append_piece(cli, run, flag, copy_text(cli, piece, plus ? (size_t)(plus - piece) : strlen(piece)), &bytes);
        scalar = leading_scalar(piece) == scalar ? scalar : WHORL_MIXED;
        piece = plus ? plus + 1 : NULL;
    }
    return (WhorlArray){scalar, .data = bytes.data, .size = bytes.size};
}

/* What follows the '=' of a flag's AT=VALUE. */
static const char *assigned_value(const Cli *cli, const GivenFlag *given)
{
    const char *equals = strchr(given->value, '=');
    if (!equals)
        cli_usage_error(cli, "%s takes %s, not '%s'", given->flag->name, given->flag->value, given->value);
    return equals + 1;
}

static size_t read_byte_count(const Cli *cli, const GivenFlag *given)
{
    const char *text = assigned_value(cli, given);
    char *end;
    unsigned long long size = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || size > SIZE_MAX / 2)
        cli_usage_error(cli, "%s takes a number of bytes, not '%s'", given->flag->name, text);
    return (size_t)size;
}

bool cli_has_large_buffer(const Cli *cli)
{
    bool found = false;
    for (const GivenFlag *given = cli->given; given < cli->given + cli->given_count; given++) {
        struct stat file;
        found |= is_flag(given, "--zeros") && read_byte_count(cli, given) > WHORL_MAX_SMALL_BUFFER;
        found |= is_flag(given, "--in") && stat(assigned_value(cli, given), &file) == 0 &&
                 file.st_size > WHORL_MAX_SMALL_BUFFER;
    }
    return found;
}

static WhorlArray read_input(const Run *run, const GivenFlag *given)
{
    Cli *cli = run->cli;
    const char *text = assigned_value(cli, given);
    if (is_flag(given, "--zeros") || is_flag(given, "--shared"))
        return (WhorlArray){.size = read_byte_count(cli, given)};
    if (is_flag(given, "--scalar") || is_written_out(text))
        return cli_value_bytes(cli, run, given->flag->name, text);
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
    run->bound[run->bound_count++] = (Bound){parameter_at(run, at), at, input, text};
}

static void bind_flag(Run *run, const GivenFlag *given, WhorlParameterKind kind)
{
    static const char flags[][16] = {[WHORL_PARAMETER_BUFFER] = "--in or --zeros",
                                     [WHORL_PARAMETER_PUSH_CONSTANTS] = "--push",
                                     [WHORL_PARAMETER_VALUE] = "--scalar",
                                     [WHORL_PARAMETER_SHARED] = "--shared"};
    Cli *cli = run->cli;
    const char *place = copy_text(cli, given->value, (size_t)(assigned_value(cli, given) - 1 - given->value));
    WhorlBinding at = read_place(run, place);
    const WhorlParameter *parameter = parameter_at(run, at);
    if (bound_at(run, at))
        cli_usage_error(cli, "%s is bound twice", place);
    if (parameter && parameter->kind != kind)
        cli_fail(cli, cli->files[0], "%s needs %s, not %s", place, flags[parameter->kind], given->flag->name);
    add_bound(run, at, read_input(run, given), kind, assigned_value(cli, given));
}

/* Of --out or --print. */
static const Bound *result_of(const Run *run, const GivenFlag *given, WhorlScalar *scalar)
{
    Cli *cli = run->cli;
    bool prints = is_flag(given, "--print");
    size_t size = prints ? strcspn(given->value, ":") : (size_t)(assigned_value(cli, given) - 1 - given->value);
    const char *place = copy_text(cli, given->value, size),
               *type = prints && given->value[size] ? given->value + size + 1 : NULL;
    if (!(*scalar = type ? scalar_named(type, strlen(type)) : WHORL_MIXED) && type)
        cli_usage_error(cli, "'%s' is no type: use one such as u8, i32 or f64", type);
    const Bound *bound = bound_at(run, read_place(run, place));
    if (!bound || !bound->binding.data)
        cli_usage_error(cli, "%s names %s, which no --in or --zeros binds", given->flag->name, place);
    return bound;
}

void cli_bind(Run *run)
{
    Cli *cli = run->cli;
    const GivenFlag *end = cli->given + cli->given_count;
    run->bound = cli_allocate(cli, (size_t)cli->given_count, sizeof *run->bound);
    if (cli_value(cli, "--push"))
        add_bound(run, (WhorlBinding){WHORL_SET_PUSH_CONSTANTS},
                  cli_value_bytes(cli, run, "--push", cli_value(cli, "--push")), WHORL_PARAMETER_PUSH_CONSTANTS,
                  cli_value(cli, "--push"));
    for (const GivenFlag *given = cli->given; given < end; given++) {
        if (is_flag(given, "--in") || is_flag(given, "--zeros"))
            bind_flag(run, given, WHORL_PARAMETER_BUFFER);
        else if (is_flag(given, "--scalar") || is_flag(given, "--shared"))
            bind_flag(run, given, is_flag(given, "--scalar") ? WHORL_PARAMETER_VALUE : WHORL_PARAMETER_SHARED);
    }
    for (const GivenFlag *given = cli->given; given < end; given++) {
        if (is_flag(given, "--out") || is_flag(given, "--print"))
            result_of(run, given, &(WhorlScalar){WHORL_MIXED});
    }
    WhorlBinding *bindings = cli_allocate(cli, run->bound_count + 1, sizeof *bindings);
    for (size_t i = 0; i < run->bound_count; i++)
        bindings[i] = run->bound[i].binding;
    run->dispatch.bindings = bindings;
    run->dispatch.binding_count = run->bound_count;
}

void cli_renew_addresses(const Run *run)
{
    for (Bound *bound = run->bound; bound < run->bound + run->bound_count; bound++) {
        bool is_file =
            bound->parameter && bound->parameter->kind == WHORL_PARAMETER_BUFFER && !is_written_out(bound->text);
        if (bound->parameter && !is_file && strstr(bound->text, address_prefix))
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
    array.scalar = array.scalar || !bound->parameter ? array.scalar : bound->parameter->scalar;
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
    for (const GivenFlag *given = run->cli->given; given < run->cli->given + run->cli->given_count; given++) {
        WhorlScalar scalar;
        const Bound *bound =
            is_flag(given, "--out") || is_flag(given, "--print") ? result_of(run, given, &scalar) : NULL;
        if (bound && is_flag(given, "--out"))
            write_buffer(run, bound, assigned_value(run->cli, given));
        else if (bound)
            print_buffer(run, bound, scalar);
    }
}
