/* SPIR-V 3.3.9: functions, their parameters and calls. */
#include "spirv/validate/core/core.h"

static Type type_of_function(const Checker *c, Inst function)
{
    return type_by_id(c, function[Function_FunctionType]);
}

static void check_function(Checker *c, Inst inst)
{
    const Function *function = c->function;
    Type type = type_of_function(c, inst);
    if (!expect_defined_by(c, inst, Function_FunctionType, OpTypeFunction))
        return;
    if (result_type(c, inst) != type->element) {
        reject(c, inst, RESULT_TYPE, "the result is %s, but %s returns %s", a_type(c, result_type(c, inst)),
               id_name(c, type->id), a_type(c, type->element));
        note_defined(c, type->id);
    }
    if (function->parameter_count > type->count || (function->parameter_count < type->count && is_pedantic(c))) {
        reject(c, inst, Function_FunctionType, "%s has %u OpFunctionParameter, but its type %s has %u",
               id_name(c, function->id), function->parameter_count, id_name(c, type->id), type->count);
        note_defined(c, type->id);
    }
    for (uint32_t index = 0; index < MIN(function->parameter_count, type->count); index++) {
        if (!expect_result_type(c, function->parameters[index], parameter_type(c, type, index)))
            note_defined(c, type->id);
    }
}

static bool has_logical_pointers(const Checker *c)
{
    return !has_flag(c, WHORL_RELAX_LOGICAL_POINTER) && (c->addressing_model == AddressingModelLogical ||
                                                         c->addressing_model == AddressingModelPhysicalStorageBuffer64);
}

/* SPIR-V 2.16.1: the pointers that a call may pass, with logical addressing. */
static void check_pointer_argument(Checker *c, Inst inst, uint32_t operand, uint32_t storage)
{
    switch (storage) {
    case StorageClassPhysicalStorageBuffer:
    case StorageClassUniformConstant: return;
    case StorageClassFunction:
    case StorageClassPrivate:
    case StorageClassWorkgroup:
    case StorageClassAtomicCounter:
    case StorageClassTileImageEXT:
    case StorageClassShaderRecordBufferKHR: break;
    case StorageClassStorageBuffer:
        expect_capability(c, inst, operand, CapabilityVariablePointersStorageBuffer, "a StorageBuffer argument");
        break;
    default:
        reject(c, inst, operand, "with logical addressing, a pointer into %s, as %s is, may not be an argument",
               value_name(KindStorageClass, storage), id_name(c, inst[operand]));
    }
    Opcode source = inst_opcode(operand_def(c, inst, operand));
    if (source != OpVariable && source != OpUntypedVariableKHR && source != OpFunctionParameter &&
        !allows_variable_pointer(c, storage)) {
        reject(c, inst, operand, "with logical addressing, the pointer %s must be a variable or a parameter, not an %s",
               id_name(c, inst[operand]), opcode_name(source));
        note_defined(c, inst[operand]);
    }
}

/* HLSL compilers pass pointers to types that differ in layout, and inline the calls away. */
static bool is_awaiting_legalization(Checker *c, Type argument, Type parameter)
{
    return has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION) && argument->opcode == OpTypePointer &&
           parameter->opcode == OpTypePointer && has_decorations_of(c, argument->id, parameter->id) &&
           (argument->element == parameter->element ||
            types_match_logically(c, argument->element, parameter->element, MATCH_DECORATIONS));
}

/* The call has as many arguments as its callee takes, and the result that it gives. */
static bool expect_call_fits(Checker *c, Inst call, Inst callee)
{
    uint32_t given = inst_size(call) - FunctionCall_Arguments, wanted = type_of_function(c, callee)->count;
    Id id = inst_result(callee);
    if (given != wanted)
        reject(c, call, WHOLE_INST, "%s takes %u argument%s, not %u", id_name(c, id), wanted, wanted == 1 ? "" : "s",
               given);
    else if (inst_type(call) != inst_type(callee))
        reject(c, call, RESULT_TYPE, "the result is %s, but %s returns %s", a_type(c, result_type(c, call)),
               id_name(c, id), a_type(c, result_type(c, callee)));
    else
        return true;
    note_defined(c, id);
    return false;
}

static void check_call(Checker *c, Inst inst)
{
    Inst callee = operand_def(c, inst, FunctionCall_Function);
    if (!expect_defined_by(c, inst, FunctionCall_Function, OpFunction))
        return;
    Type type = type_of_function(c, callee), result = result_type(c, inst);
    /* Without a function type it is the callee that is at fault. */
    if (type->opcode != OpTypeFunction || !expect_call_fits(c, inst, callee))
        return;
    if (result->storage != NO_STORAGE_CLASS && result->storage != StorageClassPhysicalStorageBuffer &&
        has_logical_pointers(c) && !allows_variable_pointer(c, result->storage))
        reject(c, inst, RESULT_TYPE, "with logical addressing, a call may give only a variable pointer, not %s",
               a_type(c, result));
    for (uint32_t index = 0; index < type->count; index++) {
        uint32_t operand = FunctionCall_Arguments + index;
        Type argument = operand_type(c, inst, operand), parameter = parameter_type(c, type, index);
        if (argument != parameter && !is_awaiting_legalization(c, argument, parameter))
            reject_other_type(c, inst, operand, parameter);
        else if (parameter->storage != NO_STORAGE_CLASS && has_logical_pointers(c))
            check_pointer_argument(c, inst, operand, parameter->storage);
    }
}

Rule *function_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpFunction: return check_function;
    case OpFunctionCall: return check_call;
    default: return NULL;
    }
}

void check_recursion(Checker *c)
{
    const CallGraph *calls = &c->calls;
    bool is_forbidden = c->vulkan || (c->opencl && is_pedantic(c));
    if (!is_forbidden || calls->acyclic_count == c->functions.count)
        return;
    uint64_t *endless = bits_new(c->arena, c->functions.count);
    for (uint32_t rank = calls->acyclic_count; rank < c->functions.count; rank++)
        bits_add(endless, calls->order[rank]);
    VEC_EACH(const EntryPoint, entry, &c->annotations->entry_points) {
        const Function *function = function_by_id(&c->functions, entry->function);
        if (function && bits_has(endless, function->index))
            reject(citing(c, "StandaloneSpirv-None-04634"), entry->inst, WHOLE_INST,
                   "the calls from %s form a cycle, but %s allows no recursion", id_name(c, function->id),
                   c->vulkan ? "Vulkan" : "OpenCL");
    }
}
