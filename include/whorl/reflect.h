/* What a host program must know of a module to make a pipeline or call a kernel.
 *
 * Only the library makes these structs, and later releases may add fields at their end, so lists hold pointers. All of
 * it belongs to the WhorlReflection, which never changes and may outlive both the module and the context. A name is ""
 * where the module gives none. Sizes are in bytes, and specialization constants have their default values. */
#ifndef WHORL_REFLECT_H
#define WHORL_REFLECT_H

#include <whorl/grammar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For a set, binding, location or other number that the module does not give. */
#define WHORL_ABSENT UINT32_MAX

typedef struct WhorlStruct WhorlStruct;

typedef struct WhorlMember {
    const char *name;
    const char *type; /* "vec3<f32>", "array<u32, 8>". */
    uint64_t offset;
    uint64_t size;                        /* A run-time array counts as empty. */
    uint64_t array_stride, matrix_stride; /* 0 where they do not apply. */
    bool row_major;
    const WhorlStruct *structure; /* If it is a struct, or arrays of one; else NULL. */
} WhorlMember;

struct WhorlStruct {
    WhorlId id;
    const char *name;
    uint64_t size;
    const WhorlMember *const *members;
    uint32_t member_count;
};

/* The values are those of VkDescriptorType. */
typedef enum WhorlDescriptorType {
    WHORL_DESCRIPTOR_SAMPLER = 0,
    WHORL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    WHORL_DESCRIPTOR_SAMPLED_IMAGE = 2,
    WHORL_DESCRIPTOR_STORAGE_IMAGE = 3,
    WHORL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    WHORL_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    WHORL_DESCRIPTOR_UNIFORM_BUFFER = 6,
    WHORL_DESCRIPTOR_STORAGE_BUFFER = 7,
    WHORL_DESCRIPTOR_INPUT_ATTACHMENT = 10,
    WHORL_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
    WHORL_DESCRIPTOR_TENSOR = 1000460000,
    WHORL_DESCRIPTOR_NONE = 0x7fffffff,
} WhorlDescriptorType;

/* A resource, a block of push constants, an input or output, or a kernel's argument. */
typedef struct WhorlVariable {
    WhorlId id;
    const char *name;
    const char *type;             /* Of what it holds; for an argument, of the argument. */
    uint32_t storage_class;       /* WHORL_ABSENT for an argument that is no pointer. */
    uint64_t size;                /* Of one block, or of an argument; else 0. */
    const WhorlStruct *structure; /* The block, or the struct that an argument is or points to; or NULL. */

    uint32_t set, binding, location, built_in;
    WhorlDescriptorType descriptor_type;
    uint32_t descriptor_count; /* 1 unless it is an array, and 0 for an array of run-time length. */
    bool read_only, write_only;
    uint32_t stages; /* The VkShaderStageFlags of the entry points that use it. */
    bool is_used;    /* By any entry point or exported function. */
} WhorlVariable;

typedef struct WhorlSpecConstant {
    WhorlId id;
    uint32_t spec_id;
    const char *name, *type;
    uint32_t size;
    uint64_t default_bits;
    const char *default_text;
} WhorlSpecConstant;

typedef struct WhorlEntryInfo {
    const char *name;
    uint32_t model;
    WhorlId function;
    bool has_workgroup_size;
    uint32_t workgroup_size[3];
    const WhorlVariable *const *inputs, *const *outputs, *const *arguments;
    uint32_t input_count, output_count, argument_count;
} WhorlEntryInfo;

typedef struct WhorlReflection {
    const WhorlEntryInfo *const *entry_points;
    const WhorlVariable *const *resources, *const *push_constants;
    const WhorlSpecConstant *const *spec_constants;
    const WhorlStruct *const *structs; /* Each that the others lead to. */
    uint32_t entry_point_count, resource_count, push_constant_count, spec_constant_count, struct_count;
} WhorlReflection;

/* The module need not be valid. */
WHORL_API WhorlStatus whorl_reflect(WhorlContext *context, const WhorlModule *module, WhorlReflection **reflection);
WHORL_API void whorl_reflection_free(WhorlReflection *reflection);

/* Writes the same for a person or as JSON, along with the module's header, capabilities, extensions and linkage, what a
 * Vulkan or OpenCL device needs to take it, and what it declares but does not use. */
WHORL_API WhorlStatus whorl_write_info(WhorlContext *context, const WhorlModule *module, bool json, WhorlSink sink);

#ifdef __cplusplus
}
#endif

#endif
