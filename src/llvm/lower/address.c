/* Access chains and other arithmetic on pointers.
 *
 * In memory with an explicit layout an address is a sum of bytes, since LLVM's types can say neither a stride nor that
 * a matrix is row-major. Elsewhere it is one getelementptr on the stored type. */
#include "llvm/lower/lowering.h"

bool lower_is_explicit(const Lowering *l, uint32_t storage_class)
{
    switch (storage_class) {
    case StorageClassStorageBuffer:
    case StorageClassUniform:
    case StorageClassPushConstant:
    case StorageClassPhysicalStorageBuffer:
    case StorageClassShaderRecordBufferKHR: return l->is_shader;
    case StorageClassWorkgroup: return l->is_shader && l->workgroup_blocks;
    default: return false;
    }
}

bool lower_is_descriptor_array(const Lowering *l, uint32_t storage_class, Id type)
{
    if ((storage_class != StorageClassStorageBuffer && storage_class != StorageClassUniform) ||
        !type_is_array(l->module, type))
        return false;
    Id block = type_without_arrays(l->module, type);
    return has_decoration(l->annotations, block, DecorationBlock) ||
           has_decoration(l->annotations, block, DecorationBufferBlock);
}

/* LLVM takes it that no one else writes between two loads. */
bool lower_asks_volatile(const Lowering *l, const AnnotationList *decorations)
{
    return annotation_find(decorations, DecorationVolatile) ||
           (!l->for_cpu && annotation_find(decorations, DecorationCoherent));
}

bool lower_is_opaque_pointer(const Lowering *l, Id pointer)
{
    Id type = id_type(l->module, pointer);
    bool is_untyped = id_opcode(l->module, type) == OpTypeUntypedPointerKHR && lowered(l, type)->has_pointer;
    return !l->for_cpu && (is_untyped || id_opcode(l->module, pointer) == OpRawAccessChainNV);
}

uint64_t lower_step(Lowering *l, Id type, uint32_t member, MemoryTraits *traits)
{
    const Module *module = l->module;
    Opcode opcode = id_opcode(module, type);
    if (opcode == OpTypeStruct) {
        MemberLayout layout = layout_of_member(l->layouts, type, member);
        traits->matrix_stride = (uint32_t)layout.matrix_stride;
        traits->row_major = layout.row_major && layout.matrix_stride;
        traits->is_volatile |= lower_asks_volatile(l, member_decorations_of(l->annotations, type, member));
        return layout.offset;
    }
    if (opcode == OpTypeMatrix && traits->row_major)
        return type_width(module, type) / 8;
    bool is_row_major_column = traits->row_major && type_is_vector(module, type);
    if ((opcode == OpTypeMatrix && traits->matrix_stride) || is_row_major_column)
        return traits->matrix_stride;
    return layout_of_type(l->layouts, type).stride;
}

LirValue *lower_add_bytes(Lowering *l, LirValue *pointer, uint64_t offset)
{
    bool is_small = sign_extend(offset, 32) == (int64_t)offset;
    return lir_offset(&l->b, pointer, lir_int(l->lir, is_small ? l->lir->i32 : l->lir->i64, offset), 1);
}

typedef struct Chain {
    Id type;       /* What the base points to. */
    uint32_t base; /* The base's place among the words. The element, if any, and the indices follow. */
    bool has_element, inbounds;
    LirValue *pointer;
    uint64_t offset; /* Constant bytes that are yet to be added. */
    MemoryTraits traits;
} Chain;

static uint32_t member_at(Lowering *l, Id type, uint32_t at)
{
    if (id_opcode(l->module, type) != OpTypeStruct)
        return 0;
    uint64_t member = constant_or(l->module, l->inst[at], UINT64_MAX);
    if (member >= type_member_count(l->module, type))
        lower_refuse(l, "a struct has no such member");
    return (uint32_t)member;
}

/* A cooperative matrix has no layout, and a heap of descriptors one that only the device knows. */
static bool has_unknown_layout(Lowering *l, const Chain *chain)
{
    Id type = chain->type;
    for (uint32_t at = chain->base + 1 + chain->has_element; at < inst_size(l->inst); at++) {
        uint32_t member = member_at(l, type, at);
        if (lower_stored_type(l, type)->kind == LIR_TYPE_TARGET ||
            has_decoration(l->annotations, type, DecorationArrayStrideIdEXT) ||
            find_member_decoration(l->annotations, type, member, DecorationOffsetIdEXT))
            return true;
        type = type_part(l->module, type, member);
        if (!type)
            lower_refuse(l, "it has more indices than its base's type has levels");
    }
    return false;
}

/* The index at `at`, into `type`. LLVM moves the constant of `a[i - 1]` to the start of the address, where it would
 * lead into what lies before the array. So in a shader, only an index into a variable's outermost array stays open to
 * it. */
static LirValue *take_index(Lowering *l, Chain *chain, Id type, uint32_t at)
{
    LirValue *index = lower_operand(l, at);
    bool is_hidden = chain->traits.is_nested && !lir_is_constant(index) && !l->for_cpu &&
                     lowered(l, lower_operand_type(l, chain->base))->has_pointer;
    chain->traits.is_nested |= type_member_count(l->module, type) != 1;
    return is_hidden ? lower_opaque_copy(l, index, lower_operand_type(l, at)) : index;
}

static void add_scaled(Lowering *l, Chain *chain, LirValue *index, uint64_t stride)
{
    if (index->op == LIR_INT)
        chain->offset += (uint64_t)sign_extend(index->bits, index->type->width) * stride;
    else
        chain->pointer = lir_offset(&l->b, chain->pointer, index, stride);
}

/* For the CPU, whose checks want it, the address says how many elements there are. */
static void add_element(Lowering *l, Chain *chain, Id type, LirValue *index)
{
    uint64_t stride = lower_step(l, type, 0, &chain->traits), count = constants_part_count(l->constants, type);
    if (!l->for_cpu || !count || index->op == LIR_INT) {
        add_scaled(l, chain, index, stride);
        return;
    }
    LirType array = lir_array_type(l->lir, lir_array_type(l->lir, l->lir->i8, stride), count);
    chain->pointer = lir_gep(&l->b, array, LIR_LIST(chain->pointer, lir_i32(l->lir, 0), index));
}

static uint64_t element_stride(Lowering *l, Id pointer_type, Id pointee)
{
    if (!lower_is_explicit(l, type_storage_class(l->module, pointer_type))) {
        lower_rely_on_size(l, pointee);
        return lower_stored_type(l, pointee)->size;
    }
    return decoration_value(l->annotations, pointer_type, DecorationArrayStride,
                            (uint32_t)layout_of_type(l->layouts, pointee).size);
}

static LirValue *explicit_chain(Lowering *l, Chain *chain)
{
    Id type = chain->type, pointer_type = lower_operand_type(l, chain->base);
    uint32_t at = chain->base + 1, storage_class = type_storage_class(l->module, pointer_type);
    if (chain->has_element)
        add_scaled(l, chain, lower_operand(l, at++), element_stride(l, pointer_type, type));
    for (; at < inst_size(l->inst); at++) {
        uint32_t member = member_at(l, type, at);
        if (lower_is_descriptor_array(l, storage_class, type)) {
            LirValue *operands[] = {chain->pointer, lower_operand(l, at)};
            chain->pointer =
                lower_builtin_call(l, (LirSpirv){.set = KindOp, .opcode = OpAccessChain}, chain->pointer->type,
                                   operands, (Id[]){pointer_type, lower_operand_type(l, at)}, COUNT_OF(operands));
        } else if (id_opcode(l->module, type) == OpTypeStruct) {
            take_index(l, chain, type, at);
            chain->offset += lower_step(l, type, member, &chain->traits);
        } else {
            add_element(l, chain, type, take_index(l, chain, type, at));
        }
        type = type_part(l->module, type, member);
    }
    return lower_add_bytes(l, chain->pointer, chain->offset);
}

/* Where a part lies depends on the sizes of those before it. */
static void rely_on_earlier_parts(Lowering *l, Id type, uint32_t member)
{
    if (id_opcode(l->module, type) != OpTypeStruct)
        lower_rely_on_size(l, type_element(l->module, type));
    else if (member > 0)
        lower_rely_on_size(l, type);
}

static LirValue *typed_chain(Lowering *l, Chain *chain)
{
    Id type = chain->type;
    uint32_t at = chain->base + 1, count = 0;
    if (at == inst_size(l->inst))
        return chain->pointer;
    bool is_specialized = lowered(l, type)->has_opaque_length;
    LirValue **operands = NEW_UNSET(l->scratch, LirValue *, inst_size(l->inst));
    LirValue *element = chain->has_element ? lower_operand(l, at++) : lir_i32(l->lir, 0);
    operands[count++] = chain->pointer;
    operands[count++] = element;
    if (element->op != LIR_INT || element->bits)
        lower_rely_on_size(l, type);
    for (; at < inst_size(l->inst); at++) {
        uint32_t member = member_at(l, type, at);
        LirType stored = lower_stored_type(l, type);
        LirValue *index = take_index(l, chain, type, at);
        operands[count++] = stored->kind == LIR_TYPE_STRUCT ? lir_i32(l->lir, member) : index;
        chain->traits.packed |= stored->packed;
        chain->traits.is_volatile |= lower_asks_volatile(l, member_decorations_of(l->annotations, type, member));
        if (is_specialized)
            rely_on_earlier_parts(l, type, member);
        type = type_part(l->module, type, member);
    }
    LirValue *address = lir_gep(&l->b, lower_stored_type(l, chain->type), operands, count);
    address->flags = chain->inbounds && !is_specialized && !l->is_logical && !l->for_cpu ? LIR_INBOUNDS : 0;
    return address;
}

enum { PLAIN = 0, UNTYPED = 1, WITH_ELEMENT = 2, INBOUNDS = 4 };

static LirValue *access_chain(Lowering *l, unsigned form)
{
    bool is_untyped = form & UNTYPED, has_element = form & WITH_ELEMENT;
    Chain chain = {.base = is_untyped ? UntypedAccessChainKHR_Base : AccessChain_Base, has_element, form & INBOUNDS};
    Id pointer_type = lower_operand_type(l, chain.base);
    chain.type = is_untyped ? l->inst[UntypedAccessChainKHR_BaseType] : type_pointee(l->module, pointer_type);
    chain.pointer = lower_operand(l, chain.base);
    if (has_element && lower_operand(l, chain.base + 1)->type->kind != LIR_TYPE_INT)
        lower_refuse(l, "the Element is no integer scalar");
    chain.traits = lowered(l, l->inst[chain.base])->traits;
    lowered(l, inst_result(l->inst))->traits = chain.traits;
    bool is_explicit = lower_is_explicit(l, type_storage_class(l->module, pointer_type));
    /* As a call, the chain hides from the optimizer an array whose default length it would take for the true one. */
    bool hides_length =
        l->is_shader && !is_explicit && !is_untyped && !has_element && lowered(l, chain.type)->has_opaque_length;
    bool picks_handle =
        l->is_shader && !l->for_cpu && chain.pointer->type->space == spir_space_of(StorageClassUniformConstant);
    if (has_unknown_layout(l, &chain) || hides_length || picks_handle ||
        lower_is_opaque_pointer(l, inst_result(l->inst)))
        return NULL;
    LirValue *address = is_explicit ? explicit_chain(l, &chain) : typed_chain(l, &chain);
    lowered(l, inst_result(l->inst))->traits = chain.traits;
    return address;
}

static LirValue *raw_access_chain(Lowering *l)
{
    LirValue *base = lower_operand(l, RawAccessChainNV_Base);
    LirValue *index = lir_resize(&l->b, lower_operand(l, RawAccessChainNV_ElementIndex), l->lir->i64, false);
    LirValue *element = lir_offset(&l->b, base, index, constant_or(l->module, l->inst[RawAccessChainNV_ByteStride], 0));
    return lir_offset(&l->b, element,
                      lir_resize(&l->b, lower_operand(l, RawAccessChainNV_ByteOffset), l->lir->i64, false), 1);
}

static LirValue *array_length(Lowering *l, Id structure, uint32_t pointer_at)
{
    uint32_t member = l->inst[pointer_at + 1];
    if (!l->layouts || member >= type_member_count(l->module, structure))
        lower_refuse(l, "a struct has no such member");
    MemberLayout array = layout_of_member(l->layouts, structure, member);
    return lir_spirv(&l->b, KindOp, OpArrayLength, lower_result_type(l),
                     LIR_LIST(lower_operand(l, pointer_at), lir_i32(l->lir, (uint32_t)array.offset),
                              lir_i32(l->lir, (uint32_t)array.layout.stride)));
}

static LirValue *pointer_difference(Lowering *l)
{
    LirBuilder *b = &l->b;
    Id pointer_type = lower_operand_type(l, PtrDiff_Operand1), pointee = type_pointee(l->module, pointer_type);
    LirType address = lir_size_type(l->lir);
    LirValue *end = lir_cast(b, LIR_PTRTOINT, lower_operand(l, PtrDiff_Operand1), address);
    LirValue *bytes =
        lir_binary(b, LIR_SUB, end, lir_cast(b, LIR_PTRTOINT, lower_operand(l, PtrDiff_Operand2), address));
    uint64_t stride = pointee ? element_stride(l, pointer_type, pointee) : 1;
    return lir_resize(b, lir_binary_int(b, LIR_SDIV, bytes, MAX(stride, 1)), lower_result_type(l), true);
}

static LirValue *compare_pointers(Lowering *l, LirPredicate predicate)
{
    LirValue *left = lower_operand(l, PtrEqual_Operand1);
    return lir_compare(&l->b, predicate, left, lower_operand(l, PtrEqual_Operand2));
}

LirValue *lower_address(Lowering *l)
{
    switch (inst_opcode(l->inst)) {
    case OpAccessChain: return access_chain(l, PLAIN);
    case OpInBoundsAccessChain: return access_chain(l, INBOUNDS);
    case OpPtrAccessChain: return access_chain(l, WITH_ELEMENT);
    case OpInBoundsPtrAccessChain: return access_chain(l, WITH_ELEMENT | INBOUNDS);
    case OpUntypedAccessChainKHR: return access_chain(l, UNTYPED);
    case OpUntypedInBoundsAccessChainKHR: return access_chain(l, UNTYPED | INBOUNDS);
    case OpUntypedPtrAccessChainKHR: return access_chain(l, UNTYPED | WITH_ELEMENT);
    case OpUntypedInBoundsPtrAccessChainKHR: return access_chain(l, UNTYPED | WITH_ELEMENT | INBOUNDS);
    case OpPtrEqual: return compare_pointers(l, LIR_EQ);
    case OpPtrNotEqual: return compare_pointers(l, LIR_NE);
    case OpPtrDiff: return l->for_cpu || !l->is_logical ? pointer_difference(l) : NULL;
    case OpRawAccessChainNV: return l->for_cpu ? raw_access_chain(l) : NULL;
    case OpArrayLength: {
        Id structure = type_pointee(l->module, lower_operand_type(l, ArrayLength_Structure));
        return l->for_cpu ? array_length(l, structure, ArrayLength_Structure) : NULL;
    }
    case OpUntypedArrayLengthKHR:
        return l->for_cpu ? array_length(l, l->inst[UntypedArrayLengthKHR_Structure], UntypedArrayLengthKHR_Pointer)
                          : NULL;
    default: return NULL;
    }
}
