/* If-conversion: a small selection whose arms only compute values becomes straight code and an OpSelect for each phi.
 * Inner ones go first, so that a nest of them can go at once. */
#include "spirv/optimize/passes.h"

/* Instructions in both arms together. More are taken where the shader asks for it. */
enum { MOST_SPECULATED = 8, MOST_FLATTENED = 64, MOST_SELECTS = 8, SMALL_BLOCK = 32 };

typedef struct Diamond {
    OptBlock *header, *join;
    OptBlock *arms[2]; /* If true and if false: a block, or the header where it branches straight to the join. */
} Diamond;

static bool is_arm(const OptBlock *block)
{
    return block->predecessor_count == 1 && !block->is_merge && !block->is_continue && !block->merge &&
           opt_terminator(block)->opcode == OpBranch;
}

static bool find_diamond(const Optimizer *o, OptBlock *header, Diamond *d)
{
    const OptNode *branch = opt_terminator(header);
    if (branch->opcode != OpBranchConditional || opt_heads_loop(header) || (o->is_structured && !header->merge))
        return false;
    OptBlock *joins[2];
    for (uint32_t side = 0; side < 2; side++) {
        OptBlock *target = opt_target(o, branch, BranchConditional_TrueLabel + side);
        d->arms[side] = is_arm(target) ? target : header;
        joins[side] = is_arm(target) ? opt_target(o, opt_terminator(target), Branch_TargetLabel) : target;
    }
    d->header = header;
    d->join = joins[0];
    return joins[0] == joins[1] && d->arms[0] != d->arms[1] && d->join->predecessor_count == 2 &&
           (!header->merge || (d->join == opt_merge_block(o, header) && !d->join->is_continue));
}

static bool may_select(const Optimizer *o, Id type)
{
    Opcode opcode = opt_type_opcode(o, opt_component_type(o, type));
    if (opt_type_has(o, type, TRAIT_OPAQUE | TRAIT_NO_VALUES) || opt_lanes(o, type) > MOST_LANES)
        return false;
    return opcode == OpTypeBool || opcode == OpTypeInt || opcode == OpTypeFloat ||
           (opcode == OpTypePointer && o->has_addresses);
}

static bool is_worthwhile(const Optimizer *o, const Diamond *d)
{
    uint32_t control = d->header->merge ? d->header->merge->words[SelectionMerge_SelectionControl] : 0;
    uint32_t left = control & SelectionControlFlatten ? MOST_FLATTENED : MOST_SPECULATED, selects = 0;
    if (control & SelectionControlDontFlatten)
        return false;
    OPT_EACH_PHI(phi, d->join) {
        if (!may_select(o, phi->type) || opt_is_decorated(phi) || ++selects > MOST_SELECTS)
            return false;
    }
    for (uint32_t side = 0; side < 2; side++) {
        if (d->arms[side] == d->header)
            continue;
        OPT_EACH_NODE(node, d->arms[side]) {
            if (node->opcode != OpBranch && !opt_is_debug(node, ShaderDebug_DebugValue) &&
                (!opt_may_speculate(o, node) || !left--))
                return false;
        }
    }
    return true;
}

/* Before SPIR-V 1.4 a vector is selected by a vector. */
static Id condition_for(Optimizer *o, OptNode *branch, Id type)
{
    const OptNode *condition = opt_operand(o, branch, BranchConditional_Condition);
    uint32_t lanes = opt_lanes(o, type), words[MOST_LANES];
    if (!lanes || o->module->version >= WHORL_SPIRV_VERSION(1, 4))
        return condition->id;
    for (uint32_t lane = 0; lane < lanes; lane++)
        words[lane] = condition->id;
    return opt_add(o, branch, OpCompositeConstruct, opt_vector_type(o, condition->type, lanes), words, lanes)->id;
}

static bool is_small(OptBlock *block)
{
    uint32_t count = 0;
    OPT_EACH_NODE(node, block) {
        if (++count > SMALL_BLOCK)
            return false;
    }
    return true;
}

/* What an arm tells a debugger would not be true of the other path. The join tells it anew. */
static void flatten(Optimizer *o, const Diamond *d)
{
    OptNode *branch = opt_terminator(d->header);
    for (uint32_t side = 0; side < 2; side++) {
        if (d->arms[side] == d->header)
            continue;
        OPT_EACH_NODE(node, d->arms[side]) {
            if (node->opcode != OpBranch && !opt_is_debug(node, ShaderDebug_DebugValue))
                opt_move(branch, node);
        }
    }
    OPT_EACH_PHI(phi, d->join) {
        Id condition = condition_for(o, branch, phi->type);
        OptNode *select =
            opt_add(o, branch, OpSelect, phi->type,
                    WORDS(condition, opt_incoming(o, phi, d->arms[0])->id, opt_incoming(o, phi, d->arms[1])->id));
        select->decorations = phi->decorations;
        opt_replace(o, phi, select);
    }
    d->join->is_merge &= !d->header->merge;
    d->join->predecessor_count = 1;
    d->header->merge = NULL;
    opt_branch(o, d->header, d->join);
    /* Moving a long block up through a row of selections would take quadratic time. */
    if (!d->join->is_merge && !d->join->is_continue && is_small(d->join))
        opt_absorb(o, d->header, d->join);
}

bool opt_make_selects(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    for (uint32_t index = function->blocks.count; index-- > 0;) {
        Diamond diamond;
        if (find_diamond(o, function->blocks.items[index], &diamond) && diamond.join->index > index &&
            is_worthwhile(o, &diamond)) {
            flatten(o, &diamond);
            changed = true;
        }
    }
    return changed;
}
