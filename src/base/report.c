/* Storing diagnostics in the context, each with its line and column, so that they outlast the job. */
#include "base/report.h"

#include "base/lines.h"

/* Of a longer line of text, a diagnostic keeps this much around its place. */
enum { EXCERPT_BEFORE = 120, EXCERPT_SIZE = 240, LONGEST_MESSAGE = 2000 };

size_t whorl_diagnostic_count(const WhorlContext *context)
{
    return context->diagnostic_count + context->out_of_memory;
}

const WhorlDiagnostic *whorl_diagnostic(const WhorlContext *context, size_t index)
{
    static const WhorlDiagnostic out_of_memory = {.severity = WHORL_ERROR, .message = "out of memory"};
    if (index < context->diagnostic_count)
        return context->diagnostics[index];
    return index < whorl_diagnostic_count(context) ? &out_of_memory : NULL;
}

void forget_diagnostics(WhorlContext *context, size_t kept)
{
    while (context->diagnostic_count > kept)
        context->allocator.resize(context->allocator.user, context->diagnostics[--context->diagnostic_count], 0);
    context->out_of_memory = false;
}

/* Sets the line and column, and returns the part of the line to show. */
static Str locate(Job *job, WhorlDiagnostic *diagnostic, Place place)
{
    enum { LONGEST_CHARACTER = 4 };
    Str text = place.source->text;
    size_t offset = MIN(place.offset, text.size);
    TextLine line = line_at_offset(job, text, offset);
    size_t first = offset - MIN(offset - line.start, EXCERPT_BEFORE), end = offset;
    while (first < offset && utf8_continues(text.data[first]))
        first++;
    for (; end < text.size && text.data[end] != '\n' && text.data[end] != '\r'; end++) {
        if (end - first >= EXCERPT_SIZE + (utf8_continues(text.data[end]) ? LONGEST_CHARACTER - 1 : 0))
            break;
    }
    diagnostic->line = line.number;
    diagnostic->column = (uint32_t)(offset - line.start + 1);
    diagnostic->excerpt_column = (uint32_t)(first - line.start + 1);
    diagnostic->length = (uint32_t)MIN(place.length, end - offset);
    return end > first ? (Str){text.data + first, end - first} : (Str){0};
}

static void *resize(Job *job, void *block, size_t size)
{
    void *resized = job->context->allocator.resize(job->context->allocator.user, block, size);
    if (!resized)
        job_out_of_memory(job);
    return resized;
}

/* Adds a diagnostic to the context, as one block that holds its strings too. */
static void store(Job *job, WhorlSeverity severity, Place place, Str message)
{
    WhorlDiagnostic diagnostic = {
        .severity = severity,
        .has_word = place.kind == PLACE_WORD,
        .word = place.kind == PLACE_WORD ? place.offset : 0,
        .source_line = place.origin_line,
        .source_column = place.origin_column,
    };
    Str excerpt = place.kind == PLACE_TEXT ? locate(job, &diagnostic, place) : place.instruction;
    const struct {
        const char **field;
        Str text;
    } strings[] = {
        {&diagnostic.message, message},
        {&diagnostic.rule, str_of(place.rule)},
        {&diagnostic.file, str_of(place.source ? place.source->name : NULL)},
        {&diagnostic.excerpt, excerpt},
        {&diagnostic.source_file, place.origin_file},
        {&diagnostic.source_text, place.origin_text},
    };

    WhorlContext *context = job->context;
    if (context->diagnostic_count == context->diagnostic_capacity) {
        size_t capacity = 2 * context->diagnostic_capacity + 8;
        context->diagnostics = (WhorlDiagnostic **)resize(job, (void *)context->diagnostics, capacity * sizeof(void *));
        context->diagnostic_capacity = capacity;
    }
    size_t size = sizeof diagnostic;
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        size += strings[i].text.size + 1;
    WhorlDiagnostic *stored = resize(job, NULL, size);
    char *next = (char *)(stored + 1);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (!strings[i].text.data)
            continue;
        *strings[i].field = memcpy(next, strings[i].text.data, strings[i].text.size);
        next += strings[i].text.size;
        *next++ = '\0';
    }
    *stored = diagnostic;
    context->diagnostics[context->diagnostic_count++] = stored;
}

/* Characters that editors and web pages leave in text, and that an excerpt shows badly or not at all. */
static const struct {
    char bytes[4], name[32];
} unseen_characters[] = {
    {"\xc2\xa0", "a no-break space (U+00A0)"},      {"\xe2\x80\x8b", "a zero-width space (U+200B)"},
    {"\xe2\x80\x9c", "a curly quote (U+201C)"},     {"\xe3\x80\x80", "an ideographic space (U+3000)"},
    {"\xef\xbb\xbf", "a byte-order mark (U+FEFF)"}, {"\x1b[", "a terminal's colour code"},
    {"\x1a", "an end-of-file mark (Ctrl-Z)"},       {"", "a zero byte"},
};

/* Notes such a character in the place's word, or at the start of the next word. */
static void note_unseen_character(Job *job, Place place)
{
    Str text = place.source->text;
    size_t at = place.offset;
    while (at < text.size && is_space(text.data[at]))
        at++;
    for (size_t end = at + MIN(place.length, EXCERPT_SIZE); at <= end && at < text.size; at++) {
        for (size_t i = 0; i < COUNT_OF(unseen_characters); i++) {
            size_t size = MAX(strlen(unseen_characters[i].bytes), 1);
            if (size <= text.size - at && memcmp(text.data + at, unseen_characters[i].bytes, size) == 0) {
                note(job, place_in_text(place.source, at, size), "this is %s", unseen_characters[i].name);
                return;
            }
        }
    }
}

void vreport(Job *job, WhorlSeverity severity, WhorlStatus status, Place place, const char *format, va_list arguments)
{
    if (severity == WHORL_ERROR) {
        if (job->status == WHORL_OK)
            job->status = status;
        size_t limit = job->context->max_errors;
        job->error_count++;
        if (limit && job->error_count > limit) {
            if (job->error_count == limit + 1)
                store(job, WHORL_NOTE, place_of_file(place.source), STR("there are more errors than these"));
            job_stop(job);
        }
    }
    char *message = arena_vformat(job->arena, format, arguments);
    if (strlen(message) > LONGEST_MESSAGE)
        memcpy(message + LONGEST_MESSAGE - 3, "...", sizeof "...");
    store(job, severity, place, str_of(message));
    if (severity == WHORL_ERROR && place.kind == PLACE_TEXT)
        note_unseen_character(job, place);
}

#define FORWARD(severity, status)                                                                                      \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    vreport(job, severity, status, place, format, arguments);                                                          \
    va_end(arguments)

void report(Job *job, Place place, const char *format, ...)
{
    FORWARD(WHORL_ERROR, WHORL_INVALID);
}

void warn(Job *job, Place place, const char *format, ...)
{
    FORWARD(WHORL_WARNING, WHORL_OK);
}

void note(Job *job, Place place, const char *format, ...)
{
    FORWARD(WHORL_NOTE, WHORL_OK);
}

void fail_with(Job *job, WhorlStatus status, Place place, const char *format, ...)
{
    FORWARD(WHORL_ERROR, status);
    job_stop(job);
}
