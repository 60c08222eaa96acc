/* Gives every function structured control flow, whatever its graph, and keeps its meaning. */
#ifndef WHORL_SPIRV_TRANSFORM_STRUCTURIZE_H
#define WHORL_SPIRV_TRANSFORM_STRUCTURIZE_H

#include "spirv/module/module.h"

/* Returns the module itself if each function is structured already, and otherwise a new one in an arena of its own,
 * with the same ids and places in the source. In a function that changes, blocks may come in any order after the first,
 * unreachable ones are dropped, and of merge instructions only the controls (Unroll, Flatten, ...) are kept. */
const Module *structurize(Job *job, const Module *module);

#endif
