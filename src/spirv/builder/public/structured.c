/* `if`, loops and `switch`. Each construct's branch is written when it begins, and gains its targets as they come. */
#include "spirv/builder/public/handle.h"

static void branch_if_open(WhorlBuilder *handle, Id target)
{
    if (builder_block_is_open(handle))
        BUILD(handle->b, OpBranch, 0, target);
}

static void leave_if_open(WhorlBuilder *handle, OpenStatement *construct)
{
    construct->is_left |= builder_block_is_open(handle);
    branch_if_open(handle, construct->merge);
}

static OpenStatement *begin_construct(WhorlBuilder *handle, Opcode opcode, const char *call)
{
    builder_require_block(handle, call);
    Id merge = build_id(handle->b);
    vec_push(handle->b->arena, &handle->constructs, (OpenStatement){.opcode = opcode, .merge = merge});
    return &vec_last(&handle->constructs);
}

static void add_branch(WhorlBuilder *handle, OpenStatement *construct, const uint32_t *operands, size_t count)
{
    construct->node = build_inst(handle->b, construct->opcode, 0, 0, operands, count);
    builder_check_node(handle, construct->node);
}

static const char *construct_name(Opcode opcode)
{
    if (opcode == OpSwitch)
        return "switch";
    return opcode == OpLoopMerge ? "loop" : "if";
}

static OpenStatement *in_this_function(WhorlBuilder *handle, OpenStatement *construct, const char *call)
{
    if (construct->node->erased || !handle->b->cursor || handle->b->cursor->list != construct->node->list)
        misuse(handle, "%s: the innermost %s is not in the cursor's function", call, construct_name(construct->opcode));
    return construct;
}

static OpenStatement *innermost(WhorlBuilder *handle, Opcode opcode, const char *call)
{
    if (handle->constructs.count == 0)
        misuse(handle, "%s: no %s has begun", call, construct_name(opcode));
    OpenStatement *construct = &vec_last(&handle->constructs);
    if (construct->opcode != opcode)
        misuse(handle, "%s: the %s inside has not ended", call, construct_name(construct->opcode));
    return in_this_function(handle, construct, call);
}

static void begin_last_part(WhorlBuilder *handle, OpenStatement *construct, const char *call)
{
    if (construct->in_last_part)
        misuse(handle, "%s: the %s has had one already", call, construct_name(construct->opcode));
    construct->in_last_part = true;
}

static void end_construct(WhorlBuilder *handle)
{
    OpenStatement construct = vec_pop(&handle->constructs);
    build_block(handle->b, construct.merge);
    if (!construct.is_left)
        vec_push(handle->b->arena, &handle->dead_ends, construct.merge);
}

static OpenStatement *enclosing(WhorlBuilder *handle, bool or_switch, const char *call)
{
    builder_require_block(handle, call);
    for (uint32_t i = handle->constructs.count; i-- > 0;) {
        OpenStatement *construct = &handle->constructs.items[i];
        if (construct->opcode == OpLoopMerge && construct->in_last_part)
            misuse(handle, "%s cannot follow whorl_continuing", call);
        if (construct->opcode == OpLoopMerge || (or_switch && construct->opcode == OpSwitch))
            return in_this_function(handle, construct, call);
    }
    misuse(handle, "%s must be in a loop%s", call, or_switch ? " or a switch" : "");
}

void whorl_if(WhorlBuilder *handle, WhorlId condition)
{
    BUILDER_CALL(handle) {
        OpenStatement *construct = begin_construct(handle, OpBranchConditional, __func__);
        Id then = build_id(handle->b);
        BUILD(handle->b, OpSelectionMerge, 0, construct->merge, SelectionControlNone);
        add_branch(handle, construct, WORDS(condition, then, construct->merge));
        build_block(handle->b, then);
    }
}

void whorl_else(WhorlBuilder *handle)
{
    BUILDER_CALL(handle) {
        OpenStatement *construct = innermost(handle, OpBranchConditional, __func__);
        begin_last_part(handle, construct, __func__);
        leave_if_open(handle, construct);
        Id otherwise = build_id(handle->b);
        build_set_word(handle->b, construct->node, BranchConditional_FalseLabel, otherwise);
        build_block(handle->b, otherwise);
    }
}

void whorl_end_if(WhorlBuilder *handle)
{
    BUILDER_CALL(handle) {
        OpenStatement *construct = innermost(handle, OpBranchConditional, __func__);
        leave_if_open(handle, construct);
        construct->is_left |= !construct->in_last_part;
        end_construct(handle);
    }
}

WhorlId whorl_loop(WhorlBuilder *handle)
{
    BUILDER_CALL(handle) {
        Builder *b = handle->b;
        OpenStatement *loop = begin_construct(handle, OpLoopMerge, __func__);
        loop->header = build_id(b);
        loop->continue_target = build_id(b);
        Id body = build_id(b);
        BUILD(b, OpBranch, 0, loop->header);
        build_block(b, loop->header);
        add_branch(handle, loop, WORDS(loop->merge, loop->continue_target, LoopControlNone));
        BUILD(b, OpBranch, 0, body);
        build_block(b, body);
        return loop->header;
    }
    return 0;
}

void whorl_while(WhorlBuilder *handle, WhorlId condition)
{
    BUILDER_CALL(handle) {
        OpenStatement *loop = enclosing(handle, false, __func__);
        Id rest = build_id(handle->b);
        builder_check_node(handle,
                           build_inst(handle->b, OpBranchConditional, 0, 0, WORDS(condition, rest, loop->merge)));
        loop->is_left = true;
        build_block(handle->b, rest);
    }
}

static void begin_continuing(WhorlBuilder *handle, OpenStatement *loop, const char *call)
{
    begin_last_part(handle, loop, call);
    branch_if_open(handle, loop->continue_target);
    build_block(handle->b, loop->continue_target);
}

void whorl_continuing(WhorlBuilder *handle)
{
    BUILDER_CALL(handle)
        begin_continuing(handle, innermost(handle, OpLoopMerge, __func__), __func__);
}

void whorl_end_loop(WhorlBuilder *handle)
{
    BUILDER_CALL(handle) {
        OpenStatement *loop = innermost(handle, OpLoopMerge, __func__);
        if (!loop->in_last_part)
            begin_continuing(handle, loop, __func__);
        builder_require_block(handle, __func__);
        BUILD(handle->b, OpBranch, 0, loop->header);
        end_construct(handle);
    }
}

void whorl_switch(WhorlBuilder *handle, WhorlId selector)
{
    BUILDER_CALL(handle) {
        OpenStatement *construct = begin_construct(handle, OpSwitch, __func__);
        if (built_opcode(handle->b, built_type(handle->b, selector)) != OpTypeInt)
            misuse(handle, "%s: the selector %%%u is no integer that has been defined", __func__, selector);
        BUILD(handle->b, OpSelectionMerge, 0, construct->merge, SelectionControlNone);
        add_branch(handle, construct, WORDS(selector, construct->merge));
        vec_append(handle->b->arena, &construct->cases, construct->node->words + 1,
                   inst_size(construct->node->words) - 1);
    }
}

static Id begin_case(WhorlBuilder *handle, OpenStatement *construct)
{
    if (!construct->last_case || handle->b->cursor != built_node(handle->b, construct->last_case)) {
        leave_if_open(handle, construct);
        construct->last_case = build_id(handle->b);
        build_block(handle->b, construct->last_case);
    }
    return construct->last_case;
}

void whorl_case(WhorlBuilder *handle, uint64_t value)
{
    BUILDER_CALL(handle) {
        Builder *b = handle->b;
        OpenStatement *construct = innermost(handle, OpSwitch, __func__);
        Id label = begin_case(handle, construct);
        uint32_t words[2];
        uint32_t count = build_literal(b, built_type(b, construct->node->words[Switch_Selector]), value, words);
        vec_append(b->arena, &construct->cases, words, count);
        vec_push(b->arena, &construct->cases, label);
    }
}

void whorl_default(WhorlBuilder *handle)
{
    BUILDER_CALL(handle) {
        OpenStatement *construct = innermost(handle, OpSwitch, __func__);
        begin_last_part(handle, construct, __func__);
        Id label = begin_case(handle, construct);
        construct->cases.items[Switch_Default - 1] = label;
    }
}

void whorl_end_switch(WhorlBuilder *handle)
{
    BUILDER_CALL(handle) {
        OpenStatement *construct = innermost(handle, OpSwitch, __func__);
        leave_if_open(handle, construct);
        construct->is_left |= !construct->in_last_part;
        build_rewrite(handle->b, construct->node, OpSwitch, 0, construct->cases.items, construct->cases.count);
        end_construct(handle);
    }
}

void whorl_break(WhorlBuilder *handle)
{
    BUILDER_CALL(handle)
        leave_if_open(handle, enclosing(handle, true, __func__));
}

void whorl_continue(WhorlBuilder *handle)
{
    BUILDER_CALL(handle)
        branch_if_open(handle, enclosing(handle, false, __func__)->continue_target);
}
