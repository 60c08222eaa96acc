/* Bringing LIR that was read from LLVM into the subset that SPIR-V can express. */
#ifndef WHORL_LLVM_LIFT_LEGALIZE_LEGALIZE_H
#define WHORL_LLVM_LIFT_LEGALIZE_LEGALIZE_H

#include "spirv/analysis/requirements.h"
#include "llvm/lift/lift.h"
#include "llvm/lir/build.h"
#include "llvm/lir/trace.h"

typedef struct LirLegalizer {
    Job *job;
    Arena *arena;
    LirModule *module;
    bool is_shader;
    const ExtensionBits *allowed;
    uint32_t most_minor_version; /* The target takes SPIR-V up to 1.N. */
    uint32_t least_minor_version;
    uint32_t lacking_widths; /* Of 8, 16 and 64, joined as bits: the integers that a shader cannot compute with. */

    uint32_t first_new_value;                    /* Values with lower ids are the author's. */
    bool has_atomics, has_intrinsics, has_traps; /* Seen by legalize_prepare. Most modules spare their passes. */
    bool has_backend_intrinsics;
    const LiftOptions *options;
    StrMap helpers, warnings;
    Map modes; /* The pairs of a function's id and an execution mode that the metadata has. */
    Map odd_in_memory;
} LirLegalizer;

/* Leaves only reachable blocks, each after its dominators, and makes instructions of their constant expressions. It
 * also makes all the changes to functions' control flow: for traps, and for convergence tokens. */
void legalize_prepare(LirLegalizer *l);

/* Afterwards:
 *  - integers have 1, 8, 16, 32 or 64 bits, and vectors a length that SPIR-V has and no pointers;
 *  - an integer of a lacking width is only loaded and at once extended to 32 bits, or truncated and at once stored;
 *  - an i1 meets only logic, selection and equality, and a kernel keeps none in memory;
 *  - no global is in address space 0;
 *  - intrinsics, atomics and fences are plain code or LIR_SPIRV, but for a shader's memcpy, memmove and memset. */
void legalize(LirLegalizer *l);

/* Ends the job with a message that names the instruction and its function, or the global. */
PRINTF_LIKE(3) _Noreturn void legalize_refuse(const LirLegalizer *l, const LirValue *at, const char *format, ...);
/* The same for a warning, of which each text is given only at its first place. */
PRINTF_LIKE(3) void legalize_warn(LirLegalizer *l, const LirValue *at, const char *format, ...);
/* The message's first part: "in @f, at `%x = ...`". */
const char *legalize_describe(const LirLegalizer *l, const LirValue *at);

/* Ends the job if `count` values or ids are more than the input may grow to. */
void legalize_check_size(const LirLegalizer *l, const LirValue *at, uint32_t count);

#define LEGAL_RUN_PASS(l, pass) (pass(l), lir_trace((l)->module, NULL, #pass))

/* Whether the caller lets an intrinsic of this name become an import. */
bool legalize_imports(const LirLegalizer *l, Str name);

static inline bool legalize_allows(const LirLegalizer *l, uint32_t extension)
{
    return bits_has(l->allowed->bits, extension);
}

/* Whether the IR lists the capability, or one that implies it. */
bool legalize_states(const LirLegalizer *l, uint32_t capability);

static inline bool legalize_lacks_int(const LirLegalizer *l, LirType type)
{
    return type->kind == LIR_TYPE_INT && type->width & l->lacking_widths && is_power_of_two(type->width);
}

/* One instruction that makes a vector, an array or a struct, or a constant if all its parts are. */
LirValue *legal_compose(LirBuilder *b, LirType type, LirValue *const *parts);
/* The same as lir_extract, but it sees through legal_compose. */
LirValue *legal_part(LirBuilder *b, LirValue *composite, uint32_t index);
/* Adds the bytes that a getelementptr's constant indices stand for. False if one is not constant. */
bool legal_constant_offset(const LirValue *gep, uint64_t *offset);

/* Each instruction of the module, also of the functions that the loop adds. The loop may replace `inst`. */
#define LEGAL_EACH_INST(inst, module)                                                                                  \
    for (uint32_t inst##_at = 0; inst##_at < (module)->functions.count; inst##_at++)                                   \
        LIR_EACH_BLOCK(inst##_block, (module)->functions.items[inst##_at])                                             \
            LIR_EACH_INST(inst, inst##_block)

/* A core instruction, and one of OpenCL.std, from a list of operands. */
#define LEGAL_OP(b, opcode, type, ...) lir_spirv(b, KindOp, opcode, type, LIR_LIST(__VA_ARGS__))
#define LEGAL_OPENCL(b, instruction, type, ...) lir_spirv(b, KindOpenCL, instruction, type, LIR_LIST(__VA_ARGS__))

#endif
