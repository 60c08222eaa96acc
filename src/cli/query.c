/* whorl query: looks things up in the grammar. Its names hold nothing that JSON or a terminal would need escaped. */
#include "cli.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <whorl/grammar.h>

enum { LONGEST_TEXT = 1024 };

typedef struct QueryPrinter {
    bool json;
    size_t entry_count, item_count; /* Printed so far: in all, and in the list at hand. */
} QueryPrinter;

/* In text a list with no items is left out, so its label waits for the first. */
static void print_item(QueryPrinter *p, const char *label, const char *name, const char *suffix)
{
    if (p->json)
        printf("%s\"%s%s\"", p->item_count ? ", " : "", name, suffix);
    else if (p->item_count)
        printf(", %s%s", name, suffix);
    else
        printf("  %-13s %s%s", label, name, suffix);
    p->item_count++;
}

static void begin_list(QueryPrinter *p, const char *key)
{
    p->item_count = 0;
    if (p->json)
        printf(", \"%s\": [", key);
}

static void end_list(QueryPrinter *p)
{
    if (p->json || p->item_count)
        printf("%s", p->json ? "]" : "\n");
}

static void print_entries(QueryPrinter *p, const char *key, const WhorlEntry *entry,
                          const WhorlEntry *(*at)(const WhorlEntry *, size_t))
{
    const char *label = key;
    if (at == whorl_entry_capability && whorl_entry_kind(entry) == WhorlKindCapability)
        label = "implies";
    begin_list(p, key);
    for (size_t i = 0; at(entry, i); i++)
        print_item(p, label, whorl_entry_name(at(entry, i)), "");
    end_list(p);
}

static void print_version(QueryPrinter *p, const char *key, const char *label, uint32_t version)
{
    unsigned major = version >> 16, minor = version >> 8 & 0xff;
    if (p->json && version)
        printf(", \"%s\": \"%u.%u\"", key, major, minor);
    else if (p->json)
        printf(", \"%s\": null", key);
    else if (version)
        printf("  %-13s SPIR-V %u.%u\n", label, major, minor);
}

static void print_operands(QueryPrinter *p, const WhorlEntry *entry)
{
    static const char marks[][2] = {[WHORL_ONE] = "", [WHORL_OPTIONAL] = "?", [WHORL_MANY] = "*"};
    WhorlOperandInfo operand;
    begin_list(p, "operands");
    for (size_t i = 0; whorl_entry_operand(entry, i, &operand); i++) {
        const char *kind = whorl_kind_name(operand.kind);
        if (p->json)
            printf("%s{\"name\": \"%s\", \"kind\": \"%s\", \"quantifier\": \"%s\"}", i ? ", " : "", operand.name, kind,
                   marks[operand.quantifier]);
        else
            print_item(p, "operands", operand.name, marks[operand.quantifier]);
    }
    end_list(p);
}

static void print_enablers(QueryPrinter *p, const char *key, const WhorlEntry *entry, WhorlEnv env)
{
    WhorlEnabler enabler;
    begin_list(p, key);
    for (size_t i = 0; whorl_entry_enabler(entry, env, i, &enabler); i++) {
        char name[LONGEST_TEXT];
        (void)snprintf(name, sizeof name, "%s%s", enabler.structure, *enabler.structure ? "." : "");
        print_item(p, key, name, enabler.name);
    }
    end_list(p);
}

static void print_environments(QueryPrinter *p, const WhorlEntry *entry)
{
    begin_list(p, "environments");
    for (int env = WHORL_ENV_VULKAN_1_0; env <= WHORL_ENV_OPENCL_3_0; env++) {
        const char *name = whorl_env_name((WhorlEnv)env);
        if (whorl_entry_allowed(entry, (WhorlEnv)env) && (p->json || !strstr(name, "embedded")))
            print_item(p, "environments", name, "");
    }
    end_list(p);
    if (whorl_entry_kind(entry) == WhorlKindCapability || whorl_entry_kind(entry) == WhorlKindExtension) {
        print_enablers(p, "vulkan", entry, WHORL_ENV_VULKAN_1_4);
        print_enablers(p, "opencl", entry, WHORL_ENV_OPENCL_3_0);
    }
}

static void print_string(QueryPrinter *p, const char *key, const char *value)
{
    if (p->json)
        printf(", \"%s\": \"%s\"", key, value);
    else
        printf("  %-13s %s\n", key, value);
}

static void print_heading(QueryPrinter *p, const WhorlEntry *entry)
{
    WhorlKind kind = whorl_entry_kind(entry);
    const char *name = whorl_entry_name(entry), *separator = p->json ? "," : "\n";
    if (p->entry_count++ == 0)
        separator = "";
    char value[16] = "null";
    if (kind != WhorlKindExtension)
        (void)snprintf(value, sizeof value, "%u", whorl_entry_value(entry));
    if (p->json)
        printf("%s\n {\"kind\": \"%s\", \"name\": \"%s\", \"value\": %s", separator, whorl_kind_name(kind), name,
               value);
    else if (kind == WhorlKindExtension)
        printf("%sextension %s\n", separator, name);
    else
        printf("%s%s %s = %s\n", separator, whorl_kind_name(kind), name, value);
}

static void print_entry(QueryPrinter *p, const WhorlEntry *entry)
{
    WhorlKind kind = whorl_entry_kind(entry);
    print_heading(p, entry);
    begin_list(p, "aliases");
    for (size_t i = 0; whorl_entry_alias(entry, i); i++)
        print_item(p, "aliases", whorl_entry_alias(entry, i), "");
    end_list(p);
    print_operands(p, entry);
    if (kind == WhorlKindOp)
        print_string(p, "class", whorl_opcode_class(whorl_entry_value(entry)));
    char link_name[LONGEST_TEXT];
    if (kind == WhorlKindBuiltIn && whorl_built_in_link_name(whorl_entry_value(entry), link_name, sizeof link_name))
        print_string(p, "link_name", link_name);
    print_version(p, "min_version", "since", whorl_entry_min_version(entry));
    print_version(p, "max_version", "until", whorl_entry_max_version(entry));
    print_entries(p, "capabilities", entry, whorl_entry_capability);
    print_entries(p, "extensions", entry, whorl_entry_extension);
    print_environments(p, entry);
    if (p->json)
        printf("}");
}

static void list_kind(QueryPrinter *p, WhorlKind kind)
{
    const WhorlEntry *entry;
    for (size_t i = 0; (entry = whorl_entry_at(kind, i)); i++) {
        if (p->json)
            print_entry(p, entry);
        else if (kind == WhorlKindExtension)
            printf("%s\n", whorl_entry_name(entry));
        else if (whorl_kind_category(kind) == WHORL_CATEGORY_MASK)
            printf("0x%08x %s\n", whorl_entry_value(entry), whorl_entry_name(entry));
        else
            printf("%5u %s\n", whorl_entry_value(entry), whorl_entry_name(entry));
    }
}

static void list_kinds(QueryPrinter *p)
{
    for (size_t number = 0; number < whorl_kind_count(); number++) {
        const char *name = whorl_kind_name((WhorlKind)number);
        if (!whorl_entry_at((WhorlKind)number, 0) || whorl_kind_by_name(name) != (WhorlKind)number)
            continue;
        if (p->json)
            printf("%s\n \"%s\"", p->entry_count++ ? "," : "", name);
        else
            printf("%s\n", name);
    }
}

/* An opcode's "Op" may be left out, and a built-in may go by its link name. */
static const WhorlEntry *find_entry(WhorlKind kind, const char *name)
{
    const WhorlEntry *entry = whorl_entry_by_name(kind, name);
    if (!entry && kind == WhorlKindBuiltIn)
        entry = whorl_built_in_from_link_name(name);
    if (!entry && kind == WhorlKindOp) {
        char full[LONGEST_TEXT];
        (void)snprintf(full, sizeof full, "Op%s", name);
        entry = whorl_entry_by_name(kind, full);
    }
    return entry;
}

/* With WhorlKindNone the name was sought in every kind. */
static _Noreturn void fail_on_name(const Cli *cli, WhorlKind kind, const char *name)
{
    const char *nearest = whorl_nearest_name(kind, name);
    cli_fail(cli, NULL, "%s has no '%s'%s%s%s", kind ? whorl_kind_name(kind) : "the grammar", name,
             nearest ? "; did you mean " : "", nearest ? nearest : "", nearest ? "?" : "");
}

static uint32_t value_named(const Cli *cli, WhorlKind kind, const char *name)
{
    const WhorlEntry *entry = find_entry(kind, name);
    uint32_t value;
    if (entry)
        return whorl_entry_value(entry);
    if (whorl_parse_value(kind, name, &value))
        return value;
    const char *rest = name;
    uint64_t number;
    if (!cli_take_number(&rest, UINT32_MAX, &number) || *rest || kind == WhorlKindExtension ||
        !whorl_format_value(kind, (uint32_t)number, NULL, 0))
        fail_on_name(cli, kind, name);
    return (uint32_t)number;
}

/* A mask of several bits is given in the spelling that was not asked in. */
static void print_value(QueryPrinter *p, WhorlKind kind, uint32_t value, const char *asked)
{
    if (whorl_kind_category(kind) != WHORL_CATEGORY_MASK || (value & (value - 1)) == 0) {
        print_entry(p, whorl_entry_by_value(kind, value));
    } else if (p->json) {
        for (; value; value &= value - 1)
            print_entry(p, whorl_entry_by_value(kind, value & -value));
    } else {
        char text[LONGEST_TEXT];
        whorl_format_value(kind, value, text, sizeof text);
        if (isdigit((unsigned char)*asked))
            printf("%s\n", text);
        else
            printf("%u\n", value);
    }
}

static bool is_in_any_kind(const char *name)
{
    for (size_t kind = 0; kind < whorl_kind_count(); kind++) {
        if (find_entry((WhorlKind)kind, name))
            return true;
    }
    return false;
}

static void print_from_each_kind(QueryPrinter *p, const char *name)
{
    for (size_t kind = 0; kind < whorl_kind_count(); kind++) {
        const WhorlEntry *entry = find_entry((WhorlKind)kind, name);
        if (entry)
            print_entry(p, entry);
    }
}

static int run_query(Cli *cli)
{
    const char *first = cli->file_count ? cli->files[0] : "";
    WhorlKind kind = whorl_kind_by_name(first);
    if (!whorl_entry_at(kind, 0))
        kind = WhorlKindNone;
    if (cli->file_count == 2 && !kind)
        cli_usage_error(cli, "there is no kind '%s': `whorl query` lists the kinds", first);
    uint32_t value = cli->file_count == 2 ? value_named(cli, kind, cli->files[1]) : 0;
    if (cli->file_count == 1 && !kind && !is_in_any_kind(first))
        fail_on_name(cli, kind, first);

    QueryPrinter p = {.json = cli_flag(cli, "--json")};
    if (p.json)
        printf("[");
    if (cli->file_count == 0)
        list_kinds(&p);
    else if (cli->file_count == 2)
        print_value(&p, kind, value, cli->files[1]);
    else if (kind)
        list_kind(&p, kind);
    else
        print_from_each_kind(&p, first);
    if (p.json)
        printf("\n]\n");
    return cli_finish_printing(cli);
}

static const Flag flags[] = {
    {"--json", NULL, "print an array of entries"},
    {0},
};

const Command query_command = {
    .name = "query",
    .arguments = "[KIND] [NAME | NUMBER] [--json]",
    .summary = "Look up opcodes, enumerants and extensions in the grammar",
    .example = "whorl query Capability Int8",
    .flags = {flags},
    .max_files = 2,
    .run = run_query,
};
