/* The grammar gives the needs of opcodes and enumerants. The rest stand only in the specifications' prose, and depend
 * on types and on how a value is used: those are the rules here. */
#include "analysis/needs/finder.h"

static bool is_new(NeedFinder *f, const Entry *entry)
{
    return entry && bits_add(f->entries_met, (size_t)(entry - grammar_entries));
}

void need_entry(NeedFinder *f, const Entry *entry)
{
    if (is_new(f, entry) && (entry->capabilities.count || entry->min_version))
        vec_push(f->arena, &f->needs, need_of_entry(entry, f->inst));
}

void need_capability(NeedFinder *f, uint32_t capability)
{
    const Entry *entry = entry_by_value(KindCapability, capability);
    if (is_new(f, entry))
        vec_push(f->arena, &f->needs, (Need){.inst = f->inst, .capabilities = &entry->value, .capability_count = 1});
}

static void need_extension(NeedFinder *f, uint32_t extension, uint8_t core_version)
{
    const Entry *entry = entry_by_value(KindExtension, extension);
    if (is_new(f, entry))
        vec_push(
            f->arena, &f->needs,
            (Need){.inst = f->inst, .extensions = &entry->value, .extension_count = 1, .min_version = core_version});
}

void need_version(NeedFinder *f, uint8_t minor)
{
    vec_push(f->arena, &f->needs, (Need){.inst = f->inst, .min_version = minor});
}

void need_one_of(NeedFinder *f, const uint32_t *capabilities, size_t count)
{
    vec_push(f->arena, &f->needs,
             (Need){.inst = f->inst, .capabilities = capabilities, .capability_count = (uint8_t)count});
}

static void need_mask(NeedFinder *f, Kind kind, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        need_entry(f, entry_by_value(kind, mask & -mask));
}

/* --- Other types --- */

static void need_for_integer(NeedFinder *f, uint32_t width)
{
    static const uint32_t four_bits[] = {CapabilityInt4TypeINTEL, CapabilityArbitraryPrecisionIntegersALTERA};
    if (width == 64)
        need_capability(f, CapabilityInt64);
    else if (width == 4)
        need_one_of(f, four_bits, COUNT_OF(four_bits));
    else if (width != 8 && width != 16 && width != 32)
        need_capability(f, CapabilityArbitraryPrecisionIntegersALTERA);
}

static void need_for_vector(NeedFinder *f, Inst inst)
{
    static const uint32_t wide[] = {CapabilityVector16, CapabilityVectorAnyINTEL, CapabilityLongVectorEXT};
    uint32_t count = inst[TypeVector_ComponentCount];
    if (type_is_pointer(f->module, inst[TypeVector_ComponentType]))
        need_capability(f, CapabilityMaskedGatherScatterINTEL);
    if (count >= 2 && count <= 4)
        return;
    if (f->is_kernel && (count == 8 || count == 16))
        need_one_of(f, wide, COUNT_OF(wide));
    else
        need_capability(f, f->is_kernel ? CapabilityVectorAnyINTEL : CapabilityLongVectorEXT);
}

static void need_for_cooperative_matrix(NeedFinder *f, Id component)
{
    FloatFormat format = type_float_format(f->module, component);
    if (format == FLOAT_BFLOAT16)
        need_capability(f, CapabilityBFloat16CooperativeMatrixKHR);
    else if (format == FLOAT_E4M3 || format == FLOAT_E5M2)
        need_capability(f, CapabilityFloat8CooperativeMatrixEXT);
    else if (type_width(f->module, component) == 4)
        need_capability(f, CapabilityInt4CooperativeMatrixINTEL);
}

/* --- Arithmetic --- */

static void need_by_width(NeedFinder *f, Id type, uint32_t half, uint32_t single, uint32_t twice)
{
    uint32_t width = type_width(f->module, type);
    if (type_is_vector(f->module, type))
        need_capability(f, CapabilityAtomicFloat16VectorNV);
    else
        need_capability(f, width == 16 ? half : width == 64 ? twice : single);
}

static void need_for_atomic(NeedFinder *f, Inst inst)
{
    const Module *module = f->module;
    Opcode opcode = inst_opcode(inst);
    Id type = opcode == OpAtomicStore ? id_type(module, inst[AtomicStore_Value]) : inst_type(inst);
    if (opcode == OpAtomicFAddEXT)
        need_by_width(f, type, CapabilityAtomicFloat16AddEXT, CapabilityAtomicFloat32AddEXT,
                      CapabilityAtomicFloat64AddEXT);
    else if (opcode == OpAtomicFMinEXT || opcode == OpAtomicFMaxEXT)
        need_by_width(f, type, CapabilityAtomicFloat16MinMaxEXT, CapabilityAtomicFloat32MinMaxEXT,
                      CapabilityAtomicFloat64MinMaxEXT);
    else if (type_is_vector(module, type))
        need_capability(f, CapabilityAtomicFloat16VectorNV);
    else if (type_is_int(module, type) && type_width(module, type) == 64)
        need_capability(f, CapabilityInt64Atomics);
}

static void need_for_integer_dot(NeedFinder *f, Id operand)
{
    static const uint32_t four_bytes[] = {CapabilityDotProductInput4x8Bit, CapabilityDotProductInputAll};
    Id type = id_type(f->module, operand);
    if (!type_is_vector(f->module, type))
        need_capability(f, CapabilityDotProductInput4x8BitPacked);
    else if (type_component_count(f->module, type) == 4 && type_width(f->module, type) == 8)
        need_one_of(f, four_bytes, COUNT_OF(four_bytes));
    else
        need_capability(f, CapabilityDotProductInputAll);
}

static void need_for_select(NeedFinder *f, Inst select)
{
    const Module *module = f->module;
    Id type = inst_type(select);
    bool by_component = type_is_vector(module, id_type(module, select[Select_Condition]));
    need_for_choice(f, select, Select_Object1, 1);
    if (!by_component && !type_is_scalar(module, type) && !type_is_pointer(module, type))
        need_version(f, 4);
}

/* --- Instructions --- */

static void need_for_import(NeedFinder *f, Str name)
{
    const Entry *extension = entry_by_name(KindExtension, name);
    if (extension)
        need_extension(f, extension->value, NO_VERSION);
    else if (str_starts_with(name, "NonSemantic."))
        need_extension(f, SPV_KHR_non_semantic_info, 6);
}

/* The grammar's lists mean "one of these", but for two families the specifications want them all. */
static bool needs_all_listed(const Entry *entry)
{
    return str_starts_with(entry_str(entry), "OpHitObject") || str_starts_with(entry_str(entry), "OpSubgroupAvc");
}

static void need_for_opcode(NeedFinder *f, const Entry *entry)
{
    if (bits_has(f->entries_met, (size_t)(entry - grammar_entries)))
        return;
    need_entry(f, entry);
    for (uint32_t i = 0; i < entry->capabilities.count && needs_all_listed(entry); i++)
        need_capability(f, entry_list(entry->capabilities)[i]);
}

static void need_for_group_operation(NeedFinder *f, Inst inst, uint32_t operation)
{
    bool is_arithmetic = inst_opcode(inst) >= OpGroupNonUniformIAdd && inst_opcode(inst) <= OpGroupNonUniformLogicalXor;
    if (is_arithmetic && operation <= GroupOperationExclusiveScan)
        need_capability(f, CapabilityGroupNonUniformArithmetic);
    else
        need_entry(f, entry_by_value(KindGroupOperation, operation));
}

static void need_for_scope(NeedFinder *f, Id id)
{
    uint64_t scope;
    if (!constant_bits(f->module, id, &scope))
        return;
    need_entry(f, entry_by_value(KindScope, (uint32_t)scope));
    if (scope == ScopeDevice && f->has_vulkan_memory && inst_opcode(f->inst) != OpReadClockKHR)
        need_capability(f, CapabilityVulkanMemoryModelDeviceScope);
}

/* Nothing in a module tells that these are not needed, so one that is declared stays. */
static void need_if_declared(NeedFinder *f, uint32_t capability)
{
    switch (capability) {
    case CapabilityAtomicStorageOps:
    case CapabilityCooperativeMatrixLayoutsARM:
    case CapabilityDebugInfoModuleINTEL:
    case CapabilityFloatingPointModeINTEL:
    case CapabilityImageMipmap:
    case CapabilityRayTracingOpacityMicromapEXT:
    case CapabilityRayTraversalPrimitiveCullingKHR: need_capability(f, capability); break;
    default:
        /* An untyped pointer does not show what kind of descriptor it indexes. */
        if (f->has_untyped_pointers && strstr(value_name(KindCapability, capability), "Indexing"))
            need_capability(f, capability);
    }
}

static void need_for_ray_flags(NeedFinder *f, Id flags)
{
    enum { OPTIONAL = RayFlagsSkipTrianglesKHR | RayFlagsSkipAABBsKHR | RayFlagsForceOpacityMicromap2StateEXT };
    need_mask(f, KindRayFlags, constant_or(f->module, flags, 0) & OPTIONAL);
}

static void need_for_matrix_layout(NeedFinder *f, Id layout)
{
    uint64_t value = constant_or(f->module, layout, CooperativeMatrixLayoutRowMajorKHR);
    if (value == CooperativeMatrixLayoutRowBlockedInterleavedARM ||
        value == CooperativeMatrixLayoutColumnBlockedInterleavedARM)
        need_capability(f, CapabilityCooperativeMatrixLayoutsARM);
}

static void need_for_operand(NeedFinder *f, Inst inst, Kind kind, uint32_t word)
{
    switch (kind) {
    case KindIdScope: need_for_scope(f, word); break;
    case KindIdMemorySemantics:
        /* GLSL's barriers name atomic counters whether or not the shader can have any. */
        word = (uint32_t)constant_or(f->module, word, 0) & ~(uint32_t)MemorySemanticsAtomicCounterMemory;
        need_mask(f, KindMemorySemantics, word);
        break;
    case KindLiteralExtInstInteger:
        if (kind_category(id_set(f->module, inst[ExtInst_Set])) == CATEGORY_INSTRUCTIONS)
            need_entry(f, entry_by_value(id_set(f->module, inst[ExtInst_Set]), word));
        break;
    case KindLiteralSpecConstantOpInteger:
        need_entry(f, opcode_entry(word));
        if (word == OpUConvert && !f->is_kernel)
            need_extension(f, SPV_AMD_gpu_shader_int16, 4);
        break;
    case KindGroupOperation: need_for_group_operation(f, inst, word); break;
    case KindCapability: need_if_declared(f, word); break;
    case KindDecoration:
        if (word != DecorationBuiltIn)
            need_entry(f, entry_by_value(kind, word));
        break;
    case KindBuiltIn:
        if (!need_waits_for_use(word))
            need_entry(f, entry_by_value(kind, word));
        break;
    default:
        if (kind_category(kind) == CATEGORY_ENUM)
            need_entry(f, entry_by_value(kind, word));
        else if (kind_category(kind) == CATEGORY_MASK)
            need_mask(f, kind, word);
    }
}

static void need_by_prose(NeedFinder *f, Inst inst)
{
    const Module *module = f->module;
    switch (inst_opcode(inst)) {
    case OpExtInstImport: need_for_import(f, inst_string(inst, ExtInstImport_Name)); break;
    case OpTypeInt: need_for_integer(f, inst[TypeInt_Width]); break;
    case OpTypeFloat:
        if (inst[TypeFloat_Width] == 64)
            need_capability(f, CapabilityFloat64);
        break;
    case OpTypeVector: need_for_vector(f, inst); break;
    case OpTypeImage: need_for_image_type(f, inst); break;
    case OpTypeCooperativeMatrixKHR:
        need_for_cooperative_matrix(f, inst[TypeCooperativeMatrixKHR_ComponentType]);
        break;
    case OpTypePointer:
        if (inst[TypePointer_StorageClass] == StorageClassPhysicalStorageBuffer)
            need_narrow_memory(f, StorageClassPhysicalStorageBuffer, inst[TypePointer_Type]);
        break;
    case OpVariable:
    case OpUntypedVariableKHR: need_for_variable(f, inst); break;
    case OpAccessChain:
    case OpInBoundsAccessChain: need_for_access_chain(f, inst); break;
    case OpFunctionCall: need_for_call(f, inst); FALLTHROUGH;
    case OpFunction:
    case OpLoad:
    case OpConstantNull:
    case OpPtrAccessChain:
    case OpUntypedPtrAccessChainKHR: need_for_variable_pointer(f, inst_type(inst)); break;
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff: need_for_variable_pointer(f, id_type(module, inst[PtrDiff_Operand1])); break;
    case OpPhi: need_for_choice(f, inst, Phi_Variables, 2); break;
    case OpSelect: need_for_select(f, inst); break;
    case OpImageRead:
    case OpImageSparseRead:
        need_for_texel_access(f, inst[ImageRead_Image], inst_at(inst, ImageRead_ImageOperands),
                              CapabilityStorageImageReadWithoutFormat);
        break;
    case OpImageWrite:
        need_for_texel_access(f, inst[ImageWrite_Image], inst_at(inst, ImageWrite_ImageOperands),
                              CapabilityStorageImageWriteWithoutFormat);
        break;
    case OpImageGather:
    case OpImageSparseGather:
        if (inst_at(inst, ImageGather_ImageOperands) & (ImageOperandsBias | ImageOperandsLod))
            need_capability(f, CapabilityImageGatherBiasLodAMD);
        break;
    case OpTraceRayKHR: need_for_ray_flags(f, inst[TraceRayKHR_RayFlags]); break;
    case OpRayQueryInitializeKHR: need_for_ray_flags(f, inst[RayQueryInitializeKHR_RayFlags]); break;
    case OpHitObjectTraceRayNV:
    case OpHitObjectTraceRayEXT: need_for_ray_flags(f, inst[HitObjectTraceRayEXT_RayFlags]); break;
    case OpCooperativeMatrixLoadKHR: need_for_matrix_layout(f, inst[CooperativeMatrixLoadKHR_MemoryLayout]); break;
    case OpCooperativeMatrixStoreKHR: need_for_matrix_layout(f, inst[CooperativeMatrixStoreKHR_MemoryLayout]); break;
    case OpDot:
        if (type_float_format(module, inst_type(inst)) == FLOAT_BFLOAT16)
            need_capability(f, CapabilityBFloat16DotProductKHR);
        break;
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: need_for_integer_dot(f, inst[SDot_Vector1]); break;
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformQuadBroadcast:
        if (!opcode_is_constant(id_opcode(module, inst[GroupNonUniformQuadBroadcast_Index])))
            need_version(f, 5);
        break;
    default:
        if (inst_entry(inst)->inst_class == ClassAtomic)
            need_for_atomic(f, inst);
    }
}

static void need_for_use(NeedFinder *f, Inst inst)
{
    f->inst = inst;
    need_for_opcode(f, inst_entry(inst));
    const uint8_t *kinds = inst_kinds(f->module, inst);
    for (uint32_t i = 1; i < inst_size(inst); i++) {
        if (kinds[i] > KindIdRef && kinds[i] != KindContinued)
            need_for_operand(f, inst, (Kind)kinds[i], inst[i]);
    }
    need_by_prose(f, inst);
    if (f->narrow_types)
        need_for_narrow_values(f, inst);
}

static void need_for_declaration(NeedFinder *f, Inst inst)
{
    f->inst = inst;
    if (inst_opcode(inst) == OpTypeInt || inst_opcode(inst) == OpTypeFloat)
        need_for_narrow_declaration(f, inst_result(inst));
}

Needs needs_of_inst(Arena *arena, const NeedFinder *finder, Inst inst)
{
    NeedFinder f = *finder;
    f.arena = arena;
    need_for_use(&f, inst);
    need_for_declaration(&f, inst);
    return f.needs;
}

Needs needs_of_module(Arena *arena, const NeedFinder *finder)
{
    NeedFinder *f = arena_copy(arena, finder, sizeof *finder);
    f->arena = arena;
    bool has_entry = false;
    EACH_INST(inst, f->module) {
        Opcode opcode = inst_opcode(inst);
        has_entry |= opcode == OpEntryPoint || opcode == OpGraphEntryPointARM || opcode == OpConditionalEntryPointINTEL;
        need_for_use(f, inst);
    }
    if (f->narrow_types) {
        EACH_GLOBAL(inst, f->module)
            need_for_declaration(f, inst);
    }
    f->inst = NULL;
    if (!has_entry)
        need_capability(f, CapabilityLinkage);
    return f->needs;
}

const NeedFinder *need_finder_new(Arena *arena, const Annotations *annotations)
{
    NeedFinder *f = NEW(arena, NeedFinder);
    f->arena = arena;
    f->module = annotations->module;
    f->annotations = annotations;
    uint32_t addressing = f->annotations->memory_model[MemoryModel_AddressingModel];
    uint32_t memory = f->annotations->memory_model[MemoryModel_MemoryModel];
    f->is_kernel = memory == MemoryModelOpenCL;
    f->is_logical = addressing != AddressingModelPhysical32 && addressing != AddressingModelPhysical64 && !f->is_kernel;
    f->has_vulkan_memory = memory == MemoryModelVulkan;
    need_find_narrow_types(f);
    f->varying = bits_new(arena, f->module->slot_count);
    EACH_GLOBAL(inst, f->module) {
        f->has_untyped_pointers |= inst_opcode(inst) == OpTypeUntypedPointerKHR;
        if (inst_opcode(inst) == OpDecorate && inst[Decorate_Decoration] == DecorationNonUniform)
            need_mark_varying(f, inst[Decorate_Target]);
    }
    return f;
}
