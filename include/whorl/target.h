/* The environments that a module can be meant for. */
#ifndef WHORL_TARGET_H
#define WHORL_TARGET_H

#include <whorl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A SPIR-V version, as a module's header holds it. */
#define WHORL_SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

/* The values are consecutive, and later releases add to their end. */
typedef enum WhorlEnv {
    WHORL_ENV_DEFAULT = 0, /* The rules of the module's own SPIR-V version, and of no client. */
    WHORL_ENV_SPIRV_1_0,
    WHORL_ENV_SPIRV_1_1,
    WHORL_ENV_SPIRV_1_2,
    WHORL_ENV_SPIRV_1_3,
    WHORL_ENV_SPIRV_1_4,
    WHORL_ENV_SPIRV_1_5,
    WHORL_ENV_SPIRV_1_6,
    WHORL_ENV_VULKAN_1_0,
    WHORL_ENV_VULKAN_1_1,
    WHORL_ENV_VULKAN_1_1_SPIRV_1_4,
    WHORL_ENV_VULKAN_1_2,
    WHORL_ENV_VULKAN_1_3,
    WHORL_ENV_VULKAN_1_4,
    WHORL_ENV_OPENCL_1_2,
    WHORL_ENV_OPENCL_1_2_EMBEDDED,
    WHORL_ENV_OPENCL_2_0,
    WHORL_ENV_OPENCL_2_0_EMBEDDED,
    WHORL_ENV_OPENCL_2_1,
    WHORL_ENV_OPENCL_2_1_EMBEDDED,
    WHORL_ENV_OPENCL_2_2,
    WHORL_ENV_OPENCL_2_2_EMBEDDED,
    WHORL_ENV_OPENCL_3_0,
    WHORL_ENV_OPENGL_4_0,
    WHORL_ENV_OPENGL_4_1,
    WHORL_ENV_OPENGL_4_2,
    WHORL_ENV_OPENGL_4_3,
    WHORL_ENV_OPENGL_4_5,
} WhorlEnv;

/* Finds an environment by its name, such as "vulkan1.3". */
WHORL_API bool whorl_env_from_name(const char *name, WhorlEnv *env);
/* NULL for WHORL_ENV_DEFAULT and past the last environment. */
WHORL_API const char *whorl_env_name(WhorlEnv env);
/* The newest SPIR-V version that the environment takes. */
WHORL_API uint32_t whorl_env_spirv_version(WhorlEnv env);

#ifdef __cplusplus
}
#endif

#endif
