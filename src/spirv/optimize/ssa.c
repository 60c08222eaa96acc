/* Promotes variables to SSA values: phis at the iterated dominance frontier of the stores, and then one walk of the
 * dominator tree that renames them all (Cytron and others, 1991). An access to a part becomes an extract or an insert.
 *
 * Most variables are set first in a block that dominates all their uses. They need no phi outside it, which keeps the
 * temporaries of inlined code from getting one in every enclosing construct. */
#include "spirv/optimize/locals.h"

/* The values of a variable's phis, for each of its accesses and for each level of nesting, beyond which it stays. */
enum { PHI_VALUES_PER_ACCESS = 256 };

typedef struct PlacedPhi {
    OptNode *phi;
    LocalVariable *local;
} PlacedPhi;

typedef struct SsaBlock {
    OptBlocks frontier;
    VEC(PlacedPhi) phis;
    const LocalVariable *has_phi_for, *is_queued_for;
} SsaBlock;

typedef struct Assignment {
    LocalVariable *local;
    OptNode *previous;
    const OptBlock *block;
} Assignment;

typedef struct SsaBuilder {
    Locals *l;
    Optimizer *o;
    SsaBlock *blocks;
    OptBlocks queue, joins;
    VEC(Assignment) assignments; /* Those of the blocks that dominate the one at hand. */
} SsaBuilder;

static void find_frontiers(SsaBuilder *b)
{
    OPT_EACH_BLOCK(join, b->l->function) {
        for (uint32_t at = 0; join->predecessor_count > 1 && at < join->predecessor_count; at++) {
            for (const OptBlock *block = join->predecessors[at]; block && block != join->dominator;
                 block = block->dominator) {
                OptBlocks *frontier = &b->blocks[block->index].frontier;
                if (frontier->count && vec_last(frontier) == join)
                    break;
                vec_push(b->o->pass_arena, frontier, join);
            }
        }
    }
}

/* The last index may be any, if it picks a vector's component. */
static uint32_t known_index_count(Optimizer *o, const OptNode *pointer)
{
    uint32_t count = opt_index_count(pointer), lane;
    Id last = count ? opt_type_after(o, pointer, count - 1) : 0;
    return count -
           (opt_lanes(o, last) && !opt_index_in(o, opt_operand(o, pointer, opt_size(pointer) - 1), last, &lane));
}

static bool has_known_indices(Optimizer *o, const LocalVariable *local)
{
    VEC_EACH(OptNode *const, access, &local->accesses) {
        const OptNode *pointer = opt_pointer_of(o, *access);
        uint32_t count = known_index_count(o, pointer);
        opt_begin(o);
        if (!opt_push_path(o, pointer, 0, count) || (count < opt_index_count(pointer) && o->has_addresses))
            return false;
    }
    return true;
}

static void enqueue(SsaBuilder *b, const LocalVariable *local, OptBlock *block)
{
    if (b->blocks[block->index].is_queued_for != local)
        vec_push(b->o->pass_arena, &b->queue, block);
    b->blocks[block->index].is_queued_for = local;
}

/* Whether each load follows a store of the whole in its own block. */
static bool is_block_local(const Optimizer *o, const LocalVariable *local)
{
    const OptBlock *set_in = NULL;
    VEC_EACH(OptNode *const, access, &local->accesses) {
        if ((*access)->opcode == OpStore && opt_pointer_of(o, *access) == local->node)
            set_in = (*access)->block;
        else if (set_in != (*access)->block)
            return false;
    }
    return !local->markers.count;
}

/* Lists the blocks that need a phi. False if they would be too many. */
static bool find_joins(SsaBuilder *b, const LocalVariable *local)
{
    b->joins.count = b->queue.count = 0;
    if (is_block_local(b->o, local))
        return true;
    const OptBlock *region = opt_is_set_first(b->o, local) ? local->accesses.items[0]->block : b->l->function->entry;
    int64_t allowance = (int64_t)PHI_VALUES_PER_ACCESS * local->accesses.count + 2 * (int64_t)b->l->function->depth;
    VEC_EACH(OptNode *const, access, &local->accesses) {
        if ((*access)->opcode == OpStore)
            enqueue(b, local, (*access)->block);
    }
    while (b->queue.count && allowance >= 0) {
        const OptBlocks *frontier = &b->blocks[vec_pop(&b->queue)->index].frontier;
        VEC_EACH(OptBlock *const, join, frontier) {
            if (b->blocks[(*join)->index].has_phi_for == local || *join == region || !opt_dominates(region, *join))
                continue;
            b->blocks[(*join)->index].has_phi_for = local;
            vec_push(b->o->pass_arena, &b->joins, *join);
            allowance =
                (*join)->predecessor_count < MAX_INST_WORDS / 2 - 2 ? allowance - (*join)->predecessor_count : -1;
            enqueue(b, local, *join);
        }
    }
    return allowance >= 0;
}

static bool place_phis(SsaBuilder *b, LocalVariable *local)
{
    Optimizer *o = b->o;
    Id type = opt_local_type(b->l, local);
    if (opt_type_has(o, type, TRAIT_NO_VALUES) || !has_known_indices(o, local) || !find_joins(b, local))
        return false;
    bool is_set = opt_size(local->node) > Variable_Initializer;
    /* Legalization trusts that the phis of handles fold away. Otherwise there must be none, and no undefined handle. */
    if (opt_type_has(o, type, TRAIT_OPAQUE) && !o->options->legalize_hlsl &&
        (b->joins.count || !(is_set || opt_is_set_first(o, local))))
        return false;
    local->value = is_set ? opt_operand(o, local->node, Variable_Initializer) : NULL;
    VEC_EACH(OptBlock *, join, &b->joins) {
        opt_begin(o);
        for (uint32_t at = 0; at < (*join)->predecessor_count; at++) {
            opt_push(o, 0);
            opt_push(o, (*join)->predecessors[at]->label.id);
        }
        OptNode *phi = opt_new(o, OpPhi, type, PUSHED(o));
        phi->decorations = local->node->decorations & OPT_RELAXED;
        opt_insert((*join)->label.next, phi);
        vec_push(o->pass_arena, &b->blocks[(*join)->index].phis, (PlacedPhi){phi, local});
    }
    return true;
}

static OptNode *value_of(const SsaBuilder *b, const LocalVariable *local)
{
    return local->value ? opt_node(b->o, local->value->id) : opt_undef(b->o, opt_local_type(b->l, local));
}

/* A DebugValue has the operands of a DebugDeclare. */
static void tell_debugger(Optimizer *o, const LocalVariable *local, OptNode *place)
{
    VEC_EACH(OptNode *const, marker, &local->markers) {
        if (!set_is_debug((Kind)(*marker)->set) || opt_type_has(o, local->value->type, TRAIT_OPAQUE))
            continue;
        OptNode *told = opt_clone(o, *marker);
        told->words[ExtInst_Instruction] = ShaderDebug_DebugValue;
        told->words[ShaderDebug_DebugValue_Value] = local->value->id;
        opt_insert(place, told);
    }
}

static void assign(SsaBuilder *b, LocalVariable *local, OptNode *value, OptNode *place)
{
    vec_push(b->o->pass_arena, &b->assignments, (Assignment){local, local->value, place->block});
    local->value = value;
    tell_debugger(b->o, local, place);
}

static OptNode *add_like(Optimizer *o, const LocalVariable *local, OptNode *access, Opcode opcode, Id type,
                         const uint32_t *operands, size_t count)
{
    OptNode *node = opt_add(o, access, opcode, type, operands, count);
    node->decorations = local->node->decorations & OPT_RELAXED;
    return node;
}

static OptNode *extract(SsaBuilder *b, const LocalVariable *local, OptNode *access, uint32_t count)
{
    Optimizer *o = b->o;
    const OptNode *pointer = opt_pointer_of(o, access);
    OptNode *whole = value_of(b, local);
    if (!count)
        return whole;
    opt_begin(o);
    opt_push(o, whole->id);
    opt_push_path(o, pointer, 0, count);
    return add_like(o, local, access, OpCompositeExtract, opt_type_after(o, pointer, count), PUSHED(o));
}

static void rename_access(SsaBuilder *b, LocalVariable *local, OptNode *access)
{
    Optimizer *o = b->o;
    const OptNode *pointer = opt_pointer_of(o, access);
    uint32_t count = known_index_count(o, pointer);
    Id lane = count < opt_index_count(pointer) ? pointer->words[opt_size(pointer) - 1] : 0;
    OptNode *value = access->opcode == OpLoad || lane ? extract(b, local, access, count) : NULL;
    if (access->opcode == OpLoad) {
        opt_replace(o, access,
                    lane ? add_like(o, local, access, OpVectorExtractDynamic, access->type, WORDS(value->id, lane))
                         : value);
        return;
    }
    OptNode *object = opt_operand(o, access, Store_Object);
    value = lane ? add_like(o, local, access, OpVectorInsertDynamic, value->type, WORDS(value->id, object->id, lane))
                 : object;
    if (count) {
        const OptNode *whole = value_of(b, local);
        opt_begin(o);
        opt_push(o, value->id);
        opt_push(o, whole->id);
        opt_push_path(o, pointer, 0, count);
        value = add_like(o, local, access, OpCompositeInsert, whole->type, PUSHED(o));
    }
    assign(b, local, value, access);
    opt_erase(access);
}

/* Predecessors are in the order of their indices. */
static uint32_t place_among_predecessors(const OptBlock *from, const OptBlock *to)
{
    uint32_t low = 0, high = to->predecessor_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(to->predecessors[middle]->index <= from->index ? &low : &high) = middle;
    }
    return low;
}

static void rename_block(SsaBuilder *b, OptBlock *block)
{
    Optimizer *o = b->o;
    while (b->assignments.count && !opt_dominates(vec_last(&b->assignments).block, block)) {
        Assignment undone = vec_pop(&b->assignments);
        undone.local->value = undone.previous;
    }
    OptNode *first = b->blocks[block->index].phis.count ? opt_first_place(block) : NULL;
    VEC_EACH(PlacedPhi, placed, &b->blocks[block->index].phis)
        assign(b, placed->local, placed->phi, first);
    OPT_EACH_NODE(node, block) {
        if (node->opcode != OpLoad && node->opcode != OpStore)
            continue;
        LocalVariable *local = opt_local_of(b->l, opt_base_of(o, opt_pointer_of(o, node)));
        if (local && local->is_promoted)
            rename_access(b, local, node);
    }
    OPT_EACH_TARGET(index, opt_terminator(block)) {
        const OptBlock *target = opt_target(o, opt_terminator(block), index);
        VEC_EACH(PlacedPhi, placed, &b->blocks[target->index].phis)
            placed->phi->words[Phi_Variables + 2 * place_among_predecessors(block, target)] =
                value_of(b, placed->local)->id;
    }
}

bool opt_build_ssa(Locals *l, LocalVariable *const *candidates, uint32_t count)
{
    Optimizer *o = l->o;
    const OptFunction *function = l->function;
    SsaBuilder b = {l, o, NEW_ARRAY(o->pass_arena, SsaBlock, function->blocks.count)};
    find_frontiers(&b);
    bool changed = false;
    for (uint32_t at = 0; at < count; at++) {
        LocalVariable *local = candidates[at];
        changed |= local->is_promoted = place_phis(&b, local);
        if (local->is_promoted && local->value)
            tell_debugger(o, local, opt_first_place(function->entry));
    }
    if (!changed)
        return false;
    OptBlock **preorder = NEW_UNSET(o->pass_arena, OptBlock *, function->blocks.count);
    uint32_t next_stub = function->entry->size;
    OPT_EACH_BLOCK(block, function)
        preorder[block->is_stub ? next_stub++ : block->enter] = block;
    for (uint32_t at = 0; at < function->blocks.count; at++)
        rename_block(&b, preorder[at]);
    for (uint32_t at = 0; at < count; at++) {
        if (candidates[at]->is_promoted)
            opt_drop_local(candidates[at]);
    }
    return true;
}
