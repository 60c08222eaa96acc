/* Merges the types, constants, strings and imported sets that modules declare alike. */
#include "spirv/analysis/types.h"
#include "spirv/transform/link/linker.h"

typedef struct Declared {
    uint32_t index;
    const Unit *last_unit; /* To declare it. */
} Declared;

typedef struct Merger {
    Linker *l;
    StrMap by_key;
    VEC(Declared) declared;
    Words key;
} Merger;

/* A sum, so that order does not count. An id as an operand means nothing to another module, so it matches none. */
static uint64_t print_of_list(const Unit *unit, const AnnotationList *list, uint64_t member)
{
    uint64_t print = 0;
    EACH_ANNOTATION(decoration, list) {
        Opcode opcode = inst_opcode(decoration->inst);
        uint64_t owner = opcode == OpDecorateId || opcode == OpMemberDecorateIdEXT ? unit->first + 1 : 0;
        uint64_t seed = hash_mix(hash_mix(member + 1, decoration->kind), owner);
        print += hash_bytes(seed, decoration->operands, decoration->operand_count * sizeof(uint32_t));
    }
    return print;
}

uint64_t link_decoration_print(const Unit *unit, Id id)
{
    const Annotated *annotated = annotated_id(unit->annotations, id);
    uint64_t print = print_of_list(unit, &annotated->decorations, UINT32_MAX);
    for (uint32_t member = 0; annotated->members && member < type_member_count(unit->module, id); member++)
        print += print_of_list(unit, member_decorations_of(unit->annotations, id, member), (uint64_t)member << 32);
    return print;
}

static bool can_merge(const Unit *unit, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    Opcode next = inst_next(inst) < module_end(unit->module) ? inst_opcode(inst_next(inst)) : OpNop;
    if (next == OpTypeStructContinuedINTEL || next == OpConstantCompositeContinuedINTEL)
        return false;
    return opcode == OpString || opcode == OpExtInstImport || opcode == OpUndef || opcode_is_type(opcode) ||
           (opcode_is_constant(opcode) && !opcode_is_spec_constant(opcode));
}

static Str key_of(Merger *m, const Unit *unit, Inst inst)
{
    uint64_t print = link_decoration_print(unit, inst_result(inst));
    const uint32_t halves[] = {(uint32_t)print, (uint32_t)(print >> 32)};
    const uint8_t *kinds = inst_kinds(unit->module, inst);
    m->key.count = 0;
    vec_append(m->l->arena, &m->key, inst, inst_size(inst));
    for (uint32_t i = 1; i < inst_size(inst); i++) {
        if (kind_is_id((Kind)kinds[i]))
            m->key.items[i] = kinds[i] == KindIdResult ? 0 : link_find(m->l, link_index(unit, inst[i]));
    }
    vec_append(m->l->arena, &m->key, halves, COUNT_OF(halves));
    return (Str){(const char *)m->key.items, m->key.count * sizeof(uint32_t)};
}

/* Two like structs or arrays of one module stay two, since it may rely on that, as OpCopyLogical does. */
static void merge(Merger *m, const Unit *unit, Inst inst)
{
    Linker *l = m->l;
    uint32_t index = link_index(unit, inst_result(inst));
    Str key = key_of(m, unit, inst);
    uint32_t *cell = str_map_intern(l->arena, &m->by_key, &key);
    if (!*cell) {
        vec_push(l->arena, &m->declared, (Declared){index, unit});
        *cell = m->declared.count;
        return;
    }
    Declared *earlier = &m->declared.items[*cell - 1];
    bool is_aggregate = inst_opcode(inst) == OpTypeStruct || type_is_array(unit->module, inst_result(inst));
    if (is_aggregate && earlier->last_unit == unit)
        return;
    earlier->last_unit = unit;
    uint32_t one = link_find(l, index), other = link_find(l, earlier->index);
    link_replace(l, MAX(one, other), MIN(one, other));
}

void link_merge_declarations(Linker *l)
{
    Merger m = {.l = l};
    for (const Unit *unit = l->units; unit < l->units + l->unit_count; unit++) {
        EACH_GLOBAL(inst, unit->module) {
            if (can_merge(unit, inst))
                merge(&m, unit, inst);
        }
    }
}
