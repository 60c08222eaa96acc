/* SPIR-V 2.4: the order of a module's sections, and what stands where in a function, a block and a graph. */
#include "spirv/validate/frame.h"

static const char section_names[][32] = {
    [SECTION_CAPABILITIES] = "capabilities",
    [SECTION_EXTENSIONS] = "extensions",
    [SECTION_IMPORTS] = "imports",
    [SECTION_MEMORY_MODEL] = "memory model",
    [SECTION_ADDRESSING_MODE] = "image addressing mode",
    [SECTION_ENTRY_POINTS] = "entry points",
    [SECTION_EXECUTION_MODES] = "execution modes",
    [SECTION_SOURCES] = "strings and sources",
    [SECTION_NAMES] = "names",
    [SECTION_PROCESSES] = "record of processes",
    [SECTION_ANNOTATIONS] = "decorations",
    [SECTION_GLOBALS] = "types, constants and variables",
    [SECTION_FUNCTIONS] = "functions",
    [SECTION_GRAPHS] = "graphs",
};

/* The first section in which the opcode may stand. Graphs and their entry points may come in any order. */
static Section first_section(Opcode opcode)
{
    switch (opcode) {
    case OpLine:
    case OpNoLine:
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: return SECTION_GLOBALS;
    case OpGraphEntryPointARM:
    case OpGraphInputARM:
    case OpGraphSetOutputARM:
    case OpGraphEndARM: return SECTION_GRAPHS;
    default: return opcode_section(opcode);
    }
}

static Section last_section(Opcode opcode, Section first)
{
    switch (opcode) {
    case OpVariable:
    case OpUntypedVariableKHR:
    case OpUndef:
    case OpLine:
    case OpNoLine: return SECTION_FUNCTIONS;
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR:
    case OpCompositeExtract: return SECTION_GRAPHS;
    default: return first;
    }
}

static bool is_plain(Opcode opcode, Section first)
{
    switch (opcode) {
    case OpFunction:
    case OpFunctionParameter:
    case OpFunctionEnd:
    case OpLabel:
    case OpPhi:
    case OpLoopMerge:
    case OpSelectionMerge: return false;
    default: return first == SECTION_FUNCTIONS && !opcode_is_terminator(opcode);
    }
}

Placement placement_of(Opcode opcode)
{
    Section first = first_section(opcode);
    return (Placement){(uint8_t)first, (uint8_t)last_section(opcode, first), is_plain(opcode, first)};
}

/* Whether it is of a debug set and tells of the code around it. */
static bool is_local_debug(Kind set, uint32_t number)
{
    switch (number) {
    /* The three sets number these four alike. */
    case ShaderDebug_DebugScope:
    case ShaderDebug_DebugNoScope:
    case ShaderDebug_DebugDeclare:
    case ShaderDebug_DebugValue: return true;
    case ShaderDebug_DebugLine:
    case ShaderDebug_DebugNoLine:
    case ShaderDebug_DebugFunctionDefinition: return set == KindShaderDebug;
    default: return false;
    }
}

static void check_extended(Checker *c, Position *p, Inst inst)
{
    Kind set = id_set(c->module, inst[ExtInst_Set]);
    bool is_debug = set_is_debug(set);
    if (!is_debug || set == KindShaderDebug)
        p->may_lead = OpNop;
    if (is_debug && is_local_debug(set, inst[ExtInst_Instruction])) {
        if (p->within == WITHIN_MODULE)
            reject(c, inst, WHOLE_INST, "must be in a function");
    } else if (is_debug) {
        if (p->section != SECTION_GLOBALS)
            reject(c, inst, WHOLE_INST, "must stand before the first function");
    } else if (p->within != WITHIN_BLOCK && (p->within != WITHIN_MODULE || !is_non_semantic(c, inst))) {
        reject(c, inst, WHOLE_INST, "must be in a block");
    }
}

static void check_merge(Checker *c, Inst merge)
{
    Inst next = inst_next(merge);
    bool is_loop = inst_opcode(merge) == OpLoopMerge;
    Opcode other = is_loop ? OpBranch : OpSwitch;
    if (next < module_end(c->module) && inst_opcode(next) != OpBranchConditional && inst_opcode(next) != other)
        reject(c, merge, WHOLE_INST, "must be followed by an OpBranchConditional or an %s, not by an %s",
               opcode_name(other), inst_name(next));
}

static void check_in_block(Checker *c, Position *p, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (p->within != WITHIN_BLOCK) {
        reject(c, inst, WHOLE_INST, "must be in a block%s",
               p->within == WITHIN_MODULE ? " of a function" : ", which starts with an OpLabel");
        /* Go on as if the label were there. */
        if (p->within != WITHIN_MODULE)
            p->within = WITHIN_BLOCK;
    } else if (opcode == OpVariable || opcode == OpUntypedVariableKHR) {
        if (p->may_lead != OpVariable && inst[Variable_StorageClass] == StorageClassFunction)
            reject(c, inst, WHOLE_INST, "a function's variables must be the first instructions of its first block");
        return;
    } else if (opcode == OpPhi) {
        if (p->may_lead != OpPhi)
            reject(c, inst, WHOLE_INST, "must be at the start of a block, and not of a function's first");
        return;
    } else if (opcode_is_merge(opcode)) {
        check_merge(c, inst);
    }
    p->may_lead = OpNop;
    if (p->within == WITHIN_BLOCK && opcode_is_terminator(opcode))
        p->within = WITHIN_FUNCTION;
}

static void check_function_part(Checker *c, Position *p, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpFunction && p->within != WITHIN_MODULE) {
        reject(c, inst, WHOLE_INST, "the function before it has no OpFunctionEnd");
        add_note(c, p->opener, "that function starts here");
    } else if (opcode != OpFunction && p->within == WITHIN_MODULE) {
        reject(c, inst, WHOLE_INST, "must be in a function");
        return;
    } else if (opcode == OpFunctionParameter) {
        if (p->within != WITHIN_PARAMETERS)
            reject(c, inst, WHOLE_INST, "must stand before the function's first block");
        else
            p->may_lead = OpVariable;
        return;
    } else if (p->within == WITHIN_BLOCK) {
        reject(c, inst, WHOLE_INST, "the block before it has no terminator, such as an OpBranch or an OpReturn");
    } else if (opcode == OpFunctionEnd && p->within == WITHIN_PARAMETERS && p->first_definition) {
        reject(c, p->opener, WHOLE_INST, "a function with no body must stand before the definitions of functions");
        add_note(c, p->first_definition, "the definitions of functions start here");
    }
    if (opcode != OpLabel || p->within != WITHIN_PARAMETERS)
        p->may_lead = opcode == OpFunction ? OpVariable : OpPhi;
    p->within = opcode == OpLabel ? WITHIN_BLOCK : WITHIN_MODULE;
    if (opcode == OpFunction) {
        p->opener = inst;
        p->within = WITHIN_PARAMETERS;
    }
}

static Within graph_part_of(Opcode opcode)
{
    switch (opcode) {
    case OpGraphARM:
    case OpGraphEntryPointARM: return WITHIN_MODULE;
    case OpGraphInputARM: return WITHIN_GRAPH_INPUTS;
    case OpGraphSetOutputARM:
    case OpGraphEndARM: return WITHIN_GRAPH_OUTPUTS;
    default: return WITHIN_GRAPH;
    }
}

/* SPV_ARM_graph: a graph is its inputs, its body and its outputs, of which it has at least one. */
static void check_graph_part(Checker *c, Position *p, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    Within part = graph_part_of(opcode);
    if (part == WITHIN_MODULE && p->within != WITHIN_MODULE)
        reject(c, inst, WHOLE_INST, "may not be inside a graph or a function");
    else if (part != WITHIN_MODULE && p->within < WITHIN_GRAPH_INPUTS)
        reject(c, inst, WHOLE_INST, "must be in a graph");
    else if (part < p->within)
        reject(c, inst, WHOLE_INST, "a graph's inputs must come first, and its outputs last");
    else if (opcode == OpGraphEndARM && p->within != WITHIN_GRAPH_OUTPUTS)
        reject(c, inst, WHOLE_INST, "the graph has no OpGraphSetOutputARM");
    p->within = opcode == OpGraphEndARM ? WITHIN_MODULE : part;
    if (opcode == OpGraphARM) {
        p->opener = inst;
        p->within = WITHIN_GRAPH_INPUTS;
    }
}

static void check_once(Checker *c, Inst *first, Inst inst)
{
    if (*first) {
        reject(c, inst, WHOLE_INST, "a module may have only one");
        add_note(c, *first, "the first is here");
    }
    *first = inst;
}

/* Returns whether the instruction belongs to the section that the walk is then in. */
static bool enter_section(Checker *c, Position *p, Inst inst, Placement placement)
{
    Opcode opcode = inst_opcode(inst);
    Section first = (Section)placement.first;
    if (placement.last < p->section) {
        reject(c, inst, WHOLE_INST, "must stand before the module's %s", section_names[p->section]);
        add_note(c, p->section_start, "the first of them is here");
        return false;
    }
    /* A stray instruction does not end the section, or all that follow it would be out of place too. */
    if (first == SECTION_FUNCTIONS && p->section < first && opcode != OpFunction)
        return reject(c, inst, WHOLE_INST, "must be in a function");
    if (first > p->section) {
        p->section = first;
        p->section_start = inst;
    }
    return true;
}

void check_position(Checker *c, Position *p, Inst inst, Placement placement)
{
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpMemoryModel)
        check_once(c, &p->memory_model, inst);
    else if (opcode == OpSamplerImageAddressingModeNV)
        check_once(c, &p->addressing_mode, inst);
    if (!enter_section(c, p, inst, placement) || placement.last < SECTION_FUNCTIONS)
        return;
    bool is_declaring = opcode == OpFunction || opcode == OpFunctionParameter || opcode == OpFunctionEnd;
    if (p->section == SECTION_FUNCTIONS && !is_declaring && !p->first_definition)
        p->first_definition = inst;
    if (opcode_is_line(opcode))
        return;
    if (p->section == SECTION_GRAPHS)
        check_graph_part(c, p, inst);
    else if (opcode_is_extended(opcode))
        check_extended(c, p, inst);
    else if (is_declaring || opcode == OpLabel)
        check_function_part(c, p, inst);
    else if (p->section == SECTION_FUNCTIONS)
        check_in_block(c, p, inst);
}

void check_end_position(Checker *c, const Position *p)
{
    if (!p->memory_model)
        reject_module(c, "the module has no OpMemoryModel");
    if (p->within != WITHIN_MODULE && p->opener)
        reject(c, p->opener, WHOLE_INST, "the module ends before its %s",
               inst_opcode(p->opener) == OpFunction ? "OpFunctionEnd" : "OpGraphEndARM");
    if (has_capability(c, CapabilityBindlessTextureNV) && !p->addressing_mode)
        reject_module(c, "the capability BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
}

static void check_continuation(Checker *c, Inst inst, Inst first)
{
    if (opcode_continuation(inst_opcode(first)) != inst_opcode(inst)) {
        reject(c, inst, WHOLE_INST, "must directly follow the instruction that it continues, not an %s",
               inst_name(first));
        return;
    }
    EACH_ID_USE(index, c->module, inst) {
        if (inst[index] == inst_result(first))
            reject(c, inst, index, "%s cannot be a part of itself", id_name(c, inst[index]));
    }
}

/* SPV_INTEL_long_composites */
void check_continuations(Checker *c)
{
    if (!uses_opcode(c, OpTypeStructContinuedINTEL) && !uses_opcode(c, OpConstantCompositeContinuedINTEL) &&
        !uses_opcode(c, OpSpecConstantCompositeContinuedINTEL) && !uses_opcode(c, OpCompositeConstructContinuedINTEL))
        return;
    Inst first = NO_INST;
    EACH_INST(inst, c->module) {
        if (opcode_is_continuation(inst_opcode(inst)))
            check_continuation(c, inst, first);
        else
            first = inst;
    }
}
