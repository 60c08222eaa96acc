/* OpenCL C's atomics, barriers and fences.
 *
 * Orders, scopes and flags are translated by arithmetic, which folds where they are constants. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/builtins/opencl_names.h"
#include "llvm/lift/legalize/helpers.h"

static const uint32_t ORDERS =
    FIELD(ORDER_CONSUME, MemorySemanticsAcquire) | FIELD(ORDER_ACQUIRE, MemorySemanticsAcquire) |
    FIELD(ORDER_RELEASE, MemorySemanticsRelease) | FIELD(ORDER_ACQ_REL, MemorySemanticsAcquireRelease) |
    FIELD(ORDER_SEQ_CST, MemorySemanticsSequentiallyConsistent);
static const uint32_t SCOPES = FIELD(SCOPE_WORK_ITEM, ScopeInvocation) | FIELD(SCOPE_WORK_GROUP, ScopeWorkgroup) |
                               FIELD(SCOPE_DEVICE, ScopeDevice) | FIELD(SCOPE_ALL_DEVICES, ScopeCrossDevice) |
                               FIELD(SCOPE_SUB_GROUP, ScopeSubgroup);

/* The table's field for the argument at `index`, or for `otherwise` if the call has none there. */
static LirValue *look_up(const BuiltinCall *c, uint32_t table, uint32_t index, uint32_t otherwise)
{
    LirValue *key = index < c->count ? call_word(c, c->arguments[index]) : lir_i32(c->module, otherwise);
    return field_of(c->b, table, key);
}

static LirValue *atomic_semantics(const BuiltinCall *c, uint32_t index, uint32_t otherwise)
{
    LirValue *order = look_up(c, ORDERS, index, otherwise);
    if (order == lir_i32(c->module, MemorySemanticsRelaxed))
        return order;
    return lir_binary_int(c->b, LIR_OR, order, MemorySemanticsWorkgroupMemory | MemorySemanticsCrossWorkgroupMemory);
}

static LirValue *fence_semantics(const BuiltinCall *c, LirValue *order)
{
    LirValue *flags = call_word(c, c->arguments[0]);
    LirValue *buffers = lir_binary_int(c->b, LIR_AND, flags, FENCE_LOCAL | FENCE_GLOBAL);
    buffers = lir_binary_int(c->b, LIR_MUL, buffers, MemorySemanticsWorkgroupMemory / FENCE_LOCAL);
    LirValue *images = lir_binary_int(c->b, LIR_AND, flags, FENCE_IMAGE);
    images = lir_binary_int(c->b, LIR_MUL, images, MemorySemanticsImageMemory / FENCE_IMAGE);
    return lir_binary(c->b, LIR_OR, lir_binary(c->b, LIR_OR, buffers, images), order);
}

static LirValue *translate_barrier(const BuiltinCall *c)
{
    enum { NO_ARGUMENT = UINT8_MAX };
    static const struct {
        char name[32];
        uint16_t opcode;
        uint8_t order, scope;
    } BARRIERS[] = {
        {"barrier", OpControlBarrier, ORDER_SEQ_CST, SCOPE_WORK_GROUP},
        {"work_group_barrier", OpControlBarrier, ORDER_SEQ_CST, SCOPE_WORK_GROUP},
        {"sub_group_barrier", OpControlBarrier, ORDER_SEQ_CST, SCOPE_SUB_GROUP},
        {"intel_work_group_barrier_arrive", OpControlBarrierArriveINTEL, ORDER_RELEASE, SCOPE_WORK_GROUP},
        {"intel_work_group_barrier_wait", OpControlBarrierWaitINTEL, ORDER_ACQUIRE, SCOPE_WORK_GROUP},
        {"mem_fence", OpMemoryBarrier, ORDER_ACQ_REL, SCOPE_WORK_GROUP},
        {"read_mem_fence", OpMemoryBarrier, ORDER_ACQUIRE, SCOPE_WORK_GROUP},
        {"write_mem_fence", OpMemoryBarrier, ORDER_RELEASE, SCOPE_WORK_GROUP},
        {"atomic_work_item_fence", OpMemoryBarrier, ORDER_SEQ_CST, SCOPE_DEVICE},
    };
    for (size_t i = 0; c->count && i < COUNT_OF(BARRIERS); i++) {
        if (!str_is(c->name, BARRIERS[i].name))
            continue;
        bool is_fence = BARRIERS[i].opcode == OpMemoryBarrier;
        LirValue *semantics = fence_semantics(c, look_up(c, ORDERS, is_fence ? 1 : NO_ARGUMENT, BARRIERS[i].order));
        LirValue *scope = look_up(c, SCOPES, is_fence ? 2 : 1, BARRIERS[i].scope);
        if (is_fence)
            return LEGAL_OP(c->b, OpMemoryBarrier, c->type, scope, semantics);
        return LEGAL_OP(c->b, BARRIERS[i].opcode, c->type, look_up(c, SCOPES, NO_ARGUMENT, BARRIERS[i].scope), scope,
                        semantics);
    }
    return NULL;
}

static const OpenclAtomic *find(const OpenclAtomic *table, Str name)
{
    EACH_ROW(atomic, table)
    if (str_is(name, atomic->name))
        return atomic;
    return NULL;
}

static LirValue *translate_simple(const BuiltinCall *c, const OpenclAtomic *atomic, uint32_t default_order)
{
    uint32_t order_at = 1u + atomic->value_count, count = 0;
    call_expect(c, c->count >= order_at);
    LirValue *operands[6];
    operands[count++] = c->arguments[0];
    operands[count++] = look_up(c, SCOPES, order_at + 1, SCOPE_DEVICE);
    for (uint32_t i = 0; i < MAX(atomic->value_count, 1u); i++)
        operands[count++] = atomic_semantics(c, order_at, default_order);
    for (uint32_t i = atomic->value_count; i > 0; i--)
        operands[count++] = c->arguments[i];

    LirSpirv op = {atomic->opcode, KindOp};
    if (atomic->if_float && is_floating(c->type))
        op.opcode = atomic->if_float;
    else if (atomic->if_unsigned && c->mangled[0].is_unsigned)
        op.opcode = atomic->if_unsigned;
    if (atomic->opcode == OpAtomicISub && is_floating(c->type))
        operands[count - 1] = lir_emit(c->b, LIR_FNEG, c->type, &operands[count - 1], 1);
    return call_instruction(c, op, op.opcode == OpAtomicFlagTestAndSet ? c->module->i1 : c->type, operands, count);
}

static void define_store_unless(LirBuilder *b, LirValue *const *parameters, const LirValue *original)
{
    enum { CONDITION, POINTER, VALUE };
    (void)original;
    LirBlock *store = lir_block_new(b->block->function, NULL), *done = lir_block_new(b->block->function, NULL);
    lir_cond_br(b, parameters[CONDITION], done, store);
    b->block = store;
    lir_store(b, parameters[POINTER], parameters[VALUE], 0);
    lir_br(b, done);
    b->block = done;
    lir_ret(b, parameters[CONDITION]);
}

/* It takes the expected value by a pointer, and writes there what it found if that differs. */
static LirValue *translate_compare_exchange(const BuiltinCall *c)
{
    enum { OBJECT, EXPECTED, DESIRED, SUCCESS, FAILURE, SCOPE };
    call_expect(c, c->count > DESIRED && c->arguments[EXPECTED]->type->kind == LIR_TYPE_POINTER &&
                       c->arguments[DESIRED]->type->kind <= LIR_TYPE_FLOAT);
    LirType bits = lir_int_type(c->module, c->arguments[DESIRED]->type->width);
    LirValue *operands[6] = {c->arguments[OBJECT], look_up(c, SCOPES, SCOPE, SCOPE_DEVICE)};
    operands[2] = atomic_semantics(c, SUCCESS, ORDER_SEQ_CST);
    operands[3] = atomic_semantics(c, FAILURE, ORDER_SEQ_CST);
    operands[4] = lir_cast(c->b, LIR_BITCAST, c->arguments[DESIRED], bits);
    operands[5] = lir_load(c->b, bits, c->arguments[EXPECTED], 0);
    LirValue *found =
        call_instruction(c, (LirSpirv){OpAtomicCompareExchange, KindOp}, bits, operands, COUNT_OF(operands));
    LirValue *exchanged = lir_compare(c->b, LIR_EQ, found, operands[5]);
    return legal_call_helper(c->l, c->b, "store.unless", define_store_unless, exchanged,
                             LIR_LIST(exchanged, c->arguments[EXPECTED], found));
}

LirValue *translate_opencl_atomic(BuiltinCall *c)
{
    Str name = c->name;
    if (!c->count || c->arguments[0]->type->kind != LIR_TYPE_POINTER ||
        !(take_prefix(&name, "atomic_") || take_prefix(&name, "atom_")))
        return translate_barrier(c);
    take_suffix(&name, "_explicit");
    if (str_is(name, "init") && c->count == 2)
        return lir_store(c->b, c->arguments[0], c->arguments[1], 0);
    if (str_is(name, "compare_exchange_strong") || str_is(name, "compare_exchange_weak"))
        return translate_compare_exchange(c);
    const OpenclAtomic *access = find(opencl_atomic_accesses, name);
    if (access)
        return translate_simple(c, access, ORDER_SEQ_CST);
    bool is_fetch = take_prefix(&name, "fetch_");
    const OpenclAtomic *update = find(opencl_atomic_updates, name);
    return update ? translate_simple(c, update, is_fetch ? ORDER_SEQ_CST : ORDER_RELAXED) : NULL;
}
