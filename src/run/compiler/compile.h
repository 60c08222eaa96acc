/* From a lowered entry point to a kernel for the CPU, in which invocations are the lanes of SIMD vectors. */
#ifndef WHORL_RUN_COMPILER_COMPILE_H
#define WHORL_RUN_COMPILER_COMPILE_H

#include "run/compiler/abi.h"
#include "spirv/analysis/layout.h"
#include "llvm/lir/lir.h"

#include <whorl/image.h>

typedef struct CpuSource {
    const Module *module;
    const Annotations *annotations;
    const Constants *constants;
    const EntryPoint *entry;
    LirFunction *function; /* The entry point, lowered by the cpu convention. */
} CpuSource;

typedef struct CpuOptions {
    uint32_t local_size[3];
    uint32_t subgroup_size; /* 0 for the target's own. */
    uint32_t vector_bits;   /* Of the target's registers. */
    bool has_avx512, has_fma;
    bool check;
    bool calls_library; /* For the functions that could be inline, if the kernel has too many of them. */
    bool wide_offsets;  /* For buffers of 2 GiB or more. */
    const WhorlImage *images;
    const WhorlSampler *samplers;
    size_t image_count, sampler_count;
} CpuOptions;

typedef struct CpuKernel {
    LirFunction *code;    /* A CpuCode, which needs only LLVM's own ops. It is all that remains of the LIR module. */
    Str description;      /* A CpuDescription. */
    bool deserves_effort; /* Or else its machine code is better made quickly than well. */
} CpuKernel;

CpuKernel cpu_compile(Job *job, const CpuSource *source, CpuOptions options);

/* Of an integer or a float type, and WHORL_MIXED for any other. Without `has_signs`, all integers are signed. */
WhorlScalar cpu_scalar_kind(const Module *module, Id type, bool has_signs);
/* The one kind of number that a type is made of, if there is one. */
WhorlScalar cpu_scalar_of_type(const Module *module, Id type, bool has_signs);

#endif
