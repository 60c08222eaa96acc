/* Diagnostics as data. `report` lets the job go on to find more errors; `fail` ends it.
 *
 * A message starts in lower case or with a name, has no final stop, and says the cause in the author's names. It may
 * quote the input as it is, since rendering escapes it. Formats must hold no floating-point conversion, which the
 * caller's locale would change: see number.h. */
#ifndef WHORL_BASE_REPORT_H
#define WHORL_BASE_REPORT_H

#include "base/job.h"

/* An input. `text` is empty for a binary. */
typedef struct Source {
    const char *name;
    Str text;
} Source;

typedef enum PlaceKind { PLACE_FILE, PLACE_TEXT, PLACE_WORD } PlaceKind;

typedef struct Place {
    const Source *source;
    PlaceKind kind;
    uint32_t offset, length;      /* Of bytes in text; in a binary `offset` is a word's index. */
    const char *rule;             /* The id of the Vulkan rule that is broken. */
    Str instruction;              /* For a binary: the instruction as text. */
    Str origin_file, origin_text; /* The high-level source, if `origin_line` is not 0. */
    uint32_t origin_line, origin_column;
} Place;

#define NOWHERE ((Place){0})

static inline Place place_of_file(const Source *source)
{
    return (Place){.source = source};
}

static inline Place place_in_text(const Source *source, size_t offset, size_t length)
{
    return (Place){.source = source, .kind = PLACE_TEXT, .offset = (uint32_t)offset, .length = (uint32_t)length};
}

/* `part` lies within the source's text. */
static inline Place place_of_part(const Source *source, Str part)
{
    return place_in_text(source, (size_t)(part.data - source->text.data), part.size);
}

static inline Place place_of_word(const Source *source, size_t word)
{
    return (Place){.source = source, .kind = PLACE_WORD, .offset = (uint32_t)word};
}

/* An error of status WHORL_INVALID. One more than the context allows ends the job instead. */
COLD PRINTF_LIKE(3) void report(Job *job, Place place, const char *format, ...);
COLD PRINTF_LIKE(3) void warn(Job *job, Place place, const char *format, ...);
COLD PRINTF_LIKE(3) void note(Job *job, Place place, const char *format, ...);

COLD PRINTF_LIKE(4) _Noreturn void fail_with(Job *job, WhorlStatus status, Place place, const char *format, ...);
#define fail(job, ...) fail_with(job, WHORL_INVALID, __VA_ARGS__)
#define fail_unsupported(job, ...) fail_with(job, WHORL_UNSUPPORTED, __VA_ARGS__)

/* For wrappers that find the place themselves. `status` counts for errors only. */
COLD __attribute__((format(printf, 5, 0))) void vreport(Job *job, WhorlSeverity severity, WhorlStatus status,
                                                        Place place, const char *format, va_list arguments);

/* Drops all but the first `kept` diagnostics. */
void forget_diagnostics(WhorlContext *context, size_t kept);

/* Finds the candidate nearest to a misspelt name, for "did you mean". `best` stays empty if none is near. */
typedef struct Suggestion {
    Str wanted, best;
    size_t distance;
} Suggestion;

static inline Suggestion suggestion_for(Str wanted)
{
    return (Suggestion){.wanted = wanted, .distance = wanted.size / 3 + 2};
}

void suggestion_consider(Suggestion *suggestion, Str candidate);
/* "; did you mean PREFIXbest?", or "". */
const char *suggestion_text(Arena *arena, const Suggestion *suggestion, const char *prefix);

#endif
