/* Moves a shader's resource to another descriptor set and binding.
 *
 *     rebind_resource shader.spv NAME SET BINDING rebound.spv
 */
#include "files.h"

#include <string.h>
#include <whorl/reflect.h>

static const WhorlVariable *find_resource(const WhorlReflection *reflection, const char *name)
{
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        if (strcmp(reflection->resources[i]->name, name) == 0)
            return reflection->resources[i];
    }
    return NULL;
}

int main(int count, char **arguments)
{
    WhorlContext *context = count == 6 ? whorl_context_new(NULL) : NULL;
    if (!context) {
        fputs("usage: rebind_resource SHADER NAME SET BINDING OUT.spv\n", stderr);
        return 2;
    }
    WhorlModule *module = load_module(context, arguments[1]);
    WhorlReflection *reflection = NULL;
    require(context, whorl_reflect(context, module, &reflection));
    const WhorlVariable *resource = find_resource(reflection, arguments[2]);
    if (!resource || resource->set_word == WHORL_ABSENT || resource->binding_word == WHORL_ABSENT) {
        fprintf(stderr, "%s has no resource named %s with a set and a binding of its own\n", arguments[1],
                arguments[2]);
        exit(1);
    }

    size_t word_count;
    const uint32_t *words = whorl_module_words(module, &word_count);
    uint32_t *copy = malloc(word_count * sizeof *copy);
    require_file(copy != NULL, arguments[1]);
    memcpy(copy, words, word_count * sizeof *copy);
    copy[resource->set_word] = (uint32_t)strtoul(arguments[3], NULL, 10);
    copy[resource->binding_word] = (uint32_t)strtoul(arguments[4], NULL, 10);

    FILE *file = fopen(arguments[5], "wb");
    require_file(file && write_to_file(file, copy, word_count * sizeof *copy) && fclose(file) == 0, arguments[5]);

    free(copy);
    whorl_reflection_free(reflection);
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
