/* Holds a shader that the build compiled, optimized and validated: see whorl_add_shaders in CMakeLists.txt. It needs
 * nothing of whorl when it runs. */
#include "collatz.comp.h"

#include <stdio.h>

int main(void)
{
    /* These are the pCode and the codeSize of a VkShaderModuleCreateInfo. */
    printf("%zu bytes, starting with 0x%08x\n", sizeof collatz_comp_spv, collatz_comp_spv[0]);
    return 0;
}
