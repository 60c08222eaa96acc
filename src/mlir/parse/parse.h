/* MLIR's text to a tree. */
#ifndef WHORL_MLIR_PARSE_PARSE_H
#define WHORL_MLIR_PARSE_PARSE_H

#include "mlir/tree/tree.h"

/* Reads `piece`, which lies within the source's text, or fails at its first error. It does not verify. */
MlirTree *mlir_parse(Job *job, Arena *arena, const Source *source, Str piece);

#endif
