/* The debug instructions within a function: scopes go into lines, and variables' places become records. */
#include "llvm/lower/debug.h"

static Id definition_in(const Lowering *l, const Function *function)
{
    const Block *entry = function->blocks;
    if (entry->terminator == NO_INST)
        return 0;
    EACH_INST_IN(inst, entry->label, entry->terminator)
        if (debug_instruction(l->module, inst) == ShaderDebug_DebugFunctionDefinition)
            return inst_at(inst, ShaderDebug_DebugFunctionDefinition_Function);
    return map_get(&l->debug->functions, function->id);
}

/* No two functions may have one subprogram. */
void lower_debug_function(Lowering *l, const Function *function)
{
    LirDebug *subprogram = lowered_node(l, definition_in(l, function));
    if (!subprogram || subprogram->kind != LIR_DI_SUBPROGRAM || lir_get(&l->debug->facts, subprogram).is_attached)
        return;
    lir_at(&l->debug->facts, subprogram)->is_attached = true;
    l->function->subprogram = subprogram;
}

/* 0 unless the scope is the function's own, or has been inlined into it. */
static uint32_t scope_number(Lowering *l, LirDebug *scope, LirDebug *inlined_at)
{
    if (!scope || (scope->kind != LIR_DI_SUBPROGRAM && scope->kind != LIR_DI_BLOCK))
        return 0;
    if (inlined_at && inlined_at->kind != LIR_DI_LOCATION)
        return 0;
    bool belongs = subprogram_of(l, inlined_at ? inlined_at : scope) == l->function->subprogram;
    return belongs ? lir_debug_scope(l->lir, scope, inlined_at) : 0;
}

/* A fragment comes last, and only a fragment may follow stack_value. Gives false for what LLVM would refuse. */
static bool read_operations(Lowering *l, Inst inst, const LirDebug *variable, LirDebug *expression)
{
    uint32_t last = 0;
    for (uint32_t at = ExtInst_Operands; at < inst_size(inst); at++) {
        Inst operation = id_def(l->module, inst[at]);
        if (debug_instruction(l->module, operation) != ShaderDebug_DebugOperation)
            return false;
        const DebugName *name =
            debug_name_of_spirv(DEBUG_OPERATION, lower_debug_number(l, operation, ExtInst_Operands));
        if (!name || last == DW_OP_LLVM_fragment || (last == DW_OP_stack_value && name->llvm != DW_OP_LLVM_fragment) ||
            (name->llvm == DW_OP_swap && !last))
            return false;
        last = name->llvm;
        vec_push(l->arena, &expression->operations, last);
        for (uint32_t i = 1; i <= name->operand_count; i++)
            vec_push(l->arena, &expression->operations,
                     (uint32_t)lower_debug_number(l, operation, ExtInst_Operands + i));
    }
    if (last != DW_OP_LLVM_fragment)
        return true;
    const LirDebug *type = lir_plain_debug_type(variable->type);
    const uint64_t *fragment = &vec_last(&expression->operations) - 1, offset = fragment[0], size = fragment[1];
    return type && offset + size <= type->size && size < type->size;
}

/* NULL if it cannot be told in LLVM's terms. */
static LirDebug *expression_of(Lowering *l, Id id, const LirDebug *variable)
{
    Inst inst = id_def(l->module, id);
    LirDebug expression = {LIR_DI_EXPRESSION};
    if (debug_instruction(l->module, inst) != ShaderDebug_DebugExpression ||
        !read_operations(l, inst, variable, &expression))
        return NULL;
    return expression.operations.count ? lir_debug_new(l->lir, expression) : l->debug->no_operations;
}

/* Unlike lower_value, this computes nothing, and does not count as a use. */
static LirValue *known_value(const Lowering *l, Id id)
{
    const Lowered *found = lowered(l, id);
    bool is_here = !found->deferred && (!found->owner || found->owner == l->function);
    bool has_value = found->value && found->value->type->kind != LIR_TYPE_VOID && id_opcode(l->module, id) != OpUndef;
    return is_here && has_value ? found->value : NULL;
}

/* The two instructions have their operands alike. What cannot be told makes the variable's value unknown. */
static void add_record(Lowering *l, Inst inst, bool is_declaration)
{
    LirDebugRecord record = {l->b.block, l->b.block->last, .line = l->b.line};
    record.variable = lowered_node(l, inst_at(inst, ShaderDebug_DebugValue_LocalVariable));
    if (!record.variable || record.variable->kind != LIR_DI_LOCAL)
        return;
    const LirDebug *location = lir_scope_of(l->lir, record.line);
    if (!location || subprogram_of(l, location->scope) != subprogram_of(l, record.variable))
        record.line.scope = scope_number(l, record.variable->scope, NULL);
    if (!record.line.scope)
        return;
    Id value = inst_at(inst, ShaderDebug_DebugValue_Value);
    if (is_declaration)
        lower_debug_layout(l, record.variable->type, value);
    if (inst_size(inst) <= ShaderDebug_DebugValue_Indexes)
        record.expression = expression_of(l, inst_at(inst, ShaderDebug_DebugValue_Expression), record.variable);
    record.value = record.expression ? known_value(l, value) : NULL;
    record.type = record.value ? record.value->type : NULL;
    record.is_address = is_declaration && record.value && record.type->kind == LIR_TYPE_POINTER;
    record.expression = record.expression ? record.expression : l->debug->no_operations;
    vec_push(l->arena, &l->function->records, record);
}

void lower_debug_instruction(Lowering *l, Inst inst)
{
    uint32_t instruction = debug_instruction(l->module, inst);
    if (!l->function->subprogram || inst_opcode(inst) == OpLabel || instruction == ShaderDebug_DebugNoScope)
        l->b.line.scope = 0;
    else if (instruction == ShaderDebug_DebugScope)
        l->b.line.scope = scope_number(l, lowered_node(l, inst_at(inst, ShaderDebug_DebugScope_Scope)),
                                       lowered_node(l, inst_at(inst, ShaderDebug_DebugScope_InlinedAt)));
    else if (instruction == ShaderDebug_DebugDeclare || instruction == ShaderDebug_DebugValue)
        add_record(l, inst, instruction == ShaderDebug_DebugDeclare);
}

/* Until now a record has held the instruction that it follows, since the next was still to come. */
void lower_debug_function_end(Lowering *l)
{
    VEC_EACH(LirDebugRecord, record, &l->function->records)
        record->before = record->before ? record->before->next : record->block->first;
}
