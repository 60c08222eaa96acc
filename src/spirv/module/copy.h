/* Making a module from runs of another's words: far quicker than the builder, for passes that only drop or add whole
 * instructions. What is copied keeps its place in the source. */
#ifndef WHORL_SPIRV_MODULE_COPY_H
#define WHORL_SPIRV_MODULE_COPY_H

#include "spirv/module/module.h"

typedef struct ModuleCopy {
    const Module *from;
    Arena *arena; /* The new module's. */
    Words words;  /* New instructions may be pushed here. */
    SourceMap map;
    uint32_t next_origin;
} ModuleCopy;

/* Copies the header. */
ModuleCopy module_copy_begin(Job *job, const Module *from);
/* Runs must come in the module's order. */
void module_copy_run(ModuleCopy *copy, Inst begin, Inst end);
Module *module_copy_end(ModuleCopy *copy);
/* All three steps, for a pass that finds nothing to change. */
Module *module_copy_whole(Job *job, const Module *from);

#endif
