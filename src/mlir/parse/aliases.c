/* Aliases, and locations, whose aliases alone may be used before they are defined.
 *
 * The printer writes attributes and locations out in full, so what their aliases stand for counts as input. */
#include "mlir/parse/parser.h"

#include <whorl/limits.h>

static Alias *alias_named(Parser *p, Str name)
{
    if (name.size < 2)
        mlir_error_at(p, name, "expected a name after '%c'", name.data[0]);
    uint32_t *entry = str_map_at(p->scratch, &p->alias_names, name);
    if (!*entry) {
        vec_push(p->scratch, &p->aliases, NEW(p->scratch, Alias));
        *entry = p->aliases.count;
    }
    return p->aliases.items[*entry - 1];
}

static bool is_defined(const Alias *alias)
{
    return alias->size;
}

static void expand(Parser *p, const Alias *alias, uint64_t times)
{
    p->expanded += alias->size * times;
    if (p->expanded > WHORL_MAX_INPUT_SIZE)
        fail_with(p->tree->job, WHORL_TOO_LARGE, place_in_text(p->tree->source, (size_t)(p->at - p->start), 0),
                  "with its aliases written out, the text has more than %u bytes", WHORL_MAX_INPUT_SIZE);
    p->depth += alias->depth;
    mlir_descend(p);
    p->depth -= alias->depth + 1;
}

const Alias *mlir_parse_alias(Parser *p)
{
    Str name = mlir_peek_word(p, 1);
    const Alias *alias = alias_named(p, name);
    if (!is_defined(alias))
        mlir_error_at(p, name, "the alias %.*s is not defined before this use", STR_ARG(name));
    if (!alias->type)
        expand(p, alias, 1);
    advance(p, name.size);
    return alias;
}

static const MlirLocation *parse_bare_location(Parser *p);

/* After the file's name: ":" LINE (":" COLUMN ("to" LINE? ":" COLUMN)?)?, of which the start is kept. */
static void parse_position(Parser *p, MlirLocation *location)
{
    location->line = mlir_parse_u32(p);
    if (!accept(p, ':'))
        return;
    location->column = mlir_parse_u32(p);
    if (!mlir_accept_word(p, "to"))
        return;
    if (peek(p) != ':')
        mlir_parse_u32(p);
    expect(p, ':');
    mlir_parse_u32(p);
}

static void inherit(MlirLocation *location, const MlirLocation *part)
{
    if (!location->name.data)
        location->name = part->name;
    if (location->file.data)
        return;
    location->file = part->file;
    location->line = part->line;
    location->column = part->column;
}

typedef VEC(const MlirLocation *) FusedLocations;

static void parse_part(Parser *p, MlirLocation *location, FusedLocations *parts)
{
    const MlirLocation *part = parse_bare_location(p);
    vec_push(p->tree->arena, parts, part);
    inherit(location, part);
}

/* "callsite" "(" location "at" location ")" | "fused" ("<" attribute ">")? "[" location,* "]" */
static void parse_parts(Parser *p, MlirLocation *location)
{
    FusedLocations parts = {0};
    bool is_fused = location->kind == MLIR_LOCATION_FUSED;
    if (is_fused && peek(p) == '<')
        mlir_skip_brackets(p, p->at);
    expect(p, is_fused ? '[' : '(');
    if (is_fused) {
        EACH_ITEM(p, ']')
            parse_part(p, location, &parts);
    } else {
        parse_part(p, location, &parts);
        mlir_expect_word(p, "at");
        parse_part(p, location, &parts);
        expect(p, ')');
    }
    location->parts = parts.items;
    location->part_count = parts.count;
}

static const MlirLocation *parse_bare_location(Parser *p)
{
    if (peek(p) == '#') {
        Str name = mlir_peek_word(p, 1);
        const MlirLocation *location = mlir_parse_alias(p)->location;
        if (!location)
            mlir_error_at(p, name, "%.*s is no location", STR_ARG(name));
        return location;
    }
    MlirLocation *location = NEW(p->tree->arena, MlirLocation);
    mlir_descend(p);
    if (peek(p) == '"') {
        Str text = mlir_parse_string(p);
        if (accept(p, ':')) {
            location->file = text;
            parse_position(p, location);
        } else {
            location->name = text;
            if (accept(p, '(')) {
                inherit(location, parse_bare_location(p));
                expect(p, ')');
            }
        }
    } else if (!mlir_accept_word(p, "unknown")) {
        location->kind = mlir_accept_word(p, "fused") ? MLIR_LOCATION_FUSED : MLIR_LOCATION_CALL_SITE;
        if (location->kind == MLIR_LOCATION_CALL_SITE && !mlir_accept_word(p, "callsite"))
            mlir_expected(p, "a location");
        parse_parts(p, location);
    }
    ascend(p);
    return location;
}

static const MlirLocation *parse_early_alias(Parser *p)
{
    Str name = mlir_peek_word(p, 1);
    Alias *alias = alias_named(p, name);
    if (is_defined(alias))
        return NULL;
    if (!alias->early_uses++) {
        alias->location = NEW(p->tree->arena, MlirLocation);
        alias->early_use = name;
    }
    advance(p, name.size);
    return alias->location;
}

const MlirLocation *mlir_parse_location(Parser *p)
{
    if (peek(p) != 'l' || !mlir_accept_word(p, "loc"))
        return NULL;
    expect(p, '(');
    const MlirLocation *location = peek(p) == '#' ? parse_early_alias(p) : NULL;
    if (!location)
        location = parse_bare_location(p);
    expect(p, ')');
    return location;
}

static void parse_location_definition(Parser *p, Alias *alias)
{
    expect(p, '(');
    const MlirLocation *location = parse_bare_location(p);
    expect(p, ')');
    if (!alias->location)
        alias->location = NEW(p->tree->arena, MlirLocation);
    *alias->location = *location;
}

/* alias-definition = "!" NAME "=" type | "#" NAME "=" (attribute | location) */
void mlir_parse_alias_definition(Parser *p)
{
    Str name = mlir_peek_word(p, 1);
    Alias *alias = alias_named(p, name);
    if (is_defined(alias) || memchr(name.data, '.', name.size))
        mlir_error_at(p, name, "%.*s %s", STR_ARG(name),
                      is_defined(alias) ? "is defined twice" : "has a '.', as no alias may");
    advance(p, name.size);
    expect(p, '=');
    uint64_t expanded = p->expanded;
    p->deepest = 0;
    if (name.data[0] == '!') {
        mlir_accept_word(p, "type"); /* Until MLIR 15. */
        alias->type = mlir_parse_type(p);
        p->tree->had_type_aliases = true;
    } else if (mlir_accept_word(p, "loc")) {
        parse_location_definition(p, alias);
    } else if (alias->early_uses) {
        mlir_error_at(p, alias->early_use, "%.*s is no location", STR_ARG(name));
    } else {
        alias->attr = mlir_parse_attr(p);
    }
    alias->size = (uint64_t)(p->at - name.data) + (p->expanded - expanded);
    alias->depth = p->deepest;
    vec_push(p->tree->arena, &p->tree->alias_definitions, (Str){name.data, (size_t)(p->at - name.data)});
    expand(p, alias, alias->early_uses);
}

void mlir_check_aliases(Parser *p)
{
    VEC_EACH(Alias *, alias, &p->aliases)
        if (!is_defined(*alias) && (*alias)->early_uses)
            mlir_error_at(p, (*alias)->early_use, "the alias %.*s is not defined", STR_ARG((*alias)->early_use));
}
