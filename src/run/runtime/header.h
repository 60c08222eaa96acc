/* The C header that goes with a kernel's object file. */
#ifndef WHORL_RUN_RUNTIME_HEADER_H
#define WHORL_RUN_RUNTIME_HEADER_H

#include "base/job.h"
#include "run/compiler/abi.h"

/* The caller's name, or the default for NULL. Fails unless it is a C identifier. */
const char *kernel_symbol_prefix(Job *job, const char *name);
void write_kernel_header(Job *job, const CpuDescription *description, const char *prefix, WhorlSink sink);
/* Fails unless the name is one. */
void require_c_identifier(Job *job, const char *name);

#endif
