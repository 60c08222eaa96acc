/* GLSL.std.450 and OpenCL.std: their signatures, and the little that those leave unsaid. */
#include "spirv/validate/core/core.h"

static void check_interpolation(Checker *c, Inst inst)
{
    enum { INTERPOLANT = GLSL_InterpolateAtCentroid_Interpolant };
    Type pointer = operand_type(c, inst, INTERPOLANT);
    Inst source = operand_def(c, inst, INTERPOLANT);
    if (inst_opcode(source) == OpLoad && has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION))
        pointer = operand_type(c, source, Load_Pointer);
    expect_capability(c, inst, WHOLE_INST, CapabilityInterpolationFunction, NULL);
    if (pointer->storage != StorageClassInput || pointer->element != result_type(c, inst))
        reject_type(c, inst, INTERPOLANT, "an Input pointer to the result's type, %s",
                    type_text(c, result_type(c, inst)));
    require_models(c, inst, MODEL_FRAGMENT, NULL);
}

static void expect_exponent(Checker *c, Inst inst, uint32_t operand, Type exponent)
{
    if (exponent->width == 16 && !has_extension(c, SPV_AMD_gpu_shader_int16))
        reject(c, inst, operand, "a 16-bit exponent needs the extension SPV_AMD_gpu_shader_int16");
}

static void check_glsl(Checker *c, Inst inst)
{
    switch (inst[ExtInst_Instruction]) {
    case GLSL_InterpolateAtCentroid:
    case GLSL_InterpolateAtSample:
    case GLSL_InterpolateAtOffset: check_interpolation(c, inst); break;
    case GLSL_Frexp: expect_exponent(c, inst, GLSL_Frexp_Exp, operand_type(c, inst, GLSL_Frexp_Exp)->element); break;
    case GLSL_FrexpStruct: expect_exponent(c, inst, RESULT_TYPE, member_type(c, result_type(c, inst), 1)); break;
    case GLSL_IMix: reject(c, inst, WHOLE_INST, "is reserved"); break;
    default: break;
    }
}

static void expect_size(Checker *c, Inst inst, uint32_t operand)
{
    if (c->addressing_model != AddressingModelPhysical32 && c->addressing_model != AddressingModelPhysical64)
        reject(c, inst, operand, "a size_t needs the addressing model Physical32 or Physical64");
    expect_operand(c, inst, operand,
                   INT_SCALAR | (c->addressing_model == AddressingModelPhysical32 ? BITS_32 : BITS_64));
}

static void check_opencl(Checker *c, Inst inst)
{
    switch (inst[ExtInst_Instruction]) {
    case OpenCL_vloadn:
    case OpenCL_vload_halfn:
    case OpenCL_vloada_halfn:
        if (inst[OpenCL_vloadn_N] != result_type(c, inst)->count)
            reject(c, inst, OpenCL_vloadn_N, "n is %u, but the result is %s", inst[OpenCL_vloadn_N],
                   a_type(c, result_type(c, inst)));
        FALLTHROUGH;
    case OpenCL_vload_half: expect_size(c, inst, OpenCL_vloadn_Offset); break;
    case OpenCL_vstoren:
    case OpenCL_vstore_half:
    case OpenCL_vstore_half_r:
    case OpenCL_vstore_halfn:
    case OpenCL_vstore_halfn_r:
    case OpenCL_vstorea_halfn:
    case OpenCL_vstorea_halfn_r: expect_size(c, inst, OpenCL_vstoren_Offset); break;
    case OpenCL_prefetch: expect_size(c, inst, OpenCL_prefetch_NumElements); break;
    case OpenCL_printf:
        if (operand_type(c, inst, OpenCL_printf_Format)->storage != StorageClassUniformConstant &&
            !has_extension(c, SPV_EXT_relaxed_printf_string_address_space))
            reject_type(c, inst, OpenCL_printf_Format, "in the storage class UniformConstant");
        break;
    default: break;
    }
}

static void check_extended(Checker *c, Inst inst)
{
    Kind set = id_set(c->module, inst[ExtInst_Set]);
    const Clause *signature = signature_of(set, inst[ExtInst_Instruction]);
    if (signature && !expect_signature(c, inst, signature, ExtInst_Operands))
        return;
    if (set == KindGLSL)
        check_glsl(c, inst);
    else if (set == KindOpenCL)
        check_opencl(c, inst);
}

Rule *extended_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    return opcode == OpExtInst ? check_extended : NULL;
}
