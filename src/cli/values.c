/* How the flags of `whorl run` spell a parameter's place, and the bytes of a value. */
#include "run.h"

#include <ctype.h>
#include <stdlib.h>

static const char address_prefix[] = "address:";

static bool is_spelt(const char *word, const char *text, size_t size)
{
    return strlen(word) == size && memcmp(word, text, size) == 0;
}

/* --- Places --- */

const char *cli_assigned_value(const Cli *cli, const GivenFlag *given)
{
    const char *equals = strchr(given->value, '=');
    if (!equals)
        cli_usage_error(cli, "%s takes %s, not '%s'", given->flag->name, given->flag->value, given->value);
    return equals + 1;
}

const char *cli_assigned_place(const Cli *cli, const GivenFlag *given)
{
    return cli_copy_text(cli, given->value, (size_t)(cli_assigned_value(cli, given) - 1 - given->value));
}

static bool take_index(const char **text, uint32_t *index)
{
    uint64_t number;
    bool found = cli_take_number(text, INT32_MAX, &number);
    *index = (uint32_t)number;
    return found;
}

static _Noreturn void fail_on_name(const Run *run, const char *wanted)
{
    char known[1024] = "";
    for (const WhorlParameter **next = run->parameters; *next; next++) {
        const WhorlParameter *parameter = *next;
        if (parameter->element || parameter->set >= WHORL_SET_ADDRESSED)
            continue;
        const char *name = *parameter->name ? parameter->name : parameter->block_name;
        cli_append(known, sizeof known, "%s %u.%u", *known ? "," : "; it has", parameter->set, parameter->binding);
        if (*name)
            cli_append(known, sizeof known, " (%s)", name);
    }
    cli_fail(run->cli, run->cli->files[0], "it has no buffer or argument named '%s'%s", wanted, known);
}

static WhorlBinding take_name(const Run *run, const char **text)
{
    size_t size = strcspn(*text, "[");
    for (const WhorlParameter **parameter = run->parameters; size && *parameter; parameter++) {
        if (is_spelt((*parameter)->name, *text, size) || is_spelt((*parameter)->block_name, *text, size)) {
            *text += size;
            return (WhorlBinding){(*parameter)->set, (*parameter)->binding};
        }
    }
    fail_on_name(run, *text);
}

WhorlBinding cli_place(const Run *run, const char *text)
{
    WhorlBinding at = {0};
    const char *next = text;
    bool valid = true;
    if (cli_take_mark(&next, '@')) {
        at.set = WHORL_SET_ADDRESSED;
        valid = take_index(&next, &at.binding);
        if (valid && at.binding >= WHORL_MAX_ADDRESSED_BUFFERS)
            cli_usage_error(run->cli, "there is no %s: buffers that are reached by address go up to @%u", text,
                            WHORL_MAX_ADDRESSED_BUFFERS - 1);
    } else if (!take_index(&next, &at.binding)) {
        at = take_name(run, &next);
    } else if (cli_take_mark(&next, '.')) {
        at.set = at.binding;
        valid = take_index(&next, &at.binding);
    }
    if (cli_take_mark(&next, '['))
        valid = valid && take_index(&next, &at.element) && cli_take_mark(&next, ']');
    if (!valid || *next)
        cli_usage_error(run->cli, "'%s' is not SET.BINDING, an argument's index or a name", text);
    return at;
}

const WhorlParameter *cli_parameter_at(const Run *run, WhorlBinding at)
{
    const WhorlParameter **next = run->parameters;
    while (*next && ((*next)->set != at.set || (*next)->binding != at.binding || (*next)->element != at.element))
        next++;
    return *next;
}

/* --- Values --- */

WhorlScalar cli_scalar_named(const char *text, size_t size)
{
    for (WhorlScalar scalar = WHORL_I8; whorl_scalar_name(scalar); scalar++) {
        if (is_spelt(whorl_scalar_name(scalar), text, size))
            return scalar;
    }
    return WHORL_MIXED;
}

/* The type before a colon, if the text starts with one. */
static WhorlScalar leading_scalar(const char *text)
{
    return strchr(text, ':') ? cli_scalar_named(text, strcspn(text, ":")) : WHORL_MIXED;
}

static bool is_address(const char *text)
{
    return cli_after(text, address_prefix) != NULL;
}

bool cli_is_typed_value(const char *text)
{
    return leading_scalar(text) || is_address(text);
}

/* Whether a '+' in a list of floating-point numbers starts one of them, or its exponent. */
static bool is_sign(const char *plus)
{
    return strchr(":,", plus[-1]) || (strchr("eEpP", plus[-1]) && isdigit((unsigned char)plus[1]));
}

/* Up to the '+' that starts the next piece. */
static size_t piece_size(const char *text)
{
    size_t size = strcspn(text, "+");
    while (leading_scalar(text) >= WHORL_F16 && text[size] && is_sign(&text[size]))
        size += 1 + strcspn(text + size + 1, "+");
    return size;
}

/* There is room: no character of a value gives more than eight bytes. */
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

static void append_piece(const Run *run, const char *flag, const char *piece, Bytes *bytes)
{
    const Cli *cli = run->cli;
    if (leading_scalar(piece)) {
        if (whorl_parse_numbers(cli->context, leading_scalar(piece), strchr(piece, ':') + 1,
                                (WhorlSink){append, bytes}) != WHORL_OK)
            cli_usage_error(cli, "%s: %s", flag, whorl_diagnostic(cli->context, 0)->message);
    } else if (is_address(piece)) {
        const WhorlParameter *parameter = cli_parameter_at(run, cli_place(run, piece + strlen(address_prefix)));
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

WhorlArray cli_value_bytes(const Run *run, const char *flag, const char *text)
{
    const Cli *cli = run->cli;
    Bytes bytes = {cli_allocate(cli, strlen(text) + 1, sizeof(uint64_t))};
    WhorlScalar scalar = leading_scalar(text);
    do {
        const char *piece = cli_copy_text(cli, text, piece_size(text));
        append_piece(run, flag, piece, &bytes);
        if (leading_scalar(piece) != scalar)
            scalar = WHORL_MIXED;
        text += strlen(piece);
    } while (cli_take_mark(&text, '+'));
    return (WhorlArray){scalar, .data = bytes.data, .size = bytes.size};
}
