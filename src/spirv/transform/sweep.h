/* Copying a module without the definitions that a pass has found dead. */
#ifndef WHORL_SPIRV_TRANSFORM_SWEEP_H
#define WHORL_SPIRV_TRANSFORM_SWEEP_H

#include "base/bits.h"
#include "spirv/module/module.h"

/* `dead` is a set of slots. With a dead id go its names, decorations and forward declaration, and with a dead function
 * its body. `drops` picks further instructions, and is given `data`. */
Module *sweep(Job *job, const Module *module, const uint64_t *dead, bool (*drops)(const void *data, Inst inst),
              const void *data);

/* Fails if the module has operands of which no grammar tells whether they are ids. `pass` is what wants to know. */
void require_known_operands(Job *job, const Module *module, const char *pass);

#endif
