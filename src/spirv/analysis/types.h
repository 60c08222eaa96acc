/* Questions on a type's id. Each is safe on any id of any module, and answers 0 or false where it does not apply. */
#ifndef WHORL_SPIRV_ANALYSIS_TYPES_H
#define WHORL_SPIRV_ANALYSIS_TYPES_H

#include "base/number.h"
#include "spirv/module/module.h"

/* The values of OpTypeImage's Sampled. */
enum { SAMPLED_UNKNOWN, SAMPLED_WITH_SAMPLER, SAMPLED_AS_STORAGE };

/* What type_storage_class answers for a type that is no pointer. */
#define NO_STORAGE_CLASS UINT32_MAX

/* A word of the type's declaration, if it has that opcode. */
static inline uint32_t type_operand(const Module *module, Id type, Opcode opcode, uint32_t index)
{
    Inst inst = id_def(module, type);
    return inst_opcode(inst) == opcode ? inst_at(inst, index) : 0;
}

static inline bool type_is_bool(const Module *module, Id type)
{
    return id_opcode(module, type) == OpTypeBool;
}

static inline bool type_is_int(const Module *module, Id type)
{
    return id_opcode(module, type) == OpTypeInt;
}

static inline bool type_is_float(const Module *module, Id type)
{
    return id_opcode(module, type) == OpTypeFloat;
}

static inline bool type_is_scalar(const Module *module, Id type)
{
    Opcode opcode = id_opcode(module, type);
    return opcode == OpTypeBool || opcode == OpTypeInt || opcode == OpTypeFloat;
}

/* OpTypeVectorIdEXT too. */
static inline bool type_is_vector(const Module *module, Id type)
{
    Opcode opcode = id_opcode(module, type);
    return opcode == OpTypeVector || opcode == OpTypeVectorIdEXT;
}

/* Of fixed or run-time length. */
static inline bool type_is_array(const Module *module, Id type)
{
    Opcode opcode = id_opcode(module, type);
    return opcode == OpTypeArray || opcode == OpTypeRuntimeArray;
}

/* Typed or untyped. */
static inline bool type_is_pointer(const Module *module, Id type)
{
    Opcode opcode = id_opcode(module, type);
    return opcode == OpTypePointer || opcode == OpTypeUntypedPointerKHR;
}

/* A vector's component type; any other type itself. */
static inline Id type_component(const Module *module, Id type)
{
    return type_is_vector(module, type) ? id_def(module, type)[TypeVector_ComponentType] : type;
}

/* The scalar type of a scalar, vector, matrix or cooperative matrix. */
Id type_scalar(const Module *module, Id type);

/* OpTypeBool, OpTypeInt or OpTypeFloat, by type_scalar; else OpNop. */
static inline Opcode type_scalar_kind(const Module *module, Id type)
{
    return id_opcode(module, type_scalar(module, type));
}

/* These three are of the type's type_scalar. A Boolean's width is 1. */
uint32_t type_width(const Module *module, Id type);
bool type_is_signed(const Module *module, Id type);
/* FLOAT_SINGLE for what is no float of a known format. */
FloatFormat type_float_format(const Module *module, Id type);

/* 1 for a scalar, a vector's components, a matrix's columns. 0 too if a specialization constant gives the count. */
uint32_t type_component_count(const Module *module, Id type);

/* What a vector, matrix, array, cooperative matrix or tensor is made of: a component, a column, an element. */
Id type_element(const Module *module, Id type);
/* The type inside all of a type's levels of arrays, or the type itself. */
Id type_without_arrays(const Module *module, Id type);

static inline uint32_t type_member_count(const Module *module, Id type)
{
    Inst inst = id_def(module, type);
    return inst_opcode(inst) == OpTypeStruct ? inst_size(inst) - TypeStruct_Members : 0;
}

static inline Id type_member(const Module *module, Id type, uint32_t member)
{
    return member < type_member_count(module, type) ? id_def(module, type)[TypeStruct_Members + member] : 0;
}

/* What an index selects in a composite: a struct's member, or else the element, whatever the index. */
static inline Id type_part(const Module *module, Id type, uint32_t index)
{
    return id_opcode(module, type) == OpTypeStruct ? type_member(module, type, index) : type_element(module, type);
}

/* 0 for an untyped pointer. */
static inline Id type_pointee(const Module *module, Id type)
{
    return type_operand(module, type, OpTypePointer, TypePointer_Type);
}

static inline uint32_t type_storage_class(const Module *module, Id type)
{
    return type_is_pointer(module, type) ? id_def(module, type)[TypePointer_StorageClass] : NO_STORAGE_CLASS;
}

static inline bool inst_is_variable(Inst inst)
{
    return inst_opcode(inst) == OpVariable || inst_opcode(inst) == OpUntypedVariableKHR;
}

/* The type of what an OpVariable or an OpUntypedVariableKHR holds. */
Id variable_data_type(const Module *module, Inst variable);
Id variable_initializer(Inst variable);

#endif
