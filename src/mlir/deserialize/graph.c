/* The graphs of SPV_ARM_graph as spirv.ARM.Graph, whose inputs are its arguments and whose outputs are its terminator's
 * operands. That fits graphs of whole tensors only. The instructions of any others stay as they are, as escapes. */
#include "mlir/deserialize/deserializer.h"

#include "spirv/analysis/constants.h"

const MlirType *deserialize_graph_type(Deserializer *d, Inst inst)
{
    uint32_t count = inst_size(inst) - TypeGraphARM_InOutTypes, inputs = inst[TypeGraphARM_NumInputs];
    const MlirType **types = NEW_ARRAY(d->scratch, const MlirType *, count);
    for (uint32_t i = 0; i < count; i++) {
        types[i] = deserialize_type(d, inst[TypeGraphARM_InOutTypes + i]);
        if (types[i]->kind != MLIR_TYPE_TENSOR_ARM)
            return NULL;
    }
    return inputs < count ? mlir_function_type(d->tree, types, inputs, types + inputs, count - inputs) : NULL;
}

/* The place of an input or an output among its graph type's operands, or UINT64_MAX. */
static uint64_t port_of(const Module *module, Inst type, Inst inst)
{
    bool is_input = inst_opcode(inst) == OpGraphInputARM;
    uint32_t at = is_input ? GraphInputARM_InputIndex : GraphSetOutputARM_OutputIndex;
    uint32_t inputs = inst_at(type, TypeGraphARM_NumInputs);
    uint64_t index = constant_or(module, inst[at], UINT32_MAX), port = is_input ? index : inputs + index;
    bool is_whole = inst_size(inst) == at + 1 && (!is_input || index < inputs);
    return is_whole && TypeGraphARM_InOutTypes + port < inst_size(type) ? port : UINT64_MAX;
}

static bool is_port(Inst inst)
{
    return inst_opcode(inst) == OpGraphInputARM || inst_opcode(inst) == OpGraphSetOutputARM;
}

bool deserialize_graphs_fit(Deserializer *d)
{
    Inst type = NULL;
    Map ports = {0};
    uint32_t outputs = 0;
    EACH_INST_IN(inst, d->code, module_end(d->module)) {
        if (inst_opcode(inst) == OpGraphARM) {
            if (type || id_opcode(d->module, inst_type(inst)) != OpTypeGraphARM)
                return false;
            type = id_def(d->module, inst_type(inst));
            ports = (Map){0};
            outputs = 0;
        } else if (is_port(inst)) {
            uint64_t port = type ? port_of(d->module, type, inst) : UINT64_MAX;
            if (port == UINT64_MAX || (*map_at(d->scratch, &ports, port))++)
                return false;
            outputs += inst_opcode(inst) == OpGraphSetOutputARM;
        } else if (inst_opcode(inst) == OpGraphEndARM) {
            if (!type || (uint64_t)TypeGraphARM_InOutTypes + type[TypeGraphARM_NumInputs] + outputs != inst_size(type))
                return false;
            type = NULL;
        }
    }
    return !type;
}

static void bind_input(Deserializer *d, MlirBlock *body, uint32_t index, Id input)
{
    body->argument_locations[index] = deserialize_location(d, input);
    deserialize_bind(d, input, body->arguments[index]);
    deserialize_decorate_value(d, body, NULL, input);
}

Inst deserialize_graph(Deserializer *d, Inst graph)
{
    Inst declared = id_def(d->module, inst_type(graph));
    const MlirType *type = deserialize_type(d, inst_type(graph));
    MlirOp *op = mlir_op_add(d->tree, d->body, MLIR_ARM_Graph, NULL, NULL, 0);
    mlir_set(d->tree, op, "function_type", mlir_type_attr(d->tree, type));
    if (deserialize_is_referenced(d, inst_result(graph)))
        mlir_set(d->tree, op, "entry_point", mlir_number_attr(d->tree, mlir_bool_type(d->tree), true));
    deserialize_label_global(d, op, inst_result(graph));

    d->first_value = d->tree->value_count;
    MlirBlock *body = d->prologue = mlir_block_new(d->tree, mlir_op_add_regions(d->tree, op, 1));
    for (uint32_t i = 0; i < type->count; i++)
        mlir_block_add_argument(d->tree, body, type->members[i].type, NULL);
    body->argument_locations = NEW_ARRAY(d->arena, const MlirLocation *, type->count);
    MlirOp *outputs = mlir_op_new(d->tree, MLIR_ARM_GraphOutputs, type->member_count - type->count, 0);
    d->is_unreachable = false;

    Inst inst = inst_next(graph);
    for (; inst_opcode(inst) != OpGraphEndARM; inst = inst_next(inst)) {
        d->inst = inst;
        if (inst_opcode(inst) == OpGraphInputARM)
            bind_input(d, body, (uint32_t)port_of(d->module, declared, inst), inst_result(inst));
        else if (inst_opcode(inst) == OpGraphSetOutputARM)
            mlir_operands(outputs)[port_of(d->module, declared, inst) - type->count] =
                deserialize_value(d, inst[GraphSetOutputARM_Value]);
        else if (!deserialize_line(d, inst))
            deserialize_instruction(d, body, inst);
    }
    mlir_append(body, outputs);
    d->first_value = NO_FUNCTION;
    return inst_next(inst);
}
