/* Readable names for a module's ids: from OpName, built-ins, types and constants, each name used once. */
#ifndef WHORL_SPIRV_ASM_NAMES_H
#define WHORL_SPIRV_ASM_NAMES_H

#include "spirv/module/module.h"

typedef enum NameStyle {
    NAMES_NONE,     /* Every id is its number. */
    NAMES_FRIENDLY, /* As spirv-dis gives them. */
    NAMES_LOSSLESS, /* The same, but short, never like a number, and only for ids that have a definition. */
    NAMES_AUTHORS,  /* The names in the module's text, where it has them; friendly ones otherwise. */
} NameStyle;

/* Any name can be read this many bytes past its start, however short it is. */
enum { NAME_PADDING = 32 };

typedef struct IdNames {
    const Module *module;
    uint32_t *by_slot; /* An index into `spellings`; 0 and 1 stand for the id's number. */
    VEC(Str) spellings;
} IdNames;

IdNames *id_names_new(Arena *arena, const Module *module, NameStyle style);

/* Empty for an id that goes by its number. */
static inline Str id_name(const IdNames *names, Id id)
{
    return names->spellings.items[names->by_slot[id_slot(names->module, id)]];
}

#endif
