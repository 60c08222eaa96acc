/* What a module's entry points and exports use of its functions, variables, capabilities and extensions. */
#ifndef WHORL_SPIRV_INSPECT_USAGE_H
#define WHORL_SPIRV_INSPECT_USAGE_H

#include "spirv/analysis/annotations.h"
#include "spirv/analysis/cfg.h"
#include "spirv/analysis/requirements.h"

/* Beside the bits of VkShaderStageFlags: used by a kernel, a graph, an export or a function whose address is taken. */
#define USED_OTHERWISE 0x80000000u

/* By slot, for functions and what stands outside them: the stages that use each. */
const uint32_t *stages_using(Arena *arena, const Annotations *annotations, const Functions *functions);

/* Of the capabilities and extensions that the module declares, those that nothing in it calls for. */
Requirements unused_requirements(Arena *arena, const Annotations *annotations);

#endif
