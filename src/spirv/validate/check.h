/* The validator, for the rest of the library. */
#ifndef WHORL_SPIRV_VALIDATE_CHECK_H
#define WHORL_SPIRV_VALIDATE_CHECK_H

#include "spirv/module/module.h"

#include <whorl/validate.h>

/* Returns if the module is valid. Otherwise it reports the errors and stops the job. `options` is as a caller of the
 * library gives it, and may be NULL. */
void check_module(Job *job, const Module *module, const WhorlValidateOptions *options);

#endif
