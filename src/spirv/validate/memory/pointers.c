/* SPIR-V 3.3.8: the instructions that make pointers from pointers, measure them or compare them. */
#include "spirv/validate/memory/state.h"

#include <inttypes.h>

static bool is_block_array(Type type)
{
    return type->opcode == OpTypeArray && type->holds & HOLDS_BLOCK;
}

/* An array of blocks is one of descriptors, not of bytes, so it cannot be seen as another type. */
static void check_untyped_base(Checker *c, Inst chain)
{
    enum { BASE_TYPE = UntypedAccessChainKHR_BaseType, COPIES_FOLLOWED = 64 };
    if (!expect_type(c, chain, BASE_TYPE, ANY_TYPE & ~POINTER_TYPE))
        return;
    Inst base = operand_def(c, chain, UntypedAccessChainKHR_Base);
    for (uint32_t i = 0; i < COPIES_FOLLOWED && inst_opcode(base) == OpCopyObject; i++)
        base = operand_def(c, base, CopyObject_Operand);
    Type seen = type_by_id(c, chain[BASE_TYPE]), declared = variable_type(c, base);
    if (declared != NO_TYPE && seen != declared && (is_block_array(seen) || is_block_array(declared)))
        reject(c, chain, BASE_TYPE, "%s holds %s and cannot be seen as %s, since one is an array of blocks",
               id_name(c, inst_result(base)), a_type(c, declared), a_type(c, seen));
}

static Type select_member(Checker *c, Inst chain, uint32_t operand, Type structure)
{
    uint64_t member;
    if (!known_integer(c, chain[operand], &member)) {
        reject(c, chain, operand, "the index %s selects a member of %s, and so must be an OpConstant",
               id_name(c, chain[operand]), type_text(c, structure));
        note_defined(c, chain[operand]);
        return NO_TYPE;
    }
    if (member >= structure->count) {
        reject(c, chain, operand, "the index %s is %" PRIu64 ", but %s has %u members", id_name(c, chain[operand]),
               member, type_text(c, structure), structure->count);
        note_defined(c, structure->id);
    }
    return member_type(c, structure, member);
}

/* Returns what one index leads to, or NO_TYPE after an error. */
static Type check_index(Checker *c, Inst chain, uint32_t operand, Type composite, bool may_be_negative)
{
    Type index = operand_type(c, chain, operand);
    uint64_t value;
    if (!expect_operand(c, chain, operand, INT_SCALAR))
        return NO_TYPE;
    if (composite->opcode == OpTypeStruct)
        return select_member(c, chain, operand, composite);
    if (!may_be_negative && index->bits & OF_SIGNED && known_integer(c, chain[operand], &value) &&
        sign_extend(value, index->width) < 0)
        reject(c, chain, operand, "the index %s is negative, which logical addressing forbids",
               id_name(c, chain[operand]));
    if (type_is(composite, VECTOR_TYPE | MATRIX_TYPE | COOPERATIVE_MATRIX_TYPE | ARRAY_TYPE | RUNTIME_ARRAY_TYPE) ||
        composite->opcode == OpTypeNodePayloadArrayAMDX)
        return composite->element;
    reject(c, chain, operand, "the index %s is one too many: %s has no parts", id_name(c, chain[operand]),
           a_type(c, composite));
    return NO_TYPE;
}

static void check_vulkan_element_base(Checker *c, Inst chain, uint32_t base, uint32_t storage)
{
    if (storage == StorageClassWorkgroup)
        expect_capability(citing(c, "StandaloneSpirv-Base-07651"), chain, base, CapabilityVariablePointers,
                          "a Base in Workgroup");
    else if (storage == StorageClassStorageBuffer)
        expect_capability(citing(c, "StandaloneSpirv-Base-07652"), chain, base, CapabilityVariablePointersStorageBuffer,
                          "a Base in StorageBuffer");
    else
        expect_storage(citing(c, "StandaloneSpirv-Base-07650"), chain, base,
                       IN_WORKGROUP | IN_STORAGE_BUFFER | IN_PHYSICAL_STORAGE_BUFFER);
}

/* The Element steps over whole objects, as if the Base pointed into an array of them. */
static void check_element(Checker *c, Inst chain, ChainShape shape)
{
    uint32_t element = shape.base + 1u;
    Type base = operand_type(c, chain, shape.base);
    uint64_t value;
    expect_operand(c, chain, element, INT_SCALAR);
    if (known_integer(c, chain[element], &value) && value != 0 && chain_base_type(c, chain)->is_block)
        reject(c, chain, element, "the Element must be 0, since the Base points to a block");
    if (c->shader && storage_in(base->storage, IN_BUFFERS | IN_WORKGROUP) && storage_allows_layout(c, base->storage) &&
        !decorated(c, base->id, DecorationArrayStride) && !decorated(c, base->id, DecorationArrayStrideIdEXT)) {
        reject(c, chain, shape.base, "the type of %s needs an ArrayStride", id_name(c, chain[shape.base]));
        note_defined(c, base->id);
    }
    if (c->vulkan && !shape.untyped)
        check_vulkan_element_base(c, chain, shape.base, base->storage);
}

static void check_chain(Checker *c, Inst chain)
{
    ChainShape shape = chain_shape(inst_opcode(chain));
    if (!expect_result(c, chain, shape.untyped ? UNTYPED_POINTER_TYPE : TYPED_POINTER_TYPE) ||
        !expect_operand(c, chain, shape.base, shape.untyped ? POINTER_TYPE : TYPED_POINTER_TYPE))
        return;
    Type result = result_type(c, chain), base = operand_type(c, chain, shape.base);
    if (shape.untyped)
        check_untyped_base(c, chain);
    if (result->storage != base->storage)
        reject_type(c, chain, RESULT_TYPE, "a pointer into %s, as %s is", storage_name(base->storage),
                    id_name(c, chain[shape.base]));
    uint32_t count = inst_size(chain) - shape.indexes;
    if (count > c->options.max_access_chain_indexes)
        reject(c, chain, WHOLE_INST, "it has %u indexes, but the limit is %u", count,
               c->options.max_access_chain_indexes);

    bool may_be_negative = !memory_state(c)->logical || has_flag(c, WHORL_RELAX_LOGICAL_POINTER) ||
                           base->storage == StorageClassPhysicalStorageBuffer;
    Type reached = shape.untyped ? chain_base_type(c, chain) : base->element;
    for (uint32_t operand = shape.indexes; operand < inst_size(chain) && reached != NO_TYPE; operand++)
        reached = check_index(c, chain, operand, reached, may_be_negative);
    if (!shape.untyped && result->element != reached && reached != NO_TYPE)
        reject_type(c, chain, RESULT_TYPE, "a pointer to %s, which the indexes lead to", a_type(c, reached));
    /* spirv-val does not check OpInBoundsPtrAccessChain's Element. */
    if (shape.has_element && (inst_opcode(chain) != OpInBoundsPtrAccessChain || is_pedantic(c)))
        check_element(c, chain, shape);
}

/* SPV_NV_raw_access_chains. */
static void check_raw_chain(Checker *c, Inst chain)
{
    enum {
        FLAGS = RawAccessChainNV_RawAccessChainOperands,
        PER_ELEMENT = RawAccessChainOperandsRobustnessPerElementNV,
        ROBUST = PER_ELEMENT | RawAccessChainOperandsRobustnessPerComponentNV,
        STORAGE = IN_STORAGE_BUFFER | IN_PHYSICAL_STORAGE_BUFFER | IN_UNIFORM,
    };
    Type result = result_type(c, chain);
    if (result->opcode != OpTypePointer || !storage_in(result->storage, STORAGE))
        reject_type(c, chain, RESULT_TYPE, "a pointer into %s", storage_set_text(c, STORAGE));
    if (type_is(result->element, ARRAY_TYPE | MATRIX_TYPE | STRUCT_TYPE))
        reject_type(c, chain, RESULT_TYPE, "a pointer to a scalar or a vector");
    expect_defined_by(c, chain, RawAccessChainNV_ByteStride, OpConstant);
    expect_operand(c, chain, RawAccessChainNV_ByteStride, INT_SCALAR);
    expect_operand(c, chain, RawAccessChainNV_ElementIndex, INT_SCALAR | BITS_32);
    expect_operand(c, chain, RawAccessChainNV_ByteOffset, INT_SCALAR | BITS_32);

    uint32_t robustness = inst_at(chain, FLAGS) & ROBUST;
    uint64_t stride;
    if (robustness == ROBUST)
        reject(c, chain, FLAGS, "robustness is per element or per component, not both");
    if (robustness && result->storage == StorageClassPhysicalStorageBuffer)
        reject(c, chain, FLAGS, "a PhysicalStorageBuffer pointer has no robustness");
    if (robustness & PER_ELEMENT && known_integer(c, chain[RawAccessChainNV_ByteStride], &stride) && stride == 0)
        reject(c, chain, RawAccessChainNV_ByteStride, "with robustness per element the stride cannot be 0");
}

static void check_array_length(Checker *c, Inst inst)
{
    bool untyped = inst_opcode(inst) == OpUntypedArrayLengthKHR;
    uint32_t pointer = untyped ? UntypedArrayLengthKHR_Pointer : ArrayLength_Structure, member = pointer + 1;
    expect_result(c, inst, UNSIGNED_SCALAR | BITS_32 | BITS_64);
    if (!expect_operand(c, inst, pointer, untyped ? UNTYPED_POINTER_TYPE : TYPED_POINTER_TYPE))
        return;
    Type pointer_type = operand_type(c, inst, pointer);
    Type structure = untyped ? type_by_id(c, inst[UntypedArrayLengthKHR_Structure]) : pointer_type->element;
    if (member_type(c, structure, structure->count - 1)->opcode != OpTypeRuntimeArray)
        reject(c, inst, ArrayLength_Structure, "%s is no struct that ends in a run-time array",
               type_text(c, structure));
    else if (inst[member] != structure->count - 1)
        reject(c, inst, member, "the member must be the last, %u", structure->count - 1);
    if (c->vulkan && pointer_type->storage == StorageClassUniform && decorated(c, structure->id, DecorationBlock))
        reject(citing(c, "StandaloneSpirv-OpArrayLength-11805"), inst, pointer,
               "the length of an array in a uniform block is not known");
}

static void check_comparison(Checker *c, Inst inst)
{
    enum { LEFT = PtrEqual_Operand1, RIGHT = PtrEqual_Operand2 };
    bool is_difference = inst_opcode(inst) == OpPtrDiff;
    expect_result(c, inst, is_difference ? INT_SCALAR : BOOL_SCALAR);
    if (!expect_operand(c, inst, LEFT, POINTER_TYPE) || !expect_operand(c, inst, RIGHT, POINTER_TYPE))
        return;
    Type left = operand_type(c, inst, LEFT), right = operand_type(c, inst, RIGHT);
    if (is_difference || (left->opcode == OpTypePointer && right->opcode == OpTypePointer))
        expect_operand_type(c, inst, RIGHT, left);
    else
        expect_storage(c, inst, RIGHT, storage_bit(left->storage));

    if (left->storage == StorageClassPhysicalStorageBuffer)
        reject(c, inst, LEFT, "PhysicalStorageBuffer pointers can be compared only as integers");
    else if (memory_state(c)->logical)
        expect_capability(c, inst, LEFT, CapabilityVariablePointersStorageBuffer, "comparing logical pointers");
    if (c->addressing_model == AddressingModelLogical &&
        expect_storage(c, inst, LEFT, IN_WORKGROUP | IN_STORAGE_BUFFER) && left->storage == StorageClassWorkgroup)
        expect_capability(c, inst, LEFT, CapabilityVariablePointers, "comparing Workgroup pointers");
}

/* SPV_EXT_descriptor_heap. */
static void check_buffer_pointer(Checker *c, Inst inst)
{
    if (!expect_result(c, inst, POINTER_TYPE))
        return;
    Id heap = inst_result(pointer_root(c, inst[BufferPointerEXT_Buffer]));
    if (decoration_value(c->annotations, heap, DecorationBuiltIn, 0) != BuiltInResourceHeapEXT)
        reject(c, inst, BufferPointerEXT_Buffer, "%s must point into the ResourceHeapEXT built-in",
               id_name(c, inst[BufferPointerEXT_Buffer]));
    if (c->vulkan && !storage_in(result_type(c, inst)->storage, IN_UNIFORM | IN_STORAGE_BUFFER))
        reject_type(citing(c, "StandaloneSpirv-Result-11346"), inst, RESULT_TYPE,
                    "a pointer into Uniform or StorageBuffer");
}

Rule *pointer_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpRawAccessChainNV: return check_raw_chain;
    case OpArrayLength:
    case OpUntypedArrayLengthKHR: return check_array_length;
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff: return check_comparison;
    case OpBufferPointerEXT: return check_buffer_pointer;
    default: return chain_shape(opcode).base ? check_chain : NULL;
    }
}
