/* What the passes that make a CPU kernel share. compile.c lists them in order.
 *
 * Up to the vectorizer the kernel is one function of scalars, which says what one invocation does. Its only branches
 * are BR and COND_BR, and each loop has a preheader and one latch. Beside LLVM's ops it may hold those of ops.h.
 *
 * No op gives poison or traps, whatever its operands: so any pure op may run in any lane, and be moved anywhere. */
#ifndef WHORL_RUN_COMPILER_KERNEL_H
#define WHORL_RUN_COMPILER_KERNEL_H

#include "run/compiler/compile.h"
#include "run/compiler/ops.h"
#include "llvm/lir/flow.h"
#include "llvm/lir/table.h"

#include <assert.h>
#include <whorl/limits.h>

/* Each takes LLVM a millisecond or two, where a call takes a twentieth. */
enum { CPU_MOST_INLINE_FUNCTIONS = 64 };

/* Of CpuCode. */
enum { CPU_WORKER, CPU_MEMORY, CPU_FIRST_X, CPU_END_X, CPU_Y, CPU_Z, CPU_PARAMETER_COUNT };

typedef LIR_TABLE(LirValue *) CpuValueMap;
typedef LIR_TABLE(LirBlock *) CpuBlockMap;

/* The copy of each block and each instruction of some part of a function; NULL for the rest. */
typedef struct CpuCopies {
    CpuBlockMap blocks;
    CpuValueMap values;
} CpuCopies;

typedef struct Kernel {
    Job *job;
    Arena *arena;
    Arena *scratch; /* Lasts for one pass. */
    const CpuSource *source;
    CpuOptions options;
    uint32_t registers; /* That a vector may span; or 0, for scalar code that runs one invocation at a time. */

    LirModule *module;
    LirFunction *function;
    LirType pointer_type, offset_type;

    CpuDescription description;
    VEC(CpuRegion) regions;
    VEC(CpuSite) sites;
    Text bytes;
    StrMap strings;
    uint32_t most_registers; /* That the workgroup's shape would fill. */
    bool may_be_scalar;      /* No invocation needs another beside it. */
    bool has_barriers;
    bool is_split; /* It has only those that cpu_split_chains has added. */
    bool deserves_effort;
    uint32_t loop_depth;       /* The greatest, of its own loops. */
    uint32_t inline_functions; /* Such as the sine, that have been expanded. */
} Kernel;

/* compile.c */
uint32_t cpu_string(Kernel *k, Str text);
uint32_t cpu_add_region(Kernel *k, CpuRegion region);
/* A site at the builder's line. */
uint32_t cpu_add_site(Kernel *k, const LirBuilder *b, CpuSite site);
/* Takes room in a worker's memory, and returns its offset. */
uint64_t cpu_reserve(Kernel *k, uint64_t size);
/* At the instruction of the module that has this offset, if it is not 0. */
Place cpu_place(Kernel *k, uint32_t word);

/* emit.c */
/* Copies the blocks to the function's end. The copies use each other, and a phi loses its edges from other blocks. */
CpuCopies cpu_copy_blocks(Kernel *k, LirBlock *const *blocks, uint32_t count);
LirValue *cpu_compare_int(LirBuilder *b, LirPredicate predicate, LirValue *left, uint64_t right);
LirValue *cpu_offset_by(LirBuilder *b, LirValue *pointer, uint64_t bytes);
/* The index of the lowest bit that is set, or else the width. */
LirValue *cpu_lowest_bit(LirBuilder *b, LirValue *bits);
LirValue *cpu_hook(Kernel *k, LirBuilder *b, CpuSite site, LirValue *const *operands, uint32_t count);
/* The associative operation that a value of `rmw` stands for, and its identity. */
LirValue *cpu_combine(LirBuilder *b, uint32_t rmw, LirValue *left, LirValue *right);
LirValue *cpu_identity(LirModule *module, uint32_t rmw, LirType type);
LirValue *cpu_concatenate(LirBuilder *b, LirValue *first, LirValue *second);
/* Lanes past the vector's end repeat its first. */
LirValue *cpu_lanes_from(LirBuilder *b, LirValue *vector, uint32_t first, uint32_t count);
/* What lir_splat has spread over the vector, or NULL. */
LirValue *cpu_splat_of(const LirValue *vector);
/* A branch whose second target is seldom taken. */
void cpu_branch_likely(LirBuilder *b, LirValue *condition, LirBlock *usual, LirBlock *rare);
LirBlock *cpu_returning_block(LirFunction *function);
/* Polls the worker's flag. */
void cpu_branch_unless_stopped(LirBuilder *b, LirBlock *onward, LirBlock *stop);
/* The first place in the block after its phis. */
LirBuilder cpu_after_phis(LirBlock *block);
/* The place where the value has just been computed. */
LirBuilder cpu_after(LirValue *inst);
static inline LirValue *cpu_true(LirModule *module)
{
    return lir_int(module, module->i1, true);
}

static inline bool cpu_is_division(const LirValue *inst)
{
    return inst->op >= LIR_UDIV && inst->op <= LIR_SREM;
}

/* NULL if it is known only when the kernel runs. */
static inline CpuRegion *cpu_region_of(const Kernel *k, const LirValue *access)
{
    const LirValue *region = lir_operand(access, ACCESS_REGION);
    return region->op == LIR_INT && region->bits < k->regions.count ? &k->regions.items[region->bits] : NULL;
}

/* Whether it lies in a worker's memory, at a place that the code knows. */
static inline bool cpu_is_own(const CpuRegion *region)
{
    return region && region->kind >= CPU_WORKGROUP;
}

/* The least size that the region has when the kernel runs. */
static inline uint64_t cpu_span_size(const Kernel *k, const CpuRegion *region)
{
    return region->kind == CPU_PRIVATE ? region->size * k->description.private_copies : region->size;
}

/* The components of a vector share one test of bounds. So each one's load or store says how many of the vector's bytes
 * lie before and after it, in the half of `bits` that an access does not use. */
static inline void cpu_set_neighbors(LirValue *access, uint16_t before, uint16_t after)
{
    access->bits = (uint64_t)before << 48 | (uint64_t)after << 32 | (uint32_t)access->bits;
}

static inline uint32_t cpu_bytes_before(const LirValue *access)
{
    return (uint16_t)(access->bits >> 48);
}

static inline uint32_t cpu_bytes_after(const LirValue *access)
{
    return (uint16_t)(access->bits >> 32);
}

/* Where an instruction needs an operand: for a phi, at the end of the block that it comes from. */
static inline LirBlock *cpu_use_block(const LirValue *inst, uint32_t operand)
{
    return inst->op == LIR_PHI ? inst->targets[operand] : inst->block;
}

#define CPU_EACH_INST(inst, function)                                                                                  \
    LIR_EACH_BLOCK(inst##_block, function)                                                                             \
        LIR_EACH_INST(inst, inst##_block)

/* The passes. Each file says what its pass does. */
void cpu_flatten(Kernel *k);
void cpu_normalize_loops(Kernel *k);
/* These two return whether they changed anything. */
bool cpu_promote(Kernel *k);
bool cpu_unroll(Kernel *k);
void cpu_simplify(Kernel *k);
void cpu_hoist(Kernel *k);
void cpu_split_pointers(Kernel *k);
/* Under --check, keeps the loads and divisions whose results are not used until their checks are there. */
void cpu_keep_faults(Kernel *k);
void cpu_add_checks(Kernel *k);
void cpu_guard_divisions(Kernel *k);
void cpu_make_selects(Kernel *k);
void cpu_place_memory(Kernel *k);
void cpu_prove_bounds(Kernel *k);

void cpu_schedule(Kernel *k);
void cpu_finish(Kernel *k);
void cpu_widen_masks(Kernel *k);
void cpu_bound_effort(Kernel *k);

/* fold.c: a simpler value that equals the instruction, or NULL. It may put instructions before it. */
LirValue *cpu_fold(LirValue *inst);
/* pointers.c: the region of a pointer that is held as an i64, and its offset. */
LirValue *cpu_address_region(LirBuilder *b, LirValue *address);
LirValue *cpu_address_offset(LirBuilder *b, LirValue *address);
/* promote.c: turns a phi into a variable, for a pass that is about to change the control flow. */
void cpu_demote_phi(LirValue *phi);

#endif
