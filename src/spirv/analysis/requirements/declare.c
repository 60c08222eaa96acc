/* Copies a module with the version, capabilities and extensions that choose.c has chosen. */
#include "spirv/analysis/requirements.h"

#include "spirv/module/copy.h"

bool extension_can_be_inferred(const Entry *extension)
{
    return extension && (!(extension->flags & ENTRY_UNLISTED) || extension->value == SPV_KHR_non_semantic_info ||
                         set_of_import(entry_str(extension)) != KindUnknown);
}

static void declare_capabilities(ModuleCopy *copy, const CapabilityBits *capabilities)
{
    EACH_ENTRY(entry, KindCapability) {
        if (bits_has(capabilities->bits, entry_index(entry))) {
            vec_push(copy->arena, &copy->words, inst_header(OpCapability, Capability_Capability + 1));
            vec_push(copy->arena, &copy->words, entry->value);
        }
    }
}

static void declare_extensions(ModuleCopy *copy, const ExtensionBits *extensions)
{
    EACH_ENTRY(entry, KindExtension) {
        if (bits_has(extensions->bits, entry->value)) {
            Str name = entry_str(entry);
            vec_push(copy->arena, &copy->words, inst_header(OpExtension, Extension_Name + string_words(name)));
            words_push_string(copy->arena, &copy->words, name);
        }
    }
}

Module *module_with_requirements(Job *job, const Module *module, const Requirements *requirements, bool keep_declared)
{
    ModuleCopy copy = module_copy_begin(job, module);
    Requirements missing = *requirements;
    copy.words.items[HEADER_VERSION] = requirements->version;

    Inst inst = module_begin(module), end = module_end(module);
    for (; inst < end && (inst_opcode(inst) == OpCapability || inst_opcode(inst) == OpConditionalCapabilityINTEL);
         inst = inst_next(inst)) {
        if (inst_opcode(inst) != OpCapability || !keep_declared)
            continue;
        bits_remove(missing.capabilities.bits, entry_index(inst_declared_entry(inst)));
        module_copy_run(&copy, inst, inst_next(inst));
    }
    declare_capabilities(&copy, &missing.capabilities);
    /* spirv-val wants these after the capability that allows them. */
    EACH_INST_IN(conditional, module_begin(module), inst)
        if (inst_opcode(conditional) == OpConditionalCapabilityINTEL)
            module_copy_run(&copy, conditional, inst_next(conditional));
    for (; inst < end && inst_opcode(inst) == OpExtension; inst = inst_next(inst)) {
        const Entry *known = inst_declared_entry(inst);
        if (extension_can_be_inferred(known) && !keep_declared)
            continue;
        if (known)
            bits_remove(missing.extensions.bits, known->value);
        module_copy_run(&copy, inst, inst_next(inst));
    }
    declare_extensions(&copy, &missing.extensions);
    module_copy_run(&copy, inst, end);
    return module_copy_end(&copy);
}
