/* The instructions of assembly text, as words. */
#ifndef WHORL_ASM_PARSE_H
#define WHORL_ASM_PARSE_H

#include "asm/symbols.h"

typedef struct Assembly {
    /* Set by the caller: */
    Arena *arena; /* For the words and the map. */
    SourceMap map;
    bool maps_instructions, notes_id_words, reads_id_marks;
    uint32_t minor_version; /* Opcodes that this version cannot have are refused, unless it is NO_VERSION. */

    Words words; /* With room for the header. Ids have their first numbers. */
    Words id_words;
    Symbols symbols;
} Assembly;

/* Reports every instruction that is wrong, and then fails. */
void asm_parse(Job *job, Assembly *assembly);

#endif
