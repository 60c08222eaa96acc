/* A user's program with embedded shaders: it writes the words of the one that its argument names. */
#include "store.comp.h"
#include "tint.frag.hlsl.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    if (count == 2 && arguments[1][0] == 'h')
        return fwrite(tint_frag_hlsl_spv, sizeof tint_frag_hlsl_spv, 1, stdout) != 1;
    return fwrite(store_comp_spv, sizeof store_comp_spv, 1, stdout) != 1;
}
