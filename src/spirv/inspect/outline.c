/* The punctuation of JSON and the indentation of an outline, behind the same calls. */
#include "spirv/inspect/outline.h"

enum { INDENT = 2 };

static OutlineLevel *top(Outline *o)
{
    return &o->levels[o->depth - 1];
}

static void new_line(Outline *o, uint32_t indent)
{
    put_char(&o->out, '\n');
    put_repeated(&o->out, ' ', (size_t)indent * INDENT);
}

/* The root's fields, and records in lists, start a line. */
static void start_json_item(Outline *o, const char *key, bool is_record)
{
    if (o->depth == 0)
        return;
    bool is_first = top(o)->count++ == 0;
    put(&o->out, is_first ? "" : ",");
    if (o->depth == 1 || (is_record && !key))
        new_line(o, o->depth / 2 + 1);
    else if (!is_first)
        put_char(&o->out, ' ');
    if (key)
        put_format(&o->out, "\"%s\": ", key);
}

static void put_key(Outline *o, const char *key)
{
    for (; *key; key++)
        put_char(&o->out, *key == '_' ? ' ' : *key);
}

/* Starts an item of the level at `depth`, after the headings of that level and those around it. */
static void start_text_item(Outline *o, uint32_t depth, bool own_line)
{
    OutlineLevel *level = &o->levels[depth];
    if (depth && !level->is_open) {
        start_text_item(o, depth - 1, !level->key || own_line || !level->is_list);
        if (level->key) {
            put_key(o, level->key);
            put(&o->out, own_line || depth == 1 ? ":" : "");
        } else {
            put(&o->out, "- ");
        }
        level->is_open = true;
    }
    bool is_first = level->count++ == 0;
    if (depth == 0)
        put(&o->out, is_first ? "" : "\n");
    else if (own_line)
        new_line(o, depth);
    else if (is_first)
        put(&o->out, level->key ? " " : "");
    else
        put(&o->out, level->is_list && depth > 1 ? " " : ", ");
}

static void begin(Outline *o, const char *key, bool is_list)
{
    if (o->json) {
        start_json_item(o, key, !is_list);
        put_char(&o->out, is_list ? '[' : '{');
    }
    o->levels[o->depth++] = (OutlineLevel){key, is_list};
}

void outline_record(Outline *o, const char *key)
{
    begin(o, key, false);
}

void outline_list(Outline *o, const char *key)
{
    begin(o, key, true);
}

void outline_end(Outline *o)
{
    bool is_list = top(o)->is_list;
    if (--o->depth == 0)
        put(&o->out, o->json ? "\n}\n" : "\n");
    else if (o->json)
        put_char(&o->out, is_list ? ']' : '}');
}

/* In a record's line, a name speaks for itself. */
static void start_value(Outline *o, const char *key)
{
    if (o->json) {
        start_json_item(o, key, false);
        return;
    }
    start_text_item(o, o->depth - 1, false);
    if (key && strcmp(key, "name") != 0) {
        put_key(o, key);
        put(&o->out, o->depth == 1 ? ": " : " ");
    }
}

void outline_string(Outline *o, const char *key, const char *value)
{
    if (!o->json && !*value)
        return;
    start_value(o, key);
    (o->json ? put_json_string : put_printable)(&o->out, str_of(value));
}

void outline_number(Outline *o, const char *key, uint64_t value)
{
    start_value(o, key);
    put_unsigned(&o->out, value);
}

void outline_flag(Outline *o, const char *key, bool value)
{
    if (o->json) {
        start_value(o, key);
        put(&o->out, value ? "true" : "false");
    } else if (value) {
        start_text_item(o, o->depth - 1, false);
        put_key(o, key);
    }
}

void outline_null(Outline *o, const char *key)
{
    if (o->json) {
        start_value(o, key);
        put(&o->out, "null");
    }
}
