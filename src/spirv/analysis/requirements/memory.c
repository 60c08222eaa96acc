/* What variables and pointers need. */
#include "spirv/analysis/requirements/finder.h"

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

static Indexing indexing_of(const RequirementFinder *f, uint32_t storage_class, Id element)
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

static bool holds_descriptors(const RequirementFinder *f, uint32_t storage_class)
{
    return !f->is_kernel && (storage_class == StorageClassUniform || storage_class == StorageClassUniformConstant ||
                             storage_class == StorageClassStorageBuffer);
}

static void require_for_used_built_in(RequirementFinder *f, const Annotation *decoration)
{
    uint32_t built_in = annotation_value(decoration, BuiltInPosition);
    if (built_in_waits_for_use(built_in))
        require_entry(f, entry_by_value(KindBuiltIn, built_in));
    if (built_in != BuiltInPointSize || f->has_met_point_size)
        return;
    f->has_met_point_size = true;
    VEC_EACH(const EntryPoint, entry, &f->annotations->entry_points) {
        if (entry->model == ExecutionModelGeometry)
            require_capability(f, CapabilityGeometryPointSize);
        if (entry->model == ExecutionModelTessellationControl || entry->model == ExecutionModelTessellationEvaluation)
            require_capability(f, CapabilityTessellationPointSize);
    }
}

void mark_varying(RequirementFinder *f, Id id)
{
    while (bits_add(f->varying, id_slot(f->module, id))) {
        Inst inst = id_def(f->module, id);
        Opcode opcode = inst_opcode(inst);
        bool is_handle = opcode == OpLoad && type_storage_class(f->module, id_type(f->module, inst[Load_Pointer])) ==
                                                 StorageClassUniformConstant;
        if (is_handle || opcode == OpAccessChain || opcode == OpInBoundsAccessChain || opcode == OpCopyObject ||
            opcode == OpImageTexelPointer || opcode == OpSampledImage || opcode == OpImage)
            id = inst[inst_first_operand(inst)];
    }
}

void require_for_access_chain(RequirementFinder *f, Inst chain)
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
        require_for_used_built_in(f, find_member_decoration(f->annotations, block, member, DecorationBuiltIn));
    } else if (is_array && holds_descriptors(f, storage_class) && id_def(module, index) >= module->code &&
               !opcode_is_constant(id_opcode(module, index))) {
        Indexing indexing = indexing_of(f, storage_class, type_without_arrays(module, type));
        bool varies =
            bits_has(f->varying, id_slot(module, inst_result(chain))) || bits_has(f->varying, id_slot(module, index));
        require_capability(f, varies ? indexing.non_uniform : indexing.dynamic);
    }
}

void require_for_variable(RequirementFinder *f, Inst variable)
{
    uint32_t storage_class = variable[Variable_StorageClass];
    Id type = variable_data_type(f->module, variable);
    require_narrow_memory(f, storage_class, type);
    require_for_variable_pointer(f, type_without_arrays(f->module, type));
    if (holds_descriptors(f, storage_class) &&
        !has_decoration(f->annotations, inst_result(variable), DecorationBuiltIn))
        require_rule(f, rule_for_descriptors(f->module, type));
    if (is_block(f, type, DecorationBlock))
        require_rule(f, rule_for_block(storage_class));
    if (storage_class == StorageClassInput || storage_class == StorageClassOutput)
        require_for_used_built_in(f, find_decoration(f->annotations, inst_result(variable), DecorationBuiltIn));
    if ((storage_class == StorageClassFunction || storage_class == StorageClassPrivate) &&
        has_decoration(f->annotations, inst_result(variable), DecorationNonWritable))
        require_version(f, 4);
}

void require_for_variable_pointer(RequirementFinder *f, Id type)
{
    uint32_t storage_class = type_storage_class(f->module, type);
    if (!f->is_logical || storage_class == NO_STORAGE_CLASS || storage_class == StorageClassPhysicalStorageBuffer)
        return;
    require_capability(f, variable_pointer_capability(storage_class));
}

void require_for_call(RequirementFinder *f, Inst call)
{
    for (uint32_t i = FunctionCall_Arguments; f->is_logical && i < inst_size(call); i++) {
        Inst argument = id_def(f->module, call[i]);
        uint32_t storage_class = type_storage_class(f->module, inst_type(argument));
        bool is_whole = inst_is_variable(argument) || inst_opcode(argument) == OpFunctionParameter;
        if (storage_class == StorageClassStorageBuffer || (storage_class == StorageClassWorkgroup && !is_whole))
            require_for_variable_pointer(f, inst_type(argument));
    }
}

/* What a pointer is derived from, or 0 if it is null or comes from an earlier choice. */
static Id buffer_of(const RequirementFinder *f, Id pointer)
{
    enum { LONGEST_CHAIN = 64 };
    Inst inst = id_def(f->module, pointer);
    for (uint32_t depth = 0; depth < LONGEST_CHAIN; depth++) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpUntypedAccessChainKHR || opcode == OpUntypedInBoundsAccessChainKHR ||
            opcode == OpUntypedPtrAccessChainKHR)
            inst = id_def(f->module, inst[UntypedAccessChainKHR_Base]);
        else if (opcode == OpAccessChain || opcode == OpInBoundsAccessChain || opcode == OpPtrAccessChain ||
                 opcode == OpCopyObject)
            inst = id_def(f->module, inst[AccessChain_Base]);
        else
            break;
    }
    Opcode opcode = inst_opcode(inst);
    bool is_unknown = opcode == OpPhi || opcode == OpSelect || opcode == OpConstantNull || opcode == OpUndef;
    return is_unknown ? 0 : inst_result(inst);
}

void require_for_choice(RequirementFinder *f, Inst inst, uint32_t first, uint32_t step)
{
    require_for_variable_pointer(f, inst_type(inst));
    if (!f->is_logical || type_storage_class(f->module, inst_type(inst)) != StorageClassStorageBuffer)
        return;
    Id seen = 0;
    for (uint32_t i = first; i < inst_size(inst); i += step) {
        Id buffer = buffer_of(f, inst[i]);
        if (buffer && seen && buffer != seen)
            require_capability(f, CapabilityVariablePointers);
        seen = buffer ? buffer : seen;
    }
}
