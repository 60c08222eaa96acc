/* Patterns for memref's atomic ops. What the target has no instruction for is a loop around a compare-exchange of the
 * integer that holds the element. */
#include "mlir/to_spirv/converter.h"

/* In the order of MLIR_KIND_ATOMIC: the op of arith that gives the new value, and the instruction. Either may be 0. */
static const struct {
    uint16_t combination, instruction;
} KINDS[] = {
    {MLIR_arith_addf, MLIR_EXT_AtomicFAdd},
    {MLIR_arith_addi, MLIR_AtomicIAdd},
    {MLIR_arith_andi, MLIR_AtomicAnd},
    {0, MLIR_AtomicExchange},
    {MLIR_arith_maximumf, 0},
    {MLIR_arith_maxnumf, 0},
    {MLIR_arith_maxsi, MLIR_AtomicSMax},
    {MLIR_arith_maxui, MLIR_AtomicUMax},
    {MLIR_arith_minimumf, 0},
    {MLIR_arith_minnumf, 0},
    {MLIR_arith_minsi, MLIR_AtomicSMin},
    {MLIR_arith_minui, MLIR_AtomicUMin},
    {MLIR_arith_mulf, 0},
    {MLIR_arith_muli, 0},
    {MLIR_arith_ori, MLIR_AtomicOr},
    {MLIR_arith_xori, MLIR_AtomicXor},
};

/* 0 for memref.generic_atomic_rmw too. */
static MlirCode instruction_of(const MlirOp *op)
{
    const MlirAttr *kind = op->code == MLIR_memref_atomic_rmw ? mlir_get(op, "kind") : NULL;
    return (MlirCode)(kind ? KINDS[kind->bits].instruction : 0);
}

bool spirv_atomic_needs_words(SpirvConverter *c, const MlirOp *op)
{
    const MlirType *scalar = op->results->type;
    if (scalar->kind != MLIR_TYPE_FLOAT)
        return scalar->kind == MLIR_TYPE_INTEGER && scalar->width < 32;
    uint32_t capability = scalar->width == 64 ? CapabilityAtomicFloat64AddEXT : CapabilityAtomicFloat32AddEXT;
    return instruction_of(op) != MLIR_EXT_AtomicFAdd || scalar->width < 32 ||
           !spirv_target_lists(&c->target, capability);
}

/* MLIR's atomic ops acquire and release, which in Vulkan must name the memory that they order. */
static uint32_t ordered_semantics(const SpirvConverter *c)
{
    uint32_t buffers = c->target.is_kernel ? MemorySemanticsCrossWorkgroupMemory : MemorySemanticsUniformMemory;
    uint32_t visibility =
        c->module.has_vulkan_memory_model ? MemorySemanticsMakeAvailable | MemorySemanticsMakeVisible : 0;
    return MemorySemanticsAcquireRelease | MemorySemanticsWorkgroupMemory | buffers | visibility;
}

static MlirOp *atomic_op(SpirvConverter *c, MlirCode code, MlirValue *const *operands, uint32_t count)
{
    const MlirType *pointer = operands[0]->type;
    uint32_t device = c->module.has_vulkan_memory_model ? ScopeQueueFamily : ScopeDevice;
    MlirOp *op = spirv_op(c, code, pointer->element, operands, count);
    spirv_set_enum(c, op, "memory_scope", KindScope,
                   pointer->storage_class == StorageClassWorkgroup ? ScopeWorkgroup : device);
    return op;
}

MlirValue *spirv_atomic(SpirvConverter *c, MlirCode code, MlirValue *pointer, MlirValue *value, bool is_ordered)
{
    MlirOp *op = atomic_op(c, code, (MlirValue *[]){pointer, value}, 2);
    spirv_set_enum(c, op, "semantics", KindMemorySemantics, is_ordered ? ordered_semantics(c) : 0);
    return spirv_checked(c, op);
}

/* The barrier of the gpu dialect orders all memory, and not only the workgroup's. */
void spirv_barrier(SpirvConverter *c)
{
    MlirOp *op = spirv_op(c, MLIR_ControlBarrier, NULL, NULL, 0);
    spirv_set_enum(c, op, "execution_scope", KindScope, ScopeWorkgroup);
    spirv_set_enum(c, op, "memory_scope", KindScope, ScopeWorkgroup);
    spirv_set_enum(c, op, "memory_semantics", KindMemorySemantics, ordered_semantics(c));
}

MlirValue *spirv_apply_region(SpirvConverter *c, MlirValue *const *arguments)
{
    const MlirBlock *body = mlir_body(c->op);
    for (uint32_t i = 0; i < body->argument_count; i++)
        spirv_define_splat(c, body->arguments[i], arguments[i]);
    return spirv_scalar(c, *spirv_sized_lanes(c, mlir_operands(spirv_convert_body(c, body))[0], 1));
}

static MlirValue *updated_slot(SpirvConverter *c, SlotAddress address, MlirValue *slot)
{
    const MlirType *scalar = c->op->results->type;
    MlirValue *old = spirv_read_field(c, address, slot, scalar), *value;
    if (c->op->code == MLIR_memref_generic_atomic_rmw) {
        value = spirv_apply_region(c, &old);
    } else {
        uint32_t combination = KINDS[mlir_get(c->op, "kind")->bits].combination;
        value = spirv_operand(c, 0);
        value = combination ? spirv_combine(c, combination, scalar, old, value) : value;
    }
    return spirv_write_field(c, address, slot, value, scalar);
}

/* Returns the slot as it was. The first guess is read atomically too, since a plain load would be a data race. */
static MlirValue *exchange_in_loop(SpirvConverter *c, SlotAddress address)
{
    MlirValue *zero = spirv_bits(c, address.pointer->type->element, 0);
    OpenConstruct loop =
        spirv_begin_loop(c, spirv_list(c, spirv_atomic(c, MLIR_AtomicOr, address.pointer, zero, false)));
    MlirValue *expected = loop.header->arguments[0], *wanted = updated_slot(c, address, expected);
    MlirOp *exchange = atomic_op(c, MLIR_AtomicCompareExchange, (MlirValue *[]){address.pointer, wanted, expected}, 3);
    spirv_set_enum(c, exchange, "equal_semantics", KindMemorySemantics, ordered_semantics(c));
    spirv_set_enum(c, exchange, "unequal_semantics", KindMemorySemantics, 0);
    MlirValue *found = spirv_checked(c, exchange);
    spirv_loop_while(c, &loop, spirv_test(c, MLIR_INotEqual, found, expected));
    return *spirv_end_loop(c, &loop, spirv_list(c, found), spirv_list(c, found));
}

static void convert_atomic(SpirvConverter *c)
{
    const MlirType *scalar = c->op->results->type;
    uint32_t base = c->op->code == MLIR_memref_atomic_rmw;
    const MemrefView *view = spirv_view(c, mlir_operands(c->op)[base]);
    SlotAddress address = spirv_address(c, view, spirv_position(c, view, base + 1));
    MlirCode code = instruction_of(c->op);
    bool holds_floats = address.pointer->type->element->kind == MLIR_TYPE_FLOAT;
    MlirValue *old;
    if (spirv_is_private(address.pointer)) {
        old = spirv_load_slot(c, address.pointer);
        spirv_store_slot(c, address.pointer, updated_slot(c, address, old));
    } else if (code && !address.shift && holds_floats == (code == MLIR_EXT_AtomicFAdd)) {
        old = spirv_atomic(c, code, address.pointer, spirv_write_field(c, address, NULL, spirv_operand(c, 0), scalar),
                           true);
    } else {
        old = exchange_in_loop(c, address);
    }
    spirv_result(c, spirv_read_field(c, address, old, scalar));
}

const SpirvPattern spirv_atomic_patterns[] = {
    PATTERNS(memref_atomic_rmw, memref_generic_atomic_rmw, convert_atomic),
    PATTERN(gpu_barrier, spirv_barrier),
    {0},
};
