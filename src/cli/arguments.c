/* The command line, split into flags and files by the command's tables. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { DEFAULT_MAX_ERRORS = 20 };

static const Flag *find_in_table(const Flag *table, const char *name, size_t size)
{
    for (const Flag *flag = table; flag && flag->name; flag++) {
        if (strlen(flag->name) == size && memcmp(flag->name, name, size) == 0)
            return flag;
    }
    return NULL;
}

const Flag *cli_find_flag(const Cli *cli, const char *name, size_t size)
{
    const Flag *flag = find_in_table(common_flags, name, size);
    for (int i = 0; !flag && cli->command && i < MAX_FLAG_TABLES; i++)
        flag = find_in_table(cli->command->flags[i], name, size);
    return flag || !cli->command ? flag : find_in_table(cli->command->unlisted_flags, name, size);
}

/* Takes the flag that `words` starts with, and returns the last word of it. */
static char **parse_flag(Cli *cli, char **words)
{
    const char *word = strcmp(*words, "-h") == 0 ? "--help" : *words;
    size_t size = word[1] == '-' ? strcspn(word, "=") : 2;
    const Flag *flag = cli_find_flag(cli, word, size);
    if (!flag)
        cli_usage_error(cli, "there is no flag '%.*s'", (int)strcspn(word, "="), word);
    /* A value may be in the same word: --flag=value, -j=4 or -j4. */
    const char *value = word[size] ? word + size + (word[size] == '=') : NULL;
    if (value && !flag->value)
        cli_usage_error(cli, "%s takes no value", flag->name);
    if (!value && flag->value)
        value = *++words;
    if (!value && flag->value)
        cli_usage_error(cli, "%s needs a value: %s", flag->name, flag->value);
    cli->given[cli->given_count++] = (GivenFlag){flag, value};
    return words;
}

static WhorlDiagnosticStyle diagnostic_style(const Cli *cli)
{
    const char *style = cli_value(cli, "--diagnostics"), *no_color = getenv("NO_COLOR");
    if (style && strcmp(style, "json") == 0)
        return WHORL_DIAGNOSTICS_JSON;
    if (style && strcmp(style, "text") != 0)
        cli_usage_error(cli, "--diagnostics is text or json, not '%s'", style);
    return (no_color && *no_color) || !isatty(STDERR_FILENO) ? WHORL_DIAGNOSTICS_PLAIN : WHORL_DIAGNOSTICS_COLOR;
}

void cli_parse(Cli *cli, char **words)
{
    if (cli->command && cli->command->respell)
        words = cli->command->respell(cli, words);
    size_t count = 0;
    while (words[count])
        count++;
    cli->given = cli_allocate(cli, count, sizeof *cli->given);
    cli->files = (const char **)cli_allocate(cli, count, sizeof *cli->files);
    for (bool flags_ended = false; *words; words++) {
        if (flags_ended || (*words)[0] != '-' || (*words)[1] == '\0')
            cli->files[cli->file_count++] = *words;
        else if (strcmp(*words, "--") == 0)
            flags_ended = true;
        else
            words = parse_flag(cli, words);
        /* A mistake further along the line is then reported in that style. */
        if (cli->given_count && is_flag(&cli->given[cli->given_count - 1], "--diagnostics"))
            cli->style = diagnostic_style(cli);
    }
    cli->style = diagnostic_style(cli);
    cli->max_errors = (size_t)cli_number(cli, "--max-errors", DEFAULT_MAX_ERRORS, UINT32_MAX);
    whorl_context_set_max_errors(cli->context, cli->max_errors);
}

static const GivenFlag *last_given(const Cli *cli, const char *name)
{
    for (int i = cli->given_count; i-- > 0;) {
        if (is_flag(&cli->given[i], name))
            return &cli->given[i];
    }
    return NULL;
}

bool cli_flag(const Cli *cli, const char *name)
{
    return last_given(cli, name) != NULL;
}

const char *cli_value(const Cli *cli, const char *name)
{
    return cli_value_or(cli, name, NULL);
}

const char *cli_value_or(const Cli *cli, const char *name, const char *absent)
{
    const GivenFlag *given = last_given(cli, name);
    return given ? given->value : absent;
}

bool cli_take_number(const char **text, uint64_t most, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, strncasecmp(*text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)**text) || errno || *number > most)
        return false;
    *text = end;
    return true;
}

bool cli_take_mark(const char **text, char mark)
{
    if (**text != mark)
        return false;
    ++*text;
    return true;
}

const WhorlSpecValue *cli_spec_values(const Cli *cli, size_t *count)
{
    WhorlSpecValue *values = cli_allocate(cli, (size_t)cli->given_count, sizeof *values);
    *count = 0;
    EACH_GIVEN(given, cli) {
        if (!is_flag(given, "--spec"))
            continue;
        const char *text = given->value;
        uint64_t id;
        if (!cli_take_number(&text, UINT32_MAX, &id) || !cli_take_mark(&text, '='))
            cli_usage_error(cli, "--spec takes ID=VALUE, such as 0=64, not '%s'", given->value);
        values[(*count)++] = (WhorlSpecValue){(uint32_t)id, text};
    }
    return values;
}

uint64_t cli_number(const Cli *cli, const char *name, uint64_t absent, uint64_t most)
{
    const char *text = cli_value(cli, name), *rest = text;
    uint64_t number = absent;
    if (text && (!cli_take_number(&rest, most, &number) || *rest))
        cli_usage_error(cli, "%s takes a number from 0 to %llu, not '%s'", name, (unsigned long long)most, text);
    return number;
}

WhorlEnv cli_env(const Cli *cli)
{
    const char *name = cli_value(cli, "--target-env");
    WhorlEnv env = WHORL_ENV_DEFAULT;
    if (!name || whorl_env_from_name(name, &env))
        return env;
    char known[1024] = "";
    for (env++; whorl_env_name(env); env++)
        cli_append(known, sizeof known, " %s", whorl_env_name(env));
    cli_usage_error(cli, "there is no environment '%s'; these are known:%s", name, known);
}
