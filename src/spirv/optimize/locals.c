/* Takes a function's variables out of memory.
 *
 * One walk finds each variable's uses. A variable that is never read goes. A struct or an array is split into its
 * parts, and those again (split.c). What then has only known indices becomes SSA values (ssa.c). An array that is
 * indexed at run time stays, unless it only copies a constant or read-only memory (tables.c). */
#include "spirv/optimize/locals.h"

#include "spirv/optimize/passes.h"
#include "spirv/semantics/sets.h"

LocalVariable *opt_add_local(Locals *l, OptNode *variable)
{
    Arena *arena = l->o->pass_arena;
    LocalVariable *local = NEW(arena, LocalVariable);
    local->node = variable;
    local->is_exposed = variable->traits & TRAIT_VOLATILE;
    vec_push(arena, &l->items, local);
    *map_at(arena, &l->indices, variable->id) = l->items.count;
    return local;
}

void opt_drop_local(LocalVariable *local)
{
    VEC_EACH(OptNode *, marker, &local->markers)
        opt_erase(*marker);
    opt_erase(local->node);
}

bool opt_is_set_first(const Optimizer *o, const LocalVariable *local)
{
    const OptNode *first = local->accesses.items[0];
    if (first->opcode != OpStore || opt_pointer_of(o, first) != local->node)
        return false;
    VEC_EACH(OptNode *const, access, &local->accesses) {
        if (!opt_dominates(first->block, (*access)->block))
            return false;
    }
    return true;
}

static bool derives_pointer(const OptNode *node)
{
    return opt_is_chain(node) || node->opcode == OpBitcast;
}

/* A cast of a variable's address does no harm while only lifetime markers use it. */
static void record_use(Locals *l, OptNode *user, uint32_t index)
{
    Optimizer *o = l->o;
    const OptNode *pointer = opt_operand(o, user, index);
    LocalVariable *local =
        opt_local_of(l, derives_pointer(pointer) ? opt_operand(o, pointer, AccessChain_Base) : pointer);
    if (!local || (derives_pointer(user) && pointer == local->node) || opt_is_debug(user, ShaderDebug_DebugValue))
        return;
    bool is_access = user->opcode == OpLoad || (user->opcode == OpStore && index == Store_Pointer);
    if (is_access && pointer->opcode != OpBitcast && opt_is_plain_access(o, user))
        vec_push(o->pass_arena, &local->accesses, user);
    else if (user->opcode == OpLifetimeStart || user->opcode == OpLifetimeStop ||
             (opt_is_debug(user, ShaderDebug_DebugDeclare) && pointer == local->node))
        vec_push(o->pass_arena, &local->markers, user);
    else
        local->is_exposed = true;
}

static void record_uses(Locals *l, OptNode *node)
{
    OPT_EACH_OPERAND(index, node) {
        const OptNode *operand = opt_operand(l->o, node, index);
        if (operand->opcode == OpVariable || derives_pointer(operand))
            record_use(l, node, index);
    }
}

/* The validator lets a copy write where a store may not. */
static bool may_store_to(const Optimizer *o, const OptNode *pointer)
{
    return !storage_in(opt_storage_class(o, pointer->type), IN_READ_ONLY | IN_UNIFORM | IN_HIT_ATTRIBUTE);
}

/* A copy to or from a variable is a load and a store, which can be promoted. */
static bool expand_copy(Locals *l, OptNode *copy)
{
    Optimizer *o = l->o;
    const OptNode *target = opt_operand(o, copy, CopyMemory_Target), *source = opt_operand(o, copy, CopyMemory_Source);
    Id type = opt_pointee(o, source->type);
    if (opt_size(copy) > CopyMemory_MemoryAccess || !type || type != opt_pointee(o, target->type) ||
        opt_type_has(o, type, TRAIT_NO_VALUES) || !may_store_to(o, target) ||
        (!opt_local_of(l, opt_base_of(o, target)) && !opt_local_of(l, opt_base_of(o, source))))
        return false;
    OptNode *load = opt_add(o, copy, OpLoad, type, WORDS(source->id));
    opt_rewrite(o, copy, OpStore, WORDS(target->id, load->id));
    record_uses(l, load);
    return true;
}

static bool find_uses(Locals *l)
{
    bool changed = false;
    OPT_EACH_BLOCK(block, l->function) {
        OPT_EACH_NODE(node, block) {
            if (opt_is_chain(node) && !opt_is_decorated(node))
                changed |= opt_combine_chain(l->o, node);
            else if (node->opcode == OpCopyMemory)
                changed |= expand_copy(l, node);
            record_uses(l, node);
        }
    }
    return changed;
}

static bool drop_if_unread(LocalVariable *local)
{
    VEC_EACH(OptNode *, access, &local->accesses) {
        if ((*access)->opcode == OpLoad)
            return false;
    }
    /* A debugger still wants to see the values, which promotion tells it. */
    if (local->markers.count && local->accesses.count && set_is_debug((Kind)local->markers.items[0]->set))
        return false;
    VEC_EACH(OptNode *, store, &local->accesses)
        opt_erase(*store);
    opt_drop_local(local);
    return true;
}

bool opt_promote_variables(Optimizer *o, OptFunction *function)
{
    Locals l = {o, function};
    for (OptNode *node = function->entry->label.next; inst_is_variable(node->words); node = node->next) {
        if (node->opcode == OpVariable)
            opt_add_local(&l, node);
    }
    if (!l.items.count)
        return false;
    opt_analyze(o, function);
    bool changed = find_uses(&l);
    VEC(LocalVariable *) whole = {0};
    for (uint32_t at = 0; at < l.items.count; at++) {
        LocalVariable *local = l.items.items[at];
        if (local->is_exposed)
            continue;
        if (drop_if_unread(local) || opt_split_local(&l, local))
            changed = true;
        else
            vec_push(o->pass_arena, &whole, local);
    }
    changed |= opt_build_ssa(&l, whole.items, whole.count);
    Map shared = {0};
    VEC_EACH(LocalVariable *, local, &whole)
        changed |= !(*local)->is_promoted && opt_forward_table(&l, *local, &shared);
    return changed;
}
