/* The least program that reflects: prints how many entry points the binary on its standard input has. */
#include <whorl/convert.h>
#include <whorl/reflect.h>

#include <stdio.h>

int main(void)
{
    static uint32_t words[1 << 16];
    WhorlInput input = {words, fread(words, 1, sizeof words, stdin), "<stdin>"};
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = NULL;
    WhorlReflection *reflection = NULL;
    if (!context || whorl_read_binary(context, input, NULL, &module) != WHORL_OK ||
        whorl_reflect(context, module, &reflection) != WHORL_OK)
        return 1;
    printf("%u\n", reflection->entry_point_count);
    whorl_reflection_free(reflection);
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
