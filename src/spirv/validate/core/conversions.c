/* SPIR-V 3.3.11: the conversions that no signature describes. */
#include "spirv/validate/core/core.h"

static void check_buffer_address(Checker *c, Inst inst, uint32_t pointer, uint32_t integer)
{
    if (typed_operand(c, inst, pointer)->scalar->storage != StorageClassPhysicalStorageBuffer)
        reject_type(c, inst, pointer, "in the storage class PhysicalStorageBuffer");
    else if (c->vulkan && typed_operand(c, inst, integer)->width != 64)
        reject_type(citing(c, "StandaloneSpirv-PhysicalStorageBuffer64-04710"), inst, integer, "64 bits wide");
}

/* OpConvertPtrToU and OpConvertUToPtr. SPV_INTEL_masked_gather_scatter lets them work on vectors. */
static void check_address(Checker *c, Inst inst)
{
    uint32_t operand = ConvertPtrToU_Pointer + operand_shift(inst);
    bool to_pointer = operation_of(inst) == OpConvertUToPtr;
    uint32_t pointer_at = to_pointer ? RESULT_TYPE : operand, integer_at = to_pointer ? operand : RESULT_TYPE;
    Type pointer = typed_operand(c, inst, pointer_at), integer = typed_operand(c, inst, integer_at);
    TypeSet shapes = SCALAR_TYPE | (has_capability(c, CapabilityMaskedGatherScatterINTEL) ? VECTOR_TYPE : 0);
    TypeSet integers = (to_pointer ? OF_INT : OF_UNSIGNED) & shapes;
    if (!type_is(integer, integers))
        reject_outside_set(c, inst, integer_at, integers);
    else if (!type_is(pointer->scalar, POINTER_TYPE))
        reject_outside_set(c, inst, pointer_at, POINTER_TYPE);
    else if (type_is(result_type(c, inst), VECTOR_TYPE) && pointer->count != integer->count)
        reject_type(c, inst, operand, "a vector as long as the result");
    else if (c->addressing_model == AddressingModelLogical)
        reject(c, inst, WHOLE_INST, "a pointer has no address in the Logical addressing model");
    else if (c->addressing_model == AddressingModelPhysicalStorageBuffer64)
        check_buffer_address(c, inst, pointer_at, integer_at);
}

/* The signature compares what the two point to, where both have a type for it. */
static void check_generic_cast(Checker *c, Inst inst)
{
    uint32_t operand = PtrCastToGeneric_Pointer + operand_shift(inst);
    Type result = result_type(c, inst);
    if (operand_type(c, inst, operand)->opcode != result->opcode)
        reject_type(c, inst, operand, "typed if and only if the result is");
    if (operation_of(inst) != OpGenericCastToPtrExplicit)
        return;
    uint32_t storage = inst[GenericCastToPtrExplicit_Storage + operand_shift(inst)];
    if (result->storage != storage)
        reject_type(c, inst, RESULT_TYPE, "in the storage class %s", value_name(KindStorageClass, storage));
}

static void check_pointer_bitcast(Checker *c, Inst inst, uint32_t other)
{
    Type type = typed_operand(c, inst, other);
    bool takes_vectors = c->minor >= 5 || has_extension(c, SPV_KHR_physical_storage_buffer);
    if (!type_is(type, POINTER_TYPE | INT_SCALAR) && !(takes_vectors && type_is(type, INT_VECTOR | BITS_32)))
        reject_type(c, inst, other, "a pointer, an integer, or from SPIR-V 1.5 on a vector of 32-bit integers");
}

static void check_bitcast(Checker *c, Inst inst)
{
    const TypeSet castable = POINTER_TYPE | NUMBERS | ID_VECTOR_TYPE | (OF_NUMBER & COOPERATIVE_MATRIX_TYPE);
    uint32_t operand = Bitcast_Operand + operand_shift(inst);
    Type to = result_type(c, inst), from = operand_type(c, inst, operand);
    if (!expect_result(c, inst, castable) || !expect_operand(c, inst, operand, castable))
        return;
    TypeSet kept = COOPERATIVE_MATRIX_TYPE | (has_capability(c, CapabilityLongVectorEXT) ? 0 : ID_VECTOR_TYPE);
    if ((to->bits | from->bits) & kept &&
        (to->opcode != from->opcode || (to->count && from->count && to->count != from->count)))
        reject_type(c, inst, operand, "of the shape of the result, %s", a_type(c, to));
    else if (type_is(to, COOPERATIVE_MATRIX_TYPE))
        expect_same_matrix_shape(c, inst, operand, SHAPE_EQUAL);
    else if ((to->bits | from->bits) & POINTER_TYPE)
        check_pointer_bitcast(c, inst, type_is(to, POINTER_TYPE) ? operand : RESULT_TYPE);
    else if ((uint64_t)to->width * to->count != (uint64_t)from->width * from->count)
        reject_type(c, inst, operand, "as many bits in all as the result, %s", a_type(c, to));
}

void expect_64_bit_handle(Checker *c, Inst inst, uint32_t operand)
{
    Type type = typed_operand(c, inst, operand);
    if (!type_is(type, UNSIGNED_SCALAR | BITS_64) && !type_is(type, UNSIGNED_VECTOR | BITS_32 | COUNT_2))
        reject_type(c, inst, operand, "a u64 or a vec2<u32>");
}

static void check_to_acceleration_structure(Checker *c, Inst inst)
{
    expect_result(c, inst, ACCELERATION_STRUCTURE_TYPE);
    expect_64_bit_handle(c, inst, ConvertUToAccelerationStructureKHR_Accel);
}

Rule *conversion_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpConvertPtrToU:
    case OpConvertUToPtr: return check_address;
    case OpPtrCastToGeneric:
    case OpGenericCastToPtr:
    case OpGenericCastToPtrExplicit: return check_generic_cast;
    case OpBitcast: return check_bitcast;
    case OpConvertUToAccelerationStructureKHR: return check_to_acceleration_structure;
    default: return NULL;
    }
}
