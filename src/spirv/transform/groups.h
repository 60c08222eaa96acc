/* Decorations that a group gives to a target which cannot have them. */
#ifndef WHORL_SPIRV_TRANSFORM_GROUPS_H
#define WHORL_SPIRV_TRANSFORM_GROUPS_H

#include "spirv/analysis/annotations.h"

/* Takes them out of the index, which must be the caller's own, for the targets defined from `first` on. */
void drop_misplaced_group_decorations(const Annotations *annotations, Inst first);

#endif
