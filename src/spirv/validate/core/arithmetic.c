/* SPIR-V 3.3.13 to 3.3.16: what the signatures of arithmetic, bit, logical and derivative instructions leave unsaid. */
#include "spirv/validate/core/core.h"

static void check_dot(Checker *c, Inst inst)
{
    expect_enabled(c, inst, RESULT_TYPE, rule_for_dot(c->module, inst_type(inst)));
}

/* SPV_VALVE_mixed_float_dot_product */
static void check_mixed_dot(Checker *c, Inst inst)
{
    uint32_t capability = CapabilityDotProductFloat16AccFloat16VALVE;
    if (operand_type(c, inst, Dot_Vector1)->holds & HOLDS_BFLOAT16)
        capability = CapabilityDotProductBFloat16AccVALVE;
    else if (inst_opcode(inst) == OpFDot2MixAcc32VALVE)
        capability = CapabilityDotProductFloat16AccFloat32VALVE;
    expect_capability(c, inst, Dot_Vector1, capability, "an operand of this type");
}

static void check_dot_vectors(Checker *c, Inst inst, TypeSet first_set, TypeSet second_set)
{
    Type first = operand_type(c, inst, SDot_Vector1), second = operand_type(c, inst, SDot_Vector2);
    expect_operand(c, inst, SDot_Vector1, first_set);
    expect_operand(c, inst, SDot_Vector2, second_set);
    if (first->width != second->width || (first->count && second->count && first->count != second->count))
        reject_type(c, inst, SDot_Vector2, "as long and as wide as %s, %s", id_name(c, inst[SDot_Vector1]),
                    a_type(c, first));
    if (result_type(c, inst)->width < first->width)
        reject_type(c, inst, RESULT_TYPE, "at least as wide as the vectors' components");
    expect_enabled(c, inst, SDot_Vector1, rule_for_integer_dot(c->module, first->id));
}

static void check_integer_dot(Checker *c, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    bool accumulates = opcode == OpSDotAccSat || opcode == OpUDotAccSat || opcode == OpSUDotAccSat;
    bool is_unsigned = opcode == OpUDot || opcode == OpUDotAccSat;
    bool is_signed = opcode == OpSDot || opcode == OpSDotAccSat;
    expect_result(c, inst, is_unsigned ? UNSIGNED_SCALAR : INT_SCALAR);
    if (accumulates)
        expect_operand_type(c, inst, SDotAccSat_Accumulator, result_type(c, inst));
    if (!type_is(operand_type(c, inst, SDot_Vector1), INT_SCALAR | BITS_32)) {
        check_dot_vectors(c, inst, is_unsigned ? UNSIGNED_VECTOR : INT_VECTOR,
                          is_signed ? INT_VECTOR : UNSIGNED_VECTOR);
        return;
    }
    expect_operand(c, inst, SDot_Vector2, INT_SCALAR | BITS_32);
    expect_enabled(c, inst, SDot_Vector1, rule_for_integer_dot(c->module, operand_type(c, inst, SDot_Vector1)->id));
    if (result_type(c, inst)->width < 8)
        reject_type(c, inst, RESULT_TYPE, "at least 8 bits wide");
    if (inst_size(inst) <= (accumulates ? SDotAccSat_PackedVectorFormat : SDot_PackedVectorFormat))
        reject(c, inst, WHOLE_INST, "scalar operands need a Packed Vector Format");
}

static void check_vulkan_base(Checker *c, Inst inst)
{
    Type base = operand_type(c, inst, BitCount_Base);
    if (type_is(base, INTS) && base->width != 32)
        reject_type(citing(c, "RuntimeSpirv-None-10824"), inst, BitCount_Base,
                    "32 bits wide in Vulkan without the maintenance9 feature (--allow-vulkan-32-bit-bitwise)");
}

static void check_select(Checker *c, Inst inst)
{
    uint32_t shift = operand_shift(inst), condition = Select_Condition + shift;
    Type result = result_type(c, inst), test = operand_type(c, inst, condition);
    if (type_is(result, POINTER_TYPE)) {
        if (c->addressing_model == AddressingModelLogical)
            expect_capability(c, inst, RESULT_TYPE, CapabilityVariablePointersStorageBuffer, "a choice of pointers");
    } else if (type_is(result, IMAGE_TYPE | SAMPLER_TYPE | SAMPLED_IMAGE_TYPE)) {
        expect_capability(c, inst, RESULT_TYPE, CapabilityBindlessTextureNV, "a choice of images or samplers");
    } else if (!type_is(result, SCALAR_TYPE | VECTOR_TYPE)) {
        if (!type_is(result, ARRAY_TYPE | MATRIX_TYPE | STRUCT_TYPE) || c->minor < 4)
            reject_type(c, inst, RESULT_TYPE, "a scalar, a vector, a pointer, or from SPIR-V 1.4 on a composite");
    }
    uint32_t count = type_is(result, VECTOR_TYPE) ? result->count : 1;
    if (expect_operand(c, inst, condition, BOOLS) && test->count != count &&
        (c->minor < 4 || test->opcode != OpTypeBool))
        reject_type(c, inst, condition, "a boolean for each component of the result, %s%s", a_type(c, result),
                    test->opcode == OpTypeBool ? ", before SPIR-V 1.4" : "");
    expect_operand_type(c, inst, Select_Object1 + shift, result);
    expect_operand_type(c, inst, Select_Object2 + shift, result);
}

static bool groups_derivatives(const Checker *c, const EntryPoint *entry, uint32_t models)
{
    return !(model_bit(entry->model) & models) ||
           find_mode(c->annotations, entry->function, ExecutionModeDerivativeGroupQuadsKHR) ||
           find_mode(c->annotations, entry->function, ExecutionModeDerivativeGroupLinearKHR);
}

void require_derivatives(Checker *c, Inst inst)
{
    enum { GROUPED = MODEL_COMPUTE | MODEL_TASK_EXT | MODEL_MESH_EXT };
    require_models(c, inst, MODEL_FRAGMENT | GROUPED, NULL);
    if (c->models & GROUPED)
        require_of_entries(c, inst, groups_derivatives, GROUPED,
                           "needs the execution mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR");
}

Rule *arithmetic_rule(const Checker *c, Opcode opcode)
{
    switch (opcode) {
    case OpDot: return check_dot;
    case OpFDot2MixAcc32VALVE:
    case OpFDot2MixAcc16VALVE: return check_mixed_dot;
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: return check_integer_dot;
    case OpBitFieldInsert:
    case OpBitFieldSExtract:
    case OpBitFieldUExtract:
    case OpBitReverse:
    case OpBitCount: return c->vulkan && !has_flag(c, WHORL_ALLOW_VULKAN_32_BIT_BITWISE) ? check_vulkan_base : NULL;
    case OpSelect: return check_select;
    default: return opcode >= OpDPdx && opcode <= OpFwidthCoarse ? require_derivatives : NULL;
    }
}
