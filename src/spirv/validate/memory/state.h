/* What the rules on memory, decorations and interfaces share among themselves. */
#ifndef WHORL_SPIRV_VALIDATE_MEMORY_STATE_H
#define WHORL_SPIRV_VALIDATE_MEMORY_STATE_H

#include "spirv/validate/memory/memory.h"

/* What a type's decorations and parts imply. Unless it is said, a pointer does not hold what it points to. */
typedef struct TypeTraits {
    bool nests_block;       /* It is no block, but a member is, or a member's member. spirv-val takes that for one. */
    bool holds_user_bool;   /* A Boolean outside all structs of built-ins. */
    bool holds_open_vector; /* One whose length is a specialization constant. */
    bool reaches_address;   /* A PhysicalStorageBuffer pointer, also behind other pointers. */
    uint8_t largest_scalar; /* In bytes. */
    StorageSet pointers;    /* The storage classes of the pointers held. */
    Type last_pointer;      /* Of a pointer: the last in its chain of pointers to pointers. Else NULL. */
    /* An Offset, a stride or a Block, also behind pointers into storage classes that have no layout; or NULL. */
    const Annotation *explicit_layout;
} TypeTraits;

typedef struct MemoryRuleState {
    bool variable_pointers;
    bool logical;                               /* Pointers are logical, but for PhysicalStorageBuffer's. */
    TypeTraits *traits;                         /* By type, and one for NO_TYPE. */
    Map roots;                                  /* For pointer_root. */
    Map compatible;                             /* Pairs of structs that may be stored to each other. */
    ModelSet *entry_models;                     /* By function: the models of the entry points that name it. */
    uint32_t global_variables, local_variables; /* How many have been passed. */
    struct Uses *uses;
} MemoryRuleState;

MemoryRuleState *make_memory_state(Checker *c);

static inline MemoryRuleState *memory_state(Checker *c)
{
    return LIKELY(c->memory) ? c->memory : make_memory_state(c);
}

/* For arrays of `type_count + 1` items. */
static inline uint32_t type_index(const Checker *c, Type type)
{
    return type == NO_TYPE ? c->type_count : (uint32_t)(type - c->types);
}

static inline const TypeTraits *traits_of(Checker *c, Type type)
{
    return &memory_state(c)->traits[type_index(c, type)];
}

static inline bool is_any_array(Type type)
{
    return type->opcode == OpTypeArray || type->opcode == OpTypeRuntimeArray;
}

/* A variable may be an array of descriptors: this is the type of one. */
static inline Type without_array(Type type)
{
    return is_any_array(type) ? type->element : type;
}

/* NO_TYPE if an untyped variable has none. */
static inline Type variable_type(const Checker *c, Inst variable)
{
    return type_by_id(c, variable_data_type(c->module, variable));
}

/* SPIR-V 2.16.1: what kind of pointer an instruction may give under logical addressing. */
typedef enum PointerOrigin { ORIGIN_NONE, ORIGIN_LOGICAL, ORIGIN_VARIABLE } PointerOrigin;

static inline PointerOrigin pointer_origin(Opcode opcode)
{
    switch (opcode) {
    case OpVariable:
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpFunctionParameter:
    case OpImageTexelPointer:
    case OpCopyObject:
    case OpUntypedVariableKHR:
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedImageTexelPointerEXT:
    case OpBufferPointerEXT:
    case OpRawAccessChainNV:
    case OpAllocateNodePayloadsAMDX: return ORIGIN_LOGICAL;
    case OpSelect:
    case OpPhi:
    case OpFunctionCall:
    case OpPtrAccessChain:
    case OpUntypedPtrAccessChainKHR:
    case OpLoad:
    case OpConstantNull: return ORIGIN_VARIABLE;
    default: return ORIGIN_NONE;
    }
}

/* Where the operands of an access chain are. `base` is 0 for any other instruction. */
typedef struct ChainShape {
    uint8_t base, indexes;
    bool untyped, has_element;
} ChainShape;

ChainShape chain_shape(Opcode opcode);
/* The type that a chain's indexes start from. */
Type chain_base_type(const Checker *c, Inst chain);
/* What a pointer comes from through access chains and copies. */
Inst pointer_root(Checker *c, Id pointer);
/* Whether it points into a descriptor heap, or into a buffer that one describes. */
bool is_heap_pointer(Checker *c, Id pointer);

bool storage_allows_layout(const Checker *c, uint32_t storage);
/* The value of an FPFastMathMode decoration, or of an FPFastMathDefault mode. */
void check_fast_math_mode(Checker *c, Inst inst, uint32_t operand, uint32_t mode);

#endif
