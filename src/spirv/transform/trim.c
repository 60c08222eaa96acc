/* Drops the capabilities and extensions that a module declares and does not need. Unlike inference it adds none.
 *
 * Each one that is declared asks something of the device, and what was needed before optimizing may no longer be. The
 * pass infers the requirements, and keeps the result if it is a subset of what the module declares. */
#include "spirv/analysis/requirements.h"
#include "spirv/module/copy.h"
#include "spirv/transform/passes.h"

/* Inference may meet a requirement with another capability than the module's author chose. If it would add
 * any, the module stays as it is. */
Module *trim_capabilities(Job *job, const Module *module)
{
    CapabilityBits declared = {0};
    ExtensionBits extensions = {0};
    EACH_GLOBAL(inst, module) {
        const Entry *entry = inst_declared_entry(inst);
        if (entry && entry->kind == KindCapability) {
            bits_add(declared.bits, entry_index(entry));
            capability_bits_add_implied(&declared, entry->value);
        } else if (entry) {
            bits_add(extensions.bits, entry->value);
        }
    }
    Requirements needed = infer_requirements(job, module, &(InferTarget){0});
    bool adds = needed.version != module->version;
    for (size_t word = 0; word < COUNT_OF(declared.bits); word++)
        adds |= (needed.capabilities.bits[word] & ~declared.bits[word]) != 0;
    for (size_t word = 0; word < COUNT_OF(extensions.bits); word++)
        adds |= (needed.extensions.bits[word] & ~extensions.bits[word]) != 0;
    return adds ? module_copy_whole(job, module) : module_with_requirements(job, module, &needed, false);
}
