/* What the two halves of `whorl info` share. */
#ifndef WHORL_SPIRV_INSPECT_INFO_H
#define WHORL_SPIRV_INSPECT_INFO_H

#include "spirv/inspect/outline.h"
#include "spirv/inspect/reflect.h"

typedef struct Info {
    Arena *arena;
    Reflection *r;
    const Module *module;
    Outline o;
    Reflection *const *parts; /* Of a pipeline; else NULL. */
} Info;

/* A list of records, each written by `write` from a pointer in `items`. */
#define WRITE_RECORDS(in, key, items, count, write)                                                                    \
    do {                                                                                                               \
        outline_list(&(in)->o, key);                                                                                   \
        for (uint32_t item = 0; item < (count); item++) {                                                              \
            outline_record(&(in)->o, NULL);                                                                            \
            write(in, (items)[item]);                                                                                  \
            outline_end(&(in)->o);                                                                                     \
        }                                                                                                              \
        outline_end(&(in)->o);                                                                                         \
    } while (0)

/* In a pipeline, turns to the module that a record is of, and says which that is. */
void info_write_module(Info *in, uint32_t index);
/* An enumerant's name, or null for WHORL_ABSENT. */
void info_optional_name(Info *in, const char *key, Kind kind, uint32_t value);
void info_write_reflection(Info *in, const WhorlReflection *r);

#endif
