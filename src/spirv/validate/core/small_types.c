/* Numbers that a shader may move and convert, but not compute with: 8-bit and 16-bit ones that only a storage
 * capability declares, bfloat16, and the 8-bit floats. */
#include "spirv/validate/frame.h"

static bool is_small(const Checker *c, Type type)
{
    return type->reaches & c->small_types && !type_is(type, POINTER_TYPE);
}

static const char *capability_for(const Checker *c, Type type)
{
    uint64_t held = type->reaches & c->small_types;
    if (held & HOLDS_INT8)
        return "Int8";
    return held & HOLDS_INT16 ? "Int16" : "Float16";
}

/* SPV_KHR_16bit_storage and SPV_KHR_8bit_storage. */
void check_small_operands(Checker *c, Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpDecorate:
    case OpDecorateId:
    case OpCopyObject:
    case OpStore:
    case OpFConvert:
    case OpUConvert:
    case OpSConvert: return;
    default: break;
    }
    EACH_ID_USE(index, c->module, inst) {
        Type type = operand_type(c, inst, index);
        if (is_small(c, type)) {
            reject(c, inst, index, "%s is %s, which without the capability %s may only be stored, copied or resized",
                   id_name(c, inst[index]), a_type(c, type), capability_for(c, type));
            note_defined(c, inst[index]);
        }
    }
}

static void reject_small_result(Checker *c, Inst inst)
{
    Type type = result_type(c, inst);
    reject(c, inst, RESULT_TYPE, "without the capability %s, it cannot give %s", capability_for(c, type),
           a_type(c, type));
}

static void check_small_result(Checker *c, Inst inst)
{
    if (is_small(c, result_type(c, inst)))
        reject_small_result(c, inst);
}

/* These may not give a pointer to a small type either. */
static void check_small_conversion(Checker *c, Inst inst)
{
    if (result_type(c, inst)->reaches & c->small_types)
        reject_small_result(c, inst);
    else if (operand_type(c, inst, Bitcast_Operand)->reaches & c->small_types)
        reject_type(c, inst, Bitcast_Operand, "free of 8-bit and 16-bit numbers that have only a storage capability");
}

/* SPV_KHR_bfloat16 and SPV_EXT_float8. */
static void refuse_encoded(Checker *c, Inst inst, uint32_t operand, TypeSet shapes)
{
    Type type = typed_operand(c, inst, operand);
    if (type->holds & (HOLDS_BFLOAT16 | HOLDS_FLOAT8) && type_is(type, shapes))
        reject(c, inst, operand, "does not work on %s", type_text(c, type->scalar));
}

static void check_encoded_result(Checker *c, Inst inst)
{
    TypeSet shapes = inst_opcode(inst) == OpMatrixTimesMatrix ? MATRIX_TYPE : FLOATS | COOPERATIVE_KHR_TYPE;
    refuse_encoded(c, inst, RESULT_TYPE, shapes);
}

static void check_encoded_operand(Checker *c, Inst inst)
{
    uint32_t operand = inst_opcode(inst) == OpGroupNonUniformAllEqual ? GroupNonUniformAllEqual_Value : IsNan_X;
    refuse_encoded(c, inst, operand, FLOATS);
}

static void check_encoded_store(Checker *c, Inst inst)
{
    refuse_encoded(c, inst, AtomicStore_Value, FLOAT_VECTOR);
}

Rule *encoded_float_rule(const Checker *c, Opcode opcode)
{
    if (!HAS_ANY_CAPABILITY(c, CapabilityBFloat16TypeKHR, CapabilityFloat8EXT))
        return NULL;
    if (opcode >= OpDPdx && opcode <= OpFwidthCoarse)
        return check_encoded_result;
    if ((opcode >= OpIsNan && opcode <= OpUnordered) || (opcode >= OpFOrdEqual && opcode <= OpFUnordGreaterThanEqual))
        return check_encoded_operand;
    switch (opcode) {
    case OpExtInst:
    case OpFNegate:
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpFDiv:
    case OpFRem:
    case OpFMod:
    case OpMatrixTimesMatrix:
    case OpAtomicLoad:
    case OpAtomicExchange:
    case OpAtomicFAddEXT:
    case OpAtomicFMinEXT:
    case OpAtomicFMaxEXT:
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformBroadcastFirst:
    case OpGroupNonUniformShuffle:
    case OpGroupNonUniformShuffleXor:
    case OpGroupNonUniformShuffleUp:
    case OpGroupNonUniformShuffleDown:
    case OpGroupNonUniformRotateKHR:
    case OpGroupNonUniformQuadBroadcast:
    case OpGroupNonUniformQuadSwap:
    case OpGroupNonUniformFAdd:
    case OpGroupNonUniformFMul:
    case OpGroupNonUniformFMin: return check_encoded_result;
    case OpAtomicStore: return check_encoded_store;
    case OpGroupNonUniformAllEqual: return check_encoded_operand;
    default: return NULL;
    }
}

Rule *small_type_rule(const Checker *c, Opcode opcode)
{
    if (!c->small_types)
        return NULL;
    switch (opcode) {
    case OpConvertFToU:
    case OpConvertFToS:
    case OpConvertSToF:
    case OpConvertUToF:
    case OpBitcast: return check_small_conversion;
    case OpUndef:
    case OpCompositeConstruct:
    case OpCompositeConstructReplicateEXT: return check_small_result;
    default: return opcode_is_constant(opcode) ? check_small_result : NULL;
    }
}
