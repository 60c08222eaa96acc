/* Numbers ids from 1, in the order in which they first appear, so that the bound, by which a driver sizes its tables,
 * is as low as it can be. One pass over a copy of the words does it, since the module's index says which words are ids.
 */
#include "spirv/module/copy.h"
#include "spirv/transform/passes.h"
#include "spirv/transform/sweep.h"

Module *compact_ids(Job *job, const Module *module)
{
    require_known_operands(job, module, "compacting ids");
    ModuleCopy copy = module_copy_begin(job, module);
    module_copy_run(&copy, module_begin(module), module_end(module));
    Id *numbers = NEW_ARRAY(job->arena, Id, module->slot_count), bound = 1;
    for (uint32_t word = HEADER_WORDS; word < module->word_count; word++) {
        if (!kind_is_id((Kind)module->kinds[word]))
            continue;
        uint32_t slot = id_slot(module, module->words[word]);
        if (slot == 0)
            fail(job, place_of_file(&module->map.source), "%%%u is used but not defined", module->words[word]);
        if (!numbers[slot])
            numbers[slot] = bound++;
        copy.words.items[word] = numbers[slot];
    }
    copy.words.items[HEADER_BOUND] = bound;
    copy.map.ids.count = 0;
    VEC_EACH(const IdOrigin, origin, &module->map.ids) {
        if (numbers[id_slot(module, origin->id)])
            copy.map.ids.items[copy.map.ids.count++] = (IdOrigin){numbers[id_slot(module, origin->id)], origin->name};
    }
    return module_copy_end(&copy);
}
