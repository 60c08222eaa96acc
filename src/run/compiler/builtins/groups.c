/* Barriers, and the operations of subgroups and workgroups.
 *
 * A subgroup is a vector, so its operations are a few reads of other lanes. A workgroup's go through a cell of its
 * memory between barriers: its invocations update the cell in order, so the old value that each sees is a scan. */
#include "run/compiler/builtins/real.h"
#include "run/compiler/check/check.h"

#include "spirv/analysis/types.h"

enum { SCOPE, VALUE, INDEX };
enum { MEMORY_SCOPE = 1 };
enum { OPERATION = 1, OPERAND, CLUSTER_SIZE };

static void wait_for_group(Flattener *f, CpuSiteKind kind)
{
    if (kind == CPU_SEE_LANE_BARRIER) {
        lir_emit(&f->b, LIR_FENCE, f->module->void_type, NULL, 0)->ordering = LIR_ACQ_REL;
        return;
    }
    cpu_emit(&f->b, CPU_BARRIER, f->module->void_type, NULL, 0);
    f->k->has_barriers = f->k->description.chunks > 1;
}

static void own_barrier(Flattener *f, CpuSiteKind kind, CpuSemantics semantics)
{
    if (f->k->options.check)
        cpu_hook(f->k, &f->b, (CpuSite){kind, .semantics = semantics}, LIR_LIST(cpu_true(f->module)));
    wait_for_group(f, kind);
}

void flat_barrier(Flattener *f, CpuSemantics semantics)
{
    own_barrier(f, CPU_SEE_BARRIER, semantics);
}

static LirValue *own_lane(Flattener *f)
{
    return cpu_input(&f->b, CPU_LANE);
}

static LirValue *read_lane(Flattener *f, LirValue *value, LirValue *lane)
{
    return cpu_emit(&f->b, CPU_READ_LANE, value->type, LIR_LIST(value, lir_resize(&f->b, lane, f->module->i32, false)));
}

static LirValue *ballot(Flattener *f, LirValue *condition)
{
    return cpu_emit(&f->b, CPU_BALLOT, f->module->i64, &condition, 1);
}

static LirValue *first_lane(Flattener *f)
{
    LirValue *active = ballot(f, cpu_true(f->module));
    return lir_cast(&f->b, LIR_TRUNC, cpu_lowest_bit(&f->b, active), f->module->i32);
}

/* `value` in the lanes that have one `distance` before them. */
static LirValue *from_before(Flattener *f, LirValue *value, uint32_t distance, LirValue *identity)
{
    LirValue *earlier = read_lane(f, value, lir_binary_int(&f->b, LIR_SUB, own_lane(f), distance));
    return lir_select(&f->b, cpu_compare_int(&f->b, LIR_UGE, own_lane(f), distance), earlier, identity);
}

static LirValue *combine(Flattener *f, uint32_t rmw, LirValue *left, LirValue *right)
{
    LirValue *directed = NULL;
    if (rmw == LIR_RMW_FADD || rmw == CPU_RMW_FMUL)
        directed = flat_expand_directed(f, rmw == LIR_RMW_FADD ? PRIM_fadd : PRIM_fmul, left->type,
                                        (LirValue *[]){left, right}, flat_rounding_mode(f, left->type));
    return directed ? directed : cpu_combine(&f->b, rmw, left, right);
}

static LirValue *across_subgroup(Flattener *f, uint32_t rmw, uint64_t operation, LirValue *value, uint64_t cluster)
{
    LirBuilder *b = &f->b;
    uint32_t lanes = f->k->description.lanes;
    LirValue *identity = cpu_identity(f->module, rmw, value->type);
    bool scans = operation == GroupOperationInclusiveScan || operation == GroupOperationExclusiveScan;
    value = cpu_emit(b, CPU_FILL, value->type, LIR_LIST(value, identity));
    for (uint32_t distance = 1; distance < MIN(cluster, lanes); distance *= 2) {
        LirValue *other = scans ? from_before(f, value, distance, identity)
                                : read_lane(f, value, lir_binary_int(b, LIR_XOR, own_lane(f), distance));
        value = combine(f, rmw, other, value);
    }
    if (operation == GroupOperationExclusiveScan)
        return from_before(f, value, 1, identity);
    return operation == GroupOperationReduce ? read_lane(f, value, lir_i32(f->module, 0)) : value;
}

/* A cell that the invocation for which `writes` holds has set. */
static LirValue *shared_cell(Flattener *f, LirValue *writes, LirValue *value)
{
    uint32_t region = cpu_add_region(f->k, (CpuRegion){value->type->size, .kind = CPU_WORKGROUP, .has_no_races = true});
    LirValue *cell = flat_region_pointer(f, lir_i32(f->module, region));
    LirBlock *after = flat_open_if(f, writes);
    lir_store(&f->b, cell, value, 0);
    flat_close_if(f, after);
    flat_barrier(f, flat_ordering_of(0));
    return cell;
}

static LirValue *read_cell(Flattener *f, LirValue *cell, LirType type)
{
    LirValue *value = lir_load(&f->b, type, cell, 0);
    flat_barrier(f, flat_ordering_of(0));
    return value;
}

static LirValue *as_byte(Flattener *f, LirValue *value)
{
    return value->type == f->module->i1 ? lir_cast(&f->b, LIR_ZEXT, value, f->module->i8) : value;
}

static LirValue *across_workgroup(Flattener *f, uint32_t rmw, uint64_t operation, LirValue *value)
{
    LirBuilder *b = &f->b;
    LirValue *identity = as_byte(f, cpu_identity(f->module, rmw, value->type)), *stored = as_byte(f, value);
    LirValue *cell = shared_cell(f, cpu_compare_int(b, LIR_EQ, f->position.index, 0), identity);
    LirValue *result = flat_update(f, rmw, LIR_LIST(cell, stored));
    flat_barrier(f, flat_ordering_of(0));
    if (operation == GroupOperationReduce)
        result = read_cell(f, cell, stored->type);
    else if (operation == GroupOperationInclusiveScan)
        result = cpu_combine(b, rmw, result, stored);
    return lir_resize(b, result, value->type, false);
}

static LirValue *across_group(Flattener *f, Call call, uint32_t rmw, uint64_t operation, LirValue *value)
{
    if (operation > GroupOperationClusteredReduce)
        flat_refuse(f, f->b.word, "a partitioned operation");
    if (literal(call, SCOPE) == ScopeWorkgroup)
        return across_workgroup(f, rmw, operation, value);
    bool clustered = operation == GroupOperationClusteredReduce && call.inst->count > CLUSTER_SIZE;
    return across_subgroup(f, rmw, operation, value, clustered ? literal(call, CLUSTER_SIZE) : CPU_MAX_LANES);
}

typedef enum Scalars { INTEGERS, REALS, BOOLEANS, OTHERS } Scalars;

static Scalars scalars_of(Flattener *f, LirType type)
{
    if (type == f->module->i1)
        return BOOLEANS;
    if (type->kind == LIR_TYPE_INT)
        return INTEGERS;
    return type->kind == LIR_TYPE_FLOAT ? REALS : OTHERS;
}

/* By default the validator lets the group operations of extensions have operands of any type. */
static void expect_scalars(Flattener *f, Call call, uint32_t operand, Scalars wanted)
{
    static const char names[][12] = {[INTEGERS] = "integers", [REALS] = "floats", [BOOLEANS] = "Booleans"};
    for (uint32_t i = 0; i < call.arguments[operand].count; i++) {
        if (scalars_of(f, component(call, operand, i)->type) != wanted)
            fail(f->k->job, cpu_place(f->k, f->b.word), "an operand of this group operation must be of %s",
                 names[wanted]);
    }
}

static LirValue *predicate_of(Flattener *f, Call call)
{
    expect_scalars(f, call, VALUE, BOOLEANS);
    return argument(call, VALUE);
}

static const struct {
    uint16_t opcodes[3];
    uint8_t rmw;
    Scalars operand;
} arithmetic[] = {
    {{OpGroupNonUniformIAdd, OpGroupIAdd, OpGroupIAddNonUniformAMD}, LIR_RMW_ADD, INTEGERS},
    {{OpGroupNonUniformFAdd, OpGroupFAdd, OpGroupFAddNonUniformAMD}, LIR_RMW_FADD, REALS},
    {{OpGroupNonUniformSMin, OpGroupSMin, OpGroupSMinNonUniformAMD}, LIR_RMW_MIN, INTEGERS},
    {{OpGroupNonUniformUMin, OpGroupUMin, OpGroupUMinNonUniformAMD}, LIR_RMW_UMIN, INTEGERS},
    {{OpGroupNonUniformFMin, OpGroupFMin, OpGroupFMinNonUniformAMD}, LIR_RMW_FMIN, REALS},
    {{OpGroupNonUniformSMax, OpGroupSMax, OpGroupSMaxNonUniformAMD}, LIR_RMW_MAX, INTEGERS},
    {{OpGroupNonUniformUMax, OpGroupUMax, OpGroupUMaxNonUniformAMD}, LIR_RMW_UMAX, INTEGERS},
    {{OpGroupNonUniformFMax, OpGroupFMax, OpGroupFMaxNonUniformAMD}, LIR_RMW_FMAX, REALS},
    {{OpGroupNonUniformIMul, OpGroupIMulKHR}, CPU_RMW_MUL, INTEGERS},
    {{OpGroupNonUniformFMul, OpGroupFMulKHR}, CPU_RMW_FMUL, REALS},
    {{OpGroupNonUniformBitwiseAnd, OpGroupBitwiseAndKHR}, LIR_RMW_AND, INTEGERS},
    {{OpGroupNonUniformBitwiseOr, OpGroupBitwiseOrKHR}, LIR_RMW_OR, INTEGERS},
    {{OpGroupNonUniformBitwiseXor, OpGroupBitwiseXorKHR}, LIR_RMW_XOR, INTEGERS},
    {{OpGroupNonUniformLogicalAnd, OpGroupLogicalAndKHR}, LIR_RMW_AND, BOOLEANS},
    {{OpGroupNonUniformLogicalOr, OpGroupLogicalOrKHR}, LIR_RMW_OR, BOOLEANS},
    {{OpGroupNonUniformLogicalXor, OpGroupLogicalXorKHR}, LIR_RMW_XOR, BOOLEANS},
};

static bool expand_arithmetic(Flattener *f, Call call, Parts *result)
{
    for (size_t row = 0; row < COUNT_OF(arithmetic); row++) {
        const uint16_t *opcodes = arithmetic[row].opcodes;
        if (call.opcode != opcodes[0] && call.opcode != opcodes[1] && call.opcode != opcodes[2])
            continue;
        expect_scalars(f, call, OPERAND, arithmetic[row].operand);
        *result = flat_new_parts(f, call.arguments[OPERAND].count);
        for (uint32_t i = 0; i < result->count; i++)
            result->items[i] =
                across_group(f, call, arithmetic[row].rmw, literal(call, OPERATION), component(call, OPERAND, i));
        return true;
    }
    return false;
}

/* The lane from which each lane takes the value, or NULL for an operation of another kind. */
static LirValue *source_lane(Flattener *f, Call call)
{
    enum { QUAD = 4, ROTATION_CLUSTER = 3 };
    LirBuilder *b = &f->b;
    if (call.opcode == OpGroupNonUniformShuffle || call.opcode == OpGroupNonUniformShuffleXor)
        expect_scalars(f, call, INDEX, INTEGERS);
    bool has_index = call.inst->count > INDEX && argument(call, INDEX)->type->kind == LIR_TYPE_INT;
    LirValue *lane = own_lane(f), *index = has_index ? lir_resize(b, argument(call, INDEX), lane->type, false) : NULL;
    switch (call.opcode) {
    case OpGroupNonUniformBroadcastFirst: return first_lane(f);
    case OpGroupBroadcast:
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle: return index;
    case OpGroupNonUniformShuffleXor: return lir_binary(b, LIR_XOR, lane, index);
    case OpGroupNonUniformShuffleUp: return lir_binary(b, LIR_SUB, lane, index);
    case OpGroupNonUniformShuffleDown: return lir_binary(b, LIR_ADD, lane, index);
    case OpGroupNonUniformQuadBroadcast:
        return lir_binary(b, LIR_OR, lir_binary_int(b, LIR_AND, lane, ~(uint64_t)(QUAD - 1)), index);
    case OpGroupNonUniformQuadSwap: return lir_binary(b, LIR_XOR, lane, lir_binary_int(b, LIR_ADD, index, 1));
    case OpGroupNonUniformRotateKHR: {
        uint64_t within = (call.inst->count > ROTATION_CLUSTER ? literal(call, ROTATION_CLUSTER) : CPU_MAX_LANES) - 1;
        LirValue *turned = lir_binary_int(b, LIR_AND, lir_binary(b, LIR_ADD, lane, index), within);
        return lir_binary(b, LIR_OR, turned, lir_binary_int(b, LIR_AND, lane, ~within));
    }
    default: return NULL;
    }
}

static LirValue *broadcast_in_workgroup(Flattener *f, Call call, LirValue *value)
{
    LirBuilder *b = &f->b;
    Parts id = call.arguments[INDEX];
    LirValue *is_source = cpu_true(f->module);
    for (uint32_t axis = 0; axis < MIN(id.count, 3); axis++) {
        LirValue *own = id.count == 1 ? f->position.index : f->position.local[axis];
        is_source = lir_binary(b, LIR_AND, lir_compare(b, LIR_EQ, own, lir_resize(b, id.items[axis], own->type, false)),
                               is_source);
    }
    LirValue *stored = as_byte(f, value);
    return lir_resize(b, read_cell(f, shared_cell(f, is_source, stored), stored->type), value->type, false);
}

static bool expand_movement(Flattener *f, Call call, Parts *result)
{
    LirValue *lane = source_lane(f, call);
    if (!lane)
        return false;
    bool in_workgroup = call.opcode == OpGroupBroadcast && literal(call, SCOPE) == ScopeWorkgroup;
    *result = flat_new_parts(f, call.arguments[VALUE].count);
    for (uint32_t i = 0; i < result->count; i++)
        result->items[i] = in_workgroup ? broadcast_in_workgroup(f, call, component(call, VALUE, i))
                                        : read_lane(f, component(call, VALUE, i), lane);
    return true;
}

/* The bits of a ballot's four words that stand for lanes. */
static LirValue *ballot_bits(Flattener *f, Parts words)
{
    LirBuilder *b = &f->b;
    LirValue *high = lir_binary_int(b, LIR_SHL, lir_cast(b, LIR_ZEXT, words.items[1], f->module->i64), 32);
    LirValue *bits = lir_binary(b, LIR_OR, lir_cast(b, LIR_ZEXT, words.items[0], f->module->i64), high);
    return lir_binary_int(b, LIR_AND, bits, low_bits(f->k->description.lanes));
}

static LirValue *bit_at(Flattener *f, LirValue *lane)
{
    lane = lir_binary_int(&f->b, LIR_AND, lir_resize(&f->b, lane, f->module->i64, false), CPU_MAX_LANES - 1);
    return lir_binary(&f->b, LIR_SHL, lir_int(f->module, lane->type, 1), lane);
}

static LirValue *count_ballot(Flattener *f, Call call)
{
    LirBuilder *b = &f->b;
    LirValue *bits = ballot_bits(f, call.arguments[OPERAND]);
    uint64_t operation = literal(call, OPERATION);
    if (operation != GroupOperationReduce) {
        LirValue *end = lir_binary_int(b, LIR_SHL, bit_at(f, own_lane(f)), operation == GroupOperationInclusiveScan);
        bits = lir_binary(b, LIR_AND, bits, lir_binary_int(b, LIR_SUB, end, 1));
    }
    return apply(b, "llvm.ctpop", bits);
}

static LirValue *all_lanes(Flattener *f, LirValue *condition)
{
    return cpu_compare_int(&f->b, LIR_EQ, ballot(f, lir_not(&f->b, condition)), 0);
}

static LirValue *all_equal(Flattener *f, Parts value)
{
    LirValue *equal = cpu_true(f->module), *lane = first_lane(f);
    for (uint32_t i = 0; i < value.count; i++) {
        LirPredicate predicate = value.items[i]->type->kind == LIR_TYPE_FLOAT ? LIR_OEQ : LIR_EQ;
        equal = lir_binary(&f->b, LIR_AND,
                           lir_compare(&f->b, predicate, value.items[i], read_lane(f, value.items[i], lane)), equal);
    }
    return all_lanes(f, equal);
}

/* The operations whose result is one scalar. */
static LirValue *vote(Flattener *f, Call call)
{
    LirBuilder *b = &f->b;
    switch (call.opcode) {
    case OpGroupNonUniformElect: return lir_compare(b, LIR_EQ, own_lane(f), first_lane(f));
    case OpGroupNonUniformAll: return all_lanes(f, predicate_of(f, call));
    case OpGroupNonUniformAny: return cpu_compare_int(b, LIR_NE, ballot(f, predicate_of(f, call)), 0);
    case OpGroupNonUniformAllEqual: return all_equal(f, call.arguments[VALUE]);
    case OpGroupAll:
    case OpGroupAny:
        return across_group(f, call, call.opcode == OpGroupAll ? LIR_RMW_AND : LIR_RMW_OR, GroupOperationReduce,
                            argument(call, VALUE));
    case OpGroupNonUniformInverseBallot:
    case OpGroupNonUniformBallotBitExtract: {
        LirValue *bit = bit_at(f, call.inst->count > INDEX ? argument(call, INDEX) : own_lane(f));
        return cpu_compare_int(b, LIR_NE, lir_binary(b, LIR_AND, ballot_bits(f, call.arguments[VALUE]), bit), 0);
    }
    case OpGroupNonUniformBallotBitCount: return count_ballot(f, call);
    case OpGroupNonUniformBallotFindLSB: return cpu_lowest_bit(b, ballot_bits(f, call.arguments[VALUE]));
    case OpGroupNonUniformBallotFindMSB:
        return lir_binary_int(b, LIR_XOR, apply_always(b, "llvm.ctlz", ballot_bits(f, call.arguments[VALUE])),
                              CPU_MAX_LANES - 1);
    default: return NULL;
    }
}

/* An i64 as a vector of words, the low one first. */
static Parts in_words(Flattener *f, LirValue *bits, uint32_t count)
{
    Parts words = flat_new_parts(f, count);
    for (uint32_t i = 0; i < words.count; i++)
        words.items[i] = i < 2
                             ? lir_cast(&f->b, LIR_TRUNC, lir_binary_int(&f->b, LIR_LSHR, bits, 32 * i), f->module->i32)
                             : lir_i32(f->module, 0);
    return words;
}

/* To wait for the whole workgroup is safe for the results, but would hide races. */
static CpuSiteKind barrier_kind(Flattener *f, Call call)
{
    if (f->k->options.check && argument(call, SCOPE)->op != LIR_INT)
        fail_unsupported(f->k->job, cpu_place(f->k, f->b.word),
                         "an execution scope that is computed cannot be checked");
    return literal(call, SCOPE) == ScopeSubgroup ? CPU_SEE_LANE_BARRIER : CPU_SEE_BARRIER;
}

/* As lowering has it. Under --check an event is the runtime's number for it. */
static LirType event_type(const Flattener *f)
{
    uint32_t addressing = inst_at(f->k->source->annotations->memory_model, MemoryModel_AddressingModel);
    return addressing == AddressingModelPhysical32 ? f->module->i32 : f->module->i64;
}

static LirValue *show_event(Flattener *f, CpuSiteKind kind, LirValue *event)
{
    if (event->type != event_type(f))
        flat_refuse(f, f->b.word, "an event of another type");
    LirValue *number = cpu_hook(f->k, &f->b, (CpuSite){kind}, LIR_LIST(cpu_true(f->module), event));
    return lir_resize(&f->b, number, event->type, false);
}

/* The invocations share the elements out. The copy is complete at the barrier that OpGroupWaitEvents becomes. */
static LirValue *copy_together(Flattener *f, Call call)
{
    enum { DESTINATION = 1, SOURCE, COUNT, STRIDE, EVENT };
    LirBuilder *b = &f->b;
    const CpuSource *source = f->k->source;
    Id pointer_type = id_type(source->module, flat_source_of(f, call)[GroupAsyncCopy_Destination]);
    uint64_t size = layout_of_type(f->layouts, type_pointee(source->module, pointer_type)).size;
    bool gathers = type_storage_class(source->module, pointer_type) == StorageClassWorkgroup;
    bool in_workgroup = barrier_kind(f, call) == CPU_SEE_BARRIER;
    LirType type = argument(call, COUNT)->type;
    LirValue *event =
        f->k->options.check ? show_event(f, CPU_SEE_COPY, argument(call, EVENT)) : lir_zero(f->module, event_type(f));
    CountedLoop loop = flat_open_loop(f, lir_resize(b, in_workgroup ? f->position.index : own_lane(f), type, false),
                                      argument(call, COUNT));
    LirValue *spaced = lir_binary(b, LIR_MUL, loop.index, lir_resize(b, argument(call, STRIDE), type, false));
    LirValue *to = flat_element_pointer(f, argument(call, DESTINATION), gathers ? loop.index : spaced, size);
    flat_copy_bytes(f, to, flat_element_pointer(f, argument(call, SOURCE), gathers ? spaced : loop.index, size),
                    lir_int(f->module, type, size));
    flat_close_loop(f, loop, in_workgroup ? flat_invocation_count(f) : f->k->description.lanes);
    return event;
}

static void wait_for_events(Flattener *f, Call call)
{
    enum { COUNT = 1, EVENTS };
    if (f->k->options.check) {
        LirType type = event_type(f);
        CountedLoop loop = flat_open_loop(f, lir_zero(f->module, argument(call, COUNT)->type), argument(call, COUNT));
        LirValue *address = flat_element_pointer(f, argument(call, EVENTS), loop.index, type->size);
        show_event(f, CPU_SEE_WAIT, lir_load(&f->b, type, address, 0));
        flat_close_loop(f, loop, 1);
    }
    own_barrier(f, barrier_kind(f, call), flat_ordering_of(0));
}

/* The extensions from before SPIR-V 1.3 have the same operations with no scope. */
static uint32_t scoped_opcode(uint32_t opcode)
{
    switch (opcode) {
    case OpSubgroupBallotKHR: return OpGroupNonUniformBallot;
    case OpSubgroupFirstInvocationKHR: return OpGroupNonUniformBroadcastFirst;
    case OpSubgroupAllKHR: return OpGroupNonUniformAll;
    case OpSubgroupAnyKHR: return OpGroupNonUniformAny;
    case OpSubgroupAllEqualKHR: return OpGroupNonUniformAllEqual;
    case OpSubgroupReadInvocationKHR:
    case OpSubgroupShuffleINTEL: return OpGroupNonUniformShuffle;
    case OpSubgroupShuffleXorINTEL: return OpGroupNonUniformShuffleXor;
    default: return OpNop;
    }
}

static Call with_scope(Flattener *f, Call call)
{
    Parts *arguments = NEW_UNSET(f->k->scratch, Parts, call.inst->count + 1);
    arguments[SCOPE] = flat_one_part(f, lir_i32(f->module, ScopeSubgroup));
    memcpy(arguments + 1, call.arguments, call.inst->count * sizeof *arguments);
    LirValue *inst = lir_value_new(f->module, LIR_SPIRV, call.inst->type, NULL, call.inst->count + 1);
    return (Call){inst, scoped_opcode(call.opcode), arguments};
}

bool flat_expand_group(Flattener *f, Call call, Parts *result)
{
    if (call.inst->spirv.set != KindOp)
        return false;
    if (scoped_opcode(call.opcode))
        call = with_scope(f, call);
    switch (call.opcode) {
    case OpControlBarrier:
        if (literal(call, MEMORY_SCOPE) != literal(call, SCOPE))
            flat_fence(f, call, MEMORY_SCOPE);
        flat_show_order(f, barrier_kind(f, call), call, MEMORY_SCOPE);
        wait_for_group(f, barrier_kind(f, call));
        return true;
    case OpGroupWaitEvents: wait_for_events(f, call); return true;
    case OpGroupAsyncCopy: *result = flat_one_part(f, copy_together(f, call)); return true;
    case OpGroupNonUniformBallot: *result = in_words(f, ballot(f, predicate_of(f, call)), 4); return true;
    case OpReadClockKHR: {
        LirValue *cycles = cpu_emit(&f->b, CPU_CLOCK, f->module->i64, NULL, 0);
        *result = lir_is_vector(call.inst->type) ? in_words(f, cycles, 2) : flat_one_part(f, cycles);
        return true;
    }
    default: break;
    }
    LirValue *scalar = vote(f, call);
    if (scalar)
        *result = flat_one_part(f, lir_resize(&f->b, scalar, call.inst->type, false));
    return scalar || expand_arithmetic(f, call, result) || expand_movement(f, call, result);
}
