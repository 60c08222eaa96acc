/* The grammar gives the needs of opcodes and enumerants. The rest stand only in the specifications' prose, and depend
 * on types and on how a value is used: those are the rules here. */
#include "analysis/needs.h"

#include "analysis/constants.h"
#include "analysis/types.h"
#include "base/bits.h"

#include <whorl/limits.h>

/* The scalars that a type holds, of those that may be stored without the capability to compute with them. */
enum { HAS_INT8 = 1, HAS_INT16 = 2, HAS_HALF = 4, HAS_16_BITS = HAS_INT16 | HAS_HALF };
enum { NO_CAPABILITY = UINT16_MAX, SAMPLED_AS_STORAGE = 2 };

struct NeedFinder {
    Arena *arena;
    const Module *module;
    const Annotations *annotations;
    Inst inst;
    bool is_kernel, is_logical, has_vulkan_memory;
    uint8_t *narrow;                     /* By a type's slot. */
    uint8_t narrow_types, narrow_stored; /* In the whole module. */
    Needs needs;
    uint64_t entries_met[BITS_WORDS(ENTRY_COUNT)];
};

static bool is_new(NeedFinder *f, const Entry *entry)
{
    return entry && bits_add(f->entries_met, (size_t)(entry - grammar_entries));
}

static void need_entry(NeedFinder *f, const Entry *entry)
{
    if (is_new(f, entry) && (entry->capabilities.count || entry->min_version))
        vec_push(f->arena, &f->needs, need_of_entry(entry, f->inst));
}

static void need(NeedFinder *f, uint32_t capability)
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

static void need_version(NeedFinder *f, uint8_t minor)
{
    vec_push(f->arena, &f->needs, (Need){.inst = f->inst, .min_version = minor});
}

/* `capabilities` must be static. */
static void need_one_of(NeedFinder *f, const uint32_t *capabilities, size_t count)
{
    vec_push(f->arena, &f->needs,
             (Need){.inst = f->inst, .capabilities = capabilities, .capability_count = (uint8_t)count});
}

static void need_mask(NeedFinder *f, Kind kind, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        need_entry(f, entry_by_value(kind, mask & -mask));
}

/* --- Types of 8 and 16 bits --- */

static uint8_t narrow_in(const NeedFinder *f, Id type)
{
    return f->narrow[id_slot(f->module, type)];
}

static void find_narrow_types(NeedFinder *f)
{
    const Module *module = f->module;
    f->narrow = NEW_ARRAY(f->arena, uint8_t, module->slot_count);
    EACH_GLOBAL(inst, module) {
        uint32_t width = inst_at(inst, TypeInt_Width);
        uint8_t held = 0;
        switch (inst_opcode(inst)) {
        case OpTypeInt: held = width == 8 ? HAS_INT8 : width == 16 ? HAS_INT16 : 0; break;
        case OpTypeFloat:
            held = width == 16 && inst_size(inst) <= TypeFloat_FloatingPointEncoding ? HAS_HALF : 0;
            break;
        case OpTypeStruct:
            for (uint32_t i = TypeStruct_Members; i < inst_size(inst); i++)
                held |= narrow_in(f, inst[i]);
            break;
        default:
            if (inst_entry(inst)->inst_class != ClassTypeDeclaration || !inst_result(inst))
                continue;
            held = narrow_in(f, type_element(module, inst_result(inst)));
        }
        f->narrow[id_slot(module, inst_result(inst))] = held;
        f->narrow_types |= held;
    }
}

static void need_arithmetic(NeedFinder *f, uint8_t narrow)
{
    if (narrow & HAS_INT8)
        need(f, CapabilityInt8);
    if (narrow & HAS_INT16)
        need(f, CapabilityInt16);
    if (narrow & HAS_HALF)
        need(f, CapabilityFloat16);
}

static void need_storage(NeedFinder *f, uint8_t narrow, uint32_t for_8_bits, uint32_t for_16_bits)
{
    if (narrow & HAS_INT8)
        need(f, for_8_bits);
    if (narrow & HAS_16_BITS)
        need(f, for_16_bits);
    f->narrow_stored |= narrow;
}

static bool is_block(const NeedFinder *f, Id type, uint32_t decoration)
{
    return has_decoration(f->annotations, type_without_arrays(f->module, type), decoration);
}

/* SPV_KHR_8bit_storage and SPV_KHR_16bit_storage. */
static void need_narrow_memory(NeedFinder *f, uint32_t storage_class, Id type)
{
    uint8_t narrow = narrow_in(f, type);
    if (!narrow || f->is_kernel)
        return;
    if (storage_class == StorageClassUniform && is_block(f, type, DecorationBufferBlock))
        storage_class = StorageClassStorageBuffer;
    if (storage_class == StorageClassStorageBuffer || storage_class == StorageClassPhysicalStorageBuffer)
        need_storage(f, narrow, CapabilityStorageBuffer8BitAccess, CapabilityStorageBuffer16BitAccess);
    else if (storage_class == StorageClassUniform)
        need_storage(f, narrow, CapabilityUniformAndStorageBuffer8BitAccess,
                     CapabilityUniformAndStorageBuffer16BitAccess);
    else if (storage_class == StorageClassPushConstant)
        need_storage(f, narrow, CapabilityStoragePushConstant8, CapabilityStoragePushConstant16);
    else if (storage_class == StorageClassInput || storage_class == StorageClassOutput)
        need_storage(f, narrow, CapabilityInt8, CapabilityStorageInputOutput16);
    else if (storage_class == StorageClassWorkgroup && is_block(f, type, DecorationBlock))
        need_storage(f, narrow, CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
                     CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
    else
        need_arithmetic(f, narrow);
}

/* The storage capabilities let a shader move such scalars, vectors and matrices, and change their width. */
static bool only_moves(const NeedFinder *f, Inst inst, Id type)
{
    switch (inst_opcode(inst)) {
    case OpLoad:
    case OpStore:
    case OpCopyObject:
    case OpFConvert:
    case OpSConvert:
    case OpUConvert: return !f->is_kernel && (type_component_count(f->module, type) || type_is_vector(f->module, type));
    default: return false;
    }
}

static void need_for_narrow_values(NeedFinder *f, Inst inst)
{
    Id type = inst_type(inst);
    if (narrow_in(f, type) && !only_moves(f, inst, type))
        need_arithmetic(f, narrow_in(f, type));
    if (inst < f->module->code)
        return;
    EACH_ID_USE(index, f->module, inst) {
        type = id_type(f->module, inst[index]);
        if (narrow_in(f, type) && !only_moves(f, inst, type))
            need_arithmetic(f, narrow_in(f, type));
    }
}

/* A type that is neither computed with nor stored still needs a capability to be declared. */
static void need_for_narrow_declaration(NeedFinder *f, Id type)
{
    static const uint32_t kernel_half[] = {CapabilityFloat16Buffer, CapabilityFloat16};
    uint8_t narrow = narrow_in(f, type);
    if (f->is_kernel && narrow == HAS_HALF)
        need_one_of(f, kernel_half, COUNT_OF(kernel_half));
    else if (!(f->narrow_stored & (narrow & HAS_16_BITS ? HAS_16_BITS : HAS_INT8)))
        need_arithmetic(f, narrow);
}

/* --- Other types --- */

static void need_for_integer(NeedFinder *f, uint32_t width)
{
    static const uint32_t four_bits[] = {CapabilityInt4TypeINTEL, CapabilityArbitraryPrecisionIntegersALTERA};
    if (width == 64)
        need(f, CapabilityInt64);
    else if (width == 4)
        need_one_of(f, four_bits, COUNT_OF(four_bits));
    else if (width != 8 && width != 16 && width != 32)
        need(f, CapabilityArbitraryPrecisionIntegersALTERA);
}

static void need_for_vector(NeedFinder *f, Inst inst)
{
    static const uint32_t wide[] = {CapabilityVector16, CapabilityVectorAnyINTEL, CapabilityLongVectorEXT};
    uint32_t count = inst[TypeVector_ComponentCount];
    if (type_is_pointer(f->module, inst[TypeVector_ComponentType]))
        need(f, CapabilityMaskedGatherScatterINTEL);
    if (count >= 2 && count <= 4)
        return;
    if (f->is_kernel && (count == 8 || count == 16))
        need_one_of(f, wide, COUNT_OF(wide));
    else
        need(f, f->is_kernel ? CapabilityVectorAnyINTEL : CapabilityLongVectorEXT);
}

static void need_for_cooperative_matrix(NeedFinder *f, Id component)
{
    FloatFormat format = type_float_format(f->module, component);
    if (format == FLOAT_BFLOAT16)
        need(f, CapabilityBFloat16CooperativeMatrixKHR);
    else if (format == FLOAT_E4M3 || format == FLOAT_E5M2)
        need(f, CapabilityFloat8CooperativeMatrixEXT);
    else if (type_width(f->module, component) == 4)
        need(f, CapabilityInt4CooperativeMatrixINTEL);
}

/* --- Images --- */

static void need_for_image_type(NeedFinder *f, Inst image)
{
    uint32_t dim = image[TypeImage_Dim];
    bool is_storage =
        image[TypeImage_Sampled] == SAMPLED_AS_STORAGE && dim != DimSubpassData && dim != DimTileImageDataEXT;
    if (f->is_kernel) {
        bool both = inst_at(image, TypeImage_AccessQualifier) == AccessQualifierReadWrite;
        need(f, both ? CapabilityImageReadWrite : CapabilityImageBasic);
        return;
    }
    Id sampled = image[TypeImage_SampledType];
    if (type_is_int(f->module, sampled) && type_width(f->module, sampled) == 64)
        need(f, CapabilityInt64ImageEXT);
    if (narrow_in(f, sampled) == HAS_HALF)
        need(f, CapabilityFloat16ImageAMD);
    if (dim == DimCube && image[TypeImage_Arrayed])
        need(f, is_storage ? CapabilityImageCubeArray : CapabilitySampledCubeArray);
    if (!is_storage)
        return;
    if (dim == Dim1D || dim == DimRect || dim == DimBuffer)
        need(f, dim == Dim1D ? CapabilityImage1D : dim == DimRect ? CapabilityImageRect : CapabilityImageBuffer);
    if (image[TypeImage_MS])
        need(f, CapabilityStorageImageMultisample);
    if (image[TypeImage_MS] && image[TypeImage_Arrayed])
        need(f, CapabilityImageMSArray);
}

static void need_for_texel_access(NeedFinder *f, Id image, uint32_t operands, uint32_t without_format)
{
    Inst type = id_def(f->module, id_type(f->module, image));
    if (operands & ImageOperandsLod)
        need(f, f->is_kernel ? CapabilityImageMipmap : CapabilityImageReadWriteLodAMD);
    if (!f->is_kernel && inst_opcode(type) == OpTypeImage && type[TypeImage_ImageFormat] == ImageFormatUnknown &&
        type[TypeImage_Dim] != DimSubpassData)
        need(f, without_format);
}

/* --- Variables and pointers --- */

typedef struct Indexing {
    uint16_t dynamic, non_uniform;
} Indexing;

static Indexing indexing_of_image(Inst image)
{
    bool is_storage = image[TypeImage_Sampled] == SAMPLED_AS_STORAGE;
    if (image[TypeImage_Dim] == DimSubpassData)
        return (Indexing){CapabilityInputAttachmentArrayDynamicIndexing,
                          CapabilityInputAttachmentArrayNonUniformIndexing};
    if (image[TypeImage_Dim] == DimBuffer && is_storage)
        return (Indexing){CapabilityStorageTexelBufferArrayDynamicIndexing,
                          CapabilityStorageTexelBufferArrayNonUniformIndexing};
    if (image[TypeImage_Dim] == DimBuffer)
        return (Indexing){CapabilityUniformTexelBufferArrayDynamicIndexing,
                          CapabilityUniformTexelBufferArrayNonUniformIndexing};
    if (is_storage)
        return (Indexing){CapabilityStorageImageArrayDynamicIndexing, CapabilityStorageImageArrayNonUniformIndexing};
    return (Indexing){CapabilitySampledImageArrayDynamicIndexing, CapabilitySampledImageArrayNonUniformIndexing};
}

static Indexing indexing_of(const NeedFinder *f, uint32_t storage_class, Id element)
{
    Inst type = id_def(f->module, element);
    if (inst_opcode(type) == OpTypeSampledImage)
        type = id_def(f->module, type[TypeSampledImage_ImageType]);
    switch (inst_opcode(type)) {
    case OpTypeImage: return indexing_of_image(type);
    case OpTypeSampler:
        return (Indexing){CapabilitySampledImageArrayDynamicIndexing, CapabilitySampledImageArrayNonUniformIndexing};
    case OpTypeTensorARM:
        return (Indexing){CapabilityStorageTensorArrayDynamicIndexingARM,
                          CapabilityStorageTensorArrayNonUniformIndexingARM};
    case OpTypeStruct:
        if (storage_class == StorageClassStorageBuffer || is_block(f, element, DecorationBufferBlock))
            return (Indexing){CapabilityStorageBufferArrayDynamicIndexing,
                              CapabilityStorageBufferArrayNonUniformIndexing};
        return (Indexing){CapabilityUniformBufferArrayDynamicIndexing, CapabilityUniformBufferArrayNonUniformIndexing};
    default: return (Indexing){NO_CAPABILITY, NO_CAPABILITY};
    }
}

static bool holds_descriptors(const NeedFinder *f, uint32_t storage_class)
{
    return !f->is_kernel && (storage_class == StorageClassUniform || storage_class == StorageClassUniformConstant ||
                             storage_class == StorageClassStorageBuffer);
}

/* Front ends declare these in every gl_PerVertex, so only their use needs a capability. */
static bool is_needed_on_use(uint32_t built_in)
{
    return built_in == BuiltInClipDistance || built_in == BuiltInCullDistance || built_in == BuiltInPointSize;
}

static void need_for_used_built_in(NeedFinder *f, const Annotation *decoration)
{
    uint32_t built_in = annotation_value(decoration, BuiltInPosition);
    if (is_needed_on_use(built_in))
        need_entry(f, entry_by_value(KindBuiltIn, built_in));
    if (built_in != BuiltInPointSize || !is_new(f, entry_by_value(KindDecoration, DecorationBuiltIn)))
        return;
    VEC_EACH(const EntryPoint, entry, &f->annotations->entry_points) {
        if (entry->model == ExecutionModelGeometry)
            need(f, CapabilityGeometryPointSize);
        if (entry->model == ExecutionModelTessellationControl || entry->model == ExecutionModelTessellationEvaluation)
            need(f, CapabilityTessellationPointSize);
    }
}

static void need_for_access_chain(NeedFinder *f, Inst chain)
{
    const Module *module = f->module;
    Inst variable = id_def(module, chain[AccessChain_Base]);
    if (inst_opcode(variable) != OpVariable || inst_size(chain) <= AccessChain_Indexes)
        return;
    uint32_t storage_class = variable[Variable_StorageClass];
    Id type = variable_data_type(module, variable), index = chain[AccessChain_Indexes];
    bool is_array = type_is_array(module, type);
    if (storage_class == StorageClassInput || storage_class == StorageClassOutput) {
        uint32_t member = (uint32_t)constant_or(module, inst_at(chain, AccessChain_Indexes + is_array), UINT32_MAX);
        Id block = is_array ? type_element(module, type) : type;
        need_for_used_built_in(f, find_member_decoration(f->annotations, block, member, DecorationBuiltIn));
    } else if (is_array && holds_descriptors(f, storage_class) && id_def(module, index) >= module->code &&
               !opcode_is_constant(id_opcode(module, index))) {
        Indexing indexing = indexing_of(f, storage_class, type_without_arrays(module, type));
        bool varies = has_decoration(f->annotations, inst_result(chain), DecorationNonUniform) ||
                      has_decoration(f->annotations, index, DecorationNonUniform);
        need(f, varies ? indexing.non_uniform : indexing.dynamic);
    }
}

static void need_for_variable(NeedFinder *f, Inst variable)
{
    uint32_t storage_class = variable[Variable_StorageClass];
    Id type = variable_data_type(f->module, variable);
    need_narrow_memory(f, storage_class, type);
    if (holds_descriptors(f, storage_class) && id_opcode(f->module, type) == OpTypeRuntimeArray &&
        !has_decoration(f->annotations, inst_result(variable), DecorationBuiltIn))
        need(f, CapabilityRuntimeDescriptorArray);
    if (storage_class == StorageClassWorkgroup && is_block(f, type, DecorationBlock))
        need(f, CapabilityWorkgroupMemoryExplicitLayoutKHR);
    if (storage_class == StorageClassInput || storage_class == StorageClassOutput)
        need_for_used_built_in(f, find_decoration(f->annotations, inst_result(variable), DecorationBuiltIn));
    if ((storage_class == StorageClassFunction || storage_class == StorageClassPrivate) &&
        has_decoration(f->annotations, inst_result(variable), DecorationNonWritable))
        need_version(f, 4);
}

/* SPIR-V 2.16.1: under logical addressing, a pointer that is chosen as the program runs is a variable pointer. */
static void need_for_variable_pointer(NeedFinder *f, Id type)
{
    uint32_t storage_class = type_storage_class(f->module, type);
    if (!f->is_logical || storage_class == NO_STORAGE_CLASS || storage_class == StorageClassPhysicalStorageBuffer)
        return;
    need(f, storage_class == StorageClassStorageBuffer ? CapabilityVariablePointersStorageBuffer
                                                       : CapabilityVariablePointers);
}

/* An argument must otherwise be a whole variable, and not one in a storage buffer. */
static void need_for_call(NeedFinder *f, Inst call)
{
    for (uint32_t i = FunctionCall_Arguments; f->is_logical && i < inst_size(call); i++) {
        Inst argument = id_def(f->module, call[i]);
        uint32_t storage_class = type_storage_class(f->module, inst_type(argument));
        bool is_whole = inst_is_variable(argument) || inst_opcode(argument) == OpFunctionParameter;
        if (storage_class == StorageClassStorageBuffer || (storage_class == StorageClassWorkgroup && !is_whole))
            need_for_variable_pointer(f, inst_type(argument));
    }
}

/* --- Arithmetic --- */

static void need_by_width(NeedFinder *f, Id type, uint32_t half, uint32_t single, uint32_t twice)
{
    uint32_t width = type_width(f->module, type);
    if (type_is_vector(f->module, type))
        need(f, CapabilityAtomicFloat16VectorNV);
    else
        need(f, width == 16 ? half : width == 64 ? twice : single);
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
        need(f, CapabilityAtomicFloat16VectorNV);
    else if (type_is_int(module, type) && type_width(module, type) == 64)
        need(f, CapabilityInt64Atomics);
}

static void need_for_integer_dot(NeedFinder *f, Id operand)
{
    static const uint32_t four_bytes[] = {CapabilityDotProductInput4x8Bit, CapabilityDotProductInputAll};
    Id type = id_type(f->module, operand);
    if (!type_is_vector(f->module, type))
        need(f, CapabilityDotProductInput4x8BitPacked);
    else if (type_component_count(f->module, type) == 4 && type_width(f->module, type) == 8)
        need_one_of(f, four_bytes, COUNT_OF(four_bytes));
    else
        need(f, CapabilityDotProductInputAll);
}

/* The variable that a pointer is derived from, or 0 if it is null or was chosen earlier. */
static Id buffer_of(const NeedFinder *f, Id pointer)
{
    Inst inst = id_def(f->module, pointer);
    for (uint32_t depth = 0; depth < WHORL_MAX_TYPE_DEPTH && !inst_is_variable(inst); depth++) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpUntypedAccessChainKHR || opcode == OpUntypedInBoundsAccessChainKHR ||
            opcode == OpUntypedPtrAccessChainKHR)
            inst = id_def(f->module, inst[UntypedAccessChainKHR_Base]);
        else if (opcode == OpAccessChain || opcode == OpInBoundsAccessChain || opcode == OpPtrAccessChain ||
                 opcode == OpCopyObject)
            inst = id_def(f->module, inst[AccessChain_Base]);
        else
            return 0;
    }
    return inst_result(inst);
}

/* VariablePointersStorageBuffer allows a choice only within one buffer. */
static void need_for_choice(NeedFinder *f, Inst inst, uint32_t first, uint32_t step)
{
    need_for_variable_pointer(f, inst_type(inst));
    if (!f->is_logical || type_storage_class(f->module, inst_type(inst)) != StorageClassStorageBuffer)
        return;
    for (Id i = first, seen = 0; i < inst_size(inst); i += step) {
        Id buffer = buffer_of(f, inst[i]);
        if (buffer && seen && buffer != seen)
            need(f, CapabilityVariablePointers);
        seen = buffer ? buffer : seen;
    }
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
        need(f, entry_list(entry->capabilities)[i]);
}

static void need_for_group_operation(NeedFinder *f, Inst inst, uint32_t operation)
{
    bool is_arithmetic = inst_opcode(inst) >= OpGroupNonUniformIAdd && inst_opcode(inst) <= OpGroupNonUniformLogicalXor;
    if (is_arithmetic && operation <= GroupOperationExclusiveScan)
        need(f, CapabilityGroupNonUniformArithmetic);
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
        need(f, CapabilityVulkanMemoryModelDeviceScope);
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
    case KindCapability: break;
    case KindDecoration:
        if (word != DecorationBuiltIn)
            need_entry(f, entry_by_value(kind, word));
        break;
    case KindBuiltIn:
        if (!is_needed_on_use(word))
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
            need(f, CapabilityFloat64);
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
            need(f, CapabilityImageGatherBiasLodAMD);
        break;
    case OpDot:
        if (type_float_format(module, inst_type(inst)) == FLOAT_BFLOAT16)
            need(f, CapabilityBFloat16DotProductKHR);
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
        need(f, CapabilityLinkage);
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
    find_narrow_types(f);
    return f;
}
