/* Finding and reading a spirv.target_env. */
#include "mlir/to_spirv/target.h"

/* A gpu.module may list it among its targets. */
static const MlirAttr *own_target(const MlirOp *op)
{
    const MlirAttr *targets = op->code == MLIR_gpu_module ? mlir_get(op, "targets") : NULL;
    for (uint32_t i = 0; mlir_attr_is(targets, MLIR_ATTR_ARRAY) && i < targets->count; i++)
        if (targets->items[i]->kind == MLIR_ATTR_RECORD && str_is(targets->items[i]->text, TARGET_ENV))
            return targets->items[i];
    return mlir_get(op, TARGET_ENV);
}

const MlirAttr *spirv_target_attr(const MlirOp *op)
{
    while (op && !own_target(op))
        op = mlir_parent(op);
    return op ? own_target(op) : NULL;
}

SpirvTarget spirv_target_of(const MlirAttr *attr, WhorlEnv env)
{
    SpirvTarget target = {.attr = attr};
    if (attr) {
        const MlirVce *vce = mlir_entry(attr, "triple")->vce;
        target.limits.version = version_of_minor(vce->minor_version);
        VEC_EACH(const uint32_t, capability, &vce->capabilities) {
            bits_add(target.limits.capabilities.bits, entry_index(entry_by_value(KindCapability, *capability)));
            capability_bits_add_implied(&target.limits.capabilities, *capability);
        }
        /* A module of bare functions is linked before a device sees it. */
        bits_add(target.limits.capabilities.bits, entry_index(entry_by_value(KindCapability, CapabilityLinkage)));
        VEC_EACH(const uint32_t, extension, &vce->extensions)
            bits_add(target.limits.extensions.bits, *extension);
    }
    Client client = environment_of(env)->client;
    target.is_kernel = client == CLIENT_NONE ? spirv_target_lists(&target, CapabilityKernel) : client == CLIENT_OPENCL;
    return target;
}
