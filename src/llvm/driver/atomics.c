/* Atomics, barriers and fences, as the functions of OpenCL C 1.2 or 2.0.
 *
 * Those of 1.2 take no order and no scope: its atomics are relaxed, and its fences reach one work-group. Where an
 * instruction asks for more, LLVM's own `fence` stands beside the call. */
#include "llvm/driver/rewriter.h"

enum {
    ORDERING = MemorySemanticsAcquire | MemorySemanticsRelease | MemorySemanticsAcquireRelease |
               MemorySemanticsSequentiallyConsistent,
    STORAGE = MemorySemanticsWorkgroupMemory | MemorySemanticsCrossWorkgroupMemory | MemorySemanticsImageMemory,
};

static LirValue *as_word(DriverCall *c, LirValue *number)
{
    c->has_failed |= number->type->kind != LIR_TYPE_INT;
    return lir_resize(&c->b, number, c->lir->i32, false);
}

static LirValue *scope_of(DriverCall *c, LirValue *scope)
{
    const uint32_t scopes = FIELD(ScopeCrossDevice, SCOPE_ALL_DEVICES) | FIELD(ScopeDevice, SCOPE_DEVICE) |
                            FIELD(ScopeWorkgroup, SCOPE_WORK_GROUP) | FIELD(ScopeSubgroup, SCOPE_SUB_GROUP) |
                            FIELD(ScopeInvocation, SCOPE_WORK_ITEM) | FIELD(ScopeQueueFamily, SCOPE_DEVICE);
    return field_of(&c->b, scopes, as_word(c, scope));
}

/* At most one of the four bits is set. */
static LirValue *order_of(DriverCall *c, LirValue *semantics)
{
    static const uint8_t ORDERS[] = {ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST};
    LirValue *order = lir_i32(c->lir, ORDER_RELAXED), *bits = as_word(c, semantics);
    for (uint32_t i = 0; i < COUNT_OF(ORDERS); i++) {
        LirValue *shifted = lir_binary_int(&c->b, LIR_LSHR, bits, (uint32_t)__builtin_ctz(MemorySemanticsAcquire) + i);
        order = lir_select(&c->b, lir_cast(&c->b, LIR_TRUNC, shifted, c->lir->i1), lir_i32(c->lir, ORDERS[i]), order);
    }
    return order;
}

static LirValue *flag_of(DriverCall *c, LirValue *semantics, uint32_t memory, uint32_t flag)
{
    LirValue *bit = lir_binary_int(&c->b, LIR_AND, as_word(c, semantics), memory);
    return lir_binary_int(&c->b, LIR_LSHR, bit, (uint32_t)__builtin_ctz(memory / flag));
}

static LirValue *fence_flags_of(DriverCall *c, LirValue *semantics)
{
    LirValue *local = flag_of(c, semantics, MemorySemanticsWorkgroupMemory, FENCE_LOCAL);
    LirValue *buffers =
        lir_binary(&c->b, LIR_OR, local, flag_of(c, semantics, MemorySemanticsCrossWorkgroupMemory, FENCE_GLOBAL));
    return lir_binary(&c->b, LIR_OR, buffers, flag_of(c, semantics, MemorySemanticsImageMemory, FENCE_IMAGE));
}

/* A fence, unless the semantics order no memory or do not include `side`, which is acquiring or releasing. */
static void add_fence(DriverCall *c, uint32_t semantics_at, LirOrdering side)
{
    uint64_t semantics = driver_constant(c, semantics_at, STORAGE | MemorySemanticsSequentiallyConsistent);
    uint64_t other_side = side == LIR_ACQUIRE ? MemorySemanticsRelease : MemorySemanticsAcquire;
    if (!(semantics & STORAGE) || !(semantics & ORDERING & ~other_side))
        return;
    LirValue *fence = lir_emit(&c->b, LIR_FENCE, c->lir->void_type, NULL, 0);
    fence->ordering = (uint8_t)(semantics & MemorySemanticsSequentiallyConsistent ? LIR_SEQ_CST : side);
}

/* The last two operands of each are the memory's scope and the semantics. */
static LirValue *rewrite_barrier(DriverCall *c, const char *old_name, const char *name)
{
    uint32_t scope_at = c->count - 2, semantics_at = c->count - 1;
    LirValue *flags = fence_flags_of(c, c->operands[semantics_at]), *scope = scope_of(c, c->operands[scope_at]);
    if (c->r->builtins == WHORL_LLVM_OPENCL_2_0 && c->op.opcode == OpMemoryBarrier)
        return driver_call(c, name, c->type, "uos", LIR_LIST(flags, order_of(c, c->operands[semantics_at]), scope));
    if (c->r->builtins == WHORL_LLVM_OPENCL_2_0)
        return driver_call(c, name, c->type, "us", LIR_LIST(flags, scope));
    /* A sub-group's barrier reaches only that sub-group. */
    uint64_t reach = c->op.opcode == OpMemoryBarrier ? ScopeWorkgroup : MAX(driver_constant(c, 0, 0), ScopeWorkgroup);
    uint64_t wanted = driver_constant(c, scope_at, ScopeCrossDevice);
    bool is_wider = wanted < reach || wanted > ScopeInvocation;
    if (is_wider)
        add_fence(c, semantics_at, LIR_RELEASE);
    LirValue *call = driver_call(c, old_name, c->type, "u", &flags, 1);
    if (is_wider)
        add_fence(c, semantics_at, LIR_ACQUIRE);
    return call;
}

enum { POINTER, SCOPE, SEMANTICS, VALUE };
enum { UNEQUAL_SEMANTICS = VALUE, DESIRED, EXPECTED };

static const OpenclAtomic *row_of(const OpenclAtomic *table, Opcode opcode)
{
    EACH_ROW(atomic, table)
    if (atomic->opcode == opcode || atomic->if_unsigned == opcode || atomic->if_float == opcode)
        return atomic;
    return NULL;
}

/* OpenCL 1.2 has only updates, so a load adds 0, and a store or a flag's change is an exchange. */
static LirValue *rewrite_old_atomic(DriverCall *c, Opcode opcode)
{
    LirValue *arguments[3] = {c->operands[POINTER], c->operands[c->count - 1]};
    if (opcode == OpAtomicLoad) {
        c->pointee = lir_int_type(c->lir, c->type->width);
        arguments[1] = lir_zero(c->lir, c->pointee);
        opcode = OpAtomicIAdd;
    } else if (opcode == OpAtomicFlagClear || opcode == OpAtomicFlagTestAndSet) {
        arguments[1] = lir_i32(c->lir, opcode == OpAtomicFlagTestAndSet);
    } else if (opcode == OpAtomicCompareExchange) {
        arguments[2] = c->operands[DESIRED];
    }
    const OpenclAtomic *update = row_of(opencl_atomic_updates, opcode);
    update = update ? update : row_of(opencl_atomic_updates, OpAtomicExchange);
    const char *name = driver_name(c, "%s_%s", c->pointee == c->lir->i64 ? "atom" : "atomic", update->name);
    add_fence(c, SEMANTICS, LIR_RELEASE);
    LirValue *old = driver_call(c, name, c->pointee, update->if_unsigned == opcode ? "Vu" : "v.", arguments,
                                1u + update->value_count);
    add_fence(c, SEMANTICS, LIR_ACQUIRE);
    if (c->type == c->lir->void_type)
        return old;
    return c->type == c->lir->i1 ? driver_truth_of(c, old) : lir_cast(&c->b, LIR_BITCAST, old, c->type);
}

static LirValue *as_generic(DriverCall *c, LirValue *pointer)
{
    return lir_cast(&c->b, LIR_ADDRSPACECAST, pointer, lir_pointer_type(c->lir, spir_space_of(StorageClassGeneric)));
}

/* OpenCL C takes the expected value in a variable, and leaves there what it found. */
static LirValue *rewrite_compare_exchange(DriverCall *c)
{
    LirValue *expected = lir_alloca(&c->b, c->type);
    lir_store(&c->b, expected, c->operands[EXPECTED], 0);
    LirValue *arguments[6] = {as_generic(c, c->operands[POINTER]), NULL, c->operands[DESIRED]};
    arguments[1] = as_generic(c, expected);
    arguments[3] = order_of(c, c->operands[SEMANTICS]);
    arguments[4] = order_of(c, c->operands[UNEQUAL_SEMANTICS]);
    arguments[5] = scope_of(c, c->operands[SCOPE]);
    driver_call(c, "atomic_compare_exchange_strong_explicit", c->lir->i1, "a..oos", arguments, COUNT_OF(arguments));
    return lir_load(&c->b, c->type, expected, 0);
}

static LirValue *rewrite_new_atomic(DriverCall *c, Opcode opcode)
{
    if (opcode == OpAtomicCompareExchange)
        return rewrite_compare_exchange(c);
    bool steps = opcode == OpAtomicIIncrement || opcode == OpAtomicIDecrement;
    if (steps)
        opcode = opcode == OpAtomicIIncrement ? OpAtomicIAdd : OpAtomicISub;
    const OpenclAtomic *access = row_of(opencl_atomic_accesses, opcode);
    const OpenclAtomic *atomic = access ? access : row_of(opencl_atomic_updates, opcode);
    LirValue *arguments[4] = {as_generic(c, c->operands[POINTER])};
    uint32_t count = 1;
    if (atomic->value_count)
        arguments[count++] = steps ? lir_int(c->lir, c->type, 1) : c->operands[VALUE];
    arguments[count++] = order_of(c, c->operands[SEMANTICS]);
    arguments[count++] = scope_of(c, c->operands[SCOPE]);
    const char *with_value = atomic->if_unsigned == opcode ? "Auos" : "a.os";
    return driver_call(c, driver_name(c, "atomic_%s%s_explicit", access ? "" : "fetch_", atomic->name), c->type,
                       atomic->value_count ? with_value : "aos", arguments, count);
}

LirValue *driver_rewrite_atomic(DriverCall *c)
{
    Opcode opcode = c->op.opcode == OpAtomicCompareExchangeWeak ? OpAtomicCompareExchange : c->op.opcode;
    switch (opcode) {
    case OpMemoryBarrier: return rewrite_barrier(c, "mem_fence", "atomic_work_item_fence");
    case OpControlBarrier:
        if (driver_constant(c, 0, ScopeDevice) == ScopeSubgroup)
            return rewrite_barrier(c, "sub_group_barrier", "sub_group_barrier");
        /* OpenCL has no barrier among more than a work-group, and takes a wider one for that. */
        if (driver_constant(c, 0, ScopeInvocation) > ScopeWorkgroup)
            return NULL;
        return rewrite_barrier(c, "barrier", "work_group_barrier");
    case OpControlBarrierArriveINTEL:
    case OpControlBarrierWaitINTEL: {
        const char *name =
            driver_name(c, "intel_work_group_barrier_%s", opcode == OpControlBarrierWaitINTEL ? "wait" : "arrive");
        return driver_constant(c, 0, 0) == ScopeWorkgroup ? rewrite_barrier(c, name, name) : NULL;
    }
    case OpAtomicFlagClear:
    case OpAtomicFlagTestAndSet: c->pointee = c->lir->i32; break;
    case OpAtomicStore: c->pointee = c->operands[VALUE]->type; break;
    default: c->pointee = c->type; break;
    }
    bool is_atomic = row_of(opencl_atomic_updates, opcode) || row_of(opencl_atomic_accesses, opcode);
    if (!is_atomic || !mangled_scalar(c->pointee, false))
        return NULL;
    return c->r->builtins == WHORL_LLVM_OPENCL_2_0 ? rewrite_new_atomic(c, opcode) : rewrite_old_atomic(c, opcode);
}
