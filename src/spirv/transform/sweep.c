/* Dropping dead definitions, and with them the names and decorations that refer to them. The passes that
 * delete share this: they mark ids, and one walk copies the runs of instructions between the dead ones. */
#include "spirv/transform/sweep.h"

#include "spirv/builder/builder.h"
#include "spirv/grammar/sections.h"
#include "spirv/module/copy.h"

static bool is_dead(const Module *module, const uint64_t *dead, Id id)
{
    return bits_has(dead, id_slot(module, id));
}

/* The id with which the instruction lives and dies, or 0. */
static Id subject_of(Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    bool is_about_first = opcode == OpName || opcode == OpMemberName || opcode == OpTypeForwardPointer ||
                          inst_entry(inst)->inst_class == ClassAnnotation;
    return is_about_first ? inst[Name_Target] : inst_result(inst);
}

static void copy_group_use(ModuleCopy *copy, const uint64_t *dead, Inst inst)
{
    uint32_t step = inst_group_target_words(inst), start = copy->words.count;
    vec_append(copy->arena, &copy->words, inst, GroupDecorate_Targets);
    for (uint32_t i = GroupDecorate_Targets; i < inst_size(inst); i += step) {
        if (!is_dead(copy->from, dead, inst[i]))
            vec_append(copy->arena, &copy->words, inst + i, step);
    }
    copy->words.items[start] = inst_header(inst_opcode(inst), copy->words.count - start);
}

Module *sweep(Job *job, const Module *module, const uint64_t *dead, bool (*drops)(const void *data, Inst inst),
              const void *data)
{
    ModuleCopy copy = module_copy_begin(job, module);
    Inst run = module_begin(module);
    bool goes = false, in_dead_function = false;
    EACH_INST(inst, module) {
        Opcode opcode = inst_opcode(inst);
        if (!opcode_is_continuation(opcode))
            goes = in_dead_function || is_dead(module, dead, subject_of(inst)) || drops(data, inst);
        in_dead_function = goes && (in_dead_function ? opcode != OpFunctionEnd : opcode == OpFunction);
        if (!goes && !inst_group_target_words(inst))
            continue;
        module_copy_run(&copy, run, inst);
        run = inst_next(inst);
        if (!goes)
            copy_group_use(&copy, dead, inst);
    }
    module_copy_run(&copy, run, module_end(module));
    return module_copy_end(&copy);
}

void require_known_operands(Job *job, const Module *module, const char *pass)
{
    const uint8_t *unknown = memchr(module->kinds, KindUnknown, module->word_count);
    if (!unknown)
        return;
    Inst inst = module_begin(module);
    while (inst_next(inst) <= module->words + (unknown - module->kinds))
        inst = inst_next(inst);
    Str set = inst_string(id_def(module, inst[ExtInst_Set]), ExtInstImport_Name);
    fail_unsupported(job, module_place(module, inst),
                     "%s: whorl has no grammar of the set \"%.*s\", so %s cannot tell its ids from its numbers",
                     inst_name(inst), STR_ARG(set), pass);
}
