/* Makes Private variables local. One that only entry points load and store, once their calls are inlined, lives as
 * long as such a function does. So each entry point gets a Function variable in its place, which can be promoted. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

static bool runs_once(const OptFunction *function)
{
    return function->is_entry_point && !function->calls && !function->is_frozen;
}

/* Access chains are combined by now, so a longer walk to the variable is no loss if it counts against it. */
static void find_escapes(Optimizer *o, const OptFunction *function, Map *escaping)
{
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(node, block) {
            if (opt_is_chain(node) && !function->is_frozen && !opt_is_decorated(node))
                opt_combine_chain(o, node);
            OPT_EACH_OPERAND(index, node) {
                const OptNode *pointer = opt_operand(o, node, index), *variable = opt_base_of(o, pointer);
                if (!opt_is_private_variable(variable))
                    continue;
                bool is_followed = node->opcode == OpLoad || node->opcode == OpCopyMemory ||
                                   (node->opcode == OpStore && index == Store_Pointer) ||
                                   (opt_is_chain(node) && pointer == variable && !opt_is_decorated(node));
                if (!is_followed || !runs_once(function))
                    *map_at(o->pass_arena, escaping, variable->id) = true;
            }
        }
    }
}

static OptNode *add_stand_in(Optimizer *o, OptFunction *function, const OptNode *variable, Str name)
{
    OptNode *local = opt_add_variable(o, function, opt_pointee(o, variable->type));
    if (opt_size(variable) > Variable_Initializer)
        opt_rewrite(o, local, OpVariable, WORDS(StorageClassFunction, variable->words[Variable_Initializer]));
    if (has_decoration(o->annotations, variable->id, DecorationRelaxedPrecision))
        local->decorations = OPT_RELAXED;
    if (name.size)
        build_name(o->b, local->id, name);
    return local;
}

static void localize(Optimizer *o, OptFunction *function, const Map *escaping, const Annotations *names)
{
    Map stand_ins = {0};
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(node, block) {
            OPT_EACH_OPERAND(index, node) {
                const OptNode *variable = opt_operand(o, node, index);
                if (!opt_is_private_variable(variable) || map_get(escaping, variable->id))
                    continue;
                uint32_t *stand_in = map_at(o->pass_arena, &stand_ins, variable->id);
                *stand_in =
                    *stand_in ? *stand_in : add_stand_in(o, function, variable, name_of(names, variable->id))->id;
                node->words[index] = *stand_in;
                if (opt_is_chain(node))
                    opt_combine_chain(o, node);
            }
        }
    }
}

void opt_localize_privates(Optimizer *o)
{
    Map escaping = {0};
    EACH_NODE(global, o->b, SECTION_GLOBALS) {
        if (inst_opcode(global->words) != OpVariable)
            continue;
        const OptNode *variable = opt_node(o, inst_result(global->words));
        if (variable_initializer(variable->words))
            *map_at(o->pass_arena, &escaping, variable_initializer(variable->words)) = true;
        if (!opt_is_private_variable(variable))
            continue;
        if (decorations_of(o->annotations, variable->id)->filter & ~annotation_bit(DecorationRelaxedPrecision) ||
            opt_type_has(o, opt_pointee(o, variable->type), TRAIT_NO_VALUES))
            *map_at(o->pass_arena, &escaping, variable->id) = true;
    }
    opt_mark_used(o);
    VEC_EACH(OptFunction *, function, &o->functions) {
        if ((*function)->node.is_used && (*function)->entry)
            find_escapes(o, *function, &escaping);
    }
    const Annotations *names = annotations_of(o->pass_arena, o->module);
    VEC_EACH(OptFunction *, function, &o->functions) {
        if (runs_once(*function))
            localize(o, *function, &escaping, names);
    }
}
