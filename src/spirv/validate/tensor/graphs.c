/* SPV_ARM_graph. A graph's type lists its inputs and then its outputs, each a tensor or an array of tensors. */
#include "spirv/validate/memory/memory.h"

typedef struct GraphState {
    Inst current;
    Map constants; /* The id of each GraphConstantID. */
    Map indices;   /* The inputs and outputs that the current graph has named. */
} GraphState;

static uint32_t port_count(Inst type)
{
    return inst_size(type) - TypeGraphARM_InOutTypes;
}

static bool is_tensor_array(Type type)
{
    return type_is(type, ARRAY_TYPE | RUNTIME_ARRAY_TYPE) && type_is(type->element, TENSOR_TYPE);
}

static void check_graph_type(Checker *c, Inst type)
{
    if (type[TypeGraphARM_NumInputs] >= port_count(type))
        reject(c, type, TypeGraphARM_NumInputs,
               "it lists %u types, but needs %u for its inputs and at least one more for an output", port_count(type),
               type[TypeGraphARM_NumInputs]);
    for (uint32_t i = TypeGraphARM_InOutTypes; i < inst_size(type); i++) {
        if (!is_tensor_array(type_by_id(c, type[i])) && !type_is(type_by_id(c, type[i]), TENSOR_TYPE))
            reject(c, type, i, "%s is neither a tensor type nor an array of one", id_name(c, type[i]));
    }
}

static void check_graph_constant(Checker *c, Inst inst)
{
    uint32_t number = inst[GraphConstantARM_GraphConstantID];
    Id *owner = map_at(c->arena, &FAMILY_STATE(c, graph, GraphState)->constants, number);
    if (*owner)
        reject(c, inst, GraphConstantARM_GraphConstantID, "%s has the GraphConstantID %u already", id_name(c, *owner),
               number);
    *owner = inst_result(inst);
}

static void check_graph_entry_point(Checker *c, Inst inst)
{
    Type graph = operand_type(c, inst, GraphEntryPointARM_Graph);
    if (!expect_defined_by(c, inst, GraphEntryPointARM_Graph, OpGraphARM) || graph->opcode != OpTypeGraphARM)
        return;
    uint32_t first = GraphEntryPointARM_Name + string_words(inst_string(inst, GraphEntryPointARM_Name));
    if (inst_size(inst) - first != port_count(graph->inst)) {
        reject(c, inst, WHOLE_INST, "its interface has %u variables, but the graph has %u inputs and outputs",
               inst_size(inst) - first, port_count(graph->inst));
        return;
    }
    for (uint32_t i = first; i < inst_size(inst); i++) {
        Type port = type_by_id(c, graph->inst[TypeGraphARM_InOutTypes + i - first]);
        if (expect_defined_by(c, inst, i, OpVariable) && expect_storage(c, inst, i, IN_UNIFORM_CONSTANT) &&
            operand_type(c, inst, i)->element != port)
            reject_type(c, inst, i, "a pointer to %s, as the graph's type has it", a_type(c, port));
    }
}

static void begin_graph(Checker *c, Inst graph)
{
    FAMILY_STATE(c, graph, GraphState)->current = graph;
    c->graph->indices = (Map){0};
}

/* Each input is read, and each output set, once: whole or element by element. */
static void claim_port(Checker *c, Inst inst, uint32_t operand, uint32_t port)
{
    enum { WHOLE = UINT32_MAX };
    uint64_t element = WHOLE;
    if (has_operand(inst, operand + 1) && !known_integer(c, inst[operand + 1], &element))
        return;
    Map *claimed = &FAMILY_STATE(c, graph, GraphState)->indices;
    if (map_get(claimed, pair_key(port, WHOLE)) || (*map_at(c->arena, claimed, pair_key(port, (uint32_t)element)))++)
        reject(c, inst, operand, "an earlier one in this graph has the same indices");
}

static void check_port(Checker *c, Inst inst)
{
    bool is_input = inst_opcode(inst) == OpGraphInputARM;
    uint32_t operand = is_input ? GraphInputARM_InputIndex : GraphSetOutputARM_OutputIndex;
    Type graph = FAMILY_STATE(c, graph, GraphState)->current ? result_type(c, c->graph->current) : NO_TYPE;
    uint64_t index, element;
    if (graph->opcode != OpTypeGraphARM || !known_integer(c, inst[operand], &index))
        return;
    uint32_t inputs = MIN(graph->inst[TypeGraphARM_NumInputs], port_count(graph->inst));
    uint32_t count = is_input ? inputs : port_count(graph->inst) - inputs;
    uint32_t port = (uint32_t)index + (is_input ? 0 : inputs);
    if (index >= count) {
        reject(c, inst, operand, "the index is %llu, but the graph has %u %s", (unsigned long long)index, count,
               is_input ? "inputs" : "outputs");
        return;
    }
    Type type = type_by_id(c, graph->inst[TypeGraphARM_InOutTypes + port]);
    if (has_operand(inst, operand + 1)) {
        if (!is_tensor_array(type))
            reject(c, inst, operand + 1, "only an array of tensors takes an ElementIndex");
        else if (type->count && known_integer(c, inst[operand + 1], &element) && element >= type->count)
            reject(c, inst, operand + 1, "ElementIndex is %llu, but the array has %u tensors",
                   (unsigned long long)element, type->count);
        type = type->element;
    }
    if (is_input)
        expect_result_type(c, inst, type);
    else
        expect_operand_type(c, inst, GraphSetOutputARM_Value, type);
    claim_port(c, inst, operand, port);
}

static void check_capability(Checker *c, Inst inst)
{
    if (inst[Capability_Capability] == CapabilityGraphARM && !uses_opcode(c, OpGraphEntryPointARM))
        reject(c, inst, Capability_Capability, "a module with GraphARM needs an OpGraphEntryPointARM");
}

Rule *graph_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpCapability: return check_capability;
    case OpTypeGraphARM: return check_graph_type;
    case OpGraphConstantARM: return check_graph_constant;
    case OpGraphEntryPointARM: return check_graph_entry_point;
    case OpGraphARM: return begin_graph;
    case OpGraphInputARM:
    case OpGraphSetOutputARM: return check_port;
    default: return NULL;
    }
}
