/* The steps of backend_translate, and what they share. */
#ifndef WHORL_LLVM_LIFT_BACKEND_PASSES_H
#define WHORL_LLVM_LIFT_BACKEND_PASSES_H

#include "spirv/builder/builder.h"
#include "llvm/lift/backend/backend.h"
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/flow.h"
#include "llvm/lir/spir.h"

#define BACKEND_RESOURCE BACKEND_PREFIX "resource."
#define BACKEND_BUFFER_TYPE "spirv.VulkanBuffer"

/* The numbers of a target("spirv.VulkanBuffer", T, ...). */
enum { BUFFER_STORAGE_CLASS, BUFFER_IS_WRITABLE, BUFFER_NUMBERS };

typedef struct ResourceLayout ResourceLayout;

typedef struct Resource {
    LirGlobal *variable;
    uint32_t set, number; /* A binding; or if `is_implicit`, the place in the order in which they are given out. */
    bool is_implicit;
} Resource;

/* A global that stands for a member of a constant buffer. */
typedef struct ConstantMember {
    LirValue *buffer;
    const ResourceLayout *layout;
    uint64_t offset;
    bool is_in_registers; /* The buffer is described as an array of them. */
} ConstantMember;

typedef struct Backend {
    LirLegalizer *l;
    LirModule *module;
    Arena *scratch; /* Cleared for each function. */

    Map built_ins; /* See BuiltinCall's `variables`. */
    VEC(Resource) resources;
    StrMap resource_index;
    LIR_TABLE(ConstantMember) constant_members;
    LIR_TABLE(const ResourceLayout *) layouts, uniform_layouts; /* By type. */
    VEC(const LirMeta *) descriptions;
    Map description_index;
    uint32_t stored_widths; /* Of the integers in buffers, joined as bits. */
} Backend;

#define backend_refuse(backend, ...) legalize_refuse((backend)->l, __VA_ARGS__)

static inline bool backend_is_target(LirType type, const char *name)
{
    return type->kind == LIR_TYPE_TARGET && str_is(type->name, name);
}

static inline bool backend_is_image(LirType type)
{
    return backend_is_target(type, "spirv.Image") || backend_is_target(type, SPIR_SIGNED_IMAGE);
}

static inline bool backend_is_handle(LirType type)
{
    return type->kind == LIR_TYPE_TARGET &&
           (str_is(type->name, BACKEND_BUFFER_TYPE) || backend_is_image(type) || str_is(type->name, "spirv.Sampler") ||
            str_is(type->name, "spirv.SampledImage"));
}

static inline bool backend_is_intrinsic(const LirValue *inst, const char *prefix)
{
    return inst->op == LIR_INTRINSIC && str_starts_with(*inst->text, prefix);
}

/* An alloca of one value. */
static inline bool backend_is_local_variable(const LirValue *value)
{
    uint64_t count = 1;
    return value->op == LIR_ALLOCA && (!value->count || lir_int_value(lir_operand(value, 0), &count)) && count == 1;
}

#define BACKEND_EACH_INST(inst, function)                                                                              \
    LIR_EACH_BLOCK(inst##_block, function)                                                                             \
        LIR_EACH_INST(inst, inst##_block)

/* entries.c */

enum { BACKEND_AXES = 3 };
void backend_read_local_size(const LirLegalizer *l, const LirFunction *function, uint32_t sizes[BACKEND_AXES]);
/* After all variables have been made. */
void backend_fit_interface(Backend *c);

/* addresses.c: what getelementptrs and casts make of a root, as a sum of bytes. */

typedef struct ByteTerm {
    const struct ByteTerm *previous;
    LirValue *index;
    uint64_t stride;
} ByteTerm;

typedef struct ByteAddress {
    LirValue *root;
    uint64_t offset;
    const ByteTerm *terms;
} ByteAddress;

typedef LIR_TABLE(ByteAddress) ByteAddresses;

bool backend_derives_pointer(const LirValue *inst);
ByteAddresses backend_find_addresses(Arena *arena, const LirFunction *function);
ByteAddress backend_address_of(const ByteAddresses *addresses, LirValue *pointer);
LirValue *backend_build_address(LirBuilder *b, ByteAddress address);

/* inline.c, promote.c */

void backend_inline(Backend *c);
/* Whether it is a variable of the program's own with a handle in it. Each function gets a copy of such a global. */
bool backend_holds_handles(const LirValue *variable);
void backend_promote(Backend *c, LirFunction *function);

/* layouts.c: where the parts of a buffer lie. */

enum { REGISTER_SIZE = 16 };

typedef struct LayoutMember {
    const ResourceLayout *layout;
    uint64_t offset, ir_offset;
} LayoutMember;

struct ResourceLayout {
    LirType type;
    LirTypeKind kind; /* LIR_TYPE_STRUCT, LIR_TYPE_ARRAY, or that of a scalar or a vector. */
    uint64_t size, count;
    const LayoutMember *members;   /* Of a struct, without its padding. */
    const ResourceLayout *element; /* Of an array. */
    uint64_t stride, ir_stride;
    bool is_moved;      /* A part lies elsewhere than in the IR's type. */
    bool suits_uniform; /* Vulkan allows it in a uniform buffer. */
};

/* `at` is for messages. */
const ResourceLayout *backend_layout(Backend *c, const LirValue *at, LirType type, bool is_uniform);

/* descriptions.c */

/* Adds a decoration, which is its number and its operands, to those of a global or an instruction. */
void backend_decorate(Backend *c, LirValue *value, const uint32_t *decoration, size_t count);

typedef struct BlockRequest {
    const LirValue *at;
    LirType contents;
    uint32_t storage_class;
    bool is_read_only;
    const LirMeta *members; /* May be NULL. From its second item on, the globals whose names the members take. */
} BlockRequest;

const LirMeta *backend_describe_block(Backend *c, const BlockRequest *request);
/* A length of 0 makes a run-time array. */
const LirMeta *backend_describe_descriptors(Backend *c, const LirMeta *block, uint32_t length);

/* bindings.c */

bool backend_makes_handle(const LirValue *inst);
/* The variable that such a call names, and the index into it or NULL. See BlockRequest for `members`. */
LirValue *backend_bound_variable(Backend *c, const LirValue *call, const LirMeta *members, LirValue **index);
/* The type in which a handle's variable holds it. */
LirType backend_descriptor_type(Backend *c, LirType handle);
void backend_assign_bindings(Backend *c);

/* constant_buffers.c */

void backend_find_constant_buffers(Backend *c);
void backend_address_constants(Backend *c, LirFunction *function);

/* resources.c, texels.c */

typedef struct Handles {
    Backend *c;
    LIR_TABLE(LirValue *) pointers;
    LIR_TABLE(bool) is_non_uniform;
    LirValues open; /* Phis and selects of handles whose twins have no operands yet. */
} Handles;

void backend_translate_resources(Backend *c, LirFunction *function);
/* The pointer to the descriptor that an operand of `user` is the handle of. */
LirValue *backend_descriptor_pointer(Handles *h, const LirValue *user, uint32_t operand);
/* The image or the sampler itself, loaded anew. */
LirValue *backend_load_descriptor(Handles *h, LirBuilder *b, const LirValue *user, uint32_t operand);

void backend_translate_texel_pointers(Handles *h, LirFunction *function);
/* The call's first operands are an image and a coordinate. A texel has four components of the image's type. */
LirValue *backend_read_texel(Handles *h, LirBuilder *b, const LirValue *call);
LirValue *backend_write_texel(Handles *h, LirBuilder *b, const LirValue *call, LirValue *value);
/* A scalar, or a vector's first components. */
LirValue *backend_first_components(LirBuilder *b, LirValue *texel, LirType type);

/* intrinsics.c, built_ins.c */

void backend_translate_intrinsics(Backend *c);
void backend_find_built_ins(Backend *c);
/* NULL if the name, without BACKEND_PREFIX, is not that of a built-in variable. */
LirValue *backend_read_built_in(Backend *c, LirBuilder *b, const LirValue *call, Str name);

#endif
