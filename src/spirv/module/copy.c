/* Copying runs of words, and with them their entries in the source map. */
#include "spirv/module/copy.h"

ModuleCopy module_copy_begin(Job *job, const Module *from)
{
    enum { SPARE_WORDS = 256 };
    ModuleCopy copy = {.from = from, .arena = arena_new(job)};
    copy.map = (SourceMap){.source = from->map.source, .is_assembly = from->map.is_assembly};
    vec_reserve(copy.arena, &copy.words, from->word_count + SPARE_WORDS);
    vec_append(copy.arena, &copy.words, from->words, HEADER_WORDS);
    vec_append(copy.arena, &copy.map.ids, from->map.ids.items, from->map.ids.count);
    return copy;
}

void module_copy_run(ModuleCopy *copy, Inst begin, Inst end)
{
    const SourceMap *map = &copy->from->map;
    uint32_t first = module_offset(copy->from, begin), last = module_offset(copy->from, end);
    for (; copy->next_origin < map->insts.count && map->insts.items[copy->next_origin].word < last;
         copy->next_origin++) {
        InstOrigin origin = map->insts.items[copy->next_origin];
        if (origin.word >= first)
            vec_push(copy->arena, &copy->map.insts,
                     (InstOrigin){origin.word - first + copy->words.count, origin.offset});
    }
    vec_append(copy->arena, &copy->words, begin, last - first);
}

Module *module_copy_end(ModuleCopy *copy)
{
    return module_from_words(copy->arena, copy->words.items, copy->words.count, &copy->map);
}

Module *module_copy_whole(Job *job, const Module *from)
{
    ModuleCopy copy = module_copy_begin(job, from);
    module_copy_run(&copy, module_begin(from), module_end(from));
    return module_copy_end(&copy);
}
