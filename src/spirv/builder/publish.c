/* Handing a finished module, with its source map, from a job to the caller. */
#include "spirv/builder/publish.h"

InferTarget infer_target_of(Job *job, const WhorlInferOptions *given)
{
    WhorlInferOptions options;
    read_options(job, &options, sizeof options, given);
    InferTarget target = {
        .env = options.env, .raise_version = !options.keep_version, .keep_declared = options.keep_declared};
    if (!options.extensions)
        return target;
    ExtensionBits *allowed = NEW(job->arena, ExtensionBits);
    for (const char *const *name = options.extensions; *name; name++) {
        const Entry *extension = entry_by_name(KindExtension, str_of(*name));
        if (extension)
            bits_add(allowed->bits, extension->value);
    }
    target.allowed = allowed;
    return target;
}

void source_map_detach(Arena *arena, SourceMap *map)
{
    if (map->source.name)
        map->source.name = arena_copy_str(arena, str_of(map->source.name)).data;
    if (map->source.text.data)
        map->source.text = arena_copy_str(arena, map->source.text);
    VEC_EACH(IdOrigin, origin, &map->ids)
        origin->name = arena_copy_str(arena, origin->name);
}

Module *module_publish(Module *module)
{
    source_map_detach(module->arena, &module->map);
    arena_keep(module->arena);
    return module;
}
