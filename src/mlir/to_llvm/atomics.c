/* Patterns for atomics. All have LLVM's widest scope, which holds each of SPIR-V's. */
#include "mlir/to_llvm/lowering.h"

enum { ACQUIRES = 1, RELEASES = 2 };

/* By an op's code: its word in llvm.atomicrmw. */
static const struct {
    uint16_t code;
    char operation[6];
} updates[] = {
    {MLIR_AtomicExchange, "xchg"},  {MLIR_AtomicIAdd, "add"}, {MLIR_AtomicISub, "sub"},  {MLIR_AtomicIIncrement, "add"},
    {MLIR_AtomicIDecrement, "sub"}, {MLIR_AtomicAnd, "_and"}, {MLIR_AtomicOr, "_or"},    {MLIR_AtomicXor, "_xor"},
    {MLIR_AtomicSMax, "max"},       {MLIR_AtomicSMin, "min"}, {MLIR_AtomicUMax, "umax"}, {MLIR_AtomicUMin, "umin"},
    {MLIR_EXT_AtomicFAdd, "fadd"},
};

/* `possible` is what the access can do: a load releases nothing, and a store acquires nothing. */
static void set_ordering(DialectLowering *l, const char *name, uint64_t semantics, unsigned possible)
{
    static const char orderings[][10] = {"monotonic", [ACQUIRES] = "acquire", [RELEASES] = "release",
                                         [ACQUIRES | RELEASES] = "acq_rel"};
    unsigned wanted = 0;
    if (semantics & (MemorySemanticsAcquire | MemorySemanticsAcquireRelease))
        wanted |= ACQUIRES;
    if (semantics & (MemorySemanticsRelease | MemorySemanticsAcquireRelease))
        wanted |= RELEASES;
    set_last_word(l, name,
                  semantics & MemorySemanticsSequentiallyConsistent ? "seq_cst" : orderings[wanted & possible]);
    if (semantics & MemorySemanticsVolatile)
        set_last(l, "volatile_", mlir_unit_attr());
}

static MlirValue *lower_compare_exchange(DialectLowering *l)
{
    enum { POINTER, VALUE, COMPARATOR };
    MlirValue *const *operands = mlir_operands(l->op);
    const MlirMember members[] = {{.type = mlir_llvm_type(l, result_type(l))}, {.type = mlir_bool_type(l->tree)}};
    MlirType model = {.kind = MLIR_TYPE_LLVM_STRUCT, .members = members, .member_count = COUNT_OF(members)};
    model.has_offsets = true;
    MlirValue *pair = emit(l, MLIR_llvm_cmpxchg, mlir_type(l->tree, &model), operands[POINTER], operands[COMPARATOR],
                           operands[VALUE]);
    mlir_record_access(l, operands[POINTER], true);
    set_ordering(l, "success_ordering", number_in(l->op, "equal_semantics"), ACQUIRES | RELEASES);
    set_ordering(l, "failure_ordering", number_in(l->op, "unequal_semantics"), ACQUIRES);
    return mlir_emit_part(l, pair->type, pair, 0);
}

MlirValue *mlir_lower_atomic(DialectLowering *l)
{
    const MlirOp *op = l->op;
    for (size_t i = 0; i < COUNT_OF(updates); i++) {
        if (updates[i].code != op->code)
            continue;
        MlirValue *value = op->operand_count > 1 ? mlir_operands(op)[1] : mlir_emit_constant(l, result_type(l), 1);
        MlirValue *result = emit(l, MLIR_llvm_atomicrmw, result_type(l), mlir_operands(op)[0], value);
        mlir_record_access(l, mlir_operands(op)[0], true);
        set_last_word(l, "bin_op", updates[i].operation);
        set_ordering(l, "ordering", number_in(op, "semantics"), ACQUIRES | RELEASES);
        return result;
    }
    return lower_compare_exchange(l);
}

/* Semantics that are no constant may be any, so they count as the strongest. */
static uint64_t semantics_of(const MlirValue *value)
{
    const MlirOp *op = mlir_defining_op(value);
    return op && op->code == MLIR_Constant ? number_in(op, "value") : MemorySemanticsSequentiallyConsistent;
}

MlirValue *mlir_lower_atomic_access(DialectLowering *l)
{
    enum { POINTER, SCOPE, SEMANTICS, VALUE };
    const MlirOp *op = l->op;
    bool is_load = op->result_count;
    const MlirType *pointer = mlir_operands(op)[POINTER]->type,
                   *type = is_load ? result_type(l) : mlir_operands(op)[VALUE]->type;
    if (pointer->kind != MLIR_TYPE_POINTER || pointer->element != type ||
        !mlir_type_within(type, MLIR_SCALAR | MLIR_INTEGERS | MLIR_FLOATS))
        mlir_cannot_lower(l, "its value must be a number, of the type that its pointer points to");
    MlirValue *result = is_load ? emit(l, MLIR_llvm_load, type, mlir_operands(op)[POINTER])
                                : emit(l, MLIR_llvm_store, NULL, mlir_operands(op)[VALUE], mlir_operands(op)[POINTER]);
    mlir_record_access(l, mlir_operands(op)[POINTER], true);
    set_ordering(l, "ordering", semantics_of(mlir_operands(op)[SEMANTICS]), is_load ? ACQUIRES : RELEASES);
    set_last_alignment(l, mlir_lowered_type(l, type).size);
    return result;
}
