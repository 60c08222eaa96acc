/* Inlines the functions that cannot be lifted apart from their callers, and drops those that nothing reaches.
 *
 * A function depends on its caller if it takes or gives a pointer or a handle, if it uses a resource, whose handle the
 * entry point makes, or if it calls such a function. The others stay functions. */
#include "llvm/lift/backend/passes.h"
#include "llvm/lir/debug.h"

typedef VEC(LirFunction *) FunctionStack;

typedef struct FunctionFacts {
    FunctionStack callers;
    bool is_dependent, is_kept;
} FunctionFacts;

typedef struct LirInliner {
    Backend *c;
    LIR_TABLE(FunctionFacts) facts;
    FunctionStack pending;
    LirValues calls;
} LirInliner;

static bool passes_references(LirType signature)
{
    for (uint64_t i = 0; i <= signature->count; i++) {
        LirType type = i ? signature->members[i - 1] : signature->element;
        if ((type->kind == LIR_TYPE_POINTER && !spir_is_physical(type)) || backend_is_handle(type))
            return true;
    }
    return false;
}

static bool needs_entry_point(const LirValue *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        if (lir_operand(inst, i)->op == LIR_GLOBAL && backend_holds_handles(lir_operand(inst, i)))
            return true;
    return backend_is_intrinsic(inst, BACKEND_RESOURCE) || lir_is_intrinsic(inst, BACKEND_PREFIX "workgroup.size");
}

/* Sets the flag, and queues the function if that is news. */
static void enqueue(LirInliner *n, LirFunction *function, bool *flag)
{
    if (!*flag)
        vec_push(n->facts.arena, &n->pending, function);
    *flag = true;
}

static void find_dependent(LirInliner *n)
{
    VEC_EACH(LirFunction *, each, &n->c->module->functions) {
        bool is_dependent = (*each)->first && passes_references((*each)->signature);
        BACKEND_EACH_INST(inst, *each)
        {
            is_dependent |= needs_entry_point(inst);
            if (lir_callee(inst))
                vec_push(n->facts.arena, &lir_at(&n->facts, &lir_callee(inst)->value)->callers, *each);
        }
        if (is_dependent)
            enqueue(n, *each, &lir_at(&n->facts, &(*each)->value)->is_dependent);
    }
    while (n->pending.count) {
        const FunctionStack *callers = &lir_at(&n->facts, &vec_pop(&n->pending)->value)->callers;
        VEC_EACH(LirFunction *, caller, callers)
            enqueue(n, *caller, &lir_at(&n->facts, &(*caller)->value)->is_dependent);
    }
}

static void keep(LirInliner *n, LirValue *value)
{
    if (lir_as_function(value))
        enqueue(n, lir_as_function(value), &lir_at(&n->facts, value)->is_kept);
}

static void visit(LirInliner *n, LirValue *inst)
{
    const LirFunction *callee = lir_callee(inst);
    for (uint32_t i = 0; i < inst->count; i++)
        keep(n, lir_operand(inst, i));
    if (callee && lir_get(&n->facts, &callee->value).is_dependent)
        vec_push(n->facts.arena, &n->calls, inst);
    else if (callee)
        keep(n, lir_current(inst->callee));
}

typedef struct Copies {
    LIR_TABLE(LirValue *) values;
    LIR_TABLE(LirBlock *) blocks;
    LIR_TABLE(LirDebug *) sites; /* By each location that something was already inlined at. */
    LirDebug *site;              /* The call's location, or NULL. */
} Copies;

static LirValue *copy_of(const Copies *copies, LirValue *value)
{
    LirValue *copy = lir_get(&copies->values, value);
    return copy ? copy : value;
}

/* The chain of calls that `inner` starts, with this call at its end. */
static LirDebug *extend_sites(Copies *copies, LirModule *module, const LirDebug *inner)
{
    LirDebug *first = NULL, **link = &first;
    for (; inner && !lir_get(&copies->sites, inner); inner = inner->inlined_at) {
        *link = *lir_at(&copies->sites, inner) = lir_debug_new(module, *inner);
        link = &(*link)->inlined_at;
    }
    *link = inner ? lir_get(&copies->sites, inner) : copies->site;
    return first;
}

static LirLine inlined_line(Copies *copies, LirModule *module, LirLine line)
{
    const LirDebug *location = copies->site ? lir_scope_of(module, line) : NULL;
    line.scope =
        location ? lir_debug_scope(module, location->scope, extend_sites(copies, module, location->inlined_at)) : 0;
    return line;
}

static LirDebug *site_of(LirModule *module, const LirValue *call)
{
    const LirDebug *location = lir_scope_of(module, call->line);
    if (!location)
        return NULL;
    return lir_debug_new(module, (LirDebug){LIR_DI_LOCATION, .line = call->line.line, .column = call->line.column,
                                            .scope = location->scope, .inlined_at = location->inlined_at});
}

static void copy_records(Copies *copies, Arena *scratch, const LirFunction *callee, LirFunction *caller)
{
    LirRecords records = lir_records_of(scratch, callee);
    BACKEND_EACH_INST(inst, callee)
    {
        for (const LirDebugRecord *record = lir_get(&records, inst); record; record = record->next) {
            LirDebugRecord copy = *record;
            copy.block = lir_get(&copies->blocks, inst->block);
            copy.before = copy_of(copies, inst)->block == copy.block ? copy_of(copies, inst) : copy.block->first;
            copy.value = lir_recorded_value(record) ? copy_of(copies, lir_recorded_value(record)) : NULL;
            copy.line = inlined_line(copies, caller->module, record->line);
            vec_push(caller->module->arena, &caller->records, copy);
        }
    }
}

static void pass_arguments(Copies *copies, LirValue *call, const LirFunction *callee)
{
    LirBuilder b = lir_before(call);
    for (uint32_t i = 0; i < callee->signature->count; i++) {
        LirValue *argument = lir_operand(call, i), *own = argument;
        const LirAttribute *by_value = lir_attribute(callee->parameters[i]->attributes, "byval");
        if (by_value) {
            own = lir_alloca(&b, by_value->type);
            LirValue *size = lir_int(b.module, b.module->i64, by_value->type->size);
            lir_intrinsic(&b, "llvm.memcpy", b.module->void_type,
                          LIR_LIST(own, argument, size, lir_zero(b.module, b.module->i1)));
        }
        *lir_at(&copies->values, callee->parameters[i]) = own;
    }
}

/* The copies still name the callee's values and blocks. Its variables go to the caller's start. */
static void copy_body(Copies *copies, const LirFunction *callee, LirBlock *after)
{
    LirBlock *start = after->function->first;
    LIR_EACH_BLOCK(block, callee) {
        after = *lir_at(&copies->blocks, block) = lir_block_new(after->function, after);
        LIR_EACH_INST(inst, block) {
            LirValue *copy = *lir_at(&copies->values, inst) = lir_clone(callee->module, inst);
            copy->line = inlined_line(copies, callee->module, inst->line);
            bool is_variable = backend_is_local_variable(inst);
            lir_insert(is_variable ? start : after, is_variable ? start->first : NULL, copy);
        }
    }
}

static void inline_call(LirInliner *n, LirValue *call)
{
    Backend *c = n->c;
    const LirFunction *callee = lir_callee(call);
    if (callee == call->block->function)
        backend_refuse(c, call, "a shader's function cannot call itself");
    if (call->count != callee->signature->count || call->type != callee->signature->element)
        backend_refuse(c, call, "the call does not have the type of its function");
    legalize_check_size(c->l, call, c->module->value_count);
    Copies copies = {.values.arena = c->scratch, .blocks.arena = c->scratch, .sites.arena = c->scratch};
    copies.site = site_of(c->module, call);
    pass_arguments(&copies, call, callee);
    LirBuilder head = lir_at_end(call->block), rest = lir_at_end(lir_split_block(call));
    copy_body(&copies, callee, head.block);
    if (copies.site)
        copy_records(&copies, c->scratch, callee, head.block->function);
    lir_br(&head, lir_get(&copies.blocks, callee->first));
    LirValue *result = call->type == c->module->void_type ? NULL : lir_phi(&rest, call->type);
    BACKEND_EACH_INST(inst, callee)
    {
        LirValue *copy = copy_of(&copies, inst);
        for (uint32_t i = 0; i < copy->count; i++)
            copy->operands[i] = copy_of(&copies, lir_operand(inst, i));
        for (uint32_t i = 0; i < lir_target_count(copy); i++)
            copy->targets[i] = lir_get(&copies.blocks, inst->targets[i]);
        if (copy->op == LIR_CALL)
            copy->callee = copy_of(&copies, lir_current(inst->callee));
        visit(n, copy);
        if (copy->op != LIR_RET)
            continue;
        LirBuilder b = lir_before(copy);
        if (result)
            lir_add_edge(c->module, result, lir_operand(copy, 0), b.block);
        lir_br(&b, rest.block);
        lir_erase(copy);
    }
    if (result)
        lir_replace(call, result);
    else
        lir_erase(call);
    arena_clear(c->scratch);
}

void backend_inline(Backend *c)
{
    LirModule *module = c->module;
    LirInliner n = {c, .facts.arena = c->l->arena};
    find_dependent(&n);
    VEC_EACH(LirFunction *, function, &module->functions)
        if ((*function)->first && !lir_is_local((*function)->linkage))
            keep(&n, &(*function)->value);
    LirNamedMeta entries = lir_named_meta(module, SPIR_ENTRY_POINT);
    VEC_EACH(const LirMeta *, entry, &entries.tuples)
        if (lir_meta_value_at(*entry, SPIR_ENTRY_FUNCTION))
            keep(&n, lir_meta_value_at(*entry, SPIR_ENTRY_FUNCTION));
    while (n.pending.count) {
        LirFunction *function = vec_pop(&n.pending);
        BACKEND_EACH_INST(inst, function)
        visit(&n, inst);
        /* The last call comes first, so that splitting a block moves few instructions. */
        while (n.calls.count)
            inline_call(&n, vec_pop(&n.calls));
    }
    uint32_t kept = 0;
    VEC_EACH(LirFunction *, function, &module->functions)
        if (lir_get(&n.facts, &(*function)->value).is_kept)
            module->functions.items[kept++] = *function;
    module->functions.count = kept;
}
