/* Checking a module against the rules of SPIR-V and of an environment. */
#ifndef WHORL_VALIDATE_H
#define WHORL_VALIDATE_H

#include <whorl/target.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rules to loosen. Each is named as the command's flag is. */
typedef enum WhorlValidateFlag {
    /* Variables may hold pointers, and functions return them, with logical addressing. */
    WHORL_RELAX_LOGICAL_POINTER = 1 << 0,
    /* The layouts of VK_KHR_relaxed_block_layout, which Vulkan has from 1.1 on. */
    WHORL_RELAX_BLOCK_LAYOUT = 1 << 1,
    /* The layouts of VK_KHR_uniform_buffer_standard_layout. */
    WHORL_UNIFORM_BUFFER_STANDARD_LAYOUT = 1 << 2,
    /* The layouts of VK_EXT_scalar_block_layout, for buffers and push constants, and for Workgroup blocks. */
    WHORL_SCALAR_BLOCK_LAYOUT = 1 << 3,
    WHORL_WORKGROUP_SCALAR_BLOCK_LAYOUT = 1 << 4,
    /* Offsets and strides are not checked. */
    WHORL_SKIP_BLOCK_LAYOUT = 1 << 5,
    /* A struct may be stored through a pointer to another with the same members and layout. */
    WHORL_RELAX_STRUCT_STORE = 1 << 6,
    /* What Vulkan allows only with a feature: LocalSizeId, the Offset image operand outside gathers, and bit
     * instructions on a Base that is not 32 bits wide. */
    WHORL_ALLOW_LOCALSIZEID = 1 << 7,
    WHORL_ALLOW_OFFSET_TEXTURE_OPERAND = 1 << 8,
    WHORL_ALLOW_VULKAN_32_BIT_BITWISE = 1 << 9,
    /* What an HLSL compiler writes before it legalizes a module. It implies WHORL_RELAX_LOGICAL_POINTER. */
    WHORL_BEFORE_HLSL_LEGALIZATION = 1 << 10,
    /* The one that tightens: also the rules of the specification that spirv-val does not apply. */
    WHORL_PEDANTIC = 1 << 11,
    /* Sets aside max_id_bound, which cannot say UINT32_MAX. */
    WHORL_ANY_ID_BOUND = 1 << 12,
} WhorlValidateFlag;

/* In a field that sets a limit, where 0 stands for the default: a limit of 0. */
#define WHORL_LIMIT_ZERO UINT32_MAX

typedef struct WhorlValidateOptions {
    size_t size;
    WhorlEnv env;
    uint32_t flags; /* Of WhorlValidateFlag. */

    /* SPIR-V's universal limits, with their defaults. */
    uint32_t max_struct_members;             /* 16383 */
    uint32_t max_struct_depth;               /* 255 */
    uint32_t max_local_variables;            /* 524287 */
    uint32_t max_global_variables;           /* 65535 */
    uint32_t max_switch_branches;            /* 16383 */
    uint32_t max_function_args;              /* 255 */
    uint32_t max_control_flow_nesting_depth; /* 1023 */
    uint32_t max_access_chain_indexes;       /* 255 */
    uint32_t max_id_bound;                   /* 4194303 */
} WhorlValidateOptions;

/* Returns WHORL_OK for a valid module. For one that breaks a rule it returns WHORL_INVALID, and leaves in the context
 * each error that does not follow from another. Threads may validate one module at once, each with its own context. */
WHORL_API WhorlStatus whorl_validate(WhorlContext *context, const WhorlModule *module,
                                     const WhorlValidateOptions *options);

#ifdef __cplusplus
}
#endif

#endif
