/* The specification's rules on memory and decorations that spirv-val does not apply, for WHORL_PEDANTIC. A compiler
 * relies on each of them. */
#include "spirv/validate/memory/state.h"

static void check_variable_contents(Checker *c, Inst variable)
{
    Type type = variable_type(c, variable);
    if (type_is(type, VOID_TYPE | FUNCTION_TYPE))
        reject(c, variable, RESULT_TYPE, "a variable cannot hold %s", a_type(c, type));
    else if (type->holds & RUNTIME_ARRAY_TYPE && storage_in(variable[Variable_StorageClass], IN_INVOCATION))
        reject(c, variable, RESULT_TYPE, "a %s variable must have a size, and so cannot hold a run-time array",
               storage_name(variable[Variable_StorageClass]));
}

static void check_loaded_type(Checker *c, Inst load)
{
    if (type_is(result_type(c, load), VOID_TYPE | FUNCTION_TYPE))
        reject_type(c, load, RESULT_TYPE, "an object");
}

static void check_copy_target(Checker *c, Inst copy)
{
    uint32_t storage = operand_type(c, copy, CopyMemory_Target)->storage;
    if (storage_in(storage, IN_READ_ONLY))
        reject(c, copy, CopyMemory_Target, "%s points into %s, which is read-only", id_name(c, copy[CopyMemory_Target]),
               storage_name(storage));
}

static void check_raw_base(Checker *c, Inst chain)
{
    expect_storage(c, chain, RawAccessChainNV_Base, storage_bit(result_type(c, chain)->storage));
}

static void check_alignment(Checker *c, Inst inst)
{
    enum { VALUE = Decorate_Decoration + 1 };
    if (inst[Decorate_Decoration] == DecorationAlignment && !is_power_of_two(inst[VALUE]))
        reject(c, inst, VALUE, "the alignment %u is no power of two", inst[VALUE]);
}

static void check_size_ids(Checker *c, Inst inst)
{
    uint32_t mode = inst[ExecutionModeId_Mode];
    if (mode == ExecutionModeLocalSizeId || mode == ExecutionModeLocalSizeHintId)
        for (uint32_t operand = ExecutionModeId_Mode + 1; operand < inst_size(inst); operand++)
            expect_operand(c, inst, operand, INT_SCALAR);
}

Rule *pedantic_memory_rule(const Checker *c, Opcode opcode)
{
    if (!is_pedantic(c))
        return NULL;
    switch (opcode) {
    case OpVariable:
    case OpUntypedVariableKHR: return check_variable_contents;
    case OpLoad: return check_loaded_type;
    case OpCopyMemory:
    case OpCopyMemorySized: return check_copy_target;
    case OpRawAccessChainNV: return check_raw_base;
    case OpDecorate: return check_alignment;
    case OpExecutionModeId: return check_size_ids;
    default: return NULL;
    }
}
