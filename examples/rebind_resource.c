/* Moves a shader's resource to another descriptor set and binding.
 *
 *     rebind_resource shader.spv NAME SET BINDING rebound.spv
 */
#include "files.h"

#include <string.h>
#include <whorl/build.h>
#include <whorl/reflect.h>

static WhorlId find_resource(WhorlContext *context, const WhorlModule *module, const char *name)
{
    WhorlReflection *reflection = NULL;
    require(context, whorl_reflect(context, module, &reflection));
    WhorlId id = 0;
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        if (strcmp(reflection->resources[i]->name, name) == 0)
            id = reflection->resources[i]->id;
    }
    whorl_reflection_free(reflection);
    return id;
}

int main(int count, char **arguments)
{
    WhorlContext *context = count == 6 ? whorl_context_new(NULL) : NULL;
    if (!context) {
        fputs("usage: rebind_resource SHADER NAME SET BINDING OUT.spv\n", stderr);
        return 2;
    }
    WhorlModule *module = load_module(context, arguments[1]), *rebound = NULL;
    WhorlId resource = find_resource(context, module, arguments[2]);
    if (!resource) {
        fprintf(stderr, "%s has no resource named %s\n", arguments[1], arguments[2]);
        exit(1);
    }
    uint32_t set = (uint32_t)strtoul(arguments[3], NULL, 10), binding = (uint32_t)strtoul(arguments[4], NULL, 10);

    WhorlBuilder *b = whorl_builder_from_module(context, module);
    whorl_set_decoration(b, resource, WHORL_NO_MEMBER, WhorlDecorationDescriptorSet, &set, 1);
    whorl_set_decoration(b, resource, WHORL_NO_MEMBER, WhorlDecorationBinding, &binding, 1);
    WhorlFinishOptions options = {.size = sizeof options, .as_built = true};
    require(context, whorl_builder_finish(b, &options, &rebound));
    save_module(context, rebound, arguments[5]);

    whorl_builder_free(b);
    whorl_module_free(rebound);
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
