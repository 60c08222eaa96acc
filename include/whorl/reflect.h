/* What a host program must know of a module to make a pipeline or call a kernel.
 *
 * Only the library makes these structs, and later releases may add fields at their end, so lists hold pointers. All of
 * it belongs to the WhorlReflection, which never changes and may outlive both the module and the context. A name is ""
 * where the module gives none. Sizes are in bytes, and specialization constants have their default values.
 *
 * A `module` field says of which of a pipeline's modules an id is. It is 0 from whorl_reflect. */
#ifndef WHORL_REFLECT_H
#define WHORL_REFLECT_H

#include <whorl/grammar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For a set, binding, location or other number that the module does not give. */
#define WHORL_ABSENT UINT32_MAX

typedef struct WhorlStruct WhorlStruct;

/* The operands of an OpTypeImage. */
typedef struct WhorlImageType {
    uint32_t dim, format; /* A WhorlDim and a WhorlImageFormat. */
    uint32_t depth;       /* 0 or 1; WHORL_ABSENT if the module leaves it open. */
    bool arrayed, multisampled;
} WhorlImageType;

/* A type as data. Through a pointer, or in a module that is not valid, a type may lead back to itself. */
typedef struct WhorlTypeInfo {
    WhorlId id;
    uint32_t module;
    uint32_t opcode; /* Such as WhorlOpTypeVector. */
    const char *text;
    /* A vector's component, a matrix's column, an array's element, a pointer's pointee, an image's sampled type or a
     * sampled image's image; else NULL. */
    const struct WhorlTypeInfo *element;
    uint64_t count;         /* Of components, columns, elements or members. 0 for an array of run-time length. */
    uint32_t count_spec_id; /* Of the specialization constant that is an array's length. */
    uint32_t width;         /* The bits of a scalar, or of a vector's or a matrix's scalars; else 0. */
    bool is_signed;
    uint32_t storage_class;       /* Of a pointer. */
    uint32_t location_count;      /* How many locations it takes between stages. */
    const WhorlStruct *structure; /* If it is a struct. */
    const WhorlImageType *image;  /* If it is an image. */
} WhorlTypeInfo;

typedef struct WhorlMember {
    const char *name;
    const char *type; /* "vec3<f32>", "array<u32, 8>". */
    uint64_t offset;
    uint64_t size;                        /* A run-time array counts as empty. */
    uint64_t array_stride, matrix_stride; /* 0 where they do not apply. */
    bool row_major;
    const WhorlStruct *structure; /* If it is a struct, or arrays of one; else NULL. */
    const WhorlTypeInfo *type_info;
    const WhorlStruct *pointee; /* If it is a pointer to a struct, or arrays of one; else NULL. */
} WhorlMember;

struct WhorlStruct {
    WhorlId id;
    const char *name;
    uint64_t size;
    const WhorlMember *const *members;
    uint32_t member_count;
    uint32_t module;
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

/* A resource, a descriptor heap, a block of push constants, an input or output, a member of one, or a kernel's
 * argument. */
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

    uint32_t module;
    const WhorlTypeInfo *type_info; /* The same as `type`; NULL for an untyped variable that names none. */
    const WhorlImageType *image;    /* If it is an image or a sampled image, or arrays of one; else NULL. */
    uint32_t input_attachment_index;
    uint64_t offset; /* Of a block's lowest member. The block's bytes go from here to `size`. */

    /* For an input or an output: */
    uint32_t component, index; /* 0 by default. */
    uint32_t location_count;   /* For one vertex. */
    uint32_t format;           /* The VkFormat of a scalar, a vector, or each of a matrix's or an array's; else 0. */
    const char *format_name;   /* "R32G32B32_SFLOAT", or "". */
    const char *semantic;      /* HLSL's. */
    bool per_vertex;           /* Its type is an array, with an element for each vertex or primitive. */
    bool per_patch;
    const struct WhorlVariable *const *members; /* Of a block or a struct. Each has the variable's id. */
    uint32_t member_count;

    /* Which of whorl_module_words hold `set` and `binding`: to move a resource, change them in a copy of the words.
     * WHORL_ABSENT if there is no such decoration, or if it is a decoration group's, which others may share. */
    uint32_t set_word, binding_word;
} WhorlVariable;

typedef struct WhorlSpecConstant {
    WhorlId id;
    uint32_t spec_id;
    const char *name, *type;
    uint32_t size;
    uint64_t default_bits;
    const char *default_text;
    uint32_t module;
    const WhorlTypeInfo *type_info;
} WhorlSpecConstant;

typedef struct WhorlEntryInfo {
    const char *name;
    uint32_t model;
    WhorlId function;
    bool has_workgroup_size;
    uint32_t workgroup_size[3];
    const WhorlVariable *const *inputs, *const *outputs, *const *arguments;
    uint32_t input_count, output_count, argument_count;
    uint32_t module;
} WhorlEntryInfo;

/* The fields of a VkPushConstantRange. */
typedef struct WhorlPushRange {
    uint32_t stages, offset, size;
} WhorlPushRange;

typedef struct WhorlReflection {
    const WhorlEntryInfo *const *entry_points;
    const WhorlVariable *const *resources, *const *push_constants;
    const WhorlSpecConstant *const *spec_constants;
    const WhorlStruct *const *structs; /* Each that the others lead to, but for those only of inputs and outputs. */
    uint32_t entry_point_count, resource_count, push_constant_count, spec_constant_count, struct_count;

    const WhorlVariable *const *heaps;        /* Their `built_in` tells the samplers' from the resources'. */
    const WhorlPushRange *const *push_ranges; /* No two share a stage. */
    const WhorlTypeInfo *const *types;        /* Each that the others lead to. */
    uint32_t heap_count, push_range_count, type_count;
} WhorlReflection;

/* Past these, a call gives WHORL_TOO_LARGE. */
#define WHORL_MAX_INTERFACE_MEMBERS 262144 /* Of the blocks that a module's entry points list, all together. */
#define WHORL_MAX_PIPELINE_LOCATIONS 256   /* Between two stages. */

/* The module need not be valid. */
WHORL_API WhorlStatus whorl_reflect(WhorlContext *context, const WhorlModule *module, WhorlReflection **reflection);
/* Merges the stages of one pipeline. The resources come in order of set and binding, each binding once: as the first
 * module that uses it declares it, with all its stages, and the count, size and access that serve them all. Blocks of
 * push constants with one name and range are merged too. The other lists are joined.
 *
 * It gives WHORL_INVALID if no descriptor can serve all users of a binding, if a stage reads what the one before does
 * not write in that type, or if a graphics stage comes twice. What is allowed but suspect gets a warning. */
WHORL_API WhorlStatus whorl_reflect_pipeline(WhorlContext *context, const WhorlModule *const *modules, size_t count,
                                             WhorlReflection **reflection);
WHORL_API void whorl_reflection_free(WhorlReflection *reflection);

/* Writes the same for a person or as JSON, along with the module's header, capabilities, extensions and linkage, what a
 * Vulkan or OpenCL device needs to take it, and what it declares but does not use. */
WHORL_API WhorlStatus whorl_write_info(WhorlContext *context, const WhorlModule *module, bool json, WhorlSink sink);
/* Writes what whorl_reflect_pipeline gives, and what a Vulkan device needs for all of the modules. */
WHORL_API WhorlStatus whorl_write_pipeline_info(WhorlContext *context, const WhorlModule *const *modules, size_t count,
                                                bool json, WhorlSink sink);

#ifdef __cplusplus
}
#endif

#endif
