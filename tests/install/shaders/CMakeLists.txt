# A user's program with embedded shaders. The project's own tests build it too.
add_executable(user-shaders main.c)
whorl_add_shaders(user-shaders SOURCES store.comp DEFINITIONS OFFSET=34 INCLUDE_DIRECTORIES include)
whorl_add_shaders(user-shaders SOURCES tint.frag.hlsl TARGET_ENV vulkan1.3 PASSES -Os --strip-debug)
