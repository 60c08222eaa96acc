/* The debug information within a function: lines, scopes and the places of variables.
 *
 * A place may only name what the code has anyway. So a value that has gone, or a constant of a type that the module
 * does not use, makes the variable's value unknown. */
#include "llvm/lift/debug.h"

static void build_local(Lifter *f, uint32_t instruction, const uint32_t *operands, size_t count)
{
    build_ext_inst(f->b, build_void_type(f->b), f->debug->set, instruction, operands, count);
}

Id lift_file_name(Lifter *f, uint32_t file)
{
    Id *name = lift_cell(f, &f->file_ids, file);
    if (!*name)
        *name = build_string(f->b, f->lir->files.items[file]);
    return *name;
}

static void lift_scope(Lifter *f, const LirDebug *location)
{
    Id operands[2] = {lift_debug_node(f, location->scope)};
    operands[1] = location->inlined_at ? lift_debug_node(f, location->inlined_at) : 0;
    build_local(f, ShaderDebug_DebugScope, operands, location->inlined_at ? 2 : 1);
}

static void lift_position(Lifter *f, LirLine line)
{
    if (!f->debug || f->debug->set == KindClDebug) {
        if (line.line)
            BUILD(f->b, OpLine, 0, lift_file_name(f, line.file), line.line, line.column);
        else
            build_op(f->b, OpNoLine, 0, NULL, 0);
    } else if (line.line) {
        Id source = lift_debug_node(f, lir_debug_file(f->lir, line.file));
        Id number = build_u32(f->b, line.line), column = build_u32(f->b, line.column);
        build_local(f, ShaderDebug_DebugLine, WORDS(source, number, number, column, column));
    } else {
        build_local(f, ShaderDebug_DebugNoLine, NULL, 0);
    }
}

/* An instruction with no scope stays in the one before it. */
static void lift_line(Lifter *f, LirLine line)
{
    line.scope = line.scope ? line.scope : f->line.scope;
    if (f->debug && line.scope != f->line.scope)
        lift_scope(f, lir_scope_of(f->lir, line));
    if (line.line != f->line.line || line.column != f->line.column || line.file != f->line.file)
        lift_position(f, line);
    f->line = line;
}

static Id lift_expression(Lifter *f, const LirDebug *expression)
{
    Id *id = &lir_at(&f->debug->nodes, expression)->id;
    Words parts = {0};
    for (uint32_t at = 0; !*id && at < expression->operations.count;) {
        const DebugName *name = debug_name_of_llvm(DEBUG_OPERATION, expression->operations.items[at++]);
        Words operands = {0};
        vec_push(f->arena, &operands, lift_debug_number(f, name->spirv));
        for (uint32_t i = 0; i < name->operand_count; i++)
            vec_push(f->arena, &operands, lift_debug_number(f, expression->operations.items[at++]));
        vec_push(f->arena, &parts, lift_debug_global(f, 0, ShaderDebug_DebugOperation, &operands));
    }
    if (!*id)
        *id = lift_debug_global(f, 0, ShaderDebug_DebugExpression, &parts);
    return *id;
}

/* LLVM does not ask that a record's value is defined on every path to it. */
static bool is_available(const Lifter *f, const LirValue *value, const LirBlock *block)
{
    return !value->block ||
           (value->block->function == block->function && lir_dominates(&f->debug->flow, value->block, block));
}

/* 0 if there is none. In a shader, later passes could not keep a pointer or a handle available. */
static Id recorded_id(Lifter *f, const LirDebugRecord *record, const LirBlock *block)
{
    LirValue *value = lir_recorded_value(record);
    if (!value || !is_available(f, value, block))
        return 0;
    if (lir_is_constant(value))
        return value->type == f->lir->i32 || *lift_cell(f, &f->type_ids, value->type->id) ? lift_value(f, value) : 0;
    Id id = *lift_cell(f, &f->ids, value->id);
    if (!built_type(f->b, id) || built_opcode(f->b, id) == OpSampledImage)
        return 0;
    if (record->is_address)
        return built_opcode(f->b, id) == OpVariable || built_opcode(f->b, id) == OpFunctionParameter ? id : 0;
    LirTypeKind kind = lir_scalar_of(value->type)->kind;
    return !f->is_shader || kind == LIR_TYPE_INT || kind == LIR_TYPE_FLOAT ? id : 0;
}

static void lift_record(Lifter *f, const LirDebugRecord *record, const LirBlock *block)
{
    Id value = recorded_id(f, record, block);
    if (!value && record->is_address)
        return;
    lift_line(f, record->line);
    value = value ? value : build_undef(f->b, build_int_type(f->b, 32, false));
    Id variable = lift_debug_node(f, record->variable), expression = lift_expression(f, record->expression);
    build_local(f, record->is_address ? ShaderDebug_DebugDeclare : ShaderDebug_DebugValue,
                WORDS(variable, value, expression));
}

void lift_debug_function(Lifter *f, const LirFunction *function)
{
    if (!f->debug)
        return;
    f->debug->records = lir_records_of(f->arena, function);
    if (function->records.count) {
        f->debug->flow = lir_flow(f->arena, function);
        lir_find_dominators(f->arena, function, &f->debug->flow);
    }
    if (!function->subprogram || f->debug->set != KindShaderDebug)
        return;
    Id described = lift_debug_node(f, function->subprogram);
    build_local(f, ShaderDebug_DebugFunctionDefinition, WORDS(described, lift_function_id(f, function)));
}

/* Nothing may come before a phi, and a variable is written at the function's start. */
void lift_debug_instruction(Lifter *f, const LirValue *inst)
{
    for (const LirDebugRecord *record = f->debug ? lir_get(&f->debug->records, inst) : NULL; record;
         record = record->next)
        lift_record(f, record, inst->block);
    if (inst->op != LIR_PHI && inst->op != LIR_ALLOCA)
        lift_line(f, inst->line);
}
