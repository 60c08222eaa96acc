/* SPIR-V 3.3.18. Every atomic has a pointer, a scope, one or two semantics, and then values of the pointee's type. */
#include "spirv/validate/memory/state.h"

/* What an atomic works on. */
static TypeSet atomic_types(Opcode opcode)
{
    switch (opcode) {
    case OpAtomicLoad:
    case OpAtomicStore:
    case OpAtomicExchange: return NUMBER_SCALAR;
    case OpAtomicFAddEXT:
    case OpAtomicFMinEXT:
    case OpAtomicFMaxEXT: return FLOAT_SCALAR;
    case OpAtomicFlagTestAndSet:
    case OpAtomicFlagClear: return INT_SCALAR | BITS_32;
    default: return INT_SCALAR;
    }
}

/* SPV_NV_shader_atomic_fp16_vector. */
static bool is_allowed_half_vector(const Checker *c, Opcode opcode, Type type)
{
    return (opcode == OpAtomicExchange || atomic_types(opcode) == FLOAT_SCALAR) &&
           type_is(type, FLOAT_VECTOR | BITS_16 | COUNT_2 | COUNT_4) &&
           has_capability(c, CapabilityAtomicFloat16VectorNV);
}

static void check_width(Checker *c, Inst atomic, Type data)
{
    /* spirv-val asks for the capabilities for floats only in shaders. */
    if (type_is(data, INT_SCALAR) || (type_is(data, FLOAT_SCALAR) && (c->shader || is_pedantic(c))))
        expect_enabled(c, atomic, WHOLE_INST, rule_for_atomic(c->module, inst_opcode(atomic), data->id));
}

static StorageSet atomic_storage(Checker *c)
{
    StorageSet storage =
        IN_UNIFORM | IN_STORAGE_BUFFER | IN_WORKGROUP | IN_IMAGE | IN_PHYSICAL_STORAGE_BUFFER | IN_TASK_PAYLOAD;
    if (c->opencl)
        return IN_FUNCTION | IN_WORKGROUP | IN_CROSS_WORKGROUP | (c->env->client_version > 12 ? IN_GENERIC : 0);
    if (c->vulkan)
        return storage;
    return storage | IN_CROSS_WORKGROUP | IN_GENERIC | IN_ATOMIC_COUNTER | (c->shader ? 0 : IN_FUNCTION);
}

/* Returns the type in memory. */
static Type check_data_type(Checker *c, Inst atomic, uint32_t pointer)
{
    Opcode opcode = inst_opcode(atomic);
    Type pointer_type = operand_type(c, atomic, pointer), data = pointer_type->element;
    TypeSet types = atomic_types(opcode);
    bool untyped = pointer_type->opcode == OpTypeUntypedPointerKHR;
    bool is_flag = opcode == OpAtomicFlagTestAndSet || opcode == OpAtomicFlagClear;
    if (opcode == OpAtomicFlagTestAndSet)
        expect_result(c, atomic, BOOL_SCALAR);
    if (is_flag || opcode == OpAtomicStore) {
        if (untyped && !is_flag)
            data = operand_type(c, atomic, AtomicStore_Value);
        if (!type_is(data, types))
            reject_type(c, atomic, pointer, "a pointer to %s", type_set_text(c, types));
        return data;
    }
    Type result = result_type(c, atomic);
    if (!is_allowed_half_vector(c, opcode, result))
        expect_result(c, atomic, types);
    if (!untyped && data != result)
        reject_type(c, atomic, pointer, "a pointer to the result's type, %s", type_text(c, result));
    return result;
}

static void check_atomic(Checker *c, Inst atomic)
{
    uint32_t pointer = inst_first_operand(atomic), scope = pointer + 1;
    if (!expect_operand(c, atomic, pointer, POINTER_TYPE))
        return;
    Type data = check_data_type(c, atomic, pointer);
    check_width(c, atomic, data);
    expect_storage(citing(c, "StandaloneSpirv-None-04686"), atomic, pointer, atomic_storage(c));
    check_memory_scope(c, atomic, scope);
    for (uint32_t operand = scope + 1; operand < inst_size(atomic); operand++) {
        if (inst_kinds(c->module, atomic)[operand] == KindIdMemorySemantics)
            check_semantics(c, atomic, operand, scope);
        else
            expect_operand_type(c, atomic, operand, data);
    }
}

Rule *atomic_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    return opcode_entry(opcode)->inst_class == ClassAtomic ? check_atomic : NULL;
}
