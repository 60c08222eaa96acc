/* From a module and a caller's options to the LIR of a kernel: all of compiling that needs no LLVM. */
#ifndef WHORL_RUN_RUNTIME_SOURCE_H
#define WHORL_RUN_RUNTIME_SOURCE_H

#include "run/compiler/compile.h"

#include <whorl/compile.h>

/* A call of its own, to be made before the job that compiles. */
WhorlStatus validate_for_cpu(WhorlContext *context, const Module *module, const WhorlCompileOptions *options);
/* Finds the entry point and evaluates the constants. It leaves `function` NULL. */
CpuSource kernel_source(Job *job, const Module *module, const WhorlCompileOptions *options);
void kernel_local_size(Job *job, const CpuSource *source, const WhorlCompileOptions *options, uint32_t size[3]);
/* 0 if neither the module nor `given` names one. */
uint32_t kernel_subgroup_size(Job *job, const CpuSource *source, uint32_t given);
/* `target` holds what is known of the CPU. */
CpuKernel kernel_of_module(Job *job, const Module *module, const WhorlCompileOptions *options, CpuOptions target);

#endif
