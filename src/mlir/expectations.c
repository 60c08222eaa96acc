/* Reads the expectations in a piece, and matches them with what a step reports. */
#include "mlir/expectations.h"

#include "base/map.h"
#include "base/number.h"
#include "base/vec.h"

#define PREFIX "expected-"

static const char severities[][8] = {
    [WHORL_ERROR] = "error", [WHORL_WARNING] = "warning", [WHORL_NOTE] = "note", "remark"};

typedef struct Expectation {
    Str comment, text;
    uint32_t severity, line;
    uint32_t next; /* Another one for the same line, plus one. */
    bool is_met, is_below;
} Expectation;

typedef VEC(Expectation) Expectations;

/* The offset of `part` in `text`, or the text's size. */
static size_t find(Str text, Str part)
{
    for (size_t i = 0; i + part.size <= text.size; i++)
        if (str_equal((Str){text.data + i, part.size}, part))
            return i;
    return text.size;
}

static bool take(Str *text, const char *prefix)
{
    while (text->size && text->data[0] == ' ')
        *text = str_skip(*text, 1);
    if (!str_starts_with(*text, prefix))
        return false;
    *text = str_skip(*text, strlen(prefix));
    return true;
}

/* "@+N", "@-N", "@above" or "@below". `plain_line` is the last that expects nothing itself. */
static void read_target(Str *rest, Expectation *expectation, uint32_t plain_line)
{
    if (take(rest, "@above"))
        expectation->line = plain_line;
    expectation->is_below = take(rest, "@below");
    bool is_later = take(rest, "@+");
    if (!is_later && !take(rest, "@-"))
        return;
    uint32_t distance = 0;
    for (; rest->size && is_digit(rest->data[0]); *rest = str_skip(*rest, 1))
        distance = distance * 10 + (uint32_t)(rest->data[0] - '0');
    expectation->line += is_later ? distance : -distance;
}

static bool read_expectation(Str line, Expectation *expectation, uint32_t plain_line)
{
    Str rest = expectation->comment = str_skip(line, find(line, STR(PREFIX)));
    if (!take(&rest, PREFIX))
        return false;
    while (expectation->severity < COUNT_OF(severities) && !take(&rest, severities[expectation->severity]))
        expectation->severity++;
    read_target(&rest, expectation, plain_line);
    if (expectation->severity == COUNT_OF(severities) || !take(&rest, "{{"))
        return false;
    while (rest.size && !str_ends_with(rest, "}}"))
        rest.size--;
    expectation->text = (Str){rest.data, rest.size - MIN(rest.size, 2)};
    return rest.size;
}

static Expectations read_expectations(Arena *arena, Str piece, uint32_t *number)
{
    Expectations all = {0};
    for (uint32_t plain_line = *number, placed = 0;; ++*number) {
        Str line = {piece.data, find(piece, STR("\n"))};
        Expectation expectation = {.line = *number};
        if (read_expectation(line, &expectation, plain_line)) {
            vec_push(arena, &all, expectation);
        } else {
            for (plain_line = *number; placed < all.count; placed++)
                if (all.items[placed].is_below)
                    all.items[placed].line = plain_line;
        }
        if (line.size == piece.size)
            return all;
        piece = str_skip(piece, line.size + 1);
    }
}

/* whorl words its messages in its own way. So that tests written for mlir-opt can pass, a text with a phrase that MLIR
 * generates from its grammar and its tables asks only for the line. */
static bool text_fits(Str text, const char *message)
{
    static const char generated[][20] = {"operand #", "result #", "failed to verify", "failed to satisfy",
                                         "expected non-"};
    for (size_t i = 0; i < COUNT_OF(generated); i++)
        if (find(text, str_of(generated[i])) < text.size)
            return true;
    return !text.size || find(str_of(message), text) < strlen(message);
}

static bool meet_on(Expectations *all, uint32_t first, const WhorlDiagnostic *diagnostic)
{
    bool is_expected = false;
    for (uint32_t i = first; i; i = all->items[i - 1].next) {
        Expectation *expectation = &all->items[i - 1];
        if (expectation->severity == diagnostic->severity && text_fits(expectation->text, diagnostic->message))
            is_expected = expectation->is_met = true;
    }
    return is_expected;
}

/* Early releases of MLIR reported what is missing at the end of a line on the next one. */
static bool meet(Expectations *all, const Map *by_line, const WhorlDiagnostic *diagnostic)
{
    return meet_on(all, map_get(by_line, diagnostic->line), diagnostic) || diagnostic->severity == WHORL_NOTE ||
           (diagnostic->length == 0 && meet_on(all, map_get(by_line, diagnostic->line + 1), diagnostic));
}

typedef struct Surprise {
    Place place;
    const char *message;
} Surprise;

static Place place_of(const Source *source, Str piece, uint32_t first_line, const WhorlDiagnostic *diagnostic)
{
    if (diagnostic->line < first_line)
        return place_of_file(source);
    for (uint32_t line = first_line; line < diagnostic->line; line++)
        piece = str_skip(piece, find(piece, STR("\n")) + 1);
    if (!piece.size)
        return place_of_file(source);
    return place_in_text(source, (size_t)(piece.data - source->text.data) + diagnostic->column - 1, diagnostic->length);
}

void mlir_expect_diagnostics(Job *job, const Source *source, Str piece, uint32_t *line, void (*step)(Job *, void *),
                             void *data)
{
    uint32_t first_line = *line;
    Expectations all = read_expectations(job->arena, piece, line);
    Map by_line = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        uint32_t *first = map_at(job->arena, &by_line, all.items[i].line);
        all.items[i].next = *first;
        *first = i + 1;
    }

    WhorlContext *context = job->context;
    WhorlStatus status = job->status;
    size_t kept = context->diagnostic_count, error_count = job->error_count;
    job->error_count = 0;
    job_attempt(job, step, data);
    VEC(Surprise) surprises = {0};
    for (size_t i = kept; i < context->diagnostic_count; i++) {
        const WhorlDiagnostic *diagnostic = context->diagnostics[i];
        if (!meet(&all, &by_line, diagnostic))
            vec_push(
                job->arena, &surprises,
                (Surprise){place_of(source, piece, first_line, diagnostic),
                           arena_format(job->arena, "%s: %s", severities[diagnostic->severity], diagnostic->message)});
    }
    forget_diagnostics(context, kept);
    job->status = status;
    job->error_count = error_count;

    VEC_EACH(Surprise, surprise, &surprises)
        report(job, surprise->place, "unexpected %s", surprise->message);
    VEC_EACH(Expectation, expectation, &all)
        if (!expectation->is_met)
            report(job, place_of_part(source, expectation->comment), "the expected %s was not reported",
                   severities[expectation->severity]);
}
