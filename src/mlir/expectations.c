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
    bool is_met, is_below, is_pattern;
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
    expectation->is_pattern = take(&rest, "-re");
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

static bool holds(Str text, Str part)
{
    return !part.size || find(text, part) < text.size;
}

/* Whether the text holds one of several phrases, which '|' parts. */
static bool holds_any(Str text, const char *phrases)
{
    for (Str rest = str_of(phrases); rest.size;) {
        Str phrase = {rest.data, find(rest, STR("|"))};
        if (holds(text, phrase))
            return true;
        rest = str_skip(rest, MIN(phrase.size + 1, rest.size));
    }
    return false;
}

/* A phrase that MLIR generates, and those of whorl's that say the same. */
typedef struct Synonym {
    char theirs[40], ours[40];
} Synonym;

/* The rules that the sentence states. */
static const Synonym RULES[] = {
    {"have same type|have same element type", "must have|cannot go with"},
    {"matches pointee type|must match", "must have|cannot go with"},
    {"of the underlying image must", "image"},
    {"failed to satisfy constraint", "the attribute|is no "},
    {"does not dominate this use", "is not defined on every path"},
    {"expected non-function type", "expected a type"},
};

/* The kinds of type that an operand or a result must be. */
static const Synonym KINDS[] = {
    {"float|Float", "f16|f32|f64|float|SPIR-V has"},
    {"integer|Int", "integer|i16|i32|SPIR-V has"},
    {"bool", "i1|composite|SPIR-V has"},
    {"pointer", "pointer"},
    {"struct", "struct"},
    {"image", "image"},
    {"matrix", "matrix"},
    {"tensor", "tensor"},
    {"MatrixA'", "MatrixA'"},
    {"MatrixB", "MatrixB"},
    {"MatrixAcc", "MatrixAcc"},
};

static bool says_the_same(const Synonym *table, size_t count, Str theirs, Str ours)
{
    for (size_t i = 0; i < count; i++)
        if (holds_any(theirs, table[i].theirs) && holds_any(ours, table[i].ours))
            return true;
    return false;
}

/* "operand #N must be KIND, but got 'TYPE'", or the same of a result: whorl must blame that value, for that type, and
 * want that kind. */
static bool constraint_fits(Str text, Str message)
{
    Str from = str_skip(text, MIN(find(text, STR("operand #")), find(text, STR("result #"))));
    size_t subject = find(from, STR(" must be "));
    if (subject == from.size)
        return false;
    Str head = {from.data, subject + strlen(" must be ")}, rest = str_skip(from, head.size);
    Str wanted = {rest.data, find(rest, STR(", but got"))}, got = str_skip(rest, wanted.size);
    size_t at = find(message, head);
    if (take(&got, ", but got '") && !holds((Str){message.data, at}, (Str){got.data, find(got, STR("'"))}))
        return false;
    return says_the_same(KINDS, COUNT_OF(KINDS), wanted, str_skip(message, at));
}

/* whorl words its messages in its own way. So that tests written for mlir-opt can pass, the sentences that MLIR
 * generates from its grammar and its tables are matched by what they say. */
static bool text_fits(Str text, Str message)
{
    if (holds(message, text))
        return true;
    Str name = text;
    if (take(&name, "'spirv.") && !holds(message, (Str){name.data, find(name, STR("'"))}))
        return false;
    return constraint_fits(text, message) || says_the_same(RULES, COUNT_OF(RULES), text, message);
}

static bool meet_on(Expectations *all, uint32_t first, const WhorlDiagnostic *diagnostic)
{
    bool is_expected = false;
    for (uint32_t i = first; i; i = all->items[i - 1].next) {
        Expectation *expectation = &all->items[i - 1];
        if (expectation->severity == diagnostic->severity && text_fits(expectation->text, str_of(diagnostic->message)))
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
    VEC_EACH(Expectation, expectation, &all) {
        Place place = place_of_part(source, expectation->comment);
        if (expectation->is_pattern)
            report(job, place, "whorl cannot match a regular expression: drop \"-re\", and give a part of the message");
        else if (!expectation->is_met)
            report(job, place, "the expected %s was not reported", severities[expectation->severity]);
    }
}
