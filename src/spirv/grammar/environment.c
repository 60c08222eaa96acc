/* The table of target environments, and which entries of the grammar each allows. */
#include "spirv/grammar/environment.h"

static const Environment environments[ENVIRONMENT_COUNT] = {
    [WHORL_ENV_DEFAULT] = {"", CLIENT_NONE, 0, LATEST_MINOR_VERSION},
    [WHORL_ENV_SPIRV_1_0] = {"spv1.0", CLIENT_NONE, 0, 0},
    [WHORL_ENV_SPIRV_1_1] = {"spv1.1", CLIENT_NONE, 0, 1},
    [WHORL_ENV_SPIRV_1_2] = {"spv1.2", CLIENT_NONE, 0, 2},
    [WHORL_ENV_SPIRV_1_3] = {"spv1.3", CLIENT_NONE, 0, 3},
    [WHORL_ENV_SPIRV_1_4] = {"spv1.4", CLIENT_NONE, 0, 4},
    [WHORL_ENV_SPIRV_1_5] = {"spv1.5", CLIENT_NONE, 0, 5},
    [WHORL_ENV_SPIRV_1_6] = {"spv1.6", CLIENT_NONE, 0, 6},
    [WHORL_ENV_VULKAN_1_0] = {"vulkan1.0", CLIENT_VULKAN, 10, 0},
    [WHORL_ENV_VULKAN_1_1] = {"vulkan1.1", CLIENT_VULKAN, 11, 3},
    [WHORL_ENV_VULKAN_1_1_SPIRV_1_4] = {"vulkan1.1spv1.4", CLIENT_VULKAN, 11, 4},
    [WHORL_ENV_VULKAN_1_2] = {"vulkan1.2", CLIENT_VULKAN, 12, 5},
    [WHORL_ENV_VULKAN_1_3] = {"vulkan1.3", CLIENT_VULKAN, 13, 6},
    [WHORL_ENV_VULKAN_1_4] = {"vulkan1.4", CLIENT_VULKAN, 14, 6},
    [WHORL_ENV_OPENCL_1_2] = {"opencl1.2", CLIENT_OPENCL, 12, 0},
    [WHORL_ENV_OPENCL_1_2_EMBEDDED] = {"opencl1.2embedded", CLIENT_OPENCL, 12, 0, .embedded = true},
    [WHORL_ENV_OPENCL_2_0] = {"opencl2.0", CLIENT_OPENCL, 20, 0},
    [WHORL_ENV_OPENCL_2_0_EMBEDDED] = {"opencl2.0embedded", CLIENT_OPENCL, 20, 0, .embedded = true},
    [WHORL_ENV_OPENCL_2_1] = {"opencl2.1", CLIENT_OPENCL, 21, 0},
    [WHORL_ENV_OPENCL_2_1_EMBEDDED] = {"opencl2.1embedded", CLIENT_OPENCL, 21, 0, .embedded = true},
    [WHORL_ENV_OPENCL_2_2] = {"opencl2.2", CLIENT_OPENCL, 22, 2},
    [WHORL_ENV_OPENCL_2_2_EMBEDDED] = {"opencl2.2embedded", CLIENT_OPENCL, 22, 2, .embedded = true},
    /* An OpenCL 3.0 device reports the versions that it takes, so none is ruled out. */
    [WHORL_ENV_OPENCL_3_0] = {"opencl3.0", CLIENT_OPENCL, 30, LATEST_MINOR_VERSION},
    [WHORL_ENV_OPENGL_4_0] = {"opengl4.0", CLIENT_OPENGL, 40, 0},
    [WHORL_ENV_OPENGL_4_1] = {"opengl4.1", CLIENT_OPENGL, 41, 0},
    [WHORL_ENV_OPENGL_4_2] = {"opengl4.2", CLIENT_OPENGL, 42, 0},
    [WHORL_ENV_OPENGL_4_3] = {"opengl4.3", CLIENT_OPENGL, 43, 0},
    [WHORL_ENV_OPENGL_4_5] = {"opengl4.5", CLIENT_OPENGL, 45, 0},
};

const Environment *environment_of(WhorlEnv env)
{
    return &environments[(unsigned)env < ENVIRONMENT_COUNT ? env : WHORL_ENV_DEFAULT];
}

bool whorl_env_from_name(const char *name, WhorlEnv *env)
{
    for (int i = WHORL_ENV_DEFAULT + 1; i < ENVIRONMENT_COUNT; i++) {
        if (strcmp(name, environments[i].name) == 0) {
            *env = (WhorlEnv)i;
            return true;
        }
    }
    return false;
}

const char *whorl_env_name(WhorlEnv env)
{
    const char *name = environment_of(env)->name;
    return *name ? name : NULL;
}

uint32_t whorl_env_spirv_version(WhorlEnv env)
{
    return WHORL_SPIRV_VERSION(1, environment_of(env)->spirv_minor);
}

const Enabler *environment_enabler(WhorlEnv env, const Entry *entry, size_t index)
{
    const Environment *environment = environment_of(env);
    uint32_t number = (uint32_t)(entry - grammar_entries), low = 0, high = grammar_enabler_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (grammar_enablers[middle].entry < number)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < grammar_enabler_count && grammar_enablers[low].entry == number; low++) {
        const Enabler *enabler = &grammar_enablers[low];
        if (enabler->client == environment->client && enabler->client_version <= environment->client_version &&
            index-- == 0)
            return enabler;
    }
    return NULL;
}

static bool allows_any(WhorlEnv env, Kind kind, Span list)
{
    for (uint32_t i = 0; i < list.count; i++) {
        if (environment_allows(env, entry_by_value(kind, entry_list(list)[i])))
            return true;
    }
    return false;
}

/* What came with a capability's extension often names no extension itself. */
static bool comes_with_capability(WhorlEnv env, const Entry *entry)
{
    for (uint32_t i = 0; i < entry->capabilities.count && entry->extensions.count == 0; i++) {
        const Entry *capability = entry_by_value(KindCapability, entry_list(entry->capabilities)[i]);
        if (capability->min_version >= entry->min_version && environment_allows(env, capability))
            return true;
    }
    return false;
}

bool environment_allows(WhorlEnv env, const Entry *entry)
{
    const Environment *environment = environment_of(env);
    bool has_list = environment->client == CLIENT_VULKAN || environment->client == CLIENT_OPENCL;
    if (entry->kind == KindExtension)
        return !has_list || environment_enabler(env, entry, 0);
    if ((entry->kind == KindGLSL && environment->client == CLIENT_OPENCL) ||
        (entry->kind == KindOpenCL && environment->client == CLIENT_VULKAN))
        return false;
    bool exists = entry->min_version <= environment->spirv_minor || allows_any(env, KindExtension, entry->extensions);
    if (entry->kind == KindCapability)
        return exists && (!has_list || environment_enabler(env, entry, 0));
    if (!exists)
        return comes_with_capability(env, entry);
    return entry->capabilities.count == 0 || allows_any(env, KindCapability, entry->capabilities);
}
