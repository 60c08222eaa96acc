/* mlir-opt's --verify-diagnostics: comments such as `// expected-error @+1 {{text}}` say what must be reported. */
#ifndef WHORL_MLIR_EXPECTATIONS_H
#define WHORL_MLIR_EXPECTATIONS_H

#include "base/report.h"

/* Attempts a step on a piece of the source. Its diagnostics are dropped, and an error is reported for each that the
 * piece does not expect and each that it expects in vain. `*line` is the piece's first line, and becomes its last. */
void mlir_expect_diagnostics(Job *job, const Source *source, Str piece, uint32_t *line, void (*step)(Job *, void *),
                             void *data);

#endif
