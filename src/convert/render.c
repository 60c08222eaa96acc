/* Diagnostics as text for a person, or as JSON. Everything that they quote is escaped here. */
#include "base/report.h"
#include "base/text.h"

#include <whorl/convert.h>

#define BOLD "\x1b[1m"
#define GREEN "\x1b[1;32m"
#define RESET "\x1b[0m"

enum { NUMBER_COLUMNS = 5 };

static const struct {
    char name[8], color[8];
} severities[] = {
    [WHORL_ERROR] = {"error", "\x1b[1;31m"},
    [WHORL_WARNING] = {"warning", "\x1b[1;35m"},
    [WHORL_NOTE] = {"note", "\x1b[1;36m"},
};

/* Returns how many columns it took. */
static size_t put_excerpt(Text *out, Str text)
{
    Text shown = text_in(out->arena);
    for (size_t size; text.size; text = str_skip(text, size)) {
        size = MAX(utf8_character_size(text), 1);
        put_printable(&shown, text.data[0] == '\t' ? STR(" ") : (Str){text.data, size});
    }
    put_str(out, text_str(&shown));
    size_t columns = 0;
    for (const char *at = shown.start; at < shown.next; at++)
        columns += !utf8_continues(*at);
    return columns;
}

/* Returns how many columns the number took. */
static size_t put_margin(Text *out, uint32_t line)
{
    const char *number = line ? arena_format(out->arena, "%u", line) : "";
    put_format(out, "%*s | ", NUMBER_COLUMNS, number);
    return MAX(strlen(number), NUMBER_COLUMNS);
}

static void put_marked_line(Text *out, const WhorlDiagnostic *d, bool color)
{
    Str line = str_of(d->excerpt);
    size_t before = MIN(d->column - d->excerpt_column, line.size), marked = MIN(d->length, line.size - before);
    size_t margin = put_margin(out, d->line);
    size_t indent = put_excerpt(out, (Str){line.data, before});
    size_t width = put_excerpt(out, (Str){line.data + before, marked});
    put_excerpt(out, str_skip(line, before + marked));
    put_format(out, "\n%*s | %*s%s^", (int)margin, "", (int)indent, "", color ? GREEN : "");
    put_repeated(out, '~', MAX(width, 1) - 1);
    put(out, color ? RESET "\n" : "\n");
}

static void put_quoted_line(Text *out, uint32_t line, const char *text)
{
    put_margin(out, line);
    put_excerpt(out, str_of(text));
    put_char(out, '\n');
}

static void put_heading(Text *out, const WhorlDiagnostic *d, bool color)
{
    put(out, color ? BOLD : "");
    const char *nameless = d->line || d->has_word ? "<input>" : "whorl";
    put_printable(out, str_of(d->file ? d->file : nameless));
    if (d->line)
        put_format(out, d->column ? ":%u:%u" : ":%u", d->line, d->column);
    else if (d->has_word)
        put_format(out, ": word %u", d->word);
    put_format(out, ": %s%s: %s", color ? severities[d->severity].color : "", severities[d->severity].name,
               color ? RESET BOLD : "");
    put_printable(out, str_of(d->message));
    if (d->rule)
        put_format(out, " [%s]", d->rule);
    put(out, color ? RESET "\n" : "\n");
}

static void put_for_person(Text *out, const WhorlDiagnostic *d, bool color)
{
    put_heading(out, d, color);
    if (d->excerpt && d->line)
        put_marked_line(out, d, color);
    else if (d->excerpt)
        put_quoted_line(out, 0, d->excerpt);
    if (!d->source_line)
        return;
    WhorlDiagnostic origin = {
        .severity = WHORL_NOTE,
        .message = "the instruction comes from this line",
        .file = d->source_file && *d->source_file ? d->source_file : "<source>",
        .line = d->source_line,
        .column = d->source_column,
    };
    put_heading(out, &origin, color);
    if (d->source_text)
        put_quoted_line(out, d->source_line, d->source_text);
}

static void put_string_field(Text *out, const char *key, const char *value)
{
    if (value) {
        put_format(out, ", \"%s\": ", key);
        put_json_string(out, str_of(value));
    }
}

/* Without the closing brace. */
static void put_json_fields(Text *out, const WhorlDiagnostic *d)
{
    put_format(out, "{\"severity\": \"%s\"", severities[d->severity].name);
    put_string_field(out, "message", d->message);
    put_string_field(out, "rule", d->rule);
    put_string_field(out, "file", d->file);
    if (d->line)
        put_format(out, ", \"line\": %u, \"column\": %u, \"length\": %u", d->line, d->column, d->length);
    if (d->has_word)
        put_format(out, ", \"word\": %u", d->word);
    put_string_field(out, "excerpt", d->excerpt);
    if (d->source_line) {
        put_format(out, ", \"source\": {\"line\": %u, \"column\": %u", d->source_line, d->source_column);
        put_string_field(out, "file", d->source_file);
        put_string_field(out, "text", d->source_text);
        put_char(out, '}');
    }
}

static void put_all(Text *out, const WhorlContext *context, WhorlDiagnosticStyle style)
{
    const WhorlDiagnostic *d;
    for (size_t i = 0; (d = whorl_diagnostic(context, i++));) {
        if (style != WHORL_DIAGNOSTICS_JSON) {
            put_for_person(out, d, style == WHORL_DIAGNOSTICS_COLOR);
            continue;
        }
        put_json_fields(out, d);
        put(out, ", \"notes\": [");
        for (size_t first = i; (d = whorl_diagnostic(context, i)) && d->severity == WHORL_NOTE; i++) {
            put(out, i > first ? ", " : "");
            put_json_fields(out, d);
            put_char(out, '}');
        }
        put(out, "]}\n");
    }
}

WhorlStatus whorl_render_diagnostics(const WhorlContext *context, WhorlDiagnosticStyle style, WhorlSink sink)
{
    /* A job would forget the diagnostics that it is to render, so it gets a context of its own. */
    WhorlContext *own = whorl_context_new(&context->allocator);
    if (!own)
        return WHORL_NO_MEMORY;
    Job job;
    JOB_TRY(job_begin(&job, own)) {
        Text out = text_to(job.arena, sink);
        put_all(&out, context, style);
        text_flush(&out);
    }
    WhorlStatus status = job_end(&job);
    whorl_context_free(own);
    return status;
}

static WhorlStatus render_one(const WhorlContext *context, WhorlDiagnostic diagnostic, WhorlDiagnosticStyle style,
                              WhorlSink sink)
{
    WhorlDiagnostic *list = &diagnostic;
    return whorl_render_diagnostics(
        &(WhorlContext){.allocator = context->allocator, .diagnostics = &list, .diagnostic_count = 1}, style, sink);
}

WhorlStatus whorl_render_error(const WhorlContext *context, const char *file, const char *message,
                               WhorlDiagnosticStyle style, WhorlSink sink)
{
    return render_one(context, (WhorlDiagnostic){WHORL_ERROR, message, .file = file}, style, sink);
}

WhorlStatus whorl_render_warning(const WhorlContext *context, const char *file, const char *message,
                                 WhorlDiagnosticStyle style, WhorlSink sink)
{
    return render_one(context, (WhorlDiagnostic){WHORL_WARNING, message, .file = file}, style, sink);
}
