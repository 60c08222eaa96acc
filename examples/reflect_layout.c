/* Prints what a Vulkan program needs for a shader's pipeline layout: its descriptor bindings and push constant ranges.
 *
 *     reflect_layout shader.spv
 */
#include "files.h"

#include <whorl/reflect.h>

static void print_members(const WhorlStruct *block)
{
    for (uint32_t i = 0; block && i < block->member_count; i++)
        printf("    offset %llu: %s\n", (unsigned long long)block->members[i]->offset, block->members[i]->type);
}

int main(int count, char **arguments)
{
    WhorlContext *context = count == 2 ? whorl_context_new(NULL) : NULL;
    if (!context) {
        fputs("usage: reflect_layout SHADER\n", stderr);
        return 2;
    }
    WhorlModule *module = load_module(context, arguments[1]);
    WhorlReflection *reflection = NULL;
    require(context, whorl_reflect(context, module, &reflection));
    whorl_module_free(module);

    /* These are the fields of a VkDescriptorSetLayoutBinding, with Vulkan's own values. */
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const WhorlVariable *resource = reflection->resources[i];
        printf("set %u, binding %u: %s, descriptor type %u, count %u, stages 0x%x\n", resource->set, resource->binding,
               resource->name, (unsigned)resource->descriptor_type, resource->descriptor_count, resource->stages);
        print_members(resource->structure);
    }
    for (uint32_t i = 0; i < reflection->push_constant_count; i++) {
        const WhorlVariable *block = reflection->push_constants[i];
        printf("push constants: %llu bytes, stages 0x%x\n", (unsigned long long)block->size, block->stages);
        print_members(block->structure);
    }
    whorl_reflection_free(reflection);
    whorl_context_free(context);
    return 0;
}
