/* The questions on types that look through more than one declaration. */
#include "spirv/analysis/types.h"

#include "spirv/analysis/constants.h"

#include <whorl/limits.h>

Id type_scalar(const Module *module, Id type)
{
    Inst inst = id_def(module, type);
    switch (inst_opcode(inst)) {
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeFloat: return type;
    case OpTypeMatrix: type = type_component(module, inst[TypeMatrix_ColumnType]); break;
    case OpTypeVector:
    case OpTypeVectorIdEXT:
    case OpTypeCooperativeMatrixKHR:
    case OpTypeCooperativeMatrixNV: type = inst[TypeVector_ComponentType]; break;
    default: return 0;
    }
    return type_is_scalar(module, type) ? type : 0;
}

uint32_t type_width(const Module *module, Id type)
{
    Inst scalar = id_def(module, type_scalar(module, type));
    return inst_opcode(scalar) == OpTypeBool ? 1 : scalar[TypeInt_Width];
}

bool type_is_signed(const Module *module, Id type)
{
    return type_operand(module, type_scalar(module, type), OpTypeInt, TypeInt_Signedness) != 0;
}

FloatFormat type_float_format(const Module *module, Id type)
{
    Inst scalar = id_def(module, type_scalar(module, type));
    if (inst_opcode(scalar) != OpTypeFloat)
        return FLOAT_SINGLE;
    if (inst_size(scalar) > TypeFloat_FloatingPointEncoding) {
        switch (scalar[TypeFloat_FloatingPointEncoding]) {
        case FPEncodingBFloat16KHR: return FLOAT_BFLOAT16;
        case FPEncodingFloat8E4M3EXT: return FLOAT_E4M3;
        default: return FLOAT_E5M2;
        }
    }
    switch (scalar[TypeFloat_Width]) {
    case 16: return FLOAT_HALF;
    case 64: return FLOAT_DOUBLE;
    default: return FLOAT_SINGLE;
    }
}

uint32_t type_component_count(const Module *module, Id type)
{
    Inst inst = id_def(module, type);
    switch (inst_opcode(inst)) {
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeFloat: return 1;
    case OpTypeVector: return inst[TypeVector_ComponentCount];
    case OpTypeMatrix: return inst[TypeMatrix_ColumnCount];
    case OpTypeVectorIdEXT: return (uint32_t)constant_or(module, inst[TypeVectorIdEXT_ComponentCount], 0);
    default: return 0;
    }
}

Id type_element(const Module *module, Id type)
{
    Inst inst = id_def(module, type);
    switch (inst_opcode(inst)) {
    case OpTypeVector:
    case OpTypeVectorIdEXT:
    case OpTypeMatrix:
    case OpTypeArray:
    case OpTypeRuntimeArray:
    case OpTypeNodePayloadArrayAMDX:
    case OpTypeCooperativeMatrixKHR:
    case OpTypeCooperativeMatrixNV:
    case OpTypeTensorARM: return inst[TypeArray_ElementType];
    default: return 0;
    }
}

Id type_without_arrays(const Module *module, Id type)
{
    for (uint32_t depth = 0; depth < WHORL_MAX_TYPE_DEPTH && type_is_array(module, type); depth++)
        type = id_def(module, type)[TypeArray_ElementType];
    return type;
}

Id variable_data_type(const Module *module, Inst variable)
{
    if (inst_opcode(variable) == OpUntypedVariableKHR)
        return inst_at(variable, UntypedVariableKHR_DataType);
    return inst_opcode(variable) == OpVariable ? type_pointee(module, inst_type(variable)) : 0;
}

Id variable_initializer(Inst variable)
{
    return inst_at(variable,
                   inst_opcode(variable) == OpVariable ? Variable_Initializer : UntypedVariableKHR_Initializer);
}
