/* Rules of the specification that spirv-val does not apply. Modules in use break some of them, so they are applied only
 * on request. */
#include "spirv/validate/core/core.h"

static void check_signedness(Checker *c, Inst inst)
{
    uint32_t most = has_capability(c, CapabilityKernel) ? 0 : 1;
    if (inst[TypeInt_Signedness] > most)
        reject(c, inst, TypeInt_Signedness, "the signedness is %u, but must be 0%s", inst[TypeInt_Signedness],
               most ? " or 1" : " with the capability Kernel");
}

static void check_sized_result(Checker *c, Inst inst)
{
    if (result_type(c, inst)->opcode == OpTypeRuntimeArray)
        reject(c, inst, RESULT_TYPE, "a constant cannot be a runtime array");
}

static void check_specialized_operands(Checker *c, Inst inst)
{
    EACH_ID_USE(operand, c->module, inst) {
        Inst source = operand_def(c, inst, operand);
        bool is_address = inst_is_variable(source);
        if (type_by_id(c, inst[operand]) == NO_TYPE && inst_opcode(source) != OpUndef &&
            !(is_address && has_capability(c, CapabilityKernel)))
            expect_constant(c, inst, operand, ANY_TYPE);
    }
}

/* The debug and non-semantic sets may name any id, and all others compute with values. */
static void check_extended_operands(Checker *c, Inst inst)
{
    if (set_is_debug(id_set(c->module, inst[ExtInst_Set])) || is_non_semantic(c, inst))
        return;
    EACH_ID_USE(operand, c->module, inst) {
        if (operand >= ExtInst_Operands && operand_type(c, inst, operand) == NO_TYPE) {
            reject(c, inst, operand, "%s is an %s, where a value is needed", id_name(c, inst[operand]),
                   inst_name(operand_def(c, inst, operand)));
            note_defined(c, inst[operand]);
        }
    }
}

static void check_bitcast(Checker *c, Inst inst)
{
    Type to = result_type(c, inst), from = operand_type(c, inst, Bitcast_Operand);
    if (to->storage != NO_STORAGE_CLASS && from->storage != NO_STORAGE_CLASS && to->storage != from->storage)
        reject_type(c, inst, Bitcast_Operand, "in the storage class of the result, %s", a_type(c, to));
    else if (type_is(to, COOPERATIVE_MATRIX_TYPE) && to->width != from->width)
        reject_type(c, inst, Bitcast_Operand, "made of numbers as wide as those of the result, %s", a_type(c, to));
}

static void exclude(Checker *c, Inst inst, uint32_t operand, Kind kind, uint32_t one, uint32_t other)
{
    if (inst[operand] & one && inst[operand] & other)
        reject(c, inst, operand, "%s and %s exclude each other", value_name(kind, one), value_name(kind, other));
}

static void check_function_control(Checker *c, Inst inst)
{
    exclude(c, inst, Function_FunctionControl, KindFunctionControl, FunctionControlInline, FunctionControlDontInline);
}

static void check_selection_control(Checker *c, Inst inst)
{
    exclude(c, inst, SelectionMerge_SelectionControl, KindSelectionControl, SelectionControlFlatten,
            SelectionControlDontFlatten);
}

static void check_arguments(Checker *c, Inst inst)
{
    for (uint32_t operand = FunctionCall_Arguments; operand < inst_size(inst); operand++) {
        if (inst_opcode(operand_def(c, inst, operand)) == OpFunction)
            reject(c, inst, operand, "%s is a function, where a value is needed", id_name(c, inst[operand]));
    }
}

static void check_weights(Checker *c, Inst inst)
{
    enum { WEIGHTS = BranchConditional_BranchWeights };
    uint64_t sum = (uint64_t)inst_at(inst, WEIGHTS) + inst_at(inst, WEIGHTS + 1);
    if (inst_size(inst) > WEIGHTS && (sum == 0 || sum > UINT32_MAX))
        reject(c, inst, WEIGHTS, "the sum of the branch weights must be from 1 to %u", UINT32_MAX);
}

static void check_distinct_cases(Checker *c, Inst inst)
{
    uint32_t literal = Switch_Target;
    Arena *scratch = arena_new(c->job);
    StrMap cases = {0};
    EACH_TARGET(label, c->module, inst) {
        if (label == Switch_Default)
            continue;
        if ((*str_map_at(scratch, &cases, (Str){(const char *)&inst[literal], (label - literal) * sizeof *inst}))++)
            reject(c, inst, literal, "an earlier case has the same literal");
        literal = label + 1;
    }
    arena_free(scratch);
}

Rule *pedantic_rule(const Checker *c, Opcode opcode)
{
    if (!is_pedantic(c))
        return NULL;
    switch (opcode) {
    case OpTypeInt: return check_signedness;
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: return check_sized_result;
    case OpSpecConstantOp: return check_specialized_operands;
    case OpExtInst: return check_extended_operands;
    case OpBitcast: return check_bitcast;
    case OpFunction: return check_function_control;
    case OpFunctionCall: return check_arguments;
    case OpSelectionMerge: return check_selection_control;
    case OpBranchConditional: return check_weights;
    case OpSwitch: return check_distinct_cases;
    default: return NULL;
    }
}
