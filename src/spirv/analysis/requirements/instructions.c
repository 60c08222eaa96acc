/* Which instructions have requirements beyond the grammar's. Those that the validator enforces alike are in rules.h;
 * the ones stated here are those that spirv-val, and so the validator, asks for more loosely or not at all. */
#include "spirv/analysis/requirements/finder.h"

/* --- Types --- */

static void require_for_vector(RequirementFinder *f, Inst inst)
{
    if (type_is_pointer(f->module, inst[TypeVector_ComponentType]))
        require_capability(f, CapabilityMaskedGatherScatterINTEL);
    require_rule(f, rule_for_inferred_vector(inst[TypeVector_ComponentCount], f->is_kernel));
}

/* --- Images --- */

static void require_for_image_type(RequirementFinder *f, Inst image)
{
    if (f->is_kernel) {
        bool both = inst_at(image, TypeImage_AccessQualifier) == AccessQualifierReadWrite;
        require_capability(f, both ? CapabilityImageReadWrite : CapabilityImageBasic);
        return;
    }
    require_rule(f, rule_for_image_component(f->module, image));
    if (narrow_in(f, image[TypeImage_SampledType]) == HAS_HALF)
        require_capability(f, CapabilityFloat16ImageAMD);
    if (image[TypeImage_Dim] == DimCube && image[TypeImage_Arrayed] && image[TypeImage_Sampled] != SAMPLED_AS_STORAGE)
        require_capability(f, CapabilitySampledCubeArray);
    require_rule(f, rule_for_image_shape(image));
    require_rule(f, rule_for_multisampling(image));
    require_rule(f, rule_for_multisampled_layers(image));
}

static void require_for_texel_access(RequirementFinder *f, Id image, uint32_t operands, bool is_written)
{
    Inst type = id_def(f->module, id_type(f->module, image));
    if (operands & ImageOperandsLod)
        require_rule(f, rule_for_texel_level(f->is_kernel));
    if (!f->is_kernel && inst_opcode(type) == OpTypeImage)
        require_rule(f, rule_for_image_format(type, is_written));
}

/* --- Arithmetic --- */

static void require_for_atomic(RequirementFinder *f, Inst inst)
{
    Id type = inst_opcode(inst) == OpAtomicStore ? id_type(f->module, inst[AtomicStore_Value]) : inst_type(inst);
    require_rule(f, rule_for_atomic(f->module, inst_opcode(inst), type));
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
    else
        require_extension_rule(f, rule_for_import(name));
}

static void require_for_ray_flags(RequirementFinder *f, Id flags)
{
    enum { OPTIONAL = RayFlagsSkipTrianglesKHR | RayFlagsSkipAABBsKHR | RayFlagsForceOpacityMicromap2StateEXT };
    require_mask(f, KindRayFlags, constant_or(f->module, flags, 0) & OPTIONAL);
}

void require_for_instruction(RequirementFinder *f, Inst inst)
{
    const Module *module = f->module;
    switch (inst_opcode(inst)) {
    case OpExtInstImport: require_for_import(f, inst_string(inst, ExtInstImport_Name)); break;
    case OpTypeInt:
    case OpTypeFloat: require_rule(f, rule_for_scalar(module, inst_result(inst))); break;
    case OpTypeVector: require_for_vector(f, inst); break;
    case OpTypeImage: require_for_image_type(f, inst); break;
    case OpTypeCooperativeMatrixKHR:
        require_rule(f, rule_for_matrix_component(module, inst[TypeCooperativeMatrixKHR_ComponentType]));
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
        require_for_texel_access(f, inst[ImageRead_Image], inst_at(inst, ImageRead_ImageOperands), false);
        break;
    case OpImageWrite:
        require_for_texel_access(f, inst[ImageWrite_Image], inst_at(inst, ImageWrite_ImageOperands), true);
        break;
    case OpImageGather:
    case OpImageSparseGather:
        if (inst_at(inst, ImageGather_ImageOperands) & (ImageOperandsBias | ImageOperandsLod))
            require_rule(f, rule_for_gather_level());
        break;
    case OpTraceRayKHR: require_for_ray_flags(f, inst[TraceRayKHR_RayFlags]); break;
    case OpRayQueryInitializeKHR: require_for_ray_flags(f, inst[RayQueryInitializeKHR_RayFlags]); break;
    case OpHitObjectTraceRayNV:
    case OpHitObjectTraceRayEXT: require_for_ray_flags(f, inst[HitObjectTraceRayEXT_RayFlags]); break;
    case OpCooperativeMatrixLoadKHR:
        require_rule(f, rule_for_matrix_layout(constant_or(module, inst[CooperativeMatrixLoadKHR_MemoryLayout], 0)));
        break;
    case OpCooperativeMatrixStoreKHR:
        require_rule(f, rule_for_matrix_layout(constant_or(module, inst[CooperativeMatrixStoreKHR_MemoryLayout], 0)));
        break;
    case OpDot: require_rule(f, rule_for_dot(module, inst_type(inst))); break;
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: require_rule(f, rule_for_integer_dot(module, id_type(module, inst[SDot_Vector1]))); break;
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
