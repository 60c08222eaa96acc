/* From a module to LIR. An instruction's meaning is written once, for two conventions.
 *
 * LOWER_SPIR gives the IR that docs/llvm-representation.md describes. LOWER_CPU differs from it in this:
 *   - It has only the entry point, which is the module's first function, any initializers and finalizers, and what
 *     these call. There is no metadata.
 *   - Specialization constants have their values, OpUndef is an undef, and no variable is zeroed unasked.
 *   - What LLVM lacks stays a LIR_SPIRV instruction, as do all of GLSL.std.450 and OpenCL.std. OpArrayLength takes a
 *     pointer to the struct, the array's offset and its stride. OpAccessChain picks one of an array of descriptors.
 *   - A cooperative matrix is a vector of the elements that one invocation of a subgroup holds.
 *   - A bfloat16 is an i16, as an 8-bit float is always an i8.
 *   - Pointers have 64 bits. */
#ifndef WHORL_LLVM_LOWER_LOWER_H
#define WHORL_LLVM_LOWER_LOWER_H

#include "spirv/analysis/constants.h"
#include "llvm/lir/lir.h"

typedef enum LowerConvention { LOWER_SPIR, LOWER_CPU } LowerConvention;

typedef struct LowerOptions {
    LowerConvention convention;
    Id entry;                       /* The entry point's function, for LOWER_CPU. */
    const Annotations *annotations; /* These two are made if they are NULL. */
    const Constants *constants;
    /* May be NULL. Picks instructions that are to be calls of built-ins although LLVM could express them. */
    bool (*prefers_call)(const Module *module, Inst inst);
    /* Cooperative matrices are loaded and made constant by the functions that drivers know from llvm-spirv. */
    bool names_matrices;
    uint32_t subgroup_size; /* For LOWER_CPU, if the module has cooperative matrices. */
} LowerOptions;

/* The result lives in `arena`, and its names point into the module. Each global, function, parameter and instruction
 * has the `word` of its SPIR-V instruction. An invalid module gives an error, or LIR that lir_check may refuse. */
LirModule *lower_module(Arena *arena, const Module *module, LowerOptions options);

#endif
