/* Decorations that a group gives to a target which cannot have them. */
#ifndef WHORL_MLIR_DESERIALIZE_GROUPS_H
#define WHORL_MLIR_DESERIALIZE_GROUPS_H

#include "spirv/analysis/annotations.h"

/* Takes them out of the index, which must be the caller's own. */
void drop_misplaced_group_decorations(const Annotations *annotations);

#endif
