/* Removes what nothing needs: instructions, components of vectors, and whole selections and loops.
 *
 * All is presumed dead, and liveness spreads from the instructions with effects to their operands, lane by lane. In
 * structured code it also spreads to the construct around an instruction, and from a construct to the branches in it
 * and to those that leave it from deeper within. That stands in for control dependence (Cytron and others, 1991). A
 * loop that nothing needs is taken to end. Debug information keeps nothing alive.
 *
 * One walk backward meets most instructions after all their uses. Only what turns out to be live once the walk has
 * passed it, as a value that goes round a loop does, waits on a list. */
#include "spirv/optimize/passes.h"
#include "spirv/optimize/simplifier.h"

enum { ALL_LANES = UINT16_MAX };

typedef struct ConstructLiveness {
    OptBlock *first_member, *next_member; /* The blocks directly in a construct, but for inner headers. */
    bool is_needed;
} ConstructLiveness;

typedef struct Liveness {
    Optimizer *o;
    uint8_t search;
    OptNodes pending, debug_values;
    OptNodes doubtful;             /* What was dead when the walk passed it. */
    OptNodes partial;              /* What needs only some of its operands. */
    ConstructLiveness *constructs; /* By block. */
} Liveness;

static OptLiveness *liveness_of(const Liveness *l, OptNode *node)
{
    if (node->liveness.search != l->search) {
        node->liveness = (OptLiveness){.search = l->search};
        node->uses = 0;
    }
    return &node->liveness;
}

static void need(Liveness *l, OptNode *node, uint32_t lanes)
{
    if (!node->block)
        return;
    OptLiveness *liveness = liveness_of(l, node);
    if (!(lanes & ~(uint32_t)liveness->lanes))
        return;
    liveness->lanes |= (uint16_t)lanes;
    if (liveness->is_passed)
        vec_push(l->o->pass_arena, &l->pending, node);
}

static void need_branches_to(Liveness *l, const OptBlock *block)
{
    for (uint32_t at = 0; at < block->predecessor_count; at++)
        need(l, opt_terminator(block->predecessors[at]), ALL_LANES);
}

static void need_construct(Liveness *l, const OptBlock *header)
{
    for (; header && !l->constructs[header->index].is_needed; header = header->enclosing) {
        l->constructs[header->index].is_needed = true;
        need(l, opt_terminator(header), ALL_LANES);
        for (OptBlock *member = l->constructs[header->index].first_member; member;
             member = l->constructs[member->index].next_member)
            need(l, opt_terminator(member), ALL_LANES);
        need_branches_to(l, opt_merge_block(l->o, header));
        if (opt_heads_loop(header))
            need_branches_to(l, opt_continue_block(l->o, header));
    }
}

/* A debugger shows whole vectors, and an undefined lane of a divisor would be undefined behaviour. */
static bool tracks_lanes(const Liveness *l, const OptNode *vector)
{
    uint32_t lanes = opt_lanes(l->o, vector->type);
    return lanes && lanes <= MOST_LANES && !l->o->has_debug_scopes &&
           !opt_type_has(l->o, vector->type, TRAIT_NO_VALUES) &&
           (vector->opcode < OpUDiv || vector->opcode > OpSMod || vector->opcode == OpFDiv);
}

/* Says whether it has dealt with the operands. */
static bool need_lanes(Liveness *l, const OptNode *node)
{
    Optimizer *o = l->o;
    uint32_t lanes = node->liveness.lanes, first = 0;
    if (node->opcode == OpCompositeExtract) {
        OptNode *whole = opt_operand(o, node, CompositeExtract_Composite);
        need(l, whole, tracks_lanes(l, whole) ? 1u << node->words[CompositeExtract_Indexes] : ALL_LANES);
        return true;
    }
    if (!tracks_lanes(l, node))
        return false;
    if (node->opcode == OpCompositeInsert) {
        uint32_t set = 1u << node->words[CompositeInsert_Indexes];
        need(l, opt_operand(o, node, CompositeInsert_Object), lanes & set ? ALL_LANES : 0);
        need(l, opt_operand(o, node, CompositeInsert_Composite),
             lanes & ~set & (uint32_t)low_bits(opt_lanes(o, node->type)));
        return true;
    }
    if (node->opcode == OpVectorShuffle) {
        lanes = 0;
        for (uint32_t lane = 0; lane < opt_lanes(o, node->type); lane++) {
            uint32_t source = node->words[VectorShuffle_Components + lane];
            lanes |= source < 2 * MOST_LANES ? (uint32_t)(node->liveness.lanes >> lane & 1) << source : 0;
        }
    }
    bool concatenates = node->opcode == OpVectorShuffle || node->opcode == OpCompositeConstruct;
    if (!concatenates && node->opcode != OpPhi && (lanes == ALL_LANES || !opt_is_componentwise(o, node)))
        return false;
    OPT_EACH_OPERAND(index, node) {
        OptNode *operand = opt_operand(o, node, index);
        uint32_t count = opt_lanes(o, operand->type);
        if (count > MOST_LANES || opt_type_opcode(o, operand->type) == OpTypeVectorIdEXT)
            return false;
        uint32_t wanted = concatenates ? (uint32_t)(lanes >> first & low_bits(MAX(count, 1))) : lanes;
        if (operand->opcode != OpLabel)
            need(l, operand, count || !wanted ? wanted : ALL_LANES);
        first += concatenates ? MAX(count, 1) : 0;
    }
    return true;
}

static void spread(Liveness *l, OptNode *node)
{
    OptBlock *block = node->block;
    bool is_first = !node->liveness.has_spread;
    node->liveness.has_spread = true;
    if (is_first && block->construct)
        need_construct(l, opt_heads_loop(block) || node == opt_terminator(block) ? block->construct : block->enclosing);
    if (is_first && node->opcode == OpPhi)
        need_branches_to(l, block);
    bool is_by_lanes = (node->opcode == OpCompositeExtract || opt_lanes(l->o, node->type)) && need_lanes(l, node);
    if (is_first && is_by_lanes && node->opcode != OpCompositeExtract)
        vec_push(l->o->pass_arena, &l->partial, node);
    OPT_EACH_OPERAND(index, node) {
        OptNode *operand = opt_operand(l->o, node, index);
        if (!operand->block || operand->opcode == OpLabel)
            continue;
        need(l, operand, is_by_lanes ? 0 : ALL_LANES);
        operand->uses += is_first && operand->uses < UINT8_MAX;
    }
}

static bool describes_variable(const OptNode *node)
{
    return opt_is_debug(node, ShaderDebug_DebugValue) || opt_is_debug(node, ShaderDebug_DebugDeclare);
}

static bool is_root(const Optimizer *o, const OptNode *node)
{
    const OptBlock *block = node->block;
    if (node == opt_terminator(block))
        return !block->construct || (opt_first_target(node) == UINT32_MAX && !block->is_stub) ||
               (block->merge && opt_merge_block(o, block)->is_stub);
    return node->effects && (opt_must_stay(o, node) || (set_is_debug((Kind)node->set) && !describes_variable(node)));
}

static void walk_block(Liveness *l, OptBlock *block, OptFunction *function)
{
    Optimizer *o = l->o;
    for (OptNode *node = block->label.previous; node != &block->label; node = node->previous) {
        opt_prefetch(node, -1);
        OptLiveness *liveness = liveness_of(l, node);
        if (is_root(o, node))
            liveness->lanes = ALL_LANES;
        liveness->is_passed = true;
        function->size++;
        function->store_count += node->opcode == OpStore;
        function->has_extracts |= node->opcode == OpCompositeExtract;
        if (liveness->lanes)
            spread(l, node);
        else
            vec_push(o->pass_arena, describes_variable(node) ? &l->debug_values : &l->doubtful, node);
    }
}

static bool is_dead(const Liveness *l, OptNode *value)
{
    return value->block && value->opcode != OpLabel && value->opcode != OpFunctionParameter &&
           !liveness_of(l, value)->lanes;
}

/* Each inlined copy of a function has variables of its own. */
static uint64_t described_variable(const Optimizer *o, const OptNode *node)
{
    return pair_key(node->words[ShaderDebug_DebugValue_LocalVariable], o->locations.items[node->location].inlined_at);
}

/* Where a variable has a value elsewhere, a debugger must be told that it has none here. */
static void sweep_debug_values(Liveness *l)
{
    Optimizer *o = l->o;
    Map has_value = {0};
    VEC_EACH(OptNode *, node, &l->debug_values) {
        OptNode *value = opt_operand(o, *node, ShaderDebug_DebugValue_Value);
        if (!is_dead(l, value) && value->opcode != OpUndef)
            *map_at(o->pass_arena, &has_value, described_variable(o, *node)) = true;
    }
    VEC_EACH(OptNode *, node, &l->debug_values) {
        OptNode *value = opt_operand(o, *node, ShaderDebug_DebugValue_Value);
        bool stays = map_get(&has_value, described_variable(o, *node));
        /* What declared a parameter may now have any argument. */
        if (opt_is_debug(*node, ShaderDebug_DebugDeclare) && !inst_is_variable(value->words) &&
            value->opcode != OpFunctionParameter && !set_is_debug((Kind)value->set)) {
            (*node)->words[ExtInst_Instruction] = ShaderDebug_DebugValue;
            stays &= opt_storage_class(o, value->type) == NO_STORAGE_CLASS;
        }
        if (is_dead(l, value))
            stays &= opt_is_debug(*node, ShaderDebug_DebugValue) &&
                     !opt_type_has(o, value->type, TRAIT_OPAQUE | TRAIT_NO_VALUES);
        for (uint32_t index = ShaderDebug_DebugValue_Indexes; index < opt_size(*node); index++)
            stays &= !is_dead(l, opt_operand(o, *node, index));
        if (!stays)
            opt_erase(*node);
        else if (is_dead(l, value))
            (*node)->words[ShaderDebug_DebugValue_Value] = opt_undef(o, value->type)->id;
    }
}

static bool drop_dead_lanes(const Liveness *l, OptNode *node)
{
    Optimizer *o = l->o;
    OPT_EACH_OPERAND(index, node) {
        OptNode *operand = opt_operand(o, node, index);
        if (is_dead(l, operand))
            node->words[index] = opt_undef(o, operand->type)->id;
    }
    if (node->opcode != OpCompositeInsert || node->liveness.lanes >> node->words[CompositeInsert_Indexes] & 1)
        return false;
    opt_replace(o, node, opt_operand(o, node, CompositeInsert_Composite));
    return true;
}

static bool sweep(Liveness *l)
{
    Optimizer *o = l->o;
    bool changed = false;
    sweep_debug_values(l);
    VEC_EACH(OptNode *, node, &l->partial)
        changed |= drop_dead_lanes(l, *node);
    VEC_EACH(OptNode *, node, &l->doubtful) {
        OptBlock *block = (*node)->block;
        if ((*node)->liveness.lanes || (*node == opt_terminator(block) && !block->merge))
            continue;
        changed = true;
        if (*node != opt_terminator(block)) {
            opt_erase(*node);
            continue;
        }
        const OptBlock *merge = opt_merge_block(o, block);
        block->merge = NULL;
        opt_branch(o, block, merge);
    }
    return changed;
}

bool opt_remove_dead_code(Optimizer *o, OptFunction *function)
{
    opt_analyze(o, function);
    assert(function->search_count < UINT8_MAX); /* The pipeline's iterations are few. */
    Liveness l = {o, ++function->search_count,
                  .constructs = NEW_ARRAY(o->pass_arena, ConstructLiveness, function->blocks.count)};
    function->size = function->store_count = 0;
    function->has_extracts = false;
    OPT_EACH_BLOCK(block, function) {
        if (block->construct && block->construct != block) {
            l.constructs[block->index].next_member = l.constructs[block->construct->index].first_member;
            l.constructs[block->construct->index].first_member = block;
        }
    }
    for (uint32_t index = function->blocks.count; index-- > 0;) {
        walk_block(&l, function->blocks.items[index], function);
        while (l.pending.count)
            spread(&l, vec_pop(&l.pending));
    }
    return sweep(&l);
}
