/* Drops the members of uniform and push constant blocks that no access chain selects. Those that stay keep their
 * offsets, so the application fills the same memory. A struct keeps all its members if it is used in any other way. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

#define DROPPED UINT32_MAX

typedef struct MemberUses {
    Optimizer *o;
    Map is_whole; /* By type. */
    Map numbers;  /* By a struct and a member that is used: its new index, plus one. */
    Map shrinks;  /* By struct. */
    Words pending;
    OptNodes chains;
} MemberUses;

static void use_whole(MemberUses *u, Id type)
{
    Optimizer *o = u->o;
    vec_push(o->pass_arena, &u->pending, type);
    while (u->pending.count) {
        const OptNode *node = opt_node(o, vec_pop(&u->pending));
        bool is_array = node->opcode == OpTypeArray || node->opcode == OpTypeRuntimeArray;
        if ((node->opcode != OpTypeStruct && !is_array) || (*map_at(o->pass_arena, &u->is_whole, node->id))++)
            continue;
        vec_append(o->pass_arena, &u->pending, node->words + TypeStruct_Members,
                   is_array ? 1 : opt_size(node) - TypeStruct_Members);
    }
}

static bool is_in_block(const Optimizer *o, Id pointer_type)
{
    uint32_t storage_class = opt_storage_class(o, pointer_type);
    return storage_class == StorageClassUniform || storage_class == StorageClassPushConstant;
}

static uint32_t new_index(const MemberUses *u, Id type, uint32_t member)
{
    return map_get(&u->shrinks, type) ? map_get(&u->numbers, pair_key(type, member)) - 1 : member;
}

/* Notes the members that a chain selects, or gives it their new indices. */
static void follow_chain(MemberUses *u, OptNode *chain, bool renumbers)
{
    Optimizer *o = u->o;
    Id type = opt_pointee(o, opt_base_of(o, chain)->type);
    for (uint32_t at = AccessChain_Indexes; at < opt_size(chain); at++) {
        const OptNode *index = opt_operand(o, chain, at);
        uint32_t member = 0;
        bool is_member = opt_type_opcode(o, type) == OpTypeStruct && opt_index_in(o, index, type, &member);
        if (is_member && renumbers)
            chain->words[at] = opt_number(o, index->type, new_index(u, type, member))->id;
        else if (is_member)
            *map_at(o->pass_arena, &u->numbers, pair_key(type, member)) = 1;
        type = opt_part_type(o, type, member);
    }
}

static void find_uses(MemberUses *u, OptNode *node)
{
    Optimizer *o = u->o;
    use_whole(u, node->type);
    if (opt_is_chain(node) && is_in_block(o, node->type)) {
        follow_chain(u, node, false);
        vec_push(o->pass_arena, &u->chains, node);
        return;
    }
    OPT_EACH_OPERAND(index, node) {
        const OptNode *operand = opt_operand(o, node, index);
        use_whole(u, opcode_is_type(operand->opcode) ? operand->id : opt_pointee(o, operand->type));
    }
}

static void find_global_uses(MemberUses *u, OptNode *node)
{
    Optimizer *o = u->o;
    if (node->opcode == OpTypePointer && !is_in_block(o, node->id))
        use_whole(u, opt_pointee(o, node->id));
    if (node->opcode == OpTypeStruct &&
        (!opt_part_count(o, node->id) || has_decoration(o->annotations, node->id, DecorationBufferBlock)))
        use_whole(u, node->id);
    if (!opcode_is_type(node->opcode) && !set_is_debug((Kind)node->set))
        find_uses(u, node);
    if (node->opcode != OpFunction)
        return;
    const OptFunction *function = opt_function(o, node->id);
    VEC_EACH(OptNode *const, parameter, &function->parameters) {
        use_whole(u, (*parameter)->type);
        use_whole(u, opt_pointee(o, (*parameter)->type));
    }
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(inner, block)
            find_uses(u, inner);
    }
}

static void number_members(MemberUses *u, const OptNode *type)
{
    Arena *arena = u->o->pass_arena;
    uint32_t count = opt_size(type) - TypeStruct_Members, kept = 0;
    for (uint32_t member = 0; member < count; member++) {
        if (map_get(&u->numbers, pair_key(type->id, member)))
            *map_at(arena, &u->numbers, pair_key(type->id, member)) = ++kept;
    }
    if (kept && kept < count)
        *map_at(arena, &u->shrinks, type->id) = true;
}

static void shrink(const MemberUses *u, OptNode *type)
{
    uint32_t size = TypeStruct_Members;
    for (uint32_t at = TypeStruct_Members; at < opt_size(type); at++) {
        if (new_index(u, type->id, at - TypeStruct_Members) != DROPPED)
            type->words[size++] = type->words[at];
    }
    type->words[0] = inst_header(OpTypeStruct, size);
}

static bool is_about_member(Opcode opcode)
{
    return opcode == OpMemberName || opcode == OpMemberDecorate || opcode == OpMemberDecorateString;
}

static void renumber_annotations(const MemberUses *u, Section section)
{
    Builder *b = u->o->b;
    EACH_NODE(node, b, section) {
        if (!is_about_member(inst_opcode(node->words)))
            continue;
        uint32_t member = new_index(u, node->words[MemberDecorate_StructureType], node->words[MemberDecorate_Member]);
        if (member == DROPPED)
            build_erase(b, node);
        else
            build_set_word(b, node, MemberDecorate_Member, member);
    }
}

void opt_remove_dead_members(Optimizer *o)
{
    MemberUses u = {o};
    EACH_NODE(node, o->b, SECTION_ANNOTATIONS) {
        if (inst_opcode(node->words) == OpGroupMemberDecorate || inst_opcode(node->words) == OpMemberDecorateIdEXT)
            return;
    }
    opt_mark_used(o);
    VEC_EACH(OptNode *, node, &o->used)
        find_global_uses(&u, *node);
    VEC_EACH(OptNode *, node, &o->used) {
        if ((*node)->opcode == OpTypeStruct && !map_get(&u.is_whole, (*node)->id))
            number_members(&u, *node);
    }
    VEC_EACH(OptNode *, chain, &u.chains)
        follow_chain(&u, *chain, true);
    VEC_EACH(OptNode *, node, &o->used) {
        if (map_get(&u.shrinks, (*node)->id))
            shrink(&u, *node);
    }
    renumber_annotations(&u, SECTION_NAMES);
    renumber_annotations(&u, SECTION_ANNOTATIONS);
}
