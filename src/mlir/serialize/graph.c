/* spirv.ARM.Graph as the instructions of SPV_ARM_graph. */
#include "mlir/serialize/serializer.h"

void serialize_graph(Serializer *s, const MlirOp *op, Id id)
{
    const MlirBlock *body = mlir_body(op);
    if (!body || body->next)
        SERIALIZE_FAIL(s, "%s", "a graph must have one block");
    build_inst(s->b, OpGraphARM, serialize_graph_type(s, mlir_get(op, "function_type")->type), id, NULL, 0);
    serialize_annotations(s, op, id);
    for (uint32_t i = 0; i < body->argument_count; i++) {
        Id index = build_u32(s->b, i);
        Id input = BUILD(s->b, OpGraphInputARM, serialize_type(s, body->arguments[i]->type), index);
        s->value_ids[body->arguments[i]->id] = input;
        serialize_name(s, input, body->argument_locations ? body->argument_locations[i] : NULL);
    }
    MLIR_EACH_OP(inner, body) {
        serialize_enter(s, inner);
        if (inner->code != MLIR_ARM_GraphOutputs) {
            serialize_op(s, inner);
            continue;
        }
        for (uint32_t i = 0; i < inner->operand_count; i++) {
            Id index = build_u32(s->b, i);
            BUILD(s->b, OpGraphSetOutputARM, 0, serialize_value(s, mlir_operands(inner)[i]), index);
        }
    }
    build_op(s->b, OpGraphEndARM, 0, NULL, 0);
}
