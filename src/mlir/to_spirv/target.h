/* The target that ops are converted for: what the nearest spirv.target_env allows. */
#ifndef WHORL_MLIR_TO_SPIRV_TARGET_H
#define WHORL_MLIR_TO_SPIRV_TARGET_H

#include "mlir/tree/tree.h"
#include "spirv/analysis/requirements.h"

#define TARGET_ENV "spirv.target_env"
#define ENTRY_POINT_ABI "spirv.entry_point_abi"
#define INTERFACE_VAR_ABI "spirv.interface_var_abi"

typedef struct SpirvTarget {
    const MlirAttr *attr; /* NULL if there is none, and then all is allowed. */
    Requirements limits;  /* With the capabilities that those listed imply. */
    bool is_kernel;       /* OpenCL.std and physical addresses, not GLSL.std.450 and logical ones. */
} SpirvTarget;

/* The spirv.target_env of the op or of the nearest around it, or NULL. */
const MlirAttr *spirv_target_attr(const MlirOp *op);
/* The environment's client, if it has one, says whether the target is a kernel. */
SpirvTarget spirv_target_of(const MlirAttr *attr, WhorlEnv env);

static inline bool spirv_target_lists(const SpirvTarget *target, uint32_t capability)
{
    return capability_bits_has(&target->limits.capabilities, capability);
}

static inline bool spirv_target_allows(const SpirvTarget *target, uint32_t capability)
{
    return !target->attr || spirv_target_lists(target, capability);
}

static inline uint32_t spirv_index_width(const SpirvTarget *target)
{
    return target->is_kernel && spirv_target_allows(target, CapabilityInt64) ? 64 : 32;
}

/* Appends a spirv.ExecutionMode to the function's module. */
void spirv_add_execution_mode(MlirTree *tree, MlirOp *function, uint32_t mode, const uint32_t *values, uint32_t count);
/* Makes entry points of a spirv.module's functions that have ABI attributes. Returns whether there were any. */
bool spirv_lower_abi(MlirTree *tree, MlirOp *module, const SpirvTarget *target);

#endif
