/* A function's blocks, and the instructions that SPIR-V has as LLVM does: composites, calls and control flow. */
#include "llvm/lift/debug.h"
#include "llvm/lift/legalize/helpers.h"
#include "llvm/lift/shader/shader.h"

static Id lift_operand_as(Lifter *f, const LirValue *inst, uint32_t index, LirType type)
{
    return lift_as(f, lir_operand(inst, index), lift_type(f, type));
}

static Id lift_select(Lifter *f, const LirValue *inst)
{
    if (lir_is_aggregate(inst->type))
        f->b->version = MAX(f->b->version, WHORL_SPIRV_VERSION(1, 4));
    Id condition = lift_operand(f, inst, 0), first = lift_operand_as(f, inst, 1, inst->type);
    Id second = lift_operand_as(f, inst, 2, inst->type);
    return BUILD(f->b, OpSelect, lift_type(f, inst->type), condition, first, second);
}

/* A constant index past the end gives poison. */
static Id lift_element_access(Lifter *f, const LirValue *inst)
{
    LirValue *index = lir_operand(inst, inst->count - 1);
    Id type = lift_type(f, inst->type), vector = lift_operand(f, inst, 0);
    if (index->op == LIR_INT && index->bits >= lir_operand(inst, 0)->type->count)
        return build_undef(f->b, type);
    if (inst->op == LIR_EXTRACT_ELEMENT)
        return index->op == LIR_INT ? BUILD(f->b, OpCompositeExtract, type, vector, (uint32_t)index->bits)
                                    : BUILD(f->b, OpVectorExtractDynamic, type, vector, lift_value(f, index));
    Id element = lift_operand(f, inst, 1);
    return index->op == LIR_INT ? BUILD(f->b, OpCompositeInsert, type, element, vector, (uint32_t)index->bits)
                                : BUILD(f->b, OpVectorInsertDynamic, type, vector, element, lift_value(f, index));
}

static Id lift_member_access(Lifter *f, const LirValue *inst)
{
    LirType member = lir_member_type(lir_operand(inst, 0)->type, inst->index);
    Id aggregate = lift_operand(f, inst, 0);
    if (inst->op == LIR_EXTRACT_VALUE)
        return BUILD(f->b, OpCompositeExtract, lift_type(f, member), aggregate, inst->index);
    Id part = lift_operand_as(f, inst, 1, member);
    return BUILD(f->b, OpCompositeInsert, lift_type(f, inst->type), part, aggregate, inst->index);
}

static void push_word(Lifter *f, uint32_t word)
{
    vec_push(f->arena, &f->words, word);
}

static Id build_pushed(Lifter *f, Opcode opcode, Id type)
{
    Id id = build_op(f->b, opcode, type, f->words.items, f->words.count);
    f->words.count = 0;
    return id;
}

static Id lift_shuffle(Lifter *f, const LirValue *inst)
{
    push_word(f, lift_operand(f, inst, 0));
    push_word(f, lift_operand(f, inst, 1));
    for (uint32_t lane = 0; lane < inst->type->count; lane++)
        push_word(f, (uint32_t)inst->mask[lane]);
    return build_pushed(f, OpVectorShuffle, lift_type(f, inst->type));
}

static bool is_interchangeable(LirType first, LirType second)
{
    bool is_handle = first->kind == LIR_TYPE_TARGET || second->kind == LIR_TYPE_TARGET;
    return first == second || is_handle || (first->kind == LIR_TYPE_POINTER && second->kind == LIR_TYPE_POINTER);
}

/* One that does not is a call through a cast of the function's address. */
static bool fits_callee(const LirValue *call, LirType signature)
{
    for (uint32_t i = 0; i < call->count && i < signature->count; i++)
        if (!is_interchangeable(lir_operand(call, i)->type, signature->members[i]))
            return false;
    return call->count == signature->count && is_interchangeable(call->type, signature->element);
}

static Id lift_call(Lifter *f, const LirValue *call)
{
    LirValue *target = lir_current(call->callee);
    const LirFunction *callee = lir_as_function(target);
    if (callee && callee->signature->variadic && call->count > callee->signature->count)
        lift_refuse(f, "SPIR-V has no variable arguments");
    callee = callee && fits_callee(call, callee->signature) ? callee : NULL;
    LirType signature = callee ? callee->signature : legal_signature(f->l, call->type, call->operands, call->count);
    Opcode opcode = callee ? OpFunctionCall : OpFunctionPointerCallINTEL;
    if (callee && lir_attachment(target, LIFT_ASSEMBLY)) {
        opcode = OpAsmCallINTEL;
        push_word(f, lift_assembly(f, callee));
    } else {
        push_word(f, callee ? lift_function_id(f, callee) : lift_pointer_to(f, target, lift_type(f, signature)));
    }
    for (uint32_t i = 0; i < call->count; i++)
        push_word(f, lift_operand_as(f, call, i, signature->members[i]));
    return build_pushed(f, opcode, lift_type(f, signature->element));
}

static Id label_of(const Lifter *f, const LirValue *branch, uint32_t index)
{
    return f->blocks[branch->targets[index]->id].label;
}

static void lift_switch(Lifter *f, const LirValue *inst)
{
    push_word(f, lift_operand(f, inst, 0));
    push_word(f, label_of(f, inst, 0));
    for (uint32_t i = 1; i < inst->count; i++) {
        const LirValue *label = lir_operand(inst, i);
        push_word(f, (uint32_t)label->bits);
        if (label->type->width > 32)
            push_word(f, (uint32_t)(label->bits >> 32));
        push_word(f, label_of(f, inst, i));
    }
    build_pushed(f, OpSwitch, 0);
}

static void lift_terminator(Lifter *f, const LirValue *inst)
{
    if (inst->op == LIR_SWITCH)
        lift_switch(f, inst);
    else if (inst->op == LIR_BR || (inst->op == LIR_COND_BR && inst->targets[0] == inst->targets[1]))
        BUILD(f->b, OpBranch, 0, label_of(f, inst, 0));
    else if (inst->op == LIR_COND_BR)
        BUILD(f->b, OpBranchConditional, 0, lift_operand(f, inst, 0), label_of(f, inst, 0), label_of(f, inst, 1));
    else if (inst->op == LIR_RET && inst->count)
        BUILD(f->b, OpReturnValue, 0, lift_operand_as(f, inst, 0, inst->block->function->signature->element));
    else
        build_op(f->b, inst->op == LIR_RET ? OpReturn : OpUnreachable, 0, NULL, 0);
}

/* Its operands are filled in at the function's end. */
static Id begin_phi(Lifter *f, const LirValue *phi)
{
    for (uint32_t i = 0; i < 2 * phi->count; i++)
        push_word(f, 0);
    return build_pushed(f, OpPhi, lift_type(f, phi->type));
}

/* A cast that an incoming value needs goes at the end of the block that it comes from. */
static void finish_phi(Lifter *f, const LirValue *phi)
{
    f->at = phi;
    BuildNode *node = built_node(f->b, f->ids.items[phi->id]);
    for (uint32_t i = 0; i < phi->count; i++) {
        LiftedBlock *from = &f->blocks[phi->targets[i]->id];
        f->b->cursor = from->last_node;
        build_set_word(f->b, node, Phi_Variables + 2 * i, lift_as(f, lir_operand(phi, i), inst_type(node->words)));
        build_set_word(f->b, node, Phi_Variables + 2 * i + 1, from->last_label);
        from->last_node = f->b->cursor;
    }
}

/* 0 for an instruction with no result. */
static Id lift_operation(Lifter *f, LirValue *inst)
{
    Id id;
    if (f->is_shader && shader_lift_operation(f, inst, &id))
        return id;
    switch (inst->op) {
    case LIR_SELECT: return lift_select(f, inst);
    case LIR_PHI: return begin_phi(f, inst);
    case LIR_EXTRACT_ELEMENT:
    case LIR_INSERT_ELEMENT: return lift_element_access(f, inst);
    case LIR_SHUFFLE: return lift_shuffle(f, inst);
    case LIR_EXTRACT_VALUE:
    case LIR_INSERT_VALUE: return lift_member_access(f, inst);
    case LIR_CALL: return lift_call(f, inst);
    case LIR_SPIRV: return lift_spirv(f, inst);

    case LIR_BITCAST:
        if (inst->type->kind != LIR_TYPE_POINTER && inst->type->kind != LIR_TYPE_TARGET)
            return lift_arithmetic(f, inst);
        FALLTHROUGH;
    case LIR_ADDRSPACECAST:
    case LIR_GEP:
    case LIR_ALLOCA:
    case LIR_LOAD:
    case LIR_STORE: return lift_memory(f, inst);
    default: return lift_arithmetic(f, inst);
    }
}

static void lift_instruction(Lifter *f, LirValue *inst)
{
    f->at = inst;
    lift_debug_instruction(f, inst);
    if (lir_is_terminator(inst->op)) {
        f->blocks[inst->block->id].last_node = f->b->cursor;
        lift_terminator(f, inst);
        return;
    }
    Id first_new = f->b->bound, id = lift_operation(f, inst);
    *lift_cell(f, &f->ids, inst->id) = id;
    if (id < first_new || built_opcode(f->b, id) == OpUndef || built_opcode(f->b, id) == OpConstantNull)
        return;
    if (inst->name.size)
        build_name(f->b, id, inst->name);
    if (inst->attachments)
        lift_decorations(f, id, lir_attachment(inst, SPIR_DECORATIONS));
    lift_flags(f, inst, id);
}

static bool ends_invocation(const LirValue *inst)
{
    return inst->op == LIR_SPIRV && inst->spirv.set == KindOp && opcode_is_terminator(inst->spirv.opcode);
}

/* What follows an instruction that ends the invocation goes in a block of its own, which nothing reaches. */
static void lift_block(Lifter *f, const LirBlock *block)
{
    LiftedBlock *lifted = &f->blocks[block->id];
    lifted->last_label = lifted->label;
    build_block(f->b, lifted->label);
    if (block->name.size)
        build_name(f->b, lifted->label, block->name);
    f->line = (LirLine){0};
    if (!block->previous)
        lift_debug_function(f, block->function);
    LIR_EACH_INST(inst, block) {
        lift_instruction(f, inst);
        if (!ends_invocation(inst))
            continue;
        if (inst->next->op == LIR_UNREACHABLE)
            return;
        lifted->last_label = build_id(f->b);
        build_block(f->b, lifted->last_label);
    }
}

/* In reverse postorder, the blocks of a loop lie between a branch back and its target. */
static void mark_repeating_blocks(Lifter *f, const LirFunction *function)
{
    Id earliest_target = UINT32_MAX;
    for (const LirBlock *block = function->last; block; block = block->previous) {
        for (uint32_t i = 0; i < lir_target_count(block->last); i++)
            earliest_target = MIN(earliest_target, label_of(f, block->last, i));
        f->blocks[block->id].may_repeat = earliest_target <= f->blocks[block->id].label;
    }
}

static bool keeps_pointers(const LirFunction *function)
{
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            bool stores_one = inst->op == LIR_STORE && lir_accessed_type(inst)->kind == LIR_TYPE_POINTER;
            if (stores_one || inst->op == LIR_PTRTOINT || (inst->op == LIR_PHI && inst->type->kind == LIR_TYPE_POINTER))
                return true;
        }
    }
    return false;
}

static bool has_variable_in_loop(const Lifter *f, const LirFunction *function)
{
    LIR_EACH_BLOCK(block, function)
        for (const LirValue *inst = block->first; inst && f->blocks[block->id].may_repeat; inst = inst->next)
            if (inst->op == LIR_ALLOCA)
                return true;
    return false;
}

void lift_body(Lifter *f, const LirFunction *function)
{
    f->blocks = NEW_ARRAY(f->arena, LiftedBlock, function->block_count);
    LIR_EACH_BLOCK(block, function)
        f->blocks[block->id].label = build_id(f->b);
    mark_repeating_blocks(f, function);
    f->keeps_pointers = has_variable_in_loop(f, function) && keeps_pointers(function);
    LIR_EACH_BLOCK(block, function)
        lift_block(f, block);
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_PHI(phi, block)
            finish_phi(f, phi);
    lift_loop_hints(f, function);
}
