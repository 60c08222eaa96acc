/* Prints what a Vulkan program needs for a pipeline's layout: its descriptor bindings and push constant ranges.
 *
 *     reflect_layout mesh.vert.spv mesh.frag.spv
 */
#include "files.h"

#include <whorl/reflect.h>

enum { MAX_STAGES = 16 };

static void print_members(const WhorlStruct *block)
{
    for (uint32_t i = 0; block && i < block->member_count; i++)
        printf("    offset %llu: %s\n", (unsigned long long)block->members[i]->offset, block->members[i]->type);
}

int main(int count, char **arguments)
{
    WhorlContext *context = count >= 2 && count <= MAX_STAGES + 1 ? whorl_context_new(NULL) : NULL;
    if (!context) {
        fputs("usage: reflect_layout SHADER...\n", stderr);
        return 2;
    }
    WhorlModule *modules[MAX_STAGES];
    size_t stage_count = (size_t)count - 1;
    for (size_t i = 0; i < stage_count; i++)
        modules[i] = load_module(context, arguments[i + 1]);
    WhorlReflection *reflection = NULL;
    require(context, whorl_reflect_pipeline(context, (const WhorlModule *const *)modules, stage_count, &reflection));
    for (size_t i = 0; i < stage_count; i++)
        whorl_module_free(modules[i]);

    /* These are the fields of a VkDescriptorSetLayoutBinding, with Vulkan's own values. */
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const WhorlVariable *resource = reflection->resources[i];
        printf("set %u, binding %u: %s, descriptor type %u, count %u, stages 0x%x\n", resource->set, resource->binding,
               resource->name, (unsigned)resource->descriptor_type, resource->descriptor_count, resource->stages);
        print_members(resource->structure);
    }
    for (uint32_t i = 0; i < reflection->push_range_count; i++) {
        const WhorlPushRange *range = reflection->push_ranges[i];
        printf("push constants: offset %u, %u bytes, stages 0x%x\n", range->offset, range->size, range->stages);
    }
    whorl_reflection_free(reflection);
    whorl_context_free(context);
    return 0;
}
