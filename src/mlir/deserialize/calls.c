/* Calls that MLIR must not see as calls, and that are therefore escapes.
 *
 * Its inliner turns a return into a branch, which would leave a flat construct by no merge block. It also drops the
 * parameters' attributes, and copies what belongs to one function only. It passes over an op that it does not know. */
#include "mlir/deserialize/deserializer.h"

/* Whether the parameter differs from its argument in what the function does with it. */
static bool has_own_meaning(const Deserializer *d, Id parameter)
{
    EACH_ANNOTATION(decoration, decorations_of(d->annotations, parameter)) {
        switch (decoration->kind) {
        case DecorationVolatile:
        case DecorationCoherent:
        case DecorationNonUniform: return true;
        case DecorationFuncParamAttr:
            if (annotation_value(decoration, 0) == FunctionParameterAttributeByVal)
                return true;
            break;
        default: break;
        }
    }
    return false;
}

void deserialize_forbid_inlining(Deserializer *d, const Function *function)
{
    *str_map_at(d->work, &d->not_inlined, deserialize_symbol(d, function->id)->text) = true;
}

void deserialize_check_parameters(Deserializer *d, const Function *function)
{
    for (uint32_t i = 0; i < function->parameter_count && function->block_count; i++)
        if (has_own_meaning(d, inst_result(function->parameters[i])))
            deserialize_forbid_inlining(d, function);
}

bool deserialize_call_fits(Deserializer *d, Inst call, const MlirOp *op)
{
    const MlirType *type = deserialize_type(d, id_def(d->module, call[FunctionCall_Function])[Function_FunctionType]);
    if (op->operand_count != type->count || op->operand_count + op->result_count != type->member_count)
        return false;
    for (uint32_t i = 0; i < type->member_count; i++)
        if (type->members[i].type != (i < type->count ? mlir_operands(op)[i] : op->results)->type)
            return false;
    return true;
}

void deserialize_hide_calls(Deserializer *d, const MlirOp *root)
{
    if (!d->not_inlined.count)
        return;
    MLIR_EACH_NESTED(op, root) {
        const MlirAttr *callee = op->code == MLIR_FunctionCall ? mlir_get(op, "callee") : NULL;
        if (!callee || !str_map_get(&d->not_inlined, callee->text))
            continue;
        op->code = deserialize_unknown_code(d, KindOp, OpFunctionCall);
        mlir_set(d->tree, op, "callee", NULL);
        mlir_set(d->tree, op, ESCAPE_OPERANDS,
                 mlir_array_attr(d->tree, arena_copy(d->arena, &callee, sizeof callee), 1));
    }
}
