/* A compiled kernel as a handle, and its parameters. */
#include "run/runtime/runtime.h"

#include "run/compiler/images/formats.h"

static WhorlParameterKind kind_of(const CpuRegion *region)
{
    return region->image.format ? WHORL_PARAMETER_IMAGE : (WhorlParameterKind)region->kind;
}

WhorlKernel *kernel_new(Arena *arena, const CpuDescription *description, CpuCode *code)
{
    WhorlKernel *kernel = NEW(arena, WhorlKernel);
    *kernel = (WhorlKernel){arena, description, code};
    for (uint32_t i = 0; i < description->region_count; i++) {
        const CpuRegion *region = &cpu_regions(description)[i];
        if (region->kind >= CPU_NOTHING)
            continue;
        vec_push(arena, &kernel->parameters,
                 (WhorlParameter){.kind = kind_of(region),
                                  .set = region->set,
                                  .binding = region->binding,
                                  .element = region->element,
                                  .name = cpu_bytes(description, region->name),
                                  .block_name = cpu_bytes(description, region->block_name),
                                  .id = region->id,
                                  .scalar = region->image.format ? texel_formats[region->image.format].about.scalar
                                                                 : (WhorlScalar)region->scalar,
                                  .least_size = region->size,
                                  .address = (uint64_t)i << CPU_OFFSET_BITS,
                                  .required = region->required,
                                  .written = region->written,
                                  .format = whorl_texel_format_name(region->image.format)});
    }
    return kernel;
}

WhorlStatus whorl_kernel_load(WhorlContext *context, const void *description, void (*code)(void), WhorlKernel **kernel)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        Arena *arena = arena_new(&job);
        WhorlKernel *made = kernel_new(arena, upgrade_description(arena, description), (CpuCode *)code);
        arena_keep(made->arena);
        *kernel = made;
    }
    return job_end(&job);
}

void whorl_kernel_free(WhorlKernel *kernel)
{
    if (!kernel)
        return;
    if (kernel->release)
        kernel->release(kernel->owner);
    arena_free(kernel->arena);
}

const WhorlParameter *whorl_kernel_parameter(const WhorlKernel *kernel, size_t index)
{
    return index < kernel->parameters.count ? &kernel->parameters.items[index] : NULL;
}

static const char *describe_binding(Arena *arena, const WhorlParameter *parameter, bool is_opencl)
{
    if (is_opencl)
        return arena_format(arena, "argument %u", parameter->binding);
    if (parameter->kind == WHORL_PARAMETER_PUSH_CONSTANTS)
        return "the push constant block";
    if (parameter->set == WHORL_SET_ADDRESSED)
        return arena_format(arena, "buffer @%u", parameter->binding);
    const char *element = parameter->element ? arena_format(arena, "[%u]", parameter->element) : "";
    return arena_format(arena, "%s %u.%u%s", parameter->kind == WHORL_PARAMETER_IMAGE ? "image" : "buffer",
                        parameter->set, parameter->binding, element);
}

const char *describe_parameter(Arena *arena, const WhorlParameter *parameter, bool is_opencl)
{
    const char *binding = describe_binding(arena, parameter, is_opencl);
    const char *name = *parameter->name ? parameter->name : parameter->block_name;
    return *name ? arena_format(arena, "%s (%s)", binding, name) : binding;
}

static const char *kind_of_variable(const CpuRegion *region)
{
    switch (region->kind) {
    case CPU_WORKGROUP: return "workgroup variable";
    case CPU_PRIVATE: return "variable";
    default: return region->constant ? "constant" : "global variable";
    }
}

const char *describe_region(Arena *arena, const CpuDescription *description, const CpuRegion *region)
{
    const char *name = cpu_bytes(description, region->name ? region->name : region->block_name);
    if (region->kind < CPU_NOTHING) {
        WhorlParameter parameter = {kind_of(region), region->set, region->binding, region->element, name, ""};
        return describe_parameter(arena, &parameter, description->is_opencl);
    }
    const char *kind = kind_of_variable(region);
    return *name ? arena_format(arena, "%s %s", kind, name) : arena_format(arena, "an unnamed %s", kind);
}
