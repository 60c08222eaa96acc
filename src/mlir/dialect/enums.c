/* MLIR 22's enums, told as their differences from the grammar's. */
#include "mlir/dialect/enums.h"

typedef struct Enum {
    uint8_t kind;
    char mnemonic[40];
    char words[120]; /* The names of 0, 1, 2, ... or of no bit, bit 0, bit 1, ...; empty if they are the grammar's. */
} Enum;

#define INTEGER_PREDICATES "eq ne slt sle sgt sge ult ule ugt uge"
#define COMBINING_KINDS "add mul minui minsi minnumf maxui maxsi maxnumf and or xor maximumf minimumf"

static const Enum enums[] = {
    {KindStorageClass, "spirv.storage_class", ""},
    {KindScope, "spirv.scope", ""},
    {KindMemorySemantics, "spirv.memory_semantics", ""},
    {KindMemoryAccess, "spirv.memory_access", ""},
    {KindFunctionControl, "spirv.function_control", ""},
    {KindSelectionControl, "spirv.selection_control", ""},
    {KindLoopControl, "spirv.loop_control", ""},
    {KindDecoration, "spirv.decoration", ""},
    {KindBuiltIn, "spirv.built_in", ""},
    {KindAddressingModel, "spirv.addressing_model", ""},
    {KindMemoryModel, "spirv.memory_model", ""},
    {KindCapability, "spirv.capability", ""},
    {KindExtension, "spirv.ext", ""},
    {KindExecutionMode, "spirv.execution_mode", ""},
    {KindExecutionModel, "spirv.execution_model", ""},
    {KindFPFastMathMode, "spirv.fastmath_mode", ""},
    {KindFPRoundingMode, "spirv.fp_rounding_mode", ""},
    {KindGroupOperation, "spirv.group_operation", ""},
    {KindImageFormat, "spirv.image_format", ""},
    {KindImageOperands, "spirv.image_operands", ""},
    {KindLinkageType, "spirv.linkage_type", ""},
    {KindPackedVectorFormat, "spirv.packed_vector_format", ""},
    {KindDim, "spirv.dim", "Dim1D Dim2D Dim3D Cube Rect Buffer SubpassData"},
    {KindFPEncoding, "spirv.f_p_encoding", "BFloat16KHR"},
    {KindLoadCacheControl, "spirv.load_cache_control", "Uncached Cached Streaming InvalidateAfterR ConstCached"},
    {KindStoreCacheControl, "spirv.store_cache_control", "Uncached WriteThrough WriteBack Streaming"},
    {KindCooperativeMatrixLayout, "spirv.coop_matrix_layout_khr", "RowMajor ColumnMajor"},
    {KindCooperativeMatrixUse, "spirv.coop_matrix_use_khr", "MatrixA MatrixB MatrixAcc"},
    {KindCooperativeMatrixOperands, "spirv.cooperative_matrix_operands_khr",
     "None ASigned BSigned CSigned ResultSigned AccSat"},
    {MLIR_KIND_DEPTH, "spirv.image_depth_info", "NoDepth IsDepth DepthUnknown"},
    {MLIR_KIND_ARRAYED, "spirv.image_arrayed_info", "NonArrayed Arrayed"},
    {MLIR_KIND_SAMPLING, "spirv.image_sampling_info", "SingleSampled MultiSampled"},
    {MLIR_KIND_SAMPLER_USE, "spirv.image_sampler_use_info", "SamplerUnknown NeedSampler NoSampler"},
    {MLIR_KIND_VERSION, "spirv.version", "v1.0 v1.1 v1.2 v1.3 v1.4 v1.5 v1.6"},
    {MLIR_KIND_CLIENT_API, "spirv.client_api", "Metal OpenCL Vulkan WebGPU Unknown"},
    {MLIR_KIND_VENDOR, "spirv.vendor", "AMD Apple ARM Broadcom Imagination Intel NVIDIA Qualcomm SwiftShader Unknown"},
    {MLIR_KIND_DEVICE_TYPE, "spirv.device_type", "CPU DiscreteGPU IntegratedGPU Other Unknown"},
    {MLIR_KIND_MATRIX_LAYOUT, "spirv.matrixLayout", "ColumnMajor RowMajor PackedA PackedB"},
    {MLIR_KIND_FAST_MATH, "arith.fastmath", "none reassoc nnan ninf nsz arcp contract afn"},
    {MLIR_KIND_OVERFLOW, "arith.overflow", "none nsw nuw"},
    {MLIR_KIND_CMPI, "", INTEGER_PREDICATES},
    {MLIR_KIND_CMPF, "", "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"},
    {MLIR_KIND_ROUNDING, "", "to_nearest_even downward upward toward_zero to_nearest_away"},
    {MLIR_KIND_DIMENSION, "gpu<dim", "x y z"},
    {MLIR_KIND_ADDRESS_SPACE, "gpu.address_space", "global workgroup private"},
    {MLIR_KIND_SHUFFLE, "gpu<shuffle_mode", "xor down up idx"},
    {MLIR_KIND_BROADCAST, "gpu<broadcast", "first_active_lane specific_lane"},
    {MLIR_KIND_GROUP_REDUCTION, "gpu<all_reduce_op", COMBINING_KINDS},
    {MLIR_KIND_MMA_OPERATION, "gpu<mma_element_wise",
     "addf mulf subf maxf minf divf addi muli subi divs divu negatef negates extf"},
    {MLIR_KIND_ATOMIC, "",
     "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"},
    {MLIR_KIND_COMBINING, "vector.kind", COMBINING_KINDS},
    {MLIR_KIND_ITERATOR, "vector.iterator_type", "parallel reduction"},
    {MLIR_KIND_INDEX_PREDICATE, "index<cmp_predicate", INTEGER_PREDICATES},
};

enum { ALL_FAST_MATH = 0x7f, FIRST_VENDOR_VALUE = 4096 };

/* Of the kinds that are named here, MLIR has the core values and only these runs of the vendors'. */
static const struct {
    uint16_t kind, first, last;
} runs[] = {
#define RUN(kind, first, last) {Kind##kind, kind##first, kind##last}
    RUN(BuiltIn, SubgroupEqMask, ShadingRateKHR),
    RUN(BuiltIn, BaryCoordNoPerspAMD, FragStencilRefEXT),
    RUN(BuiltIn, ViewportMaskNV, FullyCoveredEXT),
    RUN(BuiltIn, BaryCoordKHR, CurrentRayTimeNV),
    RUN(BuiltIn, IncomingRayFlagsKHR, RayGeometryIndexKHR),
    RUN(BuiltIn, WarpsPerSMNV, SMIDNV),
    RUN(BuiltIn, CullMaskKHR, CullMaskKHR),
    RUN(Capability, TensorsARM, GraphARM),
    RUN(Capability, FragmentShadingRateKHR, RayQueryKHR),
    RUN(Capability, RayTraversalPrimitiveCullingKHR, RayTracingKHR),
    RUN(Capability, Float16ImageAMD, ShaderClockKHR),
    RUN(Capability, BFloat16TypeKHR, BFloat16CooperativeMatrixKHR),
    RUN(Capability, SampleMaskOverrideCoverageNV, FragmentFullyCoveredEXT),
    RUN(Capability, ImageFootprintNV, StorageTexelBufferArrayNonUniformIndexing),
    RUN(Capability, RayTracingNV, RayTracingProvisionalKHR),
    RUN(Capability, FragmentShaderSampleInterlockEXT, DemoteToHelperInvocation),
    RUN(Capability, BindlessTextureNV, BindlessTextureNV),
    RUN(Capability, SubgroupShuffleINTEL, LoopFuseALTERA),
    RUN(Capability, MemoryAccessAliasingINTEL, MemoryAccessAliasingINTEL),
    RUN(Capability, FPGABufferLocationALTERA, USMStorageClassesALTERA),
    RUN(Capability, IOPipesALTERA, GroupNonUniformRotateKHR),
    RUN(Capability, AtomicFloat32AddEXT, SplitBarrierINTEL),
    RUN(Capability, GroupUniformArithmeticKHR, TensorFloat32RoundingINTEL),
    RUN(Capability, CacheControlsINTEL, CacheControlsINTEL),
    RUN(Decoration, NoSignedWrap, NoUnsignedWrap),
    RUN(Decoration, ExplicitInterpAMD, ExplicitInterpAMD),
    RUN(Decoration, OverrideCoverageNV, PerPrimitiveEXT),
    RUN(Decoration, PerVertexKHR, AliasedPointer),
    RUN(Decoration, BindlessSamplerNV, ForcePow2DepthALTERA),
    RUN(Decoration, BurstCoalesceALTERA, FuseLoopsInFunctionALTERA),
    RUN(Decoration, AliasScopeINTEL, NoAliasINTEL),
    RUN(Decoration, BufferLocationALTERA, MediaBlockIOINTEL),
    RUN(Decoration, CacheControlLoadINTEL, CacheControlStoreINTEL),
    RUN(ExecutionMode, SubgroupUniformControlFlowKHR, RoundingModeRTZ),
    RUN(ExecutionMode, EarlyAndLateFragmentTestsAMD, StencilRefReplacingEXT),
    RUN(ExecutionMode, StencilRefUnchangedFrontAMD, StencilRefLessBackAMD),
    RUN(ExecutionMode, OutputLinesEXT, ShadingRateInterlockUnorderedEXT),
    RUN(ExecutionMode, SharedLocalMemorySizeINTEL, SchedulerTargetFmaxMhzINTEL),
    RUN(ExecutionMode, StreamingInterfaceINTEL, StreamingInterfaceINTEL),
    RUN(ExecutionMode, NamedBarrierCountINTEL, NamedBarrierCountINTEL),
    RUN(ExecutionModel, RayGenerationKHR, MeshEXT),
    RUN(StorageClass, CallableDataKHR, PhysicalStorageBuffer),
    RUN(StorageClass, TaskPayloadWorkgroupEXT, TaskPayloadWorkgroupEXT),
    RUN(StorageClass, CodeSectionINTEL, HostOnlyALTERA),
};

/* clang-format off */
static const uint16_t extensions[] = {
    SPV_ALTERA_blocking_pipes, SPV_AMD_gpu_shader_half_float_fetch, SPV_AMD_shader_ballot,
    SPV_AMD_shader_early_and_late_fragment_tests, SPV_AMD_shader_explicit_vertex_parameter,
    SPV_AMD_shader_fragment_mask, SPV_AMD_shader_image_load_store_lod, SPV_AMD_texture_gather_bias_lod, SPV_ARM_graph,
    SPV_ARM_tensors, SPV_EXT_demote_to_helper_invocation, SPV_EXT_descriptor_indexing, SPV_EXT_fragment_fully_covered,
    SPV_EXT_fragment_invocation_density, SPV_EXT_fragment_shader_interlock, SPV_EXT_mesh_shader,
    SPV_EXT_physical_storage_buffer, SPV_EXT_replicated_composites, SPV_EXT_shader_atomic_float16_add,
    SPV_EXT_shader_atomic_float_add, SPV_EXT_shader_atomic_float_min_max, SPV_EXT_shader_image_int64,
    SPV_EXT_shader_stencil_export, SPV_EXT_shader_viewport_index_layer, SPV_GOOGLE_decorate_string,
    SPV_GOOGLE_hlsl_functionality1, SPV_GOOGLE_user_type, SPV_INTEL_arbitrary_precision_fixed_point,
    SPV_INTEL_arbitrary_precision_floating_point, SPV_INTEL_arbitrary_precision_integers,
    SPV_INTEL_bfloat16_conversion, SPV_INTEL_cache_controls, SPV_INTEL_debug_module,
    SPV_INTEL_device_side_avc_motion_estimation, SPV_INTEL_float_controls2, SPV_INTEL_fp_fast_math_mode,
    SPV_INTEL_fpga_buffer_location, SPV_INTEL_fpga_cluster_attributes, SPV_INTEL_fpga_loop_controls,
    SPV_INTEL_fpga_memory_accesses, SPV_INTEL_fpga_memory_attributes, SPV_INTEL_fpga_reg, SPV_INTEL_function_pointers,
    SPV_INTEL_inline_assembly, SPV_INTEL_io_pipes, SPV_INTEL_kernel_attributes, SPV_INTEL_long_composites,
    SPV_INTEL_loop_fuse, SPV_INTEL_media_block_io, SPV_INTEL_memory_access_aliasing, SPV_INTEL_optnone,
    SPV_INTEL_shader_integer_functions2, SPV_INTEL_split_barrier, SPV_INTEL_subgroups,
    SPV_INTEL_tensor_float32_conversion, SPV_INTEL_unstructured_loop_controls, SPV_INTEL_usm_storage_classes,
    SPV_INTEL_variable_length_array, SPV_INTEL_vector_compute, SPV_KHR_16bit_storage, SPV_KHR_8bit_storage,
    SPV_KHR_bfloat16, SPV_KHR_bit_instructions, SPV_KHR_cooperative_matrix, SPV_KHR_device_group,
    SPV_KHR_expect_assume, SPV_KHR_float_controls, SPV_KHR_fragment_shader_barycentric, SPV_KHR_fragment_shading_rate,
    SPV_KHR_integer_dot_product, SPV_KHR_linkonce_odr, SPV_KHR_multiview, SPV_KHR_no_integer_wrap_decoration,
    SPV_KHR_non_semantic_info, SPV_KHR_physical_storage_buffer, SPV_KHR_post_depth_coverage, SPV_KHR_ray_cull_mask,
    SPV_KHR_ray_query, SPV_KHR_ray_tracing, SPV_KHR_shader_atomic_counter_ops, SPV_KHR_shader_ballot,
    SPV_KHR_shader_clock, SPV_KHR_shader_draw_parameters, SPV_KHR_storage_buffer_storage_class,
    SPV_KHR_subgroup_rotate, SPV_KHR_subgroup_uniform_control_flow, SPV_KHR_subgroup_vote,
    SPV_KHR_terminate_invocation, SPV_KHR_uniform_group_instructions, SPV_KHR_variable_pointers,
    SPV_KHR_vulkan_memory_model, SPV_KHR_workgroup_memory_explicit_layout, SPV_NVX_multiview_per_view_attributes,
    SPV_NV_bindless_texture, SPV_NV_compute_shader_derivatives, SPV_NV_cooperative_matrix,
    SPV_NV_fragment_shader_barycentric, SPV_NV_geometry_shader_passthrough, SPV_NV_ray_tracing,
    SPV_NV_ray_tracing_motion_blur, SPV_NV_sample_mask_override_coverage, SPV_NV_shader_image_footprint,
    SPV_NV_shader_sm_builtins, SPV_NV_shader_subgroup_partitioned, SPV_NV_shading_rate, SPV_NV_stereo_view_rendering,
    SPV_NV_viewport_array2,
};
/* clang-format on */

/* Names that the grammar has changed since. Besides these, what it gives to ALTERA MLIR still gives to INTEL. */
static const struct {
    uint8_t kind;
    uint32_t value;
    char name[44];
} older_names[] = {
#define OLDER(kind, now, then) {Kind##kind, kind##now, #then}
    OLDER(MemorySemantics, Relaxed, None),
    OLDER(FunctionControl, OptNoneEXT, OptNoneINTEL),
    OLDER(FPFastMathMode, AllowContract, AllowContractFastINTEL),
    OLDER(FPFastMathMode, AllowReassoc, AllowReassocINTEL),
    OLDER(GroupOperation, PartitionedReduceEXT, PartitionedReduceNV),
    OLDER(GroupOperation, PartitionedInclusiveScanEXT, PartitionedInclusiveScanNV),
    OLDER(GroupOperation, PartitionedExclusiveScanEXT, PartitionedExclusiveScanNV),
    OLDER(ExecutionMode, DerivativeGroupQuadsKHR, DerivativeGroupQuadsNV),
    OLDER(ExecutionMode, DerivativeGroupLinearKHR, DerivativeGroupLinearNV),
    OLDER(Capability, StorageTensorArrayDynamicIndexingARM, StorageTensorArrayDynamicIndexingEXT),
    OLDER(Capability, StorageTensorArrayNonUniformIndexingARM, StorageTensorArrayNonUniformIndexingEXT),
    OLDER(Capability, UniformAndStorageBuffer16BitAccess, StorageUniform16),
    OLDER(Capability, ComputeDerivativeGroupQuadsKHR, ComputeDerivativeGroupQuadsNV),
    OLDER(Capability, ComputeDerivativeGroupLinearKHR, ComputeDerivativeGroupLinearNV),
    OLDER(Capability, GroupNonUniformPartitionedEXT, GroupNonUniformPartitionedNV),
    OLDER(Capability, LongCompositesINTEL, LongConstantCompositeINTEL),
    OLDER(Capability, OptNoneEXT, OptNoneINTEL),
    OLDER(Capability, BFloat16ConversionINTEL, Bfloat16ConversionINTEL),
    OLDER(Capability, BlockingPipesALTERA, BlockingPipesALTERA),
    {KindExtension, SPV_INTEL_long_composites, "SPV_INTEL_long_constant_composite"},
};

static const Enum *enum_of(Kind kind)
{
    for (size_t i = 0; i < COUNT_OF(enums); i++)
        if (enums[i].kind == kind)
            return &enums[i];
    return NULL;
}

bool mlir_enum_is_mask(Kind kind)
{
    if (kind >= MLIR_KIND(0))
        return kind == MLIR_KIND_FAST_MATH || kind == MLIR_KIND_OVERFLOW;
    return kind_category(kind) == CATEGORY_MASK;
}

/* Takes the first word of a list. */
static Str next_word(const char **words)
{
    Str word = {*words, strcspn(*words, " ")};
    *words += word.size + (word.data[word.size] == ' ');
    return word;
}

static uint32_t value_of_word(Kind kind, uint32_t index)
{
    return mlir_enum_is_mask(kind) ? (1u << index) / 2 : index;
}

static bool has_grammar_value(Kind kind, uint32_t value)
{
    if (kind == KindExtension) {
        for (size_t i = 0; i < COUNT_OF(extensions); i++)
            if (extensions[i] == value)
                return true;
        return false;
    }
    if (value < FIRST_VENDOR_VALUE)
        return true;
    if (kind == KindFPFastMathMode) /* Its bits are too high for a run. */
        return value != FPFastMathModeAllowTransform;
    bool has_runs = false;
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (runs[i].kind != kind)
            continue;
        if (value >= runs[i].first && value <= runs[i].last)
            return true;
        has_runs = true;
    }
    return !has_runs;
}

Str mlir_enum_name(Kind kind, uint32_t value)
{
    const Enum *info = enum_of(kind);
    if (!info)
        return (Str){0};
    if (*info->words) {
        const char *words = info->words;
        for (uint32_t i = 0; *words; i++) {
            Str word = next_word(&words);
            if (value_of_word(kind, i) == value)
                return word;
        }
        return (Str){0};
    }
    const Entry *entry = entry_by_value(kind, value);
    if (!entry || !has_grammar_value(kind, value))
        return (Str){0};
    for (size_t i = 0; i < COUNT_OF(older_names); i++)
        if (older_names[i].kind == kind && older_names[i].value == value)
            return str_of(older_names[i].name);
    if (entry->aliases.count && str_ends_with(entry_str(entry), "ALTERA"))
        return str_of(&grammar_text[entry_list(entry->aliases)[0]]);
    return entry_str(entry);
}

bool mlir_enum_known(Kind kind, uint32_t value)
{
    if (!value || !mlir_enum_is_mask(kind))
        return mlir_enum_name(kind, value).data != NULL;
    for (; value; value &= value - 1)
        if (!mlir_enum_name(kind, value & -value).data)
            return false;
    return true;
}

/* The grammar's other names for a value are taken too: earlier releases of MLIR had some of them. */
static bool value_of_name(const Enum *info, Str name, uint32_t *value)
{
    Kind kind = (Kind)info->kind;
    if (*info->words) {
        const char *words = info->words;
        for (uint32_t i = 0; *words; i++) {
            *value = value_of_word(kind, i);
            if (str_equal(next_word(&words), name))
                return true;
        }
        *value = ALL_FAST_MATH;
        return kind == MLIR_KIND_FAST_MATH && str_is(name, "fast");
    }
    const Entry *entry = entry_by_name(kind, name);
    if (entry) {
        *value = entry->value;
        return has_grammar_value(kind, *value);
    }
    for (size_t i = 0; i < COUNT_OF(older_names); i++) {
        *value = older_names[i].value;
        if (older_names[i].kind == kind && str_is(name, older_names[i].name))
            return true;
    }
    return false;
}

bool mlir_enum_value(Kind kind, Str name, uint32_t *value)
{
    const Enum *info = enum_of(kind);
    if (!info || !name.size)
        return false;
    if (!mlir_enum_is_mask(kind))
        return value_of_name(info, name, value);
    *value = 0;
    for (;;) {
        const char *bar = memchr(name.data, '|', name.size);
        Str part = {name.data, bar ? (size_t)(bar - name.data) : name.size};
        name = str_skip(name, part.size + 1);
        while (part.size && part.data[0] == ' ')
            part = str_skip(part, 1);
        while (part.size && part.data[part.size - 1] == ' ')
            part.size--;
        uint32_t bits;
        if (!value_of_name(info, part, &bits))
            return false;
        *value |= bits;
        if (!bar)
            return true;
    }
}

void mlir_put_enum(Text *text, Kind kind, uint32_t value)
{
    if (!value || !mlir_enum_is_mask(kind)) {
        put_str(text, mlir_enum_name(kind, value));
        return;
    }
    for (; value; value &= value - 1) {
        put_str(text, mlir_enum_name(kind, value & -value));
        if (has_several_bits(value))
            put_char(text, kind < MLIR_KIND(0) ? '|' : ',');
    }
}

const char *mlir_enum_mnemonic(Kind kind)
{
    const Enum *info = enum_of(kind);
    return info ? info->mnemonic : NULL;
}

Kind mlir_enum_of_mnemonic(Str mnemonic)
{
    for (size_t i = 0; i < COUNT_OF(enums); i++)
        if (str_is(mnemonic, enums[i].mnemonic))
            return (Kind)enums[i].kind;
    return KindNone;
}

void mlir_suggest_enum(Suggestion *suggestion, Kind kind)
{
    const char *words = enum_of(kind)->words;
    if (!*words)
        EACH_ENTRY(entry, kind)
            if (mlir_enum_known(kind, entry->value))
                suggestion_consider(suggestion, mlir_enum_name(kind, entry->value));
    while (*words)
        suggestion_consider(suggestion, next_word(&words));
}
