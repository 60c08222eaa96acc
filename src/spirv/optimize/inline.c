/* Inlines calls.
 *
 * A function that is called once is moved into its caller as it is, and its own calls are then taken in turn: top down,
 * so that a long chain of calls costs no more than its length. Any other has been optimized already, and is copied if
 * it is small enough and the budget lasts. Calls are taken last first, so that splitting a block at each of them moves
 * every instruction once. */
#include "spirv/optimize/passes.h"

/* Instructions in a function that is copied to each of several calls. A tiny one is little more than its call. */
enum { LARGEST_COPIED = 100, LARGEST_COPIED_FOR_SIZE = 30, TINY = 6, HUGE = 10000 };

enum { MANY_CALLS = 4096 };

typedef struct Inliner {
    Optimizer *o;
    OptFunction *caller;
    OptNodes calls;
} Inliner;

/* What one call's code is inlined at. */
typedef struct CallSite {
    OptLocation call;
    Id inlined_at;
    Map locations, chains; /* The copies of the callee's. */
} CallSite;

static bool may_inline(const OptFunction *callee)
{
    return callee->entry && !callee->is_frozen && !callee->is_recursive && !callee->must_be_called;
}

bool opt_will_be_moved(const OptFunction *function)
{
    return function->calls == 1 && !function->is_entry_point && !function->is_named_elsewhere && may_inline(function);
}

bool opt_will_be_copied(Optimizer *o, OptFunction *function)
{
    if (!function->calls || !may_inline(function))
        return false;
    opt_analyze(o, function);
    /* Debug information does not count, but no function has that much of it. */
    uint32_t size = function->size > HUGE ? HUGE : opt_code_size(function->blocks.items, function->blocks.count);
    if (o->options->legalize_hlsl || o->options->inline_all || size <= TINY)
        return true;
    if (function->is_named_elsewhere || function->is_entry_point)
        return false;
    return function->node.words[Function_FunctionControl] & FunctionControlInline ||
           size <= (o->options->for_size ? LARGEST_COPIED_FOR_SIZE : LARGEST_COPIED);
}

/* A loop's header must stay whole, so its calls move to a block of their own. */
static void add_calls(Inliner *in, OptFunction *function)
{
    Optimizer *o = in->o;
    if (!function->reference_count)
        return;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        bool has_call = false;
        OPT_EACH_NODE(node, block) {
            if (node->opcode == OpFunctionCall) {
                vec_push(o->pass_arena, &in->calls, node);
                has_call = true;
            }
        }
        if (has_call && opt_heads_loop(block))
            opt_split_block(o, opt_first_place(block));
    }
    opt_analyze(o, function);
}

/* A continue construct must always lead to its back edge. */
static bool fits(const OptFunction *callee, const OptBlock *place)
{
    OPT_EACH_BLOCK(block, callee) {
        if (place->in_continue && !block->is_stub && opt_first_target(opt_terminator(block)) == UINT32_MAX &&
            !opt_returns(block))
            return false;
    }
    return place->depth + callee->depth <= MAX_NESTING;
}

static Id declare_inlined_at(Optimizer *o, Inst like, uint32_t line, Id scope, Id outer)
{
    const uint32_t words[] = {like[ExtInst_Set], ShaderDebug_DebugInlinedAt, line, scope, outer};
    return opt_declare(o, OpExtInst, inst_type(like), words, COUNT_OF(words) - !outer)->id;
}

/* A copy of a chain of DebugInlinedAt, with the call at its end. */
static Id chain_at_site(Optimizer *o, CallSite *site, Id chain)
{
    Inst scope = site->call.scope;
    if (!site->inlined_at) {
        uint32_t line = site->call.line ? site->call.line[Line_Line] : 0;
        if (id_set(o->module, scope[ExtInst_Set]) == KindShaderDebug)
            line =
                site->call.debug_line ? site->call.debug_line[ShaderDebug_DebugLine_LineStart] : opt_index(o, line)->id;
        site->inlined_at =
            declare_inlined_at(o, scope, line, scope[ShaderDebug_DebugScope_Scope], site->call.inlined_at);
    }
    Words links = {0};
    for (; chain && !map_get(&site->chains, chain);
         chain = inst_at(opt_node(o, chain)->words, ShaderDebug_DebugInlinedAt_Inlined))
        vec_push(o->pass_arena, &links, chain);
    Id outer = chain ? map_get(&site->chains, chain) : site->inlined_at;
    while (links.count) {
        Inst link = opt_node(o, vec_pop(&links))->words;
        outer = declare_inlined_at(o, link, link[ShaderDebug_DebugInlinedAt_Line],
                                   link[ShaderDebug_DebugInlinedAt_Scope], outer);
        *map_at(o->pass_arena, &site->chains, inst_result(link)) = outer;
    }
    return outer;
}

static uint32_t location_at_site(Optimizer *o, CallSite *site, uint32_t index)
{
    OptLocation location = o->locations.items[index];
    if (!site->call.scope || !location.scope)
        return index;
    if (!map_get(&site->locations, index)) {
        location.inlined_at = chain_at_site(o, site, location.inlined_at);
        *map_at(o->pass_arena, &site->locations, index) = o->locations.count;
        vec_push(o->arena, &o->locations, location);
    }
    return map_get(&site->locations, index);
}

/* A variable's initializer runs at each call. */
static void take_variable(Inliner *in, OptNode *variable, OptNode *start)
{
    Id initializer = variable_initializer(variable->words);
    if (initializer) {
        opt_add(in->o, start, OpStore, 0, WORDS(variable->id, initializer));
        variable->words[0] = inst_header(variable->opcode, opt_size(variable) - 1);
    }
    opt_move(in->caller->entry->label.next, variable);
}

/* Gives the block's code its locations in the caller, and its variables to the caller. */
static void adopt_block(Inliner *in, CallSite *site, OptNode *call, OptBlock *block)
{
    block->depth += call->block->depth;
    block->in_continue |= call->block->in_continue;
    OPT_EACH_NODE(node, block) {
        node->location = location_at_site(in->o, site, node->location);
        node->liveness = (OptLiveness){0};
        if (inst_is_variable(node->words))
            take_variable(in, node, call);
        else if (node->set == KindShaderDebug && opt_is_debug(node, ShaderDebug_DebugFunctionDefinition))
            opt_erase(node);
    }
}

/* Straight code goes into the caller's block. With no return, whatever follows the call is no longer reached. */
static void splice(Inliner *in, OptNode *call, OptBlock *const *blocks, uint32_t count)
{
    Optimizer *o = in->o;
    CallSite site = {o->locations.items[call->location]};
    OptNode *exit = NULL;
    for (uint32_t at = 0; at < count; at++) {
        adopt_block(in, &site, call, blocks[at]);
        exit = opt_returns(blocks[at]) ? opt_terminator(blocks[at]) : exit;
    }
    if (count == 1 && exit) {
        while (blocks[0]->label.next != exit)
            opt_move(call, blocks[0]->label.next);
    } else {
        const OptBlock *rest = opt_split_block(o, call->next);
        opt_branch(o, call->block, blocks[0]);
        if (exit)
            opt_branch(o, exit->block, rest);
    }
    opt_erase(call);
    if (exit && exit->opcode == OpReturnValue)
        opt_forward(o, call, opt_operand(o, exit, ReturnValue_Value));
}

static void move_body(Inliner *in, OptNode *call, OptFunction *callee)
{
    Optimizer *o = in->o;
    add_calls(in, callee);
    for (uint32_t at = 0; at < callee->parameters.count; at++)
        opt_forward(o, callee->parameters.items[at], opt_operand(o, call, FunctionCall_Arguments + at));
    splice(in, call, callee->blocks.items, callee->blocks.count);
    callee->is_reached = false;
}

static void copy_body(Inliner *in, OptNode *call, OptFunction *callee)
{
    Optimizer *o = in->o;
    for (uint32_t at = 0; at < callee->parameters.count; at++) {
        OptNode *parameter = callee->parameters.items[at],
                *argument = opt_operand(o, call, FunctionCall_Arguments + at);
        opt_set_copy(o, parameter, argument);
        opt_pass_non_uniform(parameter, argument);
    }
    OptBlock **copies = opt_clone_blocks(o, callee->blocks.items, callee->blocks.count);
    opt_forget_copies(o, callee->blocks.items, callee->blocks.count);
    VEC_EACH(OptNode *, parameter, &callee->parameters)
        opt_set_copy(o, *parameter, NULL);
    splice(in, call, copies, callee->blocks.count);
}

/* The code of many callees lies all over memory, and each later walk would miss the cache at every few instructions. */
static void gather_in_memory(Optimizer *o, OptFunction *function)
{
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(old, block) {
            OptNode *node = arena_copy(o->arena, old, sizeof *old);
            node->words = arena_copy(o->arena, old->words, opt_size(old) * sizeof *old->words);
            node->kinds = arena_copy(o->arena, old->kinds, opt_size(old));
            opt_resolve_operands(o, node);
            node->previous->next = node->next->previous = node;
            if (node->id)
                o->nodes.items[node->id] = node;
        }
    }
}

bool opt_inline_calls(Optimizer *o, OptFunction *function)
{
    Inliner in = {o, function};
    uint32_t inlined = 0;
    if (!function->is_recursive)
        add_calls(&in, function);
    while (in.calls.count) {
        OptNode *call = vec_pop(&in.calls);
        OptFunction *callee = opt_function(o, call->words[FunctionCall_Function]);
        if (callee->is_copied && o->budget > 0 && fits(callee, call->block)) {
            copy_body(&in, call, callee);
            inlined++;
        } else if (opt_will_be_moved(callee) && opt_merge_returns(o, callee) &&
                   (opt_analyze(o, callee), fits(callee, call->block))) {
            move_body(&in, call, callee);
            inlined++;
        } else {
            callee->is_named_elsewhere = true;
            call->effects &= callee->only_reads ? (uint8_t)~EFFECT_WRITES : UINT8_MAX;
        }
    }
    if (inlined >= MANY_CALLS)
        gather_in_memory(o, function);
    return inlined;
}
