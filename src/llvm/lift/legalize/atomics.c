/* Turns LLVM's atomic instructions and fences into SPIR-V's. An update that SPIR-V lacks, or has only in an extension
 * that is not allowed, becomes a loop of compare-and-exchange. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lift/legalize/writable.h"
#include "llvm/lift/pointers/infer.h"

static const uint16_t UPDATES[LIR_RMW_FMINIMUM + 1] = {
    [LIR_RMW_XCHG] = OpAtomicExchange, [LIR_RMW_ADD] = OpAtomicIAdd,     [LIR_RMW_SUB] = OpAtomicISub,
    [LIR_RMW_AND] = OpAtomicAnd,       [LIR_RMW_OR] = OpAtomicOr,        [LIR_RMW_XOR] = OpAtomicXor,
    [LIR_RMW_MAX] = OpAtomicSMax,      [LIR_RMW_MIN] = OpAtomicSMin,     [LIR_RMW_UMAX] = OpAtomicUMax,
    [LIR_RMW_UMIN] = OpAtomicUMin,     [LIR_RMW_FADD] = OpAtomicFAddEXT, [LIR_RMW_FSUB] = OpAtomicFAddEXT,
    [LIR_RMW_FMAX] = OpAtomicFMaxEXT,  [LIR_RMW_FMIN] = OpAtomicFMinEXT,
};

/* LLVM's orderings cover all memory, so every kind of it is named. For a shader, see order_by_updates. */
static LirValue *semantics_of(const LirLegalizer *l, LirOrdering ordering)
{
    static const uint8_t ORDERS[] = {
        [LIR_ACQUIRE] = MemorySemanticsAcquire,
        [LIR_RELEASE] = MemorySemanticsRelease,
        [LIR_ACQ_REL] = MemorySemanticsAcquireRelease,
        [LIR_SEQ_CST] = MemorySemanticsSequentiallyConsistent,
    };
    uint32_t order = ORDERS[l->is_shader && ordering == LIR_SEQ_CST ? LIR_ACQ_REL : ordering];
    uint32_t memory = l->is_shader ? MemorySemanticsUniformMemory : MemorySemanticsCrossWorkgroupMemory;
    return lir_i32(l->module, order ? order | memory | MemorySemanticsWorkgroupMemory : order);
}

static LirValue *scope_of(const LirLegalizer *l, const LirValue *inst)
{
    return lir_i32(l->module, l->is_shader && inst->scope == ScopeCrossDevice ? ScopeDevice : inst->scope);
}

/* SPIR-V's atomics take no pointers and no vectors. */
static LirType carrier_of(LirModule *module, LirType type, bool takes_floats)
{
    if (takes_floats && type->kind == LIR_TYPE_FLOAT && type->format != FLOAT_BFLOAT16)
        return type;
    return lir_int_type(module, lir_scalar_of(type)->width * lir_lanes_of(type));
}

static LirValue *reinterpreted(LirBuilder *b, LirValue *value, LirType type)
{
    if (value->type->kind == LIR_TYPE_POINTER)
        return lir_cast(b, LIR_PTRTOINT, value, type);
    return lir_cast(b, type->kind == LIR_TYPE_POINTER ? LIR_INTTOPTR : LIR_BITCAST, value, type);
}

static LirValue *pointer_of(const LirLegalizer *l, LirBuilder *b, const LirValue *inst, LirType carrier)
{
    LirValue *pointer = lir_operand(inst, 0);
    return l->is_shader
               ? pointer
               : lir_cast(b, LIR_BITCAST, pointer, lir_typed_pointer(l->module, pointer->type->space, carrier));
}

static LirValue *compare_exchange(const LirLegalizer *l, LirBuilder *b, const LirValue *inst)
{
    LirType type = inst->type->members[0], carrier = carrier_of(l->module, type, false);
    LirValue *expected = reinterpreted(b, lir_operand(inst, 1), carrier);
    LirValue *desired = reinterpreted(b, lir_operand(inst, 2), carrier);
    /* In SPIR-V a failure may not be ordered more strongly than a success. */
    LirOrdering failure = inst->failure_ordering, success = MAX(inst->ordering, failure);
    if (success == LIR_RELEASE && failure == LIR_ACQUIRE)
        success = LIR_ACQ_REL;
    if (l->is_shader && failure == LIR_SEQ_CST)
        failure = LIR_ACQUIRE;
    LirValue *scope = scope_of(l, inst), *if_equal = semantics_of(l, success);
    LirValue *pointer = pointer_of(l, b, inst, carrier);
    LirValue *old = LEGAL_OP(b, OpAtomicCompareExchange, carrier, pointer, scope, if_equal, semantics_of(l, failure),
                             desired, expected);
    LirValue *swapped = lir_compare(b, LIR_EQ, old, expected);
    return legal_compose(b, inst->type, (LirValue *[]){reinterpreted(b, old, type), swapped});
}

static LirValue *updated(LirBuilder *b, LirRmw rmw, LirValue *old, LirValue *value)
{
    static const char INTRINSICS[LIR_RMW_FMINIMUM + 1][16] = {
        [LIR_RMW_FMAX] = "llvm.maxnum",      [LIR_RMW_FMIN] = "llvm.minnum",      [LIR_RMW_USUB_SAT] = "llvm.usub.sat",
        [LIR_RMW_FMAXIMUM] = "llvm.maximum", [LIR_RMW_FMINIMUM] = "llvm.minimum",
    };
    LirValue *zero = lir_zero(b->module, old->type), *next;
    switch (rmw) {
    case LIR_RMW_NAND: return lir_not(b, lir_binary(b, LIR_AND, old, value));
    case LIR_RMW_FADD: return lir_binary(b, LIR_FADD, old, value);
    case LIR_RMW_FSUB: return lir_binary(b, LIR_FSUB, old, value);
    case LIR_RMW_UINC_WRAP:
        next = lir_binary_int(b, LIR_ADD, old, 1);
        return lir_select(b, lir_compare(b, LIR_UGE, old, value), zero, next);
    case LIR_RMW_UDEC_WRAP: /* 0 wraps to the largest number, which no limit exceeds. */
        next = lir_binary_int(b, LIR_SUB, old, 1);
        return lir_select(b, lir_compare(b, LIR_UGE, next, value), value, next);
    case LIR_RMW_USUB_COND:
        next = lir_binary(b, LIR_SUB, old, value);
        return lir_select(b, lir_compare(b, LIR_UGE, old, value), next, old);
    default: return lir_intrinsic(b, INTRINSICS[rmw], old->type, LIR_LIST(old, value));
    }
}

/* The first attempt guesses that the memory holds 0, and each failure tells what it does hold. */
static void define_update_loop(LirBuilder *b, LirValue *const *parameters, const LirValue *original)
{
    LirModule *module = b->module;
    LirType carrier = carrier_of(module, original->type, false);
    LirBlock *entry = b->block, *loop = lir_block_new(entry->function, NULL);
    LirBlock *done = lir_block_new(entry->function, NULL);
    lir_br(b, loop);
    b->block = loop;
    LirValue *guess = lir_phi(b, carrier), *old = reinterpreted(b, guess, original->type);
    LirValue *desired = reinterpreted(b, updated(b, original->rmw, old, parameters[1]), carrier);
    LirType outcome_type = lir_struct_type(module, (LirType[]){carrier, module->i1}, 2);
    LirValue *outcome = lir_emit(b, LIR_CMPXCHG, outcome_type, LIR_LIST(parameters[0], guess, desired));
    outcome->scope = original->scope;
    outcome->ordering = original->ordering;
    outcome->failure_ordering = LIR_MONOTONIC;
    lir_add_edge(module, guess, lir_zero(module, carrier), entry);
    lir_add_edge(module, guess, lir_extract(b, outcome, 0), loop);
    lir_cond_br(b, lir_extract(b, outcome, 1), done, loop);
    b->block = done;
    lir_ret(b, old);
}

static bool has_instruction(const LirLegalizer *l, const LirValue *inst)
{
    Opcode opcode = UPDATES[inst->rmw];
    if (inst->rmw < LIR_RMW_FADD || !opcode)
        return opcode;
    if (carrier_of(l->module, inst->type, true) != inst->type)
        return false;
    if (opcode != OpAtomicFAddEXT)
        return legalize_allows(l, SPV_EXT_shader_atomic_float_min_max);
    return legalize_allows(l, SPV_EXT_shader_atomic_float_add) &&
           (inst->type != l->module->f16 || legalize_allows(l, SPV_EXT_shader_atomic_float16_add));
}

/* Puts an update before the access: a store's own exchange, or one that changes nothing. */
static LirValue *update_for(const LirLegalizer *l, LirValue *access)
{
    LirBuilder b = lir_before(access);
    LirType type = access->op == LIR_LOAD ? access->type : lir_operand(access, 1)->type;
    bool is_store = access->op == LIR_STORE;
    if (!is_store && type->kind != LIR_TYPE_INT)
        legalize_refuse(l, access,
                        "Vulkan has no sequential consistency, and only for integers can whorl make up for it");
    LirValue *value = is_store ? lir_operand(access, 1) : lir_zero(l->module, type);
    LirValue *update = lir_emit(&b, LIR_ATOMIC_RMW, type, LIR_LIST(lir_operand(access, 0), value));
    update->rmw = is_store ? LIR_RMW_XCHG : LIR_RMW_OR;
    update->scope = access->scope;
    update->ordering = LIR_ACQ_REL;
    return update;
}

/* An update is no way to load what is read-only. If nothing writes it, there is also no order to keep. */
static bool may_stay_load(const LirLegalizer *l, Writables *writables, const LirValue *load)
{
    uint32_t memory = legal_writability(writables, lir_operand(load, 0));
    if (memory & LEGAL_READ_ONLY && memory & LEGAL_CHANGES)
        legalize_refuse(l, load,
                        "Vulkan has no sequential consistency, and whorl cannot make up for it where memory may be "
                        "read-only and yet change; use acquire and release, or make the whole buffer writable");
    return memory & LEGAL_READ_ONLY;
}

/* Vulkan has no sequential consistency. But an update that acquires and releases happens after the one before it, so
 * updates alone fall into one order. Each access that seq_cst orders, itself or by a fence, becomes one. */
static void order_by_updates(LirLegalizer *l)
{
    bool has_fence = false;
    Writables writables = {l->arena, l->module};
    LEGAL_EACH_INST(inst, l->module)
        has_fence |= inst->op == LIR_FENCE && inst->ordering == LIR_SEQ_CST;
    LEGAL_EACH_INST(inst, l->module) {
        if (!legal_is_atomic(inst) || inst->op == LIR_FENCE || inst->op == LIR_ATOMIC_RMW)
            continue;
        if (!has_fence && (inst->op == LIR_CMPXCHG ? inst->failure_ordering : inst->ordering) != LIR_SEQ_CST)
            continue;
        if (inst->op == LIR_LOAD && may_stay_load(l, &writables, inst)) {
            inst->ordering = MIN(inst->ordering, LIR_ACQUIRE);
            continue;
        }
        LirValue *update = update_for(l, inst); /* A compare-exchange that fails is only a load. */
        if (inst->op == LIR_LOAD)
            lir_replace(inst, update);
        else if (inst->op == LIR_STORE)
            lir_erase(inst);
    }
}

void legalize_atomic_updates(LirLegalizer *l)
{
    if (l->is_shader)
        order_by_updates(l);
    LEGAL_EACH_INST(inst, l->module) {
        if (inst->op != LIR_ATOMIC_RMW || has_instruction(l, inst))
            continue;
        LirBuilder b = lir_before(inst);
        const char *name = arena_format(l->arena, "atomicrmw.%u.%u.%u", inst->rmw, inst->ordering, inst->scope);
        lir_replace(inst, legal_call_helper(l, &b, name, define_update_loop, inst,
                                            LIR_LIST(lir_operand(inst, 0), lir_operand(inst, 1))));
    }
}

static LirValue *translate(const LirLegalizer *l, LirValue *inst)
{
    LirBuilder b = lir_before(inst);
    if (inst->op == LIR_CMPXCHG)
        return compare_exchange(l, &b, inst);
    LirValue *scope = scope_of(l, inst), *semantics = semantics_of(l, inst->ordering);
    if (inst->op == LIR_FENCE)
        return LEGAL_OP(&b, OpMemoryBarrier, inst->type, scope, semantics);
    LirType carrier = carrier_of(l->module, lir_accessed_type(inst), true);
    LirValue *pointer = pointer_of(l, &b, inst, carrier);
    if (inst->op == LIR_LOAD)
        return reinterpreted(&b, LEGAL_OP(&b, OpAtomicLoad, carrier, pointer, scope, semantics), inst->type);
    LirValue *value = reinterpreted(&b, lir_operand(inst, 1), carrier);
    if (inst->op == LIR_STORE)
        return LEGAL_OP(&b, OpAtomicStore, inst->type, pointer, scope, semantics, value);
    if (inst->rmw == LIR_RMW_FSUB)
        value = lir_emit(&b, LIR_FNEG, value->type, &value, 1);
    return reinterpreted(&b, LEGAL_OP(&b, UPDATES[inst->rmw], value->type, pointer, scope, semantics, value),
                         inst->type);
}

void legalize_atomics(LirLegalizer *l)
{
    LEGAL_EACH_INST(inst, l->module) {
        if (legal_is_atomic(inst))
            lir_replace(inst, translate(l, inst));
    }
}
