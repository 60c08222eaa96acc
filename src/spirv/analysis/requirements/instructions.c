/* The requirements that stand only in the specifications' prose: those that depend on types, and on how a value is
 * used. */
#include "spirv/analysis/requirements/finder.h"

/* --- Types --- */

static void require_for_integer(RequirementFinder *f, uint32_t width)
{
    static const uint32_t four_bits[] = {CapabilityInt4TypeINTEL, CapabilityArbitraryPrecisionIntegersALTERA};
    if (width == 64)
        require_capability(f, CapabilityInt64);
    else if (width == 4)
        require_one_of(f, four_bits, COUNT_OF(four_bits));
    else if (width != 8 && width != 16 && width != 32)
        require_capability(f, CapabilityArbitraryPrecisionIntegersALTERA);
}

static void require_for_vector(RequirementFinder *f, Inst inst)
{
    static const uint32_t wide[] = {CapabilityVector16, CapabilityVectorAnyINTEL, CapabilityLongVectorEXT};
    uint32_t count = inst[TypeVector_ComponentCount];
    if (type_is_pointer(f->module, inst[TypeVector_ComponentType]))
        require_capability(f, CapabilityMaskedGatherScatterINTEL);
    if (count >= 2 && count <= 4)
        return;
    if (f->is_kernel && (count == 8 || count == 16))
        require_one_of(f, wide, COUNT_OF(wide));
    else
        require_capability(f, f->is_kernel ? CapabilityVectorAnyINTEL : CapabilityLongVectorEXT);
}

static void require_for_cooperative_matrix(RequirementFinder *f, Id component)
{
    FloatFormat format = type_float_format(f->module, component);
    if (format == FLOAT_BFLOAT16)
        require_capability(f, CapabilityBFloat16CooperativeMatrixKHR);
    else if (format == FLOAT_E4M3 || format == FLOAT_E5M2)
        require_capability(f, CapabilityFloat8CooperativeMatrixEXT);
    else if (type_width(f->module, component) == 4)
        require_capability(f, CapabilityInt4CooperativeMatrixINTEL);
}

/* --- Images --- */

static void require_for_image_type(RequirementFinder *f, Inst image)
{
    uint32_t dim = image[TypeImage_Dim];
    bool is_storage =
        image[TypeImage_Sampled] == SAMPLED_AS_STORAGE && dim != DimSubpassData && dim != DimTileImageDataEXT;
    if (f->is_kernel) {
        bool both = inst_at(image, TypeImage_AccessQualifier) == AccessQualifierReadWrite;
        require_capability(f, both ? CapabilityImageReadWrite : CapabilityImageBasic);
        return;
    }
    Id sampled = image[TypeImage_SampledType];
    if (type_is_int(f->module, sampled) && type_width(f->module, sampled) == 64)
        require_capability(f, CapabilityInt64ImageEXT);
    if (narrow_in(f, sampled) == HAS_HALF)
        require_capability(f, CapabilityFloat16ImageAMD);
    if (dim == DimCube && image[TypeImage_Arrayed])
        require_capability(f, is_storage ? CapabilityImageCubeArray : CapabilitySampledCubeArray);
    if (!is_storage)
        return;
    if (dim == Dim1D)
        require_capability(f, CapabilityImage1D);
    else if (dim == DimRect)
        require_capability(f, CapabilityImageRect);
    else if (dim == DimBuffer)
        require_capability(f, CapabilityImageBuffer);
    if (image[TypeImage_MS])
        require_capability(f, CapabilityStorageImageMultisample);
    if (image[TypeImage_MS] && image[TypeImage_Arrayed])
        require_capability(f, CapabilityImageMSArray);
}

static void require_for_texel_access(RequirementFinder *f, Id image, uint32_t operands, uint32_t without_format)
{
    Inst type = id_def(f->module, id_type(f->module, image));
    if (operands & ImageOperandsLod)
        require_capability(f, f->is_kernel ? CapabilityImageMipmap : CapabilityImageReadWriteLodAMD);
    if (!f->is_kernel && inst_opcode(type) == OpTypeImage && type[TypeImage_ImageFormat] == ImageFormatUnknown &&
        type[TypeImage_Dim] != DimSubpassData)
        require_capability(f, without_format);
}

/* --- Arithmetic --- */

static void require_by_width(RequirementFinder *f, Id type, uint32_t half, uint32_t single, uint32_t twice)
{
    uint32_t width = type_width(f->module, type);
    if (type_is_vector(f->module, type))
        require_capability(f, CapabilityAtomicFloat16VectorNV);
    else if (width == 16)
        require_capability(f, half);
    else
        require_capability(f, width == 64 ? twice : single);
}

static void require_for_atomic(RequirementFinder *f, Inst inst)
{
    const Module *module = f->module;
    Opcode opcode = inst_opcode(inst);
    Id type = opcode == OpAtomicStore ? id_type(module, inst[AtomicStore_Value]) : inst_type(inst);
    if (opcode == OpAtomicFAddEXT)
        require_by_width(f, type, CapabilityAtomicFloat16AddEXT, CapabilityAtomicFloat32AddEXT,
                         CapabilityAtomicFloat64AddEXT);
    else if (opcode == OpAtomicFMinEXT || opcode == OpAtomicFMaxEXT)
        require_by_width(f, type, CapabilityAtomicFloat16MinMaxEXT, CapabilityAtomicFloat32MinMaxEXT,
                         CapabilityAtomicFloat64MinMaxEXT);
    else if (type_is_vector(module, type))
        require_capability(f, CapabilityAtomicFloat16VectorNV);
    else if (type_is_int(module, type) && type_width(module, type) == 64)
        require_capability(f, CapabilityInt64Atomics);
}

static void require_for_integer_dot(RequirementFinder *f, Id operand)
{
    static const uint32_t four_bytes[] = {CapabilityDotProductInput4x8Bit, CapabilityDotProductInputAll};
    Id type = id_type(f->module, operand);
    if (!type_is_vector(f->module, type))
        require_capability(f, CapabilityDotProductInput4x8BitPacked);
    else if (type_component_count(f->module, type) == 4 && type_width(f->module, type) == 8)
        require_one_of(f, four_bytes, COUNT_OF(four_bytes));
    else
        require_capability(f, CapabilityDotProductInputAll);
}

static void require_for_select(RequirementFinder *f, Inst select)
{
    const Module *module = f->module;
    Id type = inst_type(select);
    bool by_component = type_is_vector(module, id_type(module, select[Select_Condition]));
    require_for_choice(f, select, Select_Object1, 1);
    if (!by_component && !type_is_scalar(module, type) && !type_is_pointer(module, type))
        require_version(f, 4);
}

/* --- Instructions --- */

static void require_for_import(RequirementFinder *f, Str name)
{
    const Entry *extension = entry_by_name(KindExtension, name);
    if (extension)
        require_extension(f, extension->value, NO_VERSION);
    else if (str_starts_with(name, "NonSemantic."))
        require_extension(f, SPV_KHR_non_semantic_info, 6);
}

static void require_for_ray_flags(RequirementFinder *f, Id flags)
{
    enum { OPTIONAL = RayFlagsSkipTrianglesKHR | RayFlagsSkipAABBsKHR | RayFlagsForceOpacityMicromap2StateEXT };
    require_mask(f, KindRayFlags, constant_or(f->module, flags, 0) & OPTIONAL);
}

static void require_for_matrix_layout(RequirementFinder *f, Id layout)
{
    uint64_t value = constant_or(f->module, layout, CooperativeMatrixLayoutRowMajorKHR);
    if (value == CooperativeMatrixLayoutRowBlockedInterleavedARM ||
        value == CooperativeMatrixLayoutColumnBlockedInterleavedARM)
        require_capability(f, CapabilityCooperativeMatrixLayoutsARM);
}

void require_for_instruction(RequirementFinder *f, Inst inst)
{
    const Module *module = f->module;
    switch (inst_opcode(inst)) {
    case OpExtInstImport: require_for_import(f, inst_string(inst, ExtInstImport_Name)); break;
    case OpTypeInt: require_for_integer(f, inst[TypeInt_Width]); break;
    case OpTypeFloat:
        if (inst[TypeFloat_Width] == 64)
            require_capability(f, CapabilityFloat64);
        break;
    case OpTypeVector: require_for_vector(f, inst); break;
    case OpTypeImage: require_for_image_type(f, inst); break;
    case OpTypeCooperativeMatrixKHR:
        require_for_cooperative_matrix(f, inst[TypeCooperativeMatrixKHR_ComponentType]);
        break;
    case OpTypePointer:
        if (inst[TypePointer_StorageClass] == StorageClassPhysicalStorageBuffer)
            require_narrow_memory(f, StorageClassPhysicalStorageBuffer, inst[TypePointer_Type]);
        break;
    case OpVariable:
    case OpUntypedVariableKHR: require_for_variable(f, inst); break;
    case OpAccessChain:
    case OpInBoundsAccessChain: require_for_access_chain(f, inst); break;
    case OpFunctionCall: require_for_call(f, inst); FALLTHROUGH;
    case OpFunction:
    case OpLoad:
    case OpConstantNull:
    case OpPtrAccessChain:
    case OpUntypedPtrAccessChainKHR: require_for_variable_pointer(f, inst_type(inst)); break;
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff: require_for_variable_pointer(f, id_type(module, inst[PtrDiff_Operand1])); break;
    case OpPhi: require_for_choice(f, inst, Phi_Variables, 2); break;
    case OpSelect: require_for_select(f, inst); break;
    case OpImageRead:
    case OpImageSparseRead:
        require_for_texel_access(f, inst[ImageRead_Image], inst_at(inst, ImageRead_ImageOperands),
                                 CapabilityStorageImageReadWithoutFormat);
        break;
    case OpImageWrite:
        require_for_texel_access(f, inst[ImageWrite_Image], inst_at(inst, ImageWrite_ImageOperands),
                                 CapabilityStorageImageWriteWithoutFormat);
        break;
    case OpImageGather:
    case OpImageSparseGather:
        if (inst_at(inst, ImageGather_ImageOperands) & (ImageOperandsBias | ImageOperandsLod))
            require_capability(f, CapabilityImageGatherBiasLodAMD);
        break;
    case OpTraceRayKHR: require_for_ray_flags(f, inst[TraceRayKHR_RayFlags]); break;
    case OpRayQueryInitializeKHR: require_for_ray_flags(f, inst[RayQueryInitializeKHR_RayFlags]); break;
    case OpHitObjectTraceRayNV:
    case OpHitObjectTraceRayEXT: require_for_ray_flags(f, inst[HitObjectTraceRayEXT_RayFlags]); break;
    case OpCooperativeMatrixLoadKHR: require_for_matrix_layout(f, inst[CooperativeMatrixLoadKHR_MemoryLayout]); break;
    case OpCooperativeMatrixStoreKHR: require_for_matrix_layout(f, inst[CooperativeMatrixStoreKHR_MemoryLayout]); break;
    case OpDot:
        if (type_float_format(module, inst_type(inst)) == FLOAT_BFLOAT16)
            require_capability(f, CapabilityBFloat16DotProductKHR);
        break;
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: require_for_integer_dot(f, inst[SDot_Vector1]); break;
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformQuadBroadcast:
        if (!opcode_is_constant(id_opcode(module, inst[GroupNonUniformQuadBroadcast_Index])))
            require_version(f, 5);
        break;
    default:
        if (inst_entry(inst)->inst_class == ClassAtomic)
            require_for_atomic(f, inst);
    }
}
