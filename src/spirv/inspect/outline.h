/* Writes one tree of records and lists in either of two ways: as JSON, or as an outline for a person.
 *
 * In the outline, a record in a list is one line, with its lists on the lines below. What is absent, false or empty is
 * left out, and underscores in keys become spaces. A key is NULL for an item of a list. */
#ifndef WHORL_SPIRV_INSPECT_OUTLINE_H
#define WHORL_SPIRV_INSPECT_OUTLINE_H

#include "base/text.h"

enum { OUTLINE_DEPTH = 8 };

typedef struct OutlineLevel {
    const char *key;
    bool is_list, is_open; /* The outline shows a level only once it has something in it. */
    uint32_t count;
} OutlineLevel;

typedef struct Outline {
    Text out;
    bool json;
    OutlineLevel levels[OUTLINE_DEPTH];
    uint32_t depth;
} Outline;

/* The tree's root is a record. A record's lists of records must come after its other fields. */
void outline_record(Outline *o, const char *key);
void outline_list(Outline *o, const char *key);
void outline_end(Outline *o);

void outline_string(Outline *o, const char *key, const char *value);
void outline_number(Outline *o, const char *key, uint64_t value);
void outline_flag(Outline *o, const char *key, bool value);
void outline_null(Outline *o, const char *key);

#endif
