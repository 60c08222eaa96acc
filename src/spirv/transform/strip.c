/* Drops debug information, or whatever is non-semantic.
 *
 * What is stripped is presumed dead, and so are the strings, constants and types that it leads to. They come back to
 * life if an instruction that stays uses them, as DebugPrintf uses its format. */
#include "spirv/transform/passes.h"
#include "spirv/transform/sweep.h"

typedef struct Stripper {
    Arena *arena;
    const Module *module;
    bool strips_debug; /* Or else what is non-semantic. */
    uint64_t *dead;
    Words pending;
    bool keeps_non_semantic, keeps_string_decorations;
} Stripper;

static bool is_non_semantic(const Module *module, Id import)
{
    Inst inst = id_def(module, import);
    return inst_opcode(inst) == OpExtInstImport &&
           str_starts_with(inst_string(inst, ExtInstImport_Name), "NonSemantic.");
}

static bool is_stripped_definition(const Stripper *s, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (!opcode_is_extended(opcode) && opcode != OpExtInstImport)
        return s->strips_debug && opcode == OpString;
    Id import = opcode == OpExtInstImport ? inst_result(inst) : inst[ExtInst_Set];
    return s->strips_debug ? set_is_debug(id_set(s->module, import)) : is_non_semantic(s->module, import);
}

/* HLSL's semantics, types and counters, which only reflection reads. */
static bool is_for_reflection(Inst inst)
{
    bool is_of_member = inst_opcode(inst) == OpMemberDecorateString;
    if (!is_of_member && inst_opcode(inst) != OpDecorateString && inst_opcode(inst) != OpDecorateId)
        return false;
    uint32_t decoration = inst[Decorate_Decoration + is_of_member];
    return decoration == DecorationUserSemantic || decoration == DecorationUserTypeGOOGLE ||
           decoration == DecorationCounterBuffer;
}

static bool drops_extension(const Stripper *s, Str name)
{
    if (str_is(name, "SPV_KHR_non_semantic_info") || str_is(name, "SPV_KHR_relaxed_extended_instruction"))
        return !s->keeps_non_semantic;
    return !s->strips_debug &&
           (str_is(name, "SPV_GOOGLE_user_type") || str_is(name, "SPV_GOOGLE_hlsl_functionality1") ||
            (str_is(name, "SPV_GOOGLE_decorate_string") && !s->keeps_string_decorations));
}

static bool drops(const void *data, Inst inst)
{
    const Stripper *s = data;
    if (inst_opcode(inst) == OpExtension)
        return drops_extension(s, inst_string(inst, Extension_Name));
    return s->strips_debug ? inst_entry(inst)->inst_class == ClassDebug && inst_opcode(inst) != OpString
                           : is_for_reflection(inst);
}

static bool may_go_with_user(Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    return opcode == OpString || opcode == OpConstant || opcode == OpConstantTrue || opcode == OpConstantFalse ||
           opcode == OpTypeInt || opcode == OpTypeBool;
}

static void presume_operands_dead(Stripper *s, Inst inst)
{
    EACH_ID_USE(index, s->module, inst) {
        Inst operand = id_def(s->module, inst[index]);
        if (may_go_with_user(operand) && bits_add(s->dead, id_slot(s->module, inst[index])) && inst_type(operand) &&
            may_go_with_user(id_def(s->module, inst_type(operand))))
            bits_add(s->dead, id_slot(s->module, inst_type(operand)));
    }
}

/* A word of an unknown set may be an id, so it counts as one. */
static void revive_operands(Stripper *s, Inst inst)
{
    const uint8_t *kinds = inst_kinds(s->module, inst);
    for (uint32_t i = 1; i < inst_size(inst); i++) {
        if (!kind_is_id_use((Kind)kinds[i]) && kinds[i] != KindUnknown)
            continue;
        uint32_t slot = id_slot(s->module, inst[i]);
        if (bits_has(s->dead, slot)) {
            bits_remove(s->dead, slot);
            vec_push(s->arena, &s->pending, inst[i]);
        }
    }
}

static Module *strip(Job *job, const Module *module, bool strips_debug)
{
    Stripper s = {job->arena, module, strips_debug, bits_new(job->arena, module->slot_count)};
    EACH_INST(inst, module) {
        if (is_stripped_definition(&s, inst)) {
            bits_add(s.dead, id_slot(module, inst_result(inst)));
            presume_operands_dead(&s, inst);
        }
    }
    EACH_INST(inst, module) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpName || drops(&s, inst) ||
            (inst_result(inst) && bits_has(s.dead, id_slot(module, inst_result(inst)))))
            continue;
        revive_operands(&s, inst);
        s.keeps_string_decorations |= opcode == OpDecorateString || opcode == OpMemberDecorateString;
    }
    while (s.pending.count)
        revive_operands(&s, id_def(module, vec_pop(&s.pending)));
    EACH_GLOBAL(inst, module) {
        s.keeps_non_semantic |= inst_opcode(inst) == OpExtInstImport && is_non_semantic(module, inst_result(inst)) &&
                                !bits_has(s.dead, id_slot(module, inst_result(inst)));
    }
    return sweep(job, module, s.dead, drops, &s);
}

Module *strip_debug(Job *job, const Module *module)
{
    return strip(job, module, true);
}

Module *strip_nonsemantic(Job *job, const Module *module)
{
    return strip(job, module, false);
}
