/* What the public calls that make a module have in common. */
#ifndef WHORL_SPIRV_BUILDER_PUBLISH_H
#define WHORL_SPIRV_BUILDER_PUBLISH_H

#include "spirv/analysis/requirements.h"

#include <whorl/passes.h>

/* Reads a caller's options, which may be NULL. */
InferTarget infer_target_of(Job *job, const WhorlInferOptions *options);
/* Copies into the arena all that the map points to but its lists. */
void source_map_detach(Arena *arena, SourceMap *map);
/* Lets a module of the job outlive both the job and the input from which it was made. */
Module *module_publish(Module *module);

#endif
