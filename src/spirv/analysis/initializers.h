/* A module's initializers and finalizers: kernels that run before and after all others, without being asked to. */
#ifndef WHORL_SPIRV_ANALYSIS_INITIALIZERS_H
#define WHORL_SPIRV_ANALYSIS_INITIALIZERS_H

#include "spirv/analysis/annotations.h"

static inline bool runs_by_itself(const Annotations *annotations, Id function)
{
    return find_mode(annotations, function, ExecutionModeInitializer) ||
           find_mode(annotations, function, ExecutionModeFinalizer);
}

#endif
