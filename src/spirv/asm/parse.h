/* The instructions of assembly text, as words. */
#ifndef WHORL_SPIRV_ASM_PARSE_H
#define WHORL_SPIRV_ASM_PARSE_H

#include "spirv/asm/symbols.h"

typedef struct Assembly {
    /* Set by the caller: */
    Arena *arena; /* For the words and the map. */
    SourceMap map;
    bool maps_instructions, records_id_words, reads_id_marks;
    uint32_t minor_version; /* Opcodes that this version cannot have are refused, unless it is NO_VERSION. */

    Words words; /* With room for the header. Ids have their first numbers. */
    Words id_words;
    Symbols symbols;
    const Entry *recent_entries[256]; /* A text uses few, and a small table of them is quicker than the grammar's. */
} Assembly;

/* Reports every instruction that is wrong, and then fails. */
void asm_parse(Job *job, Assembly *assembly);

/* --- What the parser shares with its fast path. --- */

/* Takes instructions from `at` on while they have the commonest shapes. Returns the start of the first other one. */
const char *asm_fast_path(Arena *scratch, Assembly *assembly, const char *at, const char *limit);
/* The limit for that: the last line feed past which there is room to read ahead, or else the start of the text. */
const char *asm_fast_limit(Str text);

/* The number in a comment "; #17" on the first line of what follows an instruction, or 0. */
Id id_mark(Str rest);

static inline bool is_in_version(const Entry *entry, uint32_t minor)
{
    return minor == NO_VERSION || entry->capabilities.count || entry->extensions.count ||
           (minor >= entry->min_version && minor <= entry->max_version);
}

#endif
