/* The passes behind <whorl/passes.h>, which says what each does. Each gives a module in a new arena of the job. */
#ifndef WHORL_PASS_PASSES_H
#define WHORL_PASS_PASSES_H

#include "ir/module.h"

#include <whorl/passes.h>

Module *strip_debug(Job *job, const Module *module);
Module *compact_ids(Job *job, const Module *module);
Module *specialize(Job *job, const Module *module, const WhorlSpecValue *values, size_t count);
Module *keep_entry_point(Job *job, const Module *module, Str name);
Module *link_modules(Job *job, const Module *const *modules, size_t count, const WhorlLinkOptions *options);

#endif
