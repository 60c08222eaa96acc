/* Patterns for variables, loads, stores and access chains. */
#include "mlir/to_llvm/lowering.h"

static void set_type(DialectLowering *l, const char *name, const MlirType *type)
{
    set_last(l, name, mlir_type_attr(l->tree, mlir_llvm_type(l, type)));
}

/* Gives the load or store that was appended last the memory operands in two attributes of the op. */
static void set_memory_access(DialectLowering *l, MlirValue *pointer, const char *mask_name, const char *alignment_name)
{
    uint64_t mask = number_in(l->op, mask_name);
    if (mask & ~(uint64_t)(MemoryAccessVolatile | MemoryAccessAligned | MemoryAccessNontemporal))
        mlir_cannot_lower(l, "of its memory operands, only Volatile, Aligned and Nontemporal have counterparts there");
    LoweredType pointee = mlir_lowered_type(l, pointer->type->element);
    mlir_record_access(l, pointer, mask & MemoryAccessAligned);
    if (mask & MemoryAccessVolatile || pointee.holds_volatile)
        set_last(l, "volatile_", mlir_unit_attr());
    if (mask & MemoryAccessAligned)
        set_last_alignment(l, number_in(l->op, alignment_name));
    else if (!l->module->is_kernel && pointee.alignment > pointee.scalar_alignment)
        set_last_alignment(l, pointee.scalar_alignment); /* Only a kernel aligns a vector to its size. */
    if (mask & MemoryAccessNontemporal)
        set_last(l, "nontemporal", mlir_unit_attr());
}

static MlirValue *emit_load(DialectLowering *l, MlirValue *pointer, const char *mask_name, const char *alignment_name)
{
    MlirValue *value = emit(l, MLIR_llvm_load, pointer->type->element, pointer);
    set_memory_access(l, pointer, mask_name, alignment_name);
    return value;
}

/* LLVM's passes turn a plain store of an aggregate into a copy of all its bytes. A buffer's padding must stay. */
static bool has_padding_to_keep(DialectLowering *l, const MlirType *pointer)
{
    uint32_t storage_class = pointer->storage_class;
    MlirTypeKind kind = mlir_llvm_type(l, pointer->element)->kind;
    return (kind == MLIR_TYPE_LLVM_STRUCT || kind == MLIR_TYPE_LLVM_ARRAY) &&
           (storage_class == StorageClassStorageBuffer || storage_class == StorageClassUniform ||
            storage_class == StorageClassPhysicalStorageBuffer);
}

static MlirValue *emit_store(DialectLowering *l, MlirValue *pointer, MlirValue *value)
{
    emit(l, MLIR_llvm_store, NULL, value, pointer);
    if (has_padding_to_keep(l, pointer->type))
        set_last(l, "volatile_", mlir_unit_attr());
    set_memory_access(l, pointer, "memory_access", "alignment");
    return NULL;
}

/* One set of memory operands serves both the target and the source. */
static MlirValue *lower_copy(DialectLowering *l, MlirValue *target, MlirValue *source)
{
    if (mlir_get(l->op, "source_memory_access"))
        return emit_store(l, target, emit_load(l, source, "source_memory_access", "source_alignment"));
    return emit_store(l, target, emit_load(l, source, "memory_access", "alignment"));
}

static MlirValue *lower_variable(DialectLowering *l)
{
    MlirValue *pointer = emit(l, MLIR_llvm_alloca, result_type(l), mlir_emit_constant(l, mlir_i32_type(l->tree), 1));
    set_type(l, "elem_type", result_type(l)->element);
    set_last_alignment(l, number_in(l->op, "alignment"));
    mlir_mark_variable(l, pointer, l->op);
    if (l->op->operand_count)
        emit(l, MLIR_llvm_store, NULL, mlir_operands(l->op)[0], pointer);
    return pointer;
}

static void check_pointer_stride(DialectLowering *l, const MlirType *pointer)
{
    uint32_t stride = map_get(&l->module->pointer_strides, pointer->index);
    if (stride && stride != mlir_lowered_type(l, pointer->element).size)
        mlir_cannot_lower(l, "its pointer has an ArrayStride that is not the pointee's size in LLVM");
}

/* LLVM's first index steps over whole pointees, and its indices into structs are literals. */
static MlirValue *lower_access_chain(DialectLowering *l)
{
    const MlirOp *op = l->op;
    MlirValue *base = mlir_operands(op)[0];
    if (op->operand_count == 1)
        return base;
    bool has_element = op->code != MLIR_AccessChain;
    if (has_element)
        check_pointer_stride(l, base->type);
    VEC(MlirValue *) operands = {0};
    PartPath path = path_from(l, base->type->element);
    vec_push(l->scratch, &operands, base);
    vec_push(l->scratch, &operands,
             has_element ? mlir_operands(op)[1] : mlir_emit_constant(l, mlir_operands(op)[1]->type, 0));
    vec_push(l->scratch, path.position, MLIR_DYNAMIC_INDEX);
    LoweredType pointee = mlir_lowered_type(l, path.type);
    bool strides_oddly = has_element && pointee.size % pointee.scalar_alignment;
    uint32_t hazards = strides_oddly ? HAZARD_MISALIGNED : 0;
    for (uint32_t i = 1u + has_element; i < op->operand_count; i++) {
        if (path.held->kind == MLIR_TYPE_VECTOR && mlir_is_bool(path.held->element))
            mlir_cannot_lower(l, "the lanes of a vector of booleans are bits there, and have no address");
        bool is_member = path.type->kind == MLIR_TYPE_STRUCT;
        uint64_t index = is_member ? number_in(mlir_operands(op)[i]->op, "value") : MLIR_DYNAMIC_INDEX;
        if (mlir_lowered_type(l, path.type).misaligns)
            hazards |= HAZARD_MISALIGNED;
        if (is_member && mlir_is_volatile_member(&path.type->members[index]))
            hazards |= HAZARD_VOLATILE;
        mlir_path_step(l, &path, index);
        if (!is_member)
            vec_push(l->scratch, &operands, mlir_operands(op)[i]);
    }
    MlirValue *pointer = mlir_emit(l, MLIR_llvm_getelementptr, result_type(l), operands.items, operands.count);
    set_last(l, "rawConstantIndices", mlir_path_attr(l, &path));
    set_type(l, "elem_type", base->type->element);
    mlir_set_hazards(l, pointer, hazards);
    return pointer;
}

MlirValue *mlir_lower_memory(DialectLowering *l)
{
    MlirValue *const *operands = mlir_operands(l->op);
    switch (l->op->code) {
    case MLIR_Variable: return lower_variable(l);
    case MLIR_Load: return emit_load(l, operands[0], "memory_access", "alignment");
    case MLIR_Store: return emit_store(l, operands[0], operands[1]);
    case MLIR_CopyMemory: return lower_copy(l, operands[0], operands[1]);
    default: return lower_access_chain(l);
    }
}
