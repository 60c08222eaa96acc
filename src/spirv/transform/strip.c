/* Drops debug information. Strings and the instructions of the debug sets are presumed dead, and come back to life if
 * an instruction that stays uses them, as DebugPrintf uses its format. */
#include "spirv/transform/passes.h"
#include "spirv/transform/sweep.h"

typedef struct Stripper {
    Arena *arena;
    const Module *module;
    uint64_t *dead;
    Words revived;
    bool keeps_non_semantic;
} Stripper;

static bool is_debug_definition(const Module *module, Inst inst)
{
    if (opcode_is_extended(inst_opcode(inst)))
        return set_is_debug(id_set(module, inst[ExtInst_Set]));
    return inst_opcode(inst) == OpString ||
           (inst_opcode(inst) == OpExtInstImport && set_is_debug(id_set(module, inst_result(inst))));
}

static bool drops(const void *data, Inst inst)
{
    const Stripper *s = data;
    if (inst_opcode(inst) == OpExtension)
        return !s->keeps_non_semantic && str_is(inst_string(inst, Extension_Name), "SPV_KHR_non_semantic_info");
    return inst_entry(inst)->inst_class == ClassDebug && inst_opcode(inst) != OpString;
}

/* A word of an unknown set may be an id, so it counts as one. */
static void revive_operands(Stripper *s, Inst inst)
{
    const uint8_t *kinds = inst_kinds(s->module, inst);
    for (uint32_t i = inst_first_operand(inst); i < inst_size(inst); i++) {
        if (kinds[i] != KindIdRef && kinds[i] != KindUnknown)
            continue;
        uint32_t slot = id_slot(s->module, inst[i]);
        if (bits_has(s->dead, slot)) {
            bits_remove(s->dead, slot);
            vec_push(s->arena, &s->revived, inst[i]);
        }
    }
}

Module *strip_debug(Job *job, const Module *module)
{
    Stripper s = {.arena = job->arena, .module = module, .dead = bits_new(job->arena, module->slot_count)};
    VEC(Inst) users = {0};
    EACH_INST(inst, module) {
        if (is_debug_definition(module, inst))
            bits_add(s.dead, id_slot(module, inst_result(inst)));
        else if (opcode_is_extended(inst_opcode(inst)))
            vec_push(s.arena, &users, inst);
    }
    VEC_EACH(const Inst, user, &users)
        revive_operands(&s, *user);
    while (s.revived.count)
        revive_operands(&s, id_def(module, vec_pop(&s.revived)));
    EACH_GLOBAL(inst, module) {
        s.keeps_non_semantic |= inst_opcode(inst) == OpExtInstImport &&
                                !bits_has(s.dead, id_slot(module, inst_result(inst))) &&
                                str_starts_with(inst_string(inst, ExtInstImport_Name), "NonSemantic.");
    }
    return sweep(job, module, s.dead, drops, &s);
}
