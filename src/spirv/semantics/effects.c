/* Effects by an instruction's class in the grammar, with the exceptions by name. */
#include "spirv/semantics/effects.h"

#define PURE ((Effects)0)
#define ANY_EFFECT (EFFECT_READS | EFFECT_WRITES | EFFECT_CONVERGENT)

static Effects class_effects(uint32_t inst_class)
{
    switch (inst_class) {
    case ClassArithmetic:
    case ClassBit:
    case ClassComposite:
    case ClassConstantCreation:
    case ClassConversion:
    case ClassRelationalAndLogical: return PURE;
    case ClassDerivative:
    case ClassNonUniform: return EFFECT_CONVERGENT;
    case ClassDebug:
    case ClassControlFlow: return EFFECT_PINNED;
    case ClassAtomic: return EFFECT_READS | EFFECT_WRITES;
    default: return ANY_EFFECT;
    }
}

static Effects core_effects(Opcode opcode)
{
    // clang-format off
    switch (opcode) {
    case OpUndef: case OpSizeOf: case OpExpectKHR:
    case OpAccessChain: case OpInBoundsAccessChain: case OpPtrAccessChain: case OpInBoundsPtrAccessChain:
    case OpUntypedAccessChainKHR: case OpUntypedInBoundsAccessChainKHR: case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR: case OpArrayLength: case OpUntypedArrayLengthKHR:
    case OpPtrEqual: case OpPtrNotEqual: case OpPtrDiff: case OpGenericPtrMemSemantics:
    case OpImageQueryFormat: case OpImageQueryOrder: case OpImageQuerySize: case OpImageQuerySizeLod:
    case OpImageQueryLevels: case OpImageQuerySamples: case OpImageSparseTexelsResident:
        return PURE;

    case OpNop: case OpVariable: case OpUntypedVariableKHR: case OpFunctionParameter:
    case OpSampledImage: case OpImage: case OpImageTexelPointer:
        return EFFECT_PINNED;

    case OpLoad: case OpImageRead: case OpImageFetch: case OpImageGather: case OpImageDrefGather:
    case OpImageSampleExplicitLod: case OpImageSampleDrefExplicitLod:
    case OpImageSampleProjExplicitLod: case OpImageSampleProjDrefExplicitLod:
    case OpImageSparseRead: case OpImageSparseFetch: case OpImageSparseGather: case OpImageSparseDrefGather:
    case OpImageSparseSampleExplicitLod: case OpImageSparseSampleDrefExplicitLod:
        return EFFECT_READS;

    case OpImageSampleImplicitLod: case OpImageSampleDrefImplicitLod:
    case OpImageSampleProjImplicitLod: case OpImageSampleProjDrefImplicitLod:
    case OpImageSparseSampleImplicitLod: case OpImageSparseSampleDrefImplicitLod:
    case OpIsHelperInvocationEXT: case OpCooperativeMatrixLoadKHR:
        return EFFECT_READS | EFFECT_CONVERGENT;

    case OpStore: case OpImageWrite: case OpLifetimeStart: case OpLifetimeStop: case OpAssumeTrueKHR:
    case OpDemoteToHelperInvocation:
        return EFFECT_WRITES;

    case OpCopyMemory: case OpCopyMemorySized: case OpMemoryBarrier:
        return EFFECT_READS | EFFECT_WRITES;

    case OpImageQueryLod:
    case OpGroupAll: case OpGroupAny: case OpGroupBroadcast: case OpGroupIAdd: case OpGroupFAdd:
    case OpGroupFMin: case OpGroupUMin: case OpGroupSMin: case OpGroupFMax: case OpGroupUMax: case OpGroupSMax:
    case OpSubgroupBallotKHR: case OpSubgroupFirstInvocationKHR: case OpSubgroupReadInvocationKHR:
    case OpSubgroupAllKHR: case OpSubgroupAnyKHR: case OpSubgroupAllEqualKHR: case OpGroupNonUniformRotateKHR:
        return EFFECT_CONVERGENT;

    case OpKill: case OpTerminateInvocation: case OpIgnoreIntersectionKHR: case OpTerminateRayKHR: case OpAbortKHR:
        return EFFECT_WRITES | EFFECT_ENDS;

    case OpEmitMeshTasksEXT:
        return ANY_EFFECT | EFFECT_ENDS;

    /* These call a function of the module. */
    case OpCooperativeMatrixReduceNV: case OpCooperativeMatrixPerElementOpNV:
        return ANY_EFFECT;

    default:
        return opcode_entry(opcode) ? class_effects(opcode_entry(opcode)->inst_class) : ANY_EFFECT;
    }
    // clang-format on
}

static Effects glsl_effects(uint32_t opcode)
{
    switch (opcode) {
    case GLSL_Modf:
    case GLSL_Frexp: return EFFECT_WRITES;
    case GLSL_InterpolateAtCentroid:
    case GLSL_InterpolateAtSample:
    case GLSL_InterpolateAtOffset: return EFFECT_READS | EFFECT_CONVERGENT;
    default: return PURE;
    }
}

static Effects opencl_effects(uint32_t opcode)
{
    // clang-format off
    switch (opcode) {
    case OpenCL_vloadn: case OpenCL_vload_half: case OpenCL_vload_halfn: case OpenCL_vloada_halfn:
        return EFFECT_READS;
    case OpenCL_fract: case OpenCL_frexp: case OpenCL_lgamma_r: case OpenCL_modf: case OpenCL_remquo:
    case OpenCL_sincos: case OpenCL_vstoren: case OpenCL_vstore_half: case OpenCL_vstore_half_r:
    case OpenCL_vstore_halfn: case OpenCL_vstore_halfn_r: case OpenCL_vstorea_halfn: case OpenCL_vstorea_halfn_r:
        return EFFECT_WRITES;
    case OpenCL_printf: case OpenCL_prefetch:
        return EFFECT_READS | EFFECT_WRITES;
    default:
        return PURE;
    }
    // clang-format on
}

Effects instruction_effects(Kind set, uint32_t opcode)
{
    switch (set) {
    case KindOp: return core_effects(opcode);
    case KindGLSL: return glsl_effects(opcode);
    case KindOpenCL: return opencl_effects(opcode);
    case KindAmdMinMax: return PURE;
    case KindPrintf: return EFFECT_READS | EFFECT_WRITES;
    default: return set_is_debug(set) || set == KindIdRef ? EFFECT_PINNED : ANY_EFFECT;
    }
}
