/* Linking, in three steps. Symbols are resolved, which also makes each import's type one with its export's. Equal
 * types, constants and strings are merged. Then what is left of each module is written through the builder.
 *
 * Every id of every module has an index in one array, and those that are to be one id form a set in it. */
#ifndef WHORL_SPIRV_TRANSFORM_LINK_LINKER_H
#define WHORL_SPIRV_TRANSFORM_LINK_LINKER_H

#include "spirv/analysis/annotations.h"
#include "spirv/asm/describe.h"

#include <whorl/passes.h>

typedef struct Unit {
    const Module *module;
    const Annotations *annotations;
    Describer describer;
    uint32_t first; /* The index of its slot 0. */
} Unit;

typedef struct LinkedId {
    uint32_t parent; /* Toward the one of its set that is written, plus one; 0 for that one itself. */
    Id id;           /* In the result, once it has one. */
} LinkedId;

typedef struct Linker {
    Job *job;
    Arena *arena;
    const WhorlLinkOptions *options;
    Unit *units;
    uint32_t unit_count;
    LinkedId *ids;
    bool has_resolved; /* Some import. */
} Linker;

static inline uint32_t link_index(const Unit *unit, Id id)
{
    return unit->first + id_slot(unit->module, id);
}

/* The index of the one in this one's set that is written. */
static inline uint32_t link_find(Linker *l, uint32_t index)
{
    while (l->ids[index].parent) {
        uint32_t parent = l->ids[index].parent - 1;
        if (l->ids[parent].parent)
            l->ids[index].parent = l->ids[parent].parent;
        index = parent;
    }
    return index;
}

static inline void link_replace(Linker *l, uint32_t index, uint32_t by)
{
    index = link_find(l, index);
    by = link_find(l, by);
    if (index != by)
        l->ids[index].parent = by + 1;
}

static inline const char *link_unit_name(const Unit *unit)
{
    return unit->module->map.source.name ? unit->module->map.source.name : "another module";
}

/* A number that two ids share if they and their members have the same decorations, in any order. */
uint64_t link_decoration_print(const Unit *unit, Id id);

/* agree.c. Each reports what it finds, and goes on. */
/* Returns the highest version. */
uint32_t link_check_headers(Linker *l);
/* Returns whether the WorkgroupSize built-in must go. */
bool link_check_workgroup_sizes(Linker *l);
void link_check_entry_points(Linker *l);

void link_resolve_symbols(Linker *l);
void link_merge_declarations(Linker *l);

#endif
