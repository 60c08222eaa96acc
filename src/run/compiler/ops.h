/* The ops and flags that the CPU's passes add to LIR. None is left in the finished kernel. */
#ifndef WHORL_RUN_COMPILER_OPS_H
#define WHORL_RUN_COMPILER_OPS_H

#include "run/compiler/abi.h"
#include "llvm/lir/build.h"

/* Beside each op stand its operands, and after a semicolon the other fields that it uses. */
// clang-format off
#define CPU_OPS(X)                                                                                                     \
    X(INPUT)        /* ; index: a CpuInput */                                                                          \
    X(REGION)       /* region. Gives a pointer to its start */                                                         \
    X(REGION_FIELD) /* region; index: the offset of a field in CpuSpan */                                              \
    X(MATH)         /* arguments; text: a function of SLEEF, as "sin_u10", or "rsqrt" */                               \
    X(READ)         /* region, offset */                                                                               \
    X(UNSET)        /* The value of a variable that nothing has written */                                             \
    X(NAMED)        /* value; name. A read of the variable of that name */                                             \
    X(LIVE_OUT)     /* value; index: it leaves the loops out to the one whose header has this position */              \
    X(BALLOT)       /* condition. Gives an i64 with a bit for each active lane in which it holds */                    \
    X(FILL)         /* value, other. Gives `other` in the lanes that are not active */                                 \
    X(READ_LANE)    /* value, lane. Gives the value in that lane, active or not */                                     \
    /* These have effects. */                                                                                          \
    X(WRITE)        /* region, offset, value */                                                                        \
    X(UPDATE)       /* region, offset, value, perhaps the value expected; rmw. Atomic, and gives the old value */      \
    X(HOOK)         /* condition, values; index: a site. Calls the runtime for the lanes where the condition holds */  \
    X(CALL_HOOK)    /* the arguments of a CpuWorker's hook. The call itself, for a whole vector */                     \
    X(ORDER)        /* see ORDER_SCOPE. Tells --check how the atomic operation that follows is ordered */              \
    X(CLOCK)        /* Gives the processor's count of cycles, an i64 */                                                \
    X(BARRIER)      /* Waits for the workgroup */

typedef enum CpuOp {
    CPU_BEFORE_FIRST_OP = LIR_OP_COUNT - 1,
#define CPU_OP_ENUMERANT(name) CPU_##name,
    CPU_OPS(CPU_OP_ENUMERANT)
#undef CPU_OP_ENUMERANT
} CpuOp;
// clang-format on

enum {
    CPU_INVARIANT = LIR_OWN_FLAG,    /* A load of what nothing changes, which may be moved anywhere. */
    CPU_ATOMIC = LIR_OWN_FLAG << 1,  /* An atomic load or store. */
    CPU_COPIED = LIR_OWN_FLAG << 2,  /* A load or a store of bytes that may be padding. */
    CPU_RARE = LIR_OWN_FLAG << 3,    /* It seldom runs, and must stay in its block. */
    CPU_IN_TAIL = LIR_OWN_FLAG << 4, /* It is in a loop that one lane runs alone. */
    CPU_COLUMN = LIR_OWN_FLAG << 5,  /* A sampled texel's x, which often grows by one from lane to lane. */
};

/* All are i32. */
typedef enum CpuInput {
    CPU_LANE,
    CPU_CHUNK, /* The vector's number in its workgroup. */
    CPU_GROUP_X,
    CPU_GROUP_Y,
    CPU_GROUP_Z,
    CPU_GROUP_END,   /* The x at which this call of the kernel ends. */
    CPU_GROUP_COUNT, /* And the next two. */
    CPU_DIMENSIONS = CPU_GROUP_COUNT + 3,
    CPU_PHASE = CPU_GROUP_COUNT + (offsetof(CpuWorker, phase) - offsetof(CpuWorker, groups)) / sizeof(uint32_t),
} CpuInput;

/* Of READ, WRITE and UPDATE. */
enum { ACCESS_REGION, ACCESS_OFFSET, ACCESS_VALUE, ACCESS_EXPECTED };

/* Of ORDER. */
enum { ORDER_SCOPE, ORDER_SEMANTICS, ORDER_ON_FAILURE };

/* More values of `rmw`. */
enum { CPU_RMW_MUL = 32, CPU_RMW_FMUL, CPU_RMW_COMPARE };

LirValue *cpu_emit(LirBuilder *b, CpuOp op, LirType type, LirValue *const *operands, uint32_t count);
LirValue *cpu_emit_indexed(LirBuilder *b, CpuOp op, LirType type, uint32_t index, LirValue *const *operands,
                           uint32_t count);
LirValue *cpu_input(LirBuilder *b, CpuInput input);
/* For LirModule's `put_own_op`. */
void cpu_put_op(Text *text, const LirValue *inst);
/* Whether its result depends on its operands alone. */
bool cpu_is_pure(const LirValue *inst);

/* Whether it is harmless and quick enough to run where its result is not wanted. */
static inline bool cpu_is_cheap(const LirValue *inst)
{
    return cpu_is_pure(inst) && inst->op != CPU_READ && inst->op != CPU_MATH && inst->op != LIR_FREM;
}

static inline bool cpu_is_access(const LirValue *inst)
{
    return inst->op == CPU_READ || inst->op == CPU_WRITE || inst->op == CPU_UPDATE;
}

static inline LirType cpu_accessed_type(const LirValue *access)
{
    return access->op == CPU_WRITE ? lir_operand(access, ACCESS_VALUE)->type : access->type;
}

#endif
