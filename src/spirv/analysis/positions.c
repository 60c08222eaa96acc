/* Following OpLine and DebugLine, to tell where in the high-level source an instruction comes from. */
#include "spirv/analysis/constants.h"

static bool is_debug_inst(const Module *module, Inst inst, uint32_t instruction)
{
    return inst_opcode(inst) == OpExtInst && inst[ExtInst_Instruction] == instruction &&
           id_set(module, inst[ExtInst_Set]) == KindShaderDebug;
}

static SourcePosition position_of_debug_line(const Module *module, Inst line)
{
    Inst source = id_def(module, inst_at(line, ShaderDebug_DebugLine_Source));
    bool has_file = is_debug_inst(module, source, ShaderDebug_DebugSource);
    return (SourcePosition){
        .file = has_file ? inst_at(source, ShaderDebug_DebugSource_File) : 0,
        .line = (uint32_t)constant_or(module, inst_at(line, ShaderDebug_DebugLine_LineStart), 0),
        .column = (uint32_t)constant_or(module, inst_at(line, ShaderDebug_DebugLine_ColumnStart), 0),
    };
}

void source_position_step(const Module *module, SourcePosition *position, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpLine)
        *position = (SourcePosition){.file = inst[Line_File], .line = inst[Line_Line], .column = inst[Line_Column]};
    else if (is_debug_inst(module, inst, ShaderDebug_DebugLine))
        *position = position_of_debug_line(module, inst);
    else if (position->ends || opcode == OpNoLine || is_debug_inst(module, inst, ShaderDebug_DebugNoLine))
        *position = (SourcePosition){0};
    else if (position->line)
        position->ends = opcode_is_terminator(opcode);
}

Str string_of(const Module *module, Id string)
{
    Inst inst = id_def(module, string);
    return inst_opcode(inst) == OpString ? inst_string(inst, String_String) : STR("");
}
