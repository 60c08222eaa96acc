/* The OpenCL SPIR-V Environment Specification, on kernels' arguments and built-in variables. */
#include "spirv/validate/memory/state.h"

/* 0 for a built-in that the specification gives no type. */
static TypeSet built_in_types(const Checker *c, uint32_t built_in)
{
    TypeSet size_bits = c->addressing_model == AddressingModelPhysical32 ? BITS_32 : BITS_64;
    switch (built_in) {
    case BuiltInGlobalSize:
    case BuiltInGlobalInvocationId:
    case BuiltInGlobalOffset:
    case BuiltInWorkgroupSize:
    case BuiltInEnqueuedWorkgroupSize:
    case BuiltInLocalInvocationId:
    case BuiltInNumWorkgroups:
    case BuiltInWorkgroupId: return INT_VECTOR | size_bits | COUNT_3;
    case BuiltInGlobalLinearId:
    case BuiltInLocalInvocationIndex: return INT_SCALAR | size_bits;
    case BuiltInWorkDim:
    case BuiltInSubgroupSize:
    case BuiltInSubgroupMaxSize:
    case BuiltInNumSubgroups:
    case BuiltInNumEnqueuedSubgroups:
    case BuiltInSubgroupId:
    case BuiltInSubgroupLocalInvocationId: return INT_SCALAR | BITS_32;
    default: return 0;
    }
}

static void check_built_in_variable(Checker *c, Inst variable, uint32_t built_in)
{
    TypeSet types = built_in_types(c, built_in);
    Type type = variable_type(c, variable);
    Id id = inst_result(variable);
    if (c->opencl && variable[Variable_StorageClass] != StorageClassInput)
        reject(c, variable, Variable_StorageClass, "%s is a built-in, which in OpenCL must be in Input",
               id_name(c, id));
    else if (types && !type_is(type, types))
        reject(c, variable, RESULT_TYPE, "%s is %s, but in OpenCL the built-in %s is %s", id_name(c, id),
               a_type(c, type), value_name(KindBuiltIn, built_in), type_set_text(c, types));
}

/* A struct is passed by value as a pointer into Function. */
static void check_argument(Checker *c, Inst parameter)
{
    enum { STORAGE = IN_CROSS_WORKGROUP | IN_WORKGROUP | IN_UNIFORM_CONSTANT };
    Type type = result_type(c, parameter);
    bool by_value =
        type->storage == StorageClassFunction && decorated(c, inst_result(parameter), DecorationFuncParamAttr);
    if (type_is(type, POINTER_TYPE) && !storage_in(type->storage, STORAGE | IN_OTHER) && !by_value)
        reject(c, parameter, RESULT_TYPE, "a kernel's argument can point into %s, but not into %s",
               storage_set_text(c, STORAGE), storage_name(type->storage));
    else if (type->holds & BOOLS || type_is(type, ARRAY_TYPE | EVENT_TYPE | RESERVE_ID_TYPE))
        reject(c, parameter, RESULT_TYPE, "a kernel's argument cannot be %s, which the host has no way to pass",
               a_type(c, type));
}

void check_kernels(Checker *c)
{
    if (!c->opencl && !(is_pedantic(c) && c->memory_model == MemoryModelOpenCL))
        return;
    VEC_EACH(Annotated, target, &c->annotations->targets) {
        const Annotation *built_in = annotation_find(&target->decorations, DecorationBuiltIn);
        if (built_in && inst_is_variable(id_def(c->module, target->id)))
            check_built_in_variable(c, id_def(c->module, target->id), built_in->operands[0]);
    }
    if (!c->opencl)
        return;
    EACH_FUNCTION(function, &c->functions)
        for (uint32_t i = 0; memory_state(c)->entry_models[function->index] && i < function->parameter_count; i++)
            check_argument(c, function->parameters[i]);
}
