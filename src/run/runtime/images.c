/* Lays out an image's levels, and judges whether its size suits its type. */
#include "run/runtime/images.h"

#include "base/text.h"
#include "spirv/analysis/layout.h"

#include <inttypes.h>

static CpuImageShape lay_out(Job *job, const WhorlImage *image, uint32_t format, const char *name, Place place)
{
    CpuImageShape shape = {{MAX(image->extent[0], 1), MAX(image->extent[1], 1), MAX(image->extent[2], 1)},
                           MAX(image->layers, 1),
                           MAX(image->levels, 1),
                           MAX(image->samples, 1)};
    uint32_t longest = MAX(MAX(shape.extent[0], shape.extent[1]), shape.extent[2]);
    uint32_t most_levels = MIN(32 - (uint32_t)__builtin_clz(longest), CPU_MAX_LEVELS);
    if (shape.levels > most_levels)
        fail_with(job, WHORL_MISUSE, place, "%s has %u levels, but its size allows at most %u", name, shape.levels,
                  most_levels);
    uint64_t total = 0;
    for (uint32_t level = 0; level < shape.levels; level++) {
        uint64_t texels = layout_times(shape.layers, shape.samples);
        for (uint32_t axis = 0; axis < COUNT_OF(shape.extent); axis++)
            texels = layout_times(texels, level_extent(&shape, level, axis));
        shape.starts[level] = (uint32_t)total;
        total += texels;
        if (total > WHORL_MAX_SMALL_BUFFER / texel_formats[format].about.size)
            fail_with(job, WHORL_TOO_LARGE, place, "%s takes 2 GiB or more, which is past the limit", name);
    }
    shape.texel_count = (uint32_t)total;
    return shape;
}

WhorlStatus whorl_image_size(WhorlContext *context, const WhorlImage *image, size_t *size)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        uint32_t format = format_named(&job, image->format);
        const char *name = arena_format(job.arena, "the image at %u.%u", image->set, image->binding);
        *size = (size_t)lay_out(&job, image, format, name, NOWHERE).texel_count * texel_formats[format].about.size;
    }
    return job_end(&job);
}

static void put_count(Text *text, uint32_t count, const char *what)
{
    if (count > 1)
        put_format(text, ", %u %s", count, what);
}

const char *describe_shape(Arena *arena, CpuImageType type, const CpuImageShape *shape)
{
    Text text = text_in(arena);
    for (uint32_t axis = 0; axis < COUNT_OF(shape->extent); axis++)
        if (axis < image_axes(type) || shape->extent[axis] > 1 || shape->extent[2] > 1)
            put_format(&text, axis ? "x%u" : "%u", shape->extent[axis]);
    put_count(&text, shape->layers, "layers");
    put_count(&text, shape->levels, "levels");
    put_count(&text, shape->samples, "samples");
    return text_str(&text).data;
}

/* What the module says of the image that the shape contradicts, or NULL. */
static const char *contradiction(CpuImageType type, const CpuImageShape *shape)
{
    for (uint32_t axis = image_axes(type); axis < COUNT_OF(shape->extent); axis++)
        if (shape->extent[axis] > 1)
            return image_axes(type) == 1 ? "has one dimension" : "has two dimensions";
    if (type.dim == DimCube && (shape->extent[0] != shape->extent[1] || shape->layers % CUBE_FACES))
        return "is a cube, of square faces in six layers";
    if (!type.arrayed && shape->layers > (type.dim == DimCube ? CUBE_FACES : 1))
        return "is no array";
    if (shape->levels > 1 && (type.dim == DimBuffer || type.multisampled))
        return "has one level";
    return shape->samples > 1 && !type.multisampled ? "is not multisampled" : NULL;
}

CpuImageShape image_shape_for(Job *job, ImageBinding binding)
{
    const WhorlImage *image = binding.image;
    const WhorlTexelFormat *format = &texel_formats[binding.type.format].about;
    if (!image)
        fail_with(job, WHORL_MISUSE, binding.place, "the size of %s is not given", binding.name);
    if (image->format && format_named(job, image->format) != binding.type.format)
        fail_with(job, WHORL_MISUSE, binding.place, "%s has the format %s, but the kernel was compiled for %s",
                  binding.name, image->format, format->name);
    CpuImageShape shape = lay_out(job, image, binding.type.format, binding.name, binding.place);
    const char *stated = contradiction(binding.type, &shape), *size = describe_shape(job->arena, binding.type, &shape);
    if (stated)
        fail_with(job, WHORL_MISUSE, binding.place, "%s %s, so it cannot be %s", binding.name, stated, size);
    if (binding.type.dim != DimBuffer &&
        MAX(MAX(shape.extent[0], shape.extent[1]), MAX(shape.extent[2], shape.layers)) > WHORL_MAX_IMAGE_SIDE)
        fail_with(job, WHORL_TOO_LARGE, binding.place, "%s is %s, but no side may be longer than %u", binding.name,
                  size, WHORL_MAX_IMAGE_SIDE);
    if (binding.size / format->size < shape.texel_count)
        fail_with(job, WHORL_MISUSE, binding.place, "%s has %zu bytes, but needs %" PRIu64 " for %s of %s",
                  binding.name, binding.size, (uint64_t)shape.texel_count * format->size, size, format->name);
    return shape;
}
