/* Gives a function one return, outside all constructs, so that it can be inlined.
 *
 * Structured code may only leave a construct by its own exits. So the body is put in a switch with one case, and a
 * return stores its value and breaks from that. From within a loop or another switch it sets a flag and breaks from
 * that first, and the flag is tested at each merge block on the way out. Invocations thus reconverge as before: code
 * ahead of a return stays in its loop. */
#include "spirv/optimize/passes.h"

typedef struct ReturnMerger {
    Optimizer *o;
    OptFunction *function;
    OptBlock *exit;
    OptNode *flag;
    bool *is_left; /* By the index of a header: some return breaks from its construct. */
} ReturnMerger;

/* The outermost construct that a branch from the block can leave at once, or NULL. */
static OptBlock *construct_to_leave(const OptBlock *block)
{
    OptBlock *loop = block->breakable;
    while (loop && !opt_heads_loop(loop))
        loop = loop->breakable;
    return loop ? loop : block->breakable;
}

/* A test of the flag needs a merge block that is nothing else. */
static bool find_constructs_left(ReturnMerger *m, const OptBlock *from)
{
    for (OptBlock *header; (header = construct_to_leave(from)) && !m->is_left[header->index]; from = header) {
        const OptBlock *merge = opt_merge_block(m->o, header);
        if (opt_heads_loop(merge) || merge->is_continue)
            return false;
        m->is_left[header->index] = true;
    }
    return true;
}

static OptBlock *way_out(const ReturnMerger *m, const OptBlock *from)
{
    const OptBlock *header = construct_to_leave(from);
    return header ? opt_merge_block(m->o, header) : m->exit;
}

static void set_flag(ReturnMerger *m, OptNode *place, bool value)
{
    Optimizer *o = m->o;
    Id type = opt_declare(o, OpTypeBool, 0, NULL, 0)->id;
    if (!m->flag) {
        m->flag = opt_add_variable(o, m->function, type);
        set_flag(m, opt_first_place(m->function->entry), false);
    }
    opt_add(o, place, OpStore, 0, WORDS(m->flag->id, opt_number(o, type, value)->id));
}

static void test_flag(const ReturnMerger *m, OptBlock *merge, const OptBlock *out)
{
    Optimizer *o = m->o;
    const OptBlock *rest = opt_split_block(o, opt_first_place(merge));
    OptNode *branch = opt_terminator(merge);
    Id returned = opt_add(o, branch, OpLoad, opt_pointee(o, m->flag->type), WORDS(m->flag->id))->id;
    opt_rewrite(o, branch, OpBranchConditional, WORDS(returned, out->label.id, rest->label.id));
}

static void redirect_returns(ReturnMerger *m)
{
    Optimizer *o = m->o;
    OptFunction *function = m->function;
    Id type = function->node.type;
    Id result = opt_type_opcode(o, type) == OpTypeVoid ? 0 : opt_add_variable(o, function, type)->id;
    m->exit = opt_new_block(o);
    Id value = result ? opt_add(o, &m->exit->label, OpLoad, type, WORDS(result))->id : 0;
    opt_add(o, &m->exit->label, result ? OpReturnValue : OpReturn, 0, &value, !!result);

    /* Splitting moves a merge instruction to another block, so all targets are found first. */
    OptBlock **outs = NEW_UNSET(o->pass_arena, OptBlock *, function->blocks.count);
    OptBlock **merges = NEW_UNSET(o->pass_arena, OptBlock *, function->blocks.count);
    OPT_EACH_BLOCK(block, function) {
        if (m->is_left[block->index]) {
            merges[block->index] = opt_merge_block(o, block);
            outs[block->index] = way_out(m, block);
        } else if (opt_returns(block)) {
            OptNode *last = opt_terminator(block);
            if (result)
                opt_add(o, last, OpStore, 0, WORDS(result, last->words[ReturnValue_Value]));
            if (way_out(m, block) != m->exit)
                set_flag(m, last, true);
            opt_branch(o, block, way_out(m, block));
        }
    }
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        if (m->is_left[index])
            test_flag(m, merges[index], outs[index]);
    }
}

bool opt_merge_returns(Optimizer *o, OptFunction *function)
{
    opt_analyze(o, function);
    ReturnMerger m = {o, function, .is_left = NEW_ARRAY(o->pass_arena, bool, function->blocks.count)};
    uint32_t count = 0;
    bool is_early = false;
    OPT_EACH_BLOCK(block, function) {
        if (!opt_returns(block))
            continue;
        is_early |= ++count > 1 || block->depth;
        if (!find_constructs_left(&m, block))
            return false;
    }
    if (!is_early)
        return true;
    bool is_opaque = opt_type_has(o, function->node.type, TRAIT_OPAQUE | TRAIT_NO_VALUES);
    if ((is_opaque && !o->options->legalize_hlsl) || function->depth == MAX_NESTING)
        return false;
    redirect_returns(&m);
    if (o->is_structured) {
        opt_split_block(o, opt_first_place(function->entry));
        opt_head_switch(o, function->entry, m.exit);
    }
    if (m.flag)
        opt_repair_dominance(o, function);
    return true;
}
