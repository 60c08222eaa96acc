/* The capabilities that a module may declare in Vulkan and in OpenCL. */
#include "spirv/validate/core/core.h"
#include "spirv/validate/frame.h"

/* The first version of each client that allows a capability with no extension. */
typedef struct Allowance {
    uint32_t capability;
    uint8_t vulkan, opencl; /* 12 for 1.2; 0 for none. */
} Allowance;

#define ALLOW(capability, vulkan, opencl) {Capability##capability, vulkan, opencl},
static const Allowance allowances[] = {
#include "spirv/validate/allowances.def"
};

static bool is_listed(const Checker *c, uint32_t capability)
{
    for (const Allowance *row = allowances; row < allowances + COUNT_OF(allowances); row++) {
        uint32_t since = c->vulkan ? row->vulkan : row->opencl;
        if (row->capability == capability)
            return since && since <= c->env->client_version;
    }
    return false;
}

/* In OpenCL these come with support for images, which a module shows by declaring ImageBasic first. */
static bool awaits_images(const Checker *c, uint32_t capability)
{
    switch (capability) {
    case CapabilityLiteralSampler:
    case CapabilitySampled1D:
    case CapabilityImage1D:
    case CapabilitySampledBuffer:
    case CapabilityImageBuffer:
    case CapabilityImageReadWrite: return c->opencl && !c->core->has_images;
    default: return false;
    }
}

/* By allowances.def, or by an extension that the module declares. */
static bool is_allowed(const Checker *c, const Entry *capability)
{
    /* spirv-val has no list for OpenCL 3.0. */
    if (c->options.env == WHORL_ENV_OPENCL_3_0 && environment_allows(c->options.env, capability))
        return true;
    bool is_missing = awaits_images(c, capability->value) || (c->env->embedded && capability->value == CapabilityInt64);
    return (is_listed(c, capability->value) && !is_missing) || has_enabling_extension(c, capability);
}

static void check_capability(Checker *c, Inst inst)
{
    uint32_t operand = inst_size(inst) - 1;
    const Entry *capability = entry_by_value(KindCapability, inst[operand]);
    bool allowed = is_allowed(c, capability);
    c->core->has_images |= capability->value == CapabilityImageBasic;
    if (allowed && (!is_pedantic(c) || environment_allows(c->options.env, capability)))
        return;
    Text unless = text_in(c->arena);
    if (!allowed && capability->extensions.count) {
        put(&unless, " without the extension ");
        put_choices(&unless, KindExtension, capability->extensions);
    } else if (!allowed && is_listed(c, capability->value) && awaits_images(c, capability->value)) {
        put(&unless, " unless ImageBasic is declared before it");
    }
    reject(c, inst, operand, "%s does not allow the capability %s%s", c->env->name, entry_name(capability),
           text_str(&unless).data);
}

Rule *allowance_rule(const Checker *c, Opcode opcode)
{
    /* spirv-val allows every capability in this one environment. */
    if (c->options.env == WHORL_ENV_VULKAN_1_1_SPIRV_1_4 && !is_pedantic(c))
        return NULL;
    bool declares = opcode == OpCapability || opcode == OpConditionalCapabilityINTEL;
    return declares && (c->vulkan || c->opencl) ? check_capability : NULL;
}
