/* Scalar replacement of aggregates, one level at a time. The new variables are then looked at in their turn. */
#include "spirv/optimize/locals.h"

/* Of a variable that is also loaded or stored whole, which takes an instruction for each. */
enum { MOST_PARTS = 64 };

typedef struct Splitter {
    Locals *l;
    const LocalVariable *whole;
    Id type;
    Map parts; /* By index: the id of its variable. */
} Splitter;

/* Only NonSemantic.Shader.DebugInfo can declare a part of a variable. */
static void declare_part(const Splitter *s, LocalVariable *part, uint32_t index)
{
    Optimizer *o = s->l->o;
    VEC_EACH(OptNode *const, marker, &s->whole->markers) {
        if ((*marker)->set != KindShaderDebug)
            continue;
        Id number = opt_index(o, index)->id;
        opt_begin(o);
        opt_push_words(o, *marker, ExtInst_Set);
        opt_push(o, number);
        OptNode *declare = opt_add(o, *marker, OpExtInst, (*marker)->type, PUSHED(o));
        declare->words[ShaderDebug_DebugDeclare_Variable] = part->node->id;
        vec_push(o->pass_arena, &part->markers, declare);
    }
}

static LocalVariable *part_of(Splitter *s, uint32_t index)
{
    Optimizer *o = s->l->o;
    if (map_get(&s->parts, index))
        return opt_local_of(s->l, opt_node(o, map_get(&s->parts, index)));
    const OptNode *whole = s->whole->node;
    OptNode *variable = opt_add_variable(o, s->l->function, opt_part_type(o, s->type, index));
    if (opt_size(whole) > Variable_Initializer)
        opt_rewrite(
            o, variable, OpVariable,
            WORDS(StorageClassFunction, opt_constant_part(o, opt_operand(o, whole, Variable_Initializer), index)->id));
    variable->decorations = whole->decorations & OPT_RELAXED;
    if (find_member_decoration(o->annotations, s->type, index, DecorationRelaxedPrecision))
        variable->decorations = OPT_RELAXED;
    *map_at(o->pass_arena, &s->parts, index) = variable->id;
    LocalVariable *part = opt_add_local(s->l, variable);
    declare_part(s, part, index);
    return part;
}

static void split_whole_access(Splitter *s, OptNode *access)
{
    Optimizer *o = s->l->o;
    uint32_t count = opt_part_count(o, s->type), values[MOST_PARTS];
    for (uint32_t index = 0; index < count; index++) {
        LocalVariable *part = part_of(s, index);
        Id type = opt_part_type(o, s->type, index);
        if (access->opcode == OpLoad) {
            values[index] = opt_add(o, access, OpLoad, type, WORDS(part->node->id))->id;
        } else {
            Id value = opt_add(o, access, OpCompositeExtract, type, WORDS(access->words[Store_Object], index))->id;
            opt_add(o, access, OpStore, 0, WORDS(part->node->id, value));
        }
        vec_push(o->pass_arena, &part->accesses, access->previous);
    }
    if (access->opcode == OpLoad)
        opt_rewrite(o, access, OpCompositeConstruct, values, count);
    else
        opt_erase(access);
}

/* A chain that several accesses share has been given its part by the first of them. */
static void split_chained_access(Splitter *s, OptNode *access)
{
    Optimizer *o = s->l->o;
    OptNode *chain = opt_pointer_of(o, access);
    uint32_t index;
    if (opt_base_of(o, chain) == s->whole->node &&
        opt_index_in(o, opt_operand(o, chain, AccessChain_Indexes), s->type, &index)) {
        OptNode *variable = part_of(s, index)->node;
        opt_begin(o);
        opt_push(o, variable->id);
        opt_push_words(o, chain, AccessChain_Indexes + 1);
        if (opt_index_count(chain) == 1)
            opt_replace(o, chain, variable);
        else
            opt_rewrite(o, chain, chain->opcode, PUSHED(o));
    }
    LocalVariable *part = opt_local_of(s->l, opt_base_of(o, opt_pointer_of(o, access)));
    vec_push(o->pass_arena, &part->accesses, access);
}

/* With physical addresses an index may lead out of its own array into the next part. */
static bool stays_in_part(Optimizer *o, const OptNode *chain)
{
    opt_begin(o);
    return opt_index_count(chain) && opt_push_path(o, chain, 0, o->has_addresses ? opt_index_count(chain) : 1);
}

static bool is_splittable(const Locals *l, const LocalVariable *local, Id type)
{
    Optimizer *o = l->o;
    const OptNode *variable = local->node;
    if ((opt_type_opcode(o, type) != OpTypeStruct && opt_type_opcode(o, type) != OpTypeArray) ||
        !opt_part_count(o, type) ||
        (opt_size(variable) > Variable_Initializer && !opt_is_known(opt_operand(o, variable, Variable_Initializer))))
        return false;
    int64_t whole_accesses = 0;
    VEC_EACH(OptNode *const, access, &local->accesses) {
        const OptNode *pointer = opt_pointer_of(o, *access);
        if (pointer == variable)
            whole_accesses++;
        else if (!stays_in_part(o, pointer))
            return false;
    }
    int64_t growth = whole_accesses * opt_part_count(o, type);
    if (whole_accesses && (opt_part_count(o, type) > MOST_PARTS || growth > o->budget ||
                           (whole_accesses == local->accesses.count && !opt_type_has(o, type, TRAIT_OPAQUE))))
        return false;
    o->budget -= growth;
    return true;
}

bool opt_split_local(Locals *l, LocalVariable *local)
{
    Splitter s = {l, local, opt_local_type(l, local)};
    if (!is_splittable(l, local, s.type))
        return false;
    VEC_EACH(OptNode *, access, &local->accesses) {
        if (opt_pointer_of(l->o, *access) == local->node)
            split_whole_access(&s, *access);
        else
            split_chained_access(&s, *access);
    }
    opt_drop_local(local);
    return true;
}
