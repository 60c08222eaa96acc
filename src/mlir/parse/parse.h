/* MLIR's text to a tree. */
#ifndef WHORL_MLIR_PARSE_PARSE_H
#define WHORL_MLIR_PARSE_PARSE_H

#include "mlir/tree/tree.h"

/* Reads `piece`, which lies within the source's text, or fails at its first error. It does not verify.
 *
 * Beside a gpu.module, ops are host code and only kept as text. With `wants_device_only` so are those beside a
 * spirv.module. */
MlirTree *mlir_parse(Job *job, Arena *arena, const Source *source, Str piece, bool wants_device_only);

#endif
