/* Keeping SSA form valid while edges change. Values go through variables, and the next promotion finds their phis. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

enum { DEEPEST_REPEAT = 32 };

typedef struct Repair {
    Optimizer *o;
    OptFunction *function;
    const OptBlock *const *regions; /* By block, if values are to be kept within those. */
    Map variables;                  /* By the id of the value that each holds. */
} Repair;

static OptNode *variable_for(Repair *r, OptNode *value)
{
    Optimizer *o = r->o;
    uint32_t *variable = map_at(o->pass_arena, &r->variables, value->id);
    if (!*variable) {
        *variable = opt_add_variable(o, r->function, value->type)->id;
        opt_add(o, value->opcode == OpPhi ? opt_first_place(value->block) : value->next, OpStore, 0,
                WORDS(*variable, value->id));
    }
    return opt_node(o, *variable);
}

/* No phi may have a handle or a logical pointer, so it is computed again where that gives the same. */
static bool must_repeat(const Optimizer *o, const OptNode *value)
{
    if (!opt_type_has(o, value->type, TRAIT_OPAQUE | TRAIT_NO_VALUES))
        return false;
    if (value->opcode == OpLoad)
        return opt_space_of(o, opt_pointer_of(o, value)) == SPACE_READ_ONLY;
    return !value->effects || value->opcode == OpSampledImage || value->opcode == OpImage ||
           value->opcode == OpImageTexelPointer;
}

static bool is_available(const Repair *r, const OptNode *value, const OptBlock *block)
{
    const OptBlock *region = r->regions && value->block ? r->regions[value->block->index] : NULL;
    return r->regions ? !region || region == r->regions[block->index] : opt_reaches(value, block);
}

static void repair_operands(Repair *r, OptNode *node, int depth)
{
    Optimizer *o = r->o;
    OPT_EACH_OPERAND(index, node) {
        OptNode *value = opt_operand(o, node, index);
        if (value->opcode == OpLabel || value->opcode == OpFunctionParameter)
            continue;
        OptNode *place = node->opcode == OpPhi ? opt_terminator(opt_target(o, node, index + 1)) : node;
        if (is_available(r, value, place->block) || place->block->is_stub)
            continue;
        if (set_is_debug((Kind)node->set)) {
            opt_erase(node);
            return;
        }
        OptNode *stand_in;
        if (depth < DEEPEST_REPEAT && must_repeat(o, value)) {
            opt_insert(place, stand_in = opt_clone(o, value));
            repair_operands(r, stand_in, depth + 1);
        } else {
            stand_in = opt_add(o, place, OpLoad, value->type, WORDS(variable_for(r, value)->id));
        }
        stand_in->decorations |= value->decorations & OPT_NON_UNIFORM;
        node->words[index] = stand_in->id;
    }
}

void opt_close_regions(Optimizer *o, OptFunction *function, const OptBlock *const *regions)
{
    Repair r = {o, function, regions};
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(node, block)
            repair_operands(&r, node, 0);
    }
}

void opt_repair_dominance(Optimizer *o, OptFunction *function)
{
    opt_close_regions(o, function, NULL);
}

bool opt_has_opaque_phi(const Optimizer *o, const OptBlock *block)
{
    OPT_EACH_PHI(phi, block) {
        if (opt_type_has(o, phi->type, TRAIT_OPAQUE) && !o->options->legalize_hlsl)
            return true;
    }
    return false;
}

void opt_demote_phis(Optimizer *o, OptFunction *function, OptBlock *block)
{
    OptNode *place = opt_first_place(block);
    OPT_EACH_PHI(phi, block) {
        OptNode *variable = opt_add_variable(o, function, phi->type);
        variable->decorations = phi->decorations & OPT_RELAXED;
        for (uint32_t index = Phi_Variables; index < opt_size(phi); index += 2)
            opt_add(o, opt_terminator(opt_target(o, phi, index + 1)), OpStore, 0,
                    WORDS(variable->id, phi->words[index]));
        opt_replace(o, phi, opt_add(o, place, OpLoad, phi->type, WORDS(variable->id)));
    }
}

/* SPIR-V 2.16.1: the result of an OpSampledImage is used in its own block. */
bool opt_place_sampled_images(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(node, block) {
            OPT_EACH_OPERAND(index, node) {
                const OptNode *image = opt_operand(o, node, index);
                if (image->opcode != OpSampledImage || image->block == block || node->opcode == OpPhi)
                    continue;
                opt_insert(node, opt_clone(o, image));
                node->words[index] = node->previous->id;
                changed = true;
            }
        }
    }
    return changed;
}
