/* The requirements that the grammar lacks, because they depend on a type or a value. Each is stated here once:
 * inference adds the capability that a rule names, and the validator asks that the module has it. All are safe on any
 * module. */
#ifndef WHORL_SPIRV_ANALYSIS_REQUIREMENTS_RULES_H
#define WHORL_SPIRV_ANALYSIS_REQUIREMENTS_RULES_H

#include "spirv/analysis/types.h"

/* One of the capabilities is required. Each function that gives a rule gives NULL if nothing is required. */
typedef struct CapabilityRule {
    char what[44]; /* What requires it, for messages. */
    uint32_t count, capabilities[3];
} CapabilityRule;

/* The extension is required before SPIR-V 1.`core_minor`. */
typedef struct ExtensionRule {
    uint32_t extension;
    uint8_t core_minor;
} ExtensionRule;

/* For an integer or a float type, but those of 8 and 16 bits, whose requirements depend on their use. */
const CapabilityRule *rule_for_scalar(const Module *module, Id type);
/* For a vector of so many components. The first is what the validator accepts in any module. The second is what
 * inference chooses from: a shader cannot have Vector16, and OpenCL's drivers know Intel's capability. */
const CapabilityRule *rule_for_vector(uint32_t count);
const CapabilityRule *rule_for_inferred_vector(uint32_t count, bool is_kernel);
/* For a cooperative matrix of such components, and for its CooperativeMatrixLayout in memory. */
const CapabilityRule *rule_for_matrix_component(const Module *module, Id type);
const CapabilityRule *rule_for_matrix_layout(uint64_t layout);

/* These take an OpTypeImage. The second to the fourth are on storage images alone. */
const CapabilityRule *rule_for_image_component(const Module *module, Inst image);
const CapabilityRule *rule_for_multisampling(Inst image);
const CapabilityRule *rule_for_multisampled_layers(Inst image);
const CapabilityRule *rule_for_image_shape(Inst image);
const CapabilityRule *rule_for_image_format(Inst image, bool is_written);
/* For a Lod on a read or a write, and for a Lod or a Bias on a gather. */
const CapabilityRule *rule_for_texel_level(bool is_kernel);
const CapabilityRule *rule_for_gather_level(void);

/* For a variable of descriptors that holds this type, and for a variable that holds a Block. */
const CapabilityRule *rule_for_descriptors(const Module *module, Id type);
const CapabilityRule *rule_for_block(uint32_t storage_class);

/* For the name in an OpExtInstImport, and for the operation of a shader's OpSpecConstantOp. */
const ExtensionRule *rule_for_import(Str name);
const ExtensionRule *rule_for_spec_operation(Opcode operation);

/* `type` is what the atomic works on, the result's of an OpDot, or that of an integer dot product's operands. */
const CapabilityRule *rule_for_atomic(const Module *module, Opcode opcode, Id type);
const CapabilityRule *rule_for_dot(const Module *module, Id type);
const CapabilityRule *rule_for_integer_dot(const Module *module, Id type);

const CapabilityRule *rule_for_memory_scope(uint64_t scope, bool has_vulkan_memory);

/* SPIR-V 2.16.1: the capability for a pointer into the storage class that is chosen as the program runs. */
static inline uint32_t variable_pointer_capability(uint32_t storage_class)
{
    return storage_class == StorageClassStorageBuffer ? CapabilityVariablePointersStorageBuffer
                                                      : CapabilityVariablePointers;
}

/* Front ends declare these in every gl_PerVertex, so only their use requires a capability. */
static inline bool built_in_waits_for_use(uint32_t built_in)
{
    return built_in == BuiltInClipDistance || built_in == BuiltInCullDistance || built_in == BuiltInPointSize;
}

enum { NO_CAPABILITY = UINT16_MAX };

/* The capability by which a storage class may hold scalars of 8 or of 16 bits, or NO_CAPABILITY. */
uint32_t narrow_storage_capability(uint32_t storage_class, uint32_t width);

/* The N of the first SPIR-V 1.N in which the extension may be declared. */
uint32_t extension_least_minor(uint32_t extension);

#endif
