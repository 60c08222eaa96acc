/* A text may have a diagnostic on every line, and notes point far back, so counting from its start each time would take
 * quadratic time. The job keeps the line at every few thousand bytes, as far as the text has been counted. */
#include "base/lines.h"

#include "base/vec.h"

enum { MARK_SPACING = 4096 };

typedef struct LineIndex {
    Str text;
    VEC(TextLine) marks;
} LineIndex;

static bool ends_line(Str text, size_t at)
{
    return text.data[at] == '\n' || (text.data[at] == '\r' && (at + 1 == text.size || text.data[at + 1] != '\n'));
}

/* The line at `end`, given that at `begin`. */
static TextLine count_lines(Str text, TextLine line, size_t begin, size_t end)
{
    for (size_t at = begin; at < end; at++) {
        if (ends_line(text, at))
            line = (TextLine){line.number + 1, (uint32_t)at + 1};
    }
    return line;
}

static LineIndex *index_of(Job *job, Str text)
{
    if (!job->lines)
        job->lines = NEW(job->arena, LineIndex);
    LineIndex *index = job->lines;
    if (index->marks.count == 0 || index->text.data != text.data || index->text.size != text.size) {
        index->text = text;
        index->marks.count = 0;
        vec_push(job->arena, &index->marks, (TextLine){.number = 1});
    }
    return index;
}

TextLine line_at_offset(Job *job, Str text, size_t offset)
{
    LineIndex *index = index_of(job, text);
    size_t mark = offset / MARK_SPACING;
    while (index->marks.count <= mark) {
        size_t end = (size_t)index->marks.count * MARK_SPACING;
        vec_push(job->arena, &index->marks, count_lines(text, vec_last(&index->marks), end - MARK_SPACING, end));
    }
    return count_lines(text, index->marks.items[mark], mark * MARK_SPACING, offset);
}
