/* Finding the line of a place in text. A line ends in LF, in CR LF or in CR alone. */
#ifndef WHORL_BASE_LINES_H
#define WHORL_BASE_LINES_H

#include "base/job.h"

typedef struct TextLine {
    uint32_t number; /* From 1. */
    uint32_t start;  /* The offset of its first byte. */
} TextLine;

/* `offset` is at most the text's size. */
TextLine line_at_offset(Job *job, Str text, size_t offset);

#endif
